#include "security/signature.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/x509.h>

bool signature_suits(const EVP_PKEY *key)
{
    return (EVP_PKEY_is_a(key, "EC") || EVP_PKEY_is_a(key, "RSA")) &&
           EVP_PKEY_get_security_bits(key) >= 112 && EVP_PKEY_get_size(key) <= SIGNATURE_MAX_BYTES;
}

bool signature_make(EVP_PKEY *key, struct span context, const struct rope *content, size_t offset,
                    struct signature *out)
{
    EVP_MD_CTX *digest = EVP_MD_CTX_new();
    bool is_good = digest != NULL &&
                   EVP_DigestSignInit(digest, NULL, EVP_sha256(), NULL, key) == 1 &&
                   EVP_DigestSignUpdate(digest, context.bytes, context.length) == 1;
    for (struct span piece; is_good && (piece = rope_piece(content, offset)).length > 0;
         offset += piece.length)
        is_good = EVP_DigestSignUpdate(digest, piece.bytes, piece.length) == 1;
    out->length = sizeof out->bytes;
    is_good = is_good && EVP_DigestSignFinal(digest, out->bytes, &out->length) == 1;
    EVP_MD_CTX_free(digest);
    ERR_clear_error();
    return is_good;
}

bool signature_holds(const X509 *signer, struct span context, struct span content,
                     struct span signature)
{
    EVP_MD_CTX *digest = EVP_MD_CTX_new();
    EVP_PKEY *key = X509_get0_pubkey(signer);
    bool holds = digest != NULL && key != NULL &&
                 EVP_DigestVerifyInit(digest, NULL, EVP_sha256(), NULL, key) == 1 &&
                 EVP_DigestVerifyUpdate(digest, context.bytes, context.length) == 1 &&
                 EVP_DigestVerifyUpdate(digest, content.bytes, content.length) == 1 &&
                 EVP_DigestVerifyFinal(digest, signature.bytes, signature.length) == 1;
    EVP_MD_CTX_free(digest);
    ERR_clear_error();
    return holds;
}
