/* A part of `simplify_joins`. A join on `a = b OR c = d` has no key, and would try every pair of rows. It becomes one
 * hash join for each alternative. */
#include "planner/rules/rules.h"

/* With fewer rows than this on one side, trying all pairs costs less than several joins. */
#define MIN_SIDE_ROWS 64.0

enum { MAX_ALTERNATIVES = 8 };

typedef struct Split {
    SolContext *context;
    const SolPlan *join;
    SolExprList alternatives;
    SolExprList other_conditions;
    SolShared *shared[2]; /* NULL for a side that is scanned again */
    /* The columns of both sides, and what stands for them in the part that is being made. */
    SolColumnList columns;
    SolExprList values;
} Split;

/* Whether the pairs that meet it are found without trying others: it has a key, or only filters a side.
 * Sets `has_key` if it has one. */
static bool is_cheap(SolArena *arena, const SolPlan *join, const SolExpr *alternative, bool *has_key) {
    SolExprList conjuncts = {0};
    sol_expr_collect_conjuncts(arena, alternative, &conjuncts);
    bool only_filters = true;
    SOL_EACH (conjunct, conjuncts) {
        if (sol_is_join_key(join, *conjunct)) {
            *has_key = true;
            return true;
        }
        only_filters &=
            sol_expr_reads_only(*conjunct, &sol_join_right(join)->output) ||
            (join->join.kind == SOL_JOIN_INNER && sol_expr_reads_only(*conjunct, &sol_join_left(join)->output));
    }
    return only_filters;
}

/* The terms of an OR, or the equalities of an IN, if each is cheap and one has a key. */
static SolExprList alternatives_of(SolContext *context, const SolPlan *join, const SolExpr *condition) {
    bool is_in = condition->kind == SOL_EXPR_IN;
    SolExprList args = condition->args;
    SolExprList terms = {0};
    if ((!is_in && condition->kind != SOL_EXPR_OR) || condition->can_raise || args.count - is_in > MAX_ALTERNATIVES)
        return terms;
    bool has_key = false;
    for (size_t i = is_in; i < args.count; i++) {
        const SolExpr *term = is_in ? sol_expr_compare(context, SOL_EQ, args.items[0], args.items[i]) : args.items[i];
        if (!is_cheap(context->arena, join, term, &has_key))
            return (SolExprList){0};
        SOL_PUSH(context->arena, &terms, term);
    }
    return has_key ? terms : (SolExprList){0};
}

static const SolExpr **values_of_side(const Split *split, size_t side) {
    return split->values.items + (side ? sol_join_left(split->join)->output.count : 0);
}

/* One more reader of a side, whose columns stand for the side's from here on. */
static SolPlan *read_side(Split *split, size_t side) {
    SolContext *context = split->context;
    SolPlan *read = split->shared[side] ? sol_plan_shared_read(context, split->shared[side])
                                        : sol_plan_clone(context, split->join->inputs.items[side]);
    for (size_t i = 0; i < read->output.count; i++)
        values_of_side(split, side)[i] = sol_expr_column(context, read->output.items[i]);
    return read;
}

static SolExprList in_this_part(const Split *split, SolExprList exprs) {
    SolExprList substituted = {0};
    SOL_EACH (expr, exprs)
        SOL_PUSH(split->context->arena, &substituted,
                 sol_expr_substitute(split->context, *expr, split->columns, split->values));
    return substituted;
}

/* The conditions for the pairs that meet one alternative, and none of the first `excluded` ones. */
static SolExprList conditions_for(const Split *split, size_t alternative, size_t excluded) {
    SolContext *context = split->context;
    SolExprList conditions = SOL_EXPRS(context, split->alternatives.items[alternative]);
    for (size_t i = 0; i < excluded; i++) {
        const SolExpr *is_met =
            sol_expr_compare(context, SOL_NULL_SAFE_EQ, split->alternatives.items[i], sol_expr_boolean(context, true));
        SOL_PUSH(context->arena, &conditions, sol_expr_not(context, is_met));
    }
    return in_this_part(split, sol_exprs_concat(context->arena, conditions, split->other_conditions));
}

/* The join's output from the rows of `part`, under new ids. */
static SolPlan *as_output(const Split *split, SolPlan *part) {
    SolContext *context = split->context;
    SolColumnList output = {0};
    SOL_EACH (column, split->join->output)
        SOL_PUSH(context->arena, &output, sol_column_new(context, column->name, column->type));
    return sol_plan_project(context, part, in_this_part(split, sol_columns_as_exprs(context, split->join->output)),
                            output);
}

static SolPlan *pairs_of(Split *split, size_t alternative) {
    SolPlan *left = read_side(split, 0);
    SolPlan *right = read_side(split, 1);
    SolExprList conditions = conditions_for(split, alternative, alternative);
    return as_output(split, sol_plan_join(split->context, SOL_JOIN_INNER, left, right, conditions));
}

