/* Filling partitions. Rows wait in the workers' lanes. Where keys repeat, a lane is folded into its partition's table
 * once it is large beside that table, so a table's trip through the cache serves many rows and the lanes' memory is
 * reused. Where they do not, a table would save nothing, and the rows stay until the end. */
#include "runtime/aggregate/partitions_internal.h"

#define BEST_ARRAY_BYTES (256 * SOL_KIB)
#define MAX_ARRAY_BYTES (4 * SOL_MIB)
#define MIN_FOLD_BYTES (2 * (size_t)SOL_CHUNK_BYTES)

enum {
    MIN_PARTITION_BITS = 4,
    USUAL_ROWS = 1 << 24, /* assumed if the planner's estimate is too low for a table to have filled */
    ROWS_PER_PARTITION = 1 << 16,
    CELLS_PER_ROW = 4,  /* an array may have this many times as many cells as there are rows */
    SCOUT_SPACING = 64, /* one hashed partition in this many folds regardless, to learn whether that pays */
};

static double expected_rows(const SolGroupingSpec *spec) {
    return spec->expected_rows > ROWS_PER_PARTITION ? spec->expected_rows : USUAL_ROWS;
}

/* A worker's open chunks take at most half of its allowance. */
static unsigned max_partition_bits(const SolGroupingSpec *spec) {
    unsigned bits = sol_bit_width(spec->allowance / SOL_CHUNK_BYTES / 4);
    return SOL_MIN(SOL_MAX(bits, MIN_PARTITION_BITS), SOL_PARTITION_BITS);
}

static size_t cell_bytes(const SolGroupingSpec *spec) { return SOL_MAX(spec->layout->size, 1); }

bool sol_partitions_use_ranges(const SolGroupingSpec *spec, const SolPacking *key) {
    size_t largest = SOL_MIN(MAX_ARRAY_BYTES, SOL_MAX(spec->allowance, BEST_ARRAY_BYTES));
    return key->span && !spec->collides && key->bits > MIN_PARTITION_BITS &&
           (double)key->span <= CELLS_PER_ROW * expected_rows(spec) &&
           cell_bytes(spec) << key->bits >> max_partition_bits(spec) <= largest;
}

static void choose_split(SolPartitions *partitions) {
    const SolGroupingSpec *spec = partitions->spec;
    const SolPacking *key = partitions->key;
    bool uses_ranges = sol_partitions_use_ranges(spec, key);
    size_t for_rows = (size_t)SOL_MIN(expected_rows(spec), 1e15) / ROWS_PER_PARTITION;
    size_t for_cells = uses_ranges ? (cell_bytes(spec) << key->bits) / BEST_ARRAY_BYTES : 0;
    size_t wanted = uses_ranges && !spec->layout->keeps_rows ? for_cells : SOL_MAX(for_cells, for_rows);
    wanted = SOL_MAX(wanted, uses_ranges ? 4 * spec->threads : SOL_MAX(4 * spec->threads, 64));
    partitions->bits = SOL_MIN(SOL_MAX(sol_bit_width(wanted - 1), MIN_PARTITION_BITS), max_partition_bits(spec));
    partitions->count = (size_t)1 << partitions->bits;
    partitions->start_at = 4 * MIN_FOLD_BYTES;
    if (uses_ranges) {
        partitions->range_bits = key->bits - SOL_MIN(partitions->bits, key->bits - 1);
        partitions->count = sol_ceil_div(key->span, (size_t)1 << partitions->range_bits);
        partitions->start_at = SOL_MAX((cell_bytes(spec) << partitions->range_bits) / 4, MIN_FOLD_BYTES);
    }
}

static void add_views(SolArena *arena, SolRowFormat *format, const SolPacking *packing) {
    for (size_t word = packing->first_view; word < packing->width; word += sizeof(SolString) / sizeof(uint64_t))
        SOL_PUSH(arena, &format->views, word);
}

SolPartitions *sol_partitions_create(const SolGroupingSpec *spec, const SolPacking *key) {
    SolMemory *memory = sol_memory_create(spec->memory);
    SolArena *arena = sol_arena_create(memory);
    SolPartitions *partitions = SOL_NEW(arena, SolPartitions);
    partitions->spec = spec;
    partitions->key = key;
    partitions->memory = memory;
    partitions->file = sol_spill_create(spec->context, memory);
    choose_split(partitions);
    partitions->partitions = SOL_NEW_ARRAY(arena, SolPartition, partitions->count);
    partitions->writers = SOL_NEW_ARRAY(arena, SolPartitionWriter, spec->threads);
    return partitions;
}

void sol_partitions_destroy(SolPartitions *partitions) { sol_memory_destroy(partitions->memory); }
size_t sol_partitions_count(const SolPartitions *partitions) { return partitions->count; }
bool sol_partitions_have_spilled(const SolPartitions *partitions) { return partitions->has_spilled; }

