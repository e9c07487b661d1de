// The order in which a device gets its work: earliest deadline first, a burst at a time.
//
// A device runs what it is given in order, and cannot be interrupted. So it is given only a short
// horizon of work, and a job that comes later but is due sooner goes ahead of all the rest.
// Nothing here reads a clock or calls a driver. Times are in nanoseconds.
#pragma once

#include "dsp/plan/bursts.h"

#include <stdbool.h>
#include <stdint.h>

#define BF_MAX_BATCHES 256U

// A job that has bursts left. Its owner keeps it in place until the last has been taken.
typedef struct BfTicket BfTicket;
struct BfTicket {
    BfTicket* next;
    void* owner;
    const BfJobCut* cut;
    uint64_t due;
    uint32_t work; // with the two below, what comes next
    uint32_t pass;
    uint32_t burst;
};

typedef struct {
    BfTicket* ticket;
    BfDeviceWork work;
    uint32_t pass;
    uint32_t index; // among that work's bursts
    bool ends_job;
} BfBurst;

// All zeros, with a horizon set, is empty. A batch is bursts whose end the device reports.
typedef struct {
    uint64_t horizon;
    BfTicket* waiting; // soonest due first
    uint64_t sealed;   // batches
    uint64_t finished; // batches
    uint64_t queued;   // expected length of all bursts taken and not finished,
    uint64_t open;     // and of those that are in no batch yet
    uint64_t began;    // when the oldest batch did, as far as is known
    uint64_t lengths[BF_MAX_BATCHES];
} BfTimetable;

// The horizon for a device whose most urgent stage has that allowance, in seconds.
uint64_t bf_horizon_for(double allowance);

// Jobs that are due together keep the order in which they came.
void bf_timetable_add(BfTimetable* table, BfTicket* ticket, void* owner, const BfJobCut* cut,
                      uint64_t due);

// Drops what is left of the owner's jobs.
void bf_timetable_remove(BfTimetable* table, const void* owner);

// The burst to give the device now. False if it has enough, or if there is none.
bool bf_timetable_take(BfTimetable* table, uint64_t now, BfBurst* burst);

// Makes a batch of the bursts taken since the last, and returns its number.
uint64_t bf_timetable_seal(BfTimetable* table, uint64_t now);

// The device has been seen to have finished the oldest batch.
void bf_timetable_finish(BfTimetable* table, uint64_t now);

// When to ask the device again: BF_FOREVER if it has nothing.
uint64_t bf_timetable_next_look(const BfTimetable* table, uint64_t now);
