#include "instrument/thumb/probe.h"

#include "instrument/thumb/update.h"

#include <math.h>

enum { MOST_STACK = 16 };

/* sum = plus - minus, where one may be absent. Returns the register that then holds it. */
static int emit_difference(struct code *code, int sum, int plus, int minus)
{
    regs_t awkward = (REG(plus) | REG(minus)) & ~usable(code);
    if (minus == NO_REGISTER && !awkward)
        return plus;
    if (awkward) {
        emit(code, 2, "mov %s, %s", R(sum), R(minus == NO_REGISTER ? plus : minus));
        if (minus != NO_REGISTER)
            emit(code, 2, "negs %s, %s", R(sum), R(sum));
        if (minus != NO_REGISTER && plus != NO_REGISTER)
            emit(code, 2, "add %s, %s", R(sum), R(plus));
    } else if (plus == NO_REGISTER) {
        emit(code, width(MAX(sum, minus)), "rsbs %s, %s, #0", R(sum), R(minus));
    } else {
        emit(code, width(MAX(sum, MAX(plus, minus))), "subs %s, %s, %s", R(sum), R(plus), R(minus));
    }
    return sum;
}

static int emit_addend(struct code *code, int sum, int from, uint32_t addend)
{
    const char *mnemonic = (int32_t)addend < 0 ? "sub" : "add";
    uint32_t size = (int32_t)addend < 0 ? -addend : addend;
    if (size == 0)
        return from;
    if (MAX(sum, from) < 8 && size < 8) {
        emit(code, 2, "%ss %s, %s, #%u", mnemonic, R(sum), R(from), size);
    } else if (target_of(code)->thumb2 && (sum != from || sum >= 8 || size > 255)) {
        emit(code, 4, "%sw %s, %s, #%u", mnemonic, R(sum), R(from), size);
        code->failed |= size > 4095;
    } else {
        if (sum != from)
            emit(code, 2, "mov %s, %s", R(sum), R(from));
        emit(code, 2, "%ss %s, #%u", mnemonic, R(sum), size);
        code->failed |= size > 255;
    }
    return sum;
}

static void emit_add(struct code *code, struct site site, enum tier tier, const struct probe *probe)
{
    struct amount amount = probe->amount;
    uint32_t shift = amount.step & (amount.step - 1) ? 0 : (uint32_t)__builtin_ctz(amount.step);
    regs_t fit = usable(code) & ~(REG(IP) | REG(LR));
    if (amount.minus == NO_REGISTER && !amount.addend && !shift &&
        REG(amount.plus) & usable(code)) {
        emit_update(code, site, tier, probe->counter, amount.plus);
        return;
    }
    /* Thumb-1 reads a high `minus` first, so the sum must not overwrite `plus`. */
    bool staged = (REG(amount.plus) | REG(amount.minus)) & ~usable(code);
    struct scratch scratch = scratch_begin(code, site, staged ? REG(amount.plus) : 0, FLAGS);
    int sum = scratch_take(&scratch, tier == TIER_INLINE ? fit : usable(code));
    /* A holder of the flags must not be an operand. */
    scratch.kept |= REG(amount.plus) | REG(amount.minus);
    scratch_enter(&scratch);
    int value = sum;
    if (amount.plus == NO_REGISTER && target_of(code)->thumb2 && amount.addend <= 255)
        emit(code, 4, "rsb %s, %s, #%u", R(sum), R(amount.minus), amount.addend);
    else
        value = emit_addend(code, sum, emit_difference(code, sum, amount.plus, amount.minus),
                            amount.addend);
    if (shift)
        emit(code, width(MAX(sum, value)), "lsrs %s, %s, #%u", R(sum), R(value), shift);
    emit_update(code, scratch_site(&scratch), tier, probe->counter, sum);
    scratch_leave(&scratch);
}

/* A function's bytes start at an even address, so the address before them is never zero in its
 * low byte, and serves as the value too. */
static void emit_mark(struct code *code, struct site site, uint32_t byte)
{
    bool chain = address_needs_flags(target_of(code));
    struct scratch scratch = scratch_begin(code, site, 0, chain ? FLAGS : 0);
    int base = scratch_take(&scratch, usable(code));
    int value = chain ? scratch_take(&scratch, LOW_REGISTERS) : base;
    uint32_t first = chain ? byte : (byte + 1) & ~31u;
    scratch_enter(&scratch);
    emit_counter_address(code, base, chain ? byte : 0, chain ? 0 : (int)first - 1);
    if (chain)
        emit(code, 2, "movs %s, #1", R(value));
    emit(code, width(base), "strb %s, [%s, #%u]", R(value), R(base), byte + !chain - first);
    scratch_leave(&scratch);
}

static void emit_based_mark(struct code *code, int base, uint32_t byte)
{
    bool narrow = base < 8 && byte < 31;
    code->failed |= !narrow && (!target_of(code)->thumb2 || byte >= 4095);
    emit(code, narrow ? 2 : 4, "strb %s, [%s, #%u]", R(base), R(base), byte + 1);
}

