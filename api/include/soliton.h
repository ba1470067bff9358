/* Soliton: a vectorized execution kernel that runs Spark SQL over Parquet, lakehouse tables and Arrow.
 *
 * Errors.     A function that can fail returns a soliton_status, and on failure fills `error` unless that is NULL.
 * Ownership.  Text and values that you pass are copied. Whatever you receive, you free with the function named
 *             beside it, in any order: scripts, streams and arrays all outlive the handle that they came from.
 * Threads.    Any thread may call any function. On one connection, planning and commands take turns, while queries run
 *             side by side; cancelling and progress never wait. One script, plan or stream serves one thread at a time.
 *             All connections share one bounded pool of workers, which start on first use.
 * The host.   The library installs no signal handler, prints nothing, never exits, and ignores the locale. A forked
 *             child may open connections of its own, and use those of its parent that were idle.
 * Text is UTF-8. */
#ifndef SOLITON_H
#define SOLITON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SOLITON_API __attribute__((visibility("default")))

/* Arrow's C data and stream interfaces, under the guards that let them coexist with other declarations. */

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

/* ---- Errors ---- */

typedef enum soliton_status {
    SOLITON_OK,
    SOLITON_DONE,  /* not a failure: a script has no more results */
    SOLITON_ERROR, /* in the SQL, the data or the arguments */
    SOLITON_CANCELLED,
    SOLITON_TIMED_OUT,
    SOLITON_OUT_OF_MEMORY,
    SOLITON_IO_ERROR,
    SOLITON_UNSUPPORTED,
    SOLITON_INTERNAL_ERROR,
} soliton_status;

typedef struct soliton_error {
    char error_class[96]; /* Spark's, where Spark has one: "DIVIDE_BY_ZERO" */
    char message[1024];
    int64_t position; /* a byte offset in the SQL text, or -1 */
} soliton_error;

/* Such as "0.1.0". */
SOLITON_API const char *soliton_version(void);
/* Frees text that the library returned. Accepts NULL. */
SOLITON_API void soliton_text_free(char *text);

/* ---- Connections ---- */

/* Holds settings, registered tables and functions, temporary objects and the history of statements. */
typedef struct soliton_connection soliton_connection;

SOLITON_API soliton_status soliton_open(soliton_connection **connection, soliton_error *error);
/* Accepts NULL. Results that are still open stay readable. */
SOLITON_API void soliton_close(soliton_connection *connection);

/* As `SET name = value`. */
SOLITON_API soliton_status soliton_set(soliton_connection *connection, const char *name, const char *value,
                                       soliton_error *error);
/* Free `*value` with soliton_text_free. */
SOLITON_API soliton_status soliton_get(soliton_connection *connection, const char *name, char **value,
                                       soliton_error *error);

/* Names a Parquet file, glob or folder, the root of a Delta, Iceberg or Hudi table, or an Iceberg metadata file.
 * Each statement that uses the name sees what is there at that time. Replaces whatever had the name. */
SOLITON_API soliton_status soliton_register_path(soliton_connection *connection, const char *name, const char *path,
                                                 soliton_error *error);
/* Names Arrow data. The stream is read to its end and released, even on failure. Its arrays are not copied: any
 * number of queries read them in place, and they are released, on any thread, once the name and those are gone. */
SOLITON_API soliton_status soliton_register_arrow(soliton_connection *connection, const char *name,
                                                  struct ArrowArrayStream *stream, soliton_error *error);
/* Likewise, but copies the rows into a temporary table, and releases each batch before it asks for the next. That table
 * spills, so the stream may be larger than memory. */
SOLITON_API soliton_status soliton_copy_arrow(soliton_connection *connection, const char *name,
                                              struct ArrowArrayStream *stream, soliton_error *error);
/* Forgets a registered name or a temporary object. No file is touched. */
SOLITON_API soliton_status soliton_unregister(soliton_connection *connection, const char *name, soliton_error *error);

