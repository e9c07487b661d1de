// What the host and the kernels agree on. It is compiled both as C and as OpenCL C, so its structs
// hold nothing but 32-bit integers, which both lay out alike.
#ifndef BF_KERNEL_ARGUMENTS_H
#define BF_KERNEL_ARGUMENTS_H

// Spectra are stored in strips of this many bins. A buffer holds strip 0 of all its spectra, then
// strip 1 of all, and so on, so that a sum over partitions reads one unbroken stretch of memory.
#define BF_STRIP_BINS 64U

#define BF_BAND_OUTPUTS 4U // that one work-item of `multiply_step` sums
#define BF_BAND_STEPS 8U   // that one work-item of `multiply_steps` sums
#define BF_NO_SPECTRUM 0xffffffffU

// One launch of an FFT: the butterflies on bits [low, low + levels) of each point's index.
typedef struct {
    unsigned count; // transforms
    unsigned bits;  // of a transform's size
    unsigned low;
    unsigned levels;      // at least 4
    unsigned column_bits; // how many of the bits under `low` lie within one work-group
} BfPass;

// Some strips of `rings` rings of spectra. Transform `ring * steps + step` has the slot
// `(head + step) % slots` in its ring.
typedef struct {
    unsigned first_strip;
    unsigned strips; // a power of two
    unsigned rings;
    unsigned slots;
    unsigned head;
    unsigned steps;
} BfRings;

// For k below `count`: the spectrum of `input` from `partition + k` steps ago, times filter
// spectrum `spectra[j] + k` for each output j of the band that has one.
typedef struct {
    unsigned input;
    unsigned partition;
    unsigned count;
    unsigned ends_sum; // the products since the last such term are now added to the total
    unsigned spectra[BF_BAND_OUTPUTS];
} BfProduct;

// The sums of one job: `slices` partial sums, each of `outputs` times `steps` whole spectra.
typedef struct {
    unsigned block;
    unsigned outputs;
    unsigned steps;
    unsigned slices;
    unsigned windows; // of BF_BAND_STEPS, that cover the steps: a power of two
    unsigned filter_spectra;
    unsigned history;     // as in BfJobNote
    unsigned first_item;  // of this launch of the multiply
    unsigned delay_strip; // where the filters' first strip is in the delay line's buffer
} BfSums;

// As in BfJobNote, for channels of `span` frames.
typedef struct {
    unsigned span;
    unsigned fade_frames;
    int faded;
} BfFade;

#endif
