/* What the functions on dates, timestamps and intervals share. */
#pragma once

#include "kernels/functions/calendar.h"
#include "kernels/functions/function.h"
#include "kernels/functions/zone.h"

/* Adds months and days on the zone's wall clock, then microseconds on the time line. Returns false on overflow. */
bool sol_timestamp_add(const SolZone *zone, int64_t micros, int64_t months, int64_t days, int64_t more_micros, int64_t *result);

/* A type rule that makes `data` the zone in which the first argument is read. */
void sol_bind_zone(SolBinding *binding);
/* One that makes it the session's zone. */
void sol_bind_session_zone(SolBinding *binding);

/* Fails with DATETIME_OVERFLOW. */
SolValue sol_fail_datetime(SolCall *call) __attribute__((cold));
