/* What the oracle knows of Thumb, from the encodings. It shares nothing with the instrumenter,
 * which reads text. A 32-bit encoding has its first halfword on top. */
#ifndef TESTS_ORACLE_THUMB_H
#define TESTS_ORACLE_THUMB_H

#include <stdbool.h>
#include <stdint.h>

enum flow {
    FLOW_NONE,
    FLOW_CALL,
    FLOW_ALWAYS,   /* a direct branch or a table branch */
    FLOW_MAYBE,    /* a direct branch with a condition of its own */
    FLOW_INDIRECT, /* a return, or a jump through a register or memory */
};

enum { THUMB_BX_LR = 0x4770 };

enum flow thumb_flow(uint32_t encoding);
bool thumb_is_nop(uint32_t encoding);
/* An indirect jump of a kind that is never a return: add pc, mov pc but from lr, or indexed ldr pc.
 */
bool thumb_dispatches(uint32_t encoding);
/* Where a 2-byte `b` at that address goes; 0 for any other instruction. */
uint32_t thumb_short_jump(uint32_t encoding, uint32_t address);
/* Whether it moves or loads a new value into sp. */
bool thumb_sets_sp(uint32_t encoding);
/* How many instructions an IT makes conditional; 0 for any other instruction. */
unsigned thumb_it_length(uint32_t encoding);

/* Bytes by which an instruction deepens the stack, if it does so by a constant. */
int32_t thumb_stack_growth(uint32_t encoding);

/* Cycles with no wait states, from the instruction tables of Arm's Cortex-M0 and Cortex-M3
 * Technical Reference Manuals. A taken branch adds REFILL_CYCLES. Where the M3 manual gives a
 * range this takes the middle, and it does not overlap neighbouring loads and stores. */
enum timing { TIMING_M0, TIMING_M3 };
enum { REFILL_CYCLES = 2 };
unsigned thumb_cycles(uint32_t encoding, enum timing timing);

#endif
