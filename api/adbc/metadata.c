/* ADBC's descriptions of the driver and its tables, in the schemas that ADBC prescribes. */
#include "api/adbc/driver.h"
#include "api/arrow/export.h"
#include "api/describe.h"
#include "api/names.h"
#include "planner/sql/parser.h"

#include <errno.h>

static const char info_schema[] = "info_name int, info_value struct<string_value: string, bool_value: boolean, "
                                  "int64_value: bigint, int32_bitmask: int, string_list: array<string>, "
                                  "int32_to_int32_list_map: map<int, array<int>>>";

static const char objects_schema[] =
    "catalog_name string, catalog_db_schemas array<struct<db_schema_name: string, db_schema_tables: array<struct<"
    "table_name: string, table_type: string, table_columns: array<struct<column_name: string, ordinal_position: int, "
    "remarks: string, xdbc_data_type: smallint, xdbc_type_name: string, xdbc_column_size: int, "
    "xdbc_decimal_digits: smallint, xdbc_num_prec_radix: smallint, xdbc_nullable: smallint, xdbc_column_def: string, "
    "xdbc_sql_data_type: smallint, xdbc_datetime_sub: smallint, xdbc_char_octet_length: int, xdbc_is_nullable: string, "
    "xdbc_scope_catalog: string, xdbc_scope_schema: string, xdbc_scope_table: string, xdbc_is_autoincrement: boolean, "
    "xdbc_is_generatedcolumn: boolean>>, table_constraints: array<struct<constraint_name: string, "
    "constraint_type: string, constraint_column_names: array<string>, constraint_column_usage: array<struct<"
    "fk_catalog: string, fk_db_schema: string, fk_table: string, fk_column_name: string>>>>>>>>";

/* ---- Rows of structs, which start as all NULLs ---- */

typedef struct Rows {
    SolArena *arena;
    const SolType *type;
    SolVector *fields;
    size_t count;
} Rows;

static Rows new_rows(SolArena *arena, const SolType *type, size_t capacity) {
    return (Rows){arena, type, sol_nested_new_fields(arena, type, capacity), 0};
}

static SolVector *field_of(const Rows *rows, const char *name) {
    return &rows->fields[sol_type_find_field(rows->type, name)];
}

/* Sets a field of the last row. */
static void set(const Rows *rows, const char *name, SolValue value) {
    sol_vector_set(field_of(rows, name), rows->count - 1, &value);
}

static SolValue text(const char *string) { return (SolValue){.string = sol_string(string, strlen(string))}; }

/* Rows for a field that is an array of structs. */
static Rows new_list(const Rows *parent, const char *name, size_t capacity) {
    return new_rows(parent->arena, field_of(parent, name)->type->fields[0].type, capacity);
}

