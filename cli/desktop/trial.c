#include "cli/desktop/trial.h"

#include "cli/desktop/wiring.h"
#include "cli/jack/gate.h"
#include "cli/jack/memory.h"

#include <stdlib.h>
#include <string.h>

#define MOST_ADDED 8 // words that go before the user's

BfStatus cli_desktop_read_settings(CliJackSettings* settings, CliArguments options, BfError* error)
{
    char** words = calloc(options.count + 1, sizeof *words);
    if (!words) {
        return BF_FAIL_MEMORY(error);
    }
    memcpy(words, options.words, options.count * sizeof *words);
    memset(settings, 0, sizeof *settings);
    const BfStatus status =
        cli_jack_read_settings(settings, (CliArguments){words, options.count}, error);
    free(words);
    double* ceiling = &settings->filter.values.of[BINFOLD_PARAM_CEILING];
    *ceiling = isfinite(*ceiling) ? fmin(*ceiling, 0) : 0;
    settings->reconnect = true;
    settings->server = "";
    return status;
}

// Of two that say the same, the later counts.
static void put_first(CliTrial* trial, char* option, char* value)
{
    CliArguments* options = &trial->setup.options;
    *--options->words = value;
    *--options->words = option;
    options->count += 2;
}

static BfStatus read_filter(CliTrial* trial, BfError* error)
{
    binfold_filter_unref(trial->filter);
    trial->filter = NULL;
    BF_TRY(cli_desktop_read_settings(&trial->settings, trial->setup.options, error));
    BinfoldRequest request = cli_filter_request(&trial->settings.filter);
    request.rate = trial->setup.rate;
    request.head_turns = true;
    BF_TRY(binfold_filter_load(&request, &trial->filter, error));
    return binfold_filter_shape(&trial->filter, request.values, error);
}

// Where a first reading shows that an option is wanted, gives it and reads again.
static BfStatus complete_options(CliTrial* trial, BfError* error)
{
    static char words[][16] = {"--ir-gain", "--second-gain", "0", "--ir-rate", "--inputs", "8"};
    const CliFilter* filter = &trial->settings.filter;
    const BinfoldFilterInfo* info = binfold_filter_info(trial->filter);
    const size_t count = trial->setup.options.count;
    if (trial->is_migration) {
        put_first(trial, words[0], words[2]);
        if (cli_filter_step(filter, BINFOLD_STEP_SECOND)) {
            put_first(trial, words[1], words[2]);
        }
        if (cli_jack_lacks_rate(info)) {
            snprintf(trial->rate, sizeof trial->rate, "%u", trial->setup.rate);
            put_first(trial, words[3], trial->rate);
        }
    } else if (cli_jack_lacks_rate(info)) {
        return BF_FAIL(error, BF_BAD_FILE, CLI_JACK_LACKS_RATE,
                       cli_filter_name(filter, "the filter"));
    } else if (info->is_for_7_1 && !filter->inputs) {
        put_first(trial, words[4], words[5]);
    }
    return trial->setup.options.count == count ? BF_OK : read_filter(trial, error);
}

BfStatus cli_trial_read(CliTrial* trial, BfError* error)
{
    CliSetup* setup = &trial->setup;
    if (!(trial->words = calloc(MOST_ADDED + trial->given.count, sizeof *trial->words))) {
        return BF_FAIL_MEMORY(error);
    }
    setup->options = (CliArguments){trial->words + MOST_ADDED, trial->given.count};
    memcpy(setup->options.words, trial->given.words, trial->given.count * sizeof *trial->words);
    BF_TRY(read_filter(trial, error));
    if (trial->settings.connect_in.count && !trial->is_migration) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "--connect-in: the inputs are the desktop's sound");
    }
    BF_TRY(complete_options(trial, error));
    const BinfoldFilterInfo* info = binfold_filter_info(trial->filter);
    setup->inputs = info->inputs;
    setup->follows_rate = info->follows_rate;
    if (info->inputs > 8 || (info->inputs > 1 && info->inputs % 2)) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "the filter has %u inputs, and a desktop plays 1, 2, 4, 6 or 8 channels",
                       info->inputs);
    }
    return BF_OK;
}

