#include "dsp/engine/bank.h"

// Beside those that leave, a stage holds the set that it plays, the one that it fades from, one
// that is offered, and one that is being loaded.
#define MOST_LEAVING ((int)BF_MAX_SETS - 4)

void bf_bank_init(BfBank* bank)
{
    *bank = (BfBank){.offered = BF_NO_SET, .offers[0].is_on_device = true, .loaded = 1};
}

static void leave(BfBank* bank, uint32_t set, uint64_t job)
{
    bank->leaving |= 1U << set;
    bank->needed_before[set] = job;
}

// With no history the stage has played nothing that could be faded from.
static const BfSetOffer* take_offer(BfBank* bank, uint64_t job, uint32_t wait)
{
    BfJobNote* note = &bank->note;
    const uint32_t set = atomic_exchange(&bank->offered, BF_NO_SET);
    if (note->history == 0) {
        leave(bank, note->to.set, job);
        note->to.set = (uint8_t)set;
    } else {
        note->from = note->to;
        note->to = (BfSetUse){(uint8_t)set, !note->from.side, .is_fresh = true};
        note->fade_frames = bank->offers[set].fade_frames;
        note->faded = -(int32_t)wait;
    }
    return &bank->offers[set];
}

BF_HOT const BfSetOffer* bf_bank_begin_job(BfBank* bank, uint64_t job, uint32_t span,
                                           uint32_t history, uint64_t wait)
{
    BfJobNote* note = &bank->note;
    note->history = history;
    note->to.is_fresh = note->from.is_fresh = false;
    if (note->fade_frames) {
        note->faded += (int32_t)span;
        if (note->faded >= (int32_t)note->fade_frames || history == 0) {
            leave(bank, note->from.set, job);
            note->fade_frames = 0;
        }
    }
    const BfSetOffer* taken = NULL;
    if (atomic_load_explicit(&bank->offered, memory_order_relaxed) != BF_NO_SET &&
        (wait < span || history == 0) && !note->fade_frames &&
        __builtin_popcount(bank->leaving) < MOST_LEAVING) {
        taken = take_offer(bank, job, (uint32_t)wait);
    }
    if (note->fade_frames) {
        note->unready = BF_MAX_BATCH;
    } else if (note->unready) {
        --note->unready;
    }
    return taken;
}

bool bf_bank_retire(BfBank* bank, uint64_t job)
{
    uint32_t done = 0;
    for (uint32_t set = 0; set < BF_MAX_SETS; ++set) {
        done |= bank->needed_before[set] <= job ? bank->leaving & 1U << set : 0;
    }
    if (done) {
        bank->leaving &= ~done;
        atomic_fetch_or(&bank->retired, done);
    }
    return done != 0;
}

uint32_t bf_bank_vacancy(const BfBank* bank)
{
    return (uint32_t)__builtin_ctz(~bank->loaded);
}

void bf_bank_offer(BfBank* bank, uint32_t set, BfSetOffer offer)
{
    bank->loaded |= 1U << set;
    bank->newest = set;
    bank->offers[set] = offer;
    const uint32_t passed_over = atomic_exchange(&bank->offered, set);
    if (passed_over != BF_NO_SET) {
        atomic_fetch_or(&bank->retired, 1U << passed_over);
    }
}

uint32_t bf_bank_take_retired(BfBank* bank)
{
    const uint32_t retired = atomic_exchange(&bank->retired, 0);
    bank->loaded &= ~retired;
    return retired;
}
