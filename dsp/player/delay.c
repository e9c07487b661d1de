#include "dsp/player/delay.h"

#include "dsp/base/clamp.h"
#include "dsp/base/fetch.h"
#include "dsp/design/taps.h"
#include "dsp/player/gain.h"
#include "dsp/player/glide.h"

#include <stddef.h>
#include <string.h>
#include <sys/mman.h>

#define GLIDE_MS 100U
#define FARTHEST_GLIDE_MS 20U // which bends the pitch by up to 30%
#define PIECE 256U            // the most frames at a time

// A glide reads between frames through a polynomial on this many of them, which takes under half
// a decibel off white noise. Near a delay of 0 the later ones have not come, and it uses fewer.
#define POINTS 16U
#define LEAST_FRACTION 1e-6F // from a whole frame, where the weights would divide by zero

typedef float Four __attribute__((vector_size(4 * sizeof(float))));

struct BfDelay {
    uint32_t rate;
    uint32_t channels;
    uint32_t wanted;
    BfGlide now;
    BfGlide old;        // heard only while it fades out
    uint32_t fade_left; // from `old` to `now`

    // Frame t since the start is at (t + POINTS) % size, after zeros. A ring's first POINTS frames
    // are repeated after its end. Earlier frames are never read, so the start clears no more.
    float* rings;
    uint32_t size;
    uint64_t written;

    // Row h is for 2 (h + 1) points, which take its last places: binomials of alternating sign.
    float barycentric[POINTS / 2][POINTS];
};

// --- Memory for what may never be used: it takes addresses, but no pages until they are written,
// even in a process that locks all its memory.

// mlockall() fills a new mapping at once, unless that cannot be accessed. So it is unlocked first.
// Zeros, aligned to a page. Null when out of memory.
static void* reserve(size_t bytes)
{
    void* reserved = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (reserved == MAP_FAILED) {
        return NULL;
    }
    munlock(reserved, bytes);
    // A first write would otherwise have to wait for a whole huge page to be cleared.
    madvise(reserved, bytes, MADV_NOHUGEPAGE);
    if (mprotect(reserved, bytes, PROT_READ | PROT_WRITE) != 0) {
        munmap(reserved, bytes);
        return NULL;
    }
    return reserved;
}

// Makes it all resident, and locks it if the process may. Another thread may be using it.
static void page_in(void* reserved, size_t bytes)
{
    madvise(reserved, bytes, MADV_POPULATE_WRITE);
    mlock(reserved, bytes);
}

static void unreserve(void* reserved, size_t bytes)
{
    munmap(reserved, bytes);
}

static uint32_t frames_in(const BfDelay* delay, uint32_t ms)
{
    return delay->rate * ms / 1000;
}

static size_t ring_floats(const BfDelay* delay)
{
    return (size_t)delay->channels * (delay->size + POINTS);
}

static float* ring_of(const BfDelay* delay, uint32_t channel)
{
    return delay->rings + (size_t)channel * (delay->size + POINTS);
}

BfDelay* bf_delay_new(uint32_t rate, uint32_t channels, BfArena* arena)
{
    BfDelay* delay = bf_arena_take(arena, 1, sizeof *delay);
    if (!delay) {
        return NULL;
    }
    delay->rate = rate;
    delay->channels = channels;
    delay->size = (uint32_t)bf_ms_to_frames(BF_MAX_DELAY_MS, rate) + PIECE + POINTS;
    for (uint32_t points = 2; points <= POINTS; points += 2) {
        float* row = delay->barycentric[points / 2 - 1] + (POINTS - points);
        row[0] = 1;
        for (uint32_t p = 1; p < points; ++p) {
            row[p] = -row[p - 1] * (float)(points - p) / (float)p;
        }
    }
    delay->rings = reserve(ring_floats(delay) * sizeof(float));
    return delay->rings ? delay : NULL;
}

void bf_delay_free(BfDelay* delay)
{
    if (delay) {
        unreserve(delay->rings, ring_floats(delay) * sizeof(float));
    }
}

void bf_delay_page_in(BfDelay* delay)
{
    page_in(delay->rings, ring_floats(delay) * sizeof(float));
}

