// The editor as an LV2 host sees it.
#include "dsp/base/clock.h"
#include "picture/text.h"
#include "plugin/editor/browser.h"
#include "plugin/editor/input.h"
#include "plugin/editor/link.h"
#include "plugin/editor/popup.h"
#include "plugin/editor/receive.h"
#include "plugin/editor/view.h"
#include "plugin/editor/window.h"

#include <lv2/core/lv2_util.h>
#include <lv2/log/logger.h>
#include <lv2/options/options.h>

#include <stdlib.h>
#include <string.h>

typedef struct {
    BfEditor editor;
    BfWindow* window;
    BfFonts* fonts;
    const LV2UI_Resize* resize;         // or null
    const LV2UI_Request_Value* request; // or null
    LV2_URID scale_key;
    float scale; // for get_options() to point at
} Instance;

// 0 if the options give none.
static double find_scale(const Instance* instance, const LV2_Options_Option* options)
{
    for (; options && options->key; options++) {
        if (options->key == instance->scale_key && options->value &&
            options->type == instance->editor.link.protocol.forge.Float) {
            return *(const float*)options->value;
        }
    }
    return 0;
}

static void announce_size(Instance* instance)
{
    cairo_surface_t* image = bf_window_image(instance->window);
    bf_damage(&instance->editor, BF_BOX_WINDOW);
    if (instance->resize && instance->resize->ui_resize) {
        instance->resize->ui_resize(instance->resize->handle, cairo_image_surface_get_width(image),
                                    cairo_image_surface_get_height(image));
    }
}

static void cleanup(LV2UI_Handle handle)
{
    Instance* instance = handle;
    if (instance) {
        bf_input_release(&instance->editor);
        bf_browser_free(&instance->editor);
        bf_history_free(&instance->editor);
        bf_window_close(instance->window);
        bf_fonts_free(instance->fonts);
        free(instance);
    }
}

static BfStatus set_up(Instance* instance, const char* plugin, const LV2_Feature* const* features,
                       BfError* error)
{
    BfEditor* editor = &instance->editor;
    LV2_URID_Map* map = lv2_features_data(features, LV2_URID__map);
    editor->variant = bf_variant_find(plugin);
    if (!editor->variant) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "the editor does not belong to %s", plugin);
    }
    if (!map || !editor->link.write) {
        return BF_FAIL(error, BF_BAD_ARGUMENT, "the editor needs the host's %s",
                       map ? "function to write to ports" : "urid:map");
    }
    bf_protocol_init(&editor->link.protocol, map);
    editor->link.touch = lv2_features_data(features, LV2_UI__touch);
    bf_editor_expect(editor);
    instance->resize = lv2_features_data(features, LV2_UI__resize);
    instance->request = lv2_features_data(features, LV2_UI__requestValue);
    instance->scale_key = map->map(map->handle, LV2_UI__scaleFactor);
    instance->fonts = bf_fonts_new();
    if (!instance->fonts) {
        return BF_FAIL_MEMORY(error);
    }
    const BfWindowRequest request = {
        .parent = (uintptr_t)lv2_features_data(features, LV2_UI__parent),
        .width = bf_editor_width(editor->variant),
        .height = BF_EDITOR_HEIGHT,
        .scale = find_scale(instance, lv2_features_data(features, LV2_OPTIONS__options)),
    };
    return bf_window_open(&request, &instance->window, error);
}

static LV2UI_Handle instantiate(const LV2UI_Descriptor* descriptor, const char* plugin,
                                const char* bundle, LV2UI_Write_Function write,
                                LV2UI_Controller controller, LV2UI_Widget* widget,
                                const LV2_Feature* const* features)
{
    (void)descriptor;
    (void)bundle;
    BfError error = {.message = "out of memory"};
    Instance* instance = calloc(1, sizeof *instance);
    if (instance) {
        instance->editor.link = (BfLink){.write = write, .controller = controller};
    }
    if (!instance || set_up(instance, plugin, features, &error) != BF_OK) {
        LV2_Log_Logger logger = {0};
        lv2_log_logger_init(&logger, lv2_features_data(features, LV2_URID__map),
                            lv2_features_data(features, LV2_LOG__log));
        lv2_log_error(&logger, "binfold: %s\n", error.message);
        cleanup(instance);
        return NULL;
    }
    announce_size(instance);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): LV2 passes an X11 window as a pointer
    *widget = (LV2UI_Widget)bf_window_id(instance->window);
    return instance;
}

