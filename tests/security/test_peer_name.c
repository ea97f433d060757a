#include "security/peer_name.h"
#include "tests/support/test.h"

#include <openssl/x509.h>
#include <string.h>

#define NAME "C=GB,ST=Kent,O=Acme\\, Ltd,OU=Sales,OU=North,2.5.4.5=7,CN=QM1"

static const struct {
    const char *pattern;
    bool matches;
} cases[] = {
    {"", true},
    {"CN=QM1", true},
    {"cn = qm1 ; C=GB", true},
    {"SP=Kent", true},
    {"CN=QM", false},
    {"CN=QM11", false},
    {"CN=QM*", true},
    {"CN=*1", true},
    {"CN=*M*", true},
    {"CN=*", true},
    {"CN=*M", false},
    {"CN=Q*1", false},
    {"CN=QM\\*", false},
    {"L=*", false},
    {"CN=QM1,C=FR", false},
    {"O=\"Acme, Ltd\"", true},
    {"O=Acme\\2C Ltd", true},
    {"O=\"Acme*\"", true},
    {"O=Acme", false},
    {"OU=Sales", true},
    {"OU=North", false},
    {"OU=*,OU=North", true},
    {"OU=North,OU=Sales", false},
    {"OU=*,OU=*,OU=*", false},
    {"QM1", false},
    {"2.5.4.5=7", false},
};

TEST_EACH(a_pattern_matches_by_its_parts, cases)
{
    ck_assert_msg(peer_name_matches(cases[_i].pattern, NAME) == cases[_i].matches, "%s",
                  cases[_i].pattern);
}

static const struct {
    const char *pattern, *complaint;
} mistakes[] = {
    {"QM1", "'QM1' is not part"},      {"O=Acme, Ltd", "'Ltd' is not part"},
    {"CN=\"QM1", "is not part"},       {"CN=\"QM\"1", "is not part"},
    {"CN=QM1,,O=Acme", "is not part"}, {"SERIALNUMBER=01", "by 'SERIALNUMBER'"},
};

TEST_EACH(a_bad_pattern_is_explained, mistakes)
{
    struct fault fault;
    ck_assert_int_eq(peer_name_check_pattern(mistakes[_i].pattern, &fault), QM_INVALID);
    ck_assert_msg(strstr(fault.text, mistakes[_i].complaint), "%s", fault.text);
}

static void add(X509 *certificate, const char *type, const char *value, size_t length)
{
    ck_assert(X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), type,
                                         V_ASN1_UTF8STRING, (const unsigned char *)value,
                                         (int)length, -1, 0));
}

TEST(a_value_cannot_pose_as_other_parts)
{
    static const char posing[] = "x,CN=boss\0\n*";
    char name[PEER_NAME_BYTES];
    struct fault fault;
    X509 *certificate = X509_new();
    add(certificate, "O", posing, sizeof posing - 1);
    add(certificate, "CN", " Zoë", strlen(" Zoë"));
    ck_assert(peer_name_of_subject(certificate, name));
    ck_assert_str_eq(name, "O=x\\,CN=boss\\00\\0A\\*,CN=\\ Zoë");
    ck_assert(!peer_name_matches("CN=boss*", name));
    ck_assert(!peer_name_matches("O=*boss", name));
    ck_assert_int_eq(peer_name_check_pattern(name, &fault), QM_OK);
    ck_assert(peer_name_matches(name, name));
    X509_free(certificate);
}

TEST(a_name_that_is_missing_or_too_long_matches_no_pattern)
{
    char name[PEER_NAME_BYTES], value[PEER_NAME_BYTES];
    X509 *certificate = X509_new();
    add(certificate, "CN", "QM1", 3);
    add(certificate, "O", memset(value, 'x', sizeof value), sizeof value);
    ck_assert(!peer_name_of_subject(certificate, name));
    ck_assert(!peer_name_matches("CN=*", name));
    ck_assert(!peer_name_of_issuer(NULL, name));
    ck_assert_str_eq(name, "");
    X509_free(certificate);
}
