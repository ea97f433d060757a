#include "tests/support/scenes/workshop.h"

#include "base/text.h"

#include <stdio.h>

void workshop_set_script(const char *script)
{
    write_file("serve.new", format("printf . >>runs\n%s", script));
    ck_assert_int_eq(rename("serve.new", "serve"), 0);
}

struct workshop workshop_start_with(const char *settings, const char *attributes,
                                    const char *script)
{
    workshop_set_script(script);
    const char *definitions =
        format("DEFINE QLOCAL(STARTS)\n"
               "DEFINE QLOCAL(DEAD)\n"
               "DEFINE PROCESS(SERVE) APPLICID('sh serve')\n"
               "DEFINE QLOCAL(WORK) TRIGGER PROCESS(SERVE) INITQ(STARTS)\n"
               "ALTER QLOCAL(WORK) %s\n"
               "DEFINE PROCESS(MARK) APPLICID('ferry get -m QM MARK >>marked #')\n"
               "DEFINE QLOCAL(MARK) TRIGGER PROCESS(MARK) INITQ(STARTS)\n",
               attributes);
    return (struct workshop){
        daemon_start_with("QM", definitions, format("quiesce = 0\n%s", settings)), BY_DAEMON, 0};
}

struct workshop workshop_start_unmonitored(const char *attributes, const char *script)
{
    struct workshop workshop = workshop_start_with("", attributes, script);
    workshop.kind = BY_RUNMQTRM;
    return workshop;
}

void workshop_run_monitor(struct workshop *workshop)
{
    if (workshop->kind == BY_RUNMQTRM)
        workshop->monitor = spawn("exec runmqtrm -m QM -q STARTS >>monitor.log 2>&1");
    AWAIT(text_equal(shown(&workshop->daemon, "QLOCAL(STARTS)", "IPPROCS"), "1"));
}

struct workshop workshop_start(enum monitor_kind kind, const char *attributes, const char *script)
{
    struct workshop workshop =
        kind == BY_RUNMQTRM
            ? workshop_start_unmonitored(attributes, script)
            : workshop_start_with("[trigger]\nmonitor = on\nmax_running = 1", attributes, script);
    workshop_run_monitor(&workshop);
    return workshop;
}

void workshop_stop(struct workshop *workshop)
{
    write_file("gate", "");
    daemon_stop(&workshop->daemon);
    if (workshop->monitor != 0)
        await_exit(workshop->monitor);
}

void workshop_crash(struct workshop *workshop, const char *script)
{
    daemon_kill(&workshop->daemon);
    write_file("gate", "");
    if (workshop->monitor != 0)
        await_exit(workshop->monitor);
    workshop_set_script(script);
    daemon_resume(&workshop->daemon);
    workshop_run_monitor(workshop);
}

size_t workshop_runs(void)
{
    return strlen(read_file("runs"));
}

/* The monitor works in order, so the program of MARK runs after those that were due. */
size_t workshop_settled_runs(void)
{
    static int serial;
    output_of("ferry put -m QM MARK '<%d>'", ++serial);
    AWAIT(strstr(read_file("marked"), format("<%d>", serial)) != NULL);
    return workshop_runs();
}

void workshop_await_served(const char *text)
{
    AWAIT(text_equal(read_file("served"), text));
}
