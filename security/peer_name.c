#include "security/peer_name.h"

#include "base/bytes.h"
#include "base/text.h"

#include <openssl/x509.h>
#include <string.h>
#include <strings.h>

/* The first row of a type has the word that a name shows. */
static const struct {
    const char *word;
    int type;
} types[] = {
    {"CN", NID_commonName},
    {"OU", NID_organizationalUnitName},
    {"O", NID_organizationName},
    {"L", NID_localityName},
    {"ST", NID_stateOrProvinceName},
    {"SP", NID_stateOrProvinceName},
    {"S", NID_stateOrProvinceName},
    {"C", NID_countryName},
    {"DC", NID_domainComponent},
    {"T", NID_title},
    {"TITLE", NID_title},
    {"STREET", NID_streetAddress},
    {"PC", NID_postalCode},
    {"POSTALCODE", NID_postalCode},
    {"UID", NID_userId},
    {"USERID", NID_userId},
    {"MAIL", NID_pkcs9_emailAddress},
    {"E", NID_pkcs9_emailAddress},
    {"EMAILADDRESS", NID_pkcs9_emailAddress},
    {"DNQ", NID_dnQualifier},
    {"UNSTRUCTUREDNAME", NID_pkcs9_unstructuredName},
    {"UNSTRUCTUREDADDRESS", NID_pkcs9_unstructuredAddress},
};

static void write_type(struct writer *out, const ASN1_OBJECT *type)
{
    for (size_t i = 0; i < QM_COUNT(types); i++)
        if (types[i].type == OBJ_obj2nid(type)) {
            write_format(out, "%s=", types[i].word);
            return;
        }
    char number[128] = "";
    OBJ_obj2txt(number, sizeof number, type, 1);
    write_format(out, "%s=", number);
}

/* The escapes keep a value from posing as further parts, or as a wildcard. */
static void write_value(struct writer *out, const ASN1_STRING *value)
{
    unsigned char *text = NULL;
    int length = ASN1_STRING_to_UTF8(&text, value);
    out->failed |= length < 0;
    for (int i = 0; i < length; i++) {
        bool is_outer_blank = text[i] == ' ' && (i == 0 || i == length - 1);
        if (text[i] < ' ' || text[i] == 0x7F)
            write_format(out, "\\%02X", text[i]);
        else
            write_format(out, "%s%c", strchr(",;\"\\*", text[i]) || is_outer_blank ? "\\" : "",
                         text[i]);
    }
    OPENSSL_free(text);
}

static bool describe(const X509_NAME *parts, char name[PEER_NAME_BYTES])
{
    struct writer text = {0};
    for (int i = 0; parts != NULL && i < X509_NAME_entry_count(parts); i++) {
        const X509_NAME_ENTRY *part = X509_NAME_get_entry(parts, i);
        write_format(&text, "%s", i == 0 ? "" : ",");
        write_type(&text, X509_NAME_ENTRY_get_object(part));
        write_value(&text, X509_NAME_ENTRY_get_data(part));
    }
    bool fits = parts != NULL && !text.failed && text.length < PEER_NAME_BYTES;
    text_copy(name, PEER_NAME_BYTES, fits ? writer_text(&text) : "");
    text_make_printable(name);
    writer_free(&text);
    return fits;
}

bool peer_name_of_subject(const X509 *certificate, char name[PEER_NAME_BYTES])
{
    return describe(certificate == NULL ? NULL : X509_get_subject_name(certificate), name);
}

bool peer_name_of_issuer(const X509 *certificate, char name[PEER_NAME_BYTES])
{
    return describe(certificate == NULL ? NULL : X509_get_issuer_name(certificate), name);
}

struct part {
    size_t row; /* The type's first in the table; past its end if the type is not there. */
    struct span word;
    char value[PEER_NAME_BYTES];
    size_t length;
    bool has_open_start, has_open_end;
};

static size_t row_of(struct span word)
{
    size_t row = 0;
    while (row < QM_COUNT(types) &&
           (strlen(types[row].word) != word.length ||
            strncasecmp(types[row].word, (const char *)word.bytes, word.length) != 0))
        row++;
    while (row > 0 && row < QM_COUNT(types) && types[row - 1].type == types[row].type)
        row--;
    return row;
}

static const char *past_blanks(const char *text)
{
    return text + strspn(text, " ");
}

static bool ends_value(const char *text, bool is_quoted)
{
    return is_quoted ? *text == '"' || *text == '\0' : strchr(",;", *past_blanks(text)) != NULL;
}

