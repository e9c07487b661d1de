// The filter before it has taps: for each path, the terms that add up to it. Layouts and configs
// both write one, so that limits are checked, and equal paths found, before memory is taken.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/load/loader.h"

typedef enum {
    BF_TERM_TAPS,
    BF_TERM_HILBERT, // the first `length` taps of a Hilbert transformer of `hilbert_length`
    BF_TERM_COPY,    // all of another path
} BfTermKind;

// What it means when a designed term shares its path.
typedef enum {
    BF_ROLE_FILTER, // most likely, that it was meant to be in series
    BF_ROLE_ECHO,   // one tap: the same, unless the other is one too
    BF_ROLE_ADDED,  // nothing: a room, or something inverted, is meant to be added
} BfRole;

// What a designed line says of its term. All zeros is the full range.
typedef struct {
    float low_hz; // the edges of a cut; 0 for none
    float high_hz;
    bool is_inverted;
    bool is_added;      // on purpose
    bool is_correction; // of a speaker, which leaves no headroom for a sum
} BfPassband;

typedef struct {
    BfTermKind kind;
    BfRole role;
    BfPassband band;
    uint32_t rate;    // of the taps and the delay; 0 is the matrix's `frame_rate`
    uint32_t delay;   // frames
    uint32_t length;  // frames
    uint32_t latency; // of a linear-phase design; every other term is delayed to match
    uint32_t hilbert_length;
    uint32_t from_input;
    uint32_t from_output;
    double gain;
    const float* taps; // in the loader's memory
} BfTerm;

typedef struct BfEntry {
    BfTerm term;
    uint32_t line; // in the config, or 0
    struct BfEntry* next;
} BfEntry;

typedef struct {
    uint32_t inputs; // paths outside these are not heard, but may be copied
    uint32_t outputs;
    uint32_t written_inputs; // the size before bf_matrix_fit() changed it, or 0
    uint32_t written_outputs;
    bool takes_mean;     // bf_matrix_fit() has left its one input to be the mean of two
    uint32_t frame_rate; // what a count of frames means; 0 is the engine's rate
    uint32_t line;       // of the config, for the entries to come
    uint32_t path_count;
    // Null, or a store that has all the terms' taps, none of them partly another's, and that
    // nothing will read after this matrix. Its filters may then lie there.
    BfTapStore* store;
    BfEntry** rows[BF_MAX_CHANNELS]; // for each input, null or each output's entries, newest first
} BfMatrix;

BfStatus bf_matrix_add(BfLoader* loader, BfMatrix* matrix, uint32_t input, uint32_t output,
                       BfTerm term);

// Null for a path with no terms.
const BfEntry* bf_matrix_entries(const BfMatrix* matrix, uint32_t input, uint32_t output);

// Gives the matrix a plugin's size, if the request is a plugin's, and says what that leaves out.
BfStatus bf_matrix_fit(BfLoader* loader, BfMatrix* matrix);

// Lets each input that no path starts or ends at go to the output of its number, unchanged, if that
// is among the first `outputs`. The matrix gains the outputs that this needs.
BfStatus bf_matrix_pass_unnamed(BfLoader* loader, BfMatrix* matrix, uint32_t outputs);

// The first such input, counted from 1; or 0.
uint32_t bf_matrix_first_unnamed(const BfMatrix* matrix, uint32_t outputs);

// Holds a config's inputs against the audio's. Unless it `is_declared`, it may have fewer.
BfStatus bf_matrix_settle_inputs(BfLoader* loader, BfMatrix* matrix, const char* name,
                                 bool is_declared);

// A term for each filter of `response`, with a copy of its taps. On null, return `loader->refusal`.
const BfTerm* bf_terms_of_filters(BfLoader* loader, const BfResponse* response);

// A term of one tap.
BfTerm bf_term_dirac(double gain, uint32_t delay);
