/* Reading a time by a pattern, as strictly as Java does. */
#include "kernels/functions/datetime_pattern.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/temporal.h"

typedef enum Field {
    YEAR,
    MONTH,
    DAY,
    DAY_OF_YEAR,
    HOUR,
    HOUR_OF_HALF_DAY,
    HALF_DAY,
    MINUTE,
    SECOND,
    MICROS,
    ERA,
    FIELD_COUNT
} Field;

typedef struct Reading {
    const SolContext *context;
    SolScanner text;
    const SolZone *zone;
    unsigned known; /* a bit for each field */
    int32_t fields[FIELD_COUNT];
} Reading;

SOL_INLINE bool has(const Reading *reading, Field field) { return reading->known >> field & 1; }

/* A field may be given twice only if it says the same. */
SOL_INLINE bool set(Reading *reading, Field field, int64_t value) {
    bool agrees = !has(reading, field) || reading->fields[field] == value;
    reading->known |= 1U << field;
    reading->fields[field] = (int32_t)value;
    return agrees;
}

SOL_INLINE size_t read_digits(Reading *reading, SolPatternItem item, size_t most, int64_t *number) {
    if (item.reserved && most > item.count) {
        SolScanner ahead = reading->text;
        size_t present = sol_scan_digits(&ahead, 18, number);
        most = SOL_MIN(most, SOL_MAX(present, (size_t)item.count + item.reserved) - item.reserved);
    }
    return sol_scan_digits(&reading->text, most, number);
}

/* Sets the field to the number modulo `period`, if it lies in the `period` numbers from `least`. */
SOL_INLINE bool read_number(Reading *reading, SolPatternItem item, Field field, int least, int period, bool wraps) {
    int64_t number;
    size_t most = item.count == 1 ? 18 : item.letter == 'D' ? 3 : 2;
    return read_digits(reading, item, most, &number) >= item.count && number >= least && number < least + period &&
           set(reading, field, wraps ? number % period : number);
}

static bool read_year(Reading *reading, SolPatternItem item) {
    int64_t year;
    if (item.count == 2)
        return sol_scan_digits(&reading->text, 2, &year) == 2 && set(reading, YEAR, 2000 + year);
    bool has_plus = item.count >= 4 && sol_scan_char(&reading->text, '+');
    bool has_minus = !has_plus && sol_scan_char(&reading->text, '-');
    size_t digits = read_digits(reading, item, 9, &year);
    if (digits < item.count || (item.count >= 4 && !has_minus && has_plus != (digits > item.count)))
        return false;
    return set(reading, YEAR, has_minus ? -year : year);
}

static bool read_word(Reading *reading, Field field, const char *const *words, size_t count, size_t most_letters,
                      int first) {
    for (size_t i = 0; i < count; i++) {
        size_t length = strnlen(words[i], most_letters);
        if (sol_scan_left(&reading->text) >= length && !strncasecmp(reading->text.at, words[i], length)) {
            reading->text.at += length;
            return set(reading, field, first + (int)i);
        }
    }
    return false;
}

static bool read_fraction(Reading *reading, size_t most) {
    int64_t number;
    size_t digits = sol_scan_digits(&reading->text, most, &number);
    return digits && set(reading, MICROS, number * (int64_t)sol_powers_of_ten[9 - digits] / 1000);
}

static bool find_zone(Reading *reading, const char *start) {
    reading->zone = sol_zone_find(reading->context, start, (size_t)(reading->text.at - start));
    return reading->zone;
}

static bool skip_pair(SolScanner *text, bool has_colon) {
    SolScanner ahead = *text;
    int64_t unused;
    if ((has_colon && !sol_scan_char(&ahead, ':')) || sol_scan_digits(&ahead, 2, &unused) != 2)
        return false;
    *text = ahead;
    return true;
}

/* As the letter x, repeated `count` times, writes it. */
static bool read_offset(Reading *reading, size_t count, bool takes_z) {
    const char *start = reading->text.at;
    bool has_colon = count == 3 || count == 5;
    if (takes_z && sol_scan_word(&reading->text, "z")) {
        reading->zone = &sol_zone_utc;
        return true;
    }
    if (!(sol_scan_char(&reading->text, '+') || sol_scan_char(&reading->text, '-')) ||
        !skip_pair(&reading->text, false) || (!skip_pair(&reading->text, has_colon) && count > 1))
        return false;
    if (count >= 4)
        skip_pair(&reading->text, has_colon);
    return find_zone(reading, start);
}

static bool read_zone_name(Reading *reading) {
    static const char *const regions[][2] = {{"PDT", "PST"},
                                             {"CDT", "CST"},
                                             {"EDT", "America/New_York"},
                                             {"EST", "America/New_York"},
                                             {"MST", "America/Denver"},
                                             {"MDT", "America/Denver"},
                                             {"CEST", "CET"}};
    SolScanner *text = &reading->text;
    for (size_t i = 0; i < SOL_COUNT_OF(regions); i++)
        if (sol_scan_text(text, regions[i][0]))
            return (reading->zone = sol_zone_find(reading->context, regions[i][1], strlen(regions[i][1])));
    const char *start = text->at;
    while (!sol_scan_done(text) && (sol_digit_value(*text->at) < 36 || (*text->at && strchr("/_+-:", *text->at))))
        text->at++;
    return find_zone(reading, start);
}

