#include "cli/jack/lines.h"

#include <errno.h>
#include <unistd.h>

bool cli_jack_is_continuation_byte(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

bool cli_jack_lines_are_hungry(const CliJackLines* lines)
{
    return !lines->is_closed && lines->next == lines->end;
}

void cli_jack_lines_read(CliJackLines* lines, int descriptor)
{
    const ssize_t count = read(descriptor, lines->unread, sizeof lines->unread);
    lines->next = 0;
    lines->end = count > 0 ? (size_t)count : 0;
    // A job that has just been put in the background cannot read its terminal, for now.
    lines->is_closed =
        !count || (count < 0 && errno != EAGAIN && errno != EINTR && tcgetpgrp(descriptor) <= 0);
}

// Returns true if `byte` was one of the terminal's editing keys.
static bool edit(CliJackLines* lines, char byte)
{
    const cc_t key = (cc_t)byte;
    if (key == lines->keys[VERASE] || byte == '\b') {
        while (lines->length && cli_jack_is_continuation_byte(lines->line[--lines->length])) {
        }
    } else if (key == lines->keys[VKILL]) {
        lines->length = 0;
    } else if (key != lines->keys[VEOF]) {
        return false;
    }
    return true;
}

static void take_byte(CliJackLines* lines, char byte)
{
    if (lines->keys && edit(lines, byte)) {
        return;
    }
    if (lines->length == CLI_JACK_LONGEST_LINE) {
        lines->fault = "a line of input is too long";
        return;
    }
    if (!byte) {
        lines->fault = "a line of input holds a zero byte";
    }
    lines->line[lines->length++] = byte;
}

char* cli_jack_lines_next(CliJackLines* lines, const char** fault)
{
    bool is_whole = lines->is_closed && lines->length;
    while (!is_whole && lines->next < lines->end) {
        const char byte = lines->unread[lines->next++];
        is_whole = byte == '\n';
        if (!is_whole) {
            take_byte(lines, byte);
        }
    }
    if (!is_whole) {
        return NULL;
    }
    lines->line[lines->length] = '\0';
    lines->length = 0;
    *fault = lines->fault;
    lines->fault = NULL;
    return lines->line;
}
