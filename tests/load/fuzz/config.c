// Fuzzes configs, design commands included. The input's size picks the options, and the lowest
// rate keeps designs short.
#include "tests/load/fuzz/sandbox.h"

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size)
{
    const size_t choice = size % 8;
    const Loading request = {
        .rate = 8000,
        .inputs = choice < 3 ? 1 + choice % 2 : 0,
        .outputs = choice < 2 ? 2 : 0,
    };
    load_bytes(bytes, size, request);
    return 0;
}
