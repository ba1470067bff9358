/* Row counts of plan nodes. */
#include "planner/cost/estimate.h"

#include "core/error.h"

#include <math.h>

#define MAX_ROWS 1e30
#define ENTRIES_PER_COLLECTION 4
#define RECURSION_ROWS 1000
#define INDIRECT_VALUE_BYTES 24

typedef struct NodeEntry {
    uint32_t generation;
    double rows;
} NodeEntry;

/* A scan's filters only ever grow, so their number tells whether an answer is still current. */
typedef struct ScanVersion {
    const SolTable *table;
    size_t filter_count;
} ScanVersion;

typedef struct ScanEntry {
    ScanVersion version;
    double rows_read;
} ScanEntry;

typedef struct StatisticsEntry {
    ScanVersion version;
    SolColumnStatistics statistics;
} StatisticsEntry;

SolEstimator *sol_estimator_create(SolContext *context) {
    SolEstimator *estimator = SOL_NEW(context->arena, SolEstimator);
    SolPlanMap empty = {.arena = context->arena};
    *estimator = (SolEstimator){context, empty, empty, empty, empty, .generation = 1, .guesses = 0};
    return estimator;
}

void sol_estimator_forget(SolEstimator *estimator) { estimator->generation++; }

/* Brings `version` up to date, and returns whether it had to. */
static bool renew(ScanVersion *version, const SolScanPlan *scan) {
    bool current = version->table == scan->table && version->filter_count == scan->request.filters.count;
    *version = (ScanVersion){scan->table, scan->request.filters.count};
    return !current;
}

double sol_scan_rows_read(SolEstimator *estimator, const SolPlan *scan) {
    ScanEntry *entry = sol_plan_map_ensure(&estimator->scans, (uintptr_t)scan, sizeof *entry);
    SolTable *table = scan->scan.table;
    if (renew(&entry->version, &scan->scan))
        entry->rows_read = table->class->estimate_rows(table, estimator->context, &scan->scan.request);
    return fmax(entry->rows_read, 1);
}

const SolColumnStatistics *sol_scan_statistics(SolEstimator *estimator, const SolPlan *scan, SolColumnId id) {
    StatisticsEntry *entry = sol_plan_map_ensure(&estimator->statistics, id, sizeof *entry);
    if (renew(&entry->version, &scan->scan)) {
        SolTable *table = scan->scan.table;
        long position = sol_column_find(&scan->scan.request.columns, id);
        SOL_ASSERT(position >= 0);
        entry->statistics = table->class->statistics(table, estimator->context, &scan->scan.request, position);
    }
    return &entry->statistics;
}

double sol_estimate_width(SolColumnList columns) {
    double width = 0;
    SOL_EACH (column, columns)
        width += sol_type_is_indirect(column->type) ? INDIRECT_VALUE_BYTES : column->type->width;
    return width;
}

/* Keys that come from one relation have no more combinations than it has rows. Relations are told apart by size. */
static double key_combinations(SolEstimator *estimator, const SolPlan *input, SolExprList keys) {
    typedef struct Source {
        double rows, combinations;
    } Source;
    SOL_LIST(Source) sources = {0};
    SOL_EACH (key, keys) {
        SolColumnFacts facts = sol_output_facts(estimator, input, *key);
        size_t i = 0;
        while (i < sources.count && sources.items[i].rows != facts.source_rows)
            i++;
        if (i == sources.count)
            SOL_PUSH(estimator->context->arena, &sources, (Source){facts.source_rows, 1});
        sources.items[i].combinations = fmin(sources.items[i].combinations * facts.distinct, facts.source_rows);
    }
    double combinations = 1;
    SOL_EACH (source, sources)
        combinations = fmin(combinations * source->combinations, MAX_ROWS);
    return combinations;
}

double sol_estimate_groups(SolEstimator *estimator, const SolPlan *input, SolExprList keys) {
    return fmax(1, fmin(key_combinations(estimator, input, keys), sol_estimate_rows(estimator, input)));
}

double sol_key_domain(const SolKeyFacts *key, const SolKeyFacts *other) {
    if (!key->facts.guessed)
        return key->facts.domain;
    double low, high, other_low, other_high;
    bool reaches_further = sol_bounds_as_numbers(key->type, &key->facts.bounds, &low, &high) &&
                           sol_bounds_as_numbers(other->type, &other->facts.bounds, &other_low, &other_high) &&
                           other_high - other_low < 0.9 * (high - low);
    return reaches_further ? key->facts.domain : fmin(key->facts.domain, other->facts.domain);
}

double sol_keys_divisor(const SolKeyFacts *left, const SolKeyFacts *right, size_t count) {
    double product = 1, largest = 1, left_rows = 1, right_rows = 1;
    for (size_t i = 0; i < count; i++) {
        double domain = fmax(sol_key_domain(&left[i], &right[i]), sol_key_domain(&right[i], &left[i]));
        product = fmin(product * domain, MAX_ROWS);
        largest = fmax(largest, domain);
        left_rows = fmax(left_rows, left[i].facts.source_rows);
        right_rows = fmax(right_rows, right[i].facts.source_rows);
    }
    /* The parts of a composite key are far from independent: take it for the key of the smaller relation. */
    return fmax(largest, fmin(product, fmin(left_rows, right_rows)));
}

