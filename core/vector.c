/* Making, reading, copying and gathering vectors of any form. */
#include "core/vector.h"

#include <stdatomic.h>

typedef struct Slot16 {
    uint64_t halves[2];
} Slot16;

/* Runs `STATEMENT(Slot)` with the unsigned type of `width` bytes. */
#define FOR_WIDTH(width, STATEMENT)                                                                                    \
    switch (width) {                                                                                                   \
    case 1: STATEMENT(uint8_t); break;                                                                                 \
    case 2: STATEMENT(uint16_t); break;                                                                                \
    case 4: STATEMENT(uint32_t); break;                                                                                \
    case 8: STATEMENT(uint64_t); break;                                                                                \
    default: STATEMENT(Slot16); break;                                                                                 \
    }

uint64_t sol_dictionary_new_id(void) {
    static _Atomic uint64_t last_id;
    return atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1;
}

void sol_gather(void *target, const void *source, const uint32_t *positions, size_t count, size_t width) {
    for (; count > SOL_STRETCH_ITEMS; count -= SOL_STRETCH_ITEMS, positions += SOL_STRETCH_ITEMS) {
        sol_gather(target, source, positions, SOL_STRETCH_ITEMS, width);
        target = (char *)target + SOL_STRETCH_ITEMS * width;
        sol_check_watched();
    }
#define GATHER(Slot)                                                                                                   \
    _Pragma("GCC unroll 4") for (size_t i = 0; i < count; i++)((Slot *)target)[i] = ((const Slot *)source)[positions[i]]
    FOR_WIDTH(width, GATHER)
}

void sol_scatter(void *target, const void *source, const uint32_t *positions, size_t count, size_t width) {
#define SCATTER(Slot)                                                                                                  \
    _Pragma("GCC unroll 4") for (size_t i = 0; i < count; i++)((Slot *)target)[positions[i]] = ((const Slot *)source)[i]
    FOR_WIDTH(width, SCATTER)
}

static void fill(void *restrict target, const void *restrict slot, size_t count, size_t width) {
#define FILL(Slot)                                                                                                     \
    for (size_t i = 0; i < count; i++)                                                                                 \
    ((Slot *)target)[i] = *(const Slot *)slot
    FOR_WIDTH(width, FILL)
}

static size_t slot_width(const SolVector *vector) {
    return vector->form == SOL_NARROW ? sizeof(int64_t) : vector->type->width;
}

SolVector sol_vector_new(SolArena *arena, const SolType *type, size_t rows) {
    return (SolVector){.type = type, .data = sol_arena_alloc(arena, rows * type->width)};
}

SolVector sol_vector_new_nulls(SolArena *arena, const SolType *type, size_t rows) {
    return (SolVector){
        .type = type, .data = sol_arena_calloc(arena, rows, type->width), .valid = sol_arena_calloc(arena, rows, 1)};
}

SolVector sol_vector_constant(SolArena *arena, const SolType *type, const SolValue *value) {
    SolValue *slot = SOL_NEW(arena, SolValue);
    if (!value->is_null)
        *slot = *value;
    /* The zeroed slot's own flag is the 0 that marks a NULL. */
    uint8_t *valid = value->is_null ? (uint8_t *)&slot->is_null : NULL;
    return (SolVector){.type = type, .form = SOL_CONSTANT, .data = slot, .valid = valid};
}

bool sol_vector_may_have_nulls(const SolVector *vector) {
    switch (vector->form) {
    case SOL_CONSTANT: return !sol_vector_is_valid(vector, 0);
    case SOL_CODED: return vector->dictionary->values.valid != NULL;
    default: return vector->valid != NULL;
    }
}

static void write_validity(uint8_t *valid, const SolVector *source, size_t count) {
    if (!sol_vector_may_have_nulls(source))
        memset(valid, 1, count);
    else if (source->form == SOL_CONSTANT)
        memset(valid, 0, count);
    else if (source->form == SOL_CODED)
        sol_gather(valid, source->dictionary->values.valid, source->codes, count, 1);
    else
        memcpy(valid, source->valid, count);
}

static void write_stretch(SolVector *target, size_t offset, const SolVector *source, size_t count) {
    size_t width = target->type->width;
    void *slots = (char *)target->data + offset * width;
    switch (source->form) {
    case SOL_FLAT: memcpy(slots, source->data, count * width); break;
    case SOL_CONSTANT: fill(slots, source->data, count, width); break;
    case SOL_CODED: sol_gather(slots, source->dictionary->values.data, source->codes, count, width); break;
    case SOL_NARROW:
        for (size_t i = 0; i < count; i++)
            ((SolInt128 *)slots)[i] = SOL_SLOTS(int64_t, source)[i];
        break;
    }
    if (target->valid)
        write_validity(target->valid + offset, source, count);
}

