#include "tests/lv2/host.h"

#include "dsp/convolver/threads.h"
#include "tests/support/realtime_guard.h"
#include "tests/support/suite.h"

#include <lv2/atom/util.h>
#include <lv2/buf-size/buf-size.h>
#include <lv2/worker/worker.h>

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Lilv names blank nodes in a static buffer, so even separate worlds must read Turtle in turn.
static pthread_mutex_t turtle = PTHREAD_MUTEX_INITIALIZER;

static LV2_URID map_uri(LV2_URID_Map_Handle handle, const char* uri)
{
    Host* host = handle;
    pthread_mutex_lock(&host->mutex);
    uint32_t index = 0;
    while (index < host->uri_count && strcmp(host->uris[index], uri) != 0) {
        ++index;
    }
    if (index == host->uri_count && index < HOST_MAX_URIS) {
        host->uris[host->uri_count++] = strdup(uri);
    }
    pthread_mutex_unlock(&host->mutex);
    return index + 1;
}

static const char* unmap_uri(LV2_URID_Unmap_Handle handle, LV2_URID urid)
{
    const Host* host = handle;
    return urid > 0 && urid <= HOST_MAX_URIS ? host->uris[urid - 1] : NULL;
}

__attribute__((format(printf, 3, 0))) static int log_list(LV2_Log_Handle handle, LV2_URID level,
                                                          const char* format, va_list arguments)
{
    (void)level;
    Host* host = handle;
    pthread_mutex_lock(&host->mutex);
    const size_t used = strlen(host->log);
    const int length = vsnprintf(host->log + used, sizeof host->log - used, format, arguments);
    pthread_mutex_unlock(&host->mutex);
    while (host->blocks_log) {
        usleep(1000);
    }
    return length;
}

__attribute__((format(printf, 3, 4))) static int log_line(LV2_Log_Handle handle, LV2_URID level,
                                                          const char* format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = log_list(handle, level, format, arguments);
    va_end(arguments);
    return length;
}

static void find_plugin(Host* host, const char* uri)
{
    pthread_mutex_lock(&turtle);
    host->world = lilv_world_new();
    LilvNode* bundle = lilv_new_file_uri(host->world, NULL, BF_BUILD_DIR "/lv2/binfold.lv2/");
    LilvNode* name = lilv_new_uri(host->world, uri);
    lilv_world_load_bundle(host->world, bundle);
    host->plugin = lilv_plugins_get_by_uri(lilv_world_get_all_plugins(host->world), name);
    lilv_node_free(name);
    lilv_node_free(bundle);
    ck_assert(host->plugin && lilv_plugin_verify(host->plugin)); // which reads the rest
    pthread_mutex_unlock(&turtle);
}

static void instantiate(Host* host)
{
    const int32_t block = HOST_BLOCK;
    LV2_Options_Option options[] = {
        {LV2_OPTIONS_INSTANCE, 0, map_uri(host, LV2_BUF_SIZE__nominalBlockLength), sizeof block,
         host->protocol.forge.Int, &block},
        {0},
    };
    const LV2_Feature* features[] = {
        &(LV2_Feature){LV2_URID__map, &host->map},
        &(LV2_Feature){LV2_LOG__log, &host->logger},
        &(LV2_Feature){LV2_OPTIONS__options, options},
        NULL,
    };
    host->instance =
        lilv_plugin_instantiate(host->plugin, HOST_RATE, host->kind == HOST_BARE ? NULL : features);
    ck_assert_ptr_nonnull(host->instance);
}

static void clear_control(Host* host)
{
    *host->control =
        (LV2_Atom_Sequence){{sizeof host->control->body, host->protocol.forge.Sequence}, {0, 0}};
}

