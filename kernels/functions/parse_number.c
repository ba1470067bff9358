/* Numbers from text, and the choice of a parser by type. */
#include "kernels/expr/build.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/floating.h"
#include "kernels/functions/scanner.h"
#include "kernels/functions/spelling.h"

#include <math.h>
#include <stdlib.h>

bool sol_parse_integer(const char *text, size_t length, int64_t *value) {
    SolScanner scanner = sol_scanner_trimmed(text, length);
    bool is_negative = sol_scan_sign(&scanner);
    int64_t leading;
    if (!sol_scan_digits(&scanner, 18, &leading))
        return false;
    *value = is_negative ? -leading : leading;
    for (; !sol_scan_done(&scanner); scanner.at++) {
        int digit = *scanner.at - '0';
        if (!sol_is_digit(*scanner.at) || __builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, is_negative ? -digit : digit, value))
            return false;
    }
    return true;
}

/* A number in decimal notation: its first 38 significant digits times a power of ten. */
typedef struct Notation {
    bool is_negative;
    SolUint128 digits;
    int64_t exponent;
    size_t dropped_count;
    int first_dropped;
    SolScanner mantissa;
} Notation;

SOL_INLINE void add_digit(Notation *number, int digit) {
    if (number->digits < (SolUint128)sol_powers_of_ten[SOL_MAX_PRECISION - 1]) {
        number->digits = number->digits * 10 + (unsigned)digit;
        return;
    }
    if (!number->dropped_count++)
        number->first_dropped = digit;
    number->exponent++;
}

SOL_INLINE size_t scan_run(SolScanner *scanner, Notation *number) {
    int64_t leading;
    size_t count = number->digits >> 64 ? 0 : sol_scan_digits(scanner, 18, &leading);
    if (count)
        number->digits = (SolUint128)(uint64_t)number->digits * (uint64_t)sol_powers_of_ten[count] + (uint64_t)leading;
    for (; !sol_scan_done(scanner) && sol_is_digit(*scanner->at); count++)
        add_digit(number, *scanner->at++ - '0');
    return count;
}

SOL_INLINE bool scan_notation(SolScanner *scanner, Notation *number) {
    *number = (Notation){.is_negative = sol_scan_sign(scanner)};
    number->mantissa.at = scanner->at;
    size_t whole = scan_run(scanner, number);
    size_t places = sol_scan_char(scanner, '.') ? scan_run(scanner, number) : 0;
    number->mantissa.end = scanner->at;
    number->exponent -= (int64_t)places;
    if (whole + places && (sol_scan_char(scanner, 'e') || sol_scan_char(scanner, 'E'))) {
        bool is_negative = sol_scan_sign(scanner);
        int64_t exponent;
        if (!sol_scan_digits(scanner, 18, &exponent))
            return false;
        number->exponent += is_negative ? -exponent : exponent;
    }
    number->exponent = SOL_MAX(SOL_MIN(number->exponent, 100000), -100000);
    return whole + places;
}

SolParsed sol_parse_decimal(const char *text, size_t length, int precision, int scale, SolInt128 *value) {
    SolScanner scanner = sol_scanner_trimmed(text, length);
    Notation number;
    if (!scan_notation(&scanner, &number) || !sol_scan_done(&scanner))
        return SOL_MALFORMED;
    int shift = (int)number.exponent + scale;
    SolInt128 digits = (SolInt128)number.digits + (shift == 0 && number.first_dropped >= 5);
    if (sol_decimal_shift(number.is_negative ? -digits : digits, shift, SOL_HALF_UP, value) &&
        sol_decimal_fits(*value, precision))
        return SOL_PARSED;
    return sol_decimal_digits((SolInt128)number.digits) + number.exponent > SOL_MAX_PRECISION ? SOL_TOO_MANY_DIGITS
                                                                                              : SOL_OUT_OF_RANGE;
}

