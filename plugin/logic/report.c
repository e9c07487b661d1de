#include "plugin/logic/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

static void set_text(BfReport* report, BfText text, const char* value)
{
    if (strcmp(report->texts[text], value) != 0) {
        snprintf(report->texts[text], BF_TEXT_SIZE, "%s", value);
        ++report->revisions[text];
    }
}

__attribute__((format(printf, 2, 3))) static void add_line(char notes[BF_TEXT_SIZE],
                                                           const char* format, ...)
{
    size_t length = strlen(notes);
    if (length > 0 && length + 1 < BF_TEXT_SIZE) {
        notes[length++] = '\n';
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notes + length, BF_TEXT_SIZE - length, format, arguments);
    va_end(arguments);
}

// Returns true if there is a warning among them.
static bool write_notes(char notes[BF_TEXT_SIZE], const BfFilterState* filter, const BfFacts* facts)
{
    const BfLoaded* loaded = bf_builder_loaded(filter->builder);
    if (loaded->source_count > 0 && loaded->sources[0].rate > 0) {
        const BfSource* file = &loaded->sources[0];
        add_line(notes, "%s, %" PRIu32 " Hz, %" PRIu32 " channel%s", file->format, file->rate,
                 file->channels, bf_plural(file->channels));
    } else if (loaded->source_count > 0) {
        add_line(notes, "%s", loaded->sources[0].format);
    }
    if (facts->match_db != 0) {
        add_line(notes, "Matched by %+.1f dB", facts->match_db);
    } else if (facts->normalize_db != 0) {
        add_line(notes, "Normalized by %+.1f dB", facts->normalize_db);
    }
    if (filter->reading.set[0] && filter->played.values[BF_PARAM_WHOLE_SET] == 0 &&
        bf_variant_index(filter->setup.variant, BF_PARAM_WHOLE_SET) != BF_NO_INDEX) {
        add_line(notes, "This file is one of a set; Whole set loads them all");
    }
    bool has_warning = filter->has_overflown;
    if (has_warning) {
        add_line(notes, BF_WARNING_PREFIX BF_OVERFLOW_WARNING);
    }
    for (size_t i = 0; i < loaded->note_count; ++i) {
        const BfNote* note = &loaded->notes[i];
        add_line(notes, "%s%s", note->is_warning ? BF_WARNING_PREFIX : "", note->text);
        has_warning |= note->is_warning;
    }
    return has_warning;
}

static void update_facts(BfFacts* facts, const BfFilterState* filter)
{
    static const BfShaped unchanged = {.normalize_gain = 1, .match_gain = 1};
    const BfLoaded* loaded = bf_builder_loaded(filter->builder);
    const BfShaped* shaped = loaded ? &loaded->shaped : &unchanged;
    facts->rate = filter->setup.rate;
    facts->match_db = (float)(20 * log10(shaped->match_gain));
    facts->normalize_db = (float)(20 * log10(shaped->normalize_gain));
    facts->aligned_ms = (float)shaped->aligned_ms;
    facts->is_flipped = shaped->is_flipped;
    facts->character = filter->reading.character;
    const BfRig* rig = loaded && loaded->scene ? &loaded->scene->rig : NULL;
    facts->speaker_count =
        rig && !rig->is_ambisonic && rig->count <= BF_FACTS_SPEAKERS ? rig->count : 0;
    for (uint32_t s = 0; s < facts->speaker_count; ++s) {
        facts->speakers[s][0] = rig->stands[s].is_lfe ? NAN : (float)rig->stands[s].azimuth;
        facts->speakers[s][1] = (float)rig->stands[s].elevation;
    }
}

static void update_files(BfReport* report, const BfFilterState* filter)
{
    const BfOrigin* first = &filter->project.origins[BF_FILE_FIRST];
    const BfFilePlace* second = &filter->project.origins[BF_FILE_SECOND].file;
    set_text(report, BF_TEXT_IR, first->is_preset ? "" : first->file.path);
    set_text(report, BF_TEXT_PRESET, first->is_preset ? first->file.path : "");
    set_text(report, BF_TEXT_SECOND, second->path);
    set_text(report, BF_TEXT_IR_LOCATION, first->file.location);
    set_text(report, BF_TEXT_SECOND_LOCATION, second->location);
    set_text(report, BF_TEXT_SET, filter->reading.set);
}

void bf_report_copy(BfReport* to, const BfReport* from)
{
    for (BfText text = 0; text < BF_TEXT_COUNT; ++text) {
        if (to->revisions[text] != from->revisions[text]) {
            memcpy(to->texts[text], from->texts[text], strlen(from->texts[text]) + 1);
        }
    }
    memcpy(to, from, offsetof(BfReport, texts));
}

void bf_report_update(BfReport* report, const BfFilterState* filter)
{
    static const BfChoice no_choice;
    const BfBuilderState* state = bf_builder_state(filter->builder);
    const BfChoice* choice = state ? &state->choice : &no_choice;
    const BfFailure* failure = &filter->failure;

    update_facts(&report->facts, filter);
    update_files(report, filter);
    char notes[BF_TEXT_SIZE] = "";
    const bool notes_warn = state && write_notes(notes, filter, &report->facts);
    set_text(report, BF_TEXT_NOTES, notes);
    set_text(report, BF_TEXT_ERROR, failure->error.message);
    set_text(report, BF_TEXT_CULPRIT, failure->culprit ? failure->culprit : "");
    set_text(report, BF_TEXT_MISSING, failure->missing);
    set_text(report, BF_TEXT_DEVICE, choice->device);
    set_text(report, BF_TEXT_REASON, choice->reason);

    report->is_gpu = choice->is_gpu;
    report->is_put_off = filter->is_put_off;
    if (!filter->reading.unshaped) {
        report->status = BF_FILTER_MISSING;
    } else if (failure->error.message[0]) {
        report->status = BF_FILTER_KEPT;
    } else if (notes_warn || choice->is_warning) {
        report->status = BF_FILTER_WARNING;
    } else {
        report->status = BF_FILTER_READY;
    }
}
