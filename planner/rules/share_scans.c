/* Lets readers of one table share one scan, which reads the union of their columns and the OR of their filters.
 * Decoding is cheap beside storing rows, so only readers that can all take the rows as they come are considered. */
#include "core/error.h"
#include "planner/cost/cost.h"
#include "planner/rules/plan_equality.h"
#include "planner/rules/rules.h"

#include <math.h>

/* A join that keeps less than this share of a reader's rows gives it a key filter, which a shared scan cannot use. */
#define MIN_JOIN_SHARE 0.5
/* More rows than this should not be held for the sake of sharing, in a spool or in hash tables built at once. */
#define MAX_HELD_ROWS 1e6
#define REFILTER_COST 0.3

enum { MAX_GROUPS_TRIED = 4 };

/* Readers that are to share a scan. */
typedef struct Group {
    SolPlanSlotList slots;
    SolScanRequest fields; /* only `columns` and `fields` */
    bool same_filters;
    double rows_read;
    double refilter_rows;
} Group;

typedef struct TableReaders {
    SolTable *table;
    SolPlanSlotList slots;
    size_t scan_count;
    const char *obstacle; /* of one reader that was left out */
} TableReaders;

typedef struct Sharer {
    SolRewriter *rewriter;
    SolPlanMap by_table;
    SOL_LIST(TableReaders *) tables;
} Sharer;

/* The nodes above a scan, nearest first. */
typedef struct Ancestor {
    const SolPlan *plan;
    const struct Ancestor *parent;
} Ancestor;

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

/* `streams` says whether the scan's rows reach the join without a stop, and is updated for what lies above. */
static const char *join_obstacle(SolRewriter *rewriter, const SolPlan *join, const SolPlan *own, const SolTable *table,
                                 bool *streams) {
    size_t side = own == sol_join_right(join);
    const SolPlan *other = join->inputs.items[!side];
    double own_rows = sol_estimate_rows(rewriter->estimator, own);
    double other_rows = sol_estimate_rows(rewriter->estimator, other);
    bool probes = own_rows > other_rows || (own_rows == other_rows && !side);
    if (probes && join->join.keys.count && sol_join_drops_unmatched(join->join.kind, side) &&
        sol_estimate_match_share(rewriter->estimator, join, side) < MIN_JOIN_SHARE)
        return "would lose the key filter of its join";
    if (*streams && fmin(own_rows, other_rows) > MAX_HELD_ROWS)
        return "feeds a large join";
    if (*streams && probes && reads_table(&(SolPlanMap){.arena = rewriter->arena}, other, table))
        return "must wait for another reader";
    *streams &= probes;
    return NULL;
}

/* Why the scan should stay its reader's own, or NULL. */
static const char *find_obstacle(SolRewriter *rewriter, const SolPlan *scan, const Ancestor *ancestor, bool is_query) {
    bool streams = true;
    const SolPlan *below = scan;
    for (; ancestor; below = ancestor->plan, ancestor = ancestor->parent) {
        const SolPlan *plan = ancestor->plan;
        const char *obstacle = NULL;
        if (plan->kind == SOL_PLAN_JOIN)
            obstacle = join_obstacle(rewriter, plan, below, scan->scan.table, &streams);
        else if (plan->kind == SOL_PLAN_RECURSION)
            obstacle = "is part of a recursion";
        else if (streams &&
                 (plan->kind == SOL_PLAN_LIMIT || (plan->kind == SOL_PLAN_SORT && sol_limit_cuts(plan->sort.limit))))
            obstacle = "can stop early";
        else if (plan->kind == SOL_PLAN_AGGREGATE || plan->kind == SOL_PLAN_SORT || plan->kind == SOL_PLAN_WINDOW)
            streams = false;
        if (obstacle)
            return obstacle;
    }
    bool holds_result = streams && is_query && sol_estimate_rows(rewriter->estimator, below) > MAX_HELD_ROWS;
    return holds_result ? "would have to hold its result until its turn" : NULL;
}

static void count_scans(Sharer *sharer, const SolPlan *plan) {
    sol_check_stack();
    SOL_EACH (input, plan->inputs)
        count_scans(sharer, *input);
    if (plan->kind != SOL_PLAN_SCAN || sol_is_memory_scan(plan))
        return;
    TableReaders *readers = sol_plan_map_ensure(&sharer->by_table, (uintptr_t)plan->scan.table, sizeof *readers);
    readers->table = plan->scan.table;
    if (++readers->scan_count == 2)
        SOL_PUSH(sharer->rewriter->arena, &sharer->tables, readers);
}

