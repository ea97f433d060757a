#include "qmgr/client/get/request.h"

#include <string.h>

#define SYNCPOINT_OPTIONS (MQGMO_SYNCPOINT | MQGMO_NO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT)
#define SHARED_MARK_OPTIONS (MQGMO_MARK_BROWSE_CO_OP | MQGMO_UNMARK_BROWSE_CO_OP)
#define MARK_OPTIONS (SHARED_MARK_OPTIONS | MQGMO_MARK_BROWSE_HANDLE | MQGMO_UNMARK_BROWSE_HANDLE)
#define GROUP_OPTIONS                                                      \
    (MQGMO_LOGICAL_ORDER | MQGMO_COMPLETE_MSG | MQGMO_ALL_MSGS_AVAILABLE | \
     MQGMO_ALL_SEGMENTS_AVAILABLE)
#define PROPERTY_OPTIONS                                                                \
    (MQGMO_PROPERTIES_FORCE_MQRFH2 | MQGMO_NO_PROPERTIES | MQGMO_PROPERTIES_IN_HANDLE | \
     MQGMO_PROPERTIES_COMPATIBILITY)
#define KNOWN_OPTIONS                                                                       \
    (SYNCPOINT_OPTIONS | BROWSE_OPTIONS | CURSOR_OPTIONS | MARK_OPTIONS | GROUP_OPTIONS |   \
     PROPERTY_OPTIONS | MQGMO_WAIT | MQGMO_FAIL_IF_QUIESCING | MQGMO_ACCEPT_TRUNCATED_MSG | \
     MQGMO_CONVERT | MQGMO_LOCK | MQGMO_UNLOCK | MQGMO_UNMARKED_BROWSE_MSG)
#define POSITION_MATCHES (MQMO_MATCH_GROUP_ID | MQMO_MATCH_MSG_SEQ_NUMBER | MQMO_MATCH_OFFSET)
#define KNOWN_MATCHES \
    (POSITION_MATCHES | MQMO_MATCH_MSG_ID | MQMO_MATCH_CORREL_ID | MQMO_MATCH_MSG_TOKEN)

/* What is wrong with the options, or NULL. */
static const char *judge_options(const struct handle *handle, MQLONG options)
{
    static const MQLONG exclusive[] = {
        SYNCPOINT_OPTIONS,
        PROPERTY_OPTIONS,
        MARK_OPTIONS | MQGMO_LOCK,
        BROWSE_OPTIONS | MQGMO_MSG_UNDER_CURSOR,
        BROWSE_OPTIONS | MQGMO_SYNCPOINT | MQGMO_SYNCPOINT_IF_PERSISTENT,
        MQGMO_COMPLETE_MSG | MQGMO_SYNCPOINT_IF_PERSISTENT,
    };
    if (options & ~KNOWN_OPTIONS)
        return "one of the get options is unknown, or only for z/OS";
    for (size_t i = 0; i < QM_COUNT(exclusive); i++)
        if (options_clash(options, exclusive[i]))
            return "the get options contradict each other";
    if ((options & MQGMO_UNLOCK) &&
        (options & ~(MQGMO_UNLOCK | MQGMO_NO_SYNCPOINT | MQGMO_FAIL_IF_QUIESCING)))
        return "MQGMO_UNLOCK must stand alone";
    if ((options & (MARK_OPTIONS | MQGMO_LOCK | MQGMO_UNMARKED_BROWSE_MSG)) &&
        !(options & BROWSE_OPTIONS))
        return "only a browse can lock or mark";
    if ((options & SHARED_MARK_OPTIONS) && !(handle->options & MQOO_CO_OP))
        return "shared marks need MQOO_CO_OP";
    return NULL;
}

MQLONG request_check(struct handle *handle, const struct get_request *request)
{
    struct client *client = handle->client;
    MQLONG options = request->options;
    const char *problem = judge_options(handle, options);
    if (problem != NULL)
        return client_refuse(client, MQRC_OPTIONS_ERROR, "%s", problem);
    if (request->match.options & ~KNOWN_MATCHES)
        return client_refuse(client, MQRC_MATCH_OPTIONS_ERROR,
                             "one of the match options is unknown");
    if ((options & MQGMO_WAIT) && request->wait_ms < MQWI_UNLIMITED)
        return client_refuse(client, MQRC_WAIT_INTERVAL_ERROR, "WaitInterval is negative");
    if ((options & MQGMO_PROPERTIES_IN_HANDLE) && !request->has_message_handle)
        return client_refuse(client, MQRC_HMSG_ERROR,
                             "MQGMO_PROPERTIES_IN_HANDLE needs a MsgHandle");
    if (options & (BROWSE_OPTIONS | MQGMO_UNLOCK))
        return handle_check(handle, MQOO_BROWSE, MQRC_NOT_OPEN_FOR_BROWSE);
    MQLONG reason = handle_check(handle, OPEN_FOR_INPUT, MQRC_NOT_OPEN_FOR_INPUT);
    if (reason == MQRC_NONE && (options & MQGMO_MSG_UNDER_CURSOR))
        reason = handle_check(handle, MQOO_BROWSE, MQRC_NOT_OPEN_FOR_BROWSE);
    return reason;
}

