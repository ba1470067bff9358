/* What a connection knows by name. An object is counted, so a result can go on reading one that was dropped. */
#pragma once

#include "io/store.h"
#include "planner/statement.h"

typedef enum SolObjectKind {
    SOL_OBJECT_PATH,
    SOL_OBJECT_ARROW,
    SOL_OBJECT_TABLE,
    SOL_OBJECT_VIEW,
    SOL_OBJECT_FUNCTION,
    SOL_OBJECT_VARIABLE
} SolObjectKind;

typedef struct SolObject {
    struct SolObject *next;
    atomic_size_t references;
    SolMemory *memory;
    SolArena *arena;
    SolObjectKind kind;
    const char *name;
    const char *path;
    SolRelation relation;
    SOL_LIST(const SolStore *) stores; /* the rows of a temporary table */
    const SolFunction *function;       /* the host's; or NULL, for one made by `function_sql` */
    const char *function_sql;
    SolVariable variable;
} SolObject;

/* The objects that have names. Functions and variables are each named apart from the rest. */
typedef struct SolObjects {
    SolObject *first;
} SolObjects;

/* An object in a scope under `parent`. It dies with `holder` unless it was published by then. */
SolObject *sol_object_create(SolMemory *parent, SolMemory *holder, SolObjectKind kind, const char *name);
/* Keeps the object for as long as `holder` lives. */
void sol_object_hold(SolObject *object, SolMemory *holder);

/* These return NULL if there is none of that name. */
SolObject *sol_objects_find(const SolObjects *objects, const char *name);
SolObject *sol_objects_find_function(const SolObjects *objects, const char *name);
SolObject *sol_objects_find_variable(const SolObjects *objects, const char *name);
/* The names of the tables and views, copied into `arena`. */
SolNameList sol_objects_names(const SolObjects *objects, SolArena *arena);
/* Replaces the object of the same name, if there is one. */
void sol_objects_publish(SolObjects *objects, SolObject *object);
void sol_objects_remove(SolObjects *objects, SolObject *object);
