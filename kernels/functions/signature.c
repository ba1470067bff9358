/* Signatures, and the helpers that type rules use. */
#include "kernels/functions/signature.h"

#include "kernels/expr/build.h"
#include "kernels/functions/spelling.h"

#define ID(id) (1U << (id))
#define IDS(first, last) (ID((last) + 1) - ID(first))

/* A word of a signature. */
typedef struct Kind {
    const char *word;
    uint32_t accepted;  /* the types that pass as they are */
    SolTypeId fallback; /* what others are cast to, if they can be */
    const char *label;  /* for errors, if not the fallback's name */
} Kind;

static const Kind kinds[] = {
    {"any", UINT32_MAX, SOL_VOID, NULL},
    {"first", 0, SOL_VOID, NULL},
    {"T", UINT32_MAX, SOL_VOID, NULL},
    {"lambda", UINT32_MAX, SOL_VOID, "a lambda"},
    {"string", ID(SOL_STRING), SOL_STRING, NULL},
    {"int", ID(SOL_INT), SOL_INT, NULL},
    {"bigint", ID(SOL_BIGINT), SOL_BIGINT, NULL},
    {"double", ID(SOL_DOUBLE), SOL_DOUBLE, NULL},
    {"boolean", ID(SOL_BOOLEAN), SOL_BOOLEAN, NULL},
    {"tinyint", ID(SOL_TINYINT), SOL_TINYINT, NULL},
    {"smallint", ID(SOL_SMALLINT), SOL_SMALLINT, NULL},
    {"float", ID(SOL_FLOAT), SOL_FLOAT, NULL},
    {"binary", ID(SOL_BINARY), SOL_BINARY, NULL},
    {"date", ID(SOL_DATE), SOL_DATE, NULL},
    {"timestamp", ID(SOL_TIMESTAMP), SOL_TIMESTAMP, NULL},
    {"timestamp_ntz", ID(SOL_TIMESTAMP_NTZ), SOL_TIMESTAMP_NTZ, NULL},
    {"datetime", ID(SOL_TIMESTAMP) | ID(SOL_TIMESTAMP_NTZ), SOL_TIMESTAMP, NULL},
    {"numeric", IDS(SOL_TINYINT, SOL_DECIMAL), SOL_DOUBLE, "NUMERIC"},
    {"integral", IDS(SOL_TINYINT, SOL_BIGINT), SOL_INT, "INTEGRAL"},
    {"decimal", ID(SOL_DECIMAL), SOL_DECIMAL, "DECIMAL"},
    {"time", ID(SOL_TIME), SOL_TIME, NULL},
    {"year_month", ID(SOL_INTERVAL_MONTHS), SOL_INTERVAL_MONTHS, NULL},
    {"day_time", ID(SOL_INTERVAL_MICROS), SOL_INTERVAL_MICROS, NULL},
    {"interval", ID(SOL_INTERVAL_CALENDAR), SOL_INTERVAL_CALENDAR, NULL},
    {"array", ID(SOL_ARRAY), SOL_ARRAY, "ARRAY"},
    {"map", ID(SOL_MAP), SOL_MAP, "MAP"},
    {"variant", ID(SOL_STRUCT), SOL_STRUCT, "VARIANT"},
    {"struct", ID(SOL_STRUCT), SOL_STRUCT, "STRUCT"},
};

typedef struct Parameter {
    const Kind *kind;
    bool is_optional;
    const char *preset; /* the text of the default, or NULL */
    size_t preset_length;
} Parameter;

enum { MOST_PARAMETERS = 10 };

typedef struct Signature {
    Parameter parameters[MOST_PARAMETERS];
    size_t count;
    size_t required;
    bool last_repeats;
    const Kind *result;
} Signature;

static bool is(const Kind *kind, const char *word) { return !strcmp(kind->word, word); }

static const Kind *read_kind(const char **text) {
    *text += strspn(*text, " ,");
    size_t length = strcspn(*text, " ,?=.");
    for (size_t i = 0; i < SOL_COUNT_OF(kinds); i++) {
        if (kinds[i].word[0] == **text && !strncmp(kinds[i].word, *text, length) && !kinds[i].word[length]) {
            *text += length;
            return &kinds[i];
        }
    }
    sol_raise(SOL_INTERNAL_ERROR, "a signature has the unknown type `%s`", *text);
}

