/* handlers - what the routes of the JSON API run. docs/console.md describes each. */
#ifndef ADMIN_CONSOLE_API_HANDLERS_H
#define ADMIN_CONSOLE_API_HANDLERS_H

#include "admin/console/request.h"

web_handler api_status, api_replicas, api_cluster, api_channels, api_connections;
web_handler api_queues, api_queue, api_why;
web_handler api_messages, api_message, api_put;
web_handler api_move, api_retry, api_discard, api_purge;
web_handler api_start_channel, api_stop_channel, api_stop_connection;

#endif
