/* Each partition keeps the least leading words of its first order key, as many as the limit, greatest first. They are
 * held inverted, so that a group's zeroed state admits any row. */
#include "runtime/window/contenders.h"

#include "kernels/aggregate/group_table.h"
#include "kernels/filter.h"

enum { LARGEST_LIMIT = 256 };
#define MOST_BYTES (32 * SOL_MIB) /* beyond this, looking a partition up costs more than sorting its row */

struct SolContenders {
    const SolSortLayout *layout;
    size_t limit;
    size_t budget;
    SolGroupTable *partitions;
};

static const SolPacking *partition_packing(SolArena *arena, SolExprList keys) {
    SolShape *shapes = SOL_BUFFER(arena, SolShape, keys.count);
    for (size_t i = 0; i < keys.count; i++)
        shapes[i] = sol_shape_full(keys.items[i]->type, true);
    return sol_packing_for_keys(arena, shapes, keys.count);
}

SolContenders *sol_contenders_create(const SolSortLayout *layout, SolArena *arena) {
    const SolOperator *op = layout->op;
    const SolWindowPlan *window = &op->plan->window;
    if (!window->rank_limit || window->rank_limit > LARGEST_LIMIT || !window->order_keys.count ||
        sol_type_is_nested(window->order_keys.items[0].expr->type))
        return NULL;
    SolContenders *contenders = SOL_NEW(arena, SolContenders);
    contenders->layout = layout;
    contenders->limit = window->rank_limit;
    contenders->budget = SOL_MIN(MOST_BYTES, sol_memory_limit(op->memory) / op->threads / 32);
    contenders->partitions =
        sol_group_hash_create(sol_arena_memory(arena), partition_packing(arena, window->partition_keys),
                              window->rank_limit * sizeof(uint64_t), 0, false);
    return contenders;
}

static SolStates find_partitions(const SolContenders *contenders, SolArena *scratch, const SolBatch *kept) {
    const SolPacking *packing = contenders->partitions->key;
    SolBatch columns = sol_batch_new(scratch, packing->column_count, kept->rows);
    for (size_t i = 0; i < columns.column_count; i++)
        columns.columns[i] = kept->columns[contenders->layout->keys.items[i].column];
    SolWordRows keys = {.stride = packing->width, .count = kept->rows};
    keys.words = sol_pack(packing, scratch, sol_operands(scratch, &columns), keys);
    return sol_group_table_find(contenders->partitions, scratch, keys);
}

static void replace_worst(uint64_t *scores, size_t count, uint64_t score) {
    size_t place = 0;
    for (; place + 1 < count && scores[place + 1] < score; place++)
        scores[place] = scores[place + 1];
    scores[place] = score;
}

SolBatch sol_contenders_admit(SolContenders *contenders, SolArena *scratch, const SolBatch *kept) {
    const SolGroupTable *table = contenders->partitions;
    if (sol_group_table_bytes(table) + sol_arena_allocated(table->arena) > contenders->budget / 2)
        return *kept;
    SolStates partitions = find_partitions(contenders, scratch, kept);
    const SolSortField *field = &contenders->layout->keys.items[table->key->column_count];
    SolSortColumn key = {sol_vector_flatten(scratch, &kept->columns[field->column], kept->rows), field->descending,
                         field->nulls_first};
    const uint64_t *words = sol_leading_words(scratch, &key, kept->rows);
    uint32_t *positions = sol_positions_new(scratch, kept->rows);
    size_t count = 0;
    for (uint32_t row = 0; row < kept->rows; row++) {
        uint64_t *scores = sol_state_at(partitions, row);
        if (~words[row] >= *scores) {
            positions[count++] = row;
            replace_worst(scores, contenders->limit, ~words[row]);
        }
    }
    return sol_batch_compact(scratch, kept, positions, count);
}
