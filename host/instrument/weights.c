/* How often each block and edge is expected to run, from the shape of the code alone. A wrong
 * guess costs speed or flash, never a count. */
#include "instrument/function.h"

#include <math.h>

/* The flash that it is worth to save one instruction at the start of an ordinary function.
 * Thumb-1 parts have less of it. */
static const double BYTES_PER_INSTRUCTION = 3.1, THUMB1_BYTES_PER_INSTRUCTION = 2.1;
/* In choosing which arcs to count, speed matters this many times more. */
static const double TREE_EMPHASIS = 3;
/* How much hotter than that other code tends to be. These come from a Poisson regression;
 * docs/overhead.md says on what. */
static const double CALLED_IN_LOOP = 1.75, LEAF = 1.67, POINTED_AT = 1.7, UNLIKELY = 0.01;
static const double IN_LOOP = 2.5, INNERMOST = 1.57, CALLING = 0.56;
/* Exponents: of a function's call sites, of its file's blocks against a usual number, and of the
 * chance that a pass of a loop or function runs a block. */
static const double CALL_SITES = 0.63, FILE_SIZE = -0.3, USUAL_BLOCKS = 200, CHANCE = 0.45;
/* With a guide, saving 1% of the run is worth this many percent of the code. */
static const double GUIDE_EMPHASIS = 20, GUESS_KEPT = 0.2, MOST_GUESS_KEPT = 2;

/* Pushes flow through blocks in reverse postorder; a loop's header multiplies what enters. */
static void spread(struct function *function, const uint32_t *order, uint32_t count,
                   const double *probability, const double *passes)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t b = order[i];
        struct block *block = &function->blocks[b];
        block->weight = 0;
        for (uint32_t n = 0; n < block->entry_count; n++) {
            const struct edge *edge = &function->edges[block->entries[n]];
            if (edge->from == NONE || function->graph->rank[edge->from] < function->graph->rank[b])
                block->weight += edge->weight;
        }
        if (passes[b] < 0)
            block->weight = 1;
        else if (passes[b] > 0)
            block->weight = MIN(block->weight * passes[b], 1e12);
        for (uint32_t e = block->first_edge; e < block->end_edge; e++)
            function->edges[e].weight = block->weight * probability[e];
    }
}

/* Wu and Larus: inner loops first, each for the chance that a pass is followed by another. */
static void estimate_function(struct function *function)
{
    g_autofree double *probability = edge_probabilities(function);
    g_autofree double *passes = g_new0(double, function->block_count);
    for (uint32_t l = function->loop_count; l-- > 0;) {
        const struct loop *loop = &function->loops[l];
        const struct block *header = &function->blocks[loop->header];
        passes[loop->header] = -1;
        spread(function, &g_array_index(loop->blocks, uint32_t, 0), loop->blocks->len, probability,
               passes);
        double again = 0;
        for (uint32_t n = 0; n < header->entry_count; n++)
            if (loop_contains(function, loop, function->edges[header->entries[n]].from))
                again += function->edges[header->entries[n]].weight;
        passes[loop->header] =
            1 / MAX(1 - again, 1 / (expected_trips(loop) * (loop->trips ? 1 : 2)));
    }
    bool threaded = false;
    FOR_EACH_INSTRUCTION (at, function)
        threaded |= at->flow == FLOW_JUMP;
    for (uint32_t e = 0; e < function->edge_count && function->edges[e].from == NONE; e++)
        function->edges[e].weight = e == 0 || threaded ? 1 : 0.001;
    spread(function, function->graph->order + 1, function->graph->reached - 1, probability, passes);
}

static bool has_call(const struct function *function, uint32_t b)
{
    for (uint32_t n = function->blocks[b].first; n < function->blocks[b].end; n++) {
        const struct instruction *at = &function->instructions[n];
        if (is_call(at) && !(at->symbol && g_str_has_prefix(at->symbol, "__aeabi_")))
            return true;
    }
    return false;
}

