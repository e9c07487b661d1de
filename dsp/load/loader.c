#include "dsp/load/loader.h"

#include "dsp/base/limits.h"
#include "dsp/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NOTES = 100, // a config can earn a warning on each of a million lines
    USUAL_RATE = 48000,
};

struct BfLoaderBlock {
    BfLoaderBlock* next;
    BfTapStore* store; // or null
    max_align_t items[];
};

BfStatus bf_loader_afford(const BfLoader* loader, uint64_t bytes)
{
    const uint64_t total = loader->reserved + (bytes < UINT64_MAX / 2 ? bytes : UINT64_MAX / 2);
    return total <= loader->budget ? BF_OK : bf_memory_check(total, "the filter", loader->error);
}

BfStatus bf_loader_reserve(BfLoader* loader, uint64_t bytes)
{
    const BfStatus status = bf_loader_afford(loader, bytes);
    loader->reserved += status == BF_OK ? bytes : 0;
    return status;
}

void* bf_loader_take(BfLoader* loader, uint64_t count, size_t size)
{
    const BfStatus status =
        bf_loader_reserve(loader, count < UINT64_MAX / size ? count * size : UINT64_MAX);
    BfLoaderBlock* block = status != BF_OK ? NULL : calloc(1, sizeof *block + count * size);
    if (!block) {
        loader->refusal = status != BF_OK ? status : BF_FAIL_MEMORY(loader->error);
        return NULL;
    }
    block->next = loader->blocks;
    loader->blocks = block;
    return block->items;
}

BfTapStore* bf_loader_take_store(BfLoader* loader, uint64_t count)
{
    if (!bf_loader_take(loader, 0, 1)) {
        return NULL;
    }
    loader->refusal = bf_loader_reserve(loader, count * sizeof(float));
    if (loader->refusal == BF_OK && !(loader->blocks->store = bf_tap_store_new(count))) {
        loader->refusal = BF_FAIL_MEMORY(loader->error);
    }
    return loader->blocks->store;
}

char* bf_loader_print(BfLoader* loader, const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char* text = bf_loader_take(loader, size, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

BfLoaderMark bf_loader_mark(const BfLoader* loader)
{
    return (BfLoaderMark){loader->blocks, loader->reserved};
}

void bf_loader_release(BfLoader* loader, BfLoaderMark mark)
{
    loader->reserved = mark.reserved;
    while (loader->blocks != mark.blocks) {
        BfLoaderBlock* next = loader->blocks->next;
        bf_tap_store_leave(loader->blocks->store);
        free(loader->blocks);
        loader->blocks = next;
    }
}

void bf_advise(BfLoader* loader, bool is_warning, BfRemedy remedy, const char* format, ...)
{
    BfLoaded* loaded = loader->loaded;
    if (loaded->note_count == MOST_NOTES) {
        return;
    }
    BfError note = {.message = "further notes and warnings are left out"};
    if (loaded->note_count + 1 < MOST_NOTES) {
        va_list arguments;
        va_start(arguments, format);
        bf_error_set_list(&note, format, arguments);
        va_end(arguments);
        bf_add_remedy(loader->request->wording, remedy, &note);
    }
    for (size_t n = 0; n < loaded->note_count; ++n) {
        if (strcmp(loaded->notes[n].text, note.message) == 0) {
            return; // as for a file that many lines name
        }
    }
    if (!loaded->notes) {
        loaded->notes = calloc(MOST_NOTES, sizeof *loaded->notes);
    }
    char* copy = loaded->notes ? strdup(note.message) : NULL;
    if (copy) {
        loaded->notes[loaded->note_count++] = (BinfoldNote){is_warning, note.param, copy};
    } else {
        loader->lost_a_note = true;
    }
}

BfStatus bf_loader_add_source(BfLoader* loader, BinfoldFile file)
{
    BfLoaded* loaded = loader->loaded;
    const size_t count = loaded->source_count;
    if ((count & (count - 1)) == 0) { // full at each power of two
        BinfoldFile* sources = realloc(loaded->sources, (count ? 2 * count : 1) * sizeof *sources);
        if (!sources) {
            return BF_FAIL_MEMORY(loader->error);
        }
        loaded->sources = sources;
    }
    file.path = strdup(file.path);
    file.format = strdup(file.format);
    loaded->sources[loaded->source_count++] = file;
    return file.path && file.format ? BF_OK : BF_FAIL_MEMORY(loader->error);
}

BfReportMark bf_report_mark(const BfLoader* loader)
{
    return (BfReportMark){loader->loaded->note_count, loader->loaded->source_count,
                          loader->loaded->correction_count};
}

void bf_report_go_back(BfLoader* loader, BfReportMark mark)
{
    BfLoaded* loaded = loader->loaded;
    loaded->correction_count = mark.corrections;
    while (loaded->source_count > mark.sources) {
        const BinfoldFile* source = &loaded->sources[--loaded->source_count];
        free((char*)source->path);
        free((char*)source->format);
    }
    while (loaded->note_count > mark.notes) {
        free((char*)loaded->notes[--loaded->note_count].text);
    }
}

// Arrays of port names have room for the most ports there can be, whatever the response has.
void bf_port_names_free(BinfoldPortName* names)
{
    for (size_t p = 0; names && p < BF_MAX_CHANNELS; ++p) {
        free((char*)names[p].name);
        free((char*)names[p].connect_to);
    }
    free(names);
}

uint32_t bf_loader_rate(const BfLoader* loader)
{
    const uint32_t choices[] = {loader->rate, loader->request->rate, bf_source_rate(loader->loaded),
                                loader->request->file_rate, USUAL_RATE};
    const uint32_t* rate = choices;
    while (!*rate) {
        ++rate;
    }
    return *rate;
}

uint32_t bf_loader_meet_rate(BfLoader* loader)
{
    const uint32_t met = loader->request->met_rates[loader->is_second];
    return loader->loaded->met_rates[loader->is_second] = met ? met : bf_loader_rate(loader);
}

BfStatus bf_loader_blame(BfLoader* loader, BfStatus status, const char* name)
{
    if (status != BF_OK) {
        bf_error_set(loader->error, "%s: %s", name, loader->error->message);
    }
    return status;
}
