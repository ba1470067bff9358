/* Dremel assembly, a level of the type at a time. A field has a slot for each entry that starts an element of the
 * list around it, or a row. Any leaf below the field says which entries those are, and which of them are NULL. */
#include "io/parquet/nested.h"

#include "io/parquet/leaf.h"

typedef struct Node {
    const SolBinding *binding;
    struct Node *children;
    SolLeafReader *reader; /* of a leaf, or of a field that has no other leaf to tell its shape */
} Node;

struct SolNestedReader {
    SolMemory *memory;
    SolArena *tree_arena;
    SolArena *arena; /* for the readers, which outlive trees */
    SOL_LIST(SolLeafReader *) readers;
    size_t readers_in_use;
    Node root;
    uint64_t next_row;
};

/* Entries that give a field a slot have at least this definition level, and at most this repetition level. */
typedef struct Slots {
    uint8_t definition;
    uint8_t repetition;
    size_t count;
} Slots;

typedef struct Assembled {
    SolVector vector;
    SolLeafRows levels;
} Assembled;

SolNestedReader *sol_nested_reader_create(SolMemory *memory) {
    SolArena *arena = sol_arena_create(memory);
    SolNestedReader *reader = SOL_NEW(arena, SolNestedReader);
    reader->memory = memory;
    reader->arena = arena;
    reader->tree_arena = sol_arena_create(memory);
    return reader;
}

static const SolParquetField *first_leaf(const SolParquetField *field) {
    const SolParquetField *leaf = field->nesting == SOL_VOID ? field : NULL;
    for (size_t i = 0; !leaf && i < field->child_count; i++)
        leaf = first_leaf(&field->children[i]);
    return leaf;
}

static SolLeafReader *open_leaf(SolNestedReader *reader, const SolParquetInput *input, const SolRowGroup *group,
                                const SolBinding *binding) {
    if (reader->readers_in_use == reader->readers.count)
        SOL_PUSH(reader->arena, &reader->readers, sol_alloc_zero(reader->memory, sizeof(SolLeafReader)));
    SolLeafReader *leaf = reader->readers.items[reader->readers_in_use++];
    sol_leaf_reader_open(leaf, input, group, binding);
    return leaf;
}

static Node open_node(SolNestedReader *reader, const SolParquetInput *input, const SolRowGroup *group,
                      const SolBinding *binding) {
    Node node = {.binding = binding};
    if (sol_binding_is_leaf(binding)) {
        node.reader = open_leaf(reader, input, group, binding);
    } else if (binding->field) {
        size_t readers_before = reader->readers_in_use;
        node.children = SOL_NEW_ARRAY(reader->tree_arena, Node, binding->type->field_count);
        for (size_t i = 0; i < binding->type->field_count; i++)
            node.children[i] = open_node(reader, input, group, &binding->children[i]);
        if (reader->readers_in_use == readers_before) {
            SolBinding *levels_only = SOL_NEW(reader->tree_arena, SolBinding);
            *levels_only =
                (SolBinding){.type = sol_type(SOL_VOID), .name = binding->name, .field = first_leaf(binding->field)};
            node.reader = open_leaf(reader, input, group, levels_only);
        }
    }
    return node;
}

void sol_nested_reader_open(SolNestedReader *reader, const SolParquetInput *input, const SolRowGroup *group,
                            const SolBinding *binding) {
    sol_arena_reset(reader->tree_arena);
    reader->readers_in_use = 0;
    reader->next_row = 0;
    reader->root = open_node(reader, input, group, binding);
}

static size_t count_slots(const SolLeafRows *levels, Slots slots) {
    uint32_t count = 0;
    for (size_t i = 0; i < levels->entries; i++)
        count += (levels->definitions[i] >= slots.definition) & (levels->repetitions[i] <= slots.repetition);
    return count;
}

/* A byte for each slot, or NULL if none is NULL. */
static uint8_t *slot_validity(SolArena *arena, const SolLeafRows *levels, Slots slots, uint8_t defined) {
    if (defined == slots.definition || count_slots(levels, (Slots){defined, slots.repetition, 0}) == slots.count)
        return NULL;
    uint8_t *restrict valid = SOL_DECODE_BUFFER(arena, uint8_t, slots.count);
    const uint8_t *definitions = levels->definitions;
    const uint8_t *repetitions = levels->repetitions;
    if (slots.count == levels->entries) {
        for (size_t i = 0; i < slots.count; i++)
            valid[i] = definitions[i] >= defined;
        return valid;
    }
    for (size_t i = 0, slot = 0; slot < slots.count; i++) {
        valid[slot] = definitions[i] >= defined;
        slot += (definitions[i] >= slots.definition) & (repetitions[i] <= slots.repetition);
    }
    return valid;
}

