// A static callee that never reads r2 or r3 frees them before its calls, but not one that only hands
// them on, reads them on one path, takes them as variable arguments, or leaves them for its caller.
// also: --flags=-fno-optimize-sibling-calls
#include <stdarg.h>
#define NOINLINE __attribute__((noinline))

static volatile unsigned seed = 3, cell;

NOINLINE unsigned sum(unsigned a, unsigned b, unsigned c, unsigned d) { return a + 3 * b + 5 * c + 7 * d; }
static unsigned (*volatile pointer)(unsigned, unsigned, unsigned, unsigned) = sum;

static NOINLINE unsigned ignores(unsigned a) { return a & 1 ? cell += a : a; }
static NOINLINE unsigned hands_on(unsigned a, unsigned b, unsigned c, unsigned d) { return pointer(a, b, c, d); }
static NOINLINE unsigned sometimes(unsigned a, unsigned b, unsigned c, unsigned d) { return a & 2 ? cell = b : c ^ d; }

static NOINLINE unsigned recurses(unsigned a, unsigned b, unsigned c, unsigned d)
{
    if (!a) return c - d;
    unsigned result = recurses(a - 1, b, c, d);
    cell = result;
    return result;
}

static NOINLINE unsigned variable(unsigned n, ...)
{
    va_list list;
    unsigned total = 0;
    va_start(list, n);
    while (n--) total += va_arg(list, unsigned);
    va_end(list);
    return total;
}

#define CALLER(callee)                                                                  \
    NOINLINE unsigned call_##callee(unsigned a, unsigned b, unsigned c, unsigned d)     \
    {                                                                                   \
        if (b & 1) cell = a, cell = b;                                                  \
        return callee(a, b, c, d) + 1;                                                  \
    }
CALLER(hands_on)
CALLER(sometimes)
CALLER(recurses)
CALLER(variable)

NOINLINE unsigned keeps(unsigned a, unsigned b, unsigned c, unsigned d)
{
    if (b & 1) cell = a, cell = b;
    return ignores(a) * c + d;
}

int main(void)
{
    unsigned s = seed, wrong = 0;
    for (unsigned b = s + 1; b < s + 3; b++) {
        wrong |= call_hands_on(s, b, 2 * s, 3 * s) != 97 + 3 * b;
        wrong |= call_sometimes(s - 2, b, 2 * s, 3 * s) != 16;
        wrong |= call_recurses(s, b, 5 * s, s) != 13;
        wrong |= call_variable(s, b, 2 * s, 3 * s) != 16 + b;
        wrong |= keeps(s - 1, b, 2 * s, 3 * s) != 21;
    }
    return wrong != 0;
}
