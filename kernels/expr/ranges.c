/* Bounds of expressions. A condition is a boolean like any other: it can be true only if its maximum is. */
#include "kernels/expr/ranges.h"

#include "kernels/expr/build.h"
#include "kernels/expr/mask.h"
#include "kernels/expr/value_set.h"
#include "kernels/functions/cast.h"
#include "kernels/functions/zone.h"

typedef struct Reasoner {
    const SolContext *context;
    SolArena *scratch;
    const SolKnownBounds *known;
} Reasoner;

/* The values that a condition may take. */
typedef struct Outcomes {
    bool may_be_true;
    bool may_be_false;
    bool may_be_null;
} Outcomes;

enum { MOST_CALL_ARGS = 4 };

static SolBounds bounds_of(const Reasoner *reasoner, const SolExpr *expr);

static SolBounds exactly(SolValue value) {
    return value.is_null ? (SolBounds){.only_nulls = true} : (SolBounds){true, true, true, false, value, value};
}

static SolBounds from_outcomes(Outcomes outcomes) {
    if (!outcomes.may_be_true && !outcomes.may_be_false)
        return (SolBounds){.only_nulls = true};
    return (SolBounds){true,
                       true,
                       !outcomes.may_be_null,
                       false,
                       SOL_VALUE(boolean, !outcomes.may_be_false),
                       SOL_VALUE(boolean, outcomes.may_be_true)};
}

static Outcomes outcomes_of(const Reasoner *reasoner, const SolExpr *condition) {
    SolBounds bounds = bounds_of(reasoner, condition);
    return (Outcomes){!bounds.only_nulls && (!bounds.has_max || bounds.max.boolean),
                      !bounds.only_nulls && (!bounds.has_min || !bounds.min.boolean), !bounds.no_nulls};
}

/* The order of the least value of `a` and the greatest of `b`. */
static int lowest_order(const SolType *type, const SolBounds *a, const SolBounds *b) {
    return a->has_min && b->has_max ? sol_value_compare(type, &a->min, &b->max) : -1;
}

static Outcomes compare_outcomes(const SolType *type, SolComparison comparison, SolBounds a, SolBounds b) {
    Outcomes outcomes = {.may_be_null = !a.no_nulls || !b.no_nulls};
    if (!a.only_nulls && !b.only_nulls) {
        int lowest = lowest_order(type, &a, &b);
        int highest = -lowest_order(type, &b, &a);
        for (int order = SOL_MIN(lowest, highest); order <= SOL_MAX(lowest, highest); order++)
            *(sol_comparison_holds(comparison, order) ? &outcomes.may_be_true : &outcomes.may_be_false) = true;
    }
    if (comparison != SOL_NULL_SAFE_EQ)
        return outcomes;
    return (Outcomes){outcomes.may_be_true || (!a.no_nulls && !b.no_nulls),
                      outcomes.may_be_false || (outcomes.may_be_null && !(a.only_nulls && b.only_nulls)), false};
}

static Outcomes negated(Outcomes outcomes) {
    return (Outcomes){outcomes.may_be_false, outcomes.may_be_true, outcomes.may_be_null};
}

static Outcomes junction_outcomes(const Reasoner *reasoner, const SolExpr *expr) {
    bool is_or = expr->kind == SOL_EXPR_OR;
    Outcomes all = {.may_be_true = true};
    bool is_never_false = true;
    SOL_EACH (arg, expr->args) {
        Outcomes term = outcomes_of(reasoner, *arg);
        term = is_or ? negated(term) : term;
        all.may_be_true &= term.may_be_true;
        all.may_be_false |= term.may_be_false;
        all.may_be_null |= term.may_be_null;
        is_never_false &= term.may_be_true || term.may_be_null;
    }
    all.may_be_null &= is_never_false;
    return is_or ? negated(all) : all;
}