void sol_vector_write(SolVector *target, size_t offset, const SolVector *source, size_t count) {
    if (count)
        write_stretch(target, offset, source, SOL_MIN(count, SOL_STRETCH_ITEMS));
    for (size_t done = SOL_STRETCH_ITEMS; done < count; done += SOL_STRETCH_ITEMS) {
        sol_check_watched();
        SolVector rest = sol_vector_slice(source, done);
        write_stretch(target, offset + done, &rest, SOL_MIN(count - done, SOL_STRETCH_ITEMS));
    }
}

static SolVector flat_copy_of_slots(SolArena *arena, const SolVector *vector, size_t rows) {
    SolVector flat = sol_vector_new(arena, vector->type, rows);
    if (sol_vector_may_have_nulls(vector))
        flat.valid = sol_arena_alloc(arena, rows);
    sol_vector_write(&flat, 0, vector, rows);
    return flat;
}

SolVector sol_vector_flatten(SolArena *arena, const SolVector *vector, size_t rows) {
    return vector->form == SOL_FLAT ? *vector : flat_copy_of_slots(arena, vector, rows);
}

static void *gathered(SolArena *arena, const void *source, const uint32_t *positions, size_t count, size_t width) {
    void *target = sol_arena_alloc(arena, count * width);
    sol_gather(target, source, positions, count, width);
    return target;
}

SolVector sol_vector_take(SolArena *arena, const SolVector *vector, const uint32_t *positions, size_t count) {
    SolVector taken = *vector;
    if (vector->form == SOL_CODED) {
        taken.codes = gathered(arena, vector->codes, positions, count, sizeof *vector->codes);
    } else if (vector->form != SOL_CONSTANT) {
        taken.data = gathered(arena, vector->data, positions, count, slot_width(vector));
        taken.valid = vector->valid ? gathered(arena, vector->valid, positions, count, 1) : NULL;
    }
    return taken;
}

SolVector sol_vector_slice(const SolVector *vector, size_t offset) {
    SolVector slice = *vector;
    if (!offset || vector->form == SOL_CONSTANT)
        return slice;
    if (vector->form == SOL_CODED) {
        slice.codes += offset;
    } else {
        slice.data = (char *)vector->data + offset * slot_width(vector);
        slice.valid = vector->valid ? vector->valid + offset : NULL;
    }
    return slice;
}

static void own_strings(SolArena *arena, SolString *strings, const uint8_t *valid, size_t rows) {
    size_t total = 0;
    for (size_t i = 0; i < rows; i++) {
        if (valid && !valid[i])
            strings[i] = (SolString){0};
        total += strings[i].length > SOL_STRING_INLINE ? strings[i].length : 0;
    }
    if (!total)
        return;
    char *bytes = sol_arena_alloc(arena, total);
    for (size_t i = 0; i < rows; i++) {
        sol_watch_step(i);
        if (strings[i].length > SOL_STRING_INLINE) {
            strings[i].pointer = memcpy(bytes, strings[i].pointer, strings[i].length);
            bytes += strings[i].length;
        }
    }
}

/* Writes one field of all the values' entries, end to end. Values that already lie so are copied together. */
static SolVector concatenate_field(SolArena *arena, const SolType *type, size_t field, const SolNested *values,
                                   size_t rows, size_t total) {
    SolVector entries = sol_vector_new(arena, type->fields[field].type, total);
    for (size_t row = 0; row < rows && !entries.valid; row++)
        if (values[row].length && values[row].fields[field].valid)
            entries.valid = sol_arena_alloc(arena, total);
    for (size_t row = 0, written = 0; row < rows;) {
        SolNested run = values[row++];
        while (row < rows && values[row].fields == run.fields && values[row].offset == run.offset + run.length)
            run.length += values[row++].length;
        if (run.length) {
            SolVector source = sol_vector_slice(&run.fields[field], run.offset);
            sol_vector_write(&entries, written, &source, run.length);
            written += run.length;
        }
    }
    return entries;
}

