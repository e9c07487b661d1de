// SOFA files. They are netCDF, whose library brings dozens of others and trusts its input, so a
// program of its own reads them: see helpers/sofa. Nothing that it says is trusted here.
#include "dsp/base/limits.h"
#include "dsp/base/program.h"
#include "dsp/load/directions/directions.h"
#include "dsp/load/formats/formats.h"
#include "dsp/load/formats/sofa_protocol.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

// The reader is silent while it unpacks the file. It gets this long, and more for a large one.
#define PATIENCE_SECONDS 10
#define BYTES_A_SECOND 2000000

#define SAME_VIEW 0.999999 // the cosine of a tenth of a degree

typedef struct {
    BfLoader* loader;
    int socket;
    bool has_ended; // before it had said all
} Reader;

static bool is_netcdf(const BfContent* content)
{
    static const char hdf5[] = "\x89HDF\r\n\x1a\n";
    const char* head = content->head.begin;
    return bf_span_length(content->head) >= strlen(hdf5) &&
           (memcmp(head, hdf5, strlen(hdf5)) == 0 || memcmp(head, "CDF\1", 4) == 0 ||
            memcmp(head, "CDF\2", 4) == 0 || memcmp(head, "CDF\5", 4) == 0);
}

static BfStatus receive(Reader* reader, void* bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        const ssize_t got = recv(reader->socket, (char*)bytes + done, count - done, 0);
        if (got == 0 || (got < 0 && errno != EINTR)) {
            reader->has_ended = got == 0 || errno != EAGAIN;
            return BF_FAIL(reader->loader->error, BF_BAD_FILE,
                           "the SOFA reader hung and was stopped; the file may be damaged");
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return BF_OK;
}

static BfStatus check_header(BfSofaHeader* header, BfError* error)
{
    header->failure[sizeof header->failure - 1] = '\0';
    header->convention[sizeof header->convention - 1] = '\0';
    if (header->status != BF_OK) {
        return BF_FAIL(error, header->status == BF_OVER_LIMIT ? BF_OVER_LIMIT : BF_BAD_FILE, "%s",
                       header->failure);
    }
    const uint64_t count = (uint64_t)header->measurements * header->emitters;
    if (!count || count > BF_MAX_BEARINGS || !header->frames || header->frames > BF_MAX_TAPS) {
        return BF_FAIL(error, BF_BAD_FILE, "the SOFA reader's answer makes no sense");
    }
    if (!(header->rate >= BF_MIN_RATE && header->rate <= BF_MAX_RATE)) {
        return BF_FAIL(error, BF_BAD_FILE, "a sample rate of %g Hz is outside %u to %u Hz",
                       header->rate, BF_MIN_RATE, BF_MAX_RATE);
    }
    return BF_OK;
}

static BfStatus check_pair(const BfSofaPair* pair, const BfEarFilter* ears, uint32_t frames,
                           uint32_t measurement, BfError* error)
{
    const BfBearing* bearing = &pair->bearing;
    if (!isfinite(bf_dot(bearing->heard, bearing->stood) + bf_dot(bearing->view, bearing->view) +
                  bearing->distance) ||
        bearing->distance < 0) {
        return BF_FAIL(error, BF_BAD_FILE, "measurement %u has a position that is no number",
                       measurement + 1);
    }
    for (const BfEarFilter* ear = ears; ear < ears + 2; ++ear) {
        if (!(ear->delay >= 0 && ear->delay <= BF_MAX_TAPS)) {
            return BF_FAIL(error, BF_BAD_FILE, "measurement %u has a delay of %g frames",
                           measurement + 1, ear->delay);
        }
        for (uint32_t t = 0; t < frames; ++t) {
            if (!isfinite(ear->taps[t])) {
                return BF_FAIL(error, BF_BAD_FILE,
                               "measurement %u has a tap that is missing or no number, at frame %u",
                               measurement + 1, t);
            }
        }
    }
    return BF_OK;
}

static BfStatus receive_set(Reader* reader, const BfSofaHeader* header, BfMeasured* set)
{
    BfLoader* loader = reader->loader;
    const size_t emitters = header->emitters;
    const size_t frames = header->frames;
    *set = (BfMeasured){(uint32_t)lround(header->rate), header->frames,
                        header->measurements * header->emitters, .emitters = header->emitters};
    float* taps = bf_loader_take(loader, 2 * (uint64_t)set->count * frames, sizeof *taps);
    BfSofaPair* pairs = taps ? bf_loader_take(loader, set->count, sizeof *pairs) : NULL;
    if (!pairs || !bf_measured_allocate(loader, set)) {
        return loader->refusal;
    }
    BF_TRY(receive(reader, pairs, set->count * sizeof *pairs));
    BF_TRY(receive(reader, taps, 2 * frames * set->count * sizeof *taps));
    for (size_t p = 0; p < set->count; ++p) {
        const size_t measurement = p / emitters;
        set->bearings[p] = pairs[p].bearing;
        for (size_t ear = 0; ear < 2; ++ear) {
            const size_t row = (2 * measurement + ear) * emitters + p % emitters;
            set->filters[2 * p + ear] = (BfEarFilter){taps + row * frames, pairs[p].delays[ear], 1};
        }
        BF_TRY(check_pair(&pairs[p], &set->filters[2 * p], header->frames, (uint32_t)measurement,
                          loader->error));
    }
    return BF_OK;
}

static BfStatus describe_end(int ending, BfError* error)
{
    if (WIFSIGNALED(ending)) {
        const char* name = sigabbrev_np(WTERMSIG(ending));
        return BF_FAIL(error, BF_BAD_FILE,
                       "the SOFA reader crashed (SIG%s); the file may be damaged",
                       name ? name : "RT");
    }
    switch (WEXITSTATUS(ending)) {
    case BF_EXIT_MISSING_LIBRARY:
        return BF_FAIL(error, BF_SYSTEM_FAILED, "SOFA files need netCDF, which is not installed");
    case BF_EXIT_WRONG_PROTOCOL:
        return BF_FAIL(error, BF_SYSTEM_FAILED,
                       BF_SOFA_READER " is from another version of binfold; restart this program");
    default:
        return BF_FAIL(error, BF_BAD_FILE, "the SOFA reader ended early; the file may be damaged");
    }
}

static BfStatus ask_reader(BfLoader* loader, const BfFile* file, BfSofaHeader* header,
                           BfMeasured* set)
{
    const BfProgram program = {BF_SOFA_READER, "the SOFA reader", BF_SOFA_PROTOCOL,
                               environ,        SOCK_STREAM,       file->descriptor};
    Reader reader = {.loader = loader};
    pid_t process = 0;
    BfStatus status = bf_program_spawn(&program, &process, &reader.socket, loader->error);
    if (status != BF_OK) {
        return BF_FAIL(loader->error, status, "%s; it is built where netCDF is installed",
                       loader->error->message);
    }
    const struct timeval patience = {PATIENCE_SECONDS + (time_t)(file->size / BYTES_A_SECOND), 0};
    setsockopt(reader.socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    status = receive(&reader, header, sizeof *header);
    status = status != BF_OK ? status : check_header(header, loader->error);
    status = status != BF_OK ? status : receive_set(&reader, header, set);
    int ending = 0;
    bf_program_end(process, &ending);
    close(reader.socket);
    return reader.has_ended ? describe_end(ending, loader->error) : status;
}

// If the listener never turned, as in FreeFieldHRIR, no loudspeaker was heard from another side.
// Then each is just one more direction.
static bool has_one_view(const BfMeasured* set)
{
    for (uint32_t b = 1; b < set->count; ++b) {
        if (bf_dot(set->bearings[b].view, set->bearings->view) < SAME_VIEW) {
            return false;
        }
    }
    return true;
}

static BfStatus build_sofa(BfLoader* loader, const BfContent* content, BfResponse** response)
{
    BfSofaHeader header = {0};
    BfMeasured set = {0};
    BF_TRY(ask_reader(loader, &content->file, &header, &set));
    const BinfoldFile source = {.path = content->file.path,
                                .format = bf_loader_print(loader, "SOFA, %s", header.convention),
                                .rate = set.rate,
                                .channels = 2 * set.count,
                                .frames = set.frames};
    BfStatus status = source.format ? bf_loader_add_source(loader, source) : loader->refusal;
    bf_settle_ears(loader, content->file.path, header.lists_right_ear_first, &set);
    set.emitters = has_one_view(&set) ? 1 : set.emitters;
    BfRig rig;
    status = status != BF_OK ? status : bf_settle_rig(loader, &rig);
    return status != BF_OK ? status : bf_place_set(loader, &set, &rig, response);
}

const BfFormat bf_format_sofa = {is_netcdf, .build = build_sofa};