void bf_delay_set(BfDelay* delay, double ms)
{
    delay->wanted = (uint32_t)bf_ms_to_frames(bf_clamp(ms, 0, BF_MAX_DELAY_MS), delay->rate);
    delay->written = bf_delay_is_off(delay) ? 0 : delay->written;
}

void bf_delay_reset(BfDelay* delay)
{
    delay->now = (BfGlide){.target = delay->wanted};
    delay->fade_left = 0;
    delay->written = 0;
}

BF_HOT bool bf_delay_is_off(const BfDelay* delay)
{
    return !delay->wanted && delay->now.target == 0 && !delay->now.left && !delay->fade_left;
}

uint32_t bf_delay_reach(const BfDelay* delay)
{
    const double now = fmax(bf_glide_at(&delay->now, 0), delay->now.target);
    const double old = delay->fade_left ? bf_glide_at(&delay->old, 0) : 0;
    return (uint32_t)fmax(now, old) + POINTS;
}

bool bf_delay_waits(const BfDelay* delay)
{
    return delay->wanted != delay->now.target && delay->wanted > delay->written;
}

void bf_delay_start_as(BfDelay* delay, const BfDelay* other)
{
    delay->now = (BfGlide){.target = other->now.target};
}

// A jump waits for a fade that is under way. One that goes back past the start of what was written
// waits until there is sound there, so that it leaves no hole.
static void head_for_wanted(BfDelay* delay)
{
    const double way = fabs(delay->wanted - bf_glide_at(&delay->now, 0));
    if (way <= frames_in(delay, FARTHEST_GLIDE_MS)) {
        bf_glide_to(&delay->now, delay->wanted, frames_in(delay, GLIDE_MS));
    } else if (!delay->fade_left && delay->wanted <= delay->written) {
        delay->old = delay->now;
        delay->now = (BfGlide){.target = delay->wanted};
        delay->fade_left = frames_in(delay, BF_FADE_MS);
    }
}

static void write_piece(const BfDelay* delay, float* ring, const float* from, uint32_t frames)
{
    const uint32_t at = (uint32_t)((delay->written + POINTS) % delay->size);
    const uint32_t first = bf_up_to(frames, delay->size - at);
    if (!delay->written) {
        memset(ring, 0, POINTS * sizeof(float));
    }
    memcpy(ring + at, from, first * sizeof(float));
    memcpy(ring, from + first, (frames - first) * sizeof(float));
    if (at < POINTS || first < frames) {
        memcpy(ring + delay->size, ring, POINTS * sizeof(float));
    }
}

static void read_whole(const BfDelay* delay, const float* ring, uint32_t back, float* to,
                       uint32_t frames)
{
    const uint32_t silent =
        back > delay->written ? bf_up_to(frames, back - (uint32_t)delay->written) : 0;
    const uint32_t at = (uint32_t)((delay->written + silent + POINTS - back) % delay->size);
    const uint32_t first = bf_up_to(frames - silent, delay->size - at);
    memset(to, 0, silent * sizeof(float));
    memcpy(to + silent, ring + at, first * sizeof(float));
    memcpy(to + silent + first, ring, (frames - silent - first) * sizeof(float));
}

static float sum_of(Four four)
{
    return (four[0] + four[2]) + (four[1] + four[3]);
}

static Four load(const float* from)
{
    Four four;
    memcpy(&four, from, sizeof four);
    return four;
}

