/* Compiling datetime patterns, and formatting by them. */
#include "kernels/functions/datetime_pattern.h"

#include "kernels/functions/scanner.h"
#include "kernels/functions/spelling.h"
#include "kernels/functions/temporal.h"

#include <stdlib.h>

static SolDatetimePattern refused(const char *error_class, const char *problem) {
    return (SolDatetimePattern){.error_class = error_class, .problem = problem};
}

/* Why a run of a letter is not allowed, or nothing. */
static SolDatetimePattern check_letter(char letter, size_t count, bool for_parsing) {
    static const char letters[] = "GyDMLdQqEFahKkHmsSVzOXxZ";
    static const uint8_t most[] = {4, 6, 3, 4, 4, 2, 4, 4, 4, 1, 1, 2, 2, 2, 2, 2, 2, 9, 2, 3, 4, 5, 5, 5};
    const char *known = strchr(letters, letter);
    /* Spark has its own class for what an older version took. */
    const char *once_valid = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION";
    if (strchr("YWwuec", letter))
        return refused(strchr("ec", letter) ? "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN"
                                            : once_valid,
                       "week-based letters are not supported; use EXTRACT");
    if (for_parsing && strchr("EFqQ", letter))
        return refused(letter < 'Q' ? once_valid : "INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER",
                       "it has a letter that only formats");
    if (letter == 'z' && count == 4)
        return refused(SOL_UNSUPPORTED, "full names of time zones are not supported");
    if (!known || count > most[known - letters] || (letter == 'V' && count != 2) || (letter == 'O' && count % 3 != 1))
        return refused(known && !strchr("QqVOXx", letter) ? once_valid : "INVALID_DATETIME_PATTERN.WITH_SUGGESTION",
                       "it has an unknown letter, or a wrong number of one");
    return (SolDatetimePattern){0};
}

static void add_literal(SolArena *arena, SolDatetimePattern *pattern, char literal) {
    SOL_PUSH(arena, &pattern->items, (SolPatternItem){.letter = '\'', .literal = literal});
}

/* After an opening quote. Two quotes stand for one, inside or outside. */
static bool scan_quoted(SolArena *arena, SolScanner *scanner, SolDatetimePattern *pattern) {
    if (sol_scan_char(scanner, '\'')) {
        add_literal(arena, pattern, '\'');
        return true;
    }
    while (!sol_scan_done(scanner)) {
        char literal = *scanner->at++;
        if (literal == '\'' && !sol_scan_char(scanner, '\''))
            return true;
        add_literal(arena, pattern, literal);
    }
    return false;
}

static void reserve_digits(SolDatetimePattern *pattern) {
    size_t following = 0;
    for (size_t i = pattern->items.count; i--;) {
        SolPatternItem *item = &pattern->items.items[i];
        item->reserved = (uint8_t)SOL_MIN(following, (size_t)UINT8_MAX);
        bool is_fixed = strchr("yMLdHhKkms", item->letter) ? item->count == 2 : item->letter == 'D' && item->count == 3;
        following = is_fixed ? following + item->count : 0;
    }
}

static SolFixedPattern fix_places(const SolDatetimePattern *pattern) {
    static const char letters[] = "yMdHms";
    SolFixedPattern fixed = {.offsets = {-1, -1, -1, -1, -1, -1}};
    SOL_EACH (item, pattern->items) {
        const char *letter = strchr(letters, item->letter);
        bool is_literal = item->letter == '\'';
        bool is_field = letter && item->count == (*letter == 'y' ? 4 : 2) && fixed.offsets[letter - letters] < 0;
        if (!(is_literal || is_field) || fixed.length + 4 > SOL_FIXED_PATTERN_BYTES)
            return (SolFixedPattern){0};
        if (is_literal) {
            fixed.sample[fixed.length++] = item->literal;
            continue;
        }
        fixed.offsets[letter - letters] = (int)fixed.length;
        memset(fixed.sample + fixed.length, '0', item->count);
        memset(fixed.leeway + fixed.length, 9, item->count);
        fixed.length += item->count;
    }
    return fixed;
}

