/* Conditions, NULL handling and conversions. Most stand for other kinds of expression. */
#include "kernels/expr/build.h"
#include "kernels/expr/mask.h"
#include "kernels/functions/cast.h"
#include "kernels/functions/families.h"

#include <math.h>

static const SolExpr *is_not_null(SolContext *context, const SolExpr *value) {
    return sol_expr_not(context, sol_expr_is_null(context, value));
}

static void bind_coalesce(SolBinding *binding) {
    binding->instead = sol_expr_coalesce(binding->context, binding->args);
}
static void bind_if(SolBinding *binding) { binding->instead = sol_expr_case(binding->context, binding->args); }
static void bind_is_null(SolBinding *binding) {
    binding->instead = sol_expr_is_null(binding->context, binding->args.items[0]);
}
static void bind_is_not_null(SolBinding *binding) {
    binding->instead = is_not_null(binding->context, binding->args.items[0]);
}
static void bind_not(SolBinding *binding) { binding->instead = sol_expr_not(binding->context, binding->args.items[0]); }

static void bind_nvl2(SolBinding *binding) {
    binding->args.items[0] = is_not_null(binding->context, binding->args.items[0]);
    bind_if(binding);
}

static void bind_nullif(SolBinding *binding) {
    SolContext *context = binding->context;
    const SolExpr *value = binding->args.items[0];
    const SolExpr *other =
        binding->args.count > 1 ? binding->args.items[1] : sol_expr_integer(context, sol_type(SOL_INT), 0);
    const SolExpr *is_equal = sol_expr_compare(context, SOL_EQ, value, other);
    binding->instead = sol_expr_case(context, SOL_EXPRS(context, is_equal, sol_expr_null(context, value->type), value));
}

static void bind_zero_if_null(SolBinding *binding) {
    SOL_PUSH(binding->context->arena, &binding->args, sol_expr_integer(binding->context, sol_type(SOL_INT), 0));
    bind_coalesce(binding);
}

static void bind_equal_null(SolBinding *binding) {
    binding->instead =
        sol_expr_compare(binding->context, SOL_NULL_SAFE_EQ, binding->args.items[0], binding->args.items[1]);
}

static void bind_between(SolBinding *binding) {
    SolContext *context = binding->context;
    const SolExpr **args = binding->args.items;
    binding->instead = sol_expr_and(context, SOL_EXPRS(context, sol_expr_compare(context, SOL_GE, args[0], args[1]),
                                                       sol_expr_compare(context, SOL_LE, args[0], args[2])));
}

static void bind_decode(SolBinding *binding) {
    SolContext *context = binding->context;
    SolExprList branches = {binding->args.items + 1, binding->args.count - 1, 0};
    for (size_t i = 0; i + 1 < branches.count; i += 2)
        branches.items[i] = sol_expr_compare(context, SOL_NULL_SAFE_EQ, binding->args.items[0], branches.items[i]);
    binding->instead = sol_expr_case(context, branches);
}

/* NaN is the greatest double and equals itself. */
static const SolExpr *is_nan(SolContext *context, const SolExpr *value) {
    const SolExpr *nan = sol_expr_computed(context, sol_type(SOL_DOUBLE), SOL_VALUE(f64, NAN));
    return sol_expr_compare(context, SOL_NULL_SAFE_EQ, value, nan);
}

static void bind_is_nan(SolBinding *binding) { binding->instead = is_nan(binding->context, binding->args.items[0]); }

static void bind_nanvl(SolBinding *binding) {
    SolContext *context = binding->context;
    const SolExpr **args = binding->args.items;
    bool are_floats =
        args[0]->type->id == SOL_FLOAT && (args[1]->type->id == SOL_FLOAT || args[1]->type->id == SOL_VOID);
    for (size_t i = 0; i < binding->args.count; i++)
        sol_bind_coerce(binding, i, sol_type(are_floats ? SOL_FLOAT : SOL_DOUBLE));
    binding->instead = sol_expr_case(context, SOL_EXPRS(context, is_nan(context, args[0]), args[1], args[0]));
}

static const SolComparison wins_if_greater = SOL_GT;
static const SolComparison wins_if_less = SOL_LT;

static SolValue extreme(SolCall *call, const SolValue *args) {
    SolValue best = args[0];
    for (size_t i = 1; i < call->arg_count; i++)
        if (!args[i].is_null &&
            (best.is_null || sol_comparison_holds(*(const SolComparison *)call->data,
                                                  sol_value_compare(call->expr->type, &args[i], &best))))
            best = args[i];
    return best;
}

static bool extreme_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    const SolMaskKernels *kernels = sol_mask_kernels();
    if (sol_type_is_nested(result->type))
        return false;
    uint8_t *wins = SOL_BUFFER(call->arena, uint8_t, rows);
    uint8_t *is_empty = sol_mask_filled(call->arena, true, rows);
    size_t empty_count = rows;
    memset(result->data, 0, rows * result->type->width);
    for (const SolVector *arg = args; arg < args + call->arg_count; arg++) {
        if (sol_vector_is_null_constant(arg))
            continue;
        const uint8_t *valid = sol_row_validity(arg);
        sol_compare_slots(sol_comparison_mirrored(*(const SolComparison *)call->data), result, arg, rows, wins);
        kernels->unite(wins, is_empty, rows);
        if (valid)
            kernels->keep(wins, valid, true, rows);
        kernels->blend(result->data, arg->data, arg->form == SOL_CONSTANT, result->type->width, wins, rows);
        empty_count = kernels->keep(is_empty, wins, false, rows);
    }
    kernels->truth(is_empty, is_empty, NULL, false, rows);
    result->valid = empty_count ? is_empty : NULL;
    return true;
}

