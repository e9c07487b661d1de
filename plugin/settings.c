#include "plugin/settings.h"

BfSettings bf_settings_initial(void)
{
    BfSettings settings = {{0}};
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        settings.values[parameter] = bf_parameters[parameter].initial;
    }
    return settings;
}

BfEffect bf_settings_effect(const BfSettings* settings, BfParameter parameter)
{
    const bool is_cut = parameter == BF_PARAM_LOWCUT || parameter == BF_PARAM_HIGHCUT;
    return is_cut && bf_settings_are_linear(settings) ? BF_EFFECT_SHAPING
                                                      : bf_parameters[parameter].effect;
}

BfParameter bf_settings_change(const BfSettings* before, const BfSettings* after)
{
    BfParameter change = BF_PARAM_NONE;
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        if (before->values[parameter] != after->values[parameter] &&
            bf_settings_effect(after, parameter) > bf_settings_effect(after, change)) {
            change = parameter;
        }
    }
    return change;
}

// A cut is off at the end of its range, and a high cut also where its slope has no room under half
// the rate.
static BfCuts cuts_of(const float* values, uint32_t rate)
{
    const float low = values[BF_PARAM_LOWCUT];
    const float high = values[BF_PARAM_HIGHCUT];
    const bool has_high =
        high < bf_parameters[BF_PARAM_HIGHCUT].maximum && high < BF_HIGHEST_TONE * rate;
    return (BfCuts){
        .low_hz = low > bf_parameters[BF_PARAM_LOWCUT].minimum ? low : 0,
        .high_hz = has_high ? high : 0,
        .slope = (unsigned)values[BF_PARAM_SLOPE],
    };
}

BfLiveSettings bf_settings_live(const float* values, uint32_t rate)
{
    return (BfLiveSettings){
        .predelay_ms = values[BF_PARAM_PREDELAY],
        .cuts = values[BF_PARAM_PHASE] > 0 ? (BfCuts){0} : cuts_of(values, rate),
        .tone.low_shelf = {values[BF_PARAM_LOW_SHELF], values[BF_PARAM_LOW_SHELF_HZ]},
        .tone.high_shelf = {values[BF_PARAM_HIGH_SHELF], values[BF_PARAM_HIGH_SHELF_HZ]},
        .tone.widening = values[BF_PARAM_WIDTH] / 100.0 - 1,
    };
}

// A parameter's values are saved in projects, so tables map them to the library's enums.
BfLoadRequest bf_settings_reading(const BfSettings* settings, const BfVariant* variant,
                                  uint32_t rate)
{
    static const BfLayoutKind layouts[] = {
        BF_LAYOUT_AUTO,     BF_LAYOUT_PARALLEL, BF_LAYOUT_SPLIT,    BF_LAYOUT_TRUE_STEREO,
        BF_LAYOUT_HESUVI,   BF_LAYOUT_PACKED,   BF_LAYOUT_BINAURAL, BF_LAYOUT_DRIVERS,
        BF_LAYOUT_B_FORMAT, BF_LAYOUT_LIST,     BF_LAYOUT_ROWS,     BF_LAYOUT_CIRCLE,
    };
    static const BfRawFormat formats[] = {
        BF_RAW_UNKNOWN, BF_RAW_F32LE, BF_RAW_F64LE,  BF_RAW_S16LE,
        BF_RAW_S24LE,   BF_RAW_S32LE, BF_RAW_S24LE4, BF_RAW_CURVE,
    };
    static const struct {
        const char* name;
        uint32_t inputs;
    } rigs[] = {
        {"stereo", 2}, {"quad", 4},   {"5.1", 6},    {"7.1", 8},    {"5.1.2", 8},   {"5.1.4", 10},
        {"7.1.2", 10}, {"7.1.4", 12}, {"ambix1", 4}, {"ambix2", 9}, {"ambix3", 16},
    };
    static const char* const remedies[BF_REMEDY_COUNT] = {
        [BF_REMEDY_RAW_FORMAT] = "set Raw format, then choose the file again",
        [BF_REMEDY_FILE_RATE] = "File rate sets another",
        [BF_REMEDY_LAYOUT] = "Layout chooses one",
        [BF_REMEDY_LEVEL] = "Match scales the filter down",
        [BF_REMEDY_PRESET] = "choose one from the list of presets",
        [BF_REMEDY_SPEAKERS] = "binfold Binaural has Speakers for that",
        [BF_REMEDY_CURVE] = "set Raw format to \"EQ curve\" to use it as one",
        [BF_REMEDY_LIST] = "Layout \"One list\" reads all values as one filter",
        [BF_REMEDY_ROWS] =
            ("Layout \"Rows\" reads each row or block as a channel, \"One list\" all "
             "as one filter, and any other each column"),
    };
    const BfLayoutKind layout = layouts[(int)settings->values[BF_PARAM_LAYOUT]];
    const bool has_head = bf_variant_index(variant, BF_PARAM_SPEAKERS) != BF_NO_INDEX;
    const int speakers = (int)settings->values[BF_PARAM_SPEAKERS];
    const uint32_t inputs = has_head ? rigs[speakers].inputs : variant->inputs;
    return (BfLoadRequest){
        .rate = rate,
        .inputs = inputs,
        .outputs = variant->outputs,
        .rig = has_head ? rigs[speakers].name : NULL,
        .head_turns = has_head,
        .layout = {layout, layout == BF_LAYOUT_PACKED ? inputs : 0},
        .raw_format = formats[(int)settings->values[BF_PARAM_RAW_FORMAT]],
        .file_rate = (uint32_t)settings->values[BF_PARAM_FILE_RATE],
        .remedies = remedies,
        .defers_shaping = true,
    };
}

