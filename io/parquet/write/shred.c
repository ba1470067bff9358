/* Takes one leaf column out of a row group's batches, and decides where its pages end. */
#include "io/parquet/write/shred.h"

#include "io/parquet/write/kernels.h"

/* Usual pages end just under 256 KiB, where zstd turns to settings that suit larger inputs. */
enum { PAGE_LEVELS = 30 << 10, PAGE_BYTES = 192 << 10, WIDE_SLOT = 16, NANOS_PER_MICRO = 1000 };

typedef struct Shredder {
    const SolLeafLayout *leaf;
    SolText definitions, repetitions, values;
    size_t value_width;
} Shredder;

static void put_levels(Shredder *shredder, uint8_t definition, uint8_t repetition) {
    sol_text_putc(&shredder->definitions, (char)definition);
    if (shredder->leaf->max_repetition)
        sol_text_putc(&shredder->repetitions, (char)repetition);
}

static void put_values(Shredder *shredder, const SolVector *vector, size_t count) {
    char *target = sol_text_reserve(&shredder->values, (count + SOL_WORDS_SLACK) * shredder->value_width);
    size_t kept = 0;
    if (shredder->value_width != WIDE_SLOT) {
        kept = sol_writer_kernels()->widen((int64_t *)(void *)target, vector->data, vector->type->width, vector->valid,
                                           count);
    } else if (!vector->valid) {
        memcpy(target, vector->data, count * WIDE_SLOT);
        kept = count;
    } else {
        for (size_t i = 0; i < count; kept += vector->valid[i++])
            memcpy(target + kept * WIDE_SLOT, (const char *)vector->data + i * WIDE_SLOT, WIDE_SLOT);
    }
    shredder->values.length += kept * shredder->value_width;
}

/* Where a run of sibling values lies in the tree. */
typedef struct Place {
    size_t depth;
    uint8_t definition;       /* of a NULL here */
    uint8_t first_repetition; /* of the run's first value */
    uint8_t repetition;       /* of the others */
    bool is_required;
} Place;

static void shred_values(Shredder *shredder, const SolVector *vector, size_t offset, size_t count, Place place);

static void shred_nested(Shredder *shredder, const SolType *type, const SolNested *nested, Place place) {
    size_t field = shredder->leaf->fields.items[++place.depth];
    place.is_required = (type->id == SOL_MAP && field == 0) || type->is_variant;
    if (type->id == SOL_STRUCT) {
        shred_values(shredder, &nested->fields[field], nested->offset, 1, place);
    } else if (nested->length) {
        place.definition++;
        place.repetition++;
        shred_values(shredder, &nested->fields[field], nested->offset, nested->length, place);
    } else {
        put_levels(shredder, place.definition, place.first_repetition);
    }
}

static void shred_values(Shredder *shredder, const SolVector *vector, size_t offset, size_t count, Place place) {
    bool is_leaf = !sol_type_is_nested(vector->type);
    for (size_t i = 0; i < count; i++) {
        bool is_valid = sol_vector_is_valid(vector, offset + i);
        if (!is_valid && place.is_required)
            sol_raise("NULL_MAP_KEY", "A map in `%s` has a NULL key.", shredder->leaf->path.items[0]);
        Place here = place;
        here.definition += is_valid && !place.is_required;
        here.first_repetition = i ? place.repetition : place.first_repetition;
        if (is_valid && !is_leaf)
            shred_nested(shredder, vector->type, &SOL_SLOTS(SolNested, vector)[offset + i], here);
        else
            put_levels(shredder, here.definition, here.first_repetition);
    }
    if (is_leaf) {
        SolVector run = sol_vector_slice(vector, offset);
        put_values(shredder, &run, count);
    }
}

/* In a column that is not nested, the validity bytes are the definition levels. */
static void shred_flat(Shredder *shredder, const SolVector *vector, size_t rows) {
    char *levels = sol_text_reserve(&shredder->definitions, rows);
    if (vector->valid)
        memcpy(levels, vector->valid, rows);
    else
        memset(levels, 1, rows);
    shredder->definitions.length += rows;
    put_values(shredder, vector, rows);
}

size_t sol_string_bytes(const SolString *strings, size_t count) {
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += strings[i].length;
    return bytes;
}

SolShreddedColumn sol_shred(SolArena *arena, const SolLeafLayout *leaf, SolBatchList batches) {
    Shredder shredder = {
        leaf, {.arena = arena}, {.arena = arena}, {.arena = arena}, SOL_MAX(leaf->type->width, sizeof(int64_t))};
    size_t rows = 0;
    SOL_EACH (batch, batches)
        rows += batch->rows;
    sol_text_reserve(&shredder.definitions, rows);
    sol_text_reserve(&shredder.values, (rows + SOL_WORDS_SLACK) * shredder.value_width);

    SolShreddedColumn column = {0};
    size_t page_start = 0;
    size_t page_bytes = 0;
    SOL_EACH (batch, batches) {
        const SolVector *vector = &batch->columns[leaf->fields.items[0]];
        if (leaf->fields.count == 1)
            shred_flat(&shredder, vector, batch->rows);
        else
            shred_values(&shredder, vector, 0, batch->rows, (Place){0});
        size_t values = shredder.values.length / shredder.value_width;
        if (leaf->physical == SOL_PHYSICAL_BYTE_ARRAY)
            page_bytes += sol_string_bytes((const SolString *)(void *)shredder.values.data + column.end.values,
                                           values - column.end.values);
        column.end = (SolPageEnd){column.end.rows + batch->rows, shredder.definitions.length, values};
        if (column.end.rows == rows || column.end.levels - page_start >= PAGE_LEVELS || page_bytes >= PAGE_BYTES) {
            SOL_PUSH(arena, &column.pages, column.end);
            page_start = column.end.levels;
            page_bytes = 0;
        }
    }
    for (size_t i = 0; sol_is_stored_in_micros(leaf->type) && i < column.end.values; i++)
        ((int64_t *)(void *)shredder.values.data)[i] /= NANOS_PER_MICRO;
    column.definitions = column.end.values < column.end.levels ? (const uint8_t *)shredder.definitions.data : NULL;
    column.repetitions = (const uint8_t *)shredder.repetitions.data;
    column.values = shredder.values.data;
    return column;
}
