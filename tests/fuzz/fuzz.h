/* fuzz - what each file in targets/ defines, and may use. `make fuzz` links a target with
 * libFuzzer; `make test` replays its seeds, simple corruptions of them, and the files in
 * findings/TARGET/. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "message/message.h"

/* The target's: tries one input, and gives fuzz_offer() some good ones. The encoders make those,
 * so that they follow the formats. */
void fuzz_try(struct span input);
void fuzz_seed(void);

/* The driver's. */
void fuzz_offer(struct span seed);
const char *fuzz_folder(void); /* Empty at first. */
__attribute__((noreturn)) void fuzz_fail(const char *invariant, const char *file, int line);

#define FUZZ_REQUIRE(invariant) ((invariant) ? (void)0 : fuzz_fail(#invariant, __FILE__, __LINE__))

/* Offers the writer's bytes, and frees them. */
void fuzz_offer_written(struct writer *seed);

/* Requires that the two hold the same bytes, and frees them. */
#define FUZZ_REQUIRE_SAME(first, second)                                                    \
    (FUZZ_REQUIRE(span_equal(writer_span(first), writer_span(second))), writer_free(first), \
     writer_free(second))

/* A property of each type, and a persistent message that has them and a route. */
struct writer fuzz_sample_properties(void);
struct message *fuzz_sample_message(void);

#endif
