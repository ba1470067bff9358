/* Functions that build new strings. */
#include "kernels/expr/mask.h"
#include "kernels/functions/families.h"
#include "kernels/functions/text.h"

static SolValue concat(SolCall *call, const SolValue *args) {
    size_t length = 0;
    for (size_t i = 0; i < call->arg_count; i++)
        length += args[i].string.length;
    char *bytes = sol_string_start(call, length);
    char *end = bytes;
    for (size_t i = 0; i < call->arg_count; i++)
        end = sol_put_bytes(end, sol_span(&args[i]));
    return sol_string_finish(call, length);
}

/* Sizes all the results first, and then copies one argument at a time, so that the lengths in a loop are alike. */
static bool concat_vectors(SolCall *call, const SolVector *args, size_t count, size_t rows, SolVector *result) {
    size_t *ends = SOL_NEW_ARRAY(call->arena, size_t, rows);
    for (const SolVector *arg = args; arg < args + count; arg++)
        for (size_t row = 0, mask = sol_row_mask(arg); row < rows; row++)
            ends[row] += SOL_SLOTS(SolString, arg)[row & mask].length;
    size_t total = 0;
    for (size_t row = 0; row < rows; row++) {
        size_t length = ends[row];
        ends[row] = total;
        total += length;
    }
    if (total > SOL_GIB)
        return false;
    char *bytes = sol_string_buffer(call, total);
    for (const SolVector *arg = args; arg < args + count; arg++) {
        for (size_t row = 0, mask = sol_row_mask(arg); row < rows; row++) {
            const SolString *piece = &SOL_SLOTS(SolString, arg)[row & mask];
            ends[row] =
                (size_t)(sol_put_bytes(bytes + ends[row], (SolSpan){sol_string_data(piece), piece->length}) - bytes);
        }
    }
    for (size_t row = 0, start = 0; row < rows; start = ends[row++])
        SOL_SLOTS(SolString, result)[row] = sol_padded_string(bytes + start, ends[row] - start);
    return true;
}

static bool concat_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    return concat_vectors(call, args, call->arg_count, rows, result);
}

/* a || b || c is one call. */
static void bind_concat(SolBinding *binding) {
    SolExprList flat = {0};
    SOL_EACH (arg, binding->args) {
        bool is_concat = (*arg)->kind == SOL_EXPR_CALL && (*arg)->call.function->body == concat;
        for (size_t i = 0; i < (is_concat ? (*arg)->args.count : 1); i++)
            SOL_PUSH(binding->context->arena, &flat, is_concat ? (*arg)->args.items[i] : *arg);
    }
    binding->args = flat;
}

/* Joins the strings and arrays of strings after the separator into `bytes`, or only measures them if it is NULL. */
SOL_INLINE size_t join_pieces(const SolCall *call, const SolValue *args, char *bytes) {
    SolSpan separator = {"", 0};
    size_t length = 0;
    for (size_t i = 1; i < call->arg_count; i++) {
        bool is_array = sol_arg_type(call, i)->id == SOL_ARRAY;
        for (size_t k = 0; !args[i].is_null && k < (is_array ? args[i].nested.length : 1); k++) {
            SolValue element;
            const SolValue *piece = is_array ? (element = sol_nested_get(&args[i].nested, 0, k), &element) : &args[i];
            if (piece->is_null)
                continue;
            if (bytes)
                sol_put_bytes(sol_put_bytes(bytes + length, separator), sol_span(piece));
            length += separator.length + piece->string.length;
            separator = sol_span(&args[0]);
        }
    }
    return length;
}

static SolValue concat_ws(SolCall *call, const SolValue *args) {
    if (args->is_null)
        return SOL_NULL_VALUE;
    char *bytes = sol_string_start(call, join_pieces(call, args, NULL));
    return sol_string_finish(call, join_pieces(call, args, bytes));
}

