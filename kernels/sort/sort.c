/* A most-significant-digit radix sort on normalized words. Each pass takes its digit from the range that the words
 * really span, so narrow ranges and common prefixes cost nothing. */
#include "kernels/sort/words.h"

#include <stdlib.h>

enum { INSERTION_ROWS = 24, MOST_DIGIT_BITS = 12, STRETCH_ROWS = 1 << 16 };
/* Words that span more bits than this seldom tie, and leave little room. */
enum { MOST_BITS_TO_PACK = 40, LEAST_ROWS_TO_PACK = 256 };

int sol_compare_rows(const SolSortKeys *left, size_t a, const SolSortKeys *right, size_t b, size_t first_column) {
    for (size_t i = first_column; i < left->column_count; i++) {
        const SolSortColumn *column = &left->columns[i];
        SolValue x = sol_vector_get(&column->values, a);
        SolValue y = sol_vector_get(&right->columns[i].values, b);
        int order = sol_value_compare(column->values.type, &x, &y);
        if (order)
            return (x.is_null || y.is_null ? !column->nulls_first : column->descending) ? -order : order;
    }
    return 0;
}

typedef struct Sort {
    const SolContext *context;
    const SolSortKernels *kernels;
    SolArena *scratch;
    const SolSortKeys *keys;
    uint32_t *positions, *spare_positions;
    uint64_t *words, *spare_words;
    size_t compared_column;
} Sort;

/* Checks for interruption, and returns where the stretch that starts at `first` ends. */
static size_t begin_stretch(const Sort *sort, size_t first, size_t end) {
    if (end > STRETCH_ROWS)
        sol_check_interrupt(sort->context);
    return SOL_MIN(first + STRETCH_ROWS, end);
}

static void insertion_sort(uint64_t *words, uint32_t *positions, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint64_t word = words[i];
        if (word >= words[i - 1])
            continue;
        uint32_t position = positions[i];
        size_t place = i;
        for (; place && word < words[place - 1]; place--) {
            words[place] = words[place - 1];
            positions[place] = positions[place - 1];
        }
        words[place] = word;
        positions[place] = position;
    }
}

static bool is_ascending(const uint64_t *words, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (words[i] < words[i - 1])
            return false;
    return true;
}

/* The last pass leaves about one row for each digit. Passes before it fan out less, to stay in cache. */
static unsigned digit_bits(size_t count, unsigned range_bits) {
    unsigned count_bits = sol_bit_width(count);
    if (range_bits <= SOL_MIN(count_bits + 1, MOST_DIGIT_BITS))
        return range_bits;
    unsigned wanted = count_bits <= MOST_DIGIT_BITS ? count_bits : SOL_MIN(count_bits - 8, MOST_DIGIT_BITS - 2);
    return SOL_MIN(wanted, range_bits);
}

static void sort_words(Sort *sort, size_t first, size_t count) {
    uint64_t *words = sort->words + first;
    uint32_t *positions = sort->positions + first;
    if (count <= INSERTION_ROWS) {
        insertion_sort(words, positions, count);
        return;
    }
    if (is_ascending(words, count))
        return;
    sol_check_interrupt(sort->context);
    const SolWordExtremes range = sort->kernels->range(words, count);
    const uint64_t min = range.min;
    unsigned shift = sol_bit_width(range.max - min) - digit_bits(count, sol_bit_width(range.max - min));
    size_t digits = (size_t)((range.max - min) >> shift) + 1;
    SolArenaMark mark = sol_arena_mark(sort->scratch);
    uint32_t *ends = SOL_NEW_ARRAY(sort->scratch, uint32_t, digits);
    for (size_t i = 0; i < count; i++)
        ends[(words[i] - min) >> shift]++;
    uint32_t largest = 0;
    for (uint32_t digit = 0, start = 0; digit < digits; digit++) {
        uint32_t size = ends[digit];
        ends[digit] = start;
        start += size;
        largest = SOL_MAX(largest, size);
    }
    uint64_t *restrict spare_words = sort->spare_words;
    uint32_t *restrict spare_positions = sort->spare_positions;
    for (size_t i = 0; i < count;) {
        for (size_t stop = begin_stretch(sort, i, count); i < stop; i++) {
            uint32_t place = ends[(words[i] - min) >> shift]++;
            spare_words[place] = words[i];
            spare_positions[place] = positions[i];
        }
    }
    sol_copy_bytes(words, spare_words, count * sizeof *words);
    sol_copy_bytes(positions, spare_positions, count * sizeof *positions);
    if (shift && largest <= INSERTION_ROWS)
        insertion_sort(words, positions, count);
    else if (shift)
        for (uint32_t digit = 0, start = 0; digit < digits; start = ends[digit++])
            if (ends[digit] - start > 1)
                sort_words(sort, first + start, ends[digit] - start);
    sol_arena_rewind(sort->scratch, mark);
}

