// binfold-sofa: reads one SOFA file for dsp/load/formats/sofa.c. It is a process of its own so that
// netCDF, HDF5 and their faults stay out of the host.
#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/base/program.h"
#include "dsp/base/status.h"
#include "dsp/load/formats/sofa_protocol.h"

#include <errno.h>
#include <math.h>
#include <netcdf.h>
#include <netcdf_mem.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

// --- A SOFA variable. Its axes have names of one letter, and any of them may be left out, or be
// the axis I of length 1, where all values along it are the same.

typedef enum {
    AXIS_MEASUREMENT,
    AXIS_RECEIVER,
    AXIS_EMITTER,
    AXIS_COORDINATE,
    AXIS_FRAME,
    AXIS_COUNT,
} Axis;

typedef struct {
    bool exists;
    int id;
    size_t count;               // of values
    size_t lengths[AXIS_COUNT]; // 1 for an axis that it lacks
    size_t strides[AXIS_COUNT]; // 0 where the length is 1
    double* values;             // null until it is read; the caller frees them
} Variable;

static const char letters[AXIS_COUNT + 1] = "MRECN";

static BfStatus refuse(int cause, const char* name, BfError* error)
{
    return BF_FAIL(error, BF_BAD_FILE, "the SOFA file is damaged: %s cannot be read (%s)", name,
                   nc_strerror(cause));
}

// Finds its shape. One that is not there is no failure. `axes` has the letters that it may have,
// beside I.
static BfStatus variable_find(int file, const char* name, const char* axes, Variable* variable,
                              BfError* error)
{
    *variable = (Variable){.count = 1, .lengths = {1, 1, 1, 1, 1}};
    int dimensions[NC_MAX_VAR_DIMS];
    int rank = 0;
    int cause = nc_inq_varid(file, name, &variable->id);
    if (cause == NC_ENOTVAR) {
        return BF_OK;
    }
    cause = cause ? cause : nc_inq_var(file, variable->id, NULL, NULL, &rank, dimensions, NULL);
    while (!cause && rank-- > 0) {
        char letter[NC_MAX_NAME + 1] = "";
        size_t length = 0;
        cause = nc_inq_dim(file, dimensions[rank], letter, &length);
        if (cause || length == 1) {
            continue;
        }
        const char* known =
            strlen(letter) == 1 && strchr(axes, *letter) ? strchr(letters, *letter) : NULL;
        if (!known || variable->strides[known - letters] || !length) {
            return BF_FAIL(error, BF_BAD_FILE, "%s cannot have an axis '%.20s' of length %zu", name,
                           letter, length);
        }
        variable->lengths[known - letters] = length;
        variable->strides[known - letters] = variable->count;
        if (__builtin_mul_overflow(variable->count, length, &variable->count) ||
            variable->count > SIZE_MAX / sizeof(double)) {
            return BF_FAIL(error, BF_OVER_LIMIT, "%s is too large for any memory", name);
        }
    }
    variable->exists = !cause;
    return cause ? refuse(cause, name, error) : BF_OK;
}

// netCDF gives what was never written as a value of its own, which is the same in both widths.
static bool is_missing(double value)
{
    return value == NC_FILL_DOUBLE;
}

// Finds it and reads it. Each axis has the length that it has in `like`, or 1.
static BfStatus variable_read(int file, const char* name, const char* axes, const Variable* like,
                              Variable* variable, BfError* error)
{
    const BfStatus status = variable_find(file, name, axes, variable, error);
    if (status != BF_OK || !variable->exists) {
        return status;
    }
    for (Axis axis = 0; axis < AXIS_COUNT; ++axis) {
        const size_t length = variable->lengths[axis];
        const bool fits = axis == AXIS_COORDINATE ? length == (strchr(axes, 'C') ? 3 : 1)
                                                  : length == 1 || length == like->lengths[axis];
        if (!fits) {
            return BF_FAIL(error, BF_BAD_FILE, "%s does not fit the filters along its axis %c",
                           name, letters[axis]);
        }
    }
    variable->values = calloc(variable->count, sizeof(double));
    if (!variable->values) {
        return BF_FAIL_MEMORY(error);
    }
    const int cause = nc_get_var_double(file, variable->id, variable->values);
    for (size_t v = 0; v < variable->count; ++v) {
        variable->values[v] = is_missing(variable->values[v]) ? NAN : variable->values[v];
    }
    return cause ? refuse(cause, name, error) : BF_OK;
}

