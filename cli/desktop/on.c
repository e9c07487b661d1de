#include "cli/desktop/commands.h"
#include "cli/desktop/fence.h"
#include "cli/desktop/sinks.h"
#include "cli/desktop/system.h"
#include "cli/desktop/trial.h"
#include "cli/desktop/wiring.h"
#include "cli/message.h"
#include "dsp/base/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STARTING_PATIENCE (20 * BF_SECOND) // beyond ten times what the trial took

typedef struct {
    CliGraph graph;
    CliSetups setups;
    CliBefore before;
    CliTrial trial;
    CliNodeName card;
    char title[512];
    char sink[32];
    char stamp[48];
    char folder[PATH_MAX];
} Work;

static Work work;

// All that follows is under the graph's lock.

// The one that --card names, or else the one in use.
static const CliObject* find_card(void)
{
    const CliNodeName output = cli_output_in(&work.graph, CLI_DEFAULT_SINK);
    const CliSetup* setup = cli_setup_for(&work.setups, output.text);
    const CliObject* card = cli_node_named(&work.graph, setup ? setup->card : output.text);
    if (work.trial.settings.card) {
        return cli_node_titled(&work.graph, work.trial.settings.card, card);
    }
    // A set-up of release 0.1 that has not been migrated has only this.
    return !setup && strcmp(output.text, CLI_FIRST_SINK) == 0
               ? cli_node_titled(&work.graph, work.before.card, NULL)
               : card;
}

static BfStatus name_setup(const CliObject* card, BfError* error)
{
    CliSetup* setup = &work.trial.setup;
    snprintf(work.card.text, sizeof work.card.text, "%s", cli_text_of(card, PW_KEY_NODE_NAME));
    snprintf(work.title, sizeof work.title, "%s", cli_title_of(card));
    snprintf(work.stamp, sizeof work.stamp, "%d-%" PRIu64, (int)getpid(), bf_now());
    const CliSetup* old = cli_setup_for(&work.setups, work.card.text);
    if (!old && work.setups.count == CLI_MOST_SETUPS) {
        return BF_FAIL(error, BF_OVER_LIMIT, "%d cards have filters already", CLI_MOST_SETUPS);
    }
    snprintf(work.sink, sizeof work.sink, CLI_FIRST_SINK "-%zu", work.setups.count + 1);
    setup->sink = old ? old->sink : work.setups.count ? work.sink : CLI_FIRST_SINK;
    setup->card = work.card.text;
    setup->title = work.title;
    setup->stamp = work.stamp;
    setup->folder = getcwd(work.folder, sizeof work.folder) ? work.folder : "/";
    return BF_OK;
}

static void note_before(void)
{
    CliBefore* before = &work.before;
    const CliGraph* graph = &work.graph;
    if (!before->is_stored) {
        snprintf(before->card, sizeof before->card, "%s", work.title);
        snprintf(before->chosen, sizeof before->chosen, "%s",
                 cli_graph_entry(graph, "default", PW_ID_CORE, CLI_CHOSEN_SINK));
        snprintf(before->rates, sizeof before->rates, "%s",
                 cli_graph_entry(graph, "settings", PW_ID_CORE, CLI_ALLOWED_RATES));
    }
}

// From here on things change.
static BfStatus store(BfError* error)
{
    const CliSetup* setup = &work.trial.setup;
    CliSetup* old = cli_setup_for(&work.setups, setup->card);
    *(old ? old : &work.setups.all[work.setups.count++]) = *setup;
    note_before();
    BF_TRY(cli_before_write(&work.before, error));
    cli_raise_fences(&work.graph, &setup, work.trial.is_crossover);
    BF_TRY(cli_make_sinks(&work.graph, &work.setups, &work.before, error));
    BF_TRY(cli_setups_write(&work.setups, error));
    return cli_write_launcher(error);
}

static BfStatus try_filter(BfError* error)
{
    const uint64_t rate =
        strtoull(cli_graph_entry(&work.graph, "settings", PW_ID_CORE, "clock.rate"), NULL, 10);
    work.trial.setup.rate = rate >= BF_MIN_RATE && rate <= BF_MAX_RATE ? (uint32_t)rate : 48000;
    cli_graph_unlock(&work.graph);
    const BfStatus status = cli_trial_read(&work.trial, error);
    cli_graph_lock(&work.graph);
    return status;
}

