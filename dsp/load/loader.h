// What the steps of one bf_load() share: the request, the report, and memory under one budget.
#pragma once

#include "dsp/load/remedy.h"
#include "dsp/load/request.h"

typedef struct BfLoaderBlock BfLoaderBlock;

// A config that is being read, and those that led to it.
typedef struct BfNesting {
    uint64_t identity[2]; // device and inode
    const char* name;     // as the config before it has it, or the request
    uint32_t depth;       // 0 for one of the request's files
    const struct BfNesting* outer;
} BfNesting;

typedef struct {
    const BfLoadRequest* request; // of the step that is being loaded
    bool follows;                 // that step comes after another filter
    uint32_t rate;                // the engine's, once the first step has settled it
    const BfNesting* nesting;     // or null
    uint32_t config_count;        // of all that were begun
    BfLoaded* loaded;
    BfError* error;
    uint64_t budget;         // bytes
    uint64_t reserved;       // bytes
    BfLoaderBlock* blocks;   // all that bf_loader_take() gave out
    BfStatus refusal;        // why bf_loader_take() last gave null
    BfRemedy remedy;         // of the failure, while its message gets the file and the line
    const BinfoldStep* step; // that is being read, or the last that was
    bool is_second;          // the second file is being read
    bool lost_a_note;        // for want of memory
} BfLoader;

// Counts `bytes`, which the caller is about to allocate, against the budget.
BfStatus bf_loader_reserve(BfLoader* loader, uint64_t bytes);

// Whether `bytes` more would be within it.
BfStatus bf_loader_afford(const BfLoader* loader, uint64_t bytes);

// `count` zeroed items that live until bf_loader_release(). On null, return `loader->refusal`.
void* bf_loader_take(BfLoader* loader, uint64_t count, size_t size);
BfTapStore* bf_loader_take_store(BfLoader* loader, uint64_t count); // longer, if filters lie in it
char* bf_loader_print(BfLoader* loader, const char* format, ...)
    __attribute__((format(printf, 2, 3)));

// A moment to go back to: what was taken since is freed, and no longer counts. All zeros is the
// start.
typedef struct {
    BfLoaderBlock* blocks;
    uint64_t reserved;
} BfLoaderMark;

BfLoaderMark bf_loader_mark(const BfLoader* loader);
void bf_loader_release(BfLoader* loader, BfLoaderMark mark);

// Adds a choice that was made, or a warning, to the report, with its way out or with none.
void bf_advise(BfLoader* loader, bool is_warning, BfRemedy remedy, const char* format, ...)
    __attribute__((format(printf, 4, 5)));
#define bf_note(loader, ...) bf_advise(loader, false, BF_REMEDY_NONE, __VA_ARGS__)
#define bf_warn(loader, ...) bf_advise(loader, true, BF_REMEDY_NONE, __VA_ARGS__)

// Fails with BF_BAD_FILE and a way out.
#define BF_REFUSE(loader, way_out, ...)                                                            \
    ((loader)->remedy = (way_out), BF_FAIL((loader)->error, BF_BAD_FILE, __VA_ARGS__))

// Adds a source to the report, with copies of its strings.
BfStatus bf_loader_add_source(BfLoader* loader, BinfoldFile file);

// The same as a BfLoaderMark for the notes and the sources, if a file is to be read again.
typedef struct {
    size_t notes;
    size_t sources;
    size_t corrections;
} BfReportMark;

BfReportMark bf_report_mark(const BfLoader* loader);
void bf_report_go_back(BfLoader* loader, BfReportMark mark);

// The engine's rate: the one asked for, or else that of the sources so far.
uint32_t bf_loader_rate(const BfLoader* loader);

// The rate of taps that give none: the one that they first met. The report keeps it.
uint32_t bf_loader_meet_rate(BfLoader* loader);

// Puts `name` before the message of a failure, and passes the status on.
BfStatus bf_loader_blame(BfLoader* loader, BfStatus status, const char* name);

// Accepts null.
void bf_port_names_free(BinfoldPortName* names);
