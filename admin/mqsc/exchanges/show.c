/* DISPLAY EXCHANGE and BINDING, and their part of a dump. */
#include "admin/mqsc/exchanges/commands.h"
#include "admin/mqsc/show/showing.h"
#include "qmgr/client/authority.h"
#include "qmgr/client/open/dynamic.h"
#include "qmgr/exchange/broker.h"
#include "qmgr/exchange/routing/exchange.h"
#include "qmgr/object/catalog.h"

#include <stdlib.h>
#include <string.h>

const char *const exchange_columns[] = {"ALTEXCH",  "AUTODEL", "BINDINGS", "DURABLE",
                                        "INTERNAL", "TYPE",    NULL};
const char *const binding_columns[] = {"ARGS", "KEY", "TOEXCH", "TOQUEUE", NULL};

struct exchange_list {
    const struct exchange **items;
    size_t count, capacity;
};

static int by_name(const void *first, const void *second)
{
    return strcmp((*(const struct exchange *const *)first)->name,
                  (*(const struct exchange *const *)second)->name);
}

/* Those that the client, if there is one, may see. */
static struct exchange_list list_exchanges(const struct qmgr *qmgr, const struct client *client,
                                           const char *pattern)
{
    struct exchange_list list = {0};
    struct map_cursor cursor = {0};
    for (const struct exchange *exchange;
         (exchange = map_next(&qmgr->broker->exchanges->by_name, &cursor)) != NULL;)
        if (exchange->name[0] != '\0' &&
            (pattern[0] == '\0' || name_matches(pattern, exchange->name)) &&
            (client == NULL ||
             authority_allows(client, OBJTYPE_EXCHANGE, exchange->name, RIGHT_DSP)))
            *ARRAY_ADD(&list) = exchange;
    if (list.count > 1)
        qsort(list.items, list.count, sizeof(struct exchange *), by_name);
    return list;
}

static void show_switch(struct showing *showing, const char *name, bool is_on)
{
    show_text(showing, name, ITEM_USUAL, is_on ? "YES" : "NO");
}

static void show_exchange(struct showing *showing, const struct exchange *exchange)
{
    static const char *const types[EXCHANGE_TYPE_COUNT] = {"DIRECT", "FANOUT", "TOPIC", "HEADERS"};
    const struct exchange_spec *spec = &exchange->spec;
    show_text(showing, "EXCHANGE", ITEM_HEADING, exchange->name);
    show_text(showing, "TYPE", ITEM_HEADING, types[spec->type]);
    if (spec->alternate != NULL)
        show_text(showing, "ALTEXCH", ITEM_USUAL, spec->alternate);
    show_switch(showing, "AUTODEL", spec->is_auto_delete);
    show_count(showing, "BINDINGS", ITEM_USUAL, exchange->bindings.count);
    show_switch(showing, "DURABLE", spec->is_durable);
    show_switch(showing, "INTERNAL", spec->is_internal);
    showing_next(showing);
}

static void show_bindings(struct showing *showing, const struct exchange *exchange)
{
    LIST_EACH (binding, &exchange->bindings, struct binding, of_source) {
        const struct binding_spec *spec = &binding->spec;
        show_text(showing, "BINDING", ITEM_HEADING, spec->source);
        show_text(showing, spec->is_to_exchange ? "TOEXCH" : "TOQUEUE", ITEM_HEADING,
                  spec->destination);
        show_text(showing, "KEY", ITEM_USUAL, spec->key);
        show_text(showing, "ARGS", spec->arguments[0] == '\0' ? ITEM_ON_REQUEST : ITEM_USUAL,
                  spec->arguments);
        showing_next(showing);
    }
}

static enum outcome show_each(struct showing showing,
                              void (*show)(struct showing *, const struct exchange *))
{
    struct execution *execution = showing.execution;
    struct exchange_list list =
        list_exchanges(execution->admin->qmgr, execution->client, showing.command->name);
    for (size_t i = 0; i < list.count; i++)
        show(&showing, list.items[i]);
    free(list.items);
    return showing.count > 0 ? OUTCOME_DONE
                             : report_failure(execution, 8147, "%s not found", showing.title);
}

enum outcome run_display_exchanges(struct execution *execution, const struct command *command)
{
    return show_each((struct showing){execution, command, 8633, .title = "exchange"},
                     show_exchange);
}

enum outcome run_display_bindings(struct execution *execution, const struct command *command)
{
    return show_each((struct showing){execution, command, 8096, .title = "binding"}, show_bindings);
}

static bool is_durable(const struct qmgr *qmgr, const struct target *target)
{
    if (target->exchange != NULL)
        return target->exchange->spec.is_durable;
    const struct object *queue = catalog_find(qmgr, FAMILY_QUEUE, target->queue);
    return queue != NULL && !broker_queue_is_transient(queue) && !dynamic_is_temporary(queue);
}

void exchanges_dump(const struct qmgr *qmgr, const char *pattern, struct writer *out)
{
    struct exchange_list list = list_exchanges(qmgr, NULL, pattern);
    for (size_t i = 0; i < list.count; i++) {
        struct span name = span_of_text(list.items[i]->name), value;
        if (table_get(qmgr, EXCHANGE_TABLE, name, &value))
            exchange_format_command(name, value, out);
    }
    for (size_t i = 0; i < list.count; i++)
        LIST_EACH (binding, &list.items[i]->bindings, struct binding, of_source)
            if (binding->source->spec.is_durable && is_durable(qmgr, binding->target))
                binding_format_command(binding->record, span_of(NULL, 0), out);
    free(list.items);
}
