#include "trigger/monitor.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "message/descriptor.h"
#include "message/reason.h"
#include "trigger/launcher.h"
#include "trigger/reading.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

struct shift {
    const struct monitor *monitor;
    char qmgr_name[NAME_BYTES];

    /* The message in hand. Its body follows the room for an MQDLH. */
    MQMD descriptor;
    struct writer buffer;
    struct span body;
};

struct inquiry {
    MQLONG type;
    const char *name;
    MQLONG selectors[3], selector_count;
    MQLONG number;
    char texts[MQ_PROCESS_APPL_ID_LENGTH + MQ_PROCESS_ENV_DATA_LENGTH];
};

static MQLONG inquire(MQHCONN connection, struct inquiry *inquiry)
{
    MQOD descriptor = {MQOD_DEFAULT};
    descriptor.ObjectType = inquiry->type;
    TEXT_TO_FIELD(descriptor.ObjectName, inquiry->name);
    MQHOBJ object;
    MQLONG completion, reason, close_reason;
    MQOPEN(connection, &descriptor, MQOO_INQUIRE, &object, &completion, &reason);
    if (completion == MQCC_FAILED)
        return reason;
    MQINQ(connection, object, inquiry->selector_count, inquiry->selectors, 1, &inquiry->number,
          sizeof inquiry->texts, inquiry->texts, &completion, &reason);
    MQCLOSE(connection, &object, MQCO_NONE, &completion, &close_reason);
    return reason;
}

/* Blank if it cannot be learned. */
static void inquire_name(MQHCONN connection, MQLONG selector, char name[NAME_BYTES])
{
    struct inquiry inquiry = {MQOT_Q_MGR, "", {selector}, .selector_count = 1};
    inquire(connection, &inquiry);
    text_from_field(name, NAME_BYTES, inquiry.texts, NAME_LENGTH);
}

static MQLONG read_process(MQHCONN connection, struct trigger_launch *launch, struct fault *fault)
{
    struct process_definition *process = &launch->process;
    char name[NAME_BYTES];
    TEXT_FROM_FIELD(name, launch->trigger.ProcessName);
    struct inquiry inquiry = {
        MQOT_PROCESS, name, {MQIA_APPL_TYPE, MQCA_APPL_ID, MQCA_ENV_DATA}, .selector_count = 3};
    MQLONG reason = inquire(connection, &inquiry);
    if (reason != MQRC_NONE) {
        fault_set(fault, QM_NOT_FOUND, "%s: cannot read the process: %d %s", name, reason,
                  reason_name(reason));
        return MQFB_APPL_CANNOT_BE_STARTED;
    }
    process->type = inquiry.number;
    text_from_field(process->program, sizeof process->program, inquiry.texts,
                    MQ_PROCESS_APPL_ID_LENGTH);
    text_from_field(process->ending, sizeof process->ending,
                    inquiry.texts + MQ_PROCESS_APPL_ID_LENGTH, MQ_PROCESS_ENV_DATA_LENGTH);
    return MQFB_NONE;
}

static MQLONG run_program(const struct monitor *monitor, struct trigger_launch *launch,
                          struct fault *fault)
{
    pid_t child = 0;
    MQLONG feedback = launch_program(launch, &child, fault);
    char queue[NAME_BYTES];
    TEXT_FROM_FIELD(queue, launch->trigger.QName);
    struct program_run run = program_run_begin(queue, launch->process.program);
    run.state = feedback == MQFB_NONE ? RUN_RUNNING : RUN_NOT_STARTED;
    monitor->report(monitor->connection, &run);
    if (feedback != MQFB_NONE)
        return feedback;
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    program_run_end(&run, status);
    monitor->report(monitor->connection, &run);
    fault_set(fault, QM_INVALID, "%s %s", run.program, program_run_words(&run).text);
    return program_run_has_failed(&run) ? MQFB_APPL_CANNOT_BE_STARTED : MQFB_NONE;
}

static MQDLH dead_letter_header(const struct shift *shift, MQLONG feedback)
{
    MQDLH header = {MQDLH_DEFAULT};
    header.Reason = feedback;
    TEXT_TO_FIELD(header.DestQName, shift->monitor->queue_name);
    TEXT_TO_FIELD(header.DestQMgrName, shift->qmgr_name);
    header.Encoding = shift->descriptor.Encoding;
    header.CodedCharSetId = shift->descriptor.CodedCharSetId;
    memcpy(header.Format, shift->descriptor.Format, sizeof header.Format);
    header.PutApplType = MQAT_UNIX;
    TEXT_TO_FIELD(header.PutApplName, program_invocation_short_name);
    struct tm now = clock_utc(clock_wall_ms());
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S00", &now);
    memcpy(header.PutDate, stamp, sizeof header.PutDate);
    memcpy(header.PutTime, stamp + sizeof header.PutDate, sizeof header.PutTime);
    return header;
}

