/* Levels, the dictionary, and the choice of a vector's form. */
#include "io/parquet/chunk.h"

#include "kernels/decode/levels.h"

/* A dictionary is kept for later operators only if its entries serve this many values each, on average. */
enum { MIN_USES_OF_NUMBER = 4, MIN_USES_OF_STRING = 2 };

static void require_levels(const SolChunk *chunk, bool condition) {
    if (!condition)
        sol_pages_fail(&chunk->pages, "a page's levels are damaged or cut short");
}

static void require_codes(const SolChunk *chunk, bool condition) {
    if (!condition)
        sol_pages_fail(&chunk->pages, "a page's dictionary codes are damaged or cut short");
}

void sol_chunk_open(SolChunk *chunk, const SolParquetInput *input, const SolRowGroup *group,
                    const SolBinding *binding) {
    chunk->binding = binding;
    chunk->dictionary.is_present = false;
    chunk->dictionary.is_loaded = false;
    sol_pages_open(&chunk->pages, input, &group->chunks[binding->field->column], binding->name);
}

void sol_chunk_next_page(SolChunk *chunk) {
    while ((chunk->page = sol_pages_next(&chunk->pages)).type == SOL_PAGE_DICTIONARY) {
        if (chunk->dictionary.is_present)
            sol_pages_fail(&chunk->pages, "a column chunk has two dictionaries");
        chunk->dictionary.header = chunk->page;
        chunk->dictionary.is_present = true;
    }
    SolEncoding encoding = chunk->page.encoding;
    chunk->is_coded = encoding == SOL_ENCODING_RLE_DICTIONARY || encoding == SOL_ENCODING_PLAIN_DICTIONARY;
}

static void load_dictionary(SolChunk *chunk) {
    SolChunkDictionary *dictionary = &chunk->dictionary;
    const SolPageHeader *header = &dictionary->header;
    const SolConversion *conversion = &chunk->binding->conversion;
    if (dictionary->is_loaded)
        return;
    if (!dictionary->is_present)
        sol_pages_fail(&chunk->pages, "a page has dictionary codes, but there is no dictionary");
    SolBytes bytes = sol_pages_load_into(&chunk->pages, header, &dictionary->bytes);
    size_t count = (size_t)header->values;
    size_t least_bits =
        conversion->leaf->physical == SOL_PHYSICAL_BOOLEAN ? 1 : 8 * SOL_MAX(conversion->leaf->width, 1L);
    if ((header->encoding != SOL_ENCODING_PLAIN && header->encoding != SOL_ENCODING_PLAIN_DICTIONARY) ||
        count > sol_bytes_left(&bytes) * 8 / least_bits)
        sol_pages_fail(&chunk->pages, "a dictionary page is damaged");

    if (!dictionary->arena)
        dictionary->arena = sol_arena_create(chunk->pages.input->memory);
    sol_arena_reset(dictionary->arena);
    sol_values_open(&chunk->values, &chunk->pages, conversion, SOL_ENCODING_PLAIN, bytes);
    SolVector values = sol_values_read(&chunk->values, dictionary->arena, sol_select_all(count));
    int64_t uses = values.type->layout == SOL_LAYOUT_STRING ? MIN_USES_OF_STRING : MIN_USES_OF_NUMBER;
    /* Wide decimals are at their fastest when narrow, which a dictionary's entries cannot be. */
    dictionary->stays_coded = values.form == SOL_FLAT && (int64_t)count <= chunk->pages.chunk->values / uses;
    dictionary->entries = (SolDictionary){values, count, sol_dictionary_new_id()};
    dictionary->entries_and_null.id = 0;
    dictionary->is_loaded = true;
}

/* The deprecated BIT_PACKED levels run from each byte's highest bit. They are repacked to run from its lowest. */
static SolHybrid repack_levels(SolChunk *chunk, SolReadBuffer *buffer, SolBytes *body, unsigned width) {
    size_t bits = (size_t)chunk->page.values * width;
    size_t size = sol_ceil_div(bits, 8);
    require_levels(chunk, size <= sol_bytes_left(body));
    uint8_t *packed = memset(sol_read_buffer_reserve(buffer, chunk->pages.input->memory, size), 0, size);
    for (size_t bit = 0; bit < bits; bit++) {
        size_t mirrored = bit - bit % width + (width - 1 - bit % width);
        packed[mirrored / 8] |= (body->cursor[bit / 8] >> (7 - bit % 8) & 1) << mirrored % 8;
    }
    body->cursor += size;
    return sol_hybrid_packed((SolBytes){packed, packed + size}, width);
}