/* ---- Queries ----
 *
 * A result is a stream of record batches. The query works only while you wait in `get_next`, and keeps a bounded
 * number of rows ahead. If it fails midway, `get_next` returns an errno value from then on, and `get_last_error`
 * gives "[ERROR_CLASS] message". Releasing the stream early abandons the query. */

/* Runs all statements of `sql`, and gives the result of the last; if that has none, a stream with no columns.
 * With a NULL `result`, the rows are dropped. */
SOLITON_API soliton_status soliton_query(soliton_connection *connection, const char *sql,
                                         struct ArrowArrayStream *result, soliton_error *error);
/* How a result failed, with its class; SOLITON_OK if it has not. */
SOLITON_API soliton_status soliton_result_status(struct ArrowArrayStream *result, soliton_error *error);

/* Cancels the scripts and results of the connection that are open now. Returns false if there are none. */
SOLITON_API bool soliton_cancel(soliton_connection *connection);
/* From 0 to 1 for the statement that is working now, or -1 if none is. */
SOLITON_API double soliton_progress(soliton_connection *connection);

/* ---- Scripts: several results, parameters, and cancellation of one query ---- */

typedef struct soliton_script soliton_script;

/* Nothing is parsed or run yet. Free the script with soliton_script_free. */
SOLITON_API soliton_status soliton_script_create(soliton_connection *connection, const char *sql,
                                                 soliton_script **script, soliton_error *error);
/* Accepts NULL. Statements that were not reached never run. */
SOLITON_API void soliton_script_free(soliton_script *script);

typedef enum soliton_type {
    SOLITON_TYPE_NULL,
    SOLITON_TYPE_BOOLEAN,       /* `integer` */
    SOLITON_TYPE_INT,           /* `integer` */
    SOLITON_TYPE_BIGINT,        /* `integer` */
    SOLITON_TYPE_DOUBLE,        /* `real` */
    SOLITON_TYPE_DECIMAL,       /* `bytes`, such as "-12.50" */
    SOLITON_TYPE_STRING,        /* `bytes` */
    SOLITON_TYPE_BINARY,        /* `bytes` */
    SOLITON_TYPE_DATE,          /* `integer` days since 1970 */
    SOLITON_TYPE_TIMESTAMP,     /* `integer` microseconds since 1970, UTC */
    SOLITON_TYPE_TIMESTAMP_NTZ, /* likewise, on a wall clock */
    SOLITON_TYPE_TIME,          /* `integer` microseconds since midnight */
    SOLITON_TYPE_INTERVAL,      /* `integer` microseconds */
} soliton_type;

typedef struct soliton_value {
    soliton_type type;
    int64_t integer;
    double real;
    const char *bytes;
    size_t length; /* of `bytes` */
} soliton_value;

/* Gives a value to `:name`, or with a NULL name to the next `?`. */
SOLITON_API soliton_status soliton_script_bind(soliton_script *script, const char *name, soliton_value value,
                                               soliton_error *error);
/* Binds the columns of one row of a record batch, of any types, by their names or in order. */
SOLITON_API soliton_status soliton_script_bind_arrow(soliton_script *script, const struct ArrowSchema *schema,
                                                     const struct ArrowArray *batch, int64_t row, bool by_name,
                                                     soliton_error *error);

/* Runs statements up to the next that has a result, or returns SOLITON_DONE. Consecutive queries share work, but
 * results and errors come as if they ran one by one. A failure, also in a result, ends the script. */
SOLITON_API soliton_status soliton_script_next(soliton_script *script, struct ArrowArrayStream *result,
                                               soliton_error *error);
/* Runs all that is left, as soliton_query does. */
SOLITON_API soliton_status soliton_script_finish(soliton_script *script, struct ArrowArrayStream *result,
                                                 soliton_error *error);
/* Stops the script and its results for good, whether or not they have started. Safe in a signal handler. */
SOLITON_API void soliton_script_cancel(soliton_script *script);

