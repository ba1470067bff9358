/* Bytes as text and back: hexadecimal, Base64 and character sets. */
#include "kernels/functions/encodings.h"

#include "kernels/functions/families.h"
#include "kernels/functions/scanner.h"

/* The eight digits of four bytes. */
SOL_INLINE void put_hex_word(char *text, uint64_t bytes, bool in_capitals) {
    bytes = (bytes | bytes << 16) & UINT64_C(0x0000FFFF0000FFFF);
    bytes = (bytes | bytes << 8) & UINT64_C(0x00FF00FF00FF00FF);
    uint64_t digits = (bytes >> 4 | bytes << 8) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    uint64_t are_letters = (digits + UINT64_C(0x0606060606060606)) >> 4 & UINT64_C(0x0101010101010101);
    digits += UINT64_C(0x3030303030303030) + are_letters * ((in_capitals ? 'A' : 'a') - '0' - 10);
    memcpy(text, &digits, sizeof digits);
}

void sol_put_hex(char *text, SolSpan bytes, bool in_capitals) {
    if (bytes.length < 4) {
        uint32_t word = 0;
        sol_put_bytes((char *)&word, bytes);
        put_hex_word(text, word, in_capitals);
        return;
    }
    for (size_t i = 0; i + 4 < bytes.length; i += 4)
        put_hex_word(text + 2 * i, sol_load32(bytes.data + i), in_capitals);
    put_hex_word(text + 2 * (bytes.length - 4), sol_load32(bytes.data + bytes.length - 4), in_capitals);
}

SOL_INLINE SolValue hex(SolCall *call, const SolValue *args) { return sol_hex_value(call, sol_span(args), true); }
SOL_LOOP(hex, SolString, SolString)

/* NULL if a character is no digit. An odd count of digits gets a zero in front. */
static SolValue unhex(SolCall *call, const SolValue *args) {
    SolSpan text = sol_span(args);
    size_t length = (text.length + 1) / 2;
    char *bytes = memset(sol_string_start(call, length), 0, length);
    for (size_t i = 0; i < text.length; i++) {
        unsigned digit = sol_digit_value(text.data[i]);
        if (digit >= 16)
            return SOL_NULL_VALUE;
        char *byte = &bytes[(i + text.length % 2) / 2];
        *byte = (char)((unsigned)*byte << 4 | digit);
    }
    return sol_string_finish(call, length);
}

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* In lines of 76 characters, as MIME has it. */
SOL_INLINE SolValue base64(SolCall *call, const SolValue *args) {
    enum { BYTES_PER_LINE = 57 };
    const uint8_t *bytes = (const uint8_t *)sol_span(args).data;
    size_t length = args->string.length;
    char *text = sol_string_start(call, sol_ceil_div(length, 3) * 4 + length / BYTES_PER_LINE * 2);
    char *at = text;
    for (size_t i = 0, line_end = BYTES_PER_LINE; i < length; i += 3, at += 4) {
        if (i == line_end) {
            at = mempcpy(at, "\r\n", 2);
            line_end += BYTES_PER_LINE;
        }
        size_t left = length - i;
        uint32_t bits = (uint32_t)bytes[i] << 16 | (left > 1 ? bytes[i + 1] << 8 : 0) | (left > 2 ? bytes[i + 2] : 0);
        at[0] = base64_digits[bits >> 18];
        at[1] = base64_digits[bits >> 12 & 63];
        at[2] = left > 1 ? base64_digits[bits >> 6 & 63] : '=';
        at[3] = left > 2 ? base64_digits[bits & 63] : '=';
    }
    return sol_string_finish(call, (size_t)(at - text));
}

SOL_LOOP(base64, SolString, SolString)

static int base64_value(char digit) {
    if (sol_is_letter(digit))
        return digit >= 'a' ? digit - 'a' + 26 : digit - 'A';
    return sol_is_digit(digit) ? digit - '0' + 52 : digit == '+' ? 62 : digit == '/' ? 63 : -1;
}

