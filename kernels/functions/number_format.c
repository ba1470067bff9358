/* to_number and to_char, whose formats are pictures of a number such as `$9,990.00MI`. */

#include "kernels/functions/decimal.h"
#include "kernels/functions/families.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/spelling.h"
#include "kernels/functions/text.h"

/* In order: [S | MI] [$] whole [. places] [$] [S | MI | PR]. */
typedef struct Picture {
    char sign_before; /* 'S', 'M' or 0 */
    bool dollar_before;
    SolSpan whole; /* of 0, 9 and commas */
    bool has_point;
    bool dollar_after;
    char sign_after; /* 'S', 'M', 'P' or 0 */
    int whole_digits;
    int places;
} Picture;

static char scan_sign_token(SolScanner *scanner) {
    return sol_scan_word(scanner, "S") ? 'S' : sol_scan_word(scanner, "MI") ? 'M' : 0;
}

_Noreturn static void raise_bad_picture(const char *subclass, SolSpan source, SolArena *arena) {
    sol_raise(sol_sprintf(arena, "INVALID_FORMAT.%s", subclass),
              "The number format '%.*s' is invalid. It must be [S|MI] [$] digits [. digits] [$] [S|MI|PR], with 1 to "
              "38 digits as 0 or 9, and commas only between those before the point.",
              SOL_SPAN_ARGS(source));
}

static const Picture *compile_picture(SolArena *arena, SolSpan source) {
    SolScanner scanner = sol_scanner(source.data, source.length);
    Picture *picture = SOL_NEW(arena, Picture);
    SolText whole = {.arena = arena};
    picture->sign_before = scan_sign_token(&scanner);
    picture->dollar_before = sol_scan_char(&scanner, '$');
    for (; !sol_scan_done(&scanner) && *scanner.at && strchr("09,Gg", *scanner.at); scanner.at++) {
        picture->whole_digits += sol_is_digit(*scanner.at);
        sol_text_putc(&whole, sol_is_digit(*scanner.at) ? *scanner.at : ',');
    }
    picture->whole = sol_span_of(sol_text_string(&whole));
    picture->has_point = sol_scan_char(&scanner, '.') || sol_scan_word(&scanner, "D");
    while (sol_scan_char(&scanner, '0') || sol_scan_char(&scanner, '9'))
        picture->places++;
    picture->dollar_after = sol_scan_char(&scanner, '$');
    picture->sign_after = sol_scan_word(&scanner, "PR") ? 'P' : scan_sign_token(&scanner);
    if (!source.length)
        raise_bad_picture("EMPTY", source, arena);
    if (picture->has_point && sol_scan_char(&scanner, '.'))
        raise_bad_picture("WRONG_NUM_TOKEN", source, arena);
    if (!sol_scan_done(&scanner) || (picture->sign_before && picture->sign_after) ||
        (picture->dollar_before && picture->dollar_after))
        raise_bad_picture("UNEXPECTED_TOKEN", source, arena);
    if (picture->whole_digits + picture->places < 1 || picture->whole_digits + picture->places > SOL_MAX_PRECISION)
        raise_bad_picture("WRONG_NUM_DIGIT", source, arena);
    if (whole.length && (*whole.data == ',' || whole.data[whole.length - 1] == ',' || strstr(whole.data, ",,")))
        raise_bad_picture("CONT_THOUSANDS_SEPS", source, arena);
    return picture;
}

static void bind_picture(SolBinding *binding) {
    SolValue source = sol_bind_constant(binding, 1);
    if (source.is_null) {
        binding->instead = sol_expr_null(binding->context, binding->type ? binding->type : sol_type(SOL_DECIMAL));
        return;
    }
    const Picture *picture = binding->data = compile_picture(binding->context->arena, sol_span(&source));
    if (!binding->type)
        binding->type = sol_type_decimal(picture->whole_digits + picture->places, picture->places);
}

static bool scan_sign(SolScanner *scanner, char token) {
    return token == 'S' ? sol_scan_sign(scanner) : token == 'M' && sol_scan_char(scanner, '-');
}

/* The text lines up with the picture from the right. A group that starts with 0 must be full. */
static bool scan_whole(SolScanner *scanner, SolSpan picture, SolInt128 *number) {
    size_t length = 0;
    while (length < sol_scan_left(scanner) && (sol_is_digit(scanner->at[length]) || scanner->at[length] == ','))
        length++;
    if (length > picture.length)
        return false;
    size_t missing = picture.length - length;
    for (size_t i = 0; i < missing; i++)
        if (picture.data[i] == '0' && (!i || picture.data[i - 1] == ','))
            return false;
    for (size_t i = missing; i < picture.length; i++, scanner->at++) {
        if ((*scanner->at == ',') != (picture.data[i] == ','))
            return false;
        *number = *scanner->at == ',' ? *number : *number * 10 + (*scanner->at - '0');
    }
    return true;
}