static void own_nested(SolArena *arena, const SolType *type, SolNested *values, const uint8_t *valid, size_t rows) {
    size_t total = 0;
    for (size_t i = 0; i < rows; i++) {
        if (valid && !valid[i])
            values[i] = (SolNested){0};
        total += values[i].length;
    }
    if (total > UINT32_MAX)
        sol_raise(SOL_LIMIT_EXCEEDED, "A batch of arrays or maps holds more than %u entries.", UINT32_MAX);
    SolVector *fields = SOL_BUFFER(arena, SolVector, type->field_count);
    for (size_t field = 0; field < type->field_count; field++) {
        fields[field] = concatenate_field(arena, type, field, values, rows, total);
        sol_vector_own(arena, &fields[field], total);
    }
    uint32_t offset = 0;
    for (size_t i = 0; i < rows; i++) {
        if (!valid || valid[i])
            values[i] = (SolNested){fields, offset, values[i].length};
        offset += values[i].length;
    }
}

void sol_vector_own(SolArena *arena, SolVector *vector, size_t rows) {
    if (vector->type->layout == SOL_LAYOUT_STRING)
        own_strings(arena, vector->data, vector->valid, rows);
    else if (vector->type->layout == SOL_LAYOUT_NESTED)
        own_nested(arena, vector->type, vector->data, vector->valid, rows);
}

SolVector sol_vector_copy(SolArena *arena, const SolVector *vector, size_t rows) {
    SolVector copy = flat_copy_of_slots(arena, vector, rows);
    sol_vector_own(arena, &copy, rows);
    return copy;
}

/* Built with stores as wide as the loads that copy it. A load that spans several recent stores stalls. */
SOL_INLINE SolValue whole_value(uint64_t low, uint64_t high, uint64_t is_null) {
    typedef uint64_t Pair __attribute__((vector_size(16), aligned(8)));
    SolValue value;
    *(Pair *)&value = (Pair){low, high};
    memcpy((char *)&value + offsetof(SolValue, is_null), &is_null, sizeof is_null);
    return value;
}

SolValue sol_vector_get(const SolVector *vector, size_t row) {
    if (vector->form == SOL_CODED) {
        row = vector->codes[row];
        vector = &vector->dictionary->values;
    } else if (vector->form == SOL_CONSTANT) {
        row = 0;
    }
    if (!sol_vector_is_valid(vector, row))
        return whole_value(0, 0, true);
    switch (slot_width(vector)) {
    case 1: return whole_value(SOL_SLOTS(uint8_t, vector)[row], 0, false);
    case 2: return whole_value(SOL_SLOTS(uint16_t, vector)[row], 0, false);
    case 4: return whole_value(SOL_SLOTS(uint32_t, vector)[row], 0, false);
    case 8: {
        int64_t word = SOL_SLOTS(int64_t, vector)[row];
        return whole_value((uint64_t)word, vector->form == SOL_NARROW ? (uint64_t)(word >> 63) : 0, false);
    }
    default:
        return whole_value(SOL_SLOTS(Slot16, vector)[row].halves[0], SOL_SLOTS(Slot16, vector)[row].halves[1], false);
    }
}

void sol_vector_set(SolVector *vector, size_t row, const SolValue *value) {
    static const SolValue zeros;
    const SolValue *source = value->is_null ? &zeros : value;
#define STORE(Slot) memcpy(SOL_SLOTS(Slot, vector) + row, source, sizeof(Slot))
    FOR_WIDTH(vector->type->width, STORE)
    if (vector->valid)
        vector->valid[row] = !value->is_null;
    else
        SOL_ASSERT(!value->is_null);
}

SolVector *sol_nested_new_fields(SolArena *arena, const SolType *type, size_t length) {
    SolVector *fields = SOL_BUFFER(arena, SolVector, type->field_count);
    for (size_t i = 0; i < type->field_count; i++)
        fields[i] = sol_vector_new_nulls(arena, type->fields[i].type, length);
    return fields;
}

SolBatch sol_batch_new(SolArena *arena, size_t column_count, size_t rows) {
    return (SolBatch){rows, column_count, SOL_BUFFER(arena, SolVector, column_count)};
}

SolBatch sol_batch_take(SolArena *arena, const SolBatch *batch, const uint32_t *positions, size_t count) {
    SolBatch taken = sol_batch_new(arena, batch->column_count, count);
    for (size_t i = 0; i < batch->column_count; i++)
        taken.columns[i] = sol_vector_take(arena, &batch->columns[i], positions, count);
    return taken;
}

SolBatch sol_batch_slice(SolArena *arena, const SolBatch *batch, size_t offset, size_t rows) {
    SolBatch slice = sol_batch_new(arena, batch->column_count, rows);
    for (size_t i = 0; i < batch->column_count; i++)
        slice.columns[i] = sol_vector_slice(&batch->columns[i], offset);
    return slice;
}
