/* Reading the host's Arrow arrays as vectors. */
#include "core/arrow/slice.h"

#include <math.h>

static bool has_null_bitmap(const struct ArrowArray *array) {
    return array->null_count != 0 && array->n_buffers > 0 && array->buffers[0];
}

bool sol_arrow_has_no_nulls(const SolArrowData *data) {
    SolArrowKind kind = data->layout->kind;
    if (kind == SOL_ARROW_NULL || kind == SOL_ARROW_UNREADABLE || kind == SOL_ARROW_RUNS)
        return false;
    return !has_null_bitmap(data->array) && (kind != SOL_ARROW_DICTIONARY || sol_arrow_has_no_nulls(data->children));
}

/* ---- Fixed widths ---- */

static uint8_t *unpack_bits(SolArena *arena, const uint8_t *bits, size_t start, size_t count) {
    size_t byte_count = sol_ceil_div(start % 8 + count, 8);
    uint64_t *words = SOL_BUFFER(arena, uint64_t, byte_count);
    bits += start / 8;
    for (size_t i = 0; i < byte_count; i++) {
        uint64_t spread = (bits[i] * 0x0101010101010101U) & 0x8040201008040201U;
        words[i] = ((spread + 0x7F7F7F7F7F7F7F7FU) >> 7) & 0x0101010101010101U;
    }
    return (uint8_t *)words + start % 8;
}

static void copy_low_halves(int64_t *restrict low, const SolInt128 *restrict wide, size_t count) {
    enum { PER_CACHE_LINE = 4 };
    size_t i = 0;
    for (; i + PER_CACHE_LINE <= count; i += PER_CACHE_LINE) {
        prefetch_past(wide + i, BYTES_AHEAD);
#pragma GCC unroll 4
        for (size_t step = 0; step < PER_CACHE_LINE; step++)
            low[i + step] = (int64_t)wide[i + step];
    }
    for (; i < count; i++)
        low[i] = (int64_t)wide[i];
}

#define WIDEN_FROM(Source)                                                                                             \
    for (size_t i = 0; i < count; i++)                                                                                 \
    wide[i] = (int64_t)((const Source *)source)[i]

/* Integers of up to 64 bits as int64_t, or the low halves of wider ones. */
static const int64_t *as_int64(const Slice *slice, size_t index, size_t count) {
    const void *source = items(slice, index, count);
    size_t width = slice->layout->width;
    if (width == 8)
        return source;
    int64_t *restrict wide = SOL_BUFFER(slice->arena, int64_t, count);
    switch (slice->layout->is_unsigned ? -(int)width : (int)width) {
    case 1: WIDEN_FROM(int8_t); break;
    case 2: WIDEN_FROM(int16_t); break;
    case 4: WIDEN_FROM(int32_t); break;
    case -1: WIDEN_FROM(uint8_t); break;
    case -2: WIDEN_FROM(uint16_t); break;
    case -4: WIDEN_FROM(uint32_t); break;
    case 16: copy_low_halves(wide, source, count); break;
    default:
        for (size_t i = 0; i < count; i++)
            wide[i] = ((const int64_t *)source)[i * width / 8];
    }
    return wide;
}

static const int64_t *rescale(const Slice *slice, const int64_t *values) {
    int64_t scaling = slice->layout->scaling;
    int64_t *scaled = SOL_BUFFER(slice->arena, int64_t, slice->rows);
    bool overflowed = false;
    for (size_t i = 0; i < slice->rows; i++) {
        bool fits;
        if (scaling > 0) {
            fits = !__builtin_mul_overflow(values[i], scaling, &scaled[i]);
        } else {
            scaled[i] = values[i] / -scaling - (values[i] % -scaling < 0);
            fits = slice->layout->type->width == 8 || scaled[i] == (int32_t)scaled[i];
        }
        overflowed |= !fits && (!slice->valid || slice->valid[i]);
    }
    expect(!overflowed, slice->layout, "a value outside the range of its SQL type");
    return scaled;
}

static void *read_wide_decimals(const Slice *slice) {
    SolInt128 *slots = SOL_BUFFER(slice->arena, SolInt128, slice->rows);
    if (slice->layout->width > sizeof(SolInt128)) {
        const SolInt128 *halves = items(slice, 1, slice->rows);
        for (size_t i = 0; i < slice->rows; i++)
            slots[i] = halves[2 * i];
        return slots;
    }
    const int64_t *values = as_int64(slice, 1, slice->rows);
    for (size_t i = 0; i < slice->rows; i++)
        slots[i] = slice->layout->is_unsigned ? (SolInt128)(uint64_t)values[i] : (SolInt128)values[i];
    return slots;
}

