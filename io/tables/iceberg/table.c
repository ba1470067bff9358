/* An Iceberg snapshot as a table of files, from its manifests. */
#include "io/tables/avro.h"
#include "io/tables/filesystem.h"
#include "io/tables/formats.h"
#include "io/tables/iceberg/deletes.h"
#include "io/tables/transform.h"

#include <math.h>

enum { STATUS_DELETED = 2, CONTENT_DATA = 0 };

/* A partition spec, without the fields that say nothing about a top-level column. */
typedef struct Spec {
    int64_t id;
    size_t stored_count;
    bool is_unpartitioned;
    SolPartitionSpec usable;
    SolIndexList positions; /* of the usable fields in the stored tuple */
} Spec;

typedef struct Reader {
    SolContext *context;
    SolIcebergMetadata metadata;
    SolFileTable *table;
    SOL_LIST(SolIcebergScope) scopes;
    SOL_LIST(Spec *) specs;
    SolIcebergDeletes *deletes;
    int64_t manifest_sequence, manifest_spec_id; /* the id is -1 if only the manifest's header has it */
} Reader;

/* A transform that we do not know says nothing, like `void`. */
static SolPartitionField parse_transform(const char *name, size_t field, const SolType *source) {
    static const char *const names[] = {"identity", "year", "month", "day", "hour", "bucket[", "truncate["};
    SolPartitionField parsed = {.field = field, .transform = SOL_TRANSFORM_IDENTITY};
    while (parsed.transform < SOL_TRANSFORM_VOID && !sol_starts_with(name, names[parsed.transform]))
        parsed.transform++;
    if (parsed.transform == SOL_TRANSFORM_BUCKET || parsed.transform == SOL_TRANSFORM_TRUNCATE) {
        name += strlen(names[parsed.transform]);
        int64_t parameter = sol_take_number(&name);
        parsed.parameter = parameter <= INT32_MAX ? (int32_t)parameter : 0;
    }
    parsed.type = sol_transform_type(&parsed, source);
    return parsed;
}

static Spec *parse_spec(Reader *reader, int64_t id) {
    SolArena *arena = reader->context->arena;
    const SolIcebergSchema *schema = &reader->metadata.schema;
    SolDocumentItems fields = sol_iceberg_spec_fields(&reader->metadata, id);
    Spec *spec = SOL_NEW(arena, Spec);
    *spec = (Spec){.id = id, .stored_count = fields.count, .is_unpartitioned = true};
    for (size_t i = 0; i < fields.count; i++) {
        const char *transform = sol_member_text(&fields.items[i], "transform");
        spec->is_unpartitioned &= !strcmp(transform, "void");
        long source = sol_iceberg_find_field(schema, sol_member_integer_or(&fields.items[i], "source-id", -1));
        if (source < 0)
            continue;
        SolPartitionField field = parse_transform(transform, (size_t)source, schema->type->fields[source].type);
        if (!field.type || (field.transform != SOL_TRANSFORM_IDENTITY && sol_iceberg_is_uuid(schema, field.field)))
            continue;
        SOL_PUSH(arena, &spec->usable, field);
        SOL_PUSH(arena, &spec->positions, i);
    }
    return spec;
}

static const Spec *manifest_spec(Reader *reader, const SolDocument *header) {
    const char *stored_id = sol_member_text_or(header, "partition-spec-id", "0");
    int64_t id = reader->manifest_spec_id >= 0 ? reader->manifest_spec_id : sol_take_number(&stored_id);
    SOL_EACH (spec, reader->specs) {
        if ((*spec)->id == id)
            return *spec;
    }
    SOL_PUSH(reader->context->arena, &reader->specs, parse_spec(reader, id));
    return reader->specs.items[reader->specs.count - 1];
}

/* Text that is equal for equal partitions, and is no file's path. */
static const char *partition_key(SolArena *arena, const Spec *spec, SolDocumentItems tuple, const SolValue *values) {
    if (spec->is_unpartitioned)
        return "";
    SolText key = {.arena = arena};
    sol_text_printf(&key, "\n%lld", (long long)spec->id);
    for (size_t i = 0, usable = 0; i < tuple.count; i++) {
        const SolDocument *stored = &tuple.items[i];
        bool is_usable = usable < spec->positions.count && spec->positions.items[usable] == i;
        sol_text_printf(&key, "/%d", stored->kind);
        /* A decimal's stored width changes with its precision. */
        if (is_usable && spec->usable.items[usable].type->id == SOL_DECIMAL)
            sol_json_put_bytes(&key, (const char *)&values[usable].i128, sizeof(SolInt128));
        else if (stored->kind == SOL_DOCUMENT_TEXT)
            sol_json_put_bytes(&key, stored->text, stored->count);
        else
            sol_text_printf(&key, ":%lld", (long long)stored->integer);
        usable += is_usable;
    }
    return sol_text_string(&key);
}

