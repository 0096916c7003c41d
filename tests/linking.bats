#!/usr/bin/env bats
# Linking and sealing beside each kind of vendor script, with dirty RAM.

setup() {
    load launcher/helpers
    enter_project
    cc "${GCC[@]}" -O2 -c "${SOURCES[@]}"
    OPTIONS=()
}

# link [ARGUMENT...]: with GNU ld, which must have nothing to say.
link() {
    cc "${OPTIONS[@]}" "${GCC[@]}" -nostdlib -Wl,--fatal-warnings,--no-warn-rwx-segments \
        startup.o main.o work.o -o app.elf "$@"
}

assert_exact_with_both_linkers() {
    link "$@"
    assert_exact app.elf
    cc "${OPTIONS[@]}" ld.lld-19 --fatal-warnings startup.o main.o work.o -o app.elf "$@"
    assert_exact app.elf
}

@test "several RAM regions, and the heap straight after .bss" {
    cp vendor.ld original
    assert_exact_with_both_linkers -T vendor.ld
    [[ $(address_of app.elf __start_bareprof_counters) == 2000* ]]
    cmp vendor.ld original
}

@test "--region chooses another, and lists them for a wrong name" {
    OPTIONS=(--region=OTHER)
    assert_exact_with_both_linkers -T vendor.ld
    [ "$(address_of app.elf __start_bareprof_counters)" = 21000000 ]
    OPTIONS=(--region=SRAM2)
    run -1 link -T vendor.ld
    [[ $output == *"no such memory region; it has FLASH, OTHER, RAM"* ]]
    OPTIONS=(--region=FLASH)
    run -1 link -T vendor.ld
    [[ $output == *"outside RAM"* ]]
}

@test "a script with no section in RAM is refused, with that cause" {
    echo 'SECTIONS { .text : { *(.text*) } }' >bare.ld
    run -1 link -T bare.ld
    [[ $output == *"has no .data or .bss section"* ]]
}

@test "INCLUDE, aliases, other section names, CRLF, and several -T options" {
    mkdir 'script dir'
    sed -n '/^MEMORY/,/^}/p' vendor.ld >memory.ld
    echo 'REGION_ALIAS("REGION_DATA", RAM);' >>memory.ld
    sed -e '/^MEMORY/,/^}/d' -e 's/> RAM/>REGION_DATA/' -e 's/\.data\([ )]\)/.relocate\1/' \
        -e 's|\.bss (|/* .bss : { */zero (|' -e 's/$/\r/' vendor.ld >'script dir/sections.ld'
    echo 'INCLUDE sections.ld' >middle.ld
    echo 'INCLUDE "middle.ld"' >outer.ld
    assert_exact_with_both_linkers -L 'script dir' -T memory.ld -Touter.ld
}

@test "a script from a specs file, or given through -Wl" {
    printf '*link:\n+ -Tvendor.ld\n\n' >board.specs
    link --specs=./board.specs
    assert_exact app.elf
    link -Wl,--script=vendor.ld,--gc-sections
    assert_exact app.elf
}

@test "a startup that zeroes from the end of .data, or copies up to .bss" {
    local macro
    for macro in ZERO_START=_edata COPY_END=_sbss; do
        cc "${GCC[@]}" -O2 "-D$macro" -c startup.c
        link -T vendor.ld
        assert_exact app.elf
    done
}

@test "symbols that are set between the sections" {
    sed -e 's/_sidata = .*/. = ALIGN(4); _sidata = .;/' -e 's/\.data :/& AT(_sidata)/' \
        -e 's/ AT > FLASH//' vendor.ld >load.ld
    assert_exact_with_both_linkers -T load.ld
    sed 's/\.data : { _sdata = \.;/. = ORIGIN(RAM); _sdata = .; .data : {/' vendor.ld >start.ld
    assert_exact_with_both_linkers -T start.ld
}

@test "no MEMORY command, and .data at a fixed address" {
    sed -e '/^MEMORY/,/^}/d' -e 's/^_estack.*/_estack = 0x20004000;/' -e 's/> [A-Z].*//' \
        -e 's/_sidata = .*/_sidata = .; . = 0x20000000;/' -e 's/\.data :/& AT(_sidata)/' \
        vendor.ld >plain.ld
    assert_exact_with_both_linkers -T plain.ld
    sed 's/\.data :/.data 0x20000000 :/' vendor.ld >fixed.ld
    assert_exact_with_both_linkers -T fixed.ld
}