static void *read_integers(const Slice *slice) {
    const SolArrowLayout *layout = slice->layout;
    size_t width = layout->type->width;
    if (sol_arrow_is_in_place(layout))
        return items(slice, 1, slice->rows);
    if (width == sizeof(SolInt128))
        return read_wide_decimals(slice);
    const int64_t *values = as_int64(slice, 1, slice->rows);
    if (layout->scaling)
        values = rescale(slice, values);
    if (width == sizeof(int64_t))
        return (void *)values;
    void *slots = sol_arena_alloc(slice->arena, slice->rows * width);
    for (size_t i = 0; width == sizeof(int32_t) && i < slice->rows; i++)
        ((int32_t *)slots)[i] = (int32_t)values[i];
    for (size_t i = 0; width == sizeof(int16_t) && i < slice->rows; i++)
        ((int16_t *)slots)[i] = (int16_t)values[i];
    return slots;
}

static float half_to_float(uint16_t half) {
    int exponent = (half >> 10) & 0x1F;
    float fraction = (float)(half & 0x3FF);
    float size = exponent == 0x1F ? (half & 0x3FF ? NAN : INFINITY)
                 : exponent       ? ldexpf(1024 + fraction, exponent - 25)
                                  : ldexpf(fraction, -24);
    return half >> 15 ? -size : size;
}

static void *read_floats(const Slice *slice) {
    void *source = items(slice, 1, slice->rows);
    if (slice->layout->width == slice->layout->type->width)
        return source;
    float *slots = SOL_BUFFER(slice->arena, float, slice->rows);
    for (size_t i = 0; i < slice->rows; i++)
        slots[i] = half_to_float(((const uint16_t *)source)[i]);
    return slots;
}

static void *read_intervals(const Slice *slice) {
    const void *source = items(slice, 1, slice->rows);
    SolCalendarInterval *slots = SOL_BUFFER(slice->arena, SolCalendarInterval, slice->rows);
    for (size_t i = 0; i < slice->rows; i++) {
        if (slice->layout->kind == SOL_ARROW_DAYS_MILLIS) {
            const int32_t *pair = (const int32_t *)source + 2 * i;
            slots[i] = (SolCalendarInterval){0, pair[0], (int64_t)pair[1] * 1000};
        } else {
            slots[i] = ((const SolCalendarInterval *)source)[i];
            slots[i].micros /= 1000;
        }
    }
    return slots;
}

/* ---- Nested values ---- */

static SolVector read_flat(SolArena *arena, const SolArrowData *data, size_t first, size_t rows) {
    SolVector vector = sol_arrow_read(arena, data, first, rows);
    return sol_vector_flatten(arena, &vector, rows);
}

/* Elements `first` to `first + count - 1` of a list, a map or a struct. */
static const SolVector *read_fields(const Slice *slice, size_t first, size_t count) {
    expect(count <= UINT32_MAX, slice->layout, "over 4 billion elements in one batch");
    const SolArrowData *parent = slice->data;
    if (slice->layout->kind == SOL_ARROW_MAP) {
        parent = parent->children;
        first += (size_t)parent->array->offset;
    }
    SolVector *fields = SOL_BUFFER(slice->arena, SolVector, parent->layout->child_count);
    for (size_t i = 0; i < parent->layout->child_count; i++)
        fields[i] = read_flat(slice->arena, &parent->children[i], first, count);
    return fields;
}

static void *read_evenly_nested(const Slice *slice, size_t length) {
    const SolVector *fields = read_fields(slice, slice->start * length, slice->rows * length);
    SolNested *slots = SOL_BUFFER(slice->arena, SolNested, slice->rows);
    for (size_t i = 0; i < slice->rows; i++)
        slots[i] = (SolNested){fields, (uint32_t)(i * length), (uint32_t)length};
    return slots;
}

