/* What every entry point ends with. FERRY_TRACE=1 is the only thing that makes the library print.
 */
#include "api/client/cause.h"
#include "api/client/verbs.h"
#include "base/text.h"
#include "message/reason.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_tracing;

static void read_setting(void)
{
    const char *setting = secure_getenv("FERRY_TRACE");
    is_tracing = setting != NULL && setting[0] != '\0' && !text_equal(setting, "0");
}

static void trace(const char *verb, MQLONG reason)
{
    static const char *const completions[] = {"ok", "warning", "failed"};
    char line[sizeof(struct fault) + 128];
    int length = snprintf(line, sizeof line, "ferry[%d.%d]: %s %s", (int)getpid(), (int)gettid(),
                          verb, completions[reason_completion(reason)]);
    snprintf(line + length, sizeof line - (size_t)length, ", %d %s%s%s", reason_code(reason),
             reason_name(reason), reason == MQRC_NONE ? "" : ": ",
             reason == MQRC_NONE ? "" : last_cause());
    text_make_printable(line);
    fprintf(stderr, "%s\n", line);
}

void verb_conclude(const char *verb, MQLONG reason, MQLONG *completion_out, MQLONG *reason_out)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_setting);
    if (is_tracing)
        trace(verb, reason);
    if (completion_out != NULL)
        *completion_out = reason_completion(reason);
    if (reason_out != NULL)
        *reason_out = reason_code(reason);
}
