#!/usr/bin/env bash
# What a trace costs on real programs at -O2, and how fast the host replays it.
#   usage: tests/bench/trace.sh [CORES [PROGRAMS]]
set -u
# shellcheck source=../lib/firmware.bash
. "${0%/*}/../lib/firmware.bash"
# shellcheck source=../lib/oracle.bash
. "$ROOT/tests/lib/oracle.bash"
# shellcheck source=../lib/programs.bash
. "$ROOT/tests/lib/programs.bash"
# shellcheck source=../lib/trace.bash
. "$ROOT/tests/lib/trace.bash"

cores=${1:-m0 m3} programs=${2:-${TUNING_PROGRAMS[*]} ${HELD_OUT_PROGRAMS[*]}}
folder=$(mktemp -d) && cd "$folder" || exit
trap 'rm -rf "$folder"' EXIT

instructions() {
    rm -f bareprof.out
    measure "$1" | cut -d ' ' -f 1
}

# relink BYTES: the traced objects, with a ring.
relink() {
    local LAUNCHER=(--mode=trace --when-full=ring "--buffer=$1")
    profiled "${TARGET_LD[@]}" traced.elf.*.o "$SUPPORT/harness.o" -Wl,-S "${TARGET_LIBS[@]}" -o ring.elf
}

code_bytes() {
    arm-none-eabi-size -t "$1".*.o | awk 'END { print $1 }'
}

# Prints: name, blocks, wire bytes, blocks in the ring, the instructions of four builds, and the
# code and constants of two.
measure_program() {
    use_program "$1" || return
    local arguments=(-O2 '-Wl,-S' "${PROGRAM[@]}") wire ring
    check_trace "${arguments[@]}" || { echo "$1: the replay differs from QEMU" >&2 && return 1; }
    wire=$(wc -c <bareprof.out)
    # A ring of this size records just as the default policy does, and sends nothing until the end.
    relink 4096 && ring=$(instructions ring.elf) && relink 1024 && instructions ring.elf >/dev/null || return
    replayed_blocks ring.elf bareprof.out | grep -v '^--' >ring
    tail -n "$(wc -l <ring)" true | cmp - ring >&2 || return
    "${GCC[@]}" -O2 -c "$ROOT/tests/firmware/trace/trace_pc.c" &&
        build_plain peer.elf "${arguments[@]}" -fsanitize-coverage=trace-pc trace_pc.o || return
    echo "$1 $(wc -l <true) $wire $(wc -l <ring) $(instructions plain.elf) $ring" \
        "$(instructions traced.elf) $(instructions peer.elf) $(code_bytes plain.elf) $(code_bytes traced.elf)"
    rm -f ./*.elf.*.o
}

tabulate() {
    awk -v core="$1" '
        function row(name, blocks, bits, ring, probes, sent, peer, growth) {
            printf "%-12s %9s %10.2f %11d %+8.0f%% %+12.0f%% %+8.0f%% %6.2f %7.2f\n", name, blocks, bits, ring,
                100 * probes - 100, 100 * sent - 100, 100 * peer - 100, (probes - 1) / (peer - 1), growth
        }
        BEGIN { printf "%-12s %9s %10s %11s %9s %13s %9s %6s %7s\n", core, "blocks", "bits/block",
                "1 KiB ring", "probes", "with sending", "trace-pc", "share", "growth" }
        {
            row($1, $2, 8 * $3 / $2, $4, $6 / $5, $7 / $5, $8 / $5, $10 / $9)
            growth += log($10 / $9)
            bits += 8 * $3 / $2; ring += log($4); probes += log($6 / $5); sent += log($7 / $5); peer += log($8 / $5)
        }
        END { row("mean", "", bits / NR, exp(ring / NR), exp(probes / NR), exp(sent / NR), exp(peer / NR), exp(growth / NR)); print "" }'
}

# replay_speed COPIES: of one boot's log, end to end.
replay_speed() {
    local i blocks=$(($1 * $(wc -l <true))) command words
    for ((i = 0; i < $1; i++)); do cat one.out; done >long.out
    for command in 'trace --last=20' report; do
        read -ra words <<<"$command"
        command time -f '%U %S %M' -o time "$BAREPROF" "${words[@]}" traced.elf long.out >/dev/null || return
        awk -v what="$command" -v blocks="$blocks" '{
            printf "%-16s %10d blocks: %4.0f million a second, in %4.1f MiB\n", what, blocks,
                blocks / ($1 + $2) / 1e6, $3 / 1024 }' time
    done
}

# poll_costs CORE MODE
poll_costs() {
    local LAUNCHER=("--mode=$2" --when-full=drop '--include-function=work*')
    use_target "$1" &&
        build_launched costs.elf -O2 "$ROOT"/tests/firmware/{wire/stream_costs,trace/work}.c &&
        run_firmware costs.elf -icount shift=10,sleep=off | xargs echo "$1 $2, instructions in a poll under drop:"
}

set -o pipefail
for core in $cores; do
    use_target "$core" && pin_addresses && cache_compiler || exit
    for program in $programs; do measure_program "$program" || exit; done | tabulate "$core" || exit
done
echo 'Every replay equals the sequence that QEMU saw in the plain build.'
echo 'Means are geometric, but that of bits. Share is probes over trace-pc, which sends nothing.'
echo
for core in $cores; do poll_costs "$core" trace && poll_costs "$core" time || exit; done
echo
use_program deflate && check_trace -O2 "${PROGRAM[@]}" && mv bareprof.out one.out &&
    replay_speed 30 && replay_speed 300
