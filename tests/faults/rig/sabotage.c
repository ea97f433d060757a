#include "tests/faults/rig/sabotage.h"

#include "tests/support/shell.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct sabotage *sabotage_prepare(const char *name)
{
    enter_test_folder();
    setenv("PATH", format("%s/tests/faults/bin:%s", test_build_dir(), getenv("PATH")), 1);
    int file = open(format("%s.sabotage", name), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    ck_assert(file >= 0 && ftruncate(file, sizeof(struct sabotage)) == 0);
    struct sabotage *sabotage =
        mmap(NULL, sizeof *sabotage, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    ck_assert(sabotage != MAP_FAILED);
    close(file);
    return sabotage;
}
