/* Soliton: a vectorized execution kernel that runs Spark SQL over Parquet, lakehouse tables and Arrow.
 *
 * Errors.     A function that can fail returns a soliton_status, and on failure fills `error` unless that is NULL.
 * Ownership.  Text and values that you pass are copied. Whatever you receive, you free with the function named
 *             beside it, in any order: scripts, streams and arrays all outlive the handle that they came from.
 * Threads.    Any thread may call any function. Calls on one connection take turns, except those that cancel or ask
 *             for progress, which never wait for a query. One script, plan or stream serves one thread at a time.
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
