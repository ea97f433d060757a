/* channel_list - channels, each with its instances taken together. */
#ifndef ADMIN_WATCH_CHANNEL_LIST_H
#define ADMIN_WATCH_CHANNEL_LIST_H

#include "admin/admin.h"
#include "admin/watch/paging.h"

/* One page of those that the viewer may display, by name; NULL sees all. docs/console.md lists the
 * fields. */
json_t *channel_list(const struct admin *admin, const struct client *viewer,
                     const struct paging *paging);

#endif