static BfStatus wire_output(CliTrial* trial, const CliObject* card, uint32_t output,
                            CliJackTarget target, BfError* error)
{
    char** wire = &trial->wires[output];
    if (target.name && cli_wire_to(card, target, wire, error) != BF_OK) {
        *wire = NULL;
        if (trial->is_crossover || !trial->is_migration) {
            return BF_FAIL(error, BF_BAD_FILE, "output %u of the filter's %u has nowhere to go: %s",
                           output + 1, binfold_filter_info(trial->filter)->outputs, error->message);
        }
    }
    if (*wire && strncmp(*wire, CLI_FIRST_SINK, strlen(CLI_FIRST_SINK)) == 0) {
        return BF_FAIL(error, BF_BAD_FILE, "output %u would go back into binfold's own sink",
                       output + 1);
    }
    for (uint32_t o = 0; *wire && o < output; ++o) {
        if (trial->wires[o] && strcmp(trial->wires[o], *wire) == 0) {
            return BF_FAIL(error, BF_BAD_FILE, "outputs %u and %u both go to %s", o + 1, output + 1,
                           *wire);
        }
    }
    return BF_OK;
}

static BfStatus wire_outputs(CliTrial* trial, const CliObject* card, BfError* error)
{
    const BinfoldFilterInfo* info = binfold_filter_info(trial->filter);
    CliJackTarget targets[BF_MAX_CHANNELS] = {0};
    trial->settings.card = cli_title_of(card);
    BfStatus status = cli_jack_choose_targets(&trial->settings, true, info, targets, error);
    for (uint32_t o = 0; o < info->outputs; ++o) {
        status = status != BF_OK ? status : wire_output(trial, card, o, targets[o], error);
        free(targets[o].name);
    }
    return status;
}

static BfStatus hold_to_guard(CliTrial* trial, CliJackDesk* desk, BfError* error)
{
    const BinfoldFilterInfo* info = binfold_filter_info(trial->filter);
    const CliSetupName name = cli_setup_client(&trial->setup);
    const CliJackOwner owner = {"",
                                trial->settings.name ? trial->settings.name
                                : info->client_name  ? info->client_name
                                                     : name.text,
                                trial->wires};
    desk->outputs = info->outputs;
    desk->is_desktop = true;
    desk->knobs.values = trial->settings.filter.values;
    BF_TRY(cli_jack_recall(desk, &owner, trial->settings.is_full_range, error));
    trial->is_crossover |=
        !trial->settings.is_full_range && cli_jack_drivers_behind(trial->wires, info->outputs);
    return cli_jack_desk_check(desk, desk->playing, error);
}

BfStatus cli_trial_wire(CliTrial* trial, const CliObject* card, BfError* error)
{
    static CliJackDesk desk;
    const uint32_t outputs = binfold_filter_info(trial->filter)->outputs;
    BF_TRY(trial->settings.is_full_range
               ? BF_OK
               : binfold_filter_bands(trial->filter, desk.playing, error));
    trial->is_crossover = cli_jack_is_split(desk.playing, outputs);
    BF_TRY(wire_outputs(trial, card, error));
    BF_TRY(hold_to_guard(trial, &desk, error));
    for (uint32_t o = 0; o < outputs; ++o) {
        if (!trial->wires[o] && !(trial->wires[o] = strdup(""))) {
            return BF_FAIL_MEMORY(error);
        }
    }
    trial->setup.wires = (CliArguments){trial->wires, outputs};
    return BF_OK;
}

void cli_trial_free(CliTrial* trial)
{
    binfold_filter_unref(trial->filter);
    free(trial->words);
    for (size_t o = 0; o < BF_MAX_CHANNELS; ++o) {
        free(trial->wires[o]);
    }
}
