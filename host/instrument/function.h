/* A file's functions as control-flow graphs, and the passes that build and instrument them. */
#ifndef BAREPROF_INSTRUMENT_FUNCTION_H
#define BAREPROF_INSTRUMENT_FUNCTION_H

#include "instrument/source.h"
#include "instrument/thumb/thumb.h"

struct code;

/* Where an edge's added code goes. */
enum route {
    ROUTE_NONE,    /* nowhere: the edge cannot carry code */
    ROUTE_SOURCE,  /* at the end of its block, on the only way out or the way that falls through */
    ROUTE_TARGET,  /* at the start of a block with no other way in */
    ROUTE_LANDING, /* just before its target, which what falls in jumps over */
    ROUTE_DETOUR,  /* beside the branch, with a jump onwards */
};

/* Block b is arc b and edge e is arc block_count + e. Edge 0 is the entry. NONE as a block is the
 * world outside; an edge from there to there counts a conditional call. */
struct edge {
    uint32_t from, to;
    enum edge_kind kind;
    bool fake;
    uint32_t call; /* the conditional call's instruction */
    enum route route;
    double weight;
    struct code *code;
};

struct block {
    uint32_t first, end;            /* instructions */
    uint32_t first_edge, end_edge;  /* those that leave it */
    uint32_t *entries, entry_count; /* those that enter it */
    bool hidden_entry;              /* reached by an indirect jump or by the unwinder */
    struct loop *loop;              /* the innermost around it */
    double weight;                  /* expected executions */
    double doubt;                   /* scales that, to choose a probe's form */
    uint32_t label;
};

/* (plus - minus + addend) / step, where an absent register reads 0. */
struct amount {
    int plus, minus;
    uint32_t addend, step;
};

/* An arc whose count, for one run of a loop, follows from the loop's own registers. */
struct formula {
    uint32_t arc; /* NONE if there is none */
    struct amount amount;
};

struct loop {
    uint32_t header, depth;
    struct loop *parent;
    GArray *blocks;          /* with those of inner loops, in reverse postorder */
    GArray *entries, *exits; /* edges */
    regs_t writes;
    bool closed;      /* it is entered and left only by edges that can carry code */
    bool irreducible; /* it holds a cycle that is not a loop */
    bool bounded;     /* it ends within 2^32 passes, */
    bool walks;       /* and within fewer if each pass steps through memory */
    bool progresses;  /* whether it ends depends on what it computes: it does not poll */
    uint32_t trips;   /* if constant; otherwise 0 */
    uint32_t stay;    /* the edge by which its only exit test goes round again */

    struct formula ahead;   /* holds on entry */
    struct formula behind;  /* holds at each exit, */
    uint32_t *exit_addends; /* with that exit's addend; */
    bool copies_start;      /* its absent register stands for a copy of the other, made on entry */

    regs_t held;    /* registers that added code relies on throughout it, */
    regs_t saved;   /* and those of them whose own values wait on the stack */
    regs_t base;    /* the one, if any, that holds the address of the counters */
    uint32_t stack; /* bytes that it pushes */
};

struct call {
    struct function *caller;
    struct instruction *instruction;
};

struct function {
    struct unit *unit;
    const struct span *span;
    const char *name;
    const char *skipped; /* why it is left alone */

    struct instruction *instructions;
    struct block *blocks;
    struct edge *edges;
    struct loop *loops; /* outer before inner */
    uint32_t instruction_count, block_count, edge_count, loop_count;
    struct digraph *graph; /* of blocks, with block_count as the root */
    GArray *dropped;       /* lines of literal pools, which the layout places anew */

    bool returns; /* every call of it comes back, with no dump or reset on the way */
    bool never_returns;
    bool only_called; /* by direct calls in this file's instrumented functions */

    regs_t writes;       /* at least these, with its callees */
    bool unconventional; /* any register may pass in or out of it */
    GArray *callers;     /* of struct call */
    regs_t pinned;       /* live throughout, such as a frame pointer that the unwinder reads */
    regs_t ignores;      /* argument registers that nothing reads after a call of it */
    regs_t needed;       /* what callers in this file have live after calling it */

