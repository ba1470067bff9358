/* Merges one partition of the workers' tables, held or spilled. */
#include "runtime/row/groups.h"

/* A partition that does not fit is read once for each of four shares, and so on. Shares use bits of the hash that
 * neither partitions nor buckets do. */
enum { SPLIT_BITS = 2, MAX_SHARE_BITS = 12, SHARE_SHIFT = 32 };

/* The merging of all workers' groups of one partition whose hash has `share` in `share_bits` bits. */
typedef struct Merge {
    SolRowAggregate *aggregate;
    SolWorker *worker;
    SolGroupReader *reader;
    size_t partition;
    unsigned share_bits;
    uint64_t share;
    SolRowTable table;
} Merge;

static bool is_in_share(const Merge *merge, const SolValue *keys) {
    uint64_t mask = ((uint64_t)1 << merge->share_bits) - 1;
    return !mask || (sol_row_hash_keys(merge->aggregate, merge->table.set, keys) >> SHARE_SHIFT & mask) == merge->share;
}

static bool can_go_on(const Merge *merge) {
    sol_check_interrupt(merge->aggregate->op.context);
    return merge->share_bits == MAX_SHARE_BITS || !sol_row_table_is_pressed(merge->aggregate, &merge->table);
}

/* This and merge_held return false if they gave up because the table grew too large. */
static bool merge_spilled(Merge *merge, const SolStore *store) {
    static const SolFeed no_calls;
    const SolFeed *feed = merge->table.set->call_count ? &merge->aggregate->inputs.layout->serialized : &no_calls;
    SolArena *scratch = merge->worker->scratch;
    for (size_t chunk = 0; store && chunk < sol_store_chunk_count(store); chunk++) {
        if (!can_go_on(merge))
            return false;
        SolArenaMark mark = sol_arena_mark(scratch);
        SolBatch batch = sol_store_read(store, chunk, scratch);
        SolValue *values = SOL_BUFFER(scratch, SolValue, batch.column_count);
        for (size_t row = 0; row < batch.rows; row++) {
            for (size_t i = 0; i < batch.column_count; i++)
                values[i] = sol_vector_get(&batch.columns[i], row);
            if (is_in_share(merge, values))
                sol_row_table_feed(merge->aggregate, &merge->table, scratch, feed, values);
        }
        sol_arena_rewind(scratch, mark);
    }
    return true;
}

static bool merge_held(Merge *merge, SolKeyedGroup *group) {
    const SolRowAggregate *aggregate = merge->aggregate;
    for (size_t count = 0; group; group = group->next_in_partition) {
        if (count++ % SOL_ROWS_PER_CHECK == 0 && !can_go_on(merge))
            return false;
        if (!is_in_share(merge, group->keys))
            continue;
        SolKeyedGroup *target = sol_row_table_find(aggregate, &merge->table, group->keys);
        for (size_t call = 0; call < merge->table.set->call_count; call++)
            sol_aggregate_merge(&aggregate->inputs.layout->calls[call], merge->table.arena,
                                sol_group_state(aggregate, target, call), sol_group_state(aggregate, group, call));
    }
    return true;
}

static bool read_merged(const Merge *merge) {
    SolArenaMark mark = sol_arena_mark(merge->worker->scratch);
    bool wants_more = true;
    for (SolKeyedGroup *group = merge->table.first[merge->partition]; group && wants_more;
         group = group->next_in_partition) {
        wants_more = merge->reader(merge->aggregate, merge->worker, group);
        sol_arena_rewind(merge->worker->scratch, mark);
    }
    return wants_more;
}

/* Returns whether the reader wants more. */
static bool finish_share(Merge *merge, unsigned share_bits, uint64_t share) {
    merge->share_bits = share_bits;
    merge->share = share;
    const SolRowTable *tables = merge->table.set->tables;
    bool fits = true;
    for (const SolRowTable *table = tables; fits && table < tables + merge->aggregate->op.threads; table++)
        fits =
            merge_spilled(merge, table->spilled[merge->partition]) && merge_held(merge, table->first[merge->partition]);
    bool wants_more = !fits || read_merged(merge);
    sol_row_table_empty(&merge->table);
    for (uint64_t part = 0; !fits && wants_more && part < 1 << SPLIT_BITS; part++)
        wants_more = finish_share(merge, share_bits + SPLIT_BITS, part << share_bits | share);
    return wants_more;
}

void sol_row_merge_partition(SolRowAggregate *aggregate, SolWorker *worker, SolRowTableSet *set, size_t partition,
                             SolGroupReader *reader) {
    finish_share(&(Merge){aggregate, worker, reader, partition, .table.set = set}, 0, 0);
}
