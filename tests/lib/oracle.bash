# shellcheck shell=bash
# Runs firmware under the oracle's QEMU plugin. Load firmware.bash first; `make oracle` builds
# the tools.

ORACLE=$BUILD/oracle

# observe ELF [PLUGIN-OPTION...]: runs it, and leaves what QEMU saw in ELF.record.
observe() {
    local IFS=, options=("$ORACLE/plugin.so" "elf=$1" "out=$1.record" "${@:2}")
    local plugin="${options[*]}"
    unset IFS
    run_firmware "$1" "${CLOCK[@]}" -plugin "$plugin"
}

# measure ELF: runs it, and prints the instructions, M0 cycles and M3 cycles from main to _exit.
# Its own output goes to ELF.log.
measure() {
    observe "$1" from=main until=_exit >"$1.log" && "$ORACLE/total" "$1.record"
}

# Makes GCC reuse the assembly of sources that it has compiled before. Call after use_target.
cache_compiler() {
    export CC1_CACHE=${CC1_CACHE:-$BUILD/tests/cc1}
    [[ $COMPILER != gcc ]] || TARGET_CC+=(-wrapper "$ROOT/tests/lib/cache-cc1")
}

# Gives constants, variables and the heap the same addresses with and without instrumentation, for
# programs whose path depends on them. Call after use_target.
pin_addresses() {
    local address
    printf -v address %#x $((FLASH_ORIGIN + FLASH_KIB * 1024 * 3 / 4))
    TARGET_LIBS+=("-Wl,--section-start=.rodata=$address")
    printf -v address %#x $((RAM_ORIGIN + RAM_KIB * 1024 / 8))
    TARGET_LIBS+=("-Wl,--section-start=.bss=$address")
    TARGET_LIBS+=("-Wl,--defsym=end=$((RAM_ORIGIN + RAM_KIB * 1024 / 4))")
}

# make_guide ELF DUMP GUIDE: turns a run into what --guide reads.
make_guide() {
    "$BAREPROF" merge -o "$3" "$1" "$2"
}
