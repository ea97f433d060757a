#include "tests/simulation/rig/platter.h"

#include "base/file/disk.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/text.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define ARENA_BYTES (1024 * MIB) /* Only what is used takes memory. */
enum { MAX_NODES = 1 << 14, MAX_WRITES = 1 << 20, ROOT = 0, NAME_LIMIT = 48 };

struct name {
    int folder; /* NO_NODE if it has none. */
    char text[NAME_LIMIT];
};

struct node {
    ino_t inode; /* 0 once it is gone for good. */
    bool is_folder;
    int last_folder;
    struct name synced;
};

struct naming {
    int node, folder;
    struct name name;
};

enum fate { UNSYNCED, SAFE, DOOMED };

struct write {
    int node;
    enum fate fate;
    size_t sector; /* 0 for a truncation at `offset`. */
    off_t offset, old_size;
    size_t length;
    uint8_t *bytes; /* What it replaced; once it has been undone, what it wrote. */
};

struct platter {
    char *root, *attic;
    size_t node_count, naming_count, write_count, arena_used;
    struct node nodes[MAX_NODES];
    struct naming namings[MAX_NODES];
    struct write writes[MAX_WRITES];
    uint8_t arena[ARENA_BYTES];
};

static ino_t inode_of(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 ? facts.st_ino : 0;
}

static void remove_tree(const char *path)
{
    struct fault fault;
    if (disk_remove(path, &fault) != QM_OK)
        qm_fatal("%s", fault.text);
}