static SolPartitionWriter *writer_of(SolPartitions *partitions, const SolWorker *worker) {
    SolPartitionWriter *writer = &partitions->writers[worker->index];
    if (!writer->lanes) {
        writer->arena = sol_arena_create(partitions->memory);
        writer->lanes = sol_lanes_create(partitions->memory, partitions->count);
    }
    return writer;
}

static bool is_scout(const SolPartitions *partitions, size_t index) {
    return !partitions->range_bits && index % SCOUT_SPACING == 0;
}

static void learn_from_fold(SolPartitions *partitions, size_t index) {
    SolPartition *partition = &partitions->partitions[index];
    const SolGroupTable *table = partition->table;
    size_t table_bytes = sol_group_table_bytes(table) + sol_arena_allocated(table->arena);
    size_t all_lanes = table->is_array ? SOL_MIN(table_bytes, (table_bytes + BEST_ARRAY_BYTES) / 2) : table_bytes;
    partition->fold_at = SOL_MAX(all_lanes / SOL_MAX(partitions->spec->threads, 2), MIN_FOLD_BYTES);
    if (!is_scout(partitions, index))
        return;
    bool pays = partition->folded_bytes > 2 * table_bytes;
    partitions->typical_groups = partition->table->limit;
    partitions->start_at = pays ? partition->fold_at : SOL_MAX(4 * table_bytes, 4 * MIN_FOLD_BYTES);
}

/* The caller holds the partition's lock, here and in spill_lane. */
static void fold_lane(SolPartitions *partitions, SolWorker *worker, size_t index, bool all) {
    SolPartition *partition = &partitions->partitions[index];
    SolLanes *lanes = partitions->writers[worker->index].lanes;
    SolChunkList chunks = sol_lanes_take(lanes, index, all);
    if (!partition->table) {
        partition->table = sol_partition_new_table(partitions, index, SIZE_MAX);
        partitions->table_count++;
    }
    sol_group_table_warm(partition->table, chunks.rows);
    for (const SolChunk *chunk = chunks.first; chunk; chunk = chunk->next)
        sol_partition_fold(partitions, worker->scratch, partition->table, chunk, (SolKeyShare){0});
    partition->folded_bytes += chunks.bytes;
    sol_lanes_recycle(lanes, chunks.first);
    learn_from_fold(partitions, index);
}

static void spill_lane(SolPartitions *partitions, SolWorker *worker, size_t index) {
    SolPartition *partition = &partitions->partitions[index];
    SolLanes *lanes = partitions->writers[worker->index].lanes;
    SolChunkList chunks = sol_lanes_take(lanes, index, true);
    for (const SolChunk *chunk = chunks.first; chunk; chunk = chunk->next) {
        size_t count = partition->spilled_count;
        if (!(count & (count - 1)))
            partition->spilled =
                sol_realloc(partitions->memory, partition->spilled, SOL_MAX(2 * count, 1) * sizeof(SolSpilledChunk));
        partition->spilled[partition->spilled_count++] = sol_chunk_spill(chunk, partitions->file);
        partition->spilled_rows += chunk->rows;
        partition->fold_at = SIZE_MAX;
        partitions->has_spilled = true;
    }
    sol_lanes_recycle(lanes, chunks.first);
}

static bool is_due(const SolPartitions *partitions, const SolLanes *lanes, size_t index, const SolFeed *feed) {
    if (partitions->spec->layout->keeps_rows)
        return false;
    size_t pending = sol_lanes_pending(lanes, index);
    size_t fold_at = partitions->partitions[index].fold_at;
    if (fold_at || is_scout(partitions, index))
        return pending >= SOL_MAX(fold_at, 1);
    /* Groups that a worker has already aggregated are less likely to repeat than rows. */
    return pending / (feed->kind == SOL_FEED_ARGUMENTS ? 1 : 4) >= partitions->start_at;
}

static void fold_due_lanes(SolPartitions *partitions, SolWorker *worker, SolIndexList filled, const SolFeed *feed) {
    SOL_EACH (index, filled) {
        if (!is_due(partitions, partitions->writers[worker->index].lanes, *index, feed))
            continue;
        SolPartition *partition = &partitions->partitions[*index];
        sol_lock(&partition->mutex);
        if (!partition->spilled_count)
            fold_lane(partitions, worker, *index, false);
        sol_unlock(&partition->mutex);
    }
}

static const uint32_t *choose_lanes(const SolPartitions *partitions, SolArena *scratch, SolWordRows keys) {
    uint32_t *lanes = SOL_BUFFER(scratch, uint32_t, keys.count);
    if (partitions->range_bits)
        sol_aggregate_loops_kernels()->index(keys.words, keys.stride, keys.count, partitions->range_bits, UINT32_MAX, 0,
                                             lanes);
    else
        sol_packed_hash_bits(partitions->key, keys, 0, partitions->spec->collides ? 0 : partitions->bits, lanes);
    return lanes;
}

