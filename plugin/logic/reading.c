#include "plugin/logic/reading.h"

#include "dsp/base/path.h"
#include "dsp/load/siblings.h"

#include <stdio.h>
#include <string.h>

#define MOST_IN_SET 4U

// No config can ask for these, since it would need a file in a folder with no name.
static const char* const member_names[MOST_IN_SET] = {"//set/1", "//set/2", "//set/3", "//set/4"};

typedef struct {
    BfOrigin* const* origins;
    const char* paths[BF_FILE_COUNT]; // that the origins' own files are read at
    BfOrigin used[BF_FILE_COUNT];     // only the parts count
    BfFileRole role;                  // of the last file that was asked for
    bool is_out_of_memory;
    BfFailure* failure;
    char members[MOST_IN_SET][BF_TEXT_SIZE];
} Search;

const char* bf_file_symbol(BfFileRole role)
{
    return bf_texts[role == BF_FILE_FIRST ? BF_TEXT_IR : BF_TEXT_SECOND].symbol;
}

static void note_if_missing(Search* search, BfFileRole role, const BfFilePlace* place)
{
    if (!search->failure->missing[0] && bf_file_place_is_missing(place)) {
        snprintf(search->failure->missing, BF_TEXT_SIZE, "%s", bf_file_place_find(place));
        search->role = role;
    }
}

// The project's own file wins over the one at `path`: in an archive, files of the same name from
// several folders lie side by side, and all but one have been renamed.
static const char* find_part(Search* search, BfFileRole role, const char* name, const char* path)
{
    const BfPart* used = bf_origin_find_part(&search->used[role], name);
    if (used) {
        return bf_file_place_find(&used->place);
    }
    BfPart* part = bf_origin_add_part(&search->used[role]);
    if (!part) {
        search->is_out_of_memory = true;
        return path;
    }
    snprintf(part->name, sizeof part->name, "%s", name);
    snprintf(part->place.path, sizeof part->place.path, "%s", path);
    const BfPart* saved = bf_origin_find_part(search->origins[role], name);
    if (saved && (!bf_file_place_is_missing(&saved->place) || !*path ||
                  bf_file_place_is_missing(&part->place))) {
        part->place = saved->place;
    }
    bf_file_place_update(&part->place);
    note_if_missing(search, role, &part->place);
    return bf_file_place_find(&part->place);
}

static const char* locate(void* context, const char* config, const char* name, const char* path)
{
    Search* search = context;
    if (!config) {
        return path;
    }
    const bool is_first = strcmp(config, search->paths[BF_FILE_FIRST]) == 0;
    return find_part(search, is_first ? BF_FILE_FIRST : BF_FILE_SECOND, name, path);
}

// The set that the project was saved with, or else the one that the file's real name suggests.
// Returns its size, and lists it in `names`. With `is_wanted` its paths go to `search->members`.
static size_t find_set(Search* search, bool is_wanted, char names[BF_TEXT_SIZE])
{
    const BfOrigin* origin = search->origins[BF_FILE_FIRST];
    BfSiblings siblings;
    if (!bf_find_siblings(origin->file.location, &siblings)) {
        siblings.count = 0;
    }
    const bool is_saved = bf_origin_find_part(origin, member_names[0]);
    size_t count = 0;
    for (; count < MOST_IN_SET; ++count) {
        const BfPart* saved = bf_origin_find_part(origin, member_names[count]);
        const char* sibling = count < siblings.count ? siblings.paths[count] : "";
        if (is_saved ? !saved : !*sibling) {
            break;
        }
        const char* path = saved ? bf_file_place_find(&saved->place) : sibling;
        const size_t used = strlen(names);
        snprintf(names + used, BF_TEXT_SIZE - used, "%s%s", used ? "\n" : "",
                 path + bf_folder_length(path));
        // A saved set stays in the project while it is switched off.
        if (is_wanted || is_saved) {
            snprintf(search->members[count], BF_TEXT_SIZE, "%s",
                     find_part(search, BF_FILE_FIRST, member_names[count], sibling));
        }
    }
    return count;
}

