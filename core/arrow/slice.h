/* What the readers of each Arrow layout share. */
#pragma once

#include "core/arrow/import.h"

/* Rows of one array. `start` counts from the beginning of its buffers. */
typedef struct Slice {
    SolArena *arena;
    const SolArrowData *data;
    const SolArrowLayout *layout;
    size_t start, rows;
    uint8_t *valid;
} Slice;

SOL_INLINE void expect(bool condition, const SolArrowLayout *layout, const char *fault) {
    if (SOL_UNLIKELY(!condition))
        sol_raise(SOL_INVALID_ARROW, "The Arrow column `%s` (format '%s') has %s.", layout->name, layout->format,
                  fault);
}

/* `count` items of buffer `index` from the slice's start, copied only if they are misaligned. */
SOL_INLINE void *items(const Slice *slice, size_t index, size_t count) {
    size_t width = slice->layout->width;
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

/* How far ahead a loop over the host's buffer asks for it, since the processor does not look far enough by itself. */
enum { BYTES_AHEAD = 4096 };

SOL_INLINE void prefetch_past(const void *start, uint64_t distance) {
    __builtin_prefetch((const void *)((uintptr_t)start + distance));
}

/* strings.c */

SolString *sol_arrow_read_strings(const Slice *slice);
/* For offsets and views. `valid` is NULL, or has a byte for each position. */
SolString *sol_arrow_take_strings(const Slice *slice, const uint32_t *positions, size_t count, const uint8_t *valid);