/* The strings, with the empty one wherever `present` (if not NULL) is clear. */
static SolVector emptied(SolArena *arena, const SolVector *strings, const uint8_t *present, size_t rows) {
    if (!present)
        return *strings;
    SolVector result = {.type = strings->type, .data = SOL_NEW_ARRAY(arena, SolString, rows)};
    sol_mask_kernels()->blend(result.data, strings->data, strings->form == SOL_CONSTANT, sizeof(SolString), present,
                              rows);
    return result;
}

/* A concatenation in which NULLs, and the separators that they make needless, are empty. */
static bool concat_ws_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    for (size_t i = 0; i < call->arg_count; i++)
        if (args[i].type->id == SOL_ARRAY || sol_vector_is_null_constant(&args[i]))
            return false;
    SolVector *pieces = SOL_BUFFER(call->arena, SolVector, 2 * call->arg_count);
    size_t count = 0;
    uint8_t *has_text = sol_mask_filled(call->arena, false, rows); /* NULL once all rows have */
    for (size_t i = 1; i < call->arg_count; i++) {
        uint8_t *valid = sol_row_validity(&args[i]);
        if (i > 1)
            pieces[count++] = emptied(call->arena, &args[0], sol_valid_both(call->arena, has_text, valid, rows), rows);
        pieces[count++] = emptied(call->arena, &args[i], valid, rows);
        if (valid && has_text)
            sol_mask_kernels()->unite(has_text, valid, rows);
        else
            has_text = NULL;
    }
    if (!concat_vectors(call, pieces, count, rows, result))
        return false;
    result->valid = sol_row_validity(&args[0]);
    return true;
}

static void bind_concat_ws(SolBinding *binding) {
    const SolType *string = sol_type(SOL_STRING);
    for (size_t i = 1; i < binding->args.count; i++)
        sol_bind_coerce(binding, i,
                        sol_bind_type(binding, i)->id == SOL_ARRAY ? sol_type_array(binding->context->arena, string)
                                                                   : string);
}

static SolValue elt(SolCall *call, const SolValue *args) {
    if (args->is_null)
        return SOL_NULL_VALUE;
    if (args->i32 < 1 || (size_t)args->i32 >= call->arg_count)
        return sol_fail(call, "INVALID_ARRAY_INDEX", "The index %d is out of bounds. The array has %zu elements.",
                        args->i32, call->arg_count - 1);
    return args[args->i32];
}

/* A choice that can raise is evaluated only for the rows that take it. */
static void bind_elt(SolBinding *binding) {
    SolContext *context = binding->context;
    const SolExpr **args = binding->args.items;
    for (size_t i = 1; i < binding->args.count && !args[0]->is_volatile; i++) {
        if (!args[i]->can_raise)
            continue;
        const SolExpr *place = sol_expr_integer(context, args[0]->type, (int64_t)i);
        args[i] =
            sol_expr_case(context, SOL_EXPRS(context, sol_expr_compare(context, SOL_EQ, args[0], place), args[i]));
    }
}

/* Fills `length` bytes with copies of a pattern that is not empty. */
SOL_INLINE char *put_repeated(char *target, SolSpan pattern, size_t length) {
    if (pattern.length == 1)
        return (char *)memset(target, *pattern.data, length) + length;
    for (size_t done = 0; done < length; done += pattern.length)
        sol_put_bytes(target + done, (SolSpan){pattern.data, SOL_MIN(pattern.length, length - done)});
    return target + length;
}

static SolValue repeated(SolCall *call, SolSpan pattern, int32_t count) {
    size_t length = pattern.length * (size_t)SOL_MAX(count, 0);
    char *bytes = sol_string_start(call, length);
    put_repeated(bytes, pattern, length);
    return sol_string_finish(call, length);
}

static SolValue repeat(SolCall *call, const SolValue *args) { return repeated(call, sol_span(&args[0]), args[1].i32); }
static SolValue space(SolCall *call, const SolValue *args) { return repeated(call, sol_span_of(" "), args->i32); }

