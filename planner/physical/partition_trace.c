/* Follows keys down to scans. A trace of a key through a node proves that rows with equal keys come from one group,
 * and that the node's own work never needs rows of two groups. */
#include "planner/physical/partition_trace.h"

#include "io/tables/transform.h"
#include "planner/physical/exchanges.h"

/* A side is dealt out only if it has at most this many rows for each one that stays in place. */
#define MAX_DEALT_RATIO 2.0

typedef struct Trace {
    SolTracer *tracer;
    SolRegion region; /* for one key, and so with one transform */
    bool may_deal;
} Trace;

/* What the nodes above ask of a subtree. */
typedef struct Demand {
    const SolExpr *key;
    bool groups_nulls; /* rows with a NULL key must be together too */
    bool can_split, is_built;
} Demand;

static Trace new_trace(SolTracer *tracer, bool may_deal) {
    Trace trace = {.tracer = tracer, .may_deal = may_deal};
    SOL_PUSH(tracer->context->arena, &trace.region.transforms,
             (SolPartitionField){.transform = SOL_TRANSFORM_IDENTITY});
    return trace;
}

static bool refuse(Trace *trace, const char *reason) {
    trace->tracer->refusal = reason;
    return false;
}

/* Integer keys are traced at any width, and all meet as BIGINT. */
static void add_leaf(Trace *trace, SolPlan **slot, Demand demand, const SolIndexList *files) {
    SolContext *context = trace->tracer->context;
    if (sol_type_is_integer(demand.key->type))
        demand.key = sol_expr_cast(context, sol_without_widening(demand.key), sol_type(SOL_BIGINT));
    SOL_PUSH(context->arena, &trace->region.leaves,
             (SolTraceLeaf){*slot, slot, SOL_EXPRS(context, demand.key), files, demand.can_split, demand.is_built});
}

long sol_scan_key_field(SolArena *arena, const SolPlan *scan, const SolExpr *key) {
    SolColumnList read = {0};
    sol_expr_collect_columns(arena, key, &read);
    if (read.count != 1 || key->is_volatile)
        return -1;
    return (long)scan->scan.request.fields.items[sol_column_find(&scan->scan.request.columns, read.items[0].id)];
}

long sol_spec_find_key(const SolPartitionSpec *spec, size_t field, const SolExpr *key, SolPartitionField *transform) {
    bool is_column = sol_without_widening(key)->kind == SOL_EXPR_COLUMN;
    long best = -1;
    SolPartitionField best_common = *transform;
    for (size_t i = 0; spec && i < spec->count; i++) {
        const SolPartitionField *part = &spec->items[i];
        SolPartitionField common;
        if (part->field != field || !sol_transform_common(part, transform, &common) ||
            (!is_column && part->transform != SOL_TRANSFORM_IDENTITY))
            continue;
        if (best < 0 || (common.transform == transform->transform && common.parameter == transform->parameter)) {
            best = (long)i;
            best_common = common;
        }
    }
    *transform = best_common;
    return best;
}

/* NULL unless the scan is of a partitioned table. */
static const SolIndexList *scanned_files(SolTracer *tracer, const SolPlan *scan) {
    SolFileTable *table = sol_as_file_table(scan->scan.table);
    SolIndexList *files = sol_plan_map_get(&tracer->files, (uintptr_t)scan);
    for (size_t i = 0; table && !files && i < table->files.count; i++) {
        if (table->files.items[i].spec && table->files.items[i].spec->count) {
            files = sol_plan_map_ensure(&tracer->files, (uintptr_t)scan, sizeof *files);
            *files = sol_file_table_prune(table, tracer->context, &scan->scan.request);
        }
    }
    return files;
}

static bool trace_scan(Trace *trace, SolPlan **slot, Demand demand) {
    SolContext *context = trace->tracer->context;
    const SolIndexList *files = scanned_files(trace->tracer, *slot);
    if (!files)
        return false;
    const SolFileTable *table = sol_as_file_table((*slot)->scan.table);
    if (context->settings.preserve_data_grouping == SOL_OFF && !strcmp(table->table.format, "iceberg"))
        return refuse(trace, "spark.sql.iceberg.planning.preserve-data-grouping is false");
    long field = sol_scan_key_field(context->arena, *slot, demand.key);
    bool is_partitioned = field >= 0;
    for (size_t i = 0; is_partitioned && i < files->count; i++)
        is_partitioned = sol_spec_find_key(table->files.items[files->items[i]].spec, (size_t)field, demand.key,
                                           trace->region.transforms.items) >= 0;
    if (!is_partitioned)
        return refuse(trace,
                      sol_sprintf(context->arena, "no key partitions all files of %s in a way that both sides share",
                                  table->table.name));
    add_leaf(trace, slot, demand, files);
    return true;
}

