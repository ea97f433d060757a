#include "tests/support/data/vault.h"

#include "tests/support/data/certifier.h"

#include <stdlib.h>

void vault_make_keys(void)
{
    output_of("for n in ann bob eve; do mkdir $n && openssl req -x509 -nodes " EC_KEY_OPTIONS
              " -subj /O=Acme/CN=$n -keyout $n/$n.key -out $n/$n.crt || exit; done");
    output_of("cp ann/ann.crt bob/bob.crt eve && cp ann/ann.crt bob && cp bob/bob.crt ann");
}

struct venue vault_start(const char *policy)
{
    vault_make_keys();
    return venue_start(
        format("SET POLICY(A) %s\nDEFINE QALIAS(RAW) TARGET(A)\nSET POLICY(RAW)\n", policy));
}

void vault_become(const char *person)
{
    setenv("FERRY_KEYS", format("%s/%s", test_dir(), person), 1);
}

struct queue_handle vault_open(MQHCONN connection, const char *person, const char *queue,
                               MQLONG options)
{
    vault_become(person);
    return mq_open(connection, queue, options);
}
