/* volume - a Berkeley DB file of contents. It is written once, synced, and never changed, so it
 * needs no log, and no torn write can harm what it holds. Each reader opens it for itself, so a bad
 * page fails only that read. Content 0 holds the labels of the others: id (number), label (bytes).
 */
#ifndef QMGR_STORE_VOLUME_H
#define QMGR_STORE_VOLUME_H

#include "base/memory.h"
#include "qmgr/store/store.h"

#include <db.h>

#define VOLUME_FULL_BYTES (16 * MIB)
enum { VOLUME_LABELS_ID = 0 };

struct volume_item {
    uint64_t id;
    uint64_t bytes; /* 0 once it is removed. */
};

struct volume {
    enum store_area area;
    uint64_t number; /* In the file's name. */
    uint64_t file_bytes;
    uint64_t written_bytes; /* Of contents, removed or not. */
    uint64_t live_bytes;
    ARRAY(struct volume_item) items; /* By id; never empty. */
    uint64_t changed_in;             /* The number of the last commit that changed it. */
    bool is_damaged;
};

/* Zeroed means closed. */
struct volume_file {
    struct store *store;
    char name[48];
    DB_ENV *environment;
    DB *database;
};

/* A volume that is being written. Zeroed means none. */
struct draft {
    struct volume *volume;
    struct volume_file file;
    struct rope labels;
    size_t unflushed_bytes;
};

void volume_free(struct volume *volume);
struct volume_item *volume_find(const struct volume *volume, uint64_t id); /* NULL unless live. */
char *volume_path(const struct store *store, const struct volume *volume);

/* Gives the area and number, if that is the name of a volume, finished or not. */
bool volume_parse_name(const char *name, struct volume *out);

/* The file must be closed even if opening fails. */
QM_MUST_USE qm_status volume_open(struct store *store, const struct volume *volume,
                                  struct volume_file *file, struct fault *fault);
QM_MUST_USE qm_status volume_read(struct volume_file *file, uint64_t id, struct blob **out,
                                  struct fault *fault);
void volume_close(struct volume_file *file);

QM_MUST_USE qm_status volume_read_labels(struct store *store, const struct volume *volume,
                                         struct blob **out, struct fault *fault);

/* Visits the labels of the live contents; none if they cannot be read. */
void volume_each_label(struct store *store, const struct volume *volume, label_visitor *visit,
                       void *context);

QM_MUST_USE qm_status draft_begin(struct store *store, enum store_area area, struct draft *draft,
                                  struct fault *fault);
QM_MUST_USE qm_status draft_add(struct draft *draft, uint64_t id, const struct rope *content,
                                struct fault *fault);
void draft_label(void *draft, uint64_t id, struct span label);

/* Syncs the file, but not its folder. A scratch one needs no sync, though Berkeley DB gives it one
 * at the close. The draft is then zeroed. */
QM_MUST_USE qm_status draft_finish(struct draft *draft, struct volume **out, struct fault *fault);
void draft_abandon(struct draft *draft); /* Leaves the file. */

#endif
