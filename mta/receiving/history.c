#include "mta/receiving/history.h"

#include "base/log.h"
#include "qmgr/state/table.h"

#include <stdlib.h>

#define RECEIVED_TABLE "channel.received" /* From a history's key to its last batch. */
#define SENDER_TABLE "channel.sender"     /* From the same without the UUID to the latest UUID. */

static void note_sender(struct qmgr *qmgr, const struct packet *hello, struct span key)
{
    struct span names = span_of(key.bytes + UUID_BYTES, key.length - UUID_BYTES);
    struct span uuid = span_of(hello->from.uuid, UUID_BYTES), known;
    bool is_known = table_get(qmgr, SENDER_TABLE, names, &known);
    if (is_known && span_equal(known, uuid))
        return;
    if (is_known)
        log_warning(hello->channel,
                    "%s has been rebuilt since it last called, and the channel goes on",
                    hello->from.name);
    unit_change_record(qmgr, SENDER_TABLE, names, &uuid);
}

struct history *history_of(struct mta *mta, const struct packet *hello)
{
    struct writer key = {0};
    write_bytes(&key, hello->from.uuid, UUID_BYTES);
    write_text(&key, hello->from.name);
    write_text(&key, hello->channel);
    if (key.failed)
        qm_fatal("out of memory for a channel");
    note_sender(mta->qmgr, hello, writer_span(&key));
    struct history *history = map_get(&mta->histories, writer_span(&key));
    if (history != NULL) {
        writer_free(&key);
        return history;
    }
    history = NEW(struct history);
    history->key = key;
    map_add(&mta->histories, writer_span(&key), history);
    return history;
}

void histories_free(struct mta *mta)
{
    struct map_cursor cursor = {0};
    for (struct history *history; (history = map_next(&mta->histories, &cursor)) != NULL;) {
        writer_free(&history->key);
        free(history);
    }
    map_free(&mta->histories);
}

struct batch_id history_last(const struct history *history, const struct qmgr *qmgr)
{
    struct span record;
    struct batch_id last;
    table_get(qmgr, RECEIVED_TABLE, writer_span(&history->key), &record);
    struct reader in = reader_of(record);
    batch_id_decode(&in, &last);
    return last;
}

void history_record(const struct history *history, struct unit *unit, const struct batch_id *id)
{
    struct writer value = {0};
    batch_id_encode(id, &value);
    if (value.failed)
        qm_fatal("out of memory for a batch");
    unit_set(unit, RECEIVED_TABLE, writer_span(&history->key), writer_span(&value));
    writer_free(&value);
}