/* Rewrites `key`, if it is a function of `from` alone, as the same function of the equal value `to`. */
static const SolExpr *rebase(SolContext *context, const SolExpr *key, const SolExpr *from, const SolExpr *to) {
    if (sol_expr_equal(sol_without_widening(key), sol_without_widening(from)))
        return to;
    if (from->kind != SOL_EXPR_COLUMN || !sol_equal_means_identical(from->type))
        return NULL;
    SolColumn column = from->column;
    SolColumnList columns = sol_one_column(&column);
    return sol_expr_reads_only(key, &columns) ? sol_expr_substitute(context, key, columns, SOL_EXPRS(context, to))
                                              : NULL;
}

static bool trace_node(Trace *trace, SolPlan **slot, Demand demand);

/* Leaves the trace as it was if it fails. */
static bool try_node(Trace *trace, SolPlan **slot, Demand demand) {
    size_t leaves = trace->region.leaves.count;
    size_t joins = trace->region.joins.count;
    SolPartitionField transform = *trace->region.transforms.items;
    if (trace_node(trace, slot, demand))
        return true;
    trace->region.leaves.count = leaves;
    trace->region.joins.count = joins;
    *trace->region.transforms.items = transform;
    return false;
}

static bool can_deal(Trace *trace, const SolPlan *join, size_t side, const SolExpr *key, const SolJoinKey *pair) {
    const SolContext *context = trace->tracer->context;
    if (!trace->may_deal || sol_join_broadcasts(context, join) || key->is_volatile ||
        (key->can_raise && key != sol_key_on(pair, side)))
        return false;
    if (context->settings.push_partition_values == SOL_OFF)
        return refuse(trace, "one side is not partitioned alike, and pushPartValues.enabled is false");
    if (join->inputs.items[side]->estimated_rows > MAX_DEALT_RATIO * join->inputs.items[!side]->estimated_rows &&
        context->settings.broadcast_threshold != -1)
        return refuse(trace, "the side that is not partitioned by a key is much the larger");
    return true;
}

/* `keys` are one function of the two sides of `pair`. */
static bool trace_sides(Trace *trace, SolPlan *join, const SolJoinKey *pair, const SolExpr *const keys[2],
                        Demand above) {
    SolJoinKind kind = join->join.kind;
    if (pair->equality == SOL_KEY_NULL_AWARE)
        return false;
    Demand demands[2];
    bool traced[2];
    size_t larger = sol_join_right(join)->estimated_rows > sol_join_left(join)->estimated_rows;
    for (size_t i = 0; i < 2; i++) {
        size_t side = larger ^ i;
        bool other_is_kept_once = kind == (side ? SOL_JOIN_SEMI : SOL_JOIN_RIGHT_SEMI);
        bool other_can_repeat = sol_join_drops_unmatched(kind, !side) && !other_is_kept_once &&
                                !sol_plan_is_volatile(join->inputs.items[!side]);
        demands[side] = (Demand){.key = keys[side],
                                 .groups_nulls = pair->equality == SOL_KEY_NULL_SAFE ||
                                                 (above.groups_nulls && !sol_join_drops_unmatched(kind, side)),
                                 .can_split = above.can_split && other_can_repeat,
                                 .is_built = above.is_built || side};
        traced[side] = try_node(trace, &join->inputs.items[side], demands[side]);
    }
    if (!traced[0] && !traced[1])
        return false;
    if (sol_input_hint(sol_join_right(join)) == SOL_HINT_BROADCAST ||
        sol_input_hint(sol_join_left(join)) == SOL_HINT_BROADCAST)
        return refuse(trace, "a BROADCAST hint decides the method");
    if (traced[0] != traced[1]) {
        size_t side = traced[0];
        if (!can_deal(trace, join, side, keys[side], pair))
            return false;
        add_leaf(trace, &join->inputs.items[side], demands[side], NULL);
    }
    SOL_PUSH(trace->tracer->context->arena, &trace->region.joins, join);
    return true;
}

static bool trace_pair(Trace *trace, SolPlan *join, const SolJoinKey *pair, Demand above) {
    return trace_sides(trace, join, pair, (const SolExpr *[]){pair->left, pair->right}, above);
}

/* Whether the join needs no Exchange on some key of its own. */
static bool is_copartitioned(SolTracer *tracer, SolPlan *join) {
    SOL_EACH (pair, join->join.keys) {
        Trace trace = new_trace(tracer, false);
        if (trace_pair(&trace, join, pair, (Demand){0}))
            return true;
    }
    return false;
}

static bool is_null_for_null(const SolExpr *key) {
    while (key->kind == SOL_EXPR_CAST)
        key = key->args.items[0];
    return key->kind == SOL_EXPR_COLUMN;
}

/* The key that USING gives a full join. */
static bool merges_pair(const SolExpr *key, const SolJoinKey *pair) {
    return key->kind == SOL_EXPR_COALESCE && key->args.count == 2 && is_null_for_null(pair->left) &&
           is_null_for_null(pair->right) && sol_exprs_find(&key->args, pair->left) >= 0 &&
           sol_exprs_find(&key->args, pair->right) >= 0;
}

