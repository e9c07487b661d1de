#include "cli/render/jobs.h"

#include "cli/audio/spool.h"
#include "cli/render/clashes.h"
#include "cli/render/names.h"
#include "cli/render/survey.h"
#include "dsp/base/path.h"
#include "dsp/base/status.h"

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// --- The lines of a --batch list, read one at a time, however an editor or a spreadsheet ended
// them.

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum {
    LINE_BYTES = 1 << 16
};

// `path` may be "-". With `must_rewind` a pipe is first copied.
static BfStatus lines_open(CliLines* lines, const char* path, bool must_rewind, BfError* error)
{
    *lines = (CliLines){.name = strcmp(path, "-") == 0 ? "standard input" : path};
    int file = cli_open_for_reading(path);
    if (file < 0) {
        return BF_FAIL(error, BF_BAD_FILE, "%s: %s", lines->name, strerror(errno));
    }
    const BfStatus status = must_rewind ? cli_spool(&file, lines->name, error) : BF_OK;
    if (status != BF_OK) {
        close(file);
        return status;
    }
    lines->text = malloc(LINE_BYTES);
    lines->stream = lines->text ? fdopen(file, "r") : NULL;
    if (!lines->stream) {
        close(file);
        return BF_FAIL_MEMORY(error);
    }
    struct stat about;
    lines->can_rewind = fstat(file, &about) == 0 && S_ISREG(about.st_mode);
    lines->start = ftello(lines->stream);
    return BF_OK;
}

// Returns the length of the whole line, or -1 at the end. It reads nothing past the line's end, so
// that a line from a pipe is used as soon as it is there.
static int64_t read_line(CliLines* lines)
{
    int byte = getc(lines->stream);
    if (byte == '\n' && lines->is_after_return) {
        byte = getc(lines->stream);
    }
    int64_t length = 0;
    for (; byte != EOF && byte != '\n' && byte != '\r'; ++length) {
        lines->text[length < LINE_BYTES ? length : LINE_BYTES - 1] = (char)byte;
        byte = getc(lines->stream);
    }
    lines->text[length < LINE_BYTES ? length : LINE_BYTES - 1] = '\0';
    lines->is_after_return = byte == '\r';
    return length || byte != EOF ? length : -1;
}

// R and spreadsheets put a field in quotes, and double those within it. A sound's name never ends
// in one.
static void unquote(char* text)
{
    char* to = text;
    for (const char* field = text; *field;) {
        const char* end = field + strcspn(field, "\t");
        const bool is_quoted = end - field >= 2 && field[0] == '"' && end[-1] == '"';
        for (const char* from = field + is_quoted; from < end - is_quoted; ++from) {
            from += is_quoted && from[0] == '"' && from[1] == '"';
            *to++ = *from;
        }
        field = end;
        if (*field) {
            *to++ = *field++;
        }
    }
    *to = '\0';
}

static void tidy(char* text)
{
    // Each of several lists that were joined may have had one.
    const size_t mark = strlen(BYTE_ORDER_MARK);
    if (strncmp(text, BYTE_ORDER_MARK, mark) == 0) {
        memmove(text, text + mark, strlen(text + mark) + 1);
    }
    unquote(text);
    size_t length = strlen(text);
    while (length && text[length - 1] == '\t') {
        text[--length] = '\0';
    }
}

// Passes over blank lines. `*has_line` is false at the end.
static BfStatus lines_next(CliLines* lines, bool* has_line, BfError* error)
{
    do {
        const int64_t length = read_line(lines);
        *has_line = length >= 0;
        if (ferror(lines->stream)) {
            return BF_FAIL(error, BF_BAD_FILE, "%s: %s", lines->name, strerror(errno));
        }
        const bool has_zeros =
            *has_line && length < LINE_BYTES && strlen(lines->text) < (size_t)length;
        if (++lines->line == 1 && has_zeros) {
            return BF_FAIL(error, BF_BAD_FILE,
                           "%s: is not a list: it holds zero bytes. If it is UTF-16, save it as "
                           "UTF-8",
                           lines->name);
        }
        lines->fault = length >= LINE_BYTES ? "the line is longer than 64 KiB"
                       : has_zeros          ? "the line holds a zero byte"
                                            : NULL;
        tidy(lines->text);
    } while (*has_line && !lines->fault && !lines->text[strspn(lines->text, " \t")]);
    return BF_OK;
}

