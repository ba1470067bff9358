/* What an aggregate function implements, and what the grouping operator calls on whole batches. */
#pragma once

#include "kernels/aggregate/aggregate.h"
#include "kernels/aggregate/operand.h"

/* The states of one call: that of row i lies at `base + groups[i] * stride`. */
typedef struct SolStates {
    char *base;
    size_t stride;
    const uint32_t *groups;
} SolStates;

SOL_INLINE void *sol_state_at(SolStates states, size_t row) { return states.base + states.groups[row] * states.stride; }

enum { SOL_FEW_GROUPS = 8 };

/* The groups of a batch that has so few that one vector pass for each beats a store for each row. */
typedef struct SolFewGroups {
    size_t count; /* 0 if there are more */
    uint32_t groups[SOL_FEW_GROUPS];
    uint32_t rows[SOL_FEW_GROUPS]; /* never 0 */
} SolFewGroups;

/* A batch for one call. Rows that its FILTER rejects, or that it skips for a NULL, are already gone. */
typedef struct SolUpdate {
    SolArena *arena; /* for what states grow */
    SolArena *scratch;
    SolStates states;
    size_t rows;
    SolOperand *const *args;
    const SolFewGroups *few;
} SolUpdate;

SOL_INLINE void *sol_few_state(const SolUpdate *update, size_t index) {
    return update->states.base + update->few->groups[index] * update->states.stride;
}

/* The values of a group in ascending order, as the ordinals of ordinal.h. */
typedef struct SolRanked {
    uint64_t count;
    /* After rank r, from 0, rank r + 1 may be asked for with `is_next`. */
    int64_t (*find)(const struct SolRanked *ranked, uint64_t rank, bool is_next);
    const SolAggregateCall *call;
    void *state;
} SolRanked;

struct SolAggregateFunction {
    const char *name;
    size_t state_size;
    /* Bit i is set if rows count even where argument i is NULL. */
    uint32_t keeps_nulls;
    bool grows;       /* the state begins with a SolBufferLink */
    bool marks;       /* every update leaves a state that is not all zeros */
    bool is_ordered;  /* the order of rows shows in the result */
    bool keeps_rows;  /* a state is as large as its rows, so aggregating early saves nothing */
    bool is_holistic; /* a state grows with its rows or their distinct values, and a merge costs as much */
    /* May be NULL. Gives the same result from each distinct value once, which an operator can work out in parallel. */
    const SolAggregateFunction *over_distinct;
    bool takes_counts; /* as such a function: after each value, how often it occurs */
    void (*update)(const SolAggregateCall *call, SolArena *arena, void *state, const SolValue *args);
    void (*merge)(const SolAggregateCall *call, SolArena *arena, void *target, const void *source);
    SolValue (*result)(const SolAggregateCall *call, SolArena *arena, void *state);
    /* Optional, for a call with one argument: the result from the order of its values, however that is kept. */
    SolValue (*result_by_rank)(SolArena *arena, const SolRanked *ranked);
    /* Optional. Those that return false have changed nothing, and leave the batch to the three above. */
    void (*merge_batch)(SolArena *arena, SolStates targets, SolStates sources, size_t count);
    bool (*update_batch)(const SolAggregateCall *call, const SolUpdate *update);
    bool (*result_batch)(const SolAggregateCall *call, SolArena *arena, SolStates states, size_t count,
                         SolVector *result);
};

/* The constant parameters of a call, which `data` points to if it has any. */
typedef struct SolAggregateParameters {
    const char *text;          /* for EXPLAIN; equal texts mean equal parameters */
    const SolContext *context; /* for results that take long enough to be interrupted */
    int64_t number;
    const double *fractions;
    size_t fraction_count;
    SolString separator;
    SolSortKeyList order; /* only the directions; the expressions are among the call's arguments */
} SolAggregateParameters;

SOL_INLINE const SolAggregateParameters *sol_parameters(const SolAggregateCall *call) { return call->data; }

/* For each turn of a loop over the values of one state, which may be very many. The call must have parameters. */
SOL_INLINE void sol_aggregate_step(const SolAggregateCall *call, size_t step) {
    enum { STEPS_PER_CHECK = 1 << 14 };
    if (SOL_UNLIKELY((step + 1) % STEPS_PER_CHECK == 0))
        sol_check_interrupt(sol_parameters(call)->context);
}

SOL_INLINE const SolType *sol_input_type(const SolAggregateCall *call, size_t argument) {
    return call->input_types.items[argument];
}

SOL_INLINE bool sol_aggregate_skips_null(const SolAggregateCall *call, size_t argument) {
    return !(call->function->keeps_nulls >> SOL_MIN(argument, 31) & 1);
}

SOL_INLINE SolValue sol_double_value(double number) { return (SolValue){.i128 = sol_load64(&number)}; }
/* An array of structs of two fields, whose values alternate in `pairs`. */
SolValue sol_array_of_pairs(SolArena *arena, const SolType *type, const SolValue *pairs, size_t count);

extern const SolAggregateFunction sol_collect_list;

/* The merge of states that are only a buffer of rows. The call must have parameters. */
void sol_merge_by_appending(const SolAggregateCall *call, SolArena *arena, void *target, const void *source);

/* Finds whether `groups`, which are all below `limit`, are few. */
SolFewGroups sol_few_groups(const uint32_t *groups, size_t rows, size_t limit);

/* Updates with the rows on which `filter`, which may be NULL, is true. Returns whether no row was left out. */
bool sol_aggregate_update_batch(const SolAggregateCall *call, SolUpdate update, SolOperand *filter);
/* Merges in order, so a source may be an earlier target. */
void sol_aggregate_merge_batch(const SolAggregateCall *call, SolArena *arena, SolStates targets, SolStates sources,
                               size_t count);
SolVector sol_aggregate_result_batch(const SolAggregateCall *call, SolArena *arena, SolStates states, size_t count);
