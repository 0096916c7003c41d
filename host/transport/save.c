/* Saved profiles: the target's packets in the binary framing, with a count of them in front. */
#include "transport/runs.h"

#include "base/file.h"
#include "transport/scanner.h"

#include <string.h>

#define NUMBERS_PER_PACKET 256

/* Packets that are encoded, but still lack the PROFILE packet that goes before them. */
struct section {
    GByteArray *bytes;
    uint32_t packets, order, sum;
    GArray *numbers; /* of the packet being built */
};

static struct section section_new(GArray *numbers)
{
    return (struct section){.bytes = g_byte_array_new(), .numbers = numbers};
}

static void add_number(struct section *section, uint32_t number)
{
    g_array_append_val(section->numbers, number);
}

static void add_packet(struct section *section, const struct packet *packet)
{
    section->sum += packet_encode(section->bytes, packet);
    section->packets++;
}

static struct packet built_packet(const struct section *section, enum bareprof_packet_type type)
{
    return (struct packet){.type = type,
                           .order = section->order,
                           .numbers = (const uint32_t *)(void *)section->numbers->data,
                           .count = section->numbers->len};
}

static void finish_packet(struct section *section, enum bareprof_packet_type type)
{
    struct packet packet = built_packet(section, type);
    add_packet(section, &packet);
    section->order++;
    g_array_set_size(section->numbers, 0);
}

static void add_halves(struct section *section, const struct run *run, unsigned shift)
{
    enum bareprof_packet_type type = shift ? BAREPROF_PACKET_HIGHS : BAREPROF_PACKET_COUNTERS;
    uint32_t next = 0;
    for (uint32_t i = 0; i < run->word_count; i++) {
        struct item item = {i, (uint32_t)(run->words[i] >> shift)};
        if (item.word)
            item_encode(item, &next, section->numbers);
        if (section->numbers->len >= NUMBERS_PER_PACKET) {
            finish_packet(section, type);
            next = 0;
        }
    }
    if (section->numbers->len)
        finish_packet(section, type);
}

static void add_run(struct section *section, const struct run *run)
{
    struct run_header header = {.identity = run->identity,
                                .started = true,
                                .boot = run->boot,
                                .order = run->order,
                                .epoch = run->epoch,
                                .carries_lost = run->carries_lost};
    run_header_encode(&header, section->numbers);
    finish_packet(section, BAREPROF_PACKET_RUN);
    add_halves(section, run, 0);
    add_halves(section, run, 32);
    for (guint i = 0; i < run->tables->len; i++) {
        const struct packet *table = run->tables->pdata[i];
        g_array_append_vals(section->numbers, table->numbers, (guint)table->count);
        finish_packet(section, table->type);
    }
    add_number(section, (uint32_t)run->word_count);
    for (size_t i = 0; i < BAREPROF_LABEL_BYTES && run->label[i]; i++)
        add_number(section, (uint8_t)run->label[i] ^ BAREPROF_LABEL_XOR);
    struct packet end = built_packet(section, BAREPROF_PACKET_END);
    add_number(section, section->sum + packet_sum(&end));
    finish_packet(section, BAREPROF_PACKET_END);
}

static void add_attachment(struct section *section, const char *name, GBytes *attachment)
{
    size_t size, at = 0;
    const uint8_t *data = g_bytes_get_data(attachment, &size);
    section->order = 0;
    do {
        add_number(section, (uint32_t)strlen(name));
        for (const char *letter = name; *letter; letter++)
            add_number(section, (uint8_t)*letter);
        for (size_t end = MIN(size, at + NUMBERS_PER_PACKET); at < end; at++)
            add_number(section, data[at]);
        finish_packet(section, BAREPROF_PACKET_ATTACHMENT);
    } while (at < size);
}

