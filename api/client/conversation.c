#include "api/client/conversation.h"

#include "api/client/background.h"
#include "api/client/cause.h"
#include "api/client/opened.h"
#include "api/client/property/carriage.h"
#include "api/client/protection/guard.h"
#include "api/client/reconnect/keepsake.h"
#include "api/client/reconnect/reconnection.h"
#include "api/client/remote/pulse.h"
#include "base/text.h"

#include <stdlib.h>
#include <sys/eventfd.h>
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
        struct conversation *conversation = table.slots[slot];
        if (conversation != NULL && line_is_open(&conversation->line)) {
            close(conversation->line.stream.socket);
            conversation->line.stream.socket = -1; /* A callback that forked may yet return. */
        }
        if (conversation != NULL)
            conversation->line.is_final = true;
        table.slots[slot] = NULL;
    }
    unlock_table();
}

static void on_thread_end(void *unused)
{
    (void)unused;
    struct conversation *conversation = NULL;
    for (MQHCONN handle; conversation_of_thread("", &handle) &&
                         conversation_interrupt(handle, &conversation) == MQRC_NONE;) {
        consumers_dismiss(conversation);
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
    line_init(&conversation->line);
    conversation->consumers.bell = -1;
    background_init_condition(&conversation->consumers.changed);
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
    pulse_stop(conversation->pulse);
    line_close(&conversation->line);
    for (struct opened *opened;
         (opened = LIST_POP(&conversation->opened, struct opened, node)) != NULL;)
        opened_remove(opened);
    LIST_EACH (guard, &conversation->guards, struct guard, node)
        guard_free(guard);
    reconnection_free(conversation->reconnection);
    keepsakes_free(&conversation->keepsakes);
    writer_free(&conversation->unsealed);
    writer_free(&conversation->scratch);
    consumers_free(&conversation->consumers);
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

static bool is_held_here(const struct conversation *conversation)
{
    return pthread_equal(atomic_load_explicit(&conversation->holder, memory_order_relaxed),
                         pthread_self());
}

static struct conversation *retain(MQHCONN handle)
{
    size_t slot = (size_t)handle % MAX_SLOTS;
    lock_table();
    struct conversation *conversation = slot < table.count ? table.slots[slot] : NULL;
    if (conversation != NULL &&
        (conversation->handle != handle ||
         (is_private_to(conversation, false) && !is_held_here(conversation))))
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

static void set_holder(struct conversation *conversation, pthread_t thread)
{
    atomic_store_explicit(&conversation->holder, thread, memory_order_relaxed);
}

/* The thread that delivers callbacks may be waiting for a message, and must be told to make way. */
static MQLONG take_turn(struct conversation *conversation)
{
    struct consumers *consumers = &conversation->consumers;
    if (pthread_mutex_trylock(&conversation->in_call) != 0) {
        if (conversation->sharing == MQCNO_HANDLE_SHARE_NO_BLOCK &&
            consumers->state == CONSUMPTION_STOPPED)
            return refuse(MQRC_CALL_IN_PROGRESS, "another thread is using the connection");
        consumers->callers++;
        if (consumers->bell >= 0) {
            eventfd_write(consumers->bell, 1);
            consumers->was_rung = true;
        }
        pthread_mutex_lock(&conversation->in_call);
        consumers->callers--;
    }
    set_holder(conversation, pthread_self());
    return MQRC_NONE;
}

static MQLONG check_not_consuming(const struct conversation *conversation, bool may_interrupt)
{
    if (may_interrupt || conversation->consumers.state != CONSUMING)
        return MQRC_NONE;
    return refuse(MQRC_HCONN_ASYNC_ACTIVE,
                  "callbacks are being delivered; suspend or stop them with MQCTL first");
}

static MQLONG acquire(struct conversation *conversation, bool may_interrupt)
{
    if (is_held_here(conversation)) {
        if (conversation->nested_calls >= conversation->callbacks)
            return refuse(MQRC_CALL_IN_PROGRESS, "this thread is already in a call");
        if (!may_interrupt && conversation->reconnection != NULL &&
            conversation->reconnection->is_busy)
            return refuse(MQRC_CALL_IN_PROGRESS,
                          "only MQSTAT and MQCTL can be called during a reconnection");
        conversation->nested_calls++;
        return MQRC_NONE;
    }
    MQLONG reason = check_not_consuming(conversation, may_interrupt);
    return reason == MQRC_NONE ? take_turn(conversation) : reason;
}

static MQLONG enter(MQHCONN handle, bool may_interrupt, struct conversation **out)
{
    struct conversation *conversation = retain(handle);
    if (conversation == NULL) {
        return refuse(MQRC_HCONN_ERROR, "connection handle %d is not open in this thread", handle);
    }
    MQLONG reason = acquire(conversation, may_interrupt);
    if (reason != MQRC_NONE) {
        release(conversation);
        return reason;
    }
    if (conversation->is_retired)
        reason = refuse(MQRC_HCONN_ERROR, "another thread has disconnected");
    else if (conversation->nested_calls == 0)
        reason = check_not_consuming(conversation, may_interrupt);
    if (reason == MQRC_NONE)
        *out = conversation;
    else
        conversation_leave(conversation);
    return reason;
}

MQLONG conversation_enter(MQHCONN handle, struct conversation **out)
{
    return enter(handle, false, out);
}

MQLONG conversation_interrupt(MQHCONN handle, struct conversation **out)
{
    return enter(handle, true, out);
}

void conversation_leave(struct conversation *conversation)
{
    if (conversation->nested_calls > 0) {
        conversation->nested_calls--;
    } else {
        set_holder(conversation, 0);
        pthread_cond_broadcast(&conversation->consumers.changed);
        pthread_mutex_unlock(&conversation->in_call);
    }
    release(conversation);
}

void conversation_retain(struct conversation *conversation)
{
    lock_table();
    conversation->users++;
    unlock_table();
}

void conversation_enter_retained(struct conversation *conversation)
{
    pthread_mutex_lock(&conversation->in_call);
    set_holder(conversation, pthread_self());
}

void conversation_wait(struct conversation *conversation, int64_t limit_ms)
{
    set_holder(conversation, 0);
    if (limit_ms < 0)
        pthread_cond_wait(&conversation->consumers.changed, &conversation->in_call);
    else
        background_wait(&conversation->consumers.changed, &conversation->in_call, limit_ms);
    set_holder(conversation, pthread_self());
}

void conversation_retire(struct conversation *conversation)
{
    if (conversation->is_retired)
        return;
    conversation->is_retired = true;
    carriage_forget(conversation->handle);
    lock_table();
    table.slots[(size_t)conversation->handle % MAX_SLOTS] = NULL;
    conversation->users--;
    unlock_table();
}
