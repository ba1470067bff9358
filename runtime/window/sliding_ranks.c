/* Sliding percentiles. A Fenwick tree counts which places in the order of all the values are in the frame, so a row
 * enters or leaves, and a rank is found, in logarithmic time. */
#include "kernels/aggregate/ordinal.h"
#include "runtime/window/sliding.h"

typedef struct Tree {
    const int64_t *ordinals; /* by row */
    const uint8_t *counts;   /* by row: whether it counts. NULL if all do */
    const uint32_t *rows;    /* by place */
    uint32_t *places;        /* by row */
    size_t size;             /* a power of two */
    uint32_t *sums;          /* entry i counts the places below i, as many as its lowest bit says */
} Tree;

/* `change` is 1 or -1. */
static void change_row(SolRanked *ranked, size_t row, int change) {
    Tree *tree = ranked->state;
    if (tree->counts && !tree->counts[row])
        return;
    ranked->count += (uint64_t)change;
    for (size_t entry = tree->places[row] + 1; entry < tree->size; entry += entry & -entry)
        tree->sums[entry] += (uint32_t)change;
}

static int64_t find_in_tree(const SolRanked *ranked, uint64_t rank, SOL_UNUSED bool is_next) {
    const Tree *tree = ranked->state;
    size_t place = 0;
    for (size_t step = tree->size / 2; step; step /= 2) {
        uint64_t sum = tree->sums[place + step];
        uint64_t passes = -(uint64_t)(sum <= rank);
        place += step & passes;
        rank -= sum & passes;
    }
    return tree->ordinals[tree->rows[place]];
}

static Tree plant_tree(const SolSliding *sliding) {
    SolArena *arena = sliding->rows->arena;
    size_t count = sliding->rows->count;
    const SolVector *filter = &sliding->arguments->filter;
    SolOperand values = {.vector = sliding->arguments->args[0]};
    Tree tree = {.ordinals = sol_ordinals(arena, &values, count),
                 .counts = sol_mask_both(arena, sol_operand_valid(arena, &values, count),
                                         filter->type ? sol_true_rows(arena, filter, count) : NULL, count),
                 .places = SOL_BUFFER(arena, uint32_t, count),
                 .size = sol_next_power_of_two(count)};
    tree.sums = SOL_NEW_ARRAY(arena, uint32_t, tree.size);
    SolSortColumn ordinals = {.values = {.type = sol_type(SOL_BIGINT), .data = (void *)tree.ordinals}};
    tree.rows = sol_sort_rows(sliding->rows->context, arena, &(SolSortKeys){&ordinals, 1, count});
    for (uint32_t place = 0; place < count; place++)
        tree.places[tree.rows[place]] = place;
    return tree;
}

static void move_edge(const SolSliding *sliding, SolRanked *ranked, size_t *edge, size_t target, int change) {
    while (*edge < target) {
        change_row(ranked, *edge, change);
        if (++*edge % SOL_BATCH_ROWS == 0)
            sol_check_interrupt(sliding->rows->context);
    }
}

SolVector sol_slide_by_ranks(const SolSliding *sliding) {
    const SolWindowRows *rows = sliding->rows;
    SOL_ASSERT(!sliding->before.state && !sliding->after.state);
    Tree tree = plant_tree(sliding);
    SolRanked ranked = {0, find_in_tree, sliding->call, &tree};
    SolVector result = sol_vector_new_nulls(rows->arena, sliding->call->type, rows->count);
    SolValue value = SOL_NULL_VALUE;
    for (size_t row = 0, start = 0, end = 0; row < rows->count; row++) {
        if (start != sliding->frames.start[row] || end != sliding->frames.end[row]) {
            move_edge(sliding, &ranked, &end, sliding->frames.end[row], 1);
            move_edge(sliding, &ranked, &start, sliding->frames.start[row], -1);
            value = sliding->call->function->result_by_rank(rows->arena, &ranked);
        }
        sol_vector_set(&result, row, &value);
    }
    return result;
}