Host* host_open(const char* uri, HostKind kind)
{
    Host* host = calloc(1, sizeof *host);
    ck_assert_ptr_nonnull(host);
    pthread_mutex_init(&host->mutex, NULL);
    host->variant = bf_variant_find(uri);
    host->kind = kind;
    host->map = (LV2_URID_Map){host, map_uri};
    host->unmap = (LV2_URID_Unmap){host, unmap_uri};
    host->logger = (LV2_Log_Log){host, log_line, log_list};
    host->control = malloc(HOST_PORT_SIZE);
    host->notify = malloc(HOST_PORT_SIZE);
    host->notify_capacity = HOST_PORT_SIZE - sizeof(LV2_Atom);
    ck_assert(host->control && host->notify);
    bf_protocol_init(&host->protocol, &host->map);
    clear_control(host);
    find_plugin(host, uri);
    instantiate(host);

    for (BfParameter parameter = BF_FIRST_INPUT; parameter < BF_FIRST_OUTPUT; ++parameter) {
        host->controls[parameter] = bf_parameters[parameter].initial; // for those it has no port of
    }
    float* defaults = calloc(host->variant->port_count, sizeof *defaults);
    ck_assert(defaults && lilv_plugin_get_num_ports(host->plugin) == host->variant->port_count);
    lilv_plugin_get_port_ranges_float(host->plugin, NULL, NULL, defaults);
    for (uint32_t index = 0; index < host->variant->port_count; ++index) {
        const BfPort port = bf_variant_port(host->variant, index);
        if (port.kind == BF_PORT_PARAMETER) {
            host->controls[port.which] = defaults[index];
            lilv_instance_connect_port(host->instance, index, &host->controls[port.which]);
        }
    }
    free(defaults);
    host->controls[BF_PARAM_FREEWHEEL] = kind == HOST_EXPORTING ? 1 : 0;
    realtime_guard_enter();
    lilv_instance_activate(host->instance);
    realtime_guard_leave();
    return host;
}

void host_close(Host* host)
{
    realtime_guard_enter();
    lilv_instance_deactivate(host->instance);
    realtime_guard_leave();
    lilv_instance_free(host->instance);
    lilv_world_free(host->world);
    for (uint32_t i = 0; i < host->uri_count; ++i) {
        free(host->uris[i]);
    }
    pthread_mutex_destroy(&host->mutex);
    free(host->control);
    free(host->notify);
    free(host);
    assert_realtime_safe();
}

void host_reactivate(Host* host)
{
    realtime_guard_enter();
    lilv_instance_deactivate(host->instance);
    lilv_instance_activate(host->instance);
    realtime_guard_leave();
}

void host_send(Host* host, const LV2_Atom* atom)
{
    LV2_Atom_Event* event = lv2_atom_sequence_end(&host->control->body, host->control->atom.size);
    host->control->atom.size += (uint32_t)sizeof *event + lv2_atom_pad_size(atom->size);
    ck_assert_uint_lt(host->control->atom.size, HOST_PORT_SIZE - sizeof *atom);
    event->time.frames = 0;
    memcpy(&event->body, atom, lv2_atom_total_size(atom));
}

void host_send_text(Host* host, BfText text, const char* value)
{
    host_send_choice(host, text, value, NULL);
}

void host_send_choice(Host* host, BfText text, const char* name, const BfFileSettings* settings)
{
    uint64_t message[BF_MESSAGE_SIZE / sizeof(uint64_t)];
    ck_assert_uint_gt(bf_write_text(&host->protocol, text, name, settings, message, sizeof message),
                      0);
    host_send(host, (const LV2_Atom*)message);
}

void host_send_bare(Host* host, LV2_URID type)
{
    LV2_Atom_Object message;
    bf_write_bare(&host->protocol, type, &message, sizeof message);
    host_send(host, &message.atom);
}

