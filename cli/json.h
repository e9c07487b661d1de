// Writes JSON, each document on one line. It is a writer of our own because strings may be any
// bytes, which the JSON libraries either refuse or pass on as invalid UTF-8.
//
// In every call `key` names the member inside an object, and is null anywhere else.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// Start with `CliJson json = {.stream = stdout};`
typedef struct {
    FILE* stream;
    unsigned depth;
    bool needs_comma;
} CliJson;

void cli_json_begin_object(CliJson* json, const char* key);
void cli_json_end_object(CliJson* json);
void cli_json_begin_array(CliJson* json, const char* key);
void cli_json_end_array(CliJson* json);

// A null `text` is null. A byte that is not UTF-8 becomes U+FFFD.
void cli_json_string(CliJson* json, const char* key, const char* text);

// Nine significant digits. A NaN or an infinity, such as silence in dB, is null.
void cli_json_number(CliJson* json, const char* key, double number);

void cli_json_count(CliJson* json, const char* key, uint64_t count);
void cli_json_bool(CliJson* json, const char* key, bool truth);
void cli_json_null(CliJson* json, const char* key);
