/* Adding to a counter in memory, safely against interrupts and wraps, in each of its forms. */
#ifndef BAREPROF_INSTRUMENT_THUMB_UPDATE_H
#define BAREPROF_INSTRUMENT_THUMB_UPDATE_H

#include "instrument/thumb/scratch.h"
#include "instrument/thumb/stub.h"

/* From the least flash to the fewest instructions. */
enum tier {
    TIER_INDEX,   /* a call, and the counter's index after it */
    TIER_ROW,     /* a call with a base that neighbours share */
    TIER_ADDRESS, /* a call with the counter's address */
    TIER_INLINE,
    TIER_COUNT,
};

static inline const struct target *target_of(const struct code *code)
{
    return &code->function->unit->target;
}

/* The registers that most instructions can name. */
static inline regs_t usable(const struct code *code)
{
    return target_of(code)->thumb2 ? GENERAL : LOW_REGISTERS;
}

/* Code in RAM may run while flash cannot be read, so its usual path calls no stub. */
bool runs_from_ram(const struct function *function);

void emit_counter_address(struct code *code, int reg, uint32_t counter, int offset);

/* In these, `amount` is a register, or NO_REGISTER for one. */
void emit_increase(struct code *code, int value, int amount, bool flags);
/* Sets code->failed if the tier cannot do it there. */
void emit_update(struct code *code, struct site site, enum tier tier, uint32_t counter, int amount);
/* The smallest call, off the usual path. `update` is the label of the exclusive update whose rare
 * path this is, or 0. */
void emit_rare_call(struct code *code, struct site site, enum stub_job job, uint32_t counter,
                    int amount, uint32_t update);

#endif
