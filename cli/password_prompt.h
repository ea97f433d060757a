/* password_prompt - a password from the terminal, unseen, or from the first line of stdin. */
#ifndef CLI_PASSWORD_PROMPT_H
#define CLI_PASSWORD_PROMPT_H

#include "base/bytes.h"

/* A new one is typed twice. The caller wipes it. */
QM_MUST_USE qm_status password_prompt(const char *user, bool is_new, struct writer *password,
                                      struct fault *fault);

#endif
