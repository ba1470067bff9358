/* Reading the host's Arrow arrays as vectors, in place where the layouts agree.
 *
 * The C interface gives no buffer sizes, so buffers are trusted to be as long as their arrays say. Whatever can be
 * checked against lengths is: counts of buffers and children, offsets, codes and views. */
#pragma once

#include "api/arrow/schema.h"
#include "core/vector.h"

/* An array with its layout, and with its dictionaries converted. */
typedef struct SolArrowData {
    const SolArrowLayout *layout;
    const struct ArrowArray *array;
    struct SolArrowData *children;
    const SolDictionary *dictionary; /* its last entry is an added NULL, unless no code is NULL */
} SolArrowData;

/* Borrows `layout` and `array`. `previous`, if not NULL, has the same layout, and lends dictionaries that are equal. */
SolArrowData sol_arrow_prepare(SolArena *arena, const SolArrowLayout *layout, const struct ArrowArray *array,
                               const SolArrowData *previous);
/* Likewise for a record batch, in which no row may be NULL as a whole. */
SolArrowData sol_arrow_prepare_batch(SolArena *arena, const SolArrowLayout *layout, const struct ArrowArray *batch,
                                     const SolArrowData *previous);

/* Rows `first` to `first + rows - 1`. Thread-safe. */
SolVector sol_arrow_read(SolArena *arena, const SolArrowData *data, size_t first, size_t rows);
/* The same for one field of a struct, such as a record batch. */
SolVector sol_arrow_read_field(SolArena *arena, const SolArrowData *data, size_t field, size_t first, size_t rows);

/* Converts only the rows at ascending `positions` after `first`, of which there is at least one. Returns false if the
 * layout has no such way. */
bool sol_arrow_take_field(SolArena *arena, const SolArrowData *data, size_t field, size_t first,
                          const uint32_t *positions, size_t count, SolVector *vector);
/* For strings with offsets or views. Lists in `kept`, which comes from sol_positions_new, the rows that may equal
 * `text`, judged by their lengths and last bytes. Tests those at `positions`, or if that is NULL the first `count`. */
size_t sol_arrow_sift_field(SolArena *arena, const SolArrowData *data, size_t field, size_t first,
                            const uint32_t *positions, size_t count, const SolString *text, uint32_t *kept);
/* Asks the processor to fetch those rows. */
void sol_arrow_prefetch_field(const SolArrowData *data, size_t field, size_t first, const uint32_t *positions,
                              size_t count);
/* Likewise for the field's first values. */
void sol_arrow_prefetch_start(const SolArrowData *data, size_t field);

/* Whether values are read where they lie, at no cost. */
bool sol_arrow_is_in_place(const SolArrowLayout *layout);
/* Whether it is sure that no row is NULL. */
bool sol_arrow_has_no_nulls(const SolArrowData *data);
