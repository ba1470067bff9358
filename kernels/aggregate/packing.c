/* Columns as rows of 64-bit words. */
#include "kernels/aggregate/packing.h"

#include "kernels/aggregate/value_bytes.h"
#include "kernels/convert.h"
#include "kernels/hash.h"

/* Keys with up to this many combinations are numbered without gaps, so that they can index an array. */
#define MAX_SPAN ((uint64_t)1 << 30)

enum { WORD_BITS = 64, SLOT_WORDS = 2, PREFETCH_ROWS = 8 };

static uint64_t extent(const SolShape *shape) { return (uint64_t)shape->range.max - (uint64_t)shape->range.min; }

static SolPacking *new_packing(SolArena *arena, const SolShape *shapes, size_t count) {
    SolPacking *packing = SOL_NEW(arena, SolPacking);
    packing->columns = SOL_NEW_ARRAY(arena, SolPackedColumn, count);
    packing->column_count = count;
    for (size_t i = 0; i < count; i++) {
        SolShape *shape = &packing->columns[i].shape;
        *shape = shapes[i];
        if (shape->range.min > shape->range.max)
            shape->range = (SolWordRange){0, 0};
    }
    return packing;
}

static uint64_t combinations(const SolPacking *packing) {
    uint64_t span = 1;
    for (size_t i = 0; i < packing->column_count && span <= MAX_SPAN; i++) {
        const SolShape *shape = &packing->columns[i].shape;
        if (shape->holding != SOL_HOLD_NUMBER || extent(shape) >= MAX_SPAN)
            return 0;
        span *= (extent(shape) + 1) << shape->has_nulls;
    }
    return span <= MAX_SPAN ? span : 0;
}

/* The column with the most values varies fastest. Skew is commonest among few values, and then leaves whole stretches
 * of the array cold. */
static void place_densely(SolPacking *packing) {
    uint64_t multiplier = 1;
    for (size_t placed = 0; placed < packing->column_count; placed++) {
        SolPackedColumn *widest = NULL;
        for (SolPackedColumn *column = packing->columns; column < packing->columns + packing->column_count; column++)
            if (!column->digit.size && (!widest || extent(&column->shape) > extent(&widest->shape)))
                widest = column;
        widest->digit = (SolDigit){widest->shape.range.min, extent(&widest->shape) + 1, multiplier};
        multiplier *= widest->digit.size;
    }
    for (size_t i = 0; i < packing->column_count; i++) {
        packing->columns[i].null_multiplier = multiplier;
        multiplier <<= packing->columns[i].shape.has_nulls;
    }
    packing->width = packing->digits_end = packing->first_view = 1;
    packing->bits = sol_bit_width(packing->span - 1);
}

/* Finds `bits` bits in the first word that has them. Returns their multiplier. */
static uint64_t take_bits(SolPacking *packing, unsigned *used, unsigned bits, size_t *word) {
    *word = packing->first_digits;
    while (used[*word] + SOL_MAX(bits, 1) > WORD_BITS)
        ++*word;
    packing->digits_end = SOL_MAX(packing->digits_end, *word + 1);
    used[*word] += bits;
    return (uint64_t)1 << (used[*word] - bits);
}

static void place_number(SolPacking *packing, unsigned *used, SolPackedColumn *column) {
    unsigned bits = sol_bit_width(extent(&column->shape));
    SolInt128 size = (SolInt128)1 << bits;
    SolInt128 max = SOL_MIN(column->shape.range.min + size - 1, INT64_MAX);
    column->shape.range = (SolWordRange){(int64_t)(max - size + 1), (int64_t)max};
    column->digit = (SolDigit){column->shape.range.min, (uint64_t)size, take_bits(packing, used, bits, &column->word)};
}

static void place_slots(SolPacking *packing, SolHolding holding) {
    for (size_t i = 0; i < packing->column_count; i++) {
        if (packing->columns[i].shape.holding == holding) {
            packing->columns[i].word = packing->width;
            packing->width += SLOT_WORDS;
        }
    }
}

