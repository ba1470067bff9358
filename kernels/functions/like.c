/* LIKE. A pattern is the pieces between its percent signs; taking the first place where each fits never misses a match.
 */
#include "kernels/functions/families.h"
#include "kernels/functions/text.h"

enum { TRIES_BETWEEN_INTERRUPT_CHECKS = 256 };

typedef struct Piece {
    SolSpan bytes;
    const bool *is_wild; /* for each byte, whether it is an underscore; NULL if none is */
    size_t characters;
} Piece;

typedef struct Pattern {
    SOL_LIST(Piece) pieces; /* the first is tied to the start of the text and the last to its end; both may be empty */
    SolSpan longest_literal;
    const char *error_class; /* if an escape is misplaced */
} Pattern;

static void end_piece(SolArena *arena, Pattern *pattern, Piece piece) {
    for (size_t start = 0, end = 0; start < piece.bytes.length; start = ++end) {
        while (end < piece.bytes.length && !piece.is_wild[end])
            end++;
        if (end - start > pattern->longest_literal.length)
            pattern->longest_literal = (SolSpan){piece.bytes.data + start, end - start};
    }
    if (!memchr(piece.is_wild, true, piece.bytes.length))
        piece.is_wild = NULL;
    SOL_PUSH(arena, &pattern->pieces, piece);
}

static Pattern compile(SolArena *arena, SolSpan source, SolSpan escape) {
    Pattern pattern = {0};
    char *bytes = SOL_BUFFER(arena, char, source.length);
    bool *is_wild = SOL_NEW_ARRAY(arena, bool, source.length);
    Piece piece = {{bytes, 0}, is_wild, 0};
    for (size_t used = 0; source.length;) {
        SolSpan character = sol_take_char(&source);
        if (sol_span_equal(character, escape)) {
            if (!source.length)
                return (Pattern){.error_class = "INVALID_FORMAT.ESC_AT_THE_END"};
            character = sol_take_char(&source);
            if (*character.data != '%' && *character.data != '_' && !sol_span_equal(character, escape))
                return (Pattern){.error_class = "INVALID_FORMAT.ESC_IN_THE_MIDDLE"};
        } else if (*character.data == '%') {
            if (piece.bytes.length || !pattern.pieces.count)
                end_piece(arena, &pattern, piece);
            piece = (Piece){{bytes + used, 0}, is_wild + used, 0};
            continue;
        } else {
            is_wild[used] = *character.data == '_';
        }
        sol_put_bytes(bytes + used, character);
        used += character.length;
        piece.bytes.length += character.length;
        piece.characters++;
    }
    end_piece(arena, &pattern, piece);
    return pattern;
}

/* Takes the piece off the start of the text, if it is there. */
static bool take_piece(SolSpan *text, const Piece *piece) {
    SolSpan rest = *text;
    for (size_t i = 0; i < piece->bytes.length; i++) {
        bool is_wild = piece->is_wild && piece->is_wild[i];
        if (!rest.length || (!is_wild && *rest.data != piece->bytes.data[i]))
            return false;
        rest = sol_span_from(rest, is_wild ? sol_char_size(rest) : 1);
    }
    *text = rest;
    return true;
}

/* Takes all up to the end of the piece's first occurrence. */
static bool skip_past(const SolContext *context, SolSpan *text, const Piece *piece) {
    const bool *first_wild = piece->is_wild ? memchr(piece->is_wild, true, piece->bytes.length) : NULL;
    SolSpan literal = {piece->bytes.data, first_wild ? (size_t)(first_wild - piece->is_wild) : piece->bytes.length};
    for (size_t tries = 1; text->length; tries++, sol_take_char(text)) {
        if (tries % TRIES_BETWEEN_INTERRUPT_CHECKS == 0)
            sol_check_interrupt(context);
        size_t offset = sol_find(*text, literal);
        if (offset == SOL_NOT_FOUND)
            return false;
        *text = sol_span_from(*text, offset + (first_wild ? 0 : literal.length));
        if (!first_wild || take_piece(text, piece))
            return true;
    }
    return false;
}

