#include "base/bytes.h"
#include "base/error.h"
#include "base/order.h"
#include "meta/format.h"
#include "meta/meta.h"

#include <stdlib.h>

const char *const mode_names[] = {
    [MODE_COUNT] = "count", [MODE_COVER] = "cover",       [MODE_TRACE] = "trace",
    [MODE_TIME] = "time",   [MODE_COMPILER] = "compiler",
};

/* After an overrun every read gives zero, so a record is checked once, at its end. */
static uint32_t require(struct cursor *reader, bool condition, uint32_t value)
{
    reader->overrun |= !condition;
    return reader->overrun ? 0 : value;
}

static uint32_t get_number(struct cursor *reader)
{
    return (uint32_t)cursor_leb128(reader);
}

static uint32_t get_index(struct cursor *reader, uint32_t limit)
{
    uint32_t value = get_number(reader);
    return require(reader, value < limit, value);
}

static uint32_t get_optional_index(struct cursor *reader, uint32_t limit)
{
    return get_index(reader, limit + 1) - 1;
}

/* Every element takes a byte or more, which bounds what a damaged count can allocate. */
static uint32_t get_count(struct cursor *reader)
{
    return get_index(reader, (uint32_t)(reader->size - reader->offset));
}

/* NULL for the empty string. */
static const char *get_string(struct cursor *reader)
{
    size_t length =
        strnlen((const char *)reader->data + reader->offset, reader->size - reader->offset);
    const uint8_t *text = cursor_skip(reader, length + 1);
    return length ? (const char *)text : NULL;
}

static const char *get_text(struct cursor *reader)
{
    const char *text = get_string(reader);
    return text ? text : "";
}

static void get_code(struct cursor *reader, struct meta_function *function)
{
    function->instruction_count = get_count(reader);
    function->instructions = g_new(struct meta_instruction, function->instruction_count);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        struct meta_instruction *instruction = &function->instructions[i];
        instruction->address = function->address + cursor_word(reader);
        instruction->offset = get_number(reader);
        instruction->size = get_number(reader);
        instruction->text = get_text(reader);
    }
    function->block_count = get_count(reader);
    function->blocks = g_new(struct meta_block, function->block_count);
    for (uint32_t i = 0, first = 0; i < function->block_count; i++) {
        uint32_t length = get_index(reader, function->instruction_count - first + 1);
        function->blocks[i] = (struct meta_block){first, require(reader, length > 0, length)};
        first += length;
    }
}

static void get_arcs(struct cursor *reader, struct meta_function *function)
{
    uint32_t nodes = 2 * function->block_count + 1;
    uint32_t counters = function->counter_bytes / (function->mode == MODE_COVER ? 1 : 4);
    function->arc_count = get_count(reader);
    require(reader, function->skipped || function->arc_count > function->block_count, 0);
    function->arcs = g_new(struct meta_arc, function->arc_count);
    for (uint32_t i = 0; i < function->arc_count; i++) {
        struct meta_arc *arc = &function->arcs[i];
        arc->from = get_index(reader, nodes);
        arc->to = get_index(reader, nodes);
        uint32_t bits = get_index(reader, 4 * (ARC_CALLERS + 1));
        arc->source = (enum arc_source)(bits >> 2);
        arc->lags = bits & 2;
        arc->fake = bits & 1;
        arc->operand =
            get_index(reader, arc->source == ARC_COUNTER ? counters : function->arc_count);
        arc->factor = get_number(reader);
        require(reader, arc->source != ARC_COUNTER || arc->factor > 0, 0);
        arc->implies = get_optional_index(reader, function->arc_count);
    }
}

static void get_edges_and_calls(struct cursor *reader, struct meta_function *function)
{
    function->edge_count = get_count(reader);
    function->edges = g_new(struct meta_edge, function->edge_count);
    for (uint32_t i = 0; i < function->edge_count; i++) {
        struct meta_edge *edge = &function->edges[i];
        edge->from = get_index(reader, function->block_count);
        edge->to = get_optional_index(reader, function->block_count);
        edge->kind = (enum edge_kind)get_index(reader, EDGE_EXIT + 1);
        edge->arc = get_index(reader, function->arc_count);
    }
    function->call_count = get_count(reader);
    function->calls = g_new(struct meta_call, function->call_count);
    for (uint32_t i = 0; i < function->call_count; i++) {
        struct meta_call *call = &function->calls[i];
        call->instruction = get_index(reader, function->instruction_count);
        call->block = get_index(reader, function->block_count);
        call->tail = get_index(reader, 2);
        call->arc = get_index(reader, function->arc_count);
        call->callee = get_string(reader);
        call->address = call->callee ? cursor_word(reader) & ~1u : 0;
    }
}

static void get_sites(struct cursor *reader, struct meta_function *function)
{
    function->site_count = get_count(reader);
    function->sites = g_new(struct meta_site, function->site_count);
    for (uint32_t i = 0; i < function->site_count; i++) {
        struct meta_site *site = &function->sites[i];
        site->kind = (enum site_kind)get_index(reader, SITE_TAIL + 1);
        site->block = get_index(reader, function->block_count);
        bool calls = site->kind == SITE_CALL || site->kind == SITE_TAIL;
        site->operand =
            get_optional_index(reader, calls ? function->call_count : function->arc_count);
        site->code = get_index(reader, UINT16_MAX);
        site->address = cursor_word(reader) & ~1u;
        require(reader, site->operand != META_NONE || site->kind == SITE_CALL, 0);
        require(reader, site->kind != SITE_EDGE || site->code > 1, 0);
    }
}