static void *read_lists(const Slice *slice) {
    bool has_sizes = slice->layout->kind == SOL_ARROW_LIST_VIEW;
    const int64_t *offsets = as_int64(slice, 1, slice->rows + !has_sizes);
    const int64_t *sizes = has_sizes ? as_int64(slice, 2, slice->rows) : NULL;
    uint64_t available = (uint64_t)slice->data->children->array->length;
    SolNested *slots = SOL_NEW_ARRAY(slice->arena, SolNested, slice->rows);
    uint64_t low = available;
    uint64_t high = 0;
    for (size_t i = 0; i < slice->rows; i++) {
        uint64_t offset = (uint64_t)offsets[i];
        uint64_t size = has_sizes ? (uint64_t)sizes[i] : (uint64_t)offsets[i + 1] - offset;
        if (!size || (slice->valid && !slice->valid[i]))
            continue;
        expect(offset <= available && size <= available - offset, slice->layout, "a list outside its elements");
        slots[i].length = (uint32_t)size;
        low = SOL_MIN(low, offset);
        high = SOL_MAX(high, offset + size);
    }
    low = SOL_MIN(low, high);
    const SolVector *fields = read_fields(slice, low, high - low);
    for (size_t i = 0; i < slice->rows; i++) {
        slots[i].fields = fields;
        slots[i].offset = slots[i].length ? (uint32_t)((uint64_t)offsets[i] - low) : 0;
    }
    return slots;
}

/* ---- Dictionaries and runs ---- */

static uint32_t *read_codes(const Slice *slice) {
    uint32_t entry_count = (uint32_t)slice->data->children->array->length;
    size_t rows = slice->rows;
    bool outside = false;
    uint32_t *codes;
    if (slice->layout->width == sizeof *codes && !slice->valid) {
        codes = items(slice, 1, rows);
        uint32_t any = 0;
        for (size_t i = 0; i < rows; i++)
            any |= codes[i] >= entry_count;
        outside = any;
    } else {
        const int64_t *wide = as_int64(slice, 1, rows);
        codes = SOL_BUFFER(slice->arena, uint32_t, rows);
        for (size_t i = 0; i < rows; i++) {
            bool is_valid = !slice->valid || slice->valid[i];
            outside |= is_valid & ((uint64_t)wide[i] >= entry_count);
            codes[i] = is_valid ? (uint32_t)wide[i] : entry_count;
        }
    }
    expect(!outside, slice->layout, "a code outside its dictionary");
    return codes;
}

static SolVector read_runs(const Slice *slice) {
    const SolArrowData *ends = slice->data->children;
    size_t width = ends->layout->width;
    size_t run_count = (size_t)ends->array->length;
    const char *buffer = (const char *)ends->array->buffers[1] + (size_t)ends->array->offset * width;
    size_t first = 0;
    for (size_t past = run_count; first < past;) {
        size_t middle = first + (past - first) / 2;
        if (integer_at(buffer, width, middle) <= (int64_t)slice->start)
            first = middle + 1;
        else
            past = middle;
    }
    uint32_t *positions = SOL_BUFFER(slice->arena, uint32_t, slice->rows);
    size_t run = first;
    for (size_t i = 0; i < slice->rows; i++) {
        while (run < run_count && integer_at(buffer, width, run) <= (int64_t)(slice->start + i))
            run++;
        positions[i] = (uint32_t)(run - first);
    }
    expect(run < run_count, slice->layout, "runs that end too early");
    SolVector values = read_flat(slice->arena, &slice->data->children[1], first, run - first + 1);
    return sol_vector_take(slice->arena, &values, positions, slice->rows);
}

static void *read_slots(const Slice *slice) {
    switch (slice->layout->kind) {
    case SOL_ARROW_BITS: return unpack_bits(slice->arena, slice->data->array->buffers[1], slice->start, slice->rows);
    case SOL_ARROW_FLOAT: return read_floats(slice);
    case SOL_ARROW_INTEGER: return read_integers(slice);
    case SOL_ARROW_DAYS_MILLIS:
    case SOL_ARROW_MONTHS_DAYS_NANOS: return read_intervals(slice);
    case SOL_ARROW_BYTES:
    case SOL_ARROW_BYTES_VIEW:
    case SOL_ARROW_FIXED_BYTES: return sol_arrow_read_strings(slice);
    case SOL_ARROW_LIST:
    case SOL_ARROW_LIST_VIEW:
    case SOL_ARROW_MAP: return read_lists(slice);
    case SOL_ARROW_FIXED_LIST: return read_evenly_nested(slice, slice->layout->width);
    case SOL_ARROW_STRUCT: return read_evenly_nested(slice, 1);
    default: SOL_UNREACHABLE();
    }
}

