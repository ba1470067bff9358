/* The proleptic Gregorian calendar. */
#pragma once

#include "core/base.h"

#define SOL_MICROS_PER_SECOND INT64_C(1000000)
#define SOL_MICROS_PER_MINUTE (60 * SOL_MICROS_PER_SECOND)
#define SOL_MICROS_PER_HOUR (60 * SOL_MICROS_PER_MINUTE)
#define SOL_MICROS_PER_DAY (24 * SOL_MICROS_PER_HOUR)
#define SOL_SECONDS_PER_DAY INT64_C(86400)

typedef struct SolDate {
    int32_t year;
    int32_t month; /* from 1 */
    int32_t day;   /* from 1 */
} SolDate;

/* For a positive divisor. */
SOL_INLINE int64_t sol_floor_div(int64_t value, int64_t divisor) { return value / divisor - (value % divisor < 0); }

SOL_INLINE int64_t sol_floor_mod(int64_t value, int64_t divisor) {
    return value % divisor + (value % divisor < 0 ? divisor : 0);
}

SOL_INLINE bool sol_is_leap_year(int64_t year) { return (year & (year % 25 ? 3 : 15)) == 0; }

SOL_INLINE int sol_days_in_month(int64_t year, int month) {
    return 30 + ((month + month / 8) & 1) - (month == 2) * (2 - sol_is_leap_year(year));
}

/* Years are counted from March, so that the leap day is the last, in eras of 400. */
enum { SOL_DAYS_PER_ERA = 146097, SOL_EPOCH_DAY_OF_ERAS = 719468 };

/* The date that lies `day` days (below 2^30) after 1 March of the year 0. It has no branch, so loops vectorize. */
SOL_INLINE SolDate sol_date_from_era_day(uint32_t day) {
    uint32_t century = (4 * day + 3) / SOL_DAYS_PER_ERA;
    uint32_t quarter_days = (4 * day + 3 - century * SOL_DAYS_PER_ERA) | 3;
    uint32_t year = quarter_days / 1461;
    uint32_t day_of_year = (quarter_days - year * 1461) / 4;
    uint32_t month = (2141 * day_of_year + 197913) >> 16;
    uint32_t in_next_year = month > 12;
    return (SolDate){(int32_t)(100 * century + year + in_next_year), (int32_t)(month - 12 * in_next_year),
                     (int32_t)(day_of_year - ((979 * month - 2919) >> 5) + 1)};
}

SOL_INLINE SolDate sol_date_from_days(int32_t days) {
    int64_t day = (int64_t)days + SOL_EPOCH_DAY_OF_ERAS;
    if (SOL_LIKELY((uint64_t)day < 1U << 30))
        return sol_date_from_era_day((uint32_t)day);
    SolDate date = sol_date_from_era_day((uint32_t)sol_floor_mod(day, SOL_DAYS_PER_ERA));
    date.year += (int32_t)(400 * sol_floor_div(day, SOL_DAYS_PER_ERA));
    return date;
}

/* Days since 1970, for a year within 4 billion of 0. */
SOL_INLINE int64_t sol_days_from_date(int64_t year, int month, int day) {
    const int64_t eras_added = 10000000;
    uint64_t years = (uint64_t)(year - (month <= 2) + 400 * eras_added);
    unsigned month_from_march = (unsigned)(month <= 2 ? month + 12 : month);
    uint64_t days = years * 365 + years / 4 - years / 100 + years / 400 + ((979 * month_from_march - 2919) >> 5);
    return (int64_t)days + day - 1 - eras_added * SOL_DAYS_PER_ERA - SOL_EPOCH_DAY_OF_ERAS;
}

SOL_INLINE bool sol_date_is_valid(int64_t year, int64_t month, int64_t day) {
    return month >= 1 && month <= 12 && day >= 1 && day <= sol_days_in_month(year, (int)month);
}

/* 0 for Monday. */
SOL_INLINE int sol_weekday(int64_t days) { return (int)sol_floor_mod(days + 3, 7); }

SOL_INLINE int32_t sol_days_from_micros(int64_t micros) { return (int32_t)sol_floor_div(micros, SOL_MICROS_PER_DAY); }

/* The same day of another month, or that month's last. */
SOL_INLINE int64_t sol_add_months(int32_t days, int64_t months) {
    SolDate date = sol_date_from_days(days);
    int64_t total = (int64_t)date.year * 12 + date.month - 1 + months;
    int64_t year = sol_floor_div(total, 12);
    int month = (int)(total - year * 12) + 1;
    return sol_days_from_date(year, month, SOL_MIN(date.day, sol_days_in_month(year, month)));
}

/* days * SOL_MICROS_PER_DAY + micros, or false on overflow. */
SOL_INLINE bool sol_micros_from_days(int64_t days, int64_t micros, int64_t *result) {
    return !__builtin_add_overflow((SolInt128)days * SOL_MICROS_PER_DAY, micros, result);
}
