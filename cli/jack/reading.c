#include "cli/jack/reading.h"

#include "cli/message.h"
#include "dsp/design/taps.h"
#include "dsp/filter/headroom.h"

#include <stdlib.h>

BfStatus cli_jack_read(const CliJackSession* session, CliJackSource* source, uint32_t rate,
                       BfLoaded** loaded, BfError* error)
{
    const uint32_t inputs = session->desk.inputs;
    const uint32_t outputs = session->desk.outputs;
    BfLoadRequest request = cli_filter_request(cli_jack_source_filter(source));
    request.rate = rate;
    request.head_turns = true;
    request.inputs = inputs ? inputs : request.inputs;
    const BfStatus status =
        session->settings.watch
            ? cli_jack_watch_load(cli_jack_source_watch(source), request, loaded, error)
            : bf_load(&request, loaded, error);
    if (status != BF_OK || !outputs) {
        return status;
    }
    const BfResponse* response = (*loaded)->response;
    if (response->inputs == inputs && response->outputs == outputs) {
        return BF_OK;
    }
    bf_error_set(error, "%s is %u in, %u out, but the ports are %u in, %u out until a restart",
                 cli_jack_source_name(source), response->inputs, response->outputs, inputs,
                 outputs);
    bf_loaded_free(*loaded);
    *loaded = NULL;
    return BF_BAD_FILE;
}

// The loader's warning of a loud filter is about the taps as they were.
static void drop_notes_on_level(BfLoaded* loaded)
{
    size_t kept = 0;
    for (size_t n = 0; n < loaded->note_count; ++n) {
        if (loaded->notes[n].remedy == BF_REMEDY_LEVEL) {
            free(loaded->notes[n].text);
        } else {
            loaded->notes[kept++] = loaded->notes[n];
        }
    }
    loaded->note_count = kept;
}

// One gain for all outputs, so that their balance holds.
static BfStatus take_headroom(BfLoaded* loaded, double* decibels, BfError* error)
{
    BfHeadroom needs[BF_MAX_CHANNELS];
    const BfStatus status = bf_response_headroom(loaded->response, needs, error);
    for (uint32_t o = 0; status == BF_OK && o < loaded->response->outputs; ++o) {
        *decibels = fmax(*decibels, needs[o].tone_db);
    }
    if (*decibels > 0) {
        bf_scale_filters(loaded->response, cli_gain(-*decibels));
        drop_notes_on_level(loaded);
    }
    return status;
}

BfStatus cli_jack_examine(const CliJackSettings* settings, BfLoaded* loaded, CliJackFacts* facts,
                          BfError* error)
{
    const BfResponse* response = loaded->response;
    *facts = (CliJackFacts){.rate = response->rate,
                            .taps = bf_response_length(response),
                            .turns = response->is_routed || response->harmonics};
    const BfStatus status =
        settings->headroom ? take_headroom(loaded, &facts->headroom_db, error) : BF_OK;
    if (status != BF_OK) {
        return status;
    }
    cli_say_notes(loaded, settings->quiet);
    if (settings->osc && !facts->turns) {
        cli_warn("--osc has no effect on a filter that does not begin with a set of directions");
    }
    if (facts->headroom_db >= 0.05 && !settings->quiet) {
        cli_say("the filter is lowered by the %.1f dB of headroom that it needs",
                facts->headroom_db);
    }
    return settings->is_full_range ? BF_OK : cli_jack_measure_bands(response, &facts->bands, error);
}
