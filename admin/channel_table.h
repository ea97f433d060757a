/* channel_table - the CLNTCONN channels, as the JSON table that client programs read. */
#ifndef ADMIN_CHANNEL_TABLE_H
#define ADMIN_CHANNEL_TABLE_H

#include "admin/admin.h"

#define SERVICE_CHANNEL_TABLE "ccdt" /* Nothing -> the table, or why not */

service_function channel_table_serve;

#endif
