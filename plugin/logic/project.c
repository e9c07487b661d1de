#include "plugin/logic/project.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The files that can be asked for: one for each BfFileRole, and one to inspect.
enum {
    INSPECTED = BF_FILE_COUNT,
    FILE_REQUESTS
};

typedef struct {
    BfExchange exchange;
    bool is_waiting; // the reader's slot has not been acted on
    struct {
        uint32_t ticket; // the controls that go with it have arrived by this one
        bool is_preset;
        char name[BF_TEXT_SIZE];
    } slots[BF_EXCHANGE_SLOTS];
} FileRequests;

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
    BfOrigin* choices[FILE_REQUESTS]; // while they are being tried
    BfFileFindings newest;
    bool has_failed_choice; // in this round
    BinfoldFilter* source;  // these two as last reported and drawn, for their identity
    BinfoldFilter* drawn;
    bool has_picture; // of `drawn`
    BfReport report;

    FileRequests requests[FILE_REQUESTS];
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

static BfStatus read_files(void* context, const BinfoldRequest* request, BinfoldFilter** filter,
                           BfError* error)
{
    BfProject* project = context;
    BfOrigin* origins[BF_FILE_COUNT];
    bool has_choice = false;
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        origins[role] =
            project->choices[role] ? project->choices[role] : &project->files.origins[role];
        has_choice |= project->choices[role] != NULL;
    }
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
    if (slot->source != project->source) {
        keep(&project->source, slot->source);
        const bool is_named = slot->source && project->files.origins[BF_FILE_FIRST].file.path[0];
        project->report.facts.character = is_named ? bf_picture_character(slot->source) : 0;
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
    const BinfoldChange change = {0, BINFOLD_SOURCE_NONE, NULL, values, hand_over};
    BfError error;
    if (binfold_put(project->convolver, &change, &error) != BF_OK) {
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
        binfold_put(project->convolver, &(BinfoldChange){.source = BINFOLD_SOURCE_READ}, &error) ==
        BF_OK;
    conclude(project, plays ? NULL : &error, false);
    BfReport* report = &project->report;
    bool is_taken = false;
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        if (project->choices[role] && (plays || keeps_failed(project, role, is_opening))) {
            bf_origin_move(&project->files.origins[role], project->choices[role]);
            is_taken = true;
        }
    }
    project->files.is_refused &= !is_taken;
    project->has_failed_choice = !is_taken;
    report->edits += is_taken;
    if (!is_taken) {
        // The host's file button shows what was chosen until it is told otherwise.
        ++report->revisions[project->choices[BF_FILE_FIRST] ? BF_TEXT_IR : BF_TEXT_SECOND];
        ++report->revisions[BF_TEXT_ERROR];
    } else if (!plays) {
        fall_silent(project, NULL, BINFOLD_AT_ONCE);
    }
}

// Fills `origin`, which is all zeros, and returns it if a request is due.
static BfOrigin* take_request(FileRequests* requests, uint32_t ticket, BfOrigin* origin)
{
    requests->is_waiting |= bf_exchange_take(&requests->exchange);
    const uint32_t slot = requests->exchange.reading;
    if (!requests->is_waiting || (int32_t)(requests->slots[slot].ticket - ticket) > 0) {
        return NULL;
    }
    requests->is_waiting = false;
    memcpy(origin->file.path, requests->slots[slot].name, BF_TEXT_SIZE);
    origin->is_preset = requests->slots[slot].is_preset && origin->file.path[0];
    return origin;
}

