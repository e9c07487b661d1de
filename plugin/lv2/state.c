// What a project saves beside the ports; docs/plugin.md lists the keys. All are optional.
//
// The settings repeat the ports, because a host shows those only to run(). With them restore() can
// build the right filter, and the first run() has nothing to wait for. Where a port's value has
// failed, they have the one that is heard.
//
// Some hosts never remove a key, so each save says how many files it has, and the rest are stale.
#include "dsp/base/limits.h"
#include "dsp/base/number.h"
#include "plugin/lv2/binding.h"
#include "plugin/protocol.h"

#include <lv2/core/lv2.h>
#include <lv2/core/lv2_util.h>
#include <lv2/state/state.h>
#include <lv2/urid/urid.h>
#include <lv2/worker/worker.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// --- Values in a host's state, under keys in our namespace.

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

typedef struct {
    const void* body; // null if there is no such key
    size_t size;
    LV2_URID type;
} Value;

// The key urn:binfold:NAME, with a name as from printf().
__attribute__((format(printf, 2, 3))) static LV2_URID key_named(const BfStore* store,
                                                                const char* format, ...)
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

static void store_int(BfStore* store, LV2_URID key, int32_t value)
{
    put(store, key, (Value){&value, sizeof value, store->protocol->forge.Int});
}

static void store_float(BfStore* store, LV2_URID key, float value)
{
    put(store, key, (Value){&value, sizeof value, store->protocol->forge.Float});
}

static void store_string(BfStore* store, LV2_URID key, const char* value)
{
    put(store, key, (Value){value, strlen(value) + 1, store->protocol->forge.String});
}

// in the project's own form
static void store_path(BfStore* store, LV2_URID key, const char* path)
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

// These return false, and change nothing, if there is no such key. A number may have any type, or
// be written out as text; one that is neither counts as absent.
static bool retrieve_number(const BfStore* store, LV2_URID key, double* number)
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

static bool retrieve_string(BfStore* store, LV2_URID key, char value[BF_TEXT_SIZE])
{
    const Value found = get(store, key);
    if (found.body && !bf_read_string(store->protocol, found.type, found.body, found.size, value)) {
        store->status = LV2_STATE_ERR_BAD_TYPE;
    }
    return found.body;
}

static bool retrieve_path(BfStore* store, LV2_URID key, char path[BF_TEXT_SIZE])
{
    const bool is_there = retrieve_string(store, key, path);
    if (is_there && path[0] && !map_path(path, store->features, false)) {
        store->status = LV2_STATE_ERR_BAD_TYPE;
    }
    return is_there;
}

#define STATE_VERSION 2
// In place of the version, when a state was refused and left no name: that is not "no filter".
#define STATE_LOST 0

static BfStore open_store(const BfBinding* binding, LV2_State_Handle handle,
                          const LV2_Feature* const* features)
{
    return (BfStore){.map = binding->map,
                     .protocol = &binding->messenger.protocol,
                     .features = features,
                     .handle = handle};
}

// 0 for a parameter that is not saved.
static LV2_URID setting_key(const BfBinding* binding, const BfStore* store, BfParameter parameter)
{
    const bool is_saved =
        bf_parameters[parameter].is_saved &&
        bf_variant_index(binding->instance.setup.variant, parameter) != BF_NO_INDEX;
    return is_saved ? key_named(store, "setting#%s", bf_parameters[parameter].symbol) : 0;
}

static bool is_lost(const BfProjectFiles* files)
{
    return files->is_refused && !files->origins[BF_FILE_FIRST].file.path[0];
}

static void save_settings(BfStore* store, const char* role, const BfFileSettings* settings)
{
    store_int(store, key_named(store, "%s#gainKind", role), (int32_t)settings->gain_kind);
    store_float(store, key_named(store, "%s#gain", role), settings->gain_db);
    store_float(store, key_named(store, "%s#loudness", role), settings->loudness_lu);
    store_int(store, key_named(store, "%s#rate", role), (int32_t)settings->rate);
    store_int(store, key_named(store, "%s#plain", role), (int32_t)settings->joins_plainly);
}