static void port_event(LV2UI_Handle handle, uint32_t index, uint32_t size, uint32_t format,
                       const void* buffer)
{
    bf_editor_receive(&((Instance*)handle)->editor, index, size, format, buffer);
}

static void repaint(Instance* instance)
{
    BfEditor* editor = &instance->editor;
    for (uint32_t index = 0; index < editor->damage_count; index++) {
        const BfCanvas canvas = bf_canvas_new(bf_window_image(instance->window),
                                              bf_window_scale(instance->window), instance->fonts);
        bf_draw_editor(&canvas, editor, editor->damage[index]);
        cairo_destroy(canvas.cairo);
        bf_window_present(instance->window, bf_box_inset(editor->damage[index], -2, -2));
    }
    editor->damage_count = 0;
}

// The host may run a dialog inside this call, and call idle() or even cleanup() from there. So it
// comes last, and the instance is touched again only after a refusal.
static void request_file(Instance* instance)
{
    const LV2UI_Request_Value* host = instance->request;
    BfEditor* editor = &instance->editor;
    const BfProtocol* protocol = &editor->link.protocol;
    const LV2UI_Request_Value_Status status =
        host->request(host->handle, protocol->texts[bf_slot_text(editor->browser.slot)],
                      protocol->forge.Path, NULL);
    if (status != LV2UI_REQUEST_VALUE_SUCCESS && status != LV2UI_REQUEST_VALUE_BUSY) {
        instance->request = NULL;
        editor->files.cursors[editor->browser.slot].awaits_dialog = false;
        bf_browser_open(editor, editor->browser.slot, editor->browser.is_locating);
        bf_complain(editor, "This host has no file dialog to offer");
    }
}

static int idle(LV2UI_Handle handle)
{
    Instance* instance = handle;
    BfEditor* editor = &instance->editor;
    // jalv fills the function in only once the editor is open.
    editor->has_dialog = instance->request && instance->request->request;
    for (BfEvent event; bf_window_poll(instance->window, &event);) {
        bf_input_handle(editor, &event);
    }
    if (bf_window_is_closed(instance->window)) {
        return 1;
    }
    const uint64_t now = bf_now();
    bf_link_tick(editor, now);
    bf_tick_meters(editor, now);
    bf_browser_tick(editor);
    bf_popup_tick(editor);
    bf_window_take_keys(instance->window,
                        editor->popup.kind != BF_POPUP_NONE || editor->typing.widget);
    repaint(instance);
    if (editor->wants_dialog) {
        editor->wants_dialog = false;
        request_file(instance);
    }
    return 0;
}

static int show(LV2UI_Handle handle)
{
    bf_window_show(((Instance*)handle)->window, true);
    return 0;
}

static int hide(LV2UI_Handle handle)
{
    bf_window_show(((Instance*)handle)->window, false);
    return 0;
}

static uint32_t get_options(LV2_Handle handle, LV2_Options_Option* options)
{
    Instance* instance = handle;
    instance->scale = (float)bf_window_scale(instance->window);
    uint32_t status = LV2_OPTIONS_SUCCESS;
    for (; options->key; options++) {
        if (options->key == instance->scale_key) {
            options->type = instance->editor.link.protocol.forge.Float;
            options->size = sizeof instance->scale;
            options->value = &instance->scale;
        } else {
            status |= LV2_OPTIONS_ERR_BAD_KEY;
        }
    }
    return status;
}

static uint32_t set_options(LV2_Handle handle, const LV2_Options_Option* options)
{
    Instance* instance = handle;
    const double scale = find_scale(instance, options);
    if (scale > 0) {
        if (!bf_window_set_scale(instance->window, scale)) {
            return LV2_OPTIONS_ERR_UNKNOWN;
        }
        announce_size(instance);
    }
    return LV2_OPTIONS_SUCCESS;
}

static const void* extension_data(const char* uri)
{
    static const LV2UI_Idle_Interface idling = {idle};
    static const LV2UI_Show_Interface showing = {show, hide};
    static const LV2_Options_Interface options = {get_options, set_options};
    if (strcmp(uri, LV2_UI__idleInterface) == 0) {
        return &idling;
    }
    if (strcmp(uri, LV2_UI__showInterface) == 0) {
        return &showing;
    }
    return strcmp(uri, LV2_OPTIONS__interface) == 0 ? &options : NULL;
}

LV2_SYMBOL_EXPORT const LV2UI_Descriptor* lv2ui_descriptor(uint32_t index)
{
    static const LV2UI_Descriptor descriptor = {BF_URI_EDITOR, instantiate, cleanup, port_event,
                                                extension_data};
    return index == 0 ? &descriptor : NULL;
}
