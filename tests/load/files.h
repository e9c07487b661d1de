// Files for a test to load, in a working folder of its own, and checks on what was loaded.
#pragma once

#include "tests/support/loading.h"
#include "tests/support/suite.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

// Gives every test of `tests` an empty working folder, and removes them all at the end.
void use_empty_folders(TCase* tests);

void save_bytes(const char* name, const void* bytes, size_t size);
void save_text(const char* name, const char* text);

// `format` is libsndfile's.
void save_sound(const char* name, int format, uint32_t rate, uint32_t channels, size_t frames,
                const float* interleaved);

// A float WAV whose tap at each frame and channel is numbered_tap().
void save_numbered(const char* name, uint32_t rate, uint32_t channels, size_t frames);
float numbered_tap(uint32_t channel, size_t frame);

// `name` becomes the request's one file, unless it is null.
BfLoaded* load_ok(const char* name, Loading request);

// Asserts that loading fails with `status` and a message that has `words` and the name.
void assert_refused(const char* name, Loading request, BfStatus status, const char* words);

// Null if there is no such path.
const BfFir* filter_on(const BfLoaded* loaded, uint32_t input, uint32_t output);
void assert_taps(const BfLoaded* loaded, uint32_t input, uint32_t output, const float* taps,
                 size_t length);

// Null if no note has these words.
const BinfoldNote* note_with(const BfLoaded* loaded, const char* words);
void assert_warned(const BfLoaded* loaded, const char* words);