static void collect_readers(Sharer *sharer, SolPlan **slot, const Ancestor *parent, bool is_query) {
    sol_check_stack();
    SolPlan *plan = *slot;
    SOL_EACH (input, plan->inputs)
        collect_readers(sharer, input, &(Ancestor){plan, parent}, is_query);
    TableReaders *readers =
        plan->kind == SOL_PLAN_SCAN ? sol_plan_map_get(&sharer->by_table, (uintptr_t)plan->scan.table) : NULL;
    if (!readers || readers->scan_count < 2)
        return;
    const char *obstacle = find_obstacle(sharer->rewriter, plan, parent, is_query);
    if (obstacle)
        readers->obstacle = obstacle;
    else
        SOL_PUSH(sharer->rewriter->arena, &readers->slots, slot);
}

static double group_cost(const Group *group) {
    return sol_scan_cost(group->rows_read, group->fields.columns) + REFILTER_COST * group->refilter_rows;
}

/* The group with one more reader, apart from its slots. Returns false if their nested fields were pruned apart. */
static bool widen(SolRewriter *rewriter, Group *group, const SolPlan *scan) {
    const SolScanRequest *request = &scan->scan.request;
    SolScanRequest *fields = &group->fields;
    fields->columns.capacity = fields->columns.count;
    fields->fields.capacity = fields->fields.count;
    for (size_t i = 0; i < request->columns.count; i++) {
        SolColumn column = request->columns.items[i];
        long position = sol_scan_find_field(fields, request->fields.items[i]);
        if (position >= 0 && !sol_type_equal(fields->columns.items[position].type, column.type))
            return false;
        if (position < 0) {
            SOL_PUSH(rewriter->arena, &fields->columns, sol_column_new(rewriter->context, column.name, column.type));
            SOL_PUSH(rewriter->arena, &fields->fields, request->fields.items[i]);
        }
    }
    double rows_read = sol_scan_rows_read(rewriter->estimator, scan);
    group->same_filters = !group->slots.count ||
                          (group->same_filters &&
                           sol_scan_filters_equal(rewriter->context, &(*group->slots.items[0])->scan.request, request));
    if (group->same_filters) {
        group->rows_read = rows_read;
    } else {
        SolTable *table = scan->scan.table;
        double table_rows = table->class->estimate_rows(table, rewriter->context, &(SolScanRequest){0});
        group->rows_read = fmin(group->rows_read + rows_read, table_rows);
        group->refilter_rows = group->rows_read * (double)(group->slots.count + 1);
    }
    return true;
}

/* A reader's filters over the group's columns. */
static SolExprList filters_over(SolContext *context, const SolScanRequest *request, const SolScanRequest *fields) {
    SolExprList columns = {0};
    SOL_EACH (field, request->fields)
        SOL_PUSH(context->arena, &columns,
                 sol_expr_column(context, fields->columns.items[sol_scan_find_field(fields, *field)]));
    SolExprList filters = {0};
    SOL_EACH (filter, request->filters)
        SOL_PUSH(context->arena, &filters, sol_expr_substitute(context, *filter, request->columns, columns));
    return filters;
}

/* The conjuncts that all readers have and that can go first. */
static SolExprList common_filters(SolArena *arena, const SolExprRows *filters, bool same_filters) {
    SolExprList common = {0};
    SOL_EACH (filter, filters->items[0]) {
        bool is_common = same_filters || sol_expr_is_harmless(*filter);
        for (size_t i = 1; is_common && i < filters->count; i++)
            is_common = sol_exprs_find(&filters->items[i], *filter) >= 0;
        if (is_common)
            SOL_PUSH(arena, &common, *filter);
    }
    return common;
}

