/* The scheduler. The driving thread alternates between two things: it settles events, which start and end
 * operators, and it runs the morsels of one operator on all threads. */
#include "core/parallel.h"
#include "runtime/node.h"

SolExecutionOptions sol_execution_options(const SolContext *context, SolProfile *profile) {
    return (SolExecutionOptions){.context = context,
                                 .memory = context->memory,
                                 .threads = (size_t)context->settings.threads,
                                 .profile = profile,
                                 .seed = context->task};
}

static void post(SolNode *node, SolEvent event) { SOL_PUSH(node->execution->arena, &node->execution->events, event); }

static bool is_more_urgent(const SolNode *a, const SolNode *b) {
    return a->tier != b->tier ? a->tier < b->tier : a->rank < b->rank;
}

/* `ready` is a heap, as a UNION may have thousands of inputs in it. */
static void make_ready(SolNode *node) {
    SolNodeList *ready = &node->execution->ready;
    size_t place = ready->count;
    SOL_PUSH(node->execution->arena, ready, node);
    for (; place && is_more_urgent(node, ready->items[(place - 1) / 2]); place = (place - 1) / 2)
        ready->items[place] = ready->items[(place - 1) / 2];
    ready->items[place] = node;
}

static SolNode *take_most_urgent(SolNodeList *ready) {
    SolNode *taken = ready->items[0];
    SolNode *moved = ready->items[--ready->count];
    size_t place = 0;
    for (size_t child = 1; child < ready->count; place = child, child = 2 * place + 1) {
        child += child + 1 < ready->count && is_more_urgent(ready->items[child + 1], ready->items[child]);
        if (!is_more_urgent(ready->items[child], moved))
            break;
        ready->items[place] = ready->items[child];
    }
    ready->items[place] = moved;
    return taken;
}

void sol_node_request_start(SolNode *node) {
    if (node->state != SOL_NODE_WAITING)
        return;
    node->state = SOL_NODE_STARTING;
    post(node, (SolEvent){SOL_EVENT_START, node});
}

void sol_start_input(SolOperator *op, size_t input) { sol_node_request_start(op->node->inputs.items[input]); }
void sol_end(SolOperator *op) { post(op->node, (SolEvent){SOL_EVENT_END, op->node}); }

void sol_schedule(SolOperator *op, size_t morsel_count) {
    SolNode *node = op->node;
    node->seed_base += node->morsel_count;
    node->morsel_count = morsel_count;
    node->next_morsel = 0;
    node->execution->morsels_scheduled += morsel_count;
    make_ready(node);
}

SolWorker *sol_operator_worker(SolOperator *op, size_t index) {
    SolExecution *execution = op->node->execution;
    SolWorker *worker = &execution->workers[index].worker;
    if (!worker->scratch)
        worker->scratch = sol_arena_create(execution->memory);
    return worker;
}

SolExecution *sol_execution_create(const SolExecutionOptions *options, const SolPlan *const *plans,
                                   const SolSink *sinks, size_t count) {
    SolMemory *memory = sol_memory_create(options->memory);
    SolArena *arena = sol_arena_create(memory);
    SolExecution *execution = SOL_NEW(arena, SolExecution);
    execution->options = *options;
    execution->options.memory = execution->memory = memory;
    execution->arena = arena;
    execution->workers = sol_alloc_zero(memory, options->threads * sizeof(SolWorkerState));
    for (size_t i = 0; i < options->threads; i++)
        execution->workers[i].worker.index = i;
    sol_graph_build(execution, plans, sinks, count);
    SOL_EACH (sink, execution->sinks)
        sol_node_request_start(*sink);
    return execution;
}

/* Runs `body` with this thread's time charged to `account`, and restores the account even if it raises. */
static void run_charged(uint64_t *account, void (*body)(void *), void *argument) {
    uint64_t *outer = sol_charge_time_to(account);
    SolError error;
    bool succeeded = sol_try(body, argument, &error);
    sol_charge_time_to(outer);
    if (!succeeded)
        sol_rethrow(&error);
}