// `count` channels from `channel` on, which share the work of finding the weights.
static void read_gliding(const BfDelay* delay, const BfGlide* glide, uint32_t channel,
                         uint32_t count, float* const* to, uint32_t frames)
{
    const uint32_t start = (uint32_t)(delay->written % delay->size);
    const double most = delay->size - PIECE - POINTS;
    for (uint32_t t = 0; t < frames; ++t) {
        const double back = bf_clamp(bf_glide_at(glide, t), 0, most);
        const uint32_t whole = (uint32_t)back;
        const uint32_t later = whole < POINTS / 2 ? whole : POINTS / 2 - 1; // points after `whole`
        const float fraction = (float)bf_clamp(back - whole, LEAST_FRACTION, 1 - LEAST_FRACTION);
        Four weights[POINTS / 4];
        Four total = {0};
        for (uint32_t q = 0; q < POINTS / 4; ++q) {
            const Four places = (Four){1, 2, 3, 4} + ((float)(4 * q) - POINTS) + (float)later;
            weights[q] = load(delay->barycentric[later] + 4 * q) / (places + fraction);
            total += weights[q];
        }
        const float scale = 1 / sum_of(total);
        int32_t at = (int32_t)(start + t + later + 1) - (int32_t)whole;
        at += at < 0                       ? (int32_t)delay->size
              : at >= (int32_t)delay->size ? -(int32_t)delay->size
                                           : 0;
        for (uint32_t c = 0; c < count; ++c) {
            Four sum = {0};
            for (uint32_t q = 0; q < POINTS / 4; ++q) {
                sum += weights[q] * load(ring_of(delay, channel + c) + at + 4 * q);
            }
            to[c][t] = whole > delay->written + t ? 0 : sum_of(sum) * scale;
        }
    }
}

static void read_at(const BfDelay* delay, const BfGlide* glide, uint32_t channel, uint32_t count,
                    float* const* to, uint32_t frames)
{
    if (glide->left) {
        read_gliding(delay, glide, channel, count, to, frames);
        return;
    }
    for (uint32_t c = 0; c < count; ++c) {
        read_whole(delay, ring_of(delay, channel + c), (uint32_t)glide->target, to[c], frames);
    }
}

// `count` is 1 or 2.
static void run_pair(const BfDelay* delay, uint32_t channel, uint32_t count, float* const* pair,
                     uint32_t frames)
{
    const uint32_t fade = frames_in(delay, BF_FADE_MS);
    for (uint32_t c = 0; c < count; ++c) {
        write_piece(delay, ring_of(delay, channel + c), pair[c], frames);
    }
    read_at(delay, &delay->now, channel, count, pair, frames);
    if (delay->fade_left) {
        const BfSlope falling = bf_slope_falling(delay->fade_left, fade);
        float leaving[2][PIECE];
        read_at(delay, &delay->old, channel, count, (float*[]){leaving[0], leaving[1]}, frames);
        for (uint32_t c = 0; c < count; ++c) {
            bf_gain_fade(pair[c], pair[c], frames, bf_slope_opposite(falling));
            bf_gain_fade(leaving[c], leaving[c], frames, falling);
            bf_gain_add(pair[c], leaving[c], frames, (BfSlope){1, 0});
        }
    }
}

// No piece spans the end of a glide, of a fade or of the wait for a jump.
static uint32_t piece_length(const BfDelay* delay, uint32_t frames)
{
    const uint32_t length = bf_up_to(bf_up_to(frames, PIECE), delay->now.left);
    return bf_up_to(bf_up_to(length, delay->fade_left),
                    bf_delay_waits(delay) ? delay->wanted - (uint32_t)delay->written : 0);
}

BF_HOT void bf_delay_expect(const BfDelay* delay, uint32_t frames)
{
    const size_t bytes = bf_up_to(frames, PIECE) * sizeof(float);
    const uint64_t next = delay->written + POINTS + delay->size;
    for (uint32_t c = 0; delay->wanted && c < bf_up_to(delay->channels, 2); ++c) {
        bf_fetch(ring_of(delay, c) + next % delay->size, bytes);
        bf_fetch(ring_of(delay, c) + (next - delay->wanted) % delay->size, bytes);
    }
}

BF_HOT void bf_delay_run(BfDelay* delay, float* const* planes, uint32_t frames)
{
    for (uint32_t done = 0, length = 0; done < frames && !bf_delay_is_off(delay); done += length) {
        if (delay->wanted != delay->now.target) {
            head_for_wanted(delay);
        }
        length = piece_length(delay, frames - done);
        for (uint32_t c = 0; c < delay->channels; c += 2) {
            const uint32_t count = c + 1 < delay->channels ? 2 : 1;
            float* const pair[] = {planes[c] + done, planes[c + count - 1] + done};
            run_pair(delay, c, count, pair, length);
        }
        bf_glide_advance(&delay->now, length);
        bf_glide_advance(&delay->old, length);
        delay->fade_left -= delay->fade_left ? length : 0;
        delay->written = bf_delay_is_off(delay) ? 0 : delay->written + length;
    }
}