static bool scan_number(SolScanner scanner, const Picture *picture, SolInt128 *number) {
    bool in_brackets = picture->sign_after == 'P' && sol_scan_char(&scanner, '<');
    bool is_negative = in_brackets || scan_sign(&scanner, picture->sign_before);
    if (picture->dollar_before && !sol_scan_char(&scanner, '$'))
        return false;
    sol_scan_blanks(&scanner);
    const char *start = scanner.at;
    if (!scan_whole(&scanner, picture->whole, number))
        return false;
    bool has_digits = scanner.at > start;
    bool has_point = picture->has_point && sol_scan_char(&scanner, '.');
    for (int place = 0; place < picture->places; place++) {
        bool has_digit = has_point && !sol_scan_done(&scanner) && sol_is_digit(*scanner.at);
        *number = *number * 10 + (has_digit ? *scanner.at++ - '0' : 0);
        has_digits |= has_digit;
    }
    if ((picture->dollar_after && !sol_scan_char(&scanner, '$')) || (in_brackets && !sol_scan_char(&scanner, '>')))
        return false;
    *number = scan_sign(&scanner, picture->sign_after) || is_negative ? -*number : *number;
    return has_digits && sol_scan_done(&scanner);
}

static SolValue to_number(SolCall *call, const SolValue *args) {
    SolInt128 number = 0;
    if (scan_number(sol_scanner_trimmed(sol_span(args).data, args->string.length), call->data, &number))
        return sol_decimal_value(call->expr->type, number);
    return sol_fail(call, "INVALID_FORMAT.MISMATCH_INPUT", "The input '%.*s' does not match the format '%.*s'.",
                    SOL_SPAN_ARGS(sol_span(&args[0])), SOL_SPAN_ARGS(sol_span(&args[1])));
}

/* Fills the picture's whole part from the right. */
static void put_whole(char *target, SolSpan picture, SolSpan digits, char overflow) {
    for (size_t i = picture.length; i--;) {
        size_t group = i;
        while (group && picture.data[group - 1] != ',')
            group--;
        bool is_padded = picture.data[group] == '0';
        if (picture.data[i] == ',')
            target[i] = overflow || digits.length || is_padded ? (overflow ? ' ' : ',') : ' ';
        else
            target[i] = overflow ? overflow : digits.length ? digits.data[--digits.length] : is_padded ? '0' : ' ';
    }
}

static char sign_character(char token, bool is_negative) {
    return is_negative ? (token == 'P' ? '>' : '-') : token == 'S' ? '+' : ' ';
}

static SolValue to_char(SolCall *call, const SolValue *args) {
    const Picture *picture = call->data;
    const SolType *type = sol_arg_type(call, 0);
    SolInt128 number = sol_decimal_get(type, args);
    char digits[SOL_SPELLING_CAPACITY];
    size_t length = sol_spell_decimal((SolInt128)sol_magnitude(number), type->scale, digits);
    SolSpan whole = {digits, length - type->scale - (type->scale > 0)};
    SolSpan fraction = {digits + length - type->scale, type->scale};
    while (fraction.length && fraction.data[fraction.length - 1] == '0')
        fraction.length--;
    if (*digits == '0')
        whole.length = 0;
    char overflow = whole.length > (size_t)picture->whole_digits || fraction.length > (size_t)picture->places ? '#' : 0;

    char *text = sol_string_buffer(call, picture->whole.length + (size_t)picture->places + 8);
    char *at = text + (picture->sign_before || (picture->sign_after == 'P' && number < 0));
    char *sign_end = at;
    if (picture->dollar_before)
        *at++ = '$';
    put_whole(at, picture->whole, whole, overflow);
    at += picture->whole.length;
    char *point = at;
    if (picture->has_point)
        *at++ = '.';
    for (size_t place = 0; place < (size_t)picture->places; place++)
        *at++ = overflow ? overflow : place < fraction.length ? fraction.data[place] : '0';
    if (sign_end > text) { /* the sign goes next to what follows it */
        *text = ' ';
        while (sign_end < at && *sign_end == ' ')
            sign_end++;
        sign_end[-1] = picture->sign_before ? sign_character(picture->sign_before, number < 0) : '<';
    }
    if (picture->has_point && point > text && point[-1] == ' ')
        point[-1] = '0';
    if (picture->dollar_after)
        *at++ = '$';
    for (int i = 0; picture->sign_after && i < (picture->sign_after == 'P' && number >= 0 ? 2 : 1); i++)
        *at++ = sign_character(picture->sign_after, number < 0);
    return sol_string_value(text, (size_t)(at - text));
}

static const SolFunction functions[] = {
    {"to_number", "string, string -> decimal", to_number, .bind = bind_picture, .flags = SOL_RAISES},
    {"try_to_number", "string, string -> decimal", to_number, .bind = bind_picture, .flags = SOL_TRY},
    {"to_char", "decimal, string -> string", to_char, .bind = bind_picture, .aliases = "to_varchar"},
};

const SolFamily sol_number_format_family = SOL_FAMILY("Pictures of numbers", functions);
