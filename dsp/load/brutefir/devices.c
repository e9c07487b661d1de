#include "dsp/load/brutefir/devices.h"

#include <stdlib.h>
#include <string.h>

// `*kept` is the report's. An empty name is none.
static void keep(BfBruteReader* reader, const char* name, const char** kept)
{
    if (!name) {
        bf_brute_adopt(reader, reader->loader->refusal);
    } else if (*name && reader->status == BF_OK) {
        free((char*)*kept);
        *kept = strdup(name);
        bf_brute_adopt(reader, *kept ? BF_OK : BF_FAIL_MEMORY(reader->loader->error));
    }
}

static void read_module(BfBruteReader* reader, BfBruteDevice* device)
{
    static const char* const keys[] = {"ports", "clientname", "priority", NULL};
    if (!bf_brute_seek(reader, device->block->values[BF_BRUTE_DEVICE])) {
        return;
    }
    device->module = bf_brute_string(reader);
    device->has_ports = bf_span_is_among(bf_span_of(device->module), "jack pipewire");
    if (!device->has_ports) {
        bf_note(reader->loader, "the device \"%.100s\" is passed over", device->module);
        return;
    }
    BfBruteToken values[2] = {0};
    bf_brute_fields(reader, "the device", keys, values);
    device->connections = values[0];
    if (bf_brute_seek(reader, values[1])) {
        keep(reader, bf_brute_string(reader), &reader->loader->loaded->client_name);
        bf_brute_expect(reader, ';');
    }
}

static void read_selection(BfBruteReader* reader, BfBruteDevice* device)
{
    bool is_used[BF_MAX_CHANNELS] = {0};
    for (bool has_more = true; has_more; has_more = bf_brute_has_more(reader)) {
        const int32_t channel = bf_brute_whole(reader, "a channel", 0, (int32_t)device->opened - 1);
        if (is_used[channel]) {
            bf_brute_refuse(reader, "channel %d is chosen twice", channel);
        } else {
            is_used[channel] = true;
            device->ports[device->used++] = (uint32_t)channel;
        }
    }
    if (device->has_ports && device->used != device->opened) {
        bf_brute_refuse(reader, "the device \"%s\" must use all of its %u channels", device->module,
                        device->opened);
    }
}

// Leaves in `ports` the device's own numbers. A guess at those could send bass to a tweeter, but a
// device with ports uses them all, and in their own order whatever the config says.
static void read_channels(BfBruteReader* reader, BfBruteDevice* device)
{
    reader->line = device->block->line;
    if (bf_brute_seek(reader, device->block->values[BF_BRUTE_CHANNELS])) {
        device->opened = (uint32_t)bf_brute_whole(reader, "channels", 1, BF_MAX_CHANNELS);
        if (bf_brute_accept(reader, '/')) {
            read_selection(reader, device);
        } else {
            bf_brute_expect(reader, ';');
        }
    } else if (device->has_ports && !device->block->values[BF_BRUTE_MAPPING].line) {
        device->opened = device->block->count;
    } else {
        bf_brute_refuse(reader, "'channels' " BF_BRUTE_LEFT_OUT "; add it to this block");
    }
    if (device->has_ports || !device->used) {
        for (device->used = 0; device->used < device->opened; ++device->used) {
            device->ports[device->used] = device->used;
        }
    }
}

// Audio with fewer channels than the devices open feeds those that the config uses, in its order.
// Outputs never move.
static BfStatus place(BfBruteReader* reader, BfBruteKind kind, BfBruteDevice* first,
                      uint32_t* ports)
{
    uint32_t opened = 0;
    uint32_t used = 0;
    for (const BfBruteDevice* device = first; device; device = device->next) {
        opened += device->opened;
        used += device->used;
        if (opened > BF_MAX_CHANNELS) {
            reader->line = device->block->line;
            return bf_brute_fail(reader, BF_OVER_LIMIT,
                                 "the devices open %u channels, over the limit of %u", opened,
                                 BF_MAX_CHANNELS);
        }
    }
    const uint32_t given = reader->loader->request->inputs;
    const bool is_packed = kind == BF_BRUTE_INPUT && given && given < opened && used < opened;
    *ports = 0;
    for (BfBruteDevice* device = first; device; device = device->next) {
        for (uint32_t c = 0; c < device->used; ++c) {
            device->ports[c] = *ports + (is_packed ? c : device->ports[c]);
        }
        *ports += is_packed ? device->used : device->opened;
    }
    const char* side = kind == BF_BRUTE_INPUT ? "inputs" : "outputs";
    if (is_packed) {
        bf_note(reader->loader, "the audio feeds the %u input%s that the config uses of its %u",
                used, bf_plural(used), opened);
    } else if (used < opened) {
        bf_note(reader->loader, "the config uses %u of its %u %s, and each keeps its place", used,
                opened, side);
    }
    if (first && first->next && !first->has_ports) {
        bf_note(reader->loader, "the %s are those of several devices, one after another", side);
    }
    return BF_OK;
}

