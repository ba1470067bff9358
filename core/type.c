/* Types without fields come from static tables, so only nested ones need an arena. */
#include "core/type.h"

#define SIMPLE(type_id, slot, bytes, ...)                                                                              \
    [type_id] = {.id = type_id, .layout = SOL_LAYOUT_##slot, .width = bytes, __VA_ARGS__}

static const SolType simple_types[SOL_TYPE_ID_COUNT] = {
    SIMPLE(SOL_VOID, I8, 1, ),
    SIMPLE(SOL_BOOLEAN, I8, 1, ),
    SIMPLE(SOL_TINYINT, I8, 1, ),
    SIMPLE(SOL_SMALLINT, I16, 2, ),
    SIMPLE(SOL_INT, I32, 4, ),
    SIMPLE(SOL_BIGINT, I64, 8, ),
    SIMPLE(SOL_FLOAT, F32, 4, ),
    SIMPLE(SOL_DOUBLE, F64, 8, ),
    SIMPLE(SOL_DECIMAL, I64, 8, .precision = 10),
    SIMPLE(SOL_STRING, STRING, 16, ),
    SIMPLE(SOL_BINARY, STRING, 16, ),
    SIMPLE(SOL_DATE, I32, 4, ),
    SIMPLE(SOL_TIMESTAMP, I64, 8, ),
    SIMPLE(SOL_TIMESTAMP_NTZ, I64, 8, ),
    SIMPLE(SOL_TIMESTAMP_NANOS, I64, 8, ),
    SIMPLE(SOL_TIMESTAMP_NTZ_NANOS, I64, 8, ),
    SIMPLE(SOL_TIME, I64, 8, .precision = 6),
    SIMPLE(SOL_INTERVAL_MONTHS, I32, 4, .first_unit = SOL_YEAR, .last_unit = SOL_MONTH),
    SIMPLE(SOL_INTERVAL_MICROS, I64, 8, .first_unit = SOL_DAY, .last_unit = SOL_SECOND),
    SIMPLE(SOL_INTERVAL_CALENDAR, I128, 16, ),
};

enum { MAX_TIME_PRECISION = 9, UNIT_COUNT = SOL_SECOND + 1 };

/* Filled once, and constant from then on. */
static SolType decimal_types[SOL_MAX_PRECISION + 1][SOL_MAX_PRECISION + 1];
static SolType time_types[MAX_TIME_PRECISION + 1];
static SolType interval_types[UNIT_COUNT][UNIT_COUNT];
static pthread_once_t types_filled = PTHREAD_ONCE_INIT;

static void fill_types(void) {
    for (int precision = 1; precision <= SOL_MAX_PRECISION; precision++) {
        bool narrow = precision <= SOL_MAX_NARROW_PRECISION;
        for (int scale = 0; scale <= precision; scale++)
            decimal_types[precision][scale] = (SolType){.id = SOL_DECIMAL,
                                                        .layout = narrow ? SOL_LAYOUT_I64 : SOL_LAYOUT_I128,
                                                        .width = narrow ? 8 : 16,
                                                        .precision = (uint8_t)precision,
                                                        .scale = (uint8_t)scale};
    }
    for (int precision = 0; precision <= MAX_TIME_PRECISION; precision++) {
        time_types[precision] = simple_types[SOL_TIME];
        time_types[precision].precision = (uint8_t)precision;
    }
    for (int first = 0; first < UNIT_COUNT; first++) {
        for (int last = first; last < UNIT_COUNT; last++) {
            SolType *type = &interval_types[first][last];
            *type = simple_types[first <= SOL_MONTH ? SOL_INTERVAL_MONTHS : SOL_INTERVAL_MICROS];
            type->first_unit = (uint8_t)first;
            type->last_unit = (uint8_t)last;
        }
    }
}

const SolType *sol_type(SolTypeId id) {
    SOL_ASSERT(id < SOL_ARRAY);
    return &simple_types[id];
}

const SolType *sol_type_decimal(int precision, int scale) {
    if (precision > SOL_MAX_PRECISION)
        sol_raise("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "Decimal precision %d exceeds max precision %d.",
                  precision, SOL_MAX_PRECISION);
    if (precision < 1 || scale < 0 || scale > precision)
        sol_raise("UNSUPPORTED_DATATYPE", "DECIMAL(%d,%d) needs 1 <= precision and 0 <= scale <= precision.", precision,
                  scale);
    pthread_once(&types_filled, fill_types);
    return &decimal_types[precision][scale];
}

const SolType *sol_type_time(int precision) {
    if (precision < 0 || precision > MAX_TIME_PRECISION)
        sol_raise("UNSUPPORTED_TIME_PRECISION", "TIME(%d) needs a precision from 0 to %d.", precision,
                  MAX_TIME_PRECISION);
    pthread_once(&types_filled, fill_types);
    return &time_types[precision];
}

const SolType *sol_type_interval(SolIntervalUnit first, SolIntervalUnit last) {
    SOL_ASSERT(first <= last && (first <= SOL_MONTH) == (last <= SOL_MONTH));
    pthread_once(&types_filled, fill_types);
    return &interval_types[first][last];
}

const SolType *sol_type_variant(void) {
    static const SolField fields[] = {{"metadata", &simple_types[SOL_BINARY]}, {"value", &simple_types[SOL_BINARY]}};
    static const SolType variant = {.id = SOL_STRUCT,
                                    .layout = SOL_LAYOUT_NESTED,
                                    .width = 16,
                                    .is_variant = true,
                                    .field_count = SOL_COUNT_OF(fields),
                                    .fields = fields};
    return &variant;
}

static SolType *nested_type(SolArena *arena, SolTypeId id, const SolField *fields, size_t count) {
    SolType *type = SOL_NEW(arena, SolType);
    *type = (SolType){.id = id,
                      .layout = SOL_LAYOUT_NESTED,
                      .width = 16,
                      .field_count = count,
                      .fields = sol_arena_copy(arena, fields, count * sizeof *fields)};
    return type;
}

const SolType *sol_type_array(SolArena *arena, const SolType *element) {
    return nested_type(arena, SOL_ARRAY, &(SolField){"element", element}, 1);
}

const SolType *sol_type_map(SolArena *arena, const SolType *key, const SolType *value) {
    return nested_type(arena, SOL_MAP, (SolField[]){{"key", key}, {"value", value}}, 2);
}

const SolType *sol_type_struct(SolArena *arena, const SolField *fields, size_t count) {
    return nested_type(arena, SOL_STRUCT, fields, count);
}

const SolType *sol_type_copy(SolArena *arena, const SolType *type) {
    if (!sol_type_is_nested(type))
        return type;
    if (type->is_variant)
        return sol_type_variant();
    SolType *copy = nested_type(arena, type->id, type->fields, type->field_count);
    SolField *fields = (SolField *)copy->fields;
    for (size_t i = 0; i < type->field_count; i++)
        fields[i] = (SolField){sol_strdup(arena, fields[i].name), sol_type_copy(arena, fields[i].type)};
    return copy;
}

bool sol_type_equal(const SolType *a, const SolType *b) {
    if (a == b)
        return true;
    if (a->id != b->id || a->precision != b->precision || a->scale != b->scale || a->first_unit != b->first_unit ||
        a->last_unit != b->last_unit || a->is_variant != b->is_variant || a->field_count != b->field_count)
        return false;
    for (size_t i = 0; i < a->field_count; i++)
        if (!sol_name_equal(a->fields[i].name, b->fields[i].name) ||
            !sol_type_equal(a->fields[i].type, b->fields[i].type))
            return false;
    return true;
}

long sol_type_find_field(const SolType *type, const char *name) {
    for (size_t i = 0; i < type->field_count; i++)
        if (sol_name_equal(type->fields[i].name, name))
            return (long)i;
    return -1;
}

static void print_type(SolText *text, const SolType *type) {
    static const char *const names[SOL_TYPE_ID_COUNT] = {
        "void",    "boolean",  "tinyint",  "smallint", "int",       "bigint",        "float",        "double",
        "decimal", "string",   "binary",   "date",     "timestamp", "timestamp_ntz", "timestamp(9)", "timestamp_ntz(9)",
        "time",    "interval", "interval", "interval", "array",     "map",           "struct"};
    static const char *const units[UNIT_COUNT] = {"year", "month", "day", "hour", "minute", "second"};
    sol_text_puts(text, type->is_variant ? "variant" : names[type->id]);
    if (type->id == SOL_DECIMAL) {
        sol_text_printf(text, "(%d,%d)", type->precision, type->scale);
    } else if (type->id == SOL_TIME) {
        sol_text_printf(text, "(%d)", type->precision);
    } else if (type->id == SOL_INTERVAL_MONTHS || type->id == SOL_INTERVAL_MICROS) {
        sol_text_printf(text, " %s", units[type->first_unit]);
        if (type->last_unit != type->first_unit)
            sol_text_printf(text, " to %s", units[type->last_unit]);
    } else if (sol_type_is_nested(type) && !type->is_variant) {
        sol_text_putc(text, '<');
        for (size_t i = 0; i < type->field_count; i++) {
            if (i)
                sol_text_putc(text, ',');
            if (type->id == SOL_STRUCT)
                sol_text_printf(text, "%s:", type->fields[i].name);
            print_type(text, type->fields[i].type);
        }
        sol_text_putc(text, '>');
    }
}

const char *sol_type_name(SolArena *arena, const SolType *type) {
    SolText text = {.arena = arena};
    print_type(&text, type);
    return sol_text_string(&text);
}
