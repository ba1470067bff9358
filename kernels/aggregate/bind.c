/* Finds an aggregate function by name and applies its type rule. */
#include "kernels/aggregate/bind.h"

#include "kernels/expr/build.h"

static const SolAggregateEntry *const families[] = {
    sol_sum_entries,         sol_count_entries,      sol_extreme_entries,   sol_pick_entries,
    sol_statistics_entries,  sol_percentile_entries, sol_collect_entries,   sol_tally_entries,
    sol_cardinality_entries, sol_bits_entries,       sol_histogram_entries,
};

static const SolAggregateEntry *find_entry(const char *name) {
    for (size_t family = 0; family < SOL_COUNT_OF(families); family++)
        for (const SolAggregateEntry *entry = families[family]; entry->name; entry++)
            if (!strcmp(entry->name, name))
                return entry;
    return NULL;
}

/* Spark's aggregates that give or take a sketch in another library's binary format. */
static bool is_foreign_sketch(const char *name) {
    static const char *const names[] = {
        "approx_top_k_accumulate", "approx_top_k_combine",  "count_min_sketch",      "hll_sketch_agg",
        "hll_union_agg",           "kll_sketch_agg_bigint", "kll_sketch_agg_double", "kll_sketch_agg_float",
        "theta_intersection_agg",  "theta_sketch_agg",      "theta_union_agg",
    };
    for (size_t i = 0; i < SOL_COUNT_OF(names); i++)
        if (!strcmp(names[i], name))
            return true;
    return false;
}

bool sol_aggregate_exists(const char *name) { return find_entry(name) || is_foreign_sketch(name); }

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

void sol_binding_need_measure(SolAggregateBinding *binding, size_t argument) {
    SolTypeId id = sol_argument_type(&binding->call, argument)->id;
    if (id != SOL_DATE && id != SOL_TIMESTAMP && id != SOL_TIMESTAMP_NTZ && id != SOL_TIME)
        sol_binding_need_number(binding, argument, true);
}

void sol_binding_need_boolean(SolAggregateBinding *binding, size_t argument) {
    SolTypeId id = sol_argument_type(&binding->call, argument)->id;
    if (id != SOL_BOOLEAN && id != SOL_VOID && id != SOL_STRING)
        sol_binding_reject(binding, argument, "a BOOLEAN");
    sol_binding_cast(binding, argument, sol_type(SOL_BOOLEAN));
}

