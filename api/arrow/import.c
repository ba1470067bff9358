/* Reading the host's Arrow arrays as vectors. */
#include "api/arrow/slice.h"
#include "kernels/prefetch.h"

bool sol_arrow_has_no_nulls(const SolArrowData *data) {
    SolArrowKind kind = data->layout->kind;
    if (kind == SOL_ARROW_NULL || kind == SOL_ARROW_UNREADABLE || kind == SOL_ARROW_RUNS)
        return false;
    return !has_null_bitmap(data->array) && (kind != SOL_ARROW_DICTIONARY || sol_arrow_has_no_nulls(data->children));
}

/* ---- Fixed widths ---- */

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
    case 16: sol_convert_kernels()->low_halves(source, count, wide); break;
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

static void *read_floats(const Slice *slice) {
    void *source = items(slice, 1, slice->rows);
    if (slice->layout->width == slice->layout->type->width)
        return source;
    float *slots = SOL_BUFFER(slice->arena, float, slice->rows);
    for (size_t i = 0; i < slice->rows; i++)
        slots[i] = sol_float_from_half(((const uint16_t *)source)[i]);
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

static void *read_scattered_lists(const Slice *slice) {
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

static void *read_lists(const Slice *slice) {
    const SolConvertKernels *kernels = sol_convert_kernels();
    if (slice->layout->kind == SOL_ARROW_LIST_VIEW)
        return read_scattered_lists(slice);
    SolOffsets offsets = offsets_of(slice);
    int64_t first = sol_offset_at(offsets, 0);
    int64_t end = sol_offset_at(offsets, slice->rows);
    if (kernels->survey(offsets) == SOL_DOUBTFUL || end > slice->data->children->array->length)
        return read_scattered_lists(slice);
    SolNested *slots = SOL_BUFFER(slice->arena, SolNested, slice->rows);
    kernels->lists(offsets, read_fields(slice, (size_t)first, (size_t)(end - first)), slots);
    return slots;
}

/* ---- Dictionaries and runs ---- */

/* Returns whether they all lie below `entry_count`. */
static bool narrow_codes(const Slice *slice, uint32_t entry_count, uint32_t *codes) {
    const uint64_t *wide = items(slice, 1, slice->rows);
    bool outside = false;
    for (size_t i = 0; i < slice->rows; i++) {
        bool is_valid = !slice->valid || slice->valid[i];
        outside |= is_valid & (wide[i] >= entry_count);
        codes[i] = is_valid ? (uint32_t)wide[i] : entry_count;
    }
    return !outside;
}

static uint32_t *read_codes(const Slice *slice) {
    const SolConvertKernels *kernels = sol_convert_kernels();
    uint32_t entry_count = (uint32_t)slice->data->children->array->length;
    size_t width = slice->layout->width;
    size_t rows = slice->rows;
    bool is_in_place = width == sizeof(uint32_t) && !slice->valid;
    uint32_t *codes = is_in_place ? items(slice, 1, rows) : SOL_BUFFER(slice->arena, uint32_t, rows);
    bool inside;
    if (is_in_place) {
        inside = kernels->greatest_code(codes, rows) < entry_count;
    } else if (width == sizeof(uint64_t)) {
        inside = narrow_codes(slice, entry_count, codes);
    } else {
        uint64_t limit = kernels->widen_codes(items(slice, 1, rows), width, slice->valid, rows, entry_count, codes);
        bool is_negative = !slice->layout->is_unsigned && limit > (uint64_t)1 << (8 * width - 1);
        inside = limit <= entry_count && !is_negative;
    }
    expect(inside, slice->layout, "a code outside its dictionary");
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
    Slice slice = locate_slice(arena, data, first, rows);
    if (has_null_bitmap(data->array))
        slice.valid = unpack_bits(arena, data->array->buffers[0], slice.start, rows);
    return slice;
}

static SolVector read_slice(const Slice *slice) {
    const SolArrowLayout *layout = slice->layout;
    if (layout->kind == SOL_ARROW_RUNS)
        return read_runs(slice);
    if (layout->kind == SOL_ARROW_DICTIONARY)
        return (SolVector){layout->type, SOL_CODED, .codes = read_codes(slice), .dictionary = slice->data->dictionary};
    return (SolVector){layout->type, SOL_FLAT, .data = read_slots(slice), .valid = slice->valid};
}

SolVector sol_arrow_read(SolArena *arena, const SolArrowData *data, size_t first, size_t rows) {
    const SolArrowLayout *layout = data->layout;
    if (layout->kind == SOL_ARROW_UNREADABLE)
        sol_raise(SOL_UNSUPPORTED, "The Arrow column `%s` has the format '%s', which has no SQL type.", layout->name,
                  layout->format);
    if (!rows || layout->kind == SOL_ARROW_NULL)
        return sol_vector_new_nulls(arena, layout->type, rows);
    Slice slice = open_slice(arena, data, first, rows);
    return read_slice(&slice);
}

SolVector sol_arrow_read_field(SolArena *arena, const SolArrowData *data, size_t field, size_t first, size_t rows) {
    return sol_arrow_read(arena, &data->children[field], (size_t)data->array->offset + first, rows);
}

bool sol_arrow_is_in_place(const SolArrowLayout *layout) {
    bool is_number = layout->kind == SOL_ARROW_INTEGER || layout->kind == SOL_ARROW_FLOAT;
    return is_number && layout->width == layout->type->width && !layout->scaling;
}

/* ---- Chosen rows ---- */

/* Whether each row has one item, of a width that can be gathered, in the buffer of values. */
static bool has_item_per_row(const SolArrowLayout *layout) {
    SolArrowKind kind = layout->kind;
    return layout->width <= sizeof(SolInt128) &&
           (kind == SOL_ARROW_INTEGER || kind == SOL_ARROW_FLOAT || kind == SOL_ARROW_BYTES ||
            kind == SOL_ARROW_BYTES_VIEW || kind == SOL_ARROW_DICTIONARY);
}

static uint8_t *take_valid(const Slice *slice, const uint32_t *positions, size_t count) {
    if (!has_null_bitmap(slice->data->array))
        return NULL;
    const uint8_t *bits = slice->data->array->buffers[0];
    uint8_t *valid = SOL_BUFFER(slice->arena, uint8_t, count);
    for (size_t i = 0; i < count; i++) {
        size_t bit = slice->start + positions[i];
        valid[i] = bits[bit / 8] >> bit % 8 & 1;
    }
    return valid;
}

bool sol_arrow_take_field(SolArena *arena, const SolArrowData *data, size_t field, size_t first,
                          const uint32_t *positions, size_t count, SolVector *vector) {
    const SolArrowLayout *layout = data->children[field].layout;
    if (!has_item_per_row(layout))
        return false;
    Slice all =
        locate_slice(arena, &data->children[field], (size_t)data->array->offset + first, positions[count - 1] + 1);
    uint8_t *valid = take_valid(&all, positions, count);
    if (layout->kind == SOL_ARROW_BYTES) {
        *vector = (SolVector){layout->type, SOL_FLAT, sol_arrow_take_strings(&all, positions, count), .valid = valid};
        return true;
    }
    void *gathered = sol_arena_alloc(arena, count * layout->width);
    sol_gather(gathered, items(&all, 1, all.rows), positions, count, layout->width);
    *vector = read_slice(&(Slice){arena, all.data, layout, .rows = count, .valid = valid, .gathered = gathered});
    return true;
}

void sol_arrow_prefetch_field(const SolArrowData *data, size_t field, size_t first, const uint32_t *positions,
                              size_t count) {
    const SolArrowData *column = &data->children[field];
    if (!has_item_per_row(column->layout))
        return;
    size_t start = (size_t)(data->array->offset + column->array->offset) + first;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch((const char *)column->array->buffers[1] + (start + positions[i]) * column->layout->width);
}

void sol_arrow_prefetch_start(const SolArrowData *data, size_t field) {
    const SolArrowData *column = &data->children[field];
    if (!has_item_per_row(column->layout))
        return;
    size_t width = column->layout->width;
    const char *values = (const char *)column->array->buffers[1] + (size_t)column->array->offset * width;
    size_t size = SOL_MIN((size_t)column->array->length * width, SOL_STREAM_AHEAD);
    for (size_t byte = 0; byte < size; byte += SOL_STREAM_LINE)
        __builtin_prefetch(values + byte);
}
