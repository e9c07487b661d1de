#include "dsp/load/camilla/tree.h"

#include <string.h>
#include <yaml.h>

enum {
    DEEPEST = 32,
    MOST_VALUES = 1 << 20,
    MOST_KEYS = 4096,  // in one map, which is searched from end to end
    MOST_MARKS = 4096, // anchors and aliases
};

typedef struct Anchor {
    const char* name;
    const BfYamlNode* node; // null until it has ended
    uint32_t height;
    const struct Anchor* older;
} Anchor;

typedef struct {
    BfYaml* yaml;
    BfSpan text;
    yaml_parser_t parser;
    yaml_event_t event; // the one at hand
    const Anchor* anchors;
    uint32_t marks;
    uint32_t values;
} Parser;

static BfStatus refuse_syntax(Parser* parser)
{
    const yaml_parser_t* own = &parser->parser;
    BfError* error = parser->yaml->loader->error;
    if (own->error == YAML_MEMORY_ERROR) {
        return BF_FAIL_MEMORY(error);
    }
    if (own->error == YAML_READER_ERROR) { // which knows no lines
        const size_t size = bf_span_length(parser->text);
        const size_t end = own->problem_offset < size ? own->problem_offset + 1 : size;
        BfLines lines = {.rest = {parser->text.begin, parser->text.begin + end}};
        for (BfSpan line; bf_lines_next(&lines, &line);) {
        }
        parser->yaml->line = lines.number;
        return BF_FAIL(error, BF_BAD_FILE, "%s; CamillaDSP's YAML is plain text in UTF-8",
                       own->problem);
    }
    parser->yaml->line = (uint32_t)own->problem_mark.line + 1;
    const char* problem = own->problem;
    if (own->error == YAML_SCANNER_ERROR && own->buffer.pointer < own->buffer.last &&
        *own->buffer.pointer == '\t') {
        problem = "it is indented with a tab, where only spaces may be";
    }
    return own->context && own->context_mark.line != own->problem_mark.line
               ? BF_FAIL(error, BF_BAD_FILE, "this is not valid YAML: %s, %s from line %zu",
                         problem, own->context, own->context_mark.line + 1)
               : BF_FAIL(error, BF_BAD_FILE, "this is not valid YAML: %s", problem);
}

static BfStatus advance(Parser* parser)
{
    yaml_event_delete(&parser->event);
    if (!yaml_parser_parse(&parser->parser, &parser->event)) {
        return refuse_syntax(parser);
    }
    parser->yaml->line = (uint32_t)parser->event.start_mark.line + 1;
    return BF_OK;
}

static BfStatus check_limit(const Parser* parser, uint32_t count, uint32_t most, const char* what)
{
    return count <= most ? BF_OK
                         : BF_FAIL(parser->yaml->loader->error, BF_OVER_LIMIT,
                                   "the YAML is over the limit of %u %s", most, what);
}

static BfStatus count_values(Parser* parser, uint32_t values, uint32_t depth)
{
    parser->values += values;
    BF_TRY(check_limit(parser, depth, DEEPEST, "levels of nesting"));
    return check_limit(parser, parser->values, MOST_VALUES, "values, with its aliases written out");
}

static BfStatus count_mark(Parser* parser)
{
    return check_limit(parser, ++parser->marks, MOST_MARKS, "anchors and aliases");
}

static BfStatus read_alias(Parser* parser, uint32_t depth, BfYamlNode* node, uint32_t* height)
{
    BF_TRY(count_mark(parser));
    const char* name = (const char*)parser->event.data.alias.anchor;
    const Anchor* anchor = parser->anchors;
    while (anchor && strcmp(anchor->name, name) != 0) {
        anchor = anchor->older;
    }
    if (!anchor || !anchor->node) {
        return BF_FAIL(parser->yaml->loader->error, BF_BAD_FILE, "the alias '*%.*s' %s",
                       BF_YAML_SHOWN(name),
                       anchor ? "is inside its own anchor" : "has no anchor above it");
    }
    const uint32_t line = node->line;
    *node = *anchor->node;
    node->line = line;
    node->key = "";
    node->next = NULL;
    *height = anchor->height;
    return count_values(parser, node->values, depth + *height);
}

static BfStatus read_scalar(Parser* parser, BfYamlNode* node)
{
    BfLoader* loader = parser->yaml->loader;
    const char* text = (const char*)parser->event.data.scalar.value;
    if (strlen(text) != parser->event.data.scalar.length) {
        return BF_FAIL(loader->error, BF_BAD_FILE, "a value holds the character NUL");
    }
    const bool is_null = parser->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                         (!*text || bf_span_is_among(bf_span_of(text), "null ~"));
    node->kind = is_null ? BF_YAML_NULL : BF_YAML_SCALAR;
    node->text = bf_loader_print(loader, "%s", text);
    return node->text ? BF_OK : loader->refusal;
}

static BfStatus read_node(Parser* parser, uint32_t depth, BfYamlNode* node, uint32_t* height);