static void point_at_elements(SolNested *lists, const SolVector *fields, const SolLeafRows *levels, Slots slots,
                              Slots elements) {
    const uint8_t *definitions = levels->definitions;
    const uint8_t *repetitions = levels->repetitions;
    uint32_t offset = 0;
    for (size_t i = 0, slot = 0; slot < slots.count; i++) {
        lists[slot].offset = offset;
        slot += (definitions[i] >= slots.definition) & (repetitions[i] <= slots.repetition);
        offset += (definitions[i] >= elements.definition) & (repetitions[i] <= elements.repetition);
    }
    lists[slots.count].offset = (uint32_t)elements.count;
    for (size_t slot = 0; slot < slots.count; slot++) {
        lists[slot].fields = fields;
        lists[slot].length = lists[slot + 1].offset - lists[slot].offset;
    }
}

static _Noreturn void refuse_shape(const SolNestedReader *reader) {
    sol_pages_fail(&reader->readers.items[0]->chunk.pages, "the levels of its fields disagree");
}

static Assembled assemble(SolNestedReader *reader, SolArena *arena, const Node *node, size_t rows, Slots slots,
                          size_t *slot_count);

/* Returns the levels of a leaf below the node, and sets `inner->count`. */
static SolLeafRows assemble_children(SolNestedReader *reader, SolArena *arena, const Node *node, size_t rows,
                                     Slots *inner, SolVector *fields) {
    const SolType *type = node->binding->type;
    SolLeafRows levels = {0};
    if (node->reader) {
        levels = sol_leaf_reader_read(node->reader, arena, rows);
        inner->count = count_slots(&levels, *inner);
    }
    for (size_t i = 0; i < type->field_count; i++) {
        if (!node->children[i].binding->field)
            continue;
        size_t count;
        Assembled child = assemble(reader, arena, &node->children[i], rows, *inner, &count);
        if (levels.entries && count != inner->count)
            refuse_shape(reader);
        if (!levels.entries)
            levels = child.levels;
        inner->count = count;
        fields[i] = child.vector;
    }
    for (size_t i = 0; i < type->field_count; i++) {
        const SolBinding *child = node->children[i].binding;
        if (!child->field) {
            SolVector constant = sol_vector_constant(arena, child->type, &child->constant);
            fields[i] = sol_vector_flatten(arena, &constant, inner->count);
        }
    }
    return levels;
}

static Assembled assemble(SolNestedReader *reader, SolArena *arena, const Node *node, size_t rows, Slots slots,
                          size_t *slot_count) {
    const SolType *type = node->binding->type;
    uint8_t defined = node->binding->field->definition_level;
    bool is_list = type->id == SOL_ARRAY || type->id == SOL_MAP;
    Slots inner = is_list ? (Slots){defined + 1, slots.repetition + 1, 0} : slots;
    SolVector *fields = SOL_NEW_ARRAY(arena, SolVector, type->field_count);
    SolLeafRows levels = sol_type_is_nested(type) ? assemble_children(reader, arena, node, rows, &inner, fields)
                                                  : sol_leaf_reader_read(node->reader, arena, rows);
    *slot_count = slots.count = count_slots(&levels, slots);

    SolVector vector = {.type = type, .valid = slot_validity(arena, &levels, slots, defined)};
    if (!sol_type_is_nested(type) && !vector.valid)
        return (Assembled){levels.values, levels};
    vector.data = SOL_DECODE_BUFFER(arena, uint8_t, slots.count * type->width);
    if (is_list) {
        point_at_elements(vector.data, fields, &levels, slots, inner);
    } else if (type->id == SOL_STRUCT) {
        for (uint32_t slot = 0; slot < slots.count; slot++)
            SOL_SLOTS(SolNested, &vector)[slot] = (SolNested){fields, slot, 1};
    } else {
        sol_slot_kernels()->spread(vector.data, levels.values.data, vector.valid, slots.count, type->width);
    }
    return (Assembled){vector, levels};
}

SolVector sol_nested_reader_read(SolNestedReader *reader, SolArena *scratch, uint64_t row, size_t rows) {
    for (size_t i = 0; i < reader->readers_in_use; i++)
        sol_leaf_reader_skip(reader->readers.items[i], scratch, row - reader->next_row);
    reader->next_row = row + rows;
    size_t slot_count;
    return assemble(reader, scratch, &reader->root, rows, (Slots){0}, &slot_count).vector;
}
