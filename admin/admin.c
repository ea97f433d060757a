#include "admin/admin.h"

#include "admin/mqsc/execute.h"
#include "admin/status.h"
#include "base/log.h"
#include "mta/trust.h"

#include <openssl/x509.h>

static int32_t serve_mqsc(void *admin, struct client *client, struct span request,
                          struct writer *answer)
{
    return mqsc_execute_text(&(struct execution){.admin = admin, .out = answer, .client = client},
                             request);
}

static int32_t serve_status(void *admin, struct client *client, struct span request,
                            struct writer *answer)
{
    (void)client, (void)request;
    status_write_json(admin, answer);
    return OUTCOME_DONE;
}

static int32_t serve_trust(void *context, struct client *client, struct span request,
                           struct writer *answer)
{
    const struct admin *admin = context;
    X509 *certificate = NULL;
    char name[NAME_BYTES];
    struct fault fault;
    qm_status status = certificate_decode(request, &certificate, &fault);
    if (status == QM_OK)
        status = trust_add(admin->qmgr, certificate, name, &fault);
    X509_free(certificate);
    write_format(answer, "%s", status == QM_OK ? name : fault.text);
    if (status == QM_OK)
        log_info(admin->qmgr->name, "%s has made it trust a certificate of %s",
                 client->principal.name, name);
    return status == QM_OK ? OUTCOME_DONE : OUTCOME_FAILED;
}

void admin_offer_services(struct admin *admin)
{
    server_add_service(admin->server, SERVICE_MQSC, serve_mqsc, admin);
    server_add_service(admin->server, SERVICE_STATUS, serve_status, admin);
    server_add_service(admin->server, SERVICE_TRUST, serve_trust, admin);
}
