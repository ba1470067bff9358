/* Bump allocation for things that die together, with the lists and text built on it. One thread at a time. */
#pragma once

#include "core/memory.h"

#include <stdarg.h>

typedef struct SolArena SolArena;

typedef struct SolArenaMark {
    struct SolArenaBlock *block;
    size_t used;
} SolArenaMark;

/* The arena dies with `memory`, or earlier by sol_arena_destroy. */
SolArena *sol_arena_create(SolMemory *memory);
void sol_arena_destroy(SolArena *arena);
SolMemory *sol_arena_memory(const SolArena *arena);
/* All bytes ever handed out, rewound or not: the difference of two readings is what a step took. */
size_t sol_arena_allocated(const SolArena *arena);

/* Uninitialized, aligned to 16 bytes; to 64 from 256 bytes up. */
void *sol_arena_alloc(SolArena *arena, size_t size) __attribute__((returns_nonnull));
/* Zeroed. Raises if the product overflows. */
void *sol_arena_calloc(SolArena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *sol_arena_copy(SolArena *arena, const void *source, size_t size) __attribute__((returns_nonnull));

/* Rewinding frees what was allocated since the mark, and keeps the blocks for reuse. */
SolArenaMark sol_arena_mark(const SolArena *arena);
void sol_arena_rewind(SolArena *arena, SolArenaMark mark);
void sol_arena_reset(SolArena *arena);

#define SOL_NEW(arena, Type) ((Type *)sol_arena_calloc(arena, 1, sizeof(Type)))
#define SOL_NEW_ARRAY(arena, Type, count) ((Type *)sol_arena_calloc(arena, count, sizeof(Type)))
/* Uninitialized, for buffers on a hot path. */
#define SOL_BUFFER(arena, Type, count) ((Type *)sol_arena_alloc(arena, (size_t)(count) * sizeof(Type)))

/* A growable list in an arena; zeroed, it is empty. Copies of a list share items, so push to only one of them. */
#define SOL_LIST(Type)                                                                                                 \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        size_t count;                                                                                                  \
        size_t capacity;                                                                                               \
    }

void *sol_list_grow(SolArena *arena, void *items, size_t count, size_t *capacity, size_t item_size);

#define SOL_PUSH(arena, list, ...)                                                                                     \
    do {                                                                                                               \
        __typeof__(*(list)->items) pushed_item = (__VA_ARGS__);                                                        \
        __typeof__(list) pushed_to = (list);                                                                           \
        if (pushed_to->count >= pushed_to->capacity)                                                                   \
            pushed_to->items =                                                                                         \
                sol_list_grow(arena, pushed_to->items, pushed_to->count, &pushed_to->capacity, sizeof pushed_item);    \
        pushed_to->items[pushed_to->count++] = pushed_item;                                                            \
    } while (0)

/* Loops with `item` pointing at each element. `list` is evaluated more than once. */
#define SOL_EACH(item, list)                                                                                           \
    for (__typeof__(&*(list).items) item = (list).items; (list).count && item < (list).items + (list).count; item++)

typedef SOL_LIST(const char *) SolNameList;
typedef SOL_LIST(size_t) SolIndexList;

/* NUL-terminated copies. */
char *sol_strdup(SolArena *arena, const char *text);
char *sol_strndup(SolArena *arena, const char *text, size_t length);
char *sol_sprintf(SolArena *arena, const char *format, ...) SOL_PRINTF(2);

/* Growable bytes. Start one as `SolText text = {.arena = arena}`. */
typedef struct SolText {
    SolArena *arena;
    char *data;
    size_t length;
    size_t capacity;
} SolText;

/* Makes room for `size` more bytes and returns where they start; the caller then adds to `length`. */
char *sol_text_reserve(SolText *text, size_t size);
void sol_text_append(SolText *text, const void *bytes, size_t size);
void sol_text_puts(SolText *text, const char *string);
void sol_text_putc(SolText *text, char character);
void sol_text_printf(SolText *text, const char *format, ...) SOL_PRINTF(2);
void sol_text_vprintf(SolText *text, const char *format, va_list arguments);
/* The bytes so far, NUL-terminated. */
char *sol_text_string(SolText *text);

/* Equality that ignores ASCII case, in any locale. */
bool sol_name_equal(const char *a, const char *b);
