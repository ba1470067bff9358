/* Picks the operator for a plan node, by its kind and by the engine. */
#include "runtime/classes.h"

/* Up to this many rows, keeping only the best so far beats sorting everything. */
enum { MOST_TOP_ROWS = 1 << 17 };

static bool is_top(const SolLimit *limit) {
    return limit->count <= MOST_TOP_ROWS && limit->offset <= MOST_TOP_ROWS - limit->count;
}

const SolOperatorClass *sol_operator_class(const SolContext *context, const SolPlan *plan) {
    bool by_row = context->settings.engine == SOL_ENGINE_ROW;
    switch (plan->kind) {
    case SOL_PLAN_SCAN:
    case SOL_PLAN_RECURSION_READ: return &sol_scan_class;
    case SOL_PLAN_VALUES: return &sol_values_class;
    case SOL_PLAN_RANGE: return &sol_range_class;
    case SOL_PLAN_FILTER: return by_row ? &sol_row_filter_class : &sol_filter_class;
    case SOL_PLAN_PROJECT: return by_row ? &sol_row_project_class : &sol_project_class;
    case SOL_PLAN_AGGREGATE: return by_row ? &sol_row_aggregate_class : &sol_aggregate_class;
    case SOL_PLAN_EXPAND: return &sol_expand_class;
    case SOL_PLAN_JOIN:
        if (plan->join.method == SOL_JOIN_MERGE)
            return &sol_merge_join_class;
        return by_row ? &sol_row_join_class : &sol_hash_join_class;
    case SOL_PLAN_SORT: return is_top(&plan->sort.limit) ? &sol_top_class : &sol_sort_class;
    case SOL_PLAN_LIMIT: return &sol_limit_class;
    case SOL_PLAN_UNION: return &sol_union_class;
    case SOL_PLAN_WINDOW: return &sol_window_class;
    case SOL_PLAN_GENERATE: return &sol_generate_class;
    case SOL_PLAN_RECURSION: return &sol_recursion_class;
    case SOL_PLAN_EXCHANGE: return &sol_exchange_class;
    case SOL_PLAN_PARTITIONED: return &sol_partitioned_class;
    default: SOL_UNREACHABLE();
    }
}