/* Returns why it could not, or NULL. */
static const char *put_dead_letter(struct shift *shift, MQLONG feedback)
{
    char dead_queue[NAME_BYTES];
    inquire_name(shift->monitor->connection, MQCA_DEAD_LETTER_Q_NAME, dead_queue);
    if (dead_queue[0] == '\0')
        return "there is no DEADQ";
    if (trigger_would_circle(&shift->descriptor, shift->body, dead_queue))
        return "it would come back";
    MQDLH header = dead_letter_header(shift, feedback);
    memcpy(shift->buffer.bytes, &header, sizeof header);
    descriptor_announce(&shift->descriptor, MQFMT_DEAD_LETTER_HEADER);
    MQOD object = {MQOD_DEFAULT};
    TEXT_TO_FIELD(object.ObjectName, dead_queue);
    MQPMO options = {MQPMO_DEFAULT};
    options.Options = MQPMO_SYNCPOINT;
    MQLONG completion, reason;
    MQPUT1(shift->monitor->connection, &object, &shift->descriptor, &options,
           (MQLONG)(sizeof header + shift->body.length), shift->buffer.bytes, &completion, &reason);
    return completion == MQCC_FAILED ? reason_name(reason) : NULL;
}

static void serve(struct shift *shift)
{
    const struct monitor *monitor = shift->monitor;
    struct trigger_launch launch = {.qmgr_name = shift->qmgr_name};
    struct fault fault;
    MQLONG feedback = trigger_read(shift->body, &launch.trigger, &fault);
    if (feedback == MQFB_NONE)
        feedback = read_process(monitor->connection, &launch, &fault);
    if (feedback == MQFB_NONE)
        feedback = run_program(monitor, &launch, &fault);
    const char *obstacle = feedback == MQFB_NONE ? NULL : put_dead_letter(shift, feedback);
    MQLONG completion, reason;
    MQCMIT(monitor->connection, &completion, &reason); /* If it fails, so does the next get. */
    if (obstacle != NULL)
        log_error(monitor->queue_name, "dropped a message (%s): %s", obstacle, fault.text);
    else if (feedback != MQFB_NONE)
        log_error(monitor->queue_name, "dead-lettered a message: %s", fault.text);
}

/* A stray message may have any length, and is dead-lettered whole. */
static MQLONG await_message(struct shift *shift)
{
    MQLONG length = MQTM_CURRENT_LENGTH, completion, reason;
    do {
        uint8_t *room = write_room(&shift->buffer, sizeof(MQDLH) + (size_t)length);
        if (room == NULL)
            return MQRC_STORAGE_NOT_AVAILABLE;
        MQGMO options = {MQGMO_DEFAULT};
        options.Options = MQGMO_WAIT | MQGMO_SYNCPOINT_IF_PERSISTENT | MQGMO_FAIL_IF_QUIESCING;
        options.WaitInterval = MQWI_UNLIMITED;
        shift->descriptor = descriptor_initial();
        MQGET(shift->monitor->connection, shift->monitor->queue, &shift->descriptor, &options,
              length, room + sizeof(MQDLH), &length, &completion, &reason);
        shift->body = span_of(room + sizeof(MQDLH), (size_t)length);
    } while (reason == MQRC_TRUNCATED_MSG_FAILED);
    return completion == MQCC_FAILED ? reason : MQRC_NONE;
}

static enum monitor_end finish(const struct shift *shift, MQLONG reason)
{
    const char *queue = shift->monitor->queue_name;
    if (reason == MQRC_CONNECTION_BROKEN || reason == MQRC_Q_MGR_QUIESCING ||
        reason == MQRC_Q_MGR_STOPPING) {
        log_info(queue, "the monitor ends, as %s has ended", shift->qmgr_name);
        return MONITOR_QMGR_ENDED;
    }
    log_error(queue, "cannot get: %d %s", reason, reason_name(reason));
    return MONITOR_FAILED;
}

enum monitor_end monitor_run(const struct monitor *monitor)
{
    struct shift shift = {.monitor = monitor};
    inquire_name(monitor->connection, MQCA_Q_MGR_NAME, shift.qmgr_name);
    log_info(monitor->queue_name, "waiting for trigger messages");
    MQLONG reason;
    while ((reason = await_message(&shift)) == MQRC_NONE)
        serve(&shift);
    writer_free(&shift.buffer);
    return finish(&shift, reason);
}
