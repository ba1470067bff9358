/* Arrays as sets. Results keep the order of first appearance. */
#include "kernels/functions/nested/nested.h"

static void bind_sets(SolBinding *binding) {
    for (size_t i = 0; i < binding->args.count; i++)
        sol_bind_array(binding, i);
    const SolType *first = sol_element_type(sol_bind_type(binding, 0));
    const SolType *last = sol_element_type(sol_bind_type(binding, binding->args.count - 1));
    const SolType *element = sol_member_type(binding->context, first, last);
    if (!element)
        sol_raise("DATATYPE_MISMATCH.BINARY_ARRAY_DIFF_TYPES", "`%s` cannot compare elements of types %s and %s.",
                  binding->function->name, sol_type_label(binding->context->arena, first),
                  sol_type_label(binding->context->arena, last));
    const SolType *type = sol_type_array(binding->context->arena, element);
    SOL_EACH (arg, binding->args)
        *arg = sol_expr_coerce(binding->context, *arg, type);
    sol_bind_orderable(binding, type);
    binding->type = binding->type ? binding->type : type;
}

static SolDistinct set_of(SolCall *call, const SolValue *arrays, size_t count) {
    size_t capacity = 0;
    for (size_t i = 0; i < count; i++)
        capacity += arrays[i].nested.length;
    SolDistinct set = sol_distinct_new(call->arena, sol_arg_type(call, 0), capacity);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < arrays[i].nested.length; j++) {
            sol_entry_step(call->context, j);
            SolValue element = sol_entry(&arrays[i].nested, 0, j);
            sol_distinct_add(&set, &element);
        }
    return set;
}

static SolValue array_union(SolCall *call, const SolValue *args) {
    SolDistinct set = set_of(call, args, call->arg_count);
    return sol_entries_value(&set.values);
}

/* The distinct elements of the first array that are, or are not, in the second. */
static SolValue select_by_membership(SolCall *call, const SolValue *args, bool wanted) {
    SolDistinct second = set_of(call, &args[1], 1);
    SolDistinct result = sol_distinct_new(call->arena, sol_arg_type(call, 0), args[0].nested.length);
    for (size_t i = 0; i < args[0].nested.length; i++) {
        sol_entry_step(call->context, i);
        SolValue element = sol_entry(&args[0].nested, 0, i);
        if ((sol_distinct_find(&second, &element) >= 0) == wanted)
            sol_distinct_add(&result, &element);
    }
    return sol_entries_value(&result.values);
}

static SolValue array_intersect(SolCall *call, const SolValue *args) { return select_by_membership(call, args, true); }
static SolValue array_except(SolCall *call, const SolValue *args) { return select_by_membership(call, args, false); }

static SolValue arrays_overlap(SolCall *call, const SolValue *args) {
    SolDistinct second = set_of(call, &args[1], 1);
    bool has_null = sol_distinct_find(&second, &SOL_NULL_VALUE) >= 0;
    for (size_t i = 0; i < args[0].nested.length; i++) {
        sol_entry_step(call->context, i);
        SolValue element = sol_entry(&args[0].nested, 0, i);
        if (!element.is_null && sol_distinct_find(&second, &element) >= 0)
            return SOL_VALUE(boolean, true);
        has_null |= element.is_null;
    }
    return has_null && args[0].nested.length && args[1].nested.length ? SOL_NULL_VALUE : SOL_VALUE(boolean, false);
}

static const SolFunction functions[] = {
    {"array_distinct", "array -> array", .body = array_union, .bind = bind_sets},
    {"array_union", "array, array -> array", .body = array_union, .bind = bind_sets},
    {"array_intersect", "array, array -> array", .body = array_intersect, .bind = bind_sets},
    {"array_except", "array, array -> array", .body = array_except, .bind = bind_sets},
    {"arrays_overlap", "array, array -> boolean", .body = arrays_overlap, .bind = bind_sets},
};

const SolFamily sol_array_set_family = SOL_FAMILY("Arrays as sets", functions);
