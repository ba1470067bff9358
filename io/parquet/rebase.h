/* From the hybrid Julian and Gregorian calendar, in which old Spark wrote, to the proleptic Gregorian one.
 * A value keeps its year, month, day and time of day. */
#pragma once

#include "kernels/functions/calendar.h"
#include "kernels/functions/zone.h"

/* Values from these on stay as they are: 1582-10-15, and 1900-01-01, before which Java's old zones had no history. */
#define SOL_FIRST_UNREBASED_DAY INT64_C(-141427)
#define SOL_FIRST_UNREBASED_MICROS (INT64_C(-25567) * SOL_MICROS_PER_DAY)

int64_t sol_rebase_days(int64_t days);
int64_t sol_rebase_micros(const SolZone *writer_zone, int64_t micros);
