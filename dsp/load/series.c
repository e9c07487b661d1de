#include "dsp/load/series.h"

#include "dsp/design/taps.h"

// `product` is the first response convolved with filter `kernel` of the second.
static BfStatus add_product(BfLoader* loader, const BfResponse* product, const BfResponse* second,
                            uint32_t kernel, BfMatrix* matrix)
{
    const BfTerm* terms = bf_terms_of_filters(loader, product);
    if (!terms) {
        return loader->refusal;
    }
    BfStatus status = BF_OK;
    for (uint32_t s = 0; s < second->path_count; ++s) {
        const BfPath out = second->paths[s];
        for (uint32_t p = 0; out.filter == kernel && p < product->path_count && status == BF_OK;
             ++p) {
            const BfPath in = product->paths[p];
            if (in.output == out.input) {
                status = bf_matrix_add(loader, matrix, in.input, out.output, terms[in.filter]);
            }
        }
    }
    return status;
}

BfStatus bf_series(BfLoader* loader, const BfResponse* first, const BfResponse* second,
                   BfMatrix* matrix)
{
    matrix->inputs = first->inputs;
    matrix->outputs = second->outputs;
    BfStatus status = BF_OK;
    for (uint32_t k = 0; k < second->filter_count && status == BF_OK; ++k) {
        BfResponse* product = NULL;
        status = bf_response_copy(first, &product, loader->error);
        status = status != BF_OK ? status
                                 : bf_convolve_filters(product, &second->filters[k], loader->error);
        if (status == BF_OK) {
            product->latency = first->latency + second->latency;
            status = add_product(loader, product, second, k, matrix);
        }
        bf_response_free(product);
    }
    return status;
}
