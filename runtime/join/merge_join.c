/* The sort-merge join. Both inputs are kept in their order, cut at the same keys into short ranges, and the ranges
 * are merged in parallel. The order is checked first: a file may declare one that it does not have, and then the
 * rows are joined by hashing. */
#include "kernels/join/keys.h"
#include "runtime/classes.h"
#include "runtime/join/inputs.h"
#include "runtime/join/pairs.h"

#include <stdlib.h>

enum { RANGE_CHUNKS = 16 };

typedef struct Side {
    SolSpan rows;
    size_t chunk_count;
    SolBatch *ends; /* for each chunk, two rows: its first keys and its last */
} Side;

/* How many rows of each side lie below some key. */
typedef struct Cut {
    uint64_t rows[2];
} Cut;

typedef struct MergeJoin {
    SolJoinOperator base;
    Side sides[2];
    SolJoinRole checking;
    atomic_bool is_unordered;
    Cut *cuts;
    SolJoinPairs pairs;
} MergeJoin;

static void start(SolOperator *op) { sol_join_start(op, &sol_vector_join_engine); }

static void push(SolOperator *op, SolWorker *worker, size_t input, const SolBatch *batch) {
    SolBatch reduced = sol_evaluate(sol_join_reducer(op, worker, input), worker->scratch, batch);
    sol_store_append(sol_join_local_store(op, worker, input), &reduced, worker->order);
}

static void check_chunk(SolOperator *op, SolWorker *worker, size_t chunk) {
    MergeJoin *join = (MergeJoin *)op;
    const Side *side = &join->sides[join->checking];
    SolArena *arena = ((SolJoinLocal *)sol_local(op, worker))->arena;
    SolBatch keys = sol_store_read(side->rows.store, chunk, worker->scratch);
    keys.column_count = join->base.shape->key_count;
    if (!sol_keys_ascend(keys.columns, keys.column_count, keys.rows))
        join->is_unordered = true;
    side->ends[chunk] = sol_batch_take(arena, &keys, (uint32_t[]){0, (uint32_t)keys.rows - 1}, 2);
    for (size_t i = 0; i < keys.column_count; i++)
        sol_vector_own(arena, &side->ends[chunk].columns[i], 2);
}

static void collect_side(MergeJoin *join, SolJoinRole role) {
    SolOperator *op = &join->base.op;
    Side *side = &join->sides[role];
    side->rows = sol_span_of(op->arena, sol_join_collect_stores(op, role));
    side->chunk_count = sol_store_chunk_count(side->rows.store);
    side->ends = SOL_NEW_ARRAY(op->arena, SolBatch, side->chunk_count);
    join->checking = role;
    sol_run_tasks(op, side->chunk_count, check_chunk);
    for (size_t i = 1; i < side->chunk_count; i++)
        if (sol_keys_compare(side->ends[i - 1].columns, 1, side->ends[i].columns, 0, side->ends[i].column_count) > 0)
            join->is_unordered = true;
}

/* The number of the side's rows that lie below the first row of `key`. */
static uint64_t rows_below(const Side *side, const SolBatch *key, SolArena *scratch) {
    size_t chunk = 0;
    for (size_t high = side->chunk_count; chunk < high;) {
        size_t middle = (chunk + high) / 2;
        if (sol_keys_compare(side->ends[middle].columns, 1, key->columns, 0, key->column_count) < 0)
            chunk = middle + 1;
        else
            high = middle;
    }
    if (chunk == side->chunk_count)
        return side->rows.rows;
    SolBatch rows = sol_store_read(side->rows.store, chunk, scratch);
    size_t row = 0;
    for (size_t high = rows.rows; row < high;) {
        size_t middle = (row + high) / 2;
        if (sol_keys_compare(rows.columns, middle, key->columns, 0, key->column_count) < 0)
            row = middle + 1;
        else
            high = middle;
    }
    return side->rows.chunk_starts[chunk] + row;
}

static size_t cut_count(const Side *side) { return sol_ceil_div(side->chunk_count, RANGE_CHUNKS); }

/* Each side proposes keys to cut at, so that neither has a long range unless one key fills it. */
static void find_cut(SolOperator *op, SolWorker *worker, size_t index) {
    const MergeJoin *join = (MergeJoin *)op;
    size_t probe_cuts = cut_count(&join->sides[SOL_PROBE]);
    const SolBatch *key = index < probe_cuts ? &join->sides[SOL_PROBE].ends[index * RANGE_CHUNKS]
                                             : &join->sides[SOL_BUILD].ends[(index - probe_cuts) * RANGE_CHUNKS];
    for (SolJoinRole role = SOL_PROBE; role <= SOL_BUILD; role++)
        join->cuts[index].rows[role] = rows_below(&join->sides[role], key, worker->scratch);
}

static int compare_cuts(const void *left, const void *right) {
    const Cut *a = left;
    const Cut *b = right;
    return SOL_ORDER(a->rows[SOL_PROBE] + a->rows[SOL_BUILD], b->rows[SOL_PROBE] + b->rows[SOL_BUILD]);
}

static void add_ranges(MergeJoin *join) {
    SolOperator *op = &join->base.op;
    size_t count = cut_count(&join->sides[SOL_PROBE]) + cut_count(&join->sides[SOL_BUILD]);
    join->cuts = SOL_NEW_ARRAY(op->arena, Cut, count + 1);
    sol_run_tasks(op, count, find_cut);
    qsort(join->cuts, count, sizeof(Cut), compare_cuts);
    join->cuts[count] = (Cut){{join->sides[SOL_PROBE].rows.rows, join->sides[SOL_BUILD].rows.rows}};
    for (const Cut *cut = join->cuts; cut < join->cuts + count; cut++) {
        SolJoinPair pair = {.is_sorted = true, .level = SOL_PARTITION_LEVELS};
        for (SolJoinRole role = SOL_PROBE; role <= SOL_BUILD; role++)
            pair.sides[role] =
                sol_span_part(join->sides[role].rows, cut->rows[role], cut[1].rows[role] - cut->rows[role]);
        sol_join_pairs_add(&join->pairs, pair);
    }
}

static void input_ended(SolOperator *op, size_t input) {
    MergeJoin *join = (MergeJoin *)op;
    const SolJoinShape *shape = join->base.shape;
    collect_side(join, input);
    if (input == SOL_BUILD) {
        if (sol_join_may_emit(shape, UINT64_MAX, join->sides[SOL_BUILD].rows.rows))
            sol_start_input(op, SOL_PROBE);
        else
            sol_end(op);
        return;
    }
    /* A NULL in a null-aware key may match in any range. */
    bool merges = !join->is_unordered && shape->key_count && shape->plain_key_count == shape->key_count;
    join->pairs = sol_join_pairs(op, join->base.engine, shape);
    if (merges)
        add_ranges(join);
    else
        sol_join_pairs_add(&join->pairs, (SolJoinPair){.sides = {join->sides[0].rows, join->sides[1].rows}});
    op->metrics->path = merges               ? "merge"
                        : join->is_unordered ? "hash table, as an input is out of order"
                                             : "hash table";
    sol_join_pairs_schedule(&join->pairs);
}

static void produce(SolOperator *op, SolWorker *worker, size_t morsel) {
    sol_join_pairs_run(&((MergeJoin *)op)->pairs, worker, morsel);
}

const SolOperatorClass sol_merge_join_class = {
    .size = sizeof(MergeJoin),
    .local_size = sizeof(SolJoinLocal),
    .start = start,
    .open_local = sol_join_open_local,
    .push = push,
    .input_ended = input_ended,
    .produce = produce,
};
