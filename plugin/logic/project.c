#include "plugin/logic/project.h"

#include "plugin/logic/settings.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct BfProject {
    BfExchange report_exchange;
    BfExchange picture_exchange;
    Binfold* convolver;
    atomic_bool is_watched;
    pthread_mutex_t log_lock;
    BfSetup setup; // its log is null once the host has gone

    // Under binfold_lock(), as is the far end of each exchange.
    BfProjectFiles files;
    BfError refusal;
    BfOrigin* choices[BF_FILE_COUNT]; // while they are being tried
    BfFileFindings newest;
    bool has_chosen;        // a message or a state has, so the port for presets is ignored
    bool has_failed_choice; // in this round
    BinfoldFilter* source;  // these two as last reported and drawn, for their identity
    BinfoldFilter* drawn;
    bool has_picture; // of `drawn`
    BfReport report;

    BfRequests requests;
    BfReport reports[BF_EXCHANGE_SLOTS];
    BfPicture pictures[BF_EXCHANGE_SLOTS];
};

// Text from a file must not steer the terminal that the host logs to.
static void tell_host(BfProject* project, BfLogLevel level, const char* text)
{
    char line[2 * sizeof(BfError)];
    snprintf(line, sizeof line, "%s", text);
    for (char* c = line; *c; ++c) {
        if ((unsigned char)*c < ' ' || *c == '\x7f') {
            *c = '?';
        }
    }
    pthread_mutex_lock(&project->log_lock);
    if (project->setup.log) {
        project->setup.log(project->setup.log_context, level, line);
    }
    pthread_mutex_unlock(&project->log_lock);
}

// With null, the last change has worked. A control that is dragged through values that fail is
// logged once.
static void conclude(BfProject* project, const BfError* error, bool is_moving)
{
    const BfFailure failure = error ? bf_failure_of(error, &project->newest) : (BfFailure){0};
    if (error && (!is_moving || project->files.failure.culprit != failure.culprit)) {
        tell_host(project, BF_LOG_ERROR, error->message);
    }
    project->files.failure = failure;
    project->newest.missing[0] = '\0';
}

// Each file's choice, or else its origin. Returns true if there is a choice.
static bool origins_in_play(BfProject* project, BfOrigin** origins)
{
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        origins[role] =
            project->choices[role] ? project->choices[role] : &project->files.origins[role];
    }
    return project->choices[BF_FILE_FIRST] || project->choices[BF_FILE_SECOND];
}

// Every change goes this way, so that no file plays with another's gain. Without `values` the
// others stay as they are.
static BfStatus put(BfProject* project, BinfoldChange change, BfError* error)
{
    BinfoldValues values =
        change.values ? *change.values : binfold_slot(project->convolver, 0)->wanted;
    BfOrigin* origins[BF_FILE_COUNT];
    origins_in_play(project, origins);
    bf_give_gains(origins, &values);
    change.takes_gains_alone = !change.values;
    change.values = &values;
    return binfold_put(project->convolver, &change, error);
}

static BfStatus read_files(void* context, const BinfoldRequest* request, BinfoldFilter** filter,
                           BfError* error)
{
    BfProject* project = context;
    BfOrigin* origins[BF_FILE_COUNT];
    const bool has_choice = origins_in_play(project, origins);
    if (project->files.is_refused && !has_choice) {
        *error = project->refusal;
        return BF_BAD_FILE;
    }
    return bf_read_origins(origins, &project->setup, request->values, &project->newest, filter,
                           error);
}

static void keep(BinfoldFilter** kept, BinfoldFilter* filter)
{
    binfold_filter_ref(filter);
    binfold_filter_unref(*kept);
    *kept = filter;
}

