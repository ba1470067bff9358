/* Computes grouping sets without repeating each row for each set: one aggregate groups by all their values, and every
 * other set is aggregated from the smallest set that contains it. */
#include "planner/rules/partial_aggregates.h"
#include "planner/rules/rules.h"

/* Where no set has all the values, grouping by them all is extra work, and must shrink the input this much. */
#define MAX_GROUP_SHARE 0.25

enum { MAX_VALUES = 64, MAX_SETS = 256 };

/* Bit i stands for value i. */
typedef uint64_t ValueSet;

/* An aggregate by some of the values, in their order. */
typedef struct Level {
    ValueSet values;
    SolShared *shared;
} Level;

typedef struct Lattice {
    SolRewriter *rewriter;
    SolExprRows keys;   /* for each grouping set, the aggregate's keys over the EXPAND's input */
    SolExprList values; /* those that are not constants */
    SolAggregateCallList calls;
    SOL_LIST(Level) levels;
} Lattice;

/* Whether one key is a different number in each set, so that no group spans two of them. */
static bool sets_stay_apart(SolExprRows keys) {
    for (size_t position = 0; position < keys.items[0].count; position++) {
        bool differs = true;
        for (size_t i = 0; differs && i < keys.count; i++) {
            const SolExpr *key = keys.items[i].items[position];
            differs = key->kind == SOL_EXPR_CONSTANT && sol_type_is_integer(key->type);
            for (size_t earlier = 0; differs && earlier < i; earlier++)
                differs = !sol_expr_equal(key, keys.items[earlier].items[position]);
        }
        if (differs)
            return true;
    }
    return false;
}

static bool find_keys(Lattice *lattice, const SolPlan *plan) {
    SolArena *arena = lattice->rewriter->arena;
    const SolPlan *expand = sol_plan_input(plan);
    SOL_EACH (projection, expand->expand) {
        SolExprList keys = {0};
        SOL_EACH (key, plan->aggregate.keys) {
            const SolExpr *value = sol_expr_substitute(lattice->rewriter->context, *key, expand->output, *projection);
            SOL_PUSH(arena, &keys, value);
            if (value->kind != SOL_EXPR_CONSTANT && sol_exprs_find(&lattice->values, value) < 0)
                SOL_PUSH(arena, &lattice->values, value);
        }
        SOL_PUSH(arena, &lattice->keys, keys);
    }
    return lattice->values.count && lattice->values.count < MAX_VALUES && !sol_exprs_are_volatile(lattice->values) &&
           sets_stay_apart(lattice->keys);
}

/* Returns false if a call differs between grouping sets, or cannot be split. */
static bool find_calls(Lattice *lattice, const SolPlan *plan) {
    SolRewriter *rewriter = lattice->rewriter;
    SolColumnList columns = {0};
    SolExprList values = sol_expand_common_values(rewriter->arena, sol_plan_input(plan), &columns);
    SOL_EACH (call, plan->aggregate.calls) {
        if (sol_call_split_obstacle(rewriter, plan, call) ||
            (call->filter && !sol_expr_reads_only(call->filter, &columns)))
            return false;
        SolAggregateCall lower = *call;
        lower.filter = call->filter ? sol_expr_substitute(rewriter->context, call->filter, columns, values) : NULL;
        lower.args = (SolExprList){0};
        SOL_EACH (arg, call->args) {
            if (!sol_expr_reads_only(*arg, &columns))
                return false;
            SOL_PUSH(rewriter->arena, &lower.args, sol_expr_substitute(rewriter->context, *arg, columns, values));
        }
        SOL_PUSH(rewriter->arena, &lattice->calls, lower);
    }
    return true;
}

static ValueSet values_of(const Lattice *lattice, SolExprList keys) {
    ValueSet set = 0;
    SOL_EACH (key, keys) {
        if ((*key)->kind != SOL_EXPR_CONSTANT)
            set |= (ValueSet)1 << sol_exprs_find(&lattice->values, *key);
    }
    return set;
}

static size_t count_values(ValueSet set) { return (size_t)__builtin_popcountll(set); }

static bool has_set_of_all_values(const Lattice *lattice) {
    SOL_EACH (keys, lattice->keys) {
        if (count_values(values_of(lattice, *keys)) == lattice->values.count)
            return true;
    }
    return false;
}

static bool is_worthwhile(const Lattice *lattice, const SolPlan *rows) {
    if (has_set_of_all_values(lattice))
        return true;
    SolEstimator *estimator = lattice->rewriter->estimator;
    return sol_estimate_groups(estimator, rows, lattice->values) <=
           MAX_GROUP_SHARE * sol_estimate_rows(estimator, rows);
}

static Level add_level(Lattice *lattice, ValueSet values, SolPlan *aggregate) {
    Level level = {values, sol_share(lattice->rewriter->context, "grouping set", aggregate)};
    SOL_PUSH(lattice->rewriter->arena, &lattice->levels, level);
    return level;
}

