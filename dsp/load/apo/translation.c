#include "dsp/load/apo/translation.h"

#include "dsp/load/apo/apo.h"

#include <stdlib.h>

BfStatus bf_apo_translate(BfLoader* loader, const BfContent* content, const char* format,
                          BfTranslate* translate, BfResponse** response)
{
    char* text = NULL;
    size_t size = 0;
    FILE* commands = open_memstream(&text, &size);
    if (!commands) {
        return BF_FAIL_MEMORY(loader->error);
    }
    BfStatus status = translate(loader, content->text, commands);
    const bool is_whole = !ferror(commands);
    if ((fclose(commands) || !is_whole || !text) && status == BF_OK) {
        status = BF_FAIL_MEMORY(loader->error);
    }
    if (status == BF_OK) {
        status =
            bf_apo_build(loader, content->file.path, format, (BfSpan){text, text + size}, response);
    }
    free(text);
    return status;
}
