/* assets - the files of admin/console/page/, which are compiled into the program. */
#ifndef ADMIN_CONSOLE_ASSETS_H
#define ADMIN_CONSOLE_ASSETS_H

#include "admin/console/request.h"

/* Answers with the file at the request's path; false if there is none. */
bool assets_serve(struct web_request *request);

#endif