typedef struct Task {
    SolNode *node;
    void (*run)(SolOperator *op, SolWorker *worker, size_t index);
    bool is_morsel;
    size_t index, thread;
} Task;

static void perform_task(void *argument) {
    const Task *task = argument;
    SolNode *node = task->node;
    SolWorker *worker = sol_operator_worker(node->op, task->thread);
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    if (task->is_morsel) {
        worker->order = node->order_base + task->index;
        worker->seed = node->seed_base + task->index;
    }
    task->run(node->op, worker, task->index);
    sol_flush_rows(&node->execution->workers[task->thread]);
    sol_arena_rewind(worker->scratch, mark);
    node->execution->morsels_done += task->is_morsel;
}

static void run_task(void *state, size_t index, size_t thread) {
    Task task = *(const Task *)state;
    task.index = index;
    task.thread = thread;
    run_charged(&task.node->lanes[thread].nanos, perform_task, &task);
}

void sol_run_tasks(SolOperator *op, size_t count, void (*task)(SolOperator *op, SolWorker *worker, size_t index)) {
    uint64_t *account = sol_charge_time_to(NULL);
    sol_parallel_for(op->context, op->threads, count, run_task, &(Task){.node = op->node, .run = task});
    sol_charge_time_to(account);
}

/* A verb of the driving thread may emit, through a nested execution, so it counts as a morsel of its own. */
static void begin_verb(SolNode *node) {
    SolExecution *execution = node->execution;
    for (size_t i = 0; i < execution->options.threads; i++) {
        execution->workers[i].worker.order = execution->next_order;
        execution->workers[i].worker.seed = ~(node->seed_base + (node->verb_count << 16) + i);
    }
    node->verb_count++;
    execution->next_order++;
    sol_charge_time_to(&node->lanes[0].nanos);
}

static void end_verb(SolNode *node) {
    for (size_t i = 0; i < node->op->threads; i++)
        sol_flush_rows(&node->execution->workers[i]);
    sol_charge_time_to(NULL);
}

static void start_node(SolNode *node) {
    SolOperator *op = node->op;
    op->memory = sol_memory_create(node->execution->memory);
    op->arena = sol_arena_create(op->memory);
    node->lanes = sol_alloc_zero(op->memory, op->threads * sizeof(SolLane));
    node->state = SOL_NODE_RUNNING;
    if (!op->class->start) {
        for (size_t i = 0; i < node->inputs.count; i++)
            sol_start_input(op, i);
        return;
    }
    begin_verb(node);
    op->class->start(op);
    end_verb(node);
}

static void record_metrics(const SolNode *node) {
    SolMetrics *metrics = node->op->metrics;
    for (size_t i = 0; node->lanes && i < node->op->threads; i++) {
        if (metrics) {
            metrics->task_nanos += node->lanes[i].nanos;
            metrics->rows += node->lanes[i].rows;
        }
        sol_profile_add_time(node->execution->options.profile, node->lanes[i].nanos);
    }
    if (!metrics || !node->op->memory)
        return;
    uint64_t peak = sol_memory_peak(node->op->memory);
    uint64_t known = metrics->peak_bytes;
    while (known < peak && !atomic_compare_exchange_weak(&metrics->peak_bytes, &known, peak)) {
    }
}

/* Frees the node and what is left below it. Inputs go first, as they may hold its key filters. */
static void drop_node(SolNode *node) {
    if (!node || node->state == SOL_NODE_ENDED)
        return;
    SOL_EACH (input, node->inputs)
        drop_node(*input);
    record_metrics(node);
    node->state = SOL_NODE_ENDED;
    node->execution->morsels_done += node->morsel_count - node->next_morsel;
    sol_memory_destroy(node->op->memory);
    if (node->tee)
        sol_tee_reader_ended(node);
}