SOL_INLINE bool read_item(Reading *reading, SolPatternItem item) {
    static const char *const halves[] = {"AM", "PM"};
    static const char *const eras[2][2] = {{"BC", "AD"}, {"Before Christ", "Anno Domini"}};
    switch (item.letter) {
    case '\'':
        return !sol_scan_done(&reading->text) && sol_ascii_lower(*reading->text.at++) == sol_ascii_lower(item.literal);
    case 'y': return read_year(reading, item);
    case 'M':
    case 'L':
        return item.count > 2 ? read_word(reading, MONTH, sol_month_names, 12, item.count == 3 ? 3 : 9, 1)
                              : read_number(reading, item, MONTH, 1, 12, false);
    case 'd': return read_number(reading, item, DAY, 1, 31, false);
    case 'D': return read_number(reading, item, DAY_OF_YEAR, 1, 366, false);
    case 'H': return read_number(reading, item, HOUR, 0, 24, false);
    case 'k': return read_number(reading, item, HOUR, 1, 24, true);
    case 'K': return read_number(reading, item, HOUR_OF_HALF_DAY, 0, 12, false);
    case 'h': return read_number(reading, item, HOUR_OF_HALF_DAY, 1, 12, true);
    case 'm': return read_number(reading, item, MINUTE, 0, 60, false);
    case 's': return read_number(reading, item, SECOND, 0, 60, false);
    case 'S': return read_fraction(reading, item.count);
    case 'a': return read_word(reading, HALF_DAY, halves, 2, 2, 0);
    case 'G': return read_word(reading, ERA, eras[item.count == 4], 2, 16, 0);
    case 'X':
    case 'x': return read_offset(reading, item.count, item.letter == 'X');
    case 'Z':
        return item.count == 4 ? read_zone_name(reading)
                               : read_offset(reading, item.count == 5 ? 5 : 2, item.count == 5);
    default: return read_zone_name(reading);
    }
}

static const SolPatternItem *section_end(const SolPatternItem *item, const SolPatternItem *end) {
    for (size_t depth = 1; item < end; item++) {
        depth += (size_t)(item->letter == '[') - (item->letter == ']');
        if (!depth)
            break;
    }
    return item;
}

static bool read_items(Reading *reading, const SolPatternItem *item, const SolPatternItem *end) {
    for (; item < end; item++) {
        if (item->letter != '[') {
            if (!read_item(reading, *item))
                return false;
            continue;
        }
        sol_check_stack();
        const SolPatternItem *close = section_end(item + 1, end);
        Reading before = *reading;
        if (!read_items(reading, item + 1, close))
            *reading = before;
        item = close - (close == end);
    }
    return true;
}

static bool resolve(Reading *reading, int64_t *local) {
    int32_t *fields = reading->fields;
    int64_t year = has(reading, ERA) && !fields[ERA] ? 1 - fields[YEAR] : fields[YEAR];
    if (has(reading, DAY_OF_YEAR)) {
        SolDate date = sol_date_from_days((int32_t)sol_days_from_date(year, 1, fields[DAY_OF_YEAR]));
        if (date.year != year || !set(reading, MONTH, date.month) || !set(reading, DAY, date.day))
            return false;
    }
    if (has(reading, HOUR) ? has(reading, HALF_DAY) && fields[HOUR] / 12 != fields[HALF_DAY]
                           : !set(reading, HOUR, fields[HOUR_OF_HALF_DAY] + 12 * fields[HALF_DAY]))
        return false;
    int64_t time =
        (fields[HOUR] * 3600 + fields[MINUTE] * 60 + fields[SECOND]) * SOL_MICROS_PER_SECOND + fields[MICROS];
    return sol_date_is_valid(year, fields[MONTH], fields[DAY]) &&
           sol_micros_from_days(sol_days_from_date(year, fields[MONTH], fields[DAY]), time, local);
}

SOL_INLINE int pair_at(const char *text, int offset, int absent) {
    return offset < 0 ? absent : 10 * (text[offset] - '0') + text[offset + 1] - '0';
}

/* What it does not accept may still be valid. */
static bool parse_fixed(const SolFixedPattern *fixed, SolSpan text, int64_t *local) {
    if (!fixed->length || text.length != fixed->length)
        return false;
    uint8_t strays = 0;
    for (size_t i = 0; i < text.length; i++)
        strays |= (uint8_t)(text.data[i] - fixed->sample[i]) > fixed->leeway[i];
    const int *offsets = fixed->offsets;
    int year = offsets[0] < 0 ? 1970 : 100 * pair_at(text.data, offsets[0], 0) + pair_at(text.data, offsets[0] + 2, 0);
    int month = pair_at(text.data, offsets[1], 1);
    int day = pair_at(text.data, offsets[2], 1);
    int hour = pair_at(text.data, offsets[3], 0);
    int minute = pair_at(text.data, offsets[4], 0);
    int second = pair_at(text.data, offsets[5], 0);
    if (strays || hour > 23 || minute > 59 || second > 59 || !sol_date_is_valid(year, month, day))
        return false;
    *local = (sol_days_from_date(year, month, day) * SOL_SECONDS_PER_DAY + hour * 3600 + minute * 60 + second) *
             SOL_MICROS_PER_SECOND;
    return true;
}

bool sol_pattern_parse(const SolContext *context, const SolDatetimePattern *pattern, SolSpan text, int64_t *local,
                       const SolZone **zone) {
    if (parse_fixed(&pattern->fixed, text, local))
        return true;
    Reading reading = {context, sol_scanner(text.data, text.length), *zone,
                       .fields = {[YEAR] = 1970, [MONTH] = 1, [DAY] = 1}};
    if ((pattern->items.count &&
         !read_items(&reading, pattern->items.items, pattern->items.items + pattern->items.count)) ||
        !sol_scan_done(&reading.text))
        return false;
    *zone = reading.zone;
    return resolve(&reading, local);
}
