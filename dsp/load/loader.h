// What the steps of one bf_load() share: the request, the report, and memory under one budget.
#pragma once

#include "dsp/load/load.h"

typedef struct BfLoaderBlock BfLoaderBlock;

typedef struct {
    const BfLoadRequest* request;
    BfLoaded* loaded;
    BfError* error;
    uint64_t budget;       // bytes
    uint64_t reserved;     // bytes
    BfLoaderBlock* blocks; // all that bf_loader_take() gave out
    BfStatus refusal;      // why bf_loader_take() last gave null
    BfRemedy remedy;       // of the failure, while its message gets the file and the line
    bool lost_a_note;      // for want of memory
} BfLoader;

// Counts `bytes`, which the caller is about to allocate, against the budget.
BfStatus bf_loader_reserve(BfLoader* loader, uint64_t bytes);

// `count` zeroed items that live until bf_loader_release(). On null, return `loader->refusal`.
void* bf_loader_take(BfLoader* loader, uint64_t count, size_t size);
char* bf_loader_print(BfLoader* loader, const char* format, ...)
    __attribute__((format(printf, 2, 3)));
void bf_loader_release(BfLoader* loader);

// Adds a choice that was made, or a warning, to the report.
void bf_note(BfLoader* loader, const char* format, ...) __attribute__((format(printf, 2, 3)));
void bf_warn(BfLoader* loader, const char* format, ...) __attribute__((format(printf, 2, 3)));

// The same for a note or a warning that has a way out.
void bf_advise(BfLoader* loader, bool is_warning, BfRemedy remedy, const char* format, ...)
    __attribute__((format(printf, 4, 5)));

// Fails with BF_BAD_FILE and a way out.
#define BF_REFUSE(loader, way_out, ...)                                                            \
    ((loader)->remedy = (way_out), BF_FAIL((loader)->error, BF_BAD_FILE, __VA_ARGS__))

// Gives `error` the remedy, and the front end's words for it.
void bf_loader_add_remedy(const BfLoader* loader, BfRemedy remedy, BfError* error);

// Adds a source to the report, with copies of the strings, and no rate, channels or frames yet.
BfStatus bf_loader_add_source(BfLoader* loader, const char* path, const char* format);

// The engine's rate: the one asked for, or else that of the sources so far.
uint32_t bf_loader_rate(const BfLoader* loader);

// The rate of the first source that has one, or 0.
uint32_t bf_source_rate(const BfLoaded* loaded);

// Puts `name` before the message of a failure, and passes the status on.
BfStatus bf_loader_blame(BfLoader* loader, BfStatus status, const char* name);