static void hear(Host* host, const LV2_Atom* atom)
{
    Heard* heard = &host->heard;
    BfText text;
    char value[BF_TEXT_SIZE];
    ++heard->messages;
    if (bf_read_text(&host->protocol, atom, &text, value)) {
        memcpy(heard->texts[text], value, strlen(value) + 1);
        ++heard->text_counts[text];
        if (bf_role_of(text) < BF_FILE_COUNT) {
            ck_assert(bf_read_settings(&host->protocol, atom, &heard->settings[bf_role_of(text)]));
        }
    } else if (atom->type == host->protocol.picture) {
        ck_assert(bf_picture_read(&heard->picture, atom + 1, atom->size));
        ++heard->pictures;
    } else if (atom->type == host->protocol.facts && atom->size == sizeof heard->facts) {
        memcpy(&heard->facts, atom + 1, sizeof heard->facts);
    } else if (atom->type == host->protocol.levels && atom->size == sizeof heard->levels) {
        memcpy(&heard->levels, atom + 1, sizeof heard->levels);
        ++heard->meterings;
    } else {
        ck_assert_uint_eq(bf_read_type(&host->protocol, atom), host->protocol.state_changed);
        ++heard->state_changes;
    }
}

void host_call(Host* host, const Signal* input, Signal* output, size_t first, uint32_t frames)
{
    const bool has_messages = host->kind != HOST_BARE;
    host->notify->atom = (LV2_Atom){host->notify_capacity, host->protocol.forge.Chunk};

    realtime_guard_enter();
    lilv_instance_connect_port(host->instance, BF_INDEX_CONTROL,
                               has_messages ? host->control : NULL);
    lilv_instance_connect_port(host->instance, BF_INDEX_NOTIFY, has_messages ? host->notify : NULL);
    for (uint32_t index = 0; index < host->variant->port_count; ++index) {
        const BfPort port = bf_variant_port(host->variant, index);
        if (port.kind == BF_PORT_INPUT || port.kind == BF_PORT_OUTPUT) {
            const Signal* signal = port.kind == BF_PORT_INPUT ? input : output;
            lilv_instance_connect_port(host->instance, index, signal->data[port.which] + first);
        }
    }
    lilv_instance_run(host->instance, frames);
    realtime_guard_leave();

    clear_control(host);
    if (!has_messages) {
        return;
    }
    if (host->notify->atom.type != host->protocol.forge.Sequence ||
        host->notify->atom.size > host->notify_capacity) {
        ck_abort_msg("the notify port holds no sequence that fits it");
    }
    LV2_ATOM_SEQUENCE_FOREACH(host->notify, event)
    {
        hear(host, &event->body);
    }
}

static uint32_t random_length(Random* random)
{
    static const uint32_t bounds[] = {2, 64, HOST_BLOCK + 1, 4 * HOST_BLOCK, 8193};
    return random_below(random, bounds[random_below(random, sizeof bounds / sizeof *bounds)]);
}

Signal host_render(Host* host, const Signal* input, uint32_t block, bool in_place)
{
    Random random = random_new(input->frames);
    const uint32_t outputs = host->variant->outputs;
    Signal output =
        signal_silent(outputs > input->channels ? outputs : input->channels, input->frames);
    for (uint32_t i = 0; in_place && i < input->channels; ++i) {
        memcpy(output.data[i], input->data[i], input->frames * sizeof(float));
    }
    for (size_t done = 0; done < input->frames;) {
        uint32_t frames = block > 0 ? block : random_length(&random);
        frames = frames < input->frames - done ? frames : (uint32_t)(input->frames - done);
        host_call(host, in_place ? &output : input, &output, done, frames);
        done += frames;
    }
    while (output.channels > outputs) {
        free(output.data[--output.channels]);
    }
    return output;
}

void host_idle(Host* host, size_t frames)
{
    Signal silence = signal_silent(host->variant->inputs, frames);
    Signal output = host_render(host, &silence, HOST_BLOCK, false);
    signal_free(&output);
    signal_free(&silence);
}