// A gain of no kind is fixed. What is damaged counts as absent.
static BfFileSettings restore_settings(const BfStore* store, const char* role)
{
    double kind = BF_GAIN_FIXED;
    double gain = NAN;
    double loudness = 0;
    double rate = 0;
    double plain = 0;
    retrieve_number(store, key_named(store, "%s#gainKind", role), &kind);
    retrieve_number(store, key_named(store, "%s#gain", role), &gain);
    retrieve_number(store, key_named(store, "%s#loudness", role), &loudness);
    retrieve_number(store, key_named(store, "%s#rate", role), &rate);
    retrieve_number(store, key_named(store, "%s#plain", role), &plain);
    const double most = binfold_param_info(BINFOLD_PARAM_IR_GAIN)->maximum;
    const bool has_gain = fabs(gain) <= most && fabs(loudness) <= most &&
                          (kind == BF_GAIN_AUTO || kind == BF_GAIN_FIXED);
    return (BfFileSettings){has_gain ? (uint32_t)kind : BF_GAIN_UNCHOSEN,
                            has_gain ? (float)gain : 0, has_gain ? (float)loudness : 0,
                            rate >= BF_MIN_RATE && rate <= BF_MAX_RATE ? (uint32_t)rate : 0,
                            plain > 0};
}

// A host takes each atom:Path into the project, and into an archive. It leaves a string alone.
static void save_files(BfStore* store, const char* role, const BfOrigin* origin)
{
    const bool has_file = !origin->is_preset && origin->file.path[0];
    store_int(store, key_named(store, "%s#files", role),
              has_file ? 1 + (int32_t)origin->part_count : 0);
    if (!has_file) {
        return;
    }
    store_path(store, key_named(store, "%s", role), origin->file.path);
    store_string(store, key_named(store, "%s#location", role), origin->file.location);
    for (size_t p = 0; p < origin->part_count; ++p) {
        const BfPart* part = &origin->parts[p];
        store_path(store, key_named(store, "%s#part%zu", role, p + 1), part->place.path);
        store_string(store, key_named(store, "%s#name%zu", role, p + 1), part->name);
        store_string(store, key_named(store, "%s#location%zu", role, p + 1), part->place.location);
    }
}

static LV2_State_Status save(LV2_Handle plugin, LV2_State_Store_Function function,
                             LV2_State_Handle handle, uint32_t flags,
                             const LV2_Feature* const* features)
{
    (void)flags;
    BfBinding* binding = plugin;
    if (!binding->map) {
        return LV2_STATE_ERR_NO_FEATURE;
    }
    BfStore store = open_store(binding, handle, features);
    store.store = function;
    const BinfoldValues* values = NULL;
    const BfProjectFiles* files = bf_project_lock(binding->instance.project, true, &values);
    store_int(&store, key_named(&store, "stateVersion"),
              is_lost(files) ? STATE_LOST : STATE_VERSION);
    const BfOrigin* first = &files->origins[BF_FILE_FIRST];
    store_string(&store, key_named(&store, "preset"), first->is_preset ? first->file.path : "");
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        save_files(&store, bf_file_symbol(role), &files->origins[role]);
        save_settings(&store, bf_file_symbol(role), &files->origins[role].settings);
    }
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        const LV2_URID key = setting_key(binding, &store, parameter);
        if (key) {
            store_float(&store, key, bf_parameter_value(parameter, values));
        }
    }
    binfold_unlock(binding->instance.convolver);
    return store.status;
}

