#include "picture/fonts.h"

#include <fontconfig/fontconfig.h>
#include <stdlib.h>

#define FAMILY "DejaVu Sans"
#define MAX_RANKED 256

struct BfFonts {
    cairo_font_face_t* usual[2]; // plain, bold
    // The installed fonts, most like ours first. Ranking is slow, so it waits for the first need.
    FcFontSet* ranked;
    cairo_font_face_t* others[MAX_RANKED][2];
};

static cairo_font_face_t* face_new(const char* family, bool bold)
{
    return cairo_toy_font_face_create(family, CAIRO_FONT_SLANT_NORMAL,
                                      bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
}

BfFonts* bf_fonts_new(void)
{
    BfFonts* fonts = calloc(1, sizeof *fonts);
    if (fonts) {
        fonts->usual[0] = face_new(FAMILY, false);
        fonts->usual[1] = face_new(FAMILY, true);
    }
    return fonts;
}

void bf_fonts_free(BfFonts* fonts)
{
    if (!fonts) {
        return;
    }
    for (int weight = 0; weight < 2; weight++) {
        cairo_font_face_destroy(fonts->usual[weight]);
        for (int rank = 0; rank < MAX_RANKED; rank++) {
            cairo_font_face_destroy(fonts->others[rank][weight]);
        }
    }
    if (fonts->ranked) {
        FcFontSetDestroy(fonts->ranked);
    }
    free(fonts);
}

static FcFontSet* rank_fonts(void)
{
    FcPattern* wanted = FcNameParse((const FcChar8*)FAMILY);
    if (!wanted) {
        return NULL;
    }
    FcConfigSubstitute(NULL, wanted, FcMatchPattern);
    FcDefaultSubstitute(wanted);
    FcResult result = FcResultMatch;
    FcFontSet* ranked = FcFontSort(NULL, wanted, FcTrue, NULL, &result);
    FcPatternDestroy(wanted);
    return ranked;
}

// The font's family if it has the character, else null.
static const char* family_with(const FcPattern* font, uint32_t character)
{
    FcCharSet* characters = NULL;
    FcChar8* family = NULL;
    if (FcPatternGetCharSet(font, FC_CHARSET, 0, &characters) == FcResultMatch &&
        FcCharSetHasChar(characters, character)) {
        FcPatternGetString(font, FC_FAMILY, 0, &family);
    }
    return (const char*)family;
}

cairo_font_face_t* bf_fonts_face(BfFonts* fonts, uint32_t character, bool bold)
{
    // Any text font has Latin-1 and the general punctuation.
    if (character <= 0xFF || (character >= 0x2010 && character <= 0x2026)) {
        return fonts->usual[bold];
    }
    if (!fonts->ranked) {
        fonts->ranked = rank_fonts();
    }
    for (int rank = 0; fonts->ranked && rank < fonts->ranked->nfont && rank < MAX_RANKED; rank++) {
        const char* family = family_with(fonts->ranked->fonts[rank], character);
        if (family) {
            cairo_font_face_t** face = &fonts->others[rank][bold];
            if (!*face) {
                *face = face_new(family, bold);
            }
            return *face;
        }
    }
    return fonts->usual[bold];
}