@test "all code but the startup is copied to RAM" {
    "${GCC[@]}" -O2 -c startup.c
    sed -e 's/\*(\.text\*) \*(\.rodata\*)/startup.o(.text*)/' \
        -e 's/\*(\.data\*)/*(.text*) *(.rodata*) &/' vendor.ld >ram.ld
    link -T ram.ld
    run_dirty app.elf
    [[ $(address_of app.elf work) == 2000* ]]
    [ "$(calls app.elf main work odd)" = "1 10 5" ]
}

@test "a function that the script moves to RAM is named, if its probes call into flash" {
    cat >rare.c <<'END'
void rare(volatile int *p) { if (__builtin_expect(p[0], 0)) p[1] = 1; if (__builtin_expect(p[2], 0)) p[3] = 1; }
END
    cc "${GCC[@]}" -Os -c rare.c
    sed -e 's/\*(\.text\*)/*(EXCLUDE_FILE(rare.o) .text) *(.text.*)/' \
        -e 's/\*(\.data\*)/rare.o(.text) &/' vendor.ld >ram.ld
    run -0 link -T ram.ld rare.o
    [[ $output == *"rare runs from RAM, but its probes call code in flash"* ]]
}

@test "an image behind a bootloader, with a checksum in its vector table" {
    cat >boot.c <<'END'
__attribute__((naked)) void boot(void) { __asm__("mov r0, #0x8000; ldm r0, {r0, r1}; mov sp, r0; bx r1"); }
__attribute__((section(".isr_vector"))) void *const vectors[] = {(void *)0x20001000, boot};
END
    "${GCC[@]}" -nostdlib -T vendor.ld -e boot boot.c -o boot.elf
    local sum='_estack + Reset_Handler + 2 * Fault_Handler + 3'
    sed -e 's/ORIGIN = 0x00000000/ORIGIN = 0x8000/' \
        -e "s/KEEP(\*(.isr_vector))/& LONG(0) LONG(0) LONG(0) LONG(0 - ($sum))/" vendor.ld >app.ld
    link -T app.ld
    assert_exact app.elf --qemu-arg=-device --qemu-arg=loader,file=boot.elf
    arm-none-eabi-objcopy -O binary app.elf app.bin
    [ $((($(od -An -v -tu4 -w32 -N32 app.bin | xargs | tr ' ' +)) % 2 ** 32)) = 0 ]
}

@test "picolibc's own script and startup" {
    cc "${GCC[@]}" -O2 --specs=picolibc.specs --oslib=semihost --crt0=hosted main.c work.c \
        -Wl,--defsym=__flash=0,--defsym=__flash_size=64K,--defsym=__ram=0x20000000 -o app.elf
    run_dirty app.elf
    [ "$(calls app.elf main work odd)" = "1 10 5" ]
}

@test "the linker's messages come once, and name the user's script and line" {
    sed -i 's/end = \.;/end = ;/' vendor.ld
    run -1 link -T vendor.ld
    [[ $output == *":vendor.ld:18: syntax error"* ]]
    cp "$ROOT/tests/firmware/launcher/vendor.ld" .
    run -0 link -T vendor.ld -s -Wl,--print-memory-usage,--dependency-file=link.d
    [ "$(grep -c 'Memory region' <<<"$output")" = 1 ]
    [[ $output == *"ignoring -s"* ]]
    grep -q '^vendor.ld:' link.d
}

@test "--sizes agrees with size, and unused parts of the runtime cost nothing" {
    OPTIONS=(--sizes)
    run -0 link -T vendor.ld
    local ram flash
    read -r flash ram _ <<<"${lines[-1]}"
    [[ $output == *" work.c"* ]]
    [ -z "$(address_of app.elf bareprof_poll)" ]
    echo "const char bareprof_init, bareprof_dump, bareprof_semihost_sink;" >stub.c
    "${GCC[@]}" "${BARE[@]}" -I"$ROOT/core/include" "${SOURCES[@]}" stub.c -o plain.elf 2>/dev/null
    arm-none-eabi-size plain.elf app.elf | awk -v flash="$flash" -v ram="$ram" '
        NR > 1 { text = $1 - text; bss = $3 - bss }
        END { print text, flash, bss, ram; exit !((text - flash) ^ 2 < 48 ^ 2 && (bss - ram) ^ 2 < 16 ^ 2) }'
}

