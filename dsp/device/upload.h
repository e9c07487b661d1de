// A feed on its way to the helper, through a stream socket of its own: the paths, the pieces, where
// each filter's pieces begin, and then the pieces' taps. Neither side holds more than a few of
// those.
#pragma once

#include "dsp/device/protocol.h"
#include "dsp/plan/feed.h"

// Sends all of `size` bytes, or returns false.
typedef bool BfSendFunction(void* context, const void* bytes, size_t size);

// Completes `order` with the feed's counts.
void bf_upload_describe(const BfFeed* feed, BfOrder* order);

// If it cannot go on it stops, and the helper's answer says that the filter did not come.
void bf_upload_send(BfFeed* feed, BfSendFunction* send, void* context);

typedef struct {
    BfFeed feed;
    int socket;
} BfUpload;

// Receives all but the taps. Call bf_upload_close() even if it fails; that leaves the socket open.
BfStatus bf_upload_open(BfUpload* upload, int socket, const BfOrder* order, BfError* error);
void bf_upload_close(BfUpload* upload);
