#include "plugin/logic/requests.h"

#include <string.h>

void bf_requests_init(BfRequests* requests, Binfold* convolver)
{
    // Pages in what the audio thread will write; a plain memset() of fresh zeros is optimised out.
    explicit_bzero(requests, sizeof *requests);
    requests->convolver = convolver;
    bf_exchange_init(&requests->built_in.exchange);
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        bf_exchange_init(&requests->files[role].exchange);
    }
}

static void post(BfRequests* requests, BfRequestBox* box, BfText text, const char* name,
                 const BfFileSettings* settings)
{
    BfRequest* request = &box->slots[box->exchange.writing];
    request->ticket = binfold_call(requests->convolver);
    request->has_settings = settings;
    request->settings = settings ? *settings : (BfFileSettings){0};
    request->is_preset = text == BF_TEXT_PRESET && *name;
    memcpy(request->name, name, strlen(name) + 1);
    bf_exchange_publish(&box->exchange);
}

void bf_request_file(BfRequests* requests, BfText text, const char* name,
                     const BfFileSettings* settings)
{
    const BfFileRole role = bf_role_of(text);
    if (role < BF_FILE_COUNT) {
        post(requests, &requests->files[role], text, name, settings);
    }
}

void bf_request_built_in(BfRequests* requests, uint32_t number)
{
    const char* name = number ? bf_parameters[BF_PARAM_BUILT_IN].options[number].name : "";
    post(requests, &requests->built_in, BF_TEXT_PRESET, name, NULL);
}

const BfRequest* bf_take_request(BfRequestBox* box, uint32_t ticket)
{
    box->is_waiting |= bf_exchange_take(&box->exchange);
    const BfRequest* request = &box->slots[box->exchange.reading];
    if (!box->is_waiting || (int32_t)(request->ticket - ticket) > 0) {
        return NULL;
    }
    box->is_waiting = false;
    return request;
}

static void drop(BfRequestBox* box)
{
    bf_exchange_take(&box->exchange);
    box->is_waiting = false;
}

void bf_drop_requests(BfRequests* requests)
{
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        drop(&requests->files[role]);
    }
}
