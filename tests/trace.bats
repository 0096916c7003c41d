#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # each test has its own LAUNCHER
# Traces, against the sequence of blocks that QEMU sees in the plain build.

bats_require_minimum_version 1.5.0

setup() {
    load lib/firmware
    load lib/oracle
    load lib/profile
    load lib/programs
    load lib/trace
    FIRMWARE=$ROOT/tests/firmware/trace
    cd "$BATS_TEST_TMPDIR" || return
    TIMEOUT=20
}

# program CORE COMPILER LEVEL NAME
program() {
    use_target "$1" "$2"
    pin_addresses
    cache_compiler
    use_program "$4"
    check_trace "$3" "${PROGRAM[@]}"
}

@test "a real program replays block for block on M3, in 2 bits a block" {
    program m3 gcc -O2 jsmn
    ((8 * $(wc -c <bareprof.out) <= 2 * $(wc -l <true)))
}

@test "and on M0, with call-backs" {
    program m0 gcc -Os stb_sprintf
}

@test "reports from a trace have the counts of the plain build" {
    local hazard
    for hazard in setjmp_longjmp.c computed_goto.c exceptions.cpp tail_calls.c exclusive_loop.c; do
        "$ROOT/tests/oracle/check" --launcher=--mode=trace "$ROOT/tests/hazards/$hazard"
    done
    for hazard in it_blocks.c outlined.c switch_tables.c; do
        "$ROOT/tests/oracle/check" --launcher=--mode=trace --cc=clang-19 --flags=-Oz "$ROOT/tests/hazards/$hazard"
    done
}

# build_contexts CORE FLAG...: leaves each context's true blocks of work() in true.N.
build_contexts() {
    use_target "$1"
    LAUNCHER+=(--mode=trace)
    build_profiled traced.elf -O2 -g -DPERIOD=900 "${@:2}" "$FIRMWARE"/{contexts,work}.c
    run_firmware traced.elf >console
    build_plain plain.elf -O2 -DSEQUENTIAL "$FIRMWARE"/{contexts,work}.c
    true_work traced.elf bareprof.out plain.elf next_context
    awk '/^next_context/ { n++; next } { print >"true." n }' true
}

# work_of CONTEXT: its blocks of work(), and all gaps.
work_of() {
    "$BAREPROF" trace --by=block traced.elf bareprof.out |
        awk -v name="-- $1" '/^-- gap/ { print; next } /^--/ { own = $0 == name } own && $1 ~ /^work/ { print $1 }'
}

each_context_is_right() {
    local n=0 context
    (($(printed nested) > 0))
    for context in 'task first' 'task second' 'task third' 'interrupt 0' SysTick; do
        n=$((n + 1))
        work_of "$context" | cmp - "true.$n"
    done
}

@test "with nested interrupts and a preemptive scheduler each context's sequence is right on M3" {
    build_contexts m3
    each_context_is_right
}

@test "and on M0" {
    build_contexts m0
    each_context_is_right
}

@test "a ring that starts among tasks and interrupts shows only true paths" {
    LAUNCHER=(--when-full=ring --buffer=16384)
    build_contexts m3
    work_of SysTick | pieces_of true.5
    work_of 'interrupt 0' | pieces_of true.4 0
}

@test "a scheduler without the hook gives gaps and advice" {
    build_contexts m3 -DNO_HOOK
    run --separate-stderr "$BAREPROF" trace traced.elf bareprof.out
    [[ $output == *'-- gap: the record fits no path'* ]]
    [[ ${stderr:-} == *'has a PendSV handler, but the record names no task'* ]]
}

# build_policy FLAG...: leaves the true blocks of work() in ./true.
build_policy() {
    local sources=("$FIRMWARE"/{policy,work}.c)
    use_target "${CORE:-m3}"
    LAUNCHER+=(--mode=trace)
    rm -f bareprof.out
    build_launched traced.elf -O2 -g -DROUNDS=1000 -DTEXT=0 -w "$@" "${sources[@]}"
    run_firmware traced.elf
    build_plain plain.elf -O2 -DROUNDS=1000 -DPLAIN "${sources[@]}"
    true_work traced.elf bareprof.out plain.elf
}

