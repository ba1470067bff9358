/* Parses SchemaElements, and resolves lists and maps by the compatibility rules of LogicalTypes.md. */
#include "io/parquet/schema.h"

enum { NOT_SET = -1 };

typedef struct Element {
    const char *name;
    int32_t id;
    int32_t repetition;
    int32_t child_count;
    int32_t converted;
    bool has_physical_type;
    SolParquetLeaf leaf;
} Element;

typedef struct Builder {
    SolArena *arena;
    SolThrift *thrift;
    const char *path;
    size_t elements_left;
    SolFooter *footer;
    SolParquetLeaves leaves;
} Builder;

typedef struct Levels {
    unsigned definition;
    unsigned repetition;
    unsigned depth;
} Levels;

static _Noreturn void refuse(const Builder *builder) {
    sol_raise(SOL_BAD_FOOTER, "Cannot read the footer of %s: its schema is damaged.", builder->path);
}

/* The members of DecimalType, TimeType, TimestampType and IntType are numbered 1 and 2 alike. */
static void parse_logical_parameter(SolThrift *thrift, SolThriftField field, SolParquetLeaf *leaf) {
    bool is_time = leaf->logical == SOL_LOGICAL_TIME || leaf->logical == SOL_LOGICAL_TIMESTAMP;
    if (leaf->logical == SOL_LOGICAL_DECIMAL && field.id == 1) {
        leaf->scale = sol_thrift_int32(thrift, field);
    } else if (leaf->logical == SOL_LOGICAL_DECIMAL && field.id == 2) {
        leaf->precision = sol_thrift_int32(thrift, field);
    } else if (leaf->logical == SOL_LOGICAL_INTEGER && field.id == 1) {
        leaf->integer_bits = (uint8_t)sol_thrift_integer(thrift, field);
    } else if (is_time && field.id == 2) {
        leaf->unit = sol_thrift_union_tag(thrift, field);
    } else {
        leaf->is_utc |= is_time && field.id == 1 && field.type == SOL_THRIFT_TRUE;
        leaf->is_unsigned |= leaf->logical == SOL_LOGICAL_INTEGER && field.id == 2 && field.type == SOL_THRIFT_FALSE;
        sol_thrift_skip(thrift, field);
    }
}

static void parse_logical_type(SolThrift *thrift, SolParquetLeaf *leaf) {
    SOL_THRIFT_FIELDS (thrift, member) {
        /* Under an annotation that is newer than this reader, values are read as they are stored. */
        bool is_known = member.id > 0 && member.id < SOL_LOGICAL_COUNT;
        leaf->logical = is_known ? member.id : SOL_LOGICAL_NONE;
        leaf->has_unknown_order = !is_known;
        SOL_THRIFT_FIELDS (sol_thrift_struct(thrift, member), field) {
            parse_logical_parameter(thrift, field, leaf);
        }
    }
}

static void apply_converted_type(SolParquetLeaf *leaf, SolConvertedType converted) {
    static const SolLogicalType equivalents[SOL_CONVERTED_COUNT] = {
        [SOL_CONVERTED_UTF8] = SOL_LOGICAL_STRING,
        [SOL_CONVERTED_MAP] = SOL_LOGICAL_MAP,
        [SOL_CONVERTED_MAP_KEY_VALUE] = SOL_LOGICAL_MAP,
        [SOL_CONVERTED_LIST] = SOL_LOGICAL_LIST,
        [SOL_CONVERTED_ENUM] = SOL_LOGICAL_ENUM,
        [SOL_CONVERTED_DECIMAL] = SOL_LOGICAL_DECIMAL,
        [SOL_CONVERTED_DATE] = SOL_LOGICAL_DATE,
        [SOL_CONVERTED_TIME_MILLIS] = SOL_LOGICAL_TIME,
        [SOL_CONVERTED_TIME_MICROS] = SOL_LOGICAL_TIME,
        [SOL_CONVERTED_TIMESTAMP_MILLIS] = SOL_LOGICAL_TIMESTAMP,
        [SOL_CONVERTED_TIMESTAMP_MICROS] = SOL_LOGICAL_TIMESTAMP,
        [SOL_CONVERTED_JSON] = SOL_LOGICAL_JSON,
        [SOL_CONVERTED_BSON] = SOL_LOGICAL_BSON,
        [SOL_CONVERTED_INTERVAL] = SOL_LOGICAL_INTERVAL,
    };
    leaf->logical = equivalents[converted];
    if (converted >= SOL_CONVERTED_UINT_8 && converted <= SOL_CONVERTED_INT_64) {
        leaf->logical = SOL_LOGICAL_INTEGER;
        leaf->integer_bits = (uint8_t)(8 << (converted - SOL_CONVERTED_UINT_8) % 4);
        leaf->is_unsigned = converted <= SOL_CONVERTED_UINT_64;
    } else if (leaf->logical == SOL_LOGICAL_TIME || leaf->logical == SOL_LOGICAL_TIMESTAMP) {
        bool is_millis = converted == SOL_CONVERTED_TIME_MILLIS || converted == SOL_CONVERTED_TIMESTAMP_MILLIS;
        leaf->unit = is_millis ? SOL_PARQUET_MILLIS : SOL_PARQUET_MICROS;
        leaf->is_utc = true;
    }
}

