#include "launcher/link.h"

#include "base/error.h"
#include "base/file.h"
#include "launcher/placement.h"
#include "launcher/record.h"
#include "launcher/runtime.h"
#include "launcher/sizes.h"
#include "launcher/tools.h"
#include "seal/memory.h"

#include <stdio.h>
#include <unistd.h>

/* How much room the runtime needs, and whether the counters are well placed, shows only in the
 * linked image. So a link is a series of attempts, of which the user sees the last. */
enum { MOST_ATTEMPTS = 8 };

struct link {
    const struct launch *launch;
    GPtrArray *linker; /* the user's command */
    const char *output, *dependencies;
    struct scripts *scripts;
    struct placement placements[MOST_PLACEMENTS];
    guint placement, placement_count;
    struct runtime_request runtime;
    bool guessed;       /* the runtime's sizes are those of the previous image */
    char *out, *errors; /* files that hold what the linker last printed */
    int status;
};

enum outcome { DONE, AGAIN, FAILED };

/* Returns false for a command that makes no firmware image. */
static bool read_command(struct link *link, char *const *words)
{
    static const char *const no_image[] = {"-r",      "-i",        "-Ur",    "--relocatable",
                                           "-shared", "--version", "--help", NULL};
    static const char *const stripping[] = {"-s", "--strip-all", "-strip-all", NULL};
    for (char *const *word = words; *word; word++) {
        if (g_strv_contains(no_image, *word))
            return false;
        if (g_str_equal(*word, "-o") && word[1])
            link->output = word[1];
        if (g_str_equal(*word, "--dependency-file"))
            link->dependencies = word[1];
        if (g_str_has_prefix(*word, "--dependency-file="))
            link->dependencies = strchr(*word, '=') + 1;
        if (g_strv_contains(stripping, *word))
            notice("ignoring %s: reports need the symbols, and they take no flash", *word);
        else
            words_add(link->linker, *word, NULL);
    }
    return true;
}

static void insert_runtime(GPtrArray *linker, guint position, const GPtrArray *archives)
{
    g_ptr_array_insert(linker, (int)position++, g_strdup("--start-group"));
    for (guint i = 0; i < archives->len; i++)
        g_ptr_array_insert(linker, (int)position++, g_strdup(archives->pdata[i]));
    g_ptr_array_insert(linker, (int)position, g_strdup("--end-group"));
}

/* The runtime goes last, where every reference to it has been seen, and also before libgcov, whose
 * entry points it replaces. */
static void add_runtime(GPtrArray *linker, const GPtrArray *archives)
{
    guint gcov = 0;
    if (g_ptr_array_find_with_equal_func(linker, "-lgcov", g_str_equal, &gcov))
        insert_runtime(linker, gcov, archives);
    words_add(linker, "--no-whole-archive", "-u", "bareprof_reset_hook", NULL);
    insert_runtime(linker, linker->len, archives);
}

static bool run_linker(struct link *link, char *const *extra, GError **error)
{
    const struct launch *launch = link->launch;
    g_autoptr(GPtrArray) command = words_new(words_argv(link->linker));
    g_autoptr(GPtrArray) archives = runtime_archives(launch, &link->runtime, error);
    if (!archives ||
        !placement_apply(launch, link->scripts, &link->placements[link->placement], command,
                         error) ||
        (link->runtime.for_compiler &&
         !placement_add_records(launch, link->scripts, command, error)))
        return false;
    add_runtime(command, archives);
    words_extend(command, extra);
    GPid pid =
        process_start(&(struct process){words_argv(command), NULL, link->out, link->errors}, error);
    if (pid)
        link->status = process_wait(pid);
    return pid != 0;
}

static GString *linker_text(const struct link *link, const char *path)
{
    g_autofree char *raw = captured_text(path);
    GString *text = g_string_new(raw);
    placement_restore_names(link->launch, link->scripts, text);
    return text;
}

static bool next_placement(struct link *link)
{
    if (link->placement + 1 == link->placement_count)
        return false;
    link->placement++;
    return true;
}

static enum outcome after_failure(struct link *link, GError **error)
{
    g_autofree char *messages = captured_text(link->errors);
    if (strstr(messages, "bareprof_init") && strstr(messages, "core-record-trace") &&
        strstr(messages, "core-record-time")) {
        fail(error,
             "%s: some objects were compiled with --mode=trace and some with --mode=time; clean, "
             "and build with one of them",
             link->output);
        return FAILED;
    }
    if (!link->placements[link->placement].before &&
        (strstr(messages, "not found for insert") || strstr(messages, "unable to insert"))) {
        fail(error,
             "%s: the linker script has no .data or .bss section, so there is no place for the "
             "counters; add one",
             link->output);
        return FAILED;
    }
    if (!link->runtime.for_compiler &&
        (strstr(messages, "__gcov_") || strstr(messages, "__llvm_prof"))) {
        link->runtime.for_compiler = true;
        return AGAIN;
    }
    if (link->guessed && sizes_overflowed(messages)) {
        link->guessed = false;
        link->runtime.sizes = SEAL_SMALLEST;
        return AGAIN;
    }
    /* lld wants .init_array and thread-local data side by side, for a loader that is not there. */
    if (strstr(messages, "relro sections") &&
        !g_ptr_array_find_with_equal_func(link->linker, "norelro", g_str_equal, NULL)) {
        words_add(link->linker, "-z", "norelro", NULL);
        return AGAIN;
    }
    /* A script that gives .data an address of its own has no room before it. */
    return strstr(messages, "overlaps") && next_placement(link) ? AGAIN : FAILED;
}