static void lines_rewind(CliLines* lines)
{
    fseeko(lines->stream, lines->start, SEEK_SET);
    lines->line = 0;
    lines->is_after_return = false;
}

// Accepts zeroed or failed lines.
static void lines_close(CliLines* lines)
{
    if (lines->stream) {
        fclose(lines->stream);
    }
    free(lines->text);
    *lines = (CliLines){0};
}

// `output` may be null or empty.
static BfStatus name_job(const CliRenderOptions* options, CliJob* job, const char* input,
                         const char* output)
{
    BfError* error = &job->error;
    const bool has_output = output && output[0];
    job->input = strdup(input);
    if (!job->input) {
        return BF_FAIL_MEMORY(error);
    }
    if (options->list && (!input[0] || (!has_output && !options->folder))) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "no %s: a line is the input, the output and the filter, with tabs between",
                       input[0] ? "output" : "input");
    }
    if (options->list && (!strcmp(input, "-") || (has_output && !strcmp(output, "-")))) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "a list takes files, and no \"-\"");
    }
    if (options->folder && strcmp(input, "-") == 0) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "standard input has no name for --out-dir");
    }
    job->output = has_output || !options->folder
                      ? cli_name_under(options->folder, output)
                      : cli_name_after(options->folder, input, options->keeps_folders);
    return job->output ? BF_OK : BF_FAIL_MEMORY(error);
}

static BfStatus parse_line(CliJobs* jobs, CliJob* job)
{
    if (jobs->lines.fault) {
        return BF_FAIL(&job->error, BF_BAD_ARGUMENT, "%s", jobs->lines.fault);
    }
    char* rest = jobs->lines.text;
    const char* input = strsep(&rest, "\t");
    const char* output = strsep(&rest, "\t");
    job->filters = rest ? strdup(rest) : NULL;
    if (rest && !job->filters) {
        return BF_FAIL_MEMORY(&job->error);
    }
    return name_job(jobs->options, job, input, output);
}

static BfStatus read_job(CliJobs* jobs, CliJob* job, BfError* error)
{
    *job = (CliJob){0};
    if (jobs->options->list) {
        bool has_line = false;
        const BfStatus status = lines_next(&jobs->lines, &has_line, error);
        if (status == BF_OK && has_line) {
            job->number = jobs->lines.line;
            job->status = parse_line(jobs, job);
        }
        return status;
    }
    char** words = jobs->operands.words;
    const char* folder = jobs->options->folder;
    if (jobs->operands_taken < (folder ? jobs->operands.count : 1)) {
        job->number = ++jobs->operands_taken;
        job->is_lone = !folder || jobs->operands.count == 1;
        job->status =
            name_job(jobs->options, job, words[job->number - 1], folder ? NULL : words[1]);
    }
    return BF_OK;
}

static void rewind_jobs(CliJobs* jobs)
{
    jobs->operands_taken = 0;
    if (jobs->options->list) {
        lines_rewind(&jobs->lines);
    }
}

// Notes the job's input and filter files, unless an earlier line writes one of them.
static BfStatus claim_reading(CliJobs* jobs, CliJob* job)
{
    char* files = NULL;
    if (asprintf(&files, "%s\t%s", job->input, job->filters ? job->filters : "") < 0) {
        return BF_FAIL_MEMORY(&job->error);
    }
    BfStatus status = BF_OK;
    char* rest = files;
    for (const char* path = NULL; (path = strsep(&rest, "\t"));) {
        const uint64_t writer = path[0] ? cli_writer_of(&jobs->registry, path) : 0;
        if (writer) {
            status = BF_FAIL(&job->error, BF_BAD_ARGUMENT, "%s: is the output of line %" PRIu64,
                             path, writer);
        }
        cli_note_read(&jobs->registry, path, job->number);
    }
    free(files);
    return status;
}

static BfStatus claim_output(CliJobs* jobs, CliJob* job)
{
    const uint64_t reader = cli_reader_of(&jobs->registry, job->output);
    const uint64_t writer = cli_writer_of(&jobs->registry, job->output);
    BfError* error = &job->error;
    if (!reader && !writer) {
        cli_note_written(&jobs->registry, job->output, job->number);
        return BF_OK;
    }
    if (reader == CLI_THE_COMMAND) {
        return cli_refuse_filter_file(job->output, error);
    }
    if (jobs->options->list) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s: the output is also %s by line %" PRIu64,
                       job->output, reader ? "read" : "written", reader ? reader : writer);
    }
    if (reader) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s: the output is also an input", job->output);
    }
    const char* other = jobs->operands.words[writer - 1];
    const bool is_by_name = !jobs->options->keeps_folders && strcmp(other, job->input) != 0 &&
                            strcmp(bf_base_name(other), bf_base_name(job->input)) == 0;
    return BF_FAIL(error, BF_BAD_ARGUMENT, "two inputs would both be written to %s: %s and %s%s",
                   job->output, other, job->input,
                   is_by_name ? "; --keep-folders keeps them apart" : "");
}

