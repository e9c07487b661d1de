#include "tests/editor/rig.h"

#include "tests/editor/pixels.h"

#include <X11/XKBlib.h>
#include <X11/Xutil.h>
#include <X11/extensions/XTest.h>
#include <X11/keysym.h>
#include <lv2/atom/util.h>

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUNDLE BF_BUILD_DIR "/lv2/binfold.lv2/"
#define TURN_FRAMES 2048U

Rig* rig_open(const char* uri)
{
    Rig* rig = calloc(1, sizeof *rig);
    ck_assert_ptr_nonnull(rig);
    rig->host = host_open(uri, HOST_LIVE);
    rig->display = XOpenDisplay(NULL);
    ck_assert_ptr_nonnull(rig->display);
    XTestFakeMotionEvent(rig->display, -1, 0, 0, 0);
    return rig;
}

void rig_close(Rig* rig)
{
    for (uint32_t index = 0; index < RIG_MAX_PANES; index++) {
        if (rig->panes[index].handle) {
            pane_close(&rig->panes[index]);
        }
    }
    XCloseDisplay(rig->display);
    host_close(rig->host);
    free(rig);
}

static BfParameter input_at(const Host* host, uint32_t index)
{
    const BfPort port = bf_variant_port(host->variant, index);
    ck_assert(port.kind == BF_PORT_PARAMETER && port.which < BF_FIRST_OUTPUT);
    return port.which;
}

static void write_port(LV2UI_Controller controller, uint32_t port, uint32_t size, uint32_t format,
                       const void* buffer)
{
    Host* host = ((Pane*)controller)->rig->host;
    if (format == 0) {
        const BfParameter parameter = input_at(host, port);
        float* value = &host->controls[parameter];
        ck_assert_uint_eq(size, sizeof *value);
        *value = *(const float*)buffer;
        ck_assert(*value == bf_parameter_clamp(parameter, *value) ||
                  *value == bf_parameters[parameter].host_initial);
    } else {
        ck_assert(port == BF_INDEX_CONTROL && format == host->protocol.event_transfer);
        ck_assert_uint_eq(size, lv2_atom_total_size(buffer));
        host_send(host, buffer);
    }
}

static int resize_frame(LV2UI_Feature_Handle handle, int width, int height)
{
    Pane* pane = handle;
    pane->announced_width = width;
    pane->announced_height = height;
    pane->scale = (double)height / BF_EDITOR_HEIGHT;
    if (pane->frame) {
        XResizeWindow(pane->rig->display, pane->frame, (unsigned)width, (unsigned)height);
    }
    return 0;
}

static void touch_port(LV2UI_Feature_Handle handle, uint32_t port, bool is_held)
{
    Pane* pane = handle;
    (is_held ? pane->grabs : pane->releases)[input_at(pane->rig->host, port)]++;
}

static LV2UI_Request_Value_Status refuse(LV2UI_Feature_Handle handle, LV2_URID key, LV2_URID type,
                                         const LV2_Feature* const* features)
{
    (void)features;
    Pane* pane = handle;
    const BfProtocol* protocol = &pane->rig->host->protocol;
    ck_assert(key == protocol->texts[BF_TEXT_IR] && type == protocol->forge.Path);
    pane->requests++;
    return LV2UI_REQUEST_VALUE_ERR_UNSUPPORTED;
}

// Like jalv, it runs its main loop while the dialog is up.
static LV2UI_Request_Value_Status grant(LV2UI_Feature_Handle handle, LV2_URID key, LV2_URID type,
                                        const LV2_Feature* const* features)
{
    refuse(handle, key, type, features);
    rig_turn(((Pane*)handle)->rig);
    return LV2UI_REQUEST_VALUE_SUCCESS;
}

static void load_module(Rig* rig)
{
    rig->module = dlopen(BUNDLE "binfold_ui.so", RTLD_NOW);
    ck_assert_msg(rig->module, "%s", dlerror());
    const void* symbol = dlsym(rig->module, "lv2ui_descriptor");
    LV2UI_DescriptorFunction describe = NULL;
    memcpy(&describe, &symbol, sizeof describe);
    ck_assert(describe && describe(0) && !describe(1));
    rig->descriptor = describe(0);
    ck_assert_str_eq(rig->descriptor->URI, BF_URI_EDITOR);
}

