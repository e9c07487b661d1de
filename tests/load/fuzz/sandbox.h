// What the fuzz targets share: a folder of small filters, which is all that they can read.
#pragma once

#include "tests/support/loading.h"

#include <stddef.h>
#include <stdint.h>

// Saves the bytes as a file in the folder, loads it, and aborts if the result breaks a contract.
void load_bytes(const uint8_t* bytes, size_t size, Loading request);

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size);
