#include "tests/load/contract.h"

#include <math.h>
#include <string.h>

static const char* check_paths(const BfResponse* response)
{
    for (uint32_t p = 0; p < response->path_count; ++p) {
        const BfPath path = response->paths[p];
        if (path.input >= response->inputs || path.output >= response->outputs ||
            path.fir >= response->fir_count) {
            return "a path is out of range";
        }
        const BfPath before = response->paths[p ? p - 1 : 0];
        if (p && before.input * response->outputs + before.output >=
                     path.input * response->outputs + path.output) {
            return "a path is there twice, or out of order";
        }
    }
    return NULL;
}

static const char* check_response(const Loading* request, const BfResponse* response)
{
    if ((request->inputs && response->inputs != request->inputs) ||
        (request->outputs && response->outputs != request->outputs) ||
        (request->rate && response->rate != request->rate)) {
        return "the response is not of the size or rate asked for";
    }
    for (uint32_t f = 0; f < response->fir_count; ++f) {
        for (uint32_t t = 0; t < response->firs[f].length; ++t) {
            if (!isfinite(response->firs[f].taps[t])) {
                return "a tap is not finite";
            }
        }
    }
    return check_paths(response);
}

const char* broken_contract(const Loading* request)
{
    BfLoaded* loaded = NULL;
    BfError error = {.message = ""};
    const char* broken = NULL;
    if (load_and_shape(request, &loaded, &error) == BF_OK) {
        broken = check_response(request, loaded->response);
    } else if (loaded) {
        broken = "a failure gave a result";
    } else if (!strstr(error.message, request->files[0]) || strchr(error.message, '\n')) {
        broken = "the message is not one line that names the file";
    }
    bf_loaded_free(loaded);
    return broken;
}
