// A face for every character that some installed font has. Cairo alone draws with one font, and
// would show a Japanese file name as empty boxes.
#pragma once

#include "picture/canvas.h"

// Null when out of memory. For one thread at a time.
BfFonts* bf_fonts_new(void);

// Accepts null.
void bf_fonts_free(BfFonts* fonts);

// The face that has `character`, else the usual face. `fonts` keeps it.
cairo_font_face_t* bf_fonts_face(BfFonts* fonts, uint32_t character, bool bold);
