/* subscription - an MQSD as it travels in MQI_SUBSCRIBE and its reply.
 * Format: the fixed fields, in order, and then each text (span, UTF-8). */
#ifndef WIRE_SUBSCRIPTION_H
#define WIRE_SUBSCRIPTION_H

#include "wire/mqi.h"

enum { SUBSCRIPTION_TEXT_MAX_BYTES = 10240 };

enum subscription_text {
    SUBSCRIPTION_TOPIC,
    SUBSCRIPTION_NAME,
    SUBSCRIPTION_USER_DATA,
    SUBSCRIPTION_SELECTOR,
    SUBSCRIPTION_TEXT_COUNT,
};

struct subscription_text_def {
    const char *name;
    size_t offset; /* Of its MQCHARV in an MQSD. */
    MQLONG reason; /* For a bad one. */
};

extern const struct subscription_text_def subscription_text_defs[SUBSCRIPTION_TEXT_COUNT];

struct mqi_subscription {
    MQLONG options;
    MQHOBJ queue;
    MQCHAR48 topic_name;
    MQCHAR12 alternate_user;
    MQLONG expiry, priority, level;
    MQBYTE24 correlation_id;
    MQBYTE32 accounting_token;
    MQCHAR32 identity_data;
    struct span texts[SUBSCRIPTION_TEXT_COUNT];
};

struct mqi_subscribed {
    MQHOBJ handle;
    struct mqi_subscription terms; /* As it now stands. */
    struct span pattern;           /* Its whole topic string. */
    struct mqi_opened queue;       /* Its handle is MQHO_NONE unless it is managed. */
};

void mqi_encode_subscribed(const struct mqi_subscribed *subscribed, struct writer *out);
void mqi_decode_subscribed(struct reader *in, struct mqi_subscribed *out);
void mqi_encode_subscription(const struct mqi_subscription *subscription, struct writer *out);
void mqi_decode_subscription(struct reader *in, struct mqi_subscription *out);

#endif
