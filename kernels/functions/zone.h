/* Time zones, read from the system's TZif files and kept for the statement. Thread-safe. */
#pragma once

#include "core/context.h"

typedef struct SolZone SolZone;

/* A region such as `Europe/Oslo`, or an offset such as `Z`, `+01:00` or `GMT-8`. NULL if there is no such zone. */
const SolZone *sol_zone_find(const SolContext *context, const char *name, size_t length);
/* The same, but raises INVALID_TIMEZONE. */
const SolZone *sol_zone_require(const SolContext *context, const char *name, size_t length);
/* The zone of the `time_zone` setting. */
const SolZone *sol_zone_session(const SolContext *context);

const char *sol_zone_name(const SolZone *zone);
bool sol_zone_is_fixed(const SolZone *zone);
/* Seconds east of UTC, and the abbreviation in use, at an instant. */
int32_t sol_zone_offset(const SolZone *zone, int64_t micros);
const char *sol_zone_abbreviation(const SolZone *zone, int64_t micros);

/* Between instants and wall-clock microseconds; both saturate. As in Java, a time that happens twice is the earlier,
 * and one that is skipped moves on by the length of the gap. */
int64_t sol_zone_to_local(const SolZone *zone, int64_t micros);
int64_t sol_zone_to_utc(const SolZone *zone, int64_t local);
/* sol_zone_to_utc, but a time that happens twice keeps the offset that holds at the instant `near`. */
int64_t sol_zone_to_utc_near(const SolZone *zone, int64_t local, int64_t near);
