#include "admin/lodger.h"

#include "base/log.h"
#include "mta/listener.h"
#include "wire/tcp.h"

#include <stdio.h>

static void name_for(const struct client *client, char name[NAME_BYTES])
{
    snprintf(name, NAME_BYTES, "runmqlsr-%llu", (unsigned long long)client->origin.connection_id);
}

static void on_close(void *mta, const struct client *client)
{
    char name[NAME_BYTES];
    name_for(client, name);
    log_info(name, "no longer listening on %s", listener_address(mta, name));
    listener_stop(mta, name);
}

int32_t lodger_serve(void *context, struct client *client, struct span request,
                     struct writer *answer)
{
    struct mta *mta = ((struct admin *)context)->mta;
    char name[NAME_BYTES];
    name_for(client, name);
    struct object *definition = object_new(KIND_LISTENER, name);
    struct reader in = reader_of(request);
    struct endpoint endpoint;
    object_set_number(definition, ATTR_PORT, read_u16(&in));
    object_set_number(definition, ATTR_BACKLOG, (MQLONG)(read_u32(&in) & INT32_MAX));
    READ_TEXT(&in, endpoint.host);
    object_set_text(definition, ATTR_IPADDR, endpoint.host);
    struct fault fault;
    qm_status status = read_finished(&in) ? listener_start(mta, definition, &fault)
                                          : fault_set(&fault, QM_MALFORMED, "that is no address");
    object_free(definition);
    write_format(answer, "%s", status == QM_OK ? listener_address(mta, name) : fault.text);
    if (status != QM_OK)
        return OUTCOME_FAILED;
    client->on_close = on_close;
    client->on_close_context = mta;
    return OUTCOME_DONE;
}
