// Copies, reshapes and frees what bf_load() gives.
#include "dsp/base/limits.h"
#include "dsp/design/shaping.h"
#include "dsp/filter/headroom.h"
#include "dsp/load/directions/directions.h"
#include "dsp/load/loader.h"

#include <stdlib.h>
#include <string.h>

#define LOUD_DB 19.5 // what prints as +20

// Arrays of port names have room for the most ports there can be, whatever the response has.
void bf_port_names_free(BfPortName* names)
{
    for (size_t p = 0; names && p < BF_MAX_CHANNELS; ++p) {
        free(names[p].name);
        free(names[p].connect_to);
    }
    free(names);
}

void bf_loaded_free(BfLoaded* loaded)
{
    if (!loaded) {
        return;
    }
    for (size_t s = 0; s < loaded->source_count; ++s) {
        free(loaded->sources[s].path);
        free(loaded->sources[s].format);
    }
    for (size_t n = 0; n < loaded->note_count; ++n) {
        free(loaded->notes[n].text);
    }
    free(loaded->sources);
    free(loaded->notes);
    bf_port_names_free(loaded->input_names);
    bf_port_names_free(loaded->output_names);
    free(loaded->client_name);
    free(loaded->server_name);
    bf_response_free(loaded->response);
    bf_response_free(loaded->second);
    free(loaded->scene);
    bf_shaping_cache_free(loaded->cache);
    free(loaded);
}

// These give null for null, and set `*failed` when memory runs out.
static char* copy_text(const char* text, bool* failed)
{
    char* copy = text ? strdup(text) : NULL;
    *failed |= text && !copy;
    return copy;
}

static void* new_array_like(const void* items, size_t count, size_t size, bool* failed)
{
    void* array = items && count ? calloc(count, size) : NULL;
    *failed |= items && count && !array;
    return array;
}

static BfPortName* copy_port_names(const BfPortName* names, bool* failed)
{
    BfPortName* copy = new_array_like(names, BF_MAX_CHANNELS, sizeof *names, failed);
    for (size_t p = 0; copy && p < BF_MAX_CHANNELS; ++p) {
        copy[p].name = copy_text(names[p].name, failed);
        copy[p].connect_to = copy_text(names[p].connect_to, failed);
    }
    return copy;
}

// All but the response. False when memory ran out.
static bool copy_report(const BfLoaded* from, BfLoaded* to)
{
    bool failed = false;
    to->layout = from->layout;
    to->scene = from->scene ? bf_scene_copy(from->scene) : NULL;
    failed |= from->scene && !to->scene;
    to->source_length = from->source_length;
    to->sources = new_array_like(from->sources, from->source_count, sizeof *to->sources, &failed);
    for (; to->sources && to->source_count < from->source_count; ++to->source_count) {
        BfSource source = from->sources[to->source_count];
        source.path = copy_text(source.path, &failed);
        source.format = copy_text(source.format, &failed);
        to->sources[to->source_count] = source;
    }
    to->notes = new_array_like(from->notes, from->note_count, sizeof *to->notes, &failed);
    for (size_t n = 0; to->notes && n < from->note_count; ++n) {
        const BfNote note = from->notes[n];
        if (note.remedy != BF_REMEDY_LEVEL) { // the level is judged anew
            to->notes[to->note_count++] =
                (BfNote){note.is_warning, note.remedy, copy_text(note.text, &failed)};
        }
    }
    to->remedies = from->remedies;
    to->input_names = copy_port_names(from->input_names, &failed);
    to->output_names = copy_port_names(from->output_names, &failed);
    to->client_name = copy_text(from->client_name, &failed);
    to->server_name = copy_text(from->server_name, &failed);
    return !failed;
}

BfStatus bf_warn_of_loudness(BfLoaded* loaded, BfError* error)
{
    double db = 0;
    const BfStatus status = bf_response_loud_gain(loaded->response, LOUD_DB, &db, error);
    if (status != BF_OK || db < LOUD_DB) {
        return status;
    }
    BfError warning;
    bf_error_set(&warning, "%s%sthe filter is very loud, with a gain of up to %+.0f dB",
                 loaded->source_count ? loaded->sources->path : "",
                 loaded->source_count ? ": " : "", db);
    bf_add_remedy(loaded->remedies, BF_REMEDY_LEVEL, &warning);
    BfNote* notes = realloc(loaded->notes, (loaded->note_count + 1) * sizeof *notes);
    loaded->notes = notes ? notes : loaded->notes;
    char* text = notes ? strdup(warning.message) : NULL;
    if (!text) {
        return BF_FAIL_MEMORY(error);
    }
    notes[loaded->note_count++] = (BfNote){true, BF_REMEDY_LEVEL, text};
    return BF_OK;
}

BfStatus bf_reshape(BfLoaded* plain, const BfShaping* shaping, BfLoaded** shaped, BfError* error)
{
    *shaped = NULL;
    BfLoaded* copy = calloc(1, sizeof *copy);
    if (!copy || !copy_report(plain, copy)) {
        bf_loaded_free(copy);
        return BF_FAIL_MEMORY(error);
    }
    BfStatus status = bf_check_scene_shaping(plain->scene, shaping, plain->second, error);
    status = status != BF_OK ? status : bf_response_copy(plain->response, &copy->response, error);
    if (status == BF_OK) {
        const BfShapingContext context = {plain->second, bf_source_rate(copy), &plain->cache};
        status = bf_apply_shaping(copy->response, shaping, &context, &copy->shaped, error);
    }
    status = status != BF_OK ? status : bf_warn_of_loudness(copy, error);
    if (status != BF_OK) {
        bf_loaded_free(copy);
        return status;
    }
    *shaped = copy;
    return BF_OK;
}
