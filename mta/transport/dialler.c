#include "mta/transport/dialler.h"

#include "base/log.h"
#include "base/text.h"
#include "mta/transport/approach.h"
#include "qmgr/object/catalog.h"

#include <inttypes.h>

enum { SHORTEST_DELAY_MS = 50 }; /* So that nothing spins. */

static const struct object *channel_of(const struct dialler *dialler)
{
    return catalog_find(dialler->mta->qmgr, FAMILY_CHANNEL, dialler->channel);
}

static const char *addresses_of(const struct dialler *dialler)
{
    return object_text(channel_of(dialler), ATTR_CONNAME);
}

static void on_dialled(void *owner, struct link *link, const char *cause)
{
    struct dialler *dialler = owner;
    dialler->approach = NULL;
    if (link == NULL) {
        dialler_note_failure(dialler, cause);
        return;
    }
    struct far_end far_end = {.dialled_port = dialler->endpoint.port};
    struct fault fault;
    uint8_t epoch[EPOCH_BYTES];
    random_fill(epoch, sizeof epoch);
    if (far_end_identify(&far_end, dialler->mta, link_stream(link), dialler->channel, &fault) ==
        QM_OK) {
        dialler->answered(dialler,
                          bundle_new(dialler->mta, link, epoch, &far_end, channel_of(dialler)));
        return;
    }
    carrier_turn_away(dialler->mta, link, epoch, abruptly(fault.text));
    dialler_note_failure(dialler, fault.text);
}

static void give_up(struct dialler *dialler)
{
    dialler->state = CHANNEL_STOPPED;
    if (dialler->missed != NULL)
        dialler->missed(dialler);
    else
        log_error(dialler->channel,
                  "stopped after %" PRIu64 " attempts: %s; START CHANNEL(%s) tries again",
                  dialler->failures, dialler->last_error.text, dialler->channel);
}

static void dial(struct dialler *dialler, int64_t delay_ms)
{
    if (endpoint_parse_nth(addresses_of(dialler), dialler->next_address++, &dialler->endpoint,
                           &dialler->last_error) == QM_OK)
        dialler->approach =
            approach_dial(dialler->mta, &dialler->endpoint, delay_ms, on_dialled, dialler);
    else
        give_up(dialler);
}

void dialler_cancel(struct dialler *dialler)
{
    approach_cancel(dialler->approach);
    dialler->approach = NULL;
}

void dialler_note_health(struct dialler *dialler)
{
    dialler->failures = 0;
    dialler->next_address = 0;
    dialler->last_error.text[0] = dialler->attempt_errors.text[0] = '\0';
}

void dialler_begin(struct dialler *dialler, bool after_a_pause)
{
    dialler_cancel(dialler);
    dialler_note_health(dialler);
    dialler->state = CHANNEL_BINDING;
    dial(dialler, after_a_pause ? SHORTEST_DELAY_MS : 0);
}

static void retry(struct dialler *dialler, bool was_healthy, bool is_news)
{
    const struct object *channel = channel_of(dialler);
    uint64_t short_tries = (uint64_t)object_number(channel, ATTR_SHORTRTY);
    if (++dialler->failures > short_tries + (uint64_t)object_number(channel, ATTR_LONGRTY) ||
        dialler->missed != NULL) {
        give_up(dialler);
        return;
    }
    MQLONG seconds =
        object_number(channel, dialler->failures <= short_tries ? ATTR_SHORTTMR : ATTR_LONGTMR);
    if (is_news)
        log_warning(dialler->channel, "will retry %s: %s", addresses_of(dialler),
                    dialler->last_error.text);
    dialler->state = CHANNEL_RETRYING;
    dialler->next_address = 0;
    dial(dialler, was_healthy || seconds == 0 ? SHORTEST_DELAY_MS : seconds * INT64_C(1000));
}

void dialler_note_failure(struct dialler *dialler, const char *cause)
{
    size_t count = endpoint_count(addresses_of(dialler));
    bool was_healthy = dialler->next_address == 0;
    struct fault earlier = dialler->attempt_errors;
    dialler_cancel(dialler);
    if (count == 1 || was_healthy)
        fault_set(&dialler->attempt_errors, QM_IO, "%s", cause);
    else
        fault_set(&dialler->attempt_errors, QM_IO, "%s%s%s(%u): %s", earlier.text,
                  earlier.text[0] == '\0' ? "" : "; ", dialler->endpoint.host,
                  dialler->endpoint.port, cause);
    if (!was_healthy && dialler->next_address < count) {
        dial(dialler, 0);
        return;
    }
    bool is_news = !text_equal(dialler->attempt_errors.text, dialler->last_error.text);
    dialler->last_error = dialler->attempt_errors;
    dialler->attempt_errors.text[0] = '\0';
    retry(dialler, was_healthy, is_news);
}
