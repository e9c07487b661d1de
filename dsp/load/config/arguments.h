// Reads the words of a design command: first its values, then its options as NAME=VALUE.
#pragma once

#include "dsp/design/curve.h"
#include "dsp/load/text/words.h"

// The first fault is kept in `values`, and from then on reading only yields defaults. So a command
// reads all that it wants, and then asks bf_arguments_finish() once.
typedef struct {
    const char* command;
    BfWords values;
    BfSpan options;
    bool has_decimal_commas; // for certain
    char known[128];         // the options that were asked for, each as " name="
} BfArguments;

// What a number may be, with its name and unit for messages.
typedef struct {
    const char* name;
    double least;
    double most;
    const char* unit; // " Hz"; null for a whole number with no unit
} BfQuantity;

BfArguments bf_arguments_start(const char* command, BfWords rest);

// Fails on the first fault, or on an option that nothing asked for.
BfStatus bf_arguments_finish(BfArguments* arguments);

// Records that the values are not of this form.
void bf_arguments_refuse_form(BfArguments* arguments, const char* form);

double bf_read_number(BfArguments* arguments, BfSpan word, BfQuantity quantity);

// Reads all the values into `numbers`, and returns their count. `form` shows them: "LOW HIGH".
size_t bf_read_numbers(BfArguments* arguments, const char* form, size_t least, size_t most,
                       BfQuantity quantity, double* numbers);

// Reads all the values as HZ:VALUE. Release the points with free().
BfCurve bf_read_curve(BfArguments* arguments, const char* form, BfQuantity quantity);

// Reads the whole of "GraphicEQ: HZ DB; HZ DB; ...", however it is spaced. Release the same way.
BfCurve bf_read_graphic_eq(BfArguments* arguments, BfQuantity quantity);

// The option that has the quantity's name, or `otherwise`.
double bf_read_option(BfArguments* arguments, BfQuantity quantity, double otherwise);

// Whether the option `name`, which may be `usual` or `other`, is `other`.
bool bf_read_choice(BfArguments* arguments, const char* name, const char* usual, const char* other);

// Whether the option is given, and the text after its "name=".
bool bf_read_word(BfArguments* arguments, const char* name, BfSpan* value);

#define BF_LONGEST_MS 1e7

// The options that every line has.
typedef struct {
    uint32_t in; // from 1; 0 where the line spreads itself over the channels
    uint32_t out;
    double gain; // linear, with its sign
    double delay_ms;
    bool is_inverted;
    bool is_added;
} BfLineOptions;

BfLineOptions bf_read_line_options(BfArguments* arguments);
