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
    enum { SOL_NO_ORDERING, SOL_MAY_ORDER, SOL_MUST_ORDER } within_group;
};

/* Each ends with an entry that has no name. */
extern const SolAggregateEntry sol_sum_entries[], sol_count_entries[], sol_extreme_entries[], sol_pick_entries[];

SOL_INLINE const SolType *sol_argument_type(const SolAggregateCall *call, size_t argument) {
    return call->args.items[argument]->type;
}

_Noreturn void sol_binding_reject(const SolAggregateBinding *binding, size_t argument, const char *wanted);
void sol_binding_cast(SolAggregateBinding *binding, size_t argument, const SolType *type);
/* Makes a string or NULL a DOUBLE, and rejects what is then no number. */
void sol_binding_need_number(SolAggregateBinding *binding, size_t argument, bool allow_intervals);
void sol_binding_need_order(const SolAggregateBinding *binding, size_t argument);
/* The value of an argument that must be constant, as `type`. */
SolValue sol_binding_constant(const SolAggregateBinding *binding, size_t argument, const SolType *type);
/* Gives the call parameters, to be filled in, that EXPLAIN shows as `text` after the arguments. */
SolAggregateParameters *sol_binding_parameters(SolAggregateBinding *binding, const char *text);

bool sol_type_holds_map(const SolType *type);
