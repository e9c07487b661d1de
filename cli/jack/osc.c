// The socket is ours because liblo cannot bind one to the loopback alone. It parses the messages.
#include "cli/jack/osc.h"

#include "dsp/base/number.h"

#include <arpa/inet.h>
#include <errno.h>
#include <lo/lo.h>
#include <math.h>
#include <netdb.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

// --- The listener's head in a running client: what the tracker last said, and what that means.

static BfHead with_signs(const CliJackHead* head, BfHead angles)
{
    return (BfHead){head->inverted.yaw ? -angles.yaw : angles.yaw,
                    head->inverted.pitch ? -angles.pitch : angles.pitch,
                    head->inverted.roll ? -angles.roll : angles.roll};
}

void cli_jack_head_turn(CliJackHead* head, CliJackTurn turn)
{
    const BfHead old = head->tracked;
    head->tracked = (BfHead){turn.axes.yaw ? turn.angles.yaw : old.yaw,
                             turn.axes.pitch ? turn.angles.pitch : old.pitch,
                             turn.axes.roll ? turn.angles.roll : old.roll};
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

enum {
    LARGEST_PACKET = 4096,
    MOST_PACKETS = 256, // at a time
    BUNDLE_HEADER = 16, // its name and its time, which is not waited for
    DEEPEST_BUNDLE = 4,
};

typedef enum {
    FORM_FRONT,
    FORM_YAW,
    FORM_PITCH,
    FORM_ROLL,
    FORM_ANGLES,
    FORM_IEM_ANGLES, // each turns about one of our axes by the right hand, so pitch is down
    FORM_QUATERNION, // w x y z, on our axes
    // opentrack's is made for a turn to the right about y, a look up about x, and the right ear
    // going down about z. So its axes are left-handed: x is left, y up and z back.
    FORM_OPENTRACK,
} Form;

static const struct {
    const char* path;
    Form form;
    int count;     // of numbers
    bool is_scene; // it turns the room, and so the head the other way
} messages[] = {
    {"/ypr", FORM_ANGLES, 3, false},
    {"/quaternion", FORM_QUATERNION, 4, false},
    {"/yaw", FORM_YAW, 1, false},
    {"/pitch", FORM_PITCH, 1, false},
    {"/roll", FORM_ROLL, 1, false},
    {"/SceneRotator/ypr", FORM_IEM_ANGLES, 3, true},
    {"/SceneRotator/quaternions", FORM_QUATERNION, 4, true},
    {"/bridge/quat", FORM_OPENTRACK, 4, false},
    {"/front", FORM_FRONT, 0, false},
};

static bool take_quaternion(double w, BfVector axis, BfHead* head)
{
    const double norm = w * w + bf_dot(axis, axis);
    if (!isnormal(norm)) {
        return false;
    }
    const BfPose pose = bf_pose_of_quaternion(w, axis);
    *head = bf_head_of(&pose);
    return true;
}

static bool take_numbers(Form form, const double* n, CliJackHead* head)
{
    BfHead* tracked = &head->tracked;
    const double first = remainder(n[0], 360);
    switch (form) {
    case FORM_FRONT:
        cli_jack_head_take_front(head);
        return true;
    case FORM_YAW:
        tracked->yaw = first;
        return true;
    case FORM_PITCH:
        tracked->pitch = first;
        return true;
    case FORM_ROLL:
        tracked->roll = first;
        return true;
    case FORM_ANGLES:
        *tracked = (BfHead){first, remainder(n[1], 360), remainder(n[2], 360)};
        return true;
    case FORM_IEM_ANGLES:
        *tracked = (BfHead){first, -remainder(n[1], 360), remainder(n[2], 360)};
        return true;
    case FORM_QUATERNION:
        return take_quaternion(n[0], (BfVector){n[1], n[2], n[3]}, tracked);
    case FORM_OPENTRACK:
        return take_quaternion(n[0], (BfVector){n[3], -n[1], -n[2]}, tracked);
    }
    return false;
}

// What is wanted with no numbers may have any, as a button's message does.
static bool read_numbers(lo_message message, int count, double* numbers)
{
    const char* types = lo_message_get_types(message);
    lo_arg** values = lo_message_get_argv(message);
    if (count && lo_message_get_argc(message) != count) {
        return false;
    }
    for (int n = 0; n < count; ++n) {
        // liblo keeps a value at any multiple of four bytes, which will not do for a double.
        lo_arg value = {0};
        if (!strchr("fidh", types[n])) {
            return false;
        }
        memcpy(&value, (const void*)values[n], lo_arg_size((lo_type)types[n], &value));
        numbers[n] = (double)lo_hires_val((lo_type)types[n], &value);
        if (!isfinite(numbers[n])) {
            return false;
        }
    }
    return true;
}

static bool take_message(char* bytes, size_t size, CliJackHead* head)
{
    const char* path = memchr(bytes, '\0', size) ? bytes : "";
    size_t m = 0;
    while (strcmp(messages[m].path, path) != 0) {
        if (++m == sizeof messages / sizeof *messages) {
            return false;
        }
    }
    lo_message message = lo_message_deserialise(bytes, size, NULL);
    if (!message) {
        return false;
    }
    double numbers[4] = {0};
    const bool is_taken = read_numbers(message, messages[m].count, numbers) &&
                          take_numbers(messages[m].form, numbers, head);
    lo_message_free(message);
    if (is_taken && messages[m].is_scene) {
        const BfPose scene = bf_pose_of(head->tracked);
        const BfPose inverse = bf_pose_inverse(&scene);
        head->tracked = bf_head_of(&inverse);
    }
    return is_taken;
}

static void take_packet(char* bytes, size_t size, int depth, CliJackHead* head,
                        CliJackOscCounts* counts)
{
    if (size < BUNDLE_HEADER || memcmp(bytes, "#bundle", sizeof "#bundle") != 0) {
        ++*(take_message(bytes, size, head) ? &counts->taken : &counts->ignored);
        return;
    }
    uint32_t length = 0;
    for (size_t at = BUNDLE_HEADER; at + sizeof length <= size; at += length) {
        memcpy(&length, bytes + at, sizeof length);
        length = ntohl(length);
        at += sizeof length;
        if (length > size - at || length % 4 || depth == DEEPEST_BUNDLE) {
            ++counts->ignored;
            return;
        }
        take_packet(bytes + at, length, depth + 1, head, counts);
    }
}

void cli_jack_osc_read(int socket, CliJackHead* head, CliJackOscCounts* counts)
{
    alignas(double) char packet[LARGEST_PACKET];
    for (int p = 0; p < MOST_PACKETS; ++p) {
        const ssize_t size = recv(socket, packet, sizeof packet, MSG_TRUNC);
        if (size < 0) {
            return;
        }
        take_packet(packet, size > LARGEST_PACKET ? 0 : (size_t)size, 0, head, counts);
    }
}

BfStatus cli_jack_osc_open(const char* place, int* descriptor, BfError* error)
{
    char host[INET6_ADDRSTRLEN + 32] = "127.0.0.1";
    const char* colon = strrchr(place, ':');
    const char* port = colon ? colon + 1 : place;
    if (colon) {
        const int brackets = colon > place + 1 && *place == '[' && colon[-1] == ']';
        snprintf(host, sizeof host, "%.*s", (int)(colon - place) - 2 * brackets, place + brackets);
    }
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                   .ai_socktype = SOCK_DGRAM};
    struct addrinfo* found = NULL;
    uint64_t number = 0;
    if (!bf_parse_count(port, UINT16_MAX, &number) || !number ||
        getaddrinfo(host, port, &hints, &found) != 0) {
        return BF_FAIL(error, BF_BAD_ARGUMENT,
                       "--osc: '%s' is not a port from 1 to 65535, alone or after an address in "
                       "numbers and a colon",
                       place);
    }
    *descriptor = socket(found->ai_family, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const int cause =
        *descriptor < 0 || bind(*descriptor, found->ai_addr, found->ai_addrlen) != 0 ? errno : 0;
    freeaddrinfo(found);
    if (cause && *descriptor >= 0) {
        close(*descriptor);
    }
    return cause ? BF_FAIL(error, BF_SYSTEM_FAILED, "--osc: cannot listen on %s, port %s: %s", host,
                           port, strerror(cause))
                 : BF_OK;
}
