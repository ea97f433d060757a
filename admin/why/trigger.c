/* Each trigger condition that is not met, and what became of the last trigger. */
#include "admin/programs/dispatcher.h"
#include "admin/why/diagnosis.h"
#include "base/clock.h"
#include "base/text.h"
#include "qmgr/client/trigger/triggering.h"
#include "qmgr/object/catalog.h"

/* Explains one unmet condition, and then makes the facts meet it, so that the next can be found. */
typedef void explainer(struct diagnosis *diagnosis, const struct object *queue,
                       struct trigger_facts *facts);

static const struct object *initiation_queue_of(const struct diagnosis *diagnosis)
{
    return catalog_find(diagnosis->admin->qmgr, FAMILY_QUEUE,
                        object_text(diagnosis->queue->object, ATTR_INITQ));
}

static bool is_transmission(const struct object *queue)
{
    return object_number(queue, ATTR_USAGE) == MQUS_TRANSMISSION;
}

static void explain_off(struct diagnosis *diagnosis, const struct object *queue,
                        struct trigger_facts *facts)
{
    if (facts->type == MQTT_NONE) {
        diagnosis_cause(diagnosis, "It has TRIGTYPE(NONE), so it never triggers.");
        diagnosis_alter(diagnosis, queue, "TRIGTYPE(FIRST)");
        facts->type = MQTT_FIRST;
        return;
    }
    diagnosis_cause(diagnosis, "It has NOTRIGGER.%s",
                    facts->type == MQTT_DEPTH
                        ? " A DEPTH trigger sets that, and the program must set TRIGGER again."
                        : "");
    diagnosis_alter(diagnosis, queue, "TRIGGER");
    facts->is_on = true;
}

static void explain_too_few(struct diagnosis *diagnosis, const struct object *queue,
                            struct trigger_facts *facts)
{
    size_t depth = diagnosis->queue->depth, enough = facts->type == MQTT_DEPTH ? facts->depth : 1;
    if (facts->qualifying < depth) {
        diagnosis_cause(diagnosis, "TRIGMPRI(%u) leaves out %s of lower priority.",
                        facts->min_priority,
                        count_words(depth - facts->qualifying, "message").text);
        diagnosis_alter(diagnosis, queue, "TRIGMPRI(0)");
    }
    if (depth > 0 && depth < enough) {
        diagnosis_cause(diagnosis, "It triggers only at TRIGDPTH(%zu).", enough);
        diagnosis_mqsc(diagnosis, "ALTER QLOCAL('%s') TRIGDPTH(%zu)", queue->name, depth);
    }
    facts->qualifying = enough;
}

/* Readers and GET(DISABLED) have examinations of their own. */
static void pass_over(struct diagnosis *diagnosis, const struct object *queue,
                      struct trigger_facts *facts)
{
    (void)diagnosis, (void)queue;
    facts->input_handles = 0;
    facts->gets_allowed = true;
}

static void explain_process(struct diagnosis *diagnosis, const struct object *queue,
                            struct trigger_facts *facts)
{
    const char *name = object_text(queue, ATTR_PROCESS);
    if (name[0] == '\0') {
        diagnosis_cause(diagnosis, "It names no PROCESS to trigger.");
        diagnosis_alter(diagnosis, queue, "PROCESS(its.process)");
    } else {
        diagnosis_cause(diagnosis, "Its PROCESS, %s, is not defined.", name);
        diagnosis_mqsc(diagnosis, "DEFINE PROCESS('%s') APPLICID('/path/to/program')", name);
    }
    facts->has_process = true;
}

static void explain_no_initiation_queue(struct diagnosis *diagnosis, const struct object *queue,
                                        struct trigger_facts *facts)
{
    const char *name = object_text(queue, ATTR_INITQ);
    if (name[0] == '\0')
        diagnosis_cause(diagnosis, "It names no INITQ for its triggers.");
    else
        diagnosis_cause(diagnosis, "Its INITQ, %s, is not defined as a local queue.", name);
    if (name[0] != '\0' && initiation_queue_of(diagnosis) == NULL)
        diagnosis_mqsc(diagnosis, "DEFINE QLOCAL('%s')", name);
    else
        diagnosis_alter(diagnosis, queue,
                        is_transmission(queue) ? "INITQ(" CHANNEL_INITIATION_QUEUE ")"
                                               : "INITQ(SYSTEM.DEFAULT.INITIATION.QUEUE)");
    facts->initiation = (struct initiation_facts){true, true, true};
}

