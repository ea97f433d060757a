#include "admin/trials.h"
#include "api/client/verbs.h"
#include "base/text.h"
#include "bench/tune/advice.h"
#include "bench/tune/report.h"
#include "cli/attachment.h"
#include "cli/command.h"
#include "cli/tune/loopback.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct report_kind {
    const char *extension;
    void (*write)(const struct study *study, struct writer *out);
} report_kinds[] = {{"csv", report_write_csv}, {"html", report_write_html}};

static volatile sig_atomic_t interruption;

static void note_interruption(int signal_number)
{
    interruption = signal_number;
}

/* Only a pair of our own needs clearing away. Another's trial ends by itself. */
static void defer_interruptions(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = note_interruption, .sa_flags = SA_RESTART}, earlier;
    for (size_t i = 0; i < QM_COUNT(signals); i++)
        if (sigaction(signals[i], NULL, &earlier) == 0 && earlier.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
}

static void show_progress(const char *stage, size_t done, size_t total)
{
    static const char bar[] = "##############################";
    int width = (int)strlen(bar);
    fprintf(stderr, "\r[%-*.*s] trial %zu of %zu: %s\033[K", width,
            (int)((size_t)width * done / total), bar, done + 1, total, stage);
}

static void clear_progress(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}

/* Leaves the cause blank if there is nothing more to tell the user. */
static qm_status run_trial(void *context, const struct trial_plan *plan,
                           struct trial_result *result, struct fault *fault)
{
    const struct attachment *attachment = context;
    struct writer request = {0}, answer = {0};
    int32_t outcome = OUTCOME_FAILED;
    trial_plan_encode(plan, &request);
    MQLONG reason = interruption != 0 ? MQRC_NONE
                                      : verb_service(attachment->connection, SERVICE_TRIAL,
                                                     writer_span(&request), &outcome, &answer);
    if (reason != MQRC_NONE) {
        clear_progress();
        explain(attachment, "the request failed", reason);
    }
    qm_status status = reason == MQRC_NONE && outcome == OUTCOME_DONE
                           ? trial_result_decode(writer_span(&answer), result, fault)
                           : fault_set(fault, QM_IO, "%s", writer_text(&answer));
    writer_free(&request);
    writer_free(&answer);
    return status;
}

/* Without a study it only finds out whether it could, so that a minute is not wasted. */
static bool save_report(const struct report_kind *kind, const char *stem, const struct study *study)
{
    char *path = memory_format("%s.%s", stem, kind->extension);
    bool is_new = access(path, F_OK) != 0;
    struct writer text = {0};
    FILE *file = fopen(path, study == NULL ? "ae" : "we");
    if (study != NULL)
        kind->write(study, &text);
    bool is_saved = file != NULL && !text.failed && fputs(writer_text(&text), file) >= 0;
    is_saved = file != NULL && fclose(file) == 0 && is_saved;
    if (!is_saved)
        complain("cannot write %s: %s; --output chooses another place", path, strerror(errno));
    else if (study == NULL && is_new)
        unlink(path);
    writer_free(&text);
    free(path);
    return is_saved;
}

static bool save_reports(const char *stem, const struct study *study)
{
    for (size_t i = 0; i < QM_COUNT(report_kinds); i++)
        if (!save_report(&report_kinds[i], stem, study))
            return false;
    return true;
}

static int present(const struct study *study, const char *stem)
{
    struct writer text = {0};
    advice_write(study, &text);
    fputs(writer_text(&text), stdout);
    writer_free(&text);
    if (!save_reports(stem, study))
        return EXIT_FAILED;
    printf("\nThe charts are in %s.html, and every trial in %s.csv.\n", stem, stem);
    return finish_output(EXIT_DONE);
}

static int tune(const char *qmgr, struct study_order order, const char *stem)
{
    struct attachment attachment;
    if (!attach(&attachment, qmgr))
        return EXIT_FAILED;
    struct study *study = NEW(struct study);
    struct fault fault;
    order.run_trial = run_trial;
    order.show_progress = isatty(STDERR_FILENO) ? show_progress : NULL;
    order.context = &attachment;
    qm_status status = study_run(study, &order, &fault);
    clear_progress();
    detach(&attachment);
    if (status != QM_OK && fault.text[0] != '\0')
        complain("cannot tune %s: %s", order.is_loopback ? "on loopback" : order.channel,
                 fault.text);
    int exit_status = status == QM_OK ? present(study, stem) : EXIT_FAILED;
    study_free(study);
    free(study);
    return exit_status;
}

