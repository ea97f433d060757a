/* vault - folders of keys for protected queues. ann and bob each have the other's certificate. eve
 * has both, and nobody has hers. */
#ifndef TESTS_SUPPORT_DATA_VAULT_H
#define TESTS_SUPPORT_DATA_VAULT_H

#include "tests/support/scenes/venue.h"

#define SIGNED "SIGNALG(SHA256) SIGNER('CN=ann')"
#define ENCRYPTED "ENCALG(AES256) RECIP('CN=bob')"
#define ERROR_QUEUE "SYSTEM.PROTECTION.ERROR.QUEUE"

/* The files are NAME/NAME.key and NAME/NAME.crt. */
void vault_make_keys(void);

/* A venue whose queue A has that policy. Its alias RAW gives the messages as they are stored. */
struct venue vault_start(const char *policy);

/* For this process and the commands that it runs. */
void vault_become(const char *person);
struct queue_handle vault_open(MQHCONN connection, const char *person, const char *queue,
                               MQLONG options);

#endif