const struct grouping *request_open_group(const struct handle *handle,
                                          const struct get_request *request)
{
    const struct grouping *grouping =
        request->options & BROWSE_OPTIONS ? &handle->browsing : &handle->getting.now;
    bool follows = (request->options & MQGMO_LOGICAL_ORDER) && !(request->options & CURSOR_OPTIONS);
    return follows && grouping_is_open(grouping) ? grouping : NULL;
}

/* Logical order decides the position, so the program may only agree with it. */
static MQLONG follow_logical_order(struct client *client, const struct grouping *group,
                                   struct match *match)
{
    struct match next = *match;
    next.options |=
        MQMO_MATCH_MSG_SEQ_NUMBER | MQMO_MATCH_OFFSET | (group == NULL ? 0 : MQMO_MATCH_GROUP_ID);
    next.sequence = group == NULL ? 1 : group->next_sequence;
    next.offset = group == NULL ? 0 : group->next_offset;
    if (group != NULL)
        memcpy(next.group_id, group->id, sizeof next.group_id);
    if (((match->options & MQMO_MATCH_MSG_SEQ_NUMBER) && match->sequence != next.sequence) ||
        ((match->options & MQMO_MATCH_OFFSET) && match->offset != next.offset) ||
        ((match->options & MQMO_MATCH_GROUP_ID) &&
         memcmp(match->group_id, next.group_id, sizeof next.group_id) != 0))
        return client_refuse(client, MQRC_MATCH_OPTIONS_ERROR,
                             "the match is not the next message in logical order");
    *match = next;
    return MQRC_NONE;
}

static MQLONG place_cursor(struct handle *handle, MQLONG options)
{
    if (options & MQGMO_BROWSE_FIRST) {
        handle->cursor.is_set = handle->anchor.is_set = false;
        handle->browsing = (struct grouping){0};
    }
    if ((options & CURSOR_OPTIONS) && !handle->cursor.is_set)
        return client_refuse(handle->client, MQRC_NO_MSG_UNDER_CURSOR,
                             "the handle has not browsed a message");
    if ((options & MQGMO_BROWSE_NEXT) && handle->cursor.is_set &&
        handle->browsing.was_logical != ((options & MQGMO_LOGICAL_ORDER) != 0))
        return client_refuse(handle->client, MQRC_INCONSISTENT_BROWSE,
                             "MQGMO_LOGICAL_ORDER can change only with MQGMO_BROWSE_FIRST");
    return MQRC_NONE;
}

MQLONG request_begin_search(struct handle *handle, const struct get_request *request,
                            struct search *search)
{
    MQLONG options = request->options;
    MQLONG reason = place_cursor(handle, options);
    *search = (struct search){0};
    if (options & CURSOR_OPTIONS) {
        search->only = handle->cursor;
        return reason;
    }
    const struct grouping *group = request_open_group(handle, request);
    search_for(search, &request->match, handle->queue);
    search->selector = group == NULL ? handle->selector : NULL;
    search->unmarked_for = options & MQGMO_UNMARKED_BROWSE_MSG ? handle : NULL;
    if ((options & BROWSE_OPTIONS) && group == NULL)
        search->after = handle->anchor;
    if (reason == MQRC_NONE && (options & MQGMO_LOGICAL_ORDER))
        reason = follow_logical_order(handle->client, group, &search->match);
    if (reason != MQRC_NONE || !(options & MQGMO_COMPLETE_MSG))
        return reason;
    if (group != NULL && group->in_message)
        return grouping_check_finished(group, handle->client);
    if ((search->match.options & MQMO_MATCH_OFFSET) && search->match.offset != 0)
        return client_refuse(handle->client, MQRC_MATCH_OPTIONS_ERROR,
                             "a complete message starts at offset 0");
    search->match.options |= MQMO_MATCH_OFFSET;
    search->match.offset = 0;
    return MQRC_NONE;
}

bool request_is_under_syncpoint(MQLONG options, const struct message *message)
{
    return (options & MQGMO_SYNCPOINT) ||
           ((options & MQGMO_SYNCPOINT_IF_PERSISTENT) && message_is_persistent(message));
}

enum property_form request_property_form(const struct handle *handle,
                                         const struct get_request *request)
{
    static const struct {
        MQLONG option, control;
        enum property_form form;
    } forms[] = {
        {MQGMO_PROPERTIES_FORCE_MQRFH2, MQPROP_FORCE_MQRFH2, PROPERTIES_IN_RFH2},
        {MQGMO_NO_PROPERTIES, MQPROP_NONE, PROPERTIES_DROPPED},
        {MQGMO_PROPERTIES_COMPATIBILITY, MQPROP_COMPATIBILITY, PROPERTIES_IF_EXPECTED},
        {0, MQPROP_ALL, PROPERTIES_IN_RFH2},
    };
    MQLONG option = request->options & PROPERTY_OPTIONS;
    MQLONG control = object_number(path_first(&handle->path), ATTR_PROPCTL);
    if (option == MQGMO_PROPERTIES_AS_Q_DEF && request->has_message_handle &&
        control != MQPROP_FORCE_MQRFH2)
        return PROPERTIES_APART;
    for (size_t i = 0; i < QM_COUNT(forms); i++)
        if (option == MQGMO_PROPERTIES_AS_Q_DEF ? forms[i].control == control
                                                : forms[i].option == option)
            return forms[i].form;
    return PROPERTIES_APART;
}
