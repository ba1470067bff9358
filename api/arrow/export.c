/* Building Arrow record batches from vectors. */
#include "api/arrow/export.h"

#include "api/arrow/owner.h"

enum { GROWTH = 4, BUFFER_COUNT = 3 };

/* Flags and validity are a byte a row until the end, when they are packed in place. */
typedef struct Column {
    SolArrowLayout layout;
    size_t rows, capacity;
    uint8_t *valid; /* NULL until a vector has NULLs */
    void *values;   /* or offsets */
    char *bytes;
    size_t byte_capacity;
    size_t child_count;
    struct Column *children;
    struct ArrowArray array;
    const void *buffers[BUFFER_COUNT];
} Column;

struct SolArrowBuilder {
    SolArrowOwner *owner;
    SolMemory *memory;
    Column root;
};

static bool has_offsets(const Column *column) {
    SolArrowKind kind = column->layout.kind;
    return kind == SOL_ARROW_BYTES || kind == SOL_ARROW_LIST || kind == SOL_ARROW_MAP;
}

/* Leaves room for the last offset. */
static void set_capacity(SolMemory *memory, Column *column, size_t capacity) {
    if (column->layout.width)
        column->values = sol_realloc(memory, column->values, (capacity + 1) * column->layout.width);
    if (column->valid)
        column->valid = sol_realloc(memory, column->valid, capacity);
    column->capacity = capacity;
}

static void init_column(SolArena *arena, Column *column, const SolType *type, size_t capacity) {
    sol_check_stack();
    column->layout = sol_arrow_export_layout(arena, type);
    set_capacity(sol_arena_memory(arena), column, capacity);
    if (has_offsets(column))
        *(int32_t *)column->values = 0;

    column->child_count = type->id == SOL_MAP ? 1 : type->field_count;
    column->children = SOL_NEW_ARRAY(arena, Column, column->child_count);
    column->array.children = SOL_NEW_ARRAY(arena, struct ArrowArray *, column->child_count);
    for (size_t i = 0; i < column->child_count; i++) {
        const SolType *child = type->id == SOL_MAP ? sol_type_struct(arena, type->fields, 2) : type->fields[i].type;
        init_column(arena, &column->children[i], child, capacity);
    }
}

SolArrowBuilder *sol_arrow_builder_create(SolArena *arena, const SolType *schema, size_t expected_rows) {
    SolArrowBuilder *builder = SOL_NEW(arena, SolArrowBuilder);
    builder->owner = sol_arrow_owner_create(arena);
    builder->memory = sol_arena_memory(arena);
    init_column(arena, &builder->root, schema, expected_rows);
    return builder;
}

typedef struct Appending {
    SolMemory *memory;
    SolArena *scratch;
} Appending;

static void append_column(const Appending *appending, Column *column, const SolVector *vector, size_t rows);

static int32_t checked_offset(size_t offset) {
    if (offset > INT32_MAX)
        sol_raise(SOL_LIMIT_EXCEEDED, "A batch of the result holds over 2 GB in one column. Lower batch_rows.");
    return (int32_t)offset;
}

static void append_strings(SolMemory *memory, Column *column, const SolVector *vector, size_t rows) {
    const SolString *strings = vector->data;
    const uint8_t *valid = vector->valid;
    int32_t *offsets = (int32_t *)column->values + column->rows;
    size_t at = (size_t)offsets[0];
    size_t end = at;
    for (size_t i = 0; i < rows; i++)
        end += !valid || valid[i] ? strings[i].length : 0;
    checked_offset(end);
    if (end + SOL_STRING_INLINE > column->byte_capacity) {
        /* The rows to come are taken to be as long as those so far. */
        size_t projected = end / (column->rows + rows) * column->capacity + column->capacity;
        column->byte_capacity = SOL_MAX(end + end / 4, SOL_MIN(projected, 16 * SOL_MIB)) + SOL_STRING_INLINE;
        column->bytes = sol_realloc(memory, column->bytes, column->byte_capacity);
    }
    char *bytes = column->bytes;
    for (size_t i = 0; i < rows; i++) {
        size_t length = !valid || valid[i] ? strings[i].length : 0;
        if (length <= SOL_STRING_INLINE)
            memcpy(bytes + at, (const char *)&strings[i] + sizeof strings->length, SOL_STRING_INLINE);
        else
            memcpy(bytes + at, strings[i].pointer, length);
        at += length;
        offsets[i + 1] = (int32_t)at;
    }
}

/* Appends a run of elements to the column that holds them, or with no `fields` NULLs. */
static void append_fields(const Appending *appending, Column *columns, const SolType *type, const SolNested *run) {
    for (size_t i = 0; run->length && i < type->field_count; i++) {
        SolVector field = run->fields ? sol_vector_slice(&run->fields[i], run->offset)
                                      : sol_vector_new_nulls(appending->scratch, type->fields[i].type, run->length);
        append_column(appending, &columns[i], &field, run->length);
    }
}

static void append_nested(const Appending *appending, Column *column, const SolVector *vector, size_t rows) {
    const SolType *type = vector->type;
    Column *holders = type->id == SOL_MAP ? column->children->children : column->children;
    int32_t *offsets = type->id == SOL_STRUCT ? NULL : (int32_t *)column->values + column->rows;
    SolNested run = {0};
    for (size_t i = 0; i < rows; i++) {
        SolNested next = sol_vector_is_valid(vector, i) ? SOL_SLOTS(SolNested, vector)[i] : (SolNested){0};
        if (offsets)
            offsets[i + 1] = checked_offset((size_t)offsets[i] + next.length);
        else
            next.length = 1;
        if (next.fields == run.fields && (!next.fields || next.offset == run.offset + run.length)) {
            run.length += next.length;
        } else if (next.length) {
            append_fields(appending, holders, type, &run);
            run = next;
        }
    }
    append_fields(appending, holders, type, &run);
    if (type->id == SOL_MAP)
        column->children->rows = holders->rows;
}

