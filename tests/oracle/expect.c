#include "expect.h"

#include "thumb.h"

#include <inttypes.h>
#include <stdio.h>

enum { MISMATCHES_SHOWN = 8, PROBE_TAIL_BYTES = 8 };

struct subject {
    const json_t *function, *blocks;
    const GArray *record;
    uint64_t address, size;
    size_t block_count; /* also stands for the exit, as an edge's target */
    bool cover;
    struct tally *tally;
};

static G_GNUC_PRINTF(4, 5) void expect(const struct subject *subject, uint64_t expected,
                                       uint64_t got, const char *format, ...)
{
    if (subject->cover)
        expected = expected > 0, got = got > 0;
    if (expected == got || subject->tally->mismatches++ >= MISMATCHES_SHOWN)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    printf("MISMATCH %s (%s, at 0x%" PRIx64 "): %s: expected %" PRIu64 ", got %" PRIu64 "\n",
           string(subject->function, "symbol"), string(subject->function, "unit"), subject->address,
           what, expected, got);
}

static struct subject subject_of(const json_t *function, const GArray *record, struct tally *tally)
{
    const json_t *blocks = json_object_get(function, "blocks");
    tally->functions++;
    return (struct subject){.function = function,
                            .blocks = blocks,
                            .record = record,
                            .address = number(function, "address"),
                            .block_count = json_array_size(blocks),
                            .cover = g_strcmp0(string(function, "mode"), "cover") == 0,
                            .tally = tally};
}

static const struct step *step_at(const GArray *record, uint64_t address)
{
    static const struct step never;
    size_t count;
    const struct step *step = record_range(record, address, address + 1, &count);
    return count ? step : &never;
}

static uint32_t offset_of(const struct subject *subject, size_t block)
{
    return (uint32_t)(block < subject->block_count
                          ? number(json_array_get(subject->blocks, block), "offset")
                          : subject->size);
}

/* What ran between a block's start and the next one's: the block, and any padding. */
static const struct step *steps_of(const struct subject *subject, size_t block, size_t *count)
{
    return record_range(subject->record, subject->address + offset_of(subject, block),
                        subject->address + offset_of(subject, block + 1), count);
}

/* Whether a jump to `address` enters the block, directly or through padding. */
static bool enters(const struct subject *subject, uint64_t address, size_t block)
{
    uint64_t start = subject->address + offset_of(subject, block);
    while (address < start && thumb_is_nop(step_at(subject->record, address)->encoding))
        address = step_end(step_at(subject->record, address));
    return address == start;
}

/* Returns the instructions that the block accounts for. Only the profile can tell a real nop from
 * padding, so its length is accepted if some choice of the nops explains it. */
static uint64_t expect_block(const struct subject *subject, size_t block)
{
    const json_t *entry = json_array_get(subject->blocks, block);
    uint32_t offset = offset_of(subject, block);
    uint64_t length = number(entry, "instructions"), others = 0, nops = 0;
    uint64_t passes = length ? step_at(subject->record, subject->address + offset)->count
                             : number(entry, "count");
    expect(subject, passes, number(entry, "count"), "block +0x%x", offset);
    size_t count;
    const struct step *steps = steps_of(subject, block, &count);
    for (size_t i = 0; i < count; i++) {
        if (thumb_is_nop(steps[i].encoding)) {
            nops += steps[i].count == passes;
            continue;
        }
        others++;
        expect(subject, steps[i].count, passes, "instruction +0x%x, inside block +0x%x",
               (uint32_t)(steps[i].address - subject->address), offset);
    }
    uint64_t expected = CLAMP(length, others, others + nops);
    if (passes)
        expect(subject, expected, length, "length of block +0x%x", offset);
    subject->tally->blocks++;
    return passes * expected;
}

/* All of a block's edges to one target: QEMU cannot tell them apart. */
struct route {
    size_t to;
    bool branches;
    uint64_t expected, got;
};

static struct route *route_to(GArray *routes, size_t to)
{
    for (size_t i = 0; i < routes->len; i++)
        if (g_array_index(routes, struct route, i).to == to)
            return &g_array_index(routes, struct route, i);
    g_array_append_vals(routes, &(struct route){.to = to}, 1);
    return &g_array_index(routes, struct route, routes->len - 1);
}

static bool is_inside(const struct subject *subject, uint64_t address)
{
    return address > subject->address && address < subject->address + subject->size;
}

/* Thumb-1 uses bl as a long branch, and nothing returns from that. */
static bool is_far_jump(const struct subject *subject, const struct step *step)
{
    return thumb_flow(step->encoding) == FLOW_CALL && step->left &&
           is_inside(subject, g_array_index(step->jumps, struct jump, 0).to);
}

