#include "tests/support/daemon.h"

#include <jansson.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

/* For commands that tests run by the thousand: looking for leaks is a third of their time. */
#define ROUTINE "LSAN_OPTIONS=detect_leaks=0 "

struct daemon daemon_start(const char *name, const char *script)
{
    return daemon_start_with(name, script, "");
}

struct daemon daemon_start_with(const char *name, const char *script, const char *settings)
{
    struct daemon daemon = {.name = name};
    write_file(format("%s.mqsc", name), script);
    write_file(format("%s.ini", name),
               format("[qmgr]\nmqsc = %s.mqsc\n%s\n%s", name, settings,
                      strstr(settings, "quiesce") == NULL ? "quiesce = 0\n" : ""));
    daemon_resume(&daemon);
    return daemon;
}

static bool is_ready(const struct daemon *daemon)
{
    ck_assert_msg(waitpid(daemon->process, NULL, WNOHANG) == 0, "%s did not start:\n%.2500s",
                  daemon->name, daemon_log(daemon));
    return strstr(read_file(format("%s.out", daemon->name)), "ready") != NULL;
}

void daemon_launch(struct daemon *daemon)
{
    const char *name = daemon->name;
    write_file(format("%s.out", name), "");
    daemon->process =
        spawn("exec ferry run %s --config %s.ini >%s.out 2>>%s.log", name, name, name, name);
}

void daemon_resume(struct daemon *daemon)
{
    daemon_launch(daemon);
    AWAIT(is_ready(daemon));
}

static void end(struct daemon *daemon, int signal_number, int expected_status)
{
    ck_assert_int_gt(daemon->process, 0);
    kill(daemon->process, signal_number);
    int status = await_exit(daemon->process);
    ck_assert_msg(status == expected_status, "%s ended with %d:\n%.2500s", daemon->name, status,
                  daemon_log(daemon));
    daemon->process = 0;
}

void daemon_stop(struct daemon *daemon)
{
    end(daemon, SIGTERM, 0);
}

void daemon_kill(struct daemon *daemon)
{
    end(daemon, SIGKILL, 128 + SIGKILL);
}

struct ran try_mqsc(const struct daemon *daemon, const char *commands)
{
    return shell("ferry mqsc -m %s <<'END OF MQSC'\n%s\nEND OF MQSC\n", daemon->name, commands);
}

const char *mqsc(const struct daemon *daemon, const char *pattern, ...)
{
    char *commands = NULL;
    va_list arguments;
    va_start(arguments, pattern);
    int length = vasprintf(&commands, pattern, arguments);
    va_end(arguments);
    ck_assert_int_ge(length, 0);
    struct ran ran = try_mqsc(daemon, commands);
    ck_assert_msg(ran.status == 0, "%.500s failed:\n%.1500s%.500s", commands, ran.out, ran.err);
    free(commands);
    return ran.out;
}

const char *shown(const struct daemon *daemon, const char *object, const char *attribute)
{
    const char *display =
        shell(ROUTINE "ferry mqsc -m %s <<'END OF MQSC'\nDISPLAY %s %s\nEND OF MQSC\n",
              daemon->name, object, attribute)
            .out;
    const char *value = strstr(display, format(" %s(", attribute));
    if (value == NULL)
        return "";
    value += strlen(attribute) + 2;
    int length = 0;
    for (int depth = 1; value[length] != '\0'; length++) {
        depth += (value[length] == '(') - (value[length] == ')');
        if (depth == 0)
            break;
    }
    return format("%.*s", length, value);
}

long depth_of(const struct daemon *daemon, const char *queue)
{
    const char *depth = shown(daemon, format("QLOCAL('%s')", queue), "CURDEPTH");
    ck_assert_msg(depth[0] != '\0', "%s has no queue %s", daemon->name, queue);
    return strtol(depth, NULL, 10);
}

long long status_number(const struct daemon *daemon, const char *group, const char *key)
{
    json_t *status =
        json_loads(output_of(ROUTINE "ferry status -m %s --json", daemon->name), 0, NULL);
    const json_t *value =
        json_object_get(group == NULL ? status : json_object_get(status, group), key);
    ck_assert_msg(json_is_integer(value), "the status has no number %s", key);
    long long number = json_integer_value(value);
    json_decref(status);
    return number;
}

const char *daemon_log(const struct daemon *daemon)
{
    return read_file(format("%s.log", daemon->name));
}

void daemon_trust(const struct daemon *truster, const struct daemon *trusted)
{
    output_of(ROUTINE "ferry cert -m %s | " ROUTINE "ferry trust -m %s", trusted->name,
              truster->name);
}