// The values of a variable that exists. One that was never written is NaN.
static BfStatus variable_read_floats(int file, const char* name, const Variable* variable,
                                     float** values, BfError* error)
{
    float* floats = *values = calloc(variable->count, sizeof **values);
    if (!floats) {
        return BF_FAIL_MEMORY(error);
    }
    const int cause = nc_get_var_float(file, variable->id, floats);
    for (size_t v = 0; v < variable->count; ++v) {
        floats[v] = is_missing(floats[v]) ? NAN : floats[v];
    }
    return cause ? refuse(cause, name, error) : BF_OK;
}

// `across` is the receiver or the coordinate.
static double variable_at(const Variable* variable, size_t measurement, size_t emitter,
                          size_t across)
{
    const size_t* strides = variable->strides;
    return variable
        ->values[measurement * strides[AXIS_MEASUREMENT] + emitter * strides[AXIS_EMITTER] +
                 across * (strides[AXIS_RECEIVER] + strides[AXIS_COORDINATE])];
}

// An attribute of a variable, or of NC_GLOBAL. Empty if it is missing, or too long.
// Writers store text as characters, or as one string.
static void read_attribute(int file, int variable, const char* name, char* text, size_t size)
{
    nc_type type = NC_NAT;
    size_t length = 0;
    char* string = NULL;
    memset(text, 0, size);
    nc_inq_att(file, variable, name, &type, &length);
    if (type == NC_CHAR && length < size) {
        nc_get_att_text(file, variable, name, text);
    } else if (type == NC_STRING && length == 1 &&
               nc_get_att_string(file, variable, name, &string) == NC_NOERR) {
        snprintf(text, size, "%s", string ? string : "");
        nc_free_string(1, &string);
    }
}

// --- Where the sound came from in each measurement.

// An emitter's position is in its source's own frame. An up vector has the type of its view.
typedef enum {
    LISTENER,
    LISTENER_VIEW,
    LISTENER_UP,
    SOURCE,
    SOURCE_VIEW,
    SOURCE_UP,
    EMITTER,
    POSITION_COUNT,
} Role;

static const struct {
    const char* name;
    BfVector usual;
} roles[POSITION_COUNT] = {
    {"ListenerPosition", {0, 0, 0}}, {"ListenerView", {1, 0, 0}}, {"ListenerUp", {0, 0, 1}},
    {"SourcePosition", {0, 0, 0}},   {"SourceView", {1, 0, 0}},   {"SourceUp", {0, 0, 1}},
    {"EmitterPosition", {0, 0, 0}},
};

typedef struct {
    Variable variable;
    bool is_spherical;
    double degrees; // in its unit of angle
} Position;

static bool is_up(Role role)
{
    return role == LISTENER_UP || role == SOURCE_UP;
}

static BfStatus read_position(int file, const Variable* filters, Position* positions, Role role,
                              BfError* error)
{
    Position* position = &positions[role];
    const BfStatus status = variable_read(file, roles[role].name, role == EMITTER ? "MEC" : "MC",
                                          filters, &position->variable, error);
    if (status != BF_OK || !position->variable.exists) {
        return status;
    }
    char type[64];
    char units[64];
    read_attribute(file, position->variable.id, "Type", type, sizeof type);
    read_attribute(file, position->variable.id, "Units", units, sizeof units);
    if (!*type && is_up(role)) {
        position->is_spherical = positions[role - 1].is_spherical;
        position->degrees = positions[role - 1].degrees;
        return BF_OK;
    }
    position->degrees = strcasestr(units, "rad") ? 180 / M_PI : 1;
    position->is_spherical =
        *type ? strcasecmp(type, "spherical") == 0 : strcasestr(units, "deg") != NULL;
    if (*type && !position->is_spherical && strcasecmp(type, "cartesian") != 0) {
        return BF_FAIL(error, BF_BAD_FILE, "%s is of the type '%s', and not cartesian or spherical",
                       roles[role].name, type);
    }
    return BF_OK;
}

static BfVector plus(BfVector u, double times, BfVector v)
{
    return (BfVector){u.x + times * v.x, u.y + times * v.y, u.z + times * v.z};
}

static BfVector vector_at(const Position* positions, Role role, size_t measurement, size_t emitter)
{
    const Position* position = &positions[role];
    if (!position->variable.values) {
        return roles[role].usual;
    }
    const BfVector v = {variable_at(&position->variable, measurement, emitter, 0),
                        variable_at(&position->variable, measurement, emitter, 1),
                        variable_at(&position->variable, measurement, emitter, 2)};
    // Writers leave the usual up vector as it is when they make the view spherical.
    if (!position->is_spherical || (is_up(role) && v.x == 0 && v.y == 0 && v.z == 1)) {
        return v;
    }
    // A view needs no radius, and is often given none.
    const bool is_direction = role != LISTENER && role != SOURCE && role != EMITTER;
    return plus((BfVector){0}, is_direction ? 1 : v.z,
                bf_direction(v.x * position->degrees, v.y * position->degrees));
}

