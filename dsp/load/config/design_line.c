#include "dsp/load/config/design_line.h"

BfPhase bf_line_phase(BfDesignLine* line)
{
    const bool is_linear = bf_read_choice(&line->arguments, "phase", "minimum", "linear");
    return is_linear ? BF_PHASE_LINEAR : BF_PHASE_MINIMUM;
}

BfStatus bf_line_start(BfDesignLine* line, uint32_t bands, uint32_t mono_outputs)
{
    const BfStatus status = bf_arguments_finish(&line->arguments);
    if (status != BF_OK) {
        return status;
    }
    const BfDesignTarget target = line->target;
    uint32_t outputs = target.inputs * bands;
    if (line->in) {
        outputs = line->out + bands - 1;
    } else if (target.inputs == 1 && bands == 1) {
        outputs = target.outputs ? target.outputs : mono_outputs;
    }
    return bf_response_new(target.rate, line->in ? line->in : target.inputs, outputs,
                           &line->response, line->error);
}

BfPath bf_line_path_into(const BfDesignLine* line, uint32_t output, uint32_t bands)
{
    if (line->in) {
        return (BfPath){line->in - 1, output, output - (line->out - 1)};
    }
    const uint32_t inputs = line->response->inputs;
    return (BfPath){output % inputs, output, bands > 1 ? output / inputs : 0};
}

uint32_t bf_line_first_output(const BfDesignLine* line)
{
    return line->in ? line->out - 1 : 0;
}

BfStatus bf_line_connect(BfDesignLine* line)
{
    BfResponse* response = line->response;
    BfStatus status = BF_OK;
    for (uint32_t o = bf_line_first_output(line); o < response->outputs && status == BF_OK; ++o) {
        const BfPath path = bf_line_path_into(line, o, response->filter_count);
        status = bf_response_add_path(response, path, line->error);
    }
    return status;
}