/* NULL if it is malformed. Other characters are skipped: if `is_strict`, only blanks. */
static SolValue from_base64(SolCall *call, SolSpan text, bool is_strict) {
    char *bytes = sol_string_buffer(call, text.length);
    size_t length = 0;
    size_t digits = 0;
    size_t padding = 0;
    uint32_t bits = 0;
    for (size_t i = 0; i < text.length; i++) {
        int value = base64_value(text.data[i]);
        padding += text.data[i] == '=';
        if (value < 0 ? is_strict && text.data[i] != '=' && !sol_is_blank(text.data[i]) : padding > 0)
            return SOL_NULL_VALUE;
        if (value < 0)
            continue;
        bits = bits << 6 | (uint32_t)value;
        if (digits++ % 4)
            bytes[length++] = (char)(bits >> (-2 * digits & 7));
    }
    return digits % 4 == 1 || (padding && (digits % 4 == 0 || digits % 4 + padding != 4))
               ? SOL_NULL_VALUE
               : sol_string_value(bytes, length);
}

SolValue sol_decode_base64(SolCall *call, SolSpan text) { return from_base64(call, text, false); }

static SolValue converted(SolCall *call, SolValue result, const SolValue *source, const char *format) {
    if (!result.is_null)
        return result;
    return sol_fail(call, "CONVERSION_INVALID_INPUT", "The value '%.*s' is not valid %s.",
                    SOL_SPAN_ARGS(sol_span(source)), format);
}

static SolValue unbase64(SolCall *call, const SolValue *args) {
    return converted(call, from_base64(call, sol_span(args), false), args, "Base64");
}

static bool is_named(const SolValue *value, const char *names) {
    return sol_scanner_is(sol_scanner_of(&value->string), names);
}

static SolValue to_binary(SolCall *call, const SolValue *args) {
    if (is_named(&args[1], "hex"))
        return converted(call, unhex(call, args), args, "hexadecimal");
    if (is_named(&args[1], "base64"))
        return converted(call, from_base64(call, sol_span(args), true), args, "Base64");
    return is_named(&args[1], "utf-8 utf8") ? args[0] : SOL_NULL_VALUE;
}

static void bind_to_binary(SolBinding *binding) {
    SolValue format = sol_bind_constant(binding, 1);
    if (!format.is_null && !is_named(&format, "hex base64 utf-8 utf8") && !(binding->function->flags & SOL_TRY))
        sol_raise("DATATYPE_MISMATCH.INVALID_ARG_VALUE",
                  "The format of `to_binary` must be 'hex', 'base64' or 'utf-8'.");
}

static void bind_binary_to_char(SolBinding *binding) {
    SolContext *context = binding->context;
    SolValue format = sol_bind_constant(binding, 1);
    if (format.is_null || !is_named(&format, "hex base64 utf-8"))
        sol_raise("INVALID_PARAMETER_VALUE.BINARY_FORMAT", "The format of bytes must be 'hex', 'base64' or 'utf-8'.");
    binding->args.count = is_named(&format, "utf-8") ? 2 : 1;
    binding->instead = sol_expr_call(context,
                                     is_named(&format, "hex")      ? "hex"
                                     : is_named(&format, "base64") ? "base64"
                                                                   : "decode",
                                     binding->args);
}

typedef struct Charset {
    const char *name;
    size_t unit;  /* bytes in a code unit; 0 for UTF-8 */
    int32_t most; /* the greatest code point */
    bool is_little_endian;
    bool has_mark; /* a byte-order mark is written and obeyed */
} Charset;

static Charset find_charset(const SolCall *call, const SolValue *name) {
    static const Charset charsets[] = {
        {"utf-8", 0, 0x10FFFF, false, false},   {"us-ascii", 1, 0x7F, false, false},
        {"iso-8859-1", 1, 0xFF, false, false},  {"utf-16be", 2, 0x10FFFF, false, false},
        {"utf-16le", 2, 0x10FFFF, true, false}, {"utf-16", 2, 0x10FFFF, false, true},
        {"utf-32", 4, 0x10FFFF, false, false},
    };
    for (size_t i = 0; i < SOL_COUNT_OF(charsets); i++)
        if (is_named(name, charsets[i].name))
            return charsets[i];
    sol_raise("INVALID_PARAMETER_VALUE.CHARSET",
              "`%s` takes US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32, not '%.*s'.",
              call->expr->call.function->name, SOL_SPAN_ARGS(sol_span(name)));
}

