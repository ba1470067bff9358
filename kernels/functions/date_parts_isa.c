/* The calendar's arithmetic has no branch, so the compiler vectorizes it for each instruction set. */
#include "kernels/functions/date_parts.h"

SOL_INLINE bool fill(SolDatePart part, const int32_t *restrict days, size_t rows, int32_t *restrict result) {
    uint32_t bits = 0;
    for (size_t row = 0; row < rows; row++) {
        uint32_t day = (uint32_t)days[row] + SOL_EPOCH_DAY_OF_ERAS;
        bits |= day;
        result[row] = sol_date_part(part, days[row], sol_date_from_era_day(day), (day + 2) % 7);
    }
    return bits < 1U << 30;
}

static bool date_part(SolDatePart part, const int32_t *days, size_t rows, int32_t *result) {
    switch (part) {
    case SOL_PART_YEAR: return fill(SOL_PART_YEAR, days, rows, result);
    case SOL_PART_QUARTER: return fill(SOL_PART_QUARTER, days, rows, result);
    case SOL_PART_MONTH: return fill(SOL_PART_MONTH, days, rows, result);
    case SOL_PART_DAY: return fill(SOL_PART_DAY, days, rows, result);
    case SOL_PART_MONTH_START: return fill(SOL_PART_MONTH_START, days, rows, result);
    default: return fill(SOL_PART_DAY_OF_WEEK, days, rows, result);
    }
}

SOL_INLINE SolDayRange range_of(const int32_t *days, const uint8_t *valid, size_t rows) {
    int32_t least = INT32_MAX;
    int32_t most = INT32_MIN;
    for (size_t row = 0; row < rows; row++) {
        int32_t kept = valid ? -valid[row] : -1;
        int32_t low = (days[row] & kept) | (INT32_MAX & ~kept);
        int32_t high = (days[row] & kept) | (INT32_MIN & ~kept);
        least = SOL_MIN(least, low);
        most = SOL_MAX(most, high);
    }
    return (SolDayRange){least, most};
}

static SolDayRange range(const int32_t *days, const uint8_t *valid, size_t rows) {
    return valid ? range_of(days, valid, rows) : range_of(days, NULL, rows);
}

static void number(const int32_t *restrict days, const uint8_t *restrict valid, size_t rows, int32_t first,
                   uint32_t null_code, uint32_t *restrict codes) {
    for (size_t row = 0; row < rows; row++)
        codes[row] = (uint32_t)days[row] - (uint32_t)first;
    for (size_t row = 0; valid && row < rows; row++)
        codes[row] = valid[row] ? codes[row] : null_code;
}

const SolDateKernels SOL_KERNELS(date) = {range, number, date_part};
