// What follows the two ears of a head that turns. Convolved into every direction, an EQ would make
// each of them as long as itself. So the response is parted: the set stays as it is, and its ears
// go through one stereo filter. The response's own paths are the product of the two, for the head
// as it starts, so that whatever measures a filter need not know.
#pragma once

#include "dsp/filter/response.h"

// Whether it turns, and has two ears.
bool bf_can_part_at_ears(const BfResponse* response);

// For such a response. What follows its ears is at first a wire. It does nothing to one that is
// parted.
BfStatus bf_part_at_ears(BfResponse* response, BfError* error);

// Makes a parted response its set again, and gives what followed it. Null for any other response.
BfResponse* bf_take_after(BfResponse* response);

// Puts `after`, with one path for each ear, behind a response that can be parted.
BfStatus bf_put_after(BfResponse* response, const BfResponse* after, BfError* error);

// Between these two, whatever is done to each of a parted response's FIRs is done after its ears
// too, since those two FIRs are among them, on no path. They do nothing to any other response.
BfStatus bf_lend_after(BfResponse* response, BfError* error);
void bf_return_after(BfResponse* response);
