// binfold: real-time convolution with a matrix of FIR filters, on the CPU or a GPU.
//
// A *filter* is read from files or made from taps, and never changes. A *convolver* plays one
// filter at a time, and follows *parameters* that shape it.
//
// These rules hold wherever a function does not say otherwise.
//
// - Threads. Each section says which may call it. Convolvers are independent of each other.
// - Ownership. Nothing that is passed in is kept, and nothing that comes back is to be freed.
// - Failures. One that returns a status can fail with BINFOLD_BAD_ARGUMENT, as for a null pointer,
//   and with BINFOLD_NO_MEMORY. It then changes nothing, and fills `error`, which may be null. The
//   others cannot fail: given a null pointer, they do nothing and return zeros.
// - Sizes. Set a struct's `size` to its sizeof, and zero what you do not use. Such a struct may
//   grow at its end in a later version. The others never change.
// - Forks. A child has the filters of its parent, and can make convolvers. It must make its own:
//   to the child, one of its parent's is like a null pointer.
//
// Nothing here prints, exits, or touches the process's signals, locale or floating-point mode.
// Channels count from 0. Text that came from a file may hold any bytes: escape it where it is
// shown.
#pragma once

#include "binfold_params.h" // BinfoldParam, with a constant for each parameter

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// Marks what the audio thread may call: it does not allocate, lock, log or touch files.
#define BINFOLD_REALTIME

typedef struct BinfoldFilter BinfoldFilter;
typedef struct Binfold Binfold;

typedef enum {
    BINFOLD_OK,
    BINFOLD_BAD_ARGUMENT, // the request makes no sense: wrong usage
    BINFOLD_BAD_FILE,     // missing, unreadable, corrupt or ambiguous
    BINFOLD_OVER_LIMIT,   // past one of the limits, or the memory budget
    BINFOLD_NO_MEMORY,
    BINFOLD_NO_DEVICE,
    BINFOLD_DEVICE_FAILED,
    BINFOLD_SYSTEM_FAILED, // a thread, process or write that the system refused
} BinfoldStatus;

typedef struct {
    char message[1024]; // names the file and the cause; no full stop, no newline
    BinfoldParam param; // that is at fault or is the way out, if one is
    uint32_t step;      // of a request, from 1, whose file could not be read; else 0
} BinfoldError;

// Of the library that runs, such as "0.2.0". Any thread.
const char* binfold_version(void);

// --- Parameters. Any thread.

typedef enum {
    BINFOLD_NUMBER,
    BINFOLD_INTEGER,
    BINFOLD_CHOICE, // one of its words
    BINFOLD_TOGGLE,
} BinfoldKind;

typedef enum {
    BINFOLD_OF_FILE,   // a file's gain. It comes with binfold_put() alone, as the file does
    BINFOLD_OF_FILTER, // each slot has its own
    BINFOLD_OF_ENGINE, // all slots share it
    BINFOLD_OF_MIX,    // the levels and the head, which act at once
} BinfoldScope;

typedef struct {
    const char* word;
    double value; // may lie outside the range: "off" is minus infinity for a gain
} BinfoldWord;

typedef struct {
    size_t size;
    const char* symbol;
    const char* option; // its name on the command line, without the dashes
    const char* about;
    const char* unit; // may be empty
    BinfoldKind kind;
    BinfoldScope scope;
    double minimum;
    double maximum;
    double initial;
    const BinfoldWord* words; // ends with a null word
    bool is_for_reading;      // it says how files are read, and means nothing for taps from memory
} BinfoldParamInfo;

// A value for every parameter.
typedef struct {
    double of[96];       // by BinfoldParam
    char speakers[1024]; // a list of angles, which overrides BINFOLD_PARAM_SPEAKERS; or empty
} BinfoldValues;

// Parameters count from 1. Null for one that does not exist. It lasts for ever.
BINFOLD_REALTIME const BinfoldParamInfo* binfold_param_info(BinfoldParam param);

// By its symbol or its option. BINFOLD_PARAM_NONE if there is none.
BinfoldParam binfold_param_find(const char* name);

// Reads a value as the command line takes it. If that is refused, the message says what is taken.
BinfoldStatus binfold_param_parse(BinfoldParam param, const char* text, BinfoldValues* values,
                                  BinfoldError* error);

// Writes it so that it can be parsed again, as snprintf() would.
void binfold_param_print(BinfoldParam param, const BinfoldValues* values, char* text, size_t size);