static enum outcome attempt(struct link *link, GError **error)
{
    if (!run_linker(link, NULL, error) || scratch_interrupted())
        return FAILED;
    if (link->status)
        return after_failure(link, error);
    if (!g_file_test(link->output, G_FILE_TEST_IS_REGULAR))
        return DONE;
    g_autoptr(image_t) image = image_open(link->output, error);
    if (!image)
        return FAILED;
    if (!link->runtime.for_compiler && compilers_present(image)) {
        link->runtime.for_compiler = true;
        return AGAIN;
    }
    struct placement *placement = &link->placements[link->placement];
    if (!placement->pins_hook && memory_copies_hook(image)) {
        placement->pins_hook = true;
        return AGAIN;
    }
    if (!memory_check(image, NULL) && next_placement(link))
        return AGAIN;
    g_autoptr(seal_plan_t) plan =
        seal_plan(image, link->launch->options.mode == MODE_COMPILER, error);
    if (!plan)
        return FAILED;
    /* Asking for equal sizes, not just enough, makes the image independent of the guess. */
    if (memcmp(&plan->sizes, &link->runtime.sizes, sizeof plan->sizes) != 0) {
        link->runtime.sizes = plan->sizes;
        link->guessed = false;
        return AGAIN;
    }
    return seal_apply(plan, image, error) ? DONE : FAILED;
}

/* After an edit the sizes are nearly always those of the last link, which saves an attempt. */
static void guess_sizes(struct link *link)
{
    g_autoptr(image_t) previous =
        g_file_test(link->output, G_FILE_TEST_IS_REGULAR) ? image_open(link->output, NULL) : NULL;
    link->guessed = previous && seal_room(previous, &link->runtime.sizes);
    if (!link->guessed)
        link->runtime.sizes = SEAL_SMALLEST;
}

/* Links once more, past the overflow, to see what takes the room. */
static void explain_overflow(struct link *link, const char *messages)
{
    g_autofree char *oversized = scratch_file(link->launch, "oversized.elf");
    if (!run_linker(link, (char *[]){"--noinhibit-exec", "-o", oversized, NULL}, NULL))
        return;
    g_autoptr(image_t) image = image_open(oversized, NULL);
    if (image)
        sizes_advise(image, messages, link->placements[link->placement].region);
}

static bool finish(const struct link *link, GError **error)
{
    if (link->dependencies) {
        g_autoptr(GString) text = linker_text(link, link->dependencies);
        if (!file_write(link->dependencies, text->str, text->len, error))
            return false;
    }
    if (!link->launch->options.sizes)
        return true;
    g_autoptr(image_t) image = image_open(link->output, error);
    return image && sizes_print(image, error);
}

static int link_until_settled(struct link *link, GError **error)
{
    enum outcome outcome = AGAIN;
    for (int i = 0; i < MOST_ATTEMPTS && outcome == AGAIN; i++)
        outcome = attempt(link, error);
    if (outcome == AGAIN)
        fail(error, "%s: each link gives other counters; is the build changing its inputs?",
             link->output);
    g_autoptr(GString) out = linker_text(link, link->out);
    g_autoptr(GString) errors = linker_text(link, link->errors);
    fputs(out->str, stdout);
    fflush(stdout);
    fputs(errors->str, stderr);
    if (outcome == DONE && finish(link, error))
        return 0;

    /* An image that is not sealed must not look up to date. */
    if (g_file_test(link->output, G_FILE_TEST_IS_REGULAR))
        unlink(link->output);
    int status = link->status ? link->status : 1;
    if (sizes_overflowed(errors->str) && !scratch_interrupted())
        explain_overflow(link, errors->str);
    return status;
}

static int link_with(const struct launch *launch, char **words, GError **error)
{
    g_autoptr(GPtrArray) command = words_new(NULL);
    g_autofree char *out = scratch_file(launch, "linker.out");
    g_autofree char *errors = scratch_file(launch, "linker.errors");
    struct link link = {
        .launch = launch,
        .linker = command,
        .output = "a.out",
        .runtime.for_compiler = launch->options.mode == MODE_COMPILER,
        .out = out,
        .errors = errors,
    };
    if (!read_command(&link, words))
        return process_run(&(struct process){.argv = words}, error);
    if (launch->is_linker) {
        fail(error,
             "%s: none of the objects was compiled with `bareprof cc`, so the CPU is unknown; "
             "compile them with it, or link through the compiler",
             link.output);
        return 1;
    }
    g_autoptr(scripts_t) scripts = link.scripts = scripts_read(words_argv(command));
    link.placement_count = placements_list(launch, scripts, link.placements, error);
    if (!link.placement_count)
        return 1;
    guess_sizes(&link);
    return link_until_settled(&link, error);
}

int link_image(const struct launch *launch, char *const *linker, GError **error)
{
    g_auto(GStrv) words = expand_response_files(linker);
    g_autoptr(GPtrArray) recorded = launch->invocation.names_cpu ? NULL : record_compiler(words);
    if (!recorded || !recorded->len)
        return link_with(launch, words, error);
    struct launch informed = *launch;
    informed.command = words_argv(recorded);
    informed.is_linker = false;
    invocation_parse(&informed.invocation, informed.command + 1);
    int status = link_with(&informed, words, error);
    invocation_clear(&informed.invocation);
    return status;
}
