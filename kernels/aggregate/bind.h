/* The table of aggregate functions, and what their type rules share. */
#pragma once

#include "kernels/aggregate/function.h"

typedef struct SolAggregateEntry SolAggregateEntry;

/* A call being bound. `call` starts with the request's arguments, filter and DISTINCT, and the entry's function. */
typedef struct SolAggregateBinding {
    SolContext *context;
    const SolAggregateRequest *request;
    const SolAggregateEntry *entry;
    SolAggregateCall call;
} SolAggregateBinding;

struct SolAggregateEntry {
    const char *name;
    size_t min_args, max_args;
    void (*bind)(SolAggregateBinding *binding);
    const SolAggregateFunction *function;
    enum { SOL_PLAIN_CALL, SOL_MAY_IGNORE_NULLS, SOL_MAY_ORDER, SOL_MUST_ORDER } syntax; /* ORDER is WITHIN GROUP */
};

/* Each ends with an entry that has no name. */
extern const SolAggregateEntry sol_sum_entries[], sol_count_entries[], sol_extreme_entries[], sol_pick_entries[],
    sol_statistics_entries[], sol_percentile_entries[], sol_collect_entries[], sol_tally_entries[],
    sol_cardinality_entries[], sol_bits_entries[], sol_histogram_entries[];

SOL_INLINE const SolType *sol_argument_type(const SolAggregateCall *call, size_t argument) {
    return call->args.items[argument]->type;
}

_Noreturn void sol_binding_reject(const SolAggregateBinding *binding, size_t argument, const char *wanted);
void sol_binding_cast(SolAggregateBinding *binding, size_t argument, const SolType *type);
/* Makes a string or NULL a DOUBLE, and rejects what is then no number. */
void sol_binding_need_number(SolAggregateBinding *binding, size_t argument, bool allow_intervals);
/* Likewise, but dates, times and intervals will do. */
void sol_binding_need_measure(SolAggregateBinding *binding, size_t argument);
void sol_binding_need_boolean(SolAggregateBinding *binding, size_t argument);
void sol_binding_need_order(const SolAggregateBinding *binding, size_t argument);
/* The value of an argument that must be constant, as `type`. */
SolValue sol_binding_constant(const SolAggregateBinding *binding, size_t argument, const SolType *type);
/* Likewise for an integer from `min` to `max`, which is `usual` if the call does not have that argument. */
int64_t sol_binding_integer(const SolAggregateBinding *binding, size_t argument, int64_t usual, int64_t min,
                            int64_t max);
/* Gives the call parameters, to be filled in. They have the request's ordering. */
SolAggregateParameters *sol_binding_parameters(SolAggregateBinding *binding);
/* Makes the one expression of WITHIN GROUP the call's one argument. */
void sol_binding_take_ordering(SolAggregateBinding *binding);
void sol_binding_add_filter(SolAggregateBinding *binding, const SolExpr *condition);
