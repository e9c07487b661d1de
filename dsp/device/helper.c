#include "dsp/device/helper.h"

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"
#include "dsp/base/number.h"
#include "dsp/device/process.h"
#include "dsp/opencl/noise.h"

#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

// Times are in milliseconds. They are counted in ticks of waiting and not read from a clock, so
// that a host which was itself stopped for a while does not blame its helper.
enum {
    TICK = 250,
    PATIENCE = 10000,
    PATIENCE_IN_DOUBT = 2000, // once the CPU has had to take over
    COMPILING = 6,            // times the patience
    PINGS = 16,
};

static uint32_t choose_patience(void)
{
    const char* text = getenv("BINFOLD_DEVICE_TIMEOUT");
    double seconds = 0;
    if (!text || !bf_parse_number(text, &seconds) || seconds <= 0) {
        return PATIENCE;
    }
    const double bounded = seconds < 0.5 ? 0.5 : seconds > 86400 ? 86400 : seconds;
    return (uint32_t)(bounded * 1000);
}

BfStatus bf_helper_start(BfHelper** helper, BfError* error)
{
    BfHelper* fresh = calloc(1, sizeof *fresh);
    if (!fresh) {
        return BF_FAIL_MEMORY(error);
    }
    const BfStatus status = bf_process_spawn(&fresh->process, &fresh->socket, error);
    if (status != BF_OK) {
        free(fresh);
        return status;
    }
    fresh->references = 1;
    fresh->started = bf_now();
    fresh->patience = choose_patience();
    pthread_mutex_init(&fresh->asking, NULL);
    pthread_mutex_init(&fresh->ending, NULL);
    *helper = fresh;
    return BF_OK;
}

BfHelper* bf_helper_retain(BfHelper* helper)
{
    ++helper->references;
    return helper;
}

void bf_helper_release(BfHelper* helper)
{
    if (!helper || --helper->references) {
        return;
    }
    bf_helper_end(helper, NULL);
    close(helper->socket);
    bf_shared_unmap(&helper->shared);
    pthread_mutex_destroy(&helper->asking);
    pthread_mutex_destroy(&helper->ending);
    free(helper);
}

// The helper's text is never trusted to end.
static void copy_message(BfError* error, const BfError* from_helper)
{
    bf_error_set(error, "%.*s", (int)sizeof from_helper->message - 1, from_helper->message);
}

void bf_helper_end(BfHelper* helper, const char* cause)
{
    pthread_mutex_lock(&helper->ending);
    if (!helper->ended) {
        BfBoard* board = helper->board;
        helper->status = bf_process_end(helper->process, &helper->failure);
        if (cause) {
            bf_error_set(&helper->failure, "%s", cause);
        } else if (board && board->farewell.message[0]) {
            copy_message(&helper->failure, &board->farewell);
        }
        helper->ended = true;
        shutdown(helper->socket, SHUT_RDWR);
        if (board) {
            ++board->progress;
            bf_futex_wake(&board->progress, INT_MAX);
        }
    }
    pthread_mutex_unlock(&helper->ending);
}

static void end_for_silence(BfHelper* helper, uint32_t patience, const char* when)
{
    BfError cause;
    bf_error_set(&cause, "the OpenCL driver did not answer for %u s %s", (patience + 999) / 1000,
                 when);
    bf_helper_end(helper, cause.message);
}

// True when the socket has one of `events` or has been closed; false after a tick.
static bool await(const BfHelper* helper, short events)
{
    const uint64_t until = bf_now() + TICK * (BF_SECOND / 1000);
    struct pollfd socket = {helper->socket, events, 0};
    for (uint64_t now = bf_now(); now < until; now = bf_now()) {
        if (poll(&socket, 1, (int)((until - now) * 1000 / BF_SECOND) + 1) > 0) {
            return true;
        }
    }
    return poll(&socket, 1, 0) > 0;
}

