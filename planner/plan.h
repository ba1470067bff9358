/* Query plans. One node type serves from binding to execution: the physical planner fills in methods and adds
 * Exchanges. Rules change nodes in place; once execution starts, a plan is read-only.
 *
 * Within a plan, one node makes each column id, and others pass it on. A node that passes columns on may list any
 * subset of them, in any order, in `output`: that is how columns are pruned. */
#pragma once

#include "io/table.h"
#include "kernels/aggregate/aggregate.h"

typedef enum SolPlanKind {
    SOL_PLAN_SCAN,
    SOL_PLAN_VALUES,
    SOL_PLAN_RANGE,
    SOL_PLAN_FILTER,
    SOL_PLAN_PROJECT,
    SOL_PLAN_AGGREGATE,
    SOL_PLAN_EXPAND,
    SOL_PLAN_JOIN,
    SOL_PLAN_SORT,
    SOL_PLAN_LIMIT,
    SOL_PLAN_UNION, /* UNION ALL: each input's columns match `output` by position and type */
    SOL_PLAN_WINDOW,
    SOL_PLAN_GENERATE,
    SOL_PLAN_SHARED_READ,
    SOL_PLAN_RECURSION,
    SOL_PLAN_RECURSION_READ,
    SOL_PLAN_EXCHANGE,
    SOL_PLAN_PARTITIONED,
    SOL_PLAN_KIND_COUNT
} SolPlanKind;

typedef struct SolPlan SolPlan;
typedef SOL_LIST(SolPlan *) SolPlanList;
typedef SOL_LIST(SolExprList) SolExprRows;

typedef struct SolScanPlan {
    SolTable *table;
    SolScanRequest request; /* `output` is its first `output_count` columns */
} SolScanPlan;

/* One BIGINT column, which may be pruned. */
typedef struct SolRangePlan {
    int64_t start, end, step;
} SolRangePlan;

SOL_INLINE uint64_t sol_range_plan_rows(const SolRangePlan *range) {
    SolInt128 rows = ((SolInt128)range->end - range->start + range->step - (range->step > 0 ? 1 : -1)) / range->step;
    return rows > 0 ? (uint64_t)rows : 0;
}

/* A PARTIAL aggregate gives each call's state as BINARY; a FINAL one takes those as its calls' only arguments. */
typedef enum SolAggregatePhase { SOL_AGGREGATE_WHOLE, SOL_AGGREGATE_PARTIAL, SOL_AGGREGATE_FINAL } SolAggregatePhase;

typedef SOL_LIST(SolAggregateCall) SolAggregateCallList;

/* `output` is exactly the keys, then the calls, all with new ids. With no keys there is always one row. */
typedef struct SolAggregatePlan {
    SolExprList keys;
    SolAggregateCallList calls;
    SolAggregatePhase phase;
    /* Hints, which may be wrong. */
    const SolColumnStatistics *key_statistics; /* NULL, or one for each key */
} SolAggregatePlan;

/* The right input is the build side, the left the probe side. */
typedef enum SolJoinKind {
    SOL_JOIN_INNER, /* with no keys and no condition, a cross join */
    SOL_JOIN_LEFT,
    SOL_JOIN_RIGHT,
    SOL_JOIN_FULL,
    SOL_JOIN_SEMI,       /* left rows with a match */
    SOL_JOIN_ANTI,       /* left rows with none */
    SOL_JOIN_RIGHT_SEMI, /* the same two, with the sides swapped by the planner */
    SOL_JOIN_RIGHT_ANTI,
    SOL_JOIN_MARK,   /* each left row, with `mark` saying whether it has a match */
    SOL_JOIN_SINGLE, /* LEFT, but a second match raises SCALAR_SUBQUERY_TOO_MANY_ROWS */
} SolJoinKind;

typedef enum SolKeyEquality {
    SOL_KEY_EQUAL,
    SOL_KEY_NULL_SAFE, /* <=> */
    /* For IN under a MARK join: the mark is NULL if no row matches but one would, were a NULL on either side of
     * these keys to match anything. */
    SOL_KEY_NULL_AWARE,
} SolKeyEquality;

typedef struct SolJoinKey {
    const SolExpr *left, *right; /* of one type */
    SolKeyEquality equality;
} SolJoinKey;

typedef SOL_LIST(SolJoinKey) SolJoinKeyList;
typedef enum SolJoinHint { SOL_HINT_NONE, SOL_HINT_BROADCAST, SOL_HINT_SHUFFLE_HASH, SOL_HINT_MERGE } SolJoinHint;