// They leave a filter as it is, and play it alone.
void binfold_default_values(BinfoldValues* values);

// --- Filters. They are counted, and any number of threads may use one.

typedef enum {
    BINFOLD_STEP_FILE,   // these lie side by side as channels, and come first in the series
    BINFOLD_STEP_PRESET, // a built-in filter, after all that precedes it
    BINFOLD_STEP_THEN,   // a file, likewise
    BINFOLD_STEP_SECOND, // a file that shaping blends with the whole series
} BinfoldStepKind;

typedef struct {
    BinfoldStepKind kind;
    const char* name; // "{rate}" in a file's stands for the sample rate
} BinfoldStep;

// The presets count from 0. Null past the last. It lasts for ever.
const char* binfold_preset_name(size_t index);

// How messages name the parameter that is the way out.
typedef enum {
    BINFOLD_NAME_NOTHING,
    BINFOLD_NAME_OPTIONS,
    BINFOLD_NAME_CONTROLS,
} BinfoldWording;

// Told of each file before it is opened, even one that is missing. Returns the path to open, which
// must last until the next call: `path`, unless it knows better. For a file that a config names,
// `config` is the step that led to it, and `name` is the same on any machine. Else it is null.
typedef const char* BinfoldLocate(void* context, const char* config, const char* name,
                                  const char* path);

// A gain of "auto". It lowers a first file that would make pink noise over 6 dB louder to the
// input's loudness, counting a Wet below 0 dB. It gives a second file the loudness of the first.
#define BINFOLD_AUTO_GAIN HUGE_VAL

// What stays with a file once it has been chosen. All zeros for a new choice.
typedef struct {
    bool has_gain; // "auto" has chosen one, which holds while the file is this loud
    double gain_db;
    double loudness_lu;
    uint32_t rate; // that a file with none has met first; else 0
} BinfoldKept;

// With no steps, each input goes to its output unchanged.
typedef struct {
    size_t size;
    const BinfoldStep* steps;
    size_t step_count;
    const BinfoldValues* values; // those that say how to read, and the head; null for the defaults
    uint32_t rate;               // 0 takes the filter's own, or 48000 if it has none
    uint32_t inputs;             // 0 lets the filter say, or takes 2
    uint32_t outputs;  // 0 lets the filter say. Else what does not fit is left out, with a note
    uint32_t mask;     // the speakers of the inputs, as a WAV file has them; 0 if unknown
    bool head_turns;   // keeps all of a set of directions, and not only what this head hears
    const char* track; // a file of the head's way, which binfold_render_next() follows; or null
    BinfoldWording wording;
    BinfoldLocate* locate; // or null
    void* locate_context;
    BinfoldKept kept[2]; // for the series and the second file, from an earlier reading of them
    // With fixed `outputs`: where the filter has other inputs, the leading ones are joined and no
    // more, whatever the speakers. Match then counts all of `inputs`.
    bool joins_plainly;
} BinfoldRequest;

typedef struct {
    uint32_t input;
    uint32_t output;
    const float* taps;
    uint32_t length;
} BinfoldPath;

// A file that was read. A config's sound files follow it.
typedef struct {
    const char* path;
    const char* format; // "WAV, 24-bit", "REW text", "config"
    uint32_t rate;      // 0 if it does not say
    uint32_t channels;
    uint64_t frames;
    bool is_cut_short; // or never finished: it may still be being written
} BinfoldFile;

typedef struct {
    bool is_warning;    // else a choice that was made, such as the layout
    BinfoldParam param; // that would change it, if one would
    const char* text;
} BinfoldNote;

// What a config calls a channel, and what it connects that to. Either may be null.
typedef struct {
    const char* name;
    const char* connect_to;
} BinfoldPortName;

// Where an input stands, in degrees to the left and up.
typedef struct {
    double azimuth;
    double elevation;
    bool is_lfe; // it has no place. It plays as the centre does, or goes round a set with no bass
} BinfoldSpeaker;

