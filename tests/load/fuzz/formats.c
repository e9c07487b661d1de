// Fuzzes the other programs' formats: EQ, Convolver's configs, arrays, curves, odd headers, and
// series of them. The input's size picks the options.
#include "tests/load/fuzz/sandbox.h"

int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size)
{
    const size_t choice = size % 16;
    const Loading request = {
        .rate = 8000,
        .inputs = choice < 3 ? 1 + choice % 2 : 0,
        .outputs = choice < 2 ? 2 : 0,
        .raw_format = choice == 3   ? BF_RAW_CURVE
                      : choice == 4 ? BF_RAW_S24LE4
                                    : BF_RAW_UNKNOWN,
        .layout.kind = choice >= BF_LAYOUT_BINAURAL && choice <= BF_LAYOUT_ROWS
                           ? (BfLayoutKind)choice
                           : BF_LAYOUT_AUTO,
    };
    load_bytes(bytes, size, request);
    return 0;
}
