// What every picture is drawn with: one palette, boxes and a few shapes. Lengths are in points,
// which the cairo context scales to pixels.
#pragma once

#include "dsp/base/clamp.h"

#include <cairo.h>
#include <stdbool.h>
#include <stdint.h>

typedef uint32_t BfColor; // 0xRRGGBB

enum {
    BF_COLOR_BACKGROUND = 0x101217,
    BF_COLOR_CARD = 0x1A1D24,
    BF_COLOR_WELL = 0x13151B, // sunk into a card
    BF_COLOR_RAISED = 0x272B35,
    BF_COLOR_HOVER = 0x353A47,
    BF_COLOR_GRID = 0x232730,
    BF_COLOR_FAINT = 0x565E6E,
    BF_COLOR_LABEL = 0x9099AA,
    BF_COLOR_TEXT = 0xE8EBF1,
    BF_COLOR_ACCENT = 0xFFB454,
    BF_COLOR_COOL = 0x55C7E0,
    BF_COLOR_GOOD = 0x6FD6A0,
    BF_COLOR_ERROR = 0xFF7B72,
};

typedef struct {
    double x;
    double y;
    double width;
    double height;
} BfBox;

typedef struct BfFonts BfFonts;

typedef struct {
    cairo_t* cairo;
    BfFonts* fonts;
} BfCanvas;

#define BF_CARD_PADDING 14.0
#define BF_CARD_TITLE_Y 19.0 // from a card's top to the middle of its title

double bf_box_right(BfBox box);
double bf_box_bottom(BfBox box);
double bf_box_middle_x(BfBox box);
double bf_box_middle_y(BfBox box);
BfBox bf_box_inset(BfBox box, double x, double y);
bool bf_box_contains(BfBox box, double x, double y);

// Release it with cairo_destroy(). A failure shows in cairo_status().
BfCanvas bf_canvas_new(cairo_surface_t* surface, double scale, BfFonts* fonts);

// False when the clip hides all of the box, so that drawing it would be wasted.
bool bf_canvas_shows(const BfCanvas* canvas, BfBox box);

// Saves the context and narrows the clip; undo it with cairo_restore().
void bf_canvas_clip(const BfCanvas* canvas, BfBox box);

void bf_set_color(const BfCanvas* canvas, BfColor color, double opacity);

// Fills the current path with a colour that fades from the box's top to its bottom.
void bf_fill_fading(const BfCanvas* canvas, BfBox box, BfColor color, double opacity);

void bf_path_rounded(const BfCanvas* canvas, BfBox box, double radius);
void bf_fill_rounded(const BfCanvas* canvas, BfBox box, double radius, BfColor color);
void bf_fill_circle(const BfCanvas* canvas, double x, double y, double radius, BfColor color);

// Fills a box moved onto whole pixels, so that thin lines stay sharp at any scale.
void bf_fill_sharp(const BfCanvas* canvas, BfBox box, BfColor color, double opacity);

// Strokes the current path with round ends.
void bf_stroke(const BfCanvas* canvas, double width, BfColor color, double opacity);
