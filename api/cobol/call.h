/* call - one call from COBOL, whose arguments come by reference, big-endian, and perhaps unaligned.
 * Promise:   a verb works on native copies. Only the bytes that it changes are written back, so the
 *            program's data is never seen swapped, and what the verb only reads may be read-only.
 * Ownership: copies last until call_end(). The copy of NULL is NULL, for the verb to judge.
 * Failure:   it sticks, and CALL_VERB() then reports it without running the verb. */
#ifndef API_COBOL_CALL_H
#define API_COBOL_CALL_H

#include "api/cobol/shape.h"

#include <stdbool.h>

struct call {
    const char *verb;
    void *completion;
    void *reason;
    MQLONG refusal;
    struct copy *copies;
};

/* Values that the verb only reads. If one is OMITTED, the call fails with the given reason. */
MQLONG call_long(struct call *call, const void *theirs, MQLONG reason_if_omitted);
MQHCONN call_connection(struct call *call, const void *theirs);
MQHOBJ call_object_handle(struct call *call, const void *theirs);
MQHMSG call_message_handle(struct call *call, const void *theirs);

/* Records that each hold one integer, and plain arrays. A negative count is taken as 0. */
void *call_copy_records(struct call *call, void *theirs, MQLONG count, size_t record_bytes,
                        struct shape_integer integer);
void *call_copy_integers(struct call *call, void *theirs, MQLONG count, size_t integer_bytes);
MQLONG *call_copy_long(struct call *call, void *theirs);

/* Reads only the version that the structure states; later fields are zero in the copy. A wrong id
 * or version gives a copy of version 0. Links become pointers, to the program's own data. */
void *call_copy(struct call *call, const struct shape *shape, void *theirs);
void *call_copy_array(struct call *call, const struct shape *shape, void *theirs, MQLONG count);

/* Whether the verb may run. Changes made to the copies so far will not be written back. */
bool call_begin(struct call *call);

/* Writes back, frees, and gives the two codes. Returns 0, which becomes COBOL's RETURN-CODE. */
int call_end(struct call *call, MQLONG reason);

/* The expression must make no copies itself. */
#define CALL_VERB(call, expression) \
    call_end(call, call_begin(call) ? (expression) : (call)->refusal)

/* Turns a big-endian integer into a native one, or back. */
void swap_integer(void *integer, size_t bytes);

#endif
