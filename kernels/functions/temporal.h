/* What the functions on dates, timestamps and intervals share. */
#pragma once

#include "kernels/functions/calendar.h"
#include "kernels/functions/function.h"
#include "kernels/functions/zone.h"

/* Adds months and days on the zone's wall clock, then microseconds on the time line. Returns false on overflow. */
bool sol_timestamp_add(const SolZone *zone, int64_t micros, int64_t months, int64_t days, int64_t more_micros,
                       int64_t *result);

/* A type rule that makes `data` the zone in which the first argument is read. */
void sol_bind_zone(SolBinding *binding);
/* One that makes it the session's zone. */
void sol_bind_session_zone(SolBinding *binding);

/* Fails with DATETIME_OVERFLOW. */
SolValue sol_fail_datetime(SolCall *call) __attribute__((cold));

/* The units that functions take by name, from the smallest. */
typedef enum SolTimeUnit {
    SOL_UNIT_MICROSECOND,
    SOL_UNIT_MILLISECOND,
    SOL_UNIT_SECOND,
    SOL_UNIT_MINUTE,
    SOL_UNIT_HOUR,
    SOL_UNIT_DAY,
    SOL_UNIT_WEEK,
    SOL_UNIT_MONTH,
    SOL_UNIT_QUARTER,
    SOL_UNIT_YEAR,
    SOL_UNIT_UNKNOWN
} SolTimeUnit;

/* The unit of that name, in any case. The last one read is remembered in the call's state. */
SolTimeUnit sol_time_unit(SolCall *call, const SolValue *name);
/* The first day of the week, month, quarter or year. */
int64_t sol_truncate_date(int32_t days, SolTimeUnit unit);

extern const char *const sol_month_names[12];
extern const char *const sol_day_names[7]; /* from Monday */
