#include "tests/support/loading.h"

#include "dsp/convolver/effects.h"

#include <stdlib.h>

#define MOST_STEPS 600

BfStatus load_and_shape(const Loading* loading, BfLoaded** loaded, BfError* error)
{
    BinfoldStep steps[MOST_STEPS];
    size_t count = 0;
    for (size_t f = 0; f < loading->file_count; ++f) {
        steps[count++] = (BinfoldStep){BINFOLD_STEP_FILE, loading->files[f]};
    }
    for (size_t t = 0; t <= loading->then_count; ++t) {
        if (loading->preset && t == loading->then_before_preset) {
            steps[count++] = (BinfoldStep){BINFOLD_STEP_PRESET, loading->preset};
        }
        if (t < loading->then_count) {
            steps[count++] = (BinfoldStep){BINFOLD_STEP_THEN, loading->then[t]};
        }
    }
    if (loading->second_file) {
        steps[count++] = (BinfoldStep){BINFOLD_STEP_SECOND, loading->second_file};
    }
    const BfLoadRequest request = {steps,
                                   count,
                                   loading->speakers,
                                   loading->rate,
                                   loading->inputs,
                                   loading->outputs,
                                   .layout = loading->layout,
                                   loading->raw_format,
                                   loading->file_rate,
                                   .wording = loading->wording,
                                   loading->locate,
                                   loading->locate_context};
    BfStatus status = bf_load(&request, loaded, error);
    if (status == BF_OK) {
        const BfShapingContext context = {(*loaded)->second,
                                          .source_rate = bf_source_rate(*loaded)};
        status = bf_apply_shaping((*loaded)->response, &loading->shaping, &context, &(BfShaped){0},
                                  error);
    }
    if (status != BF_OK) {
        bf_loaded_free(*loaded);
        *loaded = NULL;
    }
    return status;
}

static BfLoadRequest reading_with(BinfoldParam param, const char* text)
{
    BinfoldValues values;
    binfold_default_values(&values);
    if (binfold_param_parse(param, text, &values, NULL) != BF_OK) {
        abort();
    }
    return bf_reading_of(&values);
}

BfLayout layout_named(const char* name)
{
    return reading_with(BINFOLD_PARAM_LAYOUT, name).layout;
}

BfRawFormat raw_format_named(const char* name)
{
    return reading_with(BINFOLD_PARAM_RAW_FORMAT, name).raw_format;
}
