// binfold-sofa: reads one SOFA file for dsp/load/formats/sofa.c. It is a process of its own so that
// netCDF, HDF5 and their faults stay out of the host.
#include "dsp/base/limits.h"
#include "dsp/base/memory.h"
#include "dsp/base/program.h"
#include "dsp/base/status.h"
#include "helpers/sofa/positions.h"

#include <errno.h>
#include <netcdf.h>
#include <netcdf_mem.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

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
    if (strcmp(header->convention, "SimpleHeadphoneIR") == 0) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "SOFA's SimpleHeadphoneIR is a measurement of headphones, with no "
                       "directions; give a correction that was made from it");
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
    answer->header.lists_right_ear_first = lists_right_ear_first(file, &answer->filters);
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
