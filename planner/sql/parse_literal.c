/* Literals. Those whose reading needs a time zone or a cast's rules keep their text for the binder. */
#include "planner/sql/parser.h"

enum { MICROS_PER_SECOND = 1000000, LARGEST_EXPONENT = 10000 };

/* A number as written: digits * 10^-scale. */
typedef struct Numeral {
    SolInt128 digits;
    long precision, scale;
    bool has_point, has_exponent;
    const char *rest; /* what follows it */
} Numeral;

static const char *read_exponent(const char *at, Numeral *numeral) {
    bool negative = *at == '-';
    at += negative || *at == '+';
    long exponent = 0;
    for (; sol_is_digit(*at); at++)
        exponent = SOL_MIN(exponent * 10 + (*at - '0'), LARGEST_EXPONENT);
    numeral->scale += negative ? exponent : -exponent;
    numeral->has_exponent = true;
    return at;
}

/* `digits` means nothing if the precision is over 38. */
static Numeral read_numeral(const char *at) {
    Numeral numeral = {0};
    bool negative = *at == '-';
    for (at += negative || *at == '+'; sol_is_digit(*at) || (*at == '.' && !numeral.has_point); at++) {
        if (*at == '.') {
            numeral.has_point = true;
            continue;
        }
        numeral.scale += numeral.has_point;
        numeral.precision += numeral.precision || *at != '0';
        if (numeral.precision <= SOL_MAX_PRECISION)
            numeral.digits = numeral.digits * 10 + (*at - '0');
    }
    numeral.digits = negative ? -numeral.digits : numeral.digits;
    numeral.rest = (*at | 0x20) == 'e' ? read_exponent(at + 1, &numeral) : at;
    return numeral;
}

static SolSyntax *deferred_literal(SolParser *parser, long position, const SolType *type, const char *text) {
    SolSyntax *literal = sol_syntax_literal(parser->arena, position, type, SOL_NULL_VALUE);
    literal->name = text;
    return literal;
}

static SolSyntax *integer_literal(SolParser *parser, long position, const SolType *type, SolInt128 number) {
    return sol_syntax_literal(parser->arena, position, type, sol_value_from_integer(type, number));
}

static SolSyntax *decimal_literal(SolParser *parser, long position, Numeral numeral) {
    long shift = SOL_MAX(-numeral.scale, 0);
    long scale = numeral.scale + shift;
    long precision = SOL_MAX(SOL_MAX(numeral.precision, 1) + shift, scale);
    if (precision > SOL_MAX_PRECISION)
        sol_raise_at(position, "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
                     "Decimal precision %ld exceeds max precision 38.", precision);
    return integer_literal(parser, position, sol_type_decimal((int)precision, (int)scale),
                           numeral.digits * sol_powers_of_ten[shift]);
}

static bool fits(const Numeral *numeral, SolTypeId id) {
    SolInt128 limit = (SolInt128)1 << (8 * sol_type(id)->width - 1);
    return numeral->precision <= SOL_MAX_PRECISION && numeral->digits >= -limit && numeral->digits < limit;
}

/* A number, with the minus sign before it if there is one. */
static const char *take_signed_number(SolParser *parser) {
    bool negative = sol_take(parser, "-");
    const char *digits = sol_advance(parser)->text;
    return negative ? sol_sprintf(parser->arena, "-%s", digits) : digits;
}

static SolSyntax *parse_number(SolParser *parser) {
    long position = sol_here(parser);
    const char *text = take_signed_number(parser);
    Numeral numeral = read_numeral(text);
    char suffix = (char)(*numeral.rest ? *numeral.rest | 0x20 : 0);
    if (suffix == 'f' || suffix == 'd' || (!suffix && numeral.has_exponent))
        return deferred_literal(parser, position, sol_type(suffix == 'f' ? SOL_FLOAT : SOL_DOUBLE),
                                sol_strndup(parser->arena, text, (size_t)(numeral.rest - text)));
    if (suffix == 'b' || (!suffix && (numeral.has_point || !fits(&numeral, SOL_BIGINT))))
        return decimal_literal(parser, position, numeral);
    if (numeral.has_point || numeral.has_exponent)
        sol_raise_at(position, "PARSE_SYNTAX_ERROR", "Syntax error at or near '%.80s': not an integer.", text);
    SolTypeId id = suffix == 'y' ? SOL_TINYINT : suffix == 's' ? SOL_SMALLINT : SOL_BIGINT;
    if (!suffix && fits(&numeral, SOL_INT))
        id = SOL_INT;
    if (!fits(&numeral, id))
        sol_raise_at(position, "INVALID_NUMERIC_LITERAL_RANGE", "Numeric literal %.80s is outside the range of %s.",
                     text, sol_type_name(parser->arena, sol_type(id)));
    return integer_literal(parser, position, sol_type(id), numeral.digits);
}

int sol_parse_small_integer(SolParser *parser) {
    Numeral numeral = read_numeral(sol_peek(parser, 0)->text);
    if (sol_peek(parser, 0)->kind != SOL_TOKEN_NUMBER || *numeral.rest || numeral.scale || !fits(&numeral, SOL_INT))
        sol_parse_fail(parser, "an integer");
    sol_advance(parser);
    return (int)numeral.digits;
}

