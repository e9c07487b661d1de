// A host for the built plugin, on lilv. Every call that belongs to the audio thread is made under
// the real-time guard, and closing the host fails the test if one of them did what it must not.
#pragma once

#include "picture/data.h"
#include "plugin/parameters.h"
#include "plugin/protocol.h"
#include "tests/support/signals.h"

#include <lilv/lilv.h>
#include <lv2/log/log.h>
#include <lv2/options/options.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

#define HOST_RATE 48000U
#define HOST_BLOCK 256U // what it announces
#define HOST_PORT_SIZE 65536U
#define HOST_MAX_URIS 512U

typedef enum {
    HOST_LIVE,
    HOST_EXPORTING, // sets the freewheel port, so a change lands in the call that asks for it
    HOST_BARE,      // offers no features, not even a URID map
} HostKind;

// What has come out of the notify port.
typedef struct {
    char texts[BF_TEXT_COUNT][BF_TEXT_SIZE];
    unsigned text_counts[BF_TEXT_COUNT];
    BfFileSettings settings[BF_FILE_COUNT];
    unsigned messages; // of any kind
    unsigned state_changes;
    unsigned pictures;
    unsigned meterings;
    BfPicture picture;
    BfLevels levels;
    BfFacts facts;
} Heard;

typedef struct {
    const BfVariant* variant;
    LilvWorld* world;
    const LilvPlugin* plugin;
    LilvInstance* instance;
    float controls[BF_PARAM_COUNT]; // by BfParameter
    LV2_Atom_Sequence* control;
    LV2_Atom_Sequence* notify;
    uint32_t notify_capacity;
    BfProtocol protocol;
    Heard heard;

    HostKind kind;
    atomic_bool blocks_log; // a thread that logs stays in that call

    pthread_mutex_t mutex; // for the URIs and the log
    char* uris[HOST_MAX_URIS];
    uint32_t uri_count;
    char log[8192];

    LV2_URID_Map map;
    LV2_URID_Unmap unmap;
    LV2_Log_Log logger;
} Host;

// An active instance that has not run yet, with its controls as the Turtle's defaults.
Host* host_open(const char* uri, HostKind kind);
void host_close(Host* host);

void host_reactivate(Host* host);

// Keeps all of the plugin's loading threads busy until the release, so that no request is served.
void hold_loading_threads(void);
void release_loading_threads(void);

// These queue a message for the next call.
void host_send(Host* host, const LV2_Atom* atom);
void host_send_text(Host* host, BfText text, const char* value);
void host_send_choice(Host* host, BfText text, const char* name, const BfFileSettings* settings);
void host_send_bare(Host* host, LV2_URID type);

// One call, on frames [first, first + frames) of the signals. They may be the same.
void host_call(Host* host, const Signal* input, Signal* output, size_t first, uint32_t frames);

// All of `input`, flat out, in calls of `block` frames, or of random lengths from 0 if that is 0.
// In place, each input port shares its buffer with an output.
Signal host_render(Host* host, const Signal* input, uint32_t block, bool in_place);

// Runs silence, in calls of HOST_BLOCK.
void host_idle(Host* host, size_t frames);

// Runs silence until the condition holds. The test's time limit ends one that never does.
#define host_run_until(host, condition)                                                            \
    for (host_idle((host), 1); !(condition); host_idle((host), HOST_BLOCK)) {                      \
        usleep(1000);                                                                              \
    }

// Says that an editor is open, and runs until there is a picture.
void host_watch(Host* host);

// Runs until nothing is loading.
void host_settle(Host* host);

// Saves ports and state as `folder`/state.ttl, with links to files that lie elsewhere.
void host_save(Host* host, const char* folder);

// From `folder`/state.ttl. `is_live` passes the worker, as hosts do for a preset on stage.
void host_restore(Host* host, const char* folder, bool is_live);

// With its ports, so no other thread may be running the plugin.
void host_load_preset(Host* host, const LilvNode* preset, bool is_live);
