/* One body that a unit of work puts on several queues. */
#include "qmgr/object/catalog.h"
#include "qmgr/state/checkpoint.h"
#include "qmgr/state/unit.h"
#include "tests/support/mqi.h"

#include <stdlib.h>
#include <unistd.h>

#define SEGMENT "home/QM/data/1/journal/0000000000000001.segment"

static void put_copy(struct qmgr *qmgr, struct unit *unit, char name, const struct message *message)
{
    struct message *copy = message_copy(message);
    unit_put(unit, catalog_find(qmgr, FAMILY_QUEUE, format("%c", name))->queue, 0, copy);
    message_release(copy);
}

/* A letter puts a copy on that queue, '+' turns to another body, '|' takes a checkpoint, and '.'
 * commits. Each step has a journal entry of its own. */
static void follow(struct qmgr *qmgr, const char *steps)
{
    MQMD descriptor = {MQMD_DEFAULT};
    descriptor.Persistence = MQPER_PERSISTENT;
    descriptor.Priority = 0;
    struct message *message = message_new(&descriptor, span_of_text("former"), NULL);
    struct unit *unit = unit_new(qmgr);
    for (; *steps != '\0'; steps++) {
        if (*steps == '+')
            message = message_new(&descriptor, span_of_text("latter"), NULL);
        else if (*steps == '|')
            checkpoint_finish(qmgr);
        else if (*steps == '.')
            unit_commit(unit, (struct origin){0});
        else
            put_copy(qmgr, unit, *steps, message);
        qmgr_await_journal(qmgr);
    }
}

static struct daemon crash_after(const char *steps)
{
    struct daemon daemon = daemon_start("QM", "DEFINE QL(A)\nDEFINE QL(B)\nDEFINE QL(C)\n");
    daemon_stop(&daemon);
    setenv("TMPDIR", test_dir(), 1);
    pid_t child = fork();
    if (child == 0) {
        struct qmgr *qmgr = NULL;
        struct fault fault;
        struct qmgr_settings settings = qmgr_default_settings();
        if (qmgr_open("QM", format("%s/home/QM", test_dir()), &settings, &qmgr, &fault) != QM_OK)
            _exit(1);
        qmgr_activate(qmgr);
        follow(qmgr, steps);
        _exit(0);
    }
    ck_assert_int_eq(await_exit(child), 0);
    return daemon;
}

static void assert_queues_hold(struct daemon *daemon, const char *bodies)
{
    daemon_resume(daemon);
    ck_assert_str_eq(output_of("for q in A B C; do ferry get $q; done | xargs"), bodies);
    daemon_stop(daemon);
}

TEST(it_is_journalled_once_between_checkpoints_and_survives_a_crash)
{
    struct daemon daemon = crash_after("AB|CAB+C.A");
    ck_assert_str_eq(output_of("grep -ao former " SEGMENT " | wc -l"), "2\n");
    ASSERT_CONTAINS(output_of("ferry journal | grep 'copy B' | tail -1"), "with the body of C,");
    assert_queues_hold(&daemon, "former former former former former latter\n");
}

TEST(a_salvage_gives_no_copy_the_wrong_body)
{
    struct daemon daemon = crash_after("AB+BC.A.");
    output_of("printf '#' | dd of=" SEGMENT " bs=1 conv=notrunc status=none "
              "seek=$(grep -abo latter " SEGMENT " | head -1 | cut -d: -f1)");
    ASSERT_CONTAINS(output_of("ferry salvage rescued"), "depend on lost entries: 1");
    output_of("rm -r home/QM/data && ferry restore rescued");
    assert_queues_hold(&daemon, "former latter former\n");
}
