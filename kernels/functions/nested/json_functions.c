/* Functions that pick parts out of JSON text, and the table of all the JSON functions. */
#include "kernels/functions/nested/json.h"
#include "kernels/functions/nested/json_path.h"

enum { HIVE_JSON = SOL_JSON_SINGLE_QUOTES | SOL_JSON_CONTROL_CHARACTERS };

/* How a match is written: a lone string without its quotes, as JSON, or with arrays opened up. */
typedef enum Style { RAW, QUOTED, FLATTENED } Style;

static bool follow(SolJson *json, const SolJsonStep *step, Style style, SolText *text);

static size_t follow_each(SolJson *json, const SolJsonStep *step, Style style, SolText *text) {
    size_t matches = 0;
    while (sol_json_next_element(json))
        matches += follow(json, step, style, text);
    return matches;
}

/* The matches go in an array; but at the outermost `[*]`, a lone one stands by itself. */
static bool follow_wildcard(SolJson *json, const SolJsonStep *step, Style style, SolText *text) {
    bool flattens = step[1].kind == SOL_STEP_EACH_ELEMENT;
    size_t before = text->length;
    sol_json_separate(text);
    size_t bracket = text->length;
    sol_text_putc(text, '[');
    size_t matches = follow_each(json, step + 1 + flattens, flattens || style == FLATTENED ? FLATTENED : QUOTED, text);
    if (flattens || style == QUOTED || matches > 1)
        sol_text_putc(text, ']');
    else if (matches)
        memmove(text->data + bracket, text->data + bracket + 1, --text->length - bracket);
    else
        text->length = before;
    return matches;
}

static bool write_match(SolJson *json, const SolJsonStep *end, Style style, SolText *text) {
    if (style == FLATTENED && sol_json_open(json, '['))
        return follow_each(json, end, style, text);
    if (style == RAW && sol_json_at_string(json)) {
        SolSpan string = sol_json_string(json);
        sol_put_bytes(sol_json_extend(text, string.length), string);
    } else {
        sol_json_separate(text);
        sol_json_copy(json, text);
    }
    return true;
}

static bool same_but_for_case(SolSpan a, SolSpan b) {
    size_t same = 0;
    while (a.length == b.length && same < a.length && sol_ascii_lower(a.data[same]) == sol_ascii_lower(b.data[same]))
        same++;
    return a.length == b.length && same == a.length;
}

static bool follow_member(SolJson *json, const SolJsonStep *step, Style style, SolText *text) {
    bool found = false;
    SolSpan earlier = {0};
    for (SolSpan name; sol_json_next_member(json, &name);) {
        bool matches = step->ignores_case ? same_but_for_case(name, step->name) : sol_span_same(name, step->name);
        if (matches && earlier.data && !sol_span_same(name, earlier))
            sol_raise("AMBIGUOUS_REFERENCE_TO_FIELDS", "The JSON has both `%.*s` and `%.*s`. Choose one as ['name'].",
                      SOL_SPAN_ARGS(earlier), SOL_SPAN_ARGS(name));
        earlier = matches ? name : earlier;
        if (matches && !found && sol_json_peek(json) != 'n')
            found = follow(json, step + 1, style, text);
        else
            sol_json_skip(json);
    }
    return found;
}

/* Reads one value, and writes the parts of it that the steps lead to. Returns whether there were any. */
static bool follow(SolJson *json, const SolJsonStep *step, Style style, SolText *text) {
    bool found = false;
    if (step->kind == SOL_STEP_END)
        return write_match(json, step, style, text);
    if (!sol_json_open(json, step->kind == SOL_STEP_MEMBER ? '{' : '[')) {
        sol_json_skip(json);
    } else if (step->kind == SOL_STEP_EACH_ELEMENT) {
        found = follow_wildcard(json, step, style, text);
    } else if (step->kind == SOL_STEP_MEMBER) {
        found = follow_member(json, step, style, text);
    } else {
        for (int64_t index = 0; sol_json_next_element(json); index++)
            if (index == step->index)
                found = follow(json, step + 1, step[1].kind == SOL_STEP_EACH_ELEMENT ? QUOTED : style, text);
            else
                sol_json_skip(json);
    }
    return found;
}

static void bind_get_json_object(SolBinding *binding) {
    const SolValue *path = sol_bind_known(binding, 1);
    binding->data =
        path ? sol_json_path_parse(binding->context->arena, sol_span(path), SOL_PATH_OF_GET_JSON_OBJECT) : NULL;
}

static SolValue get_json_object(SolCall *call, const SolValue *args) {
    const SolJsonStep *path =
        call->data ? call->data : sol_json_path_parse(call->arena, sol_span(&args[1]), SOL_PATH_OF_GET_JSON_OBJECT);
    SolJson json = sol_json(call->arena, &args[0], HIVE_JSON);
    SolText *text = sol_json_start(call);
    return path && follow(&json, path, RAW, text) && !json.failed ? sol_json_finish(call, text) : SOL_NULL_VALUE;
}