/* The share of all pairs of rows that have equal keys. */
static double key_selectivity(SolEstimator *estimator, const SolPlan *join) {
    size_t count = join->join.keys.count;
    SolKeyFacts *sides = SOL_BUFFER(estimator->context->arena, SolKeyFacts, 2 * count);
    for (size_t i = 0; i < count; i++) {
        const SolJoinKey *key = &join->join.keys.items[i];
        sides[i] = (SolKeyFacts){key->left->type, sol_expr_facts(estimator, join, key->left)};
        sides[count + i] = (SolKeyFacts){key->right->type, sol_expr_facts(estimator, join, key->right)};
    }
    return 1 / sol_keys_divisor(sides, sides + count, count);
}

double sol_estimate_match_share(SolEstimator *estimator, const SolPlan *join, size_t side) {
    SolExprList other_keys = {0};
    SOL_EACH (key, join->join.keys)
        SOL_PUSH(estimator->context->arena, &other_keys, sol_key_on(key, !side));
    double other_groups = sol_estimate_groups(estimator, join->inputs.items[!side], other_keys);
    return fmin(1, other_groups * key_selectivity(estimator, join)) *
           sol_selectivity(estimator, join, join->join.conditions);
}

static double join_rows(SolEstimator *estimator, const SolPlan *join) {
    /* Whoever writes an anti join expects some rows to be left. */
    const double least_unmatched = 0.2;
    double left = sol_estimate_rows(estimator, sol_join_left(join));
    double right = sol_estimate_rows(estimator, sol_join_right(join));
    SolJoinKind kind = join->join.kind;
    switch (kind) {
    case SOL_JOIN_MARK:
    case SOL_JOIN_SINGLE: return left;
    case SOL_JOIN_SEMI: return left * sol_estimate_match_share(estimator, join, 0);
    case SOL_JOIN_RIGHT_SEMI: return right * sol_estimate_match_share(estimator, join, 1);
    case SOL_JOIN_ANTI: return left * fmax(1 - sol_estimate_match_share(estimator, join, 0), least_unmatched);
    case SOL_JOIN_RIGHT_ANTI: return right * fmax(1 - sol_estimate_match_share(estimator, join, 1), least_unmatched);
    default: break;
    }
    double pairs =
        left * right * key_selectivity(estimator, join) * sol_selectivity(estimator, join, join->join.conditions);
    return fmax(pairs, fmax(sol_join_pads(kind, 1) ? left : 0, sol_join_pads(kind, 0) ? right : 0));
}

static double limited(double rows, SolLimit limit) { return fmin(rows - (double)limit.offset, (double)limit.count); }

static double leaf_rows(SolEstimator *estimator, const SolPlan *plan) {
    switch (plan->kind) {
    case SOL_PLAN_SCAN:
        return sol_scan_rows_read(estimator, plan) * sol_selectivity(estimator, plan, plan->scan.request.filters);
    case SOL_PLAN_VALUES: return (double)plan->values.count;
    case SOL_PLAN_RANGE: return ceil(((double)plan->range.end - (double)plan->range.start) / (double)plan->range.step);
    case SOL_PLAN_SHARED_READ: return sol_estimate_rows(estimator, plan->read.shared->plan);
    default: return RECURSION_ROWS;
    }
}

static double node_rows(SolEstimator *estimator, const SolPlan *plan) {
    if (!plan->inputs.count)
        return leaf_rows(estimator, plan);
    double rows = sol_estimate_rows(estimator, sol_plan_input(plan));
    switch (plan->kind) {
    case SOL_PLAN_FILTER: return rows * sol_selectivity(estimator, plan, plan->filter);
    case SOL_PLAN_AGGREGATE: return sol_estimate_groups(estimator, sol_plan_input(plan), plan->aggregate.keys);
    case SOL_PLAN_EXPAND: return rows * (double)plan->expand.count;
    case SOL_PLAN_JOIN: return join_rows(estimator, plan);
    case SOL_PLAN_SORT: return limited(rows, plan->sort.limit);
    case SOL_PLAN_LIMIT: return limited(rows, plan->limit);
    case SOL_PLAN_GENERATE: return rows * ENTRIES_PER_COLLECTION;
    case SOL_PLAN_UNION:
    case SOL_PLAN_RECURSION:
        for (size_t i = 1; i < plan->inputs.count; i++)
            rows += sol_estimate_rows(estimator, plan->inputs.items[i]);
        return rows;
    default: return rows;
    }
}

double sol_estimate_rows(SolEstimator *estimator, const SolPlan *plan) {
    NodeEntry *entry = sol_plan_map_ensure(&estimator->nodes, (uintptr_t)plan, sizeof *entry);
    if (entry->generation != estimator->generation) {
        sol_check_stack();
        entry->rows = fmin(fmax(node_rows(estimator, plan), 1), MAX_ROWS);
        entry->generation = estimator->generation;
    }
    return entry->rows;
}

bool sol_estimate_is_guess(SolEstimator *estimator, const SolPlan *plan) {
    sol_check_stack();
    if (plan->kind == SOL_PLAN_AGGREGATE && !plan->aggregate.keys.count)
        return false;
    SOL_EACH (input, plan->inputs) {
        if (sol_estimate_is_guess(estimator, *input))
            return true;
    }
    if (plan->kind != SOL_PLAN_SCAN && plan->kind != SOL_PLAN_FILTER)
        return false;
    size_t guesses = estimator->guesses;
    sol_selectivity(estimator, plan, plan->kind == SOL_PLAN_SCAN ? plan->scan.request.filters : plan->filter);
    return estimator->guesses > guesses;
}
