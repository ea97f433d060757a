/* password - the user and password that a program logs in with: those of its MQCSP, or else
 * FERRY_USER with FERRY_PASSWORD or FERRY_PASSWORD_FILE. */
#ifndef API_CLIENT_PASSWORD_H
#define API_CLIENT_PASSWORD_H

#include "wire/mqi.h"

/* `theirs` is the program's own MQCNO, which offsets count from. */
QM_MUST_USE MQLONG password_add_to_hello(const MQCNO *options, const void *theirs,
                                         struct mqi_connect *hello);

#endif
