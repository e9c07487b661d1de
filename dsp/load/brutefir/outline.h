// What a BruteFIR config declares: its settings and its named blocks, with their values unread.
#pragma once

#include "dsp/load/brutefir/syntax.h"

#define BF_BRUTE_MOST_FILTERS 256U // as in BruteFIR
#define BF_BRUTE_MOST_COEFFS 4096U
#define BF_BRUTE_LEFT_OUT "is left to BruteFIR's defaults file, which binfold does not read"

typedef enum {
    BF_BRUTE_INPUT,
    BF_BRUTE_OUTPUT,
    BF_BRUTE_FILTER,
    BF_BRUTE_COEFF,
    BF_BRUTE_KINDS,
} BfBruteKind;

// The keys that can change the sound: of the config itself, of an input or an output, of a filter
// and of a coeff.
enum {
    BF_BRUTE_RATE,
    BF_BRUTE_FILTER_LENGTH,
    BF_BRUTE_SDF_LENGTH,
    BF_BRUTE_SAFETY_LIMIT,
    BF_BRUTE_POWERSAVE,
    BF_BRUTE_LOGIC,
};
enum {
    BF_BRUTE_DEVICE,
    BF_BRUTE_CHANNELS,
    BF_BRUTE_MAPPING,
    BF_BRUTE_DELAY,
    BF_BRUTE_SUBDELAY,
    BF_BRUTE_MUTE,
    BF_BRUTE_DITHER,
    BF_BRUTE_MOST_KEYS,
};
enum {
    BF_BRUTE_FROM_INPUTS,
    BF_BRUTE_TO_OUTPUTS,
    BF_BRUTE_FROM_FILTERS,
    BF_BRUTE_TO_FILTERS,
    BF_BRUTE_ITS_COEFF,
    BF_BRUTE_DELAY_BLOCKS,
};
enum {
    BF_BRUTE_FILENAME,
    BF_BRUTE_FORMAT,
    BF_BRUTE_ATTENUATION,
    BF_BRUTE_BLOCKS,
    BF_BRUTE_SKIP,
};

typedef struct {
    uint32_t line;
    uint32_t first; // of its names. Only an input or an output has more than one
    uint32_t count;
    bool is_numbered;
    BfBruteToken values[BF_BRUTE_MOST_KEYS];
} BfBruteBlock;

typedef struct {
    const char* name;
    const BfBruteBlock* block;
} BfBruteItem;

typedef struct {
    BfBruteReader reader;
    BfBruteToken settings[BF_BRUTE_MOST_KEYS];
    BfBruteItem* items[BF_BRUTE_KINDS]; // the index is the number that BruteFIR gives each
    uint32_t counts[BF_BRUTE_KINDS];
    uint32_t rate;         // 0 if it is left out
    uint32_t block_length; // likewise
    uint32_t blocks;
} BfBruteOutline;

// Whether the text has a block in BruteFIR's grammar.
bool bf_brute_has_block(BfSpan text);

BfStatus bf_brute_outline(BfLoader* loader, BfSpan text, BfBruteOutline* outline);

// Takes a name or a number, and gives the index of what it stands for.
uint32_t bf_brute_reference(BfBruteOutline* outline, BfBruteKind kind);

// The frames in `blocks`. Refuses any but 0 if filter_length is left out.
uint32_t bf_brute_frames(BfBruteOutline* outline, uint32_t blocks);

// Takes an attenuation in dB, and gives its factor.
double bf_brute_attenuation(BfBruteReader* reader);
