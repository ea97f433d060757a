/* admin - what administrators ask of a running queue manager, offered as the server's services. */
#ifndef ADMIN_ADMIN_H
#define ADMIN_ADMIN_H

#include "mta/mta.h"
#include "qmgr/server/server.h"

#define SERVICE_MQSC "mqsc"                 /* One command -> its output */
#define SERVICE_MQSC_JSON "mqsc-json"       /* The same, as mqsc_execute_as_json() gives it */
#define SERVICE_DEFINITIONS "definitions"   /* Several, as spans -> each one's outcome and output */
#define SERVICE_STATUS "status"             /* -> JSON */
#define SERVICE_CERTIFICATES "certificates" /* As admin/certificates.h says */
#define SERVICE_WHY "why"                   /* A name -> what holds its messages up */
#define SERVICE_RUN "run"                   /* A monitor's program_run -> nothing */

enum { MAX_DEFINITIONS = 256 }; /* In one request, so that programs are not kept waiting. */

enum outcome { OUTCOME_DONE, OUTCOME_FAILED, OUTCOME_BAD_SYNTAX, OUTCOME_LATER = SERVICE_LATER };

struct admin {
    struct qmgr *qmgr;
    struct mta *mta;
    struct cluster *cluster;
    struct server *server;
    struct programs *programs;
    struct console *console; /* NULL if there is none. */
};

void admin_offer_services(struct admin *admin);

#endif
