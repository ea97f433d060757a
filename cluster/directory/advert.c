#include "cluster/directory/advert.h"

#include "base/log.h"
#include "base/text.h"
#include "cluster/directory/registry.h"
#include "qmgr/object/reading.h"
#include "qmgr/topic/subscription.h"

#include <stdlib.h>

struct review {
    struct directory *directory;
    struct qmgr *qmgr;
    enum suspension suspension;
    bool is_member;

    enum listing_kind kind; /* In hand. */
    struct map wanted;      /* The names of that kind. */
    struct writer body, change;
    size_t bytes, change_count, left_out;
};

/* With the body that has been written. */
static void want(struct review *review, const char *name)
{
    struct span key = span_of_text(name), body = note_written(&review->body);
    const struct listing *old = member_listing(review->directory->self, review->kind, name);
    size_t old_bytes = old == NULL ? 0 : member_listing_bytes(key, old->body);
    size_t bytes = review->bytes - old_bytes + member_listing_bytes(key, body);
    review->body.length = 0;
    if (map_get(&review->wanted, key) != NULL)
        return;
    map_add(&review->wanted, key, review);
    if (old != NULL && span_equal(old->body, body))
        return;
    if (bytes > MEMBER_MAX_BYTES) {
        review->left_out++;
        return;
    }
    review->bytes = bytes;
    review->change_count++;
    note_add(&review->change, (struct item){(uint8_t)review->kind, key, 1, body});
}

static void want_card(struct review *review)
{
    const struct identity *identity =
        credentials_identity(review->directory->cluster->mta->credentials);
    struct card card = {.is_name_server = review->directory->is_served,
                        .suspension = review->suspension};
    struct reading_space space;
    TEXT_COPY(card.id,
              object_read(review->qmgr, catalog_qmgr(review->qmgr), ATTR_QMID, &space).text);
    if (!certificate_fingerprint(identity->certificate, card.fingerprint))
        qm_fatal("out of memory for a cluster's directory");
    listing_encode_card(&card, &review->body);
    want(review, "");
}

static bool belongs(const struct review *review, const struct object *object)
{
    return object_is_in_cluster(object) && object->kind != KIND_CLUSSDR &&
           !object_is_automatic(object) &&
           name_list_has(clusters_of(review->qmgr, object), review->directory->name);
}

static void want_family(struct review *review, enum family family)
{
    struct map_cursor cursor = {0};
    for (const struct object *object;
         (object = catalog_next(review->qmgr, family, &cursor)) != NULL;) {
        if (!belongs(review, object))
            continue;
        listing_encode_object(review->kind, object, &review->body);
        want(review, object->name);
    }
}

static void want_receivers(struct review *review)
{
    want_family(review, FAMILY_CHANNEL);
}

static void want_queues(struct review *review)
{
    want_family(review, FAMILY_QUEUE);
}

static bool shares_topics(const struct review *review)
{
    return object_number(catalog_qmgr(review->qmgr), ATTR_PSCLUS);
}

static void want_topics(struct review *review)
{
    if (shares_topics(review))
        want_family(review, FAMILY_TOPIC);
}

/* Whether its pattern may match a string at or beneath one of the cluster's topics. */
static bool reaches_cluster(const struct review *review, const struct subscription *subscription)
{
    const struct object *object = subscription->object;
    bool has_wildcard = !span_equal(subscription->stem, span_of_text(subscription_pattern(object)));
    if (!subscription_hears_cluster(subscription) ||
        object_number(object, ATTR_REQONLY) != MQRU_PUBLISH_ALL)
        return false;
    LIST_EACH (topic, &review->directory->topics, struct listing, topic) {
        struct span top = span_of_text(object_text(topic->object, ATTR_TOPICSTR));
        if (topic_lies_under(subscription->stem, top) ||
            (has_wildcard && topic_lies_under(top, subscription->stem)))
            return true;
    }
    return false;
}

