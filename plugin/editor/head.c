#include "plugin/editor/head.h"

#include "picture/text.h"
#include "plugin/editor/meters.h"

#include <math.h>

#define RING_RADIUS 118.0
#define HEAD_RADIUS 27.0
#define SPEAKER_RADIUS 11.0
#define DEGREE (M_PI / 180)

// A direction in the room, as a unit vector.
typedef struct {
    double front;
    double left;
    double up;
} Bearing;

bool bf_has_head(const BfEditor* editor)
{
    return bf_has_parameter(editor, BF_PARAM_YAW);
}

static double x_at(Bearing bearing, double distance)
{
    return bf_box_middle_x(bf_widgets[BF_WIDGET_HEAD].box) - bearing.left * distance;
}

static double y_at(Bearing bearing, double distance)
{
    return bf_box_middle_y(bf_widgets[BF_WIDGET_HEAD].box) - bearing.front * distance;
}

float bf_yaw_towards(double x, double y)
{
    const BfBox box = bf_widgets[BF_WIDGET_HEAD].box;
    return (float)round(atan2(bf_box_middle_x(box) - x, bf_box_middle_y(box) - y) / DEGREE) + 0.0F;
}

// Turns from the first axis towards the second.
static void rotate(double* first, double* second, double degrees)
{
    const double was = *first;
    *first = was * cos(degrees * DEGREE) - *second * sin(degrees * DEGREE);
    *second = was * sin(degrees * DEGREE) + *second * cos(degrees * DEGREE);
}

static Bearing turned(Bearing bearing, double yaw, double pitch, double roll)
{
    rotate(&bearing.left, &bearing.up, roll);
    rotate(&bearing.front, &bearing.up, pitch);
    rotate(&bearing.front, &bearing.left, yaw);
    return bearing;
}

// One that is raised stands nearer to the middle. One with no direction, as the LFE, has a corner.
static void draw_speaker(const BfCanvas* canvas, const BfEditor* editor, uint32_t input,
                         double* corner_x)
{
    const float* place = editor->facts.speakers[input];
    const Bearing bearing = turned((Bearing){.front = 1}, place[0], place[1], 0);
    double x = x_at(bearing, RING_RADIUS);
    double y = y_at(bearing, RING_RADIUS);
    if (!isfinite(x + y)) {
        x = *corner_x;
        y = bf_box_bottom(bf_widgets[BF_WIDGET_HEAD].box) - SPEAKER_RADIUS;
        *corner_x += 2 * SPEAKER_RADIUS + 2;
    }
    bf_fill_circle(canvas, x, y, SPEAKER_RADIUS, BF_COLOR_HOVER);
    cairo_arc(canvas->cairo, x, y, SPEAKER_RADIUS, 0, 2 * M_PI);
    bf_stroke(canvas, 2, BF_COLOR_GOOD, bf_meter_share(&editor->meters[input]));
    bf_draw_text(canvas, (BfBox){x - SPEAKER_RADIUS, y - 8, 2 * SPEAKER_RADIUS, 16},
                 bf_centered(10, BF_COLOR_TEXT), bf_label("%u", input + 1).text);
}

static void draw_listener(const BfCanvas* canvas, const BfEditor* editor, bool is_hot)
{
    // The nose, and the ears in the colours of the first two curves.
    static const struct {
        Bearing bearing;
        BfColor color;
    } features[] = {{{.front = 1}, BF_COLOR_TEXT},
                    {{.left = 1}, BF_COLOR_ACCENT},
                    {{.left = -1}, BF_COLOR_COOL}};
    const float* values = editor->values;
    const Bearing gaze =
        turned(features[0].bearing, values[BF_PARAM_YAW], values[BF_PARAM_PITCH], 0);
    cairo_move_to(canvas->cairo, x_at(gaze, 0), y_at(gaze, 0));
    cairo_line_to(canvas->cairo, x_at(gaze, RING_RADIUS - 16), y_at(gaze, RING_RADIUS - 16));
    bf_stroke(canvas, 1, BF_COLOR_TEXT, is_hot ? 0.6 : 0.25);
    // The skull hides part of whatever has turned downwards.
    for (int is_above = 0; is_above <= 1; is_above++) {
        for (size_t index = 0; index < sizeof features / sizeof *features; index++) {
            const Bearing bearing = turned(features[index].bearing, values[BF_PARAM_YAW],
                                           values[BF_PARAM_PITCH], values[BF_PARAM_ROLL]);
            if ((bearing.up > 0.01) == is_above) {
                bf_fill_circle(canvas, x_at(bearing, HEAD_RADIUS + 1),
                               y_at(bearing, HEAD_RADIUS + 1), 6, features[index].color);
            }
        }
        if (!is_above) {
            bf_fill_circle(canvas, x_at(gaze, 0), y_at(gaze, 0), HEAD_RADIUS,
                           is_hot ? BF_COLOR_FAINT : BF_COLOR_HOVER);
        }
    }
}

void bf_draw_head(const BfCanvas* canvas, const BfEditor* editor, bool is_hot)
{
    const BfBox box = bf_widgets[BF_WIDGET_HEAD].box;
    const size_t most = sizeof editor->facts.speakers / sizeof *editor->facts.speakers;
    bf_fill_circle(canvas, bf_box_middle_x(box), bf_box_middle_y(box), RING_RADIUS, BF_COLOR_WELL);
    draw_listener(canvas, editor, is_hot);
    double corner_x = box.x + SPEAKER_RADIUS + 1;
    for (uint32_t input = 0; input < editor->facts.speaker_count && input < most; input++) {
        draw_speaker(canvas, editor, input, &corner_x);
    }
}
