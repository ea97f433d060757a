#include "amqp/codec/method.h"

#include "message/amqp/dictionary.h"

enum form { FORM_NONE, FORM_BIT, FORM_NUMBER, FORM_COUNTED, FORM_TABLE };
enum { MAX_FIELDS = 9 };

struct method_field {
    uint8_t form, width;
    uint16_t offset;
};

/* clang-format off */
#define MEMBER(form, width, member) {form, width, offsetof(struct method, member)}
#define NOTHING {FORM_NONE, 0, 0}
#define BIT(member) MEMBER(FORM_BIT, 0, member)
#define OCTET(member) MEMBER(FORM_NUMBER, 1, member)
#define SHORT(member) MEMBER(FORM_NUMBER, 2, member)
#define LONG(member) MEMBER(FORM_NUMBER, 4, member)
#define LONG_LONG(member) MEMBER(FORM_NUMBER, 8, member)
#define TEXT(member) MEMBER(FORM_COUNTED, 1, member)
#define LONG_TEXT(member) MEMBER(FORM_COUNTED, 4, member)
#define TABLE(member) MEMBER(FORM_TABLE, 4, member)
#define TICKET SHORT(unused_number)
/* clang-format on */

static const struct method_def {
    const char *name;
    uint32_t number;
    struct method_field fields[MAX_FIELDS + 1];
} method_defs[METHOD_COUNT] = {
#define METHOD(id, name, class, number, ...) {name, (class) << 16 | (number), {__VA_ARGS__}},
#include "amqp/codec/methods.def"
#undef METHOD
};

const char *method_name(enum method_id id)
{
    return method_defs[id].name;
}

uint32_t method_number(enum method_id id)
{
    return method_defs[id].number;
}

static enum method_id method_numbered(uint64_t number)
{
    switch (number) {
#define METHOD(id, name, class, within, ...) \
    case (class) << 16 | (within):           \
        return METHOD_##id;
#include "amqp/codec/methods.def"
#undef METHOD
    default:
        return METHOD_COUNT;
    }
}

/* Neighbouring bits share an octet, lowest first. No method has more than eight. */
qm_status method_decode(struct span bytes, struct method *out)
{
    struct reader in = reader_of(bytes);
    *out = (struct method){.id = method_numbered(read_big_endian(&in, 4))};
    if (out->id == METHOD_COUNT)
        return in.failed ? QM_MALFORMED : QM_NOT_FOUND;
    unsigned bits = 0, bits_read = 0;
    for (const struct method_field *field = method_defs[out->id].fields; field->form != FORM_NONE;
         field++) {
        void *member = (char *)out + field->offset;
        if (field->form == FORM_BIT) {
            bits = bits_read++ == 0 ? read_u8(&in) : bits >> 1;
            *(bool *)member = bits & 1;
        } else if (field->form == FORM_NUMBER) {
            *(uint64_t *)member = read_big_endian(&in, field->width);
        } else {
            *(struct span *)member = read_counted(&in, field->width);
            in.failed |= field->form == FORM_TABLE && !dictionary_is_valid(*(struct span *)member);
        }
    }
    return read_finished(&in) ? QM_OK : QM_MALFORMED;
}

void method_encode(const struct method *method, struct writer *out)
{
    unsigned bits = 0, bits_written = 0;
    write_big_endian(out, method_number(method->id), 4);
    for (const struct method_field *field = method_defs[method->id].fields;
         field->form != FORM_NONE; field++) {
        const void *member = (const char *)method + field->offset;
        if (field->form == FORM_BIT) {
            bits |= (unsigned)*(const bool *)member << bits_written++;
            if (field[1].form != FORM_BIT)
                write_u8(out, (uint8_t)bits);
        } else if (field->form == FORM_NUMBER) {
            write_big_endian(out, *(const uint64_t *)member, field->width);
        } else {
            write_counted(out, *(const struct span *)member, field->width);
        }
    }
}