static BfStatus ask(BfHelper* helper, const BfQuestion* question, const BfEnclosed* enclosed,
                    BfAnswer* answer, BfError* error)
{
    const bool compiles = question->ask != BF_ASK_NOTHING && question->ask != BF_ASK_LIST;
    const uint32_t patience = helper->patience * (compiles ? COMPILING : 1);

    pthread_mutex_lock(&helper->asking);
    bool answered = bf_channel_send(helper->socket, question, sizeof *question, enclosed);
    for (uint32_t waited = TICK; answered && !await(helper, POLLIN); waited += TICK) {
        if (waited >= patience) {
            end_for_silence(helper, patience, compiles ? "while starting" : "while probed");
            answered = false;
        }
    }
    answered = answered && bf_channel_receive(helper->socket, answer, sizeof *answer, NULL);
    pthread_mutex_unlock(&helper->asking);

    if (!answered) {
        bf_helper_end(helper, NULL);
        return BF_FAIL(error, helper->status, "%s", helper->failure.message);
    }
    if (answer->status != BF_OK) {
        copy_message(error, &answer->error);
    }
    return answer->status;
}

BfStatus bf_helper_list(BfHelper* helper, BfOpenclList* list, BfError* error)
{
    BfAnswer answer;
    const BfStatus status = ask(helper, &(BfQuestion){.ask = BF_ASK_LIST}, NULL, &answer, error);
    if (status == BF_OK) {
        *list = answer.list;
    }
    return status;
}

// The helper measures the device. A job also crosses to the helper and back, which costs the same
// two wake-ups as an empty question.
static BfStatus add_crossing(BfHelper* helper, BfDeviceCosts* costs, BfError* error)
{
    const BfQuestion nothing = {.ask = BF_ASK_NOTHING};
    double times[PINGS];
    for (size_t p = 0; p < PINGS; ++p) {
        BfAnswer answer;
        const uint64_t start = bf_now();
        const BfStatus status = ask(helper, &nothing, NULL, &answer, error);
        if (status != BF_OK) {
            return status;
        }
        times[p] = bf_seconds_since(start);
    }
    bf_sort_times(times, PINGS);
    costs->round_trip += times[PINGS - 2] + (double)BF_MAX_GATHER / BF_SECOND;
    costs->host_job += times[PINGS / 2];
    return BF_OK;
}

BfStatus bf_helper_open(BfHelper* helper, const BfOpenclInfo* info, BfError* error)
{
    BfEnclosed board = {.count = 1};
    BfStatus status = bf_shared_new(sizeof(BfBoard), &helper->shared, board.descriptors, error);
    if (status != BF_OK) {
        return status;
    }
    pthread_mutex_lock(&helper->ending);
    helper->board = helper->shared.data;
    pthread_mutex_unlock(&helper->ending);

    BfAnswer answer;
    const BfQuestion question = {.ask = BF_ASK_OPEN, .index = info->index};
    status = ask(helper, &question, &board, &answer, error);
    close(board.descriptors[0]);
    if (status != BF_OK) {
        return status;
    }
    helper->info = *info;
    helper->findings = answer.findings;
    return add_crossing(helper, &helper->findings.costs, error);
}

BfStatus bf_helper_add_stage(BfHelper* helper, const BfOrder* order, int ring, int upload,
                             BfError* error)
{
    BfAnswer answer;
    const BfQuestion question = {.ask = BF_ASK_STAGE, .order = *order};
    return ask(helper, &question, &(BfEnclosed){{ring, upload}, 2}, &answer, error);
}

BfStatus bf_helper_add_set(BfHelper* helper, const BfOrder* order, uint32_t set, uint32_t like,
                           int upload, BfError* error)
{
    BfAnswer answer;
    const BfQuestion question = {BF_ASK_SET, set, like, *order};
    return ask(helper, &question, &(BfEnclosed){{upload}, 1}, &answer, error);
}

void bf_helper_watch(BfHelper* helper)
{
    uint64_t last_seen = 0;
    uint32_t silence = 0;
    while (!await(helper, 0)) {
        const uint64_t caught_up = helper->board->caught_up;
        silence = caught_up == last_seen ? silence + TICK : 0;
        last_seen = caught_up;

        const bool hurry = helper->doubts > caught_up && helper->patience > PATIENCE_IN_DOUBT;
        const uint32_t patience = hurry ? PATIENCE_IN_DOUBT : helper->patience;
        if (silence >= patience) {
            end_for_silence(helper, patience, "while in use");
        }
    }
    bf_helper_end(helper, NULL);
}

void bf_helper_ring(BfHelper* helper)
{
    BfBoard* board = helper->board;
    ++board->bell;
    if (atomic_exchange(&board->asleep, 0)) {
        bf_futex_wake(&board->bell, 1);
    }
}
