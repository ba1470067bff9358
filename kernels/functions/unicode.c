/* Functions that read code points: case, validity and phonetics. */
#include "kernels/functions/families.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/text.h"

#include <utf8proc.h>

enum { CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2, CAPITAL_I_WITH_DOT = 0x130, DOT_ABOVE = 0x307 };

size_t sol_skip_chars(SolSpan *span, size_t count) {
    SolSpan rest = *span;
    size_t skipped = 0;
    /* Each turn takes a run of up to seven ASCII characters, and one character of any kind. */
    for (; rest.length && skipped < count; skipped++) {
        uint64_t high_bits = rest.length >= 8 ? sol_load64(rest.data) & UINT64_C(0x8080808080808080) : 1;
        size_t run = SOL_MIN((size_t)__builtin_ctzll(high_bits | UINT64_C(1) << 63) / 8, count - skipped - 1);
        rest = sol_span_from(rest, run);
        sol_take_char(&rest);
        skipped += run;
    }
    *span = rest;
    return skipped;
}

int32_t sol_take_code_point(SolSpan *span) {
    const uint8_t *bytes = (const uint8_t *)span->data;
    size_t size = sol_char_size((SolSpan){span->data, 4});
    int32_t code_point = size == 1 ? bytes[0] : bytes[0] & (0xFF >> (size + 1));
    /* The second byte's range rules out overlong forms, surrogates and what lies past U+10FFFF. */
    uint8_t least = bytes[0] == 0xE0 ? 0xA0 : bytes[0] == 0xF0 ? 0x90 : 0x80;
    uint8_t most = bytes[0] == 0xED ? 0x9F : bytes[0] == 0xF4 ? 0x8F : 0xBF;
    size_t taken = 1;
    for (; taken < SOL_MIN(size, span->length) && bytes[taken] >= least && bytes[taken] <= most; taken++) {
        code_point = code_point << 6 | (bytes[taken] & 0x3F);
        least = 0x80;
        most = 0xBF;
    }
    *span = sol_span_from(*span, taken);
    return taken < size || (size == 1 && code_point >= 0x80) ? -1 : code_point;
}

void sol_text_add_code_point(SolText *text, int32_t code_point) {
    uint8_t *room = (uint8_t *)sol_text_reserve(text, 4);
    text->length += (size_t)utf8proc_encode_char(code_point < 0 ? SOL_REPLACEMENT_CHARACTER : code_point, room);
}

static bool is_cased(int32_t code_point) {
    return utf8proc_category(code_point) >= UTF8PROC_CATEGORY_LU &&
           utf8proc_category(code_point) <= UTF8PROC_CATEGORY_LT;
}

static void add_lower(SolText *text, int32_t code_point, int32_t before, SolSpan after) {
    if (code_point == CAPITAL_SIGMA && is_cased(before) && !(after.length && is_cased(sol_take_code_point(&after)))) {
        sol_text_add_code_point(text, FINAL_SIGMA);
        return;
    }
    sol_text_add_code_point(text, utf8proc_tolower(code_point));
    if (code_point == CAPITAL_I_WITH_DOT)
        sol_text_add_code_point(text, DOT_ABOVE);
}

/* A small letter that folds to several, such as ß or a ligature, has as many capitals. */
static void add_upper(SolText *text, int32_t code_point, bool is_title) {
    int32_t letters[4] = {code_point};
    utf8proc_ssize_t count = 1;
    if (utf8proc_category(code_point) == UTF8PROC_CATEGORY_LL)
        count = utf8proc_decompose_char(code_point, letters, SOL_COUNT_OF(letters), UTF8PROC_CASEFOLD, NULL);
    sol_text_add_code_point(text,
                            (is_title ? utf8proc_totitle : utf8proc_toupper)(count > 1 ? letters[0] : code_point));
    for (utf8proc_ssize_t i = 1; i < count; i++)
        sol_text_add_code_point(text, is_title ? letters[i] : utf8proc_toupper(letters[i]));
}

typedef enum Case { LOWER, UPPER, TITLE } Case;
static const Case cases[] = {LOWER, UPPER, TITLE};

