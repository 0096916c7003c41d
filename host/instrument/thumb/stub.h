/* The routines that probes share. Each object carries those it calls, and the linker keeps one
 * copy. A stub may change ip and lr, and the flags where stub_clobbers says so. */
#ifndef BAREPROF_INSTRUMENT_THUMB_STUB_H
#define BAREPROF_INSTRUMENT_THUMB_STUB_H

#include "instrument/thumb/code.h"

enum stub_job {
    STUB_COUNT, /* adds one */
    STUB_ADD,   /* adds the word on top of the stack */
    STUB_CARRY, /* notes that the counter has just wrapped */
};

/* How an update is kept whole. */
enum guard { GUARD_EXCLUSIVE, GUARD_MASK, GUARD_NONE };
extern const char *const guard_names[GUARD_NONE + 1];

struct stub {
    enum stub_job job;
    enum guard guard;
    /* Holds the counter's address, and is not preserved. With NO_REGISTER the counter's index
     * is the halfword after the call. */
    int reg;
};

regs_t stub_clobbers(const struct target *target, struct stub stub);
void emit_stub_call(struct code *code, struct stub stub);
/* Keeps a stub in the image for sealing to redirect a call to, and returns its name. */
const char *keep_stub(struct code *code, struct stub stub);

/* Adds a routine to those that the unit carries, unless it has it, and returns whether it did. */
bool stub_define(struct unit *unit, const char *name, struct code *body);
/* Starts a further routine within the body of one. */
void emit_stub_entry(struct code *code, const char *name);
/* Notes that the counter whose address is in `reg` has wrapped, and returns to lr. */
void emit_wrap_return(struct code *code, int reg);
void print_stubs(const struct unit *unit, GString *out);

#endif
