// The messages between the plugin and a host or an editor.
//
// To the plugin, on the `control` port:
//   patch:Set of `ir`      load this file (an atom:Path); an empty one unloads
//   patch:Set of `preset`  load this built-in preset (an atom:String); an empty one unloads
//   patch:Set of `second`  load this file as the second; an empty one unloads it
//   patch:Get              send every text again, and while watched the picture and facts
//   Watch                  an object with no properties: an editor is open. It lapses after
//                          BF_WATCH_SECONDS of audio, so an editor repeats it every second, and
//                          any number of editors may come and go without a word.
//
// From the plugin, on the `notify` port:
//   patch:Set of a text or a gain  when it changes, and when asked
//   Picture                while watched, for each new filter: an atom whose body is a BfPicture
//   Facts                  while watched, when they change: its body is a BfFacts
//   Levels                 while watched, BF_LEVELS_HZ times a second: its body is a BfLevels
//
// Both ways, the patch:Set of a file or a preset may have its BfFileSettings as one more property.
// An editor changes a gain in that way, so that it cannot reach another file.
//
// The texts are listed in ports.cmake. Numbers (latency, load and so on) are output ports.
#pragma once

#include "plugin/parameters.h"

#include <lv2/atom/atom.h>
#include <lv2/atom/forge.h>
#include <lv2/urid/urid.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BF_URI_EDITOR BF_URI("editor")

#define BF_WATCH_SECONDS 3U
#define BF_LEVELS_HZ 30U

// Linear peaks since the last message. Channels that a variant lacks are 0.
typedef struct {
    float input[BF_VARIANT_MAX_CHANNELS];
    float output[BF_VARIANT_MAX_CHANNELS];
} BfLevels;

typedef struct {
    LV2_Atom_Forge forge; // has the URIDs of the atom types
    LV2_URID texts[BF_TEXT_COUNT];
    LV2_URID settings;
    LV2_URID watch;
    LV2_URID picture;
    LV2_URID facts;
    LV2_URID levels;
    LV2_URID event_transfer;
    LV2_URID patch_get;
    LV2_URID patch_set;
    LV2_URID patch_property;
    LV2_URID patch_value;
    LV2_URID state_changed;
} BfProtocol;

void bf_protocol_init(BfProtocol* protocol, LV2_URID_Map* map);

// Room for any message that the functions below write.
#define BF_MESSAGE_SIZE (BF_TEXT_SIZE + 128U)

// These write one atom at `buffer`, which is 8-byte aligned, and return its size with its header.
// They return 0 and write nothing if that would be more than `capacity`.

// A patch:Set of `text`, which is shorter than BF_TEXT_SIZE. `settings` may be null.
uint32_t bf_write_text(const BfProtocol* protocol, BfText text, const char* value,
                       const BfFileSettings* settings, void* buffer, size_t capacity);

// An object with no properties, such as `watch` or `patch_get`.
uint32_t bf_write_bare(const BfProtocol* protocol, LV2_URID type, void* buffer, size_t capacity);

// These read nothing past `atom->size`, whatever the sizes inside it say.

// The object's type, or 0 if the atom is no object.
LV2_URID bf_read_type(const BfProtocol* protocol, const LV2_Atom* atom);

// True if the atom is a patch:Set of a text that fits in `value`, which then ends with a NUL.
bool bf_read_text(const BfProtocol* protocol, const LV2_Atom* atom, BfText* text,
                  char value[BF_TEXT_SIZE]);

// True if that message has settings that make sense.
bool bf_read_settings(const BfProtocol* protocol, const LV2_Atom* atom, BfFileSettings* settings);

// True if the atom is a patch:Set of a gain.

// True for a path or string on its own, of `size` bytes that need not end with a NUL.
bool bf_read_string(const BfProtocol* protocol, LV2_URID type, const void* body, size_t size,
                    char value[BF_TEXT_SIZE]);
