/* directory - what is known here of one cluster: each member's listings, kept in tables.
 * Promise: a member's listings are exactly those of one of its versions. Only that member makes a
 *          version, and only a name server decides its standing. Of each, the higher wins. */
#ifndef CLUSTER_DIRECTORY_DIRECTORY_H
#define CLUSTER_DIRECTORY_DIRECTORY_H

#include "cluster/directory/listing.h"
#include "cluster/directory/note.h"

/* Of one member's listings, so that they always fit a note. */
#define MEMBER_MAX_BYTES (7 * MIB)

enum attendance { ATTENDANCE_UNKNOWN, ATTENDANCE_PRESENT, ATTENDANCE_ABSENT };

struct member {
    struct directory *directory;
    char name[NAME_BYTES];
    uint64_t version;
    uint64_t standing; /* Odd while it is removed. */
    struct map listings[LISTING_KIND_COUNT];
    size_t bytes;

    /* Not stored. */
    enum attendance attendance;
    bool is_doubted; /* After REFRESH CLUSTER, until a name server has told of it again. */
};

struct directory {
    struct cluster *cluster;
    struct list_node node;
    char name[NAME_BYTES];
    bool is_served; /* This queue manager is one of its name servers. */
    struct map members;
    struct member *self;
    struct list topics;
    struct topic_tree *subscriptions[SCHEME_COUNT]; /* Other members', as listings. */
    struct map_walk measured; /* How far the look for backlogs has come among its own queues. */
};

void directories_load(struct cluster *cluster);
void directories_free(struct cluster *cluster);

struct directory *directory_find(const struct cluster *cluster, const char *name); /* Or NULL. */
struct directory *directory_supply(struct cluster *cluster, const char *name);
void directory_discard(struct directory *directory);

/* The clusters of an object, or of a queue manager those that it serves, between commas. */
const char *clusters_of(const struct qmgr *qmgr, const struct object *object);

/* Whether the topic string is at or beneath the other. */
bool topic_lies_under(struct span string, struct span top);
bool directory_covers(const struct directory *directory, struct span topic);

struct member *member_find(const struct directory *directory, const char *name); /* Or NULL. */
struct member *member_supply(struct directory *directory, const char *name);
void member_discard(struct member *member);

struct listing *member_listing(const struct member *member, enum listing_kind kind,
                               const char *name);
const struct card *member_card(const struct member *member); /* NULL if it is none, or is NULL. */
bool member_is_removed(const struct member *member);

/* What a listing counts against MEMBER_MAX_BYTES. */
size_t member_listing_bytes(struct span name, struct span body);

/* Takes up a change, whatever its versions; or refuses it, and changes nothing. */
QM_MUST_USE qm_status member_apply(struct member *member, const struct note *change,
                                   struct fault *fault);
void member_set_version(struct member *member, uint64_t version);
void member_set_standing(struct member *member,
                         uint64_t standing); /* Removal erases its listings. */

/* As a change from version 0. */
void member_write_whole(const struct member *member, struct writer *note);

/* Above that one, and by the clock above any that a rebuilt or restored member has forgotten. */
uint64_t version_after(uint64_t version);

#endif
