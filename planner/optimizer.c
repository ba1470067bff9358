/* The order of the rewrites. */
#include "planner/optimizer.h"

#include "planner/rules/rules.h"

typedef void Rule(SolRewriter *rewriter);

enum { MAX_ROUNDS = 4, MAX_EARLY_STAGES = 4 };

/* Runs a rule if its switch is on, and returns whether it changed anything. */
static bool run(SolRewriter *rewriter, SolRewrite name, Rule *rule) {
    if (!sol_rewrite_enabled(&rewriter->context->settings, name))
        return false;
    sol_check_interrupt(rewriter->context);
    size_t firings = rewriter->firings;
    rewriter->rule = name;
    rule(rewriter);
    if (rewriter->firings == firings)
        return false;
    sol_estimator_forget(rewriter->estimator);
    return true;
}

/* Restores the form that the other rules look for: filters low, no unused column, and few projections. */
static void tidy(SolRewriter *rewriter) {
    for (int round = 0; round < MAX_ROUNDS; round++) {
        run(rewriter, SOL_REWRITE_MERGE_PROJECTIONS, sol_merge_projections);
        run(rewriter, SOL_REWRITE_SIMPLIFY_EXPRESSIONS, sol_simplify_expressions);
        run(rewriter, SOL_REWRITE_PUSH_FILTERS, sol_push_filters);
        sol_find_join_keys(rewriter);
        run(rewriter, SOL_REWRITE_PROPAGATE_EMPTY, sol_propagate_empty);
        run(rewriter, SOL_REWRITE_PRUNE_COLUMNS, sol_prune_columns);
        run(rewriter, SOL_REWRITE_MERGE_PROJECTIONS, sol_merge_projections);
        sol_estimator_forget(rewriter->estimator);
        if (!run(rewriter, SOL_REWRITE_SIMPLIFY_JOINS, sol_simplify_joins))
            break;
    }
}

static void run_and_tidy(SolRewriter *rewriter, SolRewrite name, Rule *rule) {
    if (run(rewriter, name, rule))
        tidy(rewriter);
}

static void run_and_prune(SolRewriter *rewriter, SolRewrite name, Rule *rule) {
    if (run(rewriter, name, rule))
        run(rewriter, SOL_REWRITE_PRUNE_COLUMNS, sol_prune_columns);
}

static void rewrite(SolRewriter *rewriter) {
    tidy(rewriter);
    run_and_tidy(rewriter, SOL_REWRITE_INFER_FILTERS, sol_infer_filters);
    run_and_tidy(rewriter, SOL_REWRITE_PRUNE_FIELDS, sol_split_struct_keys);
    run_and_tidy(rewriter, SOL_REWRITE_PRUNE_FIELDS, sol_read_members);
    run_and_tidy(rewriter, SOL_REWRITE_REMOVE_SORTS, sol_remove_sorts);
    run_and_tidy(rewriter, SOL_REWRITE_VALUE_RANGES, sol_value_ranges);
    run_and_tidy(rewriter, SOL_REWRITE_FACTOR_SUMS, sol_factor_sums);
    run_and_tidy(rewriter, SOL_REWRITE_FUSE_AGGREGATES, sol_fuse_aggregates);
    run_and_tidy(rewriter, SOL_REWRITE_AGGREGATE_FROM_FOOTERS, sol_aggregate_from_footers);

    run(rewriter, SOL_REWRITE_ADAPTIVE, sol_run_small_inputs);
    run_and_tidy(rewriter, SOL_REWRITE_ELIMINATE_JOINS, sol_eliminate_joins);
    run_and_tidy(rewriter, SOL_REWRITE_REORDER_JOINS, sol_reorder_joins);
    run_and_tidy(rewriter, SOL_REWRITE_SIMPLIFY_JOINS, sol_split_or_joins);

    bool moved = run(rewriter, SOL_REWRITE_AGGREGATE_BELOW_EXPAND, sol_aggregate_below_expand);
    moved |= run(rewriter, SOL_REWRITE_AGGREGATE_BELOW_JOIN, sol_aggregate_below_join);
    moved |= run(rewriter, SOL_REWRITE_REMOVE_AGGREGATES, sol_remove_aggregates);
    moved |= run(rewriter, SOL_REWRITE_DROP_DEPENDENT_KEYS, sol_drop_dependent_keys);
    if (moved) {
        tidy(rewriter);
        run_and_tidy(rewriter, SOL_REWRITE_ELIMINATE_JOINS, sol_eliminate_joins);
    }
    run_and_tidy(rewriter, SOL_REWRITE_SPLIT_DISTINCT, sol_split_distinct);
    run_and_tidy(rewriter, SOL_REWRITE_REDUCE_SUBQUERIES, sol_reduce_subqueries);

    run(rewriter, SOL_REWRITE_PUSH_LIMITS, sol_push_limits);
    run(rewriter, SOL_REWRITE_RANK_LIMIT, sol_rank_limit);
    run(rewriter, SOL_REWRITE_PRUNE_FIELDS, sol_prune_fields);
    run(rewriter, SOL_REWRITE_SHARE_SUBPLANS, sol_share_repeated_subplans);
    run_and_prune(rewriter, SOL_REWRITE_SHARE_SCANS, sol_share_scans);
}

/* Runs only on the plan that has won, as stages are real work. */
static void replan_between_stages(SolRewriter *rewriter) {
    if (run(rewriter, SOL_REWRITE_ADAPTIVE, sol_run_scalar_subqueries)) {
        run_and_tidy(rewriter, SOL_REWRITE_ELIMINATE_JOINS, sol_eliminate_joins);
        run_and_tidy(rewriter, SOL_REWRITE_REORDER_JOINS, sol_reorder_joins);
    }
    run(rewriter, SOL_REWRITE_ADAPTIVE, sol_run_top_keys);
    run(rewriter, SOL_REWRITE_ADAPTIVE, sol_run_first_groups);
    run(rewriter, SOL_REWRITE_ADAPTIVE, sol_skip_offsets);
    for (int stage = 0; stage < MAX_EARLY_STAGES; stage++) {
        if (!run(rewriter, SOL_REWRITE_ADAPTIVE, sol_run_doubtful_stage))
            break;
        run_and_prune(rewriter, SOL_REWRITE_REORDER_JOINS, sol_reorder_joins);
    }
    run_and_prune(rewriter, SOL_REWRITE_SHARE_SCANS, sol_share_keyed_scans);
}

void sol_optimize(SolOptimizer *optimizer, SolPlanList *queries) {
    SolContext *context = optimizer->context;
    optimizer->estimator = sol_estimator_create(context);
    SolRewriter rewriter = {
        .optimizer = optimizer,
        .context = context,
        .arena = context->arena,
        .estimator = optimizer->estimator,
        .early_runs = SOL_NEW(context->arena, SolEarlyRunList),
        .queries = *queries,
    };
    run(&rewriter, SOL_REWRITE_SHARE_SUBPLANS, sol_find_repeated_subplans);
    sol_share_subplans(&rewriter, rewrite);
    replan_between_stages(&rewriter);
    *queries = rewriter.queries;
    SOL_EACH (note, rewriter.notes) {
        const char *line = sol_sprintf(context->arena, "%s%s: %s", sol_rewrite_name(note->rule),
                                       note->is_refusal ? " refused" : "", note->text);
        SOL_PUSH(context->arena, &optimizer->notes, line);
    }
}
