/* Cover mode. An arc that ran implies what must have come before it, wherever the frame has stopped
 * since. Of what comes after, a probe shows only the very next instruction. */
#include "instrument/place.h"

enum { BRIEF_INSTRUCTIONS = 2000 };

/* The arcs as nodes, with arc_count as the root. */
static struct digraph *graph_of_arcs(const struct function *function)
{
    uint32_t blocks = function->block_count, root = function->arc_count, count = 0;
    g_autofree struct link *links = g_new(struct link, 2 * (size_t)function->edge_count);
    for (uint32_t e = 0; e < function->edge_count; e++) {
        const struct edge *edge = &function->edges[e];
        uint32_t from = edge->from != NONE ? edge->from
                        : edge->to != NONE ? root
                                           : function->instructions[edge->call].block;
        links[count++] = (struct link){from, blocks + e};
        if (edge->to != NONE)
            links[count++] = (struct link){blocks + e, edge->to};
    }
    return digraph_new(root + 1, links, count, root);
}

/* An arc goes without a probe if it dominates all that can follow it. */
static bool needs_probe(const struct function *function, const struct digraph *graph, uint32_t a)
{
    const struct adjacency *next = &graph->successors;
    if (function->arcs[a].fake || graph->rank[a] == NONE)
        return false;
    for (uint32_t i = next->first[a]; i < next->first[a + 1]; i++)
        if (function->arcs[next->nodes[i]].fake || graph->dominator[next->nodes[i]] != a)
            return true;
    return next->first[a] == next->first[a + 1];
}

/* Whether a run of it is as brief as a stretch of straight code, so that a frame which has stopped
 * in it hides no more. */
static bool is_brief(const struct function *function, const struct loop *loop)
{
    uint64_t length = 0;
    for (uint32_t i = 0; i < loop->blocks->len; i++) {
        const struct block *block = &function->blocks[index_at(loop->blocks, i)];
        if (block->loop != loop || loop->irreducible)
            return false;
        for (uint32_t n = block->first; n < block->end; n++, length++)
            if (function->instructions[n].flow == FLOW_CALL)
                return false;
    }
    return length * loop->trips <= BRIEF_INSTRUCTIONS;
}

/* Leaving a loop of constant trips implies having gone round it. */
static void infer_back_edge(struct function *function, const struct loop *loop, bool *probed)
{
    const struct block *header = &function->blocks[loop->header];
    if (loop->trips < 2 || !loop->closed || header->entry_count != loop->entries->len + 1 ||
        !is_brief(function, loop))
        return;
    uint32_t exit = function->block_count + index_at(loop->exits, 0);
    for (uint32_t i = 0; i < header->entry_count; i++) {
        uint32_t e = header->entries[i], back = function->block_count + e;
        if (loop_contains(function, loop, function->edges[e].from)) {
            function->arcs[exit].implies = back;
            probed[back] = false;
        }
    }
}

/* The ways into a join have probes anyway, bar a loop's entry, and each shows the join too. If that
 * is a lone return, it shows the way out as well. */
static void infer_join(struct function *function, uint32_t b, bool *probed)
{
    const struct block *block = &function->blocks[b];
    uint32_t out = function->block_count + block->first_edge;
    bool returns = block->end - block->first == 1 && block->end_edge - block->first_edge == 1 &&
                   block_last(function, b)->flow == FLOW_RETURN && probed[out];
    if (block->entry_count < 2 || !(probed[b] || returns))
        return;
    for (uint32_t i = 0; i < block->entry_count; i++)
        if (function->edges[block->entries[i]].route == ROUTE_NONE)
            return;
    for (uint32_t i = 0; i < block->entry_count; i++) {
        uint32_t from = function->edges[block->entries[i]].from;
        probed[function->block_count + block->entries[i]] =
            from == NONE || function->graph->rank[from] != NONE;
    }
    probed[b] = false;
    if (returns) {
        probed[out] = false;
        function->arcs[out].implies = function->arcs[b].implies;
        function->arcs[b].implies = out;
    }
}

void plan_coverage(struct function *function)
{
    make_arcs(function);
    function->counter_label = unit_labels(function->unit, function->arc_count);
    g_autoptr(digraph_t) graph = graph_of_arcs(function);
    g_autofree bool *probed = g_new(bool, function->arc_count);
    for (uint32_t a = 0; a < function->arc_count; a++) {
        struct meta_arc *arc = &function->arcs[a];
        arc->implies = graph->dominator[a] < function->arc_count ? graph->dominator[a] : NONE;
        probed[a] = needs_probe(function, graph, a);
    }
    for (uint32_t l = 0; l < function->loop_count; l++)
        infer_back_edge(function, &function->loops[l], probed);
    for (uint32_t b = 0; b < function->block_count; b++)
        infer_join(function, b, probed);
    for (uint32_t a = 0; a < function->arc_count; a++) {
        struct meta_arc *arc = &function->arcs[a];
        if (probed[a]) {
            arc->source = ARC_COUNTER;
            arc->operand = function->counter_count++;
            arc->factor = 1;
        }
    }
    place_probes(function, tallies_new(function), PROBE_MARK, probed);
}
