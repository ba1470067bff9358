/* Decoding is cheap beside storing rows, so a scan is shared only with readers that can take the rows as they come. */
#include "planner/rules/scan_readers.h"

#include "core/error.h"
#include "planner/cost/cost.h"

#include <math.h>

/* A join that keeps less than this share of a reader's rows gives it a key filter, which a shared scan cannot use. */
#define MIN_JOIN_SHARE 0.5
/* More rows than this should not be held for the sake of sharing, in a spool or in hash tables built at once. */
#define MAX_HELD_ROWS 1e6
/* An aggregate that starts early gets no key filters, which only a scan that is this much of its cost can make up for.
 */
#define MIN_SCAN_SHARE 0.1

typedef struct Finder {
    SolRewriter *rewriter;
    SolPlanMap by_table;
    SolTableReadersList tables;
} Finder;

/* The nodes above a scan, nearest first. */
typedef struct Ancestor {
    SolPlan **slot;
    const struct Ancestor *parent;
} Ancestor;

/* What has become of a scan's rows, on the way up. */
typedef struct Climb {
    SolScanReader reader;
    bool streams;             /* they have not met an operator that holds them all */
    SolPlan **last_aggregate; /* the highest small one so far */
} Climb;

static bool reads_table(SolPlanMap *seen, const SolPlan *plan, const SolTable *table) {
    sol_check_stack();
    if (plan->kind == SOL_PLAN_SHARED_READ && !sol_plan_map_get(seen, (uintptr_t)plan->read.shared)) {
        sol_plan_map_put(seen, (uintptr_t)plan->read.shared, plan);
        return reads_table(seen, plan->read.shared->plan, table);
    }
    SOL_EACH (input, plan->inputs) {
        if (reads_table(seen, *input, table))
            return true;
    }
    return plan->kind == SOL_PLAN_SCAN && plan->scan.table == table;
}

static const char *climb_join(SolRewriter *rewriter, Climb *climb, const SolPlan *join, const SolPlan *own) {
    size_t side = own == sol_join_right(join);
    const SolPlan *other = join->inputs.items[!side];
    double own_rows = sol_estimate_rows(rewriter->estimator, own);
    double other_rows = sol_estimate_rows(rewriter->estimator, other);
    bool probes = sol_join_builds_left(rewriter->estimator, join) == side;
    if (probes && join->join.keys.count && sol_join_drops_unmatched(join->join.kind, side) &&
        sol_estimate_match_share(rewriter->estimator, join, side) < MIN_JOIN_SHARE)
        return "would lose the key filter of its join";
    if (climb->streams && fmin(own_rows, other_rows) > MAX_HELD_ROWS)
        return "feeds a large join";
    climb->streams &= probes;
    if (!probes || climb->reader.early_aggregate ||
        !reads_table(&(SolPlanMap){.arena = rewriter->arena}, other, (*climb->reader.scan)->scan.table))
        return NULL;
    if (!climb->last_aggregate || sol_plan_cost(rewriter->estimator, *climb->reader.scan) <
                                      MIN_SCAN_SHARE * sol_plan_cost(rewriter->estimator, *climb->last_aggregate))
        return "must wait for another reader";
    climb->reader.early_aggregate = climb->last_aggregate;
    return NULL;
}

static const char *climb_node(SolRewriter *rewriter, Climb *climb, SolPlan **slot, const SolPlan *below) {
    const SolPlan *plan = *slot;
    bool cuts = plan->kind == SOL_PLAN_LIMIT || (plan->kind == SOL_PLAN_SORT && sol_limit_cuts(plan->sort.limit));
    if (plan->kind == SOL_PLAN_JOIN)
        return climb_join(rewriter, climb, plan, below);
    if (plan->kind == SOL_PLAN_RECURSION)
        return "is part of a recursion";
    if (climb->streams && cuts)
        return "can stop early";
    if (plan->kind == SOL_PLAN_AGGREGATE && sol_estimate_rows(rewriter->estimator, plan) <= MAX_HELD_ROWS)
        climb->last_aggregate = slot;
    if (plan->kind == SOL_PLAN_AGGREGATE || plan->kind == SOL_PLAN_SORT || plan->kind == SOL_PLAN_WINDOW)
        climb->streams = false;
    return NULL;
}

/* Why the scan should stay its reader's own, or NULL. */
static const char *find_obstacle(SolRewriter *rewriter, Climb *climb, const Ancestor *ancestor, bool is_query) {
    const SolPlan *below = *climb->reader.scan;
    for (; ancestor; below = *ancestor->slot, ancestor = ancestor->parent) {
        const char *obstacle = climb_node(rewriter, climb, ancestor->slot, below);
        if (obstacle)
            return obstacle;
    }
    bool holds_result = climb->streams && is_query && sol_estimate_rows(rewriter->estimator, below) > MAX_HELD_ROWS;
    return holds_result ? "would have to hold its result until its turn" : NULL;
}

static void count_scans(Finder *finder, const SolPlan *plan) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        count_scans(finder, *input);
    if (plan->kind != SOL_PLAN_SCAN || sol_is_memory_scan(plan))
        return;
    SolTableReaders *table = sol_plan_map_ensure(&finder->by_table, (uintptr_t)plan->scan.table, sizeof *table);
    table->table = plan->scan.table;
    if (++table->scan_count == 2)
        SOL_PUSH(finder->rewriter->arena, &finder->tables, table);
}

static void collect_readers(Finder *finder, SolPlan **slot, const Ancestor *parent, bool is_query) {
    sol_check_stack();
    const SolPlan *plan = *slot;
    SOL_EACH (input, plan->inputs)
        collect_readers(finder, input, &(Ancestor){slot, parent}, is_query);
    SolTableReaders *table =
        plan->kind == SOL_PLAN_SCAN ? sol_plan_map_get(&finder->by_table, (uintptr_t)plan->scan.table) : NULL;
    if (!table || table->scan_count < 2)
        return;
    Climb climb = {.reader = {.scan = slot}, .streams = true};
    const char *obstacle = find_obstacle(finder->rewriter, &climb, parent, is_query);
    if (obstacle)
        table->obstacle = obstacle;
    else
        SOL_PUSH(finder->rewriter->arena, &table->readers, climb.reader);
}

static Finder count_all_scans(SolRewriter *rewriter, SolPlanSlotList roots) {
    Finder finder = {rewriter, {.arena = rewriter->arena}, {0}};
    SOL_EACH (root, roots)
        count_scans(&finder, **root);
    return finder;
}

bool sol_has_repeated_table(SolRewriter *rewriter) {
    return count_all_scans(rewriter, sol_plan_roots(rewriter->arena, rewriter->queries)).tables.count;
}

SolTableReadersList sol_find_scan_readers(SolRewriter *rewriter) {
    SolPlanSlotList roots = sol_plan_roots(rewriter->arena, rewriter->queries);
    Finder finder = count_all_scans(rewriter, roots);
    for (size_t i = 0; finder.tables.count && i < roots.count; i++)
        collect_readers(&finder, roots.items[i], NULL, i < rewriter->queries.count);
    return finder.tables;
}