static void bind_extreme(SolBinding *binding) {
    bool has_string = false;
    SOL_EACH (arg, binding->args)
        has_string |= (*arg)->type->id == SOL_STRING;
    binding->type = sol_bind_unify(binding, 0, 1);
    if (has_string && binding->type->id != SOL_STRING)
        sol_raise("DATATYPE_MISMATCH.DATA_DIFF_TYPES", "`%s` cannot mix strings with other types.",
                  binding->function->name);
    if (!sol_type_is_orderable(binding->type))
        sol_raise("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "`%s` cannot order values of type \"%s\".",
                  binding->function->name, sol_type_label(binding->context->arena, binding->type));
}

static SolValue raise_error(SolCall *call, const SolValue *args) {
    if (args->is_null)
        return sol_fail(call, "USER_RAISED_EXCEPTION", "null");
    return sol_fail(call, "USER_RAISED_EXCEPTION", "%.*s", (int)SOL_MIN(args->string.length, 900U),
                    sol_string_data(&args->string));
}

static void bind_void(SolBinding *binding) { binding->type = sol_type(SOL_VOID); }

static void bind_assert_true(SolBinding *binding) {
    SolContext *context = binding->context;
    const SolExpr *condition = binding->args.items[0];
    SolText text = {.arena = context->arena};
    sol_text_putc(&text, '\'');
    sol_expr_print(&text, condition);
    sol_text_puts(&text, "' is not true!");
    const SolExpr *message =
        binding->args.count > 1 ? binding->args.items[1] : sol_expr_string(context, sol_text_string(&text));
    const SolExpr *failure = sol_expr_call(context, "raise_error", SOL_EXPRS(context, message));
    binding->instead =
        sol_expr_case(context, SOL_EXPRS(context, condition, sol_expr_null(context, failure->type), failure));
}

static void bind_conversion(SolBinding *binding) {
    binding->instead =
        sol_expr_cast(binding->context, binding->args.items[0], binding->type ? binding->type : sol_type(SOL_DECIMAL));
}

static const SolFunction functions[] = {
    {"coalesce", "T... -> T", .bind = bind_coalesce},
    {"nvl", "T, T -> T", .bind = bind_coalesce, .aliases = "ifnull"},
    {"nvl2", "any, T, T -> T", .bind = bind_nvl2},
    {"if", "boolean, T, T -> T", .bind = bind_if, .aliases = "iff"},
    {"nullif", "any, any -> first", .bind = bind_nullif},
    {"nullifzero", "any -> first", .bind = bind_nullif},
    {"zeroifnull", "any -> any", .bind = bind_zero_if_null},
    {"isnull", "any -> boolean", .bind = bind_is_null},
    {"isnotnull", "any -> boolean", .bind = bind_is_not_null},
    {"not", "boolean -> boolean", .bind = bind_not},
    {"equal_null", "any, any -> boolean", .bind = bind_equal_null},
    {"between", "any, any, any -> boolean", .bind = bind_between},
    {"decode", "any, any, any... -> any", .bind = bind_decode},
    {"isnan", "double -> boolean", .bind = bind_is_nan},
    {"nanvl", "any, any -> any", .bind = bind_nanvl},
    {"greatest", "any, any... -> any", extreme, extreme_kernel, bind_extreme, SOL_SEES_NULLS, .data = &wins_if_greater},
    {"least", "any, any... -> any", extreme, extreme_kernel, bind_extreme, SOL_SEES_NULLS, .data = &wins_if_less},
    {"raise_error", "string -> any", raise_error, .bind = bind_void, .flags = SOL_RAISES | SOL_SEES_NULLS},
    {"assert_true", "boolean, string? -> any", .bind = bind_assert_true},
    {"boolean", "any -> boolean", .bind = bind_conversion},
    {"tinyint", "any -> tinyint", .bind = bind_conversion},
    {"smallint", "any -> smallint", .bind = bind_conversion},
    {"int", "any -> int", .bind = bind_conversion},
    {"bigint", "any -> bigint", .bind = bind_conversion},
    {"float", "any -> float", .bind = bind_conversion},
    {"double", "any -> double", .bind = bind_conversion},
    {"decimal", "any -> decimal", .bind = bind_conversion},
    {"string", "any -> string", .bind = bind_conversion},
    {"binary", "any -> binary", .bind = bind_conversion},
    {"date", "any -> date", .bind = bind_conversion},
    {"timestamp", "any -> timestamp", .bind = bind_conversion},
    {"time", "any -> time", .bind = bind_conversion},
};

const SolFamily sol_conditional_family = SOL_FAMILY("Conditions and conversions", functions);
