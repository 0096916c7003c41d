#include "instrument/thumb/stub.h"

#define WRAP "__bareprof_wrap"
#define ENTRY ".weak %s\n\t.hidden %s\n\t.type %s, %%function\n\t.thumb_func\n%s:"

const char *const guard_names[] = {"exclusive", "masked", "plain"};

regs_t stub_clobbers(const struct target *target, struct stub stub)
{
    bool keeps_flags = target->thumb2 && stub.job != STUB_ADD;
    return REG(IP) | REG(LR) | (keeps_flags ? 0 : FLAGS);
}

bool stub_define(struct unit *unit, const char *name, struct code *body)
{
    if (g_hash_table_contains(unit->stubs, name))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(
        text, "\t.section .text.%s,\"%s\",%%progbits,%s,comdat\n\t.p2align 1\n\t" ENTRY "\n", name,
        unit->target.execute_only ? "0x20000206" : "axG", name, name, name, name, name);
    code_add(body, (struct piece){.kind = PIECE_BARRIER});
    layout(body, text);
    g_string_append_printf(text, "\t.size %s, .-%s\n", name, name);
    g_hash_table_insert(unit->stubs, (char *)unit_printf(unit, "%s", name),
                        (char *)unit_printf(unit, "%s", text->str));
    return true;
}

/* Takes the counter's address on the stack, and keeps everything but ip. */
static void define_wrap(struct function *function)
{
    struct code *code = code_new(function);
    emit(code, 2, "push {r0-r5, lr}");
    emit(code, 4, "mrs r4, APSR");
    emit(code, 4, "mrs r5, PRIMASK");
    emit(code, 2, "cpsid i");
    emit(code, 2, "ldr r0, [sp, #28]");
    emit(code, 4, "bl bareprof_carry");
    emit(code, 4, "msr PRIMASK, r5");
    emit(code, 4, "msr APSR_nzcvq, r4");
    emit(code, 2, "pop {r0-r5, pc}");
    stub_define(function->unit, WRAP, code);
}

void emit_stub_entry(struct code *code, const char *name)
{
    emit_directive(code, 0, ENTRY, name, name, name, name);
}

void emit_wrap_return(struct code *code, int reg)
{
    emit_push(code, REG(reg) | REG(LR));
    emit(code, 4, "bl " WRAP);
    emit_pop(code, REG(reg) | REG(PC));
    define_wrap(code->function);
}

struct registers {
    int address, value, spare;
    regs_t pushed;
};

static struct registers choose_registers(const struct target *target, struct stub stub)
{
    struct registers use = {stub.reg, NO_REGISTER, NO_REGISTER, 0};
    int *wanted[] = {&use.address, &use.value, &use.spare};
    if (target->thumb2 && stub.reg == NO_REGISTER)
        use.address = IP;
    bool spare = stub.job == STUB_ADD || (stub.job == STUB_COUNT && stub.guard == GUARD_EXCLUSIVE);
    for (int i = 0, next = 0; i < (spare ? 3 : 2); i++) {
        next += next == stub.reg;
        if (*wanted[i] == NO_REGISTER) {
            *wanted[i] = next++;
            use.pushed |= REG(*wanted[i]);
        }
    }
    return use;
}

static void emit_index_load(struct code *code)
{
    emit(code, 4, "ldrh ip, [lr, #-1]");
    emit(code, 4, "add lr, lr, #2");
}

/* Notes a wrap, and returns from a stub that has pushed these registers and lr. */
static void emit_wrap_call(struct code *code, int address, regs_t pushed)
{
    emit_push(code, REG(address));
    emit(code, 4, "bl " WRAP);
    emit(code, 2, "add sp, #4");
    emit_pop(code, pushed | REG(PC));
}

/* Pushes, and turns the halfword after the call into an address and steps over it. */
static void emit_prologue(struct code *code, struct stub stub, struct registers use)
{
    bool thumb2 = code->function->unit->target.thumb2;
    const char *address = R(use.address), *value = R(use.value);
    if (stub.reg == NO_REGISTER && thumb2)
        emit_index_load(code);
    emit_push(code, use.pushed | REG(LR));
    if (stub.reg != NO_REGISTER)
        return;
    if (!thumb2) {
        emit(code, 2, "mov %s, lr", value);
        emit(code, 2, "subs %s, #1", value);
        emit(code, 2, "ldrh %s, [%s]", address, value);
        emit(code, 2, "adds %s, #3", value);
        emit(code, 2, "str %s, [sp, #%d]", value, 4 * __builtin_popcount(use.pushed));
        emit(code, 2, "lsls %s, %s, #2", address, address);
    }
    emit_address(code, use.value, "__start_" COUNTER_SECTION, 0);
    if (thumb2)
        emit(code, 4, "add ip, %s, ip, lsl #2", value);
    else
        emit(code, 2, "adds %s, %s", address, value);
}

