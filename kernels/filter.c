/* Selecting and compacting rows. */
#include "kernels/filter.h"

size_t sol_select_mask(const uint8_t *mask, size_t rows, uint32_t *positions) {
    return sol_filter_kernels()->select(mask, rows, positions);
}

/* The rows to keep, in both the ways that kernels take them. */
typedef struct Kept {
    const uint32_t *positions;
    size_t count;
    const uint8_t *mask;
    size_t rows;
} Kept;

static void *compact_slots(SolArena *arena, const void *source, size_t width, const Kept *kept) {
    void *target = sol_arena_alloc(arena, kept->count * width + SOL_PADDING);
    if (width == 2 || width == 16)
        sol_gather(target, source, kept->positions, kept->count, width);
    else
        sol_filter_kernels()->compress(target, source, width, kept->mask, kept->rows);
    return target;
}

static SolVector compact_vector(SolArena *arena, SolVector vector, const Kept *kept) {
    if (vector.form == SOL_CODED) {
        vector.codes = compact_slots(arena, vector.codes, sizeof *vector.codes, kept);
    } else if (vector.form != SOL_CONSTANT) {
        vector.data = compact_slots(arena, vector.data, vector.form == SOL_NARROW ? sizeof(int64_t) : vector.type->width, kept);
        vector.valid = vector.valid ? compact_slots(arena, vector.valid, 1, kept) : NULL;
    }
    return vector;
}

SolBatch sol_batch_compact(SolArena *arena, const SolBatch *batch, const uint32_t *positions, size_t count) {
    if (count == batch->rows)
        return *batch;
    if (count && positions[count - 1] - positions[0] == count - 1)
        return sol_batch_slice(arena, batch, positions[0], count);
    /* Making the mask costs as much as gathering one column, and compressing reads every row. */
    if (batch->column_count < 3 || 3 * count < batch->rows || sol_isa_current() != SOL_ISA_AVX512)
        return sol_batch_take(arena, batch, positions, count);
    uint8_t *mask = SOL_NEW_ARRAY(arena, uint8_t, batch->rows);
    for (size_t i = 0; i < count; i++)
        mask[positions[i]] = 1;
    Kept kept = {positions, count, mask, batch->rows};
    SolBatch result = sol_batch_new(arena, batch->column_count, count);
    for (size_t i = 0; i < batch->column_count; i++)
        result.columns[i] = compact_vector(arena, batch->columns[i], &kept);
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