static SolHybrid take_version1_levels(SolChunk *chunk, SolReadBuffer *buffer, SolBytes *body, SolEncoding encoding,
                                      unsigned width) {
    if (!width)
        return (SolHybrid){0};
    if (encoding == SOL_ENCODING_BIT_PACKED)
        return repack_levels(chunk, buffer, body, width);
    size_t left = sol_bytes_left(body);
    require_levels(chunk, encoding == SOL_ENCODING_RLE && left >= 4 && sol_load32(body->cursor) <= left - 4);
    SolBytes runs = {body->cursor + 4, body->cursor + 4 + sol_load32(body->cursor)};
    body->cursor = runs.end;
    return sol_hybrid(runs, width);
}

void sol_chunk_load_page(SolChunk *chunk) {
    const SolPageHeader *page = &chunk->page;
    const SolParquetField *field = chunk->binding->field;
    if (chunk->is_coded && chunk->binding->conversion.run)
        load_dictionary(chunk);

    SolBytes levels;
    SolBytes body = sol_pages_load(&chunk->pages, page, &levels);
    unsigned repetition_width = sol_bit_width(field->repetition_level);
    unsigned definition_width = sol_bit_width(field->definition_level);
    if (page->type == SOL_PAGE_DATA_V2) {
        const uint8_t *middle = levels.cursor + page->repetition_size;
        chunk->repetitions = sol_hybrid((SolBytes){levels.cursor, middle}, repetition_width);
        chunk->definitions = sol_hybrid((SolBytes){middle, levels.end}, definition_width);
    } else {
        chunk->repetitions =
            take_version1_levels(chunk, &chunk->repacked_levels[0], &body, page->repetition_encoding, repetition_width);
        chunk->definitions =
            take_version1_levels(chunk, &chunk->repacked_levels[1], &body, page->definition_encoding, definition_width);
    }
    chunk->unopened_values = body;
}

void sol_chunk_read_levels(SolChunk *chunk, SolHybrid *cursor, unsigned max_level, uint8_t *levels, size_t count) {
    if (!max_level || sol_hybrid_take_repeated(cursor, count)) {
        require_levels(chunk, cursor->repeated <= max_level);
        memset(levels, (int)cursor->repeated, count);
    } else if (max_level == 1) {
        require_levels(chunk, sol_unpack_kernels()->hybrid_bits(cursor, levels, count));
    } else {
        uint32_t wide[SOL_LEVEL_BLOCK + SOL_DECODE_SLACK / sizeof(uint32_t)];
        require_levels(chunk, sol_unpack_kernels()->hybrid(cursor, wide, count, max_level + 1));
        sol_level_kernels()->narrow(levels, wide, count);
    }
}

static void open_values(SolChunk *chunk) {
    SolBytes bytes = chunk->unopened_values;
    if (!bytes.cursor)
        return;
    chunk->unopened_values.cursor = NULL;
    if (chunk->is_coded) {
        require_codes(chunk, sol_bytes_left(&bytes) && bytes.cursor[0] <= 32);
        chunk->codes = sol_hybrid((SolBytes){bytes.cursor + 1, bytes.end}, bytes.cursor[0]);
    } else {
        sol_values_open(&chunk->values, &chunk->pages, &chunk->binding->conversion, chunk->page.encoding, bytes);
    }
}

void sol_chunk_skip_values(SolChunk *chunk, SolArena *scratch, size_t count) {
    if (!count)
        return;
    open_values(chunk);
    if (chunk->is_coded)
        require_codes(chunk, sol_hybrid_skip(&chunk->codes, count));
    else
        sol_values_skip(&chunk->values, scratch, count);
}