static Element parse_element(Builder *builder) {
    SolThrift *thrift = builder->thrift;
    Element element = {.name = "", .id = SOL_NO_FIELD_ID, .converted = NOT_SET};
    SolParquetLeaf *leaf = &element.leaf;
    SOL_THRIFT_FIELDS (thrift, field) {
        element.has_physical_type |= field.id == 1;
        switch (field.id) {
        case 1: leaf->physical = sol_thrift_int32(thrift, field); break;
        case 2: leaf->width = sol_thrift_int32(thrift, field); break;
        case 3: element.repetition = sol_thrift_int32(thrift, field); break;
        case 4: {
            SolBytes name = sol_thrift_binary(thrift, field);
            element.name = sol_strndup(builder->arena, (const char *)name.cursor, sol_bytes_left(&name));
            break;
        }
        case 5: element.child_count = sol_thrift_int32(thrift, field); break;
        case 6: element.converted = sol_thrift_int32(thrift, field); break;
        case 7: leaf->scale = sol_thrift_int32(thrift, field); break;
        case 8: leaf->precision = sol_thrift_int32(thrift, field); break;
        case 9: element.id = sol_thrift_int32(thrift, field); break;
        case 10: parse_logical_type(sol_thrift_struct(thrift, field), leaf); break;
        default: sol_thrift_skip(thrift, field);
        }
    }
    if (!leaf->logical && element.converted >= 0 && element.converted < SOL_CONVERTED_COUNT)
        apply_converted_type(leaf, element.converted);
    return element;
}

static Element next_element(Builder *builder) {
    if (!builder->elements_left--)
        refuse(builder);
    Element element = parse_element(builder);
    if (builder->thrift->failed || element.child_count < 0 || (size_t)element.child_count > builder->elements_left ||
        element.repetition < SOL_REQUIRED || element.repetition > SOL_REPEATED)
        refuse(builder);
    return element;
}

static void build_field(Builder *builder, SolParquetField *field, const Element *element, Levels levels);

static void build_leaf(Builder *builder, SolParquetField *field, const Element *element) {
    static const int32_t widths[SOL_PHYSICAL_COUNT] = {1, 4, 8, 12, 4, 8, 0};
    SolParquetLeaf *leaf = &field->leaf;
    *leaf = element->leaf;
    if ((unsigned)leaf->physical >= SOL_PHYSICAL_COUNT)
        refuse(builder);
    if (leaf->physical != SOL_PHYSICAL_FIXED_LEN_BYTE_ARRAY)
        leaf->width = widths[leaf->physical];
    field->column = (uint32_t)builder->leaves.count;
    SOL_PUSH(builder->arena, &builder->leaves, leaf);
}

static SolParquetField *add_children(Builder *builder, SolParquetField *field, SolTypeId nesting, size_t count) {
    SolParquetField *children = SOL_NEW_ARRAY(builder->arena, SolParquetField, count);
    field->nesting = nesting;
    field->children = children;
    field->child_count = (uint32_t)count;
    return children;
}

