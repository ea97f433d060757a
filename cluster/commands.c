/* SUSPEND and RESUME QMGR, and REFRESH and RESET CLUSTER. */
#include "base/text.h"
#include "cluster/cluster.h"
#include "cluster/directory/advert.h"
#include "cluster/directory/registry.h"
#include "mta/channel.h"

static struct directory *find(struct cluster *cluster, const char *name, struct fault *fault)
{
    cluster_catch_up(cluster);
    struct directory *directory = directory_find(cluster, name);
    if (directory != NULL && (directory->is_served || member_card(directory->self) != NULL))
        return directory;
    fault_set(fault, QM_NOT_FOUND, "%s is no member of cluster %s, as it has no CLUSRCVR in it",
              cluster->qmgr->name, name);
    return NULL;
}

static void switch_receivers(struct directory *directory, bool are_open)
{
    struct mta *mta = directory->cluster->mta;
    struct map_cursor cursor = {0};
    struct fault already_so;
    for (const struct listing *listing;
         (listing = map_next(&directory->self->listings[LISTING_RECEIVER], &cursor)) != NULL;) {
        const struct object *channel = catalog_find(mta->qmgr, FAMILY_CHANNEL, listing->name);
        if (are_open)
            channel_set_wish(mta, listing->name, WISH_NONE);
        else if (channel_stop(mta, channel, true, &already_so) != QM_OK)
            continue;
    }
}

qm_status cluster_suspend(struct cluster *cluster, const char *name, enum suspension suspension,
                          struct fault *fault)
{
    struct directory *directory = find(cluster, name, fault);
    if (directory == NULL)
        return QM_NOT_FOUND;
    const struct card *card = member_card(directory->self);
    if (card == NULL)
        return fault_set(fault, QM_NOT_FOUND, "%s has no CLUSRCVR in cluster %s",
                         cluster->qmgr->name, name);
    if (suspension == SUSPENSION_FORCE || card->suspension == SUSPENSION_FORCE)
        switch_receivers(directory, suspension != SUSPENSION_FORCE);
    advert_suspend(directory, suspension);
    return QM_OK;
}

qm_status cluster_refresh(struct cluster *cluster, const char *name, struct fault *fault)
{
    struct directory *directory = find(cluster, name, fault);
    if (directory == NULL)
        return QM_NOT_FOUND;
    if (!registry_is_in_touch(directory))
        return fault_set(fault, QM_IO,
                         "no name server of cluster %s is in touch, so what is known of it is kept",
                         name);
    registry_refresh(directory);
    return QM_OK;
}

qm_status cluster_set_removed(struct cluster *cluster, const char *name, const char *member_name,
                              bool is_removed, struct fault *fault)
{
    struct directory *directory = find(cluster, name, fault);
    if (directory == NULL)
        return QM_NOT_FOUND;
    if (!directory->is_served)
        return fault_set(fault, QM_NOT_AUTHORIZED,
                         "only a name server of cluster %s can do that, and %s is none", name,
                         cluster->qmgr->name);
    if (text_equal(member_name, cluster->qmgr->name))
        return fault_set(fault, QM_INVALID, "a name server cannot remove or readmit itself");
    if (!name_is_valid(member_name, NAME_LENGTH) ||
        (is_removed && member_find(directory, member_name) == NULL))
        return fault_set(fault, QM_NOT_FOUND, "cluster %s has no member %.80s", name, member_name);
    struct member *member = member_supply(directory, member_name);
    uint64_t standing = version_after(member->standing);
    registry_set_standing(member, standing + (standing % 2 != is_removed));
    return QM_OK;
}
