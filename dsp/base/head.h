// Directions, and which way a head points. x is front, y is left and z is up; angles are in
// degrees.
#pragma once

#include "dsp/base/realtime.h"

#include <stdint.h>

typedef struct {
    double x;
    double y;
    double z;
} BfVector;

// Positive is turning left, then looking up, then putting the right ear down. Any finite angles.
typedef struct {
    double yaw;
    double pitch;
    double roll;
} BfHead;

// The same as the head's three axes, each of unit length.
typedef struct {
    BfVector front;
    BfVector left;
    BfVector up;
} BfPose;

// How long the sound takes to fade to a new direction: 128 frames at 48 kHz.
BF_REALTIME static inline uint32_t bf_turn_frames(uint32_t rate)
{
    return rate / 375;
}

BF_REALTIME static inline double bf_dot(BfVector a, BfVector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

// Of unit length. Azimuth goes anticlockwise from the front.
BF_REALTIME BfVector bf_direction(double azimuth, double elevation);

// The head that looks along `direction`, which may have any length, with no roll.
BfHead bf_head_facing(BfVector direction);

BF_REALTIME BfPose bf_pose_of(BfHead head);
BfHead bf_head_of(const BfPose* pose);

// The pose that a quaternion turns the axes to. It may have any length but 0.
BfPose bf_pose_of_quaternion(double w, BfVector axis);

// Where `direction` lies for a head in that pose.
BF_REALTIME BfVector bf_seen_from(const BfPose* pose, BfVector direction);

// The turn that undoes it.
BfPose bf_pose_inverse(const BfPose* pose);

// What `pose` is, if `front` counts as looking straight ahead.
BfPose bf_pose_from(const BfPose* front, const BfPose* pose);
