// A standard descriptor that is closed goes to the next file or socket that is opened. Whatever is
// then printed, or read from standard input, damages that file or stalls that socket.
#pragma once

// Gives each closed one a placeholder, for good: standard input is empty, standard error is
// dropped, and writing to standard output still fails. A program calls it first thing. Code that
// runs in a host calls it before it opens a socket or anything that can be written.
void bf_fill_standard_descriptors(void);
