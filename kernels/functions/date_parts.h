/* The fields of a date, for whole vectors. */
#pragma once

#include "kernels/dispatch.h"
#include "kernels/functions/calendar.h"

typedef enum SolDatePart {
    SOL_PART_YEAR,
    SOL_PART_QUARTER,
    SOL_PART_MONTH,
    SOL_PART_DAY,
    SOL_PART_MONTH_START,
    SOL_PART_DAY_OF_WEEK
} SolDatePart;

SOL_INLINE int32_t sol_date_part(SolDatePart part, int32_t days, SolDate date, uint32_t weekday) {
    switch (part) {
    case SOL_PART_YEAR: return date.year;
    case SOL_PART_QUARTER: return (int32_t)((uint32_t)(date.month + 2) / 3);
    case SOL_PART_MONTH: return date.month;
    case SOL_PART_DAY: return date.day;
    case SOL_PART_MONTH_START: return (int32_t)((uint32_t)days + 1 - (uint32_t)date.day);
    default: return (int32_t)((weekday + 1) % 7 + 1);
    }
}

typedef struct SolDayRange {
    int32_t least;
    int32_t most;
} SolDayRange;

/* `valid` may be NULL. */
typedef struct SolDateKernels {
    /* Of the valid rows; `least` is above `most` if there are none. */
    SolDayRange (*range)(const int32_t *days, const uint8_t *valid, size_t rows);
    /* codes = days - first, and `null_code` for a NULL. */
    void (*number)(const int32_t *days, const uint8_t *valid, size_t rows, int32_t first, uint32_t null_code,
                   uint32_t *codes);
    /* Returns false if a date lies before the year 0 or millions of years ahead. */
    bool (*part)(SolDatePart part, const int32_t *days, size_t rows, int32_t *result);
} SolDateKernels;

SOL_DECLARE_KERNELS(SolDateKernels, date)