@test "when a region overflows, the suggested files make it fit" {
    link -T vendor.ld
    local used=$((0x$(address_of app.elf _ebss) - 0x20000000))
    sed "s/LENGTH = 16K/LENGTH = $((used - 8))/" vendor.ld >small.ld
    run -1 link -T small.ld
    [[ $output == *"RAM is 8 bytes too small"*--mode=cover* ]]
    [ ! -e app.elf ]
    local file=${output#*--exclude-file=\'}
    cc "--exclude-file=${file%%\'*}" "${GCC[@]}" -O2 -nostdlib -T small.ld "${SOURCES[@]}" -o app.elf
}

@test "the carry table grows with the image, unless its size is given" {
    carries() {
        arm-none-eabi-objcopy -O binary app.elf app.bin
        od -An -tu2 -j $((0x$(address_of app.elf bareprof_layout) + 8)) -N2 app.bin | xargs
    }
    seq 600 | sed 's/.*/void f&(void) { __asm__(""); }/' >many.c
    cc "${GCC[@]}" -c many.c
    link -T vendor.ld many.o
    [ "$(carries)" = 15 ]
    assert_exact app.elf
    OPTIONS=(--define=BAREPROF_CARRIES=2)
    link -T vendor.ld many.o
    [ "$(carries)" = 2 ]
    assert_exact app.elf
}

by_hand() {
    "${GCC[@]}" -nostdlib -Wl,--gc-sections,-u,bareprof_reset_hook startup.o main.o work.o \
        runtime/*.o -o app.elf "$@"
}

compile_runtime() {
    mkdir -p runtime
    (cd runtime && "${GCC[@]}" -Os -ffreestanding -ffunction-sections -fdata-sections -c \
        -I"$ROOT/port/cortex-m" "$ROOT"/{core,semihost,port/cortex-m}/*.c)
}

@test "by hand: seal completes the image, or says what is wrong with it" {
    compile_runtime
    sed -i '/OTHER/d' vendor.ld
    by_hand -T "$ROOT/linker/bareprof.ld" -T vendor.ld
    run -1 run_dirty app.elf
    [[ $output == *seal* ]]
    "$BAREPROF" seal app.elf
    cp app.elf once.elf
    "$BAREPROF" seal app.elf
    cmp app.elf once.elf
    assert_exact app.elf

    sed 's/BEFORE/AFTER/' "$ROOT/linker/bareprof.ld" >after.ld
    sed -e 's/_ebss = \.;/& end = .;/' -e '/^    end = /d' vendor.ld >heap.ld
    by_hand -T after.ld -T heap.ld
    run -1 "$BAREPROF" seal app.elf
    [[ $output == *"under the heap"*--region* ]]

    seq 60 | sed 's/.*/void f&(void) { __asm__(""); }/' >many.c
    cc "${GCC[@]}" -c many.c
    "${GCC[@]}" -Os -DBAREPROF_CHUNKS=1 -I"$ROOT/port/cortex-m" -c "$ROOT/core/storage.c" -o runtime/storage.o
    by_hand -T "$ROOT/linker/bareprof.ld" -T vendor.ld many.o -Wl,--no-gc-sections
    run -1 "$BAREPROF" seal app.elf
    [[ $output == *"-DBAREPROF_CHUNKS=8 -DBAREPROF_CHUNK_WORDS="* ]]

    arm-none-eabi-strip app.elf
    run -1 "$BAREPROF" seal app.elf
    [[ $output == *stripped* ]]
    run -1 "$BAREPROF" seal main.o
    [[ $output == *"not a linked image"* ]]
    run -1 "$BAREPROF" seal "$BAREPROF"
    [[ $output == *"not firmware"* ]]
}
