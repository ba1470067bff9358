/* Type names. */
#include "planner/sql/parser.h"

static const SolType *parse_decimal(SolParser *parser) {
    long position = sol_here(parser);
    if (!sol_take(parser, "("))
        return sol_type(SOL_DECIMAL);
    int precision = sol_parse_small_integer(parser);
    int scale = sol_take(parser, ",") ? sol_parse_small_integer(parser) : 0;
    sol_expect(parser, ")");
    if (precision > SOL_MAX_PRECISION)
        sol_raise_at(position, "DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
                     "Decimal precision %d exceeds max precision 38.", precision);
    if (precision < 1 || scale > precision)
        sol_raise_at(position, "UNSUPPORTED_DATATYPE", "DECIMAL(%d,%d) is not a valid type.", precision, scale);
    return sol_type_decimal(precision, scale);
}

/* `(n)`, or `otherwise` if there is none. */
static int parse_optional_size(SolParser *parser, int otherwise) {
    if (!sol_take(parser, "("))
        return otherwise;
    int size = sol_parse_small_integer(parser);
    sol_expect(parser, ")");
    return size;
}

static const SolType *parse_time(SolParser *parser) {
    long position = sol_here(parser);
    int precision = parse_optional_size(parser, 6);
    if (precision > 6)
        sol_raise_at(position, "UNSUPPORTED_TIME_PRECISION", "The precision of TIME must be from 0 to 6.");
    sol_take(parser, "WITHOUT TIME ZONE");
    return sol_type_time(precision);
}

static int take_interval_unit(SolParser *parser) {
    static const char *const units[] = {"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"};
    for (int unit = SOL_YEAR; unit <= SOL_SECOND; unit++)
        if (sol_take(parser, units[unit]))
            return unit;
    return -1;
}

static const SolType *parse_interval_type(SolParser *parser) {
    int first = take_interval_unit(parser);
    if (first < 0)
        return sol_type(SOL_INTERVAL_CALENDAR);
    int last = sol_take(parser, "TO") ? take_interval_unit(parser) : first;
    if (last < first || (first <= SOL_MONTH) != (last <= SOL_MONTH))
        sol_parse_fail(parser, "a smaller unit of the same kind of interval");
    return sol_type_interval((SolIntervalUnit)first, (SolIntervalUnit)last);
}

const SolType *sol_parse_fields(SolParser *parser) {
    SolFieldList fields = {0};
    do {
        SolField field = {.name = sol_parse_identifier(parser)};
        sol_take(parser, ":");
        field.type = sol_parse_type(parser);
        sol_take(parser, "NOT NULL");
        if (sol_take(parser, "COMMENT"))
            sol_parse_string(parser);
        SOL_PUSH(parser->arena, &fields, field);
    } while (sol_take(parser, ","));
    return sol_type_struct(parser->arena, fields.items, fields.count);
}

static const SolType *parse_nested(SolParser *parser) {
    char kind = sol_advance(parser)->keyword[0];
    if (kind == 'S' && (sol_take(parser, "<>") || sol_take(parser, "< >")))
        return sol_type_struct(parser->arena, NULL, 0);
    sol_expect(parser, "<");
    sol_parse_descend(parser);
    const SolType *type = kind == 'S' ? sol_parse_fields(parser) : sol_parse_type(parser);
    if (kind == 'A')
        type = sol_type_array(parser->arena, type);
    if (kind == 'M') {
        sol_expect(parser, ",");
        type = sol_type_map(parser->arena, type, sol_parse_type(parser));
    }
    sol_parse_ascend(parser);
    sol_expect(parser, ">");
    return type;
}

const SolType *sol_parse_type(SolParser *parser) {
    static const struct {
        const char *words;
        SolTypeId id;
    } plain_types[] = {
        {"VOID", SOL_VOID},
        {"BOOLEAN", SOL_BOOLEAN},
        {"TINYINT BYTE", SOL_TINYINT},
        {"SMALLINT SHORT", SOL_SMALLINT},
        {"INT INTEGER", SOL_INT},
        {"BIGINT LONG", SOL_BIGINT},
        {"FLOAT REAL", SOL_FLOAT},
        {"DOUBLE", SOL_DOUBLE},
        {"STRING", SOL_STRING},
        {"BINARY", SOL_BINARY},
        {"DATE", SOL_DATE},
        {"TIMESTAMP TIMESTAMP_LTZ", SOL_TIMESTAMP},
        {"TIMESTAMP_NTZ", SOL_TIMESTAMP_NTZ},
    };
    if (sol_take(parser, "TIMESTAMP WITHOUT TIME ZONE"))
        return sol_type(SOL_TIMESTAMP_NTZ);
    for (size_t i = 0; i < SOL_COUNT_OF(plain_types); i++)
        if (sol_take_any(parser, plain_types[i].words))
            return sol_type(plain_types[i].id);
    if (sol_take_any(parser, "DECIMAL DEC NUMERIC"))
        return parse_decimal(parser);
    if (sol_take(parser, "VARIANT"))
        return sol_type_variant();
    if (sol_take(parser, "TIME"))
        return parse_time(parser);
    if (sol_take(parser, "INTERVAL"))
        return parse_interval_type(parser);
    if (sol_token_in(sol_peek(parser, 0), "ARRAY MAP STRUCT"))
        return parse_nested(parser);
    long position = sol_here(parser);
    if (!sol_take_any(parser, "VARCHAR CHAR CHARACTER"))
        sol_raise_at(position, "UNSUPPORTED_DATATYPE", "Unsupported data type \"%s\".", sol_parse_identifier(parser));
    if (parse_optional_size(parser, -1) < 0)
        sol_raise_at(position, "DATATYPE_MISSING_SIZE", "This type needs a length, such as VARCHAR(10).");
    return sol_type(SOL_STRING);
}

const SolType *sol_parse_schema(SolArena *arena, const char *text) {
    size_t offset = 0;
    SolParser parser = {.arena = arena, .text = text, .tokens = sol_tokenize(arena, text, strlen(text), &offset)};
    const SolToken *second = sol_peek(&parser, 1);
    bool continues_type = sol_token_in(second, "WITHOUT YEAR MONTH DAY HOUR MINUTE SECOND");
    bool has_fields = (sol_token_is_identifier(second) && !continues_type) || sol_token_in(second, ":");
    const SolType *type = has_fields ? sol_parse_fields(&parser) : sol_parse_type(&parser);
    if (sol_peek(&parser, 0)->kind != SOL_TOKEN_END)
        sol_parse_fail(&parser, "the end of the schema");
    return type;
}
