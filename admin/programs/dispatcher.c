#include "admin/programs/dispatcher.h"

#include "admin/programs/child.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "qmgr/client/trigger/initiation.h"
#include "qmgr/client/trigger/triggering.h"
#include "qmgr/object/catalog.h"
#include "trigger/launcher.h"
#include "trigger/reading.h"

#include <stdlib.h>

enum { FIRST_PAUSE_MS = 250, LONGEST_PAUSE_MS = 60000 };

/* A queue whose program is due, running or pausing. */
struct charge {
    struct dispatcher *dispatcher;
    char queue[NAME_BYTES];
    MQTM trigger; /* The latest. */
    size_t due, running, failed;
    int64_t pause_ms;           /* 0 after a good run. */
    int64_t process_altered_ms; /* As at the latest trigger. */
    struct timer pause;
    struct list_node turn;
};

struct started {
    struct list_node node;
    struct child child;
    struct charge *charge;
    struct program_run run;
    uint64_t taken_before;
    bool had_work;
};

struct dispatcher {
    struct programs *programs;
    struct qmgr *qmgr;
    struct initiation *initiation;
    struct map charges; /* By queue. */
    struct list turns;  /* The charges that wait only for room. */
    struct list jobs;
    struct timer next_start;
};

/* NULL if it has been deleted. */
static const struct queue *queue_of(const struct charge *charge)
{
    const struct object *object =
        catalog_find(charge->dispatcher->qmgr, FAMILY_QUEUE, charge->queue);
    return object == NULL ? NULL : object->queue;
}

static const struct object *process_of(const struct dispatcher *dispatcher, const MQTM *trigger)
{
    char name[NAME_BYTES];
    TEXT_FROM_FIELD(name, trigger->ProcessName);
    return catalog_find(dispatcher->qmgr, FAMILY_PROCESS, name);
}

static bool triggers_for_each(const struct queue *queue)
{
    return queue != NULL && object_number(queue->object, ATTR_TRIGTYPE) == MQTT_EVERY;
}

/* A count that rises whenever a message leaves for good, however many arrive meanwhile. */
static uint64_t count_taken(const struct queue *queue)
{
    if (queue == NULL)
        return 0;
    uint64_t arrived = 0;
    for (unsigned lane = 0; lane < LANE_COUNT; lane++)
        arrived += queue->lanes[lane] == NULL ? 0 : queue->lanes[lane]->next_number;
    return arrived - queue->available - queue->uncommitted;
}

static bool is_left_waiting(const struct charge *charge)
{
    const struct queue *queue = queue_of(charge);
    char process[NAME_BYTES];
    TEXT_FROM_FIELD(process, charge->trigger.ProcessName);
    if (queue == NULL || queue->available == 0 ||
        !text_equal(process, object_text(queue->object, ATTR_PROCESS)) ||
        !trigger_settings_cover(charge->dispatcher->programs->settings,
                                object_text(queue->object, ATTR_INITQ)))
        return false;
    struct trigger_facts facts = triggering_facts(queue, TRIGGER_ON_RECHECK);
    facts.none_was_made = true; /* The last one came to nothing. */
    return trigger_judge(&facts) == TRIGGER_FIRE;
}

static void charge_free(struct charge *charge)
{
    timer_cancel(&charge->pause);
    list_remove(&charge->turn);
    map_remove(&charge->dispatcher->charges, span_of_text(charge->queue));
    free(charge);
}

static void start_next(struct timer *timer);

/* One start a turn, so that a burst of triggers cannot hold up the core. */
static void start_soon(struct dispatcher *dispatcher)
{
    if (dispatcher->turns.count > 0 &&
        dispatcher->jobs.count < dispatcher->programs->settings->max_running)
        timer_set(&dispatcher->next_start, dispatcher->qmgr->loop, 0, start_next);
}

static void queue_up(struct charge *charge)
{
    bool has_room =
        charge->running == 0 || (charge->pause_ms == 0 && triggers_for_each(queue_of(charge)));
    if (charge->due > 0 && has_room && charge->pause.event == NULL && charge->turn.list == NULL)
        list_append(&charge->dispatcher->turns, &charge->turn);
    start_soon(charge->dispatcher);
}

/* A start that failed is made again, as long as there is a message for it. */
static void repeat_failed(struct charge *charge)
{
    const struct queue *queue = queue_of(charge);
    if (charge->failed > 0 && is_left_waiting(charge)) {
        size_t most = triggers_for_each(queue) ? queue->available : 1;
        charge->due = QM_MAX(charge->due, QM_MIN(charge->due + charge->failed, most));
    }
    charge->failed = 0;
}

