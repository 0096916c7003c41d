/* Count mode: the arcs outside a maximum spanning tree are counted, each in the cheapest way. */
#include "instrument/place.h"

#include <math.h>

struct plan {
    struct function *function;
    struct tallies *tallies;
    double *cost;    /* by arc: of counting it; negative if its count is known for nothing */
    uint32_t *depth; /* by arc: of the innermost constant loop around it */
    bool *chord, *done;
};

static const struct probe counting = {.kind = PROBE_COUNT};

/* Of an arc in a loop, on the scale of that loop's tallies. */
static double memory_cost(const struct function *function, uint32_t arc)
{
    return arc_cost(function, arc, &counting, loop_doubt(function, arc_loop(function, arc)));
}

static bool is_constant(const struct loop *loop)
{
    return loop->trips && loop->closed;
}

static bool is_impossible(const struct function *function, uint32_t e)
{
    const struct edge *edge = &function->edges[e];
    return edge->kind == EDGE_FALL && edge->from != NONE && block_last(function, edge->from)->fatal;
}

static void price_arcs(struct plan *plan)
{
    struct function *function = plan->function;
    for (uint32_t a = 0; a < function->arc_count; a++) {
        plan->cost[a] = arc_cost(function, a, &counting, 1);
        const struct loop *loop = arc_loop(function, a);
        while (loop && !is_constant(loop))
            loop = loop->parent;
        plan->depth[a] = loop ? loop->depth : 0;
    }
    for (struct loop *loop = function->loops; loop < function->loops + function->loop_count;
         loop++) {
        struct tally tally = tally_by_formula(plan->tallies, loop);
        if (is_constant(loop))
            plan->cost[function->block_count + loop->stay] = -1;
        else if (!isinf(tally.cost))
            plan->cost[tally.arc] =
                plan->cost[tally.arc] * MIN(1, tally.cost / memory_cost(function, tally.arc));
    }
    for (uint32_t e = 0; e < function->edge_count; e++)
        if (is_impossible(function, e))
            plan->cost[function->block_count + e] = -1;
    if (function->counted_by_callers)
        plan->cost[function->block_count] = -1;
}

/* What cannot be counted joins the tree first, and what is free last. Between them the inside of
 * a constant loop goes first, so that the cycle of its free arc stays within it. */
static int compare_arcs(const void *left, const void *right, void *context)
{
    const struct plan *plan = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    bool extreme =
        isinf(plan->cost[a]) || isinf(plan->cost[b]) || plan->cost[a] < 0 || plan->cost[b] < 0;
    if (!extreme && plan->depth[a] != plan->depth[b])
        return plan->depth[a] > plan->depth[b] ? -1 : 1;
    if (plan->cost[a] != plan->cost[b])
        return plan->cost[a] > plan->cost[b] ? -1 : 1;
    /* Among equals the earlier arc is counted, so that a frame stopped midway has been seen. */
    return (a < b) - (a > b);
}

static void choose_chords(struct plan *plan)
{
    const struct function *function = plan->function;
    g_autofree struct link *links = g_new(struct link, function->arc_count);
    g_autofree uint32_t *order = g_new(uint32_t, function->arc_count);
    for (uint32_t a = 0; a < function->arc_count; a++) {
        links[a] = (struct link){function->arcs[a].from, function->arcs[a].to};
        order[a] = a;
    }
    g_qsort_with_data(order, (int)function->arc_count, sizeof *order, compare_arcs, plan);
    digraph_find_chords(2 * function->block_count + 1, links, order, function->arc_count,
                        plan->chord);
}

static uint32_t new_counter(struct plan *plan, uint32_t a, uint32_t divisor)
{
    struct meta_arc *arc = &plan->function->arcs[a];
    arc->source = ARC_COUNTER;
    arc->factor = divisor;
    plan->done[a] = true;
    return arc->operand = plan->function->counter_count++;
}

static void adopt_if_cheaper(struct plan *plan, struct tally tally)
{
    if (isinf(tally.cost) || !plan->chord[tally.arc] || plan->done[tally.arc] ||
        tally.cost >= memory_cost(plan->function, tally.arc))
        return;
    tally.counter = new_counter(plan, tally.arc, tally_divisor(&tally));
    tally_adopt(plan->tallies, &tally);
    plan->function->arcs[tally.arc].lags = true;
}