static double function_heat(const struct function *function)
{
    const struct symbol *symbol = function->span->symbol;
    bool looped = false, leaf = true;
    for (uint32_t i = 0; i < function->callers->len; i++) {
        const struct call *call = &g_array_index(function->callers, struct call, i);
        looped |= call->caller->blocks[call->instruction->block].loop != NULL;
    }
    for (uint32_t b = 0; b < function->block_count; b++)
        leaf &= !has_call(function, b);
    if (g_str_has_prefix(function->span->section, ".text.unlikely"))
        return UNLIKELY;
    return pow(1 + function->callers->len, CALL_SITES) * (looped ? CALLED_IN_LOOP : 1) *
           (leaf ? LEAF : 1) * (symbol->references > symbol->understood ? POINTED_AT : 1);
}

/* Another input may take paths that the guide's run did not, so some of the guess stays. */
static void follow_guide(struct function *function)
{
    const struct guide *guide = function->unit->options->guide;
    g_autofree double *measured = g_new(double, function->edge_count);
    if (!guide || !guide_weights(guide, function->name, function_shape(function), measured,
                                 function->edge_count))
        return;
    for (uint32_t e = 0; e < function->edge_count; e++)
        function->edges[e].weight = MIN(function->edges[e].weight * GUESS_KEPT, MOST_GUESS_KEPT) +
                                    measured[e] * GUIDE_EMPHASIS;
    for (struct block *block = function->blocks; block < function->blocks + function->block_count;
         block++) {
        double in = 0, out = 0;
        for (uint32_t i = 0; i < block->entry_count; i++)
            in += function->edges[block->entries[i]].weight;
        for (uint32_t e = block->first_edge; e < block->end_edge; e++)
            out += function->edges[e].weight;
        block->weight = MAX(in, out);
        block->doubt = 1;
    }
}

/* A product of many guesses says little, so a block's heat depends only on its own loop or
 * function. Heat chooses the form of a probe. The tree, which compares neighbours, does better with
 * the guesses as they are. */
static void doubt(struct function *function)
{
    g_autofree bool *nests = g_new0(bool, function->loop_count + 1);
    for (uint32_t l = 0; l < function->loop_count; l++)
        if (function->loops[l].parent)
            nests[function->loops[l].parent - function->loops] = true;
    for (uint32_t b = 0; b < function->block_count; b++) {
        struct block *block = &function->blocks[b];
        const struct loop *loop = block->loop;
        double pass = loop ? function->blocks[loop->header].weight : 1;
        if (block->weight <= 0 || pass <= 0)
            continue;
        double heat = pow(block->weight / pass, CHANCE) * (has_call(function, b) ? CALLING : 1);
        if (loop)
            heat *= IN_LOOP * (nests[loop - function->loops] ? 1 : INNERMOST);
        block->doubt = heat / block->weight / TREE_EMPHASIS;
    }
}

void estimate_weights(struct unit *unit)
{
    double rate = (unit->target.thumb2 ? BYTES_PER_INSTRUCTION : THUMB1_BYTES_PER_INSTRUCTION) *
                  pow(MAX(unit->block_count / USUAL_BLOCKS, 0.25), FILE_SIZE);
    FOR_EACH_FUNCTION (function, unit) {
        double scale = rate * TREE_EMPHASIS * function_heat(function);
        estimate_function(function);
        doubt(function);
        for (uint32_t b = 0; b < function->block_count; b++)
            function->blocks[b].weight *= scale;
        for (uint32_t e = 0; e < function->edge_count; e++) {
            struct edge *edge = &function->edges[e];
            bool call = edge->from == NONE && edge->to == NONE;
            edge->weight =
                call ? function->blocks[function->instructions[edge->call].block].weight / 2
                     : edge->weight * scale;
        }
        follow_guide(function);
    }
}
