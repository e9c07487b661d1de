#include "dsp/player/profile.h"

#include "dsp/filter/levels.h"

#include <stdlib.h>

#define STRIDE 32U // frames to which the rise and the fall are known

static uint32_t frames_per_point(const BfProfile* profile)
{
    return profile->length / BF_PROFILE_POINTS + 1;
}

// Filters count once however many paths share them, which is near enough for a guess, and cheap.
static double energy_from(const BfResponse* response, uint32_t first, uint32_t frames)
{
    double energy = 0;
    for (const BfFir* fir = response->firs; fir < response->firs + response->fir_count; ++fir) {
        if (fir->length > first) {
            const uint32_t rest = fir->length - first;
            energy += bf_filter_energy(&(BfFir){fir->taps + first, rest < frames ? rest : frames});
        }
    }
    return energy;
}

static void trace_energy(BfProfile* profile, const BfResponse* response)
{
    const uint32_t step = frames_per_point(profile);
    for (uint32_t point = BF_PROFILE_POINTS; point-- > 0;) {
        profile->energy_after[point] =
            profile->energy_after[point + 1] + energy_from(response, point * step, step);
    }
}

// The frame by which `share` of the energy has come.
static uint32_t frame_of_share(const BfProfile* profile, const BfResponse* response, double share)
{
    const double rest = (1 - share) * profile->energy_after[0];
    uint32_t point = 0;
    while (profile->energy_after[point + 1] > rest) {
        ++point;
    }
    uint32_t frame = point * frames_per_point(profile);
    for (double left = profile->energy_after[point]; left > rest && frame < profile->length;
         frame += STRIDE) {
        left -= energy_from(response, frame, STRIDE);
    }
    return frame;
}

BfStatus bf_profile_new(const BfResponse* response, BfTreatment treatment, BfProfile** profile,
                        BfError* error)
{
    *profile = NULL;
    BfProfile* made = calloc(1, sizeof *made);
    if (!made) {
        return BF_FAIL_MEMORY(error);
    }
    made->length = bf_response_length(response);
    made->has_cuts = treatment.has_cuts;
    trace_energy(made, response);
    made->rise = (int32_t)frame_of_share(made, response, 0.25) - (int32_t)response->latency;
    made->fall = (int32_t)frame_of_share(made, response, 0.75) - (int32_t)response->latency;
    const BfStatus status = treatment.is_normalized && !treatment.has_cuts
                                ? bf_makeup_new(response, &made->makeup, error)
                                : BF_OK;
    if (status != BF_OK) {
        free(made);
        return status;
    }
    *profile = made;
    return BF_OK;
}

void bf_profile_free(BfProfile* profile)
{
    while (profile) {
        BfProfile* next = profile->next;
        free(profile->makeup);
        free(profile);
        profile = next;
    }
}

double bf_profile_energy_after(const BfProfile* profile, uint64_t frame)
{
    const uint32_t step = frames_per_point(profile);
    const uint64_t point = frame / step;
    if (point >= BF_PROFILE_POINTS) {
        return 0;
    }
    const double* energy = &profile->energy_after[point];
    return energy[0] + (energy[1] - energy[0]) * (double)(frame % step) / step;
}