/* ---- Functions that the host supplies ---- */

typedef struct soliton_function {
    const char *name;                  /* hides a built-in scalar function of that name */
    const char *const *argument_types; /* in SQL, such as "decimal(10,2)"; arguments are cast implicitly */
    size_t argument_count;
    const char *result_type;
    bool is_volatile; /* whether equal arguments may give different results */

    /* Computes a batch of rows, NULLs included. Workers call it at the same time, and it must not use the connection.
     *
     * `arguments` is a record batch with a column for each. It and its schema are released after the call, unless you
     * have moved them. Fill `result` with as many rows, in the layout that query results use for the type; for any
     * other layout, fill `result_schema` too. Or write `error->message` and return false. */
    bool (*call)(void *state, struct ArrowSchema *schema, struct ArrowArray *arguments,
                 struct ArrowSchema *result_schema, struct ArrowArray *result, soliton_error *error);
    void *state;
    /* If not NULL, called once when the function is no longer needed, even if registering it fails. */
    void (*destroy)(void *state);
} soliton_function;

/* Replaces the host's function of the same name, if there is one. */
SOLITON_API soliton_status soliton_register_function(soliton_connection *connection, const soliton_function *function,
                                                     soliton_error *error);

/* ---- Plans, for hosts with a planner of their own ----
 *
 * A plan owns the expressions and relations made in it, which never change and may be used more than once. Names and
 * types are resolved when it runs, just as in SQL. A constructor that fails returns NULL, and so do all later ones:
 * check only soliton_script_from_plan, which reports the first failure. */

typedef struct soliton_plan soliton_plan;
typedef struct soliton_expr soliton_expr;
typedef struct soliton_relation soliton_relation;

/* Returns NULL if memory has run out. Free the plan with soliton_plan_free, which accepts NULL. */
SOLITON_API soliton_plan *soliton_plan_create(void);
SOLITON_API void soliton_plan_free(soliton_plan *plan);

/* `qualifier` is NULL, or a table's name or alias. */
SOLITON_API const soliton_expr *soliton_expr_column(soliton_plan *plan, const char *qualifier, const char *name);
SOLITON_API const soliton_expr *soliton_expr_literal(soliton_plan *plan, soliton_value value);
/* Any scalar or aggregate function, or an operator: "+", "=", "<=>", "and", "not", "in", "like", "isnull"... */
SOLITON_API const soliton_expr *soliton_expr_call(soliton_plan *plan, const char *function,
                                                  const soliton_expr *const *arguments, size_t count);
/* The same call of an aggregate function, over distinct values. */
SOLITON_API const soliton_expr *soliton_expr_distinct(soliton_plan *plan, const soliton_expr *call);
/* `branches` are condition, result, condition, result..., and perhaps the ELSE. */
SOLITON_API const soliton_expr *soliton_expr_case(soliton_plan *plan, const soliton_expr *const *branches,
                                                  size_t count);
SOLITON_API const soliton_expr *soliton_expr_cast(soliton_plan *plan, const soliton_expr *value, const char *type);
SOLITON_API const soliton_expr *soliton_expr_field(soliton_plan *plan, const soliton_expr *value, const char *name);
/* Names a column of a projection or an aggregate. */
SOLITON_API const soliton_expr *soliton_expr_alias(soliton_plan *plan, const soliton_expr *value, const char *name);

typedef enum soliton_join_kind {
    SOLITON_JOIN_INNER,
    SOLITON_JOIN_LEFT,
    SOLITON_JOIN_RIGHT,
    SOLITON_JOIN_FULL,
    SOLITON_JOIN_SEMI,
    SOLITON_JOIN_ANTI,
} soliton_join_kind;

typedef struct soliton_sort_key {
    const soliton_expr *expr;
    bool descending;
    bool nulls_first;
} soliton_sort_key;

