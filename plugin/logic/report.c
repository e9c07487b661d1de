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
static bool write_notes(char notes[BF_TEXT_SIZE], const BinfoldFilterInfo* filter, bool offers_set,
                        const char* overflow)
{
    const BinfoldFile* file = filter->file_count ? filter->files : NULL;
    if (file && file->rate > 0) {
        add_line(notes, "%s, %" PRIu32 " Hz, %" PRIu32 " channel%s", file->format, file->rate,
                 file->channels, bf_plural(file->channels));
    } else if (file) {
        add_line(notes, "%s", file->format);
    }
    if (filter->kept->has_gain && filter->gain_db[0] == filter->kept->gain_db &&
        filter->gain_db[0] != 0) {
        add_line(notes, "Lowered by %.1f dB, to the input's loudness", -filter->gain_db[0]);
    }
    if (filter->match_db != 0) {
        add_line(notes, "Matched by %+.1f dB", filter->match_db);
    } else if (filter->normalize_db != 0) {
        add_line(notes, "Normalized by %+.1f dB", filter->normalize_db);
    }
    if (offers_set) {
        add_line(notes, "This file is one of a set; Whole set loads them all");
    }
    bool has_warning = overflow;
    if (has_warning) {
        add_line(notes, BF_WARNING_PREFIX "%s", overflow);
    }
    for (size_t i = 0; i < filter->note_count; ++i) {
        const BinfoldNote* note = &filter->notes[i];
        add_line(notes, "%s%s", note->is_warning ? BF_WARNING_PREFIX : "", note->text);
        has_warning |= note->is_warning;
    }
    return has_warning;
}

static void update_facts(BfFacts* facts, const BinfoldFilterInfo* filter)
{
    facts->layouts = filter->file_count ? filter->layouts : 0;
    facts->match_db = (float)filter->match_db;
    facts->normalize_db = (float)filter->normalize_db;
    facts->aligned_ms = (float)filter->aligned_ms;
    facts->is_flipped = filter->is_flipped;
    facts->speaker_count = filter->speaker_count <= BF_FACTS_SPEAKERS ? filter->speaker_count : 0;
    for (uint32_t s = 0; s < facts->speaker_count; ++s) {
        const BinfoldSpeaker* speaker = &filter->speakers[s];
        facts->speakers[s][0] = speaker->is_lfe ? NAN : (float)speaker->azimuth;
        facts->speakers[s][1] = (float)speaker->elevation;
    }
}

static void update_files(BfReport* report, const BfProjectFiles* files)
{
    const BfOrigin* first = &files->origins[BF_FILE_FIRST];
    const BfFilePlace* second = &files->origins[BF_FILE_SECOND].file;
    set_text(report, BF_TEXT_IR, first->is_preset ? "" : first->file.path);
    set_text(report, BF_TEXT_PRESET, first->is_preset ? first->file.path : "");
    set_text(report, BF_TEXT_SECOND, second->path);
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        const BfOrigin* origin = &files->origins[role];
        const BfText text = role == BF_FILE_SECOND ? BF_TEXT_SECOND
                            : origin->is_preset    ? BF_TEXT_PRESET
                                                   : BF_TEXT_IR;
        report->revisions[text] +=
            !bf_are_same_file_settings(&report->settings[role], &origin->settings);
        report->settings[role] = origin->settings;
    }
    set_text(report, BF_TEXT_IR_LOCATION, first->file.location);
    set_text(report, BF_TEXT_SECOND_LOCATION, second->location);
    set_text(report, BF_TEXT_SET, files->set);
    set_text(report, BF_TEXT_ERROR, files->failure.error.message);
    set_text(report, BF_TEXT_CULPRIT, files->failure.culprit ? files->failure.culprit : "");
    set_text(report, BF_TEXT_MISSING, files->failure.missing);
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

void bf_report_update(BfReport* report, Binfold* convolver, const BfSetup* setup,
                      const BfProjectFiles* files)
{
    static const BinfoldFilterInfo nothing;
    const BinfoldSlot* slot = binfold_slot(convolver, 0);
    const BinfoldFilterInfo* filter = slot->filter ? binfold_filter_info(slot->filter) : &nothing;
    const BinfoldEngineInfo engine = binfold_engine_info(convolver);

    report->facts.rate = setup->rate;
    update_facts(&report->facts, filter);
    update_files(report, files);
    const bool offers_set = files->set[0] && slot->played.of[BINFOLD_PARAM_WHOLE_SET] == 0 &&
                            bf_variant_index(setup->variant, BF_PARAM_WHOLE_SET) != BF_NO_INDEX;
    char notes[BF_TEXT_SIZE] = "";
    const bool notes_warn = write_notes(notes, filter, offers_set, engine.overflow);
    set_text(report, BF_TEXT_NOTES, notes);
    set_text(report, BF_TEXT_DEVICE, engine.device);
    set_text(report, BF_TEXT_REASON, engine.reason);

    report->is_gpu = engine.is_gpu;
    if (!slot->filter) {
        report->status = BF_FILTER_MISSING;
    } else if (files->failure.error.message[0]) {
        report->status = BF_FILTER_KEPT;
    } else if (notes_warn || engine.is_warning) {
        report->status = BF_FILTER_WARNING;
    } else {
        report->status = BF_FILTER_READY;
    }
}