SOL_INLINE SolValue pad(SolCall *call, const SolValue *args, bool on_left) {
    bool in_bytes = call->expr->type->id == SOL_BINARY;
    SolSpan text = sol_span(&args[0]);
    SolSpan filler = sol_span(&args[2]);
    size_t wanted = (size_t)SOL_MAX(args[1].i32, 0);
    size_t present = in_bytes ? text.length : sol_char_count(text);
    if (present >= wanted || !filler.length)
        return sol_string_value(text.data,
                                present == text.length ? SOL_MIN(wanted, present) : sol_char_offset(text, wanted));
    size_t missing = wanted - present;
    if (!in_bytes && !sol_is_ascii(filler)) {
        size_t filler_count = sol_char_count(filler);
        missing = missing / filler_count * filler.length + sol_char_offset(filler, missing % filler_count);
    }
    char *bytes = sol_string_start(call, text.length + missing);
    if (on_left)
        sol_put_bytes(put_repeated(bytes, filler, missing), text);
    else
        put_repeated(sol_put_bytes(bytes, text), filler, missing);
    return sol_string_finish(call, text.length + missing);
}

SOL_INLINE SolValue lpad(SolCall *call, const SolValue *args) { return pad(call, args, true); }
SOL_INLINE SolValue rpad(SolCall *call, const SolValue *args) { return pad(call, args, false); }
SOL_LOOP(lpad, SolString, SolString, int32_t, SolString)
SOL_LOOP(rpad, SolString, SolString, int32_t, SolString)

static void bind_binary_pad(SolBinding *binding) {
    if (binding->args.count == 2)
        SOL_PUSH(binding->context->arena, &binding->args,
                 sol_expr_constant(binding->context, binding->type, sol_string_value("", 1)));
}

SOL_INLINE SolValue reverse(SolCall *call, const SolValue *args) {
    SolSpan rest = sol_span(args);
    size_t length = rest.length;
    char *bytes = sol_string_start(call, length);
    if (length >= 8 && sol_is_ascii(rest)) {
        for (size_t i = 0; i < length; i += 8) {
            size_t start = SOL_MIN(i, length - 8);
            uint64_t word = __builtin_bswap64(sol_load64(rest.data + start));
            memcpy(bytes + length - 8 - start, &word, sizeof word);
        }
        return sol_string_finish(call, length);
    }
    while (rest.length) {
        SolSpan character = sol_take_char(&rest);
        sol_put_bytes(bytes + rest.length, character);
    }
    return sol_string_finish(call, length);
}
SOL_LOOP(reverse, SolString, SolString)

SOL_INLINE SolValue replace(SolCall *call, const SolValue *args) {
    SolSpan rest = sol_span(&args[0]);
    SolSpan old = sol_span(&args[1]);
    SolSpan new = sol_span(&args[2]);
    size_t offset = old.length ? sol_find(rest, old) : SOL_NOT_FOUND;
    if (offset == SOL_NOT_FOUND)
        return args[0];
    size_t room = rest.length;
    for (SolSpan ahead = rest; new.length > old.length && (offset = sol_find(ahead, old)) != SOL_NOT_FOUND;
         room += new.length - old.length)
        ahead = sol_span_from(ahead, offset + old.length);
    char *bytes = sol_string_start(call, room);
    char *end = bytes;
    for (offset = offset == SOL_NOT_FOUND ? sol_find(rest, old) : offset; offset != SOL_NOT_FOUND;
         offset = sol_find(rest, old)) {
        end = sol_put_bytes(sol_put_bytes(end, (SolSpan){rest.data, offset}), new);
        rest = sol_span_from(rest, offset + old.length);
    }
    return sol_string_finish(call, (size_t)(sol_put_bytes(end, rest) - bytes));
}
SOL_LOOP(replace, SolString, SolString, SolString, SolString)

enum { DELETED = -1 };

/* Constant ASCII arguments of translate become a table of bytes. */
static void bind_translate(SolBinding *binding) {
    const SolValue *from = sol_bind_known(binding, 1);
    const SolValue *to = sol_bind_known(binding, 2);
    if (!from || !to || !sol_is_ascii(sol_span(from)) || !sol_is_ascii(sol_span(to)))
        return;
    int16_t *table = SOL_BUFFER(binding->context->arena, int16_t, 256);
    for (int16_t byte = 0; byte < 256; byte++)
        table[byte] = byte;
    for (size_t i = from->string.length; i--;)
        table[(uint8_t)sol_span(from).data[i]] = i < to->string.length ? sol_span(to).data[i] : DELETED;
    binding->data = table;
}

