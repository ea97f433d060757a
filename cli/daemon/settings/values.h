/* values - the kinds of value that a setting may have. Each parser checks the text against the
 * setting's row, and stores the result in the member that the row points to. */
#ifndef CLI_DAEMON_SETTINGS_VALUES_H
#define CLI_DAEMON_SETTINGS_VALUES_H

#include "base/bytes.h"

#define SECOND_US ((size_t)1000 * 1000)

struct config;
struct setting_def;

struct reading {
    struct config *config;
    const char *path;
    struct fault *fault;
};

typedef qm_status setting_parser(struct reading *reading, const struct setting_def *def,
                                 const char *value);

struct setting_def {
    const char *section;
    const char *name;
    setting_parser *parse;
    size_t offset; /* In a struct config. */
    size_t minimum, maximum;
    const char *words[2]; /* Of a switch that is not `off` or `on`. */
    bool is_list;         /* It may be repeated, and its parser sees the quotes. */
};

/* Each stores a size_t: a number, bytes or microseconds. */
setting_parser parse_count, parse_size, parse_duration;

/* Stores a bool. */
setting_parser parse_switch;

/* Stores a char[PATH_MAX], which an empty value leaves as it was. */
setting_parser parse_path;

/* A relative path starts from the folder of the file being read. The caller frees the result. */
char *reading_full_path(const struct reading *reading, struct span name);

#endif
