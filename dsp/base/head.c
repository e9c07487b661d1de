#include "dsp/base/head.h"

#include <math.h>

#define DEGREE (M_PI / 180)

static BfVector weighted_sum(double a, BfVector u, double b, BfVector v)
{
    return (BfVector){a * u.x + b * v.x, a * u.y + b * v.y, a * u.z + b * v.z};
}

BfVector bf_direction(double azimuth, double elevation)
{
    const double level = cos(elevation * DEGREE);
    return (BfVector){level * cos(azimuth * DEGREE), level * sin(azimuth * DEGREE),
                      sin(elevation * DEGREE)};
}

BfHead bf_head_facing(BfVector direction)
{
    return (BfHead){atan2(direction.y, direction.x) / DEGREE,
                    atan2(direction.z, hypot(direction.x, direction.y)) / DEGREE, 0};
}

BfPose bf_pose_of(BfHead head)
{
    const BfVector left = bf_direction(head.yaw + 90, 0);
    const BfVector up = bf_direction(head.yaw, head.pitch + 90);
    const double cosine = cos(head.roll * DEGREE);
    const double sine = sin(head.roll * DEGREE);
    return (BfPose){bf_direction(head.yaw, head.pitch), weighted_sum(cosine, left, sine, up),
                    weighted_sum(-sine, left, cosine, up)};
}

// The roll is measured against the yaw that was found, so the two agree even straight up, where
// only their sum is defined.
BfHead bf_head_of(const BfPose* pose)
{
    BfHead head = bf_head_facing(pose->front);
    const BfPose upright = bf_pose_of(head);
    head.roll = atan2(bf_dot(pose->left, upright.up), bf_dot(pose->left, upright.left)) / DEGREE;
    return head;
}

BfPose bf_pose_of_quaternion(double w, BfVector axis)
{
    const double s = 2 / (w * w + bf_dot(axis, axis));
    const double x = axis.x;
    const double y = axis.y;
    const double z = axis.z;
    return (BfPose){
        {1 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)},
        {s * (x * y - w * z), 1 - s * (x * x + z * z), s * (y * z + w * x)},
        {s * (x * z + w * y), s * (y * z - w * x), 1 - s * (x * x + y * y)},
    };
}

BfVector bf_seen_from(const BfPose* pose, BfVector direction)
{
    return (BfVector){bf_dot(pose->front, direction), bf_dot(pose->left, direction),
                      bf_dot(pose->up, direction)};
}

BfPose bf_pose_from(const BfPose* front, const BfPose* pose)
{
    return (BfPose){bf_seen_from(front, pose->front), bf_seen_from(front, pose->left),
                    bf_seen_from(front, pose->up)};
}

BfPose bf_pose_inverse(const BfPose* pose)
{
    return bf_pose_from(pose, &(BfPose){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
}