// Each is "the port to connect to"/"its own name", and either may be empty.
static void read_connections(BfBruteReader* reader, const BfBruteDevice* device,
                             BinfoldPortName* names)
{
    uint32_t count = 0;
    bool has_more = bf_brute_seek(reader, device->connections);
    for (; has_more && count < device->used; has_more = bf_brute_has_more(reader)) {
        BinfoldPortName* port = &names[device->ports[count++]];
        const char* peer = bf_brute_string(reader);
        // To binfold a name with no colon would be a client's, and to BruteFIR it is nothing.
        if (*peer && !strchr(peer, ':')) {
            bf_brute_refuse(reader, "\"%.100s\" is not a port, such as \"system:playback_1\"",
                            peer);
        }
        keep(reader, peer, &port->connect_to);
        if (bf_brute_accept(reader, '/')) {
            keep(reader, bf_brute_string(reader), &port->name);
        }
    }
    if (has_more || (count && count < device->used)) {
        bf_brute_refuse(reader, "'ports' must have a name for each of the %u channels",
                        device->used);
    }
}

// Ports have BruteFIR's names. A card's channels have their numbers too, since an input and an
// output may be namesakes.
static void name_ports(BfBruteOutline* outline, BfBruteKind kind, const BfBruteDevice* device,
                       BinfoldPortName* names)
{
    BfBruteReader* reader = &outline->reader;
    const char* side = kind == BF_BRUTE_INPUT ? "in" : "out";
    for (uint32_t unnamed = 0; device; device = device->next) {
        const BfBruteBlock* block = device->block;
        read_connections(reader, device, names);
        for (uint32_t c = 0; c < device->used && reader->status == BF_OK; ++c) {
            const uint32_t port = device->ports[c];
            const char** name = &names[port].name;
            if (device->has_ports && !*name) {
                keep(reader, bf_loader_print(reader->loader, "%sput-%u", side, unnamed++), name);
            } else if (!*name && !block->is_numbered && block->count == device->used &&
                       !block->values[BF_BRUTE_MAPPING].line) {
                const char* own = outline->items[kind][block->first + c].name;
                keep(reader, bf_loader_print(reader->loader, "%s_%u_%s", side, port + 1, own),
                     name);
            }
        }
    }
}

BfStatus bf_brute_read_devices(BfBruteOutline* outline, BfBruteKind kind, BfBruteDevice** first,
                               uint32_t* ports)
{
    BfBruteReader* reader = &outline->reader;
    BfBruteDevice** end = first;
    for (uint32_t c = 0; c < outline->counts[kind];) {
        BfBruteDevice* device = *end = bf_brute_allocate(reader, 1, sizeof *device);
        if (!device) {
            return reader->status;
        }
        device->block = outline->items[kind][c].block;
        read_module(reader, device);
        read_channels(reader, device);
        c += device->block->count;
        end = &device->next;
    }
    BF_TRY(reader->status != BF_OK ? reader->status : place(reader, kind, *first, ports));
    BinfoldPortName* names = calloc(BF_MAX_CHANNELS, sizeof *names);
    if (!names) {
        return BF_FAIL_MEMORY(reader->loader->error);
    }
    name_ports(outline, kind, *first, names);
    BfLoaded* loaded = reader->loader->loaded;
    BinfoldPortName** kept = kind == BF_BRUTE_INPUT ? &loaded->input_names : &loaded->output_names;
    // After another filter, the inputs are no ports.
    const bool is_inner = kind == BF_BRUTE_INPUT && reader->loader->follows;
    bf_port_names_free(is_inner ? names : *kept);
    *kept = is_inner ? *kept : names;
    return reader->status;
}
