/* Time zones, read from the system's TZif files and kept for the statement. Thread-safe. */
#pragma once

#include "core/context.h"
#include "core/type.h"

typedef struct SolZone {
    const char *name;
    int32_t offset;                   /* seconds east of UTC, if there are no periods */
    const struct SolPeriods *periods; /* NULL if the offset never changes */
    const struct SolZone *next;
} SolZone;

extern const SolZone sol_zone_utc;

/* A region such as `Europe/Oslo`, or an offset such as `Z`, `+01:00` or `GMT-8`. NULL if there is no such zone. */
const SolZone *sol_zone_find(const SolContext *context, const char *name, size_t length);
/* The same, but raises INVALID_TIMEZONE. */
const SolZone *sol_zone_require(const SolContext *context, const char *name, size_t length);
/* The zone of the `time_zone` setting. */
const SolZone *sol_zone_session(const SolContext *context);

/* The zone in which a value of this type is read: UTC for one that is no instant, or if `context` is NULL. */
const SolZone *sol_zone_of(const SolContext *context, const SolType *type);

SOL_INLINE bool sol_zone_is_fixed(const SolZone *zone) { return !zone->periods; }

int32_t sol_periods_offset(const struct SolPeriods *periods, int64_t micros);
int32_t sol_periods_local_offset(const struct SolPeriods *periods, int64_t local);

/* Seconds east of UTC, and the abbreviation in use, at an instant. */
SOL_INLINE int32_t sol_zone_offset(const SolZone *zone, int64_t micros) {
    return zone->periods ? sol_periods_offset(zone->periods, micros) : zone->offset;
}

const char *sol_zone_abbreviation(const SolZone *zone, int64_t micros);

SOL_INLINE int64_t sol_micros_shifted(int64_t micros, int32_t seconds) {
    int64_t shifted;
    return __builtin_add_overflow(micros, seconds * INT64_C(1000000), &shifted) ? (seconds < 0 ? INT64_MIN : INT64_MAX)
                                                                                : shifted;
}

/* Between instants and wall-clock microseconds; both saturate. As in Java, a time that happens twice is the earlier,
 * and one that is skipped moves on by the length of the gap. */
SOL_INLINE int64_t sol_zone_to_local(const SolZone *zone, int64_t micros) {
    return sol_micros_shifted(micros, sol_zone_offset(zone, micros));
}

SOL_INLINE int64_t sol_zone_to_utc(const SolZone *zone, int64_t local) {
    return sol_micros_shifted(local, -(zone->periods ? sol_periods_local_offset(zone->periods, local) : zone->offset));
}

/* sol_zone_to_utc, but a time that happens twice keeps the offset that holds at the instant `near`. */
SOL_INLINE int64_t sol_zone_to_utc_near(const SolZone *zone, int64_t local, int64_t near) {
    int32_t offset = sol_zone_offset(zone, near);
    int64_t kept = sol_micros_shifted(local, -offset);
    return sol_zone_offset(zone, kept) == offset ? kept : sol_zone_to_utc(zone, local);
}
