/* The linker replaces an alias of a function that ignores its last arguments, with one that reads
 * them. lld wraps calls within a file too. */
#define OPAQUE __attribute__((noipa))

static volatile unsigned cell, seed = 3;

static OPAQUE unsigned first(unsigned a, unsigned b, unsigned c, unsigned d)
{
    return a;
}

unsigned hook(unsigned a, unsigned b, unsigned c, unsigned d) __attribute__((alias("first")));

OPAQUE unsigned __wrap_hook(unsigned a, unsigned b, unsigned c, unsigned d)
{
    return a + b + c + d;
}

OPAQUE unsigned caller(unsigned a, unsigned b, unsigned c, unsigned d)
{
    cell = c += a;
    cell = d += a;
    if (b & 1)
        cell = a, cell = b;
    return hook(a, b, c, d) + 1;
}

int main(void)
{
    return caller(seed, seed, 5, 7) != 25;
}
