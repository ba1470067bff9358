/* Plan nodes and a task's header on the wire. */
#include "io/blocks.h"
#include "planner/cluster/codec.h"

static void carry_plan(SolWire *wire, SolPlan **plan);

static void carry_rows(SolWire *wire, SolExprRows *rows) {
    SOL_WIRE_EACH (row, wire, *rows)
        sol_wire_exprs(wire, row);
}

static void carry_key_statistics(SolWire *wire, const SolType *type, SolColumnStatistics *statistics) {
    SolBounds *bounds = &statistics->bounds;
    sol_wire_bytes(wire, bounds, offsetof(SolBounds, min));
    if (bounds->has_min)
        sol_wire_value(wire, type, &bounds->min);
    if (bounds->has_max)
        sol_wire_value(wire, type, &bounds->max);
    SOL_WIRE(wire, statistics->distinct);
    SOL_WIRE(wire, statistics->width);
}

static void carry_aggregate(SolWire *wire, SolAggregatePlan *aggregate) {
    SOL_WIRE(wire, aggregate->phase);
    sol_wire_exprs(wire, &aggregate->keys);
    SOL_WIRE_EACH (call, wire, aggregate->calls)
        sol_wire_aggregate_call(wire, call);
    SOL_WIRE_ARRAY(wire, aggregate->key_statistics, aggregate->keys.count);
    for (size_t i = 0; i < aggregate->keys.count; i++)
        carry_key_statistics(wire, aggregate->keys.items[i]->type,
                             (SolColumnStatistics *)&aggregate->key_statistics[i]);
}

static void carry_join(SolWire *wire, SolJoinPlan *join) {
    SOL_WIRE(wire, join->kind);
    SOL_WIRE(wire, join->method);
    SOL_WIRE(wire, join->partition_local);
    SOL_WIRE_EACH (key, wire, join->keys) {
        sol_wire_expr(wire, &key->left);
        sol_wire_expr(wire, &key->right);
        SOL_WIRE(wire, key->equality);
    }
    sol_wire_exprs(wire, &join->conditions);
    sol_wire_column(wire, &join->mark);
}

static void carry_edge(SolWire *wire, SolFrameEdge *edge) {
    SOL_WIRE(wire, edge->kind);
    SOL_WIRE(wire, edge->rows);
    sol_wire_expr(wire, &edge->value);
}

static void carry_window(SolWire *wire, SolWindowPlan *window) {
    sol_wire_exprs(wire, &window->partition_keys);
    sol_wire_sort_keys(wire, &window->order_keys);
    SOL_WIRE(wire, window->rank_limit);
    SOL_WIRE_EACH (call, wire, window->calls) {
        sol_wire_column(wire, &call->column);
        SOL_WIRE(wire, call->function);
        if (call->function == SOL_WINDOW_AGGREGATE)
            sol_wire_aggregate_call(wire, &call->aggregate);
        sol_wire_exprs(wire, &call->args);
        SOL_WIRE(wire, call->parameter);
        SOL_WIRE(wire, call->ignore_nulls);
        carry_edge(wire, &call->start);
        carry_edge(wire, &call->end);
    }
}

static void carry_generate(SolWire *wire, SolGeneratePlan *generate) {
    sol_wire_expr(wire, &generate->collection);
    sol_wire_columns(wire, &generate->entries);
    sol_wire_column(wire, &generate->position);
    SOL_WIRE(wire, generate->outer);
}

static const void *carry_shared(SolWire *wire, const void *object) {
    SolShared *shared = (SolShared *)object;
    SOL_WIRE_ARRAY(wire, shared, 1);
    sol_wire_text(wire, &shared->name);
    carry_plan(wire, &shared->plan);
    return shared;
}

static void carry_read(SolWire *wire, SolReadPlan *read) {
    sol_wire_object(wire, &read->shared, carry_shared);
    SOL_WIRE(wire, read->recursion_id);
    sol_wire_indexes(wire, &read->positions);
}

static void carry_exchange(SolWire *wire, SolPlan *plan) {
    SolExchangePlan *exchange = &plan->exchange;
    SOL_WIRE(wire, exchange->kind);
    SOL_WIRE(wire, exchange->id);
    SOL_WIRE(wire, exchange->writer);
    SOL_WIRE(wire, exchange->readers);
    sol_wire_exprs(wire, &exchange->keys);
    sol_wire_sort_keys(wire, &exchange->order);
    if (!wire->reading || plan->inputs.count)
        return;
    SolTable *table = wire->open_exchange(wire->opener_state, plan);
    plan->kind = SOL_PLAN_SCAN;
    plan->scan = (SolScanPlan){table, {.columns = plan->output, .output_count = plan->output.count}};
    for (size_t i = 0; i < plan->output.count; i++)
        SOL_PUSH(wire->arena, &plan->scan.request.fields, i);
}

