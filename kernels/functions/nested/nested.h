/* What the functions over arrays, maps and structs share. */
#pragma once

#include "kernels/expr/build.h"
#include "kernels/functions/function.h"

enum { SOL_MOST_ENTRIES = INT32_MAX - 15, SOL_FIRST_CAPACITY = 8 };

extern const SolFamily sol_array_family, sol_array_building_family, sol_array_set_family, sol_map_family,
    sol_lambda_family, sol_json_family, sol_csv_family;

/* Element `index` of an array is its field 0; a map's key and value are fields 0 and 1. */
SOL_INLINE SolValue sol_entry(const SolNested *nested, size_t field, size_t index) {
    sol_watch_step(index);
    const SolVector *vector = &nested->fields[field];
    if (!sol_vector_is_valid(vector, nested->offset + index))
        return SOL_NULL_VALUE;
    return sol_slot_load(vector->data, nested->offset + index, vector->type->width);
}

/* For each turn of a loop over the entries of one value, which may be very many. */
SOL_INLINE void sol_entry_step(const SolContext *context, size_t step) {
    enum { STEPS_PER_CHECK = 4096 };
    if (SOL_UNLIKELY((step + 1) % STEPS_PER_CHECK == 0))
        sol_check_interrupt(context);
}

SOL_INLINE const SolType *sol_element_type(const SolType *type) { return type->fields[0].type; }

bool sol_variant_can_hold(const SolType *type);
/* Whether the type is one, or has one at any depth. */
bool sol_type_holds_variant(const SolType *type);
bool sol_type_holds_map(const SolType *type);

/* Equality as `<=>` has it. */
SOL_INLINE bool sol_same_value(const SolType *type, const SolValue *a, const SolValue *b) {
    if (a->is_null || b->is_null)
        return a->is_null == b->is_null;
    if (type->layout <= SOL_LAYOUT_I128)
        return a->i128 == b->i128;
    return type->layout == SOL_LAYOUT_STRING ? sol_string_equal(&a->string, &b->string)
                                             : !sol_value_compare(type, a, b);
}

/* The index of the first entry whose field 0 is `value`, which is not NULL; or -1. */
long sol_find_entry(const SolNested *nested, const SolValue *value);

/* A nested value being built. */
typedef struct SolEntries {
    SolVector *fields;
    size_t field_count;
    size_t count;
} SolEntries;

/* Room for `capacity` entries of `type`. Raises if no value can have that many. */
SolEntries sol_entries_new(SolArena *arena, const SolType *type, size_t capacity);
/* Makes room for one more entry, in entries that began with SOL_FIRST_CAPACITY. */
void sol_entries_grow(SolArena *arena, const SolType *type, SolEntries *entries);
/* A struct whose fields are all NULL. */
SolEntries sol_null_struct(SolArena *arena, const SolType *type);
/* Appends `count` entries of `source`, from `first` on. */
void sol_entries_append(SolEntries *entries, const SolNested *source, size_t first, size_t count);

SOL_INLINE void sol_entries_set(SolEntries *entries, size_t field, size_t index, const SolValue *value) {
    sol_watch_step(index);
    SolVector *vector = &entries->fields[field];
    vector->valid[index] = !value->is_null;
    sol_slot_store(vector->data, index, vector->type->width, value->is_null ? &SOL_NULL_VALUE : value);
}

/* Appends an array's element. */
SOL_INLINE void sol_entries_push(SolEntries *entries, const SolValue *element) {
    sol_entries_set(entries, 0, entries->count++, element);
}

SOL_INLINE SolValue sol_entries_value(const SolEntries *entries) {
    return SOL_VALUE(nested, (SolNested){entries->fields, 0, (uint32_t)entries->count});
}

/* The entries of all the call's arguments. */
SolValue sol_concat_entries(SolCall *call, const SolValue *args);
/* The entries of `source` at `positions`, as a value of the call's type. */
SolValue sol_entries_at(SolCall *call, const SolNested *source, const uint32_t *positions, size_t count);
/* An array of `count` structs, of which struct i is row `offset + i` of `fields`. */
SolValue sol_struct_array(SolCall *call, const SolVector *fields, size_t offset, size_t count);

/* Distinct values in the order that they came, NULL among them. */
typedef struct SolDistinct {
    const SolType *type;
    SolEntries values;
    uint32_t *table; /* 1 + an index into `values`; NULL while a scan is quicker */
    size_t mask;
} SolDistinct;

/* `array_type` is an array, or a map, whose keys the values then become. */
SolDistinct sol_distinct_new(SolArena *arena, const SolType *array_type, size_t capacity);
/* The value's index, or -1. */
long sol_distinct_find(const SolDistinct *set, const SolValue *value);
/* The value's index, whether it is new or not. -0.0 is kept as 0.0. */
size_t sol_distinct_add(SolDistinct *set, const SolValue *value);
/* Raises if a key is NULL or repeated. A key of -0.0 becomes 0.0. */
SolValue sol_checked_map(SolCall *call, SolValue map);

/* A stable sort of the positions 0 to `count - 1`. */
typedef bool SolGoesAfter(void *state, uint32_t a, uint32_t b);
uint32_t *sol_sorted_positions(SolCall *call, size_t count, SolGoesAfter *goes_after, void *state);

/* Whether only one of two types is STRING. Inside collections, Spark does not read a string as another type. */
SOL_INLINE bool sol_mixes_text(const SolType *a, const SolType *b) {
    return (a->id == SOL_STRING) != (b->id == SOL_STRING) && a->id != SOL_VOID && b->id != SOL_VOID;
}

/* For type rules. An untyped NULL where an array or map is due becomes one of NULLs; these return its type. */
const SolType *sol_bind_array(SolBinding *binding, size_t index);
const SolType *sol_bind_map(SolBinding *binding, size_t index);
/* The rule of a function whose result has the type of its first argument, an array. */
void sol_bind_same_array(SolBinding *binding);
/* Raises unless values of the type can be compared. */
void sol_bind_orderable(const SolBinding *binding, const SolType *type);
/* The type in which members of two collections meet, or NULL. Unlike elsewhere, an integer beside a FLOAT is one. */
const SolType *sol_member_type(SolContext *context, const SolType *a, const SolType *b);
/* Gives the elements or keys of argument 0, and argument `index`, their common type. */
void sol_bind_with_member(SolBinding *binding, size_t index);
/* A map type, if its keys can be compared. */
const SolType *sol_bind_map_type(const SolBinding *binding, const SolType *key, const SolType *value);
/* The struct of a call whose arguments are names and values in turn. */
const SolType *sol_bind_named_fields(SolBinding *binding);

/* to_json.c: a decimal as Java's BigDecimal spells it, with an exponent if it is under a millionth. */
void sol_spell_big_decimal(SolText *text, const SolType *type, const SolValue *value);

/* time_window.c */
void sol_bind_time_windows(SolBinding *binding);
void sol_bind_window_time(SolBinding *binding);
SolValue sol_time_windows(SolCall *call, const SolValue *args);

/* sequence.c */
void sol_bind_sequence(SolBinding *binding);
SolValue sol_integer_sequence(SolCall *call, const SolValue *args);