static void want_subscriptions(struct review *review)
{
    struct map_cursor cursor = {0};
    if (!shares_topics(review) || review->directory->topics.count == 0)
        return;
    for (const struct object *object;
         (object = catalog_next(review->qmgr, FAMILY_SUBSCRIPTION, &cursor)) != NULL;) {
        if (object->subscription == NULL || !reaches_cluster(review, object->subscription))
            continue;
        char *name =
            memory_format("%u%s", subscription_scheme(object), subscription_pattern(object));
        want(review, name);
        free(name);
    }
}

static void review_kind(struct review *review)
{
    static void (*const gatherers[LISTING_KIND_COUNT])(struct review *) = {
        [LISTING_CARD] = want_card,
        [LISTING_RECEIVER] = want_receivers,
        [LISTING_QUEUE] = want_queues,
        [LISTING_TOPIC] = want_topics,
        [LISTING_SUBSCRIPTION] = want_subscriptions};
    if (review->is_member)
        gatherers[review->kind](review);
    struct map_cursor cursor = {0};
    while (map_next(&review->directory->self->listings[review->kind], &cursor) != NULL) {
        if (map_get(&review->wanted, cursor.key) != NULL)
            continue;
        review->change_count++;
        note_add(&review->change, (struct item){.kind = (uint8_t)review->kind, .name = cursor.key});
    }
    map_free(&review->wanted);
}

static bool has_receiver(const struct review *review)
{
    struct map_cursor cursor = {0};
    for (const struct object *channel;
         (channel = catalog_next(review->qmgr, FAMILY_CHANNEL, &cursor)) != NULL;)
        if (belongs(review, channel))
            return true;
    return false;
}

/* A refusal may have been about what has now changed, so those name servers are asked again. */
static void publish(struct review *review)
{
    struct member *self = review->directory->self;
    struct note change;
    struct fault fault;
    if (note_decode(note_written(&review->change), &change, &fault) != QM_OK ||
        member_apply(self, &change, &fault) != QM_OK) {
        log_error(review->directory->name, "cannot advertise a change: %s", fault.text);
        return;
    }
    registry_spread(self, change.bytes, NULL);
    LIST_EACH (talk, &review->directory->cluster->talks, struct talk, node) {
        const struct enrolment *enrolment = talk_enrolment(talk, review->directory->name);
        if (enrolment != NULL && enrolment->refusal != NULL)
            registry_greet(talk);
    }
}

static void carry_out(struct directory *directory, unsigned kinds, enum suspension suspension)
{
    struct member *self = directory->self;
    struct review review = {.directory = directory,
                            .qmgr = directory->cluster->qmgr,
                            .suspension = suspension,
                            .bytes = self->bytes};
    struct note head = {
        .type = NOTE_CHANGE, .from = self->version, .to = version_after(self->version)};
    TEXT_COPY(head.cluster, directory->name);
    TEXT_COPY(head.member, self->name);
    note_begin(&head, &review.change);
    review.is_member =
        kinds & LISTING_BIT(LISTING_CARD) ? has_receiver(&review) : member_card(self) != NULL;
    for (; review.kind < LISTING_KIND_COUNT; review.kind++)
        if (kinds & LISTING_BIT(review.kind))
            review_kind(&review);
    if (review.left_out > 0)
        log_error(directory->name, "%zu listings are not advertised, as a member may have %zu MiB",
                  review.left_out, MEMBER_MAX_BYTES / MIB);
    if (review.change_count > 0)
        publish(&review);
    writer_free(&review.change);
    writer_free(&review.body);
}

void advert_review(struct directory *directory, unsigned kinds)
{
    const struct card *card = member_card(directory->self);
    carry_out(directory, kinds, card == NULL ? SUSPENSION_NONE : card->suspension);
}

void advert_suspend(struct directory *directory, enum suspension suspension)
{
    carry_out(directory, LISTING_BIT(LISTING_CARD), suspension);
}
