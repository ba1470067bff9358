/* Routes by hash and by range, and the detours of keys that are too common for one task. */
#include "runtime/operators/routes.h"

#include "kernels/hash.h"

#include <stdlib.h>

SolRoutes sol_routes_create(SolOperator *exchange) {
    const SolExchangePlan *plan = &exchange->plan->exchange;
    SolSortLayout layout = {.op = exchange};
    SOL_EACH (key, plan->keys)
        SOL_PUSH(exchange->arena, &layout.types, (*key)->type);
    SOL_EACH (key, plan->order)
        SOL_PUSH(exchange->arena, &layout.keys,
                 (SolSortField){(size_t)(key - plan->order.items), key->descending, key->nulls_first});
    return (SolRoutes){.layout = layout};
}

static uint64_t *hash_rows(SolArena *arena, const SolBatch *keys) {
    uint64_t *hashes = SOL_BUFFER(arena, uint64_t, keys->rows);
    sol_hash_columns(arena, keys->columns, keys->column_count, keys->rows, hashes);
    return hashes;
}

static int compare_hashes(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* A key is heavy if it alone has more than a reader's share of the rows. */
static void find_heavy_keys(SolRoutes *routes, const SolBatch *sample, size_t readers) {
    SolArena *arena = routes->layout.op->arena;
    uint64_t *hashes = hash_rows(arena, sample);
    qsort(hashes, sample->rows, sizeof *hashes, compare_hashes);
    for (size_t start = 0, end = 0; start < sample->rows; start = end) {
        while (end < sample->rows && hashes[end] == hashes[start])
            end++;
        if ((end - start) * readers > sample->rows)
            SOL_PUSH(arena, &routes->heavy_hashes, hashes[start]);
    }
}

static void find_splitters(SolRoutes *routes, const SolBatch *sample, size_t readers) {
    const SolSortLayout *layout = &routes->layout;
    SolArena *arena = layout->op->arena;
    SolSortKeys keys = sol_layout_keys(layout, arena, sample, layout->keys.count);
    const uint32_t *sorted = sol_sort_rows(layout->op->context, arena, &keys);
    uint32_t *chosen = SOL_BUFFER(arena, uint32_t, readers - 1);
    for (size_t i = 1; i < readers; i++)
        chosen[i - 1] = sorted[i * sample->rows / readers];
    SolBatch splitters = sol_batch_take(arena, sample, chosen, readers - 1);
    routes->splitters = sol_layout_keys(layout, arena, &splitters, layout->keys.count);
}

void sol_routes_learn(SolRoutes *routes, const SolStore *sample) {
    const SolOperator *op = routes->layout.op;
    if (!sol_store_rows(sample))
        return;
    SolBatch keys = sol_layout_read(&routes->layout, op->arena, sample, 0, sol_store_chunk_count(sample));
    if (op->plan->exchange.kind == SOL_EXCHANGE_RANGE)
        find_splitters(routes, &keys, op->plan->exchange.readers);
    else
        find_heavy_keys(routes, &keys, op->plan->exchange.readers);
}

static uint32_t *choose_by_range(const SolRoutes *routes, SolArena *scratch, const SolBatch *keys) {
    uint32_t *targets = SOL_NEW_ARRAY(scratch, uint32_t, keys->rows);
    if (!routes->splitters.rows)
        return targets;
    SolSortKeys rows = sol_layout_keys(&routes->layout, scratch, keys, keys->column_count);
    sol_place_rows(scratch, &rows, &routes->splitters, targets);
    for (size_t row = 0; row < keys->rows; row++)
        targets[row] /= 2;
    return targets;
}

uint32_t *sol_routes_choose(const SolRoutes *routes, SolArena *scratch, const SolBatch *keys) {
    const SolExchangePlan *plan = &routes->layout.op->plan->exchange;
    if (plan->kind == SOL_EXCHANGE_RANGE)
        return choose_by_range(routes, scratch, keys);
    const uint64_t *hashes = hash_rows(scratch, keys);
    uint32_t *targets = SOL_BUFFER(scratch, uint32_t, keys->rows);
    uint32_t readers = plan->readers;
    /* Mixed again, or a reader's own tables and partitions would see only a part of the hashes. */
    for (size_t row = 0; row < keys->rows; row++)
        targets[row] = (uint32_t)((hashes[row] * 0xD6E8FEB86659FD93U >> 32) * readers >> 32);
    /* By the writer and not in turn, so that a task that is run again sends each row where it did before. */
    uint32_t detour = plan->kind == SOL_EXCHANGE_SKEWED_BUILD ? readers : plan->writer % readers;
    for (size_t row = 0; routes->heavy_hashes.count && row < keys->rows; row++)
        if (bsearch(&hashes[row], routes->heavy_hashes.items, routes->heavy_hashes.count, sizeof *hashes,
                    compare_hashes))
            targets[row] = detour;
    return targets;
}
