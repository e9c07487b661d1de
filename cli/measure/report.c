#include "cli/measure/report.h"

#include "cli/json.h"
#include "cli/measure/files.h"
#include "cli/message.h"
#include "dsp/base/path.h"
#include "picture/plot.h"

#include <math.h>
#include <string.h>

#define LEAST_CLEAN_DB 50.0
#define MOST_CLEAN_DISTORTION 0.05

typedef struct {
    char text[400];
} Words;

static Words name_of(const CliMeasurement* measurement, uint32_t index)
{
    const BfPath path = measurement->measured->response->paths[index];
    Words name;
    if (measurement->inputs) {
        snprintf(name.text, sizeof name.text, "%s to %s", measurement->inputs[path.input],
                 measurement->outputs[path.output]);
    } else {
        snprintf(name.text, sizeof name.text, "input %u to output %u", path.input + 1,
                 path.output + 1);
    }
    return name;
}

static Words figures_of(const BfPathFacts* facts, uint32_t rate)
{
    Words words = {"nothing above the noise"};
    char distortion[40] = "";
    char decay[40] = "";
    if (!isnan(facts->distortion)) {
        snprintf(distortion, sizeof distortion, ", distortion %.2f%%", 100 * facts->distortion);
    }
    if (!isnan(facts->decay_seconds)) {
        snprintf(decay, sizeof decay, ", decay time %.3f s", facts->decay_seconds);
    }
    if (facts->is_heard) {
        snprintf(words.text, sizeof words.text,
                 "delay %.2f ms (%lld frame%s), peak %.0f dB over the noise%s%s",
                 1000.0 * (double)facts->delay / rate, (long long)facts->delay,
                 bf_plural((size_t)facts->delay), facts->peak_over_noise_db, distortion, decay);
    }
    return words;
}

static const char* layout_of(const BfResponse* response)
{
    return cli_needs_packing(response->inputs, response->outputs) ? "packed"
           : response->outputs == 1                               ? "parallel"
           : response->inputs == 1                                ? "split"
                                                                  : "true-stereo";
}

void cli_warn_of_measurement(const CliMeasurement* measurement)
{
    const BfCapture* measured = measurement->measured;
    double best_db = 0;
    for (uint32_t p = 0; p < measured->response->path_count; ++p) {
        const BfPathFacts* facts = &measured->paths[p];
        best_db = fmax(best_db, facts->peak_over_noise_db);
        if (facts->is_cut_off) {
            cli_warn("%s: the tail still sounds at the end; measure with a longer --tail",
                     name_of(measurement, p).text);
        }
        if (facts->distortion > MOST_CLEAN_DISTORTION) {
            cli_warn("%s: it distorts by %.0f%%, which no filter can copy; try a lower --level",
                     name_of(measurement, p).text, 100 * facts->distortion);
        }
    }
    if (best_db < LEAST_CLEAN_DB) {
        cli_warn("the peak is only %.0f dB over the noise; give --repeat, a lone driver's "
                 "--range, or a higher --level",
                 best_db);
    }
    if (measured->early) {
        cli_warn("sound came before time zero, so every delay is %u frames longer",
                 measured->early);
    }
    if (measured->has_more_sweeps) {
        cli_warn("the recording holds more sweeps than were expected, and only the loudest count; "
                 "give the options or the file that was played");
    }
    if (measurement->xruns) {
        cli_warn("the server had %u xrun%s, of which the sweeps show no trace", measurement->xruns,
                 bf_plural(measurement->xruns));
    }
}

