/* Runs into the model, and out to a profile file. */
#include "base/error.h"
#include "compilers/calls.h"
#include "flow/guide.h"
#include "profile/profile.h"
#include "profile/recordings.h"
#include "transport/layout.h"
#include "transport/runs.h"

static bool check_run(const struct profile *profile, const struct run *run, GError **error)
{
    if (!run_check_build(run, profile->identity, profile->image->path, error))
        return false;
    if (run->word_count != profile->meta->counter_bytes / sizeof(uint32_t))
        return fail(error, "%s: the dump has %zu counters, but %s has %zu; flash %s and run again",
                    run->source, run->word_count, profile->image->path,
                    profile->meta->counter_bytes / sizeof(uint32_t), profile->image->path);
    return true;
}

static bool add_solutions(struct profile *profile, const struct solution *solutions,
                          const char *file, GError **error)
{
    const struct meta *meta = profile->meta;
    for (size_t i = 0; i < meta->function_count; i++)
        if (solutions[i].fault)
            return fail(error,
                        "%s: the counts of %s cannot balance, so something overwrote its counters "
                        "at 0x%08x; look for a stack or heap overflow, or code that clears RAM",
                        file, meta->functions[i].symbol, meta->functions[i].counters);
    for (size_t i = 0; i < profile->linked_count; i++) {
        struct profile_function *function = profile_function(profile, i);
        if (!function->code || function->code->skipped)
            continue;
        const struct solution *solution = &solutions[function->code - meta->functions];
        profile_add_arcs(function, solution->arcs);
        function->slack += solution->slack;
    }
    return true;
}

static bool add_compiler_calls(struct profile *profile, const struct run *run, GError **error)
{
    if (!profile->calls && !(profile->calls = calls_read(profile->image, profile->path_map, error)))
        return false;
    for (guint i = 0; i < profile->calls->notes->len; i++)
        profile_note(profile, "%s", (char *)profile->calls->notes->pdata[i]);
    for (guint i = 0; i < profile->calls->functions->len; i++) {
        const struct counted_function *counted =
            &g_array_index(profile->calls->functions, struct counted_function, i);
        struct profile_function *function =
            counted->linked ? profile_function_at(profile, counted->address) : NULL;
        if (!function)
            function = profile_function_named(profile, counted->symbol);
        int64_t calls = calls_count(counted, run->words);
        if (calls < 0)
            profile_note(profile,
                         "%s: its counters were read in mid-pass, or lost an update to an "
                         "interrupt, so the calls of a run are left out",
                         function->name);
        if (function->detail != DETAIL_BLOCKS)
            profile_add_calls(function, (uint64_t)MAX(calls, 0));
    }
    return true;
}

bool profile_add_run(struct profile *profile, const struct run *run, const char *file,
                     GError **error)
{
    if (!check_run(profile, run, error))
        return false;
    struct solution *solutions = solve(profile->meta, run->words);
    bool added = add_solutions(profile, solutions, file, error);
    solution_free(profile->meta, solutions);
    if (!added || !add_compiler_calls(profile, run, error))
        return false;
    profile_add_sample_tables(profile, run);
    if (run->carries_lost)
        profile_note(profile, "more counters passed 2^32 than the runtime could note, so some "
                              "counts are wrong by a multiple of that; profile a shorter stretch");
    struct profile_run entry = {g_strdup(file), g_strdup(run->label)};
    g_array_append_val(profile->runs, entry);
    return true;
}

/* A run with no boot name can supersede no other, so it need not be kept. */
static bool add_file(struct profile *profile, const char *file, struct runs *named, GError **error)
{
    g_autoptr(runs_t) runs = runs_new();
    if (!profile_read_file(profile, file, runs, error))
        return false;
    for (guint i = 0; i < runs->list->len; i++) {
        const struct run *run = runs->list->pdata[i];
        if (run->boot ? !check_run(profile, run, error)
                      : !profile_add_run(profile, run, file, error))
            return false;
    }
    gsize count = 0;
    g_autofree struct run **taken = (struct run **)g_ptr_array_steal(runs->list, &count);
    for (gsize i = 0; i < count; i++)
        if (taken[i]->boot)
            runs_add(named, taken[i]);
        else
            run_free(taken[i]);
    return true;
}