static SolValue change_case(SolCall *call, const SolValue *args) {
    Case wanted = *(const Case *)call->data;
    SolSpan rest = sol_span(args);
    SolText text = {.arena = call->arena};
    sol_text_reserve(&text, rest.length + 4);
    for (int32_t before = ' '; rest.length;) {
        bool is_capital = wanted == UPPER || (wanted == TITLE && before == ' ');
        if (!(*rest.data & 0x80) && text.length < text.capacity) {
            before = *sol_take_char(&rest).data;
            text.data[text.length++] = is_capital ? sol_ascii_upper((char)before) : sol_ascii_lower((char)before);
            continue;
        }
        int32_t code_point = sol_take_code_point(&rest);
        code_point = code_point < 0 ? SOL_REPLACEMENT_CHARACTER : code_point;
        if (is_capital)
            add_upper(&text, code_point, wanted == TITLE);
        else
            add_lower(&text, code_point, before, rest);
        before = code_point;
    }
    return sol_text_value(&text);
}

/* What each character of two bytes becomes: 0 until it has been looked up, and 1 if that is not two bytes. */
typedef struct PairTable {
    uint16_t changed[1 << 11];
} PairTable;

static uint16_t changed_pair(SolCall *call, SolSpan character) {
    SolValue changed = change_case(call, &SOL_VALUE(string, sol_string(character.data, character.length)));
    uint16_t pair = (uint16_t)sol_load32(changed.string.prefix);
    return changed.string.length == 2 && pair & 0x80 && sol_take_code_point(&character) != CAPITAL_SIGMA ? pair : 1;
}

/* Changes the characters beyond ASCII where they lie. Returns false if one would change its length, or needs context.
 */
static bool change_in_place(SolCall *call, char *bytes, size_t length) {
    PairTable *table = SOL_STATE(call, PairTable);
    for (SolSpan rest = {bytes, length}; rest.length;) {
        size_t ascii =
            rest.length >= 8
                ? (size_t)__builtin_ctzll((sol_load64(rest.data) & UINT64_C(0x8080808080808080)) | UINT64_C(1) << 63) /
                      8
                : 0;
        rest = sol_span_from(rest, ascii);
        SolSpan character = {rest.data, sol_char_size(rest)};
        int32_t code_point = sol_take_code_point(&rest);
        if (code_point < 0 || (code_point >= 0x800 &&
                               (is_cased(code_point) || utf8proc_tolower(code_point) != utf8proc_toupper(code_point))))
            return false;
        if (character.length != 2)
            continue;
        if (!table->changed[code_point])
            table->changed[code_point] = changed_pair(call, character);
        if (table->changed[code_point] == 1)
            return false;
        memcpy(bytes + (character.data - bytes), &table->changed[code_point], 2);
    }
    return true;
}

static bool change_case_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    const SolString *strings = args->data;
    size_t size = SOL_PADDING;
    for (size_t row = 0; row < rows; row++)
        size += strings[row].length;
    uint8_t *beyond_ascii = SOL_BUFFER(call->arena, uint8_t, rows);
    if (!sol_text_kernels()->change_case(strings, rows, *(const Case *)call->data == UPPER, result->data,
                                         sol_arena_alloc(call->arena, size), beyond_ascii))
        return true;
    for (size_t row = 0; row < rows; row++) {
        SolString *string = &SOL_SLOTS(SolString, result)[row];
        char *bytes = (char *)sol_string_data(string);
        if (beyond_ascii[row])
            *string = change_in_place(call, bytes, string->length)
                          ? sol_padded_string(bytes, string->length)
                          : change_case(call, &SOL_VALUE(string, strings[row])).string;
    }
    return true;
}

static bool is_well_formed(SolSpan text) {
    if (sol_is_ascii(text))
        return true;
    while (text.length)
        if (sol_take_code_point(&text) < 0)
            return false;
    return true;
}

static SolValue is_valid_utf8(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(boolean, is_well_formed(sol_span(args)));
}

static SolValue validate_utf8(SolCall *call, const SolValue *args) {
    return is_well_formed(sol_span(args))
               ? *args
               : sol_fail(call, "INVALID_UTF8_STRING", "The string has bytes that are not UTF-8.");
}