static void publish(BfProject* project)
{
    const BinfoldSlot* slot = binfold_slot(project->convolver, 0);
    bf_take_kept(project->files.origins, slot->filter);
    if (slot->source != project->source) {
        keep(&project->source, slot->source);
        snprintf(project->files.set, BF_TEXT_SIZE, "%s", slot->source ? project->newest.set : "");
    }
    bf_report_update(&project->report, project->convolver, &project->setup, &project->files);
    bf_report_copy(&project->reports[project->report_exchange.writing], &project->report);
    bf_exchange_publish(&project->report_exchange);

    const bool is_watched = atomic_load(&project->is_watched);
    if (is_watched && (!project->has_picture || project->drawn != slot->filter)) {
        bf_picture_draw(&project->pictures[project->picture_exchange.writing], slot->filter);
        bf_exchange_publish(&project->picture_exchange);
    }
    project->has_picture = is_watched || (project->has_picture && project->drawn == slot->filter);
    keep(&project->drawn, slot->filter);
}

static void fall_silent(BfProject* project, const BinfoldValues* values, BinfoldHandOver hand_over)
{
    const BinfoldChange change = {sizeof change, .source = BINFOLD_SOURCE_NONE, .values = values,
                                  .hand_over = hand_over};
    BfError error;
    if (put(project, change, &error) != BF_OK) {
        conclude(project, &error, false);
    }
}

// A file that cannot be played is kept all the same if a project opens with it, or if it is the
// other file's fault and nothing plays: a project may have lost both.
static bool keeps_failed(const BfProject* project, BfFileRole role, bool is_opening)
{
    const BfFileRole other = role == BF_FILE_FIRST ? BF_FILE_SECOND : BF_FILE_FIRST;
    return (is_opening && !project->files.origins[role].file.path[0]) ||
           (!binfold_slot(project->convolver, 0)->source &&
            project->files.failure.culprit == bf_file_symbol(other));
}

static void try_choices(BfProject* project, bool is_opening)
{
    BfError error;
    const bool plays =
        put(project, (BinfoldChange){sizeof(BinfoldChange), .source = BINFOLD_SOURCE_READ},
            &error) == BF_OK;
    conclude(project, plays ? NULL : &error, false);
    BfReport* report = &project->report;
    const BfText asked = project->choices[BF_FILE_FIRST] ? BF_TEXT_IR : BF_TEXT_SECOND;
    bool is_taken = false;
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        if (project->choices[role] && (plays || keeps_failed(project, role, is_opening))) {
            bf_origin_move(&project->files.origins[role], project->choices[role]);
            is_taken = true;
        }
        project->choices[role] = NULL;
    }
    project->files.is_refused &= !is_taken;
    project->has_failed_choice = !is_taken;
    report->edits += is_taken;
    if (!is_taken) {
        // The host's file button shows what was chosen until it is told otherwise.
        ++report->revisions[asked];
        ++report->revisions[BF_TEXT_ERROR];
    } else if (!plays) {
        fall_silent(project, NULL, BINFOLD_AT_ONCE);
    }
    bf_take_kept(project->files.origins, binfold_slot(project->convolver, 0)->filter);
}

// The source knows what auto chose for it, so to choose again takes a new reading.
static void try_gain(BfProject* project, BfFileRole role, const BfFileSettings* asked)
{
    BfFileSettings* settings = &project->files.origins[role].settings;
    const BfFileSettings before = *settings;
    settings->gain_kind = asked->gain_kind;
    settings->gain_db = asked->gain_db;
    const bool plays = binfold_slot(project->convolver, 0)->source;
    const bool is_fixed = asked->gain_kind == BF_GAIN_FIXED;
    const BinfoldChange change = {sizeof change, .source = !plays     ? BINFOLD_SOURCE_NONE
                                                           : is_fixed ? BINFOLD_SOURCE_SAME
                                                                      : BINFOLD_SOURCE_READ};
    BfError error;
    const bool has_failed = put(project, change, &error) != BF_OK;
    *settings = has_failed ? before : *settings;
    project->report.edits += !has_failed;
    project->report.revisions[role == BF_FILE_FIRST ? BF_TEXT_IR : BF_TEXT_SECOND] += has_failed;
    if (plays) {
        conclude(project, has_failed ? &error : NULL, false);
    }
}

