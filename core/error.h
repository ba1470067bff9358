/* Errors unwind to the nearest sol_try, as in PostgreSQL. Code in between needs no cleanup path, because memory,
 * files and library handles belong to a scope (core/memory.h) and held mutexes are released on the way.
 * Never raise through a frame of the host or of another library. */
#pragma once

#include "core/base.h"

#include <pthread.h>

enum { SOL_NO_POSITION = -1 };

typedef struct SolError {
    char error_class[96]; /* Spark's class where Spark has one */
    char message[1024];
    long position; /* byte offset in the SQL text, or SOL_NO_POSITION */
} SolError;

/* Classes of our own that callers tell apart. */
#define SOL_OUT_OF_MEMORY "OUT_OF_MEMORY"
#define SOL_CANCELLED "QUERY_CANCELLED"
#define SOL_TIMED_OUT "QUERY_TIMED_OUT"
#define SOL_IO_ERROR "IO_ERROR"
#define SOL_UNSUPPORTED "UNSUPPORTED_FEATURE"
#define SOL_LIMIT_EXCEEDED "LIMIT_EXCEEDED"
#define SOL_INTERNAL_ERROR "INTERNAL_ERROR"

_Noreturn void sol_raise(const char *error_class, const char *format, ...) SOL_PRINTF(2) __attribute__((cold));
_Noreturn void sol_raise_at(long position, const char *error_class, const char *format, ...) SOL_PRINTF(3);
/* Raises IO_ERROR with the text of errno value `code` after the message. */
_Noreturn void sol_raise_errno(int code, const char *format, ...) SOL_PRINTF(2);
_Noreturn void sol_rethrow(const SolError *error);

/* Runs `body`. Returns false, with `error` filled, if it raised. */
bool sol_try(void (*body)(void *argument), void *argument, SolError *error);

/* Whether the error comes from the environment (memory, I/O, cancellation, a bug) and not from a value.
 * Code that swallows errors, such as constant folding and the try_ functions, must rethrow these. */
bool sol_error_is_fatal(const SolError *error);
/* Runs `body`. Returns false if it raised an error of a value, and lets a fatal one through. */
bool sol_succeeds(void (*body)(void *argument), void *argument);

/* Guards our own bugs, in every build. Bad input gets sol_raise instead. */
#define SOL_ASSERT(condition)                                                                                          \
    (SOL_LIKELY(condition) ? (void)0 : sol_raise(SOL_INTERNAL_ERROR, "%s:%d: %s", __FILE_NAME__, __LINE__, #condition))
#define SOL_UNREACHABLE() sol_raise(SOL_INTERNAL_ERROR, "%s:%d: unreachable", __FILE_NAME__, __LINE__)

/* Raises LIMIT_EXCEEDED when this thread's stack is nearly used up. Call it in recursion that input drives. */
void sol_check_stack(void);

/* A mutex that a raise releases. Zeroed memory is an unlocked mutex. Unlock in reverse order of locking. */
typedef struct SolMutex {
    pthread_mutex_t native;
    struct SolMutex *held_before;
} SolMutex;

void sol_lock(SolMutex *mutex);
void sol_unlock(SolMutex *mutex);
