/* Each partition keeps the least leading words of its first order key, as many as the limit, greatest first. */
#include "runtime/window/contenders.h"

#include "kernels/filter.h"
#include "kernels/tuple_map.h"

enum { LARGEST_LIMIT = 256, BYTES_PER_KEY = 96 };
#define MOST_BYTES (32 * SOL_MIB) /* beyond this, looking a partition up costs more than sorting its row */

struct SolContenders {
    const SolSortLayout *layout;
    SolArena *arena;
    size_t limit, key_count;
    size_t most_partitions;
    SolTupleMap *partitions;
    SOL_LIST(uint64_t) words;
};

SolContenders *sol_contenders_create(const SolSortLayout *layout, SolArena *arena) {
    const SolOperator *op = layout->op;
    const SolWindowPlan *window = &op->plan->window;
    if (!window->rank_limit || window->rank_limit > LARGEST_LIMIT || !window->order_keys.count ||
        sol_type_is_nested(window->order_keys.items[0].expr->type))
        return NULL;
    SolTypeList types = {0};
    SOL_EACH (key, window->partition_keys)
        SOL_PUSH(arena, &types, (*key)->type);
    size_t budget = SOL_MIN(MOST_BYTES, sol_memory_limit(op->memory) / op->threads / 32);
    SolContenders *contenders = SOL_NEW(arena, SolContenders);
    *contenders = (SolContenders){.layout = layout,
                                  .arena = arena,
                                  .limit = window->rank_limit,
                                  .key_count = types.count,
                                  .most_partitions =
                                      budget / (types.count * BYTES_PER_KEY + window->rank_limit * sizeof(uint64_t)),
                                  .partitions = sol_tuple_map_create(arena, types)};
    return contenders;
}

static const uint32_t *find_partitions(SolContenders *contenders, SolArena *scratch, const SolBatch *kept) {
    SolVector *keys = SOL_BUFFER(scratch, SolVector, contenders->key_count);
    for (size_t i = 0; i < contenders->key_count; i++)
        keys[i] = kept->columns[contenders->layout->keys.items[i].column];
    const uint32_t *partitions = contenders->key_count
                                     ? sol_tuple_map_add_rows(contenders->partitions, scratch, keys, kept->rows)
                                     : SOL_NEW_ARRAY(scratch, uint32_t, kept->rows);
    while (contenders->words.count < SOL_MAX(sol_tuple_map_count(contenders->partitions), 1) * contenders->limit)
        SOL_PUSH(contenders->arena, &contenders->words, UINT64_MAX);
    return partitions;
}

static void replace_greatest(uint64_t *words, size_t count, uint64_t word) {
    size_t place = 0;
    for (; place + 1 < count && words[place + 1] > word; place++)
        words[place] = words[place + 1];
    words[place] = word;
}

SolBatch sol_contenders_admit(SolContenders *contenders, SolArena *scratch, const SolBatch *kept) {
    if (sol_tuple_map_count(contenders->partitions) > contenders->most_partitions)
        return *kept;
    const uint32_t *partitions = find_partitions(contenders, scratch, kept);
    const SolSortField *field = &contenders->layout->keys.items[contenders->key_count];
    SolSortColumn key = {sol_vector_flatten(scratch, &kept->columns[field->column], kept->rows), field->descending,
                         field->nulls_first};
    const uint64_t *words = sol_leading_words(scratch, &key, kept->rows);
    uint32_t *positions = sol_positions_new(scratch, kept->rows);
    size_t count = 0;
    for (uint32_t row = 0; row < kept->rows; row++) {
        uint64_t *best = contenders->words.items + partitions[row] * contenders->limit;
        if (words[row] <= *best) {
            positions[count++] = row;
            replace_greatest(best, contenders->limit, words[row]);
        }
    }
    return sol_batch_compact(scratch, kept, positions, count);
}
