/* Makes an ordinary test program of a target, under the target's name. */
#include "base/file/file.h"
#include "base/memory.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/shell.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static size_t seed_count;
static char occasion[256];

void fuzz_fail(const char *invariant, const char *file, int line)
{
    ck_abort_msg("%s:%d: with %s, this does not hold: %s", file, line, occasion, invariant);
    abort();
}

const char *fuzz_folder(void)
{
    return test_dir();
}

/* With nothing to spare after it, so that a sanitizer sees any read past the end. */
static void try_copy(struct span input, size_t changed_offset, uint8_t change)
{
    uint8_t *copy = memory_zeroed(input.length);
    for (size_t i = 0; i < input.length; i++)
        copy[i] = input.bytes[i] ^ (i == changed_offset ? change : 0);
    fuzz_try(span_of(copy, input.length));
    free(copy);
}

void fuzz_offer(struct span seed)
{
    snprintf(occasion, sizeof occasion, "seed %zu", ++seed_count);
    try_copy(seed, 0, 0);
    for (size_t offset = 0; offset < seed.length; offset++) {
        snprintf(occasion, sizeof occasion, "seed %zu spoilt at byte %zu", seed_count, offset);
        try_copy(span_of(seed.bytes, offset), 0, 0);
        try_copy(seed, offset, (uint8_t)(1 << offset % 8));
    }
}

TEST(seeds_spoilt_at_each_byte_and_past_findings_keep_the_invariants)
{
    fuzz_seed();
    ck_assert_uint_gt(seed_count, 0);
    glob_t findings = {0};
    glob(format("%s/tests/fuzz/findings/%s/*", test_source_dir(), program_invocation_short_name), 0,
         NULL, &findings);
    for (size_t i = 0; i < findings.gl_pathc; i++) {
        struct writer input = {0};
        snprintf(occasion, sizeof occasion, "%s", findings.gl_pathv[i]);
        ck_assert_int_eq(file_read(findings.gl_pathv[i], MIB, &input, &(struct fault){0}), QM_OK);
        try_copy(writer_span(&input), 0, 0);
        writer_free(&input);
    }
    globfree(&findings);
}