static SolRowFormat *new_format(const SolPartitions *partitions, SolArena *arena, const SolFeed *feed,
                                const SolShape *shapes) {
    SolRowFormat *format = SOL_NEW(arena, SolRowFormat);
    format->feed = feed;
    format->arguments = sol_packing_for_arguments(arena, shapes, feed->types.count, partitions->key);
    format->width = format->arguments->width;
    add_views(arena, format, partitions->key);
    add_views(arena, format, format->arguments);
    return format;
}

/* Where the writer keeps its format for the feed, which is NULL at first. */
static SolRowFormat **format_slot(SolPartitionWriter *writer, const SolFeed *feed) {
    SOL_EACH (format, writer->formats)
        if ((*format)->feed == feed)
            return format;
    SOL_PUSH(writer->arena, &writer->formats, NULL);
    return &writer->formats.items[writer->formats.count - 1];
}

/* Packs the rows in the writer's format for the feed, which it widens if need be. Returns the lanes that filled a
 * chunk. */
static SolIndexList append(SolPartitions *partitions, SolWorker *worker, SolWordRows keys, const SolFeed *feed,
                           SolOperand *const *columns) {
    SolPartitionWriter *writer = writer_of(partitions, worker);
    SolRowFormat **format = format_slot(writer, feed);
    for (;;) {
        const SolPacking *packing = *format ? (*format)->arguments : NULL;
        const uint64_t *words = packing ? sol_pack(packing, worker->scratch, columns, keys) : NULL;
        if (words)
            return sol_lanes_append(writer->lanes, *format, (SolWordRows){words, packing->width, keys.count},
                                    choose_lanes(partitions, worker->scratch, keys));
        SolShape *shapes = SOL_BUFFER(worker->scratch, SolShape, feed->types.count);
        for (size_t i = 0; i < feed->types.count; i++) {
            shapes[i] = packing ? packing->columns[i].shape : sol_shape_empty(feed->types.items[i], false);
            sol_shape_cover(&shapes[i], worker->scratch, columns[i], keys.count);
        }
        *format = new_format(partitions, writer->arena, feed, shapes);
    }
}

void sol_partitions_add_rows(SolPartitions *partitions, SolWorker *worker, SolWordRows keys, const SolFeed *feed,
                             SolOperand *const *columns) {
    fold_due_lanes(partitions, worker, append(partitions, worker, keys, feed, columns), feed);
}

void sol_partitions_add_groups(SolPartitions *partitions, SolWorker *worker, SolGroups groups) {
    SolBatch states;
    const SolFeed *feed =
        sol_states_as_columns(partitions->spec->layout, worker->scratch, groups.states, groups.keys.count, &states);
    sol_partitions_add_rows(partitions, worker, groups.keys, feed, sol_operands(worker->scratch, &states));
}

typedef struct TableSpill {
    SolPartitions *partitions;
    size_t index;
} TableSpill;

static bool spill_groups(void *state, SolWorker *worker, SolGroups groups) {
    const TableSpill *spill = state;
    SolBatch states;
    const SolFeed *feed = sol_states_as_columns(spill->partitions->spec->layout, worker->scratch, groups.states,
                                                groups.keys.count, &states);
    append(spill->partitions, worker, groups.keys, feed, sol_operands(worker->scratch, &states));
    spill_lane(spill->partitions, worker, spill->index);
    return true;
}

static void spill_table(SolPartitions *partitions, SolWorker *worker, size_t index) {
    SolPartition *partition = &partitions->partitions[index];
    sol_lock(&partition->mutex);
    if (partition->table) {
        fold_lane(partitions, worker, index, true);
        SolGroupsReader reader = {spill_groups, &(TableSpill){partitions, index}};
        sol_read_groups(partition->table, worker, 0, partition->table->limit, reader);
        sol_group_table_destroy(partition->table);
        partition->table = NULL;
        partitions->table_count--;
    }
    sol_unlock(&partition->mutex);
}

static bool is_short(const SolPartitions *partitions) {
    return sol_should_spill(partitions->spec->context, partitions->spec->allowance);
}

static void spill_tables(SolPartitions *partitions, SolWorker *worker) {
    for (size_t index = partitions->count; index-- && partitions->table_count && is_short(partitions);)
        spill_table(partitions, worker, index);
}

void sol_partitions_relieve(SolPartitions *partitions, SolWorker *worker, size_t allowance) {
    SolLanes *lanes = writer_of(partitions, worker)->lanes;
    if (sol_lanes_memory(lanes) > allowance) {
        for (size_t index = 0; index < partitions->count; index++) {
            sol_check_interrupt(partitions->spec->context);
            SolPartition *partition = &partitions->partitions[index];
            sol_lock(&partition->mutex);
            if (partition->table)
                fold_lane(partitions, worker, index, true);
            else
                spill_lane(partitions, worker, index);
            sol_unlock(&partition->mutex);
        }
        sol_lanes_release(lanes);
    }
    spill_tables(partitions, worker);
}
