/* The filters run as steps, in an order that follows what each costs and how much it has lately dropped. */
#include "io/scan/sieve.h"

#include "kernels/expr/eval.h"
#include "kernels/expr/ranges.h"
#include "kernels/filter.h"

enum {
    BATCHES_PER_REVIEW = 8,
    /* An optional step that drops too little rests for this many reviews, and is then tried again. */
    REVIEWS_OF_REST = 24,
};

static const double max_useful_pass_rate = 0.7;

/* Conditions on the same columns, or else something that is optional: one key filter, or the cutoff. */
typedef struct Step {
    SolExprList conditions;
    const SolKeyFilter *key_filter;
    const SolCutoff *cutoff;
    SolColumnList columns;
    SolIndexList places; /* of those columns in the request */
    SolEvaluator *evaluator;
    bool keeps_its_place; /* it can raise, so it follows all that came before it */
    bool is_proven;
    unsigned rest;
    double cost;
    double rows_seen;
    double rows_passed;
    bool dropped_last_batch;
    uint64_t tried_dictionary; /* the id of the last one whose entries were tested */
    bool drops_every_entry;
} Step;

typedef struct Column {
    SolVector vector;
    bool is_read;
    size_t needed_until; /* the last step that reads it, or SIZE_MAX for an output */
} Column;

struct SolSieve {
    const SolContext *context;
    SolArena *arena;
    const SolScanRequest *request;
    SOL_LIST(Step) steps;
    Column *columns;
    SolIndexList needed;
    uint64_t morsel;
    unsigned batches_until_review;
};

static bool same_columns(const SolColumnList *a, const SolColumnList *b) {
    SOL_EACH (column, *a)
        if (sol_column_find(b, column->id) < 0)
            return false;
    return a->count == b->count;
}

static void add_step(SolSieve *sieve, Step step) {
    SOL_EACH (column, step.columns) {
        long place = sol_column_find(&sieve->request->columns, column->id);
        SOL_ASSERT(place >= 0);
        SOL_PUSH(sieve->arena, &step.places, (size_t)place);
    }
    SOL_PUSH(sieve->arena, &sieve->steps, step);
}

static void add_condition(SolSieve *sieve, const SolExpr *condition, bool keeps_its_place) {
    Step step = {.keeps_its_place = keeps_its_place};
    sol_expr_collect_columns(sieve->arena, condition, &step.columns);
    SOL_EACH (other, sieve->steps) {
        if (!keeps_its_place && other->conditions.count && same_columns(&other->columns, &step.columns)) {
            SOL_PUSH(sieve->arena, &other->conditions, condition);
            return;
        }
    }
    SOL_PUSH(sieve->arena, &step.conditions, condition);
    add_step(sieve, step);
}

SolSieve *sol_sieve_create(const SolContext *context, SolArena *arena, const SolScanRequest *request) {
    SolSieve *sieve = SOL_NEW(arena, SolSieve);
    *sieve = (SolSieve){.context = context, .arena = arena, .request = request};
    sieve->columns = SOL_NEW_ARRAY(arena, Column, request->columns.count);
    SolExprList conditions = {0};
    bool is_volatile = false;
    SOL_EACH (filter, request->filters) {
        sol_expr_collect_conjuncts(arena, *filter, &conditions);
        is_volatile |= (*filter)->is_volatile;
    }
    SOL_EACH (condition, conditions)
        if (!is_volatile && !(*condition)->can_raise)
            add_condition(sieve, *condition, false);
    /* Key filters come and go with timing, which must not change the rows that rand() sees. */
    for (size_t i = 0; !is_volatile && i < request->key_filters.count; i++) {
        long place = sol_column_find(&request->columns, request->key_filters.items[i].column);
        if (place >= 0)
            add_step(sieve, (Step){.key_filter = request->key_filters.items[i].filter,
                                   .columns = {&request->columns.items[place], 1, 1}});
    }
    if (request->cutoff)
        add_step(sieve, (Step){.cutoff = request->cutoff, .columns = {(SolColumn *)&request->cutoff->column, 1, 1}});
    SOL_EACH (condition, conditions)
        if (is_volatile || (*condition)->can_raise)
            add_condition(sieve, *condition, true);
    return sieve;
}

static double pass_rate(const Step *step) { return (step->rows_passed + 1) / (step->rows_seen + 2); }

static double cost_of_dropping_a_row(const Step *step) { return step->cost / (1 - pass_rate(step)); }

static bool is_active(const Step *step) { return !step->is_proven && !step->rest; }

