/* The table of settings, and how their values are parsed and shown. */
#include "core/settings.h"

#include "core/machine.h"
#include "core/vector.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Unit {
    const char *suffix;
    int64_t factor;
} Unit;

/* Largest first, since a value is shown in the first unit that divides it. */
static const Unit size_units[] = {
    {"TB", 1LL << 40},  {"GB", 1 << 30},  {"MB", 1 << 20},  {"KB", 1 << 10},  {"", 1},
    {"TiB", 1LL << 40}, {"GiB", 1 << 30}, {"MiB", 1 << 20}, {"KiB", 1 << 10}, {"T", 1LL << 40},
    {"G", 1 << 30},     {"M", 1 << 20},   {"K", 1 << 10},   {"B", 1},         {0}};
static const Unit time_units[] = {{"h", 3600000}, {"min", 60000}, {"s", 1000}, {"ms", 1},
                                  {"m", 60000},   {"", 1000},     {0}};
static const Unit no_units[] = {{"", 1}, {0}};

typedef enum SettingKind { CHOICE, NUMBER, TEXT, IGNORED } SettingKind;

typedef struct Setting {
    const char *name;
    SettingKind kind;
    size_t offset;
    const char *const *choices; /* by the value of the enum */
    const Unit *units;
    int64_t least, most;
} Setting;

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define AT(member) .offset = offsetof(SolSettings, member)
#define SWITCH(name, member)                                                                                           \
    { name, CHOICE, AT(member), .choices = switch_choices }

static const char *const switch_choices[] = {"auto", "false", "true", NULL};

static const Setting all_settings[] = {
#define SOL_REWRITE(suffix, name) SWITCH(#name, rewrites[SOL_REWRITE_##suffix]),
#include "core/rewrites.def" /* first, so that a rewrite's number is its index */
#undef SOL_REWRITE
    {"engine", CHOICE, AT(engine), .choices = CHOICES("vectorized", "row")},
    {"isa", CHOICE, AT(isa), .choices = sol_isa_names},
    {"io", CHOICE, AT(io), .choices = CHOICES("auto", "uring", "pread")},
    {"join_method", CHOICE, AT(join_method), .choices = CHOICES("auto", "hash", "merge")},
    {"parquet_codec", CHOICE, AT(parquet_codec), .choices = CHOICES("zstd", "snappy", "gzip", "lz4", "none")},
    {"threads", NUMBER, AT(threads), .units = no_units, .least = 1, .most = SOL_MAX_THREADS},
    {"memory_limit", NUMBER, AT(memory_limit), .units = size_units, .least = 1 << 20, .most = 1LL << 50},
    {"timeout", NUMBER, AT(timeout_ms), .units = time_units, .most = 8760LL * 3600000},
    {"recursion_limit", NUMBER, AT(recursion_limit), .units = no_units, .least = 1, .most = INT32_MAX},
    {"warehouse", TEXT, AT(warehouse)},
    {"temp_dir", TEXT, AT(temp_dir)},
    {"time_zone", TEXT, AT(time_zone)},
    {"batch_rows", NUMBER, AT(batch_rows), .units = no_units, .least = 1, .most = SOL_BATCH_ROWS},
    SWITCH("force_spill", force_spill),
    SWITCH("colliding_hash", colliding_hash),
    SWITCH("exact_percentiles", exact_percentiles),
    SWITCH("spark.sql.sources.v2.bucketing.enabled", bucketing),
    SWITCH("spark.sql.sources.v2.bucketing.pushPartValues.enabled", push_partition_values),
    SWITCH("spark.sql.sources.v2.bucketing.partiallyClusteredDistribution.enabled", partially_clustered),
    SWITCH("spark.sql.sources.v2.bucketing.allowJoinKeysSubsetOfPartitionKeys.enabled", join_keys_subset),
    SWITCH("spark.sql.requireAllClusterKeysForCoPartition", require_all_cluster_keys),
    SWITCH("spark.sql.iceberg.planning.preserve-data-grouping", preserve_data_grouping),
    SWITCH("spark.sql.join.preferSortMergeJoin", prefer_merge_join),
    {"spark.sql.autoBroadcastJoinThreshold", NUMBER, AT(broadcast_threshold), .units = size_units, .least = -1,
     .most = 1LL << 50},
    /* Spark's names for settings above. */
    SWITCH("spark.sql.adaptive.enabled", rewrites[SOL_REWRITE_ADAPTIVE]),
    {"spark.databricks.photon.enabled", CHOICE, AT(engine), .choices = CHOICES("true", "false")},
    {"spark.sql.session.timeZone", TEXT, AT(time_zone)},
    {"spark.sql.cteRecursionLevelLimit", NUMBER, AT(recursion_limit), .units = no_units, .least = 1, .most = INT32_MAX},
    {"spark.sql.ansi.enabled", CHOICE, AT(ansi), .choices = CHOICES("true")},
};

