#include "plugin/lv2/store.h"

#include "dsp/base/number.h"

#include <lv2/core/lv2_util.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const void* body; // null if there is no such key
    size_t size;
    LV2_URID type;
} Value;

LV2_URID bf_store_key(const BfStore* store, const char* format, ...)
{
    char uri[96] = BF_URI("");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(uri + strlen(uri), sizeof uri - strlen(uri), format, arguments);
    va_end(arguments);
    return store->map->map(store->map->handle, uri);
}

// Turns a path into the form that a project keeps, or back. It stays as it is if the host does
// not map it. False if the result is too long.
static bool map_path(char path[BF_TEXT_SIZE], const LV2_Feature* const* features, bool to_project)
{
    const LV2_State_Map_Path* map = lv2_features_data(features, LV2_STATE__mapPath);
    const LV2_State_Free_Path* release = lv2_features_data(features, LV2_STATE__freePath);
    if (!map) {
        return true;
    }
    char* mapped = (to_project ? map->abstract_path : map->absolute_path)(map->handle, path);
    if (!mapped) {
        return true;
    }
    const bool fits = strlen(mapped) < BF_TEXT_SIZE;
    if (fits && *mapped) {
        memcpy(path, mapped, strlen(mapped) + 1);
    }
    if (release) {
        release->free_path(release->handle, mapped);
    } else {
        free(mapped);
    }
    return fits;
}

static void put(BfStore* store, LV2_URID key, Value value)
{
    if (store->status == LV2_STATE_SUCCESS) {
        store->status = store->store(store->handle, key, value.body, value.size, value.type,
                                     LV2_STATE_IS_POD | LV2_STATE_IS_PORTABLE);
    }
}

void bf_store_int(BfStore* store, LV2_URID key, int32_t value)
{
    put(store, key, (Value){&value, sizeof value, store->protocol->forge.Int});
}

void bf_store_float(BfStore* store, LV2_URID key, float value)
{
    put(store, key, (Value){&value, sizeof value, store->protocol->forge.Float});
}

void bf_store_string(BfStore* store, LV2_URID key, const char* value)
{
    put(store, key, (Value){value, strlen(value) + 1, store->protocol->forge.String});
}

void bf_store_path(BfStore* store, LV2_URID key, const char* path)
{
    char mapped[BF_TEXT_SIZE];
    snprintf(mapped, sizeof mapped, "%s", path);
    map_path(mapped, store->features, true);
    put(store, key, (Value){mapped, strlen(mapped) + 1, store->protocol->forge.Path});
}

// PipeWire passes the text of its config with no type.
static Value get(const BfStore* store, LV2_URID key)
{
    Value value = {0};
    uint32_t flags = 0;
    value.body = store->retrieve(store->handle, key, &value.size, &value.type, &flags);
    value.type = value.type ? value.type : store->protocol->forge.String;
    return value;
}

bool bf_retrieve_number(const BfStore* store, LV2_URID key, double* number)
{
    const LV2_Atom_Forge* types = &store->protocol->forge;
    const Value value = get(store, key);
    union {
        int32_t small;
        int64_t large;
        float single;
        double wide;
        char text[BF_TEXT_SIZE];
    } body;
    if (!value.body) {
        return false;
    }
    if (bf_read_string(store->protocol, value.type, value.body, value.size, body.text)) {
        return bf_parse_number(body.text, number);
    }
    memcpy(&body, value.body, value.size < sizeof body ? value.size : sizeof body);
    if ((value.type == types->Int || value.type == types->Bool) &&
        value.size == sizeof body.small) {
        *number = body.small;
    } else if (value.type == types->Long && value.size == sizeof body.large) {
        *number = (double)body.large;
    } else if (value.type == types->Float && value.size == sizeof body.single) {
        *number = body.single;
    } else if (value.type == types->Double && value.size == sizeof body.wide) {
        *number = body.wide;
    } else {
        return false;
    }
    return true;
}

bool bf_retrieve_string(BfStore* store, LV2_URID key, char value[BF_TEXT_SIZE])
{
    const Value found = get(store, key);
    if (found.body && !bf_read_string(store->protocol, found.type, found.body, found.size, value)) {
        store->status = LV2_STATE_ERR_BAD_TYPE;
    }
    return found.body;
}

bool bf_retrieve_path(BfStore* store, LV2_URID key, char path[BF_TEXT_SIZE])
{
    const bool is_there = bf_retrieve_string(store, key, path);
    if (is_there && path[0] && !map_path(path, store->features, false)) {
        store->status = LV2_STATE_ERR_BAD_TYPE;
    }
    return is_there;
}
