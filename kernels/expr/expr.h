/* Bound expressions: typed, with every implicit cast spelled out. They are immutable, so trees may share nodes. */
#pragma once

#include "core/context.h"
#include "core/vector.h"

/* Columns are known by an id that is unique in the statement, never by position. 0 is no column. */
typedef uint32_t SolColumnId;

typedef struct SolColumn {
    SolColumnId id;
    const SolType *type;
    const char *name; /* for results and EXPLAIN only */
} SolColumn;

typedef SOL_LIST(SolColumn) SolColumnList;

SolColumn sol_column_new(SolContext *context, const char *name, const SolType *type);
/* The column's position in the list, or -1. */
long sol_column_find(const SolColumnList *columns, SolColumnId id);

typedef enum SolExprKind {
    SOL_EXPR_CONSTANT,
    SOL_EXPR_COLUMN, /* also a lambda's parameter */
    SOL_EXPR_CALL,   /* arithmetic too, as the functions "+", "-", "*", "/", "%", "div" and "negative" */
    SOL_EXPR_CAST,
    SOL_EXPR_COMPARE, /* both arguments have the same type */
    SOL_EXPR_AND,     /* two or more arguments; each sees only the rows that those before left undecided */
    SOL_EXPR_OR,
    SOL_EXPR_NOT,
    SOL_EXPR_IS_NULL,
    SOL_EXPR_IN,       /* the value, then the items, all of one type */
    SOL_EXPR_CASE,     /* condition, result, ..., and last the ELSE, which is always present */
    SOL_EXPR_COALESCE, /* lazy, like CASE */
    SOL_EXPR_FIELD,    /* a field of the struct that is its argument */
    SOL_EXPR_LAMBDA,   /* its argument is the body; only ever an argument of a CALL */
    SOL_EXPR_SUBQUERY, /* never leaves the binder */
} SolExprKind;

typedef enum SolComparison { SOL_EQ, SOL_NE, SOL_LT, SOL_LE, SOL_GT, SOL_GE, SOL_NULL_SAFE_EQ } SolComparison;

typedef struct SolExpr SolExpr;
typedef struct SolFunction SolFunction;
typedef SOL_LIST(const SolExpr *) SolExprList;

struct SolExpr {
    SolExprKind kind;
    const SolType *type;
    SolExprList args;
    bool can_raise;   /* for some input, here or in an argument; such an expression must not see more rows */
    bool is_volatile; /* rand() and its kin, here or in an argument */
    uint32_t size;    /* nodes in the tree, counting a shared one each time */
    bool is_foldable; /* made of constants alone */
    bool is_literal;  /* a constant as it was written: beside a decimal, an integer one takes only its own digits */
    union {
        SolValue constant;
        SolColumn column;
        struct {
            const SolFunction *function;
            const void *data; /* what the type rule worked out, such as a compiled pattern */
            bool can_raise;   /* the function itself */
            /* What sol_expr_call takes to bind it again, `is_literal` included. NULL for the host's functions. */
            const char *written_name;
            SolExprList written_args;
        } call;
        struct {
            bool is_try;
        } cast;
        SolComparison comparison;
        const struct SolValueSet *set; /* of an IN whose items are all constants; else NULL */
        size_t field;
        SolColumnList parameters;
        void *subquery;
    };
};

typedef struct SolSortKey {
    const SolExpr *expr;
    bool descending;
    bool nulls_first;
} SolSortKey;

typedef SOL_LIST(SolSortKey) SolSortKeyList;

/* Constructors. They allocate in the context's arena, apply Spark's coercions, and raise Spark's analysis errors
 * without a position. They fold the constant operands that they coerce, but never their own node. */
