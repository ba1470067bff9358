/* Values as text and back, by the rules of Spark's CAST. Thread-safe. */
#pragma once

#include "core/context.h"
#include "core/vector.h"
#include "kernels/functions/zone.h"

/* Appends CAST(value AS STRING); a NULL is spelled `null`, as inside an array. */
void sol_value_spell(const SolContext *context, SolText *text, const SolType *type, const SolValue *value);

/* CAST(text AS type) for a type that is not nested. Returns false if the text is no such value. */
bool sol_value_parse(const SolContext *context, SolArena *arena, const SolType *type, const char *text, size_t length,
                     SolValue *value);

/* The parts of those two. Spelling fills a buffer of SOL_SPELLING_CAPACITY bytes and returns the length. */
enum { SOL_SPELLING_CAPACITY = 128 };

/* For a value that is neither NULL, nested nor a string. `zone` is from sol_zone_of. */
size_t sol_spell_scalar(const SolZone *zone, const SolType *type, const SolValue *value, char *buffer);
size_t sol_spell_integer(int64_t value, char *buffer);
/* With zeros in front, up to `width` digits. */
size_t sol_spell_padded(uint64_t value, size_t width, char *buffer);
size_t sol_spell_decimal(SolInt128 value, int scale, char *buffer);
size_t sol_spell_date(int32_t days, char *buffer);

typedef enum SolParsed { SOL_PARSED, SOL_MALFORMED, SOL_OUT_OF_RANGE, SOL_TOO_MANY_DIGITS } SolParsed;

bool sol_parse_integer(const char *text, size_t length, int64_t *value);
SolParsed sol_parse_decimal(const char *text, size_t length, int precision, int scale, SolInt128 *value);
/* Rounds to a float, and only once, if `is_float`. */
bool sol_parse_double(const char *text, size_t length, bool is_float, double *value);
bool sol_parse_date(const char *text, size_t length, int32_t *days);
/* A TIMESTAMP read in `zone` unless it names its own, or a TIMESTAMP_NTZ if `zone` is NULL. */
bool sol_parse_timestamp(const SolContext *context, const SolZone *zone, const char *text, size_t length,
                         int64_t *micros);
bool sol_parse_time(const char *text, size_t length, int64_t *nanos);
/* `1-2`, `1 02:03:04` or `INTERVAL '1-2' YEAR TO MONTH`, by the type's units; for a calendar interval, `1 day 2 hours`.
 */
bool sol_interval_parse(const SolType *type, const char *text, size_t length, SolValue *value);
/* `epoch`, `now`, `today`, `yesterday` and `tomorrow`, which only a constant may say, as a date or timestamp. */
bool sol_parse_special_datetime(const SolContext *context, const SolType *type, const char *text, size_t length,
                                SolValue *value);

/* The months or microseconds in one unit of an interval. */
int64_t sol_interval_unit_size(SolIntervalUnit unit);