static Outcomes set_outcomes(const SolValueSet *set, SolBounds value) {
    if (value.only_nulls)
        return (Outcomes){.may_be_null = true};
    size_t rank = value.has_min ? sol_value_set_rank(set, &value.min) : 0;
    bool may_match =
        rank < set->count && (!value.has_max || sol_value_compare(set->type, &set->values[rank], &value.max) <= 0);
    bool may_miss =
        !may_match || !value.has_min || !value.has_max || sol_value_compare(set->type, &value.min, &value.max);
    return (Outcomes){may_match, may_miss && !set->has_null, !value.no_nulls || (may_miss && set->has_null)};
}

static SolBounds case_bounds(const Reasoner *reasoner, const SolExpr *expr) {
    SolBounds merged = {0};
    bool is_first = true;
    for (size_t i = 0; i < expr->args.count; i += 2) {
        bool is_else = i + 1 == expr->args.count;
        Outcomes condition = is_else ? (Outcomes){.may_be_true = true} : outcomes_of(reasoner, expr->args.items[i]);
        if (!condition.may_be_true)
            continue;
        SolBounds branch = bounds_of(reasoner, expr->args.items[i + !is_else]);
        if (is_first)
            merged = branch;
        else
            sol_bounds_merge(expr->type, &merged, &branch);
        is_first = false;
        if (!condition.may_be_false && !condition.may_be_null)
            break;
    }
    return merged;
}

static SolBounds coalesce_bounds(const Reasoner *reasoner, const SolExpr *expr) {
    SolBounds merged = bounds_of(reasoner, expr->args.items[0]);
    for (size_t i = 1; i < expr->args.count && !merged.no_nulls; i++) {
        SolBounds next = bounds_of(reasoner, expr->args.items[i]);
        sol_bounds_merge(expr->type, &merged, &next);
        merged.no_nulls = next.no_nulls;
    }
    return merged;
}

static int compare_to_prefix(const SolString *string, const SolString *prefix) {
    SolString start = sol_string(sol_string_data(string), SOL_MIN(string->length, prefix->length));
    return sol_string_compare(&start, prefix);
}

static Outcomes prefix_outcomes(SolBounds value, const SolString *prefix) {
    int lowest = value.has_min ? compare_to_prefix(&value.min.string, prefix) : -1;
    int highest = value.has_max ? compare_to_prefix(&value.max.string, prefix) : 1;
    return (Outcomes){lowest <= 0 && highest >= 0, lowest || highest, !value.no_nulls};
}

typedef struct Probe {
    SolCall call;
    const SolFunction *function;
    SolValue args[MOST_CALL_ARGS];
    SolValue result;
} Probe;

static void run_probe(void *argument) {
    Probe *probe = argument;
    probe->result = sol_call_row(&probe->call, probe->function, probe->args);
}

/* The function's value with `first` as its first argument; false if it raises. */
static bool probe_at(Probe *probe, SolValue first) {
    probe->args[0] = first;
    return sol_succeeds(run_probe, probe);
}

static bool is_single(const SolType *type, const SolBounds *bounds) {
    /* Equal floats may differ in the sign of zero. */
    return bounds->has_min && bounds->has_max && !sol_type_is_floating(type) && !sol_type_is_nested(type) &&
           sol_value_compare(type, &bounds->min, &bounds->max) == 0;
}

static bool is_increasing(const Reasoner *reasoner, const SolExpr *expr, const SolFunction *function) {
    const SolType *from = expr->args.items[0]->type;
    /* A wall clock can go back. */
    bool reads_clock = sol_type_is_instant(expr->type) ? !sol_type_is_instant(from) || expr->kind == SOL_EXPR_CALL
                                                       : sol_type_is_instant(from);
    if (reads_clock && from->id != SOL_DATE && !sol_zone_is_fixed(sol_zone_session(reasoner->context)))
        return false;
    if (expr->kind == SOL_EXPR_CALL)
        return function->flags & SOL_INCREASING && !sol_type_is_floating(from);
    return (sol_type_is_numeric(from) && sol_type_is_numeric(expr->type)) ||
           (sol_type_is_datetime(from) && sol_type_is_datetime(expr->type));
}