static void instantiate(Pane* pane, PaneOptions wanted)
{
    Host* host = pane->rig->host;
    LV2_Options_Option options[] = {
        {LV2_OPTIONS_INSTANCE, 0, host->map.map(host, LV2_UI__scaleFactor), sizeof wanted.scale,
         host->protocol.forge.Float, &wanted.scale},
        {0},
    };
    const LV2_Feature* features[] = {
        &(LV2_Feature){LV2_URID__map, &host->map},
        &(LV2_Feature){LV2_LOG__log, &host->logger},
        &(LV2_Feature){LV2_OPTIONS__options, options + (wanted.scale == 0)},
        &(LV2_Feature){LV2_UI__resize, &pane->resize},
        &(LV2_Feature){LV2_UI__touch, &pane->touch},
        // NOLINTNEXTLINE(performance-no-int-to-ptr): LV2 passes an X11 window as a pointer
        &(LV2_Feature){LV2_UI__parent, (void*)pane->frame},
        wanted.request ? &(LV2_Feature){LV2_UI__requestValue, &pane->request} : NULL,
        NULL,
    };
    const LV2UI_Descriptor* descriptor = pane->rig->descriptor;
    LV2UI_Widget widget = NULL;
    pane->handle = descriptor->instantiate(descriptor, host->variant->uri, BUNDLE, write_port, pane,
                                           &widget, features);
    pane->window = (Window)widget;
}

Pane* pane_open(Rig* rig, PaneOptions options)
{
    const int index = rig->panes[0].handle ? 1 : 0;
    Pane* pane = &rig->panes[index];
    *pane = (Pane){.rig = rig,
                   .left = index * BF_EDITOR_WIDTH,
                   .resize = {pane, resize_frame},
                   .touch = {pane, touch_port},
                   .request = {pane, options.request == REQUEST_GRANTED   ? grant
                                     : options.request == REQUEST_REFUSED ? refuse
                                                                          : NULL}};
    if (!options.has_no_parent) {
        pane->frame = XCreateSimpleWindow(rig->display, DefaultRootWindow(rig->display), pane->left,
                                          0, 1, 1, 0, 0, 0);
        XMapWindow(rig->display, pane->frame);
    }
    XSync(rig->display, False);
    load_module(rig);
    instantiate(pane, options);
    if (!pane->handle) {
        dlclose(rig->module);
        return NULL;
    }
    rig_turn(rig);
    return pane;
}

void pane_close(Pane* pane)
{
    pane->rig->descriptor->cleanup(pane->handle);
    pane->handle = NULL;
    dlclose(pane->rig->module);
    if (pane->frame) {
        XDestroyWindow(pane->rig->display, pane->frame);
    }
}

static void run_plugin(Rig* rig)
{
    Signal audio = signal_silent(BF_VARIANT_MAX_CHANNELS, TURN_FRAMES);
    for (uint32_t sample = 0; sample < audio.channels * TURN_FRAMES; sample++) {
        audio.data[sample / TURN_FRAMES][sample % TURN_FRAMES] =
            sample / TURN_FRAMES >= rig->silent_inputs ? rig->input_level : 0;
    }
    host_call(rig->host, &audio, &audio, 0, TURN_FRAMES);
    signal_free(&audio);
}

static void notify(const Pane* pane)
{
    const Host* host = pane->rig->host;
    const LV2UI_Descriptor* descriptor = pane->rig->descriptor;
    for (uint32_t index = 0; index < host->variant->port_count; index++) {
        const BfPort port = bf_variant_port(host->variant, index);
        // jalv does not pass the latency on.
        if (port.kind == BF_PORT_PARAMETER && port.which != BF_PARAM_LATENCY) {
            descriptor->port_event(pane->handle, index, sizeof(float), 0,
                                   &host->controls[port.which]);
        }
    }
    LV2_ATOM_SEQUENCE_FOREACH(host->notify, event)
    {
        descriptor->port_event(pane->handle, BF_INDEX_NOTIFY, lv2_atom_total_size(&event->body),
                               host->protocol.event_transfer, &event->body);
    }
}

