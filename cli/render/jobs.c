#include "cli/render/jobs.h"

#include "cli/audio/container.h"
#include "dsp/base/path.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A file, under whichever of its names. The inode is 0 for what is not a regular file.
typedef struct {
    dev_t device;
    ino_t inode;
} FileId;

static FileId file_id(const char* path, int standard_file)
{
    struct stat status;
    const int failed = strcmp(path, "-") == 0 ? fstat(standard_file, &status) : stat(path, &status);
    return failed || !S_ISREG(status.st_mode) ? (FileId){0}
                                              : (FileId){status.st_dev, status.st_ino};
}

static int compare_ids(const void* left, const void* right)
{
    const FileId* a = left;
    const FileId* b = right;
    return a->device != b->device ? (a->device > b->device) - (a->device < b->device)
                                  : (a->inode > b->inode) - (a->inode < b->inode);
}

static int compare_outputs(const void* left, const void* right)
{
    return strcmp(((const CliJob*)left)->output, ((const CliJob*)right)->output);
}

static BfStatus check_inputs_are_spared(const CliJobs* jobs, BfError* error)
{
    FileId* inputs = calloc(jobs->count, sizeof *inputs);
    if (!inputs) {
        return BF_FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < jobs->count; ++i) {
        inputs[i] = file_id(jobs->items[i].input, STDIN_FILENO);
    }
    qsort(inputs, jobs->count, sizeof *inputs, compare_ids);
    BfStatus status = BF_OK;
    for (size_t i = 0; status == BF_OK && i < jobs->count; ++i) {
        const FileId output = file_id(jobs->items[i].output, STDOUT_FILENO);
        if (output.inode && bsearch(&output, inputs, jobs->count, sizeof *inputs, compare_ids)) {
            status = BF_FAIL(error, BF_BAD_ARGUMENT, "%s: the output is also an input",
                             jobs->items[i].output);
        }
    }
    free(inputs);
    return status;
}

static BfStatus check_outputs_differ(const CliJobs* jobs, BfError* error)
{
    CliJob* sorted = calloc(jobs->count, sizeof *sorted);
    if (!sorted) {
        return BF_FAIL_MEMORY(error);
    }
    memcpy(sorted, jobs->items, jobs->count * sizeof *sorted);
    qsort(sorted, jobs->count, sizeof *sorted, compare_outputs);
    BfStatus status = BF_OK;
    for (size_t i = 1; status == BF_OK && i < jobs->count; ++i) {
        if (compare_outputs(&sorted[i - 1], &sorted[i]) == 0) {
            status = BF_FAIL(error, BF_BAD_ARGUMENT, "%s and %s would both be written to %s",
                             sorted[i - 1].input, sorted[i].input, sorted[i].output);
        }
    }
    free(sorted);
    return status;
}

// The input's own name, with .wav added unless binfold writes its format. Null when out of memory.
static char* name_in_folder(const char* folder, const char* input)
{
    const char* name = bf_base_name(input);
    char* path = NULL;
    return asprintf(&path, "%s%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name,
                    cli_has_sound_extension(name) ? "" : ".wav") < 0
               ? NULL
               : path;
}

BfStatus cli_jobs_init(CliJobs* jobs, CliArguments operands, const char* folder, BfError* error)
{
    *jobs = (CliJobs){0};
    if (folder ? operands.count == 0 : operands.count != 2) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "render takes IN OUT, or --out-dir DIR IN...");
    }
    const size_t count = folder ? operands.count : 1;
    jobs->items = calloc(count, sizeof *jobs->items);
    if (!jobs->items) {
        return BF_FAIL_MEMORY(error);
    }
    jobs->count = count;
    for (size_t i = 0; i < count; ++i) {
        CliJob* job = &jobs->items[i];
        job->input = operands.words[i];
        if (folder && strcmp(job->input, "-") == 0) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "standard input has no name for --out-dir");
        }
        job->output = folder ? name_in_folder(folder, job->input) : strdup(operands.words[1]);
        if (!job->output) {
            return BF_FAIL_MEMORY(error);
        }
    }
    const BfStatus status = check_outputs_differ(jobs, error);
    return status != BF_OK ? status : check_inputs_are_spared(jobs, error);
}

void cli_jobs_destroy(CliJobs* jobs)
{
    for (size_t i = 0; i < jobs->count; ++i) {
        free(jobs->items[i].output);
    }
    free(jobs->items);
    *jobs = (CliJobs){0};
}

BfStatus cli_check_filter_is_spared(const char* output, const BfLoaded* loaded, BfError* error)
{
    const FileId id = file_id(output, STDOUT_FILENO);
    for (size_t i = 0; id.inode && i < loaded->source_count; ++i) {
        const FileId source = file_id(loaded->sources[i].path, -1);
        if (compare_ids(&id, &source) == 0) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "%s: the output is also a file of the filter",
                           output);
        }
    }
    return BF_OK;
}

BfStatus cli_make_folder(const char* path, BfError* error)
{
    char* partial = strdup(path);
    if (!partial) {
        return BF_FAIL_MEMORY(error);
    }
    for (char* slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(partial, ACCESSPERMS);
        *slash = '/';
    }
    free(partial);
    const int cause = mkdir(path, ACCESSPERMS) ? errno : 0;
    struct stat status;
    if (stat(path, &status) || !S_ISDIR(status.st_mode)) {
        return BF_FAIL(error, BF_SYSTEM_FAILED, "%s: cannot make the folder: %s", path,
                       strerror(cause));
    }
    return BF_OK;
}