/* Starts from `first_digits` and `digits_end`, with `taken` bits of the first word in use. */
static void place_bits(SolArena *arena, SolPacking *packing, unsigned taken) {
    unsigned *used = SOL_NEW_ARRAY(arena, unsigned, packing->first_digits + 2 * packing->column_count + 1);
    used[packing->first_digits] = taken;
    for (SolPackedColumn *column = packing->columns; column < packing->columns + packing->column_count; column++) {
        if (column->shape.holding == SOL_HOLD_NUMBER)
            place_number(packing, used, column);
        if (column->shape.has_nulls)
            column->null_multiplier = take_bits(packing, used, 1, &column->null_word);
    }
    packing->width = packing->digits_end;
    place_slots(packing, SOL_HOLD_PAIR);
    packing->first_view = packing->width;
    place_slots(packing, SOL_HOLD_VIEW);
    packing->bits = packing->width == 1 ? used[0] : WORD_BITS;
}

const SolPacking *sol_packing_for_keys(SolArena *arena, const SolShape *shapes, size_t count) {
    SolPacking *packing = new_packing(arena, shapes, count);
    packing->span = combinations(packing);
    if (packing->span) {
        place_densely(packing);
        return packing;
    }
    for (size_t i = 0; i < count; i++)
        packing->has_hash |= shapes[i].holding == SOL_HOLD_VIEW;
    packing->first_digits = packing->digits_end = packing->has_hash;
    place_bits(arena, packing, 0);
    return packing;
}

const SolPacking *sol_packing_for_arguments(SolArena *arena, const SolShape *shapes, size_t count,
                                            const SolPacking *key) {
    SolPacking *packing = new_packing(arena, shapes, count);
    bool shares_word = key->bits < WORD_BITS;
    packing->key = key;
    packing->first_digits = shares_word ? 0 : key->width;
    packing->digits_end = key->width;
    place_bits(arena, packing, shares_word ? key->bits : 0);
    return packing;
}

/* A batch on its way into rows. Digits are summed in a column for each word, which vector loops can do. */
typedef struct Packer {
    const SolPacking *packing;
    SolArena *scratch;
    size_t rows;
    uint64_t *output;
    uint64_t *digits;
} Packer;

static uint64_t *digit_column(const Packer *packer, size_t word) {
    return packer->digits + (word - packer->packing->first_digits) * packer->rows;
}

static SolString *encode_nested(const Packer *packer, const SolShape *shape, const SolVector *vector) {
    SolString *views = SOL_BUFFER(packer->scratch, SolString, packer->rows);
    for (size_t row = 0; row < packer->rows; row++) {
        SolValue value = sol_vector_get(vector, row);
        size_t size = sol_value_bytes_size(shape->type, &value);
        char *bytes = sol_arena_alloc(packer->scratch, size);
        sol_value_bytes_write(bytes, shape->type, &value, shape->is_key);
        views[row] = sol_string(bytes, size);
    }
    return views;
}

static bool pack_slots(const Packer *packer, const SolPackedColumn *column, const SolVector *vector,
                       const uint8_t *valid) {
    const SolShape *shape = &column->shape;
    size_t rows = packer->rows;
    const SolString *slots = sol_type_is_nested(shape->type) ? encode_nested(packer, shape, vector)
                                                             : sol_vector_flatten(packer->scratch, vector, rows).data;
    size_t width = packer->packing->width;
    uint64_t *target = packer->output + column->word;
    uint32_t longest = 0;
    for (size_t row = 0; row < rows; row++, target += width) {
        uint64_t keep = valid ? -(uint64_t)valid[row] : UINT64_MAX;
        uint64_t head = sol_load64(&slots[row]) & keep;
        target[0] = head;
        target[1] = sol_load64(&slots[row].pointer) & keep;
        longest = SOL_MAX(longest, (uint32_t)head);
    }
    return shape->holding == SOL_HOLD_VIEW || shape->type->layout != SOL_LAYOUT_STRING || longest <= SOL_STRING_INLINE;
}

