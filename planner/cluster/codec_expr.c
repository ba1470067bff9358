/* Expressions on the wire. What a type rule works out, such as a compiled pattern, cannot travel, so a call goes as
 * it was written, is bound again on arrival, and then gets the arguments that the rewrites left it. */
#include "planner/cluster/codec.h"

#include "kernels/functions/function.h"

void sol_wire_column(SolWire *wire, SolColumn *column) {
    SOL_WIRE(wire, column->id);
    sol_wire_type(wire, &column->type);
    sol_wire_text(wire, &column->name);
}

void sol_wire_columns(SolWire *wire, SolColumnList *columns) {
    SOL_WIRE_EACH (column, wire, *columns)
        sol_wire_column(wire, column);
}

static void carry_call(SolWire *wire, SolExpr *expr) {
    if (!wire->reading && !expr->call.written_name)
        sol_raise(SOL_UNSUPPORTED, "The function `%s` exists only in this process.", expr->call.function->name);
    sol_wire_text(wire, &expr->call.written_name);
    sol_wire_exprs(wire, &expr->call.written_args);
    if (wire->reading) {
        const SolExpr *bound = sol_expr_call(wire->context, expr->call.written_name, expr->call.written_args);
        SOL_ASSERT(bound->kind == SOL_EXPR_CALL && sol_type_equal(bound->type, expr->type));
        expr->call = bound->call;
    }
}

static const void *carry_expr(SolWire *wire, const void *object) {
    SolExpr *expr = (SolExpr *)object;
    /* Only an argument as written can be a subquery, and there only its type counts. */
    if (expr && expr->kind == SOL_EXPR_SUBQUERY)
        expr = (SolExpr *)sol_expr_column(wire->context, sol_column_new(wire->context, "subquery", expr->type));
    SOL_WIRE_ARRAY(wire, expr, 1);
    SOL_WIRE(wire, expr->kind);
    SOL_WIRE(wire, expr->is_literal);
    SOL_WIRE(wire, expr->is_foldable);
    sol_wire_type(wire, &expr->type);
    sol_wire_exprs(wire, &expr->args);
    switch (expr->kind) {
    case SOL_EXPR_CONSTANT: sol_wire_value(wire, expr->type, &expr->constant); return expr;
    case SOL_EXPR_COLUMN: sol_wire_column(wire, &expr->column); return expr;
    case SOL_EXPR_CALL: carry_call(wire, expr); break;
    case SOL_EXPR_CAST: SOL_WIRE(wire, expr->cast.is_try); break;
    case SOL_EXPR_COMPARE: SOL_WIRE(wire, expr->comparison); break;
    case SOL_EXPR_FIELD: SOL_WIRE(wire, expr->field); break;
    case SOL_EXPR_LAMBDA: sol_wire_columns(wire, &expr->parameters); break;
    default: break;
    }
    return wire->reading ? sol_expr_with_args(wire->context, expr, expr->args) : expr;
}

void sol_wire_expr(SolWire *wire, const SolExpr **expr) { sol_wire_object(wire, expr, carry_expr); }

void sol_wire_exprs(SolWire *wire, SolExprList *exprs) {
    SOL_WIRE_EACH (expr, wire, *exprs)
        sol_wire_expr(wire, expr);
}

void sol_wire_sort_keys(SolWire *wire, SolSortKeyList *keys) {
    SOL_WIRE_EACH (key, wire, *keys) {
        sol_wire_expr(wire, &key->expr);
        SOL_WIRE(wire, key->descending);
        SOL_WIRE(wire, key->nulls_first);
    }
}

void sol_wire_aggregate_call(SolWire *wire, SolAggregateCall *call) {
    SolAggregateRequest request = wire->reading ? (SolAggregateRequest){0} : *call->request;
    sol_wire_text(wire, &request.name);
    sol_wire_exprs(wire, &request.args);
    sol_wire_expr(wire, &request.filter);
    SOL_WIRE(wire, request.distinct);
    SOL_WIRE(wire, request.ignore_nulls);
    sol_wire_sort_keys(wire, &request.within_group);
    if (wire->reading) {
        *call = sol_aggregate_bind(wire->context, &request);
        call->filter = NULL;
        call->args = (SolExprList){0};
    }
    sol_wire_type(wire, &call->type);
    sol_wire_exprs(wire, &call->args);
    sol_wire_expr(wire, &call->filter);
    SOL_WIRE(wire, call->distinct);
}
