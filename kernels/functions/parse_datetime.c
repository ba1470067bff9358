/* Dates, times and intervals from text. */
#include "kernels/expr/build.h"
#include "kernels/functions/calendar.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/spelling.h"

/* [+-]yyyy[-m[-d]], of which `*is_whole` says whether the day was there. */
SOL_INLINE bool scan_date(SolScanner *scanner, size_t most_year_digits, int64_t *days, bool *is_whole) {
    bool is_negative = sol_scan_sign(scanner);
    int64_t year;
    int64_t month = 1;
    int64_t day = 1;
    if (sol_scan_digits(scanner, most_year_digits, &year) < 4)
        return false;
    *is_whole = false;
    if (sol_scan_char(scanner, '-')) {
        sol_scan_digits(scanner, 2, &month);
        *is_whole = sol_scan_char(scanner, '-');
        if (*is_whole)
            sol_scan_digits(scanner, 2, &day);
    }
    year = is_negative ? -year : year;
    if (!sol_date_is_valid(year, month, day))
        return false;
    *days = sol_days_from_date(year, (int)month, (int)day);
    return true;
}

bool sol_parse_date(const char *text, size_t length, int32_t *days) {
    SolScanner scanner = sol_scanner_trimmed(text, length);
    int64_t day;
    bool is_whole;
    if (!scan_date(&scanner, 7, &day, &is_whole))
        return false;
    *days = (int32_t)day;
    return *days == day && (sol_scan_done(&scanner) || (is_whole && (*scanner.at == ' ' || *scanner.at == 'T')));
}

/* h[:m[:s[.fraction]]], of which `*parts` counts the first three. */
SOL_INLINE bool scan_time(SolScanner *scanner, int64_t *micros, int *parts) {
    int64_t values[] = {0, 0, 0};
    int64_t fraction = 0;
    *parts = 0;
    do {
        if (!sol_scan_digits(scanner, 2, &values[(*parts)++]))
            return false;
    } while (*parts < 3 && sol_scan_char(scanner, ':'));
    if (*parts == 3 && sol_scan_char(scanner, '.'))
        sol_scan_fraction(scanner, 6, &fraction);
    *micros = (values[0] * 3600 + values[1] * 60 + values[2]) * SOL_MICROS_PER_SECOND + fraction;
    return values[0] < 24 && values[1] < 60 && values[2] < 60;
}

static bool is_time_alone(SolScanner scanner) {
    int64_t hour;
    return sol_scan_char(&scanner, 'T') || (sol_scan_digits(&scanner, 2, &hour) && sol_scan_char(&scanner, ':'));
}

bool sol_parse_timestamp(const SolContext *context, const SolZone *zone, const char *text, size_t length,
                         int64_t *micros) {
    SolScanner scanner = sol_scanner_trimmed(text, length);
    bool is_today = is_time_alone(scanner);
    int64_t days = 0;
    int64_t time = 0;
    int parts = 0;
    bool is_whole = true;
    if (is_today ? !zone : !scan_date(&scanner, 6, &days, &is_whole))
        return false;
    bool has_time = sol_scan_char(&scanner, ' ') || sol_scan_char(&scanner, 'T') || is_today;
    if (has_time && (!is_whole || !scan_time(&scanner, &time, &parts)))
        return false;
    if (!sol_scan_done(&scanner)) {
        sol_scan_blanks(&scanner);
        const SolZone *named = parts == 3 ? sol_zone_find(context, scanner.at, sol_scan_left(&scanner)) : NULL;
        if (!named)
            return false;
        zone = zone ? named : NULL;
    }
    if (is_today)
        days = sol_days_from_micros(sol_zone_to_local(zone, context->now_micros));
    if (!sol_micros_from_days(days, time, micros))
        return false;
    *micros = zone ? sol_zone_to_utc(zone, *micros) : *micros;
    return true;
}

bool sol_parse_time(const char *text, size_t length, int64_t *nanos) {
    SolScanner scanner = sol_scanner_trimmed(text, length);
    int64_t micros;
    int parts;
    bool has_marker = sol_scan_char(&scanner, 'T');
    if (!scan_time(&scanner, &micros, &parts) || (parts < 2 && !has_marker))
        return false;
    sol_scan_blanks(&scanner);
    const int64_t half_day = 12 * SOL_MICROS_PER_HOUR;
    if (sol_scanner_is(scanner, "am pm") && micros >= SOL_MICROS_PER_HOUR && micros < half_day + SOL_MICROS_PER_HOUR)
        micros = micros % half_day + (sol_scanner_is(scanner, "pm") ? half_day : 0);
    else if (!sol_scan_done(&scanner))
        return false;
    *nanos = micros * 1000;
    return true;
}

bool sol_parse_special_datetime(const SolContext *context, const SolType *type, const char *text, size_t length,
                                SolValue *value) {
    SolScanner word = sol_scanner_trimmed(text, length);
    if (!sol_type_is_datetime(type) || type->id >= SOL_TIMESTAMP_NANOS ||
        !sol_scanner_is(word, "epoch now today yesterday tomorrow"))
        return false;
    const SolZone *zone = sol_zone_session(context);
    int64_t local = sol_zone_to_local(zone, context->now_micros);
    if (!sol_scanner_is(word, "now"))
        local = (sol_days_from_micros(local) + sol_scanner_is(word, "tomorrow") - sol_scanner_is(word, "yesterday")) *
                SOL_MICROS_PER_DAY;
    if (sol_scanner_is(word, "epoch"))
        *value = (SolValue){.i64 = 0};
    else if (type->id == SOL_DATE)
        *value = (SolValue){.i32 = sol_days_from_micros(local)};
    else
        *value = (SolValue){.i64 = type->id == SOL_TIMESTAMP ? sol_zone_to_utc_near(zone, local, context->now_micros)
                                                             : local};
    return true;
}

