#include "security/protection/envelope.h"

#include "security/signature.h"

#include <openssl/cms.h>
#include <openssl/err.h>
#include <openssl/rsa.h>

enum { DER_SEQUENCE = 0x30 };

static BIO *open_bytes(const struct writer *bytes)
{
    return bytes->failed ? NULL : BIO_new_mem_buf(bytes->bytes, (int)bytes->length);
}

/* Fills the envelope with the bytes, which it then replaces. */
static bool finish(CMS_ContentInfo *envelope, struct writer *bytes)
{
    BIO *content = open_bytes(bytes);
    bool is_filled = content != NULL && CMS_set_detached(envelope, 0) &&
                     CMS_final(envelope, content, NULL, CMS_BINARY);
    BIO_free(content);
    int length = is_filled ? i2d_CMS_ContentInfo(envelope, NULL) : 0;
    bytes->length = 0;
    uint8_t *room = length <= 0 ? NULL : write_room(bytes, (size_t)length);
    if (room == NULL || i2d_CMS_ContentInfo(envelope, &room) != length)
        return false;
    bytes->length = (size_t)length;
    return true;
}

static qm_status sign(unsigned digest_bits, const struct protection_keys *keys,
                      struct writer *bytes, struct fault *fault)
{
    const struct identity *own = &keys->own;
    if (own->key == NULL)
        return fault_set(fault, QM_INVALID, "there is no private key to sign with");
    if (!signature_suits(own->key))
        return fault_set(fault, QM_INVALID, "the key must be " SIGNATURE_KEY_KINDS);
    qm_status status = protection_keys_judge(keys, own->certificate, NULL, fault);
    if (status != QM_OK)
        return status;
    const EVP_MD *digest = digest_bits <= 256   ? EVP_sha256()
                           : digest_bits <= 384 ? EVP_sha384()
                                                : EVP_sha512();
    unsigned flags = CMS_BINARY | CMS_PARTIAL | CMS_NOSMIMECAP;
    CMS_ContentInfo *envelope = CMS_sign(NULL, NULL, own->chain, NULL, flags);
    if (envelope == NULL || !CMS_add1_signer(envelope, own->certificate, own->key, digest, flags) ||
        !finish(envelope, bytes))
        status = fault_from_openssl(fault, QM_INVALID, "cannot sign");
    CMS_ContentInfo_free(envelope);
    return status;
}

static qm_status add_recipient(CMS_ContentInfo *envelope, X509 *certificate, const char *name,
                               struct fault *fault)
{
    const EVP_PKEY *key = X509_get0_pubkey(certificate);
    if (key == NULL || !signature_suits(key))
        return fault_set(fault, QM_INVALID, "the key of %.200s must be " SIGNATURE_KEY_KINDS, name);
    bool is_rsa = EVP_PKEY_is_a(key, "RSA");
    CMS_RecipientInfo *recipient = CMS_add1_recipient_cert(envelope, certificate, CMS_KEY_PARAM);
    EVP_PKEY_CTX *method = recipient == NULL ? NULL : CMS_RecipientInfo_get0_pkey_ctx(recipient);
    if (method == NULL || (is_rsa ? EVP_PKEY_CTX_set_rsa_padding(method, RSA_PKCS1_OAEP_PADDING)
                                  : EVP_PKEY_CTX_set_ecdh_kdf_md(method, EVP_sha256())) <= 0)
        return fault_from_openssl(fault, QM_INVALID, "cannot encrypt for a recipient");
    return QM_OK;
}

/* Each good certificate that matches is added, so that a recipient can change keys. */
static qm_status add_matching(CMS_ContentInfo *envelope, const struct protection_keys *keys,
                              const char *pattern, struct fault *fault)
{
    bool has_any = false;
    fault_set(fault, QM_NOT_FOUND, "there is no certificate for RECIP('%.200s')", pattern);
    for (int i = 0; i < sk_X509_num(keys->people->certificates); i++) {
        X509 *certificate = sk_X509_value(keys->people->certificates, i);
        char name[PEER_NAME_BYTES];
        if (!peer_name_of_subject(certificate, name) || !peer_name_matches(pattern, name) ||
            protection_keys_judge(keys, certificate, NULL, fault) != QM_OK)
            continue;
        qm_status status = add_recipient(envelope, certificate, name, fault);
        if (status != QM_OK)
            return status;
        has_any = true;
    }
    return has_any ? QM_OK : QM_NOT_FOUND;
}

