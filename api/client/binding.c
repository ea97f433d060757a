#include "api/client/binding.h"

#include "api/client/cause.h"
#include "wire/home.h"

#include <stdlib.h>

#ifdef FERRY_CLIENT_LIBRARY
static const bool prefers_client = true;
#else
static const bool prefers_client = false;
#endif

static MQLONG open_local(const char *qmgr_name, struct stream *out)
{
    struct abode abode;
    struct fault fault;
    qm_status status = home_find(qmgr_name, &abode, &fault);
    if (status != QM_OK)
        return refuse(status == QM_NOT_AUTHORIZED ? MQRC_NOT_AUTHORIZED : MQRC_Q_MGR_NAME_ERROR,
                      "%s", fault.text);
    status = home_connect(abode.folder, &out->socket, &fault);
    if (status == QM_OK)
        return MQRC_NONE;
    if (status == QM_NOT_FOUND)
        return refuse(MQRC_Q_MGR_NOT_AVAILABLE, "queue manager %s is not running", abode.name);
    return refuse(status == QM_NOT_AUTHORIZED ? MQRC_NOT_AUTHORIZED : MQRC_Q_MGR_NOT_AVAILABLE,
                  "%s", fault.text);
}

MQLONG binding_open(const char *qmgr_name, const MQCNO *options, struct stream *out)
{
    bool names_a_channel = options->ClientConnPtr != NULL || options->ClientConnOffset != 0 ||
                           secure_getenv("MQSERVER") != NULL;
    if ((options->Options & MQCNO_CLIENT_BINDING) || (prefers_client && names_a_channel))
        return refuse(MQRC_FUNCTION_NOT_SUPPORTED, "client channels are not supported yet");
    return open_local(qmgr_name, out);
}
