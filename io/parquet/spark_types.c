/* Spark stores an interval as a bare integer, and only its own schema, in JSON in the footer, says what it is. */
#include "io/parquet/schema.h"
#include "io/tables/document.h"

static const SolType *as_interval(const SolType *type, const char *name) {
    static const char *const units[] = {"year", "month", "day", "hour", "minute", "second"};
    static const char prefix[] = "interval ";
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return type;
    SolIntervalUnit lowest = type->id == SOL_INT ? SOL_YEAR : SOL_DAY;
    SolIntervalUnit highest = type->id == SOL_INT ? SOL_MONTH : SOL_SECOND;
    for (SolIntervalUnit first = lowest; first <= highest; first++)
        for (SolIntervalUnit last = first; last <= highest; last++)
            if (!strncmp(name + strlen(prefix), units[first], strlen(units[first])) &&
                !strcmp(strrchr(name, ' ') + 1, units[last]))
                return sol_type_interval(first, last);
    return type;
}

/* What Spark's type says of field `index` of a nested type, or NULL. */
static const SolDocument *field_of(const SolDocument *spark, const SolType *type, size_t index) {
    if (type->id != SOL_STRUCT)
        return sol_member(spark, type->id == SOL_ARRAY ? "elementType" : index ? "valueType" : "keyType");
    const SolDocument *fields = sol_member(spark, "fields");
    if (!fields || fields->kind != SOL_DOCUMENT_ARRAY || index >= fields->count)
        return NULL;
    const SolDocument *name = sol_member(&fields->items[index], "name");
    bool is_same = name && name->kind == SOL_DOCUMENT_TEXT && !strcmp(name->text, type->fields[index].name);
    return is_same ? sol_member(&fields->items[index], "type") : NULL;
}

static const SolType *restore_intervals(SolArena *arena, const SolType *type, const SolDocument *spark) {
    if (spark && spark->kind == SOL_DOCUMENT_TEXT && (type->id == SOL_INT || type->id == SOL_BIGINT))
        return as_interval(type, spark->text);
    if (!spark || !sol_type_is_nested(type))
        return type;
    SolField *fields = sol_arena_copy(arena, type->fields, type->field_count * sizeof *fields);
    for (size_t i = 0; i < type->field_count; i++)
        fields[i].type = restore_intervals(arena, fields[i].type, field_of(spark, type, i));
    SolType *restored = sol_arena_copy(arena, type, sizeof *type);
    restored->fields = fields;
    return restored;
}

const SolType *sol_footer_schema(SolArena *arena, const SolFooter *footer, const char *path) {
    static const char mark[] = "\"interval ";
    const SolType *schema = sol_parquet_field_type(arena, &footer->root);
    const char *json = (const char *)footer->spark_schema.cursor;
    size_t size = sol_bytes_left(&footer->spark_schema);
    if (!json || !memmem(json, size, mark, strlen(mark)))
        return schema;
    return restore_intervals(arena, schema, sol_json_try_parse(arena, path, json, size));
}
