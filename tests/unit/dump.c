/* From the runtime's counters to the host's runs. */
#include "tests/wire/capture.h"

#include "base/file.h"

#include <glib/gstdio.h>

static void test_round_trip(const void *binary)
{
    for (int round = 0; round < 100; round++) {
        g_autoptr(GString) log = start_log(binary);
        count_randomly(round * round / 4);
        native_counters[round] = 0;
        tally[round] &= ~(uint64_t)UINT32_MAX;
        count((uint32_t)round, round % 2 ? 0x80000000u : UINT32_MAX);
        dump();
        assert_exact(log);
    }
}

static void test_label(const void *binary)
{
    g_autofree char *longest = g_strnfill(BAREPROF_LABEL_BYTES, '\xfe');
    g_autofree char *too_long = g_strnfill(5000, 'x');
    const char *labels[][2] = {{NULL, ""},
                               {"a `b` ~{c}\n\x1e\xc2\xb0", "a `b` ~{c}\n\x1e\xc2\xb0"},
                               {longest, longest},
                               {too_long, "(too long)"}};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
        g_autoptr(GString) log = start_log(binary);
        g_autoptr(runs_t) runs = runs_new();
        bareprof_label(labels[i][0]);
        dump();
        g_assert_true(runs_parse(runs, "log", log->str, log->len, NULL));
        g_assert_cmpstr(((struct run *)runs->list->pdata[0])->label, ==, labels[i][1]);
    }
}

static void test_boots_and_epochs(const void *binary)
{
    g_autoptr(GString) log = start_log(binary);
    for (int step = 0; step < 60; step++) {
        int event = g_test_rand_int_range(0, 4);
        if (event == 0)
            boot_into(log, binary);
        else if (event == 1)
            bareprof_reset();
        count_randomly(g_test_rand_int_range(0, 20));
        dump();
        assert_exact(log);
    }
}

/* The second boot's packets carry on from the first one's numbers, but its counts are lower. */
static void test_unseen_reboot(const void *binary)
{
    g_autoptr(GString) log = start_log(binary);
    count(5, 100);
    dump();
    size_t seen = log->len;
    boot_into(log, binary);
    dump();
    g_string_truncate(log, seen);
    count(5, 7);
    dump();
    assert_exact(log);
}

static void assert_damage_harmless(GString *log)
{
    for (size_t at = 0; at < log->len; at++)
        for (int bit = 0; bit < 8; bit++) {
            log->str[at] = (char)(log->str[at] ^ 1 << bit);
            g_assert_cmpint(read_log(log->str, log->len, tally), !=, WRONG);
            log->str[at] = (char)(log->str[at] ^ 1 << bit);
        }
}

static void assert_cuts_harmless(const GString *log, size_t from)
{
    for (size_t size = from; size < log->len; size++)
        g_assert_cmpint(read_log(log->str, size, tally), !=, WRONG);
}

static void test_flips_and_cuts(const void *binary)
{
    g_autoptr(GString) log = start_log(binary);
    count_randomly(24);
    dump();
    assert_cuts_harmless(log, 0);
    assert_damage_harmless(log);
}

static void test_damage_among_dumps(const void *binary)
{
    g_autoptr(GString) log = start_log(binary);
    size_t last = 0;
    for (uint32_t i = 0; i < 4; i++) {
        if (i == 1)
            bareprof_reset();
        if (i == 2)
            boot_into(log, binary);
        last = log->len;
        count(i, 9);
        dump();
    }
    /* A log that ends before the last dump's head is a whole log of the dumps before. */
    assert_cuts_harmless(log, last + 3);
    assert_damage_harmless(log);
}

/* Two boots whose packets have the same orders. */
static void test_splice(const void *binary)
{
    g_autoptr(GString) log = start_log(binary);
    count(1, 1);
    dump();
    g_autoptr(GString) other = start_log(binary);
    count(1, 2);
    dump();
    char mark = binary ? BAREPROF_BINARY_START : '~';
    g_string_truncate(log, (size_t)(strrchr(log->str, mark) - log->str));
    g_string_append(log, strrchr(other->str, mark));
    assert_refused(log, "damaged");
}

