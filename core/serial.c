/* A batch is its row count and then its vectors. A vector is a flag for validity, that validity, its slots, and what
 * they point to: the bytes of long strings, or a vector for each field. Every piece is padded to 8 bytes.
 * Integers leave out the high bytes that all of them share. */
#include "core/serial.h"

static void put_padding(SolText *bytes) {
    static const char zeros[8];
    sol_text_append(bytes, zeros, -bytes->length & 7);
}

static void put(SolText *bytes, const void *piece, size_t size) {
    sol_text_append(bytes, piece, size);
    put_padding(bytes);
}

static void put_number(SolText *bytes, uint64_t number) { put(bytes, &number, sizeof number); }

/* The slots were just written. Addresses mean nothing to the reader, and would compress badly. */
static void clear_addresses(SolText *bytes, const SolType *type, size_t rows) {
    void *slots = bytes->data + bytes->length - rows * type->width;
    for (size_t row = 0; row < rows; row++) {
        if (sol_type_is_nested(type))
            ((SolNested *)slots)[row].fields = NULL;
        else if (((SolString *)slots)[row].length > SOL_STRING_INLINE)
            ((SolString *)slots)[row].pointer = NULL;
    }
}

static bool is_packed(const SolType *type) { return type->layout == SOL_LAYOUT_I32 || type->layout == SOL_LAYOUT_I64; }

/* Runs `STATEMENT(Slot, Low)` with the unsigned types of `width` bytes and of `low_width`, which is less. */
#define FOR_WIDTHS(width, low_width, STATEMENT)                                                                        \
    switch ((width)*10 + (low_width)) {                                                                                \
    case 41: STATEMENT(uint32_t, uint8_t); break;                                                                      \
    case 42: STATEMENT(uint32_t, uint16_t); break;                                                                     \
    case 81: STATEMENT(uint64_t, uint8_t); break;                                                                      \
    case 82: STATEMENT(uint64_t, uint16_t); break;                                                                     \
    case 84: STATEMENT(uint64_t, uint32_t); break;                                                                     \
    default: sol_raise(SOL_IO_ERROR, "A block of spilled or shuffled rows is damaged.");                               \
    }

/* How many low bytes tell the integers apart: 1, 2, 4 or 8. */
static size_t low_width_of(const void *slots, size_t width, size_t rows) {
    uint64_t varying = 0;
    uint32_t narrow_varying = 0;
    for (size_t i = 0; width == sizeof(uint32_t) && i < rows; i++)
        narrow_varying |= ((const uint32_t *)slots)[i] ^ *(const uint32_t *)slots;
    for (size_t i = 0; width == sizeof(uint64_t) && i < rows; i++)
        varying |= ((const uint64_t *)slots)[i] ^ *(const uint64_t *)slots;
    return sol_next_power_of_two(sol_ceil_div(sol_bit_width(varying | narrow_varying), 8));
}

/* The number of low bytes; then, unless that is all of them, the first integer whole; then the low bytes. */
static void put_integers(SolText *bytes, const void *restrict slots, size_t width, size_t rows) {
    size_t low_width = rows ? low_width_of(slots, width, rows) : width;
    put_number(bytes, low_width);
    if (low_width == width) {
        put(bytes, slots, rows * width);
        return;
    }
    put(bytes, slots, width);
    void *restrict lows = sol_text_reserve(bytes, rows * low_width);
#define PUT_LOWS(Slot, Low)                                                                                            \
    for (size_t i = 0; i < rows; i++)                                                                                  \
    ((Low *)lows)[i] = (Low)((const Slot *)slots)[i]
    FOR_WIDTHS(width, low_width, PUT_LOWS)
    bytes->length += rows * low_width;
    put_padding(bytes);
}

static void put_long_strings(SolText *bytes, const SolVector *vector, size_t rows) {
    for (size_t row = 0; row < rows; row++) {
        const SolString *string = SOL_SLOTS(SolString, vector) + row;
        if (string->length > SOL_STRING_INLINE && sol_vector_is_valid(vector, row))
            sol_text_append(bytes, string->pointer, string->length);
    }
    put_padding(bytes);
}