static bool pack_column(const Packer *packer, const SolPackedColumn *column, SolOperand *operand) {
    const SolAggregateLoops *loops = sol_aggregate_loops_kernels();
    const uint8_t *valid = sol_operand_valid(packer->scratch, operand, packer->rows);
    if (valid && !column->shape.has_nulls)
        return false;
    if (valid)
        loops->pack_nulls(valid, packer->rows, column->null_multiplier, digit_column(packer, column->null_word));
    if (column->shape.holding != SOL_HOLD_NUMBER)
        return pack_slots(packer, column, &operand->vector, valid);
    const int64_t *numbers = sol_shape_numbers(&column->shape, packer->scratch, operand, packer->rows);
    return numbers && loops->pack(numbers, valid, packer->rows, column->digit, digit_column(packer, column->word));
}

static void copy_word(const Packer *packer, size_t word, const uint64_t *source, size_t stride) {
    size_t width = packer->packing->width;
    uint64_t *target = packer->output + word;
    for (size_t row = 0, rows = packer->rows; row < rows; row++)
        target[row * width] = source[row * stride];
}

/* Folds two words into a hash with one multiplication. Its bits are mixed again where they are used. */
SOL_INLINE uint64_t fold(uint64_t hash, uint64_t first, uint64_t second) {
    SolUint128 product = (SolUint128)(hash ^ first) * (second ^ 0xD6E8FEB86659FD93U);
    return hash + ((uint64_t)product ^ (uint64_t)(product >> 64));
}

SOL_INLINE uint64_t fold_string(uint64_t hash, const SolString *string) {
    if (string->length > SOL_LONGEST_IN_WORDS)
        return fold(hash, sol_load64(string), sol_hash_bytes(string->pointer, string->length));
    SolStringWords words = sol_string_words(string);
    return fold(fold(hash, words.head, words.middle), words.last, 0);
}

SOL_INLINE void store_hashes_of(SolPacking packing, uint64_t *words, size_t rows) {
    for (size_t row = 0; row < rows; row++, words += packing.width) {
        uint64_t hash = SOL_HASH_SEED;
        for (size_t word = 1; word < packing.first_view; word++)
            hash = fold(hash, words[word], 0);
        for (size_t word = packing.first_view; word < packing.width; word += SLOT_WORDS) {
            const SolString *view = (const SolString *)&words[word];
            if (row + PREFETCH_ROWS < rows)
                sol_prefetch_string((const SolString *)&words[word + PREFETCH_ROWS * packing.width]);
            hash = fold_string(hash, view);
        }
        words[0] = hash;
    }
}

/* One string alone is common enough for a loop of its own. */
static SOL_NOINLINE void store_hashes(const SolPacking *packing, uint64_t *words, size_t rows) {
    if (packing->width == 1 + SLOT_WORDS && packing->first_view == 1)
        store_hashes_of((SolPacking){.width = 1 + SLOT_WORDS, .first_view = 1}, words, rows);
    else
        store_hashes_of(*packing, words, rows);
}

/* Whether the rows are those of one flat column of short strings, whose slots need no packing. */
static bool is_packed_already(const SolPacking *packing, SolArena *scratch, SolOperand *const *columns, size_t rows) {
    if (packing->key || packing->column_count != 1 || packing->width != SLOT_WORDS)
        return false;
    const SolVector *vector = &columns[0]->vector;
    return packing->columns->shape.holding == SOL_HOLD_PAIR && vector->form == SOL_FLAT &&
           vector->type->layout == SOL_LAYOUT_STRING && !sol_operand_valid(scratch, columns[0], rows) &&
           sol_convert_kernels()->longest_string(vector->data, rows) <= SOL_STRING_INLINE;
}

const uint64_t *sol_pack(const SolPacking *packing, SolArena *scratch, SolOperand *const *columns, SolWordRows keys) {
    size_t rows = keys.count;
    if (is_packed_already(packing, scratch, columns, rows))
        return columns[0]->vector.data;
    size_t digit_words = packing->digits_end - packing->first_digits;
    Packer packer = {packing, scratch, rows, NULL, SOL_BUFFER(scratch, uint64_t, digit_words * rows)};
    bool is_one_word = packing->width == 1 && digit_words == 1;
    packer.output = is_one_word ? packer.digits : SOL_BUFFER(scratch, uint64_t, packing->width * rows);
    size_t shared = packing->key && !packing->first_digits ? rows : 0;
    if (shared && keys.stride == 1)
        memcpy(packer.digits, keys.words, rows * sizeof(uint64_t));
    for (size_t row = 0; keys.stride > 1 && row < shared; row++)
        packer.digits[row] = keys.words[row * keys.stride];
    memset(packer.digits + shared, 0, (digit_words * rows - shared) * sizeof(uint64_t));

    for (size_t i = 0; i < packing->column_count; i++)
        if (!pack_column(&packer, &packing->columns[i], columns[i]))
            return NULL;
    if (is_one_word)
        return packer.output;
    for (size_t word = 0; packing->key && word < packing->first_digits; word++)
        copy_word(&packer, word, keys.words + word, keys.stride);
    for (size_t word = packing->first_digits; word < packing->digits_end; word++)
        copy_word(&packer, word, digit_column(&packer, word), 1);
    if (packing->has_hash)
        store_hashes(packing, packer.output, rows);
    return packer.output;
}

