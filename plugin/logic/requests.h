// Files on their way from the audio thread to a loading thread. The newest of each wins.
#pragma once

#include "dsp/base/exchange.h"
#include "plugin/parameters.h"

typedef struct {
    uint32_t ticket; // the controls that go with it have arrived by this one
    bool has_settings;
    BfFileSettings settings;
    bool is_preset;
    char name[BF_TEXT_SIZE];
} BfRequest;

typedef struct {
    BfExchange exchange;
    bool is_waiting; // the reader's slot has not been acted on
    BfRequest slots[BF_EXCHANGE_SLOTS];
} BfRequestBox;

typedef struct {
    Binfold* convolver;
    BfRequestBox files[BF_FILE_COUNT];
    BfRequestBox built_in;
} BfRequests;

void bf_requests_init(BfRequests* requests, Binfold* convolver);

// --- The audio thread. Each is acted on with the controls of the next call.

// A text that names no file is ignored. `settings` may be null.
BF_REALTIME void bf_request_file(BfRequests* requests, BfText text, const char* name,
                                 const BfFileSettings* settings);

// `number` is the value of BF_PARAM_BUILT_IN.
BF_REALTIME void bf_request_built_in(BfRequests* requests, uint32_t number);

// --- Under binfold_lock()

// Null unless one is due by this ticket. It lasts until the next call for the box.
const BfRequest* bf_take_request(BfRequestBox* box, uint32_t ticket);

void bf_drop_requests(BfRequests* requests);