static BfPose pose_at(const Position* positions, Role view, size_t measurement)
{
    BfHead head = bf_head_facing(vector_at(positions, view, measurement, 0));
    const BfPose upright = bf_pose_of(head);
    const BfVector up = bf_seen_from(&upright, vector_at(positions, view + 1, measurement, 0));
    head.roll = hypot(up.y, up.z) < 1e-9 ? 0 : atan2(-up.y, up.z) * 180 / M_PI;
    return bf_pose_of(head);
}

static BfBearing bearing_at(const Position* positions, size_t measurement, size_t emitter)
{
    const BfPose source = pose_at(positions, SOURCE_VIEW, measurement);
    const BfPose listener = pose_at(positions, LISTENER_VIEW, measurement);
    const BfVector offset = vector_at(positions, EMITTER, measurement, emitter);
    BfVector way = plus(vector_at(positions, SOURCE, measurement, 0), -1,
                        vector_at(positions, LISTENER, measurement, 0));
    way = plus(plus(plus(way, offset.x, source.front), offset.y, source.left), offset.z, source.up);
    const double distance = sqrt(bf_dot(way, way));
    const BfVector stood = plus((BfVector){0}, 1 / distance, way);
    return (BfBearing){bf_seen_from(&listener, stood), stood, listener.front, distance};
}

// Fills in the bearing of a pair for each measurement and emitter of `filters`.
static BfStatus read_bearings(int file, const Variable* filters, BfSofaPair* pairs, BfError* error)
{
    Position positions[POSITION_COUNT] = {0};
    BfStatus status = BF_OK;
    for (Role role = 0; role < POSITION_COUNT && status == BF_OK; ++role) {
        status = read_position(file, filters, positions, role, error);
    }
    const size_t emitters = filters->lengths[AXIS_EMITTER];
    for (size_t p = 0; p < filters->lengths[AXIS_MEASUREMENT] * emitters && status == BF_OK; ++p) {
        pairs[p].bearing = bearing_at(positions, p / emitters, p % emitters);
        if (pairs[p].bearing.distance == 0) {
            status =
                BF_FAIL(error, BF_BAD_FILE,
                        "measurement %zu has no direction: its source is where the listener is",
                        p / emitters + 1);
        }
    }
    for (Role role = 0; role < POSITION_COUNT; ++role) {
        free(positions[role].variable.values);
    }
    return status;
}

// --- The answer to the host.

typedef struct {
    BfSofaHeader header;
    Variable filters;
    BfSofaPair* pairs;
    float* taps;
} Answer;

// netCDF gets bytes and never the file's name, which it would fetch if it looked like a URL.
static BfStatus open_input(int* file, BfError* error)
{
    struct stat facts = {0};
    fstat(STDIN_FILENO, &facts);
    const size_t size = (size_t)facts.st_size;
    void* bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, STDIN_FILENO, 0);
    const int cause =
        bytes == MAP_FAILED ? errno : nc_open_mem("set", NC_NOWRITE, size, bytes, file);
    if (cause) {
        return BF_FAIL(error, BF_BAD_FILE, "the SOFA file is damaged or cut short (%s)",
                       nc_strerror(cause));
    }
    return BF_OK;
}

static BfStatus find_filters(int file, Answer* answer, BfError* error)
{
    BfSofaHeader* header = &answer->header;
    const size_t* lengths = answer->filters.lengths;
    read_attribute(file, NC_GLOBAL, "SOFAConventions", header->convention,
                   sizeof header->convention);
    if (!*header->convention) {
        return BF_FAIL(error, BF_BAD_FILE, "this is netCDF or HDF5, but not SOFA");
    }
    BF_TRY(variable_find(file, "Data.IR", "MREN", &answer->filters, error));
    if (!answer->filters.exists) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "SOFA's %s has no impulse responses; SimpleFreeFieldHRIR, GeneralFIR and "
                       "MultiSpeakerBRIR do",
                       header->convention);
    }
    if (lengths[AXIS_RECEIVER] != 2) {
        return BF_FAIL(error, BF_BAD_FILE, "the set has %zu receiver%s, and not two ears",
                       lengths[AXIS_RECEIVER], bf_plural(lengths[AXIS_RECEIVER]));
    }
    const size_t pairs = lengths[AXIS_MEASUREMENT] * lengths[AXIS_EMITTER];
    if (pairs > BF_MAX_BEARINGS || lengths[AXIS_FRAME] > BF_MAX_TAPS) {
        return BF_FAIL(error, BF_OVER_LIMIT,
                       "%zu directions of %zu taps are over the limit of %u of %u", pairs,
                       lengths[AXIS_FRAME], BF_MAX_BEARINGS, BF_MAX_TAPS);
    }
    header->measurements = (uint32_t)lengths[AXIS_MEASUREMENT];
    header->emitters = (uint32_t)lengths[AXIS_EMITTER];
    header->frames = (uint32_t)lengths[AXIS_FRAME];
    // netCDF holds them as doubles while it converts them, and the host has a copy.
    return bf_memory_check((uint64_t)answer->filters.count * (sizeof(double) + sizeof(float)),
                           "the set", error);
}

