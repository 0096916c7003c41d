/* A QEMU plugin that records every instruction's count and jumps. Its options:
 *   elf=FILE        the running image, for its symbols
 *   out=FILE        where the record goes
 *   from=SYMBOL     start when this is first reached, not at reset
 *   until=SYMBOL    stop when this is first reached, not at exit
 *   limit=N         end QEMU with status 122 after N instructions
 *   marks=FILE      lines of "ADDRESS LABEL", as from `compare --marks`, and
 *   sequence=FILE   where a mark's label goes each time that its address is run */
#include "base/error.h"
#include "image/image.h"
#include "qemu.h"
#include "record.h"
#include "thumb.h"

#include <stdio.h>

#define EXPORT __attribute__((visibility("default")))

struct site {
    struct step step;
    enum flow flow;
    unsigned it_length;
    int32_t stack_growth;
    bool entry;         /* the first of a function that is not a stub */
    bool stub;          /* in code that bareprof's probes share */
    bool switch_helper; /* in one of libgcc's, whose call and return are taken as one jump */
    uint32_t awaited;   /* how many entries of `callers` would resume here */
    const struct image_symbol *function;
    const char *label;
};

static struct image *image;
static GData *options;
static GHashTable *sites, *labels;
static FILE *sequence;
static uint32_t from, until, longjmp_address, unwinder_address;
static uint64_t budget = UINT64_MAX;
static enum { WAITING, RECORDING, FINISHED } state;

static struct site *previous;
static bool previous_in_it, in_longjmp, unwinding;
static bool stack_switched; /* sp has been set, and nothing has been popped since */
static unsigned it_left;

/* The calls and exceptions that have not come back. */
struct call {
    struct site *site;
    int32_t depth;
};
static GArray *callers;
static int32_t depth;

static struct site *site_at(uint32_t address)
{
    struct site *site = g_hash_table_lookup(sites, GUINT_TO_POINTER(address));
    if (!site) {
        site = g_new0(struct site, 1);
        site->step.address = address;
        g_hash_table_insert(sites, GUINT_TO_POINTER(address), site);
    }
    return site;
}

static void count_jump(struct step *step, uint32_t to)
{
    if (!step->jumps)
        step->jumps = g_array_new(false, false, sizeof(struct jump));
    struct jump *jumps = (struct jump *)step->jumps->data;
    for (size_t i = 0; i < step->jumps->len; i++) {
        if (jumps[i].to == to) {
            jumps[i].count++;
            return;
        }
    }
    g_array_append_vals(step->jumps, &(struct jump){to, 1}, 1);
}

/* Matches a return with its call, dropping the calls that a longjmp or throw has abandoned. */
static void resume(const struct site *target)
{
    for (;;) {
        struct call call = g_array_index(callers, struct call, callers->len - 1);
        g_array_set_size(callers, callers->len - 1);
        struct site *next = site_at(step_end(&call.site->step));
        next->awaited--;
        if (next == target) {
            call.site->step.resumed++;
            depth = call.depth;
            return;
        }
    }
}

static void follow(struct site *source, const struct site *target)
{
    bool certain = source->flow != FLOW_NONE && source->flow != FLOW_MAYBE && !previous_in_it;
    if (!certain && target->step.address == step_end(&source->step))
        return;
    count_jump(&source->step, target->step.address);
    if (source->stub || target->stub)
        return; /* a stub may return past data that follows its call */
    if (source->flow == FLOW_CALL && source->function == target->function && !target->entry)
        return; /* Thumb-1 uses bl as a long branch */
    /* A non-local goto or a throw may land just after the call that led to it, without returning.
     */
    bool non_local = unwinding || (stack_switched && source->step.encoding != THUMB_BX_LR &&
                                   !source->stack_growth);
    stack_switched = unwinding = false;
    if (source->flow == FLOW_CALL || source->flow == FLOW_NONE) {
        g_array_append_vals(callers, &(struct call){source, depth}, 1);
        site_at(step_end(&source->step))->awaited++;
    } else if (in_longjmp && source->flow == FLOW_INDIRECT) {
        in_longjmp = false;
        site_at(target->step.address - 4)->step.resumed++; /* setjmp returns again */
    } else if (source->flow == FLOW_INDIRECT && target->awaited && !non_local &&
               !thumb_dispatches(source->step.encoding)) {
        resume(target);
    }
}

static void measure_stack(struct site *site)
{
    static int32_t stub_depth;
    if (site->entry)
        depth = 0;
    if (!site->stub)
        stub_depth = 0;
    /* Whether a conditional return ran cannot be seen here; resume() undoes one that did. */
    int32_t *own = site->stub ? &stub_depth : &depth;
    *own += site->flow == FLOW_NONE ? site->stack_growth : 0;
    site->step.depth = MAX(site->step.depth, *own);
}

