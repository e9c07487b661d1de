#include "dsp/load/brutefir/outline.h"

#include "dsp/base/limits.h"

#include <math.h>
#include <string.h>

#define LONGEST_FILTER (1 << 30) // that BruteFIR takes
#define MOST_GAIN_DB 400

// In the order of outline.h.
static const char* const settings[] = {
    "sampling_rate",
    "filter_length",
    "sdf_length",
    "safety_limit",
    "powersave",
    "logic",
    ("allow_poll_mode benchmark config_file convolver_config debug float_bits lock_memory "
     "max_dither_table_size modules_path monitor_rate n_processors overflow_warnings "
     "show_progress"),
    NULL,
};
static const char* const channel_keys[] = {
    "device",   "channels", "mapping", "delay",
    "subdelay", "mute",     "dither",  "sample maxdelay individual_maxdelay merge",
    NULL};
static const char* const filter_keys[] = {"from_inputs inputs",
                                          "to_outputs outputs",
                                          "from_filters",
                                          "to_filters",
                                          "coeff",
                                          "delay",
                                          "process crossfade",
                                          NULL};
static const char* const coeff_keys[] = {"filename", "format",     "attenuation", "blocks",
                                         "skip",     "shared_mem", NULL};

static const struct {
    const char* name;
    const char* owner;
    const char* spellings;
    const char* const* keys;
    uint32_t most;
} kinds[BF_BRUTE_KINDS] = {
    [BF_BRUTE_INPUT] = {"input", "an input", "input", channel_keys, BF_MAX_CHANNELS},
    [BF_BRUTE_OUTPUT] = {"output", "an output", "output", channel_keys, BF_MAX_CHANNELS},
    [BF_BRUTE_FILTER] = {"filter", "a filter", "filter route", filter_keys, BF_BRUTE_MOST_FILTERS},
    [BF_BRUTE_COEFF] = {"coeff", "a coeff", "coeff", coeff_keys, BF_BRUTE_MOST_COEFFS},
};

// BF_BRUTE_KINDS for a token that begins no block.
static BfBruteKind kind_of(BfBruteToken token)
{
    BfBruteKind kind = token.kind == BF_BRUTE_WORD ? BF_BRUTE_INPUT : BF_BRUTE_KINDS;
    while (kind < BF_BRUTE_KINDS && !bf_span_is_among(token.text, kinds[kind].spellings)) {
        ++kind;
    }
    return kind;
}

bool bf_brute_has_block(BfSpan text)
{
    if (!text.begin || !bf_span_has(text, '{')) {
        return false;
    }
    bool is_heading = false;
    for (BfBruteToken token = bf_brute_first(text); token.kind; token = bf_brute_after(token)) {
        if (is_heading && token.kind == '{' && bf_brute_after(token).kind == BF_BRUTE_KEY) {
            return true;
        }
        is_heading &=
            token.kind == BF_BRUTE_STRING || token.kind == BF_BRUTE_NUMBER || token.kind == ',';
        is_heading |= kind_of(token) < BF_BRUTE_KINDS;
    }
    return false;
}

// The count of that kind if there is none.
static uint32_t find(const BfBruteOutline* outline, BfBruteKind kind, const char* name)
{
    uint32_t index = 0;
    while (index < outline->counts[kind] && strcmp(outline->items[kind][index].name, name) != 0) {
        ++index;
    }
    return index;
}

uint32_t bf_brute_reference(BfBruteOutline* outline, BfBruteKind kind)
{
    BfBruteReader* reader = &outline->reader;
    const uint32_t count = outline->counts[kind];
    const char* what = kinds[kind].name;
    uint32_t index = 0;
    if (reader->next.kind == BF_BRUTE_NUMBER) {
        const int32_t number = bf_brute_whole(reader, what, INT32_MIN, INT32_MAX);
        if ((index = (uint32_t)number) >= count) {
            bf_brute_refuse(reader, "there is no %s %d: the config has %u, counted from 0", what,
                            number, count);
        }
    } else {
        const char* name = bf_brute_string(reader);
        if ((index = find(outline, kind, name)) == count) {
            bf_brute_refuse(reader, "there is no %s \"%.100s\"", what, name);
        }
    }
    return reader->status == BF_OK ? index : 0;
}

