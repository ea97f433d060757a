/* record - exchanges and bindings as their tables hold them, and as MQSC defines them.
 * Format: an exchange's key is its name; its value is the type, the flags and the alternate.
 *         A binding is all key: a letter for the kind of destination, and then source, destination,
 *         routing key and arguments. Each text ends with a NUL. Decoded texts are borrowed. */
#ifndef QMGR_EXCHANGE_ROUTING_RECORD_H
#define QMGR_EXCHANGE_ROUTING_RECORD_H

#include "base/bytes.h"

#define EXCHANGE_TABLE "amqp.exchange"
#define BINDING_TABLE "amqp.binding"

/* These are stored, so a number never changes. */
enum exchange_type {
    EXCHANGE_DIRECT,
    EXCHANGE_FANOUT,
    EXCHANGE_TOPIC,
    EXCHANGE_HEADERS,
    EXCHANGE_TYPE_COUNT
};

extern const char *const exchange_type_words[EXCHANGE_TYPE_COUNT];

/* EXCHANGE_TYPE_COUNT if there is none. */
enum exchange_type exchange_type_named(struct span word);

struct exchange_spec {
    enum exchange_type type;
    bool is_durable, is_auto_delete, is_internal;
    const char *alternate; /* NULL for none; blank is the default exchange. */
};

struct binding_spec {
    const char *source, *destination;
    bool is_to_exchange;
    const char *key;
    const char *arguments; /* As arguments_text() gives them. */
};

void exchange_spec_encode(const struct exchange_spec *spec, struct writer *value);
QM_MUST_USE bool exchange_spec_decode(struct span value, struct exchange_spec *out);
void binding_spec_encode(const struct binding_spec *spec, struct writer *key);
QM_MUST_USE bool binding_spec_decode(struct span key, struct binding_spec *out);

/* The command that defines it, as a line. Nothing for an exchange that is not durable. */
void exchange_format_command(struct span key, struct span value, struct writer *out);
void binding_format_command(struct span key, struct span value, struct writer *out);

#endif
