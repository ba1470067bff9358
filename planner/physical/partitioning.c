/* Partition-wise execution: decides which regions run one group of files at a time, and rewrites them. */
#include "planner/physical/partitioning.h"

#include "planner/physical/exchanges.h"
#include "planner/physical/partition_groups.h"

/* With fewer groups or window rows than this, the state is in cache without partitioning. */
#define MANY_ROWS 250000.0

typedef struct Planner {
    SolOptimizer *optimizer;
    SolTracer tracer;
    /* For building groups under sol_try. */
    const SolPlan *root;
    SolRegion region;
    SolPartitionGroups *groups;
} Planner;

static const char *refusal_by_cost(const SolContext *context, const SolPlan *root, const SolRegion *region) {
    SOL_EACH (join, region->joins) {
        if (!sol_join_broadcasts(context, *join))
            return NULL;
    }
    if (root->kind != SOL_PLAN_JOIN &&
        (root->estimated_rows >= MANY_ROWS || (context->settings.bucketing == SOL_ON && !region->joins.count)))
        return NULL;
    return "one side is small enough to broadcast";
}

static bool uses_all_partition_fields(SolArena *arena, const SolTraceLeaf *leaf) {
    const SolFileTable *table = sol_as_file_table(leaf->plan->scan.table);
    bool *is_key = SOL_NEW_ARRAY(arena, bool, table->table.schema->field_count);
    SOL_EACH (key, leaf->keys)
        is_key[sol_scan_key_field(arena, leaf->plan, *key)] = true;
    SOL_EACH (file, *leaf->files) {
        SOL_EACH (part, *table->files.items[*file].spec) {
            if (!is_key[part->field])
                return false;
        }
    }
    return true;
}

static const char *refusal_by_settings(SolContext *context, const SolRegion *region) {
    const SolSettings *settings = &context->settings;
    if (!sol_rewrite_enabled(settings, SOL_REWRITE_PARTITION_JOIN))
        return "partition_join is false";
    if (settings->bucketing == SOL_OFF)
        return "spark.sql.sources.v2.bucketing.enabled is false";
    SOL_EACH (join, region->joins) {
        if (settings->require_all_cluster_keys == SOL_ON && (*join)->join.keys.count > region->transforms.count)
            return "a join key is no partition column, and spark.sql.requireAllClusterKeysForCoPartition is true";
    }
    SOL_EACH (leaf, region->leaves) {
        if (settings->join_keys_subset == SOL_OFF && leaf->files && !uses_all_partition_fields(context->arena, leaf))
            return "a partition column is no join key, and allowJoinKeysSubsetOfPartitionKeys.enabled is false";
    }
    return NULL;
}

static void build_groups(void *state) {
    Planner *planner = state;
    planner->groups = sol_partition_groups_create(planner->tracer.context, planner->root, planner->region);
}

/* Sets `planner->groups`, or returns why not. */
static const char *refusal(Planner *planner, const SolPlan *root) {
    SolContext *context = planner->tracer.context;
    const char *reason = refusal_by_settings(context, &planner->region);
    if (!reason)
        reason = refusal_by_cost(context, root, &planner->region);
    if (reason)
        return reason;
    SolError error;
    planner->root = root;
    if (!sol_try(build_groups, planner, &error)) {
        if (sol_error_is_fatal(&error))
            sol_rethrow(&error);
        return sol_sprintf(context->arena, "a partition value gives no key: %s", error.message);
    }
    if (context->settings.push_partition_values == SOL_OFF && planner->groups->one_sided)
        return "the sides have different partitions, and pushPartValues.enabled is false";
    bool deals = false;
    SOL_EACH (leaf, planner->region.leaves)
        deals |= !leaf->files;
    if ((deals || !planner->region.joins.count) && sol_tuple_map_count(planner->groups->partitions) < 2)
        return "there is only one partition";
    return NULL;
}

static SolPlan *wrap(SolContext *context, SolPlanKind kind, SolPlan *input) {
    SolPlan *plan = sol_plan_new(context, kind, input, NULL);
    plan->output = input->output;
    plan->estimated_rows = input->estimated_rows;
    return plan;
}

