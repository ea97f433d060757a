/* peer_name - a certificate's distinguished name as text, and the patterns of SSLPEER.
 * A name lists its parts in the certificate's own order: C=GB,O=Acme\, Ltd,OU=Sales,CN=QM1.
 * A pattern lists only the parts that matter, in any order, between commas or semicolons. Where a
 * type repeats, its first part is compared with the name's first, and so on. Case does not count,
 * a value may be in double quotes, and a * at either end of it stands for any text.
 * Threads: any. */
#ifndef SECURITY_PEER_NAME_H
#define SECURITY_PEER_NAME_H

#include "base/status.h"

#include <openssl/types.h>
#include <stdbool.h>

enum { PEER_NAME_BYTES = 1024 + 1 };

/* Both give printable text. With no certificate, or a name that does not fit, they give false and a
 * blank name, which only a blank pattern matches. */
bool peer_name_of_subject(const X509 *certificate, char name[PEER_NAME_BYTES]);
bool peer_name_of_issuer(const X509 *certificate, char name[PEER_NAME_BYTES]);

QM_MUST_USE qm_status peer_name_check_pattern(const char *pattern, struct fault *fault);

/* Adds the parts of the text, which may have no wildcard. */
QM_MUST_USE qm_status peer_name_build(const char *text, X509_NAME *out, struct fault *fault);

/* A blank pattern matches every name, and one that is not valid matches none. */
bool peer_name_matches(const char *pattern, const char *name);

#endif