@test "an instrumented sink is not traced and loses nothing, in text among console lines" {
    build_policy -DTEXT=1
    work_of thread | cmp - true
    run ! grep -q trickle <("$BAREPROF" trace traced.elf bareprof.out)
    sed 's/^/[12:00:01] /; s/$/\r/; 0~7 a hello' bareprof.out >saved.log
    mv saved.log bareprof.out
    work_of thread | cmp - true
}

@test "polling keeps up with a trace that never blocks" {
    LAUNCHER=(--when-full=drop)
    build_policy -DPOLLS=30
    work_of thread | cmp - true
}

@test "when it cannot, each loss is marked and counted, and the replay resumes" {
    LAUNCHER=(--when-full=drop)
    build_policy -DPOLLS=2
    work_of thread >replayed
    pieces_of true <replayed
    (($(grep -cE 'it dropped [1-9][0-9]* bytes' replayed) > 3))
    (($(grep -c '^--' replayed) == $(grep -c 'it dropped' replayed)))
    "$BAREPROF" report traced.elf bareprof.out | grep -q 'has gaps'
}

@test "the report does not say that what came before the record never ran" {
    build_policy
    run -0 "$BAREPROF" report traced.elf bareprof.out
    [[ $output == *'Not in the record'*'starts at bareprof_init'* && $output != *'Never ran'* ]]
}

@test "a trace can be stopped and started" {
    build_policy -DPAUSE
    work_of thread >replayed
    pieces_of true <replayed
    [ "$(grep '^--' replayed)" = '-- gap: the firmware stopped recording' ]
    (($(grep -c '^work+0x0$' replayed) == 750))
}

@test "a dead sink does not hang the firmware" {
    use_target m3
    LAUNCHER=(--mode=trace)
    build_launched traced.elf -O2 -DROUNDS=1000 -DTEXT=0 -DDEAD "$FIRMWARE"/{policy,work}.c
    run -3 run_firmware traced.elf
}

@test "code that cannot mask interrupts gives true paths or gaps" {
    build_policy -DUNPRIVILEGED
    work_of thread | pieces_of true $(($(wc -l <true) / 2))
}

@test "damage anywhere is a gap, never a wrong path" {
    build_policy
    mv bareprof.out whole
    local size offset
    size=$(wc -c <whole)
    for ((offset = 11; offset < size - 60; offset += size / 5)); do
        { head -c $offset whole && printf '\x95' && tail -c +$((offset + 3)) whole; } >bareprof.out
        work_of thread >replayed
        grep -q '^-- gap: damage' replayed
        pieces_of true $(($(wc -l <true) / 2)) <replayed
    done
    head -c $((size / 2)) whole >bareprof.out
    work_of thread >replayed
    pieces_of true <replayed
    tail -n 1 replayed | grep -q 'ends with no dump'
}

ends_at_the_fault() {
    LAUNCHER=(--when-full=ring)
    build_policy -DFAULT
    local line
    line=$(grep -n 'the fault \*/' "$FIRMWARE/policy.c" | cut -d : -f 1)
    "$BAREPROF" trace --by=block --last=3 traced.elf bareprof.out | tee last
    (($(grep -vc '^--' last) == 3))
    grep -B 1 -e "-- HardFault at 0x.* in work_to_death, .*policy.c:$line\$" last | grep -q "policy.c:$line\$"
    work_of thread | grep -v '^--\|^work_to_death' >replayed
    (($(wc -l <replayed) > 300))
    tail -n "$(wc -l <replayed)" true | cmp - replayed
}

@test "the ring, dumped from the fault handler, ends at the faulting block on M3" {
    ends_at_the_fault
}

@test "and on M0, likewise" {
    CORE=m0 ends_at_the_fault
}

