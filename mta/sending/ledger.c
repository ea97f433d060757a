#include "mta/sending/ledger.h"

#include "base/log.h"
#include "base/text.h"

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

static void add_batch(struct ledger *ledger, struct unit *unit, const struct batch_id *id)
{
    struct prepared_batch *batch = NEW(struct prepared_batch);
    batch->id = *id;
    batch->unit = unit;
    list_append(&ledger->batches, &batch->node);
}

void ledger_adopt(struct ledger *ledger, struct unit *unit, const struct batch_tag *tag)
{
    TEXT_COPY(ledger->partner, tag->partner);
    add_batch(ledger, unit, &tag->id);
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

void ledger_prepare(struct ledger *ledger, struct client *client, const struct batch_id *id)
{
    struct writer tag = {0};
    write_text(&tag, TAG_PURPOSE);
    write_text(&tag, ledger->channel);
    write_text(&tag, ledger->partner);
    batch_id_encode(id, &tag);
    add_batch(ledger, client_prepare(client, required(&tag)), id);
    writer_free(&tag);
}

static void discard(struct prepared_batch *batch)
{
    list_remove(&batch->node);
    unit_free(batch->unit);
    free(batch);
}

size_t ledger_confirm(struct ledger *ledger, const struct batch_id *last)
{
    size_t messages = 0;
    LIST_EACH (batch, &ledger->batches, struct prepared_batch, node) {
        if (!batch_id_same_epoch(&batch->id, last) || batch->id.number > last->number)
            continue;
        struct writer id = {0};
        batch_id_encode(&batch->id, &id);
        messages += unit_message_count(batch->unit);
        unit_set(batch->unit, SENT_TABLE, span_of_text(ledger->channel), required(&id));
        unit_commit(batch->unit, (struct origin){0});
        writer_free(&id);
        discard(batch);
    }
    return messages;
}

void ledger_return_all(struct ledger *ledger)
{
    LIST_EACH (batch, &ledger->batches, struct prepared_batch, node) {
        unit_return(batch->unit);
        discard(batch);
    }
}

bool ledger_last_confirmed_is(const struct ledger *ledger, const struct batch_id *last)
{
    struct span stored;
    table_get(ledger->qmgr, SENT_TABLE, span_of_text(ledger->channel), &stored);
    struct reader in = reader_of(stored);
    struct batch_id sent;
    batch_id_decode(&in, &sent);
    return batch_id_same_epoch(&sent, last) && sent.number == last->number;
}

void ledger_free(struct ledger *ledger)
{
    for (struct prepared_batch *batch;
         (batch = LIST_POP(&ledger->batches, struct prepared_batch, node)) != NULL;)
        free(batch);
}

void ledger_erase(struct qmgr *qmgr, const char *channel)
{
    struct span stored;
    if (table_get(qmgr, SENT_TABLE, span_of_text(channel), &stored))
        unit_change_record(qmgr, SENT_TABLE, span_of_text(channel), NULL);
}
