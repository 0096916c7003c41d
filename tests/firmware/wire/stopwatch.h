/* Counts the instructions of a call. Under -icount shift=10 an instruction takes 1024 ns, which is
 * many SysTick periods, so the timer counts them exactly. */
#ifndef TESTS_FIRMWARE_WIRE_STOPWATCH_H
#define TESTS_FIRMWARE_WIRE_STOPWATCH_H

#include <bareprof.h>
#include <stdint.h>

#define SYSTICK ((volatile uint32_t *)0xE000E010)
#define TIMER_MASK 0xffffffu

static int result; /* of the last call that was timed */

BAREPROF_SKIP static uint32_t ticks_in(int (*function)(void))
{
    uint32_t start = SYSTICK[2];
    int returned = function();
    uint32_t ticks = (start - SYSTICK[2]) & TIMER_MASK;
    result = returned;
    return ticks;
}

__attribute__((naked)) BAREPROF_SKIP static int one_instruction(void)
{
    __asm__("bx lr");
}

__attribute__((naked)) BAREPROF_SKIP static int thousand_and_one(void)
{
    __asm__(".rept 1000\n nop\n .endr\n bx lr");
}

static uint32_t base_ticks, ticks_per_thousand;

static uint32_t instructions_in(int (*function)(void))
{
    return 1 + (uint32_t)(((uint64_t)(ticks_in(function) - base_ticks) * 1000 +
                           ticks_per_thousand / 2) /
                          ticks_per_thousand);
}

static void stopwatch_start(void)
{
    SYSTICK[1] = TIMER_MASK;
    SYSTICK[0] = 5;
    base_ticks = ticks_in(one_instruction);
    ticks_per_thousand = ticks_in(thousand_and_one) - base_ticks;
}

#endif