/* Puts a scan of the group's share in the leaf's place, and returns the Exchange that feeds it. */
static SolPlan *deal_leaf(SolContext *context, SolTraceLeaf *leaf) {
    SolPlan *exchange = wrap(context, SOL_PLAN_EXCHANGE, leaf->plan);
    exchange->exchange = (SolExchangePlan){.kind = SOL_EXCHANGE_HASH, .keys = leaf->keys};
    SolTable *share = SOL_NEW(context->arena, SolTable);
    *share = (SolTable){
        .name = "repartitioned rows", .format = "memory", .schema = sol_plan_schema(context->arena, exchange)};
    SolPlan *scan = sol_plan_scan(context, share);
    scan->output = scan->scan.request.columns = exchange->output;
    scan->estimated_rows = exchange->estimated_rows;
    *leaf->slot = leaf->plan = scan;
    return exchange;
}

static void plan_node(Planner *planner, SolPlan **slot);

static void rewrite(Planner *planner, SolPlan **slot) {
    SolContext *context = planner->tracer.context;
    const SolPartitionGroups *groups = planner->groups;
    SolPlan *plan = wrap(context, SOL_PLAN_PARTITIONED, *slot);
    plan->partitioned = groups;
    *slot = plan;
    SOL_EACH (join, groups->region.joins)
        (*join)->join.partition_local = true;
    SOL_EACH (leaf, groups->region.leaves) {
        if (leaf->files)
            continue;
        SolPlan *exchange = deal_leaf(context, leaf);
        SOL_PUSH(context->arena, &plan->inputs, exchange);
        plan_node(planner, exchange->inputs.items);
    }
}

static void note(Planner *planner, const char *text) {
    SolOptimizer *optimizer = planner->optimizer;
    SOL_EACH (known, optimizer->notes)
        if (!strcmp(*known, text))
            return;
    SOL_PUSH(optimizer->context->arena, &optimizer->notes, text);
}

static void plan_node(Planner *planner, SolPlan **slot) {
    sol_check_stack();
    SolPlan *plan = *slot;
    if (plan->kind == SOL_PLAN_JOIN || plan->kind == SOL_PLAN_AGGREGATE || plan->kind == SOL_PLAN_WINDOW) {
        planner->region = sol_trace_region(&planner->tracer, plan);
        const char *reason = planner->region.leaves.count ? refusal(planner, plan) : planner->tracer.refusal;
        if (planner->region.leaves.count && !reason) {
            note(planner, "partition_join");
            rewrite(planner, slot);
            return;
        }
        if (plan->kind == SOL_PLAN_JOIN)
            note(planner, sol_sprintf(planner->optimizer->context->arena, "partition_join refused: %s",
                                      reason ? reason : "no join key leads to a partitioned table"));
    }
    SOL_EACH (input, plan->inputs)
        plan_node(planner, input);
}

SolPlan *sol_plan_partitions(SolOptimizer *optimizer, SolPlan *plan) {
    Planner planner = {.optimizer = optimizer,
                       .tracer = {.context = optimizer->context,
                                  .may_deal = !optimizer->for_cluster,
                                  .files.arena = optimizer->context->arena}};
    plan_node(&planner, &plan);
    return plan;
}

void sol_partition_groups_describe(SolText *text, const SolPartitionGroups *groups) {
    static const char *const names[] = {"", "year(", "month(", "day(", "hour(", "bucket(", "truncate("};
    sol_text_puts(text, "by [");
    for (size_t i = 0; i < groups->region.transforms.count; i++) {
        const SolPartitionField *transform = &groups->region.transforms.items[i];
        sol_text_printf(text, "%s%s", i ? ", " : "", names[transform->transform]);
        if (transform->parameter)
            sol_text_printf(text, "%d, ", transform->parameter);
        sol_expr_print(text, sol_without_widening(groups->region.leaves.items->keys.items[i]));
        sol_text_puts(text, transform->transform == SOL_TRANSFORM_IDENTITY ? "" : ")");
    }
    sol_text_printf(text, "] partitions=%zu skipped=%zu split=%zu groups=%zu", sol_tuple_map_count(groups->partitions),
                    groups->skipped, groups->split, groups->groups.count);
}
