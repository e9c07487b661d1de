#include "picture/canvas.h"

#include <math.h>

double bf_box_right(BfBox box)
{
    return box.x + box.width;
}

double bf_box_bottom(BfBox box)
{
    return box.y + box.height;
}

double bf_box_middle_x(BfBox box)
{
    return box.x + box.width / 2;
}

double bf_box_middle_y(BfBox box)
{
    return box.y + box.height / 2;
}

BfBox bf_box_inset(BfBox box, double x, double y)
{
    return (BfBox){box.x + x, box.y + y, box.width - 2 * x, box.height - 2 * y};
}

bool bf_box_contains(BfBox box, double x, double y)
{
    return x >= box.x && x < bf_box_right(box) && y >= box.y && y < bf_box_bottom(box);
}

BfCanvas bf_canvas_new(cairo_surface_t* surface, double scale, BfFonts* fonts)
{
    cairo_t* cairo = cairo_create(surface);
    cairo_scale(cairo, scale, scale);
    // The screen's order of subpixels is unknown, and a file has none.
    cairo_font_options_t* options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);
    return (BfCanvas){cairo, fonts};
}

bool bf_canvas_shows(const BfCanvas* canvas, BfBox box)
{
    double left = 0;
    double top = 0;
    double right = 0;
    double bottom = 0;
    cairo_clip_extents(canvas->cairo, &left, &top, &right, &bottom);
    return box.x < right && bf_box_right(box) > left && box.y < bottom && bf_box_bottom(box) > top;
}

static void path_sharp(cairo_t* cairo, BfBox box)
{
    cairo_user_to_device(cairo, &box.x, &box.y);
    cairo_user_to_device_distance(cairo, &box.width, &box.height);
    box = (BfBox){round(box.x), round(box.y), round(box.width), round(box.height)};
    cairo_device_to_user(cairo, &box.x, &box.y);
    cairo_device_to_user_distance(cairo, &box.width, &box.height);
    cairo_rectangle(cairo, box.x, box.y, box.width, box.height);
}

void bf_canvas_clip(const BfCanvas* canvas, BfBox box)
{
    cairo_save(canvas->cairo);
    path_sharp(canvas->cairo, box);
    cairo_clip(canvas->cairo);
}

static double component(BfColor color, unsigned shift)
{
    return (color >> shift & 0xFFU) / 255.0;
}

void bf_set_color(const BfCanvas* canvas, BfColor color, double opacity)
{
    cairo_set_source_rgba(canvas->cairo, component(color, 16), component(color, 8),
                          component(color, 0), opacity);
}

void bf_fill_fading(const BfCanvas* canvas, BfBox box, BfColor color, double opacity)
{
    cairo_pattern_t* fade = cairo_pattern_create_linear(0, box.y, 0, bf_box_bottom(box));
    for (int stop = 0; stop <= 1; stop++) {
        cairo_pattern_add_color_stop_rgba(fade, stop, component(color, 16), component(color, 8),
                                          component(color, 0), stop ? 0 : opacity);
    }
    cairo_set_source(canvas->cairo, fade);
    cairo_fill(canvas->cairo);
    cairo_pattern_destroy(fade);
}

void bf_path_rounded(const BfCanvas* canvas, BfBox box, double radius)
{
    radius = fmin(radius, fmin(box.width, box.height) / 2);
    const BfBox centres = bf_box_inset(box, radius, radius);
    cairo_t* cairo = canvas->cairo;
    cairo_new_sub_path(cairo);
    cairo_arc(cairo, bf_box_right(centres), centres.y, radius, -M_PI_2, 0);
    cairo_arc(cairo, bf_box_right(centres), bf_box_bottom(centres), radius, 0, M_PI_2);
    cairo_arc(cairo, centres.x, bf_box_bottom(centres), radius, M_PI_2, M_PI);
    cairo_arc(cairo, centres.x, centres.y, radius, M_PI, 3 * M_PI_2);
    cairo_close_path(cairo);
}

void bf_fill_rounded(const BfCanvas* canvas, BfBox box, double radius, BfColor color)
{
    bf_path_rounded(canvas, box, radius);
    bf_set_color(canvas, color, 1);
    cairo_fill(canvas->cairo);
}

void bf_fill_circle(const BfCanvas* canvas, double x, double y, double radius, BfColor color)
{
    cairo_new_sub_path(canvas->cairo);
    cairo_arc(canvas->cairo, x, y, radius, 0, 2 * M_PI);
    bf_set_color(canvas, color, 1);
    cairo_fill(canvas->cairo);
}

void bf_fill_sharp(const BfCanvas* canvas, BfBox box, BfColor color, double opacity)
{
    path_sharp(canvas->cairo, box);
    bf_set_color(canvas, color, opacity);
    cairo_fill(canvas->cairo);
}

void bf_stroke(const BfCanvas* canvas, double width, BfColor color, double opacity)
{
    cairo_set_line_width(canvas->cairo, width);
    cairo_set_line_cap(canvas->cairo, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(canvas->cairo, CAIRO_LINE_JOIN_ROUND);
    bf_set_color(canvas, color, opacity);
    cairo_stroke(canvas->cairo);
}