void sol_settings_init(SolSettings *settings) {
    SolMachine machine = sol_machine();
    *settings = (SolSettings){.threads = SOL_MIN(machine.threads, SOL_MAX_THREADS),
                              .memory_limit = machine.memory / 5 * 4 >> 20 << 20,
                              .recursion_limit = 100,
                              .warehouse = "soliton-warehouse",
                              .broadcast_threshold = SOL_THRESHOLD_UNSET,
                              .batch_rows = SOL_BATCH_ROWS};
    /* Not /tmp, which is often held in memory. */
    const char *temp_dir = getenv("TMPDIR");
    snprintf(settings->temp_dir, sizeof settings->temp_dir, "%s", temp_dir && *temp_dir ? temp_dir : "/var/tmp");
    sol_machine_time_zone(settings->time_zone, sizeof settings->time_zone);
}

/* Scripts written for Spark set these. They tune machinery that Soliton lacks, and can change no answer. */
static bool only_tunes_spark(const char *name) {
    static const char *const prefixes[] = {"spark.sql.shuffle.",
                                           "spark.sql.adaptive.",
                                           "spark.sql.cbo.",
                                           "spark.sql.codegen.",
                                           "spark.sql.broadcastTimeout",
                                           "spark.sql.files.maxPartitionBytes",
                                           "spark.sql.files.openCostInBytes",
                                           "spark.sql.optimizer.dynamicPartitionPruning.",
                                           "spark.databricks.io.cache.",
                                           "spark.databricks.delta.optimizeWrite.",
                                           "spark.databricks.delta.autoCompact."};
    for (size_t i = 0; i < SOL_COUNT_OF(prefixes); i++)
        if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

static const Setting *find_setting(const char *name) {
    static const Setting ignored = {"", IGNORED, .offset = 0};
    for (size_t i = 0; i < SOL_COUNT_OF(all_settings); i++)
        if (sol_name_equal(all_settings[i].name, name))
            return &all_settings[i];
    if (only_tunes_spark(name))
        return &ignored;
    sol_raise("SQL_CONF_NOT_FOUND", "There is no setting named `%s`. SET alone lists them.", name);
}

static _Noreturn void raise_bad_value(const Setting *setting, const char *value, const char *expected) {
    sol_raise("INVALID_CONF_VALUE", "The value '%s' is not valid for `%s`, which takes %s.", value, setting->name,
              expected);
}

static int parse_choice(const Setting *setting, const char *value) {
    char expected[128] = "";
    for (int i = 0, length = 0; setting->choices[i]; i++) {
        if (sol_name_equal(setting->choices[i], value))
            return i;
        const char *separator = !i ? "" : setting->choices[i + 1] ? ", " : " or ";
        length += snprintf(expected + length, sizeof expected - (size_t)length, "%s%s", separator, setting->choices[i]);
    }
    raise_bad_value(setting, value, expected);
}

enum { NUMBER_TEXT_CAPACITY = 32 };

static char *format_number(char text[NUMBER_TEXT_CAPACITY], const Unit *unit, int64_t number) {
    while (number % unit->factor)
        unit++;
    snprintf(text, NUMBER_TEXT_CAPACITY, "%lld%s", (long long)(number / unit->factor), number ? unit->suffix : "");
    return text;
}

/* A decimal number and a unit. strtod would depend on the locale. */
static int64_t parse_number(const Setting *setting, const char *value) {
    const char *cursor = value + (*value == '-');
    const char *digits = cursor;
    double number = 0;
    double divisor = 1;
    for (bool in_fraction = false;; cursor++) {
        if (*cursor >= '0' && *cursor <= '9') {
            number = number * 10 + (*cursor - '0');
            divisor *= in_fraction ? 10 : 1;
        } else if (*cursor == '.' && !in_fraction && setting->units != no_units) {
            in_fraction = true;
        } else {
            break;
        }
    }
    for (const Unit *unit = setting->units; unit->suffix && cursor > digits; unit++) {
        double scaled = (*value == '-' ? -number : number) * (double)unit->factor / divisor;
        if (sol_name_equal(unit->suffix, cursor + strspn(cursor, " ")) && scaled >= (double)setting->least &&
            scaled <= (double)setting->most)
            return (int64_t)__builtin_ceil(scaled);
    }
    char least[NUMBER_TEXT_CAPACITY];
    char most[NUMBER_TEXT_CAPACITY];
    char expected[3 * NUMBER_TEXT_CAPACITY];
    snprintf(expected, sizeof expected, "%s to %s", format_number(least, setting->units, setting->least),
             format_number(most, setting->units, setting->most));
    raise_bad_value(setting, value, expected);
}

void sol_settings_set(SolSettings *settings, const char *name, const char *value) {
    const Setting *setting = find_setting(name);
    void *member = (char *)settings + setting->offset;
    if (setting->kind == IGNORED)
        return;
    if (setting->kind == CHOICE) {
        int choice = parse_choice(setting, value);
        if (member == &settings->isa && !sol_isa_supported((SolIsa)choice))
            raise_bad_value(setting, value, "only what this processor has");
        *(int *)member = choice;
    } else if (setting->kind == NUMBER) {
        *(int64_t *)member = parse_number(setting, value);
    } else if (*value && strlen(value) < SOL_PATH_CAPACITY) {
        memcpy(member, value, strlen(value) + 1);
    } else {
        raise_bad_value(setting, value, "from 1 to 1023 bytes");
    }
}

void sol_settings_reset(SolSettings *settings, const char *name) {
    static const size_t sizes[] = {
        [CHOICE] = sizeof(int), [NUMBER] = sizeof(int64_t), [TEXT] = SOL_PATH_CAPACITY, [IGNORED] = 0};
    const Setting *setting = find_setting(name);
    SolSettings defaults;
    sol_settings_init(&defaults);
    memcpy((char *)settings + setting->offset, (char *)&defaults + setting->offset, sizes[setting->kind]);
}

const char *sol_settings_get(SolArena *arena, const SolSettings *settings, const char *name) {
    const Setting *setting = find_setting(name);
    const void *member = (const char *)settings + setting->offset;
    size_t rewrite = (setting->offset - offsetof(SolSettings, rewrites)) / sizeof(SolSwitch);
    if (rewrite < SOL_REWRITE_COUNT)
        return sol_rewrite_enabled(settings, (SolRewrite)rewrite) ? "true" : "false";
    if (setting->kind == IGNORED)
        return "auto";
    if (setting->kind == CHOICE)
        return setting->choices[*(const int *)member];
    if (setting->kind == TEXT)
        return sol_strdup(arena, member);
    int64_t number = *(const int64_t *)member;
    if (number == SOL_THRESHOLD_UNSET)
        return "auto";
    return format_number(sol_arena_alloc(arena, NUMBER_TEXT_CAPACITY), setting->units, number);
}

const char *sol_settings_name(size_t index) {
    return index < SOL_COUNT_OF(all_settings) ? all_settings[index].name : NULL;
}

bool sol_rewrite_enabled(const SolSettings *settings, SolRewrite rewrite) {
    if (settings->rewrites[rewrite] != SOL_UNSET)
        return settings->rewrites[rewrite] == SOL_ON;
    bool photon_only = rewrite == SOL_REWRITE_FUSE_AGGREGATES || rewrite == SOL_REWRITE_AGGREGATE_BELOW_JOIN;
    return !(photon_only && settings->engine == SOL_ENGINE_ROW);
}

const char *sol_rewrite_name(SolRewrite rewrite) { return all_settings[rewrite].name; }
