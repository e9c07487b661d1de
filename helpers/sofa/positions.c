#include "helpers/sofa/positions.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// An emitter's position is in its source's own frame. An up vector has the type of its view.
typedef enum {
    LISTENER,
    LISTENER_VIEW,
    LISTENER_UP,
    SOURCE,
    SOURCE_VIEW,
    SOURCE_UP,
    EMITTER,
    POSITION_COUNT,
} Role;

static const struct {
    const char* name;
    BfVector usual;
} roles[POSITION_COUNT] = {
    {"ListenerPosition", {0, 0, 0}}, {"ListenerView", {1, 0, 0}}, {"ListenerUp", {0, 0, 1}},
    {"SourcePosition", {0, 0, 0}},   {"SourceView", {1, 0, 0}},   {"SourceUp", {0, 0, 1}},
    {"EmitterPosition", {0, 0, 0}},
};

typedef struct {
    Variable variable;
    bool is_spherical;
    double degrees; // in its unit of angle
} Position;

static bool is_up(Role role)
{
    return role == LISTENER_UP || role == SOURCE_UP;
}

static BfStatus read_position(int file, const Variable* filters, Position* positions, Role role,
                              BfError* error)
{
    Position* position = &positions[role];
    const BfStatus status = variable_read(file, roles[role].name, role == EMITTER ? "MEC" : "MC",
                                          filters, &position->variable, error);
    if (status != BF_OK || !position->variable.exists) {
        return status;
    }
    char type[64];
    char units[64];
    read_attribute(file, position->variable.id, "Type", type, sizeof type);
    read_attribute(file, position->variable.id, "Units", units, sizeof units);
    if (!*type && is_up(role)) {
        position->is_spherical = positions[role - 1].is_spherical;
        position->degrees = positions[role - 1].degrees;
        return BF_OK;
    }
    position->degrees = strcasestr(units, "rad") ? 180 / M_PI : 1;
    position->is_spherical =
        *type ? strcasecmp(type, "spherical") == 0 : strcasestr(units, "deg") != NULL;
    if (*type && !position->is_spherical && strcasecmp(type, "cartesian") != 0) {
        return BF_FAIL(error, BF_BAD_FILE, "%s is of the type '%s', and not cartesian or spherical",
                       roles[role].name, type);
    }
    return BF_OK;
}

static BfVector plus(BfVector u, double times, BfVector v)
{
    return (BfVector){u.x + times * v.x, u.y + times * v.y, u.z + times * v.z};
}

static BfVector vector_at(const Position* positions, Role role, size_t measurement, size_t emitter)
{
    const Position* position = &positions[role];
    if (!position->variable.values) {
        return roles[role].usual;
    }
    const BfVector v = {variable_at(&position->variable, measurement, emitter, 0),
                        variable_at(&position->variable, measurement, emitter, 1),
                        variable_at(&position->variable, measurement, emitter, 2)};
    // Writers leave the usual up vector as it is when they make the view spherical.
    if (!position->is_spherical || (is_up(role) && v.x == 0 && v.y == 0 && v.z == 1)) {
        return v;
    }
    // A view needs no radius, and is often given none.
    const bool is_direction = role != LISTENER && role != SOURCE && role != EMITTER;
    return plus((BfVector){0}, is_direction ? 1 : v.z,
                bf_direction(v.x * position->degrees, v.y * position->degrees));
}

static BfPose pose_at(const Position* positions, Role view, size_t measurement)
{
    BfHead head = bf_head_facing(vector_at(positions, view, measurement, 0));
    const BfPose upright = bf_pose_of(head);
    const BfVector up = bf_seen_from(&upright, vector_at(positions, view + 1, measurement, 0));
    head.roll = hypot(up.y, up.z) < 1e-9 ? 0 : atan2(-up.y, up.z) * 180 / M_PI;
    return bf_pose_of(head);
}

static BfBearing bearing_at(const Position* positions, size_t measurement, size_t emitter)
{
    const BfPose source = pose_at(positions, SOURCE_VIEW, measurement);
    const BfPose listener = pose_at(positions, LISTENER_VIEW, measurement);
    const BfVector offset = vector_at(positions, EMITTER, measurement, emitter);
    BfVector way = plus(vector_at(positions, SOURCE, measurement, 0), -1,
                        vector_at(positions, LISTENER, measurement, 0));
    way = plus(plus(plus(way, offset.x, source.front), offset.y, source.left), offset.z, source.up);
    const double distance = sqrt(bf_dot(way, way));
    const BfVector stood = plus((BfVector){0}, 1 / distance, way);
    return (BfBearing){bf_seen_from(&listener, stood), stood, listener.front, distance};
}

BfStatus read_bearings(int file, const Variable* filters, BfSofaPair* pairs, BfError* error)
{
    Position positions[POSITION_COUNT] = {0};
    BfStatus status = BF_OK;
    for (Role role = 0; role < POSITION_COUNT && status == BF_OK; ++role) {
        status = read_position(file, filters, positions, role, error);
    }
    const size_t emitters = filters->lengths[AXIS_EMITTER];
    for (size_t p = 0; p < filters->lengths[AXIS_MEASUREMENT] * emitters && status == BF_OK; ++p) {
        pairs[p].bearing = bearing_at(positions, p / emitters, p % emitters);
        if (pairs[p].bearing.distance == 0) {
            status =
                BF_FAIL(error, BF_BAD_FILE,
                        "measurement %zu has no direction: its source is where the listener is",
                        p / emitters + 1);
        }
    }
    for (Role role = 0; role < POSITION_COUNT; ++role) {
        free(positions[role].variable.values);
    }
    return status;
}