static BfStatus check_registry(const CliJobs* jobs, BfError* error)
{
    return cli_check_registry(&jobs->registry,
                              jobs->options->list ? cli_temporary_folder() : "memory", error);
}

static BfStatus survey(CliJobs* jobs, const CliJob* job, BfError* error)
{
    return cli_survey(&jobs->registry, jobs->options, job->input, job->filters, job->number, error);
}

// Counts the jobs and notes all that they read, so that none overwrites what a later one needs.
static BfStatus look_ahead(CliJobs* jobs, BfError* error)
{
    BfStatus status = BF_OK;
    for (bool has_job = true; has_job && status == BF_OK; jobs->count += has_job) {
        CliJob job;
        status = read_job(jobs, &job, error);
        has_job = job.number != 0;
        if (!jobs->options->list && job.input) {
            cli_note_read(&jobs->registry, job.input, job.number);
        } else if (job.input) {
            claim_reading(jobs, &job);
        }
        if (!job.is_lone && job.input) {
            status = survey(jobs, &job, error);
        }
        cli_job_destroy(&job);
    }
    rewind_jobs(jobs);
    return status;
}

static BfStatus check_operands(CliJobs* jobs, BfError* error)
{
    BfStatus status = BF_OK;
    for (uint64_t i = 0; status == BF_OK && i < jobs->count; ++i) {
        CliJob job;
        status = read_job(jobs, &job, error);
        if (status == BF_OK && job.number) {
            status = job.status != BF_OK ? job.status : claim_output(jobs, &job);
            *error = job.error;
        }
        cli_job_destroy(&job);
    }
    rewind_jobs(jobs);
    return status;
}

BfStatus cli_jobs_open(CliJobs* jobs, const CliRenderOptions* options, CliArguments operands,
                       BfError* error)
{
    *jobs = (CliJobs){0};
    if (options->list     ? operands.count != 0
        : options->folder ? operands.count == 0
                          : operands.count != 2) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "render takes IN OUT, or --out-dir DIR IN..., or --batch FILE");
    }
    const int file = options->list ? cli_temporary_file() : memfd_create("files", MFD_CLOEXEC);
    *jobs = (CliJobs){.options = options,
                      .operands = operands,
                      .registry = {.file = file, .failure = file < 0 ? errno : 0}};
    BfStatus status = BF_OK;
    if (options->list) {
        status = cli_survey(&jobs->registry, options, NULL, NULL, 0, error);
    }
    if (status == BF_OK && options->list) {
        status = lines_open(&jobs->lines, options->list, options->is_gapless, error);
    }
    if (status == BF_OK && (!options->list || jobs->lines.can_rewind)) {
        status = look_ahead(jobs, error);
    }
    if (status == BF_OK && !options->list) {
        status = check_operands(jobs, error);
    }
    return status != BF_OK ? status : check_registry(jobs, error);
}

BfStatus cli_jobs_next(CliJobs* jobs, CliJob* job, BfError* error)
{
    BfStatus status = read_job(jobs, job, error);
    if (job->number && jobs->options->list) {
        job->status = job->status != BF_OK ? job->status : claim_reading(jobs, job);
        if (job->status == BF_OK && !jobs->lines.can_rewind) {
            job->status = survey(jobs, job, &job->error);
        }
        job->status = job->status != BF_OK ? job->status : claim_output(jobs, job);
        status = check_registry(jobs, error);
    }
    if (status != BF_OK) {
        cli_job_destroy(job);
    }
    return status;
}

void cli_job_destroy(CliJob* job)
{
    free(job->input);
    free(job->output);
    free(job->filters);
    *job = (CliJob){0};
}

void cli_jobs_close(CliJobs* jobs)
{
    lines_close(&jobs->lines);
    if (jobs->options) {
        close(jobs->registry.file);
    }
    *jobs = (CliJobs){0};
}
