/* Dremel assembly, a level of the type at a time. A field has a slot for each entry that starts an element of the
 * list around it, or a row. Any leaf below the field says which entries those are, and which of them are NULL. */
#include "io/parquet/nested.h"

#include "io/parquet/leaf.h"
#include "kernels/functions/variant/unshred.h"

enum { BATCH_BYTES = 1 << 20 };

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
    uint64_t batch_rows;
};

typedef struct Assembled {
    SolVector vector;
    size_t count;
    SolLevels levels; /* of a leaf below the field */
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

    double bytes = 1;
    for (size_t i = 0; i < reader->readers_in_use; i++) {
        const SolChunk *leaf = &reader->readers.items[i]->chunk;
        const SolParquetChunk *stored = leaf->pages.chunk;
        bytes += (double)SOL_MAX(stored->uncompressed_size, 0) +
                 (double)SOL_MAX(stored->values, 0) * leaf->binding->type->width;
    }
    reader->batch_rows = (uint64_t)SOL_MIN(1 + BATCH_BYTES * (double)group->rows / bytes, SOL_BATCH_ROWS);
}

uint64_t sol_nested_reader_batch_rows(const SolNestedReader *reader) { return reader->batch_rows; }

/* A byte for each of the `count` slots, or NULL if none is NULL. */
static uint8_t *slot_validity(SolArena *arena, SolLevels levels, SolDepth slots, size_t count, uint8_t defined) {
    const SolLevelKernels *kernels = sol_level_kernels();
    if (defined == slots.definition || kernels->count(levels, (SolDepth){defined, slots.repetition}) == count)
        return NULL;
    uint8_t *valid = SOL_DECODE_BUFFER(arena, uint8_t, count);
    kernels->validity(valid, levels, slots, defined);
    return valid;
}

static Assembled assemble(SolNestedReader *reader, SolArena *arena, const Node *node, size_t rows, SolDepth slots);

/* Fills `fields`, whose slots are the entries at `inner`. Returns the levels of a leaf below the node. */
static SolLevels assemble_children(SolNestedReader *reader, SolArena *arena, const Node *node, size_t rows,
                                   SolDepth inner, SolVector *fields) {
    const SolType *type = node->binding->type;
    Assembled first = {0};
    if (node->reader) {
        first.levels = sol_leaf_reader_read(node->reader, arena, rows).levels;
        first.count = sol_level_kernels()->count(first.levels, inner);
    }
    for (size_t i = 0; i < type->field_count; i++) {
        if (!node->children[i].binding->field)
            continue;
        Assembled child = assemble(reader, arena, &node->children[i], rows, inner);
        if (!first.levels.count)
            first = child;
        if (child.count != first.count)
            sol_pages_fail(&reader->readers.items[0]->chunk.pages, "the levels of its fields disagree");
        fields[i] = child.vector;
    }
    for (size_t i = 0; i < type->field_count; i++) {
        const SolBinding *child = node->children[i].binding;
        if (!child->field) {
            SolVector constant = sol_vector_constant(arena, child->type, &child->constant);
            fields[i] = sol_vector_flatten(arena, &constant, first.count);
        }
    }
    return first.levels;
}

static Assembled assemble(SolNestedReader *reader, SolArena *arena, const Node *node, size_t rows, SolDepth slots) {
    const SolType *type = node->binding->type;
    uint8_t defined = node->binding->field->definition_level;
    bool is_list = type->id == SOL_ARRAY || type->id == SOL_MAP;
    SolDepth inner = is_list ? (SolDepth){defined + 1, slots.repetition + 1} : slots;
    SolVector *fields = SOL_NEW_ARRAY(arena, SolVector, type->field_count);
    SolLeafRows below = sol_type_is_nested(type)
                            ? (SolLeafRows){.levels = assemble_children(reader, arena, node, rows, inner, fields)}
                            : sol_leaf_reader_read(node->reader, arena, rows);
    size_t count = sol_level_kernels()->count(below.levels, slots);

    SolVector vector = {.type = type, .valid = slot_validity(arena, below.levels, slots, count, defined)};
    if (!sol_type_is_nested(type) && !vector.valid)
        return (Assembled){below.values, count, below.levels};
    void *data = vector.data = SOL_DECODE_BUFFER(arena, uint8_t, count * type->width);
    if (is_list) {
        sol_level_kernels()->lists(data, fields, below.levels, slots, inner);
    } else if (type->id == SOL_STRUCT) {
        for (uint32_t slot = 0; slot < count; slot++)
            ((SolNested *)data)[slot] = (SolNested){fields, slot, 1};
    } else {
        sol_slot_kernels()->spread(data, below.values.data, vector.valid, count, type->width);
    }
    if (node->binding->is_shredded)
        vector = sol_variant_unshred(arena, &vector, count);
    return (Assembled){vector, count, below.levels};
}

SolVector sol_nested_reader_read(SolNestedReader *reader, SolArena *scratch, uint64_t row, size_t rows) {
    for (size_t i = 0; i < reader->readers_in_use; i++)
        sol_leaf_reader_skip(reader->readers.items[i], scratch, row - reader->next_row);
    reader->next_row = row + rows;
    return assemble(reader, scratch, &reader->root, rows, (SolDepth){0}).vector;
}
