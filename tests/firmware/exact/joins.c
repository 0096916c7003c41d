/* The shapes that cover mode infers, each run once: a join that calls, one that only returns, and
 * a loop of constant trips. */
#define NOINLINE __attribute__((noinline))

static volatile unsigned cell, other;

NOINLINE void nothing(void)
{
    __asm__ volatile("");
}

static void (*volatile hook)(void) = nothing;

NOINLINE void joins(unsigned side)
{
    if (side) {
        cell = other, other = 1, cell = 2, other = 3;
    } else {
        other = cell, cell = 4, other = 5, cell = 6;
    }
    hook();
#pragma GCC unroll 1
    for (unsigned i = 0; i < 3; i++)
        other = cell;
    if (side)
        hook(), cell = 7;
}

NOINLINE void finished(void)
{
    for (;;)
        cell = 0;
}

int main(void)
{
    joins(cell);
    joins(cell);
    finished();
}