void cli_print_measurement(const CliMeasurement* measurement)
{
    const BfCapture* measured = measurement->measured;
    const BfResponse* response = measured->response;
    cli_line(stdout, "%s: %u path%s of %u taps at %u Hz, layout %s", measurement->path,
             response->path_count, bf_plural(response->path_count), bf_response_length(response),
             response->rate, layout_of(response));
    for (uint32_t p = 0; p < response->path_count; ++p) {
        cli_line(stdout, "  %s: %s", name_of(measurement, p).text,
                 figures_of(&measured->paths[p], response->rate).text);
    }
    cli_line(stdout, "The recording peaks at %.1f dBFS.", 20 * log10((double)measurement->peak));
    if (!isnan(measurement->assumed_db)) {
        cli_line(stdout, "The gain assumes a sweep that was written at %g dBFS.",
                 measurement->assumed_db);
    }
    if (measured->zero == BF_ZERO_BY_LATENCY) {
        cli_line(stdout,
                 "Delays leave out the loop's latency, which the server gives as %u frames.",
                 measurement->latency);
        return;
    }
    cli_line(stdout, "Delays count from %s.",
             measured->zero == BF_ZERO_BY_REFERENCE ? "the reference"
                                                    : "just before the first sound");
    if (fabs(measured->drift_ppm) > 0) {
        cli_line(stdout, "The recorder's clock is off by %+.1f ppm, which has been made up for.",
                 measured->drift_ppm);
    } else if (isnan(measured->drift_ppm) && !measurement->inputs) {
        cli_line(stdout, "No chirps were found, so a drift of the clocks is unknown. It would blur "
                         "the impulse, and keep its levels.");
    }
}

void cli_print_measurement_as_json(const CliMeasurement* measurement)
{
    static const char* const zeros[] = {"first sound", "latency", "reference"};
    const BfCapture* measured = measurement->measured;
    const BfResponse* response = measured->response;
    CliJson json = {.stream = stdout};
    cli_json_begin_object(&json, NULL);
    cli_json_string(&json, "file", measurement->path);
    cli_json_count(&json, "rate", response->rate);
    cli_json_count(&json, "inputs", response->inputs);
    cli_json_count(&json, "outputs", response->outputs);
    cli_json_count(&json, "taps", bf_response_length(response));
    cli_json_string(&json, "layout", layout_of(response));
    cli_json_count(&json, "repeats", measured->repeats);
    cli_json_number(&json, "recording_peak_dbfs", 20 * log10((double)measurement->peak));
    cli_json_string(&json, "time_zero", zeros[measured->zero]);
    cli_json_count(&json, "loop_latency_frames", measurement->latency);
    cli_json_number(&json, "drift_ppm", measured->drift_ppm);
    cli_json_begin_array(&json, "paths");
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfPathFacts* facts = &measured->paths[p];
        const double delay = facts->is_heard ? (double)facts->delay : NAN;
        cli_json_begin_object(&json, NULL);
        cli_json_count(&json, "input", response->paths[p].input + 1);
        cli_json_count(&json, "output", response->paths[p].output + 1);
        cli_json_number(&json, "delay_frames", delay);
        cli_json_number(&json, "delay_ms", 1000 * delay / response->rate);
        cli_json_number(&json, "peak_over_noise_db", facts->peak_over_noise_db);
        cli_json_number(&json, "distortion_percent", 100 * facts->distortion);
        cli_json_number(&json, "decay_seconds", facts->decay_seconds);
        cli_json_bool(&json, "is_cut_off", facts->is_cut_off);
        cli_json_end_object(&json);
    }
    cli_json_end_array(&json);
    cli_json_end_object(&json);
}

BfStatus cli_plot_measurement(const CliMeasurement* measurement, const char* path, BfError* error)
{
    const BfResponse* response = measurement->measured->response;
    BfChart charts[BF_MOST_CHARTS];
    uint32_t count = 0;
    for (; count < response->path_count && count < BF_MOST_CHARTS; ++count) {
        const BfPathFacts* facts = &measurement->measured->paths[count];
        BfChart* chart = &charts[count];
        *chart = (BfChart){.span_db = 108,
                           {{"response", &facts->response},
                            {"harmonics", &facts->harmonics},
                            {"noise", &facts->noise}}};
        snprintf(chart->title, sizeof chart->title, "INPUT %u TO OUTPUT %u",
                 response->paths[count].input + 1, response->paths[count].output + 1);
        snprintf(chart->caption, sizeof chart->caption, "%s",
                 figures_of(facts, response->rate).text);
    }
    return bf_plot_write(path, bf_base_name(measurement->path), response, charts, count, error);
}
