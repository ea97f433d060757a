#include "base/version.h"
#include "cli/familiar/familiar.h"

#include <sys/utsname.h>

struct field {
    int64_t bit;
    const char *label, *value;
};

static int print_fields(const struct arguments *arguments, const struct field *fields, size_t count)
{
    int64_t known = 0;
    for (size_t i = 0; i < count; i++)
        known |= fields[i].bit;
    int64_t wanted = known;
    if (!option_number(arguments, "f", 1, INT32_MAX, &wanted))
        return EXIT_NOT_RUN;
    int64_t unknown = wanted & ~known;
    if (unknown != 0)
        return complain_of_usage(arguments->command, "ferry has no field %lld",
                                 (long long)(unknown & -unknown));
    for (size_t i = 0; i < count; i++)
        if (wanted & fields[i].bit)
            printf("%-*s%s\n", option_given(arguments, "b") ? 0 : 13,
                   option_given(arguments, "b") ? "" : fields[i].label, fields[i].value);
    return finish_output(EXIT_DONE) == EXIT_DONE ? EXIT_DONE : EXIT_NOT_RUN;
}

static int run(const struct arguments *arguments)
{
    struct utsname system = {0};
    uname(&system);
    char platform[sizeof system], kernel[sizeof system], level[16];
    snprintf(platform, sizeof platform, "ferry for %s (%s platform)", system.sysname,
             system.machine);
    snprintf(kernel, sizeof kernel, "%s %s", system.sysname, system.release);
    snprintf(level, sizeof level, "%d", MQCMDL_CURRENT_LEVEL);
    struct abode any;
    struct fault fault;
    if (home_place("ANY", &any, &fault) != QM_OK)
        return familiar_fail(EXIT_NOT_RUN, "no data path: %s", fault.text);
    const struct field fields[] = {
        {1, "Name:", "ferry"},
        {2, "Version:", FERRY_VERSION},
        {4, "Level:", "ferry-" FERRY_VERSION},
        {16, "Platform:", platform},
        {32, "Mode:", "64-bit"},
        {64, "O/S:", kernel},
        {512, "InstName:", "ferry"},
        {128, "InstPath:", familiar_installation()},
        {4096, "DataPath:", any.home},
        {1024, "MaxCmdLevel:", level},
    };
    return print_fields(arguments, fields, QM_COUNT(fields));
}

const struct subcommand dspmqver_command = {
    .name = "dspmqver",
    .summary = "show the version, and where things are",
    .operands = "",
    .options = {{NULL, 'f', "SUM", "only these fields"},
                {NULL, 'b', NULL, "values without their labels"}},
    .refused = {{"p", "ferry has no separate components"},
                {"a", "ferry has no separate components"},
                {"i", "ferry keeps no list of installations"},
                {"v", "there is no more to show"}},
    .details =
        "For -f, add up: 1 Name, 2 Version, 4 Level, 16 Platform, 32 Mode, 64 O/S, 128 InstPath,\n"
        "512 InstName, 1024 MaxCmdLevel, 4096 DataPath.",
    .example = "dspmqver -b -f 2",
    .run = run,
    .usage_status = EXIT_NOT_RUN,
    .uses_one_dash = true,
};
