#include "message/property/naming.h"

#include "base/unicode.h"
#include "message/property/spans.h"

struct synonym {
    const char *shown, *canonical;
    MQLONG type;
    bool is_settable;
};

static const struct synonym synonyms[] = {
    {"JMSCorrelationID", "jms.Cid", MQTYPE_STRING, true},
    {"JMSDeliveryMode", "jms.Dlv", MQTYPE_INT32, false},
    {"JMSDestination", "jms.Dst", MQTYPE_STRING, false},
    {"JMSExpiration", "jms.Exp", MQTYPE_INT64, false},
    {"JMSPriority", "jms.Pri", MQTYPE_INT32, false},
    {"JMSReplyTo", "jms.Rto", MQTYPE_STRING, true},
    {"JMSTimestamp", "jms.Tms", MQTYPE_INT64, false},
    {"JMSType", "mcd.Type", MQTYPE_STRING, true},
    {"JMSXGroupID", "jms.Gid", MQTYPE_STRING, true},
    {"JMSXGroupSeq", "jms.Seq", MQTYPE_INT32, true},
    {"MQTopicString", "mqps.Top", MQTYPE_STRING, true},
    {"MQSubUserData", "mqps.Sud", MQTYPE_STRING, true},
    {"MQIsRetained", "mqps.Ret", MQTYPE_STRING, true},
    {"MQPubOptions", "mqps.Pub", MQTYPE_STRING, true},
    {"MQPubLevel", "mqps.Pbl", MQTYPE_STRING, true},
    {"MQPubTime", "mqpse.Pts", MQTYPE_STRING, true},
    {"MQPubSeqNum", "mqpse.Seq", MQTYPE_STRING, true},
    {"MQPubStrIntData", "mqpse.Sid", MQTYPE_STRING, true},
    {"MQPubFormat", "mqpse.Pfmt", MQTYPE_STRING, true},
};

/* The first letter spares most names the search. */
static const struct synonym *find_shown(struct span name)
{
    if (span_at(name, 0) != 'J' && span_at(name, 0) != 'M')
        return NULL;
    for (size_t i = 0; i < QM_COUNT(synonyms); i++)
        if (span_is(name, synonyms[i].shown))
            return &synonyms[i];
    return NULL;
}

static const struct synonym *find_canonical(struct span name)
{
    if (span_at(name, 0) != 'j' && span_at(name, 0) != 'm')
        return NULL;
    for (size_t i = 0; i < QM_COUNT(synonyms); i++)
        if (span_is(name, synonyms[i].canonical))
            return &synonyms[i];
    return NULL;
}

static bool has_dot(struct span name)
{
    return span_until(name, '.').length < name.length;
}

struct span naming_canonical(struct span name)
{
    struct span path = name;
    if (span_take(&path, "usr."))
        return path.length == 0 || has_dot(path) || find_shown(path) != NULL ? name : path;
    const struct synonym *synonym = find_shown(name);
    return synonym == NULL ? name : span_of_text(synonym->canonical);
}

struct span naming_shown(struct span name)
{
    const struct synonym *synonym = find_canonical(name);
    return synonym == NULL ? name : span_of_text(synonym->shown);
}

struct place naming_place(struct span name)
{
    struct span folder = span_until(name, '.');
    if (folder.length == name.length)
        return (struct place){span_of_text("usr"), name};
    return (struct place){folder, span_after(name, folder.length + 1)};
}

MQLONG naming_implied_type(struct span name)
{
    const struct synonym *synonym = find_canonical(name);
    return synonym == NULL ? MQTYPE_STRING : synonym->type;
}

static bool holds(struct span group, struct span path)
{
    return span_at(path, group.length) == '.' && span_begins(path, group);
}

bool naming_conflicts(struct span first, struct span second)
{
    struct place one = naming_place(first), other = naming_place(second);
    return (holds(one.path, other.path) || holds(other.path, one.path)) &&
           span_equal(one.folder, other.folder);
}

static bool is_wildcard(struct span pattern)
{
    return span_at(pattern, pattern.length - 1) == '%';
}

bool naming_matches(struct span pattern, struct span name)
{
    if (!is_wildcard(pattern))
        return span_equal(naming_canonical(pattern), name);
    pattern.length--;
    if (span_begins(name, pattern) || span_begins(naming_shown(name), pattern))
        return true;
    return !has_dot(name) && span_take(&pattern, "usr.") && span_begins(name, pattern);
}

bool naming_allows(uint8_t byte)
{
    return (byte_lower(byte) >= 'a' && byte_lower(byte) <= 'z') || byte_is_digit(byte) ||
           byte == '_' || byte == '$' || byte == '.' || byte >= 0x80;
}

static const char *spelling_objection(struct span name)
{
    uint32_t previous = '.', character;
    if (byte_is_digit(span_at(name, 0)))
        return "it starts with a digit";
    for (struct reader in = reader_of(name); in.left > 0; previous = character) {
        if (!utf8_read(&in, &character) || (character < 0x80 && !naming_allows((uint8_t)character)))
            return "only letters, digits, '_', '$' and '.' are allowed";
        if (character == '.' && previous == '.')
            return "one of its parts is empty";
    }
    return previous == '.' ? "one of its parts is empty" : NULL;
}

const char *naming_objection(struct span name)
{
    static const char *const keywords[] = {"NULL",    "TRUE", "FALSE", "NOT", "AND",   "OR",
                                           "BETWEEN", "LIKE", "IN",    "IS",  "ESCAPE"};
    const struct synonym *synonym = find_shown(name);
    if (synonym != NULL && synonym->is_settable)
        return NULL;
    struct place place = naming_place(name);
    struct span bare = span_is(place.folder, "usr") ? place.path : name;
    if (span_begins(bare, span_of_text("JMS")))
        return "names that start with JMS are reserved";
    for (size_t i = 0; i < QM_COUNT(keywords); i++)
        if (span_is_any_case(bare, keywords[i]))
            return "it is a keyword of selectors";
    if (span_is(place.folder, "Root") || span_is(place.folder, "Body"))
        return "the folders Root and Body are reserved";
    if (name.length > 2 && span_is_any_case(span_of(name.bytes, 2), "mq") &&
        !span_begins(name, span_of_text("mq_usr")) && has_dot(place.path))
        return "a name that starts with mq may have only one '.'";
    return spelling_objection(name);
}