/* Takes a backslash and what it escapes: two hexadecimal digits, or one character. */
static const char *read_escape(const char *text, char *out)
{
    char digits[3] = "";
    uint8_t byte;
    TEXT_COPY(digits, text + 1);
    bool is_number = text_to_bytes(digits, &byte, 1);
    *out = (char)(is_number ? byte : text[1]);
    return text + (is_number ? 3 : 2);
}

/* Returns where the value ends. */
static const char *read_value(const char *text, bool is_quoted, struct part *part)
{
    part->length = 0;
    part->has_open_start = *text == '*';
    part->has_open_end = false;
    text += part->has_open_start;
    while (!ends_value(text, is_quoted) && part->length < sizeof part->value) {
        if (*text == '\\' && text[1] != '\0')
            text = read_escape(text, &part->value[part->length++]);
        else if (*text == '*' && ends_value(text + 1, is_quoted))
            part->has_open_end = true, text++;
        else
            part->value[part->length++] = *text++;
    }
    return text;
}

/* Returns where the next part starts, or NULL if this one is malformed. */
static const char *read_part(const char *text, struct part *part)
{
    part->word = span_of(text, strcspn(text, " =,;"));
    part->row = row_of(part->word);
    text = past_blanks(text + part->word.length);
    if (*text != '=')
        return NULL;
    text = past_blanks(text + 1);
    bool is_quoted = *text == '"';
    text = read_value(text + is_quoted, is_quoted, part);
    if (is_quoted && *text != '"')
        return NULL;
    text = past_blanks(text + is_quoted);
    if (*text == '\0')
        return text;
    return *text == ',' || *text == ';' ? past_blanks(text + 1) : NULL;
}

qm_status peer_name_check_pattern(const char *pattern, struct fault *fault)
{
    if (strlen(pattern) >= PEER_NAME_BYTES)
        return fault_set(fault, QM_TOO_BIG, "a distinguished name may have at most %d bytes",
                         PEER_NAME_BYTES - 1);
    struct part part;
    for (const char *text = past_blanks(pattern), *next; *text != '\0'; text = next) {
        if ((next = read_part(text, &part)) == NULL)
            return fault_set(fault, QM_INVALID,
                             "'%.60s' is not part of a distinguished name, such as CN=QM1,O=Acme",
                             text);
        if (part.row == QM_COUNT(types))
            return fault_set(fault, QM_INVALID,
                             "a distinguished name cannot be matched by '%.*s'; use CN, OU, O, L, "
                             "ST, C, DC, T, STREET, PC, UID, MAIL or DNQ",
                             (int)QM_MIN(part.word.length, 60), part.word.bytes);
    }
    return QM_OK;
}

qm_status peer_name_build(const char *text, X509_NAME *out, struct fault *fault)
{
    qm_status status = peer_name_check_pattern(text, fault);
    struct part part;
    for (text = past_blanks(text); status == QM_OK && *text != '\0';) {
        text = read_part(text, &part);
        if (text == NULL || part.has_open_start || part.has_open_end ||
            !X509_NAME_add_entry_by_NID(out, types[part.row].type, MBSTRING_UTF8,
                                        (const unsigned char *)part.value, (int)part.length, -1, 0))
            return fault_set(fault, QM_INVALID, "a certificate cannot have that value of %s",
                             types[part.row].word);
    }
    return status;
}

/* Not the C library's, which would follow the locale of the program that links this. */
static bool is_same_text(const char *first, const char *second, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        int folded = first[i] | ' ';
        if (first[i] != second[i] && (folded < 'a' || folded > 'z' || folded != (second[i] | ' ')))
            return false;
    }
    return true;
}

static bool value_matches(const struct part *wanted, const struct part *found)
{
    for (size_t start = 0; start + wanted->length <= found->length; start++)
        if ((start == 0 || wanted->has_open_start) &&
            (start + wanted->length == found->length || wanted->has_open_end) &&
            is_same_text(wanted->value, found->value + start, wanted->length))
            return true;
    return false;
}

static bool has_part(const char *name, const struct part *wanted, size_t skipped)
{
    struct part found;
    for (name = past_blanks(name); *name != '\0' && (name = read_part(name, &found)) != NULL;)
        if (found.row == wanted->row && skipped-- == 0)
            return value_matches(wanted, &found);
    return false;
}

bool peer_name_matches(const char *pattern, const char *name)
{
    size_t seen[QM_COUNT(types)] = {0};
    struct part wanted;
    for (pattern = past_blanks(pattern); *pattern != '\0';)
        if ((pattern = read_part(pattern, &wanted)) == NULL || wanted.row == QM_COUNT(types) ||
            !has_part(name, &wanted, seen[wanted.row]++))
            return false;
    return true;
}
