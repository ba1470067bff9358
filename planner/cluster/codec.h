/* The pieces of the wire format. One function both writes and reads each thing, so the two cannot disagree: it takes
 * the thing's address, and fills it in only when reading. */
#pragma once

#include "planner/cluster/wire.h"
#include "planner/plan_map.h"

typedef struct SolWire {
    SolContext *context;
    SolArena *arena;
    bool reading;
    SolText bytes;
    size_t offset; /* when reading */
    /* Objects that several others point to travel once. */
    SolPlanMap numbers;
    SOL_LIST(const void *) objects;
    SolExchangeOpener *open_exchange;
    void *opener_state;
} SolWire;

void sol_wire_bytes(SolWire *wire, void *bytes, size_t size);
/* For anything that holds no pointer. */
#define SOL_WIRE(wire, place) sol_wire_bytes(wire, (void *)&(place), sizeof(place))

/* Makes room for `count` zeroed items when reading. */
#define SOL_WIRE_ARRAY(wire, array, count)                                                                             \
    ((wire)->reading ? (void)((array) = sol_arena_calloc((wire)->arena, count, sizeof *(array))) : (void)0)
/* Carries the length of a list, and loops over its items. */
#define SOL_WIRE_EACH(item, wire, list)                                                                                \
    SOL_WIRE(wire, (list).count);                                                                                      \
    SOL_WIRE_ARRAY(wire, (list).items, (list).count);                                                                  \
    SOL_EACH (item, list)

/* Carries whether a pointer is set. */
bool sol_wire_present(SolWire *wire, const void *pointer);
/* Carries `*pointer`, which may be NULL. `carry` is called the first time only, and when reading makes the object. */
void sol_wire_object(SolWire *wire, void *pointer, const void *(*carry)(SolWire *wire, const void *object));

void sol_wire_text(SolWire *wire, const char **text);
void sol_wire_type(SolWire *wire, const SolType **type);
void sol_wire_value(SolWire *wire, const SolType *type, SolValue *value);
void sol_wire_indexes(SolWire *wire, SolIndexList *indexes);

void sol_wire_column(SolWire *wire, SolColumn *column);
void sol_wire_columns(SolWire *wire, SolColumnList *columns);
void sol_wire_expr(SolWire *wire, const SolExpr **expr);
void sol_wire_exprs(SolWire *wire, SolExprList *exprs);
void sol_wire_sort_keys(SolWire *wire, SolSortKeyList *keys);
void sol_wire_aggregate_call(SolWire *wire, SolAggregateCall *call);

void sol_wire_scan(SolWire *wire, SolScanPlan *scan);