/* Finds a column's entry in a map of metrics. Entries mostly follow the schema, so the search starts at `guess`. */
static const SolDocument *find_metric(SolDocumentItems metrics, int32_t id, size_t guess) {
    if (guess < metrics.count && sol_member_integer(&metrics.items[guess], "key") == id)
        return sol_member(&metrics.items[guess], "value");
    return sol_member(sol_document_find(metrics, "key", id), "value");
}

static int64_t find_count(SolDocumentItems counts, int32_t id, size_t guess) {
    const SolDocument *count = find_metric(counts, id, guess);
    return count ? sol_document_expect(count, SOL_DOCUMENT_INTEGER)->integer : -1;
}

static bool parse_bound(SolArena *arena, const SolType *type, const SolDocument *bytes, SolValue *value) {
    if (!bytes || !sol_iceberg_value_from_bytes(arena, type, sol_document_expect(bytes, SOL_DOCUMENT_TEXT), value))
        return false;
    return !(type->id == SOL_FLOAT && isnan(value->f32)) && !(type->id == SOL_DOUBLE && isnan(value->f64));
}

static SolBounds *parse_bounds(Reader *reader, const SolDocument *stored, int64_t rows) {
    SolArena *arena = reader->context->arena;
    const SolIcebergSchema *schema = &reader->metadata.schema;
    SolDocumentItems lower = sol_member_items(stored, "lower_bounds");
    SolDocumentItems upper = sol_member_items(stored, "upper_bounds");
    SolDocumentItems null_counts = sol_member_items(stored, "null_value_counts");
    SolDocumentItems nan_counts = sol_member_items(stored, "nan_value_counts");
    SolBounds *all = SOL_NEW_ARRAY(arena, SolBounds, schema->type->field_count);
    for (size_t i = 0; i < schema->type->field_count; i++) {
        const SolType *type = schema->type->fields[i].type;
        int32_t id = schema->mappings[i].field_id;
        SolBounds *bounds = &all[i];
        if (sol_type_is_nested(type))
            continue;
        int64_t nulls = find_count(null_counts, id, i);
        bounds->no_nulls = nulls == 0;
        bounds->only_nulls = nulls > 0 && nulls == rows;
        /* BINARY also stands for geometry, whose bounds are corners. */
        if (type->id == SOL_BINARY || sol_iceberg_is_uuid(schema, i))
            continue;
        bounds->has_min = parse_bound(arena, type, find_metric(lower, id, i), &bounds->min);
        bounds->has_max = (!sol_type_is_floating(type) || find_count(nan_counts, id, i) == 0) &&
                          parse_bound(arena, type, find_metric(upper, id, i), &bounds->max);
        if (bounds->has_min && bounds->has_max && sol_value_compare(type, &bounds->min, &bounds->max) > 0)
            bounds->has_min = bounds->has_max = false;
    }
    return all;
}

/* The leading keys of the file's sort order that ascend as ours do. A key that the partition fixes is passed over. */
static SolIndexList ascending_fields(const Reader *reader, const SolDocument *stored, const SolDataFile *file) {
    SolDocumentItems orders = sol_member_items(reader->metadata.document, "sort-orders");
    const SolDocument *order = sol_document_find(orders, "order-id", sol_member_integer_or(stored, "sort_order_id", 0));
    SolDocumentItems keys = sol_member_items(order, "fields");
    SolIndexList fields = {0};
    SOL_EACH (key, keys) {
        long field = sol_iceberg_find_field(&reader->metadata.schema, sol_member_integer_or(key, "source-id", -1));
        if (field >= 0 && sol_data_file_constant(file, (size_t)field))
            continue;
        if (field < 0 || strcmp(sol_member_text(key, "transform"), "identity") != 0 ||
            strcmp(sol_member_text(key, "direction"), "asc") != 0 ||
            (strcmp(sol_member_text(key, "null-order"), "nulls-first") != 0 && !file->bounds[field].no_nulls))
            break;
        SOL_PUSH(reader->context->arena, &fields, (size_t)field);
    }
    return fields;
}

