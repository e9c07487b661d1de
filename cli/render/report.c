#include "cli/render/report.h"

#include "cli/audio/target.h"
#include "cli/command.h"
#include "cli/message.h"

#include <inttypes.h>
#include <string.h>

static CliJson begin_json(const CliReport* report, const CliJob* job, const char* failure)
{
    const bool is_taken = job->output && cli_is_standard_output(job->output);
    CliJson json = {.stream = is_taken ? stderr : stdout};
    cli_json_begin_object(&json, NULL);
    cli_json_string(&json, "input", job->input);
    cli_json_string(&json, "output", job->output);
    cli_json_string(&json, "error", failure);
    if (report->list_name) {
        cli_json_count(&json, "line", job->number);
    }
    return json;
}

static bool is_about(const char* message, const char* path)
{
    const size_t length = path ? strlen(path) : 0;
    return length && strncmp(message, path, length) == 0 && message[length] == ':';
}

static void report_failure(CliReport* report, const CliTrack* track)
{
    const CliRenderOptions* options = report->options;
    const CliJob* job = &track->job;
    BfError error = job->error;
    if ((options->list || options->folder) && job->input && job->input[0] &&
        !is_about(error.message, job->input) && !is_about(error.message, job->output)) {
        bf_error_set(&error, "%s: %s", job->input, error.message);
    }
    if (options->pass.json) {
        CliJson json = begin_json(report, job, error.message);
        cli_json_end_object(&json);
    }
    if (report->list_name) {
        bf_error_set(&error, "%s: line %" PRIu64 ": %s", report->list_name, job->number,
                     error.message);
    }
    report->exit_status = cli_exit_status(job->status, &error);
    report->must_stop |= track->must_stop;
    ++report->failed;
}

static const char* output_name(const CliTrack* track)
{
    return strcmp(track->job.output, "-") == 0 ? "standard output" : track->job.output;
}

static void warn(const CliReport* report, const CliTrack* track)
{
    cli_pass_warn(&track->facts, &track->input);
    if (track->clipped) {
        cli_warn("%s: %" PRIu64 " sample%s clipped, with a peak of %+.2f dBFS; %s, or write floats",
                 output_name(track), track->clipped, bf_plural(track->clipped),
                 cli_decibels(track->peak),
                 report->options->keeps_loudness ? "set a --ceiling" : "lower --wet and --dry");
    }
    if (track->limited) {
        cli_warn("%s: the ceiling held down %" PRIu64 " frame%s", output_name(track),
                 track->limited, bf_plural(track->limited));
    }
    if (track->is_mislabelled) {
        cli_warn("%s: Ogg gives %u channels fixed speakers, which these are not; .wav and .flac "
                 "can say so",
                 output_name(track), track->facts.outputs);
    }
}

static void report_success(const CliReport* report, const CliTrack* track)
{
    const CliRenderOptions* options = report->options;
    const double length = (double)track->frames / track->input.rate;
    const double speed = length / track->seconds;
    warn(report, track);
    if (options->pass.json) {
        CliJson json = begin_json(report, &track->job, NULL);
        cli_pass_describe(&track->facts, &track->input, &json);
        cli_json_count(&json, "frames", track->frames);
        cli_json_string(&json, "format", track->format.name);
        cli_json_number(&json, "peak_db", cli_decibels(track->peak));
        cli_json_count(&json, "clipped_samples", track->clipped);
        cli_json_count(&json, "limited_frames", track->limited);
        cli_json_number(&json, "wall_seconds", track->seconds);
        cli_json_number(&json, "speed", speed);
        if (options->keeps_loudness) {
            cli_json_number(&json, "loudness_gain_db", track->gain_db);
        }
        cli_json_end_object(&json);
    } else if (!options->pass.quiet) {
        char gain[sizeof ", gain +1000.0 dB"] = "";
        if (options->keeps_loudness) {
            snprintf(gain, sizeof gain, ", gain %+.1f dB", track->gain_db);
        }
        cli_line(stderr, "%s: %.1f s on %s, %.*fx real time%s, peak %+.1f dBFS", output_name(track),
                 length, track->facts.engine.device, speed < 10 ? 2 : 0, speed, gain,
                 cli_decibels(track->peak));
    }
}

void cli_report_track(CliReport* report, const CliTrack* track)
{
    cli_clear_status();
    ++report->files;
    if (track->job.status != BF_OK) {
        // Which files had begun beside the one that stops the run is a matter of chance.
        if (!report->must_stop) {
            report_failure(report, track);
        }
    } else if (track->is_written) {
        ++report->written;
        report_success(report, track);
    } else if (track->is_skipped) {
        ++report->skipped;
        if (report->options->pass.json) {
            CliJson json = begin_json(report, &track->job, NULL);
            cli_json_bool(&json, "skipped", true);
            cli_json_end_object(&json);
        }
    }
}

int cli_report_end(const CliReport* report)
{
    const CliRenderOptions* options = report->options;
    if (report->skipped && !options->pass.quiet && !options->pass.json) {
        cli_say("skipped %" PRIu64 " output%s that %s already there", report->skipped,
                bf_plural(report->skipped), report->skipped == 1 ? "was" : "were");
    }
    if (!report->failed || report->must_stop || (report->files == 1 && !options->list)) {
        return report->exit_status;
    }
    if (options->is_gapless) {
        cli_say("a gapless batch stops at a failure: %" PRIu64 " of %" PRIu64 " files were written",
                report->written, report->files);
    } else {
        cli_say("%" PRIu64 " of %" PRIu64 " files failed", report->failed, report->files);
    }
    return CLI_FAILED;
}
