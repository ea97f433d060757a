/* A cluster's note is refused with a cause, or survives encoding; and so does each listing in it.
 */
#include "cluster/directory/listing.h"
#include "cluster/directory/note.h"
#include "tests/fuzz/fuzz.h"

static struct writer body_of(const struct listing *listing)
{
    struct writer body = {0};
    if (listing->card != NULL)
        listing_encode_card(listing->card, &body);
    else if (listing->object != NULL)
        listing_encode_object(listing->kind, listing->object, &body);
    return body;
}

static void try_listing(struct item item)
{
    struct listing *listing = listing_decode(item.kind, item.name, item.body);
    if (listing == NULL)
        return;
    struct writer first = body_of(listing);
    struct listing *again = listing_decode(item.kind, item.name, writer_span(&first));
    FUZZ_REQUIRE(again != NULL);
    struct writer second = body_of(again);
    FUZZ_REQUIRE_SAME(&first, &second);
    listing_free(again);
    listing_free(listing);
}

static struct writer encode(const struct note *note)
{
    struct writer out = {0};
    struct reader items = note->items;
    note_begin(note, &out);
    for (struct item item; note_next(&items, &item);) {
        try_listing(item);
        note_add(&out, item);
    }
    FUZZ_REQUIRE(read_finished(&items));
    return out;
}

void fuzz_try(struct span input)
{
    struct note note;
    struct fault fault = {0};
    if (note_decode(input, &note, &fault) != QM_OK) {
        FUZZ_REQUIRE(fault.text[0] != '\0');
        return;
    }
    struct writer first = encode(&note);
    FUZZ_REQUIRE(note_decode(writer_span(&first), &note, &fault) == QM_OK);
    struct writer second = encode(&note);
    FUZZ_REQUIRE_SAME(&first, &second);
}

void fuzz_seed(void)
{
    const struct listing samples[] = {
        {LISTING_CARD, "", .card = &(struct card){.id = "A_1"}},
        {LISTING_RECEIVER, "TO.A", .object = &(struct object){.kind = KIND_CLUSRCVR}},
        {LISTING_QUEUE, "Q", .object = &(struct object){.kind = KIND_QALIAS}},
        {LISTING_TOPIC, "T", .object = &(struct object){.kind = KIND_TOPIC}},
        {LISTING_SUBSCRIPTION, "0a/#", .object = NULL},
    };
    for (size_t i = 0; i < QM_COUNT(samples); i++) {
        struct writer seed = {0}, body = body_of(&samples[i]);
        struct item item = {(uint8_t)samples[i].kind, span_of_text(samples[i].name), 1,
                            writer_span(&body)};
        struct listing *listing = listing_decode(item.kind, item.name, item.body);
        FUZZ_REQUIRE(listing != NULL);
        listing_free(listing);
        note_begin(&(struct note){NOTE_CHANGE, "C", "A", .from = 1, .to = 2}, &seed);
        note_add(&seed, item);
        writer_free(&body);
        fuzz_offer_written(&seed);
    }
}
