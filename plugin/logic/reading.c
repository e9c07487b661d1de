#include "plugin/logic/reading.h"

#include "dsp/base/path.h"
#include "dsp/base/siblings.h"
#include "plugin/logic/settings.h"

#include <stdio.h>
#include <string.h>

#define MOST_IN_SET 4U

// No config can ask for these, since it would need a file in a folder with no name.
static const char* const member_names[MOST_IN_SET] = {"//set/1", "//set/2", "//set/3", "//set/4"};

typedef struct {
    BfOrigin* const* origins;
    const char* paths[BF_FILE_COUNT]; // that the origins' own files are read at
    BfOrigin used[BF_FILE_COUNT];     // only the parts count
    bool is_out_of_memory;
    BfFileFindings* findings;
    char members[MOST_IN_SET][BF_TEXT_SIZE];
} Search;

const char* bf_file_symbol(BfFileRole role)
{
    return bf_texts[role == BF_FILE_FIRST ? BF_TEXT_IR : BF_TEXT_SECOND].symbol;
}

static void note_if_missing(Search* search, BfFileRole role, const BfFilePlace* place)
{
    if (!search->findings->missing[0] && bf_file_place_is_missing(place)) {
        snprintf(search->findings->missing, BF_TEXT_SIZE, "%s", bf_file_place_find(place));
        search->findings->role = role;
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

BfFailure bf_failure_of(const BfError* error, const BfFileFindings* findings)
{
    BfFailure failure = {.error = *error};
    memcpy(failure.missing, findings->missing, sizeof failure.missing);
    if (error->param && !failure.missing[0]) {
        failure.culprit = binfold_param_info(error->param)->symbol;
    } else if (error->step || failure.missing[0]) {
        failure.culprit = bf_file_symbol(findings->role);
    }
    return failure;
}

// The set is ours to find, since a project keeps its members under other names.
static BfStatus load(BinfoldRequest request, const BfSetup* setup, BinfoldValues values,
                     BinfoldFilter** filter, BfError* error)
{
    values.of[BINFOLD_PARAM_WHOLE_SET] = 0;
    request.values = &values;
    request.rate = setup->rate;
    request.inputs = setup->variant->inputs;
    request.outputs = setup->variant->outputs;
    request.head_turns = bf_variant_index(setup->variant, BF_PARAM_YAW) != BF_NO_INDEX;
    request.wording = BINFOLD_NAME_CONTROLS;
    return binfold_filter_load(&request, filter, error);
}

// Returns how many there are.
static size_t find_steps(Search* search, bool wants_set, char* set, BinfoldStep* steps)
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
    size_t count = 0;
    if (first->is_preset) {
        steps[count++] = (BinfoldStep){BINFOLD_STEP_PRESET, first->file.path};
    } else if (*search->paths[BF_FILE_FIRST]) {
        const size_t members = find_set(search, wants_set, set);
        for (; wants_set && count < members; ++count) {
            steps[count] = (BinfoldStep){BINFOLD_STEP_FILE, search->members[count]};
        }
        if (!count) {
            steps[count++] = (BinfoldStep){BINFOLD_STEP_FILE, search->paths[BF_FILE_FIRST]};
        }
    }
    if (*search->paths[BF_FILE_SECOND]) {
        steps[count++] = (BinfoldStep){BINFOLD_STEP_SECOND, search->paths[BF_FILE_SECOND]};
    }
    return count;
}

BfStatus bf_read_origins(BfOrigin* const* origins, const BfSetup* setup,
                         const BinfoldValues* values, BfFileFindings* findings,
                         BinfoldFilter** filter, BfError* error)
{
    findings->missing[0] = '\0';
    Search search = {.origins = origins, .findings = findings};
    char set[BF_TEXT_SIZE] = "";
    BinfoldStep steps[MOST_IN_SET + 1];
    const size_t count = find_steps(&search, values->of[BINFOLD_PARAM_WHOLE_SET] > 0, set, steps);
    BinfoldRequest request = {sizeof request, steps, count, .locate = locate,
                              .locate_context = &search};
    bf_give_kept(origins, &request);
    BfStatus status = load(request, setup, *values, filter, error);
    if (status == BF_OK && search.is_out_of_memory) {
        binfold_filter_unref(*filter);
        *filter = NULL;
        status = BF_FAIL_MEMORY(error);
    }
    if (status == BF_OK) {
        memcpy(findings->set, set, sizeof set);
        findings->missing[0] = '\0';
    } else if (error->step && !findings->missing[0]) {
        findings->role =
            steps[error->step - 1].kind == BINFOLD_STEP_SECOND ? BF_FILE_SECOND : BF_FILE_FIRST;
    }
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        BfOrigin* used = &search.used[role];
        if (status == BF_OK) {
            used->is_preset = origins[role]->is_preset;
            used->file = origins[role]->file;
            used->settings = origins[role]->settings;
            bf_origin_move(origins[role], used);
        }
        bf_origin_clear(used);
    }
    return status;
}