static void take_free_arcs(struct plan *plan)
{
    struct function *function = plan->function;
    uint32_t entry = function->block_count;
    if (function->counted_by_callers && plan->chord[entry]) {
        function->arcs[entry].source = ARC_CALLERS;
        plan->done[entry] = true;
    }
    for (uint32_t e = 0; e < function->edge_count; e++) {
        if (is_impossible(function, e) && plan->chord[entry + e]) {
            function->arcs[entry + e].source = ARC_MULTIPLE; /* by zero */
            plan->done[entry + e] = true;
        }
    }
    for (const struct loop *loop = function->loops; loop < function->loops + function->loop_count;
         loop++) {
        if (!is_constant(loop) || !plan->chord[entry + loop->stay])
            continue;
        struct meta_arc *arc = &function->arcs[entry + loop->stay];
        arc->source = ARC_MULTIPLE;
        arc->operand = entry + index_at(loop->exits, 0);
        arc->factor = loop->trips - 1;
        plan->done[entry + loop->stay] = arc->lags = true;
    }
}

static int by_falling_weight(const void *left, const void *right, void *function)
{
    double a = arc_weight(function, *(const uint32_t *)left),
           b = arc_weight(function, *(const uint32_t *)right);
    return (a < b) - (a > b);
}

/* The hottest arcs get the registers. An arc with a formula takes the better of the two. */
static void take_tallies(struct plan *plan)
{
    struct function *function = plan->function;
    g_autoptr(GArray) arcs = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t a = 0; a < function->arc_count; a++)
        if (plan->chord[a] && !plan->done[a] && arc_loop(function, a))
            g_array_append_val(arcs, a);
    g_array_sort_with_data(arcs, by_falling_weight, function);
    for (uint32_t i = 0; i < arcs->len; i++) {
        uint32_t a = index_at(arcs, i);
        struct tally formula = tally_by_formula(plan->tallies, arc_loop(function, a));
        struct tally accumulator = tally_by_accumulator(plan->tallies, a);
        adopt_if_cheaper(plan, formula.arc == a && formula.cost <= accumulator.cost ? formula
                                                                                    : accumulator);
    }
}

static void count_in_memory(struct plan *plan, uint32_t a)
{
    plan->chord[a] &= !plan->done[a];
    if (plan->chord[a])
        new_counter(plan, a, 1);
}

/* In the order of the code, so that probes which share a base also share a pool of constants. */
static void number_counters(struct plan *plan)
{
    const struct function *function = plan->function;
    uint32_t e = 0;
    for (uint32_t b = 0; b < function->block_count; b++) {
        while (e < function->blocks[b].first_edge)
            count_in_memory(plan, function->block_count + e++);
        count_in_memory(plan, b);
    }
    while (e < function->edge_count)
        count_in_memory(plan, function->block_count + e++);
}

/* A function that is not running must have its exact entry count, so it cannot take that from a
 * call whose count lags in a loop. Callers are planned first, to find out. */
static bool callers_keep_up(const struct function *function)
{
    for (uint32_t i = 0; i < function->callers->len; i++) {
        const struct call *call = &g_array_index(function->callers, struct call, i);
        plan_counts(call->caller);
        if (call->caller->lagging[call_arc(call->caller, call->instruction)])
            return false;
    }
    return true;
}

/* Where a loop mostly makes such calls, counting it in memory costs less than counting them. */
static void keep_calling_loops_current(struct function *function)
{
    g_autofree double *calls = g_new0(double, function->loop_count + 1);
    FOR_EACH_INSTRUCTION (at, function) {
        const struct block *block = &function->blocks[at->block];
        for (struct loop *loop = block->loop; loop && at->callee && at->callee->counted_by_callers;
             loop = loop->parent) {
            calls[loop - function->loops] += block->weight;
            loop->closed &=
                calls[loop - function->loops] < 0.7 * function->blocks[loop->header].weight;
        }
    }
}

void plan_counts(struct function *function)
{
    if (function->arcs)
        return;
    function->counted_by_callers = function->counted_by_callers && callers_keep_up(function);
    keep_calling_loops_current(function);
    make_arcs(function);
    function->counter_label = unit_labels(function->unit, function->arc_count);
    g_autofree double *cost = g_new(double, function->arc_count);
    g_autofree uint32_t *depth = g_new(uint32_t, function->arc_count);
    g_autofree bool *chord = g_new0(bool, function->arc_count);
    g_autofree bool *done = g_new0(bool, function->arc_count);
    struct plan plan = {function, tallies_new(function), cost, depth, chord, done};
    price_arcs(&plan);
    choose_chords(&plan);
    take_free_arcs(&plan);
    take_tallies(&plan);
    number_counters(&plan);
    place_probes(function, plan.tallies, PROBE_COUNT, chord);
    struct meta_function graph = {.block_count = function->block_count,
                                  .arc_count = function->arc_count,
                                  .arcs = function->arcs};
    function->lagging = solve_lagging(&graph);
    g_ptr_array_add(function->unit->memory, function->lagging);
}
