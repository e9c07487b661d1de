#include "dsp/device/pick.h"

#include <stdlib.h>

const char* bf_no_gpu_advice(void)
{
    return getenv("RUSTICL_ENABLE")
               ? "a GPU needs its OpenCL driver installed"
               : "a GPU needs its OpenCL driver installed, and Mesa's also needs RUSTICL_ENABLE "
                 "set, such as to radeonsi or iris";
}

BfStatus bf_no_such_device(int index, BfError* error)
{
    return BF_FAIL(error, BF_NO_DEVICE,
                   "there is no OpenCL device %d; `binfold devices` lists them", index);
}

// The multiply is bound by bandwidth, so devices with memory of their own come first.
static void pick_type(const BfOpenclList* list, BfOpenclType type, BfOpenclList* picked)
{
    for (int integrated = 0; integrated <= 1; ++integrated) {
        for (uint32_t d = 0; d < list->count; ++d) {
            const BfOpenclInfo* info = &list->devices[d];
            if (info->type == type && info->integrated == integrated && !info->is_too_old) {
                picked->devices[picked->count++] = *info;
            }
        }
    }
}

static BfStatus pick_index(const BfOpenclList* list, BfWish wish, BfOpenclList* picked,
                           BfError* error)
{
    if ((uint32_t)wish.index >= list->count) {
        return bf_no_such_device(wish.index, error);
    }
    const BfOpenclInfo* info = &list->devices[wish.index];
    if (info->is_too_old) {
        return BF_FAIL(error, BF_NO_DEVICE, "OpenCL device %d, %s, has no OpenCL 1.2 (%s)",
                       wish.index, info->name, bf_no_gpu_advice());
    }
    if (wish.gpu_only && info->type != BF_OPENCL_GPU) {
        return BF_FAIL(error, BF_NO_DEVICE, "OpenCL device %d, %s, is not a GPU", wish.index,
                       info->name);
    }
    picked->devices[picked->count++] = *info;
    return BF_OK;
}

BfStatus bf_pick_devices(const BfOpenclList* list, BfWish wish, BfOpenclList* picked,
                         BfError* error)
{
    picked->count = 0;
    if (wish.index != BF_ANY_DEVICE) {
        return pick_index(list, wish, picked, error);
    }
    pick_type(list, BF_OPENCL_GPU, picked);
    if (!picked->count && !wish.gpu_only) {
        pick_type(list, BF_OPENCL_CPU, picked);
        pick_type(list, BF_OPENCL_OTHER, picked);
    }
    if (!picked->count) {
        return BF_FAIL(error, BF_NO_DEVICE, "no %s was found (%s)",
                       wish.gpu_only ? "GPU" : "OpenCL device", bf_no_gpu_advice());
    }
    return BF_OK;
}
