#include "dsp/player/profile.h"

#include "dsp/filter/levels.h"

#include <stdlib.h>

static uint32_t frames_per_point(const BfProfile* profile)
{
    return profile->length / BF_PROFILE_POINTS + 1;
}

// Filters count once however many paths share them, which is near enough for a guess, and cheap.
static void trace_energy(BfProfile* profile, const BfResponse* response)
{
    const uint32_t step = frames_per_point(profile);
    for (uint32_t point = BF_PROFILE_POINTS; point-- > 0;) {
        double energy = profile->energy_after[point + 1];
        for (uint32_t f = 0; f < response->fir_count; ++f) {
            const BfFir* fir = &response->firs[f];
            if (fir->length > point * step) {
                const uint32_t rest = fir->length - point * step;
                energy += bf_filter_energy(
                    &(BfFir){fir->taps + (size_t)point * step, rest < step ? rest : step});
            }
        }
        profile->energy_after[point] = energy;
    }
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
