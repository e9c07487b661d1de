#include "cli/json.h"

#include "cli/message.h"
#include "dsp/base/text.h"

#include <inttypes.h>
#include <math.h>

static void write_string(FILE* stream, const char* text)
{
    fputc('"', stream);
    while (*text) {
        const BfCodePoint character = bf_code_point(text);
        if (character.kind != BF_CODE_PRINTABLE) {
            fprintf(stream, "\\u%04" PRIx32, character.code);
        } else if (*text == '"' || *text == '\\') {
            fprintf(stream, "\\%c", *text);
        } else {
            fwrite(text, 1, character.bytes, stream);
        }
        text += character.bytes;
    }
    fputc('"', stream);
}

static void begin_value(CliJson* json, const char* key)
{
    if (json->needs_comma) {
        fputs(", ", json->stream);
    }
    if (key) {
        write_string(json->stream, key);
        fputs(": ", json->stream);
    }
    json->needs_comma = true;
}

static void begin_container(CliJson* json, const char* key, char bracket)
{
    if (json->depth++ == 0) {
        cli_clear_status();
    }
    begin_value(json, key);
    fputc(bracket, json->stream);
    json->needs_comma = false;
}

static void end_container(CliJson* json, char bracket)
{
    fputc(bracket, json->stream);
    json->needs_comma = --json->depth > 0;
    if (json->depth == 0) {
        fputc('\n', json->stream);
        fflush(json->stream);
    }
}

void cli_json_begin_object(CliJson* json, const char* key)
{
    begin_container(json, key, '{');
}

void cli_json_end_object(CliJson* json)
{
    end_container(json, '}');
}

void cli_json_begin_array(CliJson* json, const char* key)
{
    begin_container(json, key, '[');
}

void cli_json_end_array(CliJson* json)
{
    end_container(json, ']');
}

void cli_json_null(CliJson* json, const char* key)
{
    begin_value(json, key);
    fputs("null", json->stream);
}

void cli_json_string(CliJson* json, const char* key, const char* text)
{
    if (text) {
        begin_value(json, key);
        write_string(json->stream, text);
    } else {
        cli_json_null(json, key);
    }
}

void cli_json_number(CliJson* json, const char* key, double number)
{
    if (isfinite(number)) {
        begin_value(json, key);
        fprintf(json->stream, "%.9g", number);
    } else {
        cli_json_null(json, key);
    }
}

void cli_json_count(CliJson* json, const char* key, uint64_t count)
{
    begin_value(json, key);
    fprintf(json->stream, "%" PRIu64, count);
}

void cli_json_bool(CliJson* json, const char* key, bool truth)
{
    begin_value(json, key);
    fputs(truth ? "true" : "false", json->stream);
}