// Fills `chosen`, which is all zeros, and makes it a choice unless only the gain is new. A file
// that is chosen again keeps its settings.
static void take_choice(BfProject* project, BfFileRole role, const BfRequest* request,
                        BfOrigin* chosen)
{
    const BfOrigin* origin = &project->files.origins[role];
    memcpy(chosen->file.path, request->name, strlen(request->name) + 1);
    chosen->is_preset = request->is_preset;
    const bool is_same =
        bf_is_same_file(origin, chosen, !binfold_slot(project->convolver, 0)->source);
    const bool has_settings = request->has_settings && request->name[0];
    chosen->settings = has_settings ? request->settings
                       : is_same    ? origin->settings
                                    : (BfFileSettings){0};
    if (has_settings && bf_is_same_file(origin, chosen, false) &&
        chosen->settings.gain_kind == BF_GAIN_FIXED &&
        chosen->settings.rate == origin->settings.rate &&
        chosen->settings.joins_plainly == origin->settings.joins_plainly) {
        try_gain(project, role, &chosen->settings);
        return;
    }
    project->choices[role] = chosen;
    BfFileSettings* second = &project->files.origins[BF_FILE_SECOND].settings;
    if (role == BF_FILE_FIRST && !is_same && second->gain_kind == BF_GAIN_AUTO) {
        second->gain_kind = BF_GAIN_UNCHOSEN; // it follows the first's loudness
    }
}

static void take_requests(BfProject* project, const BinfoldEvent* event)
{
    BfRequests* requests = &project->requests;
    const BfRequest* built_in = bf_take_request(&requests->built_in, event->ticket);
    BfOrigin chosen[BF_FILE_COUNT] = {0};
    project->has_failed_choice = false;
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        const BfRequest* request = bf_take_request(&requests->files[role], event->ticket);
        project->has_chosen |= request && role == BF_FILE_FIRST;
        request = project->has_chosen || role != BF_FILE_FIRST ? request : built_in;
        if (request) {
            take_choice(project, role, request, &chosen[role]);
        }
    }
    if (project->choices[BF_FILE_FIRST] || project->choices[BF_FILE_SECOND]) {
        try_choices(project, event->is_opening);
    }
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        bf_origin_clear(&chosen[role]);
    }
}

static void on_event(void* context, const BinfoldEvent* event)
{
    BfProject* project = context;
    switch (event->kind) {
    case BINFOLD_EVENT_NOTE:
    case BINFOLD_EVENT_WARNING:
        tell_host(project, event->kind == BINFOLD_EVENT_NOTE ? BF_LOG_NOTE : BF_LOG_WARNING,
                  event->text);
        break;
    case BINFOLD_EVENT_BEGIN:
        take_requests(project, event);
        break;
    case BINFOLD_EVENT_APPLIED:
        // After a choice or a state that failed, that is what the user must hear of.
        if (!project->files.is_refused &&
            (!project->has_failed_choice || (event->error && event->is_opening))) {
            conclude(project, event->error, event->is_moving);
        }
        break;
    case BINFOLD_EVENT_END:
        publish(project);
        break;
    }
}

static void release(void* context)
{
    BfProject* project = context;
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        bf_origin_clear(&project->files.origins[role]);
    }
    binfold_filter_unref(project->source);
    binfold_filter_unref(project->drawn);
    pthread_mutex_destroy(&project->log_lock);
    free(project);
}

const BfProjectFiles* bf_project_lock(BfProject* project, bool finishes,
                                      const BinfoldValues** values)
{
    binfold_lock(project->convolver);
    if (finishes) {
        binfold_wait(project->convolver, NULL);
    }
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        bf_origin_update(&project->files.origins[role]);
    }
    const BinfoldSlot* slot = binfold_slot(project->convolver, 0);
    *values = slot->filter ? &slot->played : &slot->wanted;
    return &project->files;
}

