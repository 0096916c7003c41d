/* Spends all its time in one loop of constant trips, which stop.c ends. */
static volatile unsigned cell;

__attribute__((noinline)) void soak(void)
{
    for (unsigned i = 0; i < 100000000; i++)
        cell = i;
}

int main(void)
{
    soak();
    return 1;
}