static Parameter read_parameter(const char **text) {
    Parameter parameter = {.kind = read_kind(text)};
    parameter.is_optional = **text == '?' || **text == '=';
    if (**text == '=') {
        bool is_quoted = (*text)[1] == '\'';
        parameter.preset = *text + 1 + is_quoted;
        parameter.preset_length = strcspn(parameter.preset, is_quoted ? "'" : ", ");
        *text = parameter.preset + parameter.preset_length + is_quoted;
    }
    *text += **text == '?';
    return parameter;
}

static Signature read_signature(const char *text) {
    Signature signature = {0};
    while (text[strspn(text, " ")] != '-') {
        SOL_ASSERT(signature.count < MOST_PARAMETERS);
        Parameter parameter = read_parameter(&text);
        signature.parameters[signature.count++] = parameter;
        signature.required += !parameter.is_optional;
        signature.last_repeats = *text == '.';
        text += strspn(text, ".");
    }
    text = strchr(text, '>') + 1;
    signature.result = read_kind(&text);
    return signature;
}

static const Kind *kind_at(const Signature *signature, size_t index) {
    return signature->parameters[SOL_MIN(index, signature->count - 1)].kind;
}

static const SolType *decimal_standing_for(const SolType *type) {
    if (sol_type_is_floating(type))
        return type->id == SOL_FLOAT ? sol_type_decimal(14, 7) : sol_type_decimal(30, 15);
    return sol_type_is_integer(type) ? sol_decimal_for_type(type) : sol_type_decimal(SOL_MAX_PRECISION, 18);
}

/* The type that an argument becomes, or NULL if it cannot stand there. A NULL stays untyped where a nested type is due.
 */
static const SolType *target_type(const Kind *kind, const SolExpr *arg) {
    const SolType *type = arg->type;
    if ((arg->kind == SOL_EXPR_LAMBDA) != is(kind, "lambda"))
        return NULL;
    if (is(kind, "variant"))
        return type->is_variant || type->id == SOL_VOID ? sol_type_variant() : NULL;
    if (kind->accepted & ID(type->id))
        return type;
    if (kind->fallback >= SOL_ARRAY)
        return type->id == SOL_VOID ? type : NULL;
    if (is(kind, "datetime") && type->id == SOL_TIMESTAMP_NTZ_NANOS)
        return sol_type(SOL_TIMESTAMP_NTZ);
    if (is(kind, "decimal") && sol_can_cast_implicitly(type, sol_type(SOL_DECIMAL)))
        return decimal_standing_for(type);
    if (is(kind, "integral") && type->id != SOL_VOID)
        return type->id == SOL_STRING ? sol_type(SOL_BIGINT) : NULL;
    return sol_can_cast_implicitly(type, sol_type(kind->fallback)) ? sol_type(kind->fallback) : NULL;
}

static bool count_fits(const Signature *signature, size_t count) {
    return count >= signature->required && (count <= signature->count || signature->last_repeats);
}

int sol_signature_distance(const char *text, SolExprList args) {
    Signature signature = read_signature(text);
    if (!count_fits(&signature, args.count))
        return SOL_WRONG_COUNT;
    int distance = 0;
    for (size_t i = 0; i < args.count && distance < SOL_WRONG_TYPES; i++) {
        const SolType *from = args.items[i]->type;
        const SolType *to = target_type(kind_at(&signature, i), args.items[i]);
        if (!to)
            return 2 * SOL_WRONG_TYPES - (int)i;
        if (from->id == SOL_VOID)
            distance += kind_at(&signature, i)->fallback >= SOL_ARRAY ? 2 : 1;
        else if (from != to && from->id != to->id)
            distance += sol_cast_is_lossless(from, to) && from->id != SOL_STRING ? 1 : 2;
    }
    return distance;
}

_Noreturn static void raise_wrong_count(const SolBinding *binding, const Signature *signature) {
    SolArena *arena = binding->context->arena;
    const char *wanted = signature->last_repeats ? sol_sprintf(arena, "at least %zu", signature->required)
                         : signature->required == signature->count
                             ? sol_sprintf(arena, "%zu", signature->count)
                             : sol_sprintf(arena, "%zu to %zu", signature->required, signature->count);
    sol_raise("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "The `%s` requires %s parameters but the actual number is %zu.",
              binding->function->name, wanted, binding->args.count);
}

