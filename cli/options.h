// The option parser. A command lists its options in tables, which also give its help.
//
// It takes `--name value` and `--name=value` anywhere among the operands, and `--` ends the
// options. Unlike getopt_long it takes no abbreviations, so a new option never breaks a script.
#pragma once

#include "dsp/base/limits.h"
#include "dsp/base/status.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char** words;
    size_t count;
} CliArguments;

// The values of a repeatable option.
typedef struct {
    const char* items[BF_MAX_CHANNELS];
    size_t count;
} CliList;

typedef struct CliOption CliOption;

// Reads `text` into `field`. The parser puts the option's name before a failure's message.
typedef BfStatus CliSetter(const CliOption* option, const char* text, void* field, BfError* error);

struct CliOption {
    const char* name;  // with its dashes
    const char* value; // what the help calls the value; null for a flag
    const char* help;
    CliSetter* set;
    size_t offset; // of the field in the group's struct
    double least;  // for numbers; another setter may keep what it likes in these two
    double most;
};

// Where two groups have an option of one name, the first has it.
typedef struct {
    const char* title;        // null goes on under the last heading
    const CliOption* options; // ends with a zeroed one
    size_t offset;            // of the group's struct in the command's settings
} CliGroup;

CliSetter cli_set_flag;     // bool
CliSetter cli_set_text;     // const char*, never empty
CliSetter cli_set_list;     // CliList
CliSetter cli_set_count;    // uint32_t, from `least` to `most`
CliSetter cli_set_number;   // double, from `least` to `most`
CliSetter cli_set_decibels; // the same, or minus infinity for "off"
CliSetter cli_set_choice;   // an enum: the word's place in a `value` such as "auto|cpu|opencl"

// The option called by the first `length` bytes of `name`, or null. `group` may be null.
const CliOption* cli_find_option(const CliGroup* groups, const char* name, size_t length,
                                 const CliGroup** group);

// Sets the fields of `settings` that the options name, and leaves only the operands in
// `arguments`. Fails with BF_BAD_ARGUMENT, also when more than `most_operands` are left.
BfStatus cli_parse(const CliGroup* groups, void* settings, CliArguments* arguments,
                   size_t most_operands, BfError* error);

// True if --help or -h stands among the options.
bool cli_wants_help(const CliGroup* groups, CliArguments arguments);
