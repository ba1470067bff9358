/* How a schema is laid out in the files that we write. */
#include "io/parquet/write/layout.h"

enum { MAX_DEPTH = 100, MAX_INT32_PRECISION = 9, NONE = -1 };

static size_t decimal_width(const SolType *type) {
    size_t width = 1;
    while (width < sizeof(SolInt128) && (SolInt128)1 << (8 * width - 1) < sol_powers_of_ten[type->precision])
        width++;
    return width;
}

static void choose_physical(SolLeafLayout *leaf) {
    static const SolPhysicalType by_layout[] = {
        [SOL_LAYOUT_I8] = SOL_PHYSICAL_INT32,
        [SOL_LAYOUT_I16] = SOL_PHYSICAL_INT32,
        [SOL_LAYOUT_I32] = SOL_PHYSICAL_INT32,
        [SOL_LAYOUT_I64] = SOL_PHYSICAL_INT64,
        [SOL_LAYOUT_I128] = SOL_PHYSICAL_FIXED_LEN_BYTE_ARRAY,
        [SOL_LAYOUT_F32] = SOL_PHYSICAL_FLOAT,
        [SOL_LAYOUT_F64] = SOL_PHYSICAL_DOUBLE,
        [SOL_LAYOUT_STRING] = SOL_PHYSICAL_BYTE_ARRAY,
    };
    static const size_t widths[SOL_PHYSICAL_COUNT] = {[SOL_PHYSICAL_BOOLEAN] = 1,
                                                      [SOL_PHYSICAL_INT32] = 4,
                                                      [SOL_PHYSICAL_INT64] = 8,
                                                      [SOL_PHYSICAL_FLOAT] = 4,
                                                      [SOL_PHYSICAL_DOUBLE] = 8};
    const SolType *type = leaf->type;
    leaf->physical = type->id == SOL_BOOLEAN ? SOL_PHYSICAL_BOOLEAN : by_layout[type->layout];
    if (type->id == SOL_DECIMAL && type->precision <= MAX_INT32_PRECISION)
        leaf->physical = SOL_PHYSICAL_INT32;
    leaf->stored_width = type->layout == SOL_LAYOUT_I128 ? decimal_width(type) : widths[leaf->physical];
}

static void put_time_annotation(SolThriftWriter *annotation, const SolType *type) {
    bool in_micros = type->id == SOL_TIMESTAMP || type->id == SOL_TIMESTAMP_NTZ || sol_is_stored_in_micros(type);
    sol_thrift_put_bool(annotation, 1, type->id == SOL_TIMESTAMP || type->id == SOL_TIMESTAMP_NANOS);
    sol_thrift_put_choice(annotation, 2, in_micros ? SOL_PARQUET_MICROS : SOL_PARQUET_NANOS);
}

/* Both the logical type and the converted type that older readers know. */
static void put_annotations(SolThriftWriter *element, const SolType *type) {
    static const struct {
        SolLogicalType logical;
        int converted;
    } annotations[SOL_TYPE_ID_COUNT] = {
        [SOL_TINYINT] = {SOL_LOGICAL_INTEGER, SOL_CONVERTED_INT_8},
        [SOL_SMALLINT] = {SOL_LOGICAL_INTEGER, SOL_CONVERTED_INT_16},
        [SOL_DECIMAL] = {SOL_LOGICAL_DECIMAL, SOL_CONVERTED_DECIMAL},
        [SOL_STRING] = {SOL_LOGICAL_STRING, SOL_CONVERTED_UTF8},
        [SOL_DATE] = {SOL_LOGICAL_DATE, SOL_CONVERTED_DATE},
        [SOL_TIMESTAMP] = {SOL_LOGICAL_TIMESTAMP, SOL_CONVERTED_TIMESTAMP_MICROS},
        [SOL_TIMESTAMP_NTZ] = {SOL_LOGICAL_TIMESTAMP, NONE},
        [SOL_TIMESTAMP_NANOS] = {SOL_LOGICAL_TIMESTAMP, NONE},
        [SOL_TIMESTAMP_NTZ_NANOS] = {SOL_LOGICAL_TIMESTAMP, NONE},
        [SOL_TIME] = {SOL_LOGICAL_TIME, NONE},
        [SOL_ARRAY] = {SOL_LOGICAL_LIST, SOL_CONVERTED_LIST},
        [SOL_MAP] = {SOL_LOGICAL_MAP, SOL_CONVERTED_MAP},
    };
    SolLogicalType logical = type->is_variant ? SOL_LOGICAL_VARIANT : annotations[type->id].logical;
    if (logical == SOL_LOGICAL_NONE)
        return;
    if (!type->is_variant && annotations[type->id].converted != NONE)
        sol_thrift_put_i32(element, 6, annotations[type->id].converted);
    if (logical == SOL_LOGICAL_DECIMAL) {
        sol_thrift_put_i32(element, 7, type->scale);
        sol_thrift_put_i32(element, 8, type->precision);
    }
    SolThriftWriter choices = sol_thrift_put_struct(element, 10);
    SolThriftWriter annotation = sol_thrift_put_struct(&choices, (int)logical);
    if (logical == SOL_LOGICAL_DECIMAL) {
        sol_thrift_put_i32(&annotation, 1, type->scale);
        sol_thrift_put_i32(&annotation, 2, type->precision);
    } else if (logical == SOL_LOGICAL_INTEGER) {
        sol_thrift_put_i8(&annotation, 1, (int8_t)(8 * type->width));
        sol_thrift_put_bool(&annotation, 2, true);
    } else if (logical == SOL_LOGICAL_TIME || logical == SOL_LOGICAL_TIMESTAMP) {
        put_time_annotation(&annotation, type);
    } else if (logical == SOL_LOGICAL_VARIANT) {
        sol_thrift_put_i8(&annotation, 1, 1);
    }
    sol_thrift_put_end(&annotation);
    sol_thrift_put_end(&choices);
}

