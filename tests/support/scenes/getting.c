#include "tests/support/scenes/getting.h"

#include <stdio.h>
#include <unistd.h>

static void attach(struct scene *scene)
{
    scene->mine = mq_open(mq_connect(&scene->qm), "A", EVERY_USE);
    scene->theirs = mq_open(mq_connect(&scene->qm), "A", EVERY_USE);
}

static void detach(struct scene *scene)
{
    MQLONG completion, reason;
    MQDISC(&scene->mine.connection, &completion, &reason);
    MQDISC(&scene->theirs.connection, &completion, &reason);
}

struct scene scene_start(const char *script, const char *settings)
{
    script = format("DEFINE QLOCAL(A) MAXDEPTH(99999)\nDEFINE QLOCAL(REPLIES)\n%s\n", script);
    struct scene scene = {.qm = daemon_start_with("QM", script, settings)};
    attach(&scene);
    return scene;
}

void scene_restart(struct scene *scene, void (*stop)(struct daemon *))
{
    detach(scene);
    stop(&scene->qm);
    daemon_resume(&scene->qm);
    attach(scene);
}

void scene_stop(struct scene *scene)
{
    detach(scene);
    daemon_stop(&scene->qm);
}

void put_each(struct queue_handle queue, const char *texts)
{
    while (*texts != '\0') {
        size_t length = strcspn(texts, ",");
        put_text(queue, format("%.*s", (int)length, texts), MQPMO_NONE);
        texts += length + (texts[length] == ',');
    }
}

struct letter put_letter(struct queue_handle queue, struct letter letter)
{
    ASSERT_REASON(try_put(queue, &letter), MQRC_NONE);
    return letter;
}

struct letter asking(MQLONG options)
{
    struct letter letter = letter_of("");
    letter.gmo.Options = options;
    letter.gmo.WaitInterval = 30000;
    return letter;
}

struct letter get_letter(struct queue_handle queue, MQLONG options)
{
    struct letter letter = asking(options);
    ASSERT_REASON(try_get(queue, &letter), MQRC_NONE);
    return letter;
}

MQLONG try_get_within(struct queue_handle queue, struct letter *letter, MQLONG capacity)
{
    MQLONG reason;
    memset(letter->body, 0, sizeof letter->body);
    MQGET(queue.connection, queue.object, &letter->md, &letter->gmo, capacity, letter->body,
          &letter->length, &letter->completion, &reason);
    return reason;
}

const char *get_each(struct queue_handle queue, MQLONG options)
{
    const char *joined = "";
    for (;;) {
        struct letter letter = asking(options);
        MQLONG reason = try_get(queue, &letter);
        if (reason == MQRC_NO_MSG_AVAILABLE)
            return joined;
        ASSERT_REASON(reason, MQRC_NONE);
        joined = format("%s%s%s", joined, joined[0] == '\0' ? "" : ",", letter.body);
    }
}

static void *wait_for_message(void *argument)
{
    struct waiter *waiter = argument;
    waiter->thread_id = gettid();
    waiter->reason = try_get(waiter->queue, &waiter->letter);
    return NULL;
}

/* The thread first sleeps when it has sent its request. One that has ended counts too. */
static bool is_asleep(pid_t thread_id)
{
    char state = 'S';
    FILE *file = fopen(format("/proc/self/task/%d/stat", thread_id), "r");
    if (file == NULL)
        return true;
    bool is_read = fscanf(file, "%*d (%*[^)]) %c", &state) == 1;
    fclose(file);
    return !is_read || state == 'S';
}

void waiter_start(struct waiter *waiter, struct queue_handle queue, struct letter letter)
{
    *waiter = (struct waiter){.queue = queue, .letter = letter};
    waiter->letter.gmo.Options |= MQGMO_WAIT;
    ck_assert_int_eq(pthread_create(&waiter->thread, NULL, wait_for_message, waiter), 0);
    AWAIT(waiter->thread_id != 0 && is_asleep(waiter->thread_id));
    output_of("ferry status"); /* By its answer, the daemon has read what was sent before. */
}

const char *waiter_finish(struct waiter *waiter)
{
    pthread_join(waiter->thread, NULL);
    return waiter->reason == MQRC_NONE ? waiter->letter.body : format("(%d)", waiter->reason);
}
