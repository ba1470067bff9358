/* Cuts a physical plan into stages at its Exchanges. Each Exchange starts as a stage of its own. Stages that do not
 * wait for one another are then joined if they read the same shared subplan, which so runs once for all of them, or
 * if they only broadcast, which saves a round. */
#include "planner/cluster/job.h"

#include "planner/cluster/passes.h"
#include "planner/cluster/share.h"
#include "planner/cluster/wire.h"
#include "planner/plan_tools.h"

enum { ROWS_WORTH_DIVIDING = 1 << 20 }; /* in a stage that only broadcasts */

typedef struct Stage {
    SolPlanList writes, reads; /* Exchanges */
    SOL_LIST(const SolShared *) shared;
    double source_rows;
    bool is_listed;
    size_t visit;
} Stage;

typedef struct Cutter {
    SolContext *context;
    SolPlan *query;
    size_t partitions;
    bool repeatable;
    SOL_LIST(Stage *) stages;  /* stage 0 gives the query's rows */
    SOL_LIST(Stage *) writers; /* by exchange id */
    size_t visits;
    SolJob job;
} Cutter;

#define LIST_HAS(list, wanted) list_has((const void *const *)(list).items, (list).count, wanted)

static bool list_has(const void *const *items, size_t count, const void *wanted) {
    for (size_t i = 0; i < count; i++)
        if (items[i] == wanted)
            return true;
    return false;
}

static Stage *new_stage(Cutter *cutter) {
    Stage *stage = SOL_NEW(cutter->context->arena, Stage);
    SOL_PUSH(cutter->context->arena, &cutter->stages, stage);
    SOL_PUSH(cutter->context->arena, &cutter->writers, stage);
    return stage;
}

static void add_read(Cutter *cutter, Stage *stage, SolPlan *exchange) {
    if (!LIST_HAS(stage->reads, exchange))
        SOL_PUSH(cutter->context->arena, &stage->reads, exchange);
}

static bool divides(const SolPlan *exchange) {
    return !sol_goes_to_every_task(exchange) && !sol_is_exchange(exchange, SOL_EXCHANGE_SINGLE);
}

static void cut(Cutter *cutter, Stage *stage, SolPlan *plan);

static void cut_in_recursion(Cutter *cutter, Stage *stage, SolPlan *plan) {
    sol_check_stack();
    if (sol_reads_gathered_rows(plan))
        cut(cutter, stage, plan);
    SOL_EACH (input, plan->inputs)
        cut_in_recursion(cutter, stage, *input);
}

static void cut(Cutter *cutter, Stage *stage, SolPlan *plan) {
    SolArena *arena = cutter->context->arena;
    sol_check_stack();
    if (sol_is_exchange(plan, SOL_EXCHANGE_REPEAT))
        return;
    if (plan->kind == SOL_PLAN_EXCHANGE) {
        add_read(cutter, stage, plan);
        if (plan->exchange.id)
            return;
        plan->exchange.id = (uint32_t)cutter->writers.count;
        plan->exchange.readers = divides(plan) ? (uint32_t)cutter->partitions : 1;
        stage = new_stage(cutter);
        SOL_PUSH(arena, &stage->writes, plan);
    } else if (plan->kind == SOL_PLAN_SHARED_READ && !LIST_HAS(stage->shared, plan->read.shared)) {
        SOL_PUSH(arena, &stage->shared, plan->read.shared);
        cut(cutter, stage, plan->read.shared->plan);
    } else if (plan->kind == SOL_PLAN_SCAN) {
        stage->source_rows +=
            plan->scan.table->class->estimate_rows(plan->scan.table, cutter->context, &plan->scan.request);
    } else if (plan->kind == SOL_PLAN_RANGE) {
        stage->source_rows += plan->estimated_rows;
    }
    SOL_EACH (input, plan->inputs)
        (plan->kind == SOL_PLAN_RECURSION ? cut_in_recursion : cut)(cutter, stage, *input);
}

static Stage *writer_of(const Cutter *cutter, const SolPlan *exchange) {
    return cutter->writers.items[exchange->exchange.id];
}

static bool reaches(Cutter *cutter, Stage *stage, const Stage *other) {
    if (stage->visit == cutter->visits)
        return false;
    stage->visit = cutter->visits;
    SOL_EACH (exchange, stage->reads)
        if (reaches(cutter, writer_of(cutter, *exchange), other))
            return true;
    return stage == other;
}

static bool waits_for(Cutter *cutter, Stage *stage, const Stage *other) {
    cutter->visits++;
    return reaches(cutter, stage, other);
}

static bool only_broadcasts(const Stage *stage) {
    SOL_EACH (exchange, stage->writes)
        if (!sol_is_exchange(*exchange, SOL_EXCHANGE_BROADCAST))
            return false;
    return stage->writes.count;
}

static bool gain_from_joining(const Stage *a, const Stage *b) {
    SOL_EACH (shared, a->shared)
        if (LIST_HAS(b->shared, *shared))
            return true;
    return only_broadcasts(a) && only_broadcasts(b);
}

