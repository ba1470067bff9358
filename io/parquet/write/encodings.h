/* Parquet's encodings, each of which appends to a page. */
#pragma once

#include "core/value.h"

/* The hybrid of runs and bit-packing, for levels and dictionary codes. */
void sol_encode_hybrid(SolText *page, const uint32_t *values, size_t count, unsigned width);
/* Levels, after their length in bytes. With `levels` NULL, all are `max_level`. */
void sol_encode_levels(SolText *page, SolArena *scratch, const uint8_t *levels, size_t count, uint8_t max_level);

/* The words must span less than half of what the stored type and a packed value can. */
void sol_encode_delta(SolText *page, const int64_t *words, size_t count);
void sol_encode_delta_lengths(SolText *page, SolArena *scratch, const SolString *strings, size_t count);

void sol_encode_plain_booleans(SolText *page, SolArena *scratch, const int64_t *words, size_t count);
void sol_encode_plain_words(SolText *page, const int64_t *words, size_t count, size_t width);
void sol_encode_plain_strings(SolText *page, const SolString *strings, size_t count);
/* Big-endian, in `width` bytes each. */
void sol_encode_plain_decimals(SolText *page, const SolInt128 *decimals, size_t count, size_t width);
