/* Calendar rebasing. */
#include "io/parquet/rebase.h"

enum { DAYS_PER_JULIAN_CYCLE = 4 * 365 + 1, JULIAN_MARCH_OF_YEAR_0 = -719470 };

int64_t sol_rebase_days(int64_t days) {
    if (days >= SOL_FIRST_UNREBASED_DAY)
        return days;
    /* Years are counted from March, so that only their last day differs between the calendars. */
    int64_t quarter_days = 4 * (days - JULIAN_MARCH_OF_YEAR_0) + 3;
    int64_t year = sol_floor_div(quarter_days, DAYS_PER_JULIAN_CYCLE);
    return sol_days_from_date(year, 3, 1) + sol_floor_mod(quarter_days, DAYS_PER_JULIAN_CYCLE) / 4;
}

/* The offset without daylight saving in a recent year, which java.util.TimeZone applies to all times before 1900. */
static int64_t standard_offset_micros(const SolZone *zone) {
    int32_t winter = sol_zone_offset(zone, sol_days_from_date(2030, 1, 15) * SOL_MICROS_PER_DAY);
    int32_t summer = sol_zone_offset(zone, sol_days_from_date(2030, 7, 15) * SOL_MICROS_PER_DAY);
    return SOL_MIN(winter, summer) * SOL_MICROS_PER_SECOND;
}

int64_t sol_rebase_micros(const SolZone *writer_zone, int64_t micros) {
    int64_t local;
    if (micros >= SOL_FIRST_UNREBASED_MICROS ||
        __builtin_add_overflow(micros, standard_offset_micros(writer_zone), &local))
        return micros;
    int64_t days = sol_rebase_days(sol_floor_div(local, SOL_MICROS_PER_DAY));
    if (!sol_micros_from_days(days, sol_floor_mod(local, SOL_MICROS_PER_DAY), &local))
        return micros;
    return sol_zone_to_utc(writer_zone, local);
}
