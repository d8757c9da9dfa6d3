#include "input/text/yaml.h"

#include "isa/cursor.h"
#include "isa/expression.h"

#include <ctype.h>
#include <yaml.h>

typedef struct yaml_reader {
    wls_arena *arena;
    yaml_parser_t parser;
    yaml_event_t event; /* the latest */
} yaml_reader;

static void release_parser(void *resource)
{
    yaml_reader *reader = resource;
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

static bool next_event(yaml_reader *reader)
{
    yaml_event_delete(&reader->event);
    bool found = yaml_parser_parse(&reader->parser, &reader->event);
    if (reader->parser.error == YAML_MEMORY_ERROR)
        wls_out_of_memory();
    return found;
}

static wls_text scalar_text(const yaml_reader *reader)
{
    wls_text text = {(const char *)reader->event.data.scalar.value,
                     reader->event.data.scalar.length};
    return (wls_text){wls_string(reader->arena, text), text.size};
}

/* As the assembler does, whether or not it has quotes. */
static void read_scalar(const yaml_reader *reader, wls_metadata_node *node)
{
    wls_text text = node->text = scalar_text(reader);
    bool may_be_number = isdigit((uint8_t)text.data[text.data[0] == '-']);
    int64_t number;
    node->kind = WLS_METADATA_STRING;
    if (reader->event.data.scalar.tag)
        return;
    if (may_be_number && wls_evaluate(text, NULL, &number) == WLS_EXPRESSION_KNOWN) {
        node->kind = WLS_METADATA_NUMBER;
        node->number = number;
    } else if (wls_text_is(text, "true") || wls_text_is(text, "false")) {
        node->kind = WLS_METADATA_BOOLEAN;
        node->number = wls_text_is(text, "true");
    }
}

static bool read_node(yaml_reader *reader, unsigned depth, wls_metadata_node *node);

static bool read_items(yaml_reader *reader, unsigned depth, wls_metadata_node *node)
{
    const wls_metadata_node **link = &node->first;
    while (next_event(reader)) {
        yaml_event_type_t type = reader->event.type;
        if (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT)
            return true;
        wls_metadata_node *item = WLS_NEW(reader->arena, wls_metadata_node);
        if (node->kind == WLS_METADATA_MAP) {
            if (type != YAML_SCALAR_EVENT)
                return false;
            item->key = scalar_text(reader);
            if (!next_event(reader))
                return false;
        }
        if (!read_node(reader, depth + 1, item))
            return false;
        node->count++;
        *link = item;
        link = &item->next;
    }
    return false;
}

/* The node that the latest event starts. The assembler follows no alias, so we refuse them too. */
static bool read_node(yaml_reader *reader, unsigned depth, wls_metadata_node *node)
{
    yaml_event_type_t type = reader->event.type;
    if (type == YAML_SCALAR_EVENT) {
        read_scalar(reader, node);
        return true;
    }
    node->kind = type == YAML_MAPPING_START_EVENT ? WLS_METADATA_MAP : WLS_METADATA_LIST;
    return (type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT) &&
           depth < WLS_DEEPEST_METADATA && read_items(reader, depth, node);
}

/* The assembler drops its own comments before it reads the YAML, and lets a tab indent a line. */
static wls_text without_comments(wls_arena *arena, wls_text document)
{
    char *text = wls_string(arena, document);
    bool quoted = false;
    for (char *at = text; (at = strpbrk(at, "\t\";/")); at++) {
        const char *end = at[0] == '/' && at[1] == '*' ? strstr(at + 2, "*/") : NULL;
        if (end)
            end += 2;
        else if (at[0] == ';' || (at[0] == '/' && at[1] == '/'))
            end = strchrnul(at, '\n');
        quoted ^= *at == '"';
        for (char *blank = at; !quoted && end && blank < end; blank++)
            *blank = *blank == '\n' ? '\n' : ' ';
        *at = *at == '\t' ? ' ' : *at;
    }
    return (wls_text){text, document.size};
}

const wls_metadata_node *wls_parse_yaml(wls_arena *arena, wls_text document)
{
    wls_text text = without_comments(arena, document);
    wls_metadata_node *root = WLS_NEW(arena, wls_metadata_node);
    yaml_reader *reader = WLS_NEW(arena, yaml_reader);
    reader->arena = arena;
    if (!yaml_parser_initialize(&reader->parser))
        wls_out_of_memory();
    wls_arena_defer(arena, release_parser, reader);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)text.data, text.size);
    bool read = next_event(reader);
    while (read && (reader->event.type == YAML_STREAM_START_EVENT ||
                    reader->event.type == YAML_DOCUMENT_START_EVENT))
        read = next_event(reader);
    read = read && read_node(reader, 0, root);
    release_parser(reader); /* its buffers are large; it is safe to do so again */
    return read ? root : NULL;
}

/* The symbol of the code, from the text of one kernel's item; empty if it is not written plainly.
 */
static wls_text find_symbol(wls_text item)
{
    static const char key[] = "\n    .symbol: ", suffix[] = ".kd";
    const char *at = wls_text_find(item, key);
    wls_text rest = wls_text_between(at ? at + strlen(key) : item.data,
                                     at ? item.data + item.size : item.data),
             name;
    if (!wls_next_line(&rest, &name))
        return (wls_text){0};
    name = wls_text_trim(name);
    size_t stem = 0;
    while (stem < name.size && wls_is_word_character(name.data[stem]) && name.data[stem] != '.')
        stem++;
    return (wls_text){name.data, wls_text_is(wls_text_after(name, stem), suffix) ? stem : 0};
}

bool wls_split_yaml(wls_arena *arena, wls_text document, wls_metadata_parts *parts)
{
    static const char heading[] = "\namdhsa.kernels:\n  - ";
    const char *start = wls_text_find(document, heading);
    if (!start || wls_text_find(document, "/*"))
        return false;
    start += strlen(heading) - strlen("  - ");
    wls_text rest = wls_text_between(start, document.data + document.size), line;
    while (wls_next_line(&rest, &line)) {
        if (line.data == start || wls_text_starts_with(line, "    "))
            continue;
        wls_text item = wls_text_between(start, line.data), symbol = find_symbol(item);
        if (!symbol.size)
            return false;
        WLS_PUSH(arena, parts, (wls_metadata_part){symbol, item});
        if (!wls_text_starts_with(line, "  - "))
            return wls_text_starts_with(line, "amdhsa.");
        start = line.data;
    }
    return false;
}
