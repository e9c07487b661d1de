#include "dsp/design/arguments.h"

#include "dsp/base/number.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NUMBER = 64,
};

// Points may lie past half the rate, so that one curve serves every rate.
static const BfQuantity point_frequency = {"a frequency", 0.001, 1e6, " Hz"};

BfArguments bf_arguments_start(const char* const* words, size_t word_count, BfError* error)
{
    size_t end = 1;
    while (end < word_count && !strchr(words[end], '=')) {
        ++end;
    }
    return (BfArguments){words[0],    words + 1,        end - 1,
                         words + end, word_count - end, .error = error};
}

void bf_arguments_refuse(BfArguments* arguments, const char* format, ...)
{
    if (arguments->status != BF_OK) {
        return;
    }
    char cause[sizeof arguments->error->message];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    arguments->status = BF_FAIL(arguments->error, BF_BAD_FILE, "%s", cause);
}

BfStatus bf_arguments_finish(BfArguments* arguments)
{
    for (size_t o = 0; o < arguments->option_count; ++o) {
        const char* word = arguments->options[o];
        char name[32];
        snprintf(name, sizeof name, " %.*s=", (int)strcspn(word, "="), word);
        if (!strchr(word, '=')) {
            bf_arguments_refuse(arguments, "\"%s\" follows an option, and is not NAME=VALUE", word);
        } else if (!strstr(arguments->known, name)) {
            bf_arguments_refuse(arguments, "%s has no option \"%s\"; it takes%s",
                                arguments->command, word,
                                arguments->known[0] ? arguments->known : " none");
        }
    }
    return arguments->status;
}

// Reads the first `length` bytes of `text`.
static double read_number(BfArguments* arguments, const char* text, size_t length,
                          BfQuantity quantity)
{
    char number[LONGEST_NUMBER];
    snprintf(number, sizeof number, "%.*s", (int)length, text);
    double value = 0;
    if (length >= sizeof number || !bf_parse_number(number, &value)) {
        bf_arguments_refuse(arguments, "%s must be a number, not \"%s\"%s", quantity.name, number,
                            strchr(number, ',') ? ": a comma could mark decimals or thousands, so "
                                                  "write a decimal point and no other mark"
                                                : "");
    } else if (!quantity.unit && value != floor(value)) {
        bf_arguments_refuse(arguments, "%s must be a whole number, not %s", quantity.name, number);
    } else if (value < quantity.least || value > quantity.most) {
        bf_arguments_refuse(arguments, "%s must be from %.10g to %.10g%s, not %s", quantity.name,
                            quantity.least, quantity.most, quantity.unit ? quantity.unit : "",
                            number);
    }
    return arguments->status == BF_OK ? value : quantity.least;
}

static void refuse_form(BfArguments* arguments, const char* form)
{
    bf_arguments_refuse(arguments, "expected %s %s [NAME=VALUE...]", arguments->command, form);
}

size_t bf_read_numbers(BfArguments* arguments, const char* form, size_t least, size_t most,
                       BfQuantity quantity, double* numbers)
{
    if (arguments->value_count < least || arguments->value_count > most) {
        refuse_form(arguments, form);
        return 0;
    }
    for (size_t v = 0; v < arguments->value_count; ++v) {
        const char* word = arguments->values[v];
        numbers[v] = read_number(arguments, word, strlen(word), quantity);
    }
    return arguments->value_count;
}

static void* allocate(BfArguments* arguments, size_t count, size_t size)
{
    void* memory = calloc(count, size);
    if (!memory && arguments->status == BF_OK) {
        arguments->status = BF_FAIL_MEMORY(arguments->error);
    }
    return memory;
}

static void add_point(BfArguments* arguments, BfCurve* curve, const char* hz, size_t hz_length,
                      const char* value, BfQuantity quantity)
{
    BfPoint* point = &curve->points[curve->count++];
    point->hz = read_number(arguments, hz, hz_length, point_frequency);
    point->value = read_number(arguments, value, strlen(value), quantity);
    if (curve->count > 1 && point->hz <= point[-1].hz) {
        bf_arguments_refuse(arguments, "frequencies must rise, but %g Hz follows %g Hz", point->hz,
                            point[-1].hz);
    }
}

