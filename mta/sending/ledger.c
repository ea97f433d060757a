#include "mta/sending/ledger.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define TAG_PURPOSE "batch"
#define SENT_TABLE "channel.sent" /* From a channel's name to its last committed batch. */

bool ledger_read_tag(const struct unit *unit, struct batch_tag *tag)
{
    struct reader in = reader_of(unit_tag(unit));
    struct span purpose = read_span(&in);
    READ_TEXT(&in, tag->channel);
    READ_TEXT(&in, tag->partner);
    batch_id_decode(&in, &tag->id);
    return read_finished(&in) && span_equal(purpose, span_of_text(TAG_PURPOSE));
}

static void add_batch(struct ledger *ledger, struct unit *unit, const struct batch_id *id,
                      bool is_fast)
{
    struct prepared_batch *batch = NEW(struct prepared_batch);
    batch->id = *id;
    batch->unit = unit;
    batch->is_fast = is_fast;
    list_append(&ledger->batches, &batch->node);
}

void ledger_adopt(struct ledger *ledger, struct unit *unit, const struct batch_tag *tag)
{
    TEXT_COPY(ledger->partner, tag->partner);
    add_batch(ledger, unit, &tag->id, false);
}

/* Another would know nothing of them, so those that did arrive would be sent a second time. */
qm_status ledger_address(struct ledger *ledger, const char *partner, struct fault *fault)
{
    if (ledger->batches.count > 0 && !text_equal(partner, ledger->partner))
        return fault_set(fault, QM_IN_USE,
                         "%s answered, but the channel has batches in doubt with %s; CONNAME must "
                         "lead there until they are settled",
                         partner, ledger->partner);
    TEXT_COPY(ledger->partner, partner);
    return QM_OK;
}

static struct span required(const struct writer *out)
{
    if (out->failed)
        qm_fatal("out of memory for a batch");
    return writer_span(out);
}

void ledger_prepare(struct ledger *ledger, struct client *client, const struct batch_id *id,
                    bool is_fast)
{
    if (is_fast) {
        add_batch(ledger, client_hand_over(client), id, true);
        return;
    }
    struct writer tag = {0};
    write_text(&tag, TAG_PURPOSE);
    write_text(&tag, ledger->channel);
    write_text(&tag, ledger->partner);
    batch_id_encode(id, &tag);
    add_batch(ledger, client_prepare(client, required(&tag)), id, false);
    writer_free(&tag);
}

static void discard(struct prepared_batch *batch)
{
    list_remove(&batch->node);
    unit_free(batch->unit);
    free(batch);
}

static void commit(struct ledger *ledger, struct prepared_batch *batch)
{
    struct writer id = {0};
    ledger->confirmed_messages += unit_message_count(batch->unit);
    ledger->confirmed_batches++;
    ledger->last_confirm_ms = clock_wall_ms();
    if (!batch->is_fast) {
        batch_id_encode(&batch->id, &id);
        unit_set(batch->unit, SENT_TABLE, span_of_text(ledger->channel), required(&id));
    }
    unit_commit(batch->unit, (struct origin){0});
    writer_free(&id);
    discard(batch);
}

static bool is_covered(const struct prepared_batch *batch, const struct batch_id *last)
{
    return batch_id_same_epoch(&batch->id, last) && batch->id.number <= last->number;
}

void ledger_confirm(struct ledger *ledger, const struct batch_id *last)
{
    LIST_EACH (batch, &ledger->batches, struct prepared_batch, node)
        if (is_covered(batch, last))
            commit(ledger, batch);
}

void ledger_confirm_all(struct ledger *ledger)
{
    LIST_EACH (batch, &ledger->batches, struct prepared_batch, node)
        commit(ledger, batch);
}

void ledger_return_all(struct ledger *ledger)
{
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): discard() unlinks what it frees. */
    LIST_EACH (batch, &ledger->batches, struct prepared_batch, node) {
        ledger->has_returned = true;
        unit_return(batch->unit);
        discard(batch);
    }
}

static bool last_confirmed_is(const struct ledger *ledger, const struct batch_id *last)
{
    struct span stored;
    table_get(ledger->qmgr, SENT_TABLE, span_of_text(ledger->channel), &stored);
    struct reader in = reader_of(stored);
    struct batch_id sent;
    batch_id_decode(&in, &sent);
    return batch_id_same_epoch(&sent, last) && sent.number == last->number;
}

/* A receiver that has restarted cannot say which it stored, and none may arrive twice. */
static void decide_fast(struct ledger *ledger, const struct packet *accept)
{
    size_t dropped = 0;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): discard() unlinks what it frees. */
    LIST_EACH (batch, &ledger->batches, struct prepared_batch, node) {
        if (batch->is_fast && accept->run != ledger->partner_run) {
            dropped += unit_message_count(batch->unit);
            unit_commit(batch->unit, (struct origin){0});
            discard(batch);
        } else if (batch->is_fast && is_covered(batch, &accept->seen)) {
            commit(ledger, batch);
        }
    }
    ledger->partner_run = accept->run;
    if (dropped > 0)
        log_warning(ledger->channel,
                    "%s has restarted, so %zu non-persistent messages on their way there may be "
                    "lost; NPMSPEED(NORMAL) would send them again",
                    ledger->partner, dropped);
}

void ledger_resynchronise(struct ledger *ledger, const struct packet *accept)
{
    ledger_confirm(ledger, &accept->last);
    decide_fast(ledger, accept);
    ledger_return_all(ledger);
    if (!last_confirmed_is(ledger, &accept->last))
        log_warning(ledger->channel,
                    "%s last stored batch %" PRIu64 ", which is not the last that was sent from "
                    "here; one end has been restored or rebuilt, and the channel goes on",
                    ledger->partner, accept->last.number);
}

void ledger_free(struct ledger *ledger)
{
    for (struct prepared_batch *batch;
         (batch = LIST_POP(&ledger->batches, struct prepared_batch, node)) != NULL;) {
        if (batch->is_fast) {
            unit_return(batch->unit);
            unit_free(batch->unit);
        }
        free(batch);
    }
}

void ledger_erase(struct qmgr *qmgr, const char *channel)
{
    struct span stored;
    if (table_get(qmgr, SENT_TABLE, span_of_text(channel), &stored))
        unit_change_record(qmgr, SENT_TABLE, span_of_text(channel), NULL);
}
