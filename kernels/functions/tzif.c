/* Reading TZif files, and the POSIX rule at their end that covers the future. */
#include "kernels/functions/tzif.h"

#include "kernels/functions/calendar.h"
#include "kernels/functions/scanner.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGEST_FILE = 1 << 15, HEADER_SIZE = 44, TYPE_SIZE = 6, LAST_RULED_YEAR = 2500 };

typedef SOL_LIST(SolPeriod) PeriodList;

typedef struct Counts {
    size_t utc_flags, standard_flags, leaps, transitions, types, characters;
} Counts;

/* "On weekday `weekday` (0 for Sunday) of week `week` (5 for the last) of `month`, at `seconds`". */
typedef struct Change {
    int64_t month, week, weekday;
    int32_t seconds;
} Change;

static uint32_t big_endian32(const uint8_t *bytes) { return __builtin_bswap32(sol_load32(bytes)); }

static Counts read_counts(const uint8_t *header) {
    return (Counts){big_endian32(header + 20), big_endian32(header + 24), big_endian32(header + 28),
                    big_endian32(header + 32), big_endian32(header + 36), big_endian32(header + 40)};
}

static size_t block_size(Counts counts, size_t time_size) {
    return HEADER_SIZE + counts.transitions * (time_size + 1) + counts.types * TYPE_SIZE + counts.characters +
           counts.leaps * (time_size + 4) + counts.standard_flags + counts.utc_flags;
}

static void set_abbreviation(SolPeriod *period, const char *text, size_t length) {
    memcpy(period->abbreviation, text, strnlen(text, SOL_MIN(length, sizeof period->abbreviation - 1)));
}

static void begin_period(SolArena *arena, PeriodList *periods, int64_t start, SolPeriod period) {
    if (periods->count > 1 && start <= periods->items[periods->count - 2].end)
        return;
    if (periods->count)
        periods->items[periods->count - 1].end = start;
    period.end = INT64_MAX;
    SOL_PUSH(arena, periods, period);
}

static bool read_transitions(SolArena *arena, const uint8_t *block, Counts counts, PeriodList *periods) {
    const uint8_t *times = block + HEADER_SIZE;
    const uint8_t *indexes = times + 8 * counts.transitions;
    const uint8_t *types = indexes + counts.transitions;
    const char *characters = (const char *)types + TYPE_SIZE * counts.types;
    for (size_t i = 0; i <= counts.transitions; i++) {
        size_t index = i ? indexes[i - 1] : 0;
        const uint8_t *type = types + TYPE_SIZE * SOL_MIN(index, counts.types);
        if (index >= counts.types || type[5] >= counts.characters)
            return false;
        SolPeriod period = {.offset = (int32_t)big_endian32(type)};
        if (period.offset < -SOL_SECONDS_PER_DAY || period.offset > SOL_SECONDS_PER_DAY)
            return false;
        set_abbreviation(&period, characters + type[5], counts.characters - type[5]);
        begin_period(arena, periods, i ? (int64_t)__builtin_bswap64(sol_load64(times + 8 * (i - 1))) : 0, period);
    }
    return true;
}

static bool scan_clock(SolScanner *scanner, int32_t *seconds) {
    bool is_negative = sol_scan_sign(scanner);
    int64_t parts[3] = {0};
    if (!sol_scan_digits(scanner, 3, &parts[0]))
        return false;
    for (size_t i = 1; i < 3 && sol_scan_char(scanner, ':'); i++)
        sol_scan_digits(scanner, 2, &parts[i]);
    *seconds = (int32_t)(parts[0] * 3600 + parts[1] * 60 + parts[2]) * (is_negative ? -1 : 1);
    return true;
}

/* A name and an offset, which POSIX counts westward. Without the offset, `period` keeps its own. */
static void scan_period(SolScanner *scanner, SolPeriod *period) {
    bool is_quoted = sol_scan_char(scanner, '<');
    const char *name = scanner->at;
    while (!sol_scan_done(scanner) && (is_quoted ? *scanner->at != '>' : sol_is_letter(*scanner->at)))
        scanner->at++;
    set_abbreviation(period, name, (size_t)(scanner->at - name));
    sol_scan_char(scanner, '>');
    int32_t westward;
    if (scan_clock(scanner, &westward))
        period->offset = -westward;
}

static bool scan_change(SolScanner *scanner, Change *change) {
    change->seconds = 2 * 3600;
    return sol_scan_text(scanner, ",M") && sol_scan_digits(scanner, 2, &change->month) && sol_scan_char(scanner, '.') &&
           sol_scan_digits(scanner, 1, &change->week) && sol_scan_char(scanner, '.') &&
           sol_scan_digits(scanner, 1, &change->weekday) && change->month >= 1 && change->month <= 12 &&
           (!sol_scan_char(scanner, '/') || scan_clock(scanner, &change->seconds));
}

