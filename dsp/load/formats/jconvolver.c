// jconvolver's configs, which dsp/load/config runs.
#include "dsp/load/config/config.h"
#include "dsp/load/formats/formats.h"

// By any line, not the first, so that a config with a stray line gets a config's message.
static bool is_config(const BfContent* content)
{
    static const char* const commands[] = {"/convolver/", "/impulse/", "/design/", "/input/",
                                           "/output/",    "/jack/",    "/then"};
    bool has_curve = false;
    BfLines lines = {.rest = content->text};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        for (size_t c = 0; bf_span_begins(line, "/") && c < sizeof commands / sizeof *commands;
             ++c) {
            if (bf_span_begins(line, commands[c])) {
                return true;
            }
        }
        has_curve |= bf_span_begins(line, "GraphicEQ:");
    }
    return has_curve && !bf_format_apo.probe(content);
}

static BfStatus build(BfLoader* loader, const BfContent* content, BfResponse** response)
{
    return bf_config_build(loader, content->file.path, true, content->text, response);
}

const BfFormat bf_format_config = {is_config, .build = build};
