/* Gives a target to libFuzzer. tools/fuzz runs it in a folder that holds corpus/ and scratch/. */
#include "base/memory.h"
#include "tests/fuzz/fuzz.h"

#include <sanitizer/common_interface_defs.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

void fuzz_fail(const char *invariant, const char *file, int line)
{
    __sanitizer_report_error_summary(
        memory_format("%s:%d: this does not hold: %s", file, line, invariant));
    abort();
}

const char *fuzz_folder(void)
{
    return "scratch";
}

void fuzz_offer(struct span seed)
{
    static unsigned count;
    char path[32];
    snprintf(path, sizeof path, "corpus/seed-%u", ++count);
    FILE *file = fopen(path, "we");
    FUZZ_REQUIRE(file != NULL && fwrite(seed.bytes, 1, seed.length, file) == seed.length);
    FUZZ_REQUIRE(fclose(file) == 0);
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    fuzz_seed();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    fuzz_try(span_of(bytes, length));
    return 0;
}