static SolSpan translated(SolSpan character, SolSpan from, SolSpan to) {
    while (from.length) {
        SolSpan replacement = to.length ? sol_take_char(&to) : to;
        if (sol_span_equal(sol_take_char(&from), character))
            return replacement;
    }
    return character;
}

static SolValue translate(SolCall *call, const SolValue *args) {
    const int16_t *table = call->data;
    SolSpan rest = sol_span(&args[0]);
    SolText text = {.arena = call->arena};
    if (table) {
        char *restrict bytes = sol_string_start(call, rest.length);
        size_t length = 0;
        for (size_t i = 0; i < rest.length; i++) {
            int16_t byte = table[(uint8_t)rest.data[i]];
            bytes[length] = (char)byte;
            length += byte != DELETED;
        }
        return sol_string_finish(call, length);
    }
    while (rest.length)
        sol_text_add(&text, translated(sol_take_char(&rest), sol_span(&args[1]), sol_span(&args[2])));
    return sol_text_value(&text);
}

static SolValue quote(SolCall *call, const SolValue *args) {
    SolSpan source = sol_span(args);
    SolText text = {.arena = call->arena};
    sol_text_putc(&text, '\'');
    for (size_t i = 0; i < source.length; i++) {
        if (source.data[i] == '\'')
            sol_text_putc(&text, '\\');
        sol_text_putc(&text, source.data[i]);
    }
    sol_text_putc(&text, '\'');
    return sol_text_value(&text);
}

static SolValue luhn_check(SOL_UNUSED SolCall *call, const SolValue *args) {
    SolSpan digits = sol_span(args);
    size_t sum = 0;
    for (size_t i = 0; i < digits.length; i++) {
        unsigned digit = (unsigned)(digits.data[digits.length - 1 - i] - '0');
        if (digit > 9)
            return SOL_VALUE(boolean, false);
        sum += i % 2 ? 2 * digit % 10 + digit / 5 : digit;
    }
    return SOL_VALUE(boolean, digits.length && sum % 10 == 0);
}

static const SolFunction functions[] = {
    {"concat", "string?... -> string", concat, concat_kernel, .bind = bind_concat},
    {"concat", "binary... -> binary", concat, concat_kernel, .bind = bind_concat},
    {"concat_ws", "string, any?... -> string", concat_ws, concat_ws_kernel, .bind = bind_concat_ws,
     .flags = SOL_SEES_NULLS},
    {"elt", "int, string... -> string", elt, .bind = bind_elt, .flags = SOL_SEES_NULLS | SOL_RAISES},
    {"elt", "int, binary... -> binary", elt, .bind = bind_elt, .flags = SOL_SEES_NULLS | SOL_RAISES},
    {"repeat", "string, int -> string", .body = repeat},
    {"space", "int -> string", .body = space},
    {"lpad", "string, int, string=' ' -> string", SOL_LOOPED(lpad)},
    {"lpad", "binary, int, binary? -> binary", SOL_LOOPED(lpad), .bind = bind_binary_pad},
    {"rpad", "string, int, string=' ' -> string", SOL_LOOPED(rpad)},
    {"rpad", "binary, int, binary? -> binary", SOL_LOOPED(rpad), .bind = bind_binary_pad},
    {"reverse", "string -> string", SOL_LOOPED(reverse)},
    {"replace", "string, string, string='' -> string", SOL_LOOPED(replace)},
    {"translate", "string, string, string -> string", translate, .bind = bind_translate},
    {"quote", "string -> string", .body = quote},
    {"luhn_check", "string -> boolean", .body = luhn_check},
};

const SolFamily sol_string_family = SOL_FAMILY("Building strings", functions);