/* Runs the function at both ends of its first argument, if that says anything about what lies between. */
static SolBounds call_bounds(const Reasoner *reasoner, const SolExpr *expr) {
    if (expr->is_volatile || !expr->args.count || expr->args.count > MOST_CALL_ARGS || sol_type_is_nested(expr->type))
        return (SolBounds){0};
    const SolType *from = expr->args.items[0]->type;
    Probe probe = {sol_call_new(reasoner->context, reasoner->scratch, expr),
                   .function = expr->kind == SOL_EXPR_CAST ? sol_cast_function(from, expr->type) : expr->call.function};
    for (size_t i = 1; i < expr->args.count; i++) {
        if (expr->args.items[i]->kind != SOL_EXPR_CONSTANT)
            return (SolBounds){0};
        probe.args[i] = expr->args.items[i]->constant;
    }
    SolBounds first = bounds_of(reasoner, expr->args.items[0]);
    if (probe.function->flags & SOL_SEES_NULLS && !first.no_nulls)
        return (SolBounds){0};
    if (first.only_nulls)
        return (SolBounds){.only_nulls = true};
    if (!strcmp(sol_expr_function_name(expr), "startswith") && !probe.args[1].is_null)
        return from_outcomes(prefix_outcomes(first, &probe.args[1].string));
    if (!first.has_min || !first.has_max || !(is_single(from, &first) || is_increasing(reasoner, expr, probe.function)))
        return (SolBounds){0};
    if (!probe_at(&probe, first.min))
        return (SolBounds){0};
    SolValue least = probe.result;
    if (!probe_at(&probe, first.max) || least.is_null || probe.result.is_null)
        return (SolBounds){0};
    return (SolBounds){true, true, first.no_nulls, false, least, probe.result};
}

static SolBounds bounds_of(const Reasoner *reasoner, const SolExpr *expr) {
    sol_check_stack();
    const SolExpr *const *args = expr->args.items;
    switch (expr->kind) {
    case SOL_EXPR_CONSTANT: return exactly(expr->constant);
    case SOL_EXPR_COLUMN: {
        long position = sol_column_find(&reasoner->known->columns, expr->column.id);
        return position < 0 ? (SolBounds){0} : reasoner->known->bounds[position];
    }
    case SOL_EXPR_CALL:
    case SOL_EXPR_CAST: return call_bounds(reasoner, expr);
    case SOL_EXPR_COMPARE:
        return from_outcomes(compare_outcomes(args[0]->type, expr->comparison, bounds_of(reasoner, args[0]),
                                              bounds_of(reasoner, args[1])));
    case SOL_EXPR_AND:
    case SOL_EXPR_OR: return from_outcomes(junction_outcomes(reasoner, expr));
    case SOL_EXPR_NOT: return from_outcomes(negated(outcomes_of(reasoner, args[0])));
    case SOL_EXPR_IS_NULL: {
        SolBounds value = bounds_of(reasoner, args[0]);
        return from_outcomes((Outcomes){!value.no_nulls, value.no_nulls || !value.only_nulls, false});
    }
    case SOL_EXPR_IN:
        return expr->set ? from_outcomes(set_outcomes(expr->set, bounds_of(reasoner, args[0]))) : (SolBounds){0};
    case SOL_EXPR_CASE: return case_bounds(reasoner, expr);
    case SOL_EXPR_COALESCE: return coalesce_bounds(reasoner, expr);
    default: return (SolBounds){0};
    }
}

SolBounds sol_expr_bounds(const SolContext *context, SolArena *scratch, const SolExpr *expr,
                          const SolKnownBounds *known) {
    return bounds_of(&(Reasoner){context, scratch, known}, expr);
}

SolVerdict sol_expr_verdict(const SolContext *context, SolArena *scratch, const SolExpr *condition,
                            const SolKnownBounds *known) {
    Outcomes outcomes = outcomes_of(&(Reasoner){context, scratch, known}, condition);
    if (!outcomes.may_be_true)
        return SOL_NO_ROWS;
    return outcomes.may_be_false || outcomes.may_be_null ? SOL_SOME_ROWS : SOL_ALL_ROWS;
}
