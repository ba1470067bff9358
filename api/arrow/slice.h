/* What the readers of each Arrow layout share. */
#pragma once

#include "api/arrow/import.h"
#include "kernels/convert.h"

/* Rows of one array. `start` counts from the beginning of its buffers. */
typedef struct Slice {
    SolArena *arena;
    const SolArrowData *data;
    const SolArrowLayout *layout;
    size_t start, rows;
    uint8_t *valid;
    const void *gathered; /* if not NULL, stands for the rows' items in the buffer of values */
} Slice;

SOL_INLINE bool has_null_bitmap(const struct ArrowArray *array) {
    return array->null_count != 0 && array->n_buffers > 0 && array->buffers[0];
}

SOL_INLINE SolVector read_flat(SolArena *arena, const SolArrowData *data, size_t first, size_t rows) {
    SolVector vector = sol_arrow_read(arena, data, first, rows);
    return sol_vector_flatten(arena, &vector, rows);
}

SOL_INLINE uint8_t *unpack_bits(SolArena *arena, const uint8_t *bits, size_t start, size_t count) {
    size_t byte_count = sol_ceil_div(start % 8 + count, 8);
    uint8_t *bytes = SOL_BUFFER(arena, uint8_t, 8 * byte_count);
    sol_convert_kernels()->unpack_bits(bits + start / 8, byte_count, bytes);
    return bytes + start % 8;
}

SOL_INLINE void expect(bool condition, const SolArrowLayout *layout, const char *fault) {
    if (SOL_UNLIKELY(!condition))
        sol_raise(SOL_INVALID_ARROW, "The Arrow column `%s` (format '%s') has %s.", layout->name, layout->format,
                  fault);
}

/* Leaves out the NULLs. */
SOL_INLINE Slice locate_slice(SolArena *arena, const SolArrowData *data, size_t first, size_t rows) {
    expect(first + rows <= (size_t)data->array->length, data->layout, "fewer rows than its parent needs");
    return (Slice){arena, data, data->layout, (size_t)data->array->offset + first, .rows = rows};
}

/* `count` items of buffer `index` from the slice's start, copied only if they are misaligned. */
SOL_INLINE void *items(const Slice *slice, size_t index, size_t count) {
    size_t width = slice->layout->width;
    if (slice->gathered)
        return (void *)slice->gathered;
    const char *first = (const char *)slice->data->array->buffers[index] + slice->start * width;
    return (uintptr_t)first & (SOL_MIN(width, 8) - 1) ? sol_arena_copy(slice->arena, first, count * width)
                                                      : (void *)first;
}

SOL_INLINE int64_t integer_at(const void *buffer, size_t width, size_t index) {
    const char *item = (const char *)buffer + index * width;
    if (width == sizeof(int16_t))
        return (int16_t)((uint8_t)item[0] | (uint8_t)item[1] << 8);
    return width == sizeof(int32_t) ? (int32_t)sol_load32(item) : (int64_t)sol_load64(item);
}

SOL_INLINE SolOffsets offsets_of(const Slice *slice) {
    return (SolOffsets){items(slice, 1, slice->rows + 1), slice->layout->width, slice->rows};
}

/* strings.c */

SolString *sol_arrow_read_strings(const Slice *slice);
/* For the layouts with offsets. */
SolString *sol_arrow_take_strings(const Slice *slice, const uint32_t *positions, size_t count);
