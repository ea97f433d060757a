#include "api/client/property/handles.h"

#include "api/client/cause.h"
#include "api/client/conversation.h"

#include <pthread.h>
#include <stdlib.h>

/* A handle is a slot and a serial number, so that a stale one is not taken for its successor. */
enum { SLOT_BITS = 24, MAX_SLOTS = 1 << SLOT_BITS };
#define MAX_SERIAL (INT64_MAX >> SLOT_BITS)

struct entry {
    struct holder holder;
    MQHMSG handle;
    MQHCONN connection;
    bool is_busy;
};

static struct {
    pthread_mutex_t lock;
    pthread_cond_t left;
    struct entry **slots;
    size_t count;
    size_t first_free; /* No slot before it is free. */
    int64_t serial;
} table = {.lock = PTHREAD_MUTEX_INITIALIZER, .left = PTHREAD_COND_INITIALIZER};

static void take_lock(void)
{
    pthread_mutex_lock(&table.lock);
}

static void unlock_table(void)
{
    pthread_mutex_unlock(&table.lock);
}

/* Other threads may have been in mid-call, so their memory is left alone. */
static void disown_in_child(void)
{
    for (size_t slot = 0; slot < table.count; slot++)
        table.slots[slot] = NULL;
    table.first_free = 0;
    pthread_cond_init(&table.left, NULL);
    unlock_table();
}

static void set_up(void)
{
    pthread_atfork(take_lock, unlock_table, disown_in_child);
}

static void lock_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    take_lock();
}

MQLONG handles_check_connection(MQHCONN connection)
{
    return connection == MQHC_UNASSOCIATED_HCONN ? MQRC_NONE : conversation_check(connection);
}

static bool find_free_slot(void)
{
    while (table.first_free < table.count && table.slots[table.first_free] != NULL)
        table.first_free++;
    if (table.first_free < table.count)
        return true;
    size_t count = QM_MAX(2 * table.count, 16);
    struct entry **slots =
        count > MAX_SLOTS ? NULL : reallocarray(table.slots, count, sizeof(struct entry *));
    if (slots == NULL)
        return false;
    table.slots = slots;
    while (table.count < count)
        slots[table.count++] = NULL;
    return true;
}

MQLONG handles_create(MQHCONN connection, bool validates_names, MQHMSG *handle)
{
    struct entry *entry = calloc(1, sizeof *entry);
    lock_table();
    bool has_room = entry != NULL && find_free_slot();
    if (has_room) {
        holder_init(&entry->holder, validates_names);
        table.serial = table.serial % MAX_SERIAL + 1;
        *handle = entry->handle = table.serial << SLOT_BITS | (int64_t)table.first_free;
        entry->connection = connection;
        table.slots[table.first_free] = entry;
    }
    unlock_table();
    if (has_room)
        return MQRC_NONE;
    free(entry);
    return refuse(MQRC_STORAGE_NOT_AVAILABLE, "there is no room for another message handle");
}

static struct entry *look_up(MQHCONN connection, MQHMSG handle)
{
    size_t slot = (size_t)handle % MAX_SLOTS;
    struct entry *entry = slot < table.count ? table.slots[slot] : NULL;
    if (entry == NULL || entry->handle != handle)
        return NULL;
    return entry->connection == connection || entry->connection == MQHC_UNASSOCIATED_HCONN ? entry
                                                                                           : NULL;
}

struct holder *handles_enter(MQHCONN connection, MQHMSG handle, MQLONG *reason)
{
    *reason = handles_check_connection(connection);
    if (*reason != MQRC_NONE)
        return NULL;
    struct entry *entry;
    lock_table();
    while ((entry = look_up(connection, handle)) != NULL && entry->is_busy)
        pthread_cond_wait(&table.left, &table.lock);
    if (entry != NULL)
        entry->is_busy = true;
    unlock_table();
    if (entry != NULL)
        return &entry->holder;
    *reason = refuse(MQRC_HMSG_ERROR, "%lld is not a message handle of this connection",
                     (long long)handle);
    return NULL;
}

void handles_leave(struct holder *holder)
{
    lock_table();
    QM_OWNER(holder, struct entry, holder)->is_busy = false;
    pthread_cond_broadcast(&table.left);
    unlock_table();
}

static void vacate(size_t slot)
{
    holder_clear(&table.slots[slot]->holder);
    free(table.slots[slot]);
    table.slots[slot] = NULL;
    table.first_free = QM_MIN(table.first_free, slot);
}

void handles_delete(struct holder *holder)
{
    lock_table();
    vacate((size_t)QM_OWNER(holder, struct entry, holder)->handle % MAX_SLOTS);
    pthread_cond_broadcast(&table.left);
    unlock_table();
}

static bool belongs_to(size_t slot, MQHCONN connection)
{
    return table.slots[slot] != NULL && table.slots[slot]->connection == connection;
}

void handles_delete_all(MQHCONN connection)
{
    lock_table();
    for (size_t slot = 0; slot < table.count; slot++) {
        while (belongs_to(slot, connection) && table.slots[slot]->is_busy)
            pthread_cond_wait(&table.left, &table.lock);
        if (belongs_to(slot, connection))
            vacate(slot);
    }
    unlock_table();
}
