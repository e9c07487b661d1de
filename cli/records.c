#include "cli/records.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// Owns `line`, which becomes the first field.
static bool add_row(CliRecords* records, char* line)
{
    CliArguments* rows = reallocarray(records->rows, records->count + 1, sizeof *rows);
    records->rows = rows ? rows : records->rows;
    CliArguments row = {rows ? calloc(strlen(line) + 2, sizeof(char*)) : NULL, 1};
    if (!row.words) {
        free(line);
        return false;
    }
    char* to = row.words[0] = line;
    for (const char* from = line; *from && *from != '\n'; ++from) {
        if (*from == '\t') {
            *to++ = '\0';
            row.words[row.count++] = to;
        } else if (*from == '\\' && from[1]) {
            ++from;
            *to++ = (char)(*from == 't' ? '\t' : *from == 'n' ? '\n' : *from);
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    rows[records->count++] = row;
    return true;
}

BfStatus cli_records_read(const char* path, CliRecords* records, BfError* error)
{
    FILE* file = fopen(path, "re");
    int failure = file || errno == ENOENT || errno == ENOTDIR ? 0 : errno;
    while (file && !failure) {
        char* line = NULL;
        if (getline(&line, &(size_t){0}, file) < 0) {
            free(line);
            failure = ferror(file) ? errno : 0;
            break;
        }
        failure = add_row(records, line) ? 0 : ENOMEM;
    }
    if (file) {
        fclose(file);
    }
    return failure ? BF_FAIL(error, BF_SYSTEM_FAILED, "%s: %s", path, strerror(failure)) : BF_OK;
}

void cli_records_free(CliRecords* records)
{
    for (size_t r = 0; r < records->count; ++r) {
        free(records->rows[r].words[0]);
        free(records->rows[r].words);
    }
    free(records->rows);
    *records = (CliRecords){0};
}

void cli_write_field(FILE* stream, const char* text, bool is_first)
{
    fputs(is_first ? "" : "\t", stream);
    for (; *text; ++text) {
        if (strchr("\\\t\n", *text)) {
            fputc('\\', stream);
        }
        fputc(*text == '\t' ? 't' : *text == '\n' ? 'n' : *text, stream);
    }
}

void cli_write_row(FILE* stream, CliArguments row)
{
    for (size_t f = 0; f < row.count; ++f) {
        cli_write_field(stream, row.words[f], f == 0);
    }
    fputc('\n', stream);
}

BfStatus cli_store(const char* path, BfFileWriter* write, const void* context, BfError* error)
{
    const int failure = bf_rewrite_file(path, write, context);
    return failure ? BF_FAIL(error, BF_SYSTEM_FAILED, "%s: %s",
                             *path ? path : "there is no home folder", strerror(failure))
                   : BF_OK;
}
