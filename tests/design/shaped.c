#include "tests/design/shaped.h"

#include <math.h>

BfResponse* shaped_copy(const BfResponse* first, const BfResponse* second, BfShaping shaping,
                        BfShaped* shaped)
{
    BfError error;
    BfResponse* copy = NULL;
    BfShaped unread;
    assert_ok(bf_response_copy(first, &copy, &error), error);
    assert_ok(bf_apply_shaping(copy, &shaping, &(BfShapingContext){.second = second},
                               shaped ? shaped : &unread, &error),
              error);
    return copy;
}

BfResponse* response_from(Loading request)
{
    BfError error;
    BfLoaded* loaded = NULL;
    assert_ok(load_and_shape(&request, &loaded, &error), error);
    BfResponse* response = loaded->response;
    loaded->response = NULL;
    bf_loaded_free(loaded);
    return response;
}

BfResponse* preset_at(const char* name, uint32_t rate, uint32_t inputs)
{
    return response_from((Loading){.preset = name, .rate = rate, .inputs = inputs});
}

BfResponse* noisy_room(uint32_t delay, uint32_t length, double seconds, double floor_db)
{
    Random random = random_new(length);
    BfResponse* response = empty_response(1, 1);
    float* taps = add_silent_path(response, 0, 0, delay + length) + delay;
    const double floor = pow(10, floor_db / 20);
    for (uint32_t t = 0; t < length; ++t) {
        const double tail = random_sample(&random) * pow(1e-3, t / (seconds * response->rate));
        taps[t] = (float)(tail + floor * random_sample(&random));
    }
    return response;
}

BfResponse* lone_tap(uint32_t frame, uint32_t length)
{
    BfResponse* response = empty_response(1, 1);
    add_silent_path(response, 0, 0, length)[frame] = 1;
    return response;
}

double level_db(const BfFir* fir, uint32_t first, uint32_t count)
{
    double energy = 1e-30;
    for (uint32_t t = first; t < first + count && t < fir->length; ++t) {
        energy += (double)fir->taps[t] * fir->taps[t];
    }
    return 10 * log10(energy / count);
}

void assert_same_taps(const float* actual, const float* wanted, size_t count)
{
    ck_assert(memcmp(actual, wanted, count * sizeof *actual) == 0);
}
