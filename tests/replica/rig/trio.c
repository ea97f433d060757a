#include "tests/replica/rig/trio.h"

#include "base/memory.h"
#include "base/text.h"
#include "replica/control/request.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

void trio_skip(const char *why)
{
    ck_assert_msg(getenv("REPLICAS_REQUIRED") == NULL, "%s", why);
    test_skip(why);
}

struct trio trio_prepare(const char *script)
{
#ifndef HAVE_LIBRAFT
    trio_skip("ferry was built without libraft");
#endif
    struct trio trio = {0};
    for (int i = 0; i < MOST_MEMBERS; i++)
        trio.members[i] =
            (struct member){format("%c", 'a' + i), format("127.0.0.1:%d", free_port()), "", 0};
    write_file("QM.mqsc", script);
    output_of("ferry replica keygen group.key");
    return trio;
}

void trio_configure(const struct trio *trio, size_t count, const char *more)
{
    const char *listed = "";
    for (size_t i = 0; i < count; i++)
        listed = format("%s%s=%s, ", listed, trio->members[i].name, trio->members[i].address);
    for (const struct member *member = trio->members; member < trio->members + count; member++)
        write_file(format("%s.ini", member->name),
                   format("[qmgr]\nmqsc = QM.mqsc\nquiesce = 0\nspin = 0\n"
                          "[replica]\nnode = %s\nmembers = %s\nsecret = group.key\n%s%s\n",
                          member->name, listed,
                          strstr(more, "election") == NULL ? "election = 1500ms\n" : "", more));
}

struct trio trio_start(const char *script, const char *more)
{
    struct trio trio = trio_prepare(script);
    trio_configure(&trio, TRIO, more);
    for (int i = 0; i < TRIO; i++)
        member_launch(&trio.members[i]);
    trio_await(&trio, 2);
    return trio;
}

static json_t *status_of(const struct member *member)
{
    json_t *status = NULL;
    struct fault fault;
    char *folder = memory_format("%s/home-%s/QM", test_dir(), member->name);
    qm_status outcome = request_make(folder, REQUEST_STATUS, "", &status, &fault);
    free(folder);
    return outcome == QM_OK ? status : NULL;
}

static bool says(const json_t *object, const char *key, const char *value)
{
    const char *said = json_string_value(json_object_get(object, key));
    return said != NULL && text_equal(said, value);
}

const char *member_says(const struct member *member, const char *key)
{
    json_t *status = status_of(member);
    const json_t *value = json_object_get(status, key);
    const char *text = json_is_integer(value)
                           ? format("%lld", (long long)json_integer_value(value))
                           : format("%s", value == NULL ? "" : json_string_value(value));
    json_decref(status);
    return text;
}

static bool is_serving(const struct member *member, int standby_count)
{
    member_expect_alive(member);
    json_t *status = status_of(member);
    const json_t *members = json_object_get(status, "members");
    for (size_t i = 0; i < json_array_size(members); i++)
        standby_count -= says(json_array_get(members, i), "role", "standby") &&
                         json_is_true(json_object_get(json_array_get(members, i), "votes"));
    bool is_active = says(status, "role", "active");
    json_decref(status);
    if (!is_active || standby_count > 0)
        return false;
    MQHCONN connection;
    MQLONG completion, reason;
    at(member);
    MQCONN("QM", &connection, &completion, &reason);
    if (reason == MQRC_NONE)
        MQDISC(&connection, &completion, &(MQLONG){0});
    return reason == MQRC_NONE;
}

/* The active member may not yet have noticed that another is gone, so each is asked too. */
static struct member *find_serving(struct trio *trio, int standby_count)
{
    int agreeing_count = 0;
    for (struct member *member = trio->members; member < trio->members + MOST_MEMBERS; member++)
        agreeing_count +=
            member->process != 0 && text_equal(member_says(member, "role"), "standby");
    if (agreeing_count < standby_count)
        return NULL;
    for (struct member *member = trio->members; member < trio->members + MOST_MEMBERS; member++)
        if (member->process != 0 && is_serving(member, standby_count))
            return member;
    return NULL;
}

struct member *trio_await(struct trio *trio, int standby_count)
{
    struct member *active;
    AWAIT((active = find_serving(trio, standby_count)) != NULL);
    return active;
}

struct member *trio_other(struct trio *trio, const struct member *member, int step)
{
    return &trio->members[(member - trio->members + step) % TRIO];
}

void trio_stop(struct trio *trio)
{
    for (struct member *member = trio->members; member < trio->members + MOST_MEMBERS; member++)
        if (member->process != 0)
            member_stop(member);
}

void member_launch(struct member *member)
{
    const char *name = member->name;
    member->process =
        spawn("FERRY_HOME=$PWD/home-%s exec %s ferry run QM --config %s.ini >%s.out 2>>%s.log",
              name, member->launcher, name, name, name);
}

static const char *log_end(const struct member *member)
{
    const char *log = member_log(member);
    return log + strlen(log) - QM_MIN(strlen(log), 2500);
}

void member_stop(struct member *member)
{
    kill(member->process, SIGTERM);
    int status = await_exit(member->process);
    ck_assert_msg(status == 0, "%s ended with %d:\n%s", member->name, status, log_end(member));
    member->process = 0;
}

void member_kill(struct member *member)
{
    member_expect_alive(member);
    kill(member->process, SIGKILL);
    await_exit(member->process);
    member->process = 0;
}

void member_wipe(struct member *member)
{
    member_kill(member);
    output_of("rm -r home-%s", member->name);
}

void member_expect_alive(const struct member *member)
{
    if (waitpid(member->process, NULL, WNOHANG) != 0)
        ck_abort_msg("%s has ended:\n%s", member->name, log_end(member));
}

const struct daemon *at(const struct member *member)
{
    static const struct daemon any = {.name = "QM"};
    char home[PATH_MAX];
    snprintf(home, sizeof home, "%s/home-%s", test_dir(), member->name);
    setenv("FERRY_HOME", home, 1);
    return &any;
}

void at_partner(void)
{
    setenv("FERRY_HOME", format("%s/home", test_dir()), 1);
}

const char *member_log(const struct member *member)
{
    return read_file(format("%s.log", member->name));
}

void member_await_log(const struct member *member, const char *text)
{
    AWAIT(strstr(member_log(member), text) != NULL);
}

void member_await_status(const struct member *member, const char *text)
{
    at(member);
    AWAIT(strstr(shell("ferry status").out, text) != NULL);
}

const char *run_at(const struct member *member, const char *command)
{
    at(member);
    return output_of("%s", command);
}

void expect_failure(const struct member *member, const char *command, const char *cause)
{
    at(member);
    struct ran ran = shell("%s", command);
    ck_assert_int_eq(ran.status, 1);
    ASSERT_CONTAINS(ran.err, cause);
}

static bool sees_standing_by(const struct member *active, const struct member *other)
{
    at(active);
    return shell("ferry replica status | grep '^%s .* standby  *yes'", other->name).status == 0;
}

void hand_over(struct trio *trio, const struct member *to)
{
    const struct member *active = trio_await(trio, 1);
    if (active == to)
        return;
    AWAIT(sees_standing_by(active, to));
    ASSERT_CONTAINS(run_at(active, format("ferry replica handover %s", to->name)),
                    format("The active member is %s.", to->name));
    ck_assert_ptr_eq(trio_await(trio, 1), to);
}
