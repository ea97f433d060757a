#include "message/amqp/obituary.h"

#include "base/clock.h"
#include "base/text.h"
#include "message/amqp/alias.h"
#include "message/amqp/dictionary.h"

/* The latest comes first. */
static struct reader deaths_of(const struct heading *heading)
{
    return reader_of(datum_of_tag(dictionary_find(heading->values[BASIC_HEADERS], "x-death"), 'A'));
}

static struct span text_in(struct datum death, const char *name)
{
    return datum_of_tag(dictionary_find(datum_of_tag(death, 'F'), name), 'S');
}

static bool is_alike(struct datum death, const struct obituary *obituary)
{
    return span_says(text_in(death, "queue"), obituary->queue) &&
           span_says(text_in(death, "reason"), obituary->reason);
}

static void copy_except(struct span dictionary, const char *one, const char *other,
                        struct writer *out)
{
    struct reader in = reader_of(dictionary);
    struct span name;
    for (struct datum datum; dictionary_next(&in, &name, &datum);)
        if (!span_says(name, one) && !span_says(name, other))
            dictionary_add(out, name, datum);
}

static void describe_death(const struct obituary *obituary, const struct heading *heading,
                           struct writer *out)
{
    struct span copies = datum_of_tag(dictionary_find(heading->values[BASIC_HEADERS], "CC"), 'A');
    dictionary_add_text(out, "reason", span_of_text(obituary->reason));
    dictionary_add_text(out, "queue", span_of_text(obituary->queue));
    dictionary_add_number(out, span_of_text("time"), 'T', (uint64_t)clock_wall_ms() / 1000);
    dictionary_add_text(out, "exchange", heading->exchange);
    size_t keys = dictionary_begin(out, "routing-keys", 'A');
    datum_write(out, (struct datum){'S', heading->routing_key});
    write_bytes(out, copies.bytes, copies.length);
    write_count_now(out, keys);
    if (heading_has(heading, BASIC_EXPIRATION))
        dictionary_add_text(out, "original-expiration", heading->values[BASIC_EXPIRATION]);
}

static void write_latest(const struct obituary *obituary, const struct heading *heading,
                         struct writer *out)
{
    struct reader in = deaths_of(heading);
    struct span earlier = {0};
    for (struct datum death; datum_read(&in, &death);)
        earlier = is_alike(death, obituary) ? death.bytes : earlier;
    write_u8(out, 'F');
    size_t start = write_count_later(out);
    dictionary_add_number(out, span_of_text("count"), 'l',
                          (uint64_t)datum_integer(dictionary_find(earlier, "count")) + 1);
    if (earlier.length > 0)
        copy_except(earlier, "count", "count", out);
    else
        describe_death(obituary, heading, out);
    write_count_now(out, start);
}

bool obituary_add(const struct obituary *obituary, struct heading *heading, struct writer *headers)
{
    struct span old = heading->values[BASIC_HEADERS];
    struct reader in = deaths_of(heading);
    copy_except(old, "x-death", obituary->routing_key == NULL ? "x-death" : "CC", headers);
    if (dictionary_find(old, "x-first-death-reason").tag == 0) {
        dictionary_add_text(headers, "x-first-death-reason", span_of_text(obituary->reason));
        dictionary_add_text(headers, "x-first-death-queue", span_of_text(obituary->queue));
        dictionary_add_text(headers, "x-first-death-exchange", heading->exchange);
    }
    size_t start = dictionary_begin(headers, "x-death", 'A');
    write_latest(obituary, heading, headers);
    for (struct datum death; datum_read(&in, &death);)
        if (!is_alike(death, obituary))
            datum_write(headers, death);
    write_count_now(headers, start);

    heading_set(heading, BASIC_HEADERS, writer_span(headers));
    heading_unset(heading, BASIC_EXPIRATION);
    heading->exchange = span_of_text(obituary->exchange);
    if (obituary->routing_key != NULL)
        heading->routing_key = span_of_text(obituary->routing_key);
    return !headers->failed;
}

bool obituary_shows_cycle(const struct heading *heading, const char *queue)
{
    struct reader in = deaths_of(heading);
    for (struct datum death; datum_read(&in, &death);) {
        if (span_says(text_in(death, "reason"), "rejected"))
            return false;
        char there[NAME_BYTES];
        long_name_shorten(text_in(death, "queue"), there);
        if (text_equal(there, queue))
            return true;
    }
    return false;
}