BfShaping bf_settings_shaping(const BfSettings* settings, uint32_t rate)
{
    const float* values = settings->values;
    const bool is_linear = bf_settings_are_linear(settings);
    const BfCuts cuts = is_linear ? cuts_of(values, rate) : (BfCuts){0};
    const float latency = values[BF_PARAM_FILTER_LATENCY];
    return (BfShaping){
        .lowcut_hz = cuts.low_hz,
        .highcut_hz = cuts.high_hz,
        .phase = is_linear ? BF_PHASE_LINEAR : BF_PHASE_MINIMUM,
        .trim_start_ms = values[BF_PARAM_START],
        .length_ms = values[BF_PARAM_LENGTH],
        .normalize = values[BF_PARAM_NORMALIZE] > 0,
        .filter_latency = latency < 0 ? BF_LATENCY_AT_PEAK : (uint32_t)latency,
        .match = values[BF_PARAM_MATCH] > 0,
        .decay_percent = values[BF_PARAM_DECAY],
        .high_decay_percent = values[BF_PARAM_HIGH_DECAY],
        .stretch_percent = values[BF_PARAM_STRETCH],
        .fade_in_ms = values[BF_PARAM_FADE_IN],
        .reverse = values[BF_PARAM_REVERSE] > 0,
        .trim_onset = values[BF_PARAM_TRIM_ONSET] > 0,
        .minimum_phase = values[BF_PARAM_MINIMUM_PHASE] > 0,
        .sum_inputs = values[BF_PARAM_SUM_INPUTS] > 0,
        .pan = values[BF_PARAM_PAN],
        .second.blend_percent = values[BF_PARAM_BLEND],
        .second.pan = values[BF_PARAM_SECOND_PAN],
        .second.is_inverted = values[BF_PARAM_SECOND_INVERT] > 0,
        .second.is_aligned = values[BF_PARAM_ALIGN] > 0,
        .second.delay_ms = values[BF_PARAM_SECOND_DELAY],
    };
}

BfBuilderSettings bf_settings_engine(const BfSettings* settings, uint32_t block,
                                     int worker_priority)
{
    static const BfBackendKind backends[] = {BF_BACKEND_AUTO, BF_BACKEND_CPU, BF_BACKEND_OPENCL};
    const float* values = settings->values;
    return (BfBuilderSettings){
        .backend = backends[(int)values[BF_PARAM_BACKEND]],
        .block = block,
        .latency = values[BF_PARAM_BUFFERED] > 0 ? (uint32_t)values[BF_PARAM_BUFFER_FRAMES] : 0,
        .worker_priority = worker_priority,
    };
}
