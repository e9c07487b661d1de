#include "picture/text.h"

#include "dsp/base/text.h"

#include <fontconfig/fontconfig.h>
#include <fribidi.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_LETTERS 512U // more than any box holds
#define MAX_LINES 8U
#define ELLIPSIS 0x2026U
#define REPLACEMENT 0xFFFDU
#define LINE_SPACING 1.35
#define CAPITAL_HEIGHT 0.73 // of the size
#define FAMILY "DejaVu Sans"
#define MAX_RANKED 256

typedef struct {
    uint32_t character;
    double advance;
} Letter;

typedef struct {
    const BfCanvas* canvas;
    BfTextStyle style;
    size_t count;
    Letter letters[MAX_LETTERS];
} Text;

// A face for every character that some installed font has. Cairo alone draws with one font, and
// would show a Japanese file name as empty boxes.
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

// The face that has `character`, else the usual face. `fonts` keeps it.
static cairo_font_face_t* face_for(BfFonts* fonts, uint32_t character, bool bold)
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

// Cairo stops drawing for good once it is given a noncharacter. Marks of direction go to FriBidi.
static uint32_t next_character(const char** bytes)
{
    const BfCodePoint next = bf_code_point(*bytes);
    *bytes += next.bytes;
    const bool is_reserved =
        (next.code >= 0xFDD0 && next.code < 0xFDF0) || (next.code & 0xFFFEU) == 0xFFFE;
    const bool is_terminal_code = next.kind == BF_CODE_CONTROL && next.code <= 0xFF;
    return is_terminal_code || is_reserved ? REPLACEMENT : next.code;
}

// Selects the character's face, and gives its UTF-8.
static void select_character(const Text* text, uint32_t character, char bytes[FC_UTF8_MAX_LEN + 1])
{
    bytes[FcUcs4ToUtf8(character, (FcChar8*)bytes)] = '\0';
    cairo_set_font_face(text->canvas->cairo,
                        face_for(text->canvas->fonts, character, text->style.bold));
}

static Letter measure(const Text* text, uint32_t character)
{
    char bytes[FC_UTF8_MAX_LEN + 1];
    select_character(text, character, bytes);
    cairo_text_extents_t extents;
    cairo_text_extents(text->canvas->cairo, bytes, &extents);
    return (Letter){character, extents.x_advance + text->style.tracking};
}

static void read_text(Text* text, const BfCanvas* canvas, BfTextStyle style, const char* bytes)
{
    text->canvas = canvas;
    text->style = style;
    text->count = 0;
    cairo_set_font_size(canvas->cairo, style.size);
    size_t total = 0;
    for (const char* rest = bytes; *rest; total++) {
        next_character(&rest);
    }
    for (size_t index = 0; index < total; index++) {
        const uint32_t character = next_character(&bytes);
        if (index < MAX_LETTERS / 2 || total - index <= MAX_LETTERS / 2) {
            text->letters[text->count++] = measure(text, character);
        }
    }
}

static double width_of(const Letter* letters, size_t count)
{
    double width = 0;
    for (size_t index = 0; index < count; index++) {
        width += letters[index].advance;
    }
    return width;
}

// Returns how many letters are left.
static size_t drop_middle(const Text* text, Letter* letters, size_t count, double width)
{
    if (width_of(letters, count) <= width) {
        return count;
    }
    const Letter ellipsis = measure(text, ELLIPSIS);
    double room = width - ellipsis.advance;
    if (room < 0) {
        return 0;
    }
    size_t head = 0;
    size_t tail = 0;
    while (head + tail + 1 < count) {
        const bool from_end = tail <= head;
        room -= letters[from_end ? count - 1 - tail : head].advance;
        if (room < 0) {
            break;
        }
        *(from_end ? &tail : &head) += 1;
    }
    memmove(letters + head + 1, letters + count - tail, tail * sizeof *letters);
    letters[head] = ellipsis;
    return head + 1 + tail;
}

// Puts Hebrew and Arabic in reading order, and joins Arabic letters. The line as a whole runs from
// left to right, so that a path keeps its order and a name its ending.
static void reorder(const Text* text, Letter* letters, size_t count)
{
    FriBidiChar logical[MAX_LETTERS];
    FriBidiChar visual[MAX_LETTERS];
    for (size_t index = 0; index < count; index++) {
        logical[index] = letters[index].character;
    }
    FriBidiParType direction = FRIBIDI_PAR_LTR;
    if (count == 0 ||
        !fribidi_log2vis(logical, (FriBidiStrIndex)count, &direction, visual, NULL, NULL, NULL)) {
        return;
    }
    for (size_t index = 0; index < count; index++) {
        if (visual[index] != logical[index]) {
            letters[index] = measure(text, visual[index]);
        }
    }
}

