#include "instrument/thumb/probe.h"

#include "instrument/thumb/row.h"

#include <math.h>

/* From the least flash to the fewest instructions. */
enum tier {
    TIER_INDEX,   /* a call, and the counter's index after it */
    TIER_ROW,     /* a call with a base that neighbours share */
    TIER_ADDRESS, /* a call with the counter's address */
    TIER_INLINE,
    TIER_COUNT,
};

enum { MOST_STACK = 16 };

static const struct target *target_of(const struct code *code)
{
    return &code->function->unit->target;
}

/* The registers that most instructions can name. */
static regs_t usable(const struct code *code)
{
    return target_of(code)->thumb2 ? GENERAL : LOW_REGISTERS;
}

/* Code in RAM may run while flash cannot be read, so its usual path calls no stub. */
static bool runs_from_ram(const struct function *function)
{
    const char *section = function->span->section;
    return !g_str_has_prefix(section, ".text") ||
           (strcasestr(section, "ram") && !strstr(section, function->name));
}

static enum tier least_tier(const struct code *code)
{
    return target_of(code)->pure_code || runs_from_ram(code->function) ? TIER_ADDRESS : TIER_INDEX;
}

static enum guard guard_at(const struct code *code, struct site site)
{
    return target_of(code)->baseline && !site.monitored ? GUARD_EXCLUSIVE : GUARD_MASK;
}

static void add_patch(struct code *code, struct meta_patch patch)
{
    if (code->pieces && !runs_from_ram(code->function))
        g_array_append_val(code->function->patches, patch);
}

static void emit_counter_address(struct code *code, int reg, uint32_t counter, int offset)
{
    emit_address(code, reg, label_name(code, code->function->counter_label + counter), offset);
}

/* `amount` is NO_REGISTER unless the job is to add. `update` is the label of the exclusive update
 * whose rare path this is, or 0. */
static void emit_call(struct code *code, struct site site, enum tier tier, enum stub_job job,
                      uint32_t counter, int amount, uint32_t update)
{
    struct stub stub = {job, guard_at(code, site), NO_REGISTER};
    if (job == STUB_CARRY)
        stub.guard = GUARD_NONE;
    else if (stub.guard == GUARD_MASK && target_of(code)->baseline)
        stub.guard = GUARD_EXCLUSIVE; /* only on a rare path, after which the program retries */
    struct scratch scratch =
        scratch_begin(code, site, REG(amount), stub_clobbers(target_of(code), stub));
    /* Each register needs stubs of its own, so keep to one where another form could do. */
    if (tier == TIER_ADDRESS)
        stub.reg =
            scratch_take(&scratch, tier == least_tier(code) ? ARGUMENTS : REG(amount == 0 ? 1 : 0));
    scratch_enter(&scratch);
    emit_push(code, REG(amount));
    if (tier == TIER_ADDRESS) {
        emit_counter_address(code, stub.reg, counter, 0);
        code->bytes += target_of(code)->pure_code ? 0 : 4;
    }
    uint32_t call = emit_new_label(code);
    emit_stub_call(code, stub);
    if (tier == TIER_INDEX) {
        add_patch(code, (struct meta_patch){.address = emit_new_label(code), .counter = counter});
        emit_directive(code, 2, ".2byte 0");
    }
    /* A second stub, for a function with one context, must save enough to be worth its flash. */
    if (update ||
        ((stub.guard == GUARD_MASK || (job == STUB_COUNT && tier == TIER_INDEX)) && !code->rare)) {
        struct stub plain = {update ? STUB_CARRY : job, GUARD_NONE, stub.reg};
        add_patch(code,
                  (struct meta_patch){update ? PATCH_EXCLUSIVE : PATCH_CALL, update ? update : call,
                                      counter, call, keep_stub(code, plain)});
    }
    if (amount != NO_REGISTER) {
        emit(code, 2, "add sp, #4");
        code->stack = MAX(code->stack, scratch_site(&scratch).stack + 4);
    }
    scratch_leave(&scratch);
}

static void emit_row(struct code *code, struct site site, uint32_t counter)
{
    uint32_t word = counter % row_reach(code->function->unit);
    struct scratch scratch = scratch_begin(code, site, 0, REG(IP) | REG(LR) | FLAGS);
    scratch_take(&scratch, REG(ROW_BASE));
    scratch_take(&scratch, REG(ROW_SPARE));
    scratch_enter(&scratch);
    emit_counter_address(code, ROW_BASE, counter - word, 0);
    code->bytes += 1; /* a share of the constant */
    uint32_t call = emit_new_label(code);
    add_patch(code, (struct meta_patch){PATCH_CALL, call, counter, call,
                                        emit_row_call(code, guard_at(code, site), word)});
    scratch_leave(&scratch);
}

static void emit_rare_call(struct code *code, struct site site, enum stub_job job, uint32_t counter,
                           int amount, uint32_t update)
{
    bool rare = code->rare;
    code->rare = true;
    emit_call(code, site, least_tier(code), job, counter, amount, update);
    code->rare = rare;
}

static void emit_increase(struct code *code, int value, int amount, bool flags)
{
    if (amount != NO_REGISTER)
        emit(code, width(MAX(value, amount)), "adds %s, %s, %s", R(value), R(value), R(amount));
    else if (flags)
        emit(code, width(value), "adds %s, #1", R(value));
    else
        emit(code, 4, "add %s, %s, #1", R(value), R(value));
}

