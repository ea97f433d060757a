#include "wire/slate.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define CLOSED (UINT64_C(1) << 63)

/* The counts wrap at 32 bits. */
struct slate_page {
    _Atomic uint64_t noted_count; /* With CLOSED. */
    _Atomic uint32_t read_count;
    _Atomic int32_t notes[SLATE_NOTES];
};

/* One byte, and room for one descriptor. */
struct parcel {
    struct msghdr message;
    struct iovec piece;
    char byte;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static void parcel_init(struct parcel *parcel)
{
    *parcel = (struct parcel){.piece = {&parcel->byte, 1},
                              .message = {.msg_iov = &parcel->piece,
                                          .msg_iovlen = 1,
                                          .msg_control = parcel->control,
                                          .msg_controllen = sizeof parcel->control}};
}

static void map_page(struct slate *slate, int file)
{
    void *page = mmap(NULL, sizeof *slate->page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    slate->page = page == MAP_FAILED ? NULL : page;
}

bool slate_give(struct slate *slate, int socket)
{
    /* Sealed, as reading a page that the program had cut off would raise SIGBUS. */
    int file = memfd_create("ferry-slate", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file >= 0 && ftruncate(file, sizeof *slate->page) == 0 &&
        fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0)
        map_page(slate, file);
    struct parcel parcel;
    parcel_init(&parcel);
    struct cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &file, sizeof file);
    bool is_sent = (slate->page != NULL && sendmsg(socket, &parcel.message, MSG_NOSIGNAL) == 1) ||
                   send(socket, &parcel.byte, 1, MSG_NOSIGNAL) == 1;
    if (file >= 0)
        close(file);
    return is_sent;
}

bool slate_receive(struct slate *slate, int socket)
{
    struct parcel parcel;
    ssize_t count;
    parcel_init(&parcel);
    do
        count = recvmsg(socket, &parcel.message, MSG_CMSG_CLOEXEC);
    while (count < 0 && errno == EINTR);
    const struct cmsghdr *header = count == 1 ? CMSG_FIRSTHDR(&parcel.message) : NULL;
    if (header != NULL && header->cmsg_type == SCM_RIGHTS) {
        int file;
        memcpy(&file, CMSG_DATA(header), sizeof file);
        map_page(slate, file);
        close(file);
    }
    return count == 1;
}

bool slate_note(struct slate *slate, int32_t handle)
{
    struct slate_page *page = slate->page;
    uint64_t count = page == NULL ? CLOSED : page->noted_count;
    if ((count & CLOSED) || (uint32_t)count - page->read_count >= SLATE_NOTES)
        return false;
    atomic_store_explicit(&page->notes[count % SLATE_NOTES], handle, memory_order_relaxed);
    return atomic_compare_exchange_strong(&page->noted_count, &count, (uint32_t)(count + 1));
}

bool slate_read(struct slate *slate, int32_t *handle)
{
    struct slate_page *page = slate->page;
    uint32_t unread_count = page == NULL ? 0 : (uint32_t)page->noted_count - slate->read_count;
    if (unread_count == 0 || unread_count > SLATE_NOTES)
        return false;
    *handle = page->notes[slate->read_count++ % SLATE_NOTES];
    atomic_store_explicit(&page->read_count, slate->read_count, memory_order_release);
    return true;
}

void slate_close(struct slate *slate)
{
    if (slate->page != NULL)
        slate->page->noted_count |= CLOSED;
}

void slate_free(struct slate *slate)
{
    if (slate->page != NULL)
        munmap(slate->page, sizeof *slate->page);
    *slate = (struct slate){0};
}
