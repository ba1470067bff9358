/* Measuring strings, searching them and taking parts. A part borrows the bytes of the whole. */
#include "kernels/functions/families.h"
#include "kernels/functions/text.h"

SolValue sol_string_array(SolCall *call, SolStringList strings) {
    SolVector *elements = SOL_BUFFER(call->arena, SolVector, 1);
    *elements = (SolVector){.type = sol_type(SOL_STRING), .data = strings.count ? (void *)strings.items : elements};
    return SOL_VALUE(nested, (SolNested){elements, 0, (uint32_t)strings.count});
}

void sol_bind_string_array(SolBinding *binding) {
    binding->type = sol_type_array(binding->context->arena, sol_type(SOL_STRING));
}

static SolValue char_length(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, (int32_t)sol_char_count(sol_span(args)));
}

static bool char_length_kernel(SOL_UNUSED SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    sol_text_kernels()->count_characters(args->data, rows, result->data);
    return true;
}

SOL_INLINE SolValue octet_length(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, (int32_t)args->string.length);
}
SOL_LOOP(octet_length, int32_t, SolString)

SOL_INLINE SolValue bit_length(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, (int32_t)(args->string.length * 8));
}
SOL_LOOP(bit_length, int32_t, SolString)

/* Positions count from 1, or back from the end if negative. */
SOL_INLINE SolSpan part_of(SolSpan text, int64_t position, int64_t count, bool in_bytes) {
    int64_t start = position > 0   ? position - 1
                    : position < 0 ? position + (int64_t)(in_bytes ? text.length : sol_char_count(text))
                                   : 0;
    count += SOL_MIN(start, 0);
    size_t skipped = (size_t)SOL_MAX(start, 0);
    size_t wanted = (size_t)SOL_MAX(count, 0);
    text = sol_span_from(text, in_bytes ? SOL_MIN(skipped, text.length) : sol_char_offset(text, skipped));
    return (SolSpan){text.data, in_bytes ? SOL_MIN(wanted, text.length) : sol_char_offset(text, wanted)};
}

SOL_INLINE bool is_binary(const SolCall *call) { return call->expr->type->id == SOL_BINARY; }

SOL_INLINE SolValue substring(SolCall *call, const SolValue *args) {
    return sol_span_value(part_of(sol_span(&args[0]), args[1].i32, args[2].i32, is_binary(call)));
}
SOL_LOOP(substring, SolString, SolString, int32_t, int32_t)

SOL_INLINE SolValue left(SolCall *call, const SolValue *args) {
    return sol_span_value(part_of(sol_span(&args[0]), 1, args[1].i32, is_binary(call)));
}
SOL_LOOP(left, SolString, SolString, int32_t)

SOL_INLINE SolValue right(SOL_UNUSED SolCall *call, const SolValue *args) {
    return sol_span_value(part_of(sol_span(&args[0]), -(int64_t)args[1].i32, args[1].i32, false));
}
SOL_LOOP(right, SolString, SolString, int32_t)

static SolValue overlay(SolCall *call, const SolValue *args) {
    SolSpan text = sol_span(&args[0]);
    SolSpan inserted = sol_span(&args[1]);
    int64_t replaced =
        args[3].i32 >= 0 ? args[3].i32 : (int64_t)(is_binary(call) ? inserted.length : sol_char_count(inserted));
    SolSpan head = part_of(text, 1, (int64_t)args[2].i32 - 1, is_binary(call));
    SolSpan tail = part_of(text, args[2].i32 + replaced, INT32_MAX, is_binary(call));
    size_t length = head.length + inserted.length + tail.length;
    char *bytes = sol_string_start(call, length);
    sol_put_bytes(sol_put_bytes(sol_put_bytes(bytes, head), inserted), tail);
    return sol_string_finish(call, length);
}