// Returns true if the state has a file in this role.
static bool restore_files(BfStore* store, const char* role, BfOrigin* origin)
{
    double count = 1;
    retrieve_number(store, key_named(store, "%s#files", role), &count);
    if (!(count >= 1) || !retrieve_path(store, key_named(store, "%s", role), origin->file.path)) {
        return false;
    }
    retrieve_string(store, key_named(store, "%s#location", role), origin->file.location);
    for (size_t p = 1; (double)p < count; ++p) {
        BfPart read = {0};
        if (!retrieve_path(store, key_named(store, "%s#part%zu", role, p), read.place.path)) {
            break;
        }
        retrieve_string(store, key_named(store, "%s#name%zu", role, p), read.name);
        retrieve_string(store, key_named(store, "%s#location%zu", role, p), read.place.location);
        BfPart* part = bf_origin_add_part(origin);
        if (!part) {
            store->status = LV2_STATE_ERR_NO_SPACE;
            break;
        }
        *part = read;
    }
    return true;
}

// Returns true if the state names anything.
static bool restore_origins(BfStore* store, BfOrigin* origins)
{
    BfOrigin* first = &origins[BF_FILE_FIRST];
    bool has_name = restore_files(store, bf_file_symbol(BF_FILE_FIRST), first);
    if (!has_name) {
        has_name = retrieve_string(store, key_named(store, "preset"), first->file.path);
        first->is_preset = first->file.path[0];
    }
    return restore_files(store, bf_file_symbol(BF_FILE_SECOND), &origins[BF_FILE_SECOND]) ||
           has_name;
}

static BfStatus check_state(const BfStore* store, const BfOrigin* origins, double version,
                            BfError* error)
{
    if (store->status != LV2_STATE_SUCCESS) {
        return BF_FAIL(error, BF_BAD_FILE, "the project's name for the filter is damaged");
    }
    if (version == STATE_LOST && !origins[BF_FILE_FIRST].file.path[0]) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "the project was saved while its filter could not be read; choose it again");
    }
    if (version > STATE_VERSION) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "the project was saved by a newer binfold, with state version %.0f; "
                       "this is binfold " BF_VERSION,
                       version);
    }
    return BF_OK;
}

static LV2_State_Status restore(LV2_Handle plugin, LV2_State_Retrieve_Function function,
                                LV2_State_Handle handle, uint32_t flags,
                                const LV2_Feature* const* features)
{
    (void)flags;
    BfBinding* binding = plugin;
    if (!binding->map) {
        return LV2_STATE_ERR_NO_FEATURE;
    }
    BfStore store = open_store(binding, handle, features);
    store.retrieve = function;
    const BinfoldValues* newest = NULL;
    const BfProjectFiles* before = bf_project_lock(binding->instance.project, false, &newest);
    BinfoldValues values = *newest;
    double version = is_lost(before) ? STATE_LOST : STATE_VERSION;
    binfold_unlock(binding->instance.convolver);

    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        const LV2_URID key = setting_key(binding, &store, parameter);
        double value = 0;
        if (key && retrieve_number(&store, key, &value)) {
            values.of[bf_parameters[parameter].param] =
                bf_parameter_meaning(parameter, (float)value);
        }
    }
    // With neither a name nor a version it is a preset of port values alone, which keeps the files.
    const bool has_version = retrieve_number(&store, key_named(&store, "stateVersion"), &version);
    BfOrigin origins[BF_FILE_COUNT] = {0};
    const bool keeps_origins = !restore_origins(&store, origins) && !has_version;
    for (BfFileRole role = 0; role < BF_FILE_COUNT && !(has_version && version == 1); ++role) {
        origins[role].settings = restore_settings(&store, bf_file_symbol(role));
    }
    BfError error;
    const bool is_valid = check_state(&store, origins, version, &error) == BF_OK;

    // A host passes a worker to restore() only when it does not pause run() for it.
    const bool is_live = lv2_features_data(features, LV2_WORKER__schedule) != NULL;
    const uint32_t known = has_version && is_valid && version >= 1 ? (uint32_t)version : 0;
    const BfSavedState state = {keeps_origins ? NULL : origins, &values, known,
                                is_valid ? NULL : &error, is_live};
    bf_project_restore(binding->instance.project, &state);

    // A missing file is no failure: some hosts would drop the plugin, and the path with it.
    return is_valid ? LV2_STATE_SUCCESS : LV2_STATE_ERR_BAD_TYPE;
}

const LV2_State_Interface bf_state_interface = {save, restore};