struct profile *profile_load(const char *elf, char *const *files, char *const *path_map,
                             enum profile_load load, GError **error)
{
    g_autoptr(profile_t) profile = profile_open(elf, error);
    g_autoptr(runs_t) kept = runs_new();
    if (!profile)
        return NULL;
    profile->path_map = g_strdupv((char **)path_map);
    for (; *files; files++)
        if (load == PROFILE_KEEP_RUNS ? !profile_read_file(profile, *files, kept, error)
                                      : !add_file(profile, *files, kept, error))
            return NULL;
    for (guint i = 0; i < kept->list->len; i++) {
        const struct run *run = kept->list->pdata[i];
        if (!profile_add_run(profile, run, run->source, error))
            return NULL;
    }
    if (load == PROFILE_KEEP_RUNS)
        profile->raw = g_ptr_array_ref(kept->list);
    return g_steal_pointer(&profile);
}

GPtrArray *profile_raw_words(const struct profile *profile)
{
    GPtrArray *words = g_ptr_array_new();
    for (guint i = 0; i < profile->raw->len; i++)
        g_ptr_array_add(words, ((struct run *)profile->raw->pdata[i])->words);
    return words;
}

/* Runs to save, with the weights that `cc --guide` reads attached. */
static struct runs *guided_runs(const struct image *image, const GPtrArray *runs, GError **error)
{
    g_autofree struct layout *layout = layout_read(image, error);
    g_autoptr(meta_t) meta = layout ? meta_read(image, error) : NULL;
    if (!meta)
        return NULL;
    g_autoptr(GPtrArray) counters = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++) {
        const struct run *run = runs->pdata[i];
        if (!run_check_build(run, layout->identity, image->path, error))
            return NULL;
        if (run->word_count == meta->counter_bytes / 4)
            g_ptr_array_add(counters, run->words);
    }
    struct runs *guided = runs_new();
    GBytes *guide = guide_encode(meta, (const uint64_t *const *)counters->pdata, counters->len);
    if (guide)
        g_hash_table_insert(guided->attachments, g_strdup(GUIDE_ATTACHMENT), guide);
    return guided;
}

bool profile_save(const char *path, const struct image *image, const GPtrArray *runs,
                  GError **error)
{
    g_autoptr(runs_t) guided = guided_runs(image, runs, error);
    return guided &&
           runs_save(&(struct runs){.list = (GPtrArray *)runs, .attachments = guided->attachments},
                     path, error);
}

static void pass_over(void *context, const struct stream_packet *packet)
{
    (void)context, (void)packet;
}

static bool holds_stream(const struct image *image, const struct meta *meta, const char *log)
{
    g_autofree struct layout *layout = layout_read(image, NULL);
    return layout && stream_read(&(struct stream_source){image, meta, layout->identity, log, NULL},
                                 pass_over, NULL, NULL);
}

bool profile_save_log(const char *path, const struct image *image, const char *log,
                      const GPtrArray *last, GError **error)
{
    g_autoptr(runs_t) runs = runs_new();
    const GPtrArray *instead = NULL;
    if (!runs_read(runs, log, error)) {
        g_autoptr(meta_t) meta = meta_read(image, NULL);
        if (!meta || (meta->counter_bytes && !last) || !holds_stream(image, meta, log))
            return false;
        instead = last;
        g_clear_error(error);
    }
    g_autoptr(runs_t) guided = guided_runs(image, instead ? instead : runs->list, error);
    return guided && profile_extract(log, instead, guided->attachments, path, error);
}
