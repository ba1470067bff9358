/* Each encoding gives stored values, as sol_convert takes them. Only the selected ones are converted and checked. */
#include "io/parquet/values.h"

#include "kernels/filter.h"

_Static_assert((int)SOL_READ_BUFFER_SLACK >= (int)SOL_DECODE_SLACK, "kernels read past the end of a page");

typedef struct Stored {
    const void *values;
    SolBytes text; /* bytes that hold every string among them; if these are ASCII, no more checks are needed */
} Stored;

static void require(const SolValues *values, bool condition) {
    if (!condition)
        sol_pages_fail(values->pages, "a page's values are damaged or cut short");
}

SolVector sol_selection_apply(SolArena *arena, const SolVector *vector, SolSelection selection) {
    if (!selection.positions)
        return *vector;
    SolVector column = *vector;
    SolBatch batch = {selection.rows, 1, &column};
    return sol_batch_compact(arena, &batch, selection.positions, selection.count).columns[0];
}

static bool suits(SolEncoding encoding, SolPhysicalType physical) {
    switch (encoding) {
    case SOL_ENCODING_PLAIN: return true;
    case SOL_ENCODING_RLE: return physical == SOL_PHYSICAL_BOOLEAN;
    case SOL_ENCODING_DELTA_BINARY_PACKED: return physical == SOL_PHYSICAL_INT32 || physical == SOL_PHYSICAL_INT64;
    case SOL_ENCODING_DELTA_LENGTH_BYTE_ARRAY: return physical == SOL_PHYSICAL_BYTE_ARRAY;
    case SOL_ENCODING_DELTA_BYTE_ARRAY: return physical >= SOL_PHYSICAL_BYTE_ARRAY;
    case SOL_ENCODING_BYTE_STREAM_SPLIT: return physical != SOL_PHYSICAL_BOOLEAN && physical != SOL_PHYSICAL_BYTE_ARRAY;
    default: return false;
    }
}

static void open_lengths(SolValues *values, SolDeltas *lengths) {
    require(values, sol_deltas_open(lengths, values->bytes) && sol_deltas_find_end(lengths, &values->bytes));
}

void sol_values_open(SolValues *values, const SolPages *pages, const SolConversion *conversion, SolEncoding encoding,
                     SolBytes bytes) {
    const SolParquetLeaf *leaf = conversion->leaf;
    values->pages = pages;
    values->conversion = conversion;
    values->encoding = encoding;
    values->bytes = bytes;
    if (!suits(encoding, leaf->physical))
        sol_raise(SOL_UNSUPPORTED, "Column `%s` of %s has a page in encoding %d, which is not supported for its type.",
                  pages->column_name, pages->input->path, (int)encoding);
    switch (encoding) {
    case SOL_ENCODING_RLE:
        require(values, sol_bytes_left(&bytes) >= 4);
        values->booleans = sol_hybrid((SolBytes){bytes.cursor + 4, bytes.end}, 1);
        break;
    case SOL_ENCODING_DELTA_BINARY_PACKED: require(values, sol_deltas_open(&values->deltas, bytes)); break;
    case SOL_ENCODING_DELTA_LENGTH_BYTE_ARRAY: open_lengths(values, &values->deltas); break;
    case SOL_ENCODING_DELTA_BYTE_ARRAY:
        open_lengths(values, &values->prefix_lengths);
        open_lengths(values, &values->deltas);
        values->previous_length = 0;
        break;
    case SOL_ENCODING_BYTE_STREAM_SPLIT:
        values->stream_size = sol_bytes_left(&bytes) / (size_t)leaf->width;
        require(values, sol_bytes_left(&bytes) % (size_t)leaf->width == 0);
        values->bytes.end = bytes.cursor + values->stream_size;
        break;
    default: values->booleans = sol_hybrid_packed(bytes, 1);
    }
}

static SolBytes take_bytes(SolValues *values, uint64_t size) {
    SolBytes taken;
    require(values, sol_bytes_take(&values->bytes, size, &taken));
    return taken;
}

