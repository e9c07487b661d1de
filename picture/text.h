// Text from anywhere, kept inside its box. Strings are arbitrary bytes of any length: what is not
// printable UTF-8 shows as a replacement character.
#pragma once

#include "picture/canvas.h"

// Returned by value, so that a call can stand as an argument: `bf_label_hertz(80).text`.
typedef struct {
    char text[128];
} BfLabel;

BfLabel bf_label(const char* format, ...) __attribute__((format(printf, 1, 2)));

// Figures as a musician reads them: three digits and a unit.
BfLabel bf_label_seconds(double seconds); // "12.5 ms", "1.20 s"
BfLabel bf_label_hertz(double hertz);     // "80.0 Hz", "12.5 kHz"
BfLabel bf_label_decibels(double level);  // "+3.0 dB", with a true minus sign

// "−" below zero, "+" above it, and nothing for zero.
const char* bf_sign_text(double value);

typedef enum {
    BF_ALIGN_LEFT,
    BF_ALIGN_CENTER,
    BF_ALIGN_RIGHT,
} BfAlign;

typedef struct {
    double size;
    BfColor color;
    BfAlign align;
    bool bold;
    bool hangs;      // a paragraph begins at the box's top
    double tracking; // extra room after each character
} BfTextStyle;

#define BF_STYLE_TITLE                                                                             \
    ((BfTextStyle){.size = 9.5, .color = BF_COLOR_LABEL, .bold = true, .tracking = 1})

static inline BfTextStyle bf_centered(double size, BfColor color)
{
    return (BfTextStyle){.size = size, .color = color, .align = BF_ALIGN_CENTER};
}

// Null when out of memory. For one thread at a time.
BfFonts* bf_fonts_new(void);

// Accepts null.
void bf_fonts_free(BfFonts* fonts);

// One line, halfway down the box. Text that is too long loses its middle, since a file's name and
// an error's cause come last. Returns the width drawn.
double bf_draw_text(const BfCanvas* canvas, BfBox box, BfTextStyle style, const char* text);

// As many lines as the box holds, broken at spaces, halfway down it unless the style hangs.
// Returns the height drawn.
double bf_draw_paragraph(const BfCanvas* canvas, BfBox box, BfTextStyle style, const char* text);

// A panel with a title, and at the other end of that line a caption, which may be null.
void bf_draw_card(const BfCanvas* canvas, BfBox box, const char* title, const char* caption);
