#include "cli/jack/head.h"

static BfHead with_signs(const CliJackHead* head, BfHead angles)
{
    return (BfHead){head->inverted.yaw ? -angles.yaw : angles.yaw,
                    head->inverted.pitch ? -angles.pitch : angles.pitch,
                    head->inverted.roll ? -angles.roll : angles.roll};
}

void cli_jack_head_take_front(CliJackHead* head)
{
    head->front = head->tracked;
    head->has_front = true;
}

BfHead cli_jack_head_now(const CliJackHead* head)
{
    const BfHead tracked = with_signs(head, head->tracked);
    if (!head->has_front) {
        return tracked;
    }
    const BfPose front = bf_pose_of(with_signs(head, head->front));
    const BfPose pose = bf_pose_of(tracked);
    const BfPose relative = bf_pose_from(&front, &pose);
    return bf_head_of(&relative);
}
