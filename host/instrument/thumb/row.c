#include "instrument/thumb/row.h"

/* The linker keeps or drops this many offsets together, as they share their rare path. */
enum { ROW_WORDS = 4 };
/* A second row takes more flash than the constants that it saves a smaller file. */
enum { BLOCKS_FOR_TWO_ROWS = 300 };

uint32_t row_reach(const struct unit *unit)
{
    return unit->block_count > BLOCKS_FOR_TWO_ROWS ? 2 * ROW_WORDS : ROW_WORDS;
}

static const char *name_of(struct unit *unit, enum guard guard, uint32_t word)
{
    return unit_printf(unit, "__bareprof_count_%s_at%u_%s", guard_names[guard], 4 * word,
                       unit->target.thumb2 ? "t2" : "t1");
}

static void emit_exclusive_entry(struct code *code, uint32_t offset, uint32_t wrap)
{
    bool thumb2 = code->function->unit->target.thumb2;
    const char *value = R(thumb2 ? IP : ROW_SPARE), *status = R(thumb2 ? ROW_SPARE : IP);
    uint32_t again = emit_new_label(code), retry = code_new_label(code);
    emit(code, 4, "ldrex %s, [%s, #%u]", value, R(ROW_BASE), offset);
    emit(code, 4, "adds %s, #1", value);
    emit(code, 4, "strex %s, %s, [%s, #%u]", status, value, R(ROW_BASE), offset);
    if (!thumb2)
        emit(code, 2, "mov %s, ip", R(ROW_SPARE));
    emit(code, 2, "cbnz %s, .Lbp%u", R(ROW_SPARE), retry);
    emit(code, 2, "bcs .Lbp%u", wrap);
    emit(code, 2, "bx lr");
    emit_label(code, retry);
    emit_directive(code, 2, "b .Lbp%u", again);
}

static void emit_entry(struct code *code, enum guard guard, uint32_t offset, uint32_t wrap)
{
    if (guard == GUARD_EXCLUSIVE) {
        emit_exclusive_entry(code, offset, wrap);
        return;
    }
    if (guard == GUARD_MASK) {
        emit(code, 4, "mrs ip, PRIMASK");
        emit(code, 2, "cpsid i");
    }
    emit(code, 2, "ldr %s, [%s, #%u]", R(ROW_SPARE), R(ROW_BASE), offset);
    emit(code, 2, "adds %s, #1", R(ROW_SPARE));
    emit(code, 2, "str %s, [%s, #%u]", R(ROW_SPARE), R(ROW_BASE), offset);
    if (guard == GUARD_MASK)
        emit(code, 4, "msr PRIMASK, ip");
    emit(code, 2, "bcs .Lbp%u", wrap);
    emit(code, 2, "bx lr");
}

static void define_row(struct function *function, enum guard guard, uint32_t first)
{
    struct unit *unit = function->unit;
    const char *name = name_of(unit, guard, first);
    if (g_hash_table_contains(unit->stubs, name))
        return;
    struct code *code = code_new(function);
    uint32_t wraps = unit_labels(unit, ROW_WORDS);
    code->purpose = FOR_PROGRAM;
    for (uint32_t i = 0; i < ROW_WORDS; i++) {
        if (i > 0)
            emit_stub_entry(code, name_of(unit, guard, first + i));
        emit_entry(code, guard, 4 * (first + i), wraps + i);
        emit_stub_entry(code, name_of(unit, GUARD_NONE, first + i));
        emit_entry(code, GUARD_NONE, 4 * (first + i), wraps + i);
    }
    /* Each wrap falls through those below it, which add up its offset. */
    for (uint32_t i = ROW_WORDS; i-- > 0;) {
        emit_label(code, wraps + i);
        if (i + first > 0)
            emit(code, 2, "adds %s, #%u", R(ROW_BASE), i > 0 ? 4 : 4 * first);
    }
    emit_wrap_return(code, ROW_BASE);
    stub_define(unit, name, code);
}

const char *emit_row_call(struct code *code, enum guard guard, uint32_t word)
{
    struct unit *unit = code->function->unit;
    struct code body = {.function = code->function};
    emit_entry(&body, guard, 0, 0);
    code->instructions += body.instructions;
    emit(code, 4, "bl %s", code->pieces ? name_of(unit, guard, word) : "");
    if (!code->pieces)
        return "";
    define_row(code->function, guard, word - word % ROW_WORDS);
    return name_of(unit, GUARD_NONE, word);
}