static void get_function(struct cursor *reader, struct meta_function *function)
{
    function->address = cursor_word(reader) & ~1u;
    function->size = cursor_word(reader);
    function->counters = cursor_word(reader);
    function->group = cursor_word(reader);
    function->symbol = get_text(reader);
    function->unit = get_text(reader);
    function->skipped = get_string(reader);
    function->plain_size = get_number(reader);
    function->shape = get_number(reader);
    function->mode = (enum mode)get_index(reader, MODE_COMPILER);
    uint32_t flags = get_number(reader);
    function->entry_only = flags & META_ENTRY_ONLY;
    function->inexact = flags & META_INEXACT;

    function->counter_bytes = get_number(reader);
    function->group_bytes = get_number(reader);
    get_code(reader, function);
    get_arcs(reader, function);
    get_edges_and_calls(reader, function);
    function->patch_count = get_count(reader);
    function->patches = g_new(struct meta_patch, function->patch_count);
    for (uint32_t i = 0; i < function->patch_count; i++) {
        struct meta_patch *patch = &function->patches[i];
        patch->kind = (enum patch_kind)get_index(reader, PATCH_CALL + 1);
        patch->address = function->address + cursor_word(reader);
        patch->counter = get_index(reader, function->counter_bytes / 4);
        patch->stub = get_string(reader);
        patch->call = patch->stub ? function->address + cursor_word(reader) : 0;
    }
    get_sites(reader, function);
}

static void clear_function(void *element)
{
    struct meta_function *function = element;
    g_free(function->instructions);
    g_free(function->blocks);
    g_free(function->edges);
    g_free(function->calls);
    g_free(function->arcs);
    g_free(function->patches);
    g_free(function->sites);
}

static bool within_range(const struct meta *meta, uint32_t address, uint32_t bytes)
{
    return bytes == 0 || (bytes <= meta->counter_bytes &&
                          address - meta->counters <= meta->counter_bytes - bytes);
}

static bool read_section(const struct image *image, const struct image_section *section,
                         const struct meta *meta, GArray *functions, GError **error)
{
    const uint8_t *end = section->data + section->size;
    for (const uint8_t *at = section->data; at < end;) {
        struct cursor reader = {.data = at, .size = (uint64_t)(end - at)};
        uint32_t version = (uint32_t)cursor_integer(&reader, 1), length = cursor_word(&reader);
        if (version < 1 || version > META_VERSION)
            return fail(error,
                        "%s: its metadata is version %u, and this bareprof reads up to %d; "
                        "rebuild it with this bareprof",
                        image->path, version, META_VERSION);
        struct meta_function function = {0};
        if (require(&reader, length > 5 && length <= (size_t)(end - at), 1)) {
            reader.size = length;
            at += length;
            get_function(&reader, &function);
        }
        g_array_append_val(functions, function);
        if (reader.overrun || reader.offset != reader.size)
            return fail(error, "%s: section " META_SECTION " is damaged; build it again",
                        image->path);
        if (!within_range(meta, function.counters, function.counter_bytes) ||
            !within_range(meta, function.group, function.group_bytes))
            return fail(error,
                        "%s: the counters of %s are outside the counter range; link with "
                        "`bareprof cc`, or put its fragment before the linker script",
                        image->path, function.symbol);
    }
    return true;
}

static int compare_functions(const void *left, const void *right)
{
    const struct meta_function *a = left, *b = right;
    return ORDER(a->address, b->address);
}

struct range range_of_counters(const struct image *image)
{
    const struct image_symbol *start = image_symbol(image, "__start_" COUNTER_SECTION);
    const struct image_symbol *stop = image_symbol(image, "__stop_" COUNTER_SECTION);
    if (!start || !stop || stop->address < start->address)
        return (struct range){0};
    return (struct range){start->address, stop->address - start->address};
}

struct meta *meta_read(const struct image *image, GError **error)
{
    g_autoptr(meta_t) meta = g_new0(struct meta, 1);
    struct range counters = range_of_counters(image);
    meta->counters = (uint32_t)counters.address;
    meta->counter_bytes = (uint32_t)counters.size;
    g_autoptr(GArray) functions = g_array_new(false, false, sizeof(struct meta_function));
    g_array_set_clear_func(functions, clear_function);
    for (size_t i = 0; i < image->section_count; i++) {
        const struct image_section *section = &image->sections[i];
        if (section->data && g_str_equal(section->name, META_SECTION) &&
            !read_section(image, section, meta, functions, error))
            return NULL;
    }
    g_array_sort(functions, compare_functions);
    meta->functions = g_array_steal(functions, &meta->function_count);
    return g_steal_pointer(&meta);
}

void meta_free(struct meta *meta)
{
    if (!meta)
        return;
    for (size_t i = 0; i < meta->function_count; i++)
        clear_function(&meta->functions[i]);
    g_free(meta->functions);
    g_free(meta);
}

const struct meta_function *meta_function_at(const struct meta *meta, uint32_t address)
{
    struct meta_function key = {.address = address};
    if (meta->function_count == 0)
        return NULL;
    return bsearch(&key, meta->functions, meta->function_count, sizeof key, compare_functions);
}
