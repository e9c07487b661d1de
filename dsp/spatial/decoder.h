// Filters from ambisonics to two ears, fitted to a set of directions.
#pragma once

#include "dsp/spatial/scene.h"

// `measured` has the filters of all the scene's bearings, of one length. This appends the left and
// the right ear's filter for each of the rig's harmonics to `decoder`, which is at the same rate.
//
// The fit is by least squares over the sphere, with the nearest bearing for each direction. A low
// order cannot follow a head's phase in the treble, and would lose level there. So above 500 Hz
// for each order, a set of up to 50 ms is fitted in its magnitude alone. A longer one is a room,
// whose reverberation is all in the phase.
BfStatus bf_design_decoder(const BfScene* scene, const BfResponse* measured, BfResponse* decoder,
                           BfError* error);
