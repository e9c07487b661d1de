#include "picture/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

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
