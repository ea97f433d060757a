/* workshop - queue manager QM, whose queue WORK triggers the shell script `serve` through STARTS.
 * Each run first adds a dot to the file `runs`. */
#ifndef TESTS_SUPPORT_SCENES_WORKSHOP_H
#define TESTS_SUPPORT_SCENES_WORKSHOP_H

#include "tests/support/mqi.h"

/* Lines for the script. What they take is added to the file `served`. */
#define TAKE_ALL "ferry get -m QM WORK >>served\n"
#define TAKE_ONE "ferry get -m QM WORK --count 1 >>served\n"
#define WAIT_FOR_GATE "until [ -e gate ]; do sleep 0.01; done\n"

/* The last runs one program at a time, as runmqtrm does. */
enum monitor_kind { BY_RUNMQTRM, BY_DAEMON };

/* TEST_MONITORS(name) { ... _i ... } is a test for each kind of monitor. */
#define TEST_MONITORS(name) TEST_REPEATED(name, 2)

struct workshop {
    struct daemon daemon;
    enum monitor_kind kind;
    pid_t monitor; /* Of runmqtrm; else 0. */
};

/* `attributes` are WORK's, besides TRIGGER, PROCESS(SERVE) and INITQ(STARTS). */
struct workshop workshop_start(enum monitor_kind kind, const char *attributes, const char *script);
struct workshop workshop_start_unmonitored(const char *attributes, const char *script);
struct workshop workshop_start_with(const char *settings, const char *attributes,
                                    const char *script);
void workshop_run_monitor(struct workshop *workshop);
void workshop_stop(struct workshop *workshop);

/* Kills the daemon, and starts it and the monitor again, with that script. */
void workshop_crash(struct workshop *workshop, const char *script);
void workshop_set_script(const char *script);

/* The number of runs, once every trigger that has been made so far has had its run. */
size_t workshop_settled_runs(void);
size_t workshop_runs(void);
void workshop_await_served(const char *text);

#endif