static void append_intervals(SolCalendarInterval *target, const SolVector *vector, size_t rows) {
    for (size_t i = 0; i < rows; i++) {
        target[i] = SOL_SLOTS(SolCalendarInterval, vector)[i];
        if (__builtin_mul_overflow(target[i].micros, 1000, &target[i].micros) && sol_vector_is_valid(vector, i))
            sol_raise(SOL_LIMIT_EXCEEDED, "An interval is too long for Arrow, which counts in nanoseconds.");
    }
}

static void append_fixed(Column *column, const SolVector *vector, size_t rows) {
    const SolArrowLayout *layout = &column->layout;
    void *restrict target = (char *)column->values + column->rows * layout->width;
    const int64_t *restrict integers = vector->data;
    if (layout->kind == SOL_ARROW_MONTHS_DAYS_NANOS) {
        append_intervals(target, vector, rows);
    } else if (layout->scaling && layout->width == sizeof(int32_t)) {
        for (size_t i = 0; i < rows; i++)
            ((int32_t *)target)[i] = (int32_t)(integers[i] / layout->scaling);
    } else if (layout->scaling) {
        for (size_t i = 0; i < rows; i++)
            ((int64_t *)target)[i] = integers[i] / layout->scaling;
    } else if (layout->width > vector->type->width || vector->form == SOL_NARROW) {
        for (size_t i = 0; i < rows; i++)
            ((SolInt128 *)target)[i] = integers[i];
    } else {
        sol_copy_bytes(target, vector->data, rows * layout->width);
    }
}

static void append_validity(SolMemory *memory, Column *column, const uint8_t *valid, size_t rows) {
    if (valid && !column->valid)
        column->valid = memset(sol_alloc(memory, column->capacity), 1, column->rows);
    if (valid)
        memcpy(column->valid + column->rows, valid, rows);
    else if (column->valid)
        memset(column->valid + column->rows, 1, rows);
}

static void append_column(const Appending *appending, Column *column, const SolVector *vector, size_t rows) {
    if (column->rows + rows > column->capacity)
        set_capacity(appending->memory, column, SOL_MAX(column->rows + rows, column->capacity * GROWTH));
    if (column->layout.kind != SOL_ARROW_NULL) {
        SolVector flat = vector->form == SOL_NARROW ? *vector : sol_vector_flatten(appending->scratch, vector, rows);
        append_validity(appending->memory, column, flat.valid, rows);
        if (column->layout.kind == SOL_ARROW_BYTES)
            append_strings(appending->memory, column, &flat, rows);
        else if (sol_type_is_nested(flat.type))
            append_nested(appending, column, &flat, rows);
        else
            append_fixed(column, &flat, rows);
    }
    column->rows += rows;
}

void sol_arrow_builder_append(SolArrowBuilder *builder, SolArena *scratch, const SolBatch *batch) {
    Appending appending = {builder->memory, scratch};
    for (size_t i = 0; i < batch->column_count; i++)
        append_column(&appending, &builder->root.children[i], &batch->columns[i], batch->rows);
    builder->root.rows += batch->rows;
}

/* Turns a byte a row into a bit a row, and returns the number of bits set. */
static size_t pack_bits(uint8_t *bytes, size_t count) {
    size_t set = 0;
    for (size_t first = 0; first < count; first += 8) {
        uint64_t word = sol_load64(bytes + first) & 0x0101010101010101U;
        if (count - first < 8)
            word &= ((uint64_t)1 << (8 * (count - first))) - 1;
        set += (word * 0x0101010101010101U) >> 56;
        bytes[first / 8] = (uint8_t)((word * 0x0102040810204080U) >> 56);
    }
    return set;
}

static void finish_column(SolArrowOwner *owner, Column *column) {
    SolArrowKind kind = column->layout.kind;
    struct ArrowArray *array = &column->array;
    array->length = (int64_t)column->rows;
    array->null_count = kind == SOL_ARROW_NULL ? array->length
                        : column->valid        ? array->length - (int64_t)pack_bits(column->valid, column->rows)
                                               : 0;
    if (kind == SOL_ARROW_BITS)
        pack_bits(column->values, column->rows);
    column->buffers[0] = array->null_count ? column->valid : NULL;
    column->buffers[1] = column->values;
    column->buffers[2] = column->bytes ? column->bytes : column->values;
    array->buffers = column->buffers;
    array->n_buffers = kind == SOL_ARROW_NULL ? 0 : kind == SOL_ARROW_STRUCT ? 1 : kind == SOL_ARROW_BYTES ? 3 : 2;
    array->n_children = (int64_t)column->child_count;
    for (size_t i = 0; i < column->child_count; i++) {
        finish_column(owner, &column->children[i]);
        array->children[i] = &column->children[i].array;
    }
    sol_arrow_own_array(owner, array);
}

void sol_arrow_builder_export(SolArrowBuilder *builder, struct ArrowArray *array) {
    finish_column(builder->owner, &builder->root);
    *array = builder->root.array;
}
