/* The small pieces of text that table formats spell files, folders and features with. */
#include "io/tables/names.h"

bool sol_starts_with(const char *text, const char *prefix) { return !strncmp(text, prefix, strlen(prefix)); }

bool sol_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    return length >= strlen(suffix) && !strcmp(text + length - strlen(suffix), suffix);
}

int64_t sol_take_number(const char **text) {
    const char *start = *text;
    int64_t number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text) {
        if (__builtin_mul_overflow(number, 10, &number) || __builtin_add_overflow(number, **text - '0', &number))
            return -1;
    }
    return *text == start ? -1 : number;
}

static bool is_letter(char character) { return (character | 0x20) >= 'a' && (character | 0x20) <= 'z'; }
static bool is_digit(char character) { return character >= '0' && character <= '9'; }

static int hex_digit(char character) {
    if (is_digit(character))
        return character - '0';
    return is_letter(character) && (character | 0x20) <= 'f' ? (character | 0x20) - 'a' + 10 : -1;
}

int sol_hex_byte(const char *digits) {
    return hex_digit(digits[0]) < 0 || hex_digit(digits[1]) < 0 ? -1 : hex_digit(digits[0]) * 16 + hex_digit(digits[1]);
}

char *sol_percent_decode(SolArena *arena, const char *text) {
    char *decoded = sol_strdup(arena, text);
    char *end = decoded;
    for (; *text; text++) {
        int byte = *text == '%' ? sol_hex_byte(text + 1) : -1;
        if (byte > 0) {
            *end++ = (char)byte;
            text += 2;
        } else {
            *end++ = *text;
        }
    }
    *end = '\0';
    return decoded;
}

char *sol_percent_encode(SolArena *arena, const char *text, const char *kept) {
    SolText encoded = {.arena = arena};
    for (; *text; text++) {
        if (is_letter(*text) || is_digit(*text) || strchr(kept, *text))
            sol_text_putc(&encoded, *text);
        else
            sol_text_printf(&encoded, "%%%02X", (uint8_t)*text);
    }
    return sol_text_string(&encoded);
}

char *sol_uuid_text(SolArena *arena, const void *bytes) {
    return sol_spell_uuid(SOL_NEW_ARRAY(arena, char, SOL_UUID_LENGTH + 1), bytes);
}

bool sol_is_one_of(const char *name, const char *const *names) {
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names;
}

SolNameList sol_split_names(SolArena *arena, const char *text, char separator) {
    SolNameList names = {0};
    while (*text) {
        const char *end = strchrnul(text, separator);
        SOL_PUSH(arena, &names, sol_strndup(arena, text, (size_t)(end - text)));
        text = end + (*end != '\0');
    }
    return names;
}