BfCurve bf_read_curve(BfArguments* arguments, const char* form, BfQuantity quantity)
{
    BfCurve curve = {allocate(arguments, arguments->value_count + 1, sizeof(BfPoint)), 0};
    for (size_t v = 0; curve.points && v < arguments->value_count; ++v) {
        const char* word = arguments->values[v];
        const char* colon = strchr(word, ':');
        if (!colon) {
            refuse_form(arguments, form);
            break;
        }
        add_point(arguments, &curve, word, (size_t)(colon - word), colon + 1, quantity);
    }
    if (curve.count == 0) {
        refuse_form(arguments, form);
    }
    return curve;
}

// All that follows the command's colon, as one string. Release with free().
static char* join_values(BfArguments* arguments)
{
    const char* rest = arguments->command + strcspn(arguments->command, ":") + 1;
    size_t size = strlen(rest) + 1;
    for (size_t v = 0; v < arguments->value_count; ++v) {
        size += 1 + strlen(arguments->values[v]);
    }
    char* text = allocate(arguments, size, 1);
    char* end = text ? stpcpy(text, rest) : NULL;
    for (size_t v = 0; end && v < arguments->value_count; ++v) {
        end = stpcpy(stpcpy(end, " "), arguments->values[v]);
    }
    return text;
}

BfCurve bf_read_graphic_eq(BfArguments* arguments, BfQuantity quantity)
{
    char* text = join_values(arguments);
    size_t most = 1;
    // Semicolons part the points here, so in a line with no decimal point a comma can only be one.
    const bool has_decimal_point = text && strchr(text, '.');
    for (char* c = text; c && *c; ++c) {
        most += *c == ';';
        if (*c == ',' && !has_decimal_point) {
            *c = '.';
        }
    }
    BfCurve curve = {text ? allocate(arguments, most, sizeof(BfPoint)) : NULL, 0};
    for (char* rest = text; curve.points && rest;) {
        char* words = NULL;
        const char* hz = strtok_r(strsep(&rest, ";"), " ", &words);
        const char* db = hz ? strtok_r(NULL, " ", &words) : NULL;
        if (db && !strtok_r(NULL, " ", &words)) {
            add_point(arguments, &curve, hz, strlen(hz), db, quantity);
        } else if (hz) {
            bf_arguments_refuse(arguments, "point %zu of GraphicEQ is not \"HZ DB;\"",
                                curve.count + 1);
        }
    }
    if (curve.count == 0) {
        bf_arguments_refuse(arguments, "GraphicEQ has no points");
    }
    free(text);
    return curve;
}

// The text after "name=", or null.
static const char* find_option(BfArguments* arguments, const char* name)
{
    const size_t used = strlen(arguments->known);
    snprintf(arguments->known + used, sizeof arguments->known - used, " %s=", name);

    const size_t length = strlen(name);
    const char* found = NULL;
    for (size_t o = 0; o < arguments->option_count; ++o) {
        const char* word = arguments->options[o];
        if (strncmp(word, name, length) == 0 && word[length] == '=') {
            if (found) {
                bf_arguments_refuse(arguments, "%s= is given twice", name);
            }
            found = word + length + 1;
        }
    }
    return found;
}

double bf_read_option(BfArguments* arguments, BfQuantity quantity, double otherwise)
{
    const char* text = find_option(arguments, quantity.name);
    return text ? read_number(arguments, text, strlen(text), quantity) : otherwise;
}

bool bf_read_choice(BfArguments* arguments, const char* name, const char* usual, const char* other)
{
    const char* text = find_option(arguments, name);
    if (text && strcmp(text, usual) != 0 && strcmp(text, other) != 0) {
        bf_arguments_refuse(arguments, "%s must be %s or %s, not \"%s\"", name, usual, other, text);
    }
    return text && strcmp(text, other) == 0;
}