SOL_INLINE int32_t position_of(SolSpan text, SolSpan needle, int32_t start) {
    if (start < 1 || !needle.length)
        return start >= 1;
    size_t skipped = start > 1 ? sol_char_offset(text, (size_t)start - 1) : 0;
    size_t offset = sol_find(sol_span_from(text, skipped), needle);
    return offset == SOL_NOT_FOUND ? 0 : start + (int32_t)sol_char_count((SolSpan){text.data + skipped, offset});
}

SOL_INLINE SolValue instr(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(i32, position_of(sol_span(&args[0]), sol_span(&args[1]), 1));
}
SOL_LOOP(instr, int32_t, SolString, SolString)

static SolValue locate(SOL_UNUSED SolCall *call, const SolValue *args) {
    if (args[2].is_null)
        return SOL_VALUE(i32, 0);
    return args[0].is_null || args[1].is_null
               ? SOL_NULL_VALUE
               : SOL_VALUE(i32, position_of(sol_span(&args[1]), sol_span(&args[0]), args[2].i32));
}

static void bind_locate(SolBinding *binding) {
    const SolValue *start = sol_bind_known(binding, 2);
    if (start && start->i32 == 1)
        binding->instead = sol_expr_call(binding->context, "instr",
                                         SOL_EXPRS(binding->context, binding->args.items[1], binding->args.items[0]));
}

static SolValue contains(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(boolean, sol_find(sol_span(&args[0]), sol_span(&args[1])) != SOL_NOT_FOUND);
}

static bool contains_kernel(SOL_UNUSED SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    const SolString *needle = args[1].data;
    if (args[1].form != SOL_CONSTANT || !needle->length)
        return false;
    sol_text_kernels()->contains(args[0].data, rows, (SolSpan){sol_string_data(needle), needle->length}, result->data);
    return true;
}

/* The first four bytes lie in the slot, and settle most rows. */
SOL_INLINE SolValue starts_with(SOL_UNUSED SolCall *call, const SolValue *args) {
    size_t length = args[1].string.length;
    uint32_t compared = (uint32_t) ~(UINT64_MAX << 8 * SOL_MIN(length, (size_t)SOL_STRING_PREFIX));
    bool may_match = (args[0].string.length >= length) &
                     !((sol_load32(args[0].string.prefix) ^ sol_load32(args[1].string.prefix)) & compared);
    return SOL_VALUE(boolean, length <= SOL_STRING_PREFIX
                                  ? may_match
                                  : may_match && !memcmp(sol_span(&args[0]).data, sol_span(&args[1]).data, length));
}
SOL_LOOP(starts_with, bool, SolString, SolString)

/* Texts that share a long prefix's first bytes, as addresses and codes do, mostly differ in its last ones. */
static bool starts_with_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    SolString prefix = *SOL_SLOTS(SolString, &args[1]);
    if (args[0].form != SOL_FLAT || args[1].form != SOL_CONSTANT || prefix.length <= SOL_STRING_PREFIX)
        return starts_with_loop(call, args, rows, result);
    const SolString *texts = args[0].data;
    const char *bytes = sol_string_data(&prefix);
    size_t last = prefix.length - sizeof(uint32_t);
    uint32_t head = sol_load32(bytes);
    uint32_t tail = sol_load32(bytes + last);
    bool *matches = result->data;
    for (size_t row = 0; row < rows; row++) {
        const SolString *text = &texts[row];
        matches[row] = (sol_load32(text->prefix) == head) & (text->length >= prefix.length) &&
                       sol_load32(sol_string_data(text) + last) == tail && !memcmp(sol_string_data(text), bytes, last);
    }
    return true;
}

SOL_INLINE SolValue ends_with(SOL_UNUSED SolCall *call, const SolValue *args) {
    SolSpan text = sol_span(&args[0]);
    SolSpan suffix = sol_span(&args[1]);
    if (text.length < suffix.length || !suffix.length)
        return SOL_VALUE(boolean, !suffix.length);
    text = sol_span_from(text, text.length - suffix.length);
    bool ends_match = (*text.data == *suffix.data) & (text.data[text.length - 1] == suffix.data[text.length - 1]);
    return SOL_VALUE(boolean, ends_match && sol_span_equal(text, suffix));
}
SOL_LOOP(ends_with, bool, SolString, SolString)

