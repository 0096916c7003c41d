#include "instrument/thumb/update.h"

#include "instrument/thumb/row.h"

bool runs_from_ram(const struct function *function)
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

void emit_counter_address(struct code *code, int reg, uint32_t counter, int offset)
{
    emit_address(code, reg, label_name(code, code->function->counter_label + counter), offset);
}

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

/* Loads an address that the counter shares with its neighbours, and returns its word from there. */
static uint32_t emit_shared_base(struct code *code, int reg, uint32_t counter)
{
    uint32_t word = counter % row_reach(code->function->unit);
    emit_counter_address(code, reg, counter - word, 0);
    code->bytes += 1; /* a share of the constant */
    return word;
}

static void emit_row(struct code *code, struct site site, uint32_t counter)
{
    struct scratch scratch = scratch_begin(code, site, 0, REG(IP) | REG(LR) | FLAGS);
    scratch_take(&scratch, REG(ROW_BASE));
    scratch_take(&scratch, REG(ROW_SPARE));
    scratch_enter(&scratch);
    uint32_t word = emit_shared_base(code, ROW_BASE, counter);
    uint32_t call = emit_new_label(code);
    add_patch(code, (struct meta_patch){PATCH_CALL, call, counter, call,
                                        emit_row_call(code, guard_at(code, site), word)});
    scratch_leave(&scratch);
}

void emit_rare_call(struct code *code, struct site site, enum stub_job job, uint32_t counter,
                    int amount, uint32_t update)
{
    bool rare = code->rare;
    code->rare = true;
    emit_call(code, site, least_tier(code), job, counter, amount, update);
    code->rare = rare;
}

void emit_increase(struct code *code, int value, int amount, bool flags)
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

/* Loads `base` unless a loop holds it, and returns the counter's offset. */
static uint32_t emit_base(struct code *code, struct site site, int base, uint32_t counter)
{
    if (site.base) {
        code->failed |= counter >= (target_of(code)->thumb2 ? 256 : 32);
        return counter * 4;
    }
    return emit_shared_base(code, base, counter) * 4;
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

void emit_update(struct code *code, struct site site, enum tier tier, uint32_t counter, int amount)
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
