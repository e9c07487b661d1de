// Equalizer APO's commands, as they are written for a file of another program.
#pragma once

#include "dsp/load/formats/formats.h"

#include <stdio.h>

// Writes the commands that `text` stands for.
typedef BfStatus BfTranslate(BfLoader* loader, BfSpan text, FILE* commands);

// As a format's `build`. `format` is for the report.
BfStatus bf_apo_translate(BfLoader* loader, const BfContent* content, const char* format,
                          BfTranslate* translate, BfResponse** response);

// For "%.*s": all of it.
#define BF_WHOLE(span) (int)bf_span_length(span), (span).begin
