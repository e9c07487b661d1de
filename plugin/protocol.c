#include "plugin/protocol.h"

#include <lv2/atom/util.h>
#include <lv2/patch/patch.h>
#include <lv2/state/state.h>

#include <math.h>
#include <string.h>

void bf_protocol_init(BfProtocol* protocol, LV2_URID_Map* map)
{
    lv2_atom_forge_init(&protocol->forge, map);
    for (int text = 0; text < BF_TEXT_COUNT; ++text) {
        protocol->texts[text] = map->map(map->handle, bf_texts[text].uri);
    }
    protocol->settings = map->map(map->handle, BF_URI("settings"));
    protocol->watch = map->map(map->handle, BF_URI("Watch"));
    protocol->picture = map->map(map->handle, BF_URI("Picture"));
    protocol->facts = map->map(map->handle, BF_URI("Facts"));
    protocol->levels = map->map(map->handle, BF_URI("Levels"));
    protocol->event_transfer = map->map(map->handle, LV2_ATOM__eventTransfer);
    protocol->patch_get = map->map(map->handle, LV2_PATCH__Get);
    protocol->patch_set = map->map(map->handle, LV2_PATCH__Set);
    protocol->patch_property = map->map(map->handle, LV2_PATCH__property);
    protocol->patch_value = map->map(map->handle, LV2_PATCH__value);
    protocol->state_changed = map->map(map->handle, LV2_STATE__StateChanged);
}

typedef struct {
    LV2_URID key;
    LV2_URID type;
    const void* body;
    uint32_t size;
} Property;

static uint32_t write_set(const BfProtocol* protocol, LV2_URID subject, Property value,
                          const BfFileSettings* settings, void* buffer, size_t capacity)
{
    value.key = protocol->patch_value;
    const Property properties[] = {
        {protocol->patch_property, protocol->forge.URID, &subject, sizeof subject},
        value,
        {protocol->settings, protocol->forge.Chunk, settings, sizeof *settings}};
    const Property* end = properties + 2 + (settings != NULL);
    uint32_t size = sizeof(LV2_Atom_Object);
    for (const Property* property = properties; property < end; ++property) {
        size += (uint32_t)sizeof(LV2_Atom_Property_Body) + lv2_atom_pad_size(property->size);
    }
    if (size > capacity) {
        return 0;
    }
    LV2_Atom_Forge forge = protocol->forge;
    LV2_Atom_Forge_Frame object;
    lv2_atom_forge_set_buffer(&forge, buffer, capacity);
    lv2_atom_forge_object(&forge, &object, 0, protocol->patch_set);
    for (const Property* property = properties; property < end; ++property) {
        lv2_atom_forge_key(&forge, property->key);
        lv2_atom_forge_atom(&forge, property->size, property->type);
        lv2_atom_forge_write(&forge, property->body, property->size);
    }
    lv2_atom_forge_pop(&forge, &object);
    return size;
}

uint32_t bf_write_text(const BfProtocol* protocol, BfText text, const char* value,
                       const BfFileSettings* settings, void* buffer, size_t capacity)
{
    const LV2_URID type = bf_texts[text].is_path ? protocol->forge.Path : protocol->forge.String;
    return write_set(protocol, protocol->texts[text],
                     (Property){0, type, value, (uint32_t)strlen(value) + 1}, settings, buffer,
                     capacity);
}

uint32_t bf_write_bare(const BfProtocol* protocol, LV2_URID type, void* buffer, size_t capacity)
{
    const LV2_Atom_Object object = {{sizeof object.body, protocol->forge.Object}, {0, type}};
    if (sizeof object > capacity) {
        return 0;
    }
    memcpy(buffer, &object, sizeof object);
    return sizeof object;
}

LV2_URID bf_read_type(const BfProtocol* protocol, const LV2_Atom* atom)
{
    const bool is_object = lv2_atom_forge_is_object_type(&protocol->forge, atom->type) &&
                           atom->size >= sizeof(LV2_Atom_Object_Body);
    return is_object ? ((const LV2_Atom_Object*)atom)->body.otype : 0;
}

// LV2's own lv2_atom_object_get() trusts the size of each property.
static const LV2_Atom* find_property(const LV2_Atom* object, LV2_URID key)
{
    const uint8_t* body = (const uint8_t*)(object + 1);
    uint64_t offset = sizeof(LV2_Atom_Object_Body);
    while (offset + sizeof(LV2_Atom_Property_Body) <= object->size) {
        const LV2_Atom_Property_Body* property = (const LV2_Atom_Property_Body*)(body + offset);
        offset += sizeof *property + property->value.size;
        if (offset <= object->size && property->key == key) {
            return &property->value;
        }
        offset = (offset + 7) & ~UINT64_C(7);
    }
    return NULL;
}

bool bf_read_string(const BfProtocol* protocol, LV2_URID type, const void* body, size_t size,
                    char value[BF_TEXT_SIZE])
{
    if (type != protocol->forge.Path && type != protocol->forge.String) {
        return false;
    }
    const size_t length = strnlen(body, size);
    if (length >= BF_TEXT_SIZE) {
        return false;
    }
    memcpy(value, body, length);
    value[length] = '\0';
    return true;
}

// The value of a patch:Set of `subject`, or null.
static const LV2_Atom* value_set(const BfProtocol* protocol, const LV2_Atom* atom, LV2_URID subject)
{
    const LV2_Atom* key = bf_read_type(protocol, atom) == protocol->patch_set
                              ? find_property(atom, protocol->patch_property)
                              : NULL;
    const bool is_meant = key && key->type == protocol->forge.URID &&
                          key->size == sizeof(LV2_URID) &&
                          ((const LV2_Atom_URID*)key)->body == subject;
    return is_meant ? find_property(atom, protocol->patch_value) : NULL;
}

bool bf_read_text(const BfProtocol* protocol, const LV2_Atom* atom, BfText* text,
                  char value[BF_TEXT_SIZE])
{
    for (BfText candidate = 0; candidate < BF_TEXT_COUNT; ++candidate) {
        const LV2_Atom* string = value_set(protocol, atom, protocol->texts[candidate]);
        if (string) {
            *text = candidate;
            return bf_read_string(protocol, string->type, string + 1, string->size, value);
        }
    }
    return false;
}

bool bf_read_settings(const BfProtocol* protocol, const LV2_Atom* atom, BfFileSettings* settings)
{
    const LV2_Atom* chunk = find_property(atom, protocol->settings);
    if (!chunk || chunk->type != protocol->forge.Chunk || chunk->size != sizeof *settings) {
        return false;
    }
    memcpy(settings, chunk + 1, sizeof *settings);
    return settings->gain_kind <= BF_GAIN_FIXED && isfinite(settings->gain_db);
}
