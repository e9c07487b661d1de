// What bf_load() promises whatever a file holds, for the fuzz targets and the property tests.
#pragma once

#include "tests/support/loading.h"

// Loads the request's one file, and gives null or the promise that was broken.
const char* broken_contract(const Loading* request);
