/* Steers a hash join, and runs the kind that has one table.
 *
 * If the build side proves far larger than the probe side was planned to be, no table is built at first, and probe rows
 * are kept too. If they stay few, the table is made of them, and the build rows are replayed past it. */
#include "runtime/join/choices.h"
#include "runtime/join/partitions.h"

enum { MORSEL_ROWS = 1 << 16, MORSELS_PER_THREAD = 16 };

void *sol_hash_join_prober(SolOperator *op, SolWorker *worker) {
    const SolHashJoin *join = (SolHashJoin *)op;
    SolHashJoinLocal *local = sol_local(op, worker);
    if (!local->prober)
        local->prober = join->base.engine->open_prober(op, local->base.arena, join->table);
    return local->prober;
}

/* Whether any slot of the flat columns needs bytes that lie elsewhere. */
static bool points_outside(const SolBatch *rows) {
    for (const SolVector *column = rows->columns; column < rows->columns + rows->column_count; column++) {
        if (sol_type_is_nested(column->type))
            return true;
        for (size_t row = 0; column->type->layout == SOL_LAYOUT_STRING && row < rows->rows; row++)
            if (SOL_SLOTS(SolString, column)[row].length > SOL_STRING_INLINE)
                return true;
    }
    return false;
}

/* Makes `table` of the store's rows, and destroys the store if it can, so that the table reuses its memory. */
static void build_table(SolHashJoin *join, const SolJoinShape *shape, SolStore *store, size_t threads) {
    SolOperator *op = &join->base.op;
    SolJoinBuilder builder = {op->context, sol_arena_create(op->memory), threads};
    SolBatch rows = sol_span_load(&builder, sol_span_of(builder.arena, store), shape->sides[SOL_BUILD].types);
    if (!points_outside(&rows))
        sol_store_destroy(store);
    join->table = sol_join_build(join->base.engine, &builder, shape, rows, false);
    op->metrics->path = join->table->method;
}

void sol_hash_join_keep(SolOperator *op, SolWorker *worker, size_t input, const SolBatch *batch) {
    SolHashJoin *join = (SolHashJoin *)op;
    if (join->partition_count) {
        sol_join_partition_rows(join, worker, input, batch);
        return;
    }
    SolStore *kept = sol_join_local_store(op, worker, input);
    size_t bytes_before = sol_store_bytes(kept);
    sol_store_append(kept, batch, worker->order);
    join->kept_rows[input] += batch->rows;
    join->kept_bytes[input] += sol_store_bytes(kept) - bytes_before;
    if (input == SOL_BUILD)
        sol_join_consider_partitions(join, kept, worker->scratch);
    else if (!join->unbuilt)
        join->spreads = !sol_join_probes_are_many(join);
    else if (sol_join_probe_side_is_large(join) && !atomic_exchange(&join->is_late, true))
        build_table(join, join->base.shape, join->unbuilt, 1);
}

static void offer_key_filters(SolHashJoin *join) {
    SolOperator *op = &join->base.op;
    const SolBatch *rows = &join->table->rows;
    double probe_rows = op->plan->join.partition_local ? 0 : op->plan->inputs.items[SOL_PROBE]->estimated_rows;
    for (size_t key = 0; key < join->base.shape->plain_key_count; key++) {
        const SolExpr *probe_key = join->base.shape->sides[SOL_PROBE].exprs.items[key];
        if (probe_key->kind != SOL_EXPR_COLUMN || (join->base.shape->null_safe[key] && rows->columns[key].valid))
            continue;
        const SolKeyFilter *filter =
            sol_key_filter_create(op->context, op->arena, &rows->columns[key], rows->rows, probe_rows);
        sol_offer_key_filter(op, SOL_PROBE, probe_key->column.id, filter);
    }
}

static void build_side_ended(SolHashJoin *join) {
    SolOperator *op = &join->base.op;
    if (!sol_join_may_emit(join->base.shape, UINT64_MAX, join->kept_rows[SOL_BUILD])) {
        op->metrics->path = "empty build side";
        sol_end(op);
        return;
    }
    if (join->partition_count) {
        sol_join_partitions_ended(join, SOL_BUILD);
    } else if (sol_join_doubts_sides(join)) {
        join->unbuilt = sol_join_collect_stores(op, SOL_BUILD);
    } else {
        build_table(join, join->base.shape, sol_join_collect_stores(op, SOL_BUILD), op->threads);
        if (sol_join_filters_may_pay(join))
            offer_key_filters(join);
        join->spreads = sol_join_probes_are_costly(join);
    }
    sol_start_input(op, SOL_PROBE);
}

static void schedule_replay(SolHashJoin *join) {
    SolOperator *op = &join->base.op;
    SolStore *replayed = sol_join_collect_stores(op, SOL_PROBE);
    if (!join->table) {
        build_table(join, sol_join_shape_mirrored(op->arena, op->plan), replayed, op->threads);
        op->metrics->path = "sides exchanged";
        replayed = join->unbuilt;
    }
    join->replayed = sol_span_of(op->arena, replayed);
    join->replay_rows = SOL_MIN(join->replayed.rows / (op->threads * MORSELS_PER_THREAD) + 1, (size_t)MORSEL_ROWS);
    sol_schedule(op, sol_ceil_div(join->replayed.rows, join->replay_rows));
}

void sol_hash_join_input_ended(SolOperator *op, size_t input) {
    SolHashJoin *join = (SolHashJoin *)op;
    if (input == SOL_BUILD)
        build_side_ended(join);
    else if (join->partition_count)
        sol_join_partitions_ended(join, SOL_PROBE);
    else if (join->unbuilt || join->kept_rows[SOL_PROBE])
        schedule_replay(join);
    else
        sol_hash_join_produced(op);
}

static void replay(SolOperator *op, SolWorker *worker, SolSpan rest) {
    const SolJoinEngine *engine = ((SolJoinOperator *)op)->engine;
    for (bool is_wanted = true; is_wanted && rest.rows;) {
        SolArenaMark mark = sol_arena_mark(worker->scratch);
        SolBatch batch = sol_span_next(&rest, worker->scratch);
        is_wanted = engine->probe(sol_hash_join_prober(op, worker), worker, &batch, SOL_ONLY_PASS);
        sol_arena_rewind(worker->scratch, mark);
    }
}

void sol_hash_join_produce(SolOperator *op, SolWorker *worker, size_t morsel) {
    const SolHashJoin *join = (SolHashJoin *)op;
    size_t rows = join->is_finishing ? MORSEL_ROWS : join->replay_rows;
    size_t first = morsel * rows;
    if (join->partition_count)
        sol_join_pairs_run(&join->pairs, worker, morsel);
    else if (join->is_finishing)
        sol_join_finish(join->base.engine, sol_hash_join_prober(op, worker), worker, first,
                        SOL_MIN(join->table->rows.rows - first, rows));
    else
        replay(op, worker, sol_span_part(join->replayed, first, SOL_MIN(join->replayed.rows - first, rows)));
}

void sol_hash_join_produced(SolOperator *op) {
    SolHashJoin *join = (SolHashJoin *)op;
    if (join->partition_count || join->is_finishing || !join->table->shape->tracks_build) {
        sol_end(op);
        return;
    }
    join->is_finishing = true;
    sol_schedule(op, sol_ceil_div(join->table->rows.rows, MORSEL_ROWS));
}