static void follow_jump(const struct subject *subject, const struct step *step,
                        const struct jump *jump, GArray *routes)
{
    enum flow flow = thumb_flow(step->encoding);
    bool inside = is_inside(subject, jump->to);
    if (flow == FLOW_NONE || (flow == FLOW_CALL && !inside))
        return;
    for (size_t i = 0; i < routes->len; i++) {
        struct route *route = &g_array_index(routes, struct route, i);
        if (route->to < subject->block_count && route->branches &&
            enters(subject, jump->to, route->to)) {
            route->expected += jump->count;
            return;
        }
    }
    if (inside && flow != FLOW_INDIRECT)
        expect(subject, jump->count, 0, "missing edge +0x%x to +0x%x",
               (uint32_t)(step->address - subject->address),
               (uint32_t)(jump->to - subject->address));
    else if (!inside || routes->len) /* a computed goto has no edges */
        route_to(routes, subject->block_count)->expected += jump->count;
}

/* Linkers turn a call to an undefined weak symbol into a jump to the next instruction. */
static bool is_elided_call(const struct subject *subject, const struct step *step)
{
    bool skips = (step->encoding == 0xE000 || step->encoding == 0xF000F800) &&
                 is_inside(subject, step->address + 4);
    const json_t *sites = json_object_get(subject->function, "call_sites");
    for (size_t i = 0; skips && i < json_array_size(sites); i++)
        if (subject->address + number(json_array_get(sites, i), "offset") == step->address)
            return true;
    return false;
}

static void expect_edges(const struct subject *subject, size_t block, GArray *routes)
{
    size_t count, next = block + 1;
    const struct step *steps = steps_of(subject, block, &count);
    const json_t *entry = json_array_get(subject->blocks, block);
    uint32_t offset = offset_of(subject, block);
    if (number(entry, "instructions") == 0)
        return;
    uint64_t falls = step_at(subject->record, subject->address + offset)->count;
    for (size_t i = 0; i < count; i++) {
        if (is_elided_call(subject, &steps[i]))
            continue;
        falls -= steps[i].left - steps[i].resumed;
        for (size_t j = 0; j < steps[i].jumps->len; j++)
            follow_jump(subject, &steps[i], &g_array_index(steps[i].jumps, struct jump, j), routes);
    }
    route_to(routes, next)->expected += falls;
    for (size_t i = 0; i < routes->len; i++) {
        const struct route *route = &g_array_index(routes, struct route, i);
        if (route->to < subject->block_count)
            expect(subject, route->expected, route->got, "edge +0x%x to +0x%x", offset,
                   offset_of(subject, route->to));
        else
            expect(subject, route->expected, route->got, "exit from block +0x%x", offset);
    }
}

/* Returns each block's routes. */
static GPtrArray *read_routes(const struct subject *subject)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (all->len < subject->block_count)
        g_ptr_array_add(all, g_array_new(false, false, sizeof(struct route)));
    size_t index;
    const json_t *edge;
    json_array_foreach(json_object_get(subject->function, "edges"), index, edge)
    {
        bool exits = json_is_null(json_object_get(edge, "to"));
        struct route *route = route_to(all->pdata[number(edge, "from")],
                                       exits ? subject->block_count : number(edge, "to"));
        route->branches |= g_strcmp0(string(edge, "kind"), "fall") != 0;
        route->got += number(edge, "count");
        subject->tally->edges++;
    }
    return all;
}

static void expect_call_sites(const struct subject *subject)
{
    size_t index;
    const json_t *site;
    json_array_foreach(json_object_get(subject->function, "call_sites"), index, site)
    {
        const struct step *step =
            step_at(subject->record, subject->address + number(site, "offset"));
        /* The linker turns a call to an undefined weak symbol into a nop on Thumb-2. */
        expect(subject, thumb_flow(step->encoding) == FLOW_NONE ? step->count : step->left,
               number(site, "count"), "call at +0x%x", (uint32_t)number(site, "offset"));
    }
}

/* How often the function's own direct branches went back to its first instruction. */
static uint64_t restarts(const struct subject *subject)
{
    uint64_t total = 0;
    size_t count;
    const struct step *steps =
        record_range(subject->record, subject->address, subject->address + subject->size, &count);
    for (size_t i = 0; i < count; i++) {
        enum flow flow = thumb_flow(steps[i].encoding);
        for (size_t j = 0; j < steps[i].jumps->len; j++) {
            const struct jump *jump = &g_array_index(steps[i].jumps, struct jump, j);
            if (jump->to == subject->address && (flow == FLOW_ALWAYS || flow == FLOW_MAYBE))
                total += jump->count;
        }
    }
    return total;
}

