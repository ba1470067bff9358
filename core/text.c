/* The strings and growable text of core/arena.h. */
#include "core/arena.h"
#include "core/watch.h"

#include <stdio.h>

char *sol_strndup(SolArena *arena, const char *text, size_t length) {
    char *copy = sol_arena_alloc(arena, length + 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *sol_strdup(SolArena *arena, const char *text) { return sol_strndup(arena, text, strlen(text)); }

char *sol_text_reserve(SolText *text, size_t size) {
    if (size >= text->capacity - text->length) {
        size_t capacity = SOL_MAX(text->length + SOL_MIN(size, SIZE_MAX / 2) + 1, 2 * text->capacity + 48);
        text->data = sol_copy_bytes(sol_arena_alloc(text->arena, capacity), text->data, text->length);
        text->capacity = capacity;
    }
    return text->data + text->length;
}

void sol_text_append(SolText *text, const void *bytes, size_t size) {
    if (size)
        memcpy(sol_text_reserve(text, size), bytes, size);
    text->length += size;
}

void sol_text_puts(SolText *text, const char *string) { sol_text_append(text, string, strlen(string)); }

void sol_text_putc(SolText *text, char character) {
    *sol_text_reserve(text, 1) = character;
    text->length++;
}

void sol_text_vprintf(SolText *text, const char *format, va_list arguments) {
    char *end = sol_text_reserve(text, 0);
    size_t room = text->capacity - text->length;
    va_list first_try;
    va_copy(first_try, arguments);
    int size = vsnprintf(end, room, format, first_try);
    va_end(first_try);
    SOL_ASSERT(size >= 0);
    if ((size_t)size >= room)
        vsnprintf(sol_text_reserve(text, (size_t)size), (size_t)size + 1, format, arguments);
    text->length += (size_t)size;
}

void sol_text_printf(SolText *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    sol_text_vprintf(text, format, arguments);
    va_end(arguments);
}

char *sol_sprintf(SolArena *arena, const char *format, ...) {
    SolText text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    sol_text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

char *sol_text_string(SolText *text) {
    *sol_text_reserve(text, 0) = '\0';
    return text->data;
}

static int ascii_lower(char character) { return character >= 'A' && character <= 'Z' ? character + 32 : character; }

bool sol_name_equal(const char *a, const char *b) {
    for (; ascii_lower(*a) == ascii_lower(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}
