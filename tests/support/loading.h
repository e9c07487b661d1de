// A load and its shaping in one initialiser, apart from the convolver that tests hold against it.
#pragma once

#include "dsp/load/load.h"
#include "dsp/shape/shaping.h"

typedef struct {
    const char* const* files;
    size_t file_count;
    const char* preset;
    const char* const* then;
    size_t then_count;
    size_t then_before_preset;
    const char* second_file;
    BfShaping shaping;

    // As in BfLoadRequest.
    uint32_t speakers;
    uint32_t rate;
    uint32_t inputs;
    uint32_t outputs;
    BfLayout layout;
    BfRawFormat raw_format;
    uint32_t file_rate;
    BinfoldWording wording;
    BinfoldLocate* locate;
    void* locate_context;
} Loading;

BfStatus load_and_shape(const Loading* loading, BfLoaded** loaded, BfError* error);

// By the words of its parameter, which must be right.
BfLayout layout_named(const char* name);
BfRawFormat raw_format_named(const char* name);