static BfStatus read_key(Parser* parser, uint32_t depth, const BfYamlNode* map, BfYamlNode* key)
{
    BfError* error = parser->yaml->loader->error;
    BF_TRY(check_limit(parser, map->count, MOST_KEYS, "keys in one map"));
    BF_TRY(read_node(parser, depth, key, &(uint32_t){0}));
    if (key->kind == BF_YAML_LIST || key->kind == BF_YAML_MAP) {
        return BF_FAIL(error, BF_BAD_FILE, "a key must be a name, not a list or a map");
    }
    if (strcmp(key->text, "<<") == 0) {
        return BF_FAIL(error, BF_BAD_FILE,
                       "CamillaDSP does not merge maps with '<<'; write the keys out");
    }
    return advance(parser);
}

static BfStatus read_children(Parser* parser, uint32_t depth, BfYamlNode* node, uint32_t* height)
{
    BfLoader* loader = parser->yaml->loader;
    const bool is_map = parser->event.type == YAML_MAPPING_START_EVENT;
    node->kind = is_map ? BF_YAML_MAP : BF_YAML_LIST;
    BF_TRY(advance(parser));
    for (const BfYamlNode** link = &node->first;
         parser->event.type != (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT);) {
        ++node->count;
        BfYamlNode* pair = bf_loader_take(loader, is_map ? 2 : 1, sizeof *pair); // value, key
        if (!pair) {
            return loader->refusal;
        }
        uint32_t below = 0;
        BF_TRY(is_map ? read_key(parser, depth + 1, node, &pair[1]) : BF_OK);
        BF_TRY(read_node(parser, depth + 1, pair, &below));
        if (is_map) {
            pair->key = pair[1].text;
            pair->line = pair[1].line;
        }
        *height = below + 1 > *height ? below + 1 : *height;
        *link = pair;
        link = &pair->next;
        BF_TRY(advance(parser));
    }
    return BF_OK;
}

// From the event at hand to the node's last. `height` gets the levels below it.
static BfStatus read_node(Parser* parser, uint32_t depth, BfYamlNode* node, uint32_t* height)
{
    BfLoader* loader = parser->yaml->loader;
    const yaml_event_t* event = &parser->event;
    *node = (BfYamlNode){.line = parser->yaml->line, .key = "", .text = ""};
    if (event->type == YAML_ALIAS_EVENT) {
        return read_alias(parser, depth, node, height);
    }
    const bool is_scalar = event->type == YAML_SCALAR_EVENT;
    const yaml_char_t* name = is_scalar ? event->data.scalar.anchor
                              : event->type == YAML_MAPPING_START_EVENT
                                  ? event->data.mapping_start.anchor
                                  : event->data.sequence_start.anchor;
    Anchor* anchor = NULL;
    if (name) {
        BF_TRY(count_mark(parser));
        anchor = bf_loader_take(loader, 1, sizeof *anchor);
        if (!anchor || !(anchor->name = bf_loader_print(loader, "%s", (const char*)name))) {
            return loader->refusal;
        }
        anchor->older = parser->anchors;
        parser->anchors = anchor;
    }
    const uint32_t before = parser->values;
    BF_TRY(count_values(parser, 1, depth));
    BF_TRY(is_scalar ? read_scalar(parser, node) : read_children(parser, depth, node, height));
    node->values = parser->values - before;
    if (anchor) {
        anchor->node = node;
        anchor->height = *height;
    }
    return BF_OK;
}

// People end a file with another "---", which begins a document of nothing.
static BfStatus read_documents(Parser* parser, const BfYamlNode** root)
{
    BfLoader* loader = parser->yaml->loader;
    while (parser->event.type != YAML_STREAM_END_EVENT) {
        if (parser->event.type == YAML_DOCUMENT_START_EVENT) {
            BfYamlNode* node = bf_loader_take(loader, 1, sizeof *node);
            if (!node) {
                return loader->refusal;
            }
            const uint32_t line = parser->yaml->line;
            BF_TRY(advance(parser));
            BF_TRY(read_node(parser, 0, node, &(uint32_t){0}));
            if (*root && node->kind != BF_YAML_NULL) {
                parser->yaml->line = line;
                return BF_FAIL(loader->error, BF_BAD_FILE,
                               "a second YAML document begins; keep only one");
            }
            *root = node->kind == BF_YAML_NULL ? *root : node;
        }
        BF_TRY(advance(parser));
    }
    return *root ? BF_OK : BF_FAIL(loader->error, BF_BAD_FILE, "the YAML holds nothing");
}

BfStatus bf_yaml_parse(BfYaml* yaml, BfSpan text, const BfYamlNode** root)
{
    Parser parser = {yaml, .text = text};
    *root = NULL;
    if (!yaml_parser_initialize(&parser.parser)) {
        return BF_FAIL_MEMORY(yaml->loader->error);
    }
    yaml_parser_set_input_string(&parser.parser, (const unsigned char*)text.begin,
                                 bf_span_length(text));
    const BfStatus status = read_documents(&parser, root);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.parser);
    return status;
}

const BfYamlNode* bf_yaml_find(const BfYamlNode* map, const char* key)
{
    const BfYamlNode* found = NULL;
    for (const BfYamlNode* entry = map && map->kind == BF_YAML_MAP ? map->first : NULL; entry;
         entry = entry->next) {
        found = strcmp(entry->key, key) == 0 ? entry : found;
    }
    return found && found->kind != BF_YAML_NULL ? found : NULL;
}

bool bf_yaml_has(const BfYamlNode* map, const char* key, const char* text)
{
    const BfYamlNode* value = bf_yaml_find(map, key);
    return value && strcmp(value->text, text) == 0;
}