void rig_turn(Rig* rig)
{
    // By its second answer the server has also sent the editors what our requests caused.
    XSync(rig->display, False);
    XSync(rig->display, False);
    for (Pane* pane = rig->panes; pane < rig->panes + RIG_MAX_PANES; pane++) {
        if (pane->handle) {
            const LV2UI_Idle_Interface* idler =
                rig->descriptor->extension_data(LV2_UI__idleInterface);
            pane->is_closed = idler->idle(pane->handle) != 0;
        }
    }
    run_plugin(rig);
    for (const Pane* pane = rig->panes; pane < rig->panes + RIG_MAX_PANES; pane++) {
        if (pane->handle) {
            notify(pane);
        }
    }
    usleep(1000);
}

void rig_settle(Rig* rig)
{
    rig_turn(rig);
    rig_until(rig, rig->host->controls[BF_PARAM_STATUS] != BF_FILTER_LOADING);
    for (int turn = 0; turn < 3; turn++) {
        rig_turn(rig);
    }
}

void rig_load(Rig* rig, const char* name)
{
    host_send_text(rig->host, BF_TEXT_IR, path_of(name).text);
    rig_settle(rig);
}

bool rig_plays(const Rig* rig, const char* name)
{
    return strcmp(rig->host->heard.texts[BF_TEXT_IR], path_of(name).text) == 0;
}

bool rig_has_second(const Rig* rig, const char* name)
{
    return strcmp(rig->host->heard.texts[BF_TEXT_SECOND], path_of(name).text) == 0;
}

float value_of(const Pane* pane, BfParameter parameter)
{
    const float value = pane->rig->host->controls[parameter];
    return value == bf_parameters[parameter].host_initial ? bf_parameters[parameter].initial
                                                          : value;
}

void write_filters(const Rig* rig, const char* const* names)
{
    for (; *names; names++) {
        bf_response_free(write_filter(*names, rig->host->variant, 100));
    }
}

void pointer_move(Pane* pane, double x, double y)
{
    XTestFakeMotionEvent(pane->rig->display, -1, pane->left + (int)lround(x * pane->scale),
                         (int)lround(y * pane->scale), 0);
    rig_turn(pane->rig);
}

static void click(Pane* pane, unsigned button, int times)
{
    for (int edge = 0; edge < 2 * times; edge++) {
        XTestFakeButtonEvent(pane->rig->display, button, edge % 2 == 0, 0);
    }
    rig_turn(pane->rig);
}

void pointer_click(Pane* pane, double x, double y)
{
    pointer_move(pane, x, y);
    click(pane, Button1, 1);
}

void pointer_double_click(Pane* pane)
{
    click(pane, Button1, 2);
}

void pointer_drag(Pane* pane, double x, double y, double right, double down)
{
    pointer_move(pane, x, y);
    XTestFakeButtonEvent(pane->rig->display, Button1, True, 0);
    pointer_move(pane, x + right / 2, y + down / 2);
    pointer_move(pane, x + right, y + down);
    XTestFakeButtonEvent(pane->rig->display, Button1, False, 0);
    rig_turn(pane->rig);
}

void pointer_wheel(Pane* pane, int notches)
{
    click(pane, notches > 0 ? Button4 : Button5, abs(notches));
}

void widget_hover(Pane* pane, BfWidgetId widget)
{
    pointer_move(pane, bf_box_middle_x(bf_widgets[widget].box),
                 bf_box_middle_y(bf_widgets[widget].box));
}

void widget_click(Pane* pane, BfWidgetId widget)
{
    widget_hover(pane, widget);
    click(pane, Button1, 1);
}

void widget_drag(Pane* pane, BfWidgetId widget, double up)
{
    const BfBox box = bf_widgets[widget].box;
    pointer_drag(pane, bf_box_middle_x(box), bf_box_middle_y(box), 0, -up);
}

void key_hold(Pane* pane, KeySym key, bool is_down)
{
    Display* display = pane->rig->display;
    XTestFakeKeyEvent(display, XKeysymToKeycode(display, key), is_down, 0);
}

void key_press(Pane* pane, KeySym key)
{
    key_hold(pane, key, true);
    key_hold(pane, key, false);
    rig_turn(pane->rig);
}

void key_type(Pane* pane, const char* ascii)
{
    for (; *ascii; ascii++) {
        Display* display = pane->rig->display;
        const KeySym key = (KeySym)*ascii;
        const bool is_shifted =
            XkbKeycodeToKeysym(display, XKeysymToKeycode(display, key), 0, 0) != key;
        if (is_shifted) {
            key_hold(pane, XK_Shift_L, true);
        }
        key_press(pane, key);
        if (is_shifted) {
            key_hold(pane, XK_Shift_L, false);
        }
    }
}

