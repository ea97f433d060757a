#include "admin/admin.h"
#include "base/random.h"
#include "base/text.h"
#include "bench/load/workload.h"
#include "cli/attachment.h"
#include "cli/command.h"
#include "cli/daemon/presence.h"

#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_SECONDS = 600, MAX_STEPS = 2 };

static const struct offering {
    const char *name;
    const char *steps[MAX_STEPS];
} offerings[] = {
    {"single", {"single"}},       {"many", {"many"}}, {"stream", {"stream"}},
    {"transient", {"transient"}}, {"rpc", {"rpc"}},   {"backlog", {"fill", "drain"}},
};

struct bench {
    struct attachment attachment;
    struct load_settings settings;
    char queues[2][NAME_BYTES];
    size_t defined;
    json_t *results; /* NULL when printing for people. */
};

static atomic_bool is_interrupted;

/* ---- Arguments ---- */

static const struct offering *offering_named(const char *name)
{
    for (size_t i = 0; i < QM_COUNT(offerings); i++)
        if (text_equal(offerings[i].name, name))
            return &offerings[i];
    return NULL;
}

static bool check_workloads(const struct arguments *arguments)
{
    for (int i = 0; i < arguments->operand_count; i++) {
        if (offering_named(arguments->operands[i]) != NULL)
            continue;
        complain_of_usage(arguments->command,
                          "there is no workload '%s'; choose from single, many, stream, "
                          "transient, rpc and backlog",
                          arguments->operands[i]);
        return false;
    }
    return true;
}

static bool parse_settings(const struct arguments *arguments, struct load_settings *settings)
{
    int64_t bytes = KIB;
    if (!option_number(arguments, "size", LOAD_MIN_BYTES, LOAD_MAX_BYTES, &bytes))
        return false;
    const char *text = option_text(arguments, "seconds", "2");
    char *end = NULL;
    *settings = (struct load_settings){.driver = &mqi_driver,
                                       .message_bytes = (size_t)bytes,
                                       .seconds = strtod(text, &end),
                                       .patience_ms = LOAD_PATIENCE_MS,
                                       .is_interrupted = &is_interrupted};
    if (*end == '\0' && settings->seconds > 0 && settings->seconds <= MAX_SECONDS)
        return true;
    complain_of_usage(arguments->command, "--seconds must be above 0 and at most %d, not '%s'",
                      MAX_SECONDS, text);
    return false;
}

/* ---- The queues ---- */

/* Takes over the command. */
static bool administer(struct bench *bench, char *command)
{
    struct writer answer = {0};
    int32_t outcome = OUTCOME_FAILED;
    if (attachment_call(&bench->attachment, SERVICE_MQSC, span_of_text(command), &outcome,
                        &answer) &&
        outcome != OUTCOME_DONE) {
        complain("%s failed:", command);
        fputs(writer_text(&answer), stderr);
    }
    writer_free(&answer);
    free(command);
    return outcome == OUTCOME_DONE;
}

static bool define_queues(struct bench *bench)
{
    uint32_t tag;
    random_fill(&tag, sizeof tag);
    for (; bench->defined < QM_COUNT(bench->queues); bench->defined++) {
        char *name = bench->queues[bench->defined];
        snprintf(name, NAME_BYTES, "FERRY.BENCH.%08X%s", tag, bench->defined > 0 ? ".REPLY" : "");
        if (!administer(bench, memory_format("DEFINE QLOCAL(%s) MAXDEPTH(999999999) MAXMSGL(%d)",
                                             name, LOAD_MAX_BYTES)))
            return false;
    }
    bench->settings.queue = bench->queues[0];
    bench->settings.reply_queue = bench->queues[1];
    return true;
}

static bool remove_queues(struct bench *bench)
{
    size_t i = 0;
    while (i < bench->defined &&
           administer(bench, memory_format("DELETE QLOCAL(%s) PURGE", bench->queues[i])))
        i++;
    for (size_t left = i; left < bench->defined; left++)
        complain("a queue is left; remove it: echo 'DELETE QLOCAL(%s) PURGE' | ferry mqsc -m %s",
                 bench->queues[left], bench->attachment.qmgr_name);
    return i == bench->defined;
}

static void note_interruption(int number)
{
    (void)number;
    is_interrupted = true;
}

/* A second signal ends the command at once. */
static void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = note_interruption,
                               .sa_flags = SA_RESTART | SA_RESETHAND};
    for (size_t i = 0; i < QM_COUNT(numbers); i++)
        sigaction(numbers[i], &action, NULL);
}

/* ---- Results ---- */

static void print_heading(const struct bench *bench)
{
    printf("%s, with messages of %zu bytes, for %g s each. Times are in microseconds.\n\n"
           "%-10s%12s%12s%12s%12s%12s%12s\n",
           bench->attachment.qmgr_name, bench->settings.message_bytes, bench->settings.seconds,
           "WORKLOAD", "MESSAGES", "A SECOND", "P50", "P99", "QMGR CPU", "CLIENT CPU");
    fflush(stdout);
}

