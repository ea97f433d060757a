/* status - how a function says that it failed, and why.
 * A qm_status is for the caller to act on; a struct fault carries the cause to a person. */
#ifndef BASE_STATUS_H
#define BASE_STATUS_H

#include <stddef.h>

#define QM_STATUSES(X)                                  \
    X(QM_OK, "success")                                 \
    X(QM_INVALID, "the input is not valid")             \
    X(QM_MALFORMED, "bytes do not follow the protocol") \
    X(QM_TOO_BIG, "length is above the limit")          \
    X(QM_TOO_NEW, "made by a newer version of ferry")   \
    X(QM_NOT_FOUND, "not found")                        \
    X(QM_IN_USE, "in use")                              \
    X(QM_NOT_AUTHORIZED, "not authorized")              \
    X(QM_NO_MEMORY, "out of memory")                    \
    X(QM_NO_SPACE, "the disk is full")                  \
    X(QM_DAMAGED, "stored data is damaged")             \
    X(QM_IO, "input or output failed")

#define QM_AS_ENUM(name, text) name,
typedef enum { QM_STATUSES(QM_AS_ENUM) } qm_status;

#define QM_MUST_USE __attribute__((warn_unused_result))
#define QM_PRINTF(format_position) \
    __attribute__((format(printf, format_position, format_position + 1)))
#define QM_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define QM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define QM_MAX(a, b) ((a) > (b) ? (a) : (b))
#define QM_OWNER(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

struct fault {
    char text[1024];
};

const char *qm_status_text(qm_status status);

/* Both return a failing status, so that a caller can describe and return in one line. */
qm_status fault_set(struct fault *fault, qm_status status, const char *format, ...) QM_PRINTF(3);
qm_status fault_from_errno(struct fault *fault, const char *format, ...) QM_PRINTF(2);

/* Puts "context: " in front of the cause. */
void fault_prefix(struct fault *fault, const char *format, ...) QM_PRINTF(2);

#endif
