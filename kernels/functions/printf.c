/* format_string and format_number, after Java's Formatter and DecimalFormat in the US locale. */
#include "kernels/expr/build.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/families.h"
#include "kernels/functions/floating.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/spelling.h"
#include "kernels/functions/text.h"

#include <math.h>

enum { MOST_PLACES = 340, MOST_WIDTH = 1 << 20 };

/* A finite number as decimal digits: digits * 10^exponent. */
typedef struct Number {
    bool is_negative;
    SolUint128 digits;
    int exponent;
    int error; /* the sign of the true magnitude minus that of the digits */
} Number;

static double real_of(const SolType *type, const SolValue *value) {
    return type->id == SOL_FLOAT ? value->f32 : value->f64;
}

static Number number_of(const SolType *type, const SolValue *value) {
    if (!sol_type_is_floating(type)) {
        SolInt128 exact = sol_value_to_integer(type, value);
        return (Number){exact < 0, sol_magnitude(exact), -sol_decimal_for_type(type)->scale, 0};
    }
    double real = real_of(type, value);
    SolDigits printed = sol_double_digits(real);
    bool can_tell = printed.exponent < 0 && printed.exponent >= -SOL_MOST_EXACT_POWER;
    double excess = can_tell ? fma(fabs(real), sol_exact_powers[-printed.exponent], -(double)printed.digits) : 0;
    return (Number){signbit(real), printed.digits, printed.exponent, SOL_ORDER(excess, 0)};
}

/* Half even goes by the true value, and half up by the digits. */
static void round_number(Number *number, int places, SolRounding rounding) {
    if (number->exponent >= -places)
        return;
    SolInt128 digits = (SolInt128)number->digits;
    int shift = number->exponent + places;
    if (rounding == SOL_HALF_EVEN && number->error) {
        digits = 10 * digits + number->error;
        shift--;
    }
    sol_decimal_shift(digits, shift, rounding, &digits);
    *number = (Number){number->is_negative, (SolUint128)digits, -places, 0};
}

typedef struct Layout {
    int least_whole;
    int least_places;
    int most_places;
    int group; /* digits between commas, or 0 */
} Layout;

/* The magnitude of a number that has been rounded to the layout. */
static void add_plain(SolText *text, Number number, Layout layout) {
    char digits[SOL_SPELLING_CAPACITY];
    int count = number.digits ? (int)sol_spell_decimal((SolInt128)number.digits, 0, digits) : 0;
    int point = count ? count + number.exponent : 0;
    while (count && digits[count - 1] == '0')
        count--;
    int places = SOL_MAX(layout.least_places, count - point);
    for (int i = point - SOL_MAX(SOL_MAX(point, layout.least_whole), !places); i < point + places; i++) {
        if (i == point)
            sol_text_putc(text, '.');
        sol_text_putc(text, i >= 0 && i < count ? digits[i] : '0');
        if (layout.group && i < point - 1 && (point - 1 - i) % layout.group == 0)
            sol_text_putc(text, ',');
    }
}

static void add_scientific(SolText *text, Number number, int places) {
    int exponent = number.digits ? sol_decimal_digits((SolInt128)number.digits) + number.exponent - 1 : 0;
    round_number(&number, places - exponent, SOL_HALF_UP);
    exponent = number.digits ? sol_decimal_digits((SolInt128)number.digits) + number.exponent - 1 : 0;
    number.exponent -= exponent;
    add_plain(text, number, (Layout){1, places, places, 0});
    sol_text_printf(text, "e%+03d", exponent);
}

/* %[index$][flags][width][.precision]conversion */
typedef struct Specifier {
    size_t index; /* from 1; 0 for the next argument */
    char flags[8];
    int64_t width;
    int64_t precision; /* -1 for none */
    char conversion;
} Specifier;

static bool scan_specifier(SolScanner *scanner, Specifier *specifier) {
    *specifier = (Specifier){.precision = -1};
    SolScanner ahead = *scanner;
    int64_t index;
    if (sol_scan_digits(&ahead, 9, &index) && sol_scan_char(&ahead, '$')) {
        if (!index)
            sol_raise("INVALID_PARAMETER_VALUE.ZERO_INDEX", "The arguments of a format are numbered from 1.");
        specifier->index = (size_t)index;
        *scanner = ahead;
    }
    for (size_t i = 0;
         i + 1 < sizeof specifier->flags && !sol_scan_done(scanner) && *scanner->at && strchr("-#+ 0,(<", *scanner->at);
         i++)
        specifier->flags[i] = *scanner->at++;
    sol_scan_digits(scanner, 9, &specifier->width);
    if ((sol_scan_char(scanner, '.') && !sol_scan_digits(scanner, 9, &specifier->precision)) || sol_scan_done(scanner))
        return false;
    specifier->conversion = *scanner->at++;
    return specifier->width <= MOST_WIDTH && specifier->precision <= MOST_WIDTH;
}