static int compare_positions(const void *left, const void *right, void *state) {
    const Sort *sort = state;
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    int order = sol_compare_rows(sort->keys, a, sort->keys, b, sort->compared_column);
    return order ? order : SOL_ORDER(a, b);
}

static void normalize(const Sort *sort, SolKeyCursor cursor, size_t first, size_t count, uint64_t *words) {
    for (size_t done = 0, stop; done < count; done = stop) {
        stop = begin_stretch(sort, done, count);
        sort->kernels->normalize(&sort->keys->columns[cursor.column], cursor.word, sort->positions + first + done,
                                 stop - done, words + done);
    }
}

/* Appends later keys to the words while their ranges fit, which saves sorting each run of ties by itself.
 * Returns the cursor of the last. */
static SolKeyCursor pack_later_keys(const Sort *sort, SolKeyCursor cursor, size_t first, size_t count) {
    uint64_t *words = sort->words + first;
    for (; sol_key_is_last_word(sort->keys, cursor) && !sol_key_is_at_end(sort->keys, cursor); cursor.column++) {
        SolKeyCursor next = {cursor.column + 1, 1};
        if (sort->keys->columns[next.column].values.valid || !sol_key_is_last_word(sort->keys, next))
            break;
        SolWordExtremes high = sort->kernels->range(words, count);
        unsigned high_bits = sol_bit_width(high.max - high.min);
        if (high_bits > MOST_BITS_TO_PACK)
            break;
        normalize(sort, next, first, count, sort->spare_words);
        SolWordExtremes low = sort->kernels->range(sort->spare_words, count);
        unsigned low_bits = sol_bit_width(low.max - low.min);
        if (high_bits + low_bits >= 64)
            break;
        sort->kernels->append_words(words, high.min, sort->spare_words, low.min, low_bits, count);
    }
    return cursor;
}

/* Sorts rows that tie before `cursor`. It loops on the last run of ties and recurses on the others. */
static void sort_range(Sort *sort, SolKeyCursor cursor, size_t first, size_t end) {
    const SolSortKeys *keys = sort->keys;
    sol_check_stack();
    while (end - first > 1 && cursor.column < keys->column_count) {
        if (sol_key_has_no_words(keys, cursor)) {
            sort->compared_column = cursor.column;
            qsort_r(sort->positions + first, end - first, sizeof *sort->positions, compare_positions, sort);
            return;
        }
        cursor.word += !cursor.word && !keys->columns[cursor.column].values.valid;
        normalize(sort, cursor, first, end - first, sort->words + first);
        if (end - first >= LEAST_ROWS_TO_PACK)
            cursor = pack_later_keys(sort, cursor, first, end - first);
        sort_words(sort, first, end - first);
        if (sol_key_is_at_end(keys, cursor))
            return;
        for (size_t row = first + 1; row < end; row++) {
            if (sort->words[row] == sort->words[first])
                continue;
            if (row - first > 1)
                sort_range(sort, sol_key_advance(keys, cursor, sort->words[first]), first, row);
            first = row;
        }
        cursor = sol_key_advance(keys, cursor, sort->words[first]);
    }
}

uint32_t *sol_sort_rows(const SolContext *context, SolArena *scratch, const SolSortKeys *keys) {
    Sort sort = {context, sol_sort_kernels(), scratch, keys, .positions = sol_all_positions(scratch, keys->rows)};
    if (!keys->column_count)
        return sort.positions;
    SolArenaMark mark = sol_arena_mark(scratch);
    sort.spare_positions = SOL_BUFFER(scratch, uint32_t, keys->rows);
    sort.words = SOL_BUFFER(scratch, uint64_t, keys->rows);
    sort.spare_words = SOL_BUFFER(scratch, uint64_t, keys->rows);
    sort_range(&sort, sol_key_start(0), 0, keys->rows);
    sol_arena_rewind(scratch, mark);
    return sort.positions;
}

void sol_mark_changes(const SolVector *vector, size_t rows, uint8_t *changed) {
    if (!sol_type_is_nested(vector->type)) {
        sol_sort_kernels()->mark_changes(vector, rows, changed);
        return;
    }
    SolSortKeys keys = {&(SolSortColumn){.values = *vector}, 1, rows};
    for (size_t i = 1; i < rows; i++)
        changed[i] = changed[i] || sol_compare_rows(&keys, i, &keys, i - 1, 0);
}

uint64_t *sol_leading_words(SolArena *scratch, const SolSortColumn *column, size_t rows) {
    uint64_t *words = SOL_BUFFER(scratch, uint64_t, rows);
    sol_sort_kernels()->normalize(column, 1, sol_all_positions(scratch, rows), rows, words);
    const uint8_t *valid = column->values.valid;
    uint64_t null_word = column->nulls_first ? 0 : UINT64_MAX;
    for (size_t i = 0; valid && i < rows; i++)
        words[i] = valid[i] ? words[i] : null_word;
    return words;
}