/* Hands the digits to the C library without their point, so that the locale does not matter. */
static double convert_by_library(Notation number, bool is_float) {
    enum { MOST_DIGITS = 800 }; /* a tie between two doubles has fewer */
    char text[MOST_DIGITS + SOL_SPELLING_CAPACITY];
    size_t count = 0;
    int64_t exponent = number.exponent - (int64_t)number.dropped_count;
    for (const char *at = number.mantissa.at; at < number.mantissa.end; at++) {
        if (*at == '.' || (*at == '0' && !count))
            continue;
        if (count < MOST_DIGITS) {
            text[count++] = *at;
            continue;
        }
        exponent++;
        text[count - 1] = *at == '0' ? text[count - 1] : '1';
    }
    text[count++] = 'e';
    text[count + sol_spell_integer(exponent, text + count)] = '\0';
    return is_float ? strtof(text, NULL) : strtod(text, NULL);
}

SOL_INLINE double convert(const Notation *number, bool is_float) {
    if (number->dropped_count)
        return convert_by_library(*number, is_float);
    double value = sol_double_from_digits(number->digits, (int)number->exponent);
    if (!is_float)
        return value;
    return sol_may_tie_floats(value) ? convert_by_library(*number, true) : (float)value;
}

bool sol_parse_double(const char *text, size_t length, bool is_float, double *value) {
    SolScanner whole = sol_scanner_trimmed(text, length);
    SolScanner scanner = whole;
    Notation number;
    if (scan_notation(&scanner, &number)) {
        *value = copysign(convert(&number, is_float), number.is_negative ? -1 : 1);
        return sol_scan_done(&scanner) || sol_scanner_is(scanner, "d f");
    }
    bool is_negative = sol_scan_sign(&whole);
    bool is_nan = sol_scanner_is(whole, "nan");
    *value = is_nan ? NAN : is_negative ? -INFINITY : INFINITY;
    return is_nan || sol_scanner_is(whole, "inf infinity");
}

static bool parse_timestamp_value(const SolContext *context, const SolType *type, const char *text, size_t length,
                                  SolValue *value) {
    const SolZone *zone = sol_type_is_instant(type) ? sol_zone_session(context) : NULL;
    return sol_parse_timestamp(context, zone, text, length, &value->i64) &&
           (type->id < SOL_TIMESTAMP_NANOS || !__builtin_mul_overflow(value->i64, 1000, &value->i64));
}

static bool parse_number_value(const SolType *type, const char *text, size_t length, SolValue *value) {
    if (sol_type_is_floating(type)) {
        double real;
        bool is_valid = sol_parse_double(text, length, type->id == SOL_FLOAT, &real);
        *value = type->id == SOL_FLOAT ? (SolValue){.f32 = (float)real} : (SolValue){.f64 = real};
        return is_valid;
    }
    SolInt128 number = 0;
    int64_t integer = 0;
    if (type->id == SOL_DECIMAL ? sol_parse_decimal(text, length, type->precision, type->scale, &number) != SOL_PARSED
                                : !sol_parse_integer(text, length, &integer))
        return false;
    *value = sol_value_from_integer(type, number + integer);
    return sol_value_to_integer(type, value) == number + integer;
}

bool sol_value_parse(const SolContext *context, SolArena *arena, const SolType *type, const char *text, size_t length,
                     SolValue *value) {
    *value = (SolValue){.is_null = false};
    if (sol_type_is_numeric(type))
        return parse_number_value(type, text, length, value);
    if (sol_type_is_timestamp(type))
        return parse_timestamp_value(context, type, text, length, value);
    if (sol_type_is_interval(type))
        return sol_interval_parse(type, text, length, value);
    switch (type->id) {
    case SOL_BOOLEAN:
        value->boolean = sol_scanner_is(sol_scanner_trimmed(text, length), "true t yes y 1");
        return value->boolean || sol_scanner_is(sol_scanner_trimmed(text, length), "false f no n 0");
    case SOL_STRING:
    case SOL_BINARY: value->string = sol_string_copy(arena, text, length); return true;
    case SOL_DATE: return sol_parse_date(text, length, &value->i32);
    case SOL_TIME: return sol_parse_time(text, length, &value->i64);
    default: return false;
    }
}
