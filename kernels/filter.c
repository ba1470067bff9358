/* Selecting and compacting rows. */
#include "kernels/filter.h"

#include "kernels/take.h"

size_t sol_select_mask(const uint8_t *mask, size_t rows, uint32_t *positions) {
    return sol_filter_kernels()->select(mask, rows, positions);
}

static void *compact_slots(SolArena *arena, const void *source, size_t width, size_t rows, const uint32_t *positions,
                           size_t count) {
    void *target = sol_arena_alloc(arena, count * width);
    sol_take_kernels()->ascending(target, source, rows, positions, count, width);
    return target;
}

SolBatch sol_batch_compact(SolArena *arena, const SolBatch *batch, const uint32_t *positions, size_t count) {
    if (count == batch->rows)
        return *batch;
    if (count && positions[count - 1] - positions[0] == count - 1)
        return sol_batch_slice(arena, batch, positions[0], count);
    SolBatch result = sol_batch_new(arena, batch->column_count, count);
    for (size_t i = 0; i < batch->column_count; i++) {
        SolVector vector = batch->columns[i];
        size_t width = vector.form == SOL_NARROW ? sizeof(int64_t) : vector.type->width;
        if (vector.form == SOL_CODED) {
            vector.codes = compact_slots(arena, vector.codes, sizeof *vector.codes, batch->rows, positions, count);
        } else if (vector.form != SOL_CONSTANT) {
            vector.data = compact_slots(arena, vector.data, width, batch->rows, positions, count);
            vector.valid = vector.valid ? compact_slots(arena, vector.valid, 1, batch->rows, positions, count) : NULL;
        }
        result.columns[i] = vector;
    }
    return result;
}

SolVector sol_lookup_booleans(SolArena *arena, const SolVector *coded, size_t rows) {
    const SolDictionary *dictionary = coded->dictionary;
    SolVector result = sol_vector_new(arena, coded->type, rows);
    sol_filter_kernels()->lookup(result.data, dictionary->values.data, dictionary->count, coded->codes, rows);
    if (dictionary->values.valid) {
        result.valid = SOL_BUFFER(arena, uint8_t, rows);
        sol_filter_kernels()->lookup(result.valid, dictionary->values.valid, dictionary->count, coded->codes, rows);
    }
    return result;
}
