// What the tests of a backend's choices share.
#pragma once

#include "tests/device/rig.h"

// The fixture: the rig, and the backend that builds.
extern BfBackend* backend;
void choosing_set_up(void);
void choosing_tear_down(void);

extern const BfBuildRequest live_auto;

// Much work to play, and little to build: every path shares one filter.
BfResponse* heavy_response(uint32_t channels);

BfEngine* build(const BfResponse* response, const BfBuildRequest* request, BfChoice* choice);
BfChoice choose(const BfResponse* response, const BfBuildRequest* request);

// The choice once the helper has started or failed to.
BfChoice settle(const BfResponse* response, const BfBuildRequest* request);

void assert_on_cpu(BfChoice choice, bool is_warning, const char* reason);