static int64_t *unpack_digit(SolArena *arena, SolWordRows rows, size_t word, SolDigit digit) {
    int64_t *numbers = SOL_BUFFER(arena, int64_t, rows.count);
    sol_aggregate_loops_kernels()->unpack(rows.words + word, rows.stride, rows.count, digit, numbers);
    return numbers;
}

static uint8_t *unpack_valid(const SolPackedColumn *column, SolArena *arena, SolWordRows rows) {
    const int64_t *flags = unpack_digit(arena, rows, column->null_word, (SolDigit){0, 2, column->null_multiplier});
    uint8_t *restrict valid = SOL_BUFFER(arena, uint8_t, rows.count);
    for (size_t row = 0; row < rows.count; row++)
        valid[row] = (uint8_t)(flags[row] ^ 1);
    return memchr(valid, 0, rows.count) ? valid : NULL;
}

static SolVector unpack_slots(const SolPackedColumn *column, SolArena *arena, SolWordRows rows) {
    SolVector vector = sol_vector_new(arena, column->shape.type, rows.count);
    bool is_nested = sol_type_is_nested(vector.type);
    for (size_t row = 0; row < rows.count; row++) {
        const SolString *slot = (const SolString *)(rows.words + row * rows.stride + column->word);
        if (!is_nested) {
            SOL_SLOTS(SolString, &vector)[row] = *slot;
        } else if (slot->length) {
            const char *bytes = sol_string_data(slot);
            SOL_SLOTS(SolNested, &vector)[row] = sol_value_bytes_read(arena, vector.type, &bytes).nested;
        } else {
            SOL_SLOTS(SolNested, &vector)[row] = (SolNested){0};
        }
    }
    return vector;
}

SolOperand **sol_unpack(const SolPacking *packing, SolArena *arena, SolWordRows rows) {
    SolOperand **operands = SOL_BUFFER(arena, SolOperand *, packing->column_count);
    for (size_t i = 0; i < packing->column_count; i++) {
        const SolPackedColumn *column = &packing->columns[i];
        SolOperand *operand = operands[i] = SOL_NEW(arena, SolOperand);
        if (column->shape.holding == SOL_HOLD_NUMBER)
            *operand = sol_shape_from_numbers(&column->shape, arena,
                                              unpack_digit(arena, rows, column->word, column->digit), rows.count);
        else
            operand->vector = unpack_slots(column, arena, rows);
        if (column->shape.has_nulls)
            operand->vector.valid = unpack_valid(column, arena, rows);
    }
    return operands;
}

SolWordRows sol_packed_keys(const SolPacking *packing, SolArena *scratch, SolWordRows rows) {
    if (packing->first_digits || !packing->column_count)
        return rows;
    const int64_t *keys = unpack_digit(scratch, rows, 0, (SolDigit){0, (uint64_t)1 << packing->key->bits, 1});
    return (SolWordRows){(const uint64_t *)keys, 1, rows.count};
}

void sol_packed_hash_bits(const SolPacking *key, SolWordRows keys, unsigned skipped, unsigned bits, uint32_t *output) {
    if (bits)
        sol_aggregate_loops_kernels()->hash_bits(keys.words, keys.stride, key->has_hash ? 1 : key->width, keys.count,
                                                 WORD_BITS - skipped - bits, (uint32_t)((1UL << bits) - 1), output);
    else
        memset(output, 0, keys.count * sizeof *output);
}
