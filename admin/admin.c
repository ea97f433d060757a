#include "admin/admin.h"

#include "admin/authority/explanation.h"
#include "admin/authority/user_service.h"
#include "admin/certificates.h"
#include "admin/channel_table.h"
#include "admin/cluster/overview.h"
#include "admin/dump/snapshot.h"
#include "admin/lodger.h"
#include "admin/mqsc/execute.h"
#include "admin/status.h"
#include "admin/trials.h"
#include "admin/watch/top.h"
#include "admin/why/why.h"

static int32_t serve_mqsc(void *admin, struct client *client, struct span request,
                          struct writer *answer)
{
    return mqsc_execute_text(&(struct execution){.admin = admin, .out = answer, .client = client},
                             request);
}

static int32_t serve_mqsc_json(void *admin, struct client *client, struct span request,
                               struct writer *answer)
{
    enum outcome outcome;
    json_write(mqsc_execute_as_json(admin, client, request, &outcome), JSON_COMPACT, answer);
    return outcome;
}

static int32_t serve_definitions(void *admin, struct client *client, struct span request,
                                 struct writer *answer)
{
    struct writer out = {0};
    struct execution execution = {
        .admin = admin, .out = &out, .client = client, .only_defines = true};
    struct reader in = reader_of(request);
    for (size_t count = 0; count < MAX_DEFINITIONS && in.left > 0 && !in.failed; count++) {
        out.length = 0;
        write_signed(answer, mqsc_execute_text(&execution, read_span(&in)));
        write_span(answer, writer_span(&out));
    }
    writer_free(&out);
    return read_finished(&in) ? OUTCOME_DONE : OUTCOME_FAILED;
}

static int32_t serve_status(void *admin, struct client *client, struct span request,
                            struct writer *answer)
{
    (void)client, (void)request;
    status_write_json(admin, answer);
    return OUTCOME_DONE;
}

void admin_offer_services(struct admin *admin)
{
    server_add_service(admin->server, SERVICE_LISTEN, lodger_serve, admin);
    server_add_service(admin->server, SERVICE_SNAPSHOT, snapshot_serve, admin);
    server_add_open_service(admin->server, SERVICE_MQSC, serve_mqsc, admin);
    server_add_open_service(admin->server, SERVICE_DEFINITIONS, serve_definitions, admin);
    server_add_open_service(admin->server, SERVICE_MQSC_JSON, serve_mqsc_json, admin);
    server_add_open_service(admin->server, SERVICE_TOP, top_serve, admin);
    server_add_service(admin->server, SERVICE_USER, serve_user, admin);
    server_add_service(admin->server, SERVICE_WHY_USER, explanation_serve, admin);
    server_add_service(admin->server, SERVICE_STATUS, serve_status, admin);
    server_add_service(admin->server, SERVICE_CLUSTER, cluster_overview_serve, admin);
    server_add_service(admin->server, SERVICE_CERTIFICATES, certificates_serve, admin);
    server_add_service(admin->server, SERVICE_CHANNEL_TABLE, channel_table_serve, admin);
    server_add_service(admin->server, SERVICE_WHY, why_serve, admin);
    server_add_service(admin->server, SERVICE_TRIAL, trials_serve, admin);
}