/* Frees the sections' bytes. */
static GBytes *join_sections(struct section *sections, size_t count)
{
    GByteArray *out = g_byte_array_new();
    uint32_t left = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        left += sections[i].packets;
    for (size_t i = 0; i < count; i++) {
        left--;
        packet_encode(out, &(struct packet){BAREPROF_PACKET_PROFILE, .numbers = &left, .count = 1});
        g_byte_array_append(out, sections[i].bytes->data, sections[i].bytes->len);
        g_byte_array_unref(sections[i].bytes);
        left -= sections[i].packets;
    }
    return g_byte_array_free_to_bytes(out);
}

static void add_attachments(struct section *section, GHashTable *attachments)
{
    g_autoptr(GList) names =
        attachments ? g_list_sort(g_hash_table_get_keys(attachments), (GCompareFunc)g_strcmp0)
                    : NULL;
    for (const GList *name = names; name; name = name->next)
        add_attachment(section, name->data, g_hash_table_lookup(attachments, name->data));
}

/* `first`, if it is not NULL, goes before the runs. */
static GBytes *encode(const struct section *first, const GPtrArray *list, GHashTable *attachments)
{
    size_t runs = list ? list->len : 0, count = 0;
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(uint32_t));
    g_autofree struct section *sections = g_new(struct section, runs + 1);
    if (first)
        sections[count++] = *first;
    for (size_t i = 0; i < runs; i++) {
        sections[count] = section_new(numbers);
        add_run(&sections[count++], list->pdata[i]);
    }
    if (!count)
        sections[count++] = section_new(numbers);
    add_attachments(&sections[count - 1], attachments);
    return join_sections(sections, count);
}

GBytes *runs_encode(const struct runs *runs)
{
    return encode(NULL, runs->list, runs->attachments);
}

static bool save(GBytes *taken, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = taken;
    return file_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

bool runs_save(const struct runs *runs, const char *path, GError **error)
{
    return save(runs_encode(runs), path, error);
}

struct extraction {
    struct section section;
    uint32_t drift; /* how far the dump's CRCs have moved its sum by changing framing */
    uint32_t last_crc;
    bool only_streams;
};

static void extract_packet(void *context, const struct packet *packet)
{
    struct extraction *extraction = context;
    struct section *section = &extraction->section;
    bool repeated = section->packets && packet->crc == extraction->last_crc;
    bool stream = packet->type >= BAREPROF_PACKET_TRACE && packet->type <= BAREPROF_PACKET_BLOCKS;
    if (repeated || (extraction->only_streams && !stream) ||
        packet->version != BAREPROF_WIRE_VERSION || packet->type >= BAREPROF_REQUEST_IDENTIFY)
        return;
    extraction->last_crc = packet->crc;
    if (packet->type == BAREPROF_PACKET_RUN)
        extraction->drift = 0;
    g_array_append_vals(section->numbers, packet->numbers, (guint)packet->count);
    if (packet->type == BAREPROF_PACKET_END && packet->count)
        g_array_index(section->numbers, uint32_t, packet->count - 1) += extraction->drift;
    section->order = packet->order;
    section->sum = 0;
    finish_packet(section, packet->type);
    extraction->drift += section->sum - packet_sum(packet) - packet->crc;
}

/* Reads `bytes`, or the file `log` if that is NULL. */
static bool extract(const char *log, const GByteArray *bytes, const GPtrArray *instead,
                    GHashTable *attachments, const char *path, GError **error)
{
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(uint32_t));
    struct extraction extraction = {.section = section_new(numbers),
                                    .only_streams = instead != NULL};
    struct scanner_events events = {.packet = extract_packet, .context = &extraction};
    if (bytes)
        scan_bytes(bytes->data, bytes->len, &events);
    if (bytes || scan_file(log, &events, error))
        return save(encode(&extraction.section, instead, attachments), path, error);
    g_byte_array_unref(extraction.section.bytes);
    return false;
}

bool profile_extract(const char *log, const GPtrArray *instead, GHashTable *attachments,
                     const char *path, GError **error)
{
    return extract(log, NULL, instead, attachments, path, error);
}

bool profile_extract_bytes(const GByteArray *log, const char *path, GError **error)
{
    return extract(NULL, log, NULL, NULL, path, error);
}