SolValue sol_well_formed_value(SolCall *call, SolSpan rest) {
    if (is_well_formed(rest))
        return sol_span_value(rest);
    SolText text = {.arena = call->arena};
    while (rest.length)
        sol_text_add_code_point(&text, sol_take_code_point(&rest));
    return sol_text_value(&text);
}

static SolValue make_valid_utf8(SolCall *call, const SolValue *args) {
    return sol_well_formed_value(call, sol_span(args));
}

SOL_INLINE SolValue ascii(SOL_UNUSED SolCall *call, const SolValue *args) {
    SolSpan text = sol_span(args);
    int32_t code_point = !text.length ? 0 : *text.data & 0x80 ? sol_take_code_point(&text) : *text.data;
    return SOL_VALUE(i32, code_point < 0 ? SOL_REPLACEMENT_CHARACTER : code_point);
}
SOL_LOOP(ascii, int32_t, SolString)

SOL_INLINE SolValue character(SOL_UNUSED SolCall *call, const SolValue *args) {
    uint8_t code = (uint8_t)args->i64;
    char bytes[] = {(char)(code < 0x80 ? code : 0xC0 | code >> 6), (char)(0x80 | (code & 0x3F))};
    return sol_string_value(bytes, args->i64 < 0 ? 0 : 1 + (code >= 0x80));
}
SOL_LOOP(character, SolString, int64_t)

static SolValue soundex(SOL_UNUSED SolCall *call, const SolValue *args) {
    /* 0 is a vowel, which separates equal sounds, and 7 a letter that does not. */
    static const char sounds[] = "01230127022455012623017202";
    SolSpan text = sol_span(args);
    if (!text.length || !sol_is_letter(*text.data))
        return *args;
    char code[] = {sol_ascii_upper(*text.data), '0', '0', '0'};
    char last = sounds[code[0] - 'A'];
    for (size_t i = 1, count = 1; i < text.length && count < sizeof code; i++) {
        char sound = sol_is_letter(text.data[i]) ? sounds[sol_ascii_upper(text.data[i]) - 'A'] : '0';
        if (sound == '7')
            continue;
        if (sound != '0' && sound != last)
            code[count++] = sound;
        last = sound;
    }
    return sol_string_value(code, sizeof code);
}

static SolValue mask(SolCall *call, const SolValue *args) {
    if (args->is_null)
        return SOL_NULL_VALUE;
    SolText text = {.arena = call->arena};
    for (SolSpan rest = sol_span(args); rest.length;) {
        int32_t code_point = sol_take_code_point(&rest);
        utf8proc_category_t category = utf8proc_category(code_point);
        size_t kind = category == UTF8PROC_CATEGORY_LU   ? 1
                      : category == UTF8PROC_CATEGORY_LL ? 2
                      : category == UTF8PROC_CATEGORY_ND ? 3
                                                         : 4;
        if (kind < call->arg_count && !args[kind].is_null)
            sol_text_add(&text, sol_span(&args[kind]));
        else
            sol_text_add_code_point(&text, code_point);
    }
    return sol_text_value(&text);
}

static void bind_mask(SolBinding *binding) {
    for (size_t i = 1; i < binding->args.count; i++) {
        SolValue replacement = sol_bind_constant(binding, i);
        if (!replacement.is_null && sol_char_count(sol_span(&replacement)) != 1)
            sol_raise("DATATYPE_MISMATCH.INPUT_SIZE_NOT_ONE", "Parameter %zu of `mask` must be one character.", i + 1);
    }
}

/* The characters of a string, each as the number that its bytes make. */
static uint32_t *characters_of(SolArena *arena, SolSpan text, size_t *count) {
    uint32_t *characters = SOL_BUFFER(arena, uint32_t, text.length);
    for (*count = 0; text.length; ++*count) {
        SolSpan one = sol_take_char(&text);
        characters[*count] = 0;
        for (size_t i = 0; i < one.length; i++)
            characters[*count] = characters[*count] << 8 | (uint8_t)one.data[i];
    }
    return characters;
}