/* `value:path`, which on JSON text is Databricks' own. */
static void bind_colon(SolBinding *binding) {
    if (sol_bind_type(binding, 0)->is_variant || sol_bind_type(binding, 0)->id == SOL_VOID) {
        binding->instead = sol_expr_call(binding->context, "variant_get", binding->args);
        return;
    }
    if (sol_bind_type(binding, 0)->id != SOL_STRING)
        sol_raise("COLUMN_IS_NOT_VARIANT_TYPE", "The : operator reads a VARIANT or JSON text, not %s.",
                  sol_type_label(binding->context->arena, sol_bind_type(binding, 0)));
    SolValue path = sol_bind_constant(binding, 1);
    binding->data = sol_json_path_parse(binding->context->arena, sol_span(&path), SOL_PATH_OF_COLON);
    if (!binding->data)
        sol_raise("INVALID_VARIANT_GET_PATH", "`%.*s` is not a path.", SOL_SPAN_ARGS(sol_span(&path)));
}

/* The generator's one row, as an array of one struct. */
static void bind_json_tuple(SolBinding *binding) {
    SolArena *arena = binding->context->arena;
    SolFieldList fields = {0};
    for (size_t i = 1; i < binding->args.count; i++)
        SOL_PUSH(arena, &fields, (SolField){sol_sprintf(arena, "c%zu", i - 1), sol_type(SOL_STRING)});
    binding->type = sol_type_array(arena, sol_type_struct(arena, fields.items, fields.count));
}

static void read_tuple_member(SolCall *call, const SolValue *names, SolJson *json, SolSpan name, SolEntries *row) {
    SolValue value = SOL_NULL_VALUE;
    for (size_t i = 0; i < row->field_count && sol_json_peek(json) != 'n'; i++) {
        if (names[i].is_null || !sol_span_same(name, sol_span(&names[i])))
            continue;
        if (value.is_null) {
            SolText text = {.arena = call->arena};
            write_match(json, NULL, RAW, &text);
            value = sol_text_value(&text);
        }
        sol_entries_set(row, i, 0, &value);
    }
    if (value.is_null)
        sol_json_skip(json);
}

static SolValue json_tuple(SolCall *call, const SolValue *args) {
    SolEntries row = sol_null_struct(call->arena, sol_element_type(call->expr->type));
    SolJson json = sol_json(call->arena, &args[0], HIVE_JSON);
    if (!args[0].is_null && sol_json_open(&json, '{'))
        for (SolSpan name; sol_json_next_member(&json, &name);)
            read_tuple_member(call, args + 1, &json, name, &row);
    if (json.failed)
        row = sol_null_struct(call->arena, sol_element_type(call->expr->type));
    return sol_struct_array(call, row.fields, 0, 1);
}

static SolValue json_array_length(SolCall *call, const SolValue *args) {
    SolJson json = sol_json(call->arena, &args[0], HIVE_JSON);
    int32_t length = 0;
    if (!sol_json_open(&json, '['))
        return SOL_NULL_VALUE;
    for (; sol_json_next_element(&json); sol_json_skip(&json))
        length++;
    return json.failed ? SOL_NULL_VALUE : SOL_VALUE(i32, length);
}

static void bind_json_object_keys(SolBinding *binding) {
    binding->type = sol_type_array(binding->context->arena, sol_type(SOL_STRING));
}

static SolValue json_object_keys(SolCall *call, const SolValue *args) {
    SolJson json = sol_json(call->arena, &args[0], HIVE_JSON);
    if (!sol_json_open(&json, '{'))
        return SOL_NULL_VALUE;
    SolEntries keys = sol_entries_new(call->arena, call->expr->type, SOL_FIRST_CAPACITY);
    for (SolSpan name; sol_json_next_member(&json, &name); sol_json_skip(&json)) {
        sol_entries_grow(call->arena, call->expr->type, &keys);
        sol_entries_push(&keys, &SOL_VALUE(string, sol_string(name.data, name.length)));
    }
    return json.failed ? SOL_NULL_VALUE : sol_entries_value(&keys);
}

static const SolFunction functions[] = {
    {"get_json_object", "string, string -> string", .body = get_json_object, .bind = bind_get_json_object},
    {":", "any, string -> string", .body = get_json_object, .bind = bind_colon, .flags = SOL_RAISES},
    {"json_tuple", "string, string... -> array", .body = json_tuple, .bind = bind_json_tuple, .flags = SOL_SEES_NULLS},
    {"json_array_length", "string -> int", .body = json_array_length},
    {"json_object_keys", "string -> array", .body = json_object_keys, .bind = bind_json_object_keys},
    {"from_json", "string, any, map? -> any", .body = sol_from_json, .bind = sol_bind_from_json},
    {"to_json", "any, map? -> string", .body = sol_to_json, .bind = sol_bind_to_json},
    {"schema_of_json", "string, map? -> string", .bind = sol_bind_schema_of_json},
};

const SolFamily sol_json_family = SOL_FAMILY("JSON", functions);