typedef struct {
    size_t size;
    uint32_t rate;
    uint32_t inputs;
    uint32_t outputs;
    uint32_t length;  // taps in the longest path
    uint32_t latency; // frames of the taps' own delay that count as latency
    uint32_t path_count;
    uint64_t bytes; // that the taps take
    bool is_silent;
    bool has_directions;
    bool turns;        // with the head
    bool is_for_7_1;   // its first file has the ears of those eight speakers, however many it plays
    bool follows_rate; // a file's name has {rate} in it

    uint32_t layouts; // a bit for each value of BINFOLD_PARAM_LAYOUT that suits the first file
    BinfoldKept kept[2];

    // What shaping found. All are 0 while their parameter is off.
    double gain_db[2]; // of the files. Match, Normalize and Headroom take the place of "auto"
    double match_db;
    double normalize_db;
    double headroom_db; // that was taken off
    double aligned_ms;
    bool is_flipped; // Align turned the second file over

    const BinfoldFile* files;
    size_t file_count;
    const BinfoldNote* notes;
    size_t note_count;
    const BinfoldSpeaker* speakers; // of a set of directions; none for ambisonics
    uint32_t speaker_count;
    const BinfoldPortName* input_names; // a config's: null, or one for each channel
    const BinfoldPortName* output_names;
    const char* client_name; // a config's names for a graph of ports and its server, or null
    const char* server_name;
} BinfoldFilterInfo;

// Reads, routes and resamples, and shapes nothing. The caller gets a reference, or on failure null.
// It can also fail with BINFOLD_BAD_FILE, BINFOLD_OVER_LIMIT and BINFOLD_SYSTEM_FAILED. A fork()
// waits for it, so `locate` must not fork or load.
BinfoldStatus binfold_filter_load(const BinfoldRequest* request, BinfoldFilter** filter,
                                  BinfoldError* error);

// Copies the taps, which must be finite. No two paths may join the same input and output. Paths
// that follow each other with the very same taps share them. The caller gets a reference, or on
// failure null. It can also fail with BINFOLD_OVER_LIMIT.
BinfoldStatus binfold_filter_from_taps(uint32_t rate, uint32_t inputs, uint32_t outputs,
                                       const BinfoldPath* paths, size_t path_count,
                                       BinfoldFilter** filter, BinfoldError* error);

// Trades the caller's reference for one to the shaped filter, which is null on failure. If that
// was the only reference, no taps are copied. Else the slow steps are kept for the next call. It
// can also fail with BINFOLD_OVER_LIMIT, and with BINFOLD_BAD_FILE if the filter cannot be so
// shaped.
BinfoldStatus binfold_filter_shape(BinfoldFilter** filter, const BinfoldValues* values,
                                   BinfoldError* error);

// The first adds a reference, and returns its argument. The last reference to go frees the filter.
BinfoldFilter* binfold_filter_ref(BinfoldFilter* filter);
void binfold_filter_unref(BinfoldFilter* filter);

// What these point to lasts as long as the filter. Past the last path, a path is all zeros.
const BinfoldFilterInfo* binfold_filter_info(const BinfoldFilter* filter);
BinfoldPath binfold_filter_path(const BinfoldFilter* filter, uint32_t index);

// The frame of the largest tap, counted from the first.
uint32_t binfold_filter_peak(const BinfoldFilter* filter);

// Sixths of an octave, from 20 Hz to 20 kHz.
#define BINFOLD_BAND_POINTS 61
#define BINFOLD_BAND_HZ(point) (20 * exp2((double)(point) / 6))

// What one output is given, which tells a crossover from other filters.
typedef struct {
    // The highest gain of any tone up to each point, with the same sound on every input.
    float most_db[BINFOLD_BAND_POINTS];
    float edge_hz;    // where its band begins if the lows go to another output; else 0
    bool lacks_highs; // and another output has them
} BinfoldBand;

// Fills one for each output.
BinfoldStatus binfold_filter_bands(const BinfoldFilter* filter, BinfoldBand* bands,
                                   BinfoldError* error);

// About how much memory an offline convolver would take for it. The counts are as in its config.
uint64_t binfold_filter_cost(const BinfoldFilter* filter, uint64_t frames, uint32_t threads);

// --- The convolver

typedef enum {
    BINFOLD_OFFLINE, // for binfold_render_begin(). It has no thread of its own
    BINFOLD_LIVE,    // a clock paces the calls, and the old filter plays on while a new one loads
    BINFOLD_EXPORT,  // calls wait for each change, so that every run gives the same samples
} BinfoldMode;

typedef enum {
    // `text` is for the user. These may come on any thread but the audio thread, and the hook must
    // not call the convolver.
    BINFOLD_EVENT_NOTE,
    BINFOLD_EVENT_WARNING,
    // These come under binfold_lock(), for each round of work in the background.
    BINFOLD_EVENT_BEGIN,   // what binfold_set() asked for has arrived, and is not yet acted on
    BINFOLD_EVENT_APPLIED, // a change was tried, and `error` is null if it plays
    BINFOLD_EVENT_END,
} BinfoldEventKind;

