/* The row engine's hash join: a chained table, probed a row at a time. */
#include "kernels/hash.h"
#include "runtime/classes.h"
#include "runtime/join/hash_join.h"

enum { INTERRUPT_ROWS = 1 << 12 };

/* Build rows by the hash of their first `key_count` keys. Links are row numbers plus one, and 0 ends a chain. */
typedef struct Chains {
    size_t key_count;
    size_t mask;
    uint32_t *heads, *next;
} Chains;

typedef struct RowTable {
    SolBuildSide side;
    Chains exact;
    /* For null-aware keys, by the other keys alone: the rows with a NULL among them, and all rows. */
    Chains with_nulls, all;
} RowTable;

typedef struct Prober {
    SolOperator *op;
    const SolJoinShape *shape;
    const RowTable *table;
    SolEvaluator *conditions;
    SolValue *probe_row, *condition_row, *result;
    size_t steps;
} Prober;

static void read_row(const SolBatch *batch, size_t row, size_t column_count, SolValue *values) {
    for (size_t i = 0; i < column_count; i++)
        values[i] = sol_vector_get(&batch->columns[i], row);
}

static bool has_null_aware_null(const SolJoinShape *shape, const SolValue *keys) {
    for (size_t key = shape->plain_key_count; key < shape->key_count; key++)
        if (keys[key].is_null)
            return true;
    return false;
}

/* The head of the keys' chain, or NULL if a NULL among them rules every match out. */
static uint32_t *chain_of(const SolContext *context, const SolJoinShape *shape, const Chains *chains,
                          const SolValue *keys) {
    for (size_t key = 0; key < chains->key_count; key++)
        if (keys[key].is_null && !shape->null_safe[key])
            return NULL;
    if (context->settings.colliding_hash == SOL_ON)
        return chains->heads;
    return &chains->heads[sol_hash_row(shape->sides[SOL_BUILD].types.items, keys, chains->key_count) & chains->mask];
}

static Chains link_rows(const SolJoinBuilder *builder, const SolBuildSide *side, size_t key_count, bool needs_null) {
    size_t rows = side->rows.rows;
    Chains chains = {.key_count = key_count, .mask = key_count ? sol_next_power_of_two(rows) - 1 : 0};
    chains.heads = SOL_NEW_ARRAY(builder->arena, uint32_t, chains.mask + 1);
    chains.next = SOL_BUFFER(builder->arena, uint32_t, rows);
    SolValue *keys = SOL_NEW_ARRAY(builder->arena, SolValue, side->shape->key_count);
    for (size_t row = rows; row-- > 0;) {
        if (row % INTERRUPT_ROWS == 0)
            sol_check_interrupt(builder->context);
        read_row(&side->rows, row, side->shape->key_count, keys);
        uint32_t *head = chain_of(builder->context, side->shape, &chains, keys);
        if (head && (!needs_null || has_null_aware_null(side->shape, keys))) {
            chains.next[row] = *head;
            *head = (uint32_t)row + 1;
        }
    }
    return chains;
}

static const SolBuildSide *build(const SolJoinBuilder *builder, const SolBuildSide *side) {
    const SolJoinShape *shape = side->shape;
    RowTable *table = SOL_NEW(builder->arena, RowTable);
    table->side = *side;
    table->side.method = "chained hash table";
    table->exact = link_rows(builder, side, shape->key_count, false);
    if (shape->plain_key_count < shape->key_count) {
        table->with_nulls = link_rows(builder, side, shape->plain_key_count, true);
        table->all = link_rows(builder, side, shape->plain_key_count, false);
    }
    return &table->side;
}

static void *open_prober(SolOperator *op, SolArena *arena, const SolBuildSide *side) {
    const SolJoinShape *shape = side->shape;
    Prober *prober = SOL_NEW(arena, Prober);
    *prober = (Prober){
        .op = op,
        .shape = shape,
        .table = (const RowTable *)side,
        .probe_row = SOL_NEW_ARRAY(arena, SolValue, shape->sides[SOL_PROBE].types.count),
        .condition_row = SOL_NEW_ARRAY(arena, SolValue, shape->condition_input.columns.count),
        .result = SOL_NEW_ARRAY(arena, SolValue, shape->output.columns.count),
    };
    if (shape->conditions.count)
        prober->conditions =
            sol_evaluator_create(op->context, arena, shape->conditions, shape->condition_input.columns);
    return prober;
}