const SolExpr *sol_expr_constant(SolContext *context, const SolType *type, SolValue value);
const SolExpr *sol_expr_integer(SolContext *context, const SolType *type, int64_t value);
const SolExpr *sol_expr_boolean(SolContext *context, bool value);
const SolExpr *sol_expr_string(SolContext *context, const char *text);
const SolExpr *sol_expr_null(SolContext *context, const SolType *type);
const SolExpr *sol_expr_column(SolContext *context, SolColumn column);
/* Returns `value` itself if it has that type. */
const SolExpr *sol_expr_cast(SolContext *context, const SolExpr *value, const SolType *type);
const SolExpr *sol_expr_try_cast(SolContext *context, const SolExpr *value, const SolType *type);
const SolExpr *sol_expr_compare(SolContext *context, SolComparison comparison, const SolExpr *left,
                                const SolExpr *right);
/* These flatten nested ones. No terms give TRUE and FALSE, and one term gives itself. */
const SolExpr *sol_expr_and(SolContext *context, SolExprList terms);
const SolExpr *sol_expr_or(SolContext *context, SolExprList terms);
const SolExpr *sol_expr_not(SolContext *context, const SolExpr *value);
const SolExpr *sol_expr_is_null(SolContext *context, const SolExpr *value);
const SolExpr *sol_expr_in(SolContext *context, SolExprList value_and_items);
/* An even number of arguments gets ELSE NULL. */
const SolExpr *sol_expr_case(SolContext *context, SolExprList branches);
const SolExpr *sol_expr_field(SolContext *context, const SolExpr *value, size_t field);
const SolExpr *sol_expr_lambda(SolContext *context, SolColumnList parameters, const SolExpr *body);
/* Any scalar function, by its name in lower case. The result need not be a CALL: "coalesce" and "if" are not. */
const SolExpr *sol_expr_call(SolContext *context, const char *name, SolExprList args);

/* A list in the context's arena: SOL_EXPRS(context, a, b). */
SolExprList sol_expr_list(SolContext *context, const SolExpr *const *items, size_t count);
#define SOL_EXPRS(context, ...)                                                                                        \
    sol_expr_list(context, (const SolExpr *[]){__VA_ARGS__}, SOL_COUNT_OF(((const SolExpr *[]){__VA_ARGS__})))

/* The type that both widen to in a UNION, CASE or VALUES, or NULL if there is none. */
const SolType *sol_common_type(SolContext *context, const SolType *a, const SolType *b);

/* Whether CAST is allowed, and whether a function's argument or a stored value is cast without being asked to. */
bool sol_can_cast(const SolType *from, const SolType *to);
bool sol_can_cast_implicitly(const SolType *from, const SolType *to);
/* Whether the cast keeps every value distinct and in order, and never fails. */
bool sol_cast_is_lossless(const SolType *from, const SolType *to);
/* Whether values can be compared: no map lies inside. */
bool sol_type_is_orderable(const SolType *type);

/* The same node over other arguments of the same types. */
const SolExpr *sol_expr_with_args(SolContext *context, const SolExpr *expr, SolExprList args);

/* Rebuilds a tree from the top. Where `replace` returns non-NULL, that stands for the node and all below it. */
typedef const SolExpr *SolExprReplacer(void *state, const SolExpr *expr);
const SolExpr *sol_expr_replace(SolContext *context, const SolExpr *expr, SolExprReplacer *replace, void *state);

/* Replaces constant subtrees by their values. One that raises stays, to raise only if a row reaches it. */
const SolExpr *sol_expr_fold(SolContext *context, const SolExpr *expr);
/* Evaluates an expression that reads no column; the value lives in the context's arena. */
SolValue sol_expr_value(SolContext *context, const SolExpr *expr);

/* Volatile expressions equal only themselves. */
bool sol_expr_equal(const SolExpr *a, const SolExpr *b);
/* Adds the columns that `expr` reads and the list lacks. Lambda parameters are not among them. */
void sol_expr_collect_columns(SolArena *arena, const SolExpr *expr, SolColumnList *columns);
/* Adds the terms of an AND, or else the expression. */
void sol_expr_collect_conjuncts(SolArena *arena, const SolExpr *expr, SolExprList *conjuncts);
/* The function's name if `expr` is a CALL, else "". */
const char *sol_expr_function_name(const SolExpr *expr);
/* SQL-like text for EXPLAIN. */
void sol_expr_print(SolText *text, const SolExpr *expr);