/* The offset of the last occurrence that starts before `limit`, or SOL_NOT_FOUND. */
static size_t find_before(SolSpan text, SolSpan needle, size_t limit) {
    limit = text.length < needle.length ? 0 : SOL_MIN(limit, text.length - needle.length + 1);
    for (const char *at; limit && (at = memrchr(text.data, *needle.data, limit)); limit = (size_t)(at - text.data))
        if (!memcmp(at, needle.data, needle.length))
            return (size_t)(at - text.data);
    return SOL_NOT_FOUND;
}

SOL_INLINE SolValue substring_index(SOL_UNUSED SolCall *call, const SolValue *args) {
    SolSpan text = sol_span(&args[0]);
    SolSpan delimiter = sol_span(&args[1]);
    int32_t count = args[2].i32;
    if (!count || !delimiter.length)
        return sol_string_value("", 0);
    size_t offset = count > 0 ? 0 : text.length;
    for (; count > 0; count--) {
        size_t found = sol_find(sol_span_from(text, offset), delimiter);
        if (found == SOL_NOT_FOUND)
            return args[0];
        offset += found + 1;
    }
    for (; count < 0; count++) {
        offset = find_before(text, delimiter, offset);
        if (offset == SOL_NOT_FOUND)
            return args[0];
    }
    return sol_span_value(args[2].i32 > 0 ? (SolSpan){text.data, offset - 1}
                                          : sol_span_from(text, offset + delimiter.length));
}
SOL_LOOP(substring_index, SolString, SolString, SolString, int32_t)

/* Takes the next field off `rest`, whose data is NULL after the last. */
SOL_INLINE SolSpan take_field(SolSpan *rest, SolSpan delimiter) {
    size_t offset = delimiter.length ? sol_find(*rest, delimiter) : SOL_NOT_FOUND;
    SolSpan field = {rest->data, SOL_MIN(offset, rest->length)};
    *rest = offset == SOL_NOT_FOUND ? (SolSpan){NULL, 0} : sol_span_from(*rest, offset + delimiter.length);
    return field;
}

SOL_INLINE SolValue split_part(SolCall *call, const SolValue *args) {
    int64_t wanted = args[2].i32;
    if (!wanted)
        return sol_fail(call, "INVALID_INDEX_OF_ZERO", "The index 0 is invalid: the first part has index 1.");
    if (wanted < 0) {
        wanted++;
        for (SolSpan rest = sol_span(&args[0]); rest.data; wanted++)
            take_field(&rest, sol_span(&args[1]));
    }
    for (SolSpan rest = sol_span(&args[0]); rest.data && wanted > 0; wanted--) {
        SolSpan field = take_field(&rest, sol_span(&args[1]));
        if (wanted == 1)
            return sol_span_value(field);
    }
    return sol_string_value("", 0);
}
SOL_LOOP(split_part, SolString, SolString, SolString, int32_t)

static void bind_split_part(SolBinding *binding) {
    const SolValue *index = sol_bind_known(binding, 2);
    binding->can_raise = !index || !index->i32;
}

static SolValue find_in_set(SOL_UNUSED SolCall *call, const SolValue *args) {
    SolSpan rest = sol_span(&args[1]);
    for (int32_t index = 1; rest.data; index++)
        if (sol_span_equal(take_field(&rest, sol_span_of(",")), sol_span(&args[0])))
            return SOL_VALUE(i32, index);
    return SOL_VALUE(i32, 0);
}

SOL_INLINE bool is_in_set(SolSpan character, SolSpan set) {
    if (set.length == 1)
        return character.length == 1 && *character.data == *set.data;
    return sol_find(set, character) != SOL_NOT_FOUND;
}

