#include "cli/options.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

BfStatus cli_set_flag(const CliOption* option, const char* text, void* field, BfError* error)
{
    (void)option, (void)text, (void)error;
    *(bool*)field = true;
    return BF_OK;
}

BfStatus cli_set_text(const CliOption* option, const char* text, void* field, BfError* error)
{
    if (!*text) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s is empty", option->value);
    }
    *(const char**)field = text;
    return BF_OK;
}

BfStatus cli_set_list(const CliOption* option, const char* text, void* field, BfError* error)
{
    CliList* list = field;
    if (list->count == BF_MAX_CHANNELS) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "given more than %u times", BF_MAX_CHANNELS);
    }
    return cli_set_text(option, text, &list->items[list->count++], error);
}

// The program leaves LC_NUMERIC as it is, so the decimal mark is always a point.
static bool read_number(const CliOption* option, const char* text, double* number)
{
    char* end = NULL;
    *number = strtod(text, &end);
    return end != text && !*end && *number >= option->least && *number <= option->most;
}

BfStatus cli_set_count(const CliOption* option, const char* text, void* field, BfError* error)
{
    double number = 0;
    if (text[strspn(text, "0123456789")] || !read_number(option, text, &number)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "'%s' is not a whole number from %.0f to %.0f", text,
                       option->least, option->most);
    }
    *(uint32_t*)field = (uint32_t)number;
    return BF_OK;
}

BfStatus cli_set_number(const CliOption* option, const char* text, void* field, BfError* error)
{
    if (!read_number(option, text, field)) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "'%s' is not a number from %.10g to %.10g", text,
                       option->least, option->most);
    }
    return BF_OK;
}

BfStatus cli_set_decibels(const CliOption* option, const char* text, void* field, BfError* error)
{
    if (strcmp(text, "off") == 0 || strcmp(text, "-inf") == 0) {
        *(double*)field = -INFINITY;
        return BF_OK;
    }
    if (cli_set_number(option, text, field, error) != BF_OK) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s, or off", error->message);
    }
    return BF_OK;
}

BfStatus cli_set_choice(const CliOption* option, const char* text, void* field, BfError* error)
{
    const char* choice = option->value;
    for (int place = 0; *choice; ++place) {
        const size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncmp(choice, text, length) == 0) {
            memcpy(field, &place, sizeof place);
            return BF_OK;
        }
        choice += length + (choice[length] == '|');
    }
    return BF_FAIL(error, BF_BAD_ARGUMENT, "'%s' is not one of %s", text, option->value);
}

const CliOption* cli_find_option(const CliGroup* groups, const char* name, size_t length,
                                 const CliGroup** group)
{
    for (; groups && groups->options; ++groups) {
        for (const CliOption* option = groups->options; option->name; ++option) {
            if (strlen(option->name) == length && strncmp(option->name, name, length) == 0) {
                if (group) {
                    *group = groups;
                }
                return option;
            }
        }
    }
    return NULL;
}

// Takes the option at `*next`, and its value if it has one.
static BfStatus take_option(const CliGroup* groups, void* settings, CliArguments arguments,
                            size_t* next, BfError* error)
{
    const char* word = arguments.words[(*next)++];
    const size_t length = strcspn(word, "=");
    const CliGroup* group = NULL;
    const CliOption* option = cli_find_option(groups, word, length, &group);
    if (!option) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "unknown option '%.*s'", (int)length, word);
    }
    const char* text = word[length] ? word + length + 1 : NULL;
    if (!option->value && text) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s takes no value", option->name);
    }
    if (option->value && !text) {
        if (*next == arguments.count) {
            return BF_FAIL(error, BF_BAD_ARGUMENT, "%s needs a value: %s", option->name,
                           option->value);
        }
        text = arguments.words[(*next)++];
    }
    if (option->set(option, text, (char*)settings + group->offset + option->offset, error) !=
        BF_OK) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "%s: %s", option->name, error->message);
    }
    return BF_OK;
}

BfStatus cli_parse(const CliGroup* groups, void* settings, CliArguments* arguments,
                   size_t most_operands, BfError* error)
{
    size_t operands = 0;
    bool options_ended = false;
    for (size_t next = 0; next < arguments->count;) {
        char* word = arguments->words[next];
        if (options_ended || word[0] != '-' || !word[1]) {
            if (operands == most_operands) {
                return BF_FAIL(error, BF_BAD_ARGUMENT, "unexpected argument '%s'", word);
            }
            arguments->words[operands++] = word;
            ++next;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
            ++next;
        } else if (take_option(groups, settings, *arguments, &next, error) != BF_OK) {
            return BF_BAD_ARGUMENT;
        }
    }
    arguments->count = operands;
    return BF_OK;
}

bool cli_wants_help(const CliGroup* groups, CliArguments arguments)
{
    for (size_t i = 0; i < arguments.count && strcmp(arguments.words[i], "--") != 0; ++i) {
        const char* word = arguments.words[i];
        if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            return true;
        }
        const CliOption* option = cli_find_option(groups, word, strlen(word), NULL);
        i += option && option->value;
    }
    return false;
}
