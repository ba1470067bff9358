/* Arrow's layouts of strings, as views that point into the host's buffers. */
#include "core/arrow/slice.h"

typedef uint64_t SlotBits __attribute__((vector_size(sizeof(SolString))));

/* A slot is made from the 16 bytes that start this far before its string. */
enum { LEAD = sizeof(uint32_t) };

#define BYTES_MASK(count) ((count) <= 0 ? 0 : (count) >= 8 ? UINT64_MAX : ((uint64_t)1 << (8 * ((count)&7))) - 1)
#define SHAPE(length)                                                                                                  \
    {                                                                                                                  \
        {BYTES_MASK(length) << 32, BYTES_MASK((length)-SOL_STRING_PREFIX)}, { length, 0 }                              \
    }

/* For each length of a short string, which of those bytes to keep and what to add. */
static const struct {
    SlotBits keep, add;
} shapes[SOL_STRING_INLINE + 1] = {SHAPE(0), SHAPE(1), SHAPE(2), SHAPE(3),  SHAPE(4),  SHAPE(5), SHAPE(6),
                                   SHAPE(7), SHAPE(8), SHAPE(9), SHAPE(10), SHAPE(11), SHAPE(12)};

SOL_INLINE SlotBits short_slot(const char *bytes, uint64_t length) {
    SlotBits bits;
    memcpy(&bits, bytes - LEAD, sizeof bits);
    return (bits & shapes[length].keep) | shapes[length].add;
}

/* Without a branch, since lengths on both sides of the limit are often mixed. */
SOL_INLINE SlotBits any_slot(const char *bytes, uint64_t length) {
    size_t shape = SOL_MIN(length, SOL_STRING_INLINE);
    uint64_t is_long = -(uint64_t)(length > SOL_STRING_INLINE);
    uint64_t head = (sol_load64(bytes - LEAD) & shapes[shape].keep[0]) | length;
    uint64_t rest = sol_load64(bytes + SOL_STRING_PREFIX) & shapes[shape].keep[1];
    return (SlotBits){head, (rest & ~is_long) | ((uintptr_t)bytes & is_long)};
}

/* The bytes of a layout with offsets, as far as the array is known to have them. */
typedef struct Bytes {
    const char *data;
    int64_t size;
} Bytes;

static Bytes bytes_of(const Slice *slice) {
    const struct ArrowArray *array = slice->data->array;
    if (!array->buffers[2])
        return (Bytes){"", 0};
    return (Bytes){array->buffers[2],
                   integer_at(array->buffers[1], slice->layout->width, (size_t)(array->offset + array->length))};
}

SOL_INLINE SolString checked_string(const Slice *slice, Bytes bytes, int64_t begin, int64_t end) {
    expect(begin >= 0 && begin <= end && end <= bytes.size, slice->layout, "offsets out of order");
    expect(end - begin <= INT32_MAX, slice->layout, "a value of 2 GB");
    return sol_string(bytes.data + begin, (size_t)(end - begin));
}

typedef enum Lengths { ALL_SHORT, MIXED, DOUBTFUL } Lengths;

#define DEFINE_SURVEY(name, Offset)                                                                                    \
    static Lengths name(const Offset *offsets, size_t rows) {                                                          \
        Offset any_bits = offsets[rows];                                                                               \
        Offset lengths = 0;                                                                                            \
        Offset spare = 0;                                                                                              \
        for (size_t i = 0; i < rows; i++) {                                                                            \
            any_bits |= offsets[i];                                                                                    \
            lengths |= offsets[i + 1] - offsets[i];                                                                    \
            spare |= SOL_STRING_INLINE - (offsets[i + 1] - offsets[i]);                                                \
        }                                                                                                              \
        if (any_bits >> (8 * sizeof(Offset) - 1) || lengths > INT32_MAX)                                               \
            return DOUBTFUL;                                                                                           \
        return spare > INT32_MAX ? MIXED : ALL_SHORT;                                                                  \
    }

/* One vectorized pass shows that the offsets ascend, so that the loops after it need no checks. */
DEFINE_SURVEY(survey_32, uint32_t)
DEFINE_SURVEY(survey_64, uint64_t)

SOL_INLINE SlotBits slot_at(const char *bytes, const void *offsets, size_t width, size_t row, Lengths lengths) {
    int64_t begin = integer_at(offsets, width, row);
    uint64_t length = (uint64_t)(integer_at(offsets, width, row + 1) - begin);
    return lengths == ALL_SHORT ? short_slot(bytes + begin, length) : any_slot(bytes + begin, length);
}

SOL_INLINE void fill_slots(SlotBits *slots, const char *bytes, const void *offsets, size_t width, size_t first,
                           size_t end, Lengths lengths) {
    enum { BLOCK_ROWS = 4 };
    for (; first + BLOCK_ROWS <= end; first += BLOCK_ROWS) {
        prefetch_past(bytes, (uint64_t)integer_at(offsets, width, first) + BYTES_AHEAD);
        prefetch_past(offsets, (first + SOL_BATCH_ROWS) * width);
#pragma GCC unroll 4
        for (size_t step = 0; step < BLOCK_ROWS; step++)
            slots[first + step] = slot_at(bytes, offsets, width, first + step, lengths);
    }
    for (; first < end; first++)
        slots[first] = slot_at(bytes, offsets, width, first, lengths);
}