static void wrap(uint32_t index)
{
    count(index, 0x80000000u);
    count(index, 0x80000000u);
}

static void test_carries(const void *binary)
{
    g_autoptr(GString) log = start_log(binary);
    for (int i = 0; i < 5000; i++)
        wrap(0);
    for (uint32_t i = 0; i < 5; i++)
        wrap(NATIVE_WORDS - 1 - i);
    dump();
    assert_exact(log);

    g_autoptr(runs_t) runs = runs_new();
    wrap(500);
    dump();
    bareprof_reset();
    wrap(500);
    dump();
    g_assert_true(runs_parse(runs, "log", log->str, log->len, NULL));
    const struct run *full = runs->list->pdata[0], *fresh = runs->list->pdata[1];
    g_assert_true(full->carries_lost);
    g_assert_false(fresh->carries_lost);
    g_assert_cmpuint(run_total(fresh), ==, (uint64_t)1 << 32);
}

/* A sink that does something, as an interrupt would, in its nth write. */
static struct {
    int countdown;
    int (*act)(void);
    int result;
} intruder;

static int write_with_intruder(void *log, const void *data, size_t size)
{
    if (--intruder.countdown == 0)
        intruder.result = intruder.act();
    return intruder.result < 0 && intruder.act != bareprof_dump ? -1
                                                                : append_to_string(log, data, size);
}

static int dump_with(GString *log, bool binary, int (*act)(void), int write)
{
    static struct bareprof_sink sink;
    sink = (struct bareprof_sink){write_with_intruder, NULL, log, binary};
    intruder.countdown = write;
    intruder.act = act;
    intruder.result = 0;
    bareprof_init(&sink);
    return bareprof_dump();
}

static int cross_the_top(void)
{
    count(NATIVE_WORDS / 2, 3);
    return 0;
}

static int reset_counters(void)
{
    bareprof_reset();
    return 0;
}

static int break_sink(void)
{
    return -1;
}

/* Whenever it comes, the dump shows the count from either before or after. */
static void test_wrap_in_mid_dump(const void *binary)
{
    for (int write = 1; write == 1 || intruder.countdown <= 0; write++) {
        g_autoptr(GString) log = start_log(binary);
        count_randomly(50);
        count(NATIVE_WORDS / 2, UINT32_MAX - native_counters[NATIVE_WORDS / 2]);
        uint64_t before[NATIVE_WORDS];
        memcpy(before, tally, sizeof before);
        g_assert_cmpint(dump_with(log, binary, cross_the_top, write), ==, 0);
        g_assert_true(read_log(log->str, log->len, tally) == RIGHT ||
                      read_log(log->str, log->len, before) == RIGHT);
    }
}

static void test_interrupted_dump(const void *binary)
{
    g_autoptr(GString) log = start_log(binary);
    count_randomly(50);
    g_assert_cmpint(dump_with(log, binary, bareprof_dump, 3), ==, 0);
    g_assert_cmpint(intruder.result, ==, BAREPROF_BUSY);
    assert_exact(log);

    for (int write = 1; write < 12; write++) {
        g_string_truncate(log, 0);
        g_assert_cmpint(dump_with(log, binary, break_sink, write), ==, BAREPROF_FAILED);
        g_assert_cmpint(intruder.countdown, ==, 0);
        g_assert_cmpint(read_log(log->str, log->len, tally), ==, REFUSED);
        g_assert_cmpint(dump_with(log, binary, break_sink, -1), ==, 0);
        assert_exact(log);
    }
    g_string_truncate(log, 0);
    g_assert_cmpint(dump_with(log, binary, reset_counters, 5), ==, BAREPROF_FAILED);
    assert_refused(log, "cut short");
}

static int write_slowly(void *log, const void *data, size_t size)
{
    (void)size;
    return log ? append_to_string(log, data, (size_t)g_test_rand_int_range(0, 2)) : 0;
}

