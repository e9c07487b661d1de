// The inside of a Binfold, and what its files ask of each other.
//
//   process.c    the audio thread: follows the controls, and decides when audio waits
//   rounds.c     the loading threads: one round of work for each request
//   slots.c      any other thread: reads, shapes, and chooses the bank or a new engine
//   render.c     the offline mode, which has no player and no thread
//   convolver.c  its life, and what any thread may ask
//
// Of the locks, `changing` is taken first and `reporting` last. The audio thread takes none.
#pragma once

#include "dsp/base/exchange.h"
#include "dsp/base/fork.h"
#include "dsp/convolver/arguments.h"
#include "dsp/convolver/builder.h"
#include "dsp/convolver/controls.h"
#include "dsp/convolver/threads.h"
#include "dsp/player/offline.h"

// What the next call has to do. A reset leads to BF_CALL_RESET from any but the first, and each
// call leads to one of the last two.
typedef enum {
    BF_CALL_FIRST,    // it has never run: the values are a project's, and are waited for
    BF_CALL_RESET,    // it has not run since a reset
    BF_CALL_CHANGING, // a control has not rested, or a request has not been served
    BF_CALL_STEADY,
} BfCallKind;

// When a change comes.
typedef enum {
    BF_MOMENT_RESTING, // a failure leaves the old filter playing
    BF_MOMENT_MOVING,  // likewise, and a change of latency is put off
    BF_MOMENT_OPENING, // before a project's first frame, so a failure leaves silence
} BfMoment;

// Values on their way from the audio thread, or to it.
typedef struct {
    BinfoldValues values;
    uint32_t epoch; // counts the times that another thread has replaced the audio thread's values
    uint32_t ticket;
    BfMoment moment;
} BfLetter;

typedef struct {
    BfExchange exchange;
    BfLetter letters[BF_EXCHANGE_SLOTS];
} BfPost;

typedef struct {
    BinfoldSlot held;  // written under both locks
    BfSpare spare;     // under `building`; it has no engine while the slot plays
    bool is_unapplied; // `held.wanted` has not been tried, or was put off
    bool is_as_heard;  // as in the last BinfoldChange with values
} BfSlotState;

// The audio thread's own.
typedef struct {
    uint32_t epoch;
    uint32_t ticket; // of the newest request
    bool is_called;
    bool is_opening;
    bool has_new_mix;
    bool has_new_head;
    BinfoldMode mode;
    BinfoldMode next_mode;
    uint32_t exports;        // begun so far
    uint64_t loading_since;  // bf_now()
    uint64_t loading_frames; // run since then
    uint64_t overflows;      // as of the last look
    uint32_t last_frames;    // a call's length, and for how many looks it has held
    uint32_t steady_looks;
    BfControls controls;
    BinfoldValues mix;
} BfAudioSide;

typedef struct {
    BfBackend* backend;
    BfEngine* engine; // null for the direct sum
    bool is_used;     // since it was built
    BfAimed aimed;
    BfOffline pass;
} BfOfflineSide;

struct Binfold {
    // A steady call reads only these, and the start of the player.
    BfCallKind next_call;
    atomic_bool has_mail;
    bool is_live;             // it has a player, a builder and the loading threads
    uint32_t forks;           // bf_forks in the process that made it
    uint32_t unlooked_frames; // since the last look at the player's status
    BfPlayer player;

    BinfoldConfig config;
    BfAudioSide audio;
    BfPost to_rounds;
    BfPost to_audio; // written under `building`

    // Between any threads. Work is owed while a count that was asked for has not been served.
    _Atomic uint32_t served_ticket;
    _Atomic uint32_t asked_plans;
    _Atomic uint32_t served_plans;
    _Atomic uint32_t asked_loads;
    _Atomic uint32_t served_loads;
    _Atomic uint32_t progress; // a futex, which each of those bumps
    _Atomic uint32_t block;
    _Atomic int worker_priority;
    _Atomic uint32_t export_number;
    _Atomic double head[3];   // yaw, pitch, roll
    _Atomic uint32_t playing; // the slot, written under `building`
    atomic_bool is_put_off;
    atomic_bool is_loading;
    atomic_bool is_round_owed;
    _Atomic uint64_t round_time; // CPU nanoseconds since the audio thread last took them
    _Atomic float round_load;
    BfThreadsClient client;

    pthread_mutex_t changing; // held for as long as a file takes to read. It can nest
    BfStatus outcome;         // of the last change in the background
    BfError cause;

    pthread_mutex_t building; // held for as long as an engine takes to build
    BfBuilder* builder;       // null offline
    BfOfflineSide offline;
    uint32_t epoch;
    BinfoldValues shared;       // for those of BINFOLD_OF_ENGINE
    BfBuilderSettings settings; // that the engine was last planned for, even in vain
    uint32_t awaited_export;    // the last whose device was waited for
    uint64_t overflows;         // the player's count when last seen
    bool has_overflown;         // since the taps last changed

    pthread_mutex_t reporting; // held for a moment
    BinfoldEngineInfo report;
    BinfoldStep* steps; // for binfold_load(), or null
    size_t step_count;

    BfSlotState slots[];
};

// False for null, and for one that was made before this process was forked.
BF_REALTIME static inline bool bf_is_usable(const Binfold* convolver)
{
    return convolver && convolver->forks == bf_forks;
}

BF_REALTIME static inline bool bf_is_live(const Binfold* convolver)
{
    return bf_is_usable(convolver) && convolver->is_live;
}

static inline BfStatus bf_check_usable(const Binfold* convolver, BfError* error)
{
    BF_NEED(convolver);
    return bf_is_usable(convolver)
               ? BF_OK
               : BF_FAIL(error, BF_BAD_ARGUMENT,
                         "the convolver was made before this process was forked: make another");
}

// Tells the hook, if there is one.
static inline void bf_tell(const Binfold* convolver, BinfoldEvent event)
{
    event.size = sizeof event;
    if (convolver->config.hooks.on_event) {
        convolver->config.hooks.on_event(convolver->config.hooks.context, &event);
    }
}

// See effects.h.
static inline bool bf_is_checked(const Binfold* convolver)
{
    return convolver->config.hooks.admit || convolver->config.mode == BINFOLD_OFFLINE;
}

// Any thread. Gives the player the levels among `values`.
BF_REALTIME static inline void bf_pass_on_mix(Binfold* convolver, const BinfoldValues* values)
{
    bf_player_set_mix(&convolver->player, (BfMix){(float)bf_gain_of(values, BINFOLD_PARAM_WET),
                                                  (float)bf_gain_of(values, BINFOLD_PARAM_DRY),
                                                  values->of[BINFOLD_PARAM_ENABLED] == 0});
    bf_player_set_ceiling(&convolver->player, bf_ceiling_level(values->of[BINFOLD_PARAM_CEILING]));
}

// Any thread. Leaves the head among `values` for the next round.
BF_REALTIME static inline void bf_pass_on_head(Binfold* convolver, const BinfoldValues* values)
{
    for (int axis = 0; axis < 3; ++axis) {
        atomic_store(&convolver->head[axis], values->of[BINFOLD_PARAM_YAW + axis]);
    }
}