/* Any table or view that the connection knows by name. */
SOLITON_API const soliton_relation *soliton_plan_scan(soliton_plan *plan, const char *table);
/* Gives all the columns a new qualifier. */
SOLITON_API const soliton_relation *soliton_plan_alias(soliton_plan *plan, const soliton_relation *input,
                                                       const char *name);
SOLITON_API const soliton_relation *soliton_plan_filter(soliton_plan *plan, const soliton_relation *input,
                                                        const soliton_expr *condition);
SOLITON_API const soliton_relation *soliton_plan_project(soliton_plan *plan, const soliton_relation *input,
                                                         const soliton_expr *const *columns, size_t count);
/* With a NULL condition, every pair of rows matches. */
SOLITON_API const soliton_relation *soliton_plan_join(soliton_plan *plan, soliton_join_kind kind,
                                                      const soliton_relation *left, const soliton_relation *right,
                                                      const soliton_expr *condition);
/* Gives the keys, then the aggregates. */
SOLITON_API const soliton_relation *soliton_plan_aggregate(soliton_plan *plan, const soliton_relation *input,
                                                           const soliton_expr *const *keys, size_t key_count,
                                                           const soliton_expr *const *aggregates,
                                                           size_t aggregate_count);
SOLITON_API const soliton_relation *soliton_plan_sort(soliton_plan *plan, const soliton_relation *input,
                                                      const soliton_sort_key *keys, size_t count);
SOLITON_API const soliton_relation *soliton_plan_limit(soliton_plan *plan, const soliton_relation *input, int32_t count,
                                                       int32_t offset);
SOLITON_API const soliton_relation *soliton_plan_union_all(soliton_plan *plan, const soliton_relation *first,
                                                           const soliton_relation *second);

/* A script of one query. The plan may be freed, extended or run again at once. */
SOLITON_API soliton_status soliton_script_from_plan(soliton_connection *connection, soliton_plan *plan,
                                                    const soliton_relation *root, soliton_script **script,
                                                    soliton_error *error);

/* ---- Clusters, for hosts that schedule tasks and move bytes between processes of one build ---- */

/* Makes each query of the script give its tasks in place of its rows, with at most `partitions` in a stage. Besides
 * queries, the script may only change settings and define temporary views, functions and variables.
 * The result has a row for each task:
 *     stage        INT         each stage comes after those that it reads
 *     description  BINARY      for soliton_task_create
 *     writes       ARRAY<INT>  the exchanges that it gives blocks for; none in the last stage, which gives the rows
 *     shuffled     ARRAY<INT>  the exchanges of which it needs the blocks addressed to its place in the stage
 *     broadcast    ARRAY<INT>  the exchanges of which it needs all blocks
 *     result       STRUCT      always NULL, with the query's columns as its fields */
SOLITON_API soliton_status soliton_script_distribute(soliton_script *script, size_t partitions, soliton_error *error);

/* A script whose one result is the task's blocks or rows. A block is a row (exchange INT, reader INT, position BIGINT,
 * bytes BINARY). `blocks` is taken even on failure, is read when the script runs, and must not use the connection.
 * Blocks with no bytes are ignored. */
SOLITON_API soliton_status soliton_task_create(soliton_connection *connection, const void *description, size_t size,
                                               struct ArrowArrayStream *blocks, soliton_script **script,
                                               soliton_error *error);

/* ---- Profiles ---- */

typedef enum soliton_profile_format { SOLITON_PROFILE_JSON, SOLITON_PROFILE_HTML } soliton_profile_format;

/* What each operator cost, in the statements that have ended: those of the script, or of the connection's last
 * script. HTML is one self-contained page. Free `*text` with soliton_text_free. */
SOLITON_API soliton_status soliton_script_profile(soliton_script *script, soliton_profile_format format, char **text,
                                                  soliton_error *error);
SOLITON_API soliton_status soliton_profile(soliton_connection *connection, soliton_profile_format format, char **text,
                                           soliton_error *error);

#ifdef __cplusplus
}
#endif

#endif
