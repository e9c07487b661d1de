#include "plugin/editor/link.h"

#include "dsp/base/clock.h"
#include "plugin/editor/choice.h"
#include "plugin/editor/history.h"
#include "plugin/editor/meters.h"

#include <stdalign.h>
#include <stdio.h>
#include <string.h>

static void change_value(BfEditor* editor, BfParameter parameter, float value)
{
    editor->values[parameter] = value;
    const bool is_readout = parameter >= BF_FIRST_OUTPUT && parameter != BF_PARAM_STATUS;
    bf_damage(editor, is_readout ? BF_BOX_ENGINE : BF_BOX_WINDOW);
}

void bf_link_set(BfEditor* editor, BfParameter parameter, float value)
{
    value = bf_parameter_clamp(parameter, value);
    if (value != editor->values[parameter]) {
        bf_history_note_value(editor, parameter, value);
        editor->files.drops_match &= parameter != BF_PARAM_MATCH;
        change_value(editor, parameter, value);
        editor->link.write(editor->link.controller, bf_variant_index(editor->variant, parameter),
                           sizeof value, 0, &value);
    }
}

void bf_link_touch(const BfEditor* editor, BfParameter parameter, bool is_held)
{
    const LV2UI_Touch* touch = editor->link.touch;
    if (touch && touch->touch) {
        touch->touch(touch->handle, bf_variant_index(editor->variant, parameter), is_held);
    }
}

void bf_link_change(BfEditor* editor, BfParameter parameter, float value)
{
    if (bf_parameter_clamp(parameter, value) != editor->values[parameter] &&
        bf_has_parameter(editor, parameter)) {
        bf_link_touch(editor, parameter, true);
        bf_link_set(editor, parameter, value);
        bf_link_touch(editor, parameter, false);
    }
}

static void send_atom(const BfLink* link, const void* atom, uint32_t size)
{
    link->write(link->controller, BF_INDEX_CONTROL, size, link->protocol.event_transfer, atom);
}

static void send_bare(const BfLink* link, LV2_URID type)
{
    alignas(8) LV2_Atom_Object object;
    send_atom(link, &object, bf_write_bare(&link->protocol, type, &object, sizeof object));
}

void bf_link_send(const BfEditor* editor, BfText text, const char* value)
{
    alignas(8) uint8_t message[BF_MESSAGE_SIZE];
    send_atom(&editor->link, message,
              bf_write_text(&editor->link.protocol, text, value, message, sizeof message));
}

// Moves the slot's cursor to what is about to be asked for.
static bool aim(BfEditor* editor, BfText kind, const char* name)
{
    if (strlen(name) >= BF_TEXT_SIZE) {
        bf_complain(editor, "That file's path is too long");
        return false;
    }
    const BfSlot slot = kind == BF_TEXT_SECOND ? BF_SLOT_SECOND : BF_SLOT_FIRST;
    BfCursor cursor = {.chosen.kind = kind,
                       .is_ours = !editor->history.is_replaying,
                       .awaits_load = strcmp(name, bf_playing(editor, slot).name) != 0};
    snprintf(cursor.chosen.name, BF_TEXT_SIZE, "%s", name);
    bf_history_note_file(editor, slot, &cursor.chosen);
    editor->files.cursors[slot] = cursor;
    bf_complain(editor, "");
    bf_damage(editor, BF_BOX_WINDOW);
    return true;
}

void bf_link_load(BfEditor* editor, BfText kind, const char* name)
{
    if (aim(editor, kind, name)) {
        bf_link_send(editor, kind, name);
    }
}

void bf_link_inspect(BfEditor* editor, const char* path)
{
    if (aim(editor, BF_TEXT_IR, path)) {
        editor->files.cursors[BF_SLOT_FIRST].awaits_inspection = true;
        bf_link_send(editor, BF_TEXT_INSPECT, path);
    }
}

void bf_link_tick(BfEditor* editor, uint64_t now)
{
    BfLink* link = &editor->link;
    if (now < link->next_watch) {
        return;
    }
    // After a long pause the watch has lapsed, and a picture may have been missed.
    if (now - link->next_watch > BF_SECOND) {
        link->has_answered = false;
    }
    link->next_watch = now + BF_SECOND;
    send_bare(link, link->protocol.watch);
    if (!link->has_answered) {
        send_bare(link, link->protocol.patch_get);
    }
}

