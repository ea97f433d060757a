/* Many callers at once: silent ones, guessers, and a burst of real logins. */
#include "base/clock.h"
#include "base/text.h"
#include "qmgr/access/turnstile.h"
#include "tests/support/peers/proxy.h"
#include "tests/support/scenes/guarded.h"
#include "wire/frame.h"
#include "wire/home.h"
#include "wire/mqi.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define MAY_USE_A                                                \
    MAY_CONNECT("nobody")                                        \
    "SET AUTHREC OBJTYPE(QUEUE) PROFILE(A) PRINCIPAL('nobody') " \
    "AUTHADD(ALL)\n"

enum { CROWD = 1000 };

static int call_locally(void)
{
    int socket = -1;
    struct fault fault;
    ck_assert_msg(home_connect("home/HUB", &socket, &fault) == QM_OK, "%s", fault.text);
    return socket;
}

/* It does not wait for the answer. */
static int begin_login(const char *user, const char *password)
{
    struct mqi_connect hello = {.has_password = true, .password_bytes = (MQLONG)strlen(password)};
    TEXT_TO_FIELD(hello.password_user, user);
    memcpy(hello.password, password, strlen(password));
    struct rope out = {0};
    struct frame_mark mark = frame_begin(&out, MQI_CONNECT);
    write_bytes(&out.own, MQI_MAGIC, MQI_MAGIC_BYTES);
    write_u16(&out.own, MQI_VERSION);
    layout_encode(&mqi_connect_layout, &hello, &out.own);
    frame_end(&out, mark);
    int socket = call_locally();
    send_all(socket, writer_span(&out.own));
    rope_free(&out);
    return socket;
}

static bool is_answered(int socket)
{
    return poll(&(struct pollfd){socket, POLLIN, 0}, 1, 0) == 1;
}

static long peak_memory_kib(const struct daemon *daemon)
{
    return strtol(output_of("awk '/VmHWM/ {print $2}' /proc/%d/status", daemon->process), NULL, 10);
}

static long worker_count(const struct daemon *daemon)
{
    return strtol(shell("cat /proc/%d/task/*/comm | grep -c worker", daemon->process).out, NULL,
                  10);
}

static void make_room_for_sockets(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    if (files.rlim_max < 3 * CROWD || setrlimit(RLIMIT_NOFILE, &files) != 0)
        test_skip("it needs 3,000 open files");
}

static void expect_service(const struct venue *venue)
{
    MQHCONN connection = must_visit(venue, nobody_by(OVER_TLS));
    struct queue_handle queue = mq_open(connection, "A", MQOO_OUTPUT | MQOO_INPUT_SHARED);
    put_text(queue, "served", 0);
    ck_assert_str_eq(drain(queue), "served");
    mq_disconnect(connection);
    ck_assert_int_eq(depth_of(&venue->daemon, "A"), 0);
}

TEST(a_thousand_who_never_log_in_keep_nobody_out)
{
    make_room_for_sockets();
    struct venue venue = guarded_start(MAY_USE_A);
    write_file("HUB.ini", "[qmgr]\nmqsc = HUB.mqsc\nquiesce = 0\nmax_connections = 5\n");
    output_of("ferry apply");
    expect_service(&venue);
    long before_kib = peak_memory_kib(&venue.daemon);
    for (int i = 0; i < CROWD; i++) {
        send_all(loopback_connect(venue.port), span_of("\x16\x03\x01", 3));
        send_all(call_locally(), span_of("\5\0\0", 3));
    }
    expect_service(&venue);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    ck_assert_int_lt(peak_memory_kib(&venue.daemon) - before_kib, 64 * 2 * CROWD);
#endif
    (void)before_kib;
    daemon_stop(&venue.daemon);
}

TEST(logins_take_a_few_workers_which_go_again)
{
    make_room_for_sockets();
    struct venue venue = guarded_start(MAY_USE_A);
    int guessers[CROWD];
    long before = worker_count(&venue.daemon);
    for (int i = 0; i < CROWD; i++)
        guessers[i] = begin_login(format("user%d", i), "guess");
    AWAIT(worker_count(&venue.daemon) >= TURNSTILE_MAX_THREADS);
    expect_service(&venue);
    /* A worker that has just finished may not count as idle yet, so each login may cause a spare.
     */
    ck_assert_int_le(worker_count(&venue.daemon), before + 2 * TURNSTILE_MAX_THREADS + 1);
    for (int i = 0; i < CROWD; i++)
        close(guessers[i]);
    AWAIT(worker_count(&venue.daemon) == 0);
    daemon_stop(&venue.daemon);
}

TEST(a_wrong_password_holds_back_that_name_alone_even_if_the_guesser_hangs_up)
{
    struct venue venue = guarded_start(
        MAY_USE_A "ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) FAILDLAY(2)");
    int64_t start_ms = clock_steady_ms();
    int guesser = begin_login("nobody", "guess"), stranger = begin_login("stranger", "guess");
    AWAIT(strstr(daemon_log(&venue.daemon), "the password is wrong") != NULL);
    close(guesser);
    expect_service(&venue);
    int next = begin_login("nobody", SECRET);
    AWAIT(is_answered(next) || is_answered(stranger));
    ck_assert_int_ge(clock_steady_ms() - start_ms, 2000);
    AWAIT(is_answered(next) && is_answered(stranger));
    daemon_stop(&venue.daemon);
}
