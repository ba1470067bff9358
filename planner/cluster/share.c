/* Copies a stage for one task, with that task's part of each scan, range and partition join. */
#include "planner/cluster/share.h"

#include "io/blocks.h"
#include "io/file_table.h"
#include "planner/cluster/passes.h"
#include "planner/physical/partition_groups.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

typedef struct Share {
    SolContext *context;
    size_t task, task_count;
    bool is_whole;                    /* inside a subtree that one task runs alone, Exchanges and all */
    const SolPartitionGroups *groups; /* inside one group of a partition join */
    size_t group;
    SolPlanMap *shared_copies;
    SolPlanMap *whole_copies; /* of the shared subplans below REPEATs */
} Share;

bool sol_plan_is_single(const SolPlan *plan) {
    switch (plan->kind) {
    case SOL_PLAN_VALUES:
    case SOL_PLAN_RECURSION: return true;
    case SOL_PLAN_EXCHANGE: return plan->exchange.kind == SOL_EXCHANGE_SINGLE;
    case SOL_PLAN_SHARED_READ: return sol_plan_is_single(plan->read.shared->plan);
    case SOL_PLAN_UNION:
    case SOL_PLAN_PARTITIONED: return false;
    default: return plan->inputs.count && sol_plan_is_single(sol_plan_input(plan));
    }
}

/* Work is laid end to end, and cut into equal stretches. A piece goes to the task whose stretch holds its middle. */
static bool owns(const Share *share, double before, double size, double total) {
    return (size_t)((before + size / 2) / total * (double)share->task_count) == share->task;
}

/* Tasks have working directories of their own. */
static const char *absolute_path(SolArena *arena, const char *path) {
    char folder[PATH_MAX];
    if (*path == '/')
        return path;
    if (!getcwd(folder, sizeof folder))
        sol_raise_errno(errno, "Cannot resolve %s", path);
    return sol_sprintf(arena, "%s/%s", folder, path);
}

static SolIndexList files_of(const Share *share, const SolPlan *scan, SolFileTable *table) {
    if (!share->groups)
        return sol_file_table_prune(table, share->context, &scan->scan.request);
    size_t leaf = 0;
    while (share->groups->region.leaves.items[leaf].plan != scan)
        leaf++;
    return share->groups->groups.items[share->group].files[leaf];
}

static double file_weight(const Share *share, SolFileTable *table, size_t file) {
    return share->task_count == 1 ? 1 : 1 + (double)sol_file_table_rows(table, share->context, file);
}

static SolTable *share_table(const Share *share, const SolPlan *scan) {
    SolArena *arena = share->context->arena;
    SolFileTable *table = sol_as_file_table(scan->scan.table);
    if (!table)
        sol_raise(SOL_UNSUPPORTED, "The table `%s` exists only in this process.", scan->scan.table->name);
    SolIndexList files = files_of(share, scan, table);
    double total = 0;
    SOL_EACH (index, files)
        total += file_weight(share, table, *index);
    SolFileTable *copy = sol_arena_copy(arena, table, sizeof *table);
    copy->files.count = copy->files.capacity = 0;
    double before = 0;
    SOL_EACH (index, files) {
        double weight = file_weight(share, table, *index);
        SolDataFile file = table->files.items[*index];
        uint32_t pieces = (uint32_t)(weight / total * (double)share->task_count + 0.5);
        pieces = SOL_MAX(pieces, 1);
        file.share_count = pieces > 1 ? pieces : 0;
        for (file.share = 0; file.share < pieces; file.share++, before += weight / pieces) {
            if (owns(share, before, weight / pieces, total)) {
                file.path = absolute_path(arena, file.path);
                SOL_PUSH(arena, &copy->files, file);
            }
        }
    }
    return &copy->table;
}

static SolRangePlan share_range(const Share *share, SolRangePlan range) {
    SolInt128 rows = sol_range_plan_rows(&range);
    SolInt128 first = rows * share->task / share->task_count;
    SolInt128 end = rows * (share->task + 1) / share->task_count;
    return (SolRangePlan){(int64_t)(range.start + first * range.step),
                          end == rows ? range.end : (int64_t)(range.start + end * range.step), range.step};
}

static SolPlan *share_plan(const Share *share, const SolPlan *plan);

static Share whole(const Share *share) {
    SolPlanMap *copies = SOL_NEW(share->context->arena, SolPlanMap);
    copies->arena = share->context->arena;
    return (Share){share->context, 0, 1, true, share->groups, share->group, copies, NULL};
}

