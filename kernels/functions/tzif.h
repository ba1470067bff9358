/* The system's time zone files (RFC 8536), expanded into a table of periods. */
#pragma once

#include "kernels/functions/zone.h"

typedef struct SolPeriod {
    int64_t end; /* the first second after it; INT64_MAX for the last */
    int32_t offset;
    char abbreviation[12];
} SolPeriod;

/* Buckets of about half a year, from 1833 on, say where to start looking. */
#define SOL_FIRST_BUCKET_SECOND (-(INT64_C(1) << 32))
enum { SOL_BUCKET_SHIFT = 24 };

typedef struct SolPeriods {
    const SolPeriod *items;
    const uint16_t *buckets;
    int64_t horizon; /* later seconds repeat the 400 years before it */
} SolPeriods;

/* Sets the offset or the periods of `zone`. Returns false if there is no sound file for that region. */
bool sol_tzif_load(SolMemory *memory, const char *region, SolZone *zone);
