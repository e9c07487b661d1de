#include "plugin/logic/settings.h"

#include "dsp/base/path.h"

#include <string.h>

void bf_give_gains(BfOrigin* const* origins, BinfoldValues* values)
{
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        const BfFileSettings* settings = &origins[role]->settings;
        values->of[BINFOLD_PARAM_IR_GAIN + role] =
            settings->gain_kind == BF_GAIN_FIXED ? settings->gain_db : BINFOLD_AUTO_GAIN;
    }
}

void bf_give_kept(BfOrigin* const* origins, BinfoldRequest* request)
{
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        const BfFileSettings* settings = &origins[role]->settings;
        request->kept[role] = (BinfoldKept){settings->gain_kind == BF_GAIN_AUTO, settings->gain_db,
                                            settings->loudness_lu, settings->rate};
    }
    request->joins_plainly = origins[BF_FILE_FIRST]->settings.joins_plainly;
}

void bf_take_kept(BfOrigin* origins, const BinfoldFilter* filter)
{
    for (BfFileRole role = 0; filter && role < BF_FILE_COUNT; ++role) {
        const BinfoldKept* kept = &binfold_filter_info(filter)->kept[role];
        BfFileSettings* settings = &origins[role].settings;
        settings->rate = kept->rate;
        if (settings->gain_kind != BF_GAIN_FIXED && kept->has_gain) {
            settings->gain_kind = BF_GAIN_AUTO;
            settings->gain_db = (float)kept->gain_db;
            settings->loudness_lu = (float)kept->loudness_lu;
        }
    }
}

bool bf_is_same_file(const BfOrigin* origin, const BfOrigin* chosen, bool is_lost)
{
    const char* path = chosen->file.path;
    const char* location = origin->file.location;
    return *path && origin->is_preset == chosen->is_preset &&
           (strcmp(path, origin->file.path) == 0 || strcmp(path, location) == 0 ||
            (is_lost && strcmp(bf_base_name(path),
                               bf_base_name(*location ? location : origin->file.path)) == 0));
}

void bf_migrate_origins(BfOrigin* origins, BinfoldFilter* source, const BinfoldValues* values)
{
    BfFileSettings* first = &origins[BF_FILE_FIRST].settings;
    BfFileSettings* second = &origins[BF_FILE_SECOND].settings;
    if (!source) {
        first->gain_kind = second->gain_kind = BF_GAIN_FIXED;
        first->joins_plainly = true;
        return;
    }
    BinfoldValues plain;
    binfold_default_values(&plain);
    plain.of[BINFOLD_PARAM_IR_GAIN] = BINFOLD_AUTO_GAIN;
    BinfoldFilter* filter = binfold_filter_ref(source);
    if ((values->of[BINFOLD_PARAM_MATCH] > 0 || values->of[BINFOLD_PARAM_NORMALIZE] > 0) &&
        binfold_filter_shape(&filter, &plain, NULL) == BINFOLD_OK) {
        first->gain_kind = BF_GAIN_UNCHOSEN;
        bf_take_kept(origins, filter);
        second->gain_db = first->gain_db;
    }
    binfold_filter_unref(filter);
}
