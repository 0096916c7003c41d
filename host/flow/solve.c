#include "flow/solve.h"

/* Each frame in mid-function unbalances the flow by one pass. No target holds this many. */
enum { MOST_FRAMES = 1 << 16 };

struct node {
    uint64_t surplus; /* known flow in, less known flow out, modulo 2^64 */
    uint32_t unknown; /* how many arcs here are not known */
    uint32_t arcs;    /* their indices, exclusive-ored: the last one left names itself */
};

/* Finds the derived arcs, which form a forest, by peeling its leaves. */
static void balance(const struct meta_function *function, uint64_t *flow, struct node *nodes)
{
    uint32_t node_count = 2 * function->block_count + 1;
    memset(nodes, 0, node_count * sizeof *nodes);
    for (uint32_t a = 0; a < function->arc_count; a++) {
        const struct meta_arc *arc = &function->arcs[a];
        if (arc->source == ARC_DERIVED) {
            nodes[arc->from].unknown++;
            nodes[arc->from].arcs ^= a;
            nodes[arc->to].unknown++;
            nodes[arc->to].arcs ^= a;
        } else {
            nodes[arc->from].surplus -= flow[a];
            nodes[arc->to].surplus += flow[a];
        }
    }
    for (uint32_t start = 0; start < node_count; start++) {
        for (uint32_t n = start; nodes[n].unknown == 1;) {
            uint32_t a = nodes[n].arcs;
            const struct meta_arc *arc = &function->arcs[a];
            uint32_t other = arc->from == n ? arc->to : arc->from;
            flow[a] = arc->from == n ? nodes[n].surplus : -nodes[n].surplus;
            nodes[other].surplus += nodes[n].surplus;
            nodes[other].unknown--;
            nodes[other].arcs ^= a;
            nodes[n].unknown = 0;
            n = other;
        }
    }
}

/* A constant loop's cycle stays inside it, so each round settles one more level of nesting. */
static bool apply_multiples(const struct meta_function *function, uint64_t *flow)
{
    bool changed = false;
    for (uint32_t a = 0; a < function->arc_count; a++) {
        const struct meta_arc *arc = &function->arcs[a];
        if (arc->source != ARC_MULTIPLE)
            continue;
        uint64_t value = (int64_t)flow[arc->operand] < 0 ? 0 : flow[arc->operand] * arc->factor;
        changed |= value != flow[a];
        flow[a] = value;
    }
    return changed;
}

/* Flow of distinct sizes through the lagging arcs shows which others it reaches. */
bool *solve_lagging(const struct meta_function *function)
{
    g_autofree uint64_t *flow = g_new(uint64_t, function->arc_count);
    g_autofree struct node *nodes = g_new(struct node, 2 * function->block_count + 1);
    uint64_t size = 1;
    for (uint32_t a = 0; a < function->arc_count; a++) {
        size = size * 6364136223846793005u + 1442695040888963407u;
        flow[a] = function->arcs[a].lags ? size >> 16 : 0;
    }
    balance(function, flow, nodes);
    bool *lagging = g_new(bool, function->arc_count);
    for (uint32_t a = 0; a < function->arc_count; a++)
        lagging[a] = flow[a] != 0;
    return lagging;
}

static void solve_counts(const struct meta_function *function, const uint64_t *counters,
                         uint64_t calls, struct solution *solution)
{
    uint64_t *flow = solution->arcs;
    for (uint32_t a = 0; a < function->arc_count; a++) {
        const struct meta_arc *arc = &function->arcs[a];
        if (arc->source == ARC_COUNTER)
            flow[a] = counters[arc->operand] / arc->factor;
        else if (arc->source == ARC_CALLERS)
            flow[a] = calls;
    }
    g_autofree struct node *nodes = g_new(struct node, 2 * function->block_count + 1);
    uint32_t rounds = 0;
    do
        balance(function, flow, nodes);
    while (apply_multiples(function, flow) && ++rounds <= function->block_count);

    g_autofree bool *lagging = NULL;
    for (uint32_t a = 0; a < function->arc_count; a++) {
        bool negative = (int64_t)flow[a] < 0;
        uint64_t deficit = negative && !function->arcs[a].fake ? -flow[a] : 0;
        solution->slack = MAX(solution->slack, deficit);
        if (deficit > MOST_FRAMES) {
            lagging = lagging ? lagging : solve_lagging(function);
            solution->fault |= !lagging[a];
        }
        if (negative || function->arcs[a].fake)
            flow[a] = 0;
    }
}

