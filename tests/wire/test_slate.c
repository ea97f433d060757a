#include "tests/support/test.h"
#include "wire/slate.h"

#include <sys/socket.h>

static struct slate reading, writing;

static void share(void)
{
    int sockets[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
    ck_assert(slate_give(&reading, sockets[0]) && slate_receive(&writing, sockets[1]));
}

TEST(a_full_slate_refuses_notes_until_they_are_read)
{
    share();
    int32_t noted = 0, read = 0, handle;
    for (int round = 1; round <= 3; round++) {
        while (slate_note(&writing, noted))
            noted++;
        ck_assert_int_eq(noted - read, SLATE_NOTES);
        for (; slate_read(&reading, &handle); read++)
            ck_assert_int_eq(handle, read);
        ck_assert_int_eq(read, noted);
    }
}

TEST(a_closed_slate_keeps_its_notes_and_takes_no_more)
{
    share();
    int32_t handle;
    ck_assert(slate_note(&writing, 7));
    slate_close(&reading);
    ck_assert(!slate_note(&writing, 8));
    ck_assert(slate_read(&reading, &handle) && handle == 7);
    ck_assert(!slate_read(&reading, &handle));
}
