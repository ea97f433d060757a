#include "replica/roster.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

qm_status member_name_check(const char *name, struct fault *fault)
{
    size_t length = strlen(name);
    if (length > 0 && length < MEMBER_NAME_BYTES && strspn(name, NAME_CHARACTERS) == length)
        return QM_OK;
    return fault_set(fault, QM_INVALID,
                     "'%s' cannot name a member: use up to %d letters, digits, '.', '_' and '-'",
                     name, MEMBER_NAME_BYTES - 1);
}

static char *trimmed(char *text)
{
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end > 0 && strchr(" \t", text[end - 1]) != NULL;)
        text[--end] = '\0';
    return text;
}

static bool parse_address(char *text, struct endpoint *address)
{
    char *colon = strrchr(text, ':');
    int64_t port;
    if (colon == NULL || !text_to_number(colon + 1, 1, UINT16_MAX, &port))
        return false;
    *colon = '\0';
    bool is_bracketed = text[0] == '[' && colon[-1] == ']';
    if (is_bracketed)
        colon[-1] = '\0';
    char *host = text + is_bracketed;
    TEXT_COPY(address->host, host);
    address->port = (uint16_t)port;
    return host[0] != '\0' && strlen(host) < HOST_BYTES &&
           strpbrk(host, is_bracketed ? " \t=[]()" : " \t=[]():") == NULL;
}

static qm_status add_seat(struct roster *roster, char *text, struct fault *fault)
{
    struct seat seat = {0};
    char *address = strchr(text, '=');
    fault_set(fault, QM_INVALID, "'%s' is not NAME=HOST:PORT, such as a=10.0.0.1:7001", text);
    if (address == NULL || !parse_address(trimmed(address + 1), &seat.address))
        return QM_INVALID;
    *address = '\0';
    const char *name = trimmed(text);
    if (member_name_check(name, fault) != QM_OK)
        return QM_INVALID;
    TEXT_COPY(seat.name, name);
    if (roster_find(roster, name) != NULL)
        return fault_set(fault, QM_INVALID, "there is already a member named %s", name);
    for (const struct seat *other = roster->seats; other < roster->seats + roster->count; other++)
        if (other->address.port == seat.address.port &&
            text_equal(other->address.host, seat.address.host))
            return fault_set(fault, QM_INVALID, "%s has the address of %s", name, other->name);
    if (roster->count == MAX_MEMBERS)
        return fault_set(fault, QM_TOO_BIG, "a group has at most %d members", MAX_MEMBERS);
    roster->seats[roster->count++] = seat;
    return QM_OK;
}

qm_status roster_parse(struct roster *roster, const char *text, struct fault *fault)
{
    char *copy = memory_text(text), *rest = copy;
    qm_status status = QM_OK;
    for (char *item; status == QM_OK && (item = strsep(&rest, ",")) != NULL;)
        if (*(item = trimmed(item)) != '\0')
            status = add_seat(roster, item, fault);
    free(copy);
    return status;
}

const char *seat_address(const struct seat *seat, char text[SEAT_ADDRESS_BYTES])
{
    const struct endpoint *address = &seat->address;
    snprintf(text, SEAT_ADDRESS_BYTES, strchr(address->host, ':') == NULL ? "%s:%u" : "[%s]:%u",
             address->host, address->port);
    return text;
}

struct seat *roster_find(const struct roster *roster, const char *name)
{
    for (size_t i = 0; i < roster->count; i++)
        if (text_equal(roster->seats[i].name, name))
            return (struct seat *)&roster->seats[i];
    return NULL;
}

struct seat *roster_find_id(const struct roster *roster, uint64_t id)
{
    for (size_t i = 0; id != 0 && i < roster->count; i++)
        if (roster->seats[i].id == id)
            return (struct seat *)&roster->seats[i];
    return NULL;
}

size_t roster_voter_count(const struct roster *roster)
{
    size_t count = 0;
    for (size_t i = 0; i < roster->count; i++)
        count += roster->seats[i].is_voter;
    return count;
}

void roster_remove(struct roster *roster, struct seat *seat)
{
    roster->count--;
    memmove(seat, seat + 1, (size_t)(roster->seats + roster->count - seat) * sizeof *seat);
}

uint64_t roster_digest(const struct roster *roster)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < roster->count; i++)
        digest ^= XXH3_64bits(roster->seats[i].name, strlen(roster->seats[i].name));
    return digest;
}

void roster_encode(const struct roster *roster, struct writer *out)
{
    write_number(out, roster->count);
    for (const struct seat *seat = roster->seats; seat < roster->seats + roster->count; seat++) {
        write_text(out, seat->name);
        write_text(out, seat->address.host);
        write_u16(out, seat->address.port);
        write_u64(out, seat->id);
        write_u8(out, seat->is_voter);
    }
}

void roster_decode(struct reader *in, struct roster *roster)
{
    size_t count = read_number_up_to(in, MAX_MEMBERS);
    for (*roster = (struct roster){0}; roster->count < count; roster->count++) {
        struct seat *seat = &roster->seats[roster->count];
        struct fault unused;
        READ_TEXT(in, seat->name);
        READ_TEXT(in, seat->address.host);
        seat->address.port = read_u16(in);
        seat->id = read_u64(in);
        seat->is_voter = read_u8(in) != 0;
        in->failed |= member_name_check(seat->name, &unused) != QM_OK ||
                      roster_find(roster, seat->name) != NULL ||
                      roster_find_id(roster, seat->id) != NULL || (seat->is_voter && seat->id == 0);
    }
    in->failed |= roster_voter_count(roster) == 0;
}