static void order_steps(SolSieve *sieve) {
    Step *steps = sieve->steps.items;
    for (size_t i = 1; i < sieve->steps.count && !steps[i].keeps_its_place; i++)
        for (size_t k = i; k && cost_of_dropping_a_row(&steps[k]) < cost_of_dropping_a_row(&steps[k - 1]); k--)
            SOL_SWAP(steps[k], steps[k - 1]);
    for (size_t i = 0; i < sieve->request->columns.count; i++)
        sieve->columns[i].needed_until = i < sieve->request->output_count ? SIZE_MAX : 0;
    for (size_t i = 0; i < sieve->steps.count; i++)
        SOL_EACH (place, steps[i].places)
            if (is_active(&steps[i]))
                sieve->columns[*place].needed_until = SOL_MAX(sieve->columns[*place].needed_until, i);
}

static void review_steps(SolSieve *sieve) {
    SOL_EACH (step, sieve->steps) {
        if (step->rest) {
            step->rest--;
        } else if (!step->conditions.count && step->rows_seen > 256 && pass_rate(step) > max_useful_pass_rate) {
            step->rest = REVIEWS_OF_REST;
            step->rows_seen = step->rows_passed = 0;
        }
        step->rows_seen *= 0.75;
        step->rows_passed *= 0.75;
    }
    order_steps(sieve);
    sieve->batches_until_review = BATCHES_PER_REVIEW;
}

/* In bytes decoded for a row, plus a little for the test itself. */
static double step_cost(const Step *step, const SolRowGroup *group, const SolBinding *bindings) {
    enum { NESTED_COST = 64 };
    double cost = step->key_filter ? 2 : 1;
    SOL_EACH (place, step->places) {
        const SolBinding *binding = &bindings[*place];
        if (sol_binding_is_leaf(binding))
            cost += (double)SOL_MAX(group->chunks[binding->field->column].uncompressed_size, 0) / (double)group->rows;
        else if (binding->field)
            cost += NESTED_COST;
    }
    return cost;
}

static bool is_proven(const SolSieve *sieve, SolArena *scratch, const Step *step, const SolBounds *bounds) {
    SolKnownBounds known = {sieve->request->columns, bounds};
    SOL_EACH (condition, step->conditions)
        if (sol_expr_verdict(sieve->context, scratch, *condition, &known) != SOL_ALL_ROWS)
            return false;
    return step->conditions.count;
}

SolIndexList sol_sieve_begin_group(SolSieve *sieve, SolArena *scratch, const SolRowGroup *group,
                                   const SolBinding *bindings, const SolBounds *bounds) {
    size_t column_count = sieve->request->columns.count;
    bool *is_tested = SOL_NEW_ARRAY(scratch, bool, column_count);
    SOL_EACH (step, sieve->steps) {
        step->is_proven = is_proven(sieve, scratch, step, bounds);
        step->cost = step_cost(step, group, bindings);
        SOL_EACH (place, step->places)
            is_tested[*place] |= !step->is_proven;
    }
    order_steps(sieve);
    sieve->needed.count = 0;
    for (size_t i = 0; i < column_count; i++)
        if (i < sieve->request->output_count || is_tested[i])
            SOL_PUSH(sieve->arena, &sieve->needed, i);
    return sieve->needed;
}

void sol_sieve_begin_morsel(SolSieve *sieve, uint64_t morsel) { sieve->morsel = morsel; }

/* One batch on its way through the steps. */
typedef struct Pass {
    SolSieve *sieve;
    SolArena *scratch;
    SolColumnReader *readers;
    uint64_t row;
    SolSelection selection;
} Pass;

static SolVector column_vector(const Pass *pass, size_t place) {
    Column *column = &pass->sieve->columns[place];
    if (!column->is_read)
        column->vector = sol_column_reader_read(&pass->readers[place], pass->scratch, pass->row, pass->selection);
    column->is_read = true;
    return column->vector;
}

static size_t test_rows(const Pass *pass, Step *step, const SolBatch *input, uint32_t *positions) {
    SolSieve *sieve = pass->sieve;
    if (step->key_filter)
        return sol_key_filter_select(step->key_filter, pass->scratch, input->columns, input->rows, positions);
    if (step->cutoff)
        return sol_cutoff_select(step->cutoff, pass->scratch, input->columns, input->rows, positions);
    if (!step->evaluator)
        step->evaluator = sol_evaluator_create(sieve->context, sieve->arena, step->conditions, step->columns);
    sol_evaluator_seek(step->evaluator, sieve->morsel);
    return sol_evaluate_filter(step->evaluator, pass->scratch, input, positions);
}