static void imply(const struct meta_function *function, uint32_t arc, uint64_t *ran)
{
    for (; arc != META_NONE && !ran[arc]; arc = function->arcs[arc].implies)
        ran[arc] = 1;
}

/* An edge's probe also shows the block that the edge leads to. */
static void solve_coverage(const struct meta_function *function, const uint64_t *words,
                           uint32_t offset, uint64_t *ran)
{
    for (uint32_t a = 0; a < function->arc_count; a++) {
        uint32_t byte = offset + function->arcs[a].operand;
        if (function->arcs[a].source != ARC_COUNTER || !(words[byte / 4] >> byte % 4 * 8 & 0xFF))
            continue;
        imply(function, a, ran);
        if (function->arcs[a].to % 2) /* block b starts at node 2b+1 */
            imply(function, function->arcs[a].to / 2, ran);
    }
    for (uint32_t a = 0; a < function->arc_count; a++)
        if (function->arcs[a].fake)
            ran[a] = 0;
}

/* What a function whose entry count is the sum of its calls has heard from its callers. */
struct inflow {
    uint64_t calls;
    uint32_t waiting; /* call sites not yet solved */
};

/* The index of the function that takes its entry count from this call, or META_NONE. */
static uint32_t dependent(const struct meta *meta, const struct meta_call *call)
{
    const struct meta_function *callee =
        call->callee ? meta_function_at(meta, call->address) : NULL;
    if (!callee || callee->skipped || callee->arcs[callee->block_count].source != ARC_CALLERS)
        return META_NONE;
    return (uint32_t)(callee - meta->functions);
}

static void solve_function(const struct meta *meta, const struct meta_function *function,
                           const uint64_t *words, const struct inflow *inflow,
                           struct solution *solution)
{
    uint32_t offset = function->counter_bytes ? function->counters - meta->counters : 0;
    solution->fault = false;
    if (function->mode == MODE_COVER)
        solve_coverage(function, words, offset, solution->arcs);
    else if (function->mode == MODE_COUNT)
        solve_counts(function, words ? words + offset / 4 : NULL, inflow->calls, solution);
}

struct solution *solve(const struct meta *meta, const uint64_t *words)
{
    size_t count = meta->function_count, ready_count = 0;
    struct solution *solutions = g_new0(struct solution, count + 1);
    g_autofree struct inflow *inflows = g_new0(struct inflow, count + 1);
    g_autofree size_t *ready = g_new(size_t, count + 1);
    for (size_t f = 0; f < count; f++) {
        const struct meta_function *function = &meta->functions[f];
        if (!function->skipped)
            solutions[f].arcs = g_new0(uint64_t, function->arc_count);
        solutions[f].fault = !function->skipped; /* until it is solved */

        for (uint32_t c = 0; c < function->call_count; c++) {
            uint32_t callee = dependent(meta, &function->calls[c]);
            if (callee != META_NONE)
                inflows[callee].waiting++;
        }
    }
    for (size_t f = 0; f < count; f++)
        if (!meta->functions[f].skipped && inflows[f].waiting == 0)
            ready[ready_count++] = f;
    while (ready_count > 0) {
        size_t f = ready[--ready_count];
        const struct meta_function *function = &meta->functions[f];
        solve_function(meta, function, words, &inflows[f], &solutions[f]);
        for (uint32_t c = 0; c < function->call_count; c++) {
            uint32_t callee = dependent(meta, &function->calls[c]);
            if (callee == META_NONE)
                continue;
            inflows[callee].calls += solutions[f].arcs[function->calls[c].arc];

            if (--inflows[callee].waiting == 0)
                ready[ready_count++] = callee;
        }
    }
    return solutions;
}

void solution_free(const struct meta *meta, struct solution *solutions)
{
    for (size_t f = 0; solutions && f < meta->function_count; f++)
        g_free(solutions[f].arcs);
    g_free(solutions);
}
