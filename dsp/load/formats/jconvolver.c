// jconvolver's configs, which dsp/load/config runs.
#include "dsp/load/config/config.h"
#include "dsp/load/formats/formats.h"

// By any line, not the first, so that a config with a stray line gets a config's message.
static bool is_config(const BfContent* content)
{
    static const char* const commands[] = {"/convolver/", "/impulse/", "/design/",  "/input/",
                                           "/output/",    "/jack/",    "GraphicEQ:"};
    BfLines lines = {.rest = content->text};
    for (BfSpan line; bf_lines_next(&lines, &line);) {
        const bool may_be = line.begin < line.end && (*line.begin == '/' || *line.begin == 'G');
        for (size_t c = 0; may_be && c < sizeof commands / sizeof *commands; ++c) {
            if (bf_span_begins(line, commands[c])) {
                return true;
            }
        }
    }
    return false;
}

static BfStatus build(BfLoader* loader, const BfContent* content, BfResponse** response)
{
    return bf_config_build(loader, content->file.path, true, content->text, response);
}

const BfFormat bf_format_config = {is_config, .build = build};