static void add_data_file(Reader *reader, const SolDocument *stored, const Spec *spec, const SolValue *values,
                          SolIcebergScope scope) {
    SolArena *arena = reader->context->arena;
    const char *uri = sol_member_text(stored, "file_path");
    scope.file = sol_strdup(arena, sol_iceberg_without_host(uri));
    int64_t rows = sol_member_integer(stored, "record_count");
    SolBounds *bounds = parse_bounds(reader, stored, rows);
    for (size_t i = 0; i < spec->usable.count; i++) {
        const SolPartitionField *field = &spec->usable.items[i];
        sol_transform_bound(field, reader->metadata.schema.type->fields[field->field].type, &values[i],
                            &bounds[field->field]);
    }
    SolDataFile file = {.path = sol_iceberg_resolve(arena, &reader->metadata, uri),
                        .rows = SOL_MAX(rows, -1),
                        .spec = &spec->usable,
                        .partition_values = values,
                        .bounds = bounds};
    file.ascending = ascending_fields(reader, stored, &file);
    SOL_PUSH(arena, &reader->table->files, file);
    SOL_PUSH(arena, &reader->scopes, scope);
}

static void read_entry(void *state, const SolDocument *header, const SolDocument *entry) {
    Reader *reader = state;
    SolArena *arena = reader->context->arena;
    if (sol_member_integer(entry, "status") == STATUS_DELETED)
        return;
    const SolDocument *stored = sol_member_required(entry, "data_file");
    const char *format = sol_member_text(stored, "file_format");
    if (!sol_name_equal(format, "parquet") && !sol_name_equal(format, "puffin"))
        sol_raise(SOL_UNSUPPORTED, "'%s' lists a file of format %s, and only Parquet is read.", entry->source, format);
    const Spec *spec = manifest_spec(reader, header);
    SolDocumentItems tuple = sol_member_items(stored, "partition");
    if (tuple.count != spec->stored_count)
        sol_raise_damaged(entry->source, "a partition tuple does not fit spec %lld", (long long)spec->id);
    SolValue *values = SOL_NEW_ARRAY(arena, SolValue, spec->usable.count);
    for (size_t i = 0; i < spec->usable.count; i++) {
        const SolPartitionField *field = &spec->usable.items[i];
        values[i] =
            sol_iceberg_value_from_avro(arena, field->type, sol_iceberg_is_uuid(&reader->metadata.schema, field->field),
                                        &tuple.items[spec->positions.items[i]]);
    }
    SolIcebergScope scope = {.partition = partition_key(arena, spec, tuple, values),
                             .sequence = sol_member_integer_or(entry, "sequence_number", reader->manifest_sequence)};
    if (sol_member_integer_or(stored, "content", CONTENT_DATA) == CONTENT_DATA)
        add_data_file(reader, stored, spec, values, scope);
    else
        sol_iceberg_deletes_add(reader->deletes, stored, scope);
}

static void read_avro(Reader *reader, const char *uri, SolAvroVisitor *visit) {
    sol_avro_read(reader->context, sol_iceberg_resolve(reader->context->arena, &reader->metadata, uri), visit, reader);
}

static void read_listed_manifest(void *state, const SolDocument *header SOL_UNUSED, const SolDocument *manifest) {
    Reader *reader = state;
    reader->manifest_sequence = sol_member_integer_or(manifest, "sequence_number", 0);
    reader->manifest_spec_id = sol_member_integer(manifest, "partition_spec_id");
    read_avro(reader, sol_member_text(manifest, "manifest_path"), read_entry);
}

static void read_manifests(Reader *reader) {
    const SolDocument *snapshot = reader->metadata.snapshot;
    if (!sol_member(snapshot, "manifests")) {
        read_avro(reader, sol_member_text(snapshot, "manifest-list"), read_listed_manifest);
        return;
    }
    SolDocumentItems manifests = sol_member_items(snapshot, "manifests");
    SOL_EACH (manifest, manifests)
        read_avro(reader, sol_document_expect(manifest, SOL_DOCUMENT_TEXT)->text, read_entry);
}

SolFileTable *sol_iceberg_open(SolContext *context, const char *path, SolAsOf as_of) {
    Reader reader = {context, sol_iceberg_metadata_read(context, path, as_of), .manifest_spec_id = -1};
    SolFileTable *table = sol_file_table_create(context, path, "iceberg", reader.metadata.schema.type);
    table->mappings = reader.metadata.schema.mappings;
    table->may_match = sol_buckets_may_match;
    reader.table = table;
    reader.deletes = sol_iceberg_deletes_create(context, &reader.metadata);
    if (reader.metadata.snapshot)
        read_manifests(&reader);
    sol_iceberg_deletes_attach(reader.deletes, table, reader.scopes.items);
    return table;
}