static const char* culprit_of(const Search* search)
{
    static const BfParameter remedies[BF_REMEDY_COUNT] = {
        [BF_REMEDY_RAW_FORMAT] = BF_PARAM_RAW_FORMAT, [BF_REMEDY_FILE_RATE] = BF_PARAM_FILE_RATE,
        [BF_REMEDY_LAYOUT] = BF_PARAM_LAYOUT,         [BF_REMEDY_CURVE] = BF_PARAM_RAW_FORMAT,
        [BF_REMEDY_LIST] = BF_PARAM_LAYOUT,           [BF_REMEDY_ROWS] = BF_PARAM_LAYOUT,
    };
    const BfFailure* failure = search->failure;
    if (failure->missing[0]) {
        return bf_file_symbol(search->role);
    }
    if (remedies[failure->error.remedy] != BF_PARAM_NONE) {
        return bf_parameters[remedies[failure->error.remedy]].symbol;
    }
    const char* second = search->paths[BF_FILE_SECOND];
    return bf_file_symbol(*second && strstr(failure->error.message, second) ? BF_FILE_SECOND
                                                                            : BF_FILE_FIRST);
}

static BfStatus load(Search* search, const BfSettings* settings, const BfSetup* setup,
                     BfReading* reading)
{
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        BfOrigin* origin = search->origins[role];
        bf_origin_update(origin);
        search->paths[role] = origin->is_preset ? "" : bf_file_place_find(&origin->file);
        if (!origin->is_preset) {
            note_if_missing(search, role, &origin->file);
        }
    }
    const BfOrigin* first = search->origins[BF_FILE_FIRST];
    BfLoadRequest request = bf_settings_reading(settings, setup->variant, setup->rate);
    request.locate = locate;
    request.locate_context = search;
    const char* files[MOST_IN_SET] = {search->paths[BF_FILE_FIRST]};
    if (first->is_preset) {
        request.preset = first->file.path;
    } else if (*files[0]) {
        const bool is_wanted = settings->values[BF_PARAM_WHOLE_SET] > 0;
        const size_t count = find_set(search, is_wanted, reading->set);
        request.files = files;
        request.file_count = is_wanted && count > 0 ? count : 1;
        for (size_t f = 0; is_wanted && f < count; ++f) {
            files[f] = search->members[f];
        }
    }
    request.second_file = *search->paths[BF_FILE_SECOND] ? search->paths[BF_FILE_SECOND] : NULL;
    const BfStatus status = bf_load(&request, &reading->unshaped, &search->failure->error);
    if (status == BF_OK) {
        // Speakers may have asked for fewer.
        reading->unshaped->response->inputs = setup->variant->inputs;
        if (reading->unshaped->second) {
            reading->unshaped->second->inputs = setup->variant->inputs;
        }
    }
    return status;
}

BfStatus bf_read_origins(BfOrigin* const* origins, const BfSettings* settings, const BfSetup* setup,
                         BfReading* reading, BfFailure* failure)
{
    *reading = (BfReading){0};
    *failure = (BfFailure){0};
    Search search = {.origins = origins, .failure = failure};
    BfStatus status = load(&search, settings, setup, reading);
    if (status != BF_OK) {
        failure->culprit = culprit_of(&search);
    } else if (search.is_out_of_memory) {
        status = BF_FAIL_MEMORY(&failure->error);
    } else if (origins[BF_FILE_FIRST]->file.path[0]) {
        status = bf_response_character(reading->unshaped->response, &reading->character,
                                       &failure->error);
    }
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        BfOrigin* used = &search.used[role];
        if (status == BF_OK) {
            used->is_preset = origins[role]->is_preset;
            used->file = origins[role]->file;
            bf_origin_move(origins[role], used);
        }
        bf_origin_clear(used);
    }
    if (status == BF_OK) {
        failure->missing[0] = '\0';
    } else {
        bf_loaded_free(reading->unshaped);
        reading->unshaped = NULL;
    }
    return status;
}

BfCharacter bf_inspect_file(const char* path, const BfSettings* settings, const BfSetup* setup)
{
    BfLoadRequest request = bf_settings_reading(settings, setup->variant, setup->rate);
    request.files = &path;
    request.file_count = 1;
    BfLoaded* loaded = NULL;
    BfCharacter character = BF_CHARACTER_OTHER;
    if (bf_load(&request, &loaded, NULL) != BF_OK ||
        bf_response_character(loaded->response, &character, NULL) != BF_OK) {
        character = BF_CHARACTER_OTHER;
    }
    bf_loaded_free(loaded);
    return character;
}