static void test_slow_and_dead_sinks(void)
{
    g_autoptr(GString) log = start_log(false);
    count_randomly(200);
    bareprof_init(NULL);
    g_assert_cmpint(bareprof_dump(), ==, BAREPROF_NO_SINK);
    g_assert_cmpint(bareprof_poll(), ==, BAREPROF_NO_SINK);
    struct bareprof_sink sink = {.write = write_slowly};
    bareprof_init(&sink);
    g_assert_cmpint(bareprof_dump(), ==, BAREPROF_FAILED);
    sink.context = log;
    dump();
    assert_exact(log);
}

static void test_unready_images(void)
{
    g_autoptr(GString) log = start_log(true);
    assert_refused(log, "there is no dump");
    native_unseal();
    dump();
    assert_refused(log, "never sealed");

    struct bareprof_sink sink = {append_to_string, NULL, g_string_truncate(log, 0), false};
    native_boot();
    native_scramble_state();
    native_count(1, UINT32_MAX);
    native_count(1, 2);
    bareprof_init(&sink);
    dump();
    assert_refused(log, "reset hook did not run");
}

static void test_saved_profile(void)
{
    g_autoptr(GString) log = start_log(false);
    g_autoptr(runs_t) runs = runs_new(), again = runs_new();
    for (uint32_t i = 0; i < 2; i++) {
        boot_into(log, false);
        count_randomly(3);
        wrap(i);
        dump();
    }
    g_assert_true(runs_parse(runs, "log", log->str, log->len, NULL));
    g_hash_table_insert(runs->attachments, g_strdup("empty"), g_bytes_new("", 0));
    g_autoptr(GBytes) small = runs_encode(runs);
    g_autoptr(GString) file =
        g_string_new_len(g_bytes_get_data(small, NULL), (gssize)g_bytes_get_size(small));
    assert_exact(file);
    assert_cuts_harmless(file, 0);
    assert_damage_harmless(file);

    g_hash_table_insert(runs->attachments, g_strdup("guide"), g_bytes_new(tally, sizeof tally));
    g_autoptr(GBytes) large = runs_encode(runs);
    g_assert_true(
        runs_parse(again, "file", g_bytes_get_data(large, NULL), g_bytes_get_size(large), NULL));
    g_assert_cmpuint(g_hash_table_size(again->attachments), ==, 2);
    g_assert_true(g_bytes_equal(g_hash_table_lookup(again->attachments, "guide"),
                                g_hash_table_lookup(runs->attachments, "guide")));
}

static void test_extract(const void *binary)
{
    g_autoptr(GString) log = start_log(binary);
    for (int i = 0; i < 3; i++) {
        count_randomly(100);
        dump();
        g_string_append(log, "console\n");
        if (i == 1)
            boot_into(log, binary);
    }
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
    g_assert_true(file_write(path, log->str, log->len, NULL) &&
                  profile_extract(path, NULL, NULL, path, NULL));
    g_autoptr(GBytes) saved = file_read(path, NULL);
    g_remove(path);
    g_assert_cmpint(read_log(g_bytes_get_data(saved, NULL), g_bytes_get_size(saved), tally), ==,
                    RIGHT);
}

int main(int argc, char **argv)
{
    init_seeded(&argc, &argv);
    add_for_both("/dump/round-trip", test_round_trip);
    add_for_both("/dump/label", test_label);
    add_for_both("/dump/boots-and-epochs", test_boots_and_epochs);
    add_for_both("/dump/unseen-reboot", test_unseen_reboot);
    add_for_both("/dump/flips-and-cuts", test_flips_and_cuts);
    add_for_both("/dump/damage-among-dumps", test_damage_among_dumps);
    add_for_both("/dump/splice", test_splice);
    add_for_both("/dump/carries", test_carries);
    add_for_both("/dump/wrap-in-mid-dump", test_wrap_in_mid_dump);
    add_for_both("/dump/interrupted", test_interrupted_dump);
    add_for_both("/dump/extract", test_extract);
    g_test_add_func("/dump/slow-and-dead-sinks", test_slow_and_dead_sinks);
    g_test_add_func("/dump/unready-images", test_unready_images);
    g_test_add_func("/dump/saved-profile", test_saved_profile);
    return g_test_run();
}
