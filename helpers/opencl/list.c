#include "helpers/opencl/device.h"

#include <stdio.h>
#include <string.h>

#define MAX_PLATFORMS 16U
#define MAX_TEXT 1024U

// Some drivers pad their names with spaces.
static void copy_trimmed(char* target, size_t size, const char* text)
{
    text += strspn(text, " ");
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == ' ') {
        --length;
    }
    snprintf(target, size, "%.*s", (int)length, text);
}

static void device_text(cl_device_id id, cl_device_info what, char* target, size_t size)
{
    char text[MAX_TEXT] = "";
    const cl_int code = clGetDeviceInfo(id, what, sizeof text - 1, text, NULL);
    copy_trimmed(target, size, code == CL_SUCCESS ? text : "unknown");
}

static BfOpenclType type_of(cl_device_id id)
{
    cl_device_type type = 0;
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    switch (type & ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT) {
    case CL_DEVICE_TYPE_GPU:
        return BF_OPENCL_GPU;
    case CL_DEVICE_TYPE_CPU:
        return BF_OPENCL_CPU;
    default:
        return BF_OPENCL_OTHER;
    }
}

static BfOpenclInfo describe(cl_platform_id platform, cl_device_id id, uint32_t index)
{
    cl_bool unified = CL_FALSE;
    clGetDeviceInfo(id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    BfOpenclInfo info = {.index = index, .type = type_of(id), .integrated = unified};
    clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), &info.compute_units, NULL);
    clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &info.memory, NULL);
    device_text(id, CL_DEVICE_NAME, info.name, sizeof info.name);
    device_text(id, CL_DRIVER_VERSION, info.driver, sizeof info.driver);

    char text[MAX_TEXT] = "";
    const cl_int code = clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof text - 1, text, NULL);
    copy_trimmed(info.platform, sizeof info.platform, code == CL_SUCCESS ? text : "unknown");
    return info;
}

static void enumerate(BfOpenclList* list, cl_device_id ids[BF_OPENCL_MAX_DEVICES])
{
    memset(list, 0, sizeof *list);
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) {
        return;
    }
    for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; ++p) {
        const cl_uint room = BF_OPENCL_MAX_DEVICES - list->count;
        cl_uint count = 0;
        if (room == 0 || clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, room, ids + list->count,
                                        &count) != CL_SUCCESS) {
            continue;
        }
        for (cl_uint d = 0; d < count && d < room; ++d, ++list->count) {
            list->devices[list->count] = describe(platforms[p], ids[list->count], list->count);
        }
    }
}

void bf_opencl_list(BfOpenclList* list)
{
    cl_device_id ids[BF_OPENCL_MAX_DEVICES];
    enumerate(list, ids);
}

cl_device_id bf_cl_find(uint32_t index, BfOpenclInfo* info)
{
    BfOpenclList list;
    cl_device_id ids[BF_OPENCL_MAX_DEVICES] = {0};
    enumerate(&list, ids);
    if (index >= list.count) {
        return NULL;
    }
    *info = list.devices[index];
    return ids[index];
}
