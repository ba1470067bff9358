/* Quantities for people to read, in any locale. */
#pragma once

#include "core/arena.h"

/* `value / unit`, rounded to `digits` places. */
void sol_text_ratio(SolText *text, uint64_t value, uint64_t unit, int digits);
/* Such as "1.25 ms", "3.2 MB" and "1,048,576". */
void sol_text_duration(SolText *text, uint64_t nanos);
void sol_text_bytes(SolText *text, uint64_t bytes);
void sol_text_count(SolText *text, uint64_t count);