static BfStatus set_up(const CliObject* card, BfError* error)
{
    BF_TRY(name_setup(card, error));
    BF_TRY(cli_trial_wire(&work.trial, card, error));
    return store(error);
}

static BfStatus await_sound(uint64_t patience, BfError* error)
{
    const CliSetup* setup = &work.trial.setup;
    const uint64_t end = bf_now() + patience;
    while (cli_desktop_check(&work.graph, setup, error) != BF_OK) {
        if (bf_now() > end || cli_failure_read(setup, error)) {
            return BF_FAIL(error, BF_SYSTEM_FAILED,
                           "the desktop is silent: %s; `binfold-desktop off` undoes it",
                           error->message);
        }
        cli_graph_pause(&work.graph);
    }
    return BF_OK;
}

static BfStatus turn_on(BfError* error)
{
    CliGraph* graph = &work.graph;
    if (!cli_graph_find(graph, CLI_METADATA, PW_KEY_METADATA_NAME, "default")) {
        return BF_FAIL(
            error, BF_SYSTEM_FAILED,
            "WirePlumber is not running; on Debian, install wireplumber and log in again");
    }
    const uint64_t began = bf_now();
    BF_TRY(try_filter(error));
    const uint64_t patience = STARTING_PATIENCE + 10 * (bf_now() - began);
    const CliObject* card = find_card();
    if (!card) {
        return work.trial.settings.card
                   ? BF_FAIL(error, BF_BAD_FILE, "no card, or more than one, is called '%s'",
                             work.trial.settings.card)
                   : BF_FAIL(error, BF_BAD_FILE,
                             "the desktop's output is not there; choose one in its sound settings");
    }
    BF_TRY(set_up(card, error));
    cli_choose_output(graph, work.trial.setup.sink);
    cli_graph_settle(graph);
    card = cli_node_named(graph, work.card.text);
    if (card && card->is_muted) {
        cli_line(stdout, "The card itself is muted. Unmute it with `wpctl set-mute %u 0`.",
                 card->id);
    }
    const bool is_running = cli_graph_find(graph, CLI_CLIENT, CLI_DESKTOP_ROLE, CLI_SERVICE_ROLE);
    if (cli_has_systemd()) {
        BF_TRY(cli_enable_unit(!is_running, error));
    } else if (!is_running) {
        cli_line(stdout, "There is no systemd, so the desktop is silent until you run %s",
                 cli_launcher_path().text);
        cli_line(stdout, "Have your session run it at each login.");
        return BF_OK;
    }
    BF_TRY(await_sound(patience, error));
    cli_line(stdout, "Sound for %s now goes through binfold. `binfold-desktop off` undoes it.",
             work.title);
    return BF_OK;
}

// It waits for the card, which may be anywhere at a login. The desktop's choice stays as it is.
static BfStatus migrate(BfError* error)
{
    BF_TRY(try_filter(error));
    for (bool has_said = false; !work.graph.is_dead; has_said = true) {
        const CliObject* card = find_card();
        if (card) {
            // Its ports come one by one.
            cli_graph_settle(&work.graph);
            return (card = find_card()) ? set_up(card, error)
                                        : BF_FAIL(error, BF_BAD_FILE, "the card has gone");
        }
        if (!has_said) {
            cli_warn("waiting for the one card that is called '%s'", work.trial.settings.card);
        }
        cli_graph_pause(&work.graph);
    }
    return BF_FAIL(error, BF_SYSTEM_FAILED, "PipeWire has stopped");
}

static BfStatus run(BfStatus (*command)(BfError*), CliArguments arguments, BfError* error)
{
    work.trial.given = arguments;
    cli_before_read(&work.before);
    BfStatus status = cli_setups_read(&work.setups, error);
    status = status != BF_OK ? status : cli_graph_open(&work.graph, "command", error);
    if (status == BF_OK) {
        cli_graph_lock(&work.graph);
        status = command(error);
        cli_graph_settle(&work.graph);
        cli_graph_unlock(&work.graph);
    }
    cli_graph_close(&work.graph);
    cli_trial_free(&work.trial);
    cli_setups_free(&work.setups);
    return status;
}

BfStatus cli_desktop_on(CliArguments arguments, BfError* error)
{
    return run(turn_on, arguments, error);
}

BfStatus cli_desktop_migrate(CliArguments arguments, BfError* error)
{
    work.trial.is_migration = true;
    return run(migrate, arguments, error);
}
