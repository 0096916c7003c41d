#!/usr/bin/env bats
# Interrupts, task switches, counter wraps, resets and faults. The firmware keeps its own tallies.

setup() {
    load lib/firmware
    load lib/oracle
    load lib/profile
    load lib/programs
    FIRMWARE=$ROOT/tests/firmware/exact
    cd "$BATS_TEST_TMPDIR" || return
}

# million_calls CORE FLAG...
million_calls() {
    use_target "$1"
    build_profiled tasks.elf -DCALLS=1000000 "${@:2}" "$FIRMWARE/tasks.c"
    profile_run tasks.elf
    (($(printed calls) == 1000000))
    (($(figure shared .calls) == 1000000))
    (($(figure odd .calls) == 1000000 && $(figure even .calls) == 1000000))
    between $(($(printed spins) - 1)) "$(hottest_block spinner)" $(($(printed spins) + 1))
}

# Each of the four contexts may be one pass ahead or behind.
dumps_while_running() {
    use_target "$1"
    local moment callee calls
    for moment in 700 1001 1502; do
        build_profiled tasks.elf -O2 -DCALLS=1000000 -DDUMP_AT=$moment "$FIRMWARE/tasks.c"
        profile_run tasks.elf
        (($(printed calls_after) > $(printed calls_before) + 10))
        calls=$(figure shared .calls)
        between $(($(printed calls_before) - 4)) "$calls" $(($(printed calls_after) + 4))
        for callee in odd even; do
            between $((calls - 8)) "$(figure shared "[.call_sites[] | select(.callee == \"$callee\").count] | add")" $((calls + 8))
        done
        between $(($(printed spins_before) - 1)) "$(hottest_block spinner)" $(($(printed spins_after) + 1))
    done
}

@test "a million calls from tasks and an interrupt are all counted on Cortex-M0" {
    million_calls m0 -Os
}

@test "a million calls from tasks and an interrupt are all counted on Cortex-M3" {
    million_calls m3 -O2
}

@test "unprivileged tasks lose no count" {
    million_calls m3 -Os -DUNPRIVILEGED
}

@test "a dump of a running system reads a function at one instant, and shows a hang" {
    dumps_while_running m0
    dumps_while_running m3
}

@test "a counter that wraps is carried" {
    local core
    for core in m0 m3; do
        use_target $core
        LAUNCHER=(--include-function=tick)
        build_profiled wrap.elf -O2 "$FIRMWARE/wrap.c"
        profile_run wrap.elf
        (($(figure tick .calls) == 0xFFFFFFF0 + 100))
    done
}

@test "counts restart at a reset in mid-run, and a fault handler can dump them" {
    local core
    for core in m0 m3; do
        use_target $core
        build_profiled restart.elf -O2 "$FIRMWARE/restart.c"
        profile_run restart.elf
        between 450 "$(figure step .calls)" 451
        between 450 "$(hottest_block row)" 451
        (($(figure row .calls) == 4 && $(figure HardFault_Handler .calls) == 1))
    done
}

# build_stoppable ARGUMENT...
build_stoppable() {
    local address=0x1F0000
    "${GCC[@]}" -Os -I"$ROOT/tests/lib" -DTICKS_ADDRESS=$address -c "$FIRMWARE/stop.c"
    build_profiled stopped.elf "$@" stop.o
    QEMU+=(-device "loader,addr=$address,file=ticks,force-raw=on")
}

# stop_after TICKS: ends the program from an interrupt, and checks its profile.
stop_after() {
    rm -f bareprof.out
    echo "$1" >ticks
    observe stopped.elf until=_exit >console
    (($(printed stopped)))
    "$BAREPROF" export --format=json -o profile.json stopped.elf bareprof.out
    "$ORACLE/compare" --stopped profile.json stopped.elf.record stopped.elf
}

# stop_anywhere CORE LEVEL PROGRAM: stops a real program at several moments.
stop_anywhere() {
    local ticks
    use_target "$1"
    cache_compiler
    use_program "$3"
    build_stoppable "$2" "${PROGRAM[@]}"
    for ((ticks = 101; ticks < 20000; ticks += ticks / ${MOMENTS:-1} + 1)); do
        stop_after $ticks
    done
}

@test "at any moment, only the functions that are running can be off" {
    stop_anywhere m0 -Os png
    stop_anywhere m3 -O2 stb_sprintf
}

@test "at any moment, cover mode calls nothing covered that did not run" {
    LAUNCHER=(--mode=cover)
    stop_anywhere m0 -Os png
    stop_anywhere m3 -O2 stb_sprintf
}

@test "nor does it at any one instruction of joins and a constant loop" {
    # At 0.8 ticks an instruction, no instruction is passed over.
    local ticks CLOCK=(-icount shift=5)
    LAUNCHER=(--mode=cover)
    use_target m3
    build_stoppable -Os "$FIRMWARE/joins.c"
    for ((ticks = 1; ticks < 200; ticks++)); do
        stop_after $ticks
        (($(figure finished .calls) == 0)) || break
    done
    between 40 $ticks 199
}

@test "cover mode shows a long loop that the program is stopped in" {
    LAUNCHER=(--mode=cover)
    use_target m3
    build_stoppable -O2 "$FIRMWARE/soak.c"
    stop_after 100
    (($(figure soak .calls) == 1))
}
