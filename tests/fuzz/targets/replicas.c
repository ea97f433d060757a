/* What one member sends another is refused, or survives encoding and is fit for libraft. The input
 * is tried as a missive, as a report, and as the base that ends a copy of the store. */
#include "replica/log/missive.h"
#include "replica/log/papers.h"
#include "replica/net/report.h"
#include "tests/fuzz/fuzz.h"

static struct writer encode_missive(const struct missive *missive)
{
    struct rope rope = {0};
    struct writer out = {0};
    missive_write_head(missive, &rope);
    for (size_t i = 0; i < missive->entry_count; i++)
        missive_write_entry(&missive->entries[i], NULL, &rope);
    for (struct span piece; (piece = rope_piece(&rope, out.length)).length > 0;)
        write_bytes(&out, piece.bytes, piece.length);
    rope_free(&rope);
    return out;
}

static void check_entries(const struct missive *missive)
{
    uint64_t term = missive->index_term;
    for (size_t i = 0; i < missive->entry_count; i++) {
        const struct entry *entry = &missive->entries[i];
        FUZZ_REQUIRE(entry->index == missive->index + 1 + i);
        FUZZ_REQUIRE(entry->term >= term && entry->term > 0 && entry->term <= missive->term);
        FUZZ_REQUIRE(entry->type != ENTRY_ROSTER || missive->entry_count == 1);
        FUZZ_REQUIRE(entry->type != ENTRY_END_OF_SEGMENT);
        term = entry->term;
    }
}

static void try_missive(struct span input)
{
    struct entry entries[MISSIVE_MAX_ENTRIES];
    struct missive missive;
    if (!missive_decode(input, &missive, entries))
        return;
    check_entries(&missive);
    struct writer first = encode_missive(&missive);
    FUZZ_REQUIRE(missive_decode(writer_span(&first), &missive, entries));
    struct writer second = encode_missive(&missive);
    FUZZ_REQUIRE_SAME(&first, &second);
}

static void try_report(struct span input)
{
    struct report report;
    struct writer first = {0}, second = {0};
    if (!report_decode(input, &report))
        return;
    FUZZ_REQUIRE(report.standing < STANDING_LIMIT);
    report_encode(&report, &first);
    FUZZ_REQUIRE(report_decode(writer_span(&first), &report));
    report_encode(&report, &second);
    FUZZ_REQUIRE_SAME(&first, &second);
}

static bool decode_base(struct span bytes, struct base *base)
{
    struct reader in = reader_of(bytes);
    base_decode(&in, base);
    return read_finished(&in);
}

static void try_base(struct span input)
{
    struct base base;
    struct writer first = {0}, second = {0};
    if (!decode_base(input, &base))
        return;
    FUZZ_REQUIRE(base.index > 0 && base.index <= INT64_MAX && roster_voter_count(&base.roster) > 0);
    base_encode(&base, &first);
    FUZZ_REQUIRE(decode_base(writer_span(&first), &base));
    base_encode(&base, &second);
    FUZZ_REQUIRE_SAME(&first, &second);
}

void fuzz_try(struct span input)
{
    try_missive(input);
    try_report(input);
    try_base(input);
}

static void offer_missive(enum missive_type type, struct entry *entries, size_t count)
{
    struct entry decoded[MISSIVE_MAX_ENTRIES];
    struct missive missive = {type, 3, 7, 2, .mark = 5, .entry_count = count, .entries = entries};
    struct writer seed = encode_missive(&missive);
    FUZZ_REQUIRE(missive_decode(writer_span(&seed), &missive, decoded));
    fuzz_offer_written(&seed);
}

void fuzz_seed(void)
{
    struct base base = {.index = 7, .term = 2, .roster_index = 1};
    base.roster = (struct roster){2, {{"a", {"host", 1}, 1, true}, {"b", {"::1", 2}, 2, false}}};
    struct writer seed = {0};
    roster_encode(&base.roster, &seed);
    struct entry entries[] = {{8, 2, ENTRY_RECORDS, span_of_text("records")},
                              {9, 3, ENTRY_BARRIER, span_of_text("")},
                              {8, 3, ENTRY_ROSTER, writer_span(&seed)}};
    offer_missive(MISSIVE_APPEND, entries, 2);
    offer_missive(MISSIVE_APPEND, entries + 2, 1);
    for (enum missive_type type = MISSIVE_APPEND; type < MISSIVE_TYPE_LIMIT; type++)
        offer_missive(type, NULL, 0);
    writer_free(&seed);
    base_encode(&base, &seed);
    fuzz_offer_written(&seed);
    report_encode(&(struct report){.id = 1, .standing = STANDING_ACTIVE}, &seed);
    fuzz_offer_written(&seed);
}
