/* The host's values, as parameters and literals. */
#include "api/value.h"

#include "api/call.h"
#include "kernels/decode/decode.h"

#include <inttypes.h>

#define MICROS_PER_DAY INT64_C(86400000000)

static SolParameter integer(SolTypeId id, int64_t number, int64_t least, int64_t most, SolArena *arena) {
    const SolType *type = sol_type(id);
    if (number < least || number > most)
        sol_raise(SOL_INVALID_ARGUMENT, "%" PRId64 " is out of range for %s.", number, sol_type_name(arena, type));
    return (SolParameter){.type = type, .value = sol_value_from_integer(type, id == SOL_TIME ? number * 1000 : number)};
}

/* Takes as many digits as a literal would. */
static SolParameter decimal(const char *text, size_t length) {
    size_t at = length && (text[0] == '-' || text[0] == '+');
    SolInt128 unscaled = 0;
    int precision = 0;
    int scale = 0;
    bool after_point = false;
    bool has_digit = false;
    for (; at < length; at++) {
        if (text[at] == '.' && !after_point) {
            after_point = true;
            continue;
        }
        if (text[at] < '0' || text[at] > '9' || precision == SOL_MAX_PRECISION)
            break;
        unscaled = unscaled * 10 + (text[at] - '0');
        precision += unscaled || after_point;
        scale += after_point;
        has_digit = true;
    }
    if (at < length || !has_digit)
        sol_raise(SOL_INVALID_ARGUMENT, "'%.*s' is not a decimal of at most 38 digits.", (int)SOL_MIN(length, 80),
                  text);
    const SolType *type = sol_type_decimal(SOL_MAX(precision, 1), scale);
    return (SolParameter){.type = type, .value = sol_value_from_integer(type, text[0] == '-' ? -unscaled : unscaled)};
}

static SolParameter bytes(SolArena *arena, SolTypeId id, const char *data, size_t length) {
    if (length > INT32_MAX)
        sol_raise(SOL_LIMIT_EXCEEDED, "A value must be under 2 GB.");
    SolString string = sol_string_copy(arena, data, length);
    if (id == SOL_STRING && !sol_page_text_kernels()->are_utf8(&string, 1))
        sol_raise(SOL_INVALID_ARGUMENT, "A string is not valid UTF-8.");
    return (SolParameter){.type = sol_type(id), .value.string = string};
}

SolParameter sol_import_value(SolArena *arena, const soliton_value *value) {
    int64_t number = value->integer;
    const char *data = value->bytes ? value->bytes : "";
    if (value->length)
        sol_require(value->bytes, "bytes");
    switch (value->type) {
    case SOLITON_TYPE_NULL: return (SolParameter){.type = sol_type(SOL_VOID), .value = SOL_NULL_VALUE};
    case SOLITON_TYPE_BOOLEAN: return integer(SOL_BOOLEAN, number != 0, 0, 1, arena);
    case SOLITON_TYPE_INT: return integer(SOL_INT, number, INT32_MIN, INT32_MAX, arena);
    case SOLITON_TYPE_BIGINT: return integer(SOL_BIGINT, number, INT64_MIN, INT64_MAX, arena);
    case SOLITON_TYPE_DOUBLE: return (SolParameter){.type = sol_type(SOL_DOUBLE), .value.f64 = value->real};
    case SOLITON_TYPE_DECIMAL: return decimal(data, value->length);
    case SOLITON_TYPE_STRING: return bytes(arena, SOL_STRING, data, value->length);
    case SOLITON_TYPE_BINARY: return bytes(arena, SOL_BINARY, data, value->length);
    case SOLITON_TYPE_DATE: return integer(SOL_DATE, number, INT32_MIN, INT32_MAX, arena);
    case SOLITON_TYPE_TIMESTAMP: return integer(SOL_TIMESTAMP, number, INT64_MIN, INT64_MAX, arena);
    case SOLITON_TYPE_TIMESTAMP_NTZ: return integer(SOL_TIMESTAMP_NTZ, number, INT64_MIN, INT64_MAX, arena);
    case SOLITON_TYPE_TIME: return integer(SOL_TIME, number, 0, MICROS_PER_DAY - 1, arena);
    case SOLITON_TYPE_INTERVAL: return integer(SOL_INTERVAL_MICROS, number, INT64_MIN, INT64_MAX, arena);
    }
    sol_raise(SOL_INVALID_ARGUMENT, "%d is not a soliton_type.", (int)value->type);
}