static qm_status encrypt(const struct protection_policy *policy, const struct protection_keys *keys,
                         struct writer *bytes, struct fault *fault)
{
    CMS_ContentInfo *envelope = CMS_AuthEnvelopedData_create(
        policy->cipher_bits <= 128 ? EVP_aes_128_gcm() : EVP_aes_256_gcm());
    qm_status status =
        envelope == NULL ? fault_from_openssl(fault, QM_INVALID, "cannot encrypt") : QM_OK;
    char pattern[PEER_NAME_BYTES];
    for (struct reader list = reader_of(policy->recipients);
         status == QM_OK && protection_next_pattern(&list, pattern);)
        status = add_matching(envelope, keys, pattern, fault);
    if (status == QM_OK && !finish(envelope, bytes))
        status = fault_from_openssl(fault, QM_INVALID, "cannot encrypt");
    CMS_ContentInfo_free(envelope);
    return status;
}

qm_status envelope_seal(const struct protection_policy *policy, const struct protection_keys *keys,
                        struct writer *bytes, struct fault *fault)
{
    qm_status status =
        policy->digest_bits == 0 ? QM_OK : sign(policy->digest_bits, keys, bytes, fault);
    if (status == QM_OK && policy->cipher_bits > 0)
        status = encrypt(policy, keys, bytes, fault);
    ERR_clear_error();
    return bytes->failed ? fault_set(fault, QM_NO_MEMORY, "out of memory") : status;
}

/* NULL unless the bytes are one whole envelope. */
static CMS_ContentInfo *parse(struct span bytes)
{
    const uint8_t *next = bytes.bytes;
    CMS_ContentInfo *envelope =
        bytes.length == 0 ? NULL : d2i_CMS_ContentInfo(NULL, &next, (long)bytes.length);
    if (envelope != NULL && next == bytes.bytes + bytes.length)
        return envelope;
    CMS_ContentInfo_free(envelope);
    ERR_clear_error();
    return NULL;
}

static bool has_type(const CMS_ContentInfo *envelope, int type)
{
    return envelope != NULL && OBJ_obj2nid(CMS_get0_type(envelope)) == type;
}

bool envelope_suits(const struct protection_policy *policy, struct span bytes)
{
    CMS_ContentInfo *envelope = parse(bytes);
    bool suits = has_type(envelope, NID_id_smime_ct_authEnvelopedData) ||
                 (policy->cipher_bits == 0 && has_type(envelope, NID_pkcs7_signed));
    CMS_ContentInfo_free(envelope);
    return suits;
}

static void replace_from(BIO *memory, struct writer *bytes)
{
    char *content = NULL;
    long length = BIO_get_mem_data(memory, &content);
    bytes->length = 0;
    write_bytes(bytes, content, (size_t)length);
}

static qm_status decrypt(CMS_ContentInfo *envelope, const struct keyring *people, BIO *out,
                         struct fault *fault)
{
    for (int i = 0; i < sk_X509_num(people->certificates); i++) {
        X509 *certificate = sk_X509_value(people->certificates, i);
        EVP_PKEY *key = keyring_key_of(people, certificate);
        if (key == NULL || !CMS_decrypt_set1_pkey(envelope, key, certificate))
            continue;
        return CMS_decrypt(envelope, NULL, NULL, NULL, out, CMS_BINARY)
                   ? QM_OK
                   : fault_set(fault, QM_DAMAGED, "it cannot be decrypted, so it has been altered");
    }
    return fault_set(fault, QM_NOT_AUTHORIZED,
                     "it was not encrypted for any key that this program has");
}

