/* depiction - a message as the console shows it. What is long is cut short, and says so. */
#ifndef ADMIN_CONSOLE_API_DEPICTION_H
#define ADMIN_CONSOLE_API_DEPICTION_H

#include "base/json.h"
#include "qmgr/client/get/delivery.h"

/* For a list: the descriptor, the start of the text, and what a dead-letter header says. */
json_t *depict_briefly(const struct delivery *delivery);

/* With its properties, headers and data as well. */
json_t *depict_fully(const struct delivery *delivery);

#endif