static void absorb(Cutter *cutter, Stage *stage, Stage *other) {
    SolArena *arena = cutter->context->arena;
    SOL_EACH (exchange, other->writes) {
        SOL_PUSH(arena, &stage->writes, *exchange);
        cutter->writers.items[(*exchange)->exchange.id] = stage;
    }
    SOL_EACH (exchange, other->reads)
        add_read(cutter, stage, *exchange);
    SOL_EACH (shared, other->shared)
        SOL_PUSH(arena, &stage->shared, *shared);
    stage->source_rows += other->source_rows;
    *other = (Stage){0};
}

static void join_stages(Cutter *cutter) {
    for (size_t i = 1; i < cutter->stages.count; i++) {
        for (size_t j = i + 1; j < cutter->stages.count; j++) {
            Stage *a = cutter->stages.items[i];
            Stage *b = cutter->stages.items[j];
            if (gain_from_joining(a, b) && !waits_for(cutter, a, b) && !waits_for(cutter, b, a))
                absorb(cutter, a, b);
        }
    }
}

static size_t count_tasks(const Cutter *cutter, const Stage *stage) {
    SOL_EACH (exchange, stage->reads)
        if (divides(*exchange))
            return cutter->partitions;
    bool is_single = stage->writes.count || sol_plan_is_single(cutter->query);
    SOL_EACH (exchange, stage->writes)
        is_single &= sol_plan_is_single(sol_plan_input(*exchange));
    return is_single || (only_broadcasts(stage) && stage->source_rows < ROWS_WORTH_DIVIDING) ? 1 : cutter->partitions;
}

static void list_stage(Cutter *cutter, Stage *stage) {
    SolContext *context = cutter->context;
    if (stage->is_listed)
        return;
    stage->is_listed = true;
    SolJobStage listed = {0};
    SOL_EACH (exchange, stage->reads) {
        list_stage(cutter, writer_of(cutter, *exchange));
        bool broadcast = (*exchange)->exchange.kind == SOL_EXCHANGE_BROADCAST;
        SOL_PUSH(context->arena, broadcast ? &listed.broadcast : &listed.shuffled, (*exchange)->exchange.id);
    }
    SOL_EACH (exchange, stage->writes)
        SOL_PUSH(context->arena, &listed.writes, (*exchange)->exchange.id);
    size_t task_count = count_tasks(cutter, stage);
    for (size_t task = 0; task < task_count; task++) {
        sol_check_interrupt(context);
        SolPlan *plan = sol_plan_for_task(context, cutter->query, stage->writes, task, task_count);
        size_t number = cutter->job.count * SOL_MOST_PARTITIONS + task;
        SOL_PUSH(context->arena, &listed.tasks, sol_wire_write_task(context, plan, number, cutter->repeatable));
    }
    SOL_PUSH(context->arena, &cutter->job, listed);
}

/* Returns whether its tasks must be repeatable. */
static bool plan_for_cluster(SolClusterPlanner *planner) {
    SolOptimizer *optimizer = planner->optimizer;
    optimizer->for_cluster = true;
    optimizer->run_early = NULL;
    SolPlanList queries = {&planner->query, 1, 1};
    sol_optimize(optimizer, &queries);
    planner->query = queries.items[0];
    planner->estimator = optimizer->estimator;
    sol_spread_distinct(planner);
    sol_plan_physical(optimizer, &(SolPlanList){&planner->query, 1, 1});
    const SolSettings *settings = &planner->context->settings;
    if (sol_rewrite_enabled(settings, SOL_REWRITE_KEY_FILTERS))
        sol_filter_before_shuffles(planner);
    if (sol_rewrite_enabled(settings, SOL_REWRITE_REPEAT_SMALL_INPUTS))
        sol_repeat_small_inputs(planner);
    if (sol_rewrite_enabled(settings, SOL_REWRITE_GATHER_EARLY))
        sol_gather_early(planner);
    bool repeatable = sol_needs_repeatable_tasks(planner);
    sol_reduce_below_exchanges(planner);
    sol_fix_shared_rows(planner);
    if (sol_rewrite_enabled(settings, SOL_REWRITE_ADAPTIVE))
        sol_split_heavy_keys(planner);
    sol_sort_by_ranges(planner);
    return repeatable;
}

SolJob sol_job_plan(SolOptimizer *optimizer, SolPlan *query, size_t partitions) {
    if (!partitions || partitions > SOL_MOST_PARTITIONS)
        sol_raise(SOL_LIMIT_EXCEEDED, "A job has from 1 to %d partitions.", SOL_MOST_PARTITIONS);
    SolClusterPlanner planner = {optimizer, optimizer->context, .query = query, .partitions = partitions};
    bool repeatable = plan_for_cluster(&planner);
    Cutter cutter = {optimizer->context, planner.query, partitions, .repeatable = repeatable};
    cut(&cutter, new_stage(&cutter), cutter.query);
    join_stages(&cutter);
    list_stage(&cutter, cutter.stages.items[0]);
    return cutter.job;
}
