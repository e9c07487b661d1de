#include "dsp/device/protocol.h"

#include "dsp/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

// In one send: few enough to stay in the cache.
#define SENT_TAPS (1U << 15)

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

// Offsets in bytes. The counts come first.
typedef struct {
    size_t times;
    size_t notes;
    size_t input;
    size_t output;
    size_t end;
} Layout;

static size_t round_up(size_t offset, size_t unit)
{
    return (offset + unit - 1) / unit * unit;
}

// The input has pages of its own.
static Layout layout_of(const BfOrder* order)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t channel = (size_t)order->stage.steps * order->stage.block * sizeof(float);
    Layout layout;
    layout.times = round_up(sizeof(BfRingCounts), BF_CACHE_LINE);
    layout.notes = layout.times + order->output_slots * sizeof(BfJobTimes);
    layout.input = round_up(layout.notes + order->input_slots * sizeof(BfJobNote), page);
    layout.output = round_up(layout.input + channel * order->inputs * order->input_slots, page);
    layout.end = layout.output + channel * order->outputs * order->output_slots;
    return layout;
}

size_t bf_ring_size(const BfOrder* order)
{
    return layout_of(order).end;
}

BfRing bf_ring_at(void* memory, const BfOrder* order)
{
    const Layout layout = layout_of(order);
    char* bytes = memory;
    const BfSlots slots = {
        .inputs = order->inputs,
        .outputs = order->outputs,
        .span = order->stage.steps * order->stage.block,
        .input_slots = order->input_slots,
        .output_slots = order->output_slots,
        .input = (float*)(bytes + layout.input),
        .output = (float*)(bytes + layout.output),
        .notes = (BfJobNote*)(bytes + layout.notes),
    };
    return (BfRing){memory, (BfJobTimes*)(bytes + layout.times), slots};
}

void bf_ring_protect_input(const BfRing* ring)
{
    const BfSlots* slots = &ring->slots;
    mprotect(slots->input, (size_t)(slots->output - slots->input) * sizeof(float), PROT_READ);
}

void bf_upload_describe(const BfFeed* feed, BfOrder* order)
{
    order->filter_count = feed->response.fir_count;
    order->path_count = feed->response.path_count;
    order->piece_count = feed->pieces.count;
    order->has_taps = feed->pieces.pieces != NULL;
}

void bf_upload_send(BfFeed* feed, BfSendFunction* send, void* context)
{
    const BfResponse* response = &feed->response;
    const BfPieces* pieces = &feed->pieces;
    const size_t block = feed->stage.block;
    const uint32_t most = (uint32_t)((SENT_TAPS + block - 1) / block);
    float* taps = malloc(most * block * sizeof *taps);
    bool goes_on = taps && send(context, response->paths, response->path_count * sizeof(BfPath)) &&
                   pieces->pieces &&
                   send(context, pieces->pieces, pieces->count * sizeof(BfPiece)) &&
                   send(context, pieces->first_piece, response->fir_count * sizeof(uint32_t));
    while (goes_on && feed->done < pieces->count) {
        const uint32_t left = pieces->count - feed->done;
        const uint32_t count = left < most ? left : most;
        goes_on =
            feed->read(feed, count, taps) && send(context, taps, count * block * sizeof *taps);
    }
    free(taps);
}

static bool receive(int socket, void* bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            TEMP_FAILURE_RETRY(recv(socket, (char*)bytes + done, size - done, MSG_WAITALL));
        if (got <= 0) {
            return false;
        }
        done += (size_t)got;
    }
    return true;
}

static bool read_taps(BfFeed* feed, uint32_t count, float* taps)
{
    feed->done += count;
    return receive(((BfUpload*)feed)->socket, taps, sizeof *taps * count * feed->stage.block);
}

// Null if it cannot be had.
static void* receive_array(int socket, size_t count, size_t item_size)
{
    void* items = calloc(count + 1, item_size);
    if (items && !receive(socket, items, count * item_size)) {
        free(items);
        return NULL;
    }
    return items;
}

BfStatus bf_upload_open(BfUpload* upload, int socket, const BfOrder* order, BfError* error)
{
    *upload = (BfUpload){{.read = read_taps, .stage = order->stage}, socket};
    BfPieces* pieces = &upload->feed.pieces;
    upload->feed.response = (BfResponse){
        .rate = order->rate,
        .inputs = order->inputs,
        .outputs = order->outputs,
        .fir_count = order->filter_count,
        .path_count = order->path_count,
        .paths = receive_array(socket, order->path_count, sizeof(BfPath)),
    };
    if (upload->feed.response.paths && order->has_taps) {
        pieces->count = order->piece_count;
        pieces->pieces = receive_array(socket, pieces->count, sizeof(BfPiece));
        pieces->first_piece = receive_array(socket, order->filter_count, sizeof(uint32_t));
    }
    if (!upload->feed.response.paths ||
        (order->has_taps && (!pieces->pieces || !pieces->first_piece))) {
        return BF_FAIL(error, BF_NO_MEMORY, "the OpenCL helper could not take in the filter");
    }
    return BF_OK;
}

void bf_upload_close(BfUpload* upload)
{
    free(upload->feed.response.paths);
    bf_pieces_destroy(&upload->feed.pieces);
}