static const char *const unit_words[] = {"year", "month", "day", "hour", "minute", "second"};

/* The numbers of an interval from unit `first` to unit `last`, in months or microseconds. */
static bool scan_units(SolScanner *scanner, unsigned first, unsigned last, SolInt128 *amount) {
    bool is_negative = sol_scan_sign(scanner);
    int64_t number;
    *amount = 0;
    for (unsigned unit = first; unit <= last; unit++) {
        bool is_inner = unit > first;
        if ((is_inner && !sol_scan_char(scanner, unit == SOL_MONTH  ? '-'
                                                 : unit == SOL_HOUR ? ' '
                                                                    : ':')) ||
            !sol_scan_digits(scanner, is_inner ? 2 : 18, &number) ||
            (is_inner && number * sol_interval_unit_size(unit) >= sol_interval_unit_size(unit - 1)))
            return false;
        *amount += (SolInt128)number * sol_interval_unit_size(unit);
    }
    if (last == SOL_SECOND && sol_scan_char(scanner, '.')) {
        size_t places = sol_scan_fraction(scanner, 6, &number);
        if (!places || places > 9)
            return false;
        *amount += number;
    }
    *amount = is_negative ? -*amount : *amount;
    return true;
}

static bool scan_unit_word(SolScanner *scanner, unsigned unit) {
    return sol_scan_blanks(scanner) && sol_scan_word(scanner, unit_words[unit]);
}

static bool parse_ansi_interval(const SolType *type, SolScanner scanner, SolValue *value) {
    bool is_literal = sol_scan_word(&scanner, "interval");
    bool is_negated = is_literal && sol_scan_blanks(&scanner) && sol_scan_sign(&scanner);
    SolInt128 amount;
    if ((is_literal && !sol_scan_char(&scanner, '\'')) ||
        !scan_units(&scanner, type->first_unit, type->last_unit, &amount))
        return false;
    if (is_literal && (!sol_scan_char(&scanner, '\'') || !scan_unit_word(&scanner, type->first_unit)))
        return false;
    if (is_literal && type->last_unit > type->first_unit &&
        !(sol_scan_blanks(&scanner) && sol_scan_word(&scanner, "to") && scan_unit_word(&scanner, type->last_unit)))
        return false;
    amount = is_negated ? -amount : amount;
    *value = sol_value_from_integer(type, amount);
    return sol_scan_done(&scanner) && sol_value_to_integer(type, value) == amount;
}

/* One "number unit" of a calendar interval, added to its months, days and microseconds. */
static bool scan_calendar_part(SolScanner *scanner, SolInt128 totals[3]) {
    static const struct {
        const char *word;
        int total;
        int64_t size;
    } units[] = {{"year", 0, 12},
                 {"month", 0, 1},
                 {"week", 1, 7},
                 {"day", 1, 1},
                 {"hour", 2, SOL_MICROS_PER_HOUR},
                 {"minute", 2, SOL_MICROS_PER_MINUTE},
                 {"second", 2, SOL_MICROS_PER_SECOND},
                 {"millisecond", 2, 1000},
                 {"microsecond", 2, 1}};
    bool is_negative = sol_scan_sign(scanner);
    sol_scan_blanks(scanner);
    int64_t whole;
    int64_t fraction = 0;
    size_t digits = sol_scan_digits(scanner, 18, &whole);
    bool has_point = sol_scan_char(scanner, '.');
    digits += has_point ? sol_scan_fraction(scanner, 6, &fraction) : 0;
    if (!digits || !sol_scan_blanks(scanner))
        return false;
    for (size_t i = 0; i < SOL_COUNT_OF(units); i++) {
        if (!sol_scan_word(scanner, units[i].word))
            continue;
        sol_scan_word(scanner, "s");
        totals[units[i].total] += ((SolInt128)whole * units[i].size + fraction) * (is_negative ? -1 : 1);
        return (!has_point || units[i].size == SOL_MICROS_PER_SECOND) &&
               (sol_scan_blanks(scanner) || sol_scan_done(scanner));
    }
    return false;
}

bool sol_interval_parse(const SolType *type, const char *text, size_t length, SolValue *value) {
    SolScanner scanner = sol_scanner_trimmed(text, length);
    if (type->id != SOL_INTERVAL_CALENDAR)
        return parse_ansi_interval(type, scanner, value);
    if (sol_scan_word(&scanner, "interval") && !sol_scan_blanks(&scanner))
        return false;
    SolInt128 totals[3] = {0};
    do {
        if (!scan_calendar_part(&scanner, totals) || totals[0] != (int32_t)totals[0] ||
            totals[1] != (int32_t)totals[1] || totals[2] != (int64_t)totals[2])
            return false;
    } while (!sol_scan_done(&scanner));
    *value = (SolValue){.interval = {(int32_t)totals[0], (int32_t)totals[1], (int64_t)totals[2]}};
    return true;
}
