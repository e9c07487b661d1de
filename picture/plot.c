#include "picture/plot.h"

#include "dsp/base/path.h"
#include "picture/graph.h"
#include "picture/routing.h"
#include "picture/system.h"
#include "picture/text.h"

#include <cairo-svg.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define WIDTH 960
#define HEIGHT 920
#define CHART_STEP 310
#define PNG_SCALE 2

static const BfBox heading = {30, 0, WIDTH - 60, 56};
static const BfBox impulse_card = {16, 56, 700, 298};
static const BfBox routing_card = {728, 56, 216, 298};
static const BfBox spectrum_card = {16, 366, 928, 298};
static const BfBox delay_card = {16, 676, 928, 228};

typedef struct {
    const char* title;
    BfPicture picture;
    BfSystem system;
    const BfChart* charts;
    size_t chart_count;
} Sheet;

static int height_of(const Sheet* sheet)
{
    return HEIGHT + (int)sheet->chart_count * CHART_STEP;
}

static void draw_heading(const BfCanvas* canvas, const char* title, const BfPicture* picture)
{
    const BfTextStyle facts = {.size = 12, .color = BF_COLOR_LABEL, .align = BF_ALIGN_RIGHT};
    const BfLabel label =
        bf_label("%u in, %u out  ·  %u Hz", picture->inputs, picture->outputs, picture->rate);
    BfBox rest = heading;
    rest.width -= bf_draw_text(canvas, heading, facts, label.text) + 24;
    bf_draw_text(canvas, rest, (BfTextStyle){.size = 16, .color = BF_COLOR_TEXT, .bold = true},
                 title);
}

static cairo_status_t draw_sheet(cairo_surface_t* surface, double scale, const Sheet* sheet)
{
    const BfPicture* picture = &sheet->picture;
    BfFonts* fonts = bf_fonts_new();
    if (!fonts) {
        return CAIRO_STATUS_NO_MEMORY;
    }
    const BfCanvas canvas = bf_canvas_new(surface, scale, fonts);
    bf_set_color(&canvas, BF_COLOR_BACKGROUND, 1);
    cairo_paint(canvas.cairo);
    draw_heading(&canvas, sheet->title, picture);
    bf_draw_impulse(&canvas, impulse_card, picture, 0);
    bf_draw_spectrum(&canvas, spectrum_card, picture, NULL);
    bf_draw_sums(&canvas, spectrum_card, picture, &sheet->system);
    bf_draw_delays(&canvas, delay_card, picture, &sheet->system);
    for (size_t c = 0; c < sheet->chart_count; ++c) {
        BfBox card = spectrum_card;
        card.y = HEIGHT - 4 + (double)c * CHART_STEP;
        bf_draw_chart(&canvas, card, picture, &sheet->charts[c]);
    }
    const BfLabel drawn = bf_label("%u of %u drawn", picture->trace_count, picture->path_count);
    bf_draw_card(&canvas, routing_card, "ROUTING",
                 picture->trace_count < picture->path_count ? drawn.text : NULL);
    BfBox wires = bf_box_inset(routing_card, 24, 32);
    wires.y += 6;
    bf_draw_routing(&canvas, wires, picture);
    const cairo_status_t status = cairo_status(canvas.cairo);
    cairo_destroy(canvas.cairo);
    bf_fonts_free(fonts);
    return status;
}

static cairo_status_t write_bytes(void* stream, const unsigned char* bytes, unsigned size)
{
    return fwrite(bytes, 1, size, stream) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

static cairo_status_t write_png(FILE* stream, const Sheet* sheet)
{
    cairo_surface_t* surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH * PNG_SCALE,
                                                          height_of(sheet) * PNG_SCALE);
    cairo_status_t status = draw_sheet(surface, PNG_SCALE, sheet);
    if (status == CAIRO_STATUS_SUCCESS) {
        status = cairo_surface_write_to_png_stream(surface, write_bytes, stream);
    }
    cairo_surface_destroy(surface);
    return status;
}

static cairo_status_t write_svg(FILE* stream, const Sheet* sheet)
{
    cairo_surface_t* surface =
        cairo_svg_surface_create_for_stream(write_bytes, stream, WIDTH, height_of(sheet));
    cairo_status_t status = draw_sheet(surface, 1, sheet);
    cairo_surface_finish(surface);
    if (status == CAIRO_STATUS_SUCCESS) {
        status = cairo_surface_status(surface);
    }
    cairo_surface_destroy(surface);
    return status;
}

typedef cairo_status_t Writer(FILE* stream, const Sheet* sheet);

// Null once the file is whole, else the cause.
static const char* write_file(const char* path, const char* draft, Writer* writer,
                              const Sheet* sheet)
{
    FILE* stream = fopen(draft, "wxe");
    if (!stream) {
        return strerror(errno);
    }
    const cairo_status_t status = writer(stream, sheet);
    const char* cause = ferror(stream) ? strerror(errno)
                        : status       ? cairo_status_to_string(status)
                                       : NULL;
    if (fclose(stream) != 0 && !cause) {
        cause = strerror(errno);
    }
    if (!cause && rename(draft, path) != 0) {
        cause = strerror(errno);
    }
    if (cause) {
        unlink(draft);
    }
    return cause;
}

static bool ends_in(const char* path, const char* ending)
{
    const char* own = strrchr(path, '.');
    return own && strcasecmp(own, ending) == 0;
}

BfStatus bf_plot_check_name(const char* path, BfError* error)
{
    return ends_in(path, ".png") || ends_in(path, ".svg")
               ? BF_OK
               : BF_FAIL(error, BF_BAD_ARGUMENT, "%s: a plot's name must end in .png or .svg",
                         path);
}

BfStatus bf_plot_write(const char* path, const char* title, const BfResponse* response,
                       const BfChart* charts, size_t chart_count, BfError* error)
{
    BF_TRY(bf_plot_check_name(path, error));
    Sheet sheet = {.title = title, .charts = charts, .chart_count = chart_count};
    BF_TRY(bf_picture_fill(&sheet.picture, NULL, response, error));
    BF_TRY(bf_system_fill(&sheet.system, &sheet.picture, response, error));
    const int folder_length = bf_folder_length(path);
    char* draft = NULL;
    if (asprintf(&draft, "%.*s.binfold-plot-%d", folder_length, path, (int)getpid()) < 0) {
        return BF_FAIL_MEMORY(error);
    }
    const char* cause =
        write_file(path, draft, ends_in(path, ".png") ? write_png : write_svg, &sheet);
    free(draft);
    return cause ? BF_FAIL(error, BF_SYSTEM_FAILED, "%s: cannot write: %s", path, cause) : BF_OK;
}