/* Rows of the two sides that go together. A side that is missing is all NULL. */
typedef struct Pair {
    const SolValue *probe_row;
    bool has_build_row;
    size_t build_row;
    uint8_t state;
} Pair;

static void assemble(const Prober *prober, const SolJoinColumns *wanted, Pair pair, SolValue *values) {
    for (size_t i = 0; i < wanted->columns.count; i++) {
        SolJoinSource source = wanted->sources[i];
        if (source.role == SOL_MARK)
            values[i] = pair.state == SOL_ROW_MAYBE_MATCHED ? SOL_NULL_VALUE : (SolValue){.i128 = pair.state};
        else if (source.role == SOL_PROBE && pair.probe_row)
            values[i] = pair.probe_row[source.column];
        else if (source.role == SOL_BUILD && pair.has_build_row)
            values[i] = sol_vector_get(&prober->table->side.rows.columns[source.column], pair.build_row);
        else
            values[i] = SOL_NULL_VALUE;
    }
}

static bool emit(const Prober *prober, SolWorker *worker, Pair pair) {
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    assemble(prober, &prober->shape->output, pair, prober->result);
    bool is_wanted = sol_emit_row(prober->op, worker, prober->result);
    sol_arena_rewind(worker->scratch, mark);
    return is_wanted;
}

/* In the keys that `chains` leaves out, a NULL stands for any value. */
static bool matches(const Prober *prober, SolWorker *worker, const Chains *chains, Pair pair) {
    for (size_t key = 0; key < prober->shape->key_count; key++) {
        const SolVector *column = &prober->table->side.rows.columns[key];
        SolValue stored = sol_vector_get(column, pair.build_row);
        bool is_wildcard = key >= chains->key_count && (stored.is_null || pair.probe_row[key].is_null);
        if (!is_wildcard && sol_value_compare(column->type, &pair.probe_row[key], &stored))
            return false;
    }
    if (!prober->conditions)
        return true;
    SolArenaMark mark = sol_arena_mark(worker->scratch);
    assemble(prober, &prober->shape->condition_input, pair, prober->condition_row);
    sol_evaluator_seek(prober->conditions, sol_morsel_seed(prober->op, worker));
    bool holds = sol_evaluate_row_filter(prober->conditions, worker->scratch, prober->condition_row);
    sol_arena_rewind(worker->scratch, mark);
    return holds;
}

/* Walks the row's chain. A match sets `*state` to `outcome`. */
static bool walk(Prober *prober, SolWorker *worker, const Chains *chains, const SolValue *row, uint8_t *state,
                 uint8_t outcome) {
    const SolJoinShape *shape = prober->shape;
    const uint32_t *head = chain_of(prober->op->context, shape, chains, row);
    for (uint32_t link = head ? *head : 0; link; link = chains->next[link - 1]) {
        if (++prober->steps % INTERRUPT_ROWS == 0)
            sol_check_interrupt(prober->op->context);
        Pair pair = {.probe_row = row, .has_build_row = true, .build_row = link - 1};
        if (!matches(prober, worker, chains, pair))
            continue;
        if (shape->kind == SOL_JOIN_SINGLE && *state)
            sol_join_raise_second_match();
        *state = outcome;
        if (sol_join_stops_at_first_match(shape))
            break;
        if (shape->tracks_build)
            sol_flag_build_row(prober->table->side.matched, pair.build_row);
        if (shape->emits_pairs && !emit(prober, worker, pair))
            return false;
    }
    return true;
}

static bool probe_row(Prober *prober, SolWorker *worker, const SolValue *row, uint8_t *state, bool is_last) {
    const SolJoinShape *shape = prober->shape;
    const RowTable *table = prober->table;
    if (!walk(prober, worker, &table->exact, row, state, SOL_ROW_MATCHED))
        return false;
    if (!*state && table->all.heads)
        walk(prober, worker, has_null_aware_null(shape, row) ? &table->all : &table->with_nulls, row, state,
             SOL_ROW_MAYBE_MATCHED);
    bool is_given =
        shape->kind == SOL_JOIN_MARK || (*state ? shape->kind == SOL_JOIN_SEMI : shape->keeps_unmatched_probe);
    return !is_last || !is_given || emit(prober, worker, (Pair){.probe_row = row, .state = *state});
}

