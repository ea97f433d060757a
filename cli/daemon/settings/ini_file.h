/* ini_file - the syntax of qm.ini: sections, `name = value` lines and comments, however saved.
 * Failure: reading ends at the first error, which is given as PATH:LINE:COLUMN: CAUSE. */
#ifndef CLI_DAEMON_SETTINGS_INI_FILE_H
#define CLI_DAEMON_SETTINGS_INI_FILE_H

#include "base/status.h"

#include <stdbool.h>

enum ini_part { INI_SECTION, INI_NAME, INI_VALUE, INI_PART_COUNT };

struct ini_entry {
    const char *section; /* "" before the first. */
    const char *name, *value;
    bool is_stanza;       /* A name and a colon alone, which opens a section in IBM MQ's files. */
    enum ini_part blamed; /* The visitor says where its error lies. */
};

typedef qm_status ini_visitor(void *context, struct ini_entry *entry, struct fault *fault);

QM_MUST_USE qm_status ini_file_read(const char *path, ini_visitor *visit, void *context,
                                    struct fault *fault);

#endif