static bool has_flag(const Specifier *specifier, char flag) { return strchr(specifier->flags, flag); }

static void add_copies(SolText *text, char character, int64_t count) {
    for (; count > 0; count--)
        sol_text_putc(text, character);
}

/* Adds a number's magnitude with its sign and leading zeros. */
static void add_signed(SolText *text, const Specifier *specifier, bool is_negative, const SolText *magnitude,
                       bool may_pad) {
    bool in_parentheses = is_negative && has_flag(specifier, '(');
    sol_text_puts(text, in_parentheses             ? "("
                        : is_negative              ? "-"
                        : has_flag(specifier, '+') ? "+"
                        : has_flag(specifier, ' ') ? " "
                                                   : "");
    if (may_pad && has_flag(specifier, '0'))
        add_copies(text, '0', specifier->width - (int64_t)(text->length + magnitude->length + in_parentheses));
    sol_text_append(text, magnitude->data, magnitude->length);
    sol_text_puts(text, in_parentheses ? ")" : "");
}

static void add_decimal(SolText *text, const Specifier *specifier, const SolType *type, const SolValue *value) {
    SolText magnitude = {.arena = text->arena};
    if (sol_type_is_floating(type) && !isfinite(real_of(type, value))) {
        sol_text_puts(&magnitude, isnan(real_of(type, value)) ? "NaN" : "Infinity");
        add_signed(text, specifier, real_of(type, value) < 0, &magnitude, false);
        return;
    }
    char conversion = sol_ascii_lower(specifier->conversion);
    int places = conversion == 'd' ? 0 : specifier->precision < 0 ? 6 : (int)specifier->precision;
    Number number = number_of(type, value);
    if (conversion == 'g') {
        int significant = SOL_MAX(places, 1);
        round_number(&number, significant - sol_decimal_digits((SolInt128)number.digits) - number.exponent,
                     SOL_HALF_UP);
        int whole = number.digits ? sol_decimal_digits((SolInt128)number.digits) + number.exponent : 1;
        conversion = whole < -3 || whole > significant ? 'e' : 'f';
        places = significant - (conversion == 'e' ? 1 : whole);
    }
    if (conversion == 'e') {
        add_scientific(&magnitude, number, places);
    } else {
        round_number(&number, places, SOL_HALF_UP);
        add_plain(&magnitude, number, (Layout){1, places, places, has_flag(specifier, ',') ? 3 : 0});
    }
    add_signed(text, specifier, number.is_negative, &magnitude, true);
}

/* Returns false if the conversion does not take the type. */
static bool add_converted(SolCall *call, SolText *text, const Specifier *specifier, const SolType *type,
                          const SolValue *value) {
    char conversion = sol_ascii_lower(specifier->conversion);
    bool is_whole = sol_type_is_int64_backed(type) && type->id != SOL_DECIMAL && type->id != SOL_BOOLEAN;
    if (conversion == 'b') {
        sol_text_puts(text, !value->is_null && (type->id != SOL_BOOLEAN || value->boolean) ? "true" : "false");
    } else if (conversion == 's' || value->is_null) {
        /* Spark hands Java the numbers that it keeps for dates and times. */
        sol_value_spell(call->context, text,
                        is_whole ? sol_type(type->width == 4   ? SOL_INT
                                            : type->width == 8 ? SOL_BIGINT
                                                               : type->id)
                                 : type,
                        value);
    } else if (conversion == 'd'
                   ? is_whole
                   : strchr("feg", conversion) && (sol_type_is_floating(type) || type->id == SOL_DECIMAL)) {
        add_decimal(text, specifier, type, value);
        return true;
    } else if ((conversion == 'x' || conversion == 'o') && is_whole) {
        SolText digits = {.arena = text->arena};
        sol_text_puts(text, !has_flag(specifier, '#') ? "" : conversion == 'x' ? "0x" : "0");
        sol_text_printf(&digits, conversion == 'x' ? "%llx" : "%llo", (unsigned long long)value->i64);
        add_signed(text, specifier, false, &digits, true);
    } else if (conversion == 'c' && is_whole && (uint64_t)value->i64 <= 0x10FFFF) {
        sol_text_add_code_point(text, value->i32);
    } else {
        return false;
    }
    if (specifier->precision >= 0 && text->length)
        text->length = sol_char_offset((SolSpan){text->data, text->length}, (size_t)specifier->precision);
    return true;
}

static void add_justified(SolText *text, const Specifier *specifier, SolText *piece) {
    SolSpan span = {sol_text_string(piece), piece->length};
    for (size_t i = 0; specifier->conversion >= 'A' && specifier->conversion <= 'Z' && i < piece->length; i++)
        piece->data[i] = sol_ascii_upper(piece->data[i]);
    int64_t missing = specifier->width - (int64_t)sol_char_count(span);
    add_copies(text, ' ', has_flag(specifier, '-') ? 0 : missing);
    sol_text_add(text, span);
    add_copies(text, ' ', has_flag(specifier, '-') ? missing : 0);
}

