#include "cli/jack/console.h"

#include "cli/jack/commands.h"
#include "cli/message.h"
#include "dsp/base/clock.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define DRAWING_INTERVAL (BF_SECOND / 12)
#define TYPED_BYTES_SHOWN 70U

static bool is_in_background(int descriptor)
{
    const pid_t foreground = tcgetpgrp(descriptor);
    return foreground > 0 && foreground != getpgrp();
}

static bool is_our_terminal(int descriptor)
{
    return isatty(descriptor) && !is_in_background(descriptor);
}

int cli_jack_console_input(const CliJackConsole* console)
{
    return console->is_closed || is_in_background(STDIN_FILENO) ? -1 : STDIN_FILENO;
}

static bool is_continuation_byte(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

// Returns true if `byte` was one of the terminal's editing keys.
static bool edit(CliJackConsole* console, char byte)
{
    const cc_t* keys = console->before.c_cc;
    const cc_t key = (cc_t)byte;
    if (key == keys[VERASE] || byte == '\b') {
        while (console->length && is_continuation_byte(console->line[--console->length])) {
        }
    } else if (key == keys[VKILL]) {
        console->length = 0;
    } else if (key != keys[VEOF]) {
        return false;
    }
    return true;
}

static bool end_line(CliJackConsole* console, CliJackSession* session)
{
    const char* fault = console->fault;
    console->line[console->length] = '\0';
    console->length = 0;
    console->fault = NULL;
    if (console->is_editing) {
        cli_line(stderr, "> %s", console->line);
    }
    if (fault) {
        cli_jack_refuse(session, fault);
        return true;
    }
    return cli_jack_obey(session, console->line);
}

static void take_byte(CliJackConsole* console, char byte)
{
    if (console->is_editing && edit(console, byte)) {
        return;
    }
    if (!byte) {
        console->fault = "a line of input holds a zero byte";
    } else if (console->length == CLI_JACK_LONGEST_LINE) {
        console->fault = "a line of input is too long";
    } else {
        console->line[console->length++] = byte;
    }
}

bool cli_jack_console_read(CliJackConsole* console, CliJackSession* session)
{
    // Little at a time, so that a flood of commands does not keep signals waiting.
    char bytes[256];
    const ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    if (count < 0 && (errno == EAGAIN || errno == EINTR || is_in_background(STDIN_FILENO))) {
        return true;
    }
    if (count <= 0) {
        console->is_closed = true;
        return !console->length || end_line(console, session);
    }
    console->next_drawing = 0;
    for (ssize_t b = 0; b < count; ++b) {
        if (bytes[b] != '\n') {
            take_byte(console, bytes[b]);
        } else if (!end_line(console, session)) {
            return false;
        }
    }
    return true;
}

// Looks every time, because a shell puts back its own mode when the job is stopped.
static void take_over_editing(CliJackConsole* console)
{
    struct termios mode;
    if (!is_our_terminal(STDIN_FILENO) || tcgetattr(STDIN_FILENO, &mode) != 0 ||
        !(mode.c_lflag & ICANON)) {
        return;
    }
    console->before = mode;
    mode.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    mode.c_cc[VMIN] = 1;
    mode.c_cc[VTIME] = 0;
    console->is_editing = tcsetattr(STDIN_FILENO, TCSANOW, &mode) == 0;
}

static void show_typing(const CliJackConsole* console)
{
    size_t start = console->length > TYPED_BYTES_SHOWN ? console->length - TYPED_BYTES_SHOWN : 0;
    while (start < console->length && is_continuation_byte(console->line[start])) {
        ++start;
    }
    cli_show_status("> %.*s", (int)(console->length - start), console->line + start);
}

void cli_jack_console_draw(CliJackConsole* console, const CliJackSession* session)
{
    const uint64_t now = bf_now();
    if (session->settings.quiet || now < console->next_drawing) {
        return;
    }
    console->next_drawing = now + DRAWING_INTERVAL;
    const bool is_shown = is_our_terminal(STDERR_FILENO);
    bf_player_set_metering(bf_builder_player(session->builder), is_shown);
    if (!is_shown) {
        return;
    }
    take_over_editing(console);
    if (console->is_editing && console->length) {
        show_typing(console);
    } else {
        cli_jack_show_meters(session, &console->levels);
    }
}

void cli_jack_console_end(CliJackConsole* console)
{
    cli_clear_status();
    if (console->is_editing && is_our_terminal(STDIN_FILENO)) {
        tcsetattr(STDIN_FILENO, TCSANOW, &console->before);
    }
    console->is_editing = false;
}