    struct meta_arc *arcs;
    uint32_t arc_count, counter_count;
    uint32_t label;               /* of its start; the next two are of its end and its group */
    uint32_t counter_label;       /* counter k has the label counter_label + k */
    GArray *patches;              /* of struct meta_patch */
    GArray *sites;                /* of struct meta_site, or NULL */
    bool returns_in_sight;        /* in a trace: it makes no tail call out of traced code */
    struct function *group;       /* the leader of those whose counters are read together */
    struct function *next_member; /* of the group */
    bool counted_by_callers;
    bool *lagging; /* by arc */
};

struct unit {
    struct source *source;
    const struct instrument_options *options;
    struct target target;
    struct function *functions;
    uint32_t function_count, block_count;
    uint32_t labels;   /* how many `.LbpN` are taken */
    GHashTable *stubs; /* name to text, for those that probes call */
    GHashTable *literals;
    GPtrArray *memory, *arrays;
};

/* Memory that lasts as long as the unit. */
void *unit_allocate(struct unit *unit, size_t count, size_t size);
#define UNIT_NEW(unit, type, count) ((type *)unit_allocate(unit, count, sizeof(type)))
GArray *unit_array(struct unit *unit, size_t element_size);
const char *unit_printf(struct unit *unit, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Takes `count` label numbers and returns the first. */
uint32_t unit_labels(struct unit *unit, uint32_t count);

struct unit *unit_new(struct source *source, const struct instrument_options *options);
void unit_free(struct unit *unit);
typedef struct unit unit_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(unit_t, unit_free)

/* Records why the function is left alone, and returns false. */
bool function_skip(struct function *function, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define FOR_EACH_FUNCTION(function, unit)                                                          \
    for (struct function *function = (unit)->functions;                                            \
         function < (unit)->functions + (unit)->function_count; function++)                        \
        if (!function->skipped)

#define FOR_EACH_INSTRUCTION(at, function)                                                         \
    for (struct instruction *at = (function)->instructions;                                        \
         at < (function)->instructions + (function)->instruction_count; at++)

static inline uint32_t index_at(const GArray *array, uint32_t i)
{
    return g_array_index(array, uint32_t, i);
}

static inline struct instruction *block_last(const struct function *function, uint32_t block)
{
    return &function->instructions[function->blocks[block].end - 1];
}

/* Whether meta_function.calls has it. */
static inline bool is_listed_call(const struct instruction *at)
{
    return is_call(at) || (at->flow == FLOW_JUMP && at->taken != NONE);
}

/* The arc whose count is a call's. */
static inline uint32_t call_arc(const struct function *function, const struct instruction *call)
{
    return call->taken == NONE ? call->block : function->block_count + call->taken;
}

static inline double arc_weight(const struct function *function, uint32_t arc)
{
    return arc < function->block_count ? function->blocks[arc].weight
                                       : function->edges[arc - function->block_count].weight;
}

static inline double loop_doubt(const struct function *function, const struct loop *loop)
{
    return function->blocks[loop->header].doubt;
}

bool loop_contains(const struct function *function, const struct loop *loop, uint32_t block);
/* The innermost loop that holds the whole arc. */
struct loop *arc_loop(const struct function *function, uint32_t arc);

/* Whether a symbol is one of the compilers' routines for arithmetic. */
bool is_arithmetic_helper(const char *name);

/* The passes, in order. Those that return false have skipped the function. */
void choose_functions(struct unit *unit);
bool lift(struct function *function);
void link_calls(struct unit *unit);
void build_blocks(struct function *function);
void analyse_calls(struct unit *unit);
void find_loops(struct function *function);
void find_live_registers(struct unit *unit);
void find_exclusive_regions(struct unit *unit);
void analyse_loops(struct function *function);
void estimate_weights(struct unit *unit);
void route_edges(struct function *function);
void group_functions(struct unit *unit);
void plan_counts(struct function *function);
void plan_coverage(struct function *function);
void plan_entry(struct function *function);
void plan_trace(struct function *function);
void plan_time(struct function *function);
bool weave(struct function *function, GString *out);
void record(struct function *function, GString *out);

/* By edge: the chance that its block is left that way. To be freed. */
double *edge_probabilities(const struct function *function);
double expected_trips(const struct loop *loop);

/* A hash of the function's plain code and graph. */
uint32_t function_shape(const struct function *function);

#endif