static void carry_plan(SolWire *wire, SolPlan **plan) {
    sol_check_stack();
    SOL_WIRE_ARRAY(wire, *plan, 1);
    SolPlan *node = *plan;
    SOL_WIRE(wire, node->kind);
    SOL_WIRE(wire, node->estimated_rows);
    sol_wire_columns(wire, &node->output);
    SOL_WIRE_EACH (input, wire, node->inputs)
        carry_plan(wire, input);
    switch (node->kind) {
    case SOL_PLAN_SCAN: sol_wire_scan(wire, &node->scan); break;
    case SOL_PLAN_VALUES: carry_rows(wire, &node->values); break;
    case SOL_PLAN_RANGE: SOL_WIRE(wire, node->range); break;
    case SOL_PLAN_FILTER: sol_wire_exprs(wire, &node->filter); break;
    case SOL_PLAN_PROJECT: sol_wire_exprs(wire, &node->project); break;
    case SOL_PLAN_AGGREGATE: carry_aggregate(wire, &node->aggregate); break;
    case SOL_PLAN_EXPAND: carry_rows(wire, &node->expand); break;
    case SOL_PLAN_JOIN: carry_join(wire, &node->join); break;
    case SOL_PLAN_SORT:
        sol_wire_sort_keys(wire, &node->sort.keys);
        SOL_WIRE(wire, node->sort.limit);
        break;
    case SOL_PLAN_LIMIT: SOL_WIRE(wire, node->limit); break;
    case SOL_PLAN_UNION: break;
    case SOL_PLAN_WINDOW: carry_window(wire, &node->window); break;
    case SOL_PLAN_GENERATE: carry_generate(wire, &node->generate); break;
    case SOL_PLAN_SHARED_READ:
    case SOL_PLAN_RECURSION_READ: carry_read(wire, &node->read); break;
    case SOL_PLAN_RECURSION: SOL_WIRE(wire, node->recursion); break;
    case SOL_PLAN_EXCHANGE: carry_exchange(wire, node); break;
    case SOL_PLAN_PARTITIONED:
    case SOL_PLAN_KIND_COUNT: SOL_UNREACHABLE();
    }
}

static bool belongs_to_machine(const char *setting) {
    static const char *const names[] = {"threads", "memory_limit", "temp_dir", "warehouse", "isa", "io"};
    for (size_t i = 0; i < SOL_COUNT_OF(names); i++)
        if (!strcmp(setting, names[i]))
            return true;
    return false;
}

static void carry_settings(SolWire *wire, SolSettings *settings) {
    for (size_t i = 0; sol_settings_name(i); i++) {
        const char *name = sol_settings_name(i);
        if (belongs_to_machine(name))
            continue;
        const char *present = sol_settings_get(wire->arena, settings, name);
        const char *value = wire->reading ? NULL : present;
        sol_wire_text(wire, &value);
        if (strcmp(value, present))
            sol_settings_set(settings, name, value);
    }
}

typedef struct Header {
    int64_t now_micros;
    uint64_t random_seed;
    uint32_t task;
    uint32_t last_column_id;
    uint64_t repeatable;
} Header;

static void carry_task(SolWire *wire, Header *header, SolPlan **plan) {
    SolContext *context = wire->context;
    const char *version = wire->reading ? NULL : SOLITON_VERSION;
    sol_wire_text(wire, &version);
    if (strcmp(version, SOLITON_VERSION))
        sol_raise(SOL_INVALID_TASK, "The job was planned by Soliton %s, but this is " SOLITON_VERSION ".", version);
    SOL_WIRE(wire, *header);
    carry_settings(wire, &context->settings);
    if (wire->reading) {
        context->now_micros = header->now_micros;
        context->random_seed = header->random_seed;
        context->task = header->task;
        context->last_column_id = header->last_column_id;
        if (header->repeatable)
            context->settings.threads = 1;
    }
    carry_plan(wire, plan);
}

SolString sol_wire_write_task(SolContext *context, const SolPlan *plan, size_t task, bool repeatable) {
    SolArena *arena = sol_arena_create(context->memory);
    SolWire wire = {.context = context, .arena = arena, .bytes.arena = arena, .numbers.arena = arena};
    Header header = {context->now_micros, context->random_seed, (uint32_t)task, context->last_column_id, repeatable};
    carry_task(&wire, &header, (SolPlan **)&plan);
    SolString compressed = sol_block_compress(arena, &wire.bytes);
    SolString description = sol_string_copy(context->arena, sol_string_data(&compressed), compressed.length);
    sol_arena_destroy(arena);
    return description;
}

SolPlan *sol_wire_read_task(SolContext *context, const void *bytes, size_t size, SolExchangeOpener *open_exchange,
                            void *state) {
    SolWire wire = {.context = context,
                    .arena = context->arena,
                    .reading = true,
                    .bytes = sol_block_decompress(context->arena, bytes, size),
                    .open_exchange = open_exchange,
                    .opener_state = state};
    SolPlan *plan = NULL;
    carry_task(&wire, &(Header){0}, &plan);
    return plan;
}
