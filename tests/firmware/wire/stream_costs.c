/* Measures bareprof_poll while it drains a trace or times, with work() alone recorded. */
#include "../trace/work.h"
#include "stopwatch.h"
#include "test.h"

static volatile uint8_t uart;

static int uart_write(void *context, const void *data, size_t size)
{
    (void)context;
    for (size_t i = 0; i < size; i++)
        uart = ((const uint8_t *)data)[i];
    return (int)size;
}

int main(void)
{
    static const struct bareprof_sink sink = {.write = uart_write, .binary = true};
    uint32_t least = UINT32_MAX, most = 0;
    stopwatch_start();
    bareprof_init(&sink);
    for (uint32_t round = 0, seed = 1; round < 1000; round++) {
        seed = work(seed);
        /* From too few polls, so that the buffer overflows, to more than it needs. */
        for (uint32_t poll = 0; poll < round / 16; poll++) {
            uint32_t instructions = instructions_in(bareprof_poll);
            least = instructions < least ? instructions : least;
            most = instructions > most ? instructions : most;
        }
    }
    test_print("least", least);
    test_print("most", most);
    return 0;
}
