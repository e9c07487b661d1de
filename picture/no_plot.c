// In place of plot.c, where there is no cairo.
#include "picture/plot.h"

BfStatus bf_plot_check_name(const char* path, BfError* error)
{
    return BF_FAIL(error, BF_SYSTEM_FAILED,
                   "%s: this binfold was built without cairo, to draw with", path);
}

BfStatus bf_plot_write(const char* path, const char* title, const BfResponse* response,
                       const BfChart* charts, size_t chart_count, BfError* error)
{
    (void)title, (void)response, (void)charts, (void)chart_count;
    return bf_plot_check_name(path, error);
}