static qm_status judge_signer(const struct protection_policy *policy,
                              const struct protection_keys *keys, CMS_ContentInfo *envelope,
                              struct fault *fault)
{
    X509 *signer = NULL;
    X509_ALGOR *algorithm = NULL;
    CMS_SignerInfo_get0_algs(sk_CMS_SignerInfo_value(CMS_get0_SignerInfos(envelope), 0), NULL,
                             &signer, &algorithm, NULL);
    const EVP_MD *digest = EVP_get_digestbyobj(algorithm->algorithm);
    if (digest == NULL || EVP_MD_get_size(digest) * 8 < (int)policy->digest_bits)
        return fault_set(fault, QM_NOT_AUTHORIZED, "its signature is weaker than SIGNALG(SHA%u)",
                         policy->digest_bits);
    STACK_OF(X509) *chain = CMS_get1_certs(envelope);
    qm_status status = protection_keys_judge(keys, signer, chain, fault);
    sk_X509_pop_free(chain, X509_free);
    if (status != QM_OK || policy->signers.length == 0)
        return status;
    char name[PEER_NAME_BYTES], pattern[PEER_NAME_BYTES];
    peer_name_of_subject(signer, name);
    for (struct reader list = reader_of(policy->signers); protection_next_pattern(&list, pattern);)
        if (peer_name_matches(pattern, name))
            return QM_OK;
    return fault_set(fault, QM_NOT_AUTHORIZED, "it was signed by %.200s, who is no SIGNER", name);
}

static qm_status verify(const struct protection_policy *policy, const struct protection_keys *keys,
                        CMS_ContentInfo *envelope, BIO *out, struct fault *fault)
{
    if (!has_type(envelope, NID_pkcs7_signed) ||
        sk_CMS_SignerInfo_num(CMS_get0_SignerInfos(envelope)) != 1)
        return fault_set(fault, QM_MALFORMED, "it is damaged, or not protected as ferry does it");
    if (!CMS_verify(envelope, NULL, NULL, NULL, out, CMS_BINARY | CMS_NO_SIGNER_CERT_VERIFY))
        return fault_set(fault, QM_DAMAGED, "its signature does not hold, so it has been altered");
    return policy->digest_bits == 0 ? QM_OK : judge_signer(policy, keys, envelope, fault);
}

qm_status envelope_open(const struct protection_policy *policy, const struct protection_keys *keys,
                        struct writer *bytes, struct fault *fault)
{
    BIO *out = BIO_new(BIO_s_mem());
    CMS_ContentInfo *envelope = parse(writer_span(bytes));
    qm_status status = out == NULL ? QM_NO_MEMORY : QM_OK;
    bool is_signed = !has_type(envelope, NID_id_smime_ct_authEnvelopedData);
    if (status == QM_OK && is_signed && envelope != NULL && policy->cipher_bits > 0)
        status = fault_set(fault, QM_NOT_AUTHORIZED, "it is not encrypted with AES-GCM");
    if (status == QM_OK && !is_signed &&
        (status = decrypt(envelope, keys->people, out, fault)) == QM_OK) {
        replace_from(out, bytes);
        BIO_reset(out);
        CMS_ContentInfo_free(envelope);
        is_signed = bytes->length > 0 && bytes->bytes[0] == DER_SEQUENCE;
        envelope = is_signed ? parse(writer_span(bytes)) : NULL;
    }
    if (status == QM_OK && !is_signed && policy->digest_bits > 0)
        status = fault_set(fault, QM_NOT_AUTHORIZED, "it is not signed");
    if (status == QM_OK && is_signed &&
        (status = verify(policy, keys, envelope, out, fault)) == QM_OK)
        replace_from(out, bytes);
    CMS_ContentInfo_free(envelope);
    BIO_free(out);
    ERR_clear_error();
    return out == NULL || bytes->failed ? fault_set(fault, QM_NO_MEMORY, "out of memory") : status;
}
