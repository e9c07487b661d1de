#include "tests/editor/pixels.h"

#include <fontconfig/fontconfig.h>
#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

BfColor pixel_at(cairo_surface_t* image, int x, int y)
{
    const ptrdiff_t offset = (ptrdiff_t)y * cairo_image_surface_get_stride(image) + 4L * x;
    BfColor pixel = 0;
    memcpy(&pixel, cairo_image_surface_get_data(image) + offset, sizeof pixel);
    return pixel & 0xFFFFFFU;
}

static bool is_near(BfColor one, BfColor other)
{
    for (unsigned shift = 0; shift < 24; shift += 8) {
        if (abs((int)(one >> shift & 0xFFU) - (int)(other >> shift & 0xFFU)) > 32) {
            return false;
        }
    }
    return true;
}

unsigned count_color(cairo_surface_t* image, BfColor color)
{
    unsigned count = 0;
    for (int y = 0; y < cairo_image_surface_get_height(image); y++) {
        for (int x = 0; x < cairo_image_surface_get_width(image); x++) {
            count += is_near(pixel_at(image, x, y), color);
        }
    }
    return count;
}

double find_curve(cairo_surface_t* image, int x, int top, BfColor color)
{
    double sum = 0;
    unsigned count = 0;
    for (int y = top; y < cairo_image_surface_get_height(image); y++) {
        if (is_near(pixel_at(image, x, y), color)) {
            sum += y + 0.5;
            count++;
        }
    }
    return count ? sum / count : NAN;
}

uint64_t hash_pixels(cairo_surface_t* image)
{
    uint64_t hash = 0;
    for (int y = 0; y < cairo_image_surface_get_height(image); y++) {
        for (int x = 0; x < cairo_image_surface_get_width(image); x++) {
            hash = hash * 1000003 + pixel_at(image, x, y);
        }
    }
    return hash;
}

void forget_fonts(void)
{
    cairo_debug_reset_static_data();
    FcFini();
}
