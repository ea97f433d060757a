/* certifier - certificate authorities made with the openssl command, in the test's folder.
 * Whatever is called NAME has the files NAME.key and NAME.crt, and an authority NAME.crl too. */
#ifndef TESTS_SUPPORT_DATA_CERTIFIER_H
#define TESTS_SUPPORT_DATA_CERTIFIER_H

#include "tests/support/shell.h"

/* Options for `openssl ca`. */
#define FOR_A_YEAR "-days 365"
#define LONG_EXPIRED "-startdate 20200101000000Z -enddate 20210101000000Z"
#define AS_AUTHORITY FOR_A_YEAR " -extensions authority"

#define EC_KEY_OPTIONS "-newkey ec -pkeyopt ec_paramgen_curve:P-256"

void certifier_new(const char *authority);

/* A subject is written as for openssl: /O=Acme/CN=SHOP. */
void certifier_issue(const char *authority, const char *name, const char *subject,
                     const char *options);

/* Makes NAME.crt from NAME.csr. */
void certifier_sign(const char *authority, const char *name, const char *options);
void certifier_revoke(const char *authority, const char *name);
void certifier_write_list(const char *authority, const char *options);

#endif