static void print_cell(double value, int decimals)
{
    if (value < 0)
        printf("%12s", "-");
    else
        printf("%12.*f", decimals, value);
}

static void print_row(const char *name, const struct load_result *result)
{
    printf("%-10s", name);
    print_cell((double)result->messages, 0);
    print_cell(result->rate, 0);
    print_cell((double)result->p50_us, 0);
    print_cell((double)result->p99_us, 0);
    print_cell(result->server_cpu_us, 1);
    print_cell(result->client_cpu_us, 1);
    putchar('\n');
    fflush(stdout);
}

static json_t *figure(double value)
{
    return value < 0 ? json_null() : json_real(value);
}

static json_t *json_of(const char *name, const struct load_result *result)
{
    return json_pack("{ss sI sf sf so so so so}", "workload", name, "messages",
                     (json_int_t)result->messages, "seconds", result->seconds, "rate", result->rate,
                     "p50_us", figure((double)result->p50_us), "p99_us",
                     figure((double)result->p99_us), "qmgr_cpu_us", figure(result->server_cpu_us),
                     "client_cpu_us", figure(result->client_cpu_us));
}

static void print_json(const struct bench *bench)
{
    json_t *report =
        json_pack("{ss sI sO}", "qmgr", bench->attachment.qmgr_name, "message_bytes",
                  (json_int_t)bench->settings.message_bytes, "results", bench->results);
    json_dumpf(report, stdout, JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(report);
}

/* ---- Running ---- */

static bool measure(struct bench *bench, const struct offering *offering)
{
    struct load_settings settings = bench->settings;
    for (size_t i = 0; i < MAX_STEPS && offering->steps[i] != NULL; i++) {
        struct load_result result;
        struct fault fault;
        if (workload_run(workload_named(offering->steps[i]), &settings, &result, &fault) != QM_OK) {
            complain("%s: %s", offering->name, fault.text);
            return false;
        }
        if (bench->results != NULL)
            json_array_append_new(bench->results, json_of(offering->steps[i], &result));
        else
            print_row(offering->steps[i], &result);
        settings.messages = result.messages;
    }
    return true;
}

static int process_of(const char *qmgr_name)
{
    struct abode abode;
    struct fault fault;
    return home_find(qmgr_name, &abode, &fault) == QM_OK ? presence_of(&abode).process : 0;
}

static bool measure_all(struct bench *bench, const struct arguments *arguments)
{
    bench->settings.put_address = bench->settings.get_address = bench->attachment.qmgr_name;
    bench->settings.servers[0] = process_of(bench->attachment.qmgr_name);
    if (bench->results == NULL)
        print_heading(bench);
    size_t named = (size_t)arguments->operand_count;
    for (size_t i = 0; i < (named > 0 ? named : QM_COUNT(offerings)); i++)
        if (!measure(bench, named > 0 ? offering_named(arguments->operands[i]) : &offerings[i]))
            return false;
    if (bench->results != NULL)
        print_json(bench);
    return true;
}

static int run(const struct arguments *arguments)
{
    struct bench bench = {0};
    if (!check_workloads(arguments) || !parse_settings(arguments, &bench.settings))
        return EXIT_USAGE;
    if (!attach(&bench.attachment, option_text(arguments, "qmgr", "")))
        return EXIT_FAILED;
    catch_signals();
    bench.results = option_given(arguments, "json") ? json_array() : NULL;
    bool is_measured = define_queues(&bench) && measure_all(&bench, arguments);
    bool is_tidy = remove_queues(&bench);
    detach(&bench.attachment);
    json_decref(bench.results);
    return finish_output(is_measured && is_tidy ? EXIT_DONE : EXIT_FAILED);
}

const struct subcommand bench_command = {
    .name = "bench",
    .summary = "measure how fast a queue manager is",
    .operands = "[WORKLOAD]...",
    .max_operands = ANY_NUMBER,
    .options = {QMGR_OPTION,
                {"size", 0, "BYTES", "the length of each message; 1024 by default"},
                {"seconds", 0, "SECONDS", "how long each workload puts for; 2 by default"},
                {"json", 0, NULL, "print JSON, for programs"}},
    .details =
        "Loads a running queue manager as hard as it can, on queues of its own that it removes\n"
        "afterwards, and checks that each message arrives once. Other programs will slow down\n"
        "meanwhile. By default it runs every workload:\n"
        "  single     one producer, which waits for each persistent put\n"
        "  many       16 such producers, and 16 consumers that commit each message\n"
        "  stream     one producer that commits every 256, and one consumer every 64\n"
        "  transient  as stream, but not persistent\n"
        "  rpc        requests and replies, one at a time, not persistent\n"
        "  backlog    fills a queue as stream does, then drains it\n"
        "P50 and P99 are latencies: of a put in single, of a round trip in rpc, and otherwise\n"
        "from put to get. CPU is for one message.",
    .example = "ferry bench -m QM1 stream rpc --size 4096",
    .run = run,
};