static Slice open_slice(SolArena *arena, const SolArrowData *data, size_t first, size_t rows) {
    const struct ArrowArray *array = data->array;
    expect(first + rows <= (size_t)array->length, data->layout, "fewer rows than its parent needs");
    Slice slice = {arena, data, data->layout, (size_t)array->offset + first, rows, NULL};
    if (has_null_bitmap(array))
        slice.valid = unpack_bits(arena, array->buffers[0], slice.start, rows);
    return slice;
}

SolVector sol_arrow_read(SolArena *arena, const SolArrowData *data, size_t first, size_t rows) {
    const SolArrowLayout *layout = data->layout;
    if (layout->kind == SOL_ARROW_UNREADABLE)
        sol_raise(SOL_UNSUPPORTED, "The Arrow column `%s` has the format '%s', which has no SQL type.", layout->name,
                  layout->format);
    if (!rows || layout->kind == SOL_ARROW_NULL)
        return sol_vector_new_nulls(arena, layout->type, rows);
    Slice slice = open_slice(arena, data, first, rows);
    if (layout->kind == SOL_ARROW_RUNS)
        return read_runs(&slice);
    if (layout->kind == SOL_ARROW_DICTIONARY)
        return (SolVector){layout->type, SOL_CODED, .codes = read_codes(&slice), .dictionary = data->dictionary};
    return (SolVector){layout->type, SOL_FLAT, .data = read_slots(&slice), .valid = slice.valid};
}

SolVector sol_arrow_read_field(SolArena *arena, const SolArrowData *data, size_t field, size_t first, size_t rows) {
    return sol_arrow_read(arena, &data->children[field], (size_t)data->array->offset + first, rows);
}

bool sol_arrow_is_in_place(const SolArrowLayout *layout) {
    bool is_number = layout->kind == SOL_ARROW_INTEGER || layout->kind == SOL_ARROW_FLOAT;
    return is_number && layout->width == layout->type->width && !layout->scaling;
}

static bool is_narrowed_decimal(const SolArrowLayout *layout) {
    return layout->kind == SOL_ARROW_INTEGER && layout->width == sizeof(SolInt128) &&
           layout->type->width == sizeof(int64_t);
}

static void *take_low_halves(const Slice *slice, const uint32_t *positions, size_t count) {
    const SolInt128 *wide = items(slice, 1, slice->rows);
    int64_t *slots = SOL_BUFFER(slice->arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        slots[i] = (int64_t)wide[positions[i]];
    return slots;
}

bool sol_arrow_take_field(SolArena *arena, const SolArrowData *data, size_t field, size_t first,
                          const uint32_t *positions, size_t count, SolVector *vector) {
    const SolArrowLayout *layout = data->children[field].layout;
    bool is_text = layout->kind == SOL_ARROW_BYTES || layout->kind == SOL_ARROW_BYTES_VIEW;
    if (!is_text && !is_narrowed_decimal(layout))
        return false;
    Slice slice =
        open_slice(arena, &data->children[field], (size_t)data->array->offset + first, positions[count - 1] + 1);
    *vector = (SolVector){layout->type, SOL_FLAT, .valid = slice.valid ? SOL_BUFFER(arena, uint8_t, count) : NULL};
    if (slice.valid)
        sol_gather(vector->valid, slice.valid, positions, count, 1);
    vector->data = is_text ? sol_arrow_take_strings(&slice, positions, count, vector->valid)
                           : take_low_halves(&slice, positions, count);
    return true;
}

void sol_arrow_prefetch_field(const SolArrowData *data, size_t field, size_t first, const uint32_t *positions,
                              size_t count) {
    const SolArrowData *column = &data->children[field];
    SolArrowKind kind = column->layout->kind;
    if (kind != SOL_ARROW_INTEGER && kind != SOL_ARROW_FLOAT && kind != SOL_ARROW_BYTES &&
        kind != SOL_ARROW_BYTES_VIEW && kind != SOL_ARROW_DICTIONARY)
        return;
    size_t start = (size_t)(data->array->offset + column->array->offset) + first;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch((const char *)column->array->buffers[1] + (start + positions[i]) * column->layout->width);
}

/* ---- Preparing ---- */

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
    if (has_null_bitmap(batch) &&
        memchr(open_slice(arena, &data, 0, (size_t)batch->length).valid, 0, (size_t)batch->length))
        sol_raise(SOL_INVALID_ARROW, "An Arrow record batch has rows that are NULL as a whole.");
    return data;
}
