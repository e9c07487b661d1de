// Which of a stage's sets of spectra each job uses, and when a set may be freed.
//
// A set goes round between two threads: loaded and offered by the one that switches, then taken,
// faded to, faded from and retired by the audio thread, then dropped by the first. What the audio
// thread decides depends on frame counts and on the offers, and never on how fast a job was done.
#pragma once

#include "dsp/plan/executor.h"

#include <stdatomic.h>

typedef struct {
    uint32_t fade_frames;
    bool is_on_device; // false if the device could not load it
} BfSetOffer;

typedef struct {
    // The audio thread's own.
    BfJobNote note;   // of the latest job
    uint32_t leaving; // a bit for each set that only earlier jobs name
    // Both threads'.
    _Atomic uint32_t offered; // or BF_NO_SET
    _Atomic uint32_t retired; // a bit for each set
    BfSetOffer offers[BF_MAX_SETS];
    uint64_t needed_before[BF_MAX_SETS]; // the audio thread's: for a leaving set, a job
    // The switching thread's own.
    uint32_t loaded; // a bit for each set
    uint32_t newest;
} BfBank;

// With set 0 loaded and in use.
void bf_bank_init(BfBank* bank);

// --- The audio thread

// Makes `bank->note` that of `job`, which is the next job, or the same again after a reset. Jobs
// have `span` frames. No fade may begin in the `wait` frames of output from the job's first on.
// Returns the offer that it took, or null.
BF_REALTIME const BfSetOffer* bf_bank_begin_job(BfBank* bank, uint64_t job, uint32_t span,
                                                uint32_t history, uint64_t wait);

// Says that all jobs before `job` are done. True if that retires a set.
BF_REALTIME bool bf_bank_retire(BfBank* bank, uint64_t job);

// --- The thread that switches

// An index that has no set. Retired sets must have been taken since the last offer.
uint32_t bf_bank_vacancy(const BfBank* bank);

// Offers a set that has been loaded at a vacant index. An older offer that was not taken retires.
void bf_bank_offer(BfBank* bank, uint32_t set, BfSetOffer offer);

// A bit for each set that the caller must now drop.
uint32_t bf_bank_take_retired(BfBank* bank);
