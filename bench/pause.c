/* pause - the longest that a reconnecting program waits for a persistent put and get of queue Q.
 * It prints a line once it is working, and the pause in milliseconds when SIGTERM ends it. It fails
 * if a message is lost or repeated.
 * usage: pause QMGR USER PASSWORD      with MQSERVER and MQSSLKEYR set */
#include "program.h"

#include <cmqc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile sig_atomic_t is_ending;

static void on_signal(int number)
{
    (void)number;
    is_ending = 1;
}

static long now_ms(void)
{
    return (long)(now() * 1000);
}

static MQHCONN connect_as(char *qmgr, char *user, char *password)
{
    MQCSP login = {MQCSP_DEFAULT};
    login.AuthenticationType = MQCSP_AUTH_USER_ID_AND_PWD;
    login.CSPUserIdPtr = user;
    login.CSPUserIdLength = (MQLONG)strlen(user);
    login.CSPPasswordPtr = password;
    login.CSPPasswordLength = (MQLONG)strlen(password);
    MQCNO options = {MQCNO_DEFAULT};
    options.Version = MQCNO_VERSION_5;
    options.Options = MQCNO_CLIENT_BINDING | MQCNO_RECONNECT;
    options.SecurityParmsPtr = &login;
    MQHCONN connection;
    MQLONG completion, reason;
    MQCONNX(qmgr, &options, &connection, &completion, &reason);
    check("MQCONNX", reason);
    return connection;
}

static void put_and_get(MQHCONN connection, MQHOBJ queue, long number)
{
    MQMD descriptor = {MQMD_DEFAULT}, received = {MQMD_DEFAULT};
    MQPMO put_options = {MQPMO_DEFAULT};
    MQGMO get_options = {MQGMO_DEFAULT};
    MQLONG completion, reason, length;
    long got = 0;
    descriptor.Persistence = MQPER_PERSISTENT;
    MQPUT(connection, queue, &descriptor, &put_options, sizeof number, &number, &completion,
          &reason);
    check("MQPUT", reason);
    MQGET(connection, queue, &received, &get_options, sizeof got, &got, &length, &completion,
          &reason);
    check("MQGET", reason);
    if (got != number) {
        fprintf(stderr, "put %ld, and got %ld\n", number, got);
        exit(1);
    }
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: pause QMGR USER PASSWORD\n", stderr);
        return 2;
    }
    signal(SIGTERM, on_signal);
    MQHCONN connection = connect_as(argv[1], argv[2], argv[3]);
    MQOD object = {MQOD_DEFAULT};
    object.ObjectName[0] = 'Q';
    MQHOBJ queue;
    MQLONG completion, reason;
    MQOPEN(connection, &object, MQOO_OUTPUT | MQOO_INPUT_SHARED, &queue, &completion, &reason);
    check("MQOPEN", reason);
    puts("working");
    fflush(stdout);
    long longest_ms = 0;
    for (long number = 1; !is_ending; number++) {
        long begun_ms = now_ms();
        put_and_get(connection, queue, number);
        long pause_ms = now_ms() - begun_ms;
        longest_ms = pause_ms > longest_ms ? pause_ms : longest_ms;
    }
    MQDISC(&connection, &completion, &reason);
    printf("%ld\n", longest_ms);
    return 0;
}