/* Joins `rows`, which are of `side`, once for each alternative. Adds any marks to `marks`. */
static SolPlan *test_each(Split *split, SolPlan *rows, size_t side, SolJoinKind kind, SolExprList *marks) {
    SolContext *context = split->context;
    for (size_t i = 0; i < split->alternatives.count; i++) {
        SolPlan *other = read_side(split, !side);
        rows = sol_plan_join(context, kind, rows, other, conditions_for(split, i, 0));
        if (kind == SOL_JOIN_MARK)
            SOL_PUSH(context->arena, marks, sol_expr_column(context, rows->join.mark));
    }
    return rows;
}

static SolPlan *unmatched_rows(Split *split, size_t side) {
    SolPlan *rows = test_each(split, read_side(split, side), side, SOL_JOIN_ANTI, NULL);
    SolColumnList padded = split->join->inputs.items[!side]->output;
    for (size_t i = 0; i < padded.count; i++)
        values_of_side(split, !side)[i] = sol_expr_null(split->context, padded.items[i].type);
    return as_output(split, rows);
}

static SolPlan *unite_parts(Split *split) {
    SolArena *arena = split->context->arena;
    SolPlan *all = sol_plan_new(split->context, SOL_PLAN_UNION, NULL, NULL);
    all->output = split->join->output;
    for (size_t i = 0; i < split->alternatives.count; i++)
        SOL_PUSH(arena, &all->inputs, pairs_of(split, i));
    for (size_t side = 0; side < 2; side++) {
        if (sol_join_pads(split->join->join.kind, !side))
            SOL_PUSH(arena, &all->inputs, unmatched_rows(split, side));
    }
    return all;
}

/* For a semi, anti or mark join, whose left side is still read once. */
static SolPlan *test_left_rows(Split *split) {
    SolContext *context = split->context;
    const SolPlan *join = split->join;
    SolJoinKind kind = join->join.kind;
    SolExprList marks = {0};
    SolPlan *rows = test_each(split, sol_join_left(join), 0, kind == SOL_JOIN_ANTI ? kind : SOL_JOIN_MARK, &marks);
    const SolExpr *has_match = sol_expr_or(context, marks);
    if (kind == SOL_JOIN_SEMI)
        rows = sol_plan_filter(context, rows, SOL_EXPRS(context, has_match));
    SolExprList results = {0};
    SOL_EACH (column, join->output)
        SOL_PUSH(context->arena, &results,
                 column->id == join->join.mark.id ? has_match : sol_expr_column(context, *column));
    return sol_plan_project(context, rows, results, join->output);
}

static bool tests_existence(SolJoinKind kind) {
    return kind == SOL_JOIN_SEMI || kind == SOL_JOIN_ANTI || kind == SOL_JOIN_MARK;
}

static SolPlan *split_join(SolRewriter *rewriter, SolPlan *join) {
    if (join->kind != SOL_PLAN_JOIN || join->join.keys.count || sol_exprs_are_volatile(join->join.conditions))
        return join;
    SolJoinKind kind = join->join.kind;
    SolContext *context = rewriter->context;
    Split split = {.context = context, .join = join};
    SOL_EACH (condition, join->join.conditions) {
        if (split.alternatives.count || !(split.alternatives = alternatives_of(context, join, *condition)).count)
            SOL_PUSH(context->arena, &split.other_conditions, *condition);
    }
    bool gives_pairs = kind == SOL_JOIN_INNER || kind == SOL_JOIN_LEFT || kind == SOL_JOIN_FULL;
    if (!split.alternatives.count || !(gives_pairs || tests_existence(kind)) ||
        sol_estimate_rows(rewriter->estimator, sol_join_left(join)) < MIN_SIDE_ROWS ||
        sol_estimate_rows(rewriter->estimator, sol_join_right(join)) < MIN_SIDE_ROWS)
        return join;
    for (size_t side = 0; side < 2; side++) {
        SolPlan *input = join->inputs.items[side];
        if ((side || gives_pairs) && (input->kind != SOL_PLAN_SCAN || sol_plan_is_volatile(input)))
            split.shared[side] = sol_share(context, "join side", input);
        SOL_EACH (column, input->output)
            SOL_PUSH(context->arena, &split.columns, *column);
    }
    split.values = sol_columns_as_exprs(context, split.columns);
    sol_rule_fired(rewriter, "a join for each of [%s]", sol_show_exprs(rewriter, split.alternatives));
    return gives_pairs ? unite_parts(&split) : test_left_rows(&split);
}

void sol_split_or_joins(SolRewriter *rewriter) { sol_rewrite_outside_recursions(rewriter, split_join); }