static SolValue as_array(const Rows *rows) {
    SolVector *structs = SOL_NEW(rows->arena, SolVector);
    *structs = sol_vector_new(rows->arena, rows->type, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        SOL_SLOTS(SolNested, structs)[i] = (SolNested){rows->fields, (uint32_t)i, 1};
    return (SolValue){.nested = {structs, 0, (uint32_t)rows->count}};
}

/* ---- A stream of such rows ---- */

enum { STRING_MEMBER = 0, BOOLEAN_MEMBER = 1, INTEGER_MEMBER = 2 };

typedef struct Listing {
    Rows rows;
    int8_t *members; /* for GetInfo: the member that each row has of the union, which is built as a struct */
    bool was_read;
    void *out; /* of the present call */
} Listing;

static void export_schema(void *argument) {
    const Listing *listing = argument;
    struct ArrowSchema *schema = listing->out;
    sol_arrow_export_schema(listing->rows.type, schema);
    if (listing->members) {
        schema->children[0]->format = "I";
        schema->children[0]->flags = 0;
        schema->children[1]->format = "+ud:0,1,2,3,4,5";
    }
}

static void *build_batch(SolArena *arena, const void *argument) {
    const Listing *listing = argument;
    const Rows *rows = &listing->rows;
    int8_t *members = listing->members ? sol_arena_copy(arena, listing->members, rows->count) : NULL;
    int32_t *offsets = SOL_NEW_ARRAY(arena, int32_t, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        offsets[i] = (int32_t)i;
    SolArrowBuilder *builder = sol_arrow_builder_create(arena, rows->type, rows->count);
    sol_arrow_builder_append(builder, arena, &(SolBatch){rows->count, rows->type->field_count, rows->fields});
    struct ArrowArray *batch = listing->out;
    sol_arrow_builder_export(builder, batch);
    if (members) {
        batch->children[1]->n_buffers = 2;
        batch->children[1]->buffers[0] = members;
        batch->children[1]->buffers[1] = offsets;
    }
    return batch;
}

static void export_batch(void *argument) {
    Listing *listing = argument;
    *(struct ArrowArray *)listing->out = (struct ArrowArray){0};
    if (!listing->was_read && listing->rows.count)
        sol_free_arena_build(build_batch, listing);
    listing->was_read = true;
}

static int serve(struct ArrowArrayStream *stream, void (*export)(void *listing), void *out) {
    ((Listing *)stream->private_data)->out = out;
    return sol_call(export, stream->private_data, NULL) == SOLITON_OK ? 0 : ENOMEM;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    return serve(stream, export_schema, out);
}
static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    return serve(stream, export_batch, out);
}
static const char *get_last_error(SOL_UNUSED struct ArrowArrayStream *stream) { return NULL; }

static void release_listing(struct ArrowArrayStream *stream) {
    sol_free_arena_destroy(((Listing *)stream->private_data)->rows.arena);
    stream->release = NULL;
}

static Listing *new_listing(SolArena *arena, const char *schema, size_t capacity) {
    Listing *listing = SOL_NEW(arena, Listing);
    listing->rows = new_rows(arena, sol_parse_schema(arena, schema), capacity);
    return listing;
}

static void give_listing(SolAdbcCall *call, void *(*build)(SolArena *arena, const void *call)) {
    sol_adbc_connection(call->handle);
    sol_require(call->out, "out");
    *(struct ArrowArrayStream *)call->out = (struct ArrowArrayStream){
        get_schema, get_next, get_last_error, release_listing, sol_free_arena_build(build, call)};
}

/* ---- GetInfo ---- */

typedef struct InfoRequest {
    const uint32_t *codes; /* NULL for all */
    size_t count;
} InfoRequest;

static bool is_wanted(const InfoRequest *request, uint32_t code) {
    for (size_t i = 0; request->codes && i < request->count; i++)
        if (request->codes[i] == code)
            return true;
    return !request->codes;
}

static void *list_info(SolArena *arena, const void *call) {
    const struct {
        uint32_t code;
        int8_t member;
        SolValue value;
    } facts[] = {
        {0, STRING_MEMBER, text("Soliton")},         /* the vendor's name */
        {1, STRING_MEMBER, text(soliton_version())}, /* and version */
        {3, BOOLEAN_MEMBER, {.boolean = true}},      /* takes SQL */
        {4, BOOLEAN_MEMBER, {.boolean = false}},     /* takes Substrait */
        {100, STRING_MEMBER, text("Soliton ADBC driver")},
        {101, STRING_MEMBER, text(soliton_version())},
        {103, INTEGER_MEMBER, {.i64 = ADBC_VERSION_1_1_0}},
    };
    Listing *listing = new_listing(arena, info_schema, SOL_COUNT_OF(facts));
    listing->members = SOL_NEW_ARRAY(arena, int8_t, SOL_COUNT_OF(facts));
    Rows *rows = &listing->rows;
    Rows values = new_rows(arena, field_of(rows, "info_value")->type, SOL_COUNT_OF(facts));
    for (size_t i = 0; i < SOL_COUNT_OF(facts); i++) {
        if (!is_wanted(((const SolAdbcCall *)call)->more, facts[i].code))
            continue;
        size_t row = rows->count++;
        listing->members[row] = facts[i].member;
        sol_vector_set(&values.fields[facts[i].member], row, &facts[i].value);
        set(rows, "info_name", (SolValue){.i32 = (int32_t)facts[i].code});
        set(rows, "info_value", (SolValue){.nested = {values.fields, (uint32_t)row, 1}});
    }
    return listing;
}

static void give_info(SolAdbcCall *call) { give_listing(call, list_info); }

static AdbcStatusCode get_info(AdbcHandle *connection, const uint32_t *codes, size_t count,
                               struct ArrowArrayStream *out, AdbcError *error) {
    return sol_adbc_call(give_info,
                         (SolAdbcCall){.handle = connection, .out = out, .more = &(InfoRequest){codes, count}}, error);
}

/* ---- Tables ---- */

static const char *const table_types[] = {"TABLE", "VIEW"};

static void *list_table_types(SolArena *arena, SOL_UNUSED const void *call) {
    Listing *listing = new_listing(arena, "table_type string", SOL_COUNT_OF(table_types));
    for (size_t i = 0; i < SOL_COUNT_OF(table_types); i++) {
        listing->rows.count++;
        set(&listing->rows, "table_type", text(table_types[i]));
    }
    return listing;
}

static void give_table_types(SolAdbcCall *call) { give_listing(call, list_table_types); }

static AdbcStatusCode get_table_types(AdbcHandle *connection, struct ArrowArrayStream *out, AdbcError *error) {
    return sol_adbc_call(give_table_types, (SolAdbcCall){.handle = connection, .out = out}, error);
}

/* Its names are LIKE patterns, in which NULL matches anything. */
typedef struct Search {
    int depth;
    const char *catalog, *schema, *table, *column;
    const char **types;
    soliton_connection *connection;
    SolContext *context;
} Search;

static bool matches(const Search *search, const char *name, const char *pattern) {
    SolContext *context = search->context;
    if (!pattern)
        return true;
    SolExprList args = SOL_EXPRS(context, sol_expr_string(context, name), sol_expr_string(context, pattern));
    return sol_expr_value(context, sol_expr_call(context, "ilike", args)).boolean;
}

static bool has_wanted_type(const Search *search, const char *type) {
    for (const char **wanted = search->types; wanted && *wanted; wanted++)
        if (sol_name_equal(*wanted, type))
            return true;
    return !search->types;
}

static SolValue find_columns(const Search *search, const Rows *tables, const char *table) {
    const SolType *schema = sol_table_schema(search->connection, tables->arena, table);
    Rows columns = new_list(tables, "table_columns", schema->field_count);
    for (size_t i = 0; i < schema->field_count; i++) {
        if (!matches(search, schema->fields[i].name, search->column))
            continue;
        columns.count++;
        set(&columns, "column_name", text(schema->fields[i].name));
        set(&columns, "ordinal_position", (SolValue){.i32 = (int32_t)i + 1});
        set(&columns, "xdbc_type_name", text(sol_type_name(tables->arena, schema->fields[i].type)));
        set(&columns, "xdbc_nullable", (SolValue){.i16 = 1});
        set(&columns, "xdbc_is_nullable", text("YES"));
    }
    return as_array(&columns);
}

static const char *type_of_table(soliton_connection *connection, const char *name) {
    sol_lock(&connection->turn);
    const SolObject *object = sol_objects_find(&connection->objects, name);
    bool is_view = object && object->kind == SOL_OBJECT_VIEW;
    sol_unlock(&connection->turn);
    return table_types[is_view];
}

static SolValue find_tables(const Search *search, const Rows *schemas) {
    sol_lock(&search->connection->turn);
    SolNameList names = sol_table_names(search->connection, search->context);
    sol_unlock(&search->connection->turn);
    Rows tables = new_list(schemas, "db_schema_tables", names.count);
    SOL_EACH (name, names) {
        const char *type = type_of_table(search->connection, *name);
        if (!matches(search, *name, search->table) || !has_wanted_type(search, type))
            continue;
        tables.count++;
        set(&tables, "table_name", text(sol_strdup(tables.arena, *name)));
        set(&tables, "table_type", text(type));
        if (search->depth == ADBC_OBJECT_DEPTH_TABLES)
            continue;
        set(&tables, "table_columns", find_columns(search, &tables, *name));
        set(&tables, "table_constraints", (SolValue){0});
    }
    return as_array(&tables);
}

static SolValue find_schemas(const Search *search, const Rows *catalogs) {
    Rows schemas = new_list(catalogs, "catalog_db_schemas", 1);
    if (matches(search, SOL_ADBC_SCHEMA, search->schema)) {
        schemas.count++;
        set(&schemas, "db_schema_name", text(SOL_ADBC_SCHEMA));
        if (search->depth != ADBC_OBJECT_DEPTH_DB_SCHEMAS)
            set(&schemas, "db_schema_tables", find_tables(search, &schemas));
    }
    return as_array(&schemas);
}

static void *list_objects(SolArena *arena, const void *argument) {
    const SolAdbcCall *call = argument;
    Search *search = call->more;
    search->connection = sol_adbc_connection(call->handle);
    sol_lock(&search->connection->turn);
    search->context = sol_context_create(sol_arena_memory(call->scratch), &search->connection->settings);
    sol_unlock(&search->connection->turn);

    Listing *listing = new_listing(arena, objects_schema, 1);
    if (matches(search, SOL_ADBC_CATALOG, search->catalog)) {
        listing->rows.count++;
        set(&listing->rows, "catalog_name", text(SOL_ADBC_CATALOG));
        if (search->depth != ADBC_OBJECT_DEPTH_CATALOGS)
            set(&listing->rows, "catalog_db_schemas", find_schemas(search, &listing->rows));
    }
    return listing;
}

static void give_objects(SolAdbcCall *call) { give_listing(call, list_objects); }

static AdbcStatusCode get_objects(AdbcHandle *connection, int depth, const char *catalog, const char *schema,
                                  const char *table, const char **types, const char *column,
                                  struct ArrowArrayStream *out, AdbcError *error) {
    Search search = {
        .depth = depth, .catalog = catalog, .schema = schema, .table = table, .column = column, .types = types};
    return sol_adbc_call(give_objects, (SolAdbcCall){.handle = connection, .out = out, .more = &search}, error);
}

static void give_table_schema(SolAdbcCall *call) {
    const Search *search = call->more;
    sol_require(search->table, "table_name");
    sol_require(call->out, "schema");
    sol_adbc_check_namespace(search->catalog, search->schema);
    sol_arrow_export_schema(sol_table_schema(sol_adbc_connection(call->handle), call->scratch, search->table),
                            call->out);
}

static AdbcStatusCode get_table_schema(AdbcHandle *connection, const char *catalog, const char *schema,
                                       const char *table, struct ArrowSchema *out, AdbcError *error) {
    Search search = {.catalog = catalog, .schema = schema, .table = table};
    return sol_adbc_call(give_table_schema, (SolAdbcCall){.handle = connection, .out = out, .more = &search}, error);
}

void sol_adbc_add_metadata_calls(AdbcDriver *driver) {
    driver->ConnectionGetInfo = get_info;
    driver->ConnectionGetObjects = get_objects;
    driver->ConnectionGetTableSchema = get_table_schema;
    driver->ConnectionGetTableTypes = get_table_types;
}
