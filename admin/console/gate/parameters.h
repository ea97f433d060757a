/* parameters - reads those of a request: a GET's query, or a POST's JSON object. */
#ifndef ADMIN_CONSOLE_GATE_PARAMETERS_H
#define ADMIN_CONSOLE_GATE_PARAMETERS_H

#include "admin/console/request.h"

/* Gives false, having refused the request, unless its route knows each, and each has its type. */
QM_MUST_USE bool parameters_read(struct web_request *request);

#endif