SOL_INLINE SolValue trim(const SolValue *args, bool leading, bool trailing) {
    SolSpan text = sol_span(&args[0]);
    SolSpan set = sol_span(&args[1]);
    while (leading && text.length && is_in_set((SolSpan){text.data, sol_char_size(text)}, set))
        sol_take_char(&text);
    while (trailing && text.length) {
        size_t start = text.length - 1;
        while (start && (text.data[start] & 0xC0) == 0x80)
            start--;
        if (!is_in_set(sol_span_from(text, start), set))
            break;
        text.length = start;
    }
    return sol_span_value(text);
}

SOL_INLINE SolValue trim_both(SOL_UNUSED SolCall *call, const SolValue *args) { return trim(args, true, true); }
SOL_INLINE SolValue trim_leading(SOL_UNUSED SolCall *call, const SolValue *args) { return trim(args, true, false); }
SOL_INLINE SolValue trim_trailing(SOL_UNUSED SolCall *call, const SolValue *args) { return trim(args, false, true); }
SOL_LOOP(trim_both, SolString, SolString, SolString)
SOL_LOOP(trim_leading, SolString, SolString, SolString)
SOL_LOOP(trim_trailing, SolString, SolString, SolString)

/* With two arguments, trim, ltrim and rtrim take the characters first. */
static void bind_trim(SolBinding *binding) {
    if (binding->args.count == 2)
        SOL_SWAP(binding->args.items[0], binding->args.items[1]);
    else
        SOL_PUSH(binding->context->arena, &binding->args, sol_expr_string(binding->context, " "));
}

static const SolFunction functions[] = {
    {"length", "string -> int", char_length, char_length_kernel, .aliases = "char_length character_length len"},
    {"length", "binary -> int", SOL_LOOPED(octet_length), .aliases = "char_length character_length len"},
    {"octet_length", "string -> int", SOL_LOOPED(octet_length), .flags = SOL_CHEAP},
    {"bit_length", "string -> int", SOL_LOOPED(bit_length), .flags = SOL_CHEAP},
    {"substring", "string, int, int=2147483647 -> string", SOL_LOOPED(substring), .aliases = "substr"},
    {"substring", "binary, int, int=2147483647 -> binary", SOL_LOOPED(substring), .aliases = "substr"},
    {"left", "string, int -> string", SOL_LOOPED(left)},
    {"left", "binary, int -> binary", SOL_LOOPED(left)},
    {"right", "string, int -> string", SOL_LOOPED(right)},
    {"overlay", "string, string, int, int=-1 -> string", .body = overlay},
    {"overlay", "binary, binary, int, int=-1 -> binary", .body = overlay},
    {"instr", "string, string -> int", SOL_LOOPED(instr)},
    {"locate", "string, string, int=1 -> int", locate, .bind = bind_locate, .flags = SOL_SEES_NULLS,
     .aliases = "position"},
    {"contains", "string, string -> boolean", contains, .kernel = contains_kernel},
    {"startswith", "string, string -> boolean", starts_with, .kernel = starts_with_kernel},
    {"endswith", "string, string -> boolean", SOL_LOOPED(ends_with)},
    {"substring_index", "string, string, int -> string", SOL_LOOPED(substring_index)},
    {"split_part", "string, string, int -> string", SOL_LOOPED(split_part), .bind = bind_split_part},
    {"find_in_set", "string, string -> int", .body = find_in_set},
    {"btrim", "string, string=' ' -> string", SOL_LOOPED(trim_both)},
    {"trim", "string, string? -> string", SOL_LOOPED(trim_both), .bind = bind_trim},
    {"ltrim", "string, string? -> string", SOL_LOOPED(trim_leading), .bind = bind_trim},
    {"rtrim", "string, string? -> string", SOL_LOOPED(trim_trailing), .bind = bind_trim},
};

const SolFamily sol_substring_family = SOL_FAMILY("Parts of strings", functions);