static SolValue fail_coding(SolCall *call, const Charset *charset) {
    return sol_fail(call, "MALFORMED_CHARACTER_CODING", "`%s` met a value that %s does not have.",
                    call->expr->call.function->name, charset->name);
}

static void add_unit(SolText *text, const Charset *charset, int32_t unit) {
    for (size_t i = 0; i < charset->unit; i++)
        sol_text_putc(text, (char)(unit >> 8 * (charset->is_little_endian ? i : charset->unit - 1 - i)));
}

enum {
    BYTE_ORDER_MARK = 0xFEFF,
    SWAPPED_MARK = 0xFFFE,
    HIGH_SURROGATE = 0xD800,
    LOW_SURROGATE = 0xDC00,
    SURROGATES = 0x400
};

static SolValue encode(SolCall *call, const SolValue *args) {
    Charset charset = find_charset(call, &args[1]);
    SolSpan rest = sol_span(args);
    if (!charset.unit || !rest.length)
        return args[0];
    SolText text = {.arena = call->arena};
    if (charset.has_mark)
        add_unit(&text, &charset, BYTE_ORDER_MARK);
    while (rest.length) {
        int32_t code_point = sol_take_code_point(&rest);
        if (code_point < 0 || code_point > charset.most)
            return fail_coding(call, &charset);
        if (charset.unit == 2 && code_point > 0xFFFF) {
            add_unit(&text, &charset, HIGH_SURROGATE + (code_point - 0x10000) / SURROGATES);
            code_point = LOW_SURROGATE + code_point % SURROGATES;
        }
        add_unit(&text, &charset, code_point);
    }
    return sol_text_value(&text);
}

/* -1 if the bytes run out. */
static int64_t take_unit(SolSpan *rest, const Charset *charset) {
    if (rest->length < charset->unit)
        return -1;
    int64_t unit = 0;
    for (size_t i = 0; i < charset->unit; i++)
        unit = unit << 8 | (uint8_t)rest->data[charset->is_little_endian ? charset->unit - 1 - i : i];
    *rest = sol_span_from(*rest, charset->unit);
    return unit;
}

static SolValue decode(SolCall *call, const SolValue *args) {
    Charset charset = find_charset(call, &args[1]);
    SolText text = {.arena = call->arena};
    for (SolSpan rest = sol_span(args); rest.length; charset.has_mark = false) {
        int64_t code_point = charset.unit ? take_unit(&rest, &charset) : sol_take_code_point(&rest);
        if (charset.has_mark && (code_point == BYTE_ORDER_MARK || code_point == SWAPPED_MARK)) {
            charset.is_little_endian = code_point == SWAPPED_MARK;
            continue;
        }
        if (charset.unit == 2 && code_point >= HIGH_SURROGATE && code_point < LOW_SURROGATE) {
            int64_t low = take_unit(&rest, &charset) - LOW_SURROGATE;
            code_point = low >= 0 && low < SURROGATES ? 0x10000 + (code_point - HIGH_SURROGATE) * SURROGATES + low : -1;
        }
        if (code_point < 0 || code_point > charset.most ||
            (code_point >= HIGH_SURROGATE && code_point < LOW_SURROGATE + SURROGATES))
            return fail_coding(call, &charset);
        sol_text_add_code_point(&text, (int32_t)code_point);
    }
    return sol_text_value(&text);
}

static const SolFunction functions[] = {
    {"hex", "binary -> string", SOL_LOOPED(hex)},
    {"hex", "string -> string", SOL_LOOPED(hex)},
    {"unhex", "string -> binary", .body = unhex},
    {"base64", "binary -> string", SOL_LOOPED(base64)},
    {"unbase64", "string -> binary", unbase64, .flags = SOL_RAISES},
    {"to_binary", "string, string='hex' -> binary", to_binary, .bind = bind_to_binary, .flags = SOL_RAISES},
    {"try_to_binary", "string, string='hex' -> binary", to_binary, .bind = bind_to_binary, .flags = SOL_TRY},
    {"to_char", "binary, string -> string", .bind = bind_binary_to_char, .aliases = "to_varchar"},
    {"encode", "string, string -> binary", encode, .flags = SOL_RAISES},
    {"decode", "binary, string -> string", decode, .flags = SOL_RAISES},
};

const SolFamily sol_encoding_family = SOL_FAMILY("Encodings", functions);
