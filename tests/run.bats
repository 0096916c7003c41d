#!/usr/bin/env bats
# `bareprof run`, the boards and the example.
# shellcheck disable=SC2030,SC2031 # each test has its own variables

setup() {
    load launcher/helpers
    enter_project
    BOARD=mps2-an385
}

# build SCENARIO [FLAG...]
build() {
    cc --board="$BOARD" arm-none-eabi-gcc -O2 -g -Wall -Wextra -Wconversion -Werror \
        -Wl,--gc-sections "-DSCENARIO=$1" "${@:2}" scenario.c work.c -o app.elf
}

start() {
    "$BAREPROF" run --board="$BOARD" "$@" app.elf
}

@test "every board prints, reads its UART and dumps through it" {
    local row flags
    for row in microbit 'mps2-an385 --specs=picolibc.specs' 'mps2-an386 -mfloat-abi=hard' \
        'mps2-an500 -mfloat-abi=hard' mps2-an505 'mps2-an505 -mcpu=cortex-m23 -flto' \
        'mps3-an547 -mfloat-abi=hard' 'netduinoplus2 --specs=nano.specs'; do
        read -r BOARD flags <<<"$row"
        # shellcheck disable=SC2086
        build ECHOES $flags
        # QEMU's STM32 USART drops what comes before it is switched on, so keep sending.
        run -0 start --timeout=20 < <(yes '')
        [ "$output" = "sum 95" ]
        [ "$(calls app.elf work odd)" = "10 5" ]
    done
}

@test "standard input reaches the firmware" {
    build ECHOES
    [ "$(echo hello | start | tail -1)" = hello ]
}

@test "C++ with constructors and exceptions, through newlib" {
    cat >app.cpp <<'END'
#include <stdexcept>
template <int N> __attribute__((noinline)) int checked(int i) { if (i > N) throw std::range_error("x"); return i; }
struct Early { int value = checked<3>(2); } early;
int main() { try { for (int i = 0;; i++) checked<3>(i); } catch (const std::exception &) { return early.value - 2; } }
END
    cc --board="$BOARD" arm-none-eabi-g++ -O1 app.cpp -o app.elf
    start
    [ "$(calls app.elf _Z7checkedILi3EEii)" = 6 ]
}

@test "the example gives the same counts through semihosting and the UART" {
    local sink
    for sink in board_uart_sink bareprof_semihost_sink; do
        MAKEFLAGS='' make -s -C "$ROOT/examples/sensor" BAREPROF="$BAREPROF" OUT="$PWD/$sink" \
            SINK="$sink" report >"$sink.txt"
        grep -q 'messages good' "$sink.txt"
        "$BAREPROF" export --format=json "$sink"/sensor.{elf,profile} | jq -c '[.functions[] |
            select(.calls > 0) | [.symbol, .calls, .instructions, [.blocks[].count]]]' >"$sink.json"
    done
    grep -q '"sensor_request",200,' board_uart_sink.json
    cmp board_uart_sink.json bareprof_semihost_sink.json
}

@test "the status is the firmware's, and its profile is still saved" {
    build FAILS
    run -42 start
    [[ $output == *"exited with status 42"* ]]
    [ "$(calls app.elf work)" = 10 ]
}

@test "firmware that never calls bareprof is read as it exits" {
    build SILENT
    run -7 start
    [ "$(calls app.elf main work odd _exit)" = "1 10 5 1" ]
}

@test "dumps of one boot through two sinks count once" {
    build BOTH_SINKS
    start
    [ "$(calls app.elf work)" = 10 ]
}

@test "runs in one folder do not meet, and a run replaces the profile" {
    cc "${GCC[@]}" "${BARE[@]}" "${SOURCES[@]}" -o app.elf
    local long
    long=$PWD/$(printf 'long,%.0s' {1..30})
    mkdir "$long"
    TMPDIR=$long start -o other.profile &
    start && start && wait $!
    [ "$(calls app.elf work)" = 10 ]
    cmp bareprof.out other.profile
}