/* Every buffer that entries can lie in has room for one more slot. */
static const SolDictionary *entries_and_null(SolChunkDictionary *dictionary) {
    SolDictionary *extended = &dictionary->entries_and_null;
    if (!extended->id) {
        size_t count = dictionary->entries.count;
        SolVector values = dictionary->entries.values;
        values.valid = memset(SOL_BUFFER(dictionary->arena, uint8_t, count + 1), 1, count);
        values.valid[count] = 0;
        memset((char *)values.data + count * values.type->width, 0, values.type->width);
        *extended = (SolDictionary){values, count + 1, sol_dictionary_new_id()};
    }
    return extended;
}

const SolDictionary *sol_chunk_page_entries(SolChunk *chunk) {
    if (!chunk->is_coded)
        return NULL;
    load_dictionary(chunk);
    if (!chunk->dictionary.stays_coded)
        return NULL;
    bool has_no_nulls = !chunk->binding->field->definition_level || chunk->pages.chunk->statistics.nulls == 0;
    return has_no_nulls ? &chunk->dictionary.entries : entries_and_null(&chunk->dictionary);
}

static SolVector spread_values(SolArena *arena, SolVector dense, uint8_t *valid, size_t rows) {
    if (!valid)
        return dense;
    size_t width = dense.form == SOL_NARROW ? sizeof(int64_t) : dense.type->width;
    SolVector spread = {.type = dense.type, .form = dense.form, .valid = valid};
    spread.data = SOL_DECODE_BUFFER(arena, uint8_t, rows * width);
    sol_slot_kernels()->spread(spread.data, dense.data, valid, rows, width);
    return spread;
}

static SolVector look_up(SolArena *arena, const SolVector *entries, const uint32_t *codes, size_t count) {
    size_t width = entries->form == SOL_NARROW ? sizeof(int64_t) : entries->type->width;
    SolVector values = {.type = entries->type, .form = entries->form};
    values.data = SOL_DECODE_BUFFER(arena, uint8_t, count * width);
    sol_gather(values.data, entries->data, codes, count, width);
    return values;
}

static SolVector read_coded(SolChunk *chunk, SolArena *arena, SolSelection selection, uint8_t *valid, size_t rows) {
    SolChunkDictionary *dictionary = &chunk->dictionary;
    const SolVector *entries = &dictionary->entries.values;
    if (!valid && sol_hybrid_take_repeated(&chunk->codes, selection.rows)) {
        require_codes(chunk, chunk->codes.repeated < dictionary->entries.count);
        SolValue value = sol_vector_get(entries, chunk->codes.repeated);
        return sol_vector_constant(arena, entries->type, &value);
    }

    SolVector coded = {.type = entries->type, .form = SOL_CODED, .dictionary = &dictionary->entries};
    coded.codes = SOL_DECODE_BUFFER(arena, uint32_t, selection.rows);
    uint32_t entry_count = (uint32_t)dictionary->entries.count;
    require_codes(chunk, sol_unpack_kernels()->hybrid(&chunk->codes, coded.codes, selection.rows, entry_count));
    coded = sol_selection_apply(arena, &coded, selection);
    if (!dictionary->stays_coded)
        return spread_values(arena, look_up(arena, entries, coded.codes, selection.count), valid, rows);

    /* A chunk keeps to one dictionary id where it can, since later operators cache by it. */
    if (valid || dictionary->entries_and_null.id || chunk->pages.chunk->statistics.nulls > 0)
        coded.dictionary = entries_and_null(dictionary);
    if (valid) {
        const uint32_t *dense = coded.codes;
        coded.codes = SOL_DECODE_BUFFER(arena, uint32_t, rows);
        sol_slot_kernels()->spread_codes(coded.codes, dense, valid, rows, entry_count);
    }
    return coded;
}

SolVector sol_chunk_read_values(SolChunk *chunk, SolArena *arena, SolSelection selection, uint8_t *valid, size_t rows) {
    if (!selection.count) {
        sol_chunk_skip_values(chunk, arena, selection.rows);
        return sol_vector_constant(arena, chunk->binding->type, &SOL_NULL_VALUE);
    }
    open_values(chunk);
    if (chunk->is_coded)
        return read_coded(chunk, arena, selection, valid, rows);
    return spread_values(arena, sol_values_read(&chunk->values, arena, selection), valid, rows);
}
