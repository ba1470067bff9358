/* What the rules work on.
 *
 * A rule may change nodes in place. What it puts in a node's place has the same `output`, ids and order included,
 * so that no parent needs to know. A rule may remove an error, but never adds one. */
#pragma once

#include "planner/cost/estimate.h"
#include "planner/optimizer.h"

typedef struct SolNote {
    SolRewrite rule;
    bool is_refusal;
    const char *text;
} SolNote;

/* A scan that has been run while planning. */
typedef struct SolEarlyRun {
    SolScanPlan scan;
    SolTable *rows;
} SolEarlyRun;

typedef SOL_LIST(SolEarlyRun) SolEarlyRunList;

/* One attempt at planning a group of queries. */
typedef struct SolRewriter {
    SolOptimizer *optimizer;
    SolContext *context;
    SolArena *arena;
    SolEstimator *estimator;
    SolEarlyRunList *early_runs; /* common to all attempts */
    SolPlanList queries;
    SolRewrite rule; /* the one that is running */
    size_t firings;
    SOL_LIST(SolNote) notes;
    uint8_t note_counts[SOL_REWRITE_COUNT];
} SolRewriter;

/* These add a line to EXPLAIN EXTENDED. */
void sol_rule_fired(SolRewriter *rewriter, const char *format, ...) SOL_PRINTF(2);
void sol_rule_refused(SolRewriter *rewriter, const char *format, ...) SOL_PRINTF(2);
/* For notes: expressions or names, with commas between them. */
const char *sol_show_exprs(SolRewriter *rewriter, SolExprList exprs);
const char *sol_show_expr(SolRewriter *rewriter, const SolExpr *expr);
const char *sol_show_call(SolRewriter *rewriter, const SolAggregateCall *call);
/* The name of the first table or shared subplan below the node. */
const char *sol_show_source(const SolPlan *plan);

/* Runs a copy of the plan now, and returns its rows. NULL if a value made it raise: it will do so again in its turn,
 * if the query gets that far. */
SolTable *sol_run_while_planning(SolRewriter *rewriter, const SolPlan *plan);
/* Of such a result: the exact number of its rows and, if that is one, the row as constants. */
uint64_t sol_rows_of_run(SolContext *context, SolTable *table);
SolExprList sol_only_row_of_run(SolContext *context, SolTable *table);

/* Returns the node, or what is to take its place. */
typedef SolPlan *SolPlanRule(SolRewriter *rewriter, SolPlan *plan);

/* Puts `replacement` in the slot, with the join hint of what was there. */
void sol_replace_plan(SolPlan **slot, SolPlan *replacement);
/* A new shared subplan, whose name is `kind` and a number. */
SolShared *sol_share(SolContext *context, const char *kind, SolPlan *plan);
/* Replaces the plan in the slot by a read of a shared subplan that equals it. */
void sol_read_instead(SolContext *context, SolPlan **slot, SolShared *shared);
/* Applies `rule` to each input of the node. */
void sol_rewrite_inputs(SolRewriter *rewriter, SolPlan *plan, SolPlanRule *rule);
/* Applies `rule` to each root, or to each node, inputs first. A shared subplan comes before its readers. */
void sol_rewrite_roots(SolRewriter *rewriter, SolPlanRule *rule);
void sol_rewrite_nodes(SolRewriter *rewriter, SolPlanRule *rule);
/* The same for a rule that makes shared subplans, which run once and so cannot stand in a recursion. */
void sol_rewrite_outside_recursions(SolRewriter *rewriter, SolPlanRule *rule);
