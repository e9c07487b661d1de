#include "plugin/logic/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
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
static bool write_notes(char notes[BF_TEXT_SIZE], const BfLoaded* loaded)
{
    if (loaded->source_count > 0 && loaded->sources[0].rate > 0) {
        const BfSource* file = &loaded->sources[0];
        add_line(notes, "%s, %" PRIu32 " Hz, %" PRIu32 " channel%s", file->format, file->rate,
                 file->channels, bf_plural(file->channels));
    } else if (loaded->source_count > 0) {
        add_line(notes, "%s", loaded->sources[0].format);
    }
    if (loaded->shaped.normalize_gain != 1) {
        add_line(notes, "Normalized by %+.1f dB", 20 * log10(loaded->shaped.normalize_gain));
    }
    bool has_warning = false;
    for (size_t i = 0; i < loaded->note_count; ++i) {
        const BfNote* note = &loaded->notes[i];
        add_line(notes, "%s%s", note->is_warning ? BF_WARNING_PREFIX : "", note->text);
        has_warning |= note->is_warning;
    }
    return has_warning;
}

void bf_report_update(BfReport* report, const BfFilterState* filter)
{
    static const BfChoice no_choice;
    const BfLoaded* loaded = bf_builder_loaded(filter->builder);
    const BfBuilderState* state = bf_builder_state(filter->builder);
    const BfChoice* choice = state ? &state->choice : &no_choice;
    const BfOrigin* origin = &filter->origin;

    char notes[BF_TEXT_SIZE] = "";
    const bool notes_warn = loaded && write_notes(notes, loaded);
    set_text(report, BF_TEXT_IR, origin->is_preset ? "" : origin->name);
    set_text(report, BF_TEXT_PRESET, origin->is_preset ? origin->name : "");
    set_text(report, BF_TEXT_ERROR, filter->error.message);
    set_text(report, BF_TEXT_NOTES, notes);
    set_text(report, BF_TEXT_DEVICE, choice->device);
    set_text(report, BF_TEXT_REASON, choice->reason);

    report->is_gpu = choice->is_gpu;
    report->settings = filter->wanted;
    if (!filter->unshaped) {
        report->status = BF_FILTER_MISSING;
    } else if (filter->error.message[0]) {
        report->status = BF_FILTER_KEPT;
    } else if (notes_warn || choice->is_warning) {
        report->status = BF_FILTER_WARNING;
    } else {
        report->status = BF_FILTER_READY;
    }
}
