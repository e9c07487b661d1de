// What a project saves beside the ports. Version 1 has these keys, all of them optional:
//
//   urn:binfold:stateVersion    atom:Int
//   urn:binfold:ir              atom:Path
//   urn:binfold:preset          atom:String, instead of a file
//   urn:binfold:setting#SYMBOL  atom:Float, for each setting: see BfEffect
//
// The settings repeat the ports, because a host shows those only to run(). With them restore() can
// build the right filter, and the first run() has nothing to wait for.
#include "plugin/lv2/binding.h"

#include <lv2/core/lv2_util.h>
#include <lv2/worker/worker.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STATE_VERSION 1
#define STATE_LOST 0 // in place of the version: see BfSnapshot.is_lost
#define FLAGS (LV2_STATE_IS_POD | LV2_STATE_IS_PORTABLE)

typedef struct {
    LV2_State_Retrieve_Function retrieve;
    LV2_State_Handle handle;
} Store;

typedef struct {
    const void* body; // null if there is no such key
    size_t size;
    LV2_URID type;
} Value;

static LV2_URID version_key(const BfBinding* binding)
{
    return binding->map->map(binding->map->handle, BF_URI("stateVersion"));
}

static bool is_saved(const BfBinding* binding, BfParameter parameter)
{
    return bf_is_setting(parameter) &&
           bf_variant_index(binding->instance.setup.variant, parameter) != BF_NO_INDEX;
}

static LV2_URID setting_key(const BfBinding* binding, BfParameter parameter)
{
    char uri[64];
    snprintf(uri, sizeof uri, BF_URI("setting#%s"), bf_parameters[parameter].symbol);
    return binding->map->map(binding->map->handle, uri);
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

static LV2_State_Status save(LV2_Handle plugin, LV2_State_Store_Function store,
                             LV2_State_Handle handle, uint32_t flags,
                             const LV2_Feature* const* features)
{
    (void)flags;
    BfBinding* binding = plugin;
    if (!binding->map) {
        return LV2_STATE_ERR_NO_FEATURE;
    }
    const BfProtocol* protocol = &binding->messenger.protocol;
    const LV2_Atom_Forge* types = &protocol->forge;
    BfSnapshot snapshot;
    bf_worker_save(binding->instance.worker, &snapshot);

    const int32_t version = snapshot.is_lost ? STATE_LOST : STATE_VERSION;
    LV2_State_Status status =
        store(handle, version_key(binding), &version, sizeof version, types->Int, FLAGS);
    char* name = snapshot.origin.name;
    if (status == LV2_STATE_SUCCESS && *name) {
        const bool is_preset = snapshot.origin.is_preset;
        if (!is_preset) {
            map_path(name, features, true);
        }
        status = store(handle, protocol->texts[is_preset ? BF_TEXT_PRESET : BF_TEXT_IR], name,
                       strlen(name) + 1, is_preset ? types->String : types->Path, FLAGS);
    }
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        if (status == LV2_STATE_SUCCESS && is_saved(binding, parameter)) {
            status =
                store(handle, setting_key(binding, parameter), &snapshot.settings.values[parameter],
                      sizeof(float), types->Float, FLAGS);
        }
    }
    return status;
}

static Value look_up(Store store, LV2_URID key)
{
    Value value = {0};
    uint32_t flags = 0;
    value.body = store.retrieve(store.handle, key, &value.size, &value.type, &flags);
    return value;
}

// Leaves `number` alone unless the value is one of `type`, whose size is 4.
static void read_number(Value value, LV2_URID type, void* number)
{
    if (value.body && value.type == type && value.size == sizeof(int32_t)) {
        memcpy(number, value.body, value.size);
    }
}

static BfStatus read_origin(const BfBinding* binding, Store store,
                            const LV2_Feature* const* features, BfSnapshot* snapshot,
                            BfError* error)
{
    BfOrigin* origin = &snapshot->origin;
    const BfProtocol* protocol = &binding->messenger.protocol;
    const Value version = look_up(store, version_key(binding));
    const Value file = look_up(store, protocol->texts[BF_TEXT_IR]);
    const Value name = file.body ? file : look_up(store, protocol->texts[BF_TEXT_PRESET]);

    // With neither a name nor a version it is a preset of port values alone, which keeps the file.
    if (name.body || version.body) {
        *origin = (BfOrigin){.is_preset = !file.body};
    }
    if (name.body && (!bf_read_string(protocol, name.type, name.body, name.size, origin->name) ||
                      (file.body && origin->name[0] && !map_path(origin->name, features, false)))) {
        return BF_FAIL(error, BF_BAD_FILE, "the project's name for the filter is damaged");
    }
    int32_t number = snapshot->is_lost ? STATE_LOST : STATE_VERSION;
    read_number(version, protocol->forge.Int, &number);
    if (number == STATE_LOST && !name.body) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "the project was saved while its filter could not be read; choose it again");
    }
    if (number > STATE_VERSION) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "the project was saved by a newer binfold, with state version %d; "
                       "this is binfold " BF_VERSION,
                       number);
    }
    return BF_OK;
}

static LV2_State_Status restore(LV2_Handle plugin, LV2_State_Retrieve_Function retrieve,
                                LV2_State_Handle handle, uint32_t flags,
                                const LV2_Feature* const* features)
{
    (void)flags;
    BfBinding* binding = plugin;
    if (!binding->map) {
        return LV2_STATE_ERR_NO_FEATURE;
    }
    const Store store = {retrieve, handle};
    BfSnapshot snapshot;
    bf_worker_peek(binding->instance.worker, &snapshot);
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        if (is_saved(binding, parameter)) {
            float* value = &snapshot.settings.values[parameter];
            read_number(look_up(store, setting_key(binding, parameter)),
                        binding->messenger.protocol.forge.Float, value);
            *value = bf_parameter_clamp(parameter, *value);
        }
    }
    BfError error;
    const bool is_valid = read_origin(binding, store, features, &snapshot, &error) == BF_OK;

    // A host passes its worker to restore() only when it does not pause run() for it.
    const bool is_live = lv2_features_data(features, LV2_WORKER__schedule) != NULL;
    bf_worker_restore(binding->instance.worker, &snapshot, is_valid ? NULL : &error, is_live);

    // A missing file is no failure: some hosts would drop the plugin, and the path with it.
    return is_valid ? LV2_STATE_SUCCESS : LV2_STATE_ERR_BAD_TYPE;
}

const LV2_State_Interface bf_state_interface = {save, restore};