static void build_members(Builder *builder, SolParquetField *field, SolTypeId nesting, size_t count, Levels levels) {
    SolParquetField *children = add_children(builder, field, nesting, count);
    for (size_t i = 0; i < count; i++) {
        Element member = next_element(builder);
        build_field(builder, &children[i], &member, levels);
    }
}

static Levels inside_list(Levels levels) {
    return (Levels){levels.definition + 1, levels.repetition + 1, levels.depth + 1};
}

/* A list whose element is the repeated node itself. */
static void build_two_level_list(Builder *builder, SolParquetField *field, Element repeated, Levels levels) {
    repeated.repetition = SOL_REQUIRED;
    build_field(builder, add_children(builder, field, SOL_ARRAY, 1), &repeated, inside_list(levels));
}

static bool names_tuple_of(const char *name, const char *list_name) {
    size_t length = strlen(list_name);
    return !strncmp(name, list_name, length) && !strcmp(name + length, "_tuple");
}

static bool is_followed_by_repeated(const Builder *builder) {
    SolThrift ahead = *builder->thrift;
    Builder probe = *builder;
    probe.thrift = &ahead;
    return next_element(&probe).repetition == SOL_REPEATED;
}

/* The single child of a LIST or MAP group. If it is not repeated, the annotation is void. */
static void build_collection(Builder *builder, SolParquetField *field, const Element *group, Levels levels) {
    Element child = next_element(builder);
    bool is_map = group->leaf.logical == SOL_LOGICAL_MAP;
    if (child.repetition != SOL_REPEATED)
        build_field(builder, add_children(builder, field, SOL_STRUCT, 1), &child, levels);
    else if (is_map && child.child_count == 2)
        build_members(builder, field, SOL_MAP, 2, inside_list(levels));
    else if (child.child_count != 1 || !strcmp(child.name, "array") || names_tuple_of(child.name, group->name) ||
             is_followed_by_repeated(builder))
        build_two_level_list(builder, field, child, levels);
    else
        build_members(builder, field, SOL_ARRAY, 1, inside_list(levels));
}

static void build_field(Builder *builder, SolParquetField *field, const Element *element, Levels levels) {
    if (++levels.depth > SOL_PARQUET_MAX_DEPTH)
        sol_raise(SOL_LIMIT_EXCEEDED, "The schema of %s is nested more than %d levels deep.", builder->path,
                  SOL_PARQUET_MAX_DEPTH);
    levels.definition += element->repetition == SOL_OPTIONAL;
    *field = (SolParquetField){.name = element->name,
                               .id = element->id,
                               .definition_level = (uint8_t)levels.definition,
                               .repetition_level = (uint8_t)levels.repetition};
    builder->footer->has_field_ids |= element->id != SOL_NO_FIELD_ID;

    SolLogicalType logical = element->leaf.logical;
    if (element->repetition == SOL_REPEATED)
        build_two_level_list(builder, field, *element, levels);
    else if (!element->child_count && element->has_physical_type)
        build_leaf(builder, field, element);
    else if (element->child_count == 1 && (logical == SOL_LOGICAL_LIST || logical == SOL_LOGICAL_MAP))
        build_collection(builder, field, element, levels);
    else
        build_members(builder, field, SOL_STRUCT, (size_t)element->child_count, levels);
    if (logical == SOL_LOGICAL_VARIANT && field->nesting == SOL_STRUCT)
        field->leaf.logical = logical;
}

SolParquetLeaves sol_schema_parse(SolArena *arena, SolThrift *thrift, SolThriftField list, const char *path,
                                  SolFooter *footer) {
    Builder builder = {.arena = arena, .thrift = thrift, .path = path, .footer = footer};
    SolThriftField element;
    builder.elements_left = sol_thrift_list(thrift, list, &element);
    if (builder.elements_left > SOL_PARQUET_MAX_SCHEMA_NODES)
        sol_raise(SOL_LIMIT_EXCEEDED, "The schema of %s has %zu nodes; the limit is %d.", path, builder.elements_left,
                  SOL_PARQUET_MAX_SCHEMA_NODES);
    sol_thrift_struct(thrift, element);
    Element root = next_element(&builder);
    footer->root.name = root.name;
    build_members(&builder, &footer->root, SOL_STRUCT, (size_t)root.child_count, (Levels){0});
    if (builder.elements_left)
        refuse(&builder);
    return builder.leaves;
}
