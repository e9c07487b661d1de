#include "dsp/plan/timetable.h"

#include "dsp/base/clock.h"

#include <math.h>
#include <stddef.h>

// A stage that is added must not find more than this ahead of its first job.
#define LONGEST_HORIZON 4e-3
#define SHORTEST_LOOK 30000U

static uint64_t sooner(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

uint64_t bf_horizon_for(double allowance)
{
    return (uint64_t)(fmin(BF_HORIZON_PART * allowance, LONGEST_HORIZON) * (double)BF_SECOND);
}

void bf_timetable_add(BfTimetable* table, BfTicket* ticket, void* owner, const BfJobCut* cut,
                      uint64_t due)
{
    BfTicket** link = &table->waiting;
    while (*link && (*link)->due <= due) {
        link = &(*link)->next;
    }
    *ticket = (BfTicket){*link, owner, cut, .due = due};
    *link = ticket;
}

void bf_timetable_remove(BfTimetable* table, const void* owner)
{
    for (BfTicket** link = &table->waiting; *link;) {
        if ((*link)->owner == owner) {
            *link = (*link)->next;
        } else {
            link = &(*link)->next;
        }
    }
}

// Only the oldest batch is taken to have moved on, so a device that stalls is given no more.
static uint64_t backlog(const BfTimetable* table, uint64_t now)
{
    if (table->finished == table->sealed) {
        return table->queued;
    }
    const uint64_t spent = now - sooner(now, table->began);
    return table->queued - sooner(table->lengths[table->finished % BF_MAX_BATCHES], spent);
}

bool bf_timetable_take(BfTimetable* table, uint64_t now, BfBurst* burst)
{
    BfTicket* ticket = table->waiting;
    if (!ticket || table->sealed - table->finished == BF_MAX_BATCHES ||
        backlog(table, now) > table->horizon) {
        return false;
    }
    const uint64_t length = (uint64_t)(ticket->cut->seconds[ticket->work] * (double)BF_SECOND);
    table->queued += length;
    table->open += length;
    *burst = (BfBurst){ticket, (BfDeviceWork)ticket->work, ticket->pass, .index = ticket->burst};
    if (++ticket->burst == ticket->cut->bursts[ticket->work]) {
        ticket->burst = 0;
        const bool repeats =
            ticket->work == BF_DEVICE_INVERSE && ++ticket->pass < ticket->cut->passes;
        ticket->work = repeats ? BF_DEVICE_MULTIPLY : ticket->work + 1;
        burst->ends_job = ticket->work == BF_DEVICE_WORKS;
    }
    if (burst->ends_job) {
        table->waiting = ticket->next;
    }
    return true;
}

uint64_t bf_timetable_seal(BfTimetable* table, uint64_t now)
{
    if (table->finished == table->sealed) {
        table->began = now;
    }
    table->lengths[table->sealed % BF_MAX_BATCHES] = table->open;
    table->open = 0;
    return table->sealed++;
}

// The next batch began when this one ended: on time, unless it has been seen to end sooner. A
// batch that was late makes the next look further on than it is, by no more than its own length.
void bf_timetable_finish(BfTimetable* table, uint64_t now)
{
    const uint64_t length = table->lengths[table->finished++ % BF_MAX_BATCHES];
    const uint64_t last_look = now - sooner(now, table->horizon / 2);
    const uint64_t expected = table->began + length;
    table->queued -= length;
    table->began = sooner(expected > last_look ? expected : last_look, now);
}

// Past its expected end, work is polled at an eighth of how late it is: that adds little to its
// round trip, and takes few wake-ups.
uint64_t bf_timetable_next_look(const BfTimetable* table, uint64_t now)
{
    if (table->finished == table->sealed) {
        return BF_FOREVER;
    }
    const uint64_t end = table->began + table->queued;
    const uint64_t wait = end > now ? end - now : (now - end) / 8;
    return now + sooner(SHORTEST_LOOK + wait, table->horizon / 2);
}
