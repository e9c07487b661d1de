// Reads the words of a design command: first its values, then its options as NAME=VALUE.
#pragma once

#include "dsp/base/status.h"
#include "dsp/design/curve.h"

#include <stdbool.h>
#include <stddef.h>

// The first fault is kept, and from then on reading only yields defaults. So a command reads all
// that it wants, and then asks bf_arguments_finish() once.
typedef struct {
    const char* command;
    const char* const* values;
    size_t value_count;
    const char* const* options;
    size_t option_count;
    char known[128]; // the options that were asked for, each as " name="
    BfStatus status;
    BfError* error;
} BfArguments;

// What a number may be, with its name and unit for messages.
typedef struct {
    const char* name;
    double least;
    double most;
    const char* unit; // " Hz"; null for a whole number with no unit
} BfQuantity;

BfArguments bf_arguments_start(const char* const* words, size_t word_count, BfError* error);

// Fails on the first fault, or on an option that nothing asked for.
BfStatus bf_arguments_finish(BfArguments* arguments);

// Records a fault, unless there is one already.
void bf_arguments_refuse(BfArguments* arguments, const char* format, ...)
    __attribute__((format(printf, 2, 3)));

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
