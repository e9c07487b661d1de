// The options of FILTER for a set of directions: where the inputs stand, and the head.
#include "cli/groups.h"

#define HEAD(member) offsetof(CliFilter, request.head.member)

static BfStatus set_speakers(const CliOption* option, const char* text, void* field, BfError* error)
{
    BfRig rig;
    const BfStatus status = bf_rig_parse(text, &rig, error);
    return status != BF_OK ? status : cli_set_text(option, text, field, error);
}

const CliOption cli_head_options[] = {
    {"--speakers", "NAME|AZ[:EL],...",
     "where the inputs stand: stereo, quad, 5.1, 7.1, 7.1.4 and the like, degrees to the left and "
     "up, or ambix for ambisonics; by default the audio's channels say",
     set_speakers, offsetof(CliFilter, request.rig), 0, 0},
    {"--yaw", "DEGREES", "turn the head to the left", cli_set_number, HEAD(yaw), -360, 360},
    {"--pitch", "DEGREES", "look up", cli_set_number, HEAD(pitch), -360, 360},
    {"--roll", "DEGREES", "put the right ear down", cli_set_number, HEAD(roll), -360, 360},
    {0},
};