static void explain_unusable(struct diagnosis *diagnosis, const struct object *queue,
                             struct trigger_facts *facts)
{
    static const struct {
        enum attribute_id id;
        const char *is, *should_be;
    } obstacles[] = {{ATTR_PUT, "PUT(DISABLED)", "PUT(ENABLED)"},
                     {ATTR_GET, "GET(DISABLED)", "GET(ENABLED)"},
                     {ATTR_USAGE, "USAGE(XMITQ)", "USAGE(NORMAL)"}};
    const struct object *initq = initiation_queue_of(diagnosis);
    for (size_t i = 0; i < QM_COUNT(obstacles); i++) {
        if (object_number(initq, obstacles[i].id) == 0)
            continue;
        diagnosis_cause(diagnosis, "Its INITQ, %s, has %s.", object_text(queue, ATTR_INITQ),
                        obstacles[i].is);
        diagnosis_alter(diagnosis, initq, obstacles[i].should_be);
    }
    facts->initiation.is_usable = true;
    /* The daemon's own monitors come back by themselves. */
    facts->initiation.is_monitored |=
        text_equal(initq->name, CHANNEL_INITIATION_QUEUE) ||
        trigger_settings_cover(diagnosis->admin->programs->settings, initq->name);
}

static void explain_no_monitor(struct diagnosis *diagnosis, const struct object *queue,
                               struct trigger_facts *facts)
{
    const char *name = object_text(queue, ATTR_INITQ);
    if (is_transmission(queue)) {
        diagnosis_cause(diagnosis, "No channel initiator serves its INITQ, %s.", name);
        diagnosis_mqsc(diagnosis, "START CHINIT INITQ('%s')", name);
    } else {
        diagnosis_cause(diagnosis,
                        "No trigger monitor has its INITQ, %s, open. Start one, or have the daemon "
                        "be one: see [trigger] in qm.ini.",
                        name);
        diagnosis_shell(diagnosis, "runmqtrm -m %s -q %s &", diagnosis->admin->qmgr->name,
                        shell_word(name).text);
    }
    facts->initiation.is_monitored = true;
}

static explainer *const explainers[] = {
    [TRIGGER_OFF] = explain_off,
    [TRIGGER_TOO_FEW_MESSAGES] = explain_too_few,
    [TRIGGER_ALREADY_SERVED] = pass_over,
    [TRIGGER_GETS_DISABLED] = pass_over,
    [TRIGGER_NO_PROCESS] = explain_process,
    [TRIGGER_NO_INITIATION_QUEUE] = explain_no_initiation_queue,
    [TRIGGER_INITIATION_QUEUE_UNUSABLE] = explain_unusable,
    [TRIGGER_NO_MONITOR] = explain_no_monitor,
};

static void trigger_again(struct diagnosis *diagnosis)
{
    diagnosis_alter(diagnosis, diagnosis->queue->object, "NOTRIGGER");
    diagnosis_alter(diagnosis, diagnosis->queue->object, "TRIGGER");
}

/* Returns whether the process, or the daemon's monitor, is what the messages wait for. */
static bool examine_start(struct diagnosis *diagnosis, const struct object *queue)
{
    const struct programs *programs = diagnosis->admin->programs;
    const struct object *process =
        catalog_find(programs->qmgr, FAMILY_PROCESS, object_text(queue, ATTR_PROCESS));
    struct dispatch_status status = dispatcher_status(programs->dispatcher, queue->name);
    struct process_definition definition = programs_read_process(process);
    struct fault fault;
    MQLONG feedback = launch_check(&definition, process->name, &fault);
    if (feedback != MQFB_NONE) {
        diagnosis_cause(diagnosis, "The monitor cannot start it: %s.", fault.text);
        diagnosis_mqsc(diagnosis, "ALTER PROCESS('%s') %s", process->name,
                       feedback == MQFB_APPL_TYPE_ERROR ? "APPLTYPE(UNIX)"
                                                        : "APPLICID('/path/to/program')");
        trigger_again(diagnosis);
    } else if (status.is_capped) {
        diagnosis_cause(diagnosis,
                        "Its program waits its turn, as the monitor already runs %s. To allow "
                        "more, raise max_running under [trigger] in qm.ini, and restart.",
                        count_words(programs->settings->max_running, "program").text);
    } else if (status.pause_ms > 0) {
        diagnosis_cause(diagnosis, "The monitor is holding its program back for %.1f seconds more.",
                        (double)status.pause_ms / 1000);
    }
    return feedback != MQFB_NONE || status.is_capped;
}