/* Finds the pair of keys of which the demanded key is a function, and that function of each side. */
static const SolJoinKey *find_pair(SolContext *context, const SolPlan *join, Demand demand, const SolExpr *keys[2]) {
    SOL_EACH (pair, join->join.keys) {
        const SolExpr *sides[] = {keys[0] = pair->left, keys[1] = pair->right};
        if (merges_pair(demand.key, pair))
            return pair;
        for (size_t side = 0; side < 2; side++) {
            /* A padded row has a NULL key, but stays in the group of the row that it was made for. */
            if (sol_join_pads(join->join.kind, side) && (demand.groups_nulls || !is_null_for_null(demand.key)))
                continue;
            const SolExpr *other = rebase(context, demand.key, sides[side], sides[!side]);
            if (other) {
                keys[side] = rebase(context, demand.key, sides[side], sides[side]);
                keys[!side] = other;
                return pair;
            }
        }
    }
    return NULL;
}

static bool trace_join(Trace *trace, SolPlan *join, Demand demand) {
    const SolExpr *keys[2];
    const SolJoinKey *pair = find_pair(trace->tracer->context, join, demand, keys);
    if (!pair)
        return false;
    bool may_deal = trace->may_deal;
    trace->may_deal = may_deal && !is_copartitioned(trace->tracer, join);
    bool traced = trace_sides(trace, join, pair, keys, demand);
    trace->may_deal = may_deal;
    return traced;
}

static SolExprList grouping_keys(const SolPlan *plan) {
    return plan->kind == SOL_PLAN_AGGREGATE ? plan->aggregate.keys : plan->window.partition_keys;
}

static bool trace_grouping(Trace *trace, SolPlan *plan, const SolExpr *key) {
    SolContext *context = trace->tracer->context;
    SolExprList keys = grouping_keys(plan);
    for (size_t i = 0; i < keys.count; i++) {
        const SolExpr *result =
            plan->kind == SOL_PLAN_AGGREGATE ? sol_expr_column(context, plan->output.items[i]) : keys.items[i];
        const SolExpr *below = rebase(context, key, result, keys.items[i]);
        if (below)
            return trace_node(trace, plan->inputs.items, (Demand){.key = below, .groups_nulls = true});
    }
    return false;
}

static bool trace_node(Trace *trace, SolPlan **slot, Demand demand) {
    sol_check_stack();
    SolPlan *plan = *slot;
    switch (plan->kind) {
    case SOL_PLAN_SCAN: return trace_scan(trace, slot, demand);
    case SOL_PLAN_JOIN: return trace_join(trace, plan, demand);
    case SOL_PLAN_AGGREGATE:
    case SOL_PLAN_WINDOW: return trace_grouping(trace, plan, demand.key);
    case SOL_PLAN_PROJECT:
        demand.key = sol_expr_substitute(trace->tracer->context, demand.key, plan->output, plan->project);
        return trace_node(trace, plan->inputs.items, demand);
    case SOL_PLAN_FILTER:
    case SOL_PLAN_GENERATE:
        return sol_expr_reads_only(demand.key, &sol_plan_input(plan)->output) &&
               trace_node(trace, plan->inputs.items, demand);
    default: return false;
    }
}

static double dealt_rows(const SolRegion *region) {
    double rows = 0;
    SOL_EACH (leaf, region->leaves)
        rows += leaf->files ? 0 : leaf->plan->estimated_rows + 1;
    return rows;
}

static bool has_same_leaves(const SolRegion *a, const SolRegion *b) {
    bool same = a->leaves.count == b->leaves.count;
    for (size_t i = 0; same && i < a->leaves.count; i++)
        same =
            a->leaves.items[i].slot == b->leaves.items[i].slot && a->leaves.items[i].files == b->leaves.items[i].files;
    return same;
}

/* Keys that end at the same leaves refine the groups together. Otherwise the one that moves fewer rows wins. */
static void merge_region(SolArena *arena, SolRegion *best, const SolRegion *found) {
    if (has_same_leaves(best, found)) {
        SOL_PUSH(arena, &best->transforms, *found->transforms.items);
        for (size_t i = 0; i < best->leaves.count; i++)
            SOL_PUSH(arena, &best->leaves.items[i].keys, *found->leaves.items[i].keys.items);
    } else if (!best->leaves.count || dealt_rows(found) < dealt_rows(best)) {
        *best = *found;
    }
}

SolRegion sol_trace_region(SolTracer *tracer, SolPlan *plan) {
    SolRegion best = {0};
    bool is_join = plan->kind == SOL_PLAN_JOIN;
    tracer->refusal = NULL;
    for (size_t i = 0; i < (is_join ? plan->join.keys.count : grouping_keys(plan).count); i++) {
        Trace trace = new_trace(tracer, tracer->may_deal);
        if (is_join ? trace_pair(&trace, plan, &plan->join.keys.items[i], (Demand){.can_split = true})
                    : trace_node(&trace, plan->inputs.items,
                                 (Demand){.key = grouping_keys(plan).items[i], .groups_nulls = true}))
            merge_region(tracer->context->arena, &best, &trace.region);
    }
    return best;
}
