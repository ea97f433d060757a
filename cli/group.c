#include "cli/group.h"

#include "base/text.h"
#include "cli/command.h"
#include "cli/output/table.h"
#include "message/reason.h"
#include "replica/control/request.h"
#include "wire/home.h"

#include <stdio.h>

static const struct table_form form = {"members",
                                       {{"MEMBER", "name"},
                                        {"ADDRESS", "address"},
                                        {"ROLE", "role"},
                                        {"VOTES", "votes"},
                                        {"LAG", "lag"},
                                        {"CONTACT", "contact"},
                                        {"PROBLEM", "problem"}}};

const char *group_text(const json_t *status, const char *key)
{
    const char *text = json_string_value(json_object_get(status, key));
    return text == NULL ? "" : text;
}

static void put_in_words(json_t *member, const char *node)
{
    const json_t *silence_ms = json_object_get(member, "last_contact_ms");
    json_t *contact = json_is_null(silence_ms)
                          ? json_string("never")
                          : json_sprintf("%.1f s ago", json_number_value(silence_ms) / 1000);
    json_object_set_new(member, "contact", contact);
    if (text_equal(group_text(member, "name"), node))
        json_object_set_new(member, "contact", json_string("(here)"));
    if (json_is_null(json_object_get(member, "lag")))
        json_object_set_new(member, "lag", json_string(""));
    json_object_set_new(member, "votes",
                        json_string(json_is_true(json_object_get(member, "votes")) ? "yes" : "no"));
}

static void print_members(json_t *status)
{
    json_t *members = json_object_get(status, form.key);
    for (size_t i = 0; i < json_array_size(members); i++)
        put_in_words(json_array_get(members, i), group_text(status, "node"));
    table_print(&form, members);
}

void group_print(json_t *status, bool is_json)
{
    if (is_json) {
        json_dumpf(status, stdout, JSON_INDENT(2));
        putchar('\n');
        return;
    }
    const char *active = group_text(status, "active"), *node = group_text(status, "node");
    printf("This is member %s of %s, running as process %lld. ", node, group_text(status, "name"),
           (long long)json_integer_value(json_object_get(status, "process")));
    if (text_equal(group_text(status, "role"), "copying"))
        printf("It is copying a store: %.0f MiB so far.\n",
               json_number_value(json_object_get(status, "copied_bytes")) / MIB);
    else if (group_text(status, "problem")[0] != '\0')
        printf("It is in no group yet: %s.\n", group_text(status, "problem"));
    else if (active[0] == '\0')
        puts("It knows of no active member; that takes a majority.");
    else
        printf("The active member is %s.\n", active);
    print_members(status);
}

/* NULL unless that is a running member, and is active or not as asked. */
static json_t *status_if(const char *qmgr_name, bool is_active)
{
    struct abode abode;
    struct fault fault;
    json_t *status = NULL;
    if (home_find(qmgr_name, &abode, &fault) == QM_OK &&
        request_make(abode.folder, REQUEST_STATUS, "", &status, &fault) == QM_OK &&
        text_equal(group_text(status, "role"), "active") == is_active)
        return status;
    json_decref(status);
    return NULL;
}

bool group_has_standby(const char *qmgr_name)
{
    json_t *status = status_if(qmgr_name, false);
    bool stands_by = text_equal(group_text(status, "role"), "standby") &&
                     group_text(status, "active")[0] != '\0';
    json_decref(status);
    return stands_by;
}

void group_print_members_if_active(const char *qmgr_name)
{
    json_t *status = status_if(qmgr_name, true);
    if (status != NULL)
        print_members(status);
    json_decref(status);
}

bool group_print_unless_active(const char *qmgr_name, bool is_json)
{
    json_t *status = status_if(qmgr_name, false);
    if (status == NULL)
        return false;
    group_print(status, is_json);
    json_decref(status);
    return true;
}

bool group_explain_unless_active(const char *qmgr_name)
{
    json_t *status = status_if(qmgr_name, false);
    if (status == NULL)
        return false;
    complain("cannot connect: this is member %s of %s, and it is not active (%d %s)",
             group_text(status, "node"), qmgr_name, MQRC_Q_MGR_NOT_AVAILABLE,
             reason_name(MQRC_Q_MGR_NOT_AVAILABLE));
    if (group_text(status, "active")[0] == '\0')
        fprintf(stderr, "It knows of no active member; see why: ferry status -m %s\n", qmgr_name);
    else
        fprintf(stderr, "Run this on the active member, which is %s.\n",
                group_text(status, "active"));
    json_decref(status);
    return true;
}
