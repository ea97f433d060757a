#include "base/random.h"

#include "base/log.h"

#include <errno.h>
#include <sys/random.h>

void random_fill(void *bytes, size_t count)
{
    ssize_t filled;
    do
        filled = getrandom(bytes, count, 0);
    while (filled < 0 && errno == EINTR);
    if (filled != (ssize_t)count)
        qm_fatal("the kernel gives no random numbers");
}