/* Returns whether a trigger message has been held up or turned away. */
static bool examine_initiation_queue(struct diagnosis *diagnosis)
{
    const struct object *initq = initiation_queue_of(diagnosis);
    if (triggering_check_room(initq) != MQRC_NONE) {
        diagnosis_cause(diagnosis, "Its INITQ, %s, has no room for a trigger message.",
                        initq->name);
        diagnosis_mqsc(diagnosis, "ALTER QLOCAL('%s') MAXDEPTH(%zu) MAXMSGL(4194304)", initq->name,
                       initq->queue->depth + 5000);
        trigger_again(diagnosis);
        return true;
    }
    if (initq->queue->depth == 0)
        return false;
    diagnosis_cause(diagnosis,
                    "Its INITQ, %s, still holds %s. runmqtrm waits for each program, unless the "
                    "process has ENVRDATA('&').",
                    initq->name, count_words(initq->queue->depth, "trigger message").text);
    diagnosis_shell(diagnosis, "ferry why -m %s %s", diagnosis->admin->qmgr->name,
                    shell_word(initq->name).text);
    return true;
}

static const char *meaning_of(const struct program_run *run)
{
    if (run->state != RUN_EXITED || run->code < 126 || run->code > 127)
        return "";
    return run->code == 127 ? ": the shell did not find it" : ": the shell could not run it";
}

static void describe_run(struct diagnosis *diagnosis, const struct program_run *run)
{
    char moment[32];
    struct tm started = clock_local(run->started_ms);
    strftime(moment, sizeof moment, "%Y-%m-%d %H:%M:%S", &started);
    diagnosis_cause(diagnosis, "Its last program, '%s', triggered at %s, %s%s.", run->program,
                    moment, program_run_words(run).text, meaning_of(run));
}

static void examine_outcome(struct diagnosis *diagnosis, const struct program_run *run)
{
    const struct object *queue = diagnosis->queue->object;
    if ((!is_transmission(queue) && examine_start(diagnosis, queue)) ||
        examine_initiation_queue(diagnosis) || is_transmission(queue) ||
        (run != NULL && run->state == RUN_RUNNING))
        return;
    diagnosis_cause(diagnosis, "Every trigger condition is met, so the program is at fault: %s.",
                    run != NULL && program_run_has_failed(run)
                        ? "see what it wrote to the monitor's standard error"
                        : "it was triggered, and left the messages there");
    if (run != NULL && meaning_of(run)[0] != '\0')
        diagnosis_mqsc(diagnosis, "ALTER PROCESS('%s') APPLICID('/path/to/program')",
                       object_text(queue, ATTR_PROCESS));
    trigger_again(diagnosis);
}

bool diagnosis_expects_trigger(const struct diagnosis *diagnosis)
{
    const struct object *queue = diagnosis->queue->object;
    return object_number(queue, ATTR_TRIGGER) || object_text(queue, ATTR_INITQ)[0] != '\0' ||
           object_text(queue, ATTR_PROCESS)[0] != '\0';
}

void examine_trigger(struct diagnosis *diagnosis)
{
    const struct queue *queue = diagnosis->queue;
    if (!diagnosis_expects_trigger(diagnosis))
        return;
    const struct program_run *run =
        programs_last_run(diagnosis->admin->programs, queue->object->name);
    bool is_stranded = queue->available > 0 && queue->input_handles == 0;
    if (run != NULL && (is_stranded || program_run_has_failed(run)))
        describe_run(diagnosis, run);
    if (queue->input_handles > 0 && object_number(queue->object, ATTR_TRIGTYPE) == MQTT_DEPTH)
        return; /* It has NOTRIGGER for as long as its program runs. */
    struct trigger_facts facts = triggering_facts(queue, TRIGGER_ON_RECHECK);
    /* The NOTRIGGER of a DEPTH trigger is no obstacle while its program has yet to succeed. */
    facts.is_on |= facts.is_unanswered && run != NULL &&
                   (run->state == RUN_RUNNING || program_run_has_failed(run));
    facts.is_unanswered = false;
    bool are_all_met = true;
    for (enum trigger_verdict verdict; (verdict = trigger_judge(&facts)) != TRIGGER_FIRE;) {
        explainers[verdict](diagnosis, queue->object, &facts);
        are_all_met = false;
    }
    if (are_all_met && is_stranded)
        examine_outcome(diagnosis, run);
}