/* With no graph to go by, a branch to the entry may be a loop or a tail call. */
static void expect_calls_alone(const struct subject *subject)
{
    uint64_t entries = step_at(subject->record, subject->address)->count;
    uint64_t calls = number(subject->function, "calls");
    expect(subject, calls == entries ? entries : entries - restarts(subject), calls, "calls");
}

static void expect_graph(const struct subject *subject)
{
    g_autoptr(GPtrArray) all = read_routes(subject);
    uint64_t instructions = 0, calls = step_at(subject->record, subject->address)->count;
    expect(subject, true, enters(subject, subject->address, 0) || !calls,
           "start at the first block");
    for (size_t block = 0; block < subject->block_count; block++) {
        instructions += expect_block(subject, block);
        expect_edges(subject, block, all->pdata[block]);
        if (offset_of(subject, 0) == 0) /* or else padding comes first */
            calls -= route_to(all->pdata[block], 0)->expected;
    }
    expect(subject, calls, number(subject->function, "calls"), "calls");
    expect_call_sites(subject);
    if (!subject->cover)
        expect(subject, instructions, number(subject->function, "instructions"), "instructions");
    subject->tally->instructions += instructions;
}

void expect_plain(const json_t *function, const struct image_symbol *symbol, const GArray *record,
                  struct tally *tally)
{
    struct subject subject = subject_of(function, record, tally);
    subject.address = symbol->address;
    /* GCC gives a secure entry no size. */
    const json_t *last = json_array_get(subject.blocks, subject.block_count - 1);
    subject.size = symbol->size ? symbol->size : number(last, "offset") + number(last, "bytes");
    bool inexact = json_is_true(json_object_get(function, "inexact"));
    tally->inexact += inexact;
    if (inexact || g_strcmp0(string(function, "granularity"), "function") == 0)
        expect_calls_alone(&subject);
    else
        expect_graph(&subject);
}

void expect_same_run(const json_t *function, const GArray *record, uint64_t slack,
                     struct tally *tally)
{
    struct subject subject = subject_of(function, record, tally);
    size_t index;
    const json_t *block;
    json_array_foreach(subject.blocks, index, block)
    {
        uint64_t expected = step_at(record, number(block, "address"))->count;
        uint64_t got = number(block, "count");
        bool close =
            MAX(expected, got) - MIN(expected, got) <= slack && (expected || !subject.cover);
        if (!close && number(block, "instructions"))
            expect(&subject, expected, got, "block +0x%x", offset_of(&subject, index));
        tally->blocks++;
        tally->instructions += expected * number(block, "instructions");
    }
}

static bool waits_in_call(const struct subject *subject, const struct image *image)
{
    size_t count;
    const struct step *steps =
        record_range(subject->record, subject->address, subject->address + subject->size, &count);
    for (const struct step *step = steps; step < steps + count; step++) {
        if (thumb_flow(step->encoding) != FLOW_CALL || step->left <= step->resumed ||
            is_far_jump(subject, step))
            continue;
        const struct image_symbol *callee =
            image_function_at(image, g_array_index(step->jumps, struct jump, 0).to);
        if (!callee || !g_str_has_prefix(callee->name, "__bareprof_"))
            return true;
    }
    return false;
}

/* Whether a frame that has just run `last`, perhaps a probe, has nothing more to do before `block`
 * than to finish that probe and take a jump. */
static bool is_entering(const struct image *image, uint64_t last, uint64_t block)
{
    for (uint64_t at = last; at <= last + PROBE_TAIL_BYTES; at += 2) {
        const uint8_t *code = image_bytes_at(image, at, 2);
        if (at == block ||
            (code && thumb_short_jump(code[0] | code[1] << 8, (uint32_t)at) == block))
            return true;
    }
    return false;
}

struct standing expect_stopped(const json_t *function, const GArray *record,
                               const struct image *image, uint64_t last_address,
                               struct tally *tally)
{
    struct subject subject = subject_of(function, record, tally);
    subject.size = image_function_at(image, subject.address)->size;
    uint64_t excess = 0;
    size_t index;
    const json_t *block;
    json_array_foreach(subject.blocks, index, block)
    {
        uint64_t expected = step_at(record, number(block, "address"))->count;
        uint64_t got = number(block, "count");
        if (!number(block, "instructions"))
            continue;
        if (subject.cover && got && !is_entering(image, last_address, number(block, "address")))
            expect(&subject, expected, got, "block +0x%x", offset_of(&subject, index));
        uint64_t off = MAX(expected, got) - MIN(expected, got);
        if (subject.cover)
            off = expected && !got ? UINT64_MAX : 0;
        excess = MAX(excess, off > 1 ? off : 0);
        tally->blocks++;
    }
    return (struct standing){waits_in_call(&subject, image), excess};
}
