// Values in a host's state, under keys in our namespace.
#pragma once

#include "plugin/protocol.h"

#include <lv2/core/lv2.h>
#include <lv2/state/state.h>
#include <lv2/urid/urid.h>

#include <stdbool.h>
#include <stdint.h>

// It has either `store` or `retrieve`.
typedef struct {
    LV2_URID_Map* map;
    const BfProtocol* protocol;
    const LV2_Feature* const* features;
    LV2_State_Handle handle;
    LV2_State_Store_Function store;
    LV2_State_Retrieve_Function retrieve;
    LV2_State_Status status; // of the first value that could not be stored, or that is damaged
} BfStore;

// The key urn:binfold:NAME, with a name as from printf().
LV2_URID bf_store_key(const BfStore* store, const char* format, ...)
    __attribute__((format(printf, 2, 3)));

void bf_store_int(BfStore* store, LV2_URID key, int32_t value);
void bf_store_float(BfStore* store, LV2_URID key, float value);
void bf_store_string(BfStore* store, LV2_URID key, const char* value);
void bf_store_path(BfStore* store, LV2_URID key, const char* path); // in the project's own form

// These return false, and change nothing, if there is no such key. A number may have any type, or
// be written out as text; one that is neither counts as absent.
bool bf_retrieve_number(const BfStore* store, LV2_URID key, double* number);
bool bf_retrieve_string(BfStore* store, LV2_URID key, char value[BF_TEXT_SIZE]);
bool bf_retrieve_path(BfStore* store, LV2_URID key, char path[BF_TEXT_SIZE]);
