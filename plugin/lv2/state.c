// What a project saves beside the ports; docs/plugin.md lists the keys. All are optional.
//
// The settings repeat the ports, because a host shows those only to run(). With them restore() can
// build the right filter, and the first run() has nothing to wait for.
//
// Some hosts never remove a key, so each save says how many files it has, and the rest are stale.
#include "plugin/lv2/binding.h"
#include "plugin/lv2/store.h"

#include <lv2/core/lv2_util.h>
#include <lv2/worker/worker.h>

#include <stdio.h>

#define STATE_VERSION 1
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
    return is_saved ? bf_store_key(store, "setting#%s", bf_parameters[parameter].symbol) : 0;
}

static bool is_lost(const BfProjectFiles* files)
{
    return files->is_refused && !files->origins[BF_FILE_FIRST].file.path[0];
}

// A host takes each atom:Path into the project, and into an archive. It leaves a string alone.
static void save_files(BfStore* store, const char* role, const BfOrigin* origin)
{
    const bool has_file = !origin->is_preset && origin->file.path[0];
    bf_store_int(store, bf_store_key(store, "%s#files", role),
                 has_file ? 1 + (int32_t)origin->part_count : 0);
    if (!has_file) {
        return;
    }
    bf_store_path(store, bf_store_key(store, "%s", role), origin->file.path);
    bf_store_string(store, bf_store_key(store, "%s#location", role), origin->file.location);
    for (size_t p = 0; p < origin->part_count; ++p) {
        const BfPart* part = &origin->parts[p];
        bf_store_path(store, bf_store_key(store, "%s#part%zu", role, p + 1), part->place.path);
        bf_store_string(store, bf_store_key(store, "%s#name%zu", role, p + 1), part->name);
        bf_store_string(store, bf_store_key(store, "%s#location%zu", role, p + 1),
                        part->place.location);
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
    bf_store_int(&store, bf_store_key(&store, "stateVersion"),
                 is_lost(files) ? STATE_LOST : STATE_VERSION);
    const BfOrigin* first = &files->origins[BF_FILE_FIRST];
    bf_store_string(&store, bf_store_key(&store, "preset"),
                    first->is_preset ? first->file.path : "");
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        save_files(&store, bf_file_symbol(role), &files->origins[role]);
    }
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        const LV2_URID key = setting_key(binding, &store, parameter);
        if (key) {
            bf_store_float(&store, key, bf_parameter_value(parameter, values));
        }
    }
    binfold_unlock(binding->instance.convolver);
    return store.status;
}

// Returns true if the state has a file in this role.
static bool restore_files(BfStore* store, const char* role, BfOrigin* origin)
{
    double count = 1;
    bf_retrieve_number(store, bf_store_key(store, "%s#files", role), &count);
    if (!(count >= 1) ||
        !bf_retrieve_path(store, bf_store_key(store, "%s", role), origin->file.path)) {
        return false;
    }
    bf_retrieve_string(store, bf_store_key(store, "%s#location", role), origin->file.location);
    for (size_t p = 1; (double)p < count; ++p) {
        BfPart read = {0};
        if (!bf_retrieve_path(store, bf_store_key(store, "%s#part%zu", role, p), read.place.path)) {
            break;
        }
        bf_retrieve_string(store, bf_store_key(store, "%s#name%zu", role, p), read.name);
        bf_retrieve_string(store, bf_store_key(store, "%s#location%zu", role, p),
                           read.place.location);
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
        has_name = bf_retrieve_string(store, bf_store_key(store, "preset"), first->file.path);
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
        if (key && bf_retrieve_number(&store, key, &value)) {
            values.of[bf_parameters[parameter].param] =
                bf_parameter_meaning(parameter, (float)value);
        }
    }
    // With neither a name nor a version it is a preset of port values alone, which keeps the files.
    const bool has_version =
        bf_retrieve_number(&store, bf_store_key(&store, "stateVersion"), &version);
    BfOrigin origins[BF_FILE_COUNT] = {0};
    const bool keeps_origins = !restore_origins(&store, origins) && !has_version;
    BfError error;
    const bool is_valid = check_state(&store, origins, version, &error) == BF_OK;

    // A host passes a worker to restore() only when it does not pause run() for it.
    const bool is_live = lv2_features_data(features, LV2_WORKER__schedule) != NULL;
    bf_project_restore(binding->instance.project, keeps_origins ? NULL : origins, &values,
                       is_valid ? NULL : &error, is_live);

    // A missing file is no failure: some hosts would drop the plugin, and the path with it.
    return is_valid ? LV2_STATE_SUCCESS : LV2_STATE_ERR_BAD_TYPE;
}

const LV2_State_Interface bf_state_interface = {save, restore};
