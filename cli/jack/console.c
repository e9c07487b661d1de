#include "cli/jack/console.h"

#include "cli/message.h"
#include "dsp/base/clock.h"

#include <unistd.h>

#define DRAWING_INTERVAL (BF_SECOND / 12)
#define TYPED_BYTES_SHOWN 70U
#define READER_PATIENCE_MS 500

static bool is_in_background(int descriptor)
{
    const pid_t foreground = tcgetpgrp(descriptor);
    return foreground > 0 && foreground != getpgrp();
}

static bool is_our_terminal(int descriptor)
{
    return isatty(descriptor) && !is_in_background(descriptor);
}

BfStatus cli_jack_console_open(CliJackConsole* console, bool is_json, BfError* error)
{
    if (!cli_jack_outlet_open(&console->answers, STDOUT_FILENO) ||
        !cli_jack_outlet_open(&console->messages, STDERR_FILENO)) {
        cli_jack_outlet_close(&console->answers);
        return BF_FAIL_MEMORY(error);
    }
    console->real_stdout = stdout;
    console->real_stderr = stderr;
    stdout = console->answers.stream;
    stderr = console->messages.stream;
    console->peer.descriptor = STDIN_FILENO;
    console->peer.outlet = &console->answers;
    console->peer.reply = (CliJackReply){.stream = stdout, .is_json = is_json};
    console->peer.is_console = true;
    console->peer.is_typing = isatty(STDIN_FILENO) && !is_json;
    return BF_OK;
}

void cli_jack_console_close(CliJackConsole* console)
{
    stdout = console->real_stdout;
    stderr = console->real_stderr;
    cli_jack_outlet_close(&console->answers);
    cli_jack_outlet_close(&console->messages);
}

void cli_jack_console_poll(CliJackConsole* console, bool is_listening,
                           struct pollfd polled[static CLI_JACK_CONSOLE_POLLS])
{
    polled[0] = cli_jack_peer_poll(&console->peer);
    if (!is_listening || is_in_background(STDIN_FILENO)) {
        polled[0].fd = -1;
    }
    polled[1] = cli_jack_outlet_poll(&console->answers);
    polled[2] = cli_jack_outlet_poll(&console->messages);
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
    const bool is_editing = tcsetattr(STDIN_FILENO, TCSANOW, &mode) == 0;
    console->peer.lines.keys = is_editing ? console->before.c_cc : NULL;
}

static void show_typing(const CliJackLines* lines)
{
    size_t start = lines->length > TYPED_BYTES_SHOWN ? lines->length - TYPED_BYTES_SHOWN : 0;
    while (start < lines->length && cli_jack_is_continuation_byte(lines->line[start])) {
        ++start;
    }
    cli_show_status("> %.*s", (int)(lines->length - start), lines->line + start);
}

static void draw(CliJackConsole* console, CliJackSession* session)
{
    const uint64_t now = bf_now();
    if (session->settings.quiet || now < console->next_drawing) {
        return;
    }
    console->next_drawing = now + DRAWING_INTERVAL;
    // On a terminal that has been paused, meters would only pile up.
    if (!is_our_terminal(STDERR_FILENO) || cli_jack_outlet_send(&console->messages)) {
        return;
    }
    take_over_editing(console);
    if (console->peer.lines.keys && console->peer.lines.length) {
        show_typing(&console->peer.lines);
    } else {
        pthread_mutex_lock(&session->state_lock);
        cli_jack_show_meters(&session->desk, &console->levels);
        pthread_mutex_unlock(&session->state_lock);
    }
}

bool cli_jack_console_serve(CliJackConsole* console, CliJackSession* session,
                            const struct pollfd polled[static CLI_JACK_CONSOLE_POLLS])
{
    if (polled[0].revents) {
        cli_jack_lines_read(&console->peer.lines, STDIN_FILENO);
        console->next_drawing = 0;
    }
    if (!cli_jack_peer_serve(&console->peer, session)) {
        return false;
    }
    draw(console, session);
    return true;
}

void cli_jack_console_finish(CliJackConsole* console)
{
    cli_clear_status();
    if (console->peer.lines.keys && is_our_terminal(STDIN_FILENO)) {
        tcsetattr(STDIN_FILENO, TCSANOW, &console->before);
    }
    console->peer.lines.keys = NULL;
    struct pollfd polled[CLI_JACK_CONSOLE_POLLS];
    do {
        cli_jack_console_poll(console, false, polled);
    } while ((polled[1].fd >= 0 || polled[2].fd >= 0) &&
             poll(polled, CLI_JACK_CONSOLE_POLLS, READER_PATIENCE_MS) > 0);
}
