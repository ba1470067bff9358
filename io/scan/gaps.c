/* Equalities are tried on Bloom filters, and the whole request on each page's bounds. */
#include "io/scan/gaps.h"

#include "io/scan/request.h"

#include <stdlib.h>

/* Each value costs a read. */
enum { MAX_BLOOM_PROBES = 32 };

typedef struct BloomProbe {
    const SolParquetInput *input;
    const SolScanRequest *request;
    const SolRowGroup *group;
    const SolBinding *bindings;
} BloomProbe;

/* For the arguments of an equality or an IN: one column, which in an IN comes first, and constants. */
static bool may_equal(const BloomProbe *probe, const SolExpr *condition) {
    SolExprList args = condition->args;
    size_t subject = condition->kind == SOL_EXPR_COMPARE && args.items[0]->kind == SOL_EXPR_CONSTANT;
    if (args.items[subject]->kind != SOL_EXPR_COLUMN || args.count > MAX_BLOOM_PROBES)
        return true;
    SolValue values[MAX_BLOOM_PROBES];
    size_t count = 0;
    for (size_t i = 0; i < args.count; i++) {
        if (i == subject)
            continue;
        if (args.items[i]->kind != SOL_EXPR_CONSTANT || args.items[i]->constant.is_null)
            return true;
        values[count++] = args.items[i]->constant;
    }
    const SolBinding *binding =
        &probe->bindings[sol_column_find(&probe->request->columns, args.items[subject]->column.id)];
    return !sol_binding_is_leaf(binding) || sol_bloom_may_contain(probe->input, probe->group, binding, values, count);
}

static bool may_hold(const BloomProbe *probe, const SolExpr *condition) {
    sol_check_stack();
    switch (condition->kind) {
    case SOL_EXPR_AND:
    case SOL_EXPR_OR: {
        bool decisive = condition->kind == SOL_EXPR_OR;
        SOL_EACH (term, condition->args)
            if (may_hold(probe, *term) == decisive)
                return decisive;
        return !decisive;
    }
    case SOL_EXPR_COMPARE:
        return (condition->comparison != SOL_EQ && condition->comparison != SOL_NULL_SAFE_EQ) ||
               may_equal(probe, condition);
    case SOL_EXPR_IN: return may_equal(probe, condition);
    default: return true;
    }
}

static int compare_starts(const void *a, const void *b) {
    return SOL_ORDER(((const SolRowRange *)a)->start, ((const SolRowRange *)b)->start);
}

SolRowRanges sol_find_gaps(const SolParquetInput *input, SolArena *arena, const SolScanRequest *request,
                           const SolRowGroup *group, const SolBinding *bindings, SolBounds *bounds,
                           SolIndexList columns) {
    SolRowRanges gaps = {0};
    BloomProbe probe = {input, request, group, bindings};
    /* A cutoff may have tightened since the scan was opened. */
    bool may_match = !request->cutoff || sol_request_may_match(input->context, arena, request, bounds);
    SOL_EACH (filter, request->filters)
        may_match = may_match && may_hold(&probe, *filter);
    if (!may_match) {
        SOL_PUSH(arena, &gaps, (SolRowRange){0, group->rows});
        return gaps;
    }
    SOL_EACH (column, columns) {
        if (!sol_binding_is_leaf(&bindings[*column]))
            continue;
        SolBounds of_group = bounds[*column];
        SolPageSummaries pages = sol_page_index_read(input, arena, group, &bindings[*column]);
        SOL_EACH (page, pages) {
            bounds[*column] = page->bounds;
            SolArenaMark mark = sol_arena_mark(arena);
            may_match = sol_request_may_match(input->context, arena, request, bounds);
            sol_arena_rewind(arena, mark);
            if (!may_match)
                SOL_PUSH(arena, &gaps, (SolRowRange){page->first_row, page->first_row + page->rows});
        }
        bounds[*column] = of_group;
    }
    if (gaps.count)
        qsort(gaps.items, gaps.count, sizeof *gaps.items, compare_starts);
    return gaps;
}
