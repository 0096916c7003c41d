/* A PROFILE (a saved profile, a semihosting file or a terminal log) as a list of runs. */
#ifndef BAREPROF_TRANSPORT_RUNS_H
#define BAREPROF_TRANSPORT_RUNS_H

#include "transport/scanner.h"

/* The last dump of one boot, or of one stretch of it between resets. Runs add up. */
struct run {
    char *source; /* the file or port that it came from */
    uint32_t identity;
    char *label;     /* may be empty; any bytes */
    uint64_t *words; /* the counter range, with carries in the upper halves */
    size_t word_count;
    bool carries_lost; /* the carry table was full: some count is short by a multiple of 2^32 */
    GPtrArray *tables; /* of struct packet: the dump's SAMPLES, ARRAY and like packets, in order */
    /* Runs with the same non-zero boot and the same epoch are one, and the higher order wins. */
    uint32_t boot, epoch, order;
};

struct runs {
    GPtrArray *list;         /* of struct run, which it owns */
    GHashTable *attachments; /* name to GBytes, both owned: data that only the host uses */
    GHashTable *named_boots; /* private */
};

/* A run of zeros, with all that a header says but its carries. */
struct run *run_from_header(const char *source, const struct run_header *header, const char *label,
                            size_t word_count);
void run_free(struct run *run);
typedef struct run run_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(run_t, run_free)

struct runs *runs_new(void);
void runs_free(struct runs *runs);
typedef struct runs runs_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(runs_t, runs_free)

/* A random, non-zero name for a boot. */
uint32_t boot_name_new(void);

/* All its words added up, which only grows within one boot and epoch. */
uint64_t run_total(const struct run *run);

/* Takes the run. Of two pulls from one boot and epoch, only the later stays; if it has no
 * tables, it takes those of the earlier. */
void runs_add(struct runs *runs, struct run *run);

/* Adds the runs and attachments of a file. It is an error if there is no dump, if one is from an
 * unsealed image, or if one is damaged or cut and no later dump makes up for it. */
bool runs_read(struct runs *runs, const char *path, GError **error);
/* The same, and shows `watcher` each packet and each damaged one on the way. */
bool runs_watch(struct runs *runs, const char *path, const struct scanner_events *watcher,
                GError **error);
/* The same, but passes over damaged dumps with a notice. */
bool runs_salvage(struct runs *runs, const char *path, GError **error);
/* As runs_read, from memory; `name` is for messages. */
bool runs_parse(struct runs *runs, const char *name, const void *data, size_t size, GError **error);

/* Refuses a run from a build other than the one in the file `elf`. */
bool run_check_build(const struct run *run, uint32_t identity, const char *elf, GError **error);
/* The same for all the runs of one file. */
bool runs_check_build(const struct runs *runs, uint32_t identity, const char *elf, GError **error);
/* How many of the runs are from that build. */
guint runs_of_build(const struct runs *runs, uint32_t identity);

/* A saved profile. Streams, such as traces, are not part of a run: see profile_extract. */
GBytes *runs_encode(const struct runs *runs);
bool runs_save(const struct runs *runs, const char *path, GError **error);

/* Saves all the packets of a log, streams included, without its console text, and then the
 * attachments, if they are not NULL. Runs given as `instead` take the place of its dumps. */
bool profile_extract(const char *log, const GPtrArray *instead, GHashTable *attachments,
                     const char *path, GError **error);
bool profile_extract_bytes(const GByteArray *log, const char *path, GError **error);

#endif
