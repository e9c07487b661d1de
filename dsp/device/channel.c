#include "dsp/device/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    _Alignas(struct cmsghdr) char bytes[CMSG_SPACE(BF_MAX_ENCLOSED * sizeof(int))];
} Envelope;

bool bf_channel_send(int socket, const void* message, size_t size, const BfEnclosed* enclosed)
{
    Envelope envelope = {{0}};
    struct iovec body = {(void*)message, size};
    struct msghdr header = {.msg_iov = &body, .msg_iovlen = 1};
    if (enclosed) {
        const size_t bytes = enclosed->count * sizeof(int);
        header.msg_control = envelope.bytes;
        header.msg_controllen = CMSG_SPACE(bytes);
        struct cmsghdr* rights = (struct cmsghdr*)envelope.bytes;
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        rights->cmsg_len = CMSG_LEN(bytes);
        memcpy(CMSG_DATA(rights), enclosed->descriptors, bytes);
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &header, MSG_NOSIGNAL)) == (ssize_t)size;
}

bool bf_channel_receive(int socket, void* message, size_t size, BfEnclosed* enclosed)
{
    Envelope envelope = {{0}};
    struct iovec body = {message, size};
    struct msghdr header = {.msg_iov = &body, .msg_iovlen = 1};
    if (enclosed) {
        enclosed->count = 0;
        header.msg_control = envelope.bytes;
        header.msg_controllen = sizeof envelope.bytes;
    }
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &header, MSG_CMSG_CLOEXEC)) != (ssize_t)size) {
        return false;
    }
    const struct cmsghdr* rights = enclosed ? CMSG_FIRSTHDR(&header) : NULL;
    if (rights) {
        enclosed->count = (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int);
        memcpy(enclosed->descriptors, CMSG_DATA(rights), enclosed->count * sizeof(int));
    }
    return true;
}

static BfStatus refused(int cause, BfError* error)
{
    return BF_FAIL(error, BF_SYSTEM_FAILED, "cannot share memory with the OpenCL helper: %s",
                   strerror(cause));
}

// Returns an error number, or 0.
static int reserve(int descriptor, size_t size)
{
    // The file size limit covers this memory too, and passing it raises SIGXFSZ.
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
        return EFBIG;
    }
    const int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;
    if (TEMP_FAILURE_RETRY(fallocate(descriptor, 0, 0, (off_t)size)) ||
        fcntl(descriptor, F_ADD_SEALS, seals)) {
        return errno;
    }
    return 0;
}

BfStatus bf_shared_new(size_t size, BfShared* shared, int* descriptor, BfError* error)
{
    const int memory = memfd_create("binfold", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (memory < 0) {
        return refused(errno, error);
    }
    const int cause = reserve(memory, size);
    const BfStatus status = cause ? refused(cause, error) : bf_shared_map(memory, shared, error);
    if (status != BF_OK) {
        close(memory);
        return status;
    }
    *descriptor = memory;
    return BF_OK;
}

BfStatus bf_shared_map(int descriptor, BfShared* shared, BfError* error)
{
    struct stat file;
    if (fstat(descriptor, &file)) {
        return refused(errno, error);
    }
    const size_t size = (size_t)file.st_size;
    void* data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, descriptor, 0);
    if (data == MAP_FAILED) {
        return refused(errno, error);
    }
    madvise(data, size, MADV_DONTFORK);
    *shared = (BfShared){data, size};
    return BF_OK;
}

void bf_shared_unmap(BfShared* shared)
{
    if (shared->data) {
        munmap(shared->data, shared->size);
    }
    *shared = (BfShared){0};
}
