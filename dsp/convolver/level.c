#include "dsp/convolver/level.h"

#include "dsp/base/limits.h"
#include "dsp/filter/spectrum.h"

#define MOST_LU 6.0       // above the input, that a file is left alone with
#define MOST_RISE_DB 24.0 // of a second file
#define SAME_LU 0.3       // another sample rate moves the measure by less

#define VALUE(name) (values->of[BINFOLD_PARAM_##name])

static void mark_inputs(const BfResponse* response, bool* is_used)
{
    for (uint32_t p = 0; response && p < response->path_count; ++p) {
        const BfPath path = response->paths[p];
        is_used[path.input] =
            is_used[path.input] || bf_fir_sounding_length(response->firs[path.fir]);
    }
}

// How much louder the response is for the inputs that either of the two uses than for all.
static double used_inputs_db(const BfResponse* response, const BfResponse* other)
{
    bool is_used[BF_MAX_CHANNELS] = {0};
    mark_inputs(response, is_used);
    mark_inputs(other, is_used);
    uint32_t used = 0;
    for (uint32_t i = 0; i < response->inputs; ++i) {
        used += is_used[i];
    }
    return used ? 10 * log10((double)response->inputs / used) : 0;
}

// One that takes the mean of two inputs is 3 dB louder for a sound in the centre than for noise
// that differs between them.
static double centre_db(const BfResponse* response)
{
    uint32_t twins = 0;
    for (uint32_t a = 0; response->inputs == 2 && a < response->path_count; ++a) {
        for (uint32_t b = 0; b < a; ++b) {
            twins += response->paths[a].output == response->paths[b].output &&
                     response->paths[a].fir == response->paths[b].fir;
        }
    }
    return 2 * twins == response->path_count ? 10 * log10(2) : 0;
}

static const BfResponse* second_of(const BinfoldFilter* plain)
{
    return plain->is_shaped ? NULL : plain->reading.loaded->second;
}

static double front_lu(const BinfoldFilter* plain)
{
    return plain->reading.loaded->scene ? plain->reading.loaded->scene->front_lu : 0;
}

double bf_match_bias(const BinfoldFilter* plain, const BinfoldValues* values)
{
    const bool counts_all = VALUE(SUM_INPUTS) > 0 || plain->reading.counts_all_inputs;
    return front_lu(plain) + (counts_all ? 0 : used_inputs_db(plain->response, second_of(plain)));
}

// Forgets a gain that was chosen for a file of another loudness.
static BfStatus measure(BinfoldFilter* plain, size_t file, BfError* error)
{
    if (plain->is_measured[file]) {
        return BF_OK;
    }
    const BfResponse* response = file ? second_of(plain) : plain->response;
    double lu = 0;
    BF_TRY(bf_response_loudness(response, true, &lu, error));
    if (lu > BF_SILENCE_DB) {
        lu += used_inputs_db(response, NULL) + centre_db(response) + front_lu(plain);
    }
    BinfoldKept* kept = &plain->kept[file];
    kept->has_gain &= fabs(lu - kept->loudness_lu) <= SAME_LU && isfinite(kept->gain_db);
    kept->loudness_lu = kept->has_gain ? kept->loudness_lu : lu;
    plain->is_measured[file] = true;
    return BF_OK;
}

// In tenths of a dB, and as a float, so that a host can store it.
static double choose(BinfoldKept* kept, double gain_db)
{
    if (!kept->has_gain) {
        kept->has_gain = true;
        kept->gain_db = (float)(round(10 * gain_db) / 10) + 0.0;
    }
    return kept->gain_db;
}

static BfStatus settle(BinfoldFilter* plain, BinfoldValues* values, BfError* error)
{
    BinfoldKept* kept = plain->kept;
    const bool is_auto = VALUE(IR_GAIN) == BINFOLD_AUTO_GAIN;
    if (is_auto) {
        BF_TRY(measure(plain, 0, error));
        const double lu = kept->loudness_lu + (isfinite(VALUE(WET)) ? fmin(VALUE(WET), 0) : 0);
        VALUE(IR_GAIN) = choose(kept, lu > MOST_LU ? -lu : 0);
    }
    if (second_of(plain) && VALUE(SECOND_GAIN) == BINFOLD_AUTO_GAIN) {
        BF_TRY(measure(plain, 0, error));
        BF_TRY(measure(plain, 1, error));
        const double goal =
            kept->loudness_lu > BF_SILENCE_DB ? kept->loudness_lu + VALUE(IR_GAIN) : 0;
        VALUE(SECOND_GAIN) = choose(&kept[1], fmin(goal - kept[1].loudness_lu, MOST_RISE_DB));
    }
    // These set the level themselves, and need only the balance of the two files.
    if (is_auto && (VALUE(MATCH) > 0 || VALUE(NORMALIZE) > 0 || VALUE(HEADROOM) > 0)) {
        VALUE(SECOND_GAIN) -= VALUE(IR_GAIN);
        VALUE(IR_GAIN) = 0;
    }
    VALUE(SECOND_GAIN) = second_of(plain) ? VALUE(SECOND_GAIN) : 0;
    return BF_OK;
}

BfStatus bf_settle_gains(BinfoldFilter* shaped, BfError* error)
{
    BinfoldFilter* plain = shaped->parent;
    pthread_mutex_lock(&plain->cache_lock);
    const BfStatus status = settle(plain, &shaped->values, error);
    shaped->kept[0] = plain->kept[0];
    shaped->kept[1] = plain->kept[1];
    pthread_mutex_unlock(&plain->cache_lock);
    return status;
}
