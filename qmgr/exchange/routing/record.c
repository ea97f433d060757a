#include "qmgr/exchange/routing/record.h"

#include "message/amqp/octets.h"

#include <ctype.h>
#include <string.h>

enum { IS_DURABLE = 1, IS_AUTO_DELETE = 2, IS_INTERNAL = 4, ALL_FLAGS = 7 };

const char *const exchange_type_words[EXCHANGE_TYPE_COUNT] = {"direct", "fanout", "topic",
                                                              "headers"};

enum exchange_type exchange_type_named(struct span word)
{
    enum exchange_type type = 0;
    while (type < EXCHANGE_TYPE_COUNT && !span_says(word, exchange_type_words[type]))
        type++;
    return type;
}

static void write_ended(struct writer *out, const char *text)
{
    write_bytes(out, text, strlen(text) + 1);
}

static const char *read_ended(struct reader *in)
{
    size_t length = in->failed || in->left == 0 ? 0 : strnlen((const char *)in->next, in->left);
    return (const char *)read_take(in, length + 1);
}

void exchange_spec_encode(const struct exchange_spec *spec, struct writer *value)
{
    write_u8(value, spec->type);
    write_u8(value, (spec->is_durable ? IS_DURABLE : 0) | (spec->is_internal ? IS_INTERNAL : 0) |
                        (spec->is_auto_delete ? IS_AUTO_DELETE : 0));
    if (spec->alternate != NULL)
        write_ended(value, spec->alternate);
}

bool exchange_spec_decode(struct span value, struct exchange_spec *out)
{
    struct reader in = reader_of(value);
    out->type = read_number_up_to(&in, EXCHANGE_TYPE_COUNT - 1);
    uint64_t flags = read_number_up_to(&in, ALL_FLAGS);
    out->is_durable = flags & IS_DURABLE;
    out->is_auto_delete = flags & IS_AUTO_DELETE;
    out->is_internal = flags & IS_INTERNAL;
    out->alternate = in.left == 0 ? NULL : read_ended(&in);
    return read_finished(&in);
}

void binding_spec_encode(const struct binding_spec *spec, struct writer *key)
{
    write_u8(key, spec->is_to_exchange ? 'E' : 'Q');
    write_ended(key, spec->source);
    write_ended(key, spec->destination);
    write_ended(key, spec->key);
    write_ended(key, spec->arguments);
}

bool binding_spec_decode(struct span key, struct binding_spec *out)
{
    struct reader in = reader_of(key);
    out->is_to_exchange = read_u8(&in) == 'E';
    out->source = read_ended(&in);
    out->destination = read_ended(&in);
    out->key = read_ended(&in);
    out->arguments = read_ended(&in);
    return read_finished(&in);
}

static void write_term(struct writer *out, const char *word, struct span text)
{
    write_format(out, " %s('", word);
    for (size_t i = 0; i < text.length; i++)
        write_format(out, text.bytes[i] == '\'' ? "'%c" : "%c", text.bytes[i]);
    write_format(out, "')");
}

void exchange_format_command(struct span key, struct span value, struct writer *out)
{
    struct exchange_spec spec;
    if (!exchange_spec_decode(value, &spec) || !spec.is_durable)
        return;
    write_format(out, "DEFINE");
    write_term(out, "EXCHANGE", key);
    write_format(out, " TYPE(");
    for (const char *letter = exchange_type_words[spec.type]; *letter != '\0'; letter++)
        write_format(out, "%c", toupper(*letter));
    write_format(out, ")%s%s", spec.is_auto_delete ? " AUTODEL(YES)" : "",
                 spec.is_internal ? " INTERNAL(YES)" : "");
    if (spec.alternate != NULL)
        write_term(out, "ALTEXCH", span_of_text(spec.alternate));
    write_format(out, " REPLACE\n");
}

void binding_format_command(struct span key, struct span value, struct writer *out)
{
    (void)value;
    struct binding_spec spec;
    if (!binding_spec_decode(key, &spec))
        return;
    write_format(out, "DEFINE");
    write_term(out, "BINDING", span_of_text(spec.source));
    write_term(out, spec.is_to_exchange ? "TOEXCH" : "TOQUEUE", span_of_text(spec.destination));
    if (spec.key[0] != '\0')
        write_term(out, "KEY", span_of_text(spec.key));
    if (spec.arguments[0] != '\0')
        write_term(out, "ARGS", span_of_text(spec.arguments));
    write_format(out, "\n");
}
