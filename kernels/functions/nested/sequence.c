/* sequence(start, stop, step). Integers are counted out directly. Dates and timestamps take their elements from a
 * lambda, `i -> start + step * i`, so that they follow the calendar exactly as `+` does. */
#include "kernels/functions/nested/nested.h"

enum { NTH_ELEMENT = 2 };

static _Noreturn void raise_bad_step(void) {
    sol_raise("INVALID_PARAMETER_VALUE.SEQUENCE", "The step of `sequence` does not lead from its start to its stop.");
}

SolValue sol_integer_sequence(SolCall *call, const SolValue *args) {
    const SolType *type = sol_element_type(call->expr->type);
    SolInt128 start = sol_value_to_integer(type, &args[0]);
    SolInt128 distance = sol_value_to_integer(type, &args[1]) - start;
    SolInt128 step = call->arg_count > 2 ? sol_value_to_integer(type, &args[2]) : distance < 0 ? -1 : 1;
    if (distance && (!step || (distance < 0) != (step < 0)))
        raise_bad_step();
    SolInt128 steps = !distance ? 0 : step == 1 ? distance : distance / step;
    SolEntries result = sol_entries_new(call->arena, call->expr->type, (size_t)SOL_MIN(steps, INT64_MAX) + 1);
    result.count = (size_t)steps + 1;
    result.fields->valid = NULL;
    for (size_t i = 0; i < result.count; i++) {
        sol_entry_step(call->context, i);
        sol_slot_store(result.fields->data, i, type->width,
                       &SOL_VALUE(i64, (int64_t)((uint64_t)start + i * (uint64_t)step)));
    }
    return sol_entries_value(&result);
}

static SolValue nth_element(SolCall *call, const SolValue *args, size_t index) {
    return sol_lambda_apply(call, args, NTH_ELEMENT, &SOL_VALUE(i32, (int32_t)index));
}

static SolValue temporal_sequence(SolCall *call, const SolValue *args) {
    const SolType *type = sol_element_type(call->expr->type);
    SolValue second = nth_element(call, args, 1);
    if (second.is_null)
        return second;
    int direction = sol_value_compare(type, &args[1], &args[0]);
    if (direction && direction != sol_value_compare(type, &second, &args[0]))
        raise_bad_step();
    SOL_LIST(SolValue) elements = {0};
    for (SolValue next = args[0];
         !elements.count || (direction && sol_value_compare(type, &next, &args[1]) != direction);) {
        SOL_PUSH(call->arena, &elements, next);
        sol_entry_step(call->context, elements.count);
        next = nth_element(call, args, elements.count);
    }
    SolEntries result = sol_entries_new(call->arena, call->expr->type, elements.count);
    SOL_EACH (element, elements)
        sol_entries_push(&result, element);
    return sol_entries_value(&result);
}

/* One day towards the stop. */
static const SolExpr *default_step(SolContext *context, const SolExpr *start, const SolExpr *stop) {
    const SolType *days = sol_type_interval(SOL_DAY, SOL_DAY);
    const int64_t day = 86400000000;
    return sol_expr_case(context,
                         SOL_EXPRS(context, sol_expr_compare(context, SOL_LE, start, stop),
                                   sol_expr_integer(context, days, day), sol_expr_integer(context, days, -day)));
}

static void bind_temporal(SolBinding *binding, const SolType *type) {
    static const SolFunction temporal = {"sequence", "", .body = temporal_sequence};
    SolContext *context = binding->context;
    const SolExpr *start = sol_expr_coerce(context, binding->args.items[0], type);
    const SolExpr *stop = sol_expr_coerce(context, binding->args.items[1], type);
    const SolExpr *step = binding->args.count > 2 ? binding->args.items[2] : default_step(context, start, stop);
    SolColumnList parameters = {0};
    SOL_PUSH(context->arena, &parameters, sol_column_new(context, "i", sol_type(SOL_INT)));
    const SolExpr *distance =
        sol_expr_call(context, "*", SOL_EXPRS(context, step, sol_expr_column(context, parameters.items[0])));
    const SolExpr *element =
        sol_expr_cast(context, sol_expr_call(context, "+", SOL_EXPRS(context, start, distance)), type);
    binding->args = SOL_EXPRS(context, start, stop, sol_expr_lambda(context, parameters, element));
    binding->function = &temporal;
}

void sol_bind_sequence(SolBinding *binding) {
    const SolType *type = sol_common_type(binding->context, sol_bind_type(binding, 0), sol_bind_type(binding, 1));
    const SolType *step = binding->args.count > 2 ? sol_bind_type(binding, 2) : NULL;
    if (type && sol_type_is_datetime(type) && (!step || sol_type_is_interval(step)))
        bind_temporal(binding, type);
    else if (!type || !sol_type_is_integer(type) || !sol_type_is_integer(type = sol_bind_unify(binding, 0, 1)))
        sol_raise("DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES",
                  "`sequence` takes integers, or dates or timestamps with an interval as the step.");
    binding->type = sol_type_array(binding->context->arena, type);
}
