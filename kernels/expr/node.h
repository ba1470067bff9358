/* The inside of an evaluator: a graph in which equal subexpressions are one node, and the frames it runs over. */
#pragma once

#include "kernels/expr/eval.h"
#include "kernels/functions/function.h"

/* A result, and the frame that it was computed for. */
typedef struct SolRemembered {
    uint64_t frame;
    SolVector vector;
} SolRemembered;

/* The rough time a row takes, in units of one vectorized comparison. */
enum { SOL_COST_CHEAP = 1, SOL_COST_CODED = 2, SOL_COST_DENSE_LIMIT = 8, SOL_COST_CALL = 20 };

typedef struct SolNode {
    const SolExpr *expr;
    struct SolNode **args; /* a call's are followed by the columns that its lambdas capture */
    size_t arg_count;
    uint64_t hash;
    size_t cost;
    size_t position;             /* of a column in the input */
    struct SolNode *sole_column; /* if the node reads exactly one */
    bool reads_columns;
    bool is_shared;

    const SolFunction *function; /* of a call or a cast */
    SolCall call;
    SolValue *arg_values; /* for the row engine */
    uint64_t value_row;
    SolValue value;

    SolRemembered at_root;
    SolRemembered below_root;
    SolRemembered uncoded;
    struct SolEntryCache *entries;
    const SolDictionary *outcomes; /* of a CASE that chooses among constants */
} SolNode;

/* A conjunct of a filter, with how it has done lately. */
typedef struct SolTerm {
    SolNode *node;
    size_t cost;
    size_t rows_seen;
    size_t rows_passed;
} SolTerm;

struct SolEvaluator {
    const SolContext *context;
    SolArena *arena;
    SolColumnList input;
    SolNode **roots;
    size_t root_count;
    SolNode **table; /* every node, by hash */
    size_t table_size;
    size_t node_count;
    SOL_LIST(SolNode *) volatiles;
    SOL_LIST(SolTerm) terms;
    uint64_t morsel;
    uint64_t last_frame; /* also numbers the row engine's rows */
    size_t batches_filtered;
    bool is_lambda; /* it keeps no results for entries: its caller may hold those of several calls at once */
};

struct SolLambda {
    SolEvaluator *evaluator; /* over the parameters, then the captured columns */
    size_t parameter_count;
    size_t first_captured; /* among the call's arguments */
    SolValue *input;
};

/* The rows that a node is evaluated for: a batch, a dictionary's entries, or some rows of another frame. */
typedef struct SolFrame {
    SolEvaluator *evaluator;
    SolArena *scratch;
    uint64_t id;
    size_t rows;
    const SolVector *columns; /* of the root frame */
    const SolVector *entries; /* or else the one column there is */
    const struct SolFrame *parent;
    uint64_t root_id;
    const uint32_t *in_parent;
    const uint32_t *in_root;
} SolFrame;

/* Whether two nodes do the same thing, whatever their arguments. */
bool sol_expr_same_node(const SolExpr *a, const SolExpr *b);

SolFrame sol_frame_root(SolEvaluator *evaluator, SolArena *scratch, const SolVector *columns, size_t rows);
/* The rows of `parent` where the mask is set. */
SolFrame sol_frame_select(const SolFrame *parent, const uint8_t *mask);

/* A frame has at least one row. */
SolVector sol_node_evaluate(const SolFrame *frame, SolNode *node);
/* The same, but never coded. */
SolVector sol_node_evaluate_uncoded(const SolFrame *frame, SolNode *node);
/* AND, OR, CASE, COALESCE, and IN over items that are not constants. */
SolVector sol_node_evaluate_lazy(const SolFrame *frame, SolNode *node);

/* The arguments of a call, a cast or a comparison, never coded. */
void sol_node_evaluate_operands(const SolFrame *frame, SolNode *node, SolVector *operands);

/* Whether a NULL argument makes a call, a cast or a comparison NULL, and spares the arguments after it. */
SOL_INLINE bool sol_node_is_strict(const SolNode *node) {
    return node->function ? !(node->function->flags & SOL_SEES_NULLS) : node->expr->comparison != SOL_NULL_SAFE_EQ;
}

/* The argument that is evaluated at that turn. */
SOL_INLINE size_t sol_node_operand_at(const SolNode *node, size_t turn) {
    return node->function && node->function->flags & SOL_DIVISOR_FIRST ? 1 - turn : turn;
}

/* Evaluates a node whose sole column is coded once for each entry. Returns false if that would not pay, or if an
 * entry raises, which only a row that uses it may do. */
bool sol_node_evaluate_entries(const SolFrame *frame, SolNode *node, SolVector *result);
/* The node's cost, which is small if it has results for the entries of its column. */
size_t sol_node_cost(const SolFrame *frame, const SolNode *node);
/* Whether to evaluate the node for all rows of the frame although only `wanted` of them are needed. */
bool sol_node_runs_dense(const SolFrame *frame, const SolNode *node, size_t wanted);
