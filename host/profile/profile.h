/* The one model that every report reads: what ran in an image, over any number of runs. */
#ifndef BAREPROF_PROFILE_PROFILE_H
#define BAREPROF_PROFILE_PROFILE_H

#include "base/order.h"
#include "image/debug.h"
#include "meta/meta.h"

struct run; /* one boot's dump, from host/transport */

/* How much is known about a function. */
enum detail {
    DETAIL_NONE,   /* nothing: it was left alone, or built without the launcher */
    DETAIL_ENTRY,  /* `calls` alone */
    DETAIL_BLOCKS, /* every arc */
};

/* Clock ticks. `shortest` and `longest` are of one call, callees included. */
struct profile_time {
    uint64_t self, total, shortest, longest;
};

struct profile_function {
    size_t index; /* within profile.functions */
    char *symbol; /* as in the ELF */
    char *name;   /* demangled */
    /* The address in the image, and the size without instrumentation. Both are 0 for a function
     * that only a compiler's counters name, having been inlined everywhere. */
    uint32_t address, bytes;
    const struct meta_function *code; /* NULL if the instrumenter never saw it */
    enum detail detail;
    bool cover; /* `calls` and `arcs` are 0 or 1: whether, not how often */
    uint64_t calls;
    uint64_t instructions; /* its own, executed; 0 without DETAIL_BLOCKS and in cover mode */
    uint64_t *arcs;        /* with DETAIL_BLOCKS: as solution.arcs, over all runs */
    uint64_t slack;        /* as solution.slack, over all runs */
    struct profile_time time;
    uint64_t samples;
    struct place place; /* of its definition, after profile_locate */
};

/* A node of the measured call tree. */
struct profile_stack {
    uint32_t parent; /* an earlier index, or META_NONE */
    /* A function, or else the name of the task or interrupt at a root, owned by the profile. */
    const struct profile_function *function;
    char *context;
    uint64_t calls, self; /* `self` is in ticks */
};

struct profile_sample {
    uint32_t address;
    uint64_t count;
};

struct profile_run {
    char *file;  /* where it was read from */
    char *label; /* the command line, or what the firmware set; may be empty */
};

struct profile {
    struct image *image;
    uint32_t identity; /* of the build */
    struct meta *meta;
    struct calls *calls; /* where the compilers' own counters hold call counts; read on first use */
    char **path_map;     /* for path_map_apply; may be NULL */
    struct debug *debug; /* NULL until profile_locate */
    /* struct profile_function: all linked code by address, then what profile_function_named adds */
    GPtrArray *functions;
    size_t linked_count;
    GHashTable *by_symbol;
    GArray *runs;              /* struct profile_run */
    GPtrArray *raw;            /* struct run, kept only with PROFILE_KEEP_RUNS */
    GPtrArray *notes;          /* strings that every report shows, such as a gap in a trace */
    GArray *stacks;            /* struct profile_stack; empty without time data */
    uint64_t ticks_per_second; /* 0 if unknown */
    GArray *samples;           /* struct profile_sample, one an address; empty without sampling */
    GHashTable *sample_slots;
};

/* A profile of an ELF file in which nothing has run yet. Refuses a stripped or foreign one. */
struct profile *profile_open(const char *elf, GError **error);
void profile_free(struct profile *profile);
typedef struct profile profile_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(profile_t, profile_free)

/* Reads the image's DWARF, which reports need. */
void profile_locate(struct profile *profile);

/* Forgets all that ran. */
void profile_clear(struct profile *profile);

/* Solves one run and adds it. Refuses a run of another build, and counts that cannot balance. */
bool profile_add_run(struct profile *profile, const struct run *run, const char *file,
                     GError **error);

enum profile_load { PROFILE_COUNTS_ONLY, PROFILE_KEEP_RUNS };

/* Opens an ELF file and adds every run in the PROFILE files, which end with NULL. */
struct profile *profile_load(const char *elf, char *const *files, char *const *path_map,
                             enum profile_load load, GError **error);

/* The counters (uint64_t *) of each run that PROFILE_KEEP_RUNS kept. They stay in the profile. */
GPtrArray *profile_raw_words(const struct profile *profile);

/* Writes runs (struct run) of an image as a profile file, atomically. */
bool profile_save(const char *path, const struct image *image, const GPtrArray *runs,
                  GError **error);
/* The same for all that a log holds, traces included. `last` is NULL, or the counters as they last
 * stood, for a trace or times with no dump after them. */
bool profile_save_log(const char *path, const struct image *image, const char *log,
                      const GPtrArray *last, GError **error);

/* The function that covers an address, or NULL. */
struct profile_function *profile_function_at(const struct profile *profile, uint32_t address);

/* The function with a symbol, which is added if the image has none. Of several static functions
 * with one name this gives the first: prefer profile_function_at. */
struct profile_function *profile_function_named(struct profile *profile, const char *symbol);

/* Adds counts indexed as solution.arcs to a function that has `code`. */
void profile_add_arcs(struct profile_function *function, const uint64_t *arcs);
/* Adds entries to a function of which nothing more is known. */
void profile_add_calls(struct profile_function *function, uint64_t calls);
void profile_add_samples(struct profile *profile, uint32_t address, uint64_t count);
/* Adds a note unless it is there already. */
void profile_note(struct profile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* All that is known to have been executed. */
uint64_t profile_instructions(const struct profile *profile);
uint64_t profile_samples(const struct profile *profile);

/* After a reset in mid-run, a function may have run without being entered. */
bool profile_ran(const struct profile_function *function);

/* Whether a function has counts for its blocks, and not only whether they ran. */
static inline bool profile_counts_blocks(const struct profile_function *function)
{
    return function->detail == DETAIL_BLOCKS && !function->cover;
}

/* The size of its code that is known never to have run. */
uint32_t profile_missed_bytes(const struct profile_function *function);

/* Why nothing is known about a function, or NULL. */
const char *profile_reason(const struct profile_function *function);

const char *profile_stack_name(const struct profile_stack *stack);

uint32_t profile_block_bytes(const struct meta_function *code, uint32_t block);

/* The line of a block's first instruction that has one, and of its last. */
struct place profile_block_start(const struct profile *profile, const struct meta_function *code,
                                 uint32_t block);
struct place profile_block_end(const struct profile *profile, const struct meta_function *code,
                               uint32_t block);

static inline struct profile_function *profile_function(const struct profile *profile, size_t index)
{
    return g_ptr_array_index(profile->functions, index);
}

#endif