@test "a hang is named, and its profile saved; with --duration it is no failure" {
    build HANGS
    run -124 start --timeout=0.5
    [[ $output == *"has not exited, and is in spin"*--duration* ]]
    [ "$(calls app.elf work spin)" = "10 1" ]
    start --duration=0.5
}

@test "a signal ends the run, and saves the profile" {
    build HANGS
    mkfifo console
    "$BAREPROF" run --board="$BOARD" app.elf >console 3>&- &
    { read -r && kill -TERM $! && cat; } <console
    wait $! || status=$?
    [ "$status" = 143 ]
    [ "$(calls app.elf work)" = 10 ]
}

@test "a fault is named, with the board's handler or with a vendor's endless one" {
    build FAULTS
    run -131 start
    [[ $output == *"exception 0x00000003"*HardFault* ]]
    [ "$(calls app.elf work)" = 10 ]
    sed -i 's/return i - bias/__builtin_trap()/' work.c
    cc "${GCC[@]}" "${BARE[@]}" "${SOURCES[@]}" -o app.elf
    run -131 start --duration=0.5
    [[ $output == *"has faulted, and its handler is in Fault_Handler"* ]]
}

@test "a lockup or a cut dump fails, and the earlier profile stays" {
    echo earlier >bareprof.out
    build LOCKS_UP
    run -131 start
    [[ $output == *"locked up"* ]]
    build CUT_DUMP
    run -1 start
    [[ $output == *"app.elf: the firmware's output"* ]]
    [ "$(cat bareprof.out)" = earlier ]
}

@test "bad input is refused with its cause" {
    BOARD=netduinoplus2 build DUMPS
    run -1 start
    [[ $output == *"vector table is at 0x08000000, but mps2-an385 boots from"* ]]
    build DUMPS
    run -1 start --qemu=/no/such/qemu
    [[ $output == *"cannot run /no/such/qemu; install QEMU"* ]]
    run -1 start --qemu-arg=-no-such-option
    [[ $output == *"QEMU failed"* ]]
    run -2 start -o app.elf
    run -2 start --board=uno
    [[ $output == *"no board \`uno\`"*microbit* ]]
    run -1 "$BAREPROF" run --board="$BOARD" work.c
    [[ $output == *"not an ELF file"* ]]
    run -1 "$BAREPROF" run --board="$BOARD" "$BAREPROF"
    [[ $output == *"not firmware for the Cortex-M3"* ]]
    "${GCC[@]}" -nostdlib -e work work.c -o app.elf
    run -1 start
    [[ $output == *"bareprof cc"* ]]
}

@test "a profile that could not be saved is refused before the run" {
    build ECHOES
    run -2 start -o absent/app.profile
    [[ $output == *"cannot write in absent"* ]]
    run -2 start -o .
    [[ $output == *"this is a folder"* ]]
}

@test "an image runs the same without its debugging information" {
    build ECHOES
    arm-none-eabi-strip -g app.elf
    (($(stat -c %s app.elf) < 1 << 20))
    start <<<''
    [ "$(calls app.elf work odd)" = "10 5" ]
}

@test "a trace or times with no dump are saved as far as they were sent" {
    cat >endless.c <<'END'
#include <bareprof.h>
#include <board.h>
int work(int i);
int main(void)
{
    bareprof_init(&board_uart_sink);
    for (unsigned i = 1;; i = i * 69069 + 1)
        work((int)(i >> 20));
}
END
    local mode
    for mode in trace time; do
        cc --mode=$mode --board="$BOARD" arm-none-eabi-gcc -O2 endless.c work.c -o app.elf
        start --duration=1
        (($(calls app.elf work) > 0))
        # With main counted instead, its counters join what was recorded.
        cc --board="$BOARD" arm-none-eabi-gcc -O2 -c endless.c
        cc --mode=$mode --board="$BOARD" arm-none-eabi-gcc -O2 endless.o work.c -o app.elf
        start --duration=1
        (($(calls app.elf work) > 0 && $(calls app.elf main) == 1))
    done
}