/* The entries go in as codes, so that what the evaluator keeps for the dictionary serves its rows too. */
static bool some_entry_passes(const Pass *pass, Step *step, const SolDictionary *entries) {
    SolVector coded = {.type = entries->values.type, .form = SOL_CODED, .dictionary = entries};
    coded.codes = sol_positions_new(pass->scratch, SOL_BATCH_ROWS);
    uint32_t *positions = sol_positions_new(pass->scratch, SOL_BATCH_ROWS);
    size_t passed = 0;
    for (size_t first = 0; first < entries->count && !passed; first += SOL_BATCH_ROWS) {
        SolBatch input = {SOL_MIN(entries->count - first, SOL_BATCH_ROWS), 1, &coded};
        for (size_t i = 0; i < input.rows; i++)
            coded.codes[i] = (uint32_t)(first + i);
        SolArenaMark mark = sol_arena_mark(pass->scratch);
        passed = test_rows(pass, step, &input, positions);
        sol_arena_rewind(pass->scratch, mark);
    }
    return passed;
}

/* While a step finds nothing, the dictionary may show that it will find nothing in any page that uses it. */
static bool dictionary_rules_out(const Pass *pass, Step *step) {
    if (!step->dropped_last_batch || step->keeps_its_place || step->places.count != 1)
        return false;
    const SolDictionary *entries = sol_column_reader_entries(&pass->readers[step->places.items[0]]);
    if (entries && entries->id != step->tried_dictionary) {
        step->tried_dictionary = entries->id;
        step->drops_every_entry = !some_entry_passes(pass, step, entries);
    }
    return entries && step->drops_every_entry;
}

static size_t run_step(const Pass *pass, Step *step, uint32_t *positions) {
    if (dictionary_rules_out(pass, step))
        return 0;
    SolBatch input = sol_batch_new(pass->scratch, step->places.count, pass->selection.count);
    for (size_t i = 0; i < step->places.count; i++)
        input.columns[i] = column_vector(pass, step->places.items[i]);
    return test_rows(pass, step, &input, positions);
}

/* Keeps the rows at `positions`, in the selection and in the vectors that something after step `step` needs. */
static void narrow(Pass *pass, size_t step, uint32_t *positions, size_t count) {
    SolSieve *sieve = pass->sieve;
    SolBatch held = sol_batch_new(pass->scratch, sieve->needed.count, pass->selection.count);
    Column **holders = SOL_BUFFER(pass->scratch, Column *, sieve->needed.count);
    held.column_count = 0;
    SOL_EACH (place, sieve->needed) {
        Column *column = &sieve->columns[*place];
        if (column->is_read && column->needed_until > step) {
            holders[held.column_count] = column;
            held.columns[held.column_count++] = column->vector;
        }
    }
    if (held.column_count)
        held = sol_batch_compact(pass->scratch, &held, positions, count);
    for (size_t i = 0; i < held.column_count; i++)
        holders[i]->vector = held.columns[i];

    if (pass->selection.positions) {
        uint32_t *composed = sol_positions_new(pass->scratch, count);
        sol_gather(composed, pass->selection.positions, positions, count, sizeof *composed);
        positions = composed;
    }
    pass->selection = (SolSelection){pass->selection.rows, positions, count};
}

bool sol_sieve_read(SolSieve *sieve, SolArena *scratch, SolColumnReader *readers, uint64_t row, SolSelection selection,
                    SolBatch *batch) {
    if (sieve->steps.count && !sieve->batches_until_review--)
        review_steps(sieve);
    Pass pass = {sieve, scratch, readers, row, selection};
    SOL_EACH (place, sieve->needed)
        sieve->columns[*place].is_read = false;
    for (size_t i = 0; i < sieve->steps.count; i++) {
        Step *step = &sieve->steps.items[i];
        if (!is_active(step))
            continue;
        uint32_t *positions = sol_positions_new(scratch, pass.selection.count);
        size_t count = run_step(&pass, step, positions);
        step->rows_seen += (double)pass.selection.count;
        step->rows_passed += (double)count;
        step->dropped_last_batch = !count;
        if (!count)
            return false;
        if (count < pass.selection.count)
            narrow(&pass, i, positions, count);
    }
    *batch = sol_batch_new(scratch, sieve->request->output_count, pass.selection.count);
    for (size_t i = 0; i < batch->column_count; i++)
        batch->columns[i] = column_vector(&pass, i);
    return true;
}
