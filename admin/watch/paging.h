/* paging - which part of a listing is wanted. */
#ifndef ADMIN_WATCH_PAGING_H
#define ADMIN_WATCH_PAGING_H

#include "base/json.h"

enum { MAX_PAGE_ROWS = 500, FILTER_BYTES = 65 };

struct paging {
    char filter[FILTER_BYTES];
    size_t offset, limit;
    bool shows_system; /* SYSTEM.* objects too, even while they are not in use. */
};

/* From the members "filter", "offset", "limit" and "system". Each may be absent, or a string. */
QM_MUST_USE qm_status paging_read(const json_t *parameters, struct paging *out,
                                  struct fault *fault);

/* A filter is a generic name or else, in any case, a part of the text. */
bool paging_admits(const struct paging *paging, const char *text);
bool paging_includes(const struct paging *paging, size_t position);

/* Takes over the rows, which go under that key. */
json_t *paging_answer(const struct paging *paging, size_t total, const char *key, json_t *rows);

#endif
