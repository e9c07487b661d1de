// Real-time priority for the pump, and for timing the device as the pump will find it, so that a
// busy machine does not make the device late. The driver's own threads keep theirs.
#pragma once

#include <stdbool.h>

// After the driver has started, since it may replace signal handlers. False if the system gives
// this process no such priority.
bool priority_prepare(void);

// Gives the calling thread `priority`, or the lowest if that is 0 or is refused. The thread loses
// it if it ever runs for 50 ms without sleeping, as it would in a driver that spins.
void priority_take(int priority);
void priority_drop(void);
