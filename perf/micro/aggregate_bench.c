/* The stages of aggregation, each alone: packing keys, finding groups and accumulating. */
#include "kernels/aggregate/states.h"
#include "perf/micro/micro.h"

/* Groups BIGINT keys drawn from `groups` values that lie `spacing` apart, under one call on a BIGINT. */
static void aggregate(MicroRun *run, const char *function, size_t groups, uint64_t spacing) {
    SolContext *context = run->context;
    SolArena *arena = context->arena;
    const SolType *type = sol_type(SOL_BIGINT);
    SolBatch input = sol_batch_new(arena, 2, run->rows);
    input.columns[0] = sol_vector_new(arena, type, run->rows);
    input.columns[1] = sol_vector_new(arena, type, run->rows);
    for (size_t row = 0; row < run->rows; row++) {
        SOL_SLOTS(uint64_t, &input.columns[0])[row] = micro_random() % groups * spacing;
        SOL_SLOTS(uint64_t, &input.columns[1])[row] = micro_random() % 10000;
    }
    const SolExpr *argument = sol_expr_column(context, sol_column_new(context, "x", type));
    SolAggregateCall call =
        sol_aggregate_bind(context, &(SolAggregateRequest){.name = function, .args = SOL_EXPRS(context, argument)});
    const SolStateLayout *layout = sol_state_layout(arena, &call, 1);
    SolFeed feed = layout->serialized;
    feed.kind = SOL_FEED_ARGUMENTS;

    SolShape shape = sol_shape_empty(type, true);
    sol_shape_cover_range(&shape, (SolWordRange){0, (int64_t)((groups - 1) * spacing)});
    const SolPacking *key = sol_packing_for_keys(arena, &shape, 1);
    SolGroupTable *table = spacing == 1 ? sol_group_array_create(context->memory, key, layout->size, 0, key->span)
                                        : sol_group_hash_create(context->memory, key, layout->size, 0, false);
    SolArenaMark mark = sol_arena_mark(arena);
    while (micro_keep_running(run)) {
        for (size_t first = 0; first < run->rows; first += SOL_BATCH_ROWS) {
            SolBatch batch = sol_batch_slice(arena, &input, first, SOL_MIN(run->rows - first, SOL_BATCH_ROWS));
            SolOperand **columns = sol_operands(arena, &batch);
            SolWordRows keys = {.stride = key->width, .count = batch.rows};
            keys.words = sol_pack(key, arena, columns, keys);
            sol_states_update(layout, table, arena, keys, &feed, columns + 1);
            sol_arena_rewind(arena, mark);
        }
    }
}

#define SCATTERED 0x9E3779B97F4AU

MICRO_BENCHMARK(sum_one_group) { aggregate(run, "sum", 1, 1); }
MICRO_BENCHMARK(sum_four_groups) { aggregate(run, "sum", 4, 1); }
MICRO_BENCHMARK(max_four_groups) { aggregate(run, "max", 4, 1); }
MICRO_BENCHMARK(sum_by_array) { aggregate(run, "sum", 10000, 1); }
MICRO_BENCHMARK(max_by_array) { aggregate(run, "max", 10000, 1); }
MICRO_BENCHMARK(sum_by_small_hash_table) { aggregate(run, "sum", 100, SCATTERED); }
MICRO_BENCHMARK(sum_by_hash_table) { aggregate(run, "sum", 30000, SCATTERED); }