static uint32_t *read_deltas32(SolValues *values, SolArena *arena, SolDeltas *deltas, size_t count) {
    uint32_t *numbers = SOL_DECODE_BUFFER(arena, uint32_t, count);
    require(values, sol_unpack_kernels()->delta32(deltas, numbers, count));
    return numbers;
}

static Stored read_delta_integers(SolValues *values, SolArena *arena, size_t count) {
    if (values->conversion->leaf->physical == SOL_PHYSICAL_INT32)
        return (Stored){.values = read_deltas32(values, arena, &values->deltas, count)};
    uint64_t *numbers = SOL_DECODE_BUFFER(arena, uint64_t, count);
    require(values, sol_unpack_kernels()->delta64(&values->deltas, numbers, count));
    return (Stored){.values = numbers};
}

static Stored view_adjacent(SolValues *values, SolArena *arena, SolBytes *bytes, const uint32_t *lengths,
                            size_t count) {
    const uint8_t *start = bytes->cursor;
    SolString *strings = SOL_DECODE_BUFFER(arena, SolString, count);
    require(values, sol_page_text_kernels()->adjacent_strings(bytes, lengths, count, strings));
    return (Stored){strings, {start, bytes->cursor}};
}

/* Each value is a prefix of the one before and then a suffix. They are rebuilt end to end. */
static Stored read_prefixed(SolValues *values, SolArena *arena, size_t count) {
    const uint32_t *prefixes = read_deltas32(values, arena, &values->prefix_lengths, count);
    uint32_t *lengths = read_deltas32(values, arena, &values->deltas, count);
    size_t fixed_length = (size_t)values->conversion->leaf->width;
    uint64_t suffix_total = 0;
    uint64_t total = 0;
    uint64_t length = values->previous_length;
    bool is_sound = true;
    for (size_t i = 0; i < count; i++) {
        is_sound &= prefixes[i] <= length;
        suffix_total += lengths[i];
        length = (uint64_t)prefixes[i] + lengths[i];
        is_sound &= !fixed_length || length == fixed_length;
        total += length;
    }
    require(values, is_sound);

    const uint8_t *stored_suffixes = take_bytes(values, suffix_total).cursor;
    uint8_t *suffixes = SOL_DECODE_BUFFER(arena, uint8_t, SOL_DECODE_SLACK + suffix_total) + SOL_DECODE_SLACK;
    memcpy(suffixes, stored_suffixes, suffix_total);
    uint8_t *start = SOL_DECODE_BUFFER(arena, uint8_t, total);
    uint8_t *end = start + total;
    sol_page_text_kernels()->join_prefixes(start, values->previous_length ? values->previous.data : suffixes, suffixes,
                                           prefixes, lengths, count);
    memcpy(sol_read_buffer_reserve(&values->previous, values->pages->input->memory, length), end - length, length);
    values->previous_length = length;
    SolBytes rebuilt = {start, end};
    return fixed_length ? (Stored){start, rebuilt} : view_adjacent(values, arena, &rebuilt, lengths, count);
}

static Stored read_split(SolValues *values, SolArena *arena, size_t count) {
    size_t width = (size_t)values->conversion->leaf->width;
    const uint8_t *first_stream = take_bytes(values, count).cursor;
    uint8_t *joined = SOL_DECODE_BUFFER(arena, uint8_t, count * width);
    sol_slot_kernels()->join_streams(joined, first_stream, values->stream_size, count, width);
    return (Stored){joined, {joined, joined + count * width}};
}

static Stored read_plain_strings(SolValues *values, SolArena *arena, SolSelection selection) {
    const uint8_t *start = values->bytes.cursor;
    SolString *strings = SOL_DECODE_BUFFER(arena, SolString, selection.count);
    require(values, sol_page_text_kernels()->plain_strings(&values->bytes, selection.rows, selection.positions,
                                                           selection.count, strings));
    return (Stored){strings, {start, values->bytes.cursor}};
}