/* A nested vector must come from sol_vector_copy, which lays the entries of all rows end to end. */
static void put_vector(SolText *bytes, const SolVector *vector, size_t rows) {
    put_number(bytes, vector->valid != NULL);
    if (vector->valid)
        put(bytes, vector->valid, rows);
    if (is_packed(vector->type))
        put_integers(bytes, vector->data, vector->type->width, rows);
    else
        put(bytes, vector->data, rows * vector->type->width);
    if (sol_type_is_indirect(vector->type))
        clear_addresses(bytes, vector->type, rows);
    if (vector->type->layout == SOL_LAYOUT_STRING)
        put_long_strings(bytes, vector, rows);
    if (!sol_type_is_nested(vector->type))
        return;
    SolNested all = {0};
    for (size_t row = 0; row < rows; row++) {
        const SolNested *value = SOL_SLOTS(SolNested, vector) + row;
        all.fields = value->length ? value->fields : all.fields;
        all.length += value->length;
    }
    put_number(bytes, all.length);
    for (size_t field = 0; field < vector->type->field_count; field++)
        put_vector(bytes, all.length ? &all.fields[field] : &(SolVector){.type = vector->type->fields[field].type},
                   all.length);
}

void sol_batch_serialize(SolText *bytes, SolArena *scratch, const SolBatch *batch) {
    put_number(bytes, batch->rows);
    for (size_t i = 0; i < batch->column_count; i++) {
        SolArenaMark mark = sol_arena_mark(scratch);
        const SolVector *column = &batch->columns[i];
        SolVector flat = sol_type_is_nested(column->type) ? sol_vector_copy(scratch, column, batch->rows)
                                                          : sol_vector_flatten(scratch, column, batch->rows);
        put_vector(bytes, &flat, batch->rows);
        sol_arena_rewind(scratch, mark);
    }
}

typedef struct Reader {
    SolArena *arena;
    char *next;
    size_t left;
} Reader;

static void *take(Reader *reader, size_t size) {
    size = sol_round_up(size, 8);
    if (size > reader->left)
        sol_raise(SOL_IO_ERROR, "A block of spilled or shuffled rows is cut short.");
    void *piece = reader->next;
    reader->next += size;
    reader->left -= size;
    return piece;
}

static size_t take_number(Reader *reader) { return sol_load32(take(reader, sizeof(uint64_t))); }

static void *take_integers(Reader *reader, size_t width, size_t rows) {
    size_t low_width = take_number(reader);
    if (low_width == width)
        return take(reader, rows * width);
    const void *first = take(reader, width);
    const void *restrict lows = take(reader, rows * (uint8_t)low_width);
    void *restrict slots = NULL;
#define TAKE_LOWS(Slot, Low)                                                                                           \
    do {                                                                                                               \
        Slot high = *(const Slot *)first ^ *(const Low *)first;                                                        \
        slots = SOL_BUFFER(reader->arena, Slot, rows);                                                                 \
        for (size_t i = 0; i < rows; i++)                                                                              \
            ((Slot *)slots)[i] = high | ((const Low *)lows)[i];                                                        \
    } while (0)
    FOR_WIDTHS(width, low_width < width ? low_width : 0, TAKE_LOWS)
    return slots;
}

static void take_long_strings(Reader *reader, SolVector *vector, size_t rows) {
    size_t total = 0;
    for (size_t row = 0; row < rows; row++) {
        SolString *string = SOL_SLOTS(SolString, vector) + row;
        if (!sol_vector_is_valid(vector, row))
            *string = (SolString){0};
        if (string->length > SOL_STRING_INLINE) {
            string->pointer = reader->next + total;
            total += string->length;
        }
    }
    take(reader, total);
}

static SolVector take_vector(Reader *reader, const SolType *type, size_t rows) {
    SolVector vector = {.type = type};
    vector.valid = take_number(reader) ? take(reader, rows) : NULL;
    vector.data = is_packed(type) ? take_integers(reader, type->width, rows) : take(reader, rows * type->width);
    if (type->layout == SOL_LAYOUT_STRING)
        take_long_strings(reader, &vector, rows);
    if (!sol_type_is_nested(type))
        return vector;
    size_t entries = take_number(reader);
    SolVector *fields = SOL_BUFFER(reader->arena, SolVector, type->field_count);
    for (size_t field = 0; field < type->field_count; field++)
        fields[field] = take_vector(reader, type->fields[field].type, entries);
    for (size_t row = 0; row < rows; row++)
        if (sol_vector_is_valid(&vector, row))
            SOL_SLOTS(SolNested, &vector)[row].fields = fields;
    return vector;
}

SolBatch sol_batch_deserialize(SolArena *arena, SolTypeList types, void *bytes, size_t size) {
    Reader reader = {arena, bytes, size};
    SolBatch batch = sol_batch_new(arena, types.count, take_number(&reader));
    for (size_t i = 0; i < types.count; i++)
        batch.columns[i] = take_vector(&reader, types.items[i], batch.rows);
    return batch;
}
