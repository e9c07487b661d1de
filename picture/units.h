// Figures as a musician reads them: three digits and a unit.
#pragma once

// Returned by value, so that a call can stand as an argument: `bf_label_hertz(80).text`.
typedef struct {
    char text[128];
} BfLabel;

BfLabel bf_label(const char* format, ...) __attribute__((format(printf, 1, 2)));

BfLabel bf_label_seconds(double seconds); // "12.5 ms", "1.20 s"
BfLabel bf_label_hertz(double hertz);     // "80.0 Hz", "12.5 kHz"
BfLabel bf_label_decibels(double level);  // "+3.0 dB", with a true minus sign

// "−" below zero, "+" above it, and nothing for zero.
const char* bf_sign_text(double value);
