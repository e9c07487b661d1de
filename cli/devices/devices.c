// binfold devices: what there is to run on, and which of it each back end would take.
#include "cli/command.h"
#include "cli/json.h"
#include "cli/message.h"
#include "dsp/cpu/kernels.h"
#include "dsp/device/remote.h"
#include "dsp/engine/engine.h"

#include <inttypes.h>

typedef struct {
    bool json;
} Settings;

static const CliOption options[] = {
    {"--json", NULL, "print the list as JSON", cli_set_flag, offsetof(Settings, json), 0, 0},
    {0},
};

static const CliGroup groups[] = {{"Options", options, 0}, {0}};

static const struct {
    const char* key;
    const char* label;
} types[] = {
    [BF_OPENCL_GPU] = {"gpu", "GPU"},
    [BF_OPENCL_CPU] = {"cpu", "CPU driver"},
    [BF_OPENCL_OTHER] = {"other", "other"},
};

// The index that is tried first, or -1.
static int first_choice(const BfOpenclList* list, bool gpu_only)
{
    BfOpenclList picked;
    const BfStatus status = bf_pick_devices(list, (BfWish){BF_ANY_DEVICE, gpu_only}, &picked, NULL);
    return status != BF_OK ? -1 : (int)picked.devices[0].index;
}

static void print_table(const BfOpenclList* list)
{
    cli_line(stdout, "CPU: %s, %u threads", bf_kernels_best()->name, bf_core_count());
    const int for_auto = first_choice(list, true);
    const int for_opencl = first_choice(list, false);
    for (int d = 0; d < (int)list->count; ++d) {
        const BfOpenclInfo* info = &list->devices[d];
        cli_line(stdout, "Device %d: %s", d, info->name);
        cli_line(stdout, "  %s, %u compute units, %" PRIu64 " MiB", types[info->type].label,
                 info->compute_units, info->memory >> 20);
        cli_line(stdout, "  %s, driver %s", info->platform, info->driver);
        if (info->is_too_old) {
            cli_line(stdout, "  too old to be used: binfold needs OpenCL 1.2");
        }
        if (d == for_opencl) {
            cli_line(stdout, "  the default for --backend opencl%s",
                     d == for_auto ? ", and for auto when the work repays it" : "");
        }
    }
}

static void write_choice(CliJson* json, const char* key, int index)
{
    if (index < 0) {
        cli_json_null(json, key);
    } else {
        cli_json_count(json, key, (uint64_t)index);
    }
}

static void print_json(const BfOpenclList* list, const char* failure)
{
    CliJson json = {.stream = stdout};
    cli_json_begin_object(&json, NULL);
    cli_json_begin_object(&json, "cpu");
    cli_json_string(&json, "kernels", bf_kernels_best()->name);
    cli_json_count(&json, "threads", bf_core_count());
    cli_json_end_object(&json);
    cli_json_begin_array(&json, "devices");
    for (uint32_t d = 0; d < list->count; ++d) {
        const BfOpenclInfo* info = &list->devices[d];
        cli_json_begin_object(&json, NULL);
        cli_json_count(&json, "index", info->index);
        cli_json_string(&json, "name", info->name);
        cli_json_string(&json, "type", types[info->type].key);
        cli_json_bool(&json, "integrated", info->integrated);
        cli_json_bool(&json, "too_old", info->is_too_old);
        cli_json_string(&json, "platform", info->platform);
        cli_json_string(&json, "driver", info->driver);
        cli_json_count(&json, "compute_units", info->compute_units);
        cli_json_count(&json, "memory_bytes", info->memory);
        cli_json_end_object(&json);
    }
    cli_json_end_array(&json);
    write_choice(&json, "auto_device", first_choice(list, true));
    write_choice(&json, "opencl_device", first_choice(list, false));
    cli_json_string(&json, "error", failure);
    cli_json_end_object(&json);
}

static int run(CliArguments arguments)
{
    Settings settings = {0};
    BfError error;
    BfStatus status = cli_parse(groups, &settings, &arguments, 0, &error);
    if (status != BF_OK) {
        return cli_exit_status(status, &error);
    }
    BfOpenclList list = {0};
    status = bf_remote_list(&list, &error);
    const bool has_failed = status != BF_OK && status != BF_NO_DEVICE;
    if (settings.json) {
        print_json(&list, has_failed ? error.message : NULL);
    } else {
        print_table(&list);
    }
    fflush(stdout);
    if (status != BF_OK) {
        cli_say("%s; only the CPU can be used", error.message);
    } else if (!settings.json && first_choice(&list, true) < 0) {
        cli_say("no GPU was found: %s", bf_no_gpu_advice());
    }
    return has_failed ? CLI_FAILED : CLI_DONE;
}

const CliCommand cli_devices_command = {
    .name = "devices",
    .summary = "list the CPU and the OpenCL devices",
    .usage = "[--json]",
    .description = "Lists the CPU, and each OpenCL device with the index that --device takes. "
                   "Drivers are asked in a process of their own: if one aborts or hangs, that is "
                   "said and the exit status is 1. `binfold bench` tests and measures each device.",
    .groups = groups,
    .run = run,
};
