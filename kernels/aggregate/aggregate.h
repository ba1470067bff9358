/* Aggregate functions, as the planner, windows and the row engine see them. */
#pragma once

#include "kernels/expr/expr.h"

typedef struct SolAggregateFunction SolAggregateFunction;
typedef struct SolAggregateRequest SolAggregateRequest;

typedef struct SolAggregateCall {
    const SolAggregateFunction *function;
    const SolType *type;
    SolExprList args;      /* none for count(*); constant parameters are in `data` instead */
    const SolExpr *filter; /* may be NULL */
    bool distinct;
    const void *data;
    SolTypeList input_types;            /* of `args` as bound; a FINAL aggregate keeps these when it replaces `args` */
    const SolAggregateRequest *request; /* binding it again gives the same function, data and input types */
} SolAggregateCall;

/* A call as written. */
struct SolAggregateRequest {
    const char *name; /* in lower case */
    SolExprList args;
    const SolExpr *filter;
    bool distinct;
    bool ignore_nulls;
    SolSortKeyList within_group;
};

bool sol_aggregate_exists(const char *name);
/* The name of function `index`, aliases included, or NULL past the last. */
const char *sol_aggregate_name_at(size_t index);
/* Applies the function's type rule, and raises Spark's analysis errors without a position. */
SolAggregateCall sol_aggregate_bind(SolContext *context, const SolAggregateRequest *request);
/* Like bind for "sum", but the result has the type `type`: for sums of partial sums or counts. */
SolAggregateCall sol_aggregate_sum_as(SolContext *context, const SolExpr *value, const SolType *type);

/* The same for all of a function's aliases: "sum", "count", "min", "max", "avg", "first" and so on. */
const char *sol_aggregate_name(const SolAggregateCall *call);
bool sol_aggregate_equal(const SolAggregateCall *a, const SolAggregateCall *b);
void sol_aggregate_print(SolText *text, const SolAggregateCall *call);
/* The result over no rows. */
SolValue sol_aggregate_empty_result(SolContext *context, const SolAggregateCall *call);

/* One state at a time. A state is `size` bytes, aligned to 8, and starts zeroed; what it grows comes from `arena`.
 * `args` holds the values of `call->args`. The caller applies FILTER and DISTINCT. */
size_t sol_aggregate_state_size(const SolAggregateCall *call);
void sol_aggregate_update(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args);
/* Adds the rows of `source`, which come after those of `target`. `source` keeps its meaning. */
void sol_aggregate_merge(const SolAggregateCall *call, SolArena *arena, void *target, const void *source);
/* The state keeps its meaning and can be updated further. The value may borrow from it, and from `arena`. */
SolValue sol_aggregate_result(const SolAggregateCall *call, SolArena *arena, void *state);

/* A state as bytes that another process of this build can merge. Not a stored format. */
SolString sol_aggregate_serialize(const SolAggregateCall *call, SolArena *arena, const void *state);
/* `scratch` is left as it was, and is not `arena`. */
void sol_aggregate_merge_serialized(const SolAggregateCall *call, SolArena *arena, SolArena *scratch, void *target,
                                    const SolString *bytes);
