// Someone who sends commands: standard input, or a connection to the control socket.
//
// Each gets its answers in order. So a peer's next command waits for its load, and for its earlier
// answers to be read, while all other peers go on.
#pragma once

#include "cli/jack/answer.h"
#include "cli/jack/lines.h"
#include "cli/jack/outlet.h"

// Before a command on the socket, these ask for the exit status, and choose the answer's form.
#define CLI_JACK_ASK_FOR_TEXT "--text "
#define CLI_JACK_ASK_FOR_JSON "--json "

// Start with zeros and the first four.
struct CliJackPeer {
    int descriptor;
    CliJackOutlet* outlet;
    CliJackReply reply;
    bool is_console; // its failures are also said on standard error
    bool is_typing;  // on a terminal, where nobody needs the answers in order
    pid_t process;   // whose folder relative paths are in; 0 for this one, -1 if it is unknown
    CliJackLines lines;
    unsigned tasks; // that are not answered yet
};

// What to poll for its next commands.
struct pollfd cli_jack_peer_poll(const CliJackPeer* peer);

// Obeys the lines that have been read, as far as their turn has come. Returns false when one says
// to quit.
bool cli_jack_peer_serve(CliJackPeer* peer, CliJackSession* session);

// Answers a task that is done, and frees it.
void cli_jack_finish_task(CliJackSession* session, CliJackTask* task);
