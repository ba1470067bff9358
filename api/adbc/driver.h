/* What the parts of the ADBC driver share. */
#pragma once

#include "api/adbc/abi.h"
#include "api/script.h"

#define SOL_INVALID_STATE "INVALID_STATE"

/* The one catalog and schema, under Spark's default names. */
#define SOL_ADBC_CATALOG "spark_catalog"
#define SOL_ADBC_SCHEMA "default"

/* One call from the host. Each kind of call uses a few of these members. */
typedef struct SolAdbcCall {
    AdbcHandle *handle, *other;
    const char *key, *value;
    void *out;
    void *more;
    SolArena *scratch; /* lasts for the call */
} SolAdbcCall;

/* Runs `body`, and turns what it raises into a status. */
AdbcStatusCode sol_adbc_call(void (*body)(SolAdbcCall *call), SolAdbcCall call, AdbcError *error);
/* A handle's state. Raises if it was never made, or is released. */
void *sol_adbc_state(const AdbcHandle *handle);
/* The connection behind an initialized AdbcConnection. */
soliton_connection *sol_adbc_connection(const AdbcHandle *handle);

/* Raises unless each is NULL, empty or ours. */
void sol_adbc_check_namespace(const char *catalog, const char *schema);

typedef SOL_LIST(struct ArrowArrayStream *) SolStreamList;

/* Takes one or more streams of one schema, and gives their batches in turn. */
void sol_adbc_chain(SolStreamList streams, struct ArrowArrayStream *out);

/* These fill their part of the driver's table. */
void sol_adbc_add_connection_calls(AdbcDriver *driver);
void sol_adbc_add_metadata_calls(AdbcDriver *driver);
void sol_adbc_add_statement_calls(AdbcDriver *driver);
