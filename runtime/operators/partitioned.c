/* Runs its first input once for each group of files, as a nested execution that is freed before the next begins.
 * Small groups are morsels, each on one thread with no sharing. Large ones follow, one at a time on all threads. */
#include "io/memory_table.h"
#include "io/tables/transform.h"
#include "kernels/expr/eval.h"
#include "planner/physical/partition_groups.h"
#include "runtime/classes.h"

#include <stdlib.h>

enum {
    GROUPS_PER_THREAD = 2,         /* a group is large if fewer of its size would make up all the work */
    BYTES_PER_ROW = 64,            /* a guess at what a join or aggregate holds */
    ROWS_BETWEEN_PAUSES = 1 << 22, /* after which a large group lets the consumer catch up */
};

typedef struct Task {
    size_t group;
    double rows;
} Task;

/* One group's execution. */
typedef struct Run {
    SolOperator *op;
    size_t group;
    SolWorker *worker; /* NULL if it runs on all threads */
    SolMemory *memory;
    SolExecution *execution;
    _Atomic size_t rows_emitted;
    atomic_bool is_unwanted;
} Run;

typedef struct Partitioned {
    SolOperator base;
    SolSpillFile *spill;
    size_t inputs_ended;
    Task *tasks; /* largest first */
    size_t large_count, large_done;
    Run large;
} Partitioned;

/* A worker's shares of one dealt leaf. */
typedef struct Shares {
    SolOperator *op;
    SolTypeList types;
    SolEvaluator *keys;
    SolStore **stores; /* for each group; NULL if it has no rows */
} Shares;

/* The leaf that input number `input` feeds. */
static size_t dealt_leaf(const SolRegion *region, size_t input) {
    size_t leaf = 0;
    while (region->leaves.items[leaf].files || --input)
        leaf++;
    return leaf;
}

/* A worker's state is its shares of each leaf. */
static void open_shares(SolOperator *op, void *local, SolArena *arena) {
    const SolPartitionGroups *groups = op->plan->partitioned;
    Shares *shares = SOL_NEW_ARRAY(arena, Shares, groups->region.leaves.count);
    for (size_t input = 1; input < op->plan->inputs.count; input++) {
        const SolPlan *exchange = op->plan->inputs.items[input];
        shares[dealt_leaf(&groups->region, input)] =
            (Shares){op, sol_plan_types(arena, exchange),
                     sol_evaluator_create(op->context, arena, exchange->exchange.keys, exchange->output),
                     SOL_NEW_ARRAY(arena, SolStore *, groups->groups.count)};
    }
    *(Shares **)local = shares;
}

static SolStore *find_share(SolOperator *op, size_t thread, size_t leaf, size_t group) {
    Shares **shares = sol_local_if_open(op, thread);
    return shares && (*shares)[leaf].stores ? (*shares)[leaf].stores[group] : NULL;
}

static void add_to_share(void *state, size_t group, const SolBatch *rows) {
    Shares *shares = state;
    SolOperator *op = shares->op;
    if (!shares->stores[group])
        shares->stores[group] = sol_store_create(op->context, op->memory, ((Partitioned *)op)->spill, shares->types);
    sol_store_append(shares->stores[group], rows, 0);
}

static SolVector transform_keys(SolArena *scratch, const SolPartitionField *transform, const SolVector *keys,
                                size_t rows) {
    if (transform->transform == SOL_TRANSFORM_IDENTITY)
        return *keys;
    SolVector results = sol_vector_new_nulls(scratch, transform->type, rows);
    for (size_t row = 0; row < rows; row++) {
        SolValue key = sol_vector_get(keys, row);
        SolValue result = sol_transform_apply(transform, keys->type, &key);
        sol_vector_set(&results, row, &result);
    }
    return results;
}

static void deal_rows(SolOperator *op, SolWorker *worker, size_t input, const SolBatch *batch) {
    const SolPartitionGroups *groups = op->plan->partitioned;
    Shares *shares = &(*(Shares **)sol_local(op, worker))[dealt_leaf(&groups->region, input)];
    SolBatch keys = sol_evaluate(shares->keys, worker->scratch, batch);
    SolVector *columns = SOL_BUFFER(worker->scratch, SolVector, keys.column_count);
    for (size_t i = 0; i < keys.column_count; i++)
        columns[i] =
            transform_keys(worker->scratch, &groups->region.transforms.items[i], &keys.columns[i], batch->rows);
    uint32_t *targets = sol_tuple_map_find_rows(groups->partitions, worker->scratch, columns, batch->rows);
    size_t unknown = sol_tuple_map_count(groups->partitions);
    for (size_t row = 0; row < batch->rows; row++)
        targets[row] = groups->partition_groups[SOL_MIN(targets[row], unknown)];
    sol_batch_deal(worker->scratch, batch, targets, groups->groups.count, add_to_share, shares);
}

static bool choose_rows(void *state, const SolPlan *leaf, SolScanPlan *scan) {
    Run *run = state;
    const SolPartitionGroups *groups = run->op->plan->partitioned;
    const SolTraceLeaf *leaves = groups->region.leaves.items;
    size_t index = 0;
    while (leaves[index].plan != leaf)
        index++;
    if (leaves[index].files) {
        scan->request.files = &groups->groups.items[run->group].files[index];
        return true;
    }
    scan->table = sol_memory_table_create(run->memory, scan->table->name, scan->table->schema);
    for (size_t thread = 0; thread < run->op->threads; thread++) {
        SolStore *share = find_share(run->op, thread, index, run->group);
        if (share)
            sol_memory_table_add(scan->table, share);
    }
    return true;
}

