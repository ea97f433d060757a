#include "cluster/directory/mirror.h"

#include "base/text.h"

static bool is_wanted(const struct cluster *cluster)
{
    return object_number(catalog_qmgr(cluster->qmgr), ATTR_PSCLUS);
}

/* The listing that it was made after, unless that has gone or has moved to another string. */
static const struct listing *original_of(const struct cluster *cluster, const struct object *mirror)
{
    const struct directory *directory = directory_find(cluster, object_text(mirror, ATTR_CLUSTER));
    if (directory == NULL || !is_wanted(cluster))
        return NULL;
    const struct listing *listing = member_listing(
        member_find(directory, object_text(mirror, ATTR_CLUSQMGR)), LISTING_TOPIC, mirror->name);
    return listing != NULL && object_agrees(listing->object, mirror, ATTR_TOPICSTR) ? listing
                                                                                    : NULL;
}

static void save_if_changed(struct qmgr *qmgr, const struct listing *listing, struct object *draft)
{
    if (listing_copy_attributes(listing, draft))
        catalog_save(qmgr, draft);
    else
        object_free(draft);
}

static void add_if_free(struct qmgr *qmgr, const struct listing *listing)
{
    const char *string = object_text(listing->object, ATTR_TOPICSTR);
    if (string[0] == '\0' || catalog_find(qmgr, FAMILY_TOPIC, listing->name) != NULL ||
        topic_defined_at(qmgr, string) != NULL)
        return;
    struct object *draft = object_new(KIND_TOPIC, listing->name);
    object_set_text(draft, ATTR_CLUSTER, listing->member->directory->name);
    object_set_text(draft, ATTR_CLUSQMGR, listing->member->name);
    save_if_changed(qmgr, listing, draft);
}

bool mirrors_review(struct cluster *cluster)
{
    struct qmgr *qmgr = cluster->qmgr;
    struct map_cursor cursor = {0};
    bool is_done = true;
    for (struct object *topic; (topic = catalog_next(qmgr, FAMILY_TOPIC, &cursor)) != NULL;) {
        if (!object_is_automatic(topic))
            continue;
        const struct listing *listing = original_of(cluster, topic);
        if (listing != NULL)
            save_if_changed(qmgr, listing, object_copy(topic));
        else if (topic->open_handles == 0)
            catalog_delete(qmgr, topic);
        else
            is_done = false;
    }
    LIST_EACH (directory, &cluster->directories, struct directory, node)
        LIST_EACH (listing, &directory->topics, struct listing, topic)
            if (is_wanted(cluster) && listing->member != directory->self)
                add_if_free(qmgr, listing);
    return is_done;
}
