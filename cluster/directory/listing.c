#include "cluster/directory/listing.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define SHARED(...) ((const enum attribute_id[]){__VA_ARGS__, ATTRIBUTE_COUNT})

/* Kinds are sent as their place in these lists. Nothing that bears on trust is shared. */
static const struct {
    enum kind kinds[3];
    size_t kind_count;
    const enum attribute_id *attributes;
} forms[LISTING_KIND_COUNT] = {
    [LISTING_RECEIVER] = {{KIND_CLUSRCVR},
                          1,
                          SHARED(ATTR_CONNAME, ATTR_DESCR, ATTR_CLWLWGHT, ATTR_CLWLPRTY,
                                 ATTR_CLWLRANK, ATTR_NETPRTY, ATTR_BATCHSZ, ATTR_BATCHINT,
                                 ATTR_BATCHLIM, ATTR_DISCINT, ATTR_HBINT, ATTR_MAXMSGL,
                                 ATTR_MAXRATE, ATTR_NPMSPEED, ATTR_USEDLQ, ATTR_SHORTRTY,
                                 ATTR_SHORTTMR, ATTR_LONGRTY, ATTR_LONGTMR, ATTR_SOCKETS,
                                 ATTR_SENDDELAY, ATTR_BLOCKSIZE, ATTR_SNDBUF, ATTR_RCVBUF)},
    [LISTING_QUEUE] = {{KIND_QLOCAL, KIND_QALIAS, KIND_QREMOTE},
                       3,
                       SHARED(ATTR_QUEUE_DESCR, ATTR_PUT, ATTR_DEFBIND, ATTR_DEFPSIST, ATTR_DEFPRTY,
                              ATTR_DEFPRESP, ATTR_CLWLPRTY, ATTR_CLWLRANK, ATTR_RNAME)},
    [LISTING_TOPIC] = {{KIND_TOPIC},
                       1,
                       SHARED(ATTR_TOPICSTR, ATTR_DESCR, ATTR_PUB, ATTR_SUB, ATTR_DURSUB,
                              ATTR_TOPIC_DEFPSIST, ATTR_TOPIC_DEFPRTY, ATTR_TOPIC_DEFPRESP,
                              ATTR_TOPIC_CAPEXPRY, ATTR_PMSGDLV, ATTR_NPMSGDLV, ATTR_TOPIC_USEDLQ,
                              ATTR_PUBSCOPE, ATTR_SUBSCOPE, ATTR_WILDCARD)},
};

const enum attribute_id *listing_attributes(enum listing_kind kind)
{
    return forms[kind].attributes;
}

void listing_encode_card(const struct card *card, struct writer *body)
{
    write_text(body, card->id);
    write_bytes(body, card->fingerprint, FINGERPRINT_BYTES);
    write_u8(body, card->is_name_server);
    write_u8(body, (uint8_t)card->suspension);
}

static struct card *decode_card(struct reader *in)
{
    struct card *card = NEW(struct card);
    READ_TEXT(in, card->id);
    text_make_printable(card->id);
    read_bytes(in, card->fingerprint, FINGERPRINT_BYTES);
    card->is_name_server = read_number_up_to(in, 1);
    card->suspension = (enum suspension)read_number_up_to(in, SUSPENSION_FORCE);
    return card;
}

void listing_encode_object(enum listing_kind kind, const struct object *object, struct writer *body)
{
    uint8_t place = 0;
    while (forms[kind].kinds[place] != object->kind)
        place++;
    write_u8(body, place);
    for (const enum attribute_id *id = forms[kind].attributes; *id != ATTRIBUTE_COUNT; id++) {
        if (attribute_is_text(*id))
            write_text(body, object_text(object, *id));
        else
            write_signed(body, object_number(object, *id));
    }
}

static bool is_text(struct span span)
{
    return span.length == 0 || memchr(span.bytes, '\0', span.length) == NULL;
}

static void decode_attribute(struct reader *in, struct object *object, enum attribute_id id)
{
    if (!attribute_is_text(id)) {
        MQLONG number = read_signed(in);
        in->failed |= !attribute_allows(id, number);
        object_set_number(object, id, number);
        return;
    }
    struct span span = read_span(in);
    char *text = memory_copy(span.bytes, span.length);
    in->failed |= !is_text(span) || span.length > (size_t)attributes[id].maximum;
    object_set_text(object, id, text);
    free(text);
}

static struct object *decode_object(struct reader *in, enum listing_kind listing_kind,
                                    const char *name)
{
    enum kind kind =
        forms[listing_kind].kinds[read_number_up_to(in, forms[listing_kind].kind_count - 1)];
    enum family family = kind_defs[kind].family;
    struct object *object = object_new(kind, name);
    in->failed |= family == FAMILY_QUEUE ? !queue_name_is_valid(name)
                                         : !name_is_valid(name, family_defs[family].name_length);
    for (const enum attribute_id *id = forms[listing_kind].attributes; *id != ATTRIBUTE_COUNT; id++)
        decode_attribute(in, object, *id);
    return object;
}

enum wildcard_scheme listing_scheme(const struct listing *subscription)
{
    return (enum wildcard_scheme)(subscription->name[0] - '0');
}

struct listing *listing_decode(unsigned kind, struct span name, struct span body)
{
    if (kind >= LISTING_KIND_COUNT || name.length > 1 + MQ_TOPIC_STR_LENGTH || !is_text(name))
        return NULL;
    struct listing *listing = NEW(struct listing);
    struct reader in = reader_of(body);
    listing->kind = (enum listing_kind)kind;
    listing->name = memory_copy(name.bytes, name.length);
    listing->body = span_of(memory_copy(body.bytes, body.length), body.length);
    if (kind == LISTING_CARD) {
        listing->card = decode_card(&in);
        in.failed |= name.length > 0;
    } else if (kind == LISTING_SUBSCRIPTION) {
        in.failed =
            name.length < 2 || listing->name[0] < '0' || listing->name[0] >= '0' + SCHEME_COUNT;
    } else {
        listing->object = decode_object(&in, listing->kind, listing->name);
    }
    if (read_finished(&in))
        return listing;
    listing_free(listing);
    return NULL;
}

void listing_free(struct listing *listing)
{
    if (listing == NULL)
        return;
    object_free(listing->object);
    free(listing->card);
    free((void *)listing->body.bytes);
    free(listing->name);
    free(listing);
}

bool listing_copy_attributes(const struct listing *listing, struct object *draft)
{
    bool has_differed = false;
    for (const enum attribute_id *id = forms[listing->kind].attributes; *id != ATTRIBUTE_COUNT;
         id++) {
        if (!object_has(draft, *id) || object_agrees(draft, listing->object, *id))
            continue;
        object_set(draft, *id, object_value(listing->object, *id));
        has_differed = true;
    }
    return has_differed;
}