static void emit_rows(void *state, SolWorker *worker, const SolBatch *batch) {
    Run *run = state;
    if (!sol_emit(run->op, run->worker ? run->worker : sol_operator_worker(run->op, worker->index), batch))
        run->is_unwanted = true;
    if (run->is_unwanted || atomic_fetch_add(&run->rows_emitted, batch->rows) >= ROWS_BETWEEN_PAUSES)
        sol_execution_pause(run->execution);
}

static void begin_run(Run *run, SolOperator *op, size_t group, SolWorker *worker) {
    *run = (Run){.op = op, .group = group, .worker = worker, .memory = sol_memory_create(op->memory)};
    SolExecutionOptions options = *op->options;
    options.memory = run->memory;
    options.threads = worker ? 1 : op->threads;
    options.leaves = (SolLeafOverride){choose_rows, run};
    options.seed = options.seed * 31 + group + 1;
    const SolPlan *plan = sol_plan_input(op->plan);
    run->execution = sol_execution_create(&options, &plan, &(SolSink){emit_rows, run}, 1);
    sol_execution_offer_key_filters(run->execution, sol_offered_key_filters(op));
}

/* Returns true, and frees all that the group held, once it is over. */
static bool advance_run(Run *run) {
    run->rows_emitted = 0;
    if (!sol_execution_advance(run->execution) && !run->is_unwanted)
        return false;
    sol_execution_destroy(run->execution);
    run->execution = NULL;
    sol_memory_destroy(run->memory);
    for (size_t thread = 0; thread < run->op->threads; thread++) {
        for (size_t leaf = 0; leaf < run->op->plan->partitioned->region.leaves.count; leaf++) {
            SolStore *share = find_share(run->op, thread, leaf, run->group);
            if (share)
                sol_store_destroy(share);
        }
    }
    return true;
}

static void run_small_group(SolOperator *op, SolWorker *worker, size_t morsel) {
    Partitioned *partitioned = (Partitioned *)op;
    Run run;
    begin_run(&run, op, partitioned->tasks[partitioned->large_count + morsel].group, worker);
    while (!advance_run(&run)) {
    }
}

/* Scheduling no morsels brings the scheduler back here, unless the consumer has paused or had enough. */
static void run_large_groups(SolOperator *op) {
    Partitioned *partitioned = (Partitioned *)op;
    if (partitioned->large_done == partitioned->large_count) {
        sol_end(op);
        return;
    }
    if (!partitioned->large.execution)
        begin_run(&partitioned->large, op, partitioned->tasks[partitioned->large_done].group, NULL);
    partitioned->large_done += advance_run(&partitioned->large);
    sol_schedule(op, 0);
}

static double seal_shares(SolOperator *op, size_t group) {
    double rows = 0;
    for (size_t thread = 0; thread < op->threads; thread++) {
        for (size_t leaf = 0; leaf < op->plan->partitioned->region.leaves.count; leaf++) {
            SolStore *share = find_share(op, thread, leaf, group);
            if (share) {
                sol_store_seal(share);
                rows += (double)sol_store_rows(share);
            }
        }
    }
    return rows;
}

static int compare_tasks(const void *first, const void *second) {
    const Task *a = first;
    const Task *b = second;
    return a->rows != b->rows ? SOL_ORDER(b->rows, a->rows) : SOL_ORDER(a->group, b->group);
}

static void schedule_groups(SolOperator *op) {
    Partitioned *partitioned = (Partitioned *)op;
    const SolPartitionGroups *groups = op->plan->partitioned;
    size_t count = groups->groups.count;
    Task *tasks = partitioned->tasks = SOL_NEW_ARRAY(op->arena, Task, count);
    double rows_left = 0;
    for (size_t i = 0; i < count; i++) {
        tasks[i] = (Task){i, groups->groups.items[i].rows + seal_shares(op, i)};
        rows_left += tasks[i].rows;
    }
    qsort(tasks, count, sizeof *tasks, compare_tasks);
    double rows_that_fit = (double)sol_memory_limit(op->memory) / BYTES_PER_ROW;
    for (; partitioned->large_count < count; partitioned->large_count++) {
        double rows = tasks[partitioned->large_count].rows;
        if (rows * (double)op->threads <= SOL_MIN(rows_left / GROUPS_PER_THREAD, rows_that_fit))
            break;
        rows_left -= rows;
    }
    sol_schedule(op, count - partitioned->large_count);
}

static void start(SolOperator *op) {
    ((Partitioned *)op)->spill = sol_spill_create(op->context, op->memory);
    for (size_t input = 1; input < op->plan->inputs.count; input++)
        sol_start_input(op, input);
    if (op->plan->inputs.count == 1)
        schedule_groups(op);
}

static void input_ended(SolOperator *op, size_t input SOL_UNUSED) {
    if (++((Partitioned *)op)->inputs_ended == op->plan->inputs.count - 1)
        schedule_groups(op);
}

const SolOperatorClass sol_partitioned_class = {.size = sizeof(Partitioned),
                                                .local_size = sizeof(Shares *),
                                                .start = start,
                                                .open_local = open_shares,
                                                .push = deal_rows,
                                                .input_ended = input_ended,
                                                .produce = run_small_group,
                                                .produced = run_large_groups};
