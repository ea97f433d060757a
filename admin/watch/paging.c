#include "admin/watch/paging.h"

#include "base/text.h"
#include "message/name.h"

#include <string.h>

enum { USUAL_ROWS = 50, MAX_OFFSET = 100000000 };

static qm_status read_count(const json_t *parameters, const char *name, int64_t maximum,
                            size_t *out, struct fault *fault)
{
    const json_t *value = json_object_get(parameters, name);
    int64_t number = json_is_integer(value) ? json_integer_value(value) : -1;
    if (value == NULL)
        return QM_OK;
    if ((json_is_string(value) && !text_to_number(json_string_value(value), 0, maximum, &number)) ||
        number < 0 || number > maximum)
        return fault_set(fault, QM_INVALID, "%s must be a number from 0 to %lld", name,
                         (long long)maximum);
    *out = (size_t)number;
    return QM_OK;
}

qm_status paging_read(const json_t *parameters, struct paging *out, struct fault *fault)
{
    const char *filter = json_text_at(parameters, "filter");
    const char *system = json_text_at(parameters, "system");
    *out = (struct paging){.limit = USUAL_ROWS, .shows_system = text_equal(system, "true")};
    if (strlen(filter) >= sizeof out->filter)
        return fault_set(fault, QM_INVALID, "filter may be %d bytes long", FILTER_BYTES - 1);
    if (system[0] != '\0' && !out->shows_system && !text_equal(system, "false"))
        return fault_set(fault, QM_INVALID, "system must be true or false");
    TEXT_COPY(out->filter, filter);
    qm_status status = read_count(parameters, "offset", MAX_OFFSET, &out->offset, fault);
    return status == QM_OK ? read_count(parameters, "limit", MAX_PAGE_ROWS, &out->limit, fault)
                           : status;
}

bool paging_admits(const struct paging *paging, const char *text)
{
    size_t length = strlen(paging->filter);
    if (length == 0)
        return true;
    return paging->filter[length - 1] == '*' ? name_matches(paging->filter, text)
                                             : strcasestr(text, paging->filter) != NULL;
}

bool paging_includes(const struct paging *paging, size_t position)
{
    return position >= paging->offset && position - paging->offset < paging->limit;
}

json_t *paging_answer(const struct paging *paging, size_t total, const char *key, json_t *rows)
{
    return json_pack("{so so so}", "total", json_count(total), "offset", json_count(paging->offset),
                     key, rows);
}
