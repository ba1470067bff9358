/* Checks the shape of the host's arrays, and converts their dictionaries, before any row is read. */
#include "api/arrow/slice.h"

static void check_shape(const SolArrowLayout *layout, const struct ArrowArray *array) {
    static const uint8_t buffer_counts[] = {
        [SOL_ARROW_BITS] = 2,        [SOL_ARROW_FLOAT] = 2,      [SOL_ARROW_INTEGER] = 2,
        [SOL_ARROW_DAYS_MILLIS] = 2, [SOL_ARROW_BYTES] = 3,      [SOL_ARROW_MONTHS_DAYS_NANOS] = 2,
        [SOL_ARROW_BYTES_VIEW] = 3,  [SOL_ARROW_LIST] = 2,       [SOL_ARROW_FIXED_BYTES] = 2,
        [SOL_ARROW_LIST_VIEW] = 3,   [SOL_ARROW_FIXED_LIST] = 1, [SOL_ARROW_MAP] = 2,
        [SOL_ARROW_STRUCT] = 1,      [SOL_ARROW_DICTIONARY] = 2, [SOL_ARROW_RUNS] = 0,
    };
    expect(array && array->length >= 0 && array->offset >= 0, layout, "no array, or a negative length or offset");
    int64_t buffer_count = buffer_counts[layout->kind];
    expect(array->n_buffers >= buffer_count && (!array->n_buffers || array->buffers), layout, "too few buffers");
    if (buffer_count > 1 && array->length && layout->width)
        expect(array->buffers[1] && (layout->kind != SOL_ARROW_LIST_VIEW || array->buffers[2]), layout, "no values");
    if (layout->kind != SOL_ARROW_DICTIONARY && layout->child_count)
        expect(array->n_children == (int64_t)layout->child_count && array->children, layout, "the wrong children");
}

static bool is_same_array(const struct ArrowArray *a, const struct ArrowArray *b) {
    if (a->length != b->length || a->offset != b->offset || a->n_buffers != b->n_buffers || a->n_children ||
        a->dictionary)
        return false;
    return !a->n_buffers || !memcmp(a->buffers, b->buffers, (size_t)a->n_buffers * sizeof a->buffers[0]);
}

static const SolDictionary *convert_dictionary(SolArena *arena, const SolArrowData *data,
                                               const SolArrowData *previous) {
    const SolArrowData *entries = data->children;
    size_t count = (size_t)entries->array->length;
    bool adds_null = has_null_bitmap(data->array);
    if (previous && is_same_array(entries->array, previous->children->array) &&
        previous->dictionary->count >= count + adds_null)
        return previous->dictionary;
    expect(count < INT32_MAX, data->layout, "too large a dictionary");
    SolDictionary *dictionary = SOL_NEW(arena, SolDictionary);
    dictionary->values = read_flat(arena, entries, 0, count);
    dictionary->count = count + adds_null;
    dictionary->id = sol_dictionary_new_id();
    if (adds_null) {
        SolVector with_null = sol_vector_new_nulls(arena, data->layout->type, count + 1);
        sol_vector_write(&with_null, 0, &dictionary->values, count);
        dictionary->values = with_null;
    }
    return dictionary;
}

SolArrowData sol_arrow_prepare(SolArena *arena, const SolArrowLayout *layout, const struct ArrowArray *array,
                               const SolArrowData *previous) {
    sol_check_stack();
    check_shape(layout, array);
    SolArrowData data = {.layout = layout, .array = array};
    bool is_coded = layout->kind == SOL_ARROW_DICTIONARY;
    data.children = layout->child_count ? SOL_BUFFER(arena, SolArrowData, layout->child_count) : NULL;
    for (size_t i = 0; i < layout->child_count; i++)
        data.children[i] =
            sol_arrow_prepare(arena, &layout->children[i], is_coded ? array->dictionary : array->children[i],
                              previous ? &previous->children[i] : NULL);
    if (is_coded)
        data.dictionary = convert_dictionary(arena, &data, previous);
    return data;
}

SolArrowData sol_arrow_prepare_batch(SolArena *arena, const SolArrowLayout *layout, const struct ArrowArray *batch,
                                     const SolArrowData *previous) {
    SolArrowData data = sol_arrow_prepare(arena, layout, batch, previous);
    size_t rows = (size_t)batch->length;
    if (has_null_bitmap(batch) && memchr(unpack_bits(arena, batch->buffers[0], (size_t)batch->offset, rows), 0, rows))
        sol_raise(SOL_INVALID_ARROW, "An Arrow record batch has rows that are NULL as a whole.");
    return data;
}
