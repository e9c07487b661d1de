#include "dsp/device/upload.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

// In one send: few enough to stay in the cache.
#define SENT_TAPS (1U << 15)

void bf_upload_describe(const BfFeed* feed, BfOrder* order)
{
    order->filter_count = feed->response.filter_count;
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
                   send(context, pieces->first_piece, response->filter_count * sizeof(uint32_t));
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
        .filter_count = order->filter_count,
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
