#include "cli/command.h"

#include <string.h>

enum {
    WIDTH = 80,
    HELP_COLUMN = 26,
};

// Prints up to the end of the line in `text`, from `column` on, and indents what wraps.
static void print_wrapped(FILE* stream, const char* text, int column, int indent)
{
    const char* space = "";
    while (*text && *text != '\n') {
        const int length = (int)strcspn(text, " \n");
        if (*space && column + 1 + length > WIDTH) {
            column = fprintf(stream, "\n%*s", indent, "") - 1;
            space = "";
        }
        column += fprintf(stream, "%s%.*s", space, length, text);
        space = " ";
        text += length + (text[length] == ' ');
    }
    fputc('\n', stream);
}

static const char* next_line(const char* text)
{
    const char* end = strchr(text, '\n');
    return end ? end + 1 : NULL;
}

static void print_option(FILE* stream, const CliOption* option)
{
    int column = fprintf(stream, "  %s", option->name);
    if (option->value) {
        column += fprintf(stream, " %s", option->value);
    }
    if (column + 2 > HELP_COLUMN) {
        fputc('\n', stream);
        column = 0;
    }
    fprintf(stream, "%*s", HELP_COLUMN - column, "");
    print_wrapped(stream, option->help, HELP_COLUMN, HELP_COLUMN);
}

void cli_print_help(FILE* stream, const CliCommand* command)
{
    for (const char* line = command->usage; line; line = next_line(line)) {
        fprintf(stream, "%s binfold %s%s%.*s\n", line == command->usage ? "Usage:" : "      ",
                command->name, *line ? " " : "", (int)strcspn(line, "\n"), line);
    }
    fputc('\n', stream);
    for (const char* line = command->description; line; line = next_line(line)) {
        if (*line == ' ') {
            fprintf(stream, "%.*s\n", (int)strcspn(line, "\n"), line);
        } else {
            print_wrapped(stream, line, 0, 0);
        }
    }
    for (const CliGroup* group = command->groups; group && group->options; ++group) {
        if (group->title) {
            fprintf(stream, "\n%s:\n", group->title);
        }
        for (const CliOption* option = group->options; option->name; ++option) {
            const size_t length = strlen(option->name);
            if (cli_find_option(command->groups, option->name, length, NULL) == option) {
                print_option(stream, option);
            }
        }
    }
}
