/* Selecting and compacting rows. */
#include "kernels/filter.h"

#include "kernels/take.h"

size_t sol_select_mask(const uint8_t *mask, size_t rows, uint32_t *positions) {
    return sol_filter_kernels()->select(mask, rows, positions);
}

/* Some of `rows` rows, by their positions or else by a mask. */
typedef struct Kept {
    size_t rows;
    size_t count;
    const uint32_t *positions;
    const uint8_t *mask;
} Kept;

static void *keep_slots(SolArena *arena, const void *source, size_t width, const Kept *kept) {
    void *target = sol_arena_alloc(arena, kept->count * width + SOL_PADDING);
    if (kept->mask && width != 2)
        sol_filter_kernels()->compress(target, source, width, kept->mask, kept->rows);
    else
        sol_take_kernels()->ascending(target, source, kept->rows, kept->positions, kept->count, width);
    return target;
}

static SolBatch keep_rows(SolArena *arena, const SolBatch *batch, const Kept *kept) {
    SolBatch result = sol_batch_new(arena, batch->column_count, kept->count);
    for (size_t i = 0; i < batch->column_count; i++) {
        SolVector vector = batch->columns[i];
        if (vector.form == SOL_CODED) {
            vector.codes = keep_slots(arena, vector.codes, sizeof *vector.codes, kept);
        } else if (vector.form != SOL_CONSTANT) {
            vector.data =
                keep_slots(arena, vector.data, vector.form == SOL_NARROW ? sizeof(int64_t) : vector.type->width, kept);
            vector.valid = vector.valid ? keep_slots(arena, vector.valid, 1, kept) : NULL;
        }
        result.columns[i] = vector;
    }
    return result;
}

SolBatch sol_batch_compact(SolArena *arena, const SolBatch *batch, const uint32_t *positions, size_t count) {
    if (count == batch->rows)
        return *batch;
    if (!count || positions[count - 1] - positions[0] == count - 1)
        return sol_batch_slice(arena, batch, count ? positions[0] : 0, count);
    return keep_rows(arena, batch, &(Kept){batch->rows, count, positions, NULL});
}

SolBatch sol_batch_compress(SolArena *arena, const SolBatch *batch, const uint8_t *mask, size_t count) {
    if (count == batch->rows || !count || !batch->column_count)
        return (SolBatch){count, batch->column_count, batch->columns};
    /* Compressing reads every row, so it needs wide vectors or many rows kept to beat gathering. */
    SolIsa isa = sol_isa_current();
    bool compresses = (isa == SOL_ISA_AVX512 ? 10 : isa == SOL_ISA_AVX2 ? 3 : 0) * count >= batch->rows;
    bool needs_positions = !compresses;
    for (size_t i = 0; i < batch->column_count; i++)
        needs_positions |= batch->columns[i].type->width == 2;
    uint32_t *positions = needs_positions ? sol_positions_new(arena, batch->rows) : NULL;
    if (positions)
        sol_select_mask(mask, batch->rows, positions);
    return compresses ? keep_rows(arena, batch, &(Kept){batch->rows, count, positions, mask})
                      : sol_batch_compact(arena, batch, positions, count);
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