static void emit_constant(struct code *code, int reg, uint32_t value, bool flags)
{
    if (flags && reg < 8)
        emit(code, 2, "movs %s, #%u", R(reg), value);
    else
        emit(code, 4, "mov %s, #%u", R(reg), value);
}

/* Thumb-1 reaches a high accumulator only through a low register. */
static void emit_accumulate(struct code *code, struct site site, const struct probe *probe)
{
    bool stepping = probe->kind == PROBE_STEP, direct = REG(probe->reg) & usable(code);
    bool flags =
        !target_of(code)->thumb2 || !(site.live & FLAGS) || (stepping && probe->counts_down);
    struct scratch scratch = scratch_begin(code, site, REG(probe->reg), flags ? FLAGS : 0);
    int reg = direct ? probe->reg : scratch_take(&scratch, LOW_REGISTERS);
    uint32_t done = code_new_label(code);
    scratch_enter(&scratch);
    if (stepping && !probe->counts_down && direct) {
        emit_increase(code, reg, NO_REGISTER, flags);
    } else if (stepping && !probe->counts_down) {
        emit_constant(code, reg, 1, flags);
        emit(code, 2, "add %s, %s", R(probe->reg), R(reg));
    } else {
        if (stepping && !direct)
            emit(code, 2, "mov %s, %s", R(reg), R(probe->reg));
        if (stepping)
            emit(code, width(reg), "subs %s, #1", R(reg));
        if (stepping && !direct)
            emit(code, 2, "mov %s, %s", R(probe->reg), R(reg));
        if (stepping)
            emit(code, 2, "bne .Lbp%u", done);
        code->rare = stepping;
        emit_constant(code, reg, probe->counts_down ? COUNTDOWN : 0, flags);
        if (!direct)
            emit(code, 2, "mov %s, %s", R(probe->reg), R(reg));
        struct site inner = scratch_site(&scratch);
        inner.live |= REG(probe->reg);
        if (stepping)
            emit_rare_call(code, inner, STUB_ADD, probe->counter, reg, 0);
        code->failed |= stepping && runs_from_ram(code->function);
        code->rare = false;
        emit_label(code, done);
    }
    scratch_leave(&scratch);
}

static void emit_probe(struct code *code, const struct probe *probe, struct site site,
                       enum tier tier)
{
    code->purpose = probe->kind == PROBE_ADD    ? FOR_FLUSH
                    : probe->kind >= PROBE_BASE ? FOR_LOOP
                                                : FOR_UPDATE;
    switch (probe->kind) {
    case PROBE_COUNT:
        site.base = probe->base;
        emit_update(code, site, tier, probe->counter, NO_REGISTER);
        break;
    case PROBE_ADD: emit_add(code, site, tier, probe); break;
    case PROBE_MARK:
        if (probe->base)
            emit_based_mark(code, __builtin_ctz(probe->base), probe->counter);
        else
            emit_mark(code, site, probe->counter);
        break;

    case PROBE_BASE:
        code->failed |= address_needs_flags(target_of(code)) || !(REG(probe->reg) & usable(code));
        emit_counter_address(code, probe->reg, 0,
                             code->function->unit->options->mode == MODE_COVER ? -1 : 0);
        break;
    case PROBE_START:
    case PROBE_STEP: emit_accumulate(code, site, probe); break;
    case PROBE_COPY: emit(code, 2, "mov %s, %s", R(probe->reg), R(probe->amount.plus)); break;
    }
}

static enum tier best_tier(const struct function *function, const struct probe *probe,
                           struct site site, double weight, double *cost)
{
    enum tier best = TIER_INLINE;
    *cost = INFINITY;
    for (enum tier tier = probe->kind <= PROBE_ADD ? TIER_INDEX : TIER_INLINE; tier < TIER_COUNT;
         tier++) {
        struct code trial = {.function = (struct function *)function};
        emit_probe(&trial, probe, site, tier);
        double here = cost_of(weight, trial.instructions, trial.bytes);
        if (trial.stack > MOST_STACK)
            here = 100 * here + 1e6;
        if (!trial.failed && here < *cost) {
            *cost = here;
            best = tier;
        }
    }
    return best;
}

double probe_cost(const struct function *function, const struct probe *probe, struct site site,
                  double weight)
{
    double cost = 0;
    best_tier(function, probe, site, weight, &cost);
    return cost;
}

void probe_emit(struct code *code, const struct probe *probe, struct site site, double weight)
{
    double cost = 0;
    emit_probe(code, probe, site, best_tier(code->function, probe, site, weight, &cost));
    code_add(code, (struct piece){.kind = PIECE_GAP});
}

void probe_emit_save(struct code *code, regs_t registers, uint32_t bytes)
{
    code->purpose = FOR_LOOP;
    emit_push(code, registers);
    if (bytes > 4 * (uint32_t)__builtin_popcount(registers))
        emit(code, 2, "sub sp, #4");
}

void probe_emit_restore(struct code *code, regs_t registers, uint32_t bytes)
{
    code->purpose = FOR_LOOP;
    if (bytes > 4 * (uint32_t)__builtin_popcount(registers))
        emit(code, 2, "add sp, #4");
    emit_pop(code, registers);
}