/* Passes on the columns of the sides that its kind keeps, and `mark`. */
typedef struct SolJoinPlan {
    SolJoinKind kind;
    SolJoinKeyList keys;
    SolExprList conditions; /* further conjuncts over both sides */
    SolColumn mark;
    SolJoinMethod method; /* set by the physical planner; MERGE has a SORT by the keys as each input */
    bool partition_local; /* it runs inside a PARTITIONED node, with no Exchange */
} SolJoinPlan;

#define SOL_NO_LIMIT UINT64_MAX

/* Rows `offset` to `offset + count - 1`, in the input's order. */
typedef struct SolLimit {
    uint64_t count, offset;
} SolLimit;

/* One past the last row that the limit keeps. */
SOL_INLINE uint64_t sol_limit_end(const SolLimit *limit) {
    return limit->count > SOL_NO_LIMIT - limit->offset ? SOL_NO_LIMIT : limit->offset + limit->count;
}

/* Which of `rows` rows, the first of which is row `first` of the input, the limit keeps. */
SOL_INLINE SolLimit sol_limit_within(const SolLimit *limit, uint64_t first, uint64_t rows) {
    uint64_t start = SOL_MAX(first, limit->offset);
    uint64_t end = SOL_MIN(first + rows, sol_limit_end(limit));
    return start < end ? (SolLimit){.count = end - start, .offset = start - first} : (SolLimit){0};
}

typedef struct SolSortPlan {
    SolSortKeyList keys;
    SolLimit limit; /* `count` is SOL_NO_LIMIT for a full sort */
} SolSortPlan;

typedef enum SolWindowFunction {
    SOL_WINDOW_AGGREGATE, /* first_value and last_value too */
    SOL_WINDOW_ROW_NUMBER,
    SOL_WINDOW_RANK,
    SOL_WINDOW_DENSE_RANK,
    SOL_WINDOW_PERCENT_RANK,
    SOL_WINDOW_CUME_DIST,
    SOL_WINDOW_NTILE,     /* `parameter` buckets */
    SOL_WINDOW_LEAD,      /* args: the value, and the default of the same type; lag has a negative `parameter` */
    SOL_WINDOW_NTH_VALUE, /* args: the value; `parameter` counts from 1 */
} SolWindowFunction;

typedef enum SolFrameEdgeKind { SOL_EDGE_UNBOUNDED, SOL_EDGE_CURRENT, SOL_EDGE_ROWS, SOL_EDGE_VALUE } SolFrameEdgeKind;

typedef struct SolFrameEdge {
    SolFrameEdgeKind kind; /* CURRENT takes in the row's peers; in a ROWS frame, CURRENT ROW is ROWS with 0 */
    int64_t rows;          /* ROWS: negative for PRECEDING */
    const SolExpr *value;  /* VALUE: the order key at the edge, such as `key - 5`, in the key's type */
} SolFrameEdge;

typedef struct SolWindowCall {
    SolColumn column;
    SolWindowFunction function;
    SolAggregateCall aggregate;
    SolExprList args;
    int64_t parameter;
    bool ignore_nulls;
    SolFrameEdge start, end;
} SolWindowCall;

/* Passes on its input's columns and those of the calls. It sorts by itself. */
typedef struct SolWindowPlan {
    SolExprList partition_keys;
    SolSortKeyList order_keys;
    SOL_LIST(SolWindowCall) calls;
    uint64_t rank_limit; /* if not 0, rows whose rank() is above this may be left out */
} SolWindowPlan;

/* Repeats an input row for each entry of an array or map. Passes on its input's columns, `position` and `entries`. */
typedef struct SolGeneratePlan {
    const SolExpr *collection;
    SolColumnList entries; /* the element, or the key and the value */
    SolColumn position;    /* an INT from 0; id 0 if not asked for */
    bool outer;            /* an empty or NULL collection gives one row of NULLs */
} SolGeneratePlan;

/* A subplan with one or more readers. The binder makes one for each CTE and view; rules inline it or leave it.
 * What is left runs once. */
typedef struct SolShared {
    const char *name;
    SolPlan *plan;
} SolShared;

/* A leaf, whose column i, under a new id, is column `positions[i]` of what it reads. */
typedef struct SolReadPlan {
    SolShared *shared;     /* for SHARED_READ */
    uint32_t recursion_id; /* for RECURSION_READ, which reads the last round's rows */
    SolIndexList positions;
} SolReadPlan;

