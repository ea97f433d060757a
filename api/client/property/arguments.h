/* arguments - reads and checks what several of the property verbs are given.
 * Each gives a reason, and keeps its cause. */
#ifndef API_CLIENT_PROPERTY_ARGUMENTS_H
#define API_CLIENT_PROPERTY_ARGUMENTS_H

#include "api/client/structure.h"
#include "message/convert/convert.h"

/* How values are held: little-endian, and in UTF-8. */
extern const struct representation stored_representation;

/* For a structure whose third field is Options, in which only the `allowed` bits may be set. */
QM_MUST_USE MQLONG arguments_read_options(const struct structure *type, const void *theirs,
                                          void *ours, MQLONG allowed);

/* Appends the name in an MQCHARV, as UTF-8. */
QM_MUST_USE MQLONG arguments_read_name(const void *theirs, bool allows_wildcard,
                                       struct writer *name);

QM_MUST_USE MQLONG arguments_check_buffer(const void *buffer, MQLONG length);

/* Appends a value in another representation. */
QM_MUST_USE MQLONG arguments_recode(MQLONG type, struct span value, struct representation from,
                                    struct representation to, struct writer *out);

/* MQRC_STORAGE_NOT_AVAILABLE if the writer has failed. */
QM_MUST_USE MQLONG arguments_check_memory(const struct writer *out);

#endif
