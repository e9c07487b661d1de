#include "dsp/load/camilla/keys.h"

#include "dsp/base/number.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_ENTRIES = 64, // the bits of `taken`
};

static const char* const kind_names[] = {"nothing", "a single value", "a list", "a map of keys"};

void bf_keys_refuse(BfKeys* keys, const BfYamlNode* node, const char* format, ...)
{
    if (keys->status != BF_OK) {
        return;
    }
    node = node ? node : keys->map;
    keys->yaml->line = node ? node->line : keys->yaml->line;
    keys->status = BF_BAD_FILE;
    va_list arguments;
    va_start(arguments, format);
    bf_error_set_list(keys->yaml->loader->error, format, arguments);
    va_end(arguments);
}

static const char* name_of(const BfYamlNode* node)
{
    return *node->key ? node->key : "an item";
}

static bool is_of_kind(BfKeys* keys, const BfYamlNode* node, BfYamlKind kind)
{
    if (node->kind != kind) {
        bf_keys_refuse(keys, node, "%.*s must be %s, not %s", BF_YAML_SHOWN(name_of(node)),
                       kind_names[kind], kind_names[node->kind]);
    }
    return node->kind == kind;
}

BfKeys bf_keys_open(BfYaml* yaml, const BfYamlNode* map)
{
    BfKeys keys = {.yaml = yaml};
    if (map && is_of_kind(&keys, map, BF_YAML_MAP) && map->count > MOST_ENTRIES) {
        bf_keys_refuse(&keys, map, "%u keys are more than CamillaDSP has here", map->count);
    }
    keys.map = keys.status == BF_OK ? map : NULL;
    return keys;
}

void bf_keys_skip(BfKeys* keys, const char* names)
{
    for (BfSpan rest = bf_span_of(names); rest.begin < rest.end;) {
        const BfSpan name = bf_span_split(&rest, ' ');
        const size_t length = bf_span_length(name);
        uint64_t bit = 1;
        for (const BfYamlNode* entry = bf_yaml_first(keys->map); entry; entry = entry->next) {
            keys->taken |=
                !strncmp(entry->key, name.begin, length) && !entry->key[length] ? bit : 0;
            bit <<= 1;
        }
    }
}

BfStatus bf_keys_close(BfKeys* keys)
{
    bf_keys_skip(keys, "description");
    uint64_t taken = keys->taken;
    for (const BfYamlNode* entry = bf_yaml_first(keys->map); entry; entry = entry->next) {
        if (!(taken & 1) && entry->kind != BF_YAML_NULL) {
            keys->status = keys->lacks_key ? BF_OK : keys->status;
            keys->lacks_key = false;
            bf_keys_refuse(keys, entry, "CamillaDSP has no key '%.*s' here",
                           BF_YAML_SHOWN(entry->key));
        }
        for (const BfYamlNode* later = entry->next; later; later = later->next) {
            if (strcmp(entry->key, later->key) == 0) {
                bf_keys_refuse(keys, later, "'%.*s' was already given on line %u",
                               BF_YAML_SHOWN(entry->key), entry->line);
            }
        }
        taken >>= 1;
    }
    return keys->status;
}

const BfYamlNode* bf_keys_node(BfKeys* keys, const char* key, BfYamlKind kind, bool is_needed)
{
    bf_keys_skip(keys, key);
    const BfYamlNode* node = bf_yaml_find(keys->map, key);
    if (!node && is_needed) {
        keys->lacks_key |= keys->status == BF_OK;
        bf_keys_refuse(keys, NULL, "'%s' is missing", key);
    }
    return node && is_of_kind(keys, node, kind) ? node : NULL;
}

double bf_keys_item(BfKeys* keys, const BfYamlNode* item, double least, double most)
{
    double value = least;
    if (is_of_kind(keys, item, BF_YAML_SCALAR) && !bf_parse_number(item->text, &value)) {
        bf_keys_refuse(keys, item, "%s must be a number, not '%.*s'", name_of(item),
                       BF_YAML_SHOWN(item->text));
    } else if (value < least || value > most) {
        bf_keys_refuse(keys, item, "%s must be from %.10g to %.10g, not %.10g", name_of(item),
                       least, most, value);
    }
    return keys->status == BF_OK ? value : least;
}

double bf_keys_number(BfKeys* keys, const char* key, double usual, double least, double most)
{
    const BfYamlNode* node = bf_keys_node(keys, key, BF_YAML_SCALAR, isnan(usual));
    return node ? bf_keys_item(keys, node, least, most) : keys->status == BF_OK ? usual : least;
}

uint32_t bf_keys_count(BfKeys* keys, const char* key, double usual, uint32_t least, uint32_t most)
{
    const double value = bf_keys_number(keys, key, usual, least, most);
    if (value != floor(value)) {
        bf_keys_refuse(keys, bf_yaml_find(keys->map, key), "%s must be a whole number, not %g", key,
                       value);
    }
    return (uint32_t)value;
}

uint32_t bf_keys_channel(BfKeys* keys, const BfYamlNode* node, uint32_t width)
{
    uint64_t channel = 0;
    if (node && is_of_kind(keys, node, BF_YAML_SCALAR) &&
        !bf_parse_count(node->text, width - 1, &channel)) {
        bf_keys_refuse(keys, node, "there is no channel '%.*s': here they run from 0 to %u",
                       BF_YAML_SHOWN(node->text), width - 1);
    }
    return keys->status == BF_OK ? (uint32_t)channel : 0;
}

bool bf_keys_flag(BfKeys* keys, const char* key)
{
    const BfYamlNode* node = bf_keys_node(keys, key, BF_YAML_SCALAR, false);
    if (node && !bf_span_is_among(bf_span_of(node->text), "true false")) {
        bf_keys_refuse(keys, node, "%s must be true or false, not '%.*s'", key,
                       BF_YAML_SHOWN(node->text));
    }
    return node && bf_span_is(bf_span_of(node->text), "true");
}

const void* bf_keys_choose(BfKeys* keys, const char* key, bool is_needed, const void* rows,
                           size_t count, size_t size)
{
    const BfYamlNode* node = bf_keys_node(keys, key, BF_YAML_SCALAR, is_needed);
    char names[256] = "";
    for (size_t r = 0; node && r < count; ++r) {
        const void* row = (const char*)rows + r * size;
        const char* name = *(const char* const*)row;
        if (strcmp(name, node->text) == 0) {
            return row;
        }
        const size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s%s", r ? ", " : "", name);
    }
    if (node) {
        bf_keys_refuse(keys, node, "the %s '%.*s' is not one of %s", key, BF_YAML_SHOWN(node->text),
                       names);
    }
    return rows;
}