static void take_requests(BfProject* project, const BinfoldEvent* event)
{
    BfOrigin origins[FILE_REQUESTS] = {0};
    for (int file = 0; file < FILE_REQUESTS; ++file) {
        project->choices[file] =
            take_request(&project->requests[file], event->ticket, &origins[file]);
    }
    project->has_failed_choice = false;
    if (project->choices[BF_FILE_FIRST] || project->choices[BF_FILE_SECOND]) {
        try_choices(project, event->is_opening);
    }
    if (project->choices[INSPECTED]) {
        BfReport* report = &project->report;
        const char* path = origins[INSPECTED].file.path;
        report->facts.inspected =
            bf_inspect_file(path, &project->setup, &binfold_slot(project->convolver, 0)->wanted);
        memcpy(report->texts[BF_TEXT_INSPECT], path, BF_TEXT_SIZE);
        ++report->revisions[BF_TEXT_INSPECT];
    }
    for (int file = 0; file < FILE_REQUESTS; ++file) {
        project->choices[file] = NULL;
        bf_origin_clear(&origins[file]);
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
    *values = &binfold_slot(project->convolver, 0)->wanted;
    return &project->files;
}

static void play_files(BfProject* project, const BinfoldValues* values, BinfoldHandOver hand_over)
{
    const BinfoldChange change = {0, BINFOLD_SOURCE_READ, NULL, values, hand_over};
    BfError error;
    const bool plays = binfold_put(project->convolver, &change, &error) == BF_OK;
    conclude(project, plays ? NULL : &error, false);
    if (!plays) {
        fall_silent(project, values, hand_over);
    }
}

void bf_project_restore(BfProject* project, BfOrigin* origins, const BinfoldValues* values,
                        const BfError* refusal, bool is_live)
{
    binfold_lock(project->convolver);
    // The state is newer than any request that waits.
    for (BfFileRole role = 0; role < BF_FILE_COUNT; ++role) {
        bf_exchange_take(&project->requests[role].exchange);
        project->requests[role].is_waiting = false;
        if (origins) {
            bf_origin_move(&project->files.origins[role], &origins[role]);
        }
    }
    project->files.is_refused = refusal;
    project->refusal = refusal ? *refusal : (BfError){0};
    play_files(project, values, is_live ? BINFOLD_SMOOTHLY : BINFOLD_AT_ONCE);
    ++project->report.restores;
    project->report.restored_live = is_live;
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
    // Pages in what the audio thread will write; a plain memset() of fresh zeros is optimised out.
    explicit_bzero(project->requests, sizeof project->requests);
    for (int file = 0; file < FILE_REQUESTS; ++file) {
        bf_exchange_init(&project->requests[file].exchange);
    }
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
    const BinfoldValues values = bf_initial_values(setup->variant);
    binfold_lock(project->convolver);
    binfold_set_host(project->convolver, 0, setup->audio_priority);
    play_files(project, &values, BINFOLD_AT_ONCE);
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

void bf_project_choose(BfProject* project, BfText kind, const char* name)
{
    const int file = kind == BF_TEXT_IR || kind == BF_TEXT_PRESET ? BF_FILE_FIRST
                     : kind == BF_TEXT_SECOND                     ? BF_FILE_SECOND
                     : kind == BF_TEXT_INSPECT                    ? INSPECTED
                                                                  : FILE_REQUESTS;
    if (file < FILE_REQUESTS) {
        FileRequests* requests = &project->requests[file];
        const uint32_t slot = requests->exchange.writing;
        requests->slots[slot].ticket = binfold_call(project->convolver);
        requests->slots[slot].is_preset = kind == BF_TEXT_PRESET;
        memcpy(requests->slots[slot].name, name, strlen(name) + 1);
        bf_exchange_publish(&requests->exchange);
    }
}

void bf_project_set_watched(BfProject* project, bool is_watched)
{
    if (!atomic_exchange(&project->is_watched, is_watched) && is_watched) {
        binfold_wake(project->convolver);
    }
}

const BfReport* bf_project_take_report(BfProject* project)
{
    bf_exchange_take(&project->report_exchange);
    return &project->reports[project->report_exchange.reading];
}

const BfPicture* bf_project_take_picture(BfProject* project)
{
    const bool is_new = bf_exchange_take(&project->picture_exchange);
    return is_new ? &project->pictures[project->picture_exchange.reading] : NULL;
}