# QEMU would load its dirt again at the reset.
reboot() {
    LAUNCHER=(--mode=trace --when-full=ring)
    use_target m3
    QEMU=("${QEMU[@]/*dirty*/loader,file=/dev/null,force-raw=on}")
    local sources=("$FIRMWARE"/{policy,work}.c)
    build_launched traced.elf -O2 -DROUNDS=1000 -DTEXT=0 -DREBOOT -I"$ROOT/port/cortex-m" "$@" "${sources[@]}"
    run_firmware traced.elf
    build_plain plain.elf -O2 -DROUNDS=1000 -DPLAIN "${sources[@]}"
    true_work traced.elf bareprof.out plain.elf
    work_of thread >replayed
}

@test "the ring survives a warm reset, and the next boot sends it" {
    reboot
    "$BAREPROF" trace traced.elf bareprof.out | tail -n 1 | grep -qx -e '-- the target was reset'
    grep -v '^--' replayed >blocks
    (($(wc -l <blocks) > 300))
    tail -n "$(wc -l <blocks)" true | cmp - blocks
}

@test "a ring that was overwritten meanwhile has a gap there" {
    reboot -DSCRIBBLE=100
    grep -q '^-- gap: damage' replayed
    pieces_of true <replayed
}

@test "a ring from another build is not sent" {
    reboot -DFOREIGN
    [ ! -s replayed ]
}

@test "garbage after a cold boot is not sent, and another build's trace is refused" {
    LAUNCHER=(--when-full=ring)
    build_policy -DROUNDS=3
    run "$BAREPROF" trace traced.elf bareprof.out
    [[ $output == *work* && $output != *gap* && $output != *reset* ]]
    build_launched other.elf -O1 -DROUNDS=3 -DTEXT=0 "$FIRMWARE"/{policy,work}.c
    run -1 "$BAREPROF" trace other.elf bareprof.out
    [[ $output == *'is from build'* ]]
    run_firmware other.elf
    run -1 "$BAREPROF" trace other.elf bareprof.out
    [[ $output == *'cut the log'* ]]
}

@test "llvmprof gets the blocks in order, by their slots" {
    build_policy
    "$BAREPROF" export --format=llvmprof -o llvmprof.out traced.elf bareprof.out
    "$BAREPROF" export --format=json traced.elf bareprof.out |
        jq -r '.functions[] | .symbol as $name | .blocks[]? | "\($name) \(.offset)"' >slots
    "$BAREPROF" export --format=json llvmprof.out | jq '.trace[]' |
        awk 'NR == FNR { name[NR - 1] = sprintf("%s+0x%x", $1, $2); next } name[$1] ~ /^work/ { print name[$1] }' slots - |
        cmp - true
}

@test "bad options and the wrong kind of build get a remedy" {
    use_target m3
    run -2 "$BAREPROF" cc --buffer=1000 "${GCC[@]}"
    [[ $output == *'power of two'* ]]
    run -2 "$BAREPROF" cc --mode=time --when-full=ring "${GCC[@]}"
    [[ $output == *'flush or drop'* ]]
    build_launched counted.elf -O2 -DROUNDS=3 -DTEXT=0 -DPAUSE "$FIRMWARE"/{policy,work}.c
    run_firmware counted.elf
    run -1 "$BAREPROF" trace counted.elf bareprof.out
    [[ $output == *'--mode=trace'* ]]
    run ! grep -q bareprof_buffer <(arm-none-eabi-nm counted.elf)
}

@test "the example crashes, and shows how it got there" {
    run make -s -C "$ROOT/examples/crash" BAREPROF="$BAREPROF" OUT="$PWD" trace
    ((status == 0))
    [[ $output == *'dispatch'*'-- HardFault at'* ]]
}

@test "pull --whole brings the ring of a running device" {
    load wire/device
    LAUNCHER=(--mode=trace --when-full=ring --buffer=4096)
    build_device mps2-an385 -g
    start_device
    run pull_through 0 0 --whole
    stop_daemons
    ((status == 0))
    "$BAREPROF" trace device.elf bareprof.out >replayed
    (($(grep -c '^ *SysTick_Handler\|^main' replayed) > 0))
    run ! grep 'fits no path\|damage' replayed
}
