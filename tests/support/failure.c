#include "tests/support/failure.h"

static void assert_status(struct ran ran, int status, const char *file, int line)
{
    ck_assert_msg(ran.status == status, "%s:%d: the status is %d, not %d:\n%.1000s%.1000s", file,
                  line, ran.status, status, ran.out, ran.err);
}

const char *assert_fails(struct ran ran, int status, const char *part, const char *file, int line)
{
    assert_status(ran, status, file, line);
    assert_contains(ran.err, part, true, file, line);
    return ran.err;
}

void assert_mqsc_fails(struct ran ran, const char *part, const char *file, int line)
{
    assert_status(ran, 1, file, line);
    assert_contains(ran.out, part, true, file, line);
}
