#include "plugin/editor/address.h"

#include "dsp/base/user_file.h"

#include "dsp/base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Where the path begins in "file:/path" or "file://host/path"; null for any other kind of address.
static const char* local_path(const char* uri)
{
    if (strncmp(uri, "file:/", 6) != 0) {
        return NULL;
    }
    if (uri[6] != '/') {
        return uri + 5;
    }
    const char* host = uri + 7;
    const size_t length = strcspn(host, "/\r\n");
    char own[HOST_NAME_MAX + 1] = "";
    gethostname(own, sizeof own - 1);
    const bool is_here = length == 0 || strncmp(host, "localhost/", length + 1) == 0 ||
                         (length == strlen(own) && strncmp(host, own, length) == 0);
    return is_here && host[length] == '/' ? host + length : NULL;
}

bool bf_read_uri(const char* line, char path[BF_TEXT_SIZE])
{
    const char* rest = local_path(line);
    for (size_t length = 0; rest && length < BF_TEXT_SIZE; length++) {
        if (*rest == '\0' || *rest == '\r' || *rest == '\n') {
            path[length] = '\0';
            return strlen(path) == length;
        }
        if (*rest == '%' && isxdigit((unsigned char)rest[1]) && isxdigit((unsigned char)rest[2])) {
            path[length] = (char)strtol((const char[]){rest[1], rest[2], '\0'}, NULL, 16);
            rest += 3;
        } else {
            path[length] = *rest++;
        }
    }
    return false;
}

void bf_write_uri(FILE* stream, const char* path)
{
    fputs("file://", stream);
    while (*path) {
        const BfCodePoint point = bf_code_point(path);
        if (point.kind == BF_CODE_PRINTABLE && *path != '%') {
            fwrite(path, 1, point.bytes, stream);
            path += point.bytes;
        } else {
            fprintf(stream, "%%%02X", (unsigned char)*path++);
        }
    }
    fputc('\n', stream);
}

void bf_tidy_path(char* path)
{
    if (path[0] != '/') {
        return;
    }
    char* end = path;
    for (const char* name = path; *name;) {
        name += strspn(name, "/");
        const size_t length = strcspn(name, "/");
        if (length > 2 || strspn(name, ".") < length) {
            *end++ = '/';
            memmove(end, name, length);
            end += length;
        } else if (length == 2 && end > path) {
            end = memrchr(path, '/', (size_t)(end - path));
        }
        name += length;
    }
    end[end == path] = '\0';
}

static bool is_quote(char letter)
{
    return letter == '"' || letter == '\'';
}

bool bf_is_address(const char* text)
{
    text += is_quote(text[0]);
    return text[0] == '/' || text[0] == '~' || strncmp(text, "file:/", 6) == 0;
}

const char* bf_read_address(const char* text, char path[BF_TEXT_SIZE])
{
    char bare[BF_TEXT_SIZE];
    snprintf(bare, sizeof bare, "%s", text + is_quote(text[0]));
    char* closing = is_quote(text[0]) ? strrchr(bare, text[0]) : NULL;
    if (closing && !closing[1 + strspn(closing + 1, " ")]) {
        *closing = '\0';
    }
    const bool is_from_home = bare[0] == '~';
    if (is_from_home && bare[1] && bare[1] != '/') {
        return "Write a path in your home folder as ~/name";
    }
    if (bare[0] == 'f') {
        if (!bf_read_uri(bare, path)) {
            return "That address names no file on this computer";
        }
    } else if (snprintf(path, BF_TEXT_SIZE, "%s%s", is_from_home ? bf_home() : "",
                        bare[is_from_home] ? bare + is_from_home : "/") >= (int)BF_TEXT_SIZE) {
        return "That path is too long";
    }
    bf_tidy_path(path);
    return NULL;
}
