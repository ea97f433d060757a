#include "tests/support/peers/subscriber.h"

MQCHARV charv_of(const char *text)
{
    return (MQCHARV){
        .VSPtr = (char *)text, .VSLength = (MQLONG)strlen(text), .VSCCSID = MQCCSI_APPL};
}

MQOD topic_at(const char *string)
{
    MQOD object = {MQOD_DEFAULT};
    object.Version = MQOD_VERSION_4;
    object.ObjectType = MQOT_TOPIC;
    object.ObjectString = charv_of(string);
    return object;
}

MQSD terms_for(const char *pattern, const char *name, MQLONG options)
{
    MQSD terms = {MQSD_DEFAULT};
    terms.Options = options;
    terms.ObjectString = charv_of(pattern);
    terms.SubName = charv_of(name);
    return terms;
}

MQLONG try_subscribe(MQHCONN connection, MQSD *terms, struct subscriber *out)
{
    MQLONG completion, reason;
    out->queue.connection = out->subscription.connection = connection;
    MQSUB(connection, terms, &out->queue.object, &out->subscription.object, &completion, &reason);
    return reason;
}

struct subscriber must_subscribe(MQHCONN connection, const char *pattern, const char *name,
                                 MQLONG options)
{
    struct subscriber subscriber = {0};
    MQSD terms = terms_for(pattern, name, options);
    ASSERT_REASON(try_subscribe(connection, &terms, &subscriber), MQRC_NONE);
    return subscriber;
}

MQLONG try_publish(MQHCONN connection, const char *topic, struct letter *letter)
{
    MQOD object = topic_at(topic);
    MQLONG reason;
    MQPUT1(connection, &object, &letter->md, &letter->pmo, letter->length, letter->body,
           &letter->completion, &reason);
    return reason;
}

MQLONG publish_text(MQHCONN connection, const char *topic, const char *text, MQLONG options)
{
    struct letter letter = letter_of(text);
    letter.md.Persistence = MQPER_PERSISTENT;
    letter.pmo.Options = options;
    return try_publish(connection, topic, &letter);
}