static void play_files(BfProject* project, BinfoldChange change)
{
    BfError error;
    const bool plays = put(project, change, &error) == BF_OK;
    conclude(project, plays ? NULL : &error, false);
    if (!plays) {
        fall_silent(project, change.values, change.hand_over);
    }
}

void bf_project_restore(BfProject* project, const BfSavedState* state)
{
    BfOrigin* origins = project->files.origins;
    binfold_lock(project->convolver);
    bf_drop_requests(&project->requests); // the state is newer
    for (BfFileRole role = 0; state->origins && role < BF_FILE_COUNT; ++role) {
        bf_origin_move(&origins[role], &state->origins[role]);
    }
    project->has_chosen |= state->origins != NULL;
    project->files.is_refused = state->refusal;
    project->refusal = state->refusal ? *state->refusal : (BfError){0};
    if (state->version == 1) {
        bf_migrate_origins(origins, NULL, state->values);
    }
    play_files(project,
               (BinfoldChange){sizeof(BinfoldChange), .source = BINFOLD_SOURCE_READ,
                               .values = state->values,
                               .hand_over = state->is_live ? BINFOLD_SMOOTHLY : BINFOLD_AT_ONCE,
                               .is_as_heard = state->version > 1});
    BinfoldFilter* source = binfold_slot(project->convolver, 0)->source;
    if (state->version == 1 && source) {
        bf_migrate_origins(origins, source, state->values);
        play_files(project, (BinfoldChange){sizeof(BinfoldChange), .source = BINFOLD_SOURCE_SAME});
    }
    ++project->report.restores;
    project->report.restored_live = state->is_live;
    publish(project);
    binfold_unlock(project->convolver);
}

BfProject* bf_project_new(const BfSetup* setup)
{
    BfProject* project = calloc(1, sizeof *project);
    if (!project) {
        return NULL;
    }
    project->setup = *setup;
    pthread_mutex_init(&project->log_lock, NULL);
    bf_exchange_init(&project->report_exchange);
    bf_exchange_init(&project->picture_exchange);
    BinfoldConfig config = binfold_default_config();
    config.rate = setup->rate;
    config.inputs = setup->variant->inputs;
    config.outputs = setup->variant->outputs;
    config.block = setup->block;
    config.hooks = (BinfoldHooks){project, read_files, NULL, on_event, release};
    if (binfold_new(&config, &project->convolver, NULL) != BF_OK) {
        release(project);
        return NULL;
    }
    bf_requests_init(&project->requests, project->convolver);
    const BinfoldValues values = bf_initial_values(setup->variant);
    binfold_lock(project->convolver);
    binfold_set_host(project->convolver, 0, setup->audio_priority);
    play_files(project, (BinfoldChange){sizeof(BinfoldChange), .source = BINFOLD_SOURCE_READ,
                                        .values = &values, .hand_over = BINFOLD_AT_ONCE});
    publish(project);
    binfold_unlock(project->convolver);
    return project;
}

void bf_project_free(BfProject* project)
{
    pthread_mutex_lock(&project->log_lock);
    project->setup.log = NULL;
    pthread_mutex_unlock(&project->log_lock);
    binfold_free(project->convolver);
}

Binfold* bf_project_convolver(const BfProject* project)
{
    return project->convolver;
}

const BfExchange* bf_project_reports(const BfProject* project)
{
    return &project->report_exchange;
}

BfRequests* bf_project_requests(BfProject* project)
{
    return &project->requests;
}

void bf_project_set_watched(BfProject* project, bool is_watched)
{
    if (!atomic_exchange(&project->is_watched, is_watched) && is_watched) {
        binfold_wake(project->convolver);
    }
}

BF_WARM const BfReport* bf_project_take_report(BfProject* project)
{
    bf_exchange_take(&project->report_exchange);
    return &project->reports[project->report_exchange.reading];
}

const BfPicture* bf_project_take_picture(BfProject* project)
{
    const bool is_new = bf_exchange_take(&project->picture_exchange);
    return is_new ? &project->pictures[project->picture_exchange.reading] : NULL;
}