// A number for a name must be the one that the item has anyway.
static void add_name(BfBruteOutline* outline, BfBruteKind kind, BfBruteBlock* block)
{
    BfBruteReader* reader = &outline->reader;
    const uint32_t index = outline->counts[kind];
    const char* what = kinds[kind].name;
    block->is_numbered = reader->next.kind == BF_BRUTE_NUMBER;
    if (block->is_numbered && bf_brute_number(reader) != index) {
        bf_brute_refuse(reader, "numbers go in order from 0, so this must be %s %u", what, index);
    }
    const char* name =
        block->is_numbered ? bf_loader_print(reader->loader, "%u", index) : bf_brute_string(reader);
    if (!name) {
        bf_brute_adopt(reader, reader->loader->refusal);
    } else if (index == kinds[kind].most) {
        bf_brute_fail(reader, BF_OVER_LIMIT, "the config is over the limit of %u %ss", index, what);
    } else if (find(outline, kind, name) < index) {
        bf_brute_refuse(reader, "there is already %s \"%.100s\"", kinds[kind].owner, name);
    } else {
        outline->items[kind][outline->counts[kind]++] = (BfBruteItem){name, block};
        ++block->count;
    }
}

static void add_block(BfBruteOutline* outline, BfBruteKind kind)
{
    BfBruteReader* reader = &outline->reader;
    bf_brute_accept(reader, BF_BRUTE_WORD);
    if (reader->next.kind == '{') {
        bf_brute_refuse(reader, "%s has no name, as in BruteFIR's defaults file; give the config",
                        kinds[kind].owner);
    }
    BfBruteBlock* block = bf_brute_allocate(reader, 1, sizeof *block);
    if (!block) {
        return;
    }
    *block = (BfBruteBlock){.line = reader->line, .first = outline->counts[kind]};
    do {
        add_name(outline, kind, block);
    } while (kind <= BF_BRUTE_OUTPUT && bf_brute_accept(reader, ','));
    bf_brute_fields(reader, kinds[kind].owner, kinds[kind].keys, block->values);
    bf_brute_expect(reader, ';');
}

static void read_sizes(BfBruteOutline* outline)
{
    BfBruteReader* reader = &outline->reader;
    outline->rate = (uint32_t)bf_brute_whole_at(reader, outline->settings[BF_BRUTE_RATE],
                                                "sampling_rate", BF_MIN_RATE, BF_MAX_RATE, 0);
    if (!bf_brute_seek(reader, outline->settings[BF_BRUTE_FILTER_LENGTH])) {
        return;
    }
    const int32_t length = bf_brute_whole(reader, "filter_length", 1, LONGEST_FILTER);
    if (length & (length - 1)) {
        bf_brute_refuse(reader, "filter_length must be a power of two, not %d", length);
    }
    outline->block_length = (uint32_t)length;
    outline->blocks =
        length && bf_brute_accept(reader, ',')
            ? (uint32_t)bf_brute_whole(reader, "the count of blocks", 1, LONGEST_FILTER / length)
            : 1;
    bf_brute_expect(reader, ';');
}

BfStatus bf_brute_outline(BfLoader* loader, BfSpan text, BfBruteOutline* outline)
{
    *outline = (BfBruteOutline){.reader = {loader, bf_brute_first(text), .line = 1}};
    BfBruteReader* reader = &outline->reader;
    for (BfBruteKind kind = 0; kind < BF_BRUTE_KINDS; ++kind) {
        outline->items[kind] = bf_brute_allocate(reader, kinds[kind].most, sizeof(BfBruteItem));
    }
    while (reader->next.kind) {
        const BfBruteKind kind = kind_of(reader->next);
        if (kind < BF_BRUTE_KINDS) {
            add_block(outline, kind);
        } else {
            bf_brute_field(reader, "a BruteFIR config", settings, outline->settings);
        }
    }
    read_sizes(outline);
    for (BfBruteKind kind = 0; kind < BF_BRUTE_COEFF && reader->status == BF_OK; ++kind) {
        if (!outline->counts[kind]) {
            return BF_FAIL(loader->error, BF_BAD_FILE, "this BruteFIR config has no %s",
                           kinds[kind].name);
        }
    }
    return reader->status;
}

uint32_t bf_brute_frames(BfBruteOutline* outline, uint32_t blocks)
{
    if (blocks && !outline->block_length) {
        bf_brute_refuse(&outline->reader, "this depends on filter_length, which " BF_BRUTE_LEFT_OUT
                                          "; add it to the config");
    }
    return blocks * outline->block_length;
}

double bf_brute_attenuation(BfBruteReader* reader)
{
    const double db = bf_brute_number(reader);
    if (db < -MOST_GAIN_DB) {
        bf_brute_refuse(reader, "an attenuation of %g dB is a gain of over %d dB", db,
                        MOST_GAIN_DB);
    }
    return pow(10, -db / 20);
}
