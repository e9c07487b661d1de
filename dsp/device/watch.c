#include "dsp/device/watch.h"

#include "dsp/device/reasons.h"

#include <math.h>

#define MILLION 1e6
#define MOST_COUNTED 16.0 // cores: more decides nothing

// What others must have given back before another engine is worth building.
#define MORE_TIME 0.05
#define MORE_MEMORY 0.1

// Millionths of a core, in the live instances under `auto` that a GPU could relieve.
static _Atomic uint64_t process_load;

double bf_watch_count_load(BfWatch* watch, double cores)
{
    const uint32_t part = (uint32_t)(fmin(cores, MOST_COUNTED) * MILLION);
    const uint64_t change = (uint64_t)part - watch->counted;
    const uint64_t all = atomic_fetch_add(&process_load, change) + change;
    watch->counted = part;
    return (double)all / MILLION;
}

// What is taken now includes the backend's own share, which its next engine could not use either.
static bool has_more_room(const BfWatch* watch, BfSupervisor* supervisor)
{
    const BfDeviceShare taken = bf_ledger_taken(bf_supervisor_ledger(supervisor));
    return taken.load + MORE_TIME < watch->load ||
           (double)taken.memory < (1 - MORE_MEMORY) * (double)watch->memory;
}

bool bf_watch_is_due(const BfWatch* watch, BfSupervisor* supervisor)
{
    const uint32_t awaits = watch->awaits;
    if (!awaits) {
        return false;
    }
    // A device that rests takes no engine, so building then would only drive one off it.
    const bool wants_device =
        awaits & BF_AWAITS_REST || (awaits & BF_AWAITS_ROOM && has_more_room(watch, supervisor)) ||
        (awaits & BF_AWAITS_CROWD && (double)process_load / MILLION >= BF_LIGHT_LOAD);
    return watch->overdue ||
           (awaits & BF_AWAITS_NEWS && watch->seen != bf_supervisor_news(supervisor)) ||
           (wants_device && bf_supervisor_is_usable(supervisor));
}
