/* The statistics that a Delta log keeps for each file. */
#include "io/tables/delta/statistics.h"

#include "io/tables/delta/log.h"
#include "io/tables/names.h"
#include "kernels/functions/calendar.h"
#include "kernels/functions/spelling.h"

#include <math.h>

/* Writers cut strings at this length, and pass decimals through doubles. */
enum { STRING_PREFIX = 32 };
#define EXACT_IN_A_DOUBLE 1e15

static bool parse_number(const SolType *type, const SolDocument *bound, SolValue *value) {
    double real = bound->kind == SOL_DOCUMENT_REAL ? bound->real : (double)bound->integer;
    if (sol_type_is_floating(type)) {
        *value = type->id == SOL_FLOAT ? (SolValue){.f32 = (float)real} : (SolValue){.f64 = real};
        return true;
    }
    if (type->id == SOL_DECIMAL) {
        double scaled = real * (double)sol_powers_of_ten[type->scale];
        bool exact = fabs(scaled) < SOL_MIN(EXACT_IN_A_DOUBLE, (double)sol_powers_of_ten[type->precision]);
        *value = sol_value_from_integer(type, exact ? llround(scaled) : 0);
        return exact;
    }
    if (!sol_type_is_integer(type) || bound->kind != SOL_DOCUMENT_INTEGER)
        return false;
    *value = sol_value_from_integer(type, bound->integer);
    return sol_value_to_integer(type, value) == bound->integer;
}

static bool names_a_zone(const SolDocument *timestamp) {
    return timestamp->count > strlen("1970-01-01T") && strpbrk(timestamp->text + strlen("1970-01-01T"), "Z+-");
}

static bool parse_bound(const SolContext *context, SolArena *arena, const SolType *type, const SolDocument *bound,
                        SolValue *value) {
    if (!bound || bound->kind > SOL_DOCUMENT_TEXT)
        return false;
    if (bound->kind != SOL_DOCUMENT_TEXT)
        return parse_number(type, bound, value);
    if (type->id == SOL_STRING) {
        value->string = sol_string_copy(arena, bound->text, bound->count);
        return true;
    }
    bool is_time =
        type->id == SOL_DATE || type->id == SOL_TIMESTAMP_NTZ || (type->id == SOL_TIMESTAMP && names_a_zone(bound));
    return is_time && sol_value_parse(context, arena, type, bound->text, bound->count, value);
}

/* A float's maximum omits NaN, a string's may be cut, and a timestamp's is cut to milliseconds. */
static void repair_maximum(const SolType *type, SolBounds *bounds) {
    if (sol_type_is_floating(type) || (type->id == SOL_STRING && bounds->max.string.length >= STRING_PREFIX))
        bounds->has_max = false;
    else if (type->id == SOL_TIMESTAMP || type->id == SOL_TIMESTAMP_NTZ)
        bounds->has_max &= !__builtin_add_overflow(bounds->max.i64, 999, &bounds->max.i64);
    if (bounds->has_min && bounds->has_max && sol_value_compare(type, &bounds->min, &bounds->max) > 0)
        bounds->has_min = bounds->has_max = false;
}

static int64_t count_or_unknown(const SolDocument *count) {
    return count && count->kind == SOL_DOCUMENT_INTEGER && count->integer >= 0 ? count->integer : -1;
}

static bool has_type_widening(const SolDeltaSnapshot *snapshot) {
    SolDocumentItems features = sol_member_items(snapshot->protocol, "readerFeatures");
    SOL_EACH (feature, features)
        if (sol_starts_with(feature->text, "typeWidening"))
            return true;
    return false;
}

void sol_delta_statistics_parse(const SolContext *context, SolArena *arena, SolArena *scratch,
                                const SolFileTable *table, const char *text, SolDataFile *file) {
    const SolDocument *statistics = sol_json_try_parse(scratch, file->path, text, strlen(text));
    const SolDocument *minima = sol_member(statistics, "minValues");
    const SolDocument *maxima = sol_member(statistics, "maxValues");
    const SolDocument *null_counts = sol_member(statistics, "nullCount");
    file->rows = count_or_unknown(sol_member(statistics, "numRecords"));
    if (!minima && !null_counts)
        return;
    bool may_be_widened = has_type_widening(sol_delta_snapshot_of(table));
    const SolType *schema = table->table.schema;
    SolBounds *bounds = SOL_NEW_ARRAY(arena, SolBounds, schema->field_count);
    file->bounds = bounds;
    for (size_t i = 0; i < schema->field_count; i++, bounds++) {
        const SolType *type = schema->fields[i].type;
        const char *name = sol_delta_stored_name(table, i);
        /* The digits of a FLOAT do not bound the DOUBLE that it was widened to. */
        if (sol_type_is_nested(type) || (type->id == SOL_DOUBLE && may_be_widened))
            continue;
        int64_t nulls = count_or_unknown(sol_member(null_counts, name));
        bounds->no_nulls = nulls == 0;
        bounds->only_nulls = nulls > 0 && nulls == file->rows;
        bounds->has_min = parse_bound(context, arena, type, sol_member(minima, name), &bounds->min);
        bounds->has_max = parse_bound(context, arena, type, sol_member(maxima, name), &bounds->max);
        repair_maximum(type, bounds);
    }
}