static int tune_loopback(const struct study_order *order, const char *stem)
{
    struct loopback loopback = {0};
    defer_interruptions();
    int status = loopback_start(&loopback) ? tune(LOOPBACK_SENDER, *order, stem) : EXIT_FAILED;
    loopback_stop(&loopback);
    if (interruption != 0) {
        signal(interruption, SIG_DFL);
        raise(interruption);
    }
    return status;
}

static const char *misuse_of(const struct arguments *arguments, const struct study_order *order)
{
    if (order->goal != GOAL_LATENCY &&
        !text_equal(option_text(arguments, "for", "throughput"), "throughput"))
        return "--for must be throughput or latency";
    if (order->goal != GOAL_LATENCY && option_given(arguments, "rate"))
        return "--rate goes with --for latency; for throughput, it sends all that it can";
    if (order->is_loopback && option_given(arguments, "qmgr"))
        return "with -m, name the channel to tune";
    if (!name_is_valid(order->channel, CHANNEL_NAME_LENGTH))
        return "a channel's name has 1 to 20 letters, digits and . _ / %";
    return option_text(arguments, "output", "-")[0] == '\0' ? "--output needs a name" : NULL;
}

static int run(const struct arguments *arguments)
{
    int64_t bytes = 1024, rate = 1000, repeats = 3, seconds = 60;
    if (!option_number(arguments, "size", 1, TRIAL_MAX_MESSAGE_BYTES, &bytes) ||
        !option_number(arguments, "rate", 10, TRIAL_MAX_RATE, &rate) ||
        !option_number(arguments, "repeats", MIN_REPEATS, MAX_REPEATS, &repeats) ||
        !option_number(arguments, "seconds", 1, 3600, &seconds))
        return EXIT_USAGE;
    bool is_loopback = arguments->operand_count == 0;
    struct study_order order = {.channel = is_loopback ? LOOPBACK_CHANNEL : arguments->operands[0],
                                .is_loopback = is_loopback,
                                .goal = text_equal(option_text(arguments, "for", ""), "latency")
                                            ? GOAL_LATENCY
                                            : GOAL_THROUGHPUT,
                                .message_bytes = (size_t)bytes,
                                .repeats = (size_t)repeats,
                                .seconds = (size_t)seconds,
                                .rate = (size_t)rate};
    const char *misuse = misuse_of(arguments, &order);
    const char *stem = option_text(arguments, "output", "ferry-tune");
    if (misuse != NULL)
        return complain_of_usage(arguments->command, "%s", misuse);
    if (!save_reports(stem, NULL))
        return EXIT_FAILED;
    return is_loopback ? tune_loopback(&order, stem)
                       : tune(option_text(arguments, "qmgr", ""), order, stem);
}

const struct subcommand tune_command = {
    .name = "tune",
    .summary = "find the best socket settings for a channel",
    .operands = "[CHANNEL]",
    .max_operands = 1,
    .options = {QMGR_OPTION,
                {"for", 0, "GOAL", "throughput, the default, or latency"},
                {"size", 0, "BYTES", "of each test message; 1024 by default"},
                {"rate", 0, "N", "messages a second, for latency; 1000 by default"},
                {"seconds", 0, "N", "about how long to take; 60 by default"},
                {"repeats", 0, "N", "trials of each value; 3 by default"},
                {"output", 'o', "NAME", "write NAME.html and NAME.csv; ferry-tune by default"}},
    .details =
        "Tries block sizes, numbers of sockets, buffers and send delays against the partner of "
        "the\n"
        "sender CHANNEL, or else between two queue managers of its own on loopback. It prints the\n"
        "settings to use, and changes none. The test messages reach no queue, and the channel may\n"
        "go on running, but they compete with it for the network.",
    .example = "ferry tune -m SHOP SHOP.TO.DEPOT",
    .run = run,
};
