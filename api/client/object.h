/* object - what MQOPEN and MQPUT1 share: reading an MQOD, and giving back the resolved names. */
#ifndef API_CLIENT_OBJECT_H
#define API_CLIENT_OBJECT_H

#include "wire/mqi.h"

QM_MUST_USE MQLONG object_read_descriptor(const void *theirs, MQOD *ours, struct mqi_open *request);
void object_write_descriptor(MQOD *ours, const struct mqi_names *resolved, void *theirs);

#endif