static BfStatus read_rate(int file, Answer* answer, BfError* error)
{
    Variable rates;
    BfStatus status =
        variable_read(file, "Data.SamplingRate", "M", &answer->filters, &rates, error);
    for (size_t r = 0; status == BF_OK && r < rates.count; ++r) {
        if (!rates.values || rates.values[r] != rates.values[0]) {
            status = BF_FAIL(error, BF_BAD_FILE, "Data.SamplingRate does not give one sample rate");
        } else {
            answer->header.rate = rates.values[0];
        }
    }
    free(rates.values);
    return status;
}

static BfStatus read_delays(int file, Answer* answer, BfError* error)
{
    const size_t emitters = answer->header.emitters;
    Variable delays;
    const BfStatus status =
        variable_read(file, "Data.Delay", "MRE", &answer->filters, &delays, error);
    for (size_t p = 0;
         status == BF_OK && delays.values && p < answer->header.measurements * emitters; ++p) {
        for (size_t ear = 0; ear < 2; ++ear) {
            answer->pairs[p].delays[ear] = variable_at(&delays, p / emitters, p % emitters, ear);
        }
    }
    free(delays.values);
    return status;
}

static BfStatus read_set(Answer* answer, BfError* error)
{
    int file = 0;
    BfStatus status = open_input(&file, error);
    status = status != BF_OK ? status : find_filters(file, answer, error);
    if (status != BF_OK) {
        return status;
    }
    answer->pairs = calloc((size_t)answer->header.measurements * answer->header.emitters,
                           sizeof *answer->pairs);
    status = answer->pairs ? read_rate(file, answer, error) : BF_FAIL_MEMORY(error);
    status = status != BF_OK ? status : read_bearings(file, &answer->filters, answer->pairs, error);
    status = status != BF_OK ? status : read_delays(file, answer, error);
    return status != BF_OK
               ? status
               : variable_read_floats(file, "Data.IR", &answer->filters, &answer->taps, error);
}

// The conventions differ in whether the emitter comes before the frame or after it.
static void write_taps(const Answer* answer, FILE* host)
{
    const size_t* strides = answer->filters.strides;
    const size_t emitters = answer->header.emitters;
    for (size_t row = 0; row < 2 * emitters * answer->header.measurements; ++row) {
        const float* taps = answer->taps + row / emitters / 2 * strides[AXIS_MEASUREMENT] +
                            row / emitters % 2 * strides[AXIS_RECEIVER] +
                            row % emitters * strides[AXIS_EMITTER];
        const size_t together = strides[AXIS_FRAME] == 1 ? answer->header.frames : 1;
        for (size_t t = 0; t < answer->header.frames; t += together) {
            fwrite(taps + t * strides[AXIS_FRAME], sizeof *taps, together, host);
        }
    }
}

int main(int argc, char** argv)
{
    FILE* host =
        argc == 2 && strcmp(argv[1], BF_SOFA_PROTOCOL) == 0 ? fdopen(BF_PROGRAM_SOCKET, "w") : NULL;
    if (!host) {
        fputs(BF_SOFA_READER " " BF_VERSION " is started by binfold of the same version, "
                             "and has no use by hand. Try `binfold info --ir FILE`.\n",
              stderr);
        return BF_EXIT_WRONG_PROTOCOL;
    }
    prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL);
    Answer answer = {0};
    BfError error = {0};
    BfSofaHeader* header = &answer.header;
    const BfStatus status = read_set(&answer, &error);
    header->status = status;
    snprintf(header->failure, sizeof header->failure, "%.*s", (int)sizeof header->failure - 1,
             error.message);
    fwrite(header, sizeof *header, 1, host);
    if (status == BF_OK) {
        fwrite(answer.pairs, sizeof *answer.pairs, (size_t)header->measurements * header->emitters,
               host);
        write_taps(&answer, host);
    }
    // HDF5's exit handler would go through a damaged file once more.
    _exit(fclose(host) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}
