/* Each thread has a stack of handlers and one of held mutexes. Raising unlocks down to a handler, and jumps to it. */
#include "core/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct Handler {
    sigjmp_buf resume;
    SolError *error;
    SolMutex *held_at_entry;
    struct Handler *outer;
} Handler;

static _Thread_local Handler *innermost_handler;
static _Thread_local SolMutex *last_held_mutex;

bool sol_try(void (*body)(void *argument), void *argument, SolError *error) {
    Handler handler;
    handler.error = error;
    handler.held_at_entry = last_held_mutex;
    handler.outer = innermost_handler;
    if (sigsetjmp(handler.resume, 0))
        return false;
    innermost_handler = &handler;
    body(argument);
    innermost_handler = handler.outer;
    return true;
}

void sol_rethrow(const SolError *error) {
    Handler *handler = innermost_handler;
    if (!handler) {
        /* Only tests come here: every entry point of the library has a handler. */
        fprintf(stderr, "[%s] %s\n", error->error_class, error->message);
        __builtin_trap();
    }
    memmove(handler->error, error, sizeof *error);
    while (last_held_mutex != handler->held_at_entry)
        sol_unlock(last_held_mutex);
    innermost_handler = handler->outer;
    siglongjmp(handler->resume, 1);
}

/* A message that was cut must not end in half a UTF-8 character. */
static void mark_as_cut(char *message, size_t capacity) {
    size_t end = capacity - sizeof "...";
    while (end > 0 && (message[end] & 0xC0) == 0x80)
        end--;
    memcpy(message + end, "...", sizeof "...");
}

static void describe(SolError *error, long position, const char *error_class, const char *format, va_list arguments) {
    error->position = position;
    snprintf(error->error_class, sizeof error->error_class, "%s", error_class);
    if (vsnprintf(error->message, sizeof error->message, format, arguments) >= (int)sizeof error->message)
        mark_as_cut(error->message, sizeof error->message);
}

#define DESCRIBE(error, position, error_class, format)                                                                 \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        describe(error, position, error_class, format, arguments);                                                     \
        va_end(arguments);                                                                                             \
    } while (0)

void sol_raise(const char *error_class, const char *format, ...) {
    SolError error;
    DESCRIBE(&error, SOL_NO_POSITION, error_class, format);
    sol_rethrow(&error);
}

void sol_raise_at(long position, const char *error_class, const char *format, ...) {
    SolError error;
    DESCRIBE(&error, position, error_class, format);
    sol_rethrow(&error);
}

void sol_raise_errno(int code, const char *format, ...) {
    SolError error;
    DESCRIBE(&error, SOL_NO_POSITION, SOL_IO_ERROR, format);
    char reason[128];
    sol_raise(SOL_IO_ERROR, "%s: %s", error.message, strerror_r(code, reason, sizeof reason));
}

bool sol_error_is_fatal(const SolError *error) {
    static const char *const fatal_classes[] = {SOL_OUT_OF_MEMORY, SOL_CANCELLED, SOL_TIMED_OUT, SOL_IO_ERROR,
                                                SOL_INTERNAL_ERROR};
    for (size_t i = 0; i < SOL_COUNT_OF(fatal_classes); i++)
        if (!strcmp(error->error_class, fatal_classes[i]))
            return true;
    return false;
}

static uintptr_t find_stack_bottom(void) {
    pthread_attr_t attributes;
    void *bottom = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes))
        return UINTPTR_MAX;
    pthread_attr_getstack(&attributes, &bottom, &size);
    pthread_attr_destroy(&attributes);
    return (uintptr_t)bottom;
}

void sol_check_stack(void) {
    enum { RESERVE = 96 * 1024 };
    static _Thread_local uintptr_t bottom;
    if (!bottom)
        bottom = find_stack_bottom();
    if ((uintptr_t)__builtin_frame_address(0) - bottom < RESERVE)
        sol_raise(SOL_LIMIT_EXCEEDED, "The statement or its data is nested too deeply for this thread's stack.");
}

void sol_lock(SolMutex *mutex) {
    pthread_mutex_lock(&mutex->native);
    mutex->held_before = last_held_mutex;
    last_held_mutex = mutex;
}

void sol_unlock(SolMutex *mutex) {
    last_held_mutex = mutex->held_before;
    pthread_mutex_unlock(&mutex->native);
}

bool sol_succeeds(void (*body)(void *argument), void *argument) {
    SolError error;
    if (sol_try(body, argument, &error))
        return true;
    if (sol_error_is_fatal(&error))
        sol_rethrow(&error);
    return false;
}
