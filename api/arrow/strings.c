/* Arrow's layouts of strings, as views that point into the host's buffers. */
#include "api/arrow/slice.h"
#include "kernels/expr/mask.h"
#include "kernels/filter.h"
#include "kernels/prefetch.h"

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

SOL_INLINE SolString checked_string(const Slice *slice, Bytes bytes, SolOffsets offsets, size_t row) {
    int64_t begin = sol_offset_at(offsets, row);
    int64_t end = sol_offset_at(offsets, row + 1);
    expect(begin >= 0 && begin <= end && end <= bytes.size, slice->layout, "offsets out of order");
    expect(end - begin <= INT32_MAX, slice->layout, "a value of 2 GB");
    return sol_string(bytes.data + begin, (size_t)(end - begin));
}

static SolString *read_offsets(const Slice *slice) {
    const SolConvertKernels *kernels = sol_convert_kernels();
    Bytes bytes = bytes_of(slice);
    SolOffsets offsets = offsets_of(slice);
    SolString *slots = SOL_BUFFER(slice->arena, SolString, slice->rows);
    SolLengths lengths = kernels->survey(offsets);

    /* The kernel reads around each string, and so cannot take those at either end of the buffer. */
    size_t first = 0;
    size_t end = lengths == SOL_DOUBTFUL || sol_offset_at(offsets, slice->rows) > bytes.size ? 0 : slice->rows;
    while (first < end && sol_offset_at(offsets, first) < SOL_READ_BEFORE_STRING)
        first++;
    while (first < end && sol_offset_at(offsets, end - 1) > bytes.size - SOL_READ_FROM_STRING)
        end--;
    for (size_t row = 0; row < first; row++)
        slots[row] = checked_string(slice, bytes, offsets, row);
    kernels->strings(sol_offsets_between(offsets, first, end), lengths, bytes.data, slots + first);
    for (size_t row = end; row < slice->rows; row++)
        slots[row] = checked_string(slice, bytes, offsets, row);
    return slots;
}

SolString *sol_arrow_take_strings(const Slice *slice, const uint32_t *positions, size_t count) {
    Bytes bytes = bytes_of(slice);
    SolOffsets offsets = offsets_of(slice);
    SolString *slots = SOL_BUFFER(slice->arena, SolString, count);
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch((const void *)((uintptr_t)bytes.data + (uint64_t)sol_offset_at(offsets, positions[i])));
    for (size_t i = 0; i < count; i++)
        slots[i] = checked_string(slice, bytes, offsets, positions[i]);
    return slots;
}

/* The last bytes of a string, in the upper end of a word. */
typedef struct Ending {
    uint64_t bytes, mask;
} Ending;

static Ending ending_of(const SolString *text) {
    Ending ending = {0};
    size_t size = SOL_MIN(text->length, sizeof ending.bytes);
    memcpy((char *)(&ending.bytes + 1) - size, sol_string_data(text) + text->length - size, size);
    memset((char *)(&ending.mask + 1) - size, UINT8_MAX, size);
    return ending;
}

/* A row whose last word lies outside the bytes is kept, for the filter to judge. */
SOL_INLINE size_t keep_by_ending(Bytes bytes, SolOffsets offsets, Ending ending, const uint32_t *positions,
                                 size_t count, uint32_t *kept) {
    uint64_t words = (uint64_t)SOL_MAX(bytes.size, 7) - 7;
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t row = positions[i];
        uint64_t last_word = (uint64_t)sol_offset_at(offsets, row + 1) - sizeof(uint64_t);
        bool may_match = true;
        if (SOL_LIKELY(last_word < words)) {
            sol_prefetch_ahead(bytes.data + last_word, 1);
            may_match = (sol_load64(bytes.data + last_word) & ending.mask) == ending.bytes;
        }
        kept[kept_count] = row;
        kept_count += may_match;
    }
    return kept_count;
}

/* Where the bytes of a long string's view lie, or NULL if that is outside the array's buffers. */
SOL_INLINE const char *follow_view(const struct ArrowArray *array, const SolString *view) {
    enum { FIRST_DATA_BUFFER = 2, OTHER_BUFFERS = 3 };
    uint64_t place = sol_load64(&view->pointer);
    uint32_t buffer = (uint32_t)place;
    int64_t offset = (int64_t)(place >> 32);
    if (SOL_UNLIKELY(buffer >= array->n_buffers - OTHER_BUFFERS ||
                     offset + view->length > integer_at(array->buffers[array->n_buffers - 1], sizeof(int64_t), buffer)))
        return NULL;
    const char *bytes = (const char *)array->buffers[FIRST_DATA_BUFFER + buffer] + offset;
    sol_prefetch_ahead(bytes, 1);
    return bytes;
}

static size_t sift_views(const Slice *slice, const SolString *text, uint32_t *kept) {
    const struct ArrowArray array = *slice->data->array;
    const SolString *views = items(slice, 1, slice->rows);
    uint8_t *mask = SOL_BUFFER(slice->arena, uint8_t, slice->rows);
    sol_mask_kernels()->match_views(views, text, slice->rows, mask);
    size_t count = sol_select_mask(mask, slice->rows, kept);
    if (text->length <= SOL_STRING_INLINE)
        return count;
    size_t last_word = text->length - sizeof(uint64_t);
    uint64_t ending = ending_of(text).bytes;
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        const char *bytes = follow_view(&array, &views[kept[i]]);
        kept[kept_count] = kept[i];
        kept_count += !bytes || sol_load64(bytes + last_word) == ending;
    }
    return kept_count;
}

size_t sol_arrow_sift_field(SolArena *arena, const SolArrowData *data, size_t field, size_t first,
                            const uint32_t *positions, size_t count, const SolString *text, uint32_t *kept) {
    Slice slice = locate_slice(arena, &data->children[field], (size_t)data->array->offset + first,
                               positions ? positions[count - 1] + 1 : count);
    if (slice.layout->kind == SOL_ARROW_BYTES_VIEW && !positions)
        return sift_views(&slice, text, kept);
    if (slice.layout->kind == SOL_ARROW_BYTES_VIEW) {
        memcpy(kept, positions, count * sizeof *kept);
        return count;
    }
    SolOffsets offsets = offsets_of(&slice);
    if (!positions) {
        count = sol_convert_kernels()->select_length(offsets, text->length, kept);
        positions = kept;
    }
    return keep_by_ending(bytes_of(&slice), offsets, ending_of(text), positions, count, kept);
}

/* A view of a short string is already a SolString. That of a long one has a buffer and an offset for a pointer. */
static SolString *resolve_views(const Slice *slice, SolString *slots) {
    const struct ArrowArray array = *slice->data->array;
    const uint8_t *valid = slice->valid;
    for (size_t i = 0, rows = slice->rows; i < rows; i++) {
        if (slots[i].length <= SOL_STRING_INLINE)
            continue;
        if (valid && !valid[i]) {
            slots[i] = (SolString){0};
            continue;
        }
        slots[i].pointer = follow_view(&array, &slots[i]);
        expect(slots[i].pointer, slice->layout, "a view outside its buffers");
    }
    return slots;
}

static SolString *read_views(const Slice *slice) {
    SolString *views = items(slice, 1, slice->rows);
    if (sol_convert_kernels()->longest_string(views, slice->rows) <= SOL_STRING_INLINE)
        return views;
    return resolve_views(slice, sol_arena_copy(slice->arena, views, slice->rows * sizeof *views));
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
        return read_offsets(slice);
    return slice->layout->kind == SOL_ARROW_BYTES_VIEW ? read_views(slice) : read_fixed_bytes(slice);
}