SolDatetimePattern sol_pattern_compile(SolArena *arena, SolSpan source, bool for_parsing) {
    SolDatetimePattern pattern = {0};
    SolScanner scanner = sol_scanner(source.data, source.length);
    for (long depth = 0; !sol_scan_done(&scanner);) {
        char letter = *scanner.at++;
        depth += (letter == '[') - (letter == ']');
        if (depth < 0 || letter == '{' || letter == '}' || letter == '#' ||
            (letter == '\'' && !scan_quoted(arena, &scanner, &pattern)))
            return refused("INVALID_DATETIME_PATTERN.WITH_SUGGESTION",
                           "it has a stray quote, bracket or reserved character");
        if (sol_is_letter(letter)) {
            size_t count = 1;
            while (sol_scan_char(&scanner, letter))
                count++;
            SolDatetimePattern verdict = check_letter(letter, count, for_parsing);
            if (verdict.error_class)
                return verdict;
            pattern.has_era |= letter == 'G';
            SOL_PUSH(arena, &pattern.items, (SolPatternItem){.letter = letter, .count = (uint8_t)count});
        } else if (letter == '[' || letter == ']') {
            SOL_PUSH(arena, &pattern.items, (SolPatternItem){.letter = letter});
        } else if (letter != '\'') {
            add_literal(arena, &pattern, letter);
        }
    }
    reserve_digits(&pattern);
    pattern.fixed = fix_places(&pattern);
    return pattern;
}

/* The time that is being written. */
typedef struct Moment {
    const SolZone *zone;
    int64_t micros;
    int32_t offset;
    int32_t days;
    SolDate date;
    uint32_t second_of_day;
} Moment;

SOL_INLINE char *put_number(char *at, uint32_t number, size_t width) {
    if (width != 2 || number >= 100)
        return at + sol_spell_padded(number, width, at);
    at[0] = (char)('0' + number / 10);
    at[1] = (char)('0' + number % 10);
    return at + 2;
}

static char *put_text(char *at, const char *text) { return sol_put_bytes(at, sol_span_of(text)); }
static char *put_name(char *at, const char *name, size_t count) {
    return sol_put_bytes(at, (SolSpan){name, count == 4 ? strlen(name) : 3});
}

SOL_INLINE char *put_year(char *at, int32_t year, size_t count) {
    uint32_t magnitude = (uint32_t)abs(year);
    if (count == 2)
        return put_number(at, magnitude % 100, 2);
    if (count == 4 && year >= 0 && year <= 9999)
        return put_number(put_number(at, magnitude / 100, 2), magnitude % 100, 2);
    if (year < 0 || (count >= 4 && magnitude >= sol_powers_of_ten[count]))
        *at++ = year < 0 ? '-' : '+';
    return put_number(at, magnitude, count);
}

/* As the letter x writes it. */
static char *put_offset(char *at, int32_t offset, size_t count, size_t hour_width) {
    uint32_t seconds = (uint32_t)abs(offset);
    const char *separator = count == 3 || count == 5 ? ":" : "";
    at = put_number(put_text(at, offset < 0 ? "-" : "+"), seconds / 3600, hour_width);
    if (count > 1 && (hour_width == 2 || seconds % 3600))
        at = put_number(put_text(at, separator), seconds / 60 % 60, 2);
    else if (seconds / 60 % 60)
        at = put_number(at, seconds / 60 % 60, 2);
    return count >= 4 && seconds % 60 ? put_number(put_text(at, separator), seconds % 60, 2) : at;
}

static char *put_zone(char *at, SolPatternItem item, const Moment *moment) {
    if (item.letter == 'V' || item.letter == 'z')
        return put_text(at,
                        item.letter == 'V' ? moment->zone->name : sol_zone_abbreviation(moment->zone, moment->micros));
    if (item.letter == 'O' || (item.letter == 'Z' && item.count == 4))
        return moment->offset ? put_offset(put_text(at, "GMT"), moment->offset, 5, item.count == 4 ? 2 : 1)
                              : put_text(at, "GMT");
    if (!moment->offset && (item.letter == 'X' || (item.letter == 'Z' && item.count == 5)))
        return put_text(at, "Z");
    return put_offset(at, moment->offset, item.letter == 'Z' && item.count < 4 ? 2 : item.count, 2);
}

