/* Folding a partition's rows into a table, and finishing the partition. */
#include "runtime/aggregate/partitions_internal.h"

#include "kernels/prefetch.h"

enum {
    SPLIT_BITS = 2, /* a partition that does not fit is read once for each of four shares, and so on */
    MAX_SHARE_BITS = 12,
    SHARE_SKIPPED_BITS = 36, /* shares use bits of the hash that neither partitions nor slots do */
    FIRST_GUESS_GROUPS = 1 << 12,
    ARRAY_BYTES_PER_ROW = 128,
};

static SolGroupTable *new_hash_table(const SolPartitions *partitions, size_t rows) {
    const SolGroupingSpec *spec = partitions->spec;
    size_t typical = partitions->typical_groups;
    size_t groups = SOL_MIN(rows, typical ? typical + typical / 16 + SOL_BATCH_ROWS : FIRST_GUESS_GROUPS);
    return sol_group_hash_create(partitions->memory, partitions->key, spec->layout->size, groups, spec->collides);
}

SolGroupTable *sol_partition_new_table(const SolPartitions *partitions, size_t index, size_t rows) {
    size_t state_size = partitions->spec->layout->size;
    size_t cells = (size_t)1 << partitions->range_bits;
    if (!partitions->range_bits || cells * (state_size + 1) / ARRAY_BYTES_PER_ROW > rows)
        return new_hash_table(partitions, rows);
    return sol_group_array_create(partitions->memory, partitions->key, state_size, index * cells, cells);
}

static SolWordRows keep_share(const SolPartitions *partitions, SolArena *scratch, const SolRowFormat *format,
                              SolWordRows rows, SolKeyShare share) {
    uint32_t *shares = SOL_BUFFER(scratch, uint32_t, rows.count);
    sol_packed_hash_bits(partitions->key, sol_packed_keys(format->arguments, scratch, rows), SHARE_SKIPPED_BITS,
                         share.bits, shares);
    uint64_t *kept = SOL_BUFFER(scratch, uint64_t, rows.count * rows.stride);
    size_t count = 0;
    for (size_t row = 0; row < rows.count; row++)
        if (shares[row] == share.value)
            memcpy(kept + count++ * rows.stride, rows.words + row * rows.stride, rows.stride * sizeof *kept);
    return (SolWordRows){kept, rows.stride, count};
}

/* The strings of a chunk run backwards, and are compared in no order that the processor foresees. */
static void fetch_chunk(const SolChunk *chunk) {
    for (size_t offset = 0; offset < SOL_CHUNK_BYTES; offset += SOL_STREAM_LINE)
        __builtin_prefetch((const char *)chunk + offset);
}

void sol_partition_fold(const SolPartitions *partitions, SolArena *scratch, SolGroupTable *table, const SolChunk *chunk,
                        SolKeyShare share) {
    const SolStateLayout *layout = partitions->spec->layout;
    const SolRowFormat *format = chunk->format;
    sol_check_interrupt(partitions->spec->context);
    SolArenaMark mark = sol_arena_mark(scratch);
    SolWordRows rows = {chunk->words, format->width, chunk->rows};
    if (format->views.count)
        fetch_chunk(chunk);
    if (share.bits)
        rows = keep_share(partitions, scratch, format, rows, share);
    if (rows.count) {
        /* An array ignores the bits above the key by itself. */
        SolWordRows keys = table->is_array ? rows : sol_packed_keys(format->arguments, scratch, rows);
        sol_states_update(layout, table, scratch, keys, format->feed, sol_unpack(format->arguments, scratch, rows));
    }
    sol_arena_rewind(scratch, mark);
}

bool sol_read_groups(const SolGroupTable *table, SolWorker *worker, size_t first, size_t end, SolGroupsReader reader) {
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    bool wants_more = true;
    SolGroups groups;
    while (wants_more && sol_group_table_read(table, worker->scratch, &first, end, &groups)) {
        wants_more = reader.read(reader.state, worker, groups);
        sol_arena_rewind(worker->scratch, mark);
    }
    sol_arena_rewind(worker->scratch, mark);
    return wants_more;
}

typedef struct Finish {
    SolPartitions *partitions;
    SolWorker *worker;
    size_t index;
    SolGroupsReader reader;
    SolChunkList chunks; /* from all lanes */
} Finish;

static bool is_too_large(const Finish *finish, const SolGroupTable *table, SolKeyShare share) {
    const SolGroupingSpec *spec = finish->partitions->spec;
    size_t least = spec->allowance + 256 * SOL_KIB + 4 * SOL_BATCH_ROWS * table->stride;
    size_t growth = table->is_array ? 0 : sol_group_table_bytes(table);
    return share.bits < MAX_SHARE_BITS && sol_memory_used(table->memory) > least &&
           sol_should_spill(spec->context, growth);
}

/* Returns false if it gave up because the table grew too large. */
static bool fill_table(const Finish *finish, SolGroupTable *table, SolKeyShare share) {
    SolPartitions *partitions = finish->partitions;
    const SolPartition *partition = &partitions->partitions[finish->index];
    SolArena *scratch = finish->worker->scratch;
    for (size_t i = 0; i < partition->spilled_count; i++) {
        if (is_too_large(finish, table, share))
            return false;
        SolArenaMark mark = sol_arena_mark(scratch);
        const SolChunk *chunk = sol_chunk_load(&partition->spilled[i], partitions->file, scratch);
        sol_partition_fold(partitions, scratch, table, chunk, share);
        sol_arena_rewind(scratch, mark);
    }
    table->borrows_keys = true;
    for (const SolChunk *chunk = finish->chunks.first; chunk; chunk = chunk->next) {
        if (table != partition->table && is_too_large(finish, table, share))
            return false;
        sol_partition_fold(partitions, scratch, table, chunk, share);
    }
    return true;
}

/* Destroys the table. Returns whether the reader wants more. */
static bool finish_share(const Finish *finish, SolGroupTable *table, SolKeyShare share) {
    bool fits = fill_table(finish, table, share);
    if (fits && !table->is_array)
        finish->partitions->typical_groups = table->limit;
    bool wants_more = !fits || sol_read_groups(table, finish->worker, 0, table->limit, finish->reader);
    sol_group_table_destroy(table);
    for (uint32_t part = 0; !fits && wants_more && part < 1 << SPLIT_BITS; part++) {
        SolKeyShare smaller = {share.bits + SPLIT_BITS, share.value << SPLIT_BITS | part};
        wants_more = finish_share(finish, new_hash_table(finish->partitions, 0), smaller);
    }
    return wants_more;
}

void sol_partitions_finish(SolPartitions *partitions, SolWorker *worker, size_t index, SolGroupsReader reader) {
    SolPartition *partition = &partitions->partitions[index];
    Finish finish = {partitions, worker, index, reader, {0}};
    for (size_t writer = 0; writer < partitions->spec->threads; writer++)
        if (partitions->writers[writer].lanes)
            sol_chunks_append(&finish.chunks, sol_lanes_take(partitions->writers[writer].lanes, index, true));
    size_t rows = partition->spilled_rows + finish.chunks.rows;
    if (partition->table) {
        sol_group_table_warm(partition->table, rows);
        finish_share(&finish, partition->table, (SolKeyShare){0});
    } else if (rows) {
        finish_share(&finish, sol_partition_new_table(partitions, index, rows), (SolKeyShare){0});
    }
    partition->table = NULL;
}
