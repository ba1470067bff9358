/* Follows the keys of small tables in memory through joins and aggregates, to the scans that they confine. */
#include "core/error.h"
#include "planner/rules/scan_readers.h"

#define MIN_SCAN_ROWS 10000.0
#define MAX_KEY_SHARE 0.02
#define MAX_HELD_ROWS 1e6
/* Keys that span less than this share of a column's range may let its scan skip whole files. */
#define NARROW_RANGE_SHARE 0.9

/* What a join further up asks of a column. */
typedef struct Demand {
    SolColumnId column;
    SolKeySource keys; /* the table may be NULL */
    bool is_narrow;
    const struct Demand *next;
} Demand;

typedef struct Finder {
    SolRewriter *rewriter;
    SolTableReadersList sets;
} Finder;

static double key_count(SolContext *context, SolKeySource keys) {
    return keys.table->class->estimate_rows(keys.table, context, &(SolScanRequest){0});
}

static SolKeySource fewer_keys(SolContext *context, SolKeySource a, SolKeySource b) {
    return !a.table || (b.table && key_count(context, b) < key_count(context, a)) ? b : a;
}

/* The expression that gives the node's column, if the node is a projection or the column a grouping key. */
static const SolExpr *source_of(const SolPlan *plan, SolColumnId column) {
    size_t position = sol_column_find(&plan->output, column);
    SolExprList sources = plan->kind == SOL_PLAN_PROJECT ? plan->project : plan->aggregate.keys;
    return position < sources.count ? sources.items[position] : NULL;
}

/* The smallest table in memory that holds every value which the plan gives for a plain column. */
static SolKeySource find_keys(SolContext *context, const SolPlan *plan, const SolExpr *value) {
    sol_check_stack();
    if (!value || value->kind != SOL_EXPR_COLUMN)
        return (SolKeySource){0};
    SolColumnId column = value->column.id;
    if (sol_is_memory_scan(plan))
        return (SolKeySource){plan->scan.table,
                              plan->scan.request.fields.items[sol_column_find(&plan->output, column)]};
    if (plan->kind == SOL_PLAN_PROJECT || plan->kind == SOL_PLAN_AGGREGATE)
        return find_keys(context, sol_plan_input(plan), source_of(plan, column));
    const SolPlan *provider = sol_plan_passes_columns(plan) ? sol_plan_provider(plan, column) : NULL;
    SolKeySource keys = provider ? find_keys(context, provider, value) : (SolKeySource){0};
    if (!sol_plan_is_join(plan, SOL_JOIN_INNER) && !sol_plan_is_join(plan, SOL_JOIN_SEMI))
        return keys;
    size_t side = provider == sol_join_right(plan);
    SOL_EACH (key, plan->join.keys) {
        if (key->equality == SOL_KEY_EQUAL && sol_expr_is_column(sol_key_on(key, side), column))
            keys = fewer_keys(context, keys, find_keys(context, plan->inputs.items[!side], sol_key_on(key, !side)));
    }
    return keys;
}

static bool is_narrower(SolEstimator *estimator, const SolPlan *join, const SolExpr *keys, const SolExpr *value) {
    SolBounds key_bounds = sol_expr_facts(estimator, join, keys).bounds;
    SolBounds value_bounds = sol_expr_facts(estimator, join, value).bounds;
    double low, high, value_low, value_high;
    return !sol_bounds_as_numbers(keys->type, &key_bounds, &low, &high) ||
           !sol_bounds_as_numbers(value->type, &value_bounds, &value_low, &value_high) ||
           high - low < NARROW_RANGE_SHARE * (value_high - value_low);
}

static const Demand *add_demand(SolArena *arena, Demand demand) {
    return sol_arena_copy(arena, &demand, sizeof demand);
}

static const Demand *join_demands(SolRewriter *rewriter, const SolPlan *join, size_t side, const Demand *above) {
    const Demand *demands = sol_join_pads(join->join.kind, side) ? NULL : above;
    SOL_EACH (key, join->join.keys) {
        const SolExpr *own = sol_key_on(key, side);
        const SolExpr *other = sol_key_on(key, !side);
        if (key->equality != SOL_KEY_EQUAL || own->kind != SOL_EXPR_COLUMN ||
            !sol_join_drops_unmatched(join->join.kind, side))
            continue;
        SolKeySource keys = find_keys(rewriter->context, join->inputs.items[!side], other);
        bool is_narrow = is_narrower(rewriter->estimator, join, other, own);
        demands = add_demand(rewriter->arena, (Demand){own->column.id, keys, is_narrow, demands});
    }
    return demands;
}