typedef struct {
    size_t size;
    BinfoldEventKind kind;
    const char* text;
    const BinfoldError* error;
    uint32_t ticket; // every binfold_call() up to this one has arrived
    bool is_opening; // no frame has been played, so there is no old filter worth keeping
    bool is_moving;  // a control has not come to rest
} BinfoldEvent;

// Any may be null. None is called on the audio thread. What they are given lasts for the call.
typedef struct {
    void* context;
    // Reads a slot's filter in place of binfold_filter_load(), whenever that is needed. The
    // convolver takes over the reference.
    BinfoldStatus (*read)(void* context, const BinfoldRequest* request, BinfoldFilter** filter,
                          BinfoldError* error);
    // May refuse a shaped filter before it takes its slot. So that it sees what will be heard, a
    // convolver with this hook keeps every parameter of the filter in the taps.
    BinfoldStatus (*admit)(void* context, const BinfoldFilter* filter, BinfoldError* error);
    void (*on_event)(void* context, const BinfoldEvent* event);
    // The last call of all. It comes after binfold_free() has returned if a load was under way.
    void (*release)(void* context);
} BinfoldHooks;

typedef struct {
    size_t size;
    uint32_t rate;
    uint32_t inputs;
    uint32_t outputs;
    BinfoldMode mode;
    uint32_t block;  // the usual length of a call. Offline, 0 is the fastest
    uint64_t frames; // offline: the length of the input, if it is known
    uint32_t slots;  // for filters that are ready to play
    int device;      // an index from `binfold devices`, or -1 for any
    bool is_direct;  // offline: the slow sum in double precision, to check an engine by
    BinfoldHooks hooks;
} BinfoldConfig;

// Stereo at 48 kHz, live, with one slot.
static inline BinfoldConfig binfold_default_config(void)
{
    BinfoldConfig config;
    memset(&config, 0, sizeof config);
    config.size = sizeof config;
    config.rate = 48000;
    config.inputs = config.outputs = 2;
    config.mode = BINFOLD_LIVE;
    config.slots = 1;
    config.device = -1;
    return config;
}

// It starts with the default values and no filter, so it is silent. The caller owns it, or on
// failure gets null. It keeps the hooks. It can also fail with BINFOLD_OVER_LIMIT. Any thread but
// the audio thread.
BinfoldStatus binfold_new(const BinfoldConfig* config, Binfold** convolver, BinfoldError* error);

// Audio and all other calls for it must have stopped. It does not wait for a load. Any thread but
// the audio thread.
void binfold_free(Binfold* convolver);

// --- Any thread but the audio thread, while that runs

typedef enum {
    BINFOLD_SOURCE_SAME, // it is read again only if the values need that
    BINFOLD_SOURCE_GIVEN,
    BINFOLD_SOURCE_READ,
    BINFOLD_SOURCE_NONE, // empties the slot
} BinfoldSource;

typedef enum {
    BINFOLD_SMOOTHLY, // a sounding tail takes the new shape where it can, and else rings out
    BINFOLD_RING_OUT, // it always rings out, so that no mixture of two filters is ever heard
    BINFOLD_AT_ONCE,  // the next frame is fully filtered, and all tails are dropped
} BinfoldHandOver;

typedef struct {
    size_t size;
    uint32_t slot;
    BinfoldSource source;
    BinfoldFilter* filter;       // if it is given; the caller keeps its reference
    const BinfoldValues* values; // null keeps them. Those of the mix are ignored
    BinfoldHandOver hand_over;
    bool takes_gains_alone; // of `values`, so that the others can go on following binfold_set()
    // `values` are a saved slot's `played`. If those of the first call fail, these then play on, as
    // they did before. Otherwise that leaves silence.
    bool is_as_heard;
} BinfoldChange;

// Returns when the slot plays the change, or is ready to. It fails as loading and shaping do, and
// as the hooks do. Offline on OpenCL, it can also fail with BINFOLD_NO_DEVICE and
// BINFOLD_DEVICE_FAILED; live, the CPU then plays.
BinfoldStatus binfold_put(Binfold* convolver, const BinfoldChange* change, BinfoldError* error);

