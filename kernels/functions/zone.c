/* Naming zones, and looking offsets up in them. */
#include "kernels/functions/zone.h"

#include "kernels/expr/build.h"
#include "kernels/functions/calendar.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/tzif.h"

const SolZone sol_zone_utc = {.name = "UTC"};

enum { LONGEST_NAME = 64, MOST_OFFSET_HOURS = 18 };

/* The abbreviations that Java takes for zones. */
static const char *const short_names[][2] = {
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"},
    {"EST", "-05:00"},
    {"MST", "-07:00"},
    {"HST", "-10:00"},
    {"Etc/UTC", "Z"},
};

/* Z, or +h, +hh:mm, +hhmm, +hh:mm:ss or +hhmmss; all but Z may follow UTC, GMT or UT, which may stand alone. */
static bool parse_offset(const char *name, int32_t *offset) {
    SolScanner scanner = sol_scanner(name, strlen(name));
    *offset = 0;
    if (!strcmp(name, "Z"))
        return true;
    bool has_prefix = sol_scan_text(&scanner, "UTC") || sol_scan_text(&scanner, "GMT") || sol_scan_text(&scanner, "UT");
    bool is_negative = sol_scan_char(&scanner, '-');
    if (!is_negative && !sol_scan_char(&scanner, '+'))
        return has_prefix && sol_scan_done(&scanner);
    int64_t parts[3] = {0};
    size_t digits = sol_scan_digits(&scanner, 2, &parts[0]);
    for (size_t i = 1; i < 3 && digits && !sol_scan_done(&scanner); i++) {
        bool has_colon = sol_scan_char(&scanner, ':');
        size_t before = digits;
        digits = sol_scan_digits(&scanner, 2, &parts[i]);
        if (!has_colon && (before < 2 || digits < 2))
            return false;
    }
    int64_t seconds = parts[0] * 3600 + parts[1] * 60 + parts[2];
    *offset = (int32_t)(is_negative ? -seconds : seconds);
    return digits && sol_scan_done(&scanner) && parts[1] < 60 && parts[2] < 60 && seconds <= MOST_OFFSET_HOURS * 3600;
}

static const SolZone *load(const SolContext *context, const char *name) {
    const char *source = name;
    for (size_t i = 0; i < SOL_COUNT_OF(short_names); i++)
        if (!strcmp(name, short_names[i][0]))
            source = short_names[i][1];
    SolZone loaded = {0};
    if (!parse_offset(source, &loaded.offset) && !sol_tzif_load(context->memory, source, &loaded))
        return NULL;
    SolZone *zone = sol_alloc(context->memory, sizeof *zone + strlen(name) + 1);
    *zone = loaded;
    zone->name = memcpy(zone + 1, name, strlen(name) + 1);
    /* Two threads may load the same zone, which does no harm. */
    SolContext *shared = (SolContext *)context;
    zone->next = atomic_load(&shared->zones);
    while (!atomic_compare_exchange_weak(&shared->zones, &zone->next, zone)) {
    }
    return zone;
}

const SolZone *sol_zone_find(const SolContext *context, const char *name, size_t length) {
    if ((length == 3 && !memcmp(name, "UTC", 3)) || (length == 1 && *name == 'Z'))
        return &sol_zone_utc;
    if (length > LONGEST_NAME || memchr(name, '\0', length))
        return NULL;
    for (const SolZone *zone = atomic_load(&((SolContext *)context)->zones); zone; zone = zone->next)
        if (!strncmp(zone->name, name, length) && !zone->name[length])
            return zone;
    char terminated[LONGEST_NAME + 1] = {0};
    return load(context, memcpy(terminated, name, length));
}

const SolZone *sol_zone_require(const SolContext *context, const char *name, size_t length) {
    const SolZone *zone = sol_zone_find(context, name, length);
    if (!zone)
        sol_raise("INVALID_TIMEZONE",
                  "The time zone '%.*s' is invalid. Use a region such as 'America/Los_Angeles' or an "
                  "offset from '-18:00' to '+18:00'.",
                  (int)SOL_MIN(length, 200), name);
    return zone;
}

const SolZone *sol_zone_session(const SolContext *context) {
    return sol_zone_require(context, context->settings.time_zone, strlen(context->settings.time_zone));
}

const SolZone *sol_zone_of(const SolContext *context, const SolType *type) {
    return context && sol_type_is_instant(type) ? sol_zone_session(context) : &sol_zone_utc;
}

/* Maps a time past the table to the same time in its last 400 years, which have the same calendar. */
SOL_INLINE int64_t within_table(const SolPeriods *periods, int64_t micros) {
    const int64_t era = SOL_DAYS_PER_ERA * SOL_SECONDS_PER_DAY;
    int64_t seconds = sol_floor_div(micros, SOL_MICROS_PER_SECOND);
    return SOL_LIKELY(seconds < periods->horizon) ? seconds
                                                  : periods->horizon - era + (seconds - periods->horizon) % era;
}

SOL_INLINE const SolPeriod *period_at(const SolPeriods *periods, int64_t seconds) {
    const SolPeriod *period = periods->items;
    if (seconds >= SOL_FIRST_BUCKET_SECOND)
        period += periods->buckets[(seconds - SOL_FIRST_BUCKET_SECOND) >> SOL_BUCKET_SHIFT];
    period += seconds >= period->end; /* the usual step, without a branch */
    while (seconds >= period->end)
        period++;
    return period;
}

int32_t sol_periods_offset(const SolPeriods *periods, int64_t micros) {
    return period_at(periods, within_table(periods, micros))->offset;
}

int32_t sol_periods_local_offset(const SolPeriods *periods, int64_t local) {
    int64_t seconds = within_table(periods, local);
    const SolPeriod *period = period_at(periods, seconds - SOL_SECONDS_PER_DAY);
    /* A time in a gap is past the end of one period and before the start of the next; it keeps the earlier offset. */
    while (seconds - period->offset >= period->end && seconds - period[1].offset >= period->end)
        period++;
    return period->offset;
}

const char *sol_zone_abbreviation(const SolZone *zone, int64_t micros) {
    return zone->periods ? period_at(zone->periods, within_table(zone->periods, micros))->abbreviation : zone->name;
}