/* Myers' algorithm, which keeps a column of the table as bits: for ASCII, and 1 to 64 bytes of `pattern`. */
static size_t edit_distance_by_bits(SolSpan pattern, SolSpan text, uint64_t places[128]) {
    for (size_t i = 0; i < pattern.length; i++)
        places[(uint8_t)pattern.data[i]] |= UINT64_C(1) << i;
    uint64_t rises = UINT64_MAX;
    uint64_t falls = 0;
    size_t distance = pattern.length;
    for (size_t i = 0; i < text.length; i++) {
        uint64_t equal = places[(uint8_t)text.data[i]];
        uint64_t level = (((equal & rises) + rises) ^ rises) | equal | falls;
        uint64_t gains = falls | ~(level | rises);
        uint64_t losses = level & rises;
        distance += (gains >> (pattern.length - 1) & 1) - (losses >> (pattern.length - 1) & 1);
        rises = losses << 1 | ~(level | gains << 1 | 1);
        falls = level & (gains << 1 | 1);
    }
    for (size_t i = 0; i < pattern.length; i++)
        places[(uint8_t)pattern.data[i]] = 0;
    return distance;
}

static size_t edit_distance(SolCall *call, SolSpan shorter, SolSpan longer) {
    typedef struct {
        uint64_t of[128];
    } Places;
    if (shorter.length && shorter.length <= 64 && sol_is_ascii(shorter) && sol_is_ascii(longer))
        return edit_distance_by_bits(shorter, longer, SOL_STATE(call, Places)->of);
    SolArenaMark mark = sol_arena_mark(call->arena);
    size_t width;
    size_t height;
    const uint32_t *across = characters_of(call->arena, shorter, &width);
    const uint32_t *down = characters_of(call->arena, longer, &height);
    size_t *costs = SOL_BUFFER(call->arena, size_t, width + 1);
    for (size_t column = 0; column <= width; column++)
        costs[column] = column;
    for (size_t row = 0; row < height; row++) {
        size_t diagonal = costs[0]++;
        for (size_t column = 0; column < width; column++) {
            size_t replaced = diagonal + (across[column] != down[row]);
            diagonal = costs[column + 1];
            costs[column + 1] = SOL_MIN(replaced, SOL_MIN(diagonal, costs[column]) + 1);
        }
        sol_check_interrupt(call->context);
    }
    size_t distance = costs[width];
    sol_arena_rewind(call->arena, mark);
    return distance;
}

static SolValue levenshtein(SolCall *call, const SolValue *args) {
    bool first_is_longer = args[0].string.length > args[1].string.length;
    int32_t distance =
        (int32_t)edit_distance(call, sol_span(&args[first_is_longer]), sol_span(&args[!first_is_longer]));
    return SOL_VALUE(i32, call->arg_count > 2 && distance > args[2].i32 ? -1 : distance);
}

static const SolFunction functions[] = {
    {"lower", "string -> string", change_case, change_case_kernel, .aliases = "lcase", .data = &cases[LOWER]},
    {"upper", "string -> string", change_case, change_case_kernel, .aliases = "ucase", .data = &cases[UPPER]},
    {"initcap", "string -> string", change_case, .data = &cases[TITLE]},
    {"ascii", "string -> int", SOL_LOOPED(ascii)},
    {"char", "bigint -> string", SOL_LOOPED(character), .aliases = "chr"},
    {"is_valid_utf8", "string -> boolean", .body = is_valid_utf8},
    {"make_valid_utf8", "string -> string", .body = make_valid_utf8},
    {"validate_utf8", "string -> string", validate_utf8, .flags = SOL_RAISES},
    {"try_validate_utf8", "string -> string", validate_utf8, .flags = SOL_TRY},
    {"soundex", "string -> string", .body = soundex},
    {"mask", "string, string='X', string='x', string='n', string? -> string", mask, .bind = bind_mask,
     .flags = SOL_SEES_NULLS},
    {"levenshtein", "string, string, int? -> int", .body = levenshtein},
};

const SolFamily sol_unicode_family = SOL_FAMILY("Characters", functions);
