/* linked - copies the structures that lead to further integers, together with all they lead to.
 * Each is otherwise like call_copy(). Text, and records of text such as MQOR, stay where they are.
 */
#ifndef API_COBOL_LINKED_H
#define API_COBOL_LINKED_H

#include "api/cobol/call.h"

MQCNO *linked_copy_connect_options(struct call *call, void *theirs);
MQOD *linked_copy_object(struct call *call, void *theirs);
MQPMO *linked_copy_put_options(struct call *call, void *theirs);

#endif
