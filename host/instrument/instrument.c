/* Runs the passes over a file. A function that fails late, or that the assembler rejects, is left
 * alone and the file is done again, because the others' plans may have relied on it. */
#include "instrument/instrument.h"

#include "base/file.h"
#include "instrument/thumb/stub.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_ATTEMPTS = 6 };

/* What one attempt hands to the next. */
struct attempts {
    char **reasons;       /* by function: why it must be left alone */
    uint32_t *last_lines; /* by function: where it ends in the output */
};

static void analyse(struct unit *unit)
{
    link_calls(unit);
    FOR_EACH_FUNCTION (function, unit)
        build_blocks(function);
    analyse_calls(unit);
    FOR_EACH_FUNCTION (function, unit) {
        build_blocks(function);
        find_loops(function);
        unit->block_count += function->block_count;
    }
    find_live_registers(unit);
    find_exclusive_regions(unit);
    FOR_EACH_FUNCTION (function, unit)
        analyse_loops(function);
    estimate_weights(unit);
    FOR_EACH_FUNCTION (function, unit)
        route_edges(function);
}

static void plan(struct unit *unit)
{
    const struct instrument_options *options = unit->options;
    if (options->mode == MODE_COUNT && !options->entry_only)
        group_functions(unit);
    FOR_EACH_FUNCTION (function, unit) {
        if (options->entry_only)
            plan_entry(function);
        else if (options->mode == MODE_TRACE)
            plan_trace(function);
        else if (options->mode == MODE_TIME)
            plan_time(function);
        else if (options->mode == MODE_COVER)
            plan_coverage(function);
        else
            plan_counts(function);
    }
}

static void print_lines(const struct source *source, uint32_t first, uint32_t end, GString *out)
{
    for (uint32_t i = first; i < end; i++)
        line_print(out, source_line(source, i));
}

static uint32_t count_lines(const char *text)
{
    uint32_t count = 0;
    for (; (text = strchr(text, '\n')); text++)
        count++;
    return count;
}

static void print_unit(struct unit *unit, struct attempts *attempts, GString *out)
{
    uint32_t next = 0, lines = 0;
    for (uint32_t f = 0; f < unit->function_count; f++) {
        struct function *function = &unit->functions[f];
        const struct span *span = function->span;
        size_t start = out->len;
        print_lines(unit->source, next, span->first + 1, out);
        g_string_append_printf(out, ".Lbp%u:\n", function->label);
        if (function->skipped || !weave(function, out)) {
            print_lines(unit->source, span->first + 1, span->end, out);
            g_string_append_printf(out, ".Lbp%u:\n", function->label + 1);
        }
        print_lines(unit->source, span->end, next = span->end + 1, out);
        /* The constants of hand-written code must not wait behind functions that have grown. */
        if (unit->source->architecture)
            g_string_append(out, "\t.ltorg\n");
        record(function, out);
        attempts->last_lines[f] = lines += count_lines(out->str + start);
    }
    print_lines(unit->source, next, unit->source->lines->len, out);
    print_stubs(unit, out);
}

/* Returns false if a function had to be skipped after others had been planned around it. */
static bool rewrite(struct source *source, const struct instrument_options *options,
                    struct attempts *attempts, GString *out)
{
    g_autoptr(unit_t) unit = unit_new(source, options);
    for (uint32_t f = 0; f < unit->function_count; f++)
        unit->functions[f].skipped = attempts->reasons[f];
    choose_functions(unit);
    FOR_EACH_FUNCTION (function, unit)
        lift(function);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    FOR_EACH_FUNCTION (function, unit)
        g_ptr_array_add(chosen, function);
    analyse(unit);
    plan(unit);
    print_unit(unit, attempts, g_string_truncate(out, 0));
    bool settled = true;
    for (uint32_t i = 0; i < chosen->len; i++) {
        const struct function *function = chosen->pdata[i];
        if (function->skipped)
            attempts->reasons[function - unit->functions] = g_strdup(function->skipped);
        settled &= !function->skipped;
    }
    return settled;
}

static void give_up(const struct source *source, struct attempts *attempts, const char *reason)
{
    for (uint32_t f = 0; f < source->spans->len; f++)
        if (!attempts->reasons[f])
            attempts->reasons[f] = g_strdup(reason);
}

/* Returns whether the messages name a line of a function that was not already left alone. */
static bool blame(const struct source *source, struct attempts *attempts, const char *messages)
{
    g_autoptr(GRegex) pattern =
        g_regex_new(":(\\d+):(?:\\d+:)? [Ee]rror: (.*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool blamed = false;
    for (g_regex_match(pattern, messages, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *line = g_match_info_fetch(match, 1),
                        *message = g_match_info_fetch(match, 2);
        uint32_t f = 0;
        while (f < source->spans->len && attempts->last_lines[f] < strtoul(line, NULL, 10))
            f++;
        if (f < source->spans->len && !attempts->reasons[f]) {
            attempts->reasons[f] = g_strconcat("with probes it does not assemble: ", message, NULL);
            blamed = true;
        }
    }
    return blamed;
}

static bool assemble(struct source *source, const char *object,
                     const struct instrument_options *options, const struct assembler *assembler,
                     struct attempts *attempts, GError **error)
{
    g_autofree char *path = g_build_filename(assembler->scratch, "instrumented.s", NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int attempt = 1;; attempt++) {
        if (attempt == MOST_ATTEMPTS)
            give_up(source, attempts, "with probes its file does not assemble");
        if (!rewrite(source, options, attempts, text))
            continue;
        if (!file_write(path, text->str, text->len, error))
            return false;
        if (attempt >= MOST_ATTEMPTS)
            return assembler->run(assembler->context, path, object, NULL);
        g_autofree char *messages = NULL;
        if (assembler->run(assembler->context, path, object, &messages)) {
            fputs(messages ? messages : "", stderr);
            return true;
        }
        if (!blame(source, attempts, messages ? messages : ""))
            attempt = MOST_ATTEMPTS - 1;
    }
}

bool instrument(const char *path, const char *object, const struct instrument_options *options,
                const struct assembler *assembler, GError **error)
{
    g_autoptr(GBytes) contents = file_read(path, error);
    if (!contents)
        return false;
    size_t size = 0;
    const char *bytes = g_bytes_get_data(contents, &size);
    g_autoptr(source_t) source = source_parse(bytes, size);
    uint32_t count = source->spans->len;
    bool measured = count > 0 && source_measure(source, assembler);
    if (!measured && !assembler->run(assembler->context, path, object, NULL))
        return false;
    if (count == 0)
        return true;
    g_autofree uint32_t *last_lines = g_new0(uint32_t, count);
    g_autoptr(GPtrArray) reasons = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(reasons, (int)count);
    struct attempts attempts = {(char **)reasons->pdata, last_lines};
    if (!measured)
        give_up(source, &attempts, "the size of its instructions could not be measured");
    return assemble(source, object, options, assembler, &attempts, error);
}
