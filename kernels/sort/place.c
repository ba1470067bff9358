/* Places rows among splitters, a normalized word at a time: the partitioning step of a sample sort. */
#include "kernels/sort/words.h"

void sol_group_by_place(const uint32_t *places, size_t rows, size_t place_count, uint32_t *positions,
                        uint32_t *starts) {
    memset(starts, 0, (place_count + 1) * sizeof *starts);
    for (size_t i = 0; i < rows; i++)
        starts[places[i]]++;
    for (size_t place = 1; place <= place_count; place++)
        starts[place] += starts[place - 1];
    for (size_t i = rows; i-- > 0;)
        positions[--starts[places[i]]] = (uint32_t)i;
}

typedef struct Placing {
    SolArena *scratch;
    const SolSortKeys *keys, *splitters;
    const uint32_t *splitter_positions;
    uint32_t *places;
} Placing;

/* Rows, and the splitters from `low` up to `high` with which they tie before `cursor`. */
typedef struct Tie {
    SolKeyCursor cursor;
    const uint32_t *rows;
    size_t count;
    size_t low, high;
} Tie;

static void place_by_comparison(const Placing *placing, Tie tie) {
    for (const uint32_t *row = tie.rows; row < tie.rows + tie.count; row++) {
        size_t low = tie.low;
        bool equal = false;
        for (size_t high = tie.high; low < high;) {
            size_t middle = (low + high) / 2;
            int order = sol_compare_rows(placing->keys, *row, placing->splitters, middle, tie.cursor.column);
            equal |= order == 0;
            if (order > 0)
                low = middle + 1;
            else
                high = middle;
        }
        placing->places[*row] = (uint32_t)(2 * low + equal);
    }
}

/* The distinct words of a tie's splitters, and the first splitter with each. */
typedef struct Bounds {
    uint64_t *words;
    uint32_t *first_splitters;
    size_t count;
} Bounds;

static Bounds find_bounds(const Placing *placing, const Tie *tie) {
    size_t splitter_count = tie->high - tie->low;
    size_t capacity = sol_next_power_of_two(splitter_count + 1);
    Bounds bounds = {SOL_BUFFER(placing->scratch, uint64_t, capacity), SOL_BUFFER(placing->scratch, uint32_t, capacity),
                     0};
    sol_sort_kernels()->normalize(&placing->splitters->columns[tie->cursor.column], tie->cursor.word,
                                  placing->splitter_positions + tie->low, splitter_count, bounds.words);
    for (size_t i = 0; i < splitter_count; i++) {
        if (i && bounds.words[i] == bounds.words[bounds.count - 1])
            continue;
        bounds.words[bounds.count] = bounds.words[i];
        bounds.first_splitters[bounds.count++] = (uint32_t)(tie->low + i);
    }
    bounds.first_splitters[bounds.count] = (uint32_t)tie->high;
    memset(bounds.words + bounds.count, 0xFF, (capacity - bounds.count) * sizeof *bounds.words);
    return bounds;
}

static void place_tie(const Placing *placing, Tie tie);

/* Goes on with the rows whose word equals a bound; `which` holds that bound's number for each. */
static void place_ties(const Placing *placing, SolKeyCursor cursor, const Bounds *bounds, const uint32_t *rows,
                       const uint32_t *which, size_t count) {
    uint32_t *order = SOL_BUFFER(placing->scratch, uint32_t, count);
    uint32_t *starts = SOL_BUFFER(placing->scratch, uint32_t, bounds->count + 1);
    sol_group_by_place(which, count, bounds->count, order, starts);
    sol_gather(order, rows, order, count, sizeof *rows);
    for (size_t i = 0; i < bounds->count; i++) {
        Tie tie = {sol_key_advance(placing->keys, cursor, bounds->words[i]), order + starts[i],
                   starts[i + 1] - starts[i], bounds->first_splitters[i], bounds->first_splitters[i + 1]};
        if (tie.count && tie.cursor.column < placing->keys->column_count)
            place_tie(placing, tie);
    }
}

static void place_tie(const Placing *placing, Tie tie) {
    enum { MOST_WORDS = 32 }; /* of one string, before plain comparison is the better way */
    if (sol_key_has_no_words(placing->keys, tie.cursor) || tie.cursor.word > MOST_WORDS) {
        place_by_comparison(placing, tie);
        return;
    }
    sol_check_stack();
    const SolSortColumn *column = &placing->keys->columns[tie.cursor.column];
    tie.cursor.word +=
        !tie.cursor.word && !column->values.valid && !placing->splitters->columns[tie.cursor.column].values.valid;
    SolArenaMark mark = sol_arena_mark(placing->scratch);
    Bounds bounds = find_bounds(placing, &tie);
    uint64_t *words = SOL_BUFFER(placing->scratch, uint64_t, tie.count);
    uint32_t *located = SOL_BUFFER(placing->scratch, uint32_t, tie.count);
    sol_sort_kernels()->normalize(column, tie.cursor.word, tie.rows, tie.count, words);
    sol_sort_kernels()->locate(words, tie.count, bounds.words, bounds.count, located);
    uint32_t *tied_rows = (uint32_t *)words;
    size_t tied = 0;
    for (size_t i = 0; i < tie.count; i++) {
        uint32_t place = located[i];
        placing->places[tie.rows[i]] = 2 * bounds.first_splitters[place / 2] + place % 2;
        tied_rows[tied] = tie.rows[i];
        located[tied] = place / 2;
        tied += place % 2;
    }
    if (tied && !sol_key_is_at_end(placing->keys, tie.cursor))
        place_ties(placing, tie.cursor, &bounds, tied_rows, located, tied);
    sol_arena_rewind(placing->scratch, mark);
}

void sol_place_rows(SolArena *scratch, const SolSortKeys *keys, const SolSortKeys *splitters, uint32_t *places) {
    SolArenaMark mark = sol_arena_mark(scratch);
    Placing placing = {scratch, keys, splitters, sol_all_positions(scratch, splitters->rows), places};
    place_tie(&placing,
              (Tie){sol_key_start(0), sol_all_positions(scratch, keys->rows), keys->rows, 0, splitters->rows});
    sol_arena_rewind(scratch, mark);
}
