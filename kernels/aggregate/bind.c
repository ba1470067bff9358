/* Finds an aggregate function by name and applies its type rule. */
#include "kernels/aggregate/bind.h"

static const SolAggregateEntry *const families[] = {sol_sum_entries, sol_count_entries, sol_extreme_entries,
                                                    sol_pick_entries};

static const SolAggregateEntry *find_entry(const char *name) {
    for (size_t family = 0; family < SOL_COUNT_OF(families); family++)
        for (const SolAggregateEntry *entry = families[family]; entry->name; entry++)
            if (!strcmp(entry->name, name))
                return entry;
    return NULL;
}

bool sol_aggregate_exists(const char *name) { return find_entry(name) != NULL; }

const char *sol_aggregate_name_at(size_t index) {
    for (size_t family = 0; family < SOL_COUNT_OF(families); family++)
        for (const SolAggregateEntry *entry = families[family]; entry->name; entry++)
            if (!index--)
                return entry->name;
    return NULL;
}

void sol_binding_reject(const SolAggregateBinding *binding, size_t argument, const char *wanted) {
    sol_raise("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", "Argument %zu of `%s` must be %s, but has the type %s.",
              argument + 1, binding->entry->name, wanted,
              sol_type_name(binding->context->arena, sol_argument_type(&binding->call, argument)));
}

void sol_binding_cast(SolAggregateBinding *binding, size_t argument, const SolType *type) {
    const SolExpr **slot = &binding->call.args.items[argument];
    *slot = sol_expr_cast(binding->context, *slot, type);
}

void sol_binding_need_number(SolAggregateBinding *binding, size_t argument, bool allow_intervals) {
    const SolType *type = sol_argument_type(&binding->call, argument);
    bool is_interval = type->id == SOL_INTERVAL_MONTHS || type->id == SOL_INTERVAL_MICROS;
    if (type->id == SOL_STRING || type->id == SOL_VOID)
        sol_binding_cast(binding, argument, sol_type(SOL_DOUBLE));
    else if (!sol_type_is_numeric(type) && !(allow_intervals && is_interval))
        sol_binding_reject(binding, argument, allow_intervals ? "a number or an interval" : "a number");
}

static bool type_holds(const SolType *type, SolTypeId id) {
    for (size_t i = 0; i < type->field_count; i++)
        if (type_holds(type->fields[i].type, id))
            return true;
    return type->id == id;
}

bool sol_type_holds_map(const SolType *type) { return type_holds(type, SOL_MAP); }

void sol_binding_need_order(const SolAggregateBinding *binding, size_t argument) {
    const SolType *type = sol_argument_type(&binding->call, argument);
    if (type_holds(type, SOL_MAP) || type_holds(type, SOL_INTERVAL_CALENDAR))
        sol_raise("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "`%s` cannot order values of the type %s.",
                  binding->entry->name, sol_type_name(binding->context->arena, type));
}

SolValue sol_binding_constant(const SolAggregateBinding *binding, size_t argument, const SolType *type) {
    SolContext *context = binding->context;
    const SolExpr *expr = binding->request->args.items[argument];
    SolColumnList columns = {0};
    sol_expr_collect_columns(context->arena, expr, &columns);
    if (columns.count || expr->is_volatile)
        sol_raise("DATATYPE_MISMATCH.NON_FOLDABLE_INPUT", "Argument %zu of `%s` must be a constant.", argument + 1,
                  binding->entry->name);
    return sol_expr_value(context, sol_expr_cast(context, expr, type));
}

SolAggregateParameters *sol_binding_parameters(SolAggregateBinding *binding, const char *text) {
    SolAggregateParameters *parameters = SOL_NEW(binding->context->arena, SolAggregateParameters);
    parameters->text = text;
    binding->call.data = parameters;
    return parameters;
}

static void check_form(const SolAggregateEntry *entry, const SolAggregateRequest *request) {
    size_t count = request->args.count;
    if (count < entry->min_args || count > entry->max_args) {
        size_t bound = count < entry->min_args ? entry->min_args : entry->max_args;
        const char *qualifier = entry->min_args == entry->max_args ? "" : count < bound ? "at least " : "at most ";
        sol_raise("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`%s` takes %s%zu argument%s, but was given %zu.", entry->name,
                  qualifier, bound, bound == 1 ? "" : "s", count);
    }
    if (request->within_group.count && entry->within_group == SOL_NO_ORDERING)
        sol_raise("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "`%s` does not take WITHIN GROUP.",
                  entry->name);
    if (!request->within_group.count && entry->within_group == SOL_MUST_ORDER)
        sol_raise("INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING", "`%s` needs WITHIN GROUP (ORDER BY ...).",
                  entry->name);
    if (request->ignore_nulls && entry->bind != sol_pick_entries[0].bind)
        sol_raise("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "`%s` does not take IGNORE NULLS.",
                  entry->name);
}

/* A row that FILTER rejects must raise nothing. */
static void guard_arguments(SolContext *context, SolAggregateCall *call) {
    SOL_EACH (argument, call->args)
        if ((*argument)->can_raise)
            *argument = sol_expr_case(context, SOL_EXPRS(context, call->filter, *argument));
}

SolAggregateCall sol_aggregate_bind(SolContext *context, const SolAggregateRequest *request) {
    const SolAggregateEntry *entry = find_entry(request->name);
    if (!entry)
        sol_raise("UNRESOLVED_ROUTINE", "There is no aggregate function `%s`.", request->name);
    check_form(entry, request);
    SolAggregateBinding binding = {
        .context = context,
        .request = request,
        .entry = entry,
        .call = {.function = entry->function, .filter = request->filter, .distinct = request->distinct},
    };
    binding.call.args = sol_expr_list(context, request->args.items, request->args.count);
    entry->bind(&binding);
    if (binding.call.filter)
        guard_arguments(context, &binding.call);
    SOL_EACH (argument, binding.call.args)
        SOL_PUSH(context->arena, &binding.call.input_types, (*argument)->type);
    return binding.call;
}

SolAggregateCall sol_aggregate_sum_as(SolContext *context, const SolExpr *value, const SolType *type) {
    SolAggregateRequest request = {.name = "sum", .args = SOL_EXPRS(context, value)};
    SolAggregateCall call = sol_aggregate_bind(context, &request);
    SOL_ASSERT(call.type->scale == type->scale && sol_type_is_floating(call.type) == sol_type_is_floating(type));
    call.type = type;
    return call;
}
