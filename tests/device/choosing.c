#include "tests/device/choosing.h"

BfBackend* backend;

const BfBuildRequest live_auto = {BF_BACKEND_AUTO, 256, .threads = 64, .mode = BINFOLD_LIVE};

void choosing_set_up(void)
{
    rig_set_up();
    backend = bf_backend_new(BF_ANY_DEVICE);
}

void choosing_tear_down(void)
{
    bf_backend_free(backend);
    rig_tear_down();
}

BfResponse* heavy_response(uint32_t channels)
{
    Random random = random_new(1);
    BfResponse* response = empty_response(channels, channels);
    response->rate = BF_MAX_RATE;
    add_noise_path(response, &random, 0, 0, 30000);
    for (uint32_t p = 1; p < channels * channels; ++p) {
        BfError error;
        const BfPath path = {p / channels, p % channels, 0};
        assert_ok(bf_response_add_path(response, path, &error), error);
    }
    return response;
}

BfEngine* build(const BfResponse* response, const BfBuildRequest* request, BfChoice* choice)
{
    BfEngine* engine = NULL;
    BfError error;
    assert_ok(bf_backend_build(backend, response, request, &engine, choice, &error), error);
    return engine;
}

BfChoice choose(const BfResponse* response, const BfBuildRequest* request)
{
    BfChoice choice;
    bf_engine_free(build(response, request, &choice));
    return choice;
}

BfChoice settle(const BfResponse* response, const BfBuildRequest* request)
{
    choose(response, request);
    BfSupervisorView view;
    bf_supervisor_look(bf_supervisor_for(BF_ANY_DEVICE), true, &view);
    bf_helper_release(view.helper);
    return choose(response, request);
}

void assert_on_cpu(BfChoice choice, bool is_warning, const char* reason)
{
    assert_mentions(choice.reason, reason);
    assert_mentions(choice.device, "CPU (");
    ck_assert(!choice.on_device);
    ck_assert(choice.is_warning == is_warning);
    ck_assert(!(choice.is_warning && choice.is_waiting));
}