struct platter *platter_new(const char *root)
{
    struct platter *platter = mmap(NULL, sizeof *platter, PROT_READ | PROT_WRITE,
                                   MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    QM_ASSERT(platter != MAP_FAILED);
    platter->root = memory_text(root);
    platter->attic = memory_format("%s.attic", root);
    QM_ASSERT(mkdir(root, 0700) == 0 && mkdir(platter->attic, 0700) == 0);
    platter->nodes[platter->node_count++] =
        (struct node){inode_of(root), true, NO_NODE, {.folder = NO_NODE}};
    return platter;
}

void platter_free(struct platter *platter)
{
    remove_tree(platter->root);
    remove_tree(platter->attic);
    free(platter->root);
    free(platter->attic);
    munmap(platter, sizeof *platter);
}

bool platter_covers(const struct platter *platter, const char *path)
{
    size_t length = strlen(platter->root);
    return strncmp(path, platter->root, length) == 0 && strchr("/", path[length]) != NULL;
}

/* The newest first, as a removed folder's inode may be used again. */
int platter_find(const struct platter *platter, const char *path)
{
    ino_t inode = inode_of(path);
    if (inode == 0)
        return NO_NODE;
    for (size_t node = platter->node_count; node-- > 0;)
        if (platter->nodes[node].inode == inode)
            return (int)node;
    qm_fatal("%s was made without the simulated disk's knowledge", path);
}

struct attic_path {
    char text[PATH_MAX];
};

static struct attic_path in_attic(const struct platter *platter, int node)
{
    struct attic_path path;
    snprintf(path.text, sizeof path.text, "%s/%d", platter->attic, node);
    return path;
}

/* ---- Names ---- */

int platter_add(struct platter *platter, const char *path, bool is_folder)
{
    QM_ASSERT(platter->node_count < MAX_NODES);
    int node = (int)platter->node_count++;
    platter->nodes[node] = (struct node){inode_of(path), is_folder, NO_NODE, {.folder = NO_NODE}};
    QM_ASSERT(is_folder || link(path, in_attic(platter, node).text) == 0);
    platter_name(platter, node, path);
    return node;
}

void platter_name(struct platter *platter, int node, const char *path)
{
    struct name name = {.folder = NO_NODE};
    if (path != NULL) {
        char *copy = memory_text(path);
        TEXT_COPY(name.text, strrchr(path, '/') + 1);
        name.folder = platter->nodes[node].last_folder = platter_find(platter, dirname(copy));
        free(copy);
    }
    QM_ASSERT(platter->naming_count < MAX_NODES);
    platter->namings[platter->naming_count++] =
        (struct naming){node, platter->nodes[node].last_folder, name};
}

static void save_name(struct platter *platter, const struct naming *naming)
{
    for (size_t node = 0; node < platter->node_count; node++) {
        struct name *name = &platter->nodes[node].synced;
        if (name->folder == naming->name.folder && text_equal(name->text, naming->name.text))
            name->folder = NO_NODE;
    }
    platter->nodes[naming->node].synced = naming->name;
}

static void sync_folder(struct platter *platter, int folder)
{
    size_t kept = 0;
    for (size_t i = 0; i < platter->naming_count; i++) {
        if (platter->namings[i].folder == folder)
            save_name(platter, &platter->namings[i]);
        else
            platter->namings[kept++] = platter->namings[i];
    }
    platter->naming_count = kept;
}

static void rebuild_folder(struct platter *platter, int folder, const char *path)
{
    QM_ASSERT(mkdir(path, 0700) == 0);
    platter->nodes[folder].inode = inode_of(path);
    for (int id = 0; id < (int)platter->node_count; id++) {
        struct node *node = &platter->nodes[id];
        if (node->synced.folder != folder)
            continue;
        char *inner = memory_format("%s/%s", path, node->synced.text);
        node->last_folder = folder;
        if (node->is_folder)
            rebuild_folder(platter, id, inner);
        else
            QM_ASSERT(link(in_attic(platter, id).text, inner) == 0);
        free(inner);
    }
}

static void cut_names(struct platter *platter, struct dice *dice, unsigned kept_percent)
{
    bool has_lost_any = false;
    for (size_t i = 0; i < platter->naming_count; i++) {
        if (dice_chance(dice, kept_percent))
            save_name(platter, &platter->namings[i]);
        else
            has_lost_any = true;
    }
    platter->naming_count = 0;
    for (int id = 0; id < (int)platter->node_count; id++) {
        struct node *node = &platter->nodes[id];
        if (node->is_folder ? has_lost_any : node->inode != 0 && node->synced.folder == NO_NODE) {
            unlink(in_attic(platter, id).text);
            node->inode = 0;
        }
    }
    if (has_lost_any) {
        remove_tree(platter->root);
        rebuild_folder(platter, ROOT, platter->root);
    }
}

/* ---- Contents ---- */

static int open_node(const struct platter *platter, int node)
{
    int file = open(in_attic(platter, node).text, O_RDWR | O_CLOEXEC, 0);
    QM_ASSERT(file >= 0);
    return file;
}

static void remember(struct platter *platter, struct write write)
{
    int file = open_node(platter, write.node);
    write.old_size = lseek(file, 0, SEEK_END);
    if (write.sector == 0)
        write.length = (size_t)QM_MAX(write.old_size - write.offset, 0);
    QM_ASSERT(platter->write_count < MAX_WRITES &&
              write.length <= ARENA_BYTES - platter->arena_used);
    write.bytes = platter->arena + platter->arena_used;
    QM_ASSERT(pread(file, write.bytes, write.length, write.offset) >= 0);
    close(file);
    platter->arena_used += write.length;
    platter->writes[platter->write_count++] = write;
}

void platter_write(struct platter *platter, int node, off_t offset, size_t length, size_t sector)
{
    remember(platter,
             (struct write){.node = node, .sector = sector, .offset = offset, .length = length});
}

void platter_truncate(struct platter *platter, int node, off_t size)
{
    remember(platter, (struct write){.node = node, .offset = size});
}

static void forget_writes(struct platter *platter, int node)
{
    size_t kept = 0;
    platter->arena_used = 0;
    for (size_t i = 0; i < platter->write_count; i++) {
        struct write write = platter->writes[i];
        if (write.node == node)
            continue;
        platter->writes[kept++] = write;
        platter->arena_used = (size_t)(write.bytes - platter->arena) + write.length;
    }
    platter->write_count = kept;
}

/* A safe write is remembered for as long as undoing another might undo it too. */
static void decide_fate(struct platter *platter, int node, enum fate from, enum fate to)
{
    bool is_all_safe = true;
    for (size_t i = 0; i < platter->write_count; i++) {
        struct write *write = &platter->writes[i];
        if (write->node == node && write->fate == from)
            write->fate = to;
        is_all_safe &= write->node != node || write->fate == SAFE;
    }
    if (is_all_safe)
        forget_writes(platter, node);
}

void platter_sync(struct platter *platter, int node)
{
    if (platter->nodes[node].is_folder)
        sync_folder(platter, node);
    else
        decide_fate(platter, node, UNSYNCED, SAFE);
}

void platter_sync_last_write(struct platter *platter)
{
    struct write *last = &platter->writes[platter->write_count - 1];
    last->fate = SAFE;
    decide_fate(platter, last->node, SAFE, SAFE);
}

void platter_doom(struct platter *platter, int node)
{
    decide_fate(platter, node, UNSYNCED, DOOMED);
}

static void undo(int file, struct write *write)
{
    uint8_t *written = memory_zeroed(write->length + 1);
    QM_ASSERT(pread(file, written, write->length, write->offset) >= 0 &&
              pwrite(file, write->bytes, write->length, write->offset) == (ssize_t)write->length &&
              ftruncate(file, write->old_size) == 0);
    memcpy(write->bytes, written, write->length);
    free(written);
}

static void redo(int file, const struct write *write, struct dice *dice, unsigned kept_percent)
{
    off_t end = write->offset + (off_t)write->length, sector = (off_t)write->sector;
    if (sector == 0) {
        QM_ASSERT(!dice_chance(dice, kept_percent) || ftruncate(file, write->offset) == 0);
        return;
    }
    bool is_torn = kept_percent % 100 != 0 && dice_chance(dice, 50);
    for (off_t at = write->offset, next; at < end; at = next) {
        next = is_torn ? QM_MIN(end, (at / sector + 1) * sector) : end;
        const uint8_t *bytes = write->bytes + (at - write->offset);
        if (dice_chance(dice, kept_percent))
            QM_ASSERT(pwrite(file, bytes, (size_t)(next - at), at) == next - at);
    }
    /* A file's new length may be saved without its new bytes. */
    if (is_torn && lseek(file, 0, SEEK_END) < end && dice_chance(dice, 50))
        QM_ASSERT(ftruncate(file, end) == 0);
}

static void settle_file(struct platter *platter, int node, struct dice *dice, unsigned kept_percent)
{
    const unsigned percents[] = {[UNSYNCED] = kept_percent, [SAFE] = 100, [DOOMED] = 0};
    int file = open_node(platter, node);
    for (size_t i = platter->write_count; i-- > 0;)
        if (platter->writes[i].node == node)
            undo(file, &platter->writes[i]);
    for (size_t i = 0; i < platter->write_count; i++)
        if (platter->writes[i].node == node)
            redo(file, &platter->writes[i], dice, percents[platter->writes[i].fate]);
    close(file);
    forget_writes(platter, node);
}

void platter_evict(struct platter *platter, int node)
{
    for (size_t i = 0; i < platter->write_count; i++)
        if (platter->writes[i].node == node && platter->writes[i].fate == DOOMED)
            settle_file(platter, node, &(struct dice){0}, 100);
}

void platter_cut_power(struct platter *platter, struct dice *dice)
{
    static const unsigned kept_percents[] = {0, 0, 10, 50, 50, 90, 99, 100};
    while (platter->write_count > 0)
        settle_file(platter, platter->writes[0].node, dice, DICE_PICK(dice, kept_percents));
    cut_names(platter, dice, DICE_PICK(dice, kept_percents));
}