static const Demand *demands_below(SolRewriter *rewriter, const SolPlan *plan, size_t input, const Demand *above) {
    if (!above && plan->kind != SOL_PLAN_JOIN)
        return NULL;
    if (sol_exprs_are_volatile(sol_plan_exprs(rewriter->arena, plan)))
        return NULL;
    if (plan->kind == SOL_PLAN_JOIN)
        return join_demands(rewriter, plan, input, above);
    if (plan->kind != SOL_PLAN_PROJECT && plan->kind != SOL_PLAN_AGGREGATE)
        return plan->kind == SOL_PLAN_FILTER ? above : NULL;
    const Demand *demands = NULL;
    for (; above; above = above->next) {
        const SolExpr *source = source_of(plan, above->column);
        if (source && source->kind == SOL_EXPR_COLUMN)
            demands = add_demand(rewriter->arena, (Demand){source->column.id, above->keys, above->is_narrow, demands});
    }
    return demands;
}

/* The demand that leaves the scan fewest rows, if those are few, and no other one may save more by pruning. */
static const Demand *choose_demand(SolRewriter *rewriter, const SolPlan *scan, const Demand *demands) {
    const Demand *best = NULL;
    double best_share = MAX_KEY_SHARE;
    for (const Demand *demand = demands; demand; demand = demand->next) {
        long position = sol_column_find(&scan->output, demand->column);
        if (position < 0 || !demand->keys.table)
            continue;
        double share = key_count(rewriter->context, demand->keys) /
                       sol_column_facts(rewriter->estimator, scan, scan->output.items[position]).domain;
        if (share <= best_share && share * sol_estimate_rows(rewriter->estimator, scan) <= MAX_HELD_ROWS) {
            best = demand;
            best_share = share;
        }
    }
    for (const Demand *demand = demands; best && demand; demand = demand->next) {
        if (demand->is_narrow && demand->column != best->column && sol_columns_contain(&scan->output, demand->column))
            return NULL;
    }
    return best;
}

static void add_reader(Finder *finder, SolPlan **slot, const Demand *demand) {
    SolArena *arena = finder->rewriter->arena;
    const SolPlan *scan = *slot;
    size_t field = scan->scan.request.fields.items[sol_column_find(&scan->output, demand->column)];
    SolTableReaders *home = NULL;
    SOL_EACH (set, finder->sets) {
        if ((*set)->table == scan->scan.table && (*set)->key_field == field &&
            (*set)->keys.table == demand->keys.table && (*set)->keys.field == demand->keys.field)
            home = *set;
    }
    if (!home) {
        home = SOL_NEW(arena, SolTableReaders);
        *home = (SolTableReaders){.table = scan->scan.table, .keys = demand->keys, .key_field = field};
        SOL_PUSH(arena, &finder->sets, home);
    }
    SOL_PUSH(arena, &home->readers, (SolScanReader){.scan = slot});
}

static void visit(Finder *finder, SolPlan **slot, const Demand *demands) {
    sol_check_stack();
    SolRewriter *rewriter = finder->rewriter;
    SolPlan *plan = *slot;
    for (size_t i = 0; plan->kind != SOL_PLAN_RECURSION && i < plan->inputs.count; i++)
        visit(finder, &plan->inputs.items[i], demands_below(rewriter, plan, i, demands));
    if (!demands || plan->kind != SOL_PLAN_SCAN || sol_is_memory_scan(plan) || sol_is_partitioned_scan(plan) ||
        sol_scan_rows_read(rewriter->estimator, plan) < MIN_SCAN_ROWS)
        return;
    const Demand *demand = choose_demand(rewriter, plan, demands);
    if (demand)
        add_reader(finder, slot, demand);
}

SolTableReadersList sol_find_keyed_readers(SolRewriter *rewriter) {
    Finder finder = {.rewriter = rewriter};
    SolPlanSlotList roots = sol_plan_roots(rewriter->arena, rewriter->queries);
    SOL_EACH (root, roots)
        visit(&finder, *root, NULL);
    return finder.sets;
}
