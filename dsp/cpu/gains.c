#include "dsp/cpu/gains.h"

#include <string.h>

typedef struct {
    uint32_t input;
    uint32_t output;
    float gain;
} Gain;

struct BfGains {
    uint32_t count;
    Gain paths[];
};

bool bf_stage_is_gains(const BfResponse* response, const BfStage* stage)
{
    return !stage->is_movable && stage->first_tap == 0 && bf_response_length(response) == 1;
}

BfGains* bf_gains_new(const BfResponse* response, BfArena* arena)
{
    BfGains* gains = bf_arena_take(arena, 1, sizeof *gains + response->path_count * sizeof(Gain));
    for (uint32_t p = 0; gains && p < response->path_count; ++p) {
        const BfPath path = response->paths[p];
        const BfFir fir = response->firs[path.fir];
        if (fir.length && fir.taps[0] != 0.0F) {
            gains->paths[gains->count++] = (Gain){path.input, path.output, fir.taps[0]};
        }
    }
    return gains;
}

void bf_gains_run(const BfGains* gains, const BfSlots* slots, uint64_t job)
{
    const size_t span = slots->span;
    const float* inputs = bf_slots_input(slots, job);
    float* outputs = memset(bf_slots_output(slots, job), 0, slots->outputs * span * sizeof(float));
    for (const Gain* path = gains->paths; path < gains->paths + gains->count; ++path) {
        const float* restrict from = inputs + path->input * span;
        float* restrict to = outputs + path->output * span;
        const float gain = path->gain;
        for (size_t t = 0; t < span; ++t) {
            to[t] += gain * from[t];
        }
    }
}
