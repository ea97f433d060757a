#include "wire/subscription.h"

const struct subscription_text_def subscription_text_defs[SUBSCRIPTION_TEXT_COUNT] = {
    [SUBSCRIPTION_TOPIC] = {"ObjectString", offsetof(MQSD, ObjectString), MQRC_OBJECT_STRING_ERROR},
    [SUBSCRIPTION_NAME] = {"SubName", offsetof(MQSD, SubName), MQRC_SUB_NAME_ERROR},
    [SUBSCRIPTION_USER_DATA] = {"SubUserData", offsetof(MQSD, SubUserData),
                                MQRC_SUB_USER_DATA_ERROR},
    [SUBSCRIPTION_SELECTOR] = {"SelectionString", offsetof(MQSD, SelectionString),
                               MQRC_SELECTION_STRING_ERROR},
};

static const struct field fields[] = {
    FIELD(struct mqi_subscription, options, FIELD_LONG),
    FIELD(struct mqi_subscription, queue, FIELD_LONG),
    FIELD(struct mqi_subscription, topic_name, FIELD_TEXT),
    FIELD(struct mqi_subscription, alternate_user, FIELD_TEXT),
    FIELD(struct mqi_subscription, expiry, FIELD_LONG),
    FIELD(struct mqi_subscription, priority, FIELD_LONG),
    FIELD(struct mqi_subscription, level, FIELD_LONG),
    FIELD(struct mqi_subscription, correlation_id, FIELD_BYTES),
    FIELD(struct mqi_subscription, accounting_token, FIELD_BYTES),
    FIELD(struct mqi_subscription, identity_data, FIELD_TEXT),
};
static const struct layout layout = LAYOUT(fields);

void mqi_encode_subscription(const struct mqi_subscription *subscription, struct writer *out)
{
    layout_encode(&layout, subscription, out);
    for (enum subscription_text text = 0; text < SUBSCRIPTION_TEXT_COUNT; text++)
        write_span(out, subscription->texts[text]);
}

void mqi_decode_subscription(struct reader *in, struct mqi_subscription *out)
{
    layout_decode(&layout, in, out);
    for (enum subscription_text text = 0; text < SUBSCRIPTION_TEXT_COUNT; text++)
        out->texts[text] = read_span(in);
}

void mqi_encode_subscribed(const struct mqi_subscribed *subscribed, struct writer *out)
{
    write_signed(out, subscribed->handle);
    mqi_encode_subscription(&subscribed->terms, out);
    write_span(out, subscribed->pattern);
    layout_encode(&mqi_opened_layout, &subscribed->queue, out);
}

void mqi_decode_subscribed(struct reader *in, struct mqi_subscribed *out)
{
    *out = (struct mqi_subscribed){.handle = read_signed(in)};
    mqi_decode_subscription(in, &out->terms);
    out->pattern = read_span(in);
    layout_decode(&mqi_opened_layout, in, &out->queue);
}