/* Strings side by side are one. */
static SolText parse_strings(SolParser *parser) {
    SolText text = {.arena = parser->arena};
    if (sol_peek(parser, 0)->kind != SOL_TOKEN_STRING)
        sol_parse_fail(parser, "a string");
    while (sol_peek(parser, 0)->kind == SOL_TOKEN_STRING) {
        const SolToken *token = sol_advance(parser);
        sol_text_append(&text, token->text, token->length);
    }
    return text;
}

const char *sol_parse_string(SolParser *parser) {
    long position = sol_here(parser);
    SolText text = parse_strings(parser);
    if (strlen(sol_text_string(&text)) != text.length)
        sol_raise_at(position, "PARSE_SYNTAX_ERROR", "This string cannot hold a NUL character.");
    return text.data;
}

static SolSyntax *bytes_literal(SolParser *parser, long position, SolTypeId id, SolText bytes) {
    SolValue value = {.string = sol_string(sol_text_string(&bytes), bytes.length)};
    return sol_syntax_literal(parser->arena, position, sol_type(id), value);
}

static SolSyntax *parse_binary(SolParser *parser, long position) {
    const char *digits = sol_parse_string(parser);
    size_t count = strlen(digits);
    SolText bytes = {.arena = parser->arena};
    int byte = 0;
    for (size_t i = 0; i < count; i++) {
        if (sol_digit_value(digits[i]) >= 16)
            sol_raise_at(position, "INVALID_TYPED_LITERAL", "'%.80s' is not a valid X literal.", digits);
        byte = (byte << 4 | (int)sol_digit_value(digits[i])) & 0xFF;
        if ((count - i) % 2)
            sol_text_putc(&bytes, (char)byte);
    }
    return bytes_literal(parser, position, SOL_BINARY, bytes);
}

typedef struct Unit {
    const char *words;
    SolIntervalUnit field;
    int64_t size; /* in months or microseconds */
} Unit;

static const Unit *find_unit(const SolToken *token) {
    static const Unit units[] = {
        {"YEAR YEARS", SOL_YEAR, 12},
        {"MONTH MONTHS", SOL_MONTH, 1},
        {"WEEK WEEKS", SOL_DAY, 7 * 86400LL * MICROS_PER_SECOND},
        {"DAY DAYS", SOL_DAY, 86400LL * MICROS_PER_SECOND},
        {"HOUR HOURS", SOL_HOUR, 3600LL * MICROS_PER_SECOND},
        {"MINUTE MINUTES", SOL_MINUTE, 60LL * MICROS_PER_SECOND},
        {"SECOND SECONDS", SOL_SECOND, MICROS_PER_SECOND},
        {"MILLISECOND MILLISECONDS", SOL_SECOND, 1000},
        {"MICROSECOND MICROSECONDS", SOL_SECOND, 1},
    };
    for (size_t i = 0; i < SOL_COUNT_OF(units); i++)
        if (sol_token_in(token, units[i].words))
            return &units[i];
    return NULL;
}

/* A sum of amounts such as `1 day 2 hours`. */
typedef struct Interval {
    long position;
    SolInt128 total;
    SolIntervalUnit first, last;
} Interval;

static void add_amount(Interval *interval, const char *amount, bool negative, const Unit *unit) {
    Numeral numeral = read_numeral(amount + strspn(amount, " "));
    if (!strpbrk(amount, "0123456789") || numeral.rest[strspn(numeral.rest, " ")] || numeral.has_exponent ||
        numeral.precision > 24 || numeral.scale > 9)
        sol_raise_at(interval->position, "INVALID_INTERVAL_FORMAT.INVALID_VALUE",
                     "'%.80s' is not an amount for an interval.", amount);
    if (numeral.has_point && unit->size != MICROS_PER_SECOND)
        sol_raise_at(interval->position, "INVALID_INTERVAL_FORMAT.INVALID_FRACTION",
                     "Only the seconds of an interval may have a fraction.");
    SolInt128 size = numeral.digits * unit->size / sol_powers_of_ten[numeral.scale];
    interval->total += negative ? -size : size;
    interval->first = SOL_MIN(interval->first, unit->field);
    interval->last = SOL_MAX(interval->last, unit->field);
    SolInt128 limit = (SolInt128)1 << (interval->last <= SOL_MONTH ? 31 : 63);
    if (interval->total < -limit || interval->total >= limit)
        sol_raise_at(interval->position, "INVALID_INTERVAL_FORMAT.ARITHMETIC_EXCEPTION", "The interval is too long.");
}

static bool at_amount(const SolParser *parser, size_t ahead) {
    ahead += sol_token_in(sol_peek(parser, ahead), "+ -");
    SolTokenKind kind = sol_peek(parser, ahead)->kind;
    return (kind == SOL_TOKEN_NUMBER || kind == SOL_TOKEN_STRING) && find_unit(sol_peek(parser, ahead + 1));
}

