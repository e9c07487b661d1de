#include "dsp/base/text.h"

#include <stdbool.h>

static bool is_control(uint32_t code)
{
    const bool is_terminal_code = code < 0x20 || (code >= 0x7F && code < 0xA0);
    const bool breaks_or_reverses_line =
        (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return is_terminal_code || breaks_or_reverses_line;
}

BfCodePoint bf_code_point(const char* text)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char* bytes = (const unsigned char*)text;
    const BfCodePoint invalid = {BF_CODE_INVALID, 0xFFFD, 1};

    uint32_t code = bytes[0];
    size_t count = 1;
    if (code >= 0x80) {
        if (code < 0xC0 || code >= 0xF8) {
            return invalid;
        }
        count = code < 0xE0 ? 2 : code < 0xF0 ? 3 : 4;
        code &= 0x7FU >> count;
    }
    for (size_t i = 1; i < count; ++i) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return invalid;
        }
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    const bool is_surrogate = code >= 0xD800 && code < 0xE000;
    if (code < least_code[count] || code > 0x10FFFF || is_surrogate) {
        return invalid;
    }
    return (BfCodePoint){is_control(code) ? BF_CODE_CONTROL : BF_CODE_PRINTABLE, code, count};
}
