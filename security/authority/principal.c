#include "security/authority/principal.h"

#include "base/text.h"

#include <stdio.h>
#include <string.h>

const struct principal queue_manager_itself = {.name = ADMINISTRATOR_NAME,
                                               .is_administrator = true};

bool principal_name_is_valid(const char *name)
{
    char printable[PRINCIPAL_BYTES];
    TEXT_COPY(printable, name);
    text_make_printable(printable);
    return name[0] != '\0' && text_equal(printable, name) && strpbrk(name, ",:'\"") == NULL &&
           name[0] != ' ' && name[strlen(name) - 1] != ' ';
}

bool principal_names_partner(const char *name)
{
    return text_starts_with(name, PARTNER_PREFIX) &&
           name_is_valid(name + strlen(PARTNER_PREFIX), NAME_LENGTH);
}

struct principal principal_of_partner(const char *partner, const char *mcauser)
{
    struct principal principal = {.is_administrator = text_equal(mcauser, ADMINISTRATOR_NAME)};
    TEXT_COPY(principal.partner, partner);
    if (mcauser[0] == '\0')
        snprintf(principal.name, sizeof principal.name, PARTNER_PREFIX "%s", principal.partner);
    else
        TEXT_COPY(principal.name, mcauser);
    return principal;
}

void principal_encode(const struct principal *principal, struct writer *out)
{
    write_format(out, "%s,%s,%s", principal->partner, principal->name,
                 principal->groups == NULL ? "" : principal->groups);
}

struct principal principal_decode(const char *text)
{
    struct principal principal = {0};
    char partner[PRINCIPAL_BYTES] = "";
    name_list_next(&text, partner);
    TEXT_COPY(principal.partner, partner);
    name_list_next(&text, principal.name);
    principal.groups = text;
    return principal;
}

bool name_list_next(const char **list, char name[PRINCIPAL_BYTES])
{
    if (*list == NULL || **list == '\0')
        return false;
    size_t length = strcspn(*list, ",");
    text_copy(name, QM_MIN(PRINCIPAL_BYTES, length + 1), *list);
    *list += length + ((*list)[length] == ',');
    return true;
}

bool name_list_has(const char *list, const char *name)
{
    for (char listed[PRINCIPAL_BYTES]; name_list_next(&list, listed);)
        if (text_equal(listed, name))
            return true;
    return false;
}

void name_list_add(struct writer *list, const char *name)
{
    if (!name_list_has(writer_text(list), name))
        write_format(list, "%s%s", list->length == 0 ? "" : ",", name);
}