/* The column for value `index` in a read of the level. */
static const SolExpr *value_in(SolContext *context, Level level, const SolPlan *read, size_t index) {
    return sol_expr_column(context, read->output.items[count_values(level.values & (((ValueSet)1 << index) - 1))]);
}

static const SolColumn *results_in(const Lattice *lattice, const SolPlan *read) {
    return read->output.items + read->output.count - lattice->calls.count;
}

/* Finds the level for these values, or makes it from the smallest one that has them all. */
static Level level_for(Lattice *lattice, ValueSet values) {
    SolContext *context = lattice->rewriter->context;
    Level parent = lattice->levels.items[0];
    SOL_EACH (level, lattice->levels) {
        if (!(values & ~level->values) && count_values(level->values) < count_values(parent.values))
            parent = *level;
    }
    if (parent.values == values)
        return parent;
    SolPlan *read = sol_plan_shared_read(context, parent.shared);
    SolExprList keys = {0};
    for (ValueSet rest = values; rest; rest &= rest - 1)
        SOL_PUSH(context->arena, &keys, value_in(context, parent, read, __builtin_ctzll(rest)));
    /* In Spark, even the empty grouping set has no row if the input has none. */
    if (!values)
        SOL_PUSH(context->arena, &keys, sol_expr_boolean(context, true));
    SolPlan *aggregate = sol_copy_aggregate(lattice->rewriter, read, keys, lattice->calls);
    return add_level(lattice, values,
                     sol_combine_partials(lattice->rewriter, aggregate, results_in(lattice, read), false));
}

/* The rows of one grouping set, with columns like `output`. */
static SolPlan *read_set(Lattice *lattice, SolExprList keys, SolColumnList output) {
    SolContext *context = lattice->rewriter->context;
    Level level = level_for(lattice, values_of(lattice, keys));
    SolPlan *read = sol_plan_shared_read(context, level.shared);
    SolExprList exprs = {0};
    SOL_EACH (key, keys) {
        bool is_constant = (*key)->kind == SOL_EXPR_CONSTANT;
        SOL_PUSH(context->arena, &exprs,
                 is_constant ? *key : value_in(context, level, read, sol_exprs_find(&lattice->values, *key)));
    }
    for (size_t i = 0; i < lattice->calls.count; i++)
        SOL_PUSH(context->arena, &exprs, sol_expr_column(context, results_in(lattice, read)[i]));
    SolColumnList columns = {0};
    SOL_EACH (column, output)
        SOL_PUSH(context->arena, &columns, sol_column_new(context, column->name, column->type));
    return sol_plan_project(context, read, exprs, columns);
}

static SolPlan *build(Lattice *lattice, SolPlan *rows, SolColumnList output) {
    SolRewriter *rewriter = lattice->rewriter;
    SolExprList values = sol_expr_list(rewriter->context, lattice->values.items, lattice->values.count);
    SolPlan *finest = has_set_of_all_values(lattice) ? sol_copy_aggregate(rewriter, rows, values, lattice->calls)
                                                     : sol_partial_aggregate(rewriter, rows, values, lattice->calls);
    add_level(lattice, ((ValueSet)1 << values.count) - 1, finest);
    SolPlan *sets = sol_plan_new(rewriter->context, SOL_PLAN_UNION, NULL, NULL);
    sets->output = output;
    for (size_t size = values.count + 1; size-- > 0;) {
        SOL_EACH (keys, lattice->keys) {
            if (count_values(values_of(lattice, *keys)) == size)
                SOL_PUSH(rewriter->arena, &sets->inputs, read_set(lattice, *keys, output));
        }
    }
    return sets;
}

static SolPlan *aggregate_early(SolRewriter *rewriter, SolPlan *plan) {
    const SolPlan *expand = plan->kind == SOL_PLAN_AGGREGATE ? sol_plan_input(plan) : NULL;
    if (!expand || expand->kind != SOL_PLAN_EXPAND || expand->expand.count < 2 || expand->expand.count > MAX_SETS)
        return plan;
    Lattice lattice = {.rewriter = rewriter};
    if (!find_keys(&lattice, plan) || !find_calls(&lattice, plan) || !is_worthwhile(&lattice, sol_plan_input(expand)))
        return plan;
    SolPlan *with_sums = sol_rewrite_without_averages(rewriter, plan, aggregate_early);
    if (with_sums)
        return with_sums;
    sol_rule_fired(rewriter, "the grouping sets come from the groups by [%s]",
                   sol_show_exprs(rewriter, lattice.values));
    return build(&lattice, sol_plan_input(expand), plan->output);
}

void sol_aggregate_below_expand(SolRewriter *rewriter) { sol_rewrite_outside_recursions(rewriter, aggregate_early); }