static bool matches(const SolContext *context, const Pattern *pattern, SolSpan text) {
    const Piece *piece = pattern->pieces.items;
    const Piece *last = piece + pattern->pieces.count - 1;
    if (!take_piece(&text, piece))
        return false;
    if (piece == last)
        return !text.length;
    while (++piece < last)
        if (!skip_past(context, &text, piece))
            return false;
    size_t present = last->is_wild ? sol_char_count(text) : text.length;
    size_t needed = last->is_wild ? last->characters : last->bytes.length;
    if (present < needed)
        return false;
    text = sol_span_from(text, last->is_wild ? sol_char_offset(text, present - needed) : present - needed);
    return take_piece(&text, last);
}

static SolValue like(SolCall *call, const SolValue *args) {
    if (call->data)
        return SOL_VALUE(boolean, matches(call->context, call->data, sol_span(&args[0])));
    SolArenaMark mark = sol_arena_mark(call->arena);
    Pattern pattern =
        compile(call->arena, sol_span(&args[1]), call->arg_count > 2 ? sol_span(&args[2]) : sol_span_of("\\"));
    if (pattern.error_class)
        return sol_fail(call, pattern.error_class,
                        "The pattern '%.*s' is invalid: the escape character must be followed by `%%`, `_` or itself.",
                        SOL_SPAN_ARGS(sol_span(&args[1])));
    bool is_match = matches(call->context, &pattern, sol_span(&args[0]));
    sol_arena_rewind(call->arena, mark);
    return SOL_VALUE(boolean, is_match);
}

/* Only the rows that hold the longest literal are matched in full, unless the start of the pattern says as much. */
static bool like_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    const Pattern *pattern = call->data;
    if (!pattern || args->form == SOL_CONSTANT)
        return false;
    const SolString *strings = args->data;
    uint8_t *mask = result->data;
    if (pattern->longest_literal.length > pattern->pieces.items->bytes.length)
        sol_text_kernels()->contains(strings, rows, pattern->longest_literal, mask);
    else
        memset(mask, true, rows);
    for (size_t row = 0; row < rows; row++)
        if (mask[row])
            mask[row] = matches(call->context, pattern, (SolSpan){sol_string_data(&strings[row]), strings[row].length});
    return true;
}

/* The simpler test that a pattern with one literal piece stands for, or NULL. */
static const SolExpr *simplified(SolContext *context, const SolExpr *text, const Pattern *pattern) {
    size_t total = 0;
    SOL_EACH (piece, pattern->pieces)
        total += piece->bytes.length;
    if (total != pattern->longest_literal.length)
        return NULL;
    const SolExpr *literal = sol_expr_constant(context, text->type, sol_span_value(pattern->longest_literal));
    if (pattern->pieces.count == 1)
        return sol_expr_compare(context, SOL_EQ, text, literal);
    const char *name = pattern->pieces.count == 3              ? "contains"
                       : pattern->pieces.items[1].bytes.length ? "endswith"
                                                               : "startswith";
    return sol_expr_call(context, name, SOL_EXPRS(context, text, literal));
}

static void bind_like(SolBinding *binding) {
    SolValue escape = binding->args.count > 2 ? sol_bind_constant(binding, 2) : sol_string_value("\\", 1);
    if (escape.is_null || sol_char_count(sol_span(&escape)) != 1)
        sol_raise("INVALID_ESCAPE_CHAR", "The escape of LIKE must be one character.");
    const SolValue *source = sol_bind_known(binding, 1);
    if (!source)
        return;
    Pattern pattern = compile(binding->context->arena, sol_span(source), sol_span(&escape));
    if (pattern.error_class)
        return;
    binding->can_raise = false;
    binding->data = sol_arena_copy(binding->context->arena, &pattern, sizeof pattern);
    binding->instead = simplified(binding->context, binding->args.items[0], &pattern);
}

static void bind_ilike(SolBinding *binding) {
    SolContext *context = binding->context;
    for (size_t i = 0; i < 2; i++)
        binding->args.items[i] = sol_expr_call(context, "lower", SOL_EXPRS(context, binding->args.items[i]));
    binding->instead = sol_expr_call(context, "like", binding->args);
}

static const SolFunction functions[] = {
    {"like", "string, string, string? -> boolean", like, like_kernel, bind_like, .flags = SOL_RAISES},
    {"ilike", "string, string, string? -> boolean", .bind = bind_ilike},
};

const SolFamily sol_like_family = SOL_FAMILY("LIKE", functions);
