/* Lets readers of one table share one scan, which reads the union of their columns and the OR of their filters. */
#include "planner/cost/cost.h"
#include "planner/rules/plan_equality.h"
#include "planner/rules/rules.h"
#include "planner/rules/scan_readers.h"

#include <math.h>

#define REFILTER_COST 0.3

enum { MAX_GROUPS_TRIED = 4 };

/* Readers that are to share a scan. */
typedef struct Group {
    SolScanReaderList readers;
    SolScanRequest fields; /* only `columns` and `fields` */
    bool same_filters;
    double rows_read;
    double refilter_rows;
} Group;

static double group_cost(const Group *group) {
    return sol_scan_cost(group->rows_read, group->fields.columns) + REFILTER_COST * group->refilter_rows;
}

/* Extends the columns and rows to one more reader. Returns false if it reads other fields of a struct. */
static bool widen(SolRewriter *rewriter, Group *group, const SolPlan *scan) {
    const SolScanRequest *request = &scan->scan.request;
    SolScanRequest *fields = &group->fields;
    /* The group may be a trial copy, so its lists must grow elsewhere. */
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
    group->same_filters =
        !group->readers.count ||
        (group->same_filters &&
         sol_scan_filters_equal(rewriter->context, &(*group->readers.items[0].scan)->scan.request, request));
    if (group->same_filters) {
        group->rows_read = rows_read;
    } else {
        SolTable *table = scan->scan.table;
        double table_rows = table->class->estimate_rows(table, rewriter->context, &(SolScanRequest){0});
        group->rows_read = fmin(group->rows_read + rows_read, table_rows);
        group->refilter_rows = group->rows_read * (double)(group->readers.count + 1);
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
    read->note = sol_rewrite_name(SOL_REWRITE_SHARE_SCANS);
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

/* A shared subplan starts when a scan that it reads does, and keeps its few rows for the reader that waits. */
static void start_early(SolContext *context, SolPlan **aggregate) {
    if (aggregate && (*aggregate)->kind == SOL_PLAN_AGGREGATE)
        sol_read_instead(context, aggregate, sol_share(context, "aggregate", *aggregate));
}

static SolPlan *keep_only_keys(SolContext *context, SolPlan *scan, const SolTableReaders *readers) {
    SolPlan *keys = sol_plan_scan(context, readers->keys.table);
    SolColumn value = scan->output.items[sol_scan_find_field(&scan->scan.request, readers->key_field)];
    SolPlan *join = sol_plan_join(context, SOL_JOIN_SEMI, scan, keys, (SolExprList){0});
    SOL_PUSH(context->arena, &join->join.keys,
             (SolJoinKey){sol_expr_column(context, value),
                          sol_expr_column(context, keys->output.items[readers->keys.field]), SOL_KEY_EQUAL});
    return join;
}

static void share(SolRewriter *rewriter, const SolTableReaders *readers, const Group *group) {
    SolTable *table = readers->table;
    SolContext *context = rewriter->context;
    SolPlan *scan = sol_plan_new(context, SOL_PLAN_SCAN, NULL, NULL);
    scan->scan = (SolScanPlan){table, group->fields};
    scan->output = group->fields.columns;
    scan->scan.request.output_count = scan->output.count;
    SolShared *shared = sol_share(context, sol_sprintf(rewriter->arena, "scan of %s", table->name), scan);

    SolExprRows filters = {0};
    SOL_EACH (reader, group->readers)
        SOL_PUSH(rewriter->arena, &filters, filters_over(context, &(*reader->scan)->scan.request, &group->fields));
    SolExprList common = common_filters(rewriter->arena, &filters, group->same_filters);
    SolExprList alternatives = {0};
    for (size_t i = 0; i < filters.count; i++) {
        SolExprList own = redirect(context, group->readers.items[i].scan, shared, filters.items[i], common);
        start_early(context, group->readers.items[i].early_aggregate);
        if (own.count)
            SOL_PUSH(rewriter->arena, &alternatives, sol_expr_and(context, own));
    }
    if (alternatives.count == filters.count)
        SOL_PUSH(rewriter->arena, &common, sol_expr_or(context, alternatives));
    scan->scan.request.filters = common;
    if (readers->keys.table)
        shared->plan = keep_only_keys(context, scan, readers);
    sol_rule_fired(rewriter, "%zu readers share one scan of %s", filters.count, table->name);
}

static void share_table(SolRewriter *rewriter, const SolTableReaders *table) {
    SOL_LIST(Group) groups = {0};
    SOL_EACH (reader, table->readers) {
        Group alone = {0};
        widen(rewriter, &alone, *reader->scan);
        Group *home = NULL;
        for (size_t i = groups.count; !home && i-- > 0 && groups.count - i <= MAX_GROUPS_TRIED;) {
            Group wider = groups.items[i];
            if (widen(rewriter, &wider, *reader->scan) &&
                group_cost(&wider) < group_cost(&groups.items[i]) + group_cost(&alone)) {
                home = &groups.items[i];
                *home = wider;
            }
        }
        if (!home) {
            SOL_PUSH(rewriter->arena, &groups, alone);
            home = &groups.items[groups.count - 1];
        }
        SOL_PUSH(rewriter->arena, &home->readers, *reader);
    }
    SOL_EACH (group, groups) {
        if (group->readers.count > 1)
            share(rewriter, table, group);
    }
    if (table->obstacle)
        sol_rule_refused(rewriter, "a reader of %s %s", table->table->name, table->obstacle);
    if (groups.count > 1)
        sol_rule_refused(rewriter, "some readers of %s have too few rows or columns in common", table->table->name);
}

static void share_all(SolRewriter *rewriter, SolTableReadersList tables) {
    SOL_EACH (table, tables)
        share_table(rewriter, *table);
}

void sol_share_scans(SolRewriter *rewriter) { share_all(rewriter, sol_find_scan_readers(rewriter)); }

void sol_share_keyed_scans(SolRewriter *rewriter) {
    if (sol_has_repeated_table(rewriter))
        share_all(rewriter, sol_find_keyed_readers(rewriter));
}