void host_settle(Host* host)
{
    host_run_until(host, host->controls[BF_PARAM_STATUS] != BF_FILTER_LOADING);
}

void host_watch(Host* host)
{
    host_send_bare(host, host->protocol.watch);
    host_run_until(host, host->heard.pictures > 0);
}

static Host* holders[BF_LOADING_THREADS];

static bool has_logged(Host* host)
{
    pthread_mutex_lock(&host->mutex);
    const bool has_text = host->log[0] != '\0';
    pthread_mutex_unlock(&host->mutex);
    return has_text;
}

// Each thread fails to load a preset for an instance whose log then blocks.
void hold_loading_threads(void)
{
    for (uint32_t t = 0; t < BF_LOADING_THREADS; ++t) {
        holders[t] = host_open(BF_URI_MONO, HOST_LIVE);
        host_idle(holders[t], 1);
    }
    for (uint32_t t = 0; t < BF_LOADING_THREADS; ++t) {
        holders[t]->blocks_log = true;
        host_send_text(holders[t], BF_TEXT_PRESET, "none");
        host_idle(holders[t], 1);
        while (!has_logged(holders[t])) {
            usleep(1000);
        }
    }
}

void release_loading_threads(void)
{
    for (uint32_t t = 0; t < BF_LOADING_THREADS; ++t) {
        holders[t]->blocks_log = false;
        host_close(holders[t]);
    }
}

static BfParameter port_named(const char* symbol)
{
    BfParameter port = BF_FIRST_INPUT;
    while (port < BF_FIRST_OUTPUT && strcmp(bf_parameters[port].symbol, symbol) != 0) {
        ++port;
    }
    ck_assert_msg(port < BF_FIRST_OUTPUT, "no input is called %s", symbol);
    return port;
}

static const void* get_port(const char* symbol, void* handle, uint32_t* size, uint32_t* type)
{
    Host* host = handle;
    *size = sizeof(float);
    *type = host->protocol.forge.Float;
    return &host->controls[port_named(symbol)];
}

static void set_port(const char* symbol, void* handle, const void* value, uint32_t size,
                     uint32_t type)
{
    Host* host = handle;
    ck_assert(type == host->protocol.forge.Float && size == sizeof(float));
    if (port_named(symbol) != BF_PARAM_FREEWHEEL) {
        memcpy(&host->controls[port_named(symbol)], value, size);
    }
}

void host_save(Host* host, const char* folder)
{
    LilvState* state = lilv_state_new_from_instance(host->plugin, host->instance, &host->map, NULL,
                                                    NULL, folder, folder, get_port, host, 0, NULL);
    ck_assert_ptr_nonnull(state);
    ck_assert_int_eq(
        lilv_state_save(host->world, &host->map, &host->unmap, state, NULL, folder, "state.ttl"),
        0);
    lilv_state_free(state);
}

static void apply(Host* host, LilvState* state, bool is_live, LilvSetPortValueFunc set)
{
    ck_assert_ptr_nonnull(state);
    const LV2_Feature* live[] = {&(LV2_Feature){LV2_WORKER__schedule, &(LV2_Worker_Schedule){0}},
                                 NULL};
    lilv_state_restore(state, host->instance, set, host, 0, is_live ? live : NULL);
    lilv_state_free(state);
}

void host_restore(Host* host, const char* folder, bool is_live)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/state.ttl", folder);
    pthread_mutex_lock(&turtle);
    LilvState* state = lilv_state_new_from_file(host->world, &host->map, NULL, path);
    pthread_mutex_unlock(&turtle);
    // On stage the audio thread is reading the ports, so a live restore leaves them alone.
    apply(host, state, is_live, is_live ? NULL : set_port);
}

void host_load_preset(Host* host, const LilvNode* preset, bool is_live)
{
    lilv_world_load_resource(host->world, preset);
    apply(host, lilv_state_new_from_world(host->world, &host->map, preset), is_live, set_port);
}
