#include "api/client/conversation.h"

#include "api/client/cause.h"
#include "base/text.h"

#include <stdlib.h>
#include <unistd.h>

/* A handle is a slot and a serial number, so that a stale one is not taken for its successor. */
enum { SLOT_BITS = 16, MAX_SLOTS = 1 << SLOT_BITS, MAX_SERIAL = INT32_MAX >> SLOT_BITS };

static struct {
    pthread_mutex_t lock;
    struct conversation **slots;
    size_t count;
    MQLONG serial;
    pthread_key_t thread_end;
} table = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock_table(void)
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
    for (size_t slot = 0; slot < table.count; slot++) {
        if (table.slots[slot] != NULL && table.slots[slot]->line.stream.socket >= 0)
            close(table.slots[slot]->line.stream.socket);
        table.slots[slot] = NULL;
    }
    unlock_table();
}

static void on_thread_end(void *unused)
{
    (void)unused;
    struct conversation *conversation = NULL;
    for (MQHCONN handle; conversation_of_thread("", &handle) &&
                         conversation_enter(handle, &conversation) == MQRC_NONE;) {
        conversation_retire(conversation);
        conversation_leave(conversation);
    }
}

static void set_up(void)
{
    pthread_atfork(lock_table, unlock_table, disown_in_child);
    pthread_key_create(&table.thread_end, on_thread_end);
}

struct conversation *conversation_new(MQLONG sharing)
{
    struct conversation *conversation = calloc(1, sizeof *conversation);
    if (conversation == NULL)
        return NULL;
    line_init(&conversation->line, (struct stream){.socket = -1});
    conversation->sharing = sharing;
    conversation->creator = pthread_self();
    conversation->users = 1;
    pthread_mutex_init(&conversation->in_call, NULL);
    return conversation;
}

void conversation_free(struct conversation *conversation)
{
    if (conversation == NULL)
        return;
    line_close(&conversation->line);
    pthread_mutex_destroy(&conversation->in_call);
    free(conversation);
}

/* Returns MAX_SLOTS if there is none. */
static size_t find_free_slot(void)
{
    for (size_t slot = 0; slot < table.count; slot++)
        if (table.slots[slot] == NULL)
            return slot;
    struct conversation **slots =
        reallocarray(table.slots, table.count + 1, sizeof(struct conversation *));
    if (slots != NULL)
        table.slots = slots;
    return slots == NULL || table.count == MAX_SLOTS ? MAX_SLOTS : table.count++;
}

MQLONG conversation_register(struct conversation *conversation, MQHCONN *handle)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    if (conversation->sharing == MQCNO_HANDLE_SHARE_NONE)
        pthread_setspecific(table.thread_end, &table);
    lock_table();
    size_t slot = find_free_slot();
    if (slot < MAX_SLOTS) {
        table.serial = table.serial % MAX_SERIAL + 1;
        table.slots[slot] = conversation;
        *handle = conversation->handle = table.serial << SLOT_BITS | (MQLONG)slot;
    }
    unlock_table();
    if (slot == MAX_SLOTS)
        return refuse(MQRC_MAX_CONNS_LIMIT_REACHED, "this process can hold no more connections");
    return MQRC_NONE;
}

static bool is_private_to(const struct conversation *conversation, bool this_thread)
{
    return conversation->sharing == MQCNO_HANDLE_SHARE_NONE &&
           (pthread_equal(conversation->creator, pthread_self()) != 0) == this_thread;
}

bool conversation_of_thread(const char *qmgr_name, MQHCONN *handle)
{
    bool found = false;
    lock_table();
    for (size_t slot = 0; !found && slot < table.count; slot++) {
        const struct conversation *conversation = table.slots[slot];
        found = conversation != NULL && is_private_to(conversation, true) &&
                (qmgr_name[0] == '\0' || text_equal(qmgr_name, conversation->qmgr_name));
        if (found)
            *handle = conversation->handle;
    }
    unlock_table();
    return found;
}

static struct conversation *retain(MQHCONN handle)
{
    size_t slot = (size_t)handle % MAX_SLOTS;
    lock_table();
    struct conversation *conversation = slot < table.count ? table.slots[slot] : NULL;
    if (conversation != NULL &&
        (conversation->handle != handle || is_private_to(conversation, false)))
        conversation = NULL;
    if (conversation != NULL)
        conversation->users++;
    unlock_table();
    return conversation;
}

static void release(struct conversation *conversation)
{
    lock_table();
    bool is_last = --conversation->users == 0;
    unlock_table();
    if (is_last)
        conversation_free(conversation);
}

MQLONG conversation_check(MQHCONN handle)
{
    struct conversation *conversation = retain(handle);
    if (conversation == NULL)
        return refuse(MQRC_HCONN_ERROR, "connection handle %d is not open in this thread", handle);
    release(conversation);
    return MQRC_NONE;
}

MQLONG conversation_enter(MQHCONN handle, struct conversation **out)
{
    struct conversation *conversation = retain(handle);
    MQLONG reason = MQRC_HCONN_ERROR;
    if (conversation == NULL) {
        refuse(reason, "connection handle %d is not open in this thread", handle);
        return reason;
    }
    if (conversation->sharing != MQCNO_HANDLE_SHARE_NO_BLOCK) {
        pthread_mutex_lock(&conversation->in_call);
    } else if (pthread_mutex_trylock(&conversation->in_call) != 0) {
        release(conversation);
        refuse(MQRC_CALL_IN_PROGRESS, "another thread is using the connection");
        return MQRC_CALL_IN_PROGRESS;
    }
    if (conversation->is_retired) {
        conversation_leave(conversation);
        refuse(reason, "another thread has disconnected");
        return reason;
    }
    *out = conversation;
    return MQRC_NONE;
}

void conversation_leave(struct conversation *conversation)
{
    pthread_mutex_unlock(&conversation->in_call);
    release(conversation);
}

void conversation_retire(struct conversation *conversation)
{
    conversation->is_retired = true;
    lock_table();
    table.slots[(size_t)conversation->handle % MAX_SLOTS] = NULL;
    conversation->users--;
    unlock_table();
}