static bool probe_batch(void *state, SolWorker *worker, const SolBatch *batch, SolProbePass pass) {
    Prober *prober = state;
    for (size_t row = 0; row < batch->rows; row++) {
        uint8_t fresh = 0;
        read_row(batch, row, batch->column_count, prober->probe_row);
        if (!probe_row(prober, worker, prober->probe_row, pass.states ? &pass.states[row] : &fresh, pass.is_last))
            return false;
    }
    return true;
}

static bool finish(void *state, SolWorker *worker, size_t first, size_t count) {
    const Prober *prober = state;
    for (size_t row = first; row < first + count; row++) {
        bool is_given = prober->table->side.matched[row] != prober->shape->keeps_unmatched_build;
        if (is_given && !emit(prober, worker, (Pair){.has_build_row = true, .build_row = row}))
            return false;
    }
    return true;
}

static const SolJoinEngine row_engine = {build, open_prober, probe_batch, finish};

/* The operator. Rows that must be kept wait in a batch, since stores hold batches. */

typedef struct Local {
    SolHashJoinLocal join;
    SolValue *reduced;
    size_t input;
    SolArena *waiting_arena;
    SolBatch waiting;
} Local;

static void start(SolOperator *op) { sol_join_start(op, &row_engine); }

static void open_local(SolOperator *op, void *state, SolArena *arena) {
    const SolJoinSide *sides = ((SolJoinOperator *)op)->shape->sides;
    Local *local = state;
    sol_join_open_local(op, state, arena);
    local->reduced = SOL_NEW_ARRAY(arena, SolValue, SOL_MAX(sides[0].types.count, sides[1].types.count));
    local->waiting_arena = sol_arena_create(op->memory);
}

static void flush(SolOperator *op, SolWorker *worker, Local *local) {
    if (!local || !local->waiting.rows)
        return;
    sol_hash_join_keep(op, worker, local->input, &local->waiting);
    local->waiting.rows = 0;
    sol_arena_reset(local->waiting_arena);
}

static void keep_row(SolOperator *op, SolWorker *worker, Local *local, size_t input) {
    SolTypeList types = ((SolJoinOperator *)op)->shape->sides[input].types;
    size_t capacity = (size_t)op->context->settings.batch_rows;
    if (!local->waiting.rows) {
        local->input = input;
        local->waiting = sol_batch_new(local->waiting_arena, types.count, 0);
        for (size_t i = 0; i < types.count; i++)
            local->waiting.columns[i] = sol_vector_new_nulls(local->waiting_arena, types.items[i], capacity);
    }
    for (size_t i = 0; i < types.count; i++) {
        SolValue copy = sol_value_copy(local->waiting_arena, types.items[i], &local->reduced[i]);
        sol_vector_set(&local->waiting.columns[i], local->waiting.rows, &copy);
    }
    if (++local->waiting.rows == capacity)
        flush(op, worker, local);
}

static void push_row(SolOperator *op, SolWorker *worker, size_t input, const SolValue *row) {
    Local *local = sol_local(op, worker);
    sol_evaluate_row(sol_join_reducer(op, worker, input), worker->scratch, row, local->reduced);
    if (((SolHashJoin *)op)->table)
        probe_row(sol_hash_join_prober(op, worker), worker, local->reduced, &(uint8_t){0}, true);
    else
        keep_row(op, worker, local, input);
}

static void flush_all(SolOperator *op, SolWorker *worker, size_t task SOL_UNUSED) {
    for (size_t i = 0; i < op->threads; i++)
        flush(op, worker, sol_local_if_open(op, i));
}

static void input_ended(SolOperator *op, size_t input) {
    sol_run_tasks(op, 1, flush_all);
    sol_hash_join_input_ended(op, input);
}

const SolOperatorClass sol_row_join_class = {
    .size = sizeof(SolHashJoin),
    .local_size = sizeof(Local),
    .start = start,
    .open_local = open_local,
    .push_row = push_row,
    .input_ended = input_ended,
    .produce = sol_hash_join_produce,
    .produced = sol_hash_join_produced,
};
