#include "plugin/settings.h"

BfSettings bf_settings_initial(void)
{
    BfSettings settings = {{0}};
    for (BfPort port = BF_FIRST_SETTING; port < BF_FIRST_OUTPUT; ++port) {
        settings.values[port] = bf_ports[port].initial;
    }
    return settings;
}

static BfRedo redo_for(BfPort port)
{
    switch (port) {
    case BF_PORT_LAYOUT:
    case BF_PORT_RAW_FORMAT:
    case BF_PORT_FILE_RATE:
        return BF_REDO_READING;
    case BF_PORT_BACKEND:
    case BF_PORT_BUFFERED:
    case BF_PORT_BUFFER_FRAMES:
        return BF_REDO_ENGINE;
    default:
        return BF_REDO_SHAPING;
    }
}

BfRedo bf_settings_compare(const BfSettings* before, const BfSettings* after)
{
    BfRedo redo = BF_REDO_NOTHING;
    for (BfPort port = BF_FIRST_SETTING; port < BF_FIRST_OUTPUT; ++port) {
        if (before->values[port] != after->values[port] && redo_for(port) > redo) {
            redo = redo_for(port);
        }
    }
    return redo;
}

// The tables keep the ports' values, which are frozen, apart from the library's, which are not.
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
    const BfLayoutKind layout = layouts[(int)settings->values[BF_PORT_LAYOUT]];
    return (BfLoadRequest){
        .rate = rate,
        .inputs = variant->inputs,
        .outputs = variant->outputs,
        .layout = {layout, layout == BF_LAYOUT_PACKED ? variant->inputs : 0},
        .raw_format = formats[(int)settings->values[BF_PORT_RAW_FORMAT]],
        .file_rate = (uint32_t)settings->values[BF_PORT_FILE_RATE],
    };
}

BfShaping bf_settings_shaping(const BfSettings* settings, uint32_t rate)
{
    const float* values = settings->values;
    const float lowcut = values[BF_PORT_LOWCUT];
    const float highcut = values[BF_PORT_HIGHCUT];
    const float latency = values[BF_PORT_FILTER_LATENCY];
    // The designer needs room for a slope under half the rate; a cut above that is no cut.
    const bool has_highcut = highcut < bf_ports[BF_PORT_HIGHCUT].maximum && highcut < 0.49 * rate;
    return (BfShaping){
        .lowcut_hz = lowcut > bf_ports[BF_PORT_LOWCUT].minimum ? lowcut : 0,
        .highcut_hz = has_highcut ? highcut : 0,
        .phase = values[BF_PORT_PHASE] > 0 ? BF_PHASE_LINEAR : BF_PHASE_MINIMUM,
        .predelay_ms = values[BF_PORT_PREDELAY],
        .trim_start_ms = values[BF_PORT_START],
        .length_ms = values[BF_PORT_LENGTH],
        .normalize = values[BF_PORT_NORMALIZE] > 0,
        .filter_latency = latency < 0 ? BF_LATENCY_AT_PEAK : (uint32_t)latency,
    };
}

BfBuilderSettings bf_settings_engine(const BfSettings* settings, uint32_t block,
                                     int worker_priority)
{
    static const BfBackendKind backends[] = {BF_BACKEND_AUTO, BF_BACKEND_CPU, BF_BACKEND_OPENCL};
    const float* values = settings->values;
    return (BfBuilderSettings){
        .backend = backends[(int)values[BF_PORT_BACKEND]],
        .block = block,
        .latency = values[BF_PORT_BUFFERED] > 0 ? (uint32_t)values[BF_PORT_BUFFER_FRAMES] : 0,
        .worker_priority = worker_priority,
    };
}