static void end_node(SolNode *node) {
    drop_node(node);
    SolNode *consumer = node->consumer;
    if (!consumer || consumer->state != SOL_NODE_RUNNING)
        return;
    if (consumer->op->class->input_ended) {
        begin_verb(consumer);
        consumer->op->class->input_ended(consumer->op, node->input_index);
        end_verb(consumer);
    } else if (++consumer->ended_inputs == consumer->inputs.count) {
        sol_end(consumer->op);
    }
}

static void settle_events(SolExecution *execution) {
    if (atomic_exchange(&execution->satisfied, false))
        SOL_EACH (node, execution->nodes)
            if ((*node)->unwanted_from != UINT64_MAX && (*node)->state == SOL_NODE_RUNNING)
                sol_end((*node)->op);
    for (size_t i = 0; i < execution->events.count; i++) {
        SolEvent event = execution->events.items[i];
        if (event.node->state == SOL_NODE_ENDED)
            continue;
        if (event.kind == SOL_EVENT_START)
            start_node(event.node);
        else
            end_node(event.node);
    }
    execution->events.count = 0;
}

static void run_morsels(SolNode *node) {
    SolExecution *execution = node->execution;
    SolOperator *op = node->op;
    node->order_base = execution->next_order - node->next_morsel;
    Task task = {.node = node, .run = op->class->produce, .is_morsel = true};
    execution->interrupted = false;
    node->next_morsel = sol_parallel_until(op->context, op->threads, node->next_morsel, node->morsel_count, run_task,
                                           &task, &execution->interrupted);
    execution->next_order = node->order_base + node->next_morsel;
    if (node->next_morsel < node->morsel_count || node->unwanted_from != UINT64_MAX) {
        make_ready(node);
    } else if (op->class->produced) {
        begin_verb(node);
        op->class->produced(op);
        end_verb(node);
    } else {
        sol_end(op);
    }
}

static void drive(void *argument) {
    SolExecution *execution = argument;
    sol_isa_use(execution->options.context->settings.isa);
    execution->paused = false;
    for (settle_events(execution); execution->ready.count && !execution->paused; settle_events(execution)) {
        sol_check_interrupt(execution->options.context);
        SolNode *node = take_most_urgent(&execution->ready);
        if (node->state != SOL_NODE_ENDED)
            run_morsels(node);
    }
}

bool sol_execution_advance(SolExecution *execution) {
    run_charged(NULL, drive, execution);
    SOL_EACH (sink, execution->sinks) {
        if ((*sink)->state != SOL_NODE_ENDED) {
            SOL_ASSERT(execution->ready.count);
            return false;
        }
    }
    return true;
}

void sol_execution_pause(SolExecution *execution) {
    execution->paused = true;
    execution->interrupted = true;
}

double sol_execution_progress(const SolExecution *execution) {
    double done = (double)execution->morsels_done;
    return done / (double)(execution->morsels_scheduled + 1);
}

void sol_execution_destroy(SolExecution *execution) {
    if (!execution)
        return;
    /* Inputs come after their consumers, and must be freed before them. */
    for (size_t i = execution->nodes.count; i-- > 0;) {
        SolNode *node = execution->nodes.items[i];
        if (node->state != SOL_NODE_ENDED) {
            record_metrics(node);
            sol_memory_destroy(node->op->memory);
        }
    }
    sol_memory_destroy(execution->memory);
}

static void advance_to_end(void *execution) {
    while (!sol_execution_advance(execution)) {
    }
}

void sol_execute(const SolExecutionOptions *options, const SolPlan *plan, SolSink sink) {
    SolExecution *execution = sol_execution_create(options, &plan, &sink, 1);
    SolError error;
    bool succeeded = sol_try(advance_to_end, execution, &error);
    sol_execution_destroy(execution);
    if (!succeeded)
        sol_rethrow(&error);
}