static SolSyntax *parse_amounts(SolParser *parser, long position) {
    Interval interval = {.position = position, .first = SOL_SECOND, .last = SOL_YEAR};
    while (at_amount(parser, 0)) {
        bool negative = sol_at(parser, "-");
        sol_take_any(parser, "+ -");
        const char *amount = sol_advance(parser)->text;
        add_amount(&interval, amount, negative, find_unit(sol_advance(parser)));
    }
    if (interval.first <= SOL_MONTH && interval.last >= SOL_DAY)
        sol_raise_at(position, "INVALID_INTERVAL_WITH_MIXED_UNITS",
                     "An interval cannot mix year-month and day-time fields.");
    return integer_literal(parser, position, sol_type_interval(interval.first, interval.last), interval.total);
}

/* INTERVAL '1 day 2 hours' */
static SolSyntax *parse_interval_in_string(SolParser *parser, long position) {
    const char *text = sol_parse_string(parser);
    size_t length = strlen(text);
    size_t offset = 0;
    if (!strpbrk(text, "'\"`/;(")) {
        SolParser inner = {.arena = parser->arena, .tokens = sol_tokenize(parser->arena, text, length, &offset)};
        sol_take(&inner, "INTERVAL");
        SolSyntax *literal = at_amount(&inner, 0) ? parse_amounts(&inner, position) : NULL;
        if (literal && sol_peek(&inner, 0)->kind == SOL_TOKEN_END)
            return literal;
    }
    sol_raise_at(position, "INVALID_TYPED_LITERAL", "'%.80s' is not a valid INTERVAL literal.", text);
}

/* INTERVAL '1 02:03' DAY TO MINUTE */
static SolSyntax *parse_interval_range(SolParser *parser, long position) {
    bool negative = sol_at(parser, "-");
    sol_take_any(parser, "+ -");
    const char *text = sol_parse_string(parser);
    if (negative)
        text = *text == '-' ? text + 1 : sol_sprintf(parser->arena, "-%s", text + (*text == '+'));
    const Unit *first = find_unit(sol_advance(parser));
    sol_expect(parser, "TO");
    const Unit *last = find_unit(sol_peek(parser, 0));
    if (!last || last->field <= first->field || (first->field <= SOL_MONTH) != (last->field <= SOL_MONTH))
        sol_parse_fail(parser, "a smaller unit of the same kind of interval");
    sol_advance(parser);
    return deferred_literal(parser, position, sol_type_interval(first->field, last->field), text);
}

static SolSyntax *parse_interval(SolParser *parser, long position) {
    if (!at_amount(parser, 0))
        return parse_interval_in_string(parser, position);
    size_t sign = sol_token_in(sol_peek(parser, 0), "+ -");
    return sol_token_in(sol_peek(parser, sign + 2), "TO") ? parse_interval_range(parser, position)
                                                          : parse_amounts(parser, position);
}

static SolSyntax *parse_keyword_literal(SolParser *parser, long position) {
    bool string_follows = sol_peek(parser, 1)->kind == SOL_TOKEN_STRING;
    if (sol_take(parser, "NULL"))
        return sol_syntax_literal(parser->arena, position, sol_type(SOL_VOID), SOL_NULL_VALUE);
    if (sol_token_in(sol_peek(parser, 0), "TRUE FALSE"))
        return integer_literal(parser, position, sol_type(SOL_BOOLEAN), sol_advance(parser)->keyword[0] == 'T');
    if (sol_at(parser, "INTERVAL") && (string_follows || at_amount(parser, 1))) {
        sol_advance(parser);
        return parse_interval(parser, position);
    }
    if (string_follows && sol_take(parser, "X"))
        return parse_binary(parser, position);
    if (string_follows && sol_token_in(sol_peek(parser, 0), "DATE TIME TIMESTAMP TIMESTAMP_LTZ TIMESTAMP_NTZ")) {
        const SolType *type = sol_parse_type(parser);
        return deferred_literal(parser, position, type, sol_parse_string(parser));
    }
    if (string_follows && sol_token_in(sol_peek(parser, 0), "BOOLEAN INT INTEGER BIGINT FLOAT DOUBLE DECIMAL STRING"))
        sol_raise_at(position, "UNSUPPORTED_TYPED_LITERAL", "There are no %s literals. Use CAST.",
                     sol_peek(parser, 0)->keyword);
    return NULL;
}

SolSyntax *sol_parse_literal(SolParser *parser) {
    long position = sol_here(parser);
    SolSyntax *literal = NULL;
    if (sol_peek(parser, sol_at(parser, "-"))->kind == SOL_TOKEN_NUMBER)
        literal = parse_number(parser);
    else if (sol_peek(parser, 0)->kind == SOL_TOKEN_STRING)
        literal = bytes_literal(parser, position, SOL_STRING, parse_strings(parser));
    else if (sol_peek(parser, 0)->kind == SOL_TOKEN_WORD)
        literal = parse_keyword_literal(parser, position);
    if (literal)
        literal->text = sol_parse_source(parser, (size_t)position);
    return literal;
}