static int64_t change_time(const Change *change, int year, int32_t offset_before) {
    int64_t first = sol_days_from_date(year, (int)change->month, 1);
    int64_t day = sol_floor_mod(change->weekday - 1 - sol_weekday(first), 7) + 7 * (change->week - 1);
    day -= day >= sol_days_in_month(year, (int)change->month) ? 7 : 0;
    return (first + day) * SOL_SECONDS_PER_DAY + change->seconds - offset_before;
}

static void apply_rule(SolArena *arena, SolScanner rule, PeriodList *periods) {
    SolPeriod standard = {0};
    scan_period(&rule, &standard);
    SolPeriod summer = {.offset = standard.offset + 3600};
    scan_period(&rule, &summer);
    Change start;
    Change end;
    if (!scan_change(&rule, &start) || !scan_change(&rule, &end))
        return;
    int64_t last = periods->count > 1 ? periods->items[periods->count - 2].end : 0;
    int64_t first_year = 1969 + SOL_MAX(last, 0) / (366 * SOL_SECONDS_PER_DAY);
    for (int64_t year = first_year; year <= LAST_RULED_YEAR; year++) {
        int64_t starts = change_time(&start, (int)year, standard.offset);
        int64_t ends = change_time(&end, (int)year, summer.offset);
        begin_period(arena, periods, SOL_MIN(starts, ends), starts < ends ? summer : standard);
        begin_period(arena, periods, SOL_MAX(starts, ends), starts < ends ? standard : summer);
    }
}

static bool read_periods(SolArena *arena, const uint8_t *file, size_t size, PeriodList *periods) {
    if (size < HEADER_SIZE || memcmp(file, "TZif", 4) || file[4] < '2')
        return false;
    size_t second = block_size(read_counts(file), 4);
    if (second + HEADER_SIZE > size)
        return false;
    Counts counts = read_counts(file + second);
    size_t footer = second + block_size(counts, 8) + 1;
    if (footer > size || !read_transitions(arena, file + second, counts, periods))
        return false;
    apply_rule(arena, sol_scanner((const char *)file + footer, size - footer), periods);
    return true;
}

static const SolPeriods *index_periods(SolArena *arena, PeriodList list) {
    SolPeriods *periods = SOL_NEW(arena, SolPeriods);
    periods->items = list.items;
    periods->horizon = sol_days_from_date(LAST_RULED_YEAR, 1, 1) * SOL_SECONDS_PER_DAY;
    size_t count = (size_t)((periods->horizon - SOL_FIRST_BUCKET_SECOND) >> SOL_BUCKET_SHIFT) + 1;
    uint16_t *buckets = SOL_BUFFER(arena, uint16_t, count);
    for (size_t bucket = 0, index = 0; bucket < count; bucket++) {
        while (list.items[index].end <= SOL_FIRST_BUCKET_SECOND + (int64_t)(bucket << SOL_BUCKET_SHIFT))
            index++;
        buckets[bucket] = (uint16_t)index;
    }
    periods->buckets = buckets;
    return periods;
}

/* A region starts with a capital and has no dot, so it cannot name a file outside the database. */
static bool is_region_name(const char *name) {
    for (const char *at = name; *at; at++)
        if (!sol_is_letter(*at) && !sol_is_digit(*at) && !strchr("/_+-", *at))
            return false;
    return *name >= 'A' && *name <= 'Z';
}

bool sol_tzif_load(SolMemory *memory, const char *region, SolZone *zone) {
    if (!is_region_name(region))
        return false;
    SolArena *arena = sol_arena_create(memory);
    const char *folder = getenv("TZDIR");
    const char *path = sol_sprintf(arena, "%s/%s", folder ? folder : "/usr/share/zoneinfo", region);
    uint8_t *file = SOL_BUFFER(arena, uint8_t, LARGEST_FILE);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = descriptor < 0 ? -1 : read(descriptor, file, LARGEST_FILE);
    if (descriptor >= 0)
        close(descriptor);
    PeriodList periods = {0};
    bool is_sound = size > 0 && read_periods(arena, file, (size_t)size, &periods);
    if (is_sound && periods.count > 1) {
        zone->periods = index_periods(arena, periods);
        return true;
    }
    zone->offset = is_sound ? periods.items[0].offset : 0;
    sol_arena_destroy(arena);
    return is_sound;
}
