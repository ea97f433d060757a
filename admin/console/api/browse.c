/* Browsing: a page of a queue's messages, and one message. */
#include "admin/console/api/depiction.h"
#include "admin/console/api/handlers.h"
#include "admin/console/api/reading.h"
#include "admin/watch/paging.h"

#include <stdlib.h>

struct browsing {
    struct web_reading reading;
    json_t *found;
    json_t *token; /* An array of one, for a single message. */
    bool has_more;
};

static void free_browsing(void *work)
{
    struct browsing *browsing = work;
    web_reading_cancel(&browsing->reading);
    json_decref(browsing->found);
    json_decref(browsing->token);
    free(browsing);
}

static struct browsing *begin(struct web_request *request, struct web_reading reading)
{
    struct browsing *browsing = NEW(struct browsing);
    browsing->reading = reading;
    browsing->reading.request = request;
    request->work = browsing;
    request->free_work = free_browsing;
    return web_reading_open(&browsing->reading, 0) ? browsing : NULL;
}

static bool read_token(struct web_request *request, const char *name, MQBYTE16 token)
{
    if (web_token_read(web_parameter(request, name), token))
        return true;
    web_refuse(request, STATUS_BAD_REQUEST, "\"%s\" must be the token of a message", name);
    return false;
}

/* It reads one more than the page holds, to learn whether there is a next. */
static bool add_row(struct web_reading *reading, const struct delivery *delivery)
{
    struct browsing *browsing = QM_OWNER(reading, struct browsing, reading);
    browsing->has_more = reading->count == reading->limit;
    if (!browsing->has_more)
        json_array_append_new(browsing->found, depict_briefly(delivery));
    return true;
}

static void answer_page(struct web_reading *reading, MQLONG reason)
{
    struct browsing *browsing = QM_OWNER(reading, struct browsing, reading);
    if (reason != MQRC_NONE)
        web_refuse_reason(reading->request, reason);
    else
        web_answer(reading->request, json_pack("{sO sb}", "messages", browsing->found, "has_more",
                                               browsing->has_more));
}

void api_messages(struct web_request *request)
{
    struct paging paging;
    struct fault fault;
    MQBYTE16 after;
    bool resumes = web_parameter(request, "after")[0] != '\0';
    if (paging_read(request->parameters, &paging, &fault) != QM_OK) {
        web_refuse(request, STATUS_BAD_REQUEST, "%s", fault.text);
        return;
    }
    if (resumes && !read_token(request, "after", after))
        return;
    struct browsing *browsing = begin(
        request,
        (struct web_reading){.limit = paging.limit + 1, .visit = add_row, .finished = answer_page});
    if (browsing == NULL)
        return;
    browsing->found = json_array();
    if (resumes)
        search_browse_after(browsing->reading.handle, after);
    web_reading_start(&browsing->reading);
}

static bool keep_one(struct web_reading *reading, const struct delivery *delivery)
{
    QM_OWNER(reading, struct browsing, reading)->found = depict_fully(delivery);
    return true;
}

static void answer_one(struct web_reading *reading, MQLONG reason)
{
    if (reason != MQRC_NONE || reading->gone > 0)
        web_refuse_reason(reading->request, reason == MQRC_NONE ? MQRC_NO_MSG_AVAILABLE : reason);
    else
        web_answer(reading->request,
                   json_incref(QM_OWNER(reading, struct browsing, reading)->found));
}

void api_message(struct web_request *request)
{
    MQBYTE16 token;
    struct browsing *browsing =
        read_token(request, "token", token)
            ? begin(request, (struct web_reading){.visit = keep_one, .finished = answer_one})
            : NULL;
    if (browsing == NULL)
        return;
    browsing->token = json_pack("[s]", web_parameter(request, "token"));
    browsing->reading.tokens = browsing->token;
    web_reading_start(&browsing->reading);
}
