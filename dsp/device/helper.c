#include "dsp/device/helper.h"

#include "dsp/base/clock.h"
#include "dsp/base/futex.h"
#include "dsp/base/number.h"
#include "dsp/device/protocol.h"
#include "dsp/plan/executor.h"
#include "dsp/plan/noise.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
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

// Seconds that a thread with no real-time priority may wait for a core on a busy machine. Drivers
// submit and complete on such threads of their own, whatever priority the pump has.
#define ORDINARY_WAIT 2e-3

// The helper's environment: the host's, less the libraries that the host brought along for
// itself. Ardour's own bundle puts its old C++ runtime and others on LD_LIBRARY_PATH, and a driver
// that is given those may not load. Other folders there stay, since they may hold the driver.
static const char variable[] = "LD_LIBRARY_PATH=";

static bool starts_with(const char* text, const char* start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void go_up(char* path)
{
    char* slash = strrchr(path, '/');
    *(slash ? slash : path) = '\0';
}

// For a program PREFIX/bin/host, that is its own folder and all under PREFIX/lib*, unless the
// prefix is the system's.
static bool belongs_to_host(const char* entry)
{
    char host[PATH_MAX];
    char folder[PATH_MAX];
    if (!realpath("/proc/self/exe", host) || !realpath(entry, folder)) {
        return false;
    }
    go_up(host);
    if (strcmp(folder, host) == 0) {
        return true;
    }
    go_up(host);
    const bool is_system = !host[0] || strcmp(host, "/usr") == 0 || strcmp(host, "/usr/local") == 0;
    return !is_system && starts_with(folder, host) && starts_with(folder + strlen(host), "/lib");
}

// In place. False if no folder is left.
static bool drop_host_folders(char* list)
{
    char* end = list;
    for (char* rest = list; rest;) {
        const char* entry = strsep(&rest, ":");
        if (entry[0] && !belongs_to_host(entry)) {
            const size_t length = strlen(entry);
            if (end > list) {
                *end++ = ':';
            }
            end = (char*)memmove(end, entry, length) + length;
        }
    }
    *end = '\0';
    return end > list;
}

// Null when out of memory. Release with one free().
static char** helper_environment(void)
{
    size_t count = 0;
    const char* libraries = "";
    for (; environ && environ[count]; ++count) {
        libraries = starts_with(environ[count], variable) ? environ[count] : libraries;
    }
    const size_t size = strlen(libraries) + 1;
    char** result = malloc((count + 1) * sizeof *result + size);
    if (!result) {
        return NULL;
    }
    char* copy = memcpy(result + count + 1, libraries, size);
    size_t kept = 0;
    for (size_t e = 0; e < count; ++e) {
        if (!starts_with(environ[e], variable)) {
            result[kept++] = environ[e];
        }
    }
    if (copy[0] && drop_host_folders(copy + strlen(variable))) {
        result[kept++] = copy;
    }
    result[kept] = NULL;
    return result;
}

// The helper gets the other end of `socket`, the host's standard error, and nothing else. The
// kernel kills it when the calling *thread* ends.
static BfStatus spawn(pid_t* process, int* socket, BfError* error)
{
    char** environment = helper_environment();
    if (!environment) {
        return BF_FAIL_MEMORY(error);
    }
    const BfProgram helper = {BF_HELPER_NAME, "the OpenCL helper", BF_PROTOCOL,
                              environment,    SOCK_SEQPACKET,      -1};
    const BfStatus status = bf_program_spawn(&helper, process, socket, error);
    free(environment);
    return status;
}

static BfStatus describe(int ending, BfError* how)
{
    if (WIFSIGNALED(ending)) {
        const int number = WTERMSIG(ending);
        const char* name = sigabbrev_np(number);
        const bool crashed = number == SIGSEGV || number == SIGBUS || number == SIGILL ||
                             number == SIGFPE || number == SIGTRAP;
        const char* what = number == SIGABRT ? "the OpenCL driver aborted"
                           : crashed         ? "the OpenCL driver crashed"
                                             : "the OpenCL helper was killed";
        return BF_FAIL(how, BF_DEVICE_FAILED, "%s (SIG%s)", what, name ? name : "RT");
    }
    switch (WEXITSTATUS(ending)) {
    case BF_EXIT_MISSING_LIBRARY:
        return BF_FAIL(how, BF_NO_DEVICE, "the OpenCL loader, libOpenCL.so.1, is not installed");
    case BF_EXIT_WRONG_PROTOCOL:
        return BF_FAIL(how, BF_DEVICE_FAILED,
                       BF_HELPER_NAME " is from another version of binfold; restart this program");
    default:
        return BF_FAIL(how, BF_DEVICE_FAILED, "the OpenCL helper exited with status %d",
                       WEXITSTATUS(ending));
    }
}

// Kills it unless it has ended already, reaps it, and says how it ended. Returns BF_NO_DEVICE if
// it could not load OpenCL at all, and else BF_DEVICE_FAILED.
static BfStatus end_process(pid_t process, BfError* how)
{
    int ending = 0;
    if (!bf_program_end(process, &ending)) {
        return BF_FAIL(how, BF_DEVICE_FAILED, "the OpenCL helper ended");
    }
    return describe(ending, how);
}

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
    const BfStatus status = spawn(&fresh->process, &fresh->socket, error);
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
        helper->status = end_process(helper->process, &helper->failure);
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
static bool await(int descriptor, short events)
{
    const uint64_t until = bf_now() + TICK * (BF_SECOND / 1000);
    struct pollfd socket = {descriptor, events, 0};
    for (uint64_t now = bf_now(); now < until; now = bf_now()) {
        if (poll(&socket, 1, (int)((until - now) * 1000 / BF_SECOND) + 1) > 0) {
            return true;
        }
    }
    return poll(&socket, 1, 0) > 0;
}

// Ends the helper if the socket stays without `events` for all of its patience.
static bool await_helper(BfHelper* helper, int socket, short events, BfAsk ask)
{
    const bool compiles = ask != BF_ASK_NOTHING && ask != BF_ASK_LIST;
    const uint32_t patience = helper->patience * (compiles ? COMPILING : 1);
    for (uint32_t waited = TICK; !await(socket, events); waited += TICK) {
        if (waited >= patience) {
            end_for_silence(helper, patience, compiles ? "while starting" : "while probed");
        }
        if (helper->ended) {
            return false;
        }
    }
    return true;
}

// A feed, and the two ends of its socket. The helper's is the first that the question encloses.
typedef struct {
    BfHelper* helper;
    BfFeed* feed;
    int ends[2];
} Stream;

static bool send_bytes(void* context, const void* bytes, size_t size)
{
    const Stream* stream = context;
    for (size_t done = 0; done < size;) {
        const ssize_t sent = send(stream->ends[0], (const char*)bytes + done, size - done,
                                  MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent >= 0) {
            done += (size_t)sent;
        } else if (errno != EAGAIN ||
                   !await_helper(stream->helper, stream->ends[0], POLLOUT, BF_ASK_STAGE)) {
            return false;
        }
    }
    return true;
}

// `stream` may be null, and is closed.
static BfStatus ask(BfHelper* helper, const BfQuestion* question, const BfEnclosed* enclosed,
                    Stream* stream, BfAnswer* answer, BfError* error)
{
    pthread_mutex_lock(&helper->asking);
    bool answered = bf_channel_send(helper->socket, question, sizeof *question, enclosed);
    if (stream) {
        close(stream->ends[1]);
        bf_upload_send(stream->feed, send_bytes, stream);
        close(stream->ends[0]);
    }
    answered = answered && await_helper(helper, helper->socket, POLLIN, question->ask) &&
               bf_channel_receive(helper->socket, answer, sizeof *answer, NULL);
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
    BF_TRY(ask(helper, &(BfQuestion){.ask = BF_ASK_LIST}, NULL, NULL, &answer, error));
    *list = answer.list;
    return BF_OK;
}

// The helper measures the device. A job also crosses to the helper and back, which costs the same
// two wake-ups as an empty question. These threads have no priority, so the slow ones tell nothing.
static BfStatus add_crossing(BfHelper* helper, BfDeviceCosts* costs, BfError* error)
{
    const BfQuestion nothing = {.ask = BF_ASK_NOTHING};
    double times[PINGS];
    for (size_t p = 0; p < PINGS; ++p) {
        BfAnswer answer;
        const uint64_t start = bf_now();
        BF_TRY(ask(helper, &nothing, NULL, NULL, &answer, error));
        times[p] = bf_seconds_since(start);
    }
    bf_sort_times(times, PINGS);
    costs->round_trip += times[PINGS / 2] + (double)BF_MAX_GATHER / BF_SECOND;
    costs->host_job += times[PINGS / 2];
    return BF_OK;
}

BfStatus bf_helper_open(BfHelper* helper, const BfOpenclInfo* info, BfError* error)
{
    BfEnclosed board = {.count = 1};
    BF_TRY(bf_shared_new(sizeof(BfBoard), &helper->shared, board.descriptors, error));
    pthread_mutex_lock(&helper->ending);
    helper->board = helper->shared.data;
    pthread_mutex_unlock(&helper->ending);

    BfAnswer answer = {0};
    const BfQuestion question = {.ask = BF_ASK_OPEN, .index = info->index};
    const BfStatus status = ask(helper, &question, &board, NULL, &answer, error);
    close(board.descriptors[0]);
    if (status != BF_OK) {
        return status;
    }
    helper->info = *info;
    helper->findings = answer.findings;
    helper->findings.costs.round_trip += ORDINARY_WAIT;
    helper->tightest = INFINITY;
    return add_crossing(helper, &helper->findings.costs, error);
}

BfStatus bf_helper_load(BfHelper* helper, BfQuestion question, int ring, const BfResponse* response,
                        BfError* error)
{
    const BfStage* stage = &question.order.stage;
    BfFeed feed;
    BfStatus status = bf_feed_init(&feed, response, stage, question.like == BF_NO_SET, error);
    if (status == BF_OK && question.ask == BF_ASK_STAGE && stage->allowance > 0) {
        helper->tightest = fminf(helper->tightest, stage->allowance);
    }
    Stream stream = {helper, .feed = &feed};
    if (status == BF_OK && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, stream.ends)) {
        status =
            BF_FAIL(error, BF_SYSTEM_FAILED, "cannot reach the OpenCL helper: %s", strerror(errno));
    }
    if (status == BF_OK) {
        const BfEnclosed enclosed = {{stream.ends[1], ring}, ring < 0 ? 1 : 2};
        BfAnswer answer;
        bf_upload_describe(&feed, &question.order);
        status = ask(helper, &question, &enclosed, &stream, &answer, error);
    }
    bf_pieces_destroy(&feed.pieces);
    return status;
}

BfDeviceCosts bf_helper_costs(const BfHelper* helper)
{
    BfDeviceCosts costs = helper->findings.costs;
    costs.round_trip = fmax(costs.round_trip, helper->least_trip);
    costs.multiply_byte *= pow(1.25, helper->distrusts);
    return costs;
}

// An allowance must hold over two round trips.
void bf_helper_distrust(BfHelper* helper)
{
    const float tightest = atomic_exchange(&helper->tightest, INFINITY);
    helper->least_trip = isinf(tightest) ? helper->least_trip : tightest / 2;
    ++helper->distrusts;
}

void bf_helper_watch(BfHelper* helper)
{
    uint64_t last_seen = 0;
    uint32_t silence = 0;
    while (!await(helper->socket, 0)) {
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