static int take_base(struct scratch *scratch)
{
    return scratch->site.base ? __builtin_ctz(scratch->site.base)
                              : scratch_take(scratch, usable(scratch->code));
}

/* Loads an address that the counter shares with its neighbours, and returns its offset. */
static uint32_t emit_base(struct code *code, struct site site, int base, uint32_t counter)
{
    if (site.base) {
        code->failed |= counter >= (target_of(code)->thumb2 ? 256 : 32);
        return counter * 4;
    }
    uint32_t word = counter % row_reach(code->function->unit);
    emit_counter_address(code, base, counter - word, 0);
    code->bytes += 1; /* a share of the constant */
    return word * 4;
}

/* If the store fails or the counter would wrap, nothing has changed, and a stub does it all. */
static void emit_exclusive(struct code *code, struct site site, uint32_t counter, int amount)
{
    bool flags = amount != NO_REGISTER || !target_of(code)->thumb2 || !(site.live & FLAGS);
    struct scratch scratch = scratch_begin(code, site, REG(amount) | site.base, flags ? FLAGS : 0);
    int status = scratch_take(&scratch, LOW_REGISTERS);
    int value = scratch_take(&scratch, flags ? usable(code) : LOW_REGISTERS);
    int base = take_base(&scratch);
    uint32_t again = code_new_label(code), slow = code_new_label(code), done = code_new_label(code);
    scratch_enter(&scratch);
    uint32_t offset = emit_base(code, site, base, counter);
    emit_label(code, again);
    emit(code, 4, "ldrex %s, [%s, #%u]", R(value), R(base), offset);
    emit_increase(code, value, amount, flags);
    if (flags)
        emit(code, 2, "bcs .Lbp%u", slow);
    else
        emit(code, 2, "cbz %s, .Lbp%u", R(value), slow);
    emit(code, 4, "strex %s, %s, [%s, #%u]", R(status), R(value), R(base), offset);
    emit(code, 2, "cbz %s, .Lbp%u", R(status), done);
    if (runs_from_ram(code->function))
        emit_directive(code, 2, "b .Lbp%u", again);
    emit_label(code, slow);
    emit_rare_call(code, scratch_site(&scratch), amount == NO_REGISTER ? STUB_COUNT : STUB_ADD,
                   counter, amount, again);
    emit_label(code, done);
    scratch_leave(&scratch);
}

static void emit_masked(struct code *code, struct site site, uint32_t counter, int amount)
{
    bool flags = amount != NO_REGISTER || !target_of(code)->thumb2 || !(site.live & FLAGS);
    struct scratch scratch = scratch_begin(code, site, REG(amount) | site.base, flags ? FLAGS : 0);
    int value = scratch_take(&scratch, flags ? usable(code) : LOW_REGISTERS);
    int base = take_base(&scratch);
    int mask = scratch_take(&scratch, GENERAL);
    uint32_t done = code_new_label(code);
    scratch_enter(&scratch);
    uint32_t offset = emit_base(code, site, base, counter);
    add_patch(code, (struct meta_patch){
                        .kind = PATCH_MASKED, .address = emit_new_label(code), .counter = counter});
    emit(code, 4, "mrs %s, PRIMASK", R(mask));
    emit(code, 2, "cpsid i");
    uint32_t size = offset < 128 ? width(MAX(value, base)) : 4;
    emit(code, size, "ldr %s, [%s, #%u]", R(value), R(base), offset);
    emit_increase(code, value, amount, flags);
    emit(code, size, "str %s, [%s, #%u]", R(value), R(base), offset);
    emit(code, 4, "msr PRIMASK, %s", R(mask));
    if (flags)
        emit(code, 2, "bcc .Lbp%u", done);
    else
        emit(code, 2, "cbnz %s, .Lbp%u", R(value), done);
    emit_rare_call(code, scratch_site(&scratch), STUB_CARRY, counter, NO_REGISTER, 0);
    emit_label(code, done);
    scratch_leave(&scratch);
}

static bool tier_serves(const struct code *code, struct site site, enum tier tier, int amount)
{
    if (runs_from_ram(code->function) || site.monitored)
        return tier == TIER_INLINE;
    if (tier < least_tier(code))
        return false;
    /* Rows only count, and do that in less flash than an address for each counter would take. */
    if (amount != NO_REGISTER)
        return tier != TIER_ROW;
    return tier != TIER_ADDRESS || tier == least_tier(code);
}

static void emit_update(struct code *code, struct site site, enum tier tier, uint32_t counter,
                        int amount)
{
    enum guard guard = guard_at(code, site);
    if (!tier_serves(code, site, tier, amount))
        code->failed = true;
    else if (tier == TIER_ROW)
        emit_row(code, site, counter);
    else if (tier != TIER_INLINE)
        emit_call(code, site, tier, amount == NO_REGISTER ? STUB_COUNT : STUB_ADD, counter, amount,
                  0);
    else if (guard == GUARD_EXCLUSIVE)
        emit_exclusive(code, site, counter, amount);
    else
        emit_masked(code, site, counter, amount);
}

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