/* `node` is NULL for the root and for the repeated group in a list or map. */
static void put_element(SolFileLayout *layout, const char *name, int repetition, size_t children,
                        const SolLeafLayout *node) {
    SolThriftWriter element = {.bytes = &layout->elements};
    if (!children)
        sol_thrift_put_i32(&element, 1, node->physical);
    if (!children && node->physical == SOL_PHYSICAL_FIXED_LEN_BYTE_ARRAY)
        sol_thrift_put_i32(&element, 2, (int64_t)node->stored_width);
    if (repetition != NONE)
        sol_thrift_put_i32(&element, 3, repetition);
    sol_thrift_put_text(&element, 4, name);
    if (children)
        sol_thrift_put_i32(&element, 5, (int64_t)children);
    if (node)
        put_annotations(&element, node->type);
    sol_thrift_put_end(&element);
    layout->element_count++;
}

void sol_check_storable(SolArena *arena, const SolType *type, const char *name) {
    bool is_interval = type->id >= SOL_INTERVAL_MONTHS && type->id <= SOL_INTERVAL_CALENDAR;
    if (type->id == SOL_VOID || is_interval || (type->id == SOL_STRUCT && !type->field_count))
        sol_raise("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "`%s` has the type %s, which cannot be written to Parquet.",
                  name, sol_type_name(arena, type));
    for (size_t i = 0; type->id == SOL_STRUCT && i < type->field_count; i++)
        if (sol_type_find_field(type, type->fields[i].name) != (long)i)
            sol_raise("COLUMN_ALREADY_EXISTS", "The column `%s` appears twice.", type->fields[i].name);
}

static void add_children(SolFileLayout *layout, const SolLeafLayout *parent);

static void add_node(SolFileLayout *layout, SolLeafLayout node, const char *name, bool is_required) {
    SolArena *arena = layout->elements.arena;
    const SolType *type = node.type;
    sol_check_storable(arena, type, node.path.count ? node.path.items[0] : name);
    if (node.path.count >= MAX_DEPTH)
        sol_raise(SOL_LIMIT_EXCEEDED, "`%s` is nested too deeply to be written.", node.path.items[0]);
    SOL_PUSH(arena, &node.path, name);
    node.max_definition += !is_required;
    int repetition = is_required ? SOL_REQUIRED : SOL_OPTIONAL;
    if (!sol_type_is_nested(type)) {
        choose_physical(&node);
        put_element(layout, name, repetition, 0, &node);
        SOL_PUSH(arena, &layout->leaves, node);
        return;
    }
    put_element(layout, name, repetition, type->id == SOL_STRUCT ? type->field_count : 1, &node);
    if (type->id != SOL_STRUCT) {
        const char *group = type->id == SOL_ARRAY ? "list" : "key_value";
        put_element(layout, group, SOL_REPEATED, type->field_count, NULL);
        SOL_PUSH(arena, &node.path, group);
        node.max_definition++;
        node.max_repetition++;
    }
    add_children(layout, &node);
}

static void add_children(SolFileLayout *layout, const SolLeafLayout *parent) {
    const SolType *type = parent->type;
    for (size_t i = 0; i < type->field_count; i++) {
        SolLeafLayout child = *parent;
        child.type = type->fields[i].type;
        /* With no room left, the child's pushes copy the lists. */
        child.path.capacity = child.path.count;
        child.fields.capacity = child.fields.count;
        SOL_PUSH(layout->elements.arena, &child.fields, i);
        if (type->id == SOL_MAP)
            add_node(layout, child, i ? "value" : "key", !i);
        else
            add_node(layout, child, type->id == SOL_ARRAY ? "element" : type->fields[i].name, type->is_variant);
    }
}

const SolFileLayout *sol_file_layout_create(SolArena *arena, const SolType *schema) {
    SolFileLayout *layout = SOL_NEW(arena, SolFileLayout);
    layout->schema = schema;
    layout->elements.arena = arena;
    sol_check_storable(arena, schema, "The row");
    put_element(layout, "schema", NONE, schema->field_count, NULL);
    add_children(layout, &(SolLeafLayout){.type = schema});
    return layout;
}