bool selection_answer(Rig* rig, const char* type, const char* text)
{
    XEvent event;
    rig_until(rig, XCheckTypedEvent(rig->display, SelectionRequest, &event));
    const XSelectionRequestEvent request = event.xselectionrequest;
    const bool is_offered = request.target == XInternAtom(rig->display, type, False);
    if (is_offered) {
        XChangeProperty(rig->display, request.requestor, request.property, request.target, 8,
                        PropModeReplace, (const unsigned char*)text, (int)strlen(text));
    }
    XEvent ready = {.xselection = {.type = SelectionNotify,
                                   .requestor = request.requestor,
                                   .selection = request.selection,
                                   .target = request.target,
                                   .property = is_offered ? request.property : None}};
    XSendEvent(rig->display, request.requestor, False, 0, &ready);
    return is_offered;
}

void key_paste(Pane* pane, const char* type, const char* text)
{
    Rig* rig = pane->rig;
    XSetSelectionOwner(rig->display, XInternAtom(rig->display, "CLIPBOARD", False), pane->frame,
                       CurrentTime);
    key_hold(pane, XK_Control_L, true);
    key_press(pane, XK_v);
    key_hold(pane, XK_Control_L, false);
    // The editor asks for text, and then for files.
    if (!selection_answer(rig, type, text)) {
        selection_answer(rig, type, text);
    }
    rig_turn(rig);
}

void widget_type(Pane* pane, BfWidgetId widget, const char* ascii)
{
    // A click elsewhere first, or this one might pair with the last as a double click.
    pointer_click(pane, 2, 2);
    pointer_click(pane, bf_box_middle_x(bf_value_box(widget)),
                  bf_box_middle_y(bf_value_box(widget)));
    rig_until(pane->rig, pane_has_popup(pane));
    key_type(pane, ascii);
    key_press(pane, XK_Return);
}

// Only a row has an icon, which is amber or one of two greys.
void browser_await_rows(Pane* pane)
{
    const BfBox icon = {BROWSER_ROW.x + 6, BROWSER_ROW.y, 18, BROWSER_ROW.height};
    rig_until(pane->rig,
              pane_has_popup(pane) && pane_count_color(pane, icon, BF_COLOR_ACCENT) +
                                              pane_count_color(pane, icon, BF_COLOR_FAINT) +
                                              pane_count_color(pane, icon, BF_COLOR_LABEL) >
                                          40);
}

void browser_open(Pane* pane, BfWidgetId button)
{
    widget_click(pane, button);
    browser_await_rows(pane);
}

void browser_click_row(Pane* pane, int row)
{
    pointer_click(pane, bf_box_middle_x(BROWSER_ROW),
                  bf_box_middle_y(BROWSER_ROW) + row * BROWSER_ROW.height);
}

bool pane_has_popup(const Pane* pane)
{
    XWindowAttributes facts;
    XGetWindowAttributes(pane->rig->display, pane->window, &facts);
    return facts.all_event_masks & KeyPressMask;
}

cairo_surface_t* pane_capture(const Pane* pane, BfBox box)
{
    const int width = (int)(box.width * pane->scale);
    const int height = (int)(box.height * pane->scale);
    XImage* shown = XGetImage(pane->rig->display, pane->window, (int)(box.x * pane->scale),
                              (int)(box.y * pane->scale), (unsigned)width, (unsigned)height,
                              AllPlanes, ZPixmap);
    cairo_surface_t* image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    ck_assert(shown && shown->bytes_per_line == cairo_image_surface_get_stride(image));
    memcpy(cairo_image_surface_get_data(image), shown->data,
           (size_t)shown->bytes_per_line * (size_t)height);
    cairo_surface_mark_dirty(image);
    XDestroyImage(shown);
    return image;
}

unsigned pane_count_color(const Pane* pane, BfBox box, BfColor color)
{
    cairo_surface_t* image = pane_capture(pane, box);
    const unsigned count = count_color(image, color);
    cairo_surface_destroy(image);
    return count;
}

uint64_t pane_hash(const Pane* pane, BfBox box)
{
    cairo_surface_t* image = pane_capture(pane, box);
    const uint64_t hash = hash_pixels(image);
    cairo_surface_destroy(image);
    return hash;
}
