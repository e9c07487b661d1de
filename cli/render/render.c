#include "cli/render/render.h"

#include "cli/audio/output.h"
#include "cli/json.h"
#include "cli/message.h"
#include "dsp/base/clock.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const CliJob* job;
    uint64_t start;
    CliFileFormat format;
    CliInput input;
    CliPass pass;
    CliOutput output;
} Render;

// True if the filter fails in the same way when there is no audio for it to fit.
static bool filter_is_at_fault(const CliFilter* filter, const BfError* failure)
{
    const BfLoadRequest request = cli_filter_request(filter);
    BfLoaded* loaded = NULL;
    BfError error;
    const BfStatus status = bf_load(&request, &loaded, &error);
    bf_loaded_free(loaded);
    return status != BF_OK && strcmp(error.message, failure->message) == 0;
}

static BfStatus load_filter(CliRenderer* renderer, const CliInput* input, BfError* error)
{
    const BfResponse* last = renderer->loaded ? renderer->loaded->response : NULL;
    if (last && last->rate == input->rate && last->inputs == input->channels) {
        return BF_OK;
    }
    bf_loaded_free(renderer->loaded);
    const CliPassOptions* options = renderer->options;
    BfLoadRequest request = cli_filter_request(&options->filter);
    request.rate = input->rate;
    request.inputs = input->channels;
    const BfStatus status = bf_load(&request, &renderer->loaded, error);
    if (status != BF_OK) {
        renderer->must_stop = filter_is_at_fault(&options->filter, error);
        if (renderer->must_stop) {
            return status;
        }
        return BF_FAIL(error, BF_BAD_FILE, "%s: %s", input->name, error->message);
    }
    cli_say_notes(renderer->loaded, options->quiet);
    return BF_OK;
}

static BfStatus prepare(CliRenderer* renderer, Render* render, BfError* error)
{
    const CliJob* job = render->job;
    BfStatus status = cli_choose_format(job->output, renderer->format, &render->format, error);
    status = status != BF_OK ? status : cli_input_open(&render->input, job->input, error);
    status = status != BF_OK ? status : load_filter(renderer, &render->input, error);
    status =
        status != BF_OK ? status : cli_check_filter_is_spared(job->output, renderer->loaded, error);
    if (status != BF_OK) {
        return status;
    }
    const BfResponse* response = renderer->loaded->response;
    status = cli_pass_init(&render->pass, renderer->options, renderer->backend, response,
                           &render->input, false, error);
    if (status != BF_OK) {
        renderer->must_stop = status == BF_NO_DEVICE || status == BF_BAD_ARGUMENT;
        return status;
    }
    const CliOutputRequest request = {
        .path = job->output,
        .format = render->format,
        .channels = response->outputs,
        .frames = render->pass.frames,
        .most_frames = render->pass.offline.chunk_frames,
        .input = &render->input,
    };
    return cli_output_open(&render->output, &request, error);
}

static BfStatus stream(Render* render, BfError* error)
{
    for (;;) {
        BfChunk chunk;
        BfStatus status = cli_pass_next(&render->pass, &chunk, error);
        if (status != BF_OK || !chunk.frames) {
            return status != BF_OK ? status : cli_output_finish(&render->output, error);
        }
        status = cli_output_write(&render->output, chunk.samples, chunk.frames, error);
        if (status != BF_OK) {
            return status;
        }
    }
}

static CliJson begin_json(const CliJob* job, const char* failure)
{
    CliJson json = {.stream = cli_is_standard_output(job->output) ? stderr : stdout};
    cli_json_begin_object(&json, NULL);
    cli_json_string(&json, "input", job->input);
    cli_json_string(&json, "output", job->output);
    cli_json_string(&json, "error", failure);
    return json;
}

static void report(const CliRenderer* renderer, const Render* render)
{
    const CliOutput* output = &render->output;
    const double seconds = bf_seconds_since(render->start);
    const double length = (double)output->frames / render->input.rate;
    const double peak = cli_decibels(output->peak);
    cli_pass_warn(&render->pass);
    if (output->clipped) {
        cli_warn("%s: %" PRIu64 " sample%s clipped, with a peak of %+.2f dBFS; lower --wet and "
                 "--dry, or write floats",
                 output->target.name, output->clipped, bf_plural(output->clipped), peak);
    }
    if (renderer->options->json) {
        CliJson json = begin_json(render->job, NULL);
        cli_pass_describe(&render->pass, &json);
        cli_json_count(&json, "frames", output->frames);
        cli_json_string(&json, "format", render->format.name);
        cli_json_number(&json, "peak_db", peak);
        cli_json_count(&json, "clipped_samples", output->clipped);
        cli_json_number(&json, "wall_seconds", seconds);
        cli_json_number(&json, "speed", length / seconds);
        cli_json_end_object(&json);
    } else if (!renderer->options->quiet) {
        cli_line(stderr, "%s: %.1f s on %s, %.*fx real time, peak %+.1f dBFS", output->target.name,
                 length, render->pass.choice.device, length < 10 * seconds ? 2 : 0,
                 length / seconds, peak);
    }
}

BfStatus cli_render(CliRenderer* renderer, const CliJob* job, BfError* error)
{
    Render render = {.job = job, .start = bf_now()};
    BfStatus status = prepare(renderer, &render, error);
    status = status != BF_OK ? status : stream(&render, error);
    if (status == BF_OK) {
        report(renderer, &render);
    } else if (renderer->options->json) {
        CliJson json = begin_json(job, error->message);
        cli_json_end_object(&json);
    }
    cli_output_close(&render.output);
    cli_pass_destroy(&render.pass);
    cli_input_close(&render.input);
    return status;
}
