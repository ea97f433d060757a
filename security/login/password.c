#include "security/login/password.h"

#include "security/identity.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

enum { COST = 14, MAX_COST = 17, BLOCK_SIZE = 8 };

static bool derive(struct span password, struct password_hash *hash)
{
    return EVP_PBE_scrypt((const char *)password.bytes, password.length, hash->salt,
                          sizeof hash->salt, UINT64_C(1) << hash->cost, BLOCK_SIZE, 1, 256 * MIB,
                          hash->digest, sizeof hash->digest) == 1;
}

qm_status password_hash_make(struct span password, struct password_hash *out, struct fault *fault)
{
    if (password.length == 0 || password.length > PASSWORD_MAX_BYTES)
        return fault_set(fault, QM_INVALID, "a password must have 1 to %d bytes",
                         PASSWORD_MAX_BYTES);
    out->cost = COST;
    return RAND_bytes(out->salt, sizeof out->salt) == 1 && derive(password, out)
               ? QM_OK
               : fault_from_openssl(fault, QM_IO, "cannot hash the password");
}

bool password_hash_matches(const struct password_hash *hash, struct span password)
{
    struct password_hash trial = *hash;
    trial.cost = QM_MAX(hash->cost, COST);
    return derive(password, &trial) &&
           CRYPTO_memcmp(trial.digest, hash->digest, sizeof trial.digest) == 0 && hash->cost != 0;
}

void password_hash_encode(const struct password_hash *hash, struct writer *out)
{
    write_u8(out, hash->cost);
    write_bytes(out, hash->salt, sizeof hash->salt);
    write_bytes(out, hash->digest, sizeof hash->digest);
}

void password_hash_decode(struct reader *in, struct password_hash *out)
{
    out->cost = read_u8(in);
    read_bytes(in, out->salt, sizeof out->salt);
    read_bytes(in, out->digest, sizeof out->digest);
    in->failed |= out->cost < COST || out->cost > MAX_COST;
}
