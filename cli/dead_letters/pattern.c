#include "cli/dead_letters/pattern.h"

#include <string.h>

#define AT(member) offsetof(struct dead_letter, member), sizeof((struct dead_letter *)0)->member

/* The descriptor's Format only says that a header follows; the sender's is in the header. */
const struct pattern_field pattern_fields[PATTERN_FIELD_COUNT] = {
    {"APPLIDAT", AT(descriptor.ApplIdentityData), SYMBOLS_NONE},
    {"APPLNAME", AT(descriptor.PutApplName), SYMBOLS_NONE},
    {"APPLTYPE", AT(descriptor.PutApplType), SYMBOLS_APPLICATION_TYPE},
    {"DESTQ", AT(header.DestQName), SYMBOLS_NONE},
    {"DESTQM", AT(header.DestQMgrName), SYMBOLS_NONE},
    {"FEEDBACK", AT(descriptor.Feedback), SYMBOLS_REASON},
    {"FORMAT", AT(header.Format), SYMBOLS_NONE},
    {"MSGTYPE", AT(descriptor.MsgType), SYMBOLS_MESSAGE_TYPE},
    {"PERSIST", AT(descriptor.Persistence), SYMBOLS_PERSISTENCE},
    {"REASON", AT(header.Reason), SYMBOLS_REASON},
    {"REPLYQ", AT(descriptor.ReplyToQ), SYMBOLS_NONE},
    {"REPLYQM", AT(descriptor.ReplyToQMgr), SYMBOLS_NONE},
    {"USERID", AT(descriptor.UserIdentifier), SYMBOLS_NONE},
};

/* Only the latest star ever needs to take more, so there is no deeper backtracking. */
static bool wildcards_match(const char *wanted, const char *text)
{
    const char *after_star = NULL, *star_end = NULL;
    while (*text != '\0') {
        if (*wanted == '*') {
            after_star = ++wanted;
            star_end = text;
        } else if (*wanted == '?' || *wanted == *text) {
            wanted++;
            text++;
        } else if (after_star != NULL) {
            wanted = after_star;
            text = ++star_end;
        } else {
            return false;
        }
    }
    return wanted[strspn(wanted, "*")] == '\0';
}

static bool holds(const struct condition *condition, const struct pattern_field *field,
                  const struct dead_letter *letter)
{
    const char *value = (const char *)letter + field->offset;
    if (field->symbols != SYMBOLS_NONE)
        return memcmp(value, &condition->number, sizeof condition->number) == 0;
    char text[NAME_BYTES];
    text_from_field(text, sizeof text, value, field->bytes);
    return wildcards_match(condition->text, text);
}

bool pattern_matches(const struct pattern *pattern, const struct dead_letter *letter)
{
    for (size_t i = 0; i < PATTERN_FIELD_COUNT; i++)
        if (pattern->conditions[i].is_set &&
            !holds(&pattern->conditions[i], &pattern_fields[i], letter))
            return false;
    return true;
}