void sol_binding_need_order(const SolAggregateBinding *binding, size_t argument) {
    const SolType *type = sol_argument_type(&binding->call, argument);
    if (!sol_type_is_orderable(type))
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

int64_t sol_binding_integer(const SolAggregateBinding *binding, size_t argument, int64_t usual, int64_t min,
                            int64_t max) {
    if (argument >= binding->request->args.count)
        return usual;
    if (!sol_type_is_integer(sol_argument_type(&binding->call, argument)))
        sol_binding_reject(binding, argument, "an integer");
    SolValue value = sol_binding_constant(binding, argument, sol_type(SOL_BIGINT));
    if (value.is_null || value.i64 < min || value.i64 > max)
        sol_raise(value.is_null ? "DATATYPE_MISMATCH.UNEXPECTED_NULL" : "DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE",
                  "Argument %zu of `%s` must be from %lld to %lld.", argument + 1, binding->entry->name, (long long)min,
                  (long long)max);
    return value.i64;
}

/* The text tells calls apart, so it has the whole value, which sol_expr_print might leave out. */
static void print_parameter(const SolAggregateBinding *binding, SolText *text, size_t argument) {
    const SolExpr *parameter = binding->request->args.items[argument];
    if (parameter->is_foldable) {
        SolValue value = sol_binding_constant(binding, argument, parameter->type);
        sol_literal_print(NULL, text, parameter->type, &value);
    } else {
        sol_expr_print(text, parameter);
    }
}

SolAggregateParameters *sol_binding_parameters(SolAggregateBinding *binding) {
    const SolAggregateRequest *request = binding->request;
    SolText text = {.arena = binding->context->arena};
    size_t first_parameter = binding->entry->syntax == SOL_MUST_ORDER ? 0 : 1;
    for (size_t i = first_parameter; i < request->args.count; i++) {
        sol_text_puts(&text, ", ");
        print_parameter(binding, &text, i);
    }
    for (size_t i = 0; i < request->within_group.count; i++) {
        const SolSortKey *key = &request->within_group.items[i];
        sol_text_printf(&text, ", %s NULLS %s", key->descending ? "DESC" : "ASC", key->nulls_first ? "FIRST" : "LAST");
    }
    sol_text_puts(&text, request->ignore_nulls ? " IGNORE NULLS" : "");
    SolAggregateParameters *parameters = SOL_NEW(text.arena, SolAggregateParameters);
    parameters->text = sol_text_string(&text);
    parameters->context = binding->context;
    parameters->order = request->within_group;
    binding->call.data = parameters;
    return parameters;
}

void sol_binding_take_ordering(SolAggregateBinding *binding) {
    SolSortKeyList order = binding->request->within_group;
    if (binding->call.distinct)
        sol_raise("INVALID_WITHIN_GROUP_EXPRESSION.DISTINCT_UNSUPPORTED",
                  "`%s` does not take both DISTINCT and WITHIN GROUP.", binding->entry->name);
    if (order.count != 1)
        sol_raise("INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS",
                  "`%s` is ordered by one expression, but was given %zu.", binding->entry->name, order.count);
    binding->call.args = SOL_EXPRS(binding->context, order.items[0].expr);
}

void sol_binding_add_filter(SolAggregateBinding *binding, const SolExpr *condition) {
    const SolExpr *filter = binding->call.filter;
    binding->call.filter =
        filter ? sol_expr_and(binding->context, SOL_EXPRS(binding->context, filter, condition)) : condition;
}

static void check_form(const SolAggregateEntry *entry, const SolAggregateRequest *request) {
    size_t count = request->args.count;
    if (count < entry->min_args || count > entry->max_args) {
        size_t bound = count < entry->min_args ? entry->min_args : entry->max_args;
        const char *qualifier = entry->min_args == entry->max_args ? "" : count < bound ? "at least " : "at most ";
        sol_raise("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "`%s` takes %s%zu argument%s, but was given %zu.", entry->name,
                  qualifier, bound, bound == 1 ? "" : "s", count);
    }
    if (request->within_group.count && entry->syntax != SOL_MAY_ORDER && entry->syntax != SOL_MUST_ORDER)
        sol_raise("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "`%s` does not take WITHIN GROUP.",
                  entry->name);
    if (!request->within_group.count && entry->syntax == SOL_MUST_ORDER)
        sol_raise("INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING", "`%s` needs WITHIN GROUP (ORDER BY ...).",
                  entry->name);
    if (request->ignore_nulls && entry->syntax != SOL_MAY_IGNORE_NULLS)
        sol_raise("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "`%s` does not take IGNORE NULLS.",
                  entry->name);
}

/* A row that FILTER rejects must raise nothing. */
static void guard_arguments(SolContext *context, SolAggregateCall *call) {
    SOL_EACH (argument, call->args)
        if ((*argument)->can_raise)
            *argument = sol_expr_case(context, SOL_EXPRS(context, call->filter, *argument));
}

static const SolAggregateRequest *copy_request(SolContext *context, const SolAggregateEntry *entry,
                                               const SolAggregateRequest *request) {
    SolAggregateRequest *copy = sol_arena_copy(context->arena, request, sizeof *request);
    size_t key_count = request->within_group.count;
    SolSortKey *keys = sol_arena_copy(context->arena, request->within_group.items, key_count * sizeof *keys);
    copy->name = entry->name;
    copy->args = sol_expr_list(context, request->args.items, request->args.count);
    copy->within_group = (SolSortKeyList){keys, key_count, key_count};
    return copy;
}

SolAggregateCall sol_aggregate_bind(SolContext *context, const SolAggregateRequest *request) {
    const SolAggregateEntry *entry = find_entry(request->name);
    if (!entry)
        sol_raise(SOL_UNSUPPORTED, "The aggregate function `%s` is not supported.", request->name);
    check_form(entry, request);
    request = copy_request(context, entry, request);
    SolAggregateBinding binding = {
        .context = context,
        .request = request,
        .entry = entry,
        .call = {.function = entry->function,
                 .filter = request->filter,
                 .distinct = request->distinct,
                 .request = request},
    };
    binding.call.args = sol_expr_list(context, request->args.items, request->args.count);
    entry->bind(&binding);
    if (request->filter)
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