// Reads these steps into the slot that plays, in the background. The newest request wins.
// binfold_wait() and BINFOLD_EVENT_APPLIED give the outcome.
BinfoldStatus binfold_load(Binfold* convolver, const BinfoldStep* steps, size_t step_count,
                           BinfoldError* error);

// Finishes the work in the background, and returns the outcome of its last change, which is as
// that of binfold_put().
BinfoldStatus binfold_wait(Binfold* convolver, BinfoldError* error);

// Fades to a slot's filter. It waits for no load. Slot 0 plays at first. An empty slot is refused.
BinfoldStatus binfold_select(Binfold* convolver, uint32_t slot, BinfoldError* error);

// Sets the parameters of the mix, and ignores the others. It waits for nothing. Not offline.
BinfoldStatus binfold_mix(Binfold* convolver, const BinfoldValues* values, BinfoldError* error);

// For one output, after the mix.
typedef struct {
    float gain; // linear
    bool mute;
    bool invert;
    float delay_ms; // up to a second, to the nearest frame. It is not latency
} BinfoldTrim;

// Not offline.
BinfoldStatus binfold_set_trim(Binfold* convolver, uint32_t output, BinfoldTrim trim,
                               BinfoldError* error);

typedef struct {
    BinfoldFilter* source; // as it was read; null while the slot is empty
    BinfoldFilter* filter; // as it is played
    BinfoldValues wanted;  // the newest, which may have failed
    BinfoldValues played;  // those that are heard
} BinfoldSlot;

// Keeps all changes, and the hooks that come with them, on other threads waiting. It can nest.
void binfold_lock(Binfold* convolver);
void binfold_unlock(Binfold* convolver);

// Under that lock, and it lasts as long. Null if there is no such slot.
const BinfoldSlot* binfold_slot(const Binfold* convolver, uint32_t slot);

// The newest engine. All zeros while there is no filter.
typedef struct {
    size_t size;
    char device[128];  // "CPU (AVX2)", or the OpenCL device's name
    char reason[512];  // why that one
    char failure[512]; // offline: why the CPU took over from it, if it did
    bool is_warning;   // the reason is a fault, or a load that is too much
    bool on_device;
    bool is_gpu;
    const char* overflow; // a warning, once the sound of this filter has grown past any number
    uint32_t block;
    uint32_t latency; // frames, with the filter's
} BinfoldEngineInfo;

// Fills as much as `info->size` says. It waits for nothing.
void binfold_fill_engine_info(Binfold* convolver, BinfoldEngineInfo* info);

static inline BinfoldEngineInfo binfold_engine_info(Binfold* convolver)
{
    BinfoldEngineInfo info;
    info.size = sizeof info;
    binfold_fill_engine_info(convolver, &info);
    return info;
}

// For the whole process: how a computing thread gets real-time priority where it has no right to
// take it, as from rtkit. `promote` runs on that thread, and returns 0 if it worked.
void binfold_set_promoter(int (*promote)(int priority));

// --- The audio thread, or any other while that does not run. None of these is for offline use.

// Takes effect from the next call on, by the least disturbing way that the parameter allows. A
// value out of range counts as the nearest that is not. NaN and a file's gain are ignored.
BINFOLD_REALTIME void binfold_set(Binfold* convolver, BinfoldParam param, double value);

// Between BINFOLD_LIVE and BINFOLD_EXPORT.
BINFOLD_REALTIME void binfold_set_mode(Binfold* convolver, BinfoldMode mode);

// Asks for a round of work that begins with all the values of the next call, and that counts as
// loading. Returns the ticket that its events will have reached.
BINFOLD_REALTIME uint32_t binfold_call(Binfold* convolver);

// Forgets all past input.
BINFOLD_REALTIME void binfold_reset(Binfold* convolver);

// Says that a call is about to come, so that what it needs first can be on its way from memory.
BINFOLD_REALTIME void binfold_expect(const Binfold* convolver);

// `frames` is any number, and any input may be the same buffer as any output. A null input is
// silence. It waits for a load only at the first frame, or when no clock paces the calls. Returns
// true when the state may have changed, which is at least ten times in a second of sound. With
// a null output it does nothing.
BINFOLD_REALTIME bool binfold_process(Binfold* convolver, const float* const* inputs,
                                      float* const* outputs, size_t frames);

// --- Any thread

