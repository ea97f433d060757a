#include "admin/reasons/advice.h"

#include "base/status.h"

static const struct advice advice[] = {
#define ADVICE(name, meaning, remedy) {MQRC_##name, meaning, remedy},
#include "admin/reasons/advice_connections.def"
#include "admin/reasons/advice_messages.def"
#include "admin/reasons/advice_topics.def"
#undef ADVICE
};

const struct advice *advice_find(MQLONG reason)
{
    for (size_t i = 0; i < QM_COUNT(advice); i++)
        if (advice[i].reason == reason)
            return &advice[i];
    return NULL;
}
