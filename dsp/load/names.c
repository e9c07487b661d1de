// The words that name layouts and raw formats.
#include "dsp/base/limits.h"
#include "dsp/base/number.h"
#include "dsp/load/load.h"

#include <string.h>

const char* bf_layout_name(BfLayoutKind kind)
{
    static const char* const names[] = {
        [BF_LAYOUT_AUTO] = "auto",         [BF_LAYOUT_PARALLEL] = "parallel",
        [BF_LAYOUT_SPLIT] = "split",       [BF_LAYOUT_TRUE_STEREO] = "true-stereo",
        [BF_LAYOUT_HESUVI] = "hesuvi",     [BF_LAYOUT_PACKED] = "packed",
        [BF_LAYOUT_BINAURAL] = "binaural", [BF_LAYOUT_DRIVERS] = "drivers",
        [BF_LAYOUT_B_FORMAT] = "b-format", [BF_LAYOUT_LIST] = "list",
        [BF_LAYOUT_ROWS] = "rows",         [BF_LAYOUT_CIRCLE] = "circle",
    };
    return names[kind];
}

BfStatus bf_layout_parse(const char* name, BfLayout* layout, BfError* error)
{
    static const char packed[] = "packed:";
    for (BfLayoutKind kind = BF_LAYOUT_AUTO; kind < BF_LAYOUT_COUNT; ++kind) {
        if (kind != BF_LAYOUT_PACKED && strcmp(name, bf_layout_name(kind)) == 0) {
            *layout = (BfLayout){.kind = kind};
            return BF_OK;
        }
    }
    uint64_t inputs = 0;
    if (strncmp(name, packed, strlen(packed)) == 0 &&
        bf_parse_count(name + strlen(packed), BF_MAX_CHANNELS, &inputs) && inputs) {
        *layout = (BfLayout){BF_LAYOUT_PACKED, (uint32_t)inputs};
        return BF_OK;
    }
    return BF_FAIL(
        error, BF_BAD_ARGUMENT,
        "'%.100s' is not a layout; the choices are auto, parallel, split, true-stereo, "
        "hesuvi, binaural, drivers, b-format, list, rows, circle and packed:N, for 1 to %u inputs",
        name, BF_MAX_CHANNELS);
}

const char* bf_raw_format_name(BfRawFormat format)
{
    static const char* const names[] = {
        [BF_RAW_UNKNOWN] = "unknown", [BF_RAW_F32LE] = "f32le", [BF_RAW_F64LE] = "f64le",
        [BF_RAW_S16LE] = "s16le",     [BF_RAW_S24LE] = "s24le", [BF_RAW_S32LE] = "s32le",
        [BF_RAW_S24LE4] = "s24le4",   [BF_RAW_CURVE] = "curve",
    };
    return names[format];
}

BfStatus bf_raw_format_parse(const char* name, BfRawFormat* format, BfError* error)
{
    for (BfRawFormat known = BF_RAW_F32LE; known < BF_RAW_COUNT; ++known) {
        if (strcmp(name, bf_raw_format_name(known)) == 0) {
            *format = known;
            return BF_OK;
        }
    }
    return BF_FAIL(error, BF_BAD_ARGUMENT,
                   "'%.100s' is not a raw format; the choices are f32le, f64le, s16le, s24le, "
                   "s24le4, s32le and curve",
                   name);
}
