#include "plugin/logic/settings.h"

BfSettings bf_settings_initial(void)
{
    BfSettings settings = {{0}};
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        settings.values[parameter] = bf_parameters[parameter].initial;
    }
    return settings;
}

BfEffect bf_settings_compare(const BfSettings* before, const BfSettings* after)
{
    BfEffect effect = BF_EFFECT_OUTPUT;
    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        if (before->values[parameter] != after->values[parameter] &&
            bf_parameters[parameter].effect > effect) {
            effect = bf_parameters[parameter].effect;
        }
    }
    return effect;
}

// A parameter's values are saved in projects, so tables map them to the library's enums.
BfLoadRequest bf_settings_reading(const BfSettings* settings, const BfVariant* variant,
                                  uint32_t rate)
{
    static const BfLayoutKind layouts[] = {
        BF_LAYOUT_AUTO,        BF_LAYOUT_PARALLEL, BF_LAYOUT_SPLIT,
        BF_LAYOUT_TRUE_STEREO, BF_LAYOUT_HESUVI,   BF_LAYOUT_PACKED,
    };
    static const BfRawFormat formats[] = {
        BF_RAW_UNKNOWN, BF_RAW_F32LE, BF_RAW_F64LE, BF_RAW_S16LE, BF_RAW_S24LE, BF_RAW_S32LE,
    };
    static const char* const remedies[BF_REMEDY_COUNT] = {
        [BF_REMEDY_RAW_FORMAT] = "set Raw format, then choose the file again",
        [BF_REMEDY_FILE_RATE] = "File rate sets another",
        [BF_REMEDY_LAYOUT] = "Layout chooses one",
        [BF_REMEDY_LEVEL] = "Normalize scales the filter down",
        [BF_REMEDY_PRESET] = "choose one from the list of presets",
    };
    const BfLayoutKind layout = layouts[(int)settings->values[BF_PARAM_LAYOUT]];
    return (BfLoadRequest){
        .rate = rate,
        .inputs = variant->inputs,
        .outputs = variant->outputs,
        .layout = {layout, layout == BF_LAYOUT_PACKED ? variant->inputs : 0},
        .raw_format = formats[(int)settings->values[BF_PARAM_RAW_FORMAT]],
        .file_rate = (uint32_t)settings->values[BF_PARAM_FILE_RATE],
        .remedies = remedies,
    };
}

BfShaping bf_settings_shaping(const BfSettings* settings, uint32_t rate)
{
    const float* values = settings->values;
    const float lowcut = values[BF_PARAM_LOWCUT];
    const float highcut = values[BF_PARAM_HIGHCUT];
    const float latency = values[BF_PARAM_FILTER_LATENCY];
    // The designer needs room for a slope under half the rate; a cut above that is no cut.
    const bool has_highcut =
        highcut < bf_parameters[BF_PARAM_HIGHCUT].maximum && highcut < 0.49 * rate;
    return (BfShaping){
        .lowcut_hz = lowcut > bf_parameters[BF_PARAM_LOWCUT].minimum ? lowcut : 0,
        .highcut_hz = has_highcut ? highcut : 0,
        .phase = values[BF_PARAM_PHASE] > 0 ? BF_PHASE_LINEAR : BF_PHASE_MINIMUM,
        .predelay_ms = values[BF_PARAM_PREDELAY],
        .trim_start_ms = values[BF_PARAM_START],
        .length_ms = values[BF_PARAM_LENGTH],
        .normalize = values[BF_PARAM_NORMALIZE] > 0,
        .filter_latency = latency < 0 ? BF_LATENCY_AT_PEAK : (uint32_t)latency,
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