static SolValue format_string(SolCall *call, const SolValue *args) {
    if (args->is_null)
        return SOL_NULL_VALUE;
    SolText text = {.arena = call->arena};
    SolScanner format = sol_scanner_of(&args->string);
    for (size_t ordinary = 0, index = 0; !sol_scan_done(&format);) {
        if (!sol_scan_char(&format, '%')) {
            sol_text_putc(&text, *format.at++);
            continue;
        }
        const char *start = format.at - 1;
        Specifier specifier;
        SolText piece = {.arena = call->arena};
        bool is_sound = scan_specifier(&format, &specifier);
        if (specifier.conversion == '%' || specifier.conversion == 'n') {
            sol_text_putc(&piece, specifier.conversion == '%' ? '%' : '\n');
        } else {
            index = has_flag(&specifier, '<') ? index : specifier.index ? specifier.index : ++ordinary;
            is_sound = is_sound && index && index < call->arg_count && specifier.conversion &&
                       strchr("bBsSdfeEgGxXocC", specifier.conversion) &&
                       add_converted(call, &piece, &specifier, sol_arg_type(call, index), &args[index]);
        }
        if (!is_sound)
            return sol_fail(call, "INVALID_PARAMETER_VALUE.FORMAT",
                            "The specifier '%.*s' is unknown, has no argument, or does not take its argument's type.",
                            (int)(format.at - start), start);
        add_justified(&text, &specifier, &piece);
    }
    return sol_text_value(&text);
}

/* A prefix, a picture made of # 0 , and . and a suffix. */
typedef struct NumberPattern {
    SolSpan prefix;
    Layout layout;
    SolSpan suffix;
} NumberPattern;

static NumberPattern read_number_pattern(SolSpan source) {
    source = source.length ? source : sol_span_of("#,##0");
    NumberPattern pattern = {.prefix = {source.data, 0}};
    Layout *layout = &pattern.layout;
    size_t i = 0;
    while (i < source.length && !strchr("#0,.", source.data[i]))
        pattern.prefix.length = ++i;
    bool has_point = false;
    for (int since_comma = -1; i < source.length && source.data[i] && strchr("#0,.", source.data[i]); i++) {
        char symbol = source.data[i];
        has_point |= symbol == '.';
        *(has_point ? &layout->least_places : &layout->least_whole) += symbol == '0';
        layout->most_places += has_point && symbol != '.';
        since_comma = symbol == ',' ? 0 : since_comma + (since_comma >= 0 && !has_point);
        layout->group = SOL_MAX(since_comma, 0);
    }
    /* Java gives a picture with a point but no 0 one whole digit. */
    layout->least_whole += has_point && !layout->least_whole && !layout->least_places;
    pattern.suffix = sol_span_from(source, i);
    if (memchr(source.data, ';', source.length) || memchr(source.data, '\'', source.length) ||
        (pattern.suffix.length && *pattern.suffix.data == 'E'))
        sol_raise(SOL_UNSUPPORTED, "`format_number` does not support exponents, quotes or a negative part in '%.*s'.",
                  SOL_SPAN_ARGS(source));
    return pattern;
}

static SolValue format_number(SolCall *call, const SolValue *args) {
    const SolType *type = sol_arg_type(call, 0);
    bool has_pattern = sol_arg_type(call, 1)->id == SOL_STRING;
    if (!has_pattern && args[1].i32 < 0)
        return SOL_NULL_VALUE;
    int places = SOL_MIN(args[1].i32, MOST_PLACES);
    NumberPattern pattern = has_pattern ? read_number_pattern(sol_span(&args[1]))
                                        : (NumberPattern){{"", 0}, {1, places, places, 3}, {"", 0}};
    if (sol_type_is_floating(type) && !isfinite(real_of(type, args)))
        return sol_span_value(sol_span_of(isnan(real_of(type, args)) ? "NaN" : real_of(type, args) < 0 ? "-∞" : "∞"));
    Number number = number_of(type, args);
    if (memchr(pattern.prefix.data, '%', pattern.prefix.length) ||
        memchr(pattern.suffix.data, '%', pattern.suffix.length))
        number.exponent += 2;
    round_number(&number, pattern.layout.most_places, SOL_HALF_EVEN);
    SolText text = {.arena = call->arena};
    sol_text_puts(&text, number.is_negative ? "-" : "");
    sol_text_add(&text, pattern.prefix);
    add_plain(&text, number, pattern.layout);
    sol_text_add(&text, pattern.suffix);
    return sol_text_value(&text);
}

static const SolFunction functions[] = {
    {"format_string", "string, any?... -> string", format_string, .flags = SOL_SEES_NULLS | SOL_RAISES,
     .aliases = "printf"},
    {"format_number", "numeric, int -> string", .body = format_number},
    {"format_number", "numeric, string -> string", format_number, .flags = SOL_RAISES},
};

const SolFamily sol_printf_family = SOL_FAMILY("Formatting", functions);