static void add_defaults(SolBinding *binding, const Signature *signature) {
    SolContext *context = binding->context;
    for (size_t i = binding->args.count; i < signature->count && signature->parameters[i].preset; i++) {
        const Parameter *parameter = &signature->parameters[i];
        const SolType *type = sol_type(parameter->kind->fallback);
        SolValue value;
        SOL_ASSERT(sol_value_parse(context, context->arena, type, parameter->preset, parameter->preset_length, &value));
        SOL_PUSH(context->arena, &binding->args, sol_expr_constant(context, type, value));
    }
}

/* Gives the arguments that stand for T their common type, and returns it. */
static const SolType *unify_generic(SolBinding *binding, const Signature *signature) {
    SolExprList generic = {0};
    for (size_t i = 0; i < binding->args.count; i++)
        if (is(kind_at(signature, i), "T"))
            SOL_PUSH(binding->context->arena, &generic, binding->args.items[i]);
    const SolType *type = sol_expr_unify(binding->context, binding->function->name, generic, 0, 1);
    for (size_t i = 0, next = 0; next < generic.count; i++)
        if (is(kind_at(signature, i), "T"))
            binding->args.items[i] = generic.items[next++];
    return type;
}

void sol_signature_apply(SolBinding *binding) {
    SolContext *context = binding->context;
    Signature signature = read_signature(binding->function->signature);
    if (!count_fits(&signature, binding->args.count))
        raise_wrong_count(binding, &signature);
    add_defaults(binding, &signature);
    for (size_t i = 0; i < binding->args.count; i++) {
        const Kind *kind = kind_at(&signature, i);
        const SolType *type = target_type(kind, binding->args.items[i]);
        if (!type && binding->args.items[i]->kind == SOL_EXPR_LAMBDA)
            sol_raise("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
                      "Parameter %zu of `%s` cannot be a lambda.", i + 1, binding->function->name);
        if (!type)
            sol_bind_mismatch(binding, i,
                              kind->label ? kind->label : sol_type_label(context->arena, sol_type(kind->fallback)));
        binding->args.items[i] = sol_expr_coerce(context, binding->args.items[i], type);
    }
    const SolType *generic = unify_generic(binding, &signature);
    const Kind *result = signature.result;
    if (is(result, "T") || is(result, "first"))
        binding->type = is(result, "T") ? generic : sol_bind_type(binding, 0);
    else if (is(result, "variant"))
        binding->type = sol_type_variant();
    else if (result->accepted == ID(result->fallback) && !result->label)
        binding->type = sol_type(result->fallback);
}

void sol_bind_mismatch(const SolBinding *binding, size_t index, const char *wanted) {
    SolText text = {.arena = binding->context->arena};
    sol_expr_print(&text, binding->args.items[index]);
    sol_raise("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
              "Parameter %zu of `%s` requires the \"%s\" type, however \"%.200s\" has the type \"%s\".", index + 1,
              binding->function->name, wanted, sol_text_string(&text),
              sol_type_label(text.arena, sol_bind_type(binding, index)));
}

void sol_bind_coerce(SolBinding *binding, size_t index, const SolType *type) {
    if (!sol_can_cast_implicitly(sol_bind_type(binding, index), type))
        sol_bind_mismatch(binding, index, sol_type_label(binding->context->arena, type));
    const SolExpr *arg = binding->args.items[index];
    if (binding->function->flags & SOL_TRY && arg->type->id == SOL_STRING)
        arg = sol_expr_try_cast(binding->context, arg, type);
    binding->args.items[index] = sol_expr_coerce(binding->context, arg, type);
}

const SolType *sol_bind_unify(SolBinding *binding, size_t first, size_t step) {
    return sol_expr_unify(binding->context, binding->function->name, binding->args, first, step);
}

const SolValue *sol_bind_known(const SolBinding *binding, size_t index) {
    const SolExpr *arg = index < binding->args.count ? binding->args.items[index] : NULL;
    return arg && arg->kind == SOL_EXPR_CONSTANT && !arg->constant.is_null ? &arg->constant : NULL;
}

SolValue sol_bind_constant(const SolBinding *binding, size_t index) {
    const SolExpr *arg = binding->args.items[index];
    if (!arg->is_foldable)
        sol_raise("DATATYPE_MISMATCH.NON_FOLDABLE_INPUT", "Parameter %zu of `%s` must be a constant.", index + 1,
                  binding->function->name);
    return sol_expr_value(binding->context, arg);
}