// Plans for calls of this length, under an audio thread of this real-time priority. Either may be
// 0, for no change. The convolver also finds both out by itself, a little later.
BINFOLD_REALTIME void binfold_set_host(Binfold* convolver, uint32_t block, int priority);

// Asks for a round of work, and nothing else.
BINFOLD_REALTIME void binfold_wake(Binfold* convolver);

// Counts are since the convolver was made.
typedef struct {
    size_t size;
    bool is_loading;      // as of the last call: something that was asked for does not play yet
    uint32_t latency;     // frames
    uint32_t engines;     // that play or ring out
    uint64_t swaps;       // engines that have taken over
    float load;           // of one core, on all threads together, over about a second
    uint64_t late;        // jobs that the audio thread had to finish or wait for
    uint64_t bad_samples; // NaNs and infinities that were read as 0
    uint64_t overflows;   // samples that grew past any number, and were sent as 0
    uint64_t limited;     // frames that would have passed the ceiling
    uint64_t device_jobs;
    uint32_t
        failovers; // stages that the CPU took over from the device, and gaps where it could not
    float device_share; // of the filter's length, 0 to 1
    float round_trip;   // seconds that the device takes over its most urgent stage
    float slack;        // and that it may take
} BinfoldState;

// Fills as much as `state->size` says.
BINFOLD_REALTIME void binfold_fill_state(const Binfold* convolver, BinfoldState* state);

BINFOLD_REALTIME static inline BinfoldState binfold_state(const Binfold* convolver)
{
    BinfoldState state;
    state.size = sizeof state;
    binfold_fill_state(convolver, &state);
    return state;
}

// Levels cost a pass over the audio, so they are measured only while this is on.
BINFOLD_REALTIME void binfold_set_metering(Binfold* convolver, bool is_on);

// For the input and the output of one number.
typedef struct {
    float input_peak; // linear, since they were last taken
    float output_peak;
    uint64_t clips; // samples over full scale on the output, in all
} BinfoldMeter;

// All zeros for a channel that the convolver does not have.
BINFOLD_REALTIME BinfoldMeter binfold_take_meter(Binfold* convolver, uint32_t channel);

// --- Offline, on one thread at a time. All latency is removed, so the output is in time with the
// input.

// Gives interleaved, finite samples: `*frames` frames, and fewer only at the end.
typedef BinfoldStatus BinfoldReadFrames(void* context, float* samples, size_t* frames,
                                        BinfoldError* error);

// Samples in memory, in any order. They need not be aligned.
typedef struct {
    void* first; // of frame 0 and channel 0; may be null with no frames
    uint64_t frames;
    uint32_t channels;
    bool is_double;         // else float
    ptrdiff_t frame_stride; // bytes
    ptrdiff_t channel_stride;
} BinfoldArray;

// The samples of its arrays must last until the pass ends, and must not overlap.
typedef struct {
    size_t size;
    BinfoldReadFrames* read;
    void* context;
    const BinfoldArray* input;  // in place of `read`
    const BinfoldArray* output; // or null. It takes the place of the chunks' samples
    const BinfoldValues* mix;   // for Wet, Dry and the ceiling; null for the defaults
    bool no_tail;               // stops at the input's length
    bool is_checked;            // keeps the input that the direct sum needs
} BinfoldPass;

typedef struct {
    uint64_t tail;      // frames by which the output is longer than the input
    size_t most_frames; // in a chunk that has samples
} BinfoldExtent;

// It lasts until the next.
typedef struct {
    float* samples; // interleaved; null if they went to the pass's `output`
    size_t frames;  // 0 at the end
    uint64_t first; // the number of its first frame
} BinfoldChunk;

// Starts a pass through the filter of slot 0, with no past input. It can also fail with
// BINFOLD_OVER_LIMIT.
BinfoldStatus binfold_render_begin(Binfold* convolver, const BinfoldPass* pass,
                                   BinfoldExtent* extent, BinfoldError* error);

// Returns within a moment, so the caller can stop between chunks. It fails as `read` does, or with
// BINFOLD_DEVICE_FAILED and the device's cause alone. It also fails if `input` has a sample that is
// not finite as a float, if `output` is too short, and with BINFOLD_OVER_LIMIT if a sample for
// `output` grows past any float. A failure ends the pass.
BinfoldStatus binfold_render_next(Binfold* convolver, BinfoldChunk* chunk, BinfoldError* error);

// Frees what the pass took, as binfold_free() does too. Accepts a convolver with none.
void binfold_render_end(Binfold* convolver);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