SOL_INLINE SolString *read_offsets(const Slice *slice, size_t width) {
    Bytes bytes = bytes_of(slice);
    size_t rows = slice->rows;
    const void *offsets = items(slice, 1, rows + 1);
    SlotBits *slots = SOL_BUFFER(slice->arena, SlotBits, rows);
    Lengths lengths = width == sizeof(uint32_t) ? survey_32(offsets, rows) : survey_64(offsets, rows);

    /* Rows at either end of the buffer have no 16 bytes around them. */
    size_t first = 0;
    size_t end = lengths == DOUBTFUL || integer_at(offsets, width, rows) > bytes.size ? 0 : rows;
    while (first < end && integer_at(offsets, width, first) < LEAD)
        first++;
    while (first < end && integer_at(offsets, width, end - 1) > bytes.size - SOL_STRING_INLINE)
        end--;
    for (size_t i = first ? 0 : end; i < rows; i = i + 1 == first ? end : i + 1)
        ((SolString *)slots)[i] =
            checked_string(slice, bytes, integer_at(offsets, width, i), integer_at(offsets, width, i + 1));

    if (lengths == ALL_SHORT)
        fill_slots(slots, bytes.data, offsets, width, first, end, ALL_SHORT);
    else
        fill_slots(slots, bytes.data, offsets, width, first, end, MIXED);
    return (SolString *)slots;
}

static SolString *take_offsets(const Slice *slice, const uint32_t *positions, size_t count) {
    Bytes bytes = bytes_of(slice);
    size_t width = slice->layout->width;
    const void *offsets = items(slice, 1, slice->rows + 1);
    SolString *slots = SOL_BUFFER(slice->arena, SolString, count);
    for (size_t i = 0; i < count; i++)
        prefetch_past(bytes.data, (uint64_t)integer_at(offsets, width, positions[i]));
    for (size_t i = 0; i < count; i++)
        slots[i] = checked_string(slice, bytes, integer_at(offsets, width, positions[i]),
                                  integer_at(offsets, width, positions[i] + 1));
    return slots;
}

/* A view of a short string is already a SolString. That of a long one has a buffer and an offset for a pointer. */
static SolString *resolve_views(const Slice *slice, SolString *slots, size_t count, const uint8_t *valid) {
    enum { FIRST_DATA_BUFFER = 2, OTHER_BUFFERS = 3 };
    const struct ArrowArray *array = slice->data->array;
    const void *sizes = array->buffers[array->n_buffers - 1];
    for (size_t i = 0; i < count; i++) {
        if (slots[i].length <= SOL_STRING_INLINE)
            continue;
        if (valid && !valid[i]) {
            slots[i] = (SolString){0};
            continue;
        }
        uint64_t place = sol_load64(&slots[i].pointer);
        uint32_t buffer = (uint32_t)place;
        int64_t offset = (int64_t)(place >> 32);
        expect(buffer < array->n_buffers - OTHER_BUFFERS &&
                   offset + slots[i].length <= integer_at(sizes, sizeof(int64_t), buffer),
               slice->layout, "a view outside its buffers");
        slots[i].pointer = (const char *)array->buffers[FIRST_DATA_BUFFER + buffer] + offset;
    }
    return slots;
}

static SolString *read_views(const Slice *slice) {
    SolString *views = items(slice, 1, slice->rows);
    uint64_t spare = 0;
    for (size_t i = 0; i < slice->rows; i++)
        spare |= SOL_STRING_INLINE - (uint64_t)views[i].length;
    if (spare <= INT32_MAX)
        return views;
    return resolve_views(slice, sol_arena_copy(slice->arena, views, slice->rows * sizeof *views), slice->rows,
                         slice->valid);
}

static SolString *read_fixed_bytes(const Slice *slice) {
    size_t width = slice->layout->width;
    const char *bytes = width ? slice->data->array->buffers[1] : "";
    SolString *slots = SOL_BUFFER(slice->arena, SolString, slice->rows);
    for (size_t i = 0; i < slice->rows; i++)
        slots[i] = sol_string(bytes + (slice->start + i) * width, width);
    return slots;
}

SolString *sol_arrow_read_strings(const Slice *slice) {
    if (slice->layout->kind == SOL_ARROW_BYTES)
        return slice->layout->width == sizeof(int32_t) ? read_offsets(slice, sizeof(int32_t))
                                                       : read_offsets(slice, sizeof(int64_t));
    return slice->layout->kind == SOL_ARROW_BYTES_VIEW ? read_views(slice) : read_fixed_bytes(slice);
}

SolString *sol_arrow_take_strings(const Slice *slice, const uint32_t *positions, size_t count, const uint8_t *valid) {
    if (slice->layout->kind == SOL_ARROW_BYTES)
        return take_offsets(slice, positions, count);
    SolString *slots = SOL_BUFFER(slice->arena, SolString, count);
    sol_gather(slots, items(slice, 1, slice->rows), positions, count, sizeof *slots);
    return resolve_views(slice, slots, count, valid);
}
