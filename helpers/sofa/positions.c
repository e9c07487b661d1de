#include "helpers/sofa/positions.h"

#include "helpers/sofa/rest.h"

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
    double degrees; // in its unit of angle
    bool is_spherical;
    bool has_angles;      // it is spherical, and somewhere they are not 0
    bool has_bare_angles; // and there it has a radius of 0
} Position;

static bool is_up(Role role)
{
    return role == LISTENER_UP || role == SOURCE_UP;
}

static void read_type(int file, Position* position, char* type, size_t size)
{
    char units[64];
    read_attribute(file, position->variable.id, "Type", type, size);
    read_attribute(file, position->variable.id, "Units", units, sizeof units);
    position->degrees = strcasestr(units, "rad") ? 180 / M_PI : 1;
    position->is_spherical =
        *type ? strcasecmp(type, "spherical") == 0 : strcasestr(units, "deg") != NULL;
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
    read_type(file, position, type, sizeof type);
    if (!*type && is_up(role)) {
        position->is_spherical = positions[role - 1].is_spherical;
        position->degrees = positions[role - 1].degrees;
    }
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

static BfVector numbers_at(const Position* position, size_t measurement, size_t emitter)
{
    return (BfVector){variable_at(&position->variable, measurement, emitter, 0),
                      variable_at(&position->variable, measurement, emitter, 1),
                      variable_at(&position->variable, measurement, emitter, 2)};
}

static BfVector direction_of(const Position* position, BfVector spherical)
{
    return bf_direction(spherical.x * position->degrees, spherical.y * position->degrees);
}

static void survey_angles(Position* position)
{
    const size_t* lengths = position->variable.lengths;
    const size_t emitters = lengths[AXIS_EMITTER];
    for (size_t p = 0; position->is_spherical && p < lengths[AXIS_MEASUREMENT] * emitters; ++p) {
        const BfVector v = numbers_at(position, p / emitters, p % emitters);
        position->has_angles |= v.x != 0 || v.y != 0;
        position->has_bare_angles |= (v.x != 0 || v.y != 0) && v.z == 0;
    }
}

static BfVector vector_at(const Position* positions, Role role, size_t measurement, size_t emitter)
{
    const Position* position = &positions[role];
    if (!position->variable.values) {
        return roles[role].usual;
    }
    const BfVector v = numbers_at(position, measurement, emitter);
    // Writers leave the usual up vector as it is when they make the view spherical.
    if (!position->is_spherical || (is_up(role) && v.x == 0 && v.y == 0 && v.z == 1)) {
        return v;
    }
    // A view needs no radius, and is often given none.
    const bool is_direction = role != LISTENER && role != SOURCE && role != EMITTER;
    return plus((BfVector){0}, is_direction ? 1 : v.z, direction_of(position, v));
}

static BfPose pose_at(const Position* positions, Role view, size_t measurement)
{
    BfHead head = bf_head_facing(vector_at(positions, view, measurement, 0));
    const BfPose upright = bf_pose_of(head);
    const BfVector up = bf_seen_from(&upright, vector_at(positions, view + 1, measurement, 0));
    head.roll = hypot(up.y, up.z) < 1e-9 ? 0 : atan2(-up.y, up.z) * 180 / M_PI;
    return bf_pose_of(head);
}

static bool is_zero(BfVector v)
{
    return bf_dot(v, v) == 0;
}

static BfVector in_room(const BfPose* pose, BfVector v)
{
    return plus(plus(plus((BfVector){0}, v.x, pose->front), v.y, pose->left), v.z, pose->up);
}

// Some writers, such as 3DTI's, give a direction as angles at a distance of 0. False if the sound
// has no direction at all.
static bool find_bearing(const Position* positions, size_t measurement, size_t emitter,
                         BfBearing* bearing)
{
    const Position* sources = &positions[SOURCE];
    const Position* emitters = &positions[EMITTER];
    const BfPose source = pose_at(positions, SOURCE_VIEW, measurement);
    const BfPose listener = pose_at(positions, LISTENER_VIEW, measurement);
    const BfVector place = vector_at(positions, SOURCE, measurement, 0);
    const BfVector offset = vector_at(positions, EMITTER, measurement, emitter);
    BfVector way = plus(plus(place, -1, vector_at(positions, LISTENER, measurement, 0)), 1,
                        in_room(&source, offset));
    const double distance = sqrt(bf_dot(way, way));
    if (distance == 0 && is_zero(offset) && emitters->has_angles) {
        way = in_room(&source, direction_of(emitters, numbers_at(emitters, measurement, emitter)));
    } else if (is_zero(place) && is_zero(offset) &&
               (distance == 0 ? sources->has_angles : sources->has_bare_angles)) {
        way = direction_of(sources, numbers_at(sources, measurement, 0));
    }
    const BfVector stood = plus((BfVector){0}, 1 / sqrt(bf_dot(way, way)), way);
    *bearing = (BfBearing){bf_seen_from(&listener, stood), stood, listener.front, distance};
    return !is_zero(way);
}

static BfStatus find_bearings(const Position* positions, const Variable* filters, BfSofaPair* pairs,
                              BfError* error)
{
    const size_t emitters = filters->lengths[AXIS_EMITTER];
    const size_t count = filters->lengths[AXIS_MEASUREMENT] * emitters;
    for (size_t p = 0; p < count; ++p) {
        if (!find_bearing(positions, p / emitters, p % emitters, &pairs[p].bearing)) {
            return BF_FAIL(error, BF_BAD_FILE,
                           "measurement %zu has no direction: its source is where the listener is",
                           p / emitters + 1);
        }
    }
    BfVector up = {0};
    for (size_t m = 0; m < filters->lengths[AXIS_MEASUREMENT]; ++m) {
        up = plus(up, 1, vector_at(positions, LISTENER_UP, m, 0));
    }
    count_from_rest(pairs, count, up);
    return BF_OK;
}

BfStatus read_bearings(int file, const Variable* filters, BfSofaPair* pairs, BfError* error)
{
    Position positions[POSITION_COUNT] = {0};
    BfStatus status = BF_OK;
    for (Role role = 0; role < POSITION_COUNT && status == BF_OK; ++role) {
        status = read_position(file, filters, positions, role, error);
    }
    if (status == BF_OK) {
        survey_angles(&positions[SOURCE]);
        survey_angles(&positions[EMITTER]);
        status = find_bearings(positions, filters, pairs, error);
    }
    for (Role role = 0; role < POSITION_COUNT; ++role) {
        free(positions[role].variable.values);
    }
    return status;
}

// Many files have this variable wrong, and play well without it. So no fault in it is a failure.
bool lists_right_ear_first(int file, const Variable* filters)
{
    Position ears = {0};
    const Variable* variable = &ears.variable;
    double left[2] = {0};
    if (variable_read(file, "ReceiverPosition", "MRC", filters, &ears.variable, NULL) == BF_OK &&
        variable->values) {
        char type[64];
        read_type(file, &ears, type, sizeof type);
        for (size_t ear = 0; ear < 2; ++ear) {
            const double* at = variable->values + ear * variable->strides[AXIS_RECEIVER];
            const size_t step = variable->strides[AXIS_COORDINATE];
            const BfVector v = {at[0], at[step], at[2 * step]};
            left[ear] = ears.is_spherical ? direction_of(&ears, v).y : v.y;
        }
    }
    free(ears.variable.values);
    return left[0] < left[1];
}