/* Makes the slot's scan a read of `shared`, under the filters that are its own, and returns the harmless ones. */
static SolExprList redirect(SolContext *context, SolPlan **slot, SolShared *shared, SolExprList filters,
                            SolExprList common) {
    SolPlan *scan = *slot;
    const SolScanRequest *request = &scan->scan.request;
    SolExprList own = {0}, harmless = {0};
    for (size_t i = 0; i < filters.count; i++) {
        if (sol_exprs_find(&common, filters.items[i]) >= 0)
            continue;
        SOL_PUSH(context->arena, &own, request->filters.items[i]);
        if (sol_expr_is_harmless(filters.items[i]))
            SOL_PUSH(context->arena, &harmless, filters.items[i]);
    }
    SolPlan *read = sol_plan_new(context, SOL_PLAN_SHARED_READ, NULL, NULL);
    read->read.shared = shared;
    read->output = sol_columns_copy(context->arena, scan->output);
    sol_exprs_collect_columns(context->arena, own, &read->output);
    SOL_EACH (column, read->output) {
        size_t field = request->fields.items[sol_column_find(&request->columns, column->id)];
        SOL_PUSH(context->arena, &read->read.positions,
                 (size_t)sol_scan_find_field(&shared->plan->scan.request, field));
    }
    sol_replace_plan(slot, sol_plan_with_output(context, sol_plan_filter(context, read, own), scan->output));
    return harmless;
}

static void share(SolRewriter *rewriter, SolTable *table, const Group *group) {
    SolContext *context = rewriter->context;
    SolPlan *scan = sol_plan_new(context, SOL_PLAN_SCAN, NULL, NULL);
    scan->scan = (SolScanPlan){table, group->fields};
    scan->output = group->fields.columns;
    scan->scan.request.output_count = scan->output.count;
    SolShared *shared = SOL_NEW(rewriter->arena, SolShared);
    *shared = (SolShared){sol_sprintf(rewriter->arena, "scan of %s", table->name), scan};

    SolExprRows filters = {0};
    SOL_EACH (slot, group->slots)
        SOL_PUSH(rewriter->arena, &filters, filters_over(context, &(**slot)->scan.request, &group->fields));
    SolExprList common = common_filters(rewriter->arena, &filters, group->same_filters);
    SolExprList alternatives = {0};
    for (size_t i = 0; i < filters.count; i++) {
        SolExprList own = redirect(context, group->slots.items[i], shared, filters.items[i], common);
        if (own.count)
            SOL_PUSH(rewriter->arena, &alternatives, sol_expr_and(context, own));
    }
    if (alternatives.count == filters.count)
        SOL_PUSH(rewriter->arena, &common, sol_expr_or(context, alternatives));
    scan->scan.request.filters = common;
    sol_rule_fired(rewriter, "%zu readers share one scan of %s", filters.count, table->name);
}

static void share_table(SolRewriter *rewriter, const TableReaders *readers) {
    SOL_LIST(Group) groups = {0};
    SOL_EACH (slot, readers->slots) {
        Group alone = {0};
        widen(rewriter, &alone, **slot);
        Group *home = NULL;
        for (size_t i = groups.count; !home && i-- > 0 && groups.count - i <= MAX_GROUPS_TRIED;) {
            Group wider = groups.items[i];
            if (widen(rewriter, &wider, **slot) &&
                group_cost(&wider) < group_cost(&groups.items[i]) + group_cost(&alone)) {
                home = &groups.items[i];
                *home = wider;
            }
        }
        if (!home) {
            SOL_PUSH(rewriter->arena, &groups, alone);
            home = &groups.items[groups.count - 1];
        }
        SOL_PUSH(rewriter->arena, &home->slots, *slot);
    }
    SOL_EACH (group, groups) {
        if (group->slots.count > 1)
            share(rewriter, readers->table, group);
    }
    if (readers->obstacle)
        sol_rule_refused(rewriter, "a reader of %s %s", readers->table->name, readers->obstacle);
    if (groups.count > 1)
        sol_rule_refused(rewriter, "some readers of %s have too few rows or columns in common", readers->table->name);
}

void sol_share_scans(SolRewriter *rewriter) {
    Sharer sharer = {rewriter, {.arena = rewriter->arena}, {0}};
    SolPlanSlotList roots = sol_plan_roots(rewriter->arena, rewriter->queries);
    SOL_EACH (root, roots)
        count_scans(&sharer, **root);
    for (size_t i = 0; sharer.tables.count && i < roots.count; i++)
        collect_readers(&sharer, roots.items[i], NULL, i < rewriter->queries.count);
    SOL_EACH (readers, sharer.tables)
        share_table(rewriter, *readers);
}
