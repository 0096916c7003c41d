/* Thumb: its registers, its cores, and what the passes need to know of each instruction. */
#ifndef BAREPROF_INSTRUMENT_THUMB_THUMB_H
#define BAREPROF_INSTRUMENT_THUMB_THUMB_H

#include "instrument/source.h"

/* A set of registers, and above them the flags. */
typedef uint32_t regs_t;
enum { NO_REGISTER = -1, IP = 12, SP = 13, LR = 14, PC = 15, REGISTER_COUNT = 16 };
#define REG(n) ((n) < 0 ? 0 : (regs_t)1 << (n))
#define FLAG_N REG(16)
#define FLAG_Z REG(17)
#define FLAG_C REG(18)
#define FLAG_V REG(19)
#define FLAGS (FLAG_N | FLAG_Z | FLAG_C | FLAG_V)
#define ARGUMENTS 0x000Fu
#define LOW_REGISTERS 0x00FFu
#define CALLEE_SAVED 0x0FF0u
#define CALLER_SAVED (ARGUMENTS | REG(IP) | REG(LR))
#define GENERAL (CALLER_SAVED | CALLEE_SAVED)
#define EVERYTHING (GENERAL | REG(SP) | FLAGS)

struct target {
    bool thumb2;       /* Armv7-M, or Armv8-M Mainline */
    bool baseline;     /* at least Armv8-M Baseline: ldrex, cbz, movw and a wide b */
    bool pure_code;    /* code should not be read as data, */
    bool execute_only; /* and its sections say so */
    bool wide_results; /* r2 and r3 may carry a result */
    regs_t reserved;   /* never touched */
    regs_t borrowable; /* may be used after saving: no interrupt handler relies on them */
};

/* Returns false if the architecture is not M-profile. */
bool target_detect(struct target *target, const struct source *source,
                   const struct instrument_options *options);

/* In encoding order, so that the low bit inverts. */
enum condition {
    COND_EQ,
    COND_NE,
    COND_CS,
    COND_CC,
    COND_MI,
    COND_PL,
    COND_VS,
    COND_VC,
    COND_HI,
    COND_LS,
    COND_GE,
    COND_LT,
    COND_GT,
    COND_LE,
    COND_ALWAYS,
    COND_ZERO = 16,
    COND_NONZERO, /* cbz and cbnz */
    COND_LOOP_START,
    COND_LOOP_END, /* wls and le, which have no inverse */
};
#define INVERSE(test) ((enum condition)((test) ^ 1))

enum flow {
    FLOW_NEXT,
    FLOW_BRANCH, /* to a label of this function */
    FLOW_CALL,
    FLOW_TAIL,
    FLOW_RETURN,
    FLOW_JUMP, /* through a register, perhaps within the function */
    FLOW_TABLE,
    FLOW_TRAP,
    FLOW_UNKNOWN, /* inline assembly that may go anywhere */
};

/* What an instruction computes, as far as loop analysis follows it. */
enum operation { OP_OTHER, OP_MOVE, OP_ADD, OP_SUBTRACT, OP_SHIFT_LEFT };

struct operand {
    int reg; /* or NO_REGISTER for a constant */
    uint32_t value;
};

struct effect {
    enum operation operation;
    int result; /* NO_REGISTER for a comparison */
    struct operand left, right;
    regs_t addressing; /* registers that form a memory address */
    int base;          /* one of them that is written back, */
    uint32_t step;     /* and by how much */
};

/* A constant that code loads relative to pc. */
struct literal {
    const char *text; /* directives */
    uint32_t size;
    uint32_t slot; /* the layout's */
};

enum table_kind {
    TABLE_ADDRESSES, /* or any other entry that reaches everywhere */
    TABLE_BRANCHES,  /* instructions of a fixed size */
    TABLE_TB,        /* tbb, tbh */
    TABLE_HELPER,    /* __gnu_thumb1_case_* */
    TABLE_ADD_PC,
};

struct table_entry {
    uint32_t line;
    const char *label; /* within the line's text */
    size_t label_length;
    uint32_t target; /* an instruction, or NONE */
};

struct table {
    enum table_kind kind;
    uint32_t width; /* of an entry, in bytes */
    bool is_signed;
    GArray *entries;
    uint32_t last_line; /* after which more code may go */
};

enum exclusive { EXCLUSIVE_NONE, EXCLUSIVE_OPEN, EXCLUSIVE_CLOSE };

struct instruction {
    uint32_t line;
    const char *text;     /* without comment; NULL for inline assembly */
    char mnemonic[16];    /* without condition or qualifier */
    const char *operands; /* within the text */
    regs_t uses, kills, writes;
    enum flow flow;
    enum condition condition;
    int reg;            /* the one that cbz tests, or that a jump or call goes through */
    const char *symbol; /* the one that it branches to or loads from */
    struct effect effect;
    enum exclusive exclusive;
    uint32_t predicates; /* how many instructions after it an IT or VPT governs */
    uint32_t it;         /* the one that governs it, or NONE */
    bool glued;          /* nothing may come directly before it */
    bool pinned;         /* an entry of a table of branches */
    bool inexact;        /* inline assembly that may not run straight through */

    uint32_t target; /* of a branch: an instruction, or NONE */
    struct literal *literal;
    struct table *table;
    struct function *callee; /* if it is in this file */
    bool binds;              /* the linker cannot put another in that one's place */
    bool returns;            /* a call that is known to */
    bool fatal;              /* a call that its standard forbids to return */
    bool unconventional;     /* a call whose callee may read or keep any register */
    regs_t arguments;        /* what a call here may read */
    bool leader, hidden_entry;
    uint32_t gap_line;  /* code for falling into it goes before this line, */
    uint32_t code_line; /* and code for all ways in before this one */

    uint32_t block;
    bool endless;   /* it ends a block of a loop with no way out */
    uint32_t taken; /* the edge that it takes if its condition holds, or NONE */
    regs_t live;    /* before it */
    bool monitored; /* it lies between an ldrex and its strex */
    struct code *before;
    uint32_t label;
};

static inline bool is_call(const struct instruction *instruction)
{
    return instruction->flow == FLOW_CALL || instruction->flow == FLOW_TAIL;
}

/* Everything that it may change, through a callee too. */
static inline regs_t instruction_writes(const struct instruction *instruction)
{
    if (instruction->flow != FLOW_CALL)
        return instruction->writes;
    return instruction->unconventional ? EVERYTHING : CALLER_SAVED | FLAGS;
}

/* Fills in what the text alone tells. `condition` is that of the governing IT, if any.
 * Returns false for an unknown instruction, which is then taken to read everything. */
bool thumb_decode(struct instruction *instruction, enum condition condition);
/* The same for an inline assembly statement. */
void thumb_decode_asm(struct instruction *instruction, const char *text);
/* The condition of the nth instruction after an IT, from 0. */
enum condition thumb_it_condition(const struct instruction *it, uint32_t n);

int thumb_register(const char *name, size_t length);
const char *thumb_register_name(int reg);
const char *thumb_condition_name(enum condition condition);

/* The instruction's text for when sp is `shift` bytes lower, to be freed; NULL if impossible. */
char *thumb_shift_stack(const struct target *target, const struct instruction *instruction,
                        uint32_t shift);

#endif