static Stored read_all(SolValues *values, SolArena *arena, size_t count) {
    const SolParquetLeaf *leaf = values->conversion->leaf;
    if (leaf->physical == SOL_PHYSICAL_BOOLEAN) {
        uint8_t *booleans = SOL_DECODE_BUFFER(arena, uint8_t, count);
        require(values, sol_unpack_kernels()->hybrid_bits(&values->booleans, booleans, count));
        return (Stored){.values = booleans};
    }
    switch (values->encoding) {
    case SOL_ENCODING_DELTA_BINARY_PACKED: return read_delta_integers(values, arena, count);
    case SOL_ENCODING_DELTA_LENGTH_BYTE_ARRAY:
        return view_adjacent(values, arena, &values->bytes, read_deltas32(values, arena, &values->deltas, count),
                             count);
    case SOL_ENCODING_DELTA_BYTE_ARRAY: return read_prefixed(values, arena, count);
    case SOL_ENCODING_BYTE_STREAM_SPLIT: return read_split(values, arena, count);
    default: {
        SolBytes bytes = take_bytes(values, count * (uint64_t)leaf->width);
        return (Stored){bytes.cursor, bytes};
    }
    }
}

/* `copy_size` is at least `size`: the slack on both sides lets an odd size be copied as an even one. */
SOL_INLINE void gather_unaligned(uint8_t *target, const uint8_t *source, SolSelection selection, size_t size,
                                 size_t copy_size) {
#pragma GCC unroll 4
    for (size_t i = 0; i < selection.count; i++)
        memcpy(target + i * size, source + selection.positions[i] * size, copy_size);
}

static Stored read_selected(SolValues *values, SolArena *arena, SolSelection selection) {
    const SolParquetLeaf *leaf = values->conversion->leaf;
    if (values->encoding == SOL_ENCODING_PLAIN && leaf->physical == SOL_PHYSICAL_BYTE_ARRAY)
        return read_plain_strings(values, arena, selection);
    Stored stored = read_all(values, arena, selection.rows);
    if (!selection.positions)
        return stored;
    size_t size = sol_stored_size(leaf);
    uint8_t *selected = SOL_DECODE_BUFFER(arena, uint8_t, selection.count * size);
    if (size == 4)
        gather_unaligned(selected, stored.values, selection, 4, 4);
    else if (size <= 8)
        gather_unaligned(selected, stored.values, selection, size, 8);
    else if (size <= 16)
        gather_unaligned(selected, stored.values, selection, size, 16);
    else
        gather_unaligned(selected, stored.values, selection, size, size);
    stored.values = selected;
    return stored;
}

static bool is_utf8(SolBytes text, const SolString *strings, SolSelection selection) {
    const SolTextKernels *kernels = sol_page_text_kernels();
    bool is_sparse = selection.count < selection.rows / 16;
    return (!is_sparse && kernels->is_ascii(text.cursor, sol_bytes_left(&text))) ||
           kernels->are_utf8(strings, selection.count);
}

SolVector sol_values_read(SolValues *values, SolArena *arena, SolSelection selection) {
    Stored stored = read_selected(values, arena, selection);
    SolVector vector;
    const char *problem = sol_convert(values->conversion, arena, stored.values, selection.count, &vector);
    if (problem)
        sol_pages_fail(values->pages, problem);
    if (sol_conversion_reads_text(values->conversion) && !is_utf8(stored.text, vector.data, selection))
        sol_pages_fail(values->pages, "a string is not valid UTF-8");
    return vector;
}

void sol_values_skip(SolValues *values, SolArena *scratch, size_t count) {
    static const uint32_t no_positions[1];
    if (values->encoding == SOL_ENCODING_BYTE_STREAM_SPLIT) {
        take_bytes(values, count);
        return;
    }
    for (size_t done = 0; done < count; done += SOL_BATCH_ROWS) {
        SolArenaMark mark = sol_arena_mark(scratch);
        read_selected(values, scratch, (SolSelection){SOL_MIN(count - done, SOL_BATCH_ROWS), no_positions, 0});
        sol_arena_rewind(scratch, mark);
    }
}