static bool has_plain_year(int32_t days) {
    int32_t year = sol_date_from_days(days).year;
    return year >= 1 && year <= 9999;
}

const char *sol_delta_timestamp_text(SolArena *arena, const SolType *type, int64_t micros, int digits) {
    if (!has_plain_year(sol_days_from_micros(micros)))
        return NULL;
    SolDate date = sol_date_from_days(sol_days_from_micros(micros));
    int seconds = (int)(sol_floor_mod(micros, SOL_MICROS_PER_DAY) / SOL_MICROS_PER_SECOND);
    int fraction = (int)(sol_floor_mod(micros, SOL_MICROS_PER_SECOND) / sol_powers_of_ten[6 - digits]);
    return sol_sprintf(arena, "%04d-%02d-%02dT%02d:%02d:%02d.%0*d%s", date.year, date.month, date.day, seconds / 3600,
                       seconds / 60 % 60, seconds % 60, digits, fraction, type->id == SOL_TIMESTAMP ? "Z" : "");
}

/* The bound as JSON, or NULL if JSON or Delta has no form for it. */
static const char *bound_text(const SolContext *context, SolArena *arena, const SolType *type, const SolValue *bound) {
    SolText spelled = {.arena = arena};
    if (type->id == SOL_TIMESTAMP || type->id == SOL_TIMESTAMP_NTZ) {
        const char *text = sol_delta_timestamp_text(arena, type, bound->i64, 3);
        return text ? sol_sprintf(arena, "\"%s\"", text) : NULL;
    }
    if (type->id == SOL_STRING) {
        sol_json_put_bytes(&spelled, sol_string_data(&bound->string), bound->string.length);
        const char *array = sol_sprintf(arena, "[%s]", sol_text_string(&spelled));
        return sol_json_try_parse(arena, "", array, strlen(array)) ? spelled.data : NULL;
    }
    if (!sol_type_is_numeric(type) && (type->id != SOL_DATE || !has_plain_year(bound->i32)))
        return NULL;
    sol_value_spell(context, &spelled, type, bound);
    const char *text = sol_text_string(&spelled);
    if (type->id == SOL_DATE)
        return sol_sprintf(arena, "\"%s\"", text);
    return strstr(text, "Infinity") ? NULL : text;
}

static void put_entry(SolText *object, const char *name, const char *value) {
    if (object->length)
        sol_text_putc(object, ',');
    sol_json_put_text(object, name);
    sol_text_printf(object, ":%s", value);
}

const char *sol_delta_statistics_text(const SolContext *context, SolArena *arena, const SolType *schema, size_t rows,
                                      const SolBounds *bounds, const size_t *nulls) {
    SolText minima = {.arena = arena};
    SolText maxima = {.arena = arena};
    SolText null_counts = {.arena = arena};
    for (size_t i = 0; i < schema->field_count; i++) {
        const SolField *field = &schema->fields[i];
        if (sol_type_is_nested(field->type))
            continue;
        put_entry(&null_counts, field->name, sol_sprintf(arena, "%zu", nulls[i]));
        const char *min = bounds[i].has_min ? bound_text(context, arena, field->type, &bounds[i].min) : NULL;
        const char *max = bounds[i].has_max ? bound_text(context, arena, field->type, &bounds[i].max) : NULL;
        if (min && max) {
            put_entry(&minima, field->name, min);
            put_entry(&maxima, field->name, max);
        }
    }
    return sol_sprintf(arena, "{\"numRecords\":%zu,\"minValues\":{%s},\"maxValues\":{%s},\"nullCount\":{%s}}", rows,
                       sol_text_string(&minima), sol_text_string(&maxima), sol_text_string(&null_counts));
}