static void on_pause_over(struct timer *timer)
{
    struct charge *charge = QM_OWNER(timer, struct charge, pause);
    repeat_failed(charge);
    if (charge->due == 0 && charge->running == 0)
        charge_free(charge);
    else
        queue_up(charge);
}

/* Even no pause lasts until the next turn, when the program's close has made its trigger. */
static void pause_for(struct charge *charge, int64_t pause_ms)
{
    charge->pause_ms = pause_ms;
    list_remove(&charge->turn);
    timer_set(&charge->pause, charge->dispatcher->qmgr->loop, pause_ms, on_pause_over);
}

/* Programs that ran side by side, and fail together, count once. */
static int64_t longer_pause_ms(const struct charge *charge)
{
    if (charge->pause_ms > 0 && charge->pause.event != NULL)
        return charge->pause_ms;
    return QM_MIN(QM_MAX(2 * charge->pause_ms, FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
}

static void note_failure(struct charge *charge, const char *cause)
{
    charge->failed++;
    pause_for(charge, longer_pause_ms(charge));
    log_warning(charge->queue, "%s; its program is held back for %d ms", cause,
                (int)charge->pause_ms);
}

/* A program that opens its queue and leaves the messages there triggers itself, without end. */
static int64_t pause_after_success_ms(const struct started *job)
{
    const struct queue *queue = queue_of(job->charge);
    if (queue == NULL || queue->depth == 0 || triggers_for_each(queue) ||
        count_taken(queue) != job->taken_before)
        return 0;
    return job->had_work ? longer_pause_ms(job->charge) : FIRST_PAUSE_MS;
}

static void on_ended(struct child *child, int wait_status)
{
    struct started *job = QM_OWNER(child, struct started, child);
    struct charge *charge = job->charge;
    program_run_end(&job->run, wait_status);
    programs_note_run(charge->dispatcher->programs, &job->run);
    charge->running--;
    if (program_run_has_failed(&job->run)) {
        struct fault cause;
        fault_set(&cause, QM_INVALID, "%s %s", job->run.program, program_run_words(&job->run).text);
        note_failure(charge, cause.text);
    } else {
        pause_for(charge, pause_after_success_ms(job));
    }
    list_remove(&job->node);
    free(job);
    start_soon(charge->dispatcher);
}

static MQLONG define_launch(const struct dispatcher *dispatcher, struct trigger_launch *launch,
                            struct fault *fault)
{
    const struct object *process = process_of(dispatcher, &launch->trigger);
    if (process == NULL) {
        char name[NAME_BYTES];
        TEXT_FROM_FIELD(name, launch->trigger.ProcessName);
        fault_set(fault, QM_NOT_FOUND, "process '%s' is not defined", name);
        return MQFB_APPL_CANNOT_BE_STARTED;
    }
    launch->qmgr_name = dispatcher->qmgr->name;
    launch->stays_in_front = true;
    launch->process = programs_read_process(process);
    return launch_check(&launch->process, process->name, fault);
}

static void start(struct charge *charge)
{
    struct dispatcher *dispatcher = charge->dispatcher;
    struct trigger_launch launch = {.trigger = charge->trigger};
    struct fault fault;
    pid_t process = 0;
    bool is_started = define_launch(dispatcher, &launch, &fault) == MQFB_NONE &&
                      launch_program(&launch, &process, &fault) == MQFB_NONE;
    struct program_run run = program_run_begin(charge->queue, launch.process.program);
    run.state = is_started ? RUN_RUNNING : RUN_NOT_STARTED;
    programs_note_run(dispatcher->programs, &run);
    charge->due--;
    if (!is_started) {
        note_failure(charge, fault.text);
        return;
    }
    const struct queue *queue = queue_of(charge);
    struct started *job = NEW(struct started);
    *job = (struct started){.charge = charge,
                            .run = run,
                            .taken_before = count_taken(queue),
                            .had_work = queue != NULL && queue->available > 0};
    list_append(&dispatcher->jobs, &job->node);
    child_watch(&job->child, dispatcher->qmgr->loop, process, on_ended);
    charge->running++;
    queue_up(charge);
}

static void start_next(struct timer *timer)
{
    struct dispatcher *dispatcher = QM_OWNER(timer, struct dispatcher, next_start);
    struct charge *charge = LIST_POP(&dispatcher->turns, struct charge, turn);
    if (charge != NULL)
        start(charge);
    start_soon(dispatcher);
}

static struct charge *find_or_add(struct dispatcher *dispatcher, const char *queue)
{
    struct charge *charge = map_get(&dispatcher->charges, span_of_text(queue));
    if (charge == NULL) {
        charge = NEW(struct charge);
        charge->dispatcher = dispatcher;
        TEXT_COPY(charge->queue, queue);
        map_add(&dispatcher->charges, span_of_text(queue), charge);
    }
    return charge;
}

static void accept_trigger(struct dispatcher *dispatcher, const struct queue *queue,
                           const MQTM *trigger)
{
    struct charge *charge = find_or_add(dispatcher, queue->object->name);
    int64_t altered_ms = process_of(dispatcher, trigger)->altered_ms;
    if (altered_ms != charge->process_altered_ms) { /* It may have been mended. */
        timer_cancel(&charge->pause);
        charge->pause_ms = 0;
        charge->failed = 0;
    }
    charge->process_altered_ms = altered_ms;
    charge->trigger = *trigger;
    charge->due = triggers_for_each(queue) ? charge->due + 1 : 1;
    queue_up(charge);
}

static MQLONG answer(void *owner, struct message *message, struct fault *fault)
{
    struct dispatcher *dispatcher = owner;
    struct trigger_launch launch = {0};
    MQLONG feedback = trigger_read(message->body.span, &launch.trigger, fault);
    if (feedback != MQFB_NONE)
        return feedback;
    char name[NAME_BYTES];
    TEXT_FROM_FIELD(name, launch.trigger.QName);
    const struct object *object = catalog_find(dispatcher->qmgr, FAMILY_QUEUE, name);
    if (object == NULL || object->queue == NULL) {
        fault_set(fault, QM_NOT_FOUND, "it is the trigger of '%s', which is no local queue", name);
        return MQFB_TM_ERROR;
    }
    feedback = define_launch(dispatcher, &launch, fault);
    if (feedback == MQFB_NONE)
        accept_trigger(dispatcher, object->queue, &launch.trigger);
    return feedback;
}

static bool wants(void *owner, const char *name)
{
    const struct dispatcher *dispatcher = owner;
    const struct trigger_settings *settings = dispatcher->programs->settings;
    return trigger_settings_cover(settings, name) &&
           (settings->queues.count > 0 || catalog_is_initiation_queue(dispatcher->qmgr, name));
}

struct dispatcher *dispatcher_start(struct programs *programs)
{
    struct dispatcher *dispatcher = NEW(struct dispatcher);
    dispatcher->programs = programs;
    dispatcher->qmgr = programs->qmgr;
    dispatcher->initiation = initiation_start(
        programs->qmgr, &(struct initiation_plan){"trigger monitor", wants, answer, dispatcher});
    return dispatcher;
}

void dispatcher_review(struct dispatcher *dispatcher)
{
    struct map_cursor cursor = {0};
    for (struct object *object;
         (object = catalog_next(dispatcher->qmgr, FAMILY_QUEUE, &cursor)) != NULL;)
        if (object->queue != NULL)
            initiations_notice(dispatcher->qmgr, object);
    start_soon(dispatcher);
}

void dispatcher_free(struct dispatcher *dispatcher)
{
    if (dispatcher == NULL)
        return;
    initiation_free(dispatcher->initiation);
    timer_cancel(&dispatcher->next_start);
    for (struct started *job; (job = LIST_POP(&dispatcher->jobs, struct started, node)) != NULL;
         free(job))
        child_abandon(&job->child);
    struct map_cursor cursor = {0};
    for (struct charge *charge; (charge = map_next(&dispatcher->charges, &cursor)) != NULL;)
        charge_free(charge);
    map_free(&dispatcher->charges);
    free(dispatcher);
}

struct dispatch_status dispatcher_status(const struct dispatcher *dispatcher, const char *queue)
{
    const struct charge *charge =
        dispatcher == NULL ? NULL : map_get(&dispatcher->charges, span_of_text(queue));
    if (charge == NULL)
        return (struct dispatch_status){0};
    bool is_pausing = charge->pause.event != NULL && charge->pause_ms > 0;
    return (struct dispatch_status){
        .is_capped = charge->turn.list != NULL &&
                     dispatcher->jobs.count >= dispatcher->programs->settings->max_running,
        .pause_ms = is_pausing ? QM_MAX(charge->pause.due_ms - clock_steady_ms(), 1) : 0,
    };
}
