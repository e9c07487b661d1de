// Fuzzes text filters and raw samples. The input's size picks the options.
#include "tests/load/fuzz/sandbox.h"

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size)
{
    const size_t choice = size % 16;
    const Loading request = {
        .raw_format = choice <= BF_RAW_S32LE ? (BfRawFormat)choice : BF_RAW_UNKNOWN,
        .layout = {choice == 6 ? BF_LAYOUT_PACKED : BF_LAYOUT_AUTO, 2},
        .rate = choice == 7 ? 44100 : 0,
    };
    load_bytes(bytes, size, request);
    return 0;
}