static SolPlan *union_of(SolContext *context, SolPlanList branches, SolColumnList output) {
    if (!branches.count)
        return sol_plan_empty(context, output);
    SolPlan *plan = sol_plan_new(context, SOL_PLAN_UNION, NULL, NULL);
    plan->inputs = branches;
    plan->output = output;
    return plan;
}

/* The branches of a union run one after another, so memory still follows the largest group. */
static SolPlan *share_groups(const Share *share, const SolPlan *plan) {
    const SolPartitionGroups *groups = plan->partitioned;
    double total = 0;
    SOL_EACH (group, groups->groups)
        total += group->rows + 1;
    SolPlanList branches = {0};
    double before = 0;
    for (size_t i = 0; i < groups->groups.count; before += groups->groups.items[i++].rows + 1) {
        if (!owns(share, before, groups->groups.items[i].rows + 1, total))
            continue;
        Share inner = whole(share);
        inner.groups = groups;
        inner.group = i;
        SOL_PUSH(share->context->arena, &branches, share_plan(&inner, sol_plan_input(plan)));
    }
    return union_of(share->context, branches, plan->output);
}

static SolShared *share_shared(const Share *share, const SolPlan *read) {
    const SolShared *shared = read->read.shared;
    Share inner = *share;
    inner.is_whole &= !sol_reads_gathered_rows(read);
    SolShared *copy = sol_plan_map_ensure(share->shared_copies, (uintptr_t)shared, sizeof *copy);
    if (!copy->plan)
        *copy = (SolShared){shared->name, share_plan(&inner, shared->plan)};
    return copy;
}

static SolPlan *share_plan(const Share *share, const SolPlan *plan) {
    SolContext *context = share->context;
    sol_check_stack();
    if (share->task && sol_plan_is_single(plan))
        return sol_plan_empty(context, plan->output);
    if (plan->kind == SOL_PLAN_PARTITIONED)
        return share_groups(share, plan);
    if (plan->kind == SOL_PLAN_EXCHANGE && share->is_whole)
        return share_plan(share, sol_plan_input(plan));
    if (sol_is_exchange(plan, SOL_EXCHANGE_REPEAT))
        return share_plan(&(Share){context, 0, 1, true, .shared_copies = share->whole_copies}, sol_plan_input(plan));
    SolPlan *copy = sol_arena_copy(context->arena, plan, sizeof *plan);
    copy->inputs = (SolPlanList){0};
    if (plan->kind == SOL_PLAN_EXCHANGE)
        return copy;
    if (plan->kind == SOL_PLAN_SCAN)
        copy->scan.table = share_table(share, plan);
    else if (plan->kind == SOL_PLAN_RANGE)
        copy->range = share_range(share, plan->range);
    else if (plan->kind == SOL_PLAN_SHARED_READ)
        copy->read.shared = share_shared(share, plan);
    Share inner = plan->kind == SOL_PLAN_RECURSION ? whole(share) : *share;
    SOL_EACH (input, plan->inputs)
        SOL_PUSH(context->arena, &copy->inputs, share_plan(&inner, *input));
    return copy;
}

SolPlan *sol_plan_for_task(SolContext *context, const SolPlan *query, SolPlanList exchanges, size_t task,
                           size_t task_count) {
    Share share = {context, task, task_count, .shared_copies = &(SolPlanMap){.arena = context->arena},
                   .whole_copies = &(SolPlanMap){.arena = context->arena}};
    if (!exchanges.count)
        return share_plan(&share, query);
    SolColumnList block = {0};
    for (size_t i = 0; i < SOL_BLOCK_COLUMN_COUNT; i++)
        SOL_PUSH(context->arena, &block,
                 sol_column_new(context, sol_block_columns[i].name, sol_type(sol_block_columns[i].type)));
    SolPlanList writers = {0};
    SOL_EACH (exchange, exchanges) {
        SolPlan *writer = sol_plan_new(context, SOL_PLAN_EXCHANGE, NULL, NULL);
        SOL_EACH (input, (*exchange)->inputs)
            SOL_PUSH(context->arena, &writer->inputs, share_plan(&share, *input));
        writer->exchange = (*exchange)->exchange;
        writer->exchange.writer = (uint32_t)task;
        writer->output = block;
        SOL_PUSH(context->arena, &writers, writer);
    }
    return union_of(context, writers, block);
}