/* The inputs are the anchor and the step, which match `output` as in a UNION. */
typedef struct SolRecursionPlan {
    uint32_t id;
    int64_t max_rounds;
} SolRecursionPlan;

typedef enum SolExchangeKind {
    SOL_EXCHANGE_HASH,
    SOL_EXCHANGE_BROADCAST,
    SOL_EXCHANGE_SINGLE,
    /* Only on a cluster. */
    SOL_EXCHANGE_REPEAT, /* in place of a broadcast, each task runs all of the input itself */
    /* These have a second input, which gives every task the same sample of keys. */
    SOL_EXCHANGE_RANGE,        /* readers get ranges of `keys`, in `order` */
    SOL_EXCHANGE_SKEWED_PROBE, /* HASH, but the rows of a key that is common in the sample go to many readers... */
    SOL_EXCHANGE_SKEWED_BUILD, /* ...and here to all */
} SolExchangeKind;

/* Where rows are repartitioned or shared. In one process, the operator above does that work; on a cluster, stages
 * are cut here. */
typedef struct SolExchangePlan {
    SolExchangeKind kind;
    SolExprList keys;
    SolSortKeyList order;
    /* Once the plan is cut, its number in the job, from 1. In a task's plan it is then either a leaf, or it gives its
     * input's rows as the blocks (io/blocks.h) that task number `writer` sends to `readers` tasks. */
    uint32_t id;
    uint32_t writer, readers;
} SolExchangePlan;

struct SolPlan {
    SolPlanKind kind;
    SolPlanList inputs;
    SolColumnList output;
    SolJoinHint hint;      /* how this node's rows should be joined */
    double estimated_rows; /* set by the physical planner; 0 if unknown */
    const char *note;      /* shown by EXPLAIN beside the node; may be NULL */
    union {
        SolScanPlan scan;
        SolExprRows values; /* rows of expressions that read no column; `output` may be empty */
        SolRangePlan range;
        SolExprList filter; /* conjuncts, with the error rule of sol_evaluate_filter; passes columns on */
        /* One for each column of `output`. A plain column may keep its id; anything else gets a new one. */
        SolExprList project;
        SolAggregatePlan aggregate;
        SolExprRows expand; /* for grouping sets: each input row goes through each of these projections */
        SolJoinPlan join;
        SolSortPlan sort; /* passes columns on */
        SolLimit limit;   /* passes columns on */
        SolWindowPlan window;
        SolGeneratePlan generate;
        SolReadPlan read;
        SolRecursionPlan recursion;
        SolExchangePlan exchange; /* `output` is exactly its input's */
        /* Runs its input once for each group of files; `output` is exactly its input's. */
        const struct SolPartitionGroups *partitioned;
    };
};

/* A zeroed node over `first` and `second`, either of which may be NULL. */
SolPlan *sol_plan_new(SolContext *context, SolPlanKind kind, SolPlan *first, SolPlan *second);
/* Reads all of the table's columns, under new ids. */
SolPlan *sol_plan_scan(SolContext *context, SolTable *table);
/* These pass on all the columns that they can. A filter with no conjuncts is `input` itself. */
SolPlan *sol_plan_filter(SolContext *context, SolPlan *input, SolExprList conjuncts);
SolPlan *sol_plan_join(SolContext *context, SolJoinKind kind, SolPlan *left, SolPlan *right, SolExprList conditions);
SolPlan *sol_plan_project(SolContext *context, SolPlan *input, SolExprList exprs, SolColumnList output);
/* Makes new columns for the keys and calls. */
SolPlan *sol_plan_aggregate(SolContext *context, SolPlan *input, SolExprList keys, SolAggregateCallList calls);
SolPlan *sol_plan_shared_read(SolContext *context, SolShared *shared);

/* Calls `visit` with the address of each expression of this one node, which it may replace. */
void sol_plan_each_expr(SolPlan *plan, void (*visit)(void *state, const SolExpr **expr), void *state);
/* A deep copy in which every column made inside has a new id. Shared subplans stay shared. */
SolPlan *sol_plan_clone(SolContext *context, const SolPlan *plan);
/* Whether the node, or any below it, holds a volatile expression. It does not look into shared subplans. */
bool sol_plan_is_volatile(const SolPlan *plan);
/* The types of `output`. */
SolTypeList sol_plan_types(SolArena *arena, const SolPlan *plan);
/* The names and types of `output`, as a struct. */
const SolType *sol_plan_schema(SolArena *arena, const SolPlan *plan);
