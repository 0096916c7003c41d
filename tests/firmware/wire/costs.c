/* Measures the runtime from inside. */
#include "core/runtime.h"

#include "stopwatch.h"
#include "test.h"
#include "workload.h"

/* A UART's registers, in RAM. */
static volatile struct {
    uint32_t full, data, unread;
} uart;
static uint8_t request[48];
static uint32_t request_size, bytes_sent;

BAREPROF_SKIP static int uart_write(void *context, const void *data, size_t size)
{
    size_t taken = 0;
    while (taken < size && !uart.full)
        uart.data = ((const uint8_t *)data)[taken++];
    *(uint32_t *)context += taken;
    return (int)taken;
}

BAREPROF_SKIP static int uart_read(void *context, void *data, size_t size)
{
    size_t filled = 0;
    (void)context;
    while (uart.unread && filled < size)
        ((uint8_t *)data)[filled++] = request[request_size - uart.unread--];
    return (int)filled;
}

static void put_number(uint32_t number, uint32_t *crc)
{
    do {
        uint8_t digit = (uint8_t)(0x80 | (number > 63) << 6 | (number & 63));
        request[request_size++] = digit;
        *crc = bareprof_crc(*crc, digit);
    } while (number >>= 6);
}

static void ask(enum bareprof_packet_type type)
{
    static uint32_t tag = 4000;
    const uint32_t numbers[] = {++tag << BAREPROF_HEAD_BITS | BAREPROF_HEAD(type),
                                0xfedcba99,
                                bareprof_state.status.epoch,
                                0,
                                UINT32_MAX,
                                0};
    uint32_t crc = BAREPROF_CRC_START;
    request[0] = BAREPROF_BINARY_START;
    request_size = 1;
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        put_number(numbers[i], &crc);
    put_number(crc, &crc);
    request[request_size++] = BAREPROF_BINARY_END;
    uart.unread = request_size;
}

BAREPROF_SKIP static int copy_chunk(void)
{
    bareprof_snapshot(0, 32);
    return 0;
}

BAREPROF_SKIP static int clear_chunk(void)
{
    bareprof_clear(0, 32);
    return 0;
}

static uint32_t longest_poll, polls;

static void answer(enum bareprof_packet_type type)
{
    ask(type);
    do {
        uint32_t instructions = instructions_in(bareprof_poll);
        longest_poll = instructions > longest_poll ? instructions : longest_poll;
        polls++;
    } while (result > 0);
    if (result < 0)
        test_halt(1);
}

BAREPROF_SKIP static uint32_t stack_of(int (*function)(void))
{
    const uint32_t paint = 0x5aa51234;
    volatile uint32_t *top, *word;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (word = top - 256; word < top; word++)
        *word = paint;
    result = function();
    for (word = top - 256; *word == paint;)
        word++;
    return (uint32_t)(top - word) * sizeof *word;
}

int main(void)
{
    static struct bareprof_sink sink = {uart_write, uart_read, &bytes_sent, false};
    workload(1000);
    stopwatch_start();

    bareprof_init(&bareprof_semihost_sink);
    test_print("semihost_stack", stack_of(bareprof_dump));
    bareprof_init(&sink);
    bareprof_label("Costs, 1 of 1");
    test_print("uart_stack", stack_of(bareprof_dump));
    bareprof_poll();
    test_print("idle_poll", instructions_in(bareprof_poll));
    answer(BAREPROF_REQUEST_IDENTIFY);
    bytes_sent = polls = 0;
    answer(BAREPROF_REQUEST_DUMP);
    test_print("pull_polls", polls);
    test_print("pull_bytes", bytes_sent);

    /* Words of every length, with gaps of every length, in both framings. */
    extern uint32_t __stop_bareprof_counters[];
    for (uint32_t round = 0, random = 1; round < 24; round++) {
        for (uint32_t *word = __start_bareprof_counters; word < __stop_bareprof_counters; word++) {
            random = random * 1664525 + 1013904223;
            *word = (random >> 8 & 15) > round % 12 ? random >> (random >> 16 & 31) : 0;
        }
        sink.binary = round >= 12;
        answer(BAREPROF_REQUEST_DUMP);
    }
    answer(BAREPROF_REQUEST_RESET);
    test_print("busy_poll", longest_poll);
    test_print("copy_chunk", instructions_in(copy_chunk));
    test_print("clear_chunk", instructions_in(clear_chunk));
    return bareprof_state.status.epoch != 2;
}