static void execute(unsigned cpu, void *data)
{
    (void)cpu;
    struct site *site = data;
    if (state == WAITING && (!from || site->step.address == from))
        state = RECORDING;
    if (state != RECORDING)
        return;
    if (!site->switch_helper) {
        if (previous)
            follow(previous, site);
        previous = site;
        previous_in_it = it_left > 0;
        it_left = it_left ? it_left - 1 : site->it_length;
    }
    if (site->step.address == until) {
        state = FINISHED;
        return;
    }
    if (budget-- == 0)
        _Exit(122);
    site->step.count++;
    in_longjmp |= site->step.address == longjmp_address;
    stack_switched = thumb_sets_sp(site->step.encoding) || (stack_switched && !site->stack_growth);
    unwinding |= site->step.address == unwinder_address;
    measure_stack(site);
    if (site->label)
        fprintf(sequence, "%s\n", site->label);
}

static void translate(uint64_t id, struct qemu_plugin_tb *block)
{
    (void)id;
    for (size_t i = 0; state != FINISHED && i < qemu_plugin_tb_n_insns(block); i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, i);
        const uint16_t *halves = qemu_plugin_insn_data(instruction);
        if (qemu_plugin_insn_size(instruction) == 0)
            continue;
        struct site *site = site_at((uint32_t)qemu_plugin_insn_vaddr(instruction));
        const struct image_symbol *function = image_function_at(image, site->step.address);
        /* At the end of a page QEMU looks ahead, and the size includes what it has read. */
        site->step.encoding =
            halves[0] >= 0xE800 ? (uint32_t)halves[0] << 16 | halves[1] : halves[0];
        site->function = function;
        site->flow = thumb_flow(site->step.encoding);
        site->it_length = thumb_it_length(site->step.encoding);
        site->switch_helper = function && g_str_has_prefix(function->name, "__gnu_thumb1_case_");
        site->stack_growth = thumb_stack_growth(site->step.encoding);
        site->stub = function && g_str_has_prefix(function->name, "__bareprof_");
        site->entry = function && function->address == site->step.address && !site->stub &&
                      !site->switch_helper;
        site->label = g_hash_table_lookup(labels, GUINT_TO_POINTER(site->step.address));
        qemu_plugin_register_vcpu_insn_exec_cb(instruction, execute, QEMU_PLUGIN_CB_NO_REGS, site);
    }
}

static void finish(uint64_t id, void *data)
{
    (void)id, (void)data;
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    g_autoptr(GError) error = NULL;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, sites);
    for (void *site; g_hash_table_iter_next(&iterator, NULL, &site);)
        g_ptr_array_add(steps, &((struct site *)site)->step);
    if (!record_write(g_datalist_get_data(&options, "out"), steps, &error))
        notice("%s", error->message);
    if (sequence)
        fclose(sequence);
}

static uint32_t address_of(const char *name)
{
    const struct image_symbol *symbol = image_symbol(image, name);
    return symbol ? (uint32_t)symbol->address : 0;
}

static bool find_symbol(const char *option, uint32_t *address, GError **error)
{
    const char *name = g_datalist_get_data(&options, option);
    const struct image_symbol *symbol = name ? image_symbol(image, name) : NULL;
    *address = symbol ? (uint32_t)symbol->address : 0;
    return symbol || !name || fail(error, "%s: no symbol %s", image->path, name);
}

static bool read_marks(GError **error)
{
    const char *path = g_datalist_get_data(&options, "marks");
    const char *output = g_datalist_get_data(&options, "sequence");
    char *text;
    if (!path)
        return true;
    if (!g_file_get_contents(path, &text, NULL, error))
        return false;
    for (char *line; (line = strsep(&text, "\n")) && *line;) {
        unsigned address = (unsigned)strtoul(line, &line, 16);
        g_hash_table_insert(labels, GUINT_TO_POINTER(address), g_strchug(line));
    }
    sequence = output ? fopen(output, "w") : NULL;
    return sequence || fail(error, "marks= needs a writable sequence=");
}

static bool configure(GError **error)
{
    const char *elf = g_datalist_get_data(&options, "elf");
    if (!elf || !g_datalist_get_data(&options, "out"))
        return fail(error, "the oracle needs elf= and out=");
    const char *limit = g_datalist_get_data(&options, "limit");
    if (limit)
        budget = strtoull(limit, NULL, 10);
    image = image_open(elf, error);
    longjmp_address = image ? address_of("longjmp") : 0;
    unwinder_address = image ? address_of("__restore_core_regs") : 0;
    return image && find_symbol("from", &from, error) && find_symbol("until", &until, error) &&
           read_marks(error);
}

EXPORT int qemu_plugin_version = 1;

EXPORT int qemu_plugin_install(uint64_t id, const void *information, int argc, char **argv)
{
    (void)information;
    for (int i = 0; i < argc; i++) {
        g_auto(GStrv) pair = g_strsplit(argv[i], "=", 2);
        g_datalist_set_data(&options, pair[0], g_strdup(pair[1]));
    }
    sites = g_hash_table_new(NULL, NULL);
    labels = g_hash_table_new(NULL, NULL);
    callers = g_array_new(false, false, sizeof(struct call));
    g_autoptr(GError) error = NULL;
    if (!configure(&error)) {
        notice("%s", error->message);
        return 1;
    }
    qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
    qemu_plugin_register_atexit_cb(id, finish, NULL);
    return 0;
}