static double draw_line(const Text* text, Letter* letters, size_t count, BfBox box)
{
    reorder(text, letters, count);
    count = drop_middle(text, letters, count, box.width);
    const double width = width_of(letters, count);
    const double share_before[] = {
        [BF_ALIGN_LEFT] = 0, [BF_ALIGN_CENTER] = 0.5, [BF_ALIGN_RIGHT] = 1};
    double x = round(box.x + (box.width - width) * share_before[text->style.align]);
    const double baseline = round(bf_box_middle_y(box) + text->style.size * CAPITAL_HEIGHT / 2);
    cairo_t* cairo = text->canvas->cairo;
    bf_set_color(text->canvas, text->style.color, 1);
    for (size_t index = 0; index < count; index++) {
        char bytes[FC_UTF8_MAX_LEN + 1];
        select_character(text, letters[index].character, bytes);
        cairo_move_to(cairo, x, baseline);
        cairo_show_text(cairo, bytes);
        x += letters[index].advance;
    }
    cairo_new_path(cairo);
    return width;
}

double bf_draw_text(const BfCanvas* canvas, BfBox box, BfTextStyle style, const char* text)
{
    Text read = {0};
    read_text(&read, canvas, style, text);
    return draw_line(&read, read.letters, read.count, box);
}

// The letters of the first line: up to the last space that fits, or all that fit if that space
// would leave most of the line empty.
static size_t line_length(const Letter* letters, size_t count, double width)
{
    size_t after_space = 0;
    for (size_t index = 0; index < count; index++) {
        width -= letters[index].advance;
        if (width < 0) {
            return after_space > index / 2 ? after_space : index;
        }
        if (letters[index].character == ' ') {
            after_space = index + 1;
        }
    }
    return count;
}

double bf_draw_paragraph(const BfCanvas* canvas, BfBox box, BfTextStyle style, const char* text)
{
    Text read = {0};
    read_text(&read, canvas, style, text);
    const double height = round(style.size * LINE_SPACING);
    const size_t most = (size_t)bf_clamp(box.height / height, 1, MAX_LINES);
    size_t starts[MAX_LINES + 1] = {0};
    size_t lines = 0;
    for (; starts[lines] < read.count; lines++) {
        const size_t left = read.count - starts[lines];
        const size_t length =
            lines + 1 == most ? left : line_length(read.letters + starts[lines], left, box.width);
        starts[lines + 1] = starts[lines] + length;
    }
    const double top = style.hangs ? box.y : bf_box_middle_y(box) - (double)lines * height / 2;
    for (size_t line = 0; line < lines; line++) {
        draw_line(&read, read.letters + starts[line], starts[line + 1] - starts[line],
                  (BfBox){box.x, top + (double)line * height, box.width, height});
    }
    return (double)lines * height;
}

void bf_draw_card(const BfCanvas* canvas, BfBox box, const char* title, const char* caption)
{
    bf_fill_rounded(canvas, box, 8, BF_COLOR_CARD);
    BfBox line = {box.x + BF_CARD_PADDING, box.y, box.width - 2 * BF_CARD_PADDING,
                  2 * BF_CARD_TITLE_Y};
    const double used = bf_draw_text(canvas, line, BF_STYLE_TITLE, title) + BF_CARD_PADDING;
    if (caption) {
        line.x += used;
        line.width -= used;
        const BfTextStyle style = {.size = 11, .color = BF_COLOR_LABEL, .align = BF_ALIGN_RIGHT};
        bf_draw_text(canvas, line, style, caption);
    }
}

BfLabel bf_label(const char* format, ...)
{
    BfLabel label;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

static BfLabel three_digits(double value, const char* unit)
{
    const int decimals = value == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return bf_label("%.*f %s", decimals, value, unit);
}

BfLabel bf_label_seconds(double seconds)
{
    return seconds >= 0.9995 ? three_digits(seconds, "s") : three_digits(seconds * 1000, "ms");
}

BfLabel bf_label_hertz(double hertz)
{
    return hertz >= 999.5 ? three_digits(hertz / 1000, "kHz") : three_digits(hertz, "Hz");
}

BfLabel bf_label_decibels(double level)
{
    const double tenths = round(level * 10);
    return bf_label("%s%.1f dB", bf_sign_text(tenths), fabs(tenths) / 10);
}

const char* bf_sign_text(double value)
{
    return value < 0 ? "−" : value > 0 ? "+" : "";
}