static char *put_quarter(char *at, uint32_t quarter, size_t count) {
    static const char *const names[] = {"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"};
    return count == 4 ? put_text(at, names[quarter - 1])
                      : put_number(put_text(at, count == 3 ? "Q" : ""), quarter, count % 3);
}

SOL_INLINE char *put_item(char *at, SolPatternItem item, const Moment *moment, bool has_era) {
    static const char *const eras[2][2] = {{"BC", "AD"}, {"Before Christ", "Anno Domini"}};
    SolDate date = moment->date;
    uint32_t hour = moment->second_of_day / 3600;
    switch (item.letter) {
    case 'y': return put_year(at, has_era && date.year < 1 ? 1 - date.year : date.year, item.count);
    case 'M':
    case 'L':
        return item.count > 2 ? put_name(at, sol_month_names[date.month - 1], item.count)
                              : put_number(at, (uint32_t)date.month, item.count);
    case 'd': return put_number(at, (uint32_t)date.day, item.count);
    case 'H': return put_number(at, hour, item.count);
    case 'm': return put_number(at, moment->second_of_day / 60 % 60, item.count);
    case 's': return put_number(at, moment->second_of_day % 60, item.count);
    case 'S':
        return put_number(at, (uint32_t)sol_floor_mod(moment->micros, SOL_MICROS_PER_SECOND) * 1000, 9) - 9 +
               item.count;
    case 'h': return put_number(at, (hour + 11) % 12 + 1, item.count);
    case 'K': return put_number(at, hour % 12, item.count);
    case 'k': return put_number(at, hour ? hour : 24, item.count);
    case 'a': return put_text(at, hour < 12 ? "AM" : "PM");
    case 'D': return put_number(at, (uint32_t)(moment->days - sol_days_from_date(date.year, 1, 0)), item.count);
    case 'E': return put_name(at, sol_day_names[sol_weekday(moment->days)], item.count);
    case 'F': return put_number(at, (uint32_t)(date.day - 1) % 7 + 1, 1);
    case 'G': return put_text(at, eras[item.count == 4][date.year > 0]);
    case 'Q':
    case 'q': return put_quarter(at, (uint32_t)(date.month + 2) / 3, item.count);
    case '[':
    case ']': return at;
    default: return put_zone(at, item, moment);
    }
}

static size_t format_fixed(const SolFixedPattern *fixed, SolDate date, uint32_t second_of_day, char *buffer) {
    uint32_t year = (uint32_t)date.year;
    uint32_t fields[] = {year / 100,           (uint32_t)date.month,    (uint32_t)date.day,
                         second_of_day / 3600, second_of_day / 60 % 60, second_of_day % 60};
    memcpy(buffer, fixed->sample, sizeof fixed->sample);
#pragma GCC unroll 6
    for (size_t i = 0; i < SOL_FIXED_FIELDS; i++)
        if (fixed->offsets[i] >= 0)
            put_number(buffer + fixed->offsets[i], fields[i], 2);
    if (fixed->offsets[0] >= 0)
        put_number(buffer + fixed->offsets[0] + 2, year % 100, 2);
    return fixed->length;
}

size_t sol_pattern_format(const SolDatetimePattern *pattern, const SolZone *zone, int64_t micros, char *buffer) {
    Moment moment = {zone, micros, .offset = sol_zone_offset(zone, micros)};
    int64_t local = sol_micros_shifted(micros, moment.offset);
    moment.days = sol_days_from_micros(local);
    moment.date = sol_date_from_days(moment.days);
    moment.second_of_day = (uint32_t)(sol_floor_mod(local, SOL_MICROS_PER_DAY) / SOL_MICROS_PER_SECOND);
    if (pattern->fixed.length && moment.date.year >= 0 && moment.date.year <= 9999)
        return format_fixed(&pattern->fixed, moment.date, moment.second_of_day, buffer);
    char *at = buffer;
    for (size_t i = 0, count = pattern->items.count; i < count; i++) {
        SolPatternItem item = pattern->items.items[i];
        if (item.letter == '\'')
            *at++ = item.literal;
        else
            at = put_item(at, item, &moment, pattern->has_era);
    }
    return (size_t)(at - buffer);
}
