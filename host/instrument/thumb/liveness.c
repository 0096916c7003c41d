/* Which registers and flags hold a value that the program still needs. */
#include "instrument/function.h"

#define RESULT (REG(0) | REG(1))
#define UPPER_ARGUMENTS (REG(2) | REG(3))

/* GCC numbers a nested function, which takes its parent's frame in ip. */
static bool is_nested(const char *name)
{
    const char *dot = name ? strchr(name, '.') : NULL;
    return dot && g_ascii_isdigit(dot[1]);
}

/* A value put in ip and not read before a call can only be meant for the callee. */
static bool passes_chain(const struct function *function, const struct instruction *call)
{
    const struct instruction *first = &function->instructions[function->blocks[call->block].first];
    for (const struct instruction *at = call; at-- > first && !is_call(at);)
        if ((at->writes | at->uses) & REG(IP))
            return at->writes & REG(IP);
    return is_nested(call->symbol);
}

/* A caller may keep values in registers that it knows its callee to leave alone. */
static regs_t call_kills(const struct instruction *call)
{
    if (call->unconventional)
        return REG(LR);
    return REG(LR) | REG(IP) | FLAGS |
           (call->callee ? call->callee->writes & ARGUMENTS : ARGUMENTS);
}

static regs_t define(const struct function *function, const struct instruction *at, regs_t defined)
{
    if (at->flow != FLOW_CALL)
        return defined | at->writes;
    if (function->unit->target.wide_results || at->unconventional ||
        (at->symbol && strstr(at->symbol, "ldivmod")))
        return EVERYTHING;
    return at->condition == COND_ALWAYS ? defined & ~call_kills(at) : defined;
}

/* A call may read r2 and r3, but not where they can only hold what an earlier call left. */
static void find_arguments(struct function *function)
{
    const struct digraph *graph = function->graph;
    g_autofree regs_t *defined = g_new0(regs_t, function->block_count);
    for (uint32_t b = 0; b < function->block_count; b++)
        if (b == 0 || function->blocks[b].hidden_entry || graph->rank[b] == NONE)
            defined[b] = UPPER_ARGUMENTS;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 1; i < graph->reached; i++) {
            const struct block *block = &function->blocks[graph->order[i]];
            regs_t state = defined[graph->order[i]];
            for (uint32_t n = block->first; n < block->end; n++) {
                function->instructions[n].arguments = RESULT | state;
                state = define(function, &function->instructions[n], state) & UPPER_ARGUMENTS;
            }
            for (uint32_t e = block->first_edge; e < block->end_edge; e++) {
                uint32_t to = function->edges[e].to;
                if (to != NONE && state & ~defined[to]) {
                    defined[to] |= state;
                    changed = true;
                }
            }
        }
    }
    FOR_EACH_INSTRUCTION (at, function) {
        if (at->unconventional || function->unconventional || graph->rank[at->block] == NONE)
            at->arguments = at->flow == FLOW_CALL ? EVERYTHING & ~REG(LR) : EVERYTHING;
        else if ((is_call(at) || at->flow == FLOW_JUMP) && passes_chain(function, at))
            at->arguments |= REG(IP);
    }
}

/* What a call reads. A callee of this file may be known not to need all that could be passed. */
static regs_t call_reads(const struct instruction *call)
{
    return call->arguments & ~(call->binds && !call->unconventional ? call->callee->ignores : 0);
}

struct context {
    regs_t at_exit, always;
    regs_t hidden; /* live where an indirect jump or the unwinder may enter */
};

static regs_t live_before(const struct instruction *at, regs_t live, const struct context *context)
{
    bool certain = at->condition == COND_ALWAYS;
    regs_t leaving = context->at_exit;
    switch (at->flow) {
    case FLOW_CALL:
        live = (certain ? live & ~call_kills(at) : live) | call_reads(at) |
               (at->returns ? 0 : context->hidden & CALLEE_SAVED);
        break;
    case FLOW_JUMP: live |= context->hidden; /* fall through */
    case FLOW_TAIL: live |= (leaving & ~call_kills(at)) | call_reads(at) | REG(LR); break;
    case FLOW_RETURN: live |= leaving & ~at->kills; break;
    default: live &= ~at->kills; break;
    }
    return live | at->uses | context->always;
}

static regs_t live_after(const struct function *function, const struct block *block)
{
    regs_t live = 0;
    for (uint32_t e = block->first_edge; e < block->end_edge; e++) {
        const struct edge *edge = &function->edges[e];
        if (edge->to != NONE)
            live |= function->instructions[function->blocks[edge->to].first].live;
        else if (edge->fake && block->end_edge - block->first_edge == 1)
            live |= CALLEE_SAVED;
    }
    return live;
}

static void solve_function(struct function *function, regs_t at_exit)
{
    const struct target *target = &function->unit->target;
    const struct digraph *graph = function->graph;
    struct context context = {
        .at_exit = function->unconventional ? EVERYTHING & ~REG(LR) : at_exit | CALLEE_SAVED,
        .always = target->reserved | function->pinned | REG(SP) |
                  (CALLEE_SAVED & ~(function->writes & target->borrowable)),
    };
    FOR_EACH_INSTRUCTION (at, function)
        at->live = graph->rank[at->block] == NONE ? EVERYTHING : 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = graph->reached; i-- > 1;) {
            const struct block *block = &function->blocks[graph->order[i]];
            regs_t live = live_after(function, block),
                   old = function->instructions[block->first].live;
            for (uint32_t n = block->end; n-- > block->first;) {
                struct instruction *at = &function->instructions[n];
                if (at->callee)
                    at->callee->needed |=
                        (at->flow == FLOW_TAIL ? context.at_exit : live) & ARGUMENTS;
                at->live = live = live_before(at, live, &context);
            }
            changed |= live != old;
            context.hidden |= block->hidden_entry ? live : 0;
        }
    }
    function->ignores = ARGUMENTS & ~function->instructions[0].live;
}

static regs_t conventional_result(const struct function *function)
{
    bool wide = function->unit->target.wide_results || g_str_has_prefix(function->name, "__aeabi_");
    return wide ? ARGUMENTS : RESULT;
}

/* The first round takes each function to keep whatever it does not write, and so learns safely
 * what its callers need. The second keeps only that. */
void find_live_registers(struct unit *unit)
{
    bool all_seen = true;
    for (uint32_t f = 0; f < unit->function_count; f++)
        all_seen &= !unit->functions[f].skipped;
    FOR_EACH_FUNCTION (function, unit) {
        find_arguments(function);
        solve_function(function, conventional_result(function) | (ARGUMENTS & ~function->writes));
    }
    FOR_EACH_FUNCTION (function, unit) {
        regs_t at_exit = function->needed;
        if (!function->only_called)
            at_exit |=
                conventional_result(function) | (all_seen ? 0 : ARGUMENTS & ~function->writes);
        solve_function(function, at_exit);
    }
}
