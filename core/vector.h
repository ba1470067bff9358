/* Vectors and batches. Both borrow their memory: whoever receives one may read it until the call returns, never
 * writes to it, and copies what must live longer. Batches are dense: a filter compacts, and no selection travels.
 * A vector may point into a host's Arrow buffer, so do not read past its last slot. */
#pragma once

#include "core/value.h"
#include "core/watch.h"

/* The most rows in a batch. The `batch_rows` setting may lower it. */
enum { SOL_BATCH_ROWS = 2048 };

typedef enum SolForm {
    SOL_FLAT,     /* `data` holds a slot for each row */
    SOL_CONSTANT, /* one slot, and one entry of `valid`, stand for every row */
    SOL_CODED,    /* row i is entry `codes[i]` of `dictionary`; `data` and `valid` are NULL */
    SOL_NARROW,   /* flat, but a decimal of over 18 digits whose slots here are int64_t */
} SolForm;

typedef struct SolDictionary SolDictionary;

struct SolVector {
    const SolType *type;
    SolForm form;
    void *data;
    /* A byte a row, 1 for a value and 0 for NULL; or NULL if no row is NULL. The slot under a NULL is arbitrary
     * but safe to follow: a string points to its bytes, and a nested value is well formed or all zeros. */
    uint8_t *valid;
    uint32_t *codes;
    const SolDictionary *dictionary;
};

/* NULL is an entry like any other, so work done once for each entry covers NULL rows too.
 * A dictionary may hold duplicates, and entries that no row uses. */
struct SolDictionary {
    SolVector values; /* flat */
    size_t count;
    /* From sol_dictionary_new_id. Equal ids mean equal entries, so results for each entry can be kept by id. */
    uint64_t id;
};

typedef struct SolBatch {
    size_t rows;
    size_t column_count;
    SolVector *columns;
} SolBatch;

/* Never 0. */
uint64_t sol_dictionary_new_id(void);

#define SOL_SLOTS(Type, vector) ((Type *)(vector)->data)

/* A flat vector with uninitialized slots and no NULLs. */
SolVector sol_vector_new(SolArena *arena, const SolType *type, size_t rows);
/* A flat vector of NULLs over zeroed slots, to be filled by sol_vector_set. */
SolVector sol_vector_new_nulls(SolArena *arena, const SolType *type, size_t rows);
/* Borrows what `value` borrows. */
SolVector sol_vector_constant(SolArena *arena, const SolType *type, const SolValue *value);

/* The same rows in flat form; a flat vector is returned as it is. Code with no fast path for a form calls this. */
SolVector sol_vector_flatten(SolArena *arena, const SolVector *vector, size_t rows);
/* The rows at `positions`, in the same form. */
SolVector sol_vector_take(SolArena *arena, const SolVector *vector, const uint32_t *positions, size_t count);
/* The rows from `offset` on, without a copy. */
SolVector sol_vector_slice(const SolVector *vector, size_t offset);
/* A flat copy that borrows nothing from outside `arena` but types. */
SolVector sol_vector_copy(SolArena *arena, const SolVector *vector, size_t rows);
/* Copies into `arena` what the slots of a flat vector point to, and repoints them. */
void sol_vector_own(SolArena *arena, SolVector *vector, size_t rows);

/* Writes `count` rows of `source`, in any form, into flat `target` from `offset` on. Slots only are copied.
 * `target->valid` may be NULL only if the source has no NULLs. */
void sol_vector_write(SolVector *target, size_t offset, const SolVector *source, size_t count);
bool sol_vector_may_have_nulls(const SolVector *vector);

/* target[i] = source[positions[i]], and target[positions[i]] = source[i], for slots of `width` bytes. */
void sol_gather(void *target, const void *source, const uint32_t *positions, size_t count, size_t width);
void sol_scatter(void *target, const void *source, const uint32_t *positions, size_t count, size_t width);

/* For flat vectors. */
SOL_INLINE bool sol_vector_is_valid(const SolVector *vector, size_t row) {
    return !vector->valid || vector->valid[row];
}

/* One row, from any form. */
SolValue sol_vector_get(const SolVector *vector, size_t row);
/* Into a flat vector, which needs `valid` if the value is NULL. The slot borrows what the value borrows. */
void sol_vector_set(SolVector *vector, size_t row, const SolValue *value);

/* Field `field` of entry `index` of a nested value: an array's element, a map's key or value, a struct's field. */
SOL_INLINE SolValue sol_nested_get(const SolNested *nested, size_t field, size_t index) {
    sol_watch_step(index);
    return sol_vector_get(&nested->fields[field], nested->offset + index);
}

/* Vectors of `length` NULLs for each field of the nested `type`, to be filled and put in a SolNested. */
SolVector *sol_nested_new_fields(SolArena *arena, const SolType *type, size_t length);

/* A batch whose columns are yet to be set. */
SolBatch sol_batch_new(SolArena *arena, size_t column_count, size_t rows);
SolBatch sol_batch_take(SolArena *arena, const SolBatch *batch, const uint32_t *positions, size_t count);
SolBatch sol_batch_slice(SolArena *arena, const SolBatch *batch, size_t offset, size_t rows);
