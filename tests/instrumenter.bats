#!/usr/bin/env bats
# The paths of probes that ordinary runs seldom take.

setup() {
    load lib/firmware
    cd "$BATS_TEST_TMPDIR" || return
}

check_wrapping() {
    "$ROOT/tests/oracle/check" --flags=-Wl,--wrap=bareprof_carry "$@" \
        "$ROOT/tests/firmware/instrumenter/wraps.c"
}

@test "counts and results stay exact when every counter keeps wrapping" {
    check_wrapping --program=jsmn --core=m0
    check_wrapping --program=jsmn --core=m23 --flags=-Os
    check_wrapping --program=stb_sprintf
    check_wrapping "$ROOT/tests/hazards/live_flags.c"
    check_wrapping "$ROOT/tests/hazards/no_dead_register.c" --core=m0 --flags=-mpure-code
    check_wrapping "$ROOT/tests/hazards/ram_function.c"
}

@test "a wrap is noted once in probes that keep their guard against interrupts" {
    local core
    for core in m0 m3 m23; do
        check_wrapping --same-run --core=$core "$ROOT/tests/hazards/hidden_contexts.c"
        check_wrapping --program=stb_sprintf --core=$core --flags=-Os --keep=$core \
            --flags=-Wl,--unresolved-symbols=ignore-all "$ROOT/tests/firmware/instrumenter/keep_guards.c"
        grep -qE 'bl.*_(exclusive|masked)_at28_' $core/profiled.lst
    done
}

@test "clang's switch tables are followed past constants, and with entries that lead nowhere" {
    local core
    for core in m0 m3 m23; do
        run "$ROOT/tests/oracle/check" --core=$core --cc=clang-22 '--flags=-Oz -mno-movt' \
            "$ROOT/tests/hazards/split_table.c"
        [[ $status == 0 && $output == *' 0 skipped'* ]]
    done
}

@test "arguments stay whole for a callee that the linker may replace" {
    "$ROOT/tests/oracle/check" --ld=lld --flags='-O2 -ffunction-sections -Wl,--wrap=hook' \
        "$ROOT/tests/firmware/instrumenter/replaced_alias.c"
}

@test "raw bytes in clang's comments do not cut its assembly short" {
    "$ROOT/tests/oracle/check" --cc=clang-19 --flags=-g "$ROOT/tests/hazards/debug_constants.c"
}