// The cursor follows the plugin's file, except on the way to one that the editor asked for.
static void follow_file(BfEditor* editor, BfSlot slot)
{
    BfCursor* cursor = &editor->files.cursors[slot];
    const BfChosen playing = bf_playing(editor, slot);
    if (strcmp(playing.name, cursor->chosen.name) == 0) {
        cursor->awaits_load = false;
    } else if (!cursor->awaits_load && !cursor->awaits_inspection) {
        cursor->chosen = playing;
        cursor->is_ours = false;
    }
}

static void receive_text(BfEditor* editor, BfText text, const char* value)
{
    const BfSlot slot = text == BF_TEXT_SECOND ? BF_SLOT_SECOND : BF_SLOT_FIRST;
    BfCursor* cursors = editor->files.cursors;
    editor->link.has_answered = true;
    if (text == BF_TEXT_ERROR && value[0]) {
        cursors[BF_SLOT_FIRST].awaits_load = cursors[BF_SLOT_FIRST].awaits_inspection;
        cursors[BF_SLOT_SECOND].awaits_load = false;
    } else if (text == BF_TEXT_INSPECT) {
        bf_choice_inspected(editor, value);
    }
    if (strcmp(value, editor->texts[text]) == 0) {
        return;
    }
    // The host's dialog gives its file to the plugin, and the editor learns of it only here.
    if (text == bf_slot_text(slot) && value[0] && cursors[slot].awaits_dialog) {
        bf_choose_file(editor, slot, value);
    }
    snprintf(editor->texts[text], BF_TEXT_SIZE, "%s", value);
    if (text == bf_slot_text(slot) || text == BF_TEXT_PRESET) {
        bf_complain(editor, "");
        follow_file(editor, slot);
    }
    bf_damage(editor, BF_BOX_WINDOW);
}

static void receive_atom(BfEditor* editor, const LV2_Atom* atom)
{
    const BfProtocol* protocol = &editor->link.protocol;
    BfText text = BF_TEXT_IR;
    char value[BF_TEXT_SIZE];
    if (atom->type == protocol->picture) {
        if (bf_picture_read(&editor->picture, atom + 1, atom->size)) {
            bf_damage(editor, BF_BOX_WINDOW);
        }
    } else if (atom->type == protocol->levels && atom->size == sizeof(BfLevels)) {
        BfLevels levels;
        memcpy(&levels, atom + 1, sizeof levels);
        bf_meters_raise(editor, &levels, bf_now());
    } else if (atom->type == protocol->facts && atom->size == sizeof(BfFacts)) {
        memcpy(&editor->facts, atom + 1, sizeof editor->facts);
        bf_choice_follow(editor);
        bf_damage(editor, BF_BOX_WINDOW);
    } else if (bf_read_text(protocol, atom, &text, value)) {
        receive_text(editor, text, value);
    }
}

static void receive_value(BfEditor* editor, BfParameter parameter, float value)
{
    // The host's echo of an earlier value would pull a control from under the pointer.
    if (parameter != bf_widgets[editor->pointer.dragged].parameter &&
        value != editor->values[parameter]) {
        change_value(editor, parameter, value);
    }
}

void bf_link_receive(BfEditor* editor, uint32_t index, uint32_t size, uint32_t format,
                     const void* buffer)
{
    const LV2_Atom* atom = buffer;
    if (!buffer) {
        return;
    }
    const BfPort port = bf_variant_port(editor->variant, index);
    if (format == 0 && size == sizeof(float) && port.kind == BF_PORT_PARAMETER) {
        receive_value(editor, port.which, bf_parameter_clamp(port.which, *(const float*)buffer));
    } else if (format == editor->link.protocol.event_transfer && port.kind == BF_PORT_NOTIFY &&
               size >= sizeof *atom && atom->size <= size - sizeof *atom) {
        receive_atom(editor, atom);
    }
}