/* Falls out at the end, or goes to `wrap` or `retry`. */
static void emit_stub_update(struct code *code, struct stub stub, struct registers use,
                             uint32_t retry, uint32_t wrap)
{
    bool flags = stub_clobbers(&code->function->unit->target, stub) & FLAGS;
    const char *address = R(use.address), *value = R(use.value);
    if (stub.job == STUB_ADD)
        emit(code, 2, "ldr %s, [sp, #%d]", R(use.spare), 4 * __builtin_popcount(use.pushed) + 4);
    if (stub.guard == GUARD_MASK) {
        emit(code, 4, "mrs ip, PRIMASK");
        emit(code, 2, "cpsid i");
    }
    emit(code, 4, "%s %s, [%s]", stub.guard == GUARD_EXCLUSIVE ? "ldrex" : "ldr", value, address);
    emit(code, 4, "%s %s, %s, %s", flags ? "adds" : "add", value, value,
         stub.job == STUB_ADD ? R(use.spare) : "#1");
    if (stub.guard == GUARD_EXCLUSIVE) {
        emit(code, 4, "strex %s, %s, [%s]", R(use.spare), value, address);
        emit(code, 2, "cbnz %s, .Lbp%u", R(use.spare), retry);
    } else {
        emit(code, 4, "str %s, [%s]", value, address);
    }
    if (stub.guard == GUARD_MASK)
        emit(code, 4, "msr PRIMASK, ip");
    if (flags)
        emit(code, 2, "bcs .Lbp%u", wrap);
    else
        emit(code, 2, "cbz %s, .Lbp%u", value, wrap);
}

/* With no guard, Thumb-2 can index the counters directly. */
static void emit_indexed(struct code *code)
{
    uint32_t wrap = code_new_label(code);
    emit_index_load(code);
    emit(code, 2, "push {r0, r1, lr}");
    emit_address(code, 0, "__start_" COUNTER_SECTION, 0);
    emit(code, 4, "ldr r1, [r0, ip, lsl #2]");
    emit(code, 4, "add r1, r1, #1");
    emit(code, 4, "str r1, [r0, ip, lsl #2]");
    emit(code, 2, "cbz r1, .Lbp%u", wrap);
    emit(code, 2, "pop {r0, r1, pc}");
    emit_label(code, wrap);
    emit(code, 4, "add r0, r0, ip, lsl #2");
    emit_wrap_call(code, 0, REG(0) | REG(1));
}

static void emit_body(struct code *code, struct stub stub)
{
    if (code->function->unit->target.thumb2 && stub.job == STUB_COUNT && stub.guard == GUARD_NONE &&
        stub.reg == NO_REGISTER) {
        emit_indexed(code);
        return;
    }
    struct registers use = choose_registers(&code->function->unit->target, stub);
    uint32_t again = code_new_label(code), retry = code_new_label(code),
             wrap = code_new_label(code);
    emit_prologue(code, stub, use);
    if (stub.job != STUB_CARRY) {
        emit_label(code, again);
        emit_stub_update(code, stub, use, retry, wrap);
        emit_pop(code, use.pushed | REG(PC));
    }
    code->rare = true;
    if (stub.job != STUB_CARRY && stub.guard == GUARD_EXCLUSIVE) {
        emit_label(code, retry);
        emit(code, 2, "b .Lbp%u", again);
    }
    emit_label(code, wrap);
    emit_wrap_call(code, use.address, use.pushed);
}

static const char *define_stub(struct function *function, struct stub stub)
{
    static const char *const jobs[] = {"count", "add", "carry"};
    struct unit *unit = function->unit;
    const char *name =
        unit_printf(unit, "__bareprof_%s_%s_%s_%s%s", jobs[stub.job], guard_names[stub.guard],
                    stub.reg == NO_REGISTER ? "index" : R(stub.reg),
                    unit->target.thumb2 ? "t2" : "t1", unit->target.pure_code ? "p" : "");
    if (!g_hash_table_contains(unit->stubs, name)) {
        struct code *body = code_new(function);
        body->purpose = FOR_PROGRAM;
        emit_body(body, stub);
        stub_define(unit, name, body);
        define_wrap(function);
    }
    return name;
}

void emit_stub_call(struct code *code, struct stub stub)
{
    struct code body = {.function = code->function};
    if (!code->rare)
        emit_body(&body, stub);
    code->instructions += body.instructions;
    emit(code, 4, "bl %s", code->pieces ? define_stub(code->function, stub) : "");
}

const char *keep_stub(struct code *code, struct stub stub)
{
    if (!code->pieces)
        return "";
    struct function *function = code->function;
    const char *name = define_stub(function, stub);
    for (guint i = function->patches->len; i-- > 0 && function->patches->len - i < 16;)
        if (g_strcmp0(g_array_index(function->patches, struct meta_patch, i).stub, name) == 0)
            return name; /* a recent probe has kept it */
    emit_directive(code, 0, ".reloc .Lbp%u, R_ARM_NONE, %s", function->label, name);
    return name;
}

void print_stubs(const struct unit *unit, GString *out)
{
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(unit->stubs), (GCompareFunc)strcmp);
    if (names)
        g_string_append(out, "\t.syntax unified\n\t.thumb\n");
    for (const GList *name = names; name; name = name->next)
        g_string_append(out, g_hash_table_lookup(unit->stubs, name->data));
}
