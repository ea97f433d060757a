/* load - runs one workload on one broker, and prints each figure on a line behind its name. */
#include "base/text.h"
#include "bench/generator/peers.h"
#include "bench/load/workload.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: load [-b BYTES] [-t SECONDS] [-n MESSAGES] [-p SERVER_PROCESS]...\n"
    "            mqi|amqp|redis|beanstalk WORKLOAD ADDRESS[:ADDRESS] QUEUE\n"
    "WORKLOAD is single, many, stream, transient, rpc, fill, or drain with -n.\n"
    "ADDRESS is a queue manager, or a port on " PEER_HOST ". With two, it puts at the first and\n"
    "gets at the second. Replies go to QUEUE.REPLY.\n";

static const struct driver *driver_named(const char *name)
{
    static const struct driver *const drivers[] = {&mqi_driver, &amqp_driver, &redis_driver,
                                                   &beanstalk_driver};
    for (size_t i = 0; i < QM_COUNT(drivers); i++)
        if (text_equal(drivers[i]->name, name))
            return drivers[i];
    return NULL;
}

static bool parse_options(int argc, char **argv, struct load_settings *settings)
{
    size_t servers = 0;
    for (int letter; (letter = getopt(argc, argv, "b:t:n:p:")) != -1;) {
        int64_t number = 0;
        if (letter == 'b' && text_to_number(optarg, LOAD_MIN_BYTES, LOAD_MAX_BYTES, &number))
            settings->message_bytes = (size_t)number;
        else if (letter == 't' && strtod(optarg, NULL) > 0)
            settings->seconds = strtod(optarg, NULL);
        else if (letter == 'n' && text_to_number(optarg, 1, INT32_MAX, &number))
            settings->messages = (uint64_t)number;
        else if (letter == 'p' && servers < LOAD_MAX_SERVERS &&
                 text_to_number(optarg, 1, INT32_MAX, &number))
            settings->servers[servers++] = (int)number;
        else
            return false;
    }
    return argc - optind == 4;
}

static bool can_run(const struct workload *workload, const struct load_settings *settings)
{
    const struct driver *driver = settings->driver;
    return workload != NULL && driver != NULL &&
           (workload->producers > 0 || settings->messages > 0) &&
           (driver->only_workload == NULL || text_equal(driver->only_workload, workload->name));
}

static void print_figure(const char *name, double value)
{
    if (value >= 0)
        printf("%s %.3f\n", name, value);
}

static void print_result(const struct load_result *result)
{
    print_figure("rate", result->rate);
    print_figure("messages", (double)result->messages);
    print_figure("p50_us", (double)result->p50_us);
    print_figure("p99_us", (double)result->p99_us);
    print_figure("server_cpu_us", result->server_cpu_us);
    print_figure("client_cpu_us", result->client_cpu_us);
    print_figure("first_arrival_wall_ms", (double)result->first_arrival_wall_ms);
}

int main(int argc, char **argv)
{
    struct load_settings settings = {
        .message_bytes = KIB, .seconds = 2, .patience_ms = LOAD_PATIENCE_MS};
    const struct workload *workload = NULL;
    if (parse_options(argc, argv, &settings)) {
        settings.driver = driver_named(argv[optind]);
        workload = workload_named(argv[optind + 1]);
    }
    if (!can_run(workload, &settings)) {
        fputs(usage, stderr);
        return 2;
    }
    char *addresses = argv[optind + 2], reply_queue[256];
    settings.put_address = strsep(&addresses, ":");
    settings.get_address = addresses == NULL ? settings.put_address : addresses;
    settings.queue = argv[optind + 3];
    snprintf(reply_queue, sizeof reply_queue, "%s.REPLY", settings.queue);
    settings.reply_queue = reply_queue;
    signal(SIGPIPE, SIG_IGN);

    struct load_result result;
    struct fault fault;
    if (workload_run(workload, &settings, &result, &fault) != QM_OK) {
        fprintf(stderr, "load: %s by %s: %s\n", workload->name, settings.driver->name, fault.text);
        return 1;
    }
    print_result(&result);
    return 0;
}
