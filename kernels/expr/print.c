/* Expressions as SQL-like text. */
#include "kernels/expr/build.h"
#include "kernels/functions/function.h"
#include "kernels/functions/spelling.h"

enum { MOST_ITEMS_PRINTED = 20, LARGEST_CONSTANT_PRINTED = 10000 };

static void print_quoted(SolText *text, const SolString *string) {
    const char *bytes = sol_string_data(string);
    sol_text_putc(text, '\'');
    for (size_t i = 0; i < string->length; i++) {
        if (bytes[i] == '\'' || bytes[i] == '\\')
            sol_text_putc(text, '\\');
        if (bytes[i] == '\n' || bytes[i] == '\0')
            sol_text_puts(text, bytes[i] ? "\\n" : "\\0");
        else
            sol_text_putc(text, bytes[i]);
    }
    sol_text_putc(text, '\'');
}

void sol_literal_print(const SolContext *context, SolText *text, const SolType *type, const SolValue *value) {
    if (value->is_null) {
        sol_text_puts(text, "NULL");
    } else if (type->id == SOL_STRING) {
        print_quoted(text, &value->string);
    } else if (type->id == SOL_BINARY) {
        sol_text_puts(text, "X'");
        for (size_t i = 0; i < value->string.length; i++)
            sol_text_printf(text, "%02X", (uint8_t)sol_string_data(&value->string)[i]);
        sol_text_putc(text, '\'');
    } else if (sol_type_is_datetime(type) || type->id == SOL_TIME) {
        sol_text_printf(text, "%s '", type->id == SOL_TIME ? "TIME" : sol_type_label(text->arena, type));
        sol_value_spell(context, text, type, value);
        sol_text_puts(text, sol_type_is_instant(type) && !context ? "Z'" : "'");
    } else {
        sol_value_spell(context, text, type, value);
    }
}

/* What is left of `room` after the value's bytes and entries; negative as soon as they do not fit. */
static int64_t room_after(int64_t room, const SolType *type, const SolValue *value) {
    if (value->is_null || !sol_type_is_indirect(type))
        return room - 1;
    if (type->layout == SOL_LAYOUT_STRING)
        return room - 1 - value->string.length;
    room--;
    for (size_t entry = 0; room >= 0 && entry < value->nested.length; entry++) {
        for (size_t field = 0; field < type->field_count; field++) {
            SolValue member = sol_nested_get(&value->nested, field, entry);
            room = room_after(room, type->fields[field].type, &member);
        }
    }
    return room;
}

/* Folding can make a constant that would take seconds to spell. */
static void print_constant(SolText *text, const SolExpr *constant) {
    if (room_after(LARGEST_CONSTANT_PRINTED, constant->type, &constant->constant) < 0)
        sol_text_printf(text, "<large %s>", sol_type_label(text->arena, constant->type));
    else
        sol_literal_print(NULL, text, constant->type, &constant->constant);
}

static void print_list(SolText *text, SolExprList list, size_t first, const char *separator, size_t most) {
    sol_text_putc(text, '(');
    for (size_t i = first; i < list.count; i++) {
        sol_text_puts(text, i > first ? separator : "");
        if (i - first == most) {
            sol_text_printf(text, "... %zu more", list.count - i);
            break;
        }
        sol_expr_print(text, list.items[i]);
    }
    sol_text_putc(text, ')');
}

static void print_call(SolText *text, const SolExpr *expr) {
    const char *name = expr->call.function->name;
    bool is_operator = expr->args.count == 2 && (strchr("+-*/%&|^", name[0]) || !strcmp(name, "div"));
    if (!is_operator)
        sol_text_puts(text, name);
    print_list(text, expr->args, 0, is_operator ? sol_sprintf(text->arena, " %s ", name) : ", ", SIZE_MAX);
}

static void print_case(SolText *text, const SolExpr *expr) {
    sol_text_puts(text, "CASE");
    for (size_t i = 0; i < expr->args.count; i++) {
        sol_text_puts(text, i % 2 ? " THEN " : i + 1 < expr->args.count ? " WHEN " : " ELSE ");
        sol_expr_print(text, expr->args.items[i]);
    }
    sol_text_puts(text, " END");
}

static void print_column(SolText *text, SolColumn column) {
    if (column.name)
        sol_text_puts(text, column.name);
    else
        sol_text_printf(text, "#%u", column.id);
}

static void print_lambda(SolText *text, const SolExpr *expr) {
    sol_text_putc(text, '(');
    SOL_EACH (parameter, expr->parameters) {
        sol_text_puts(text, parameter == expr->parameters.items ? "" : ", ");
        print_column(text, *parameter);
    }
    sol_text_puts(text, ") -> ");
    sol_expr_print(text, expr->args.items[0]);
}

static void print_around(SolText *text, const char *before, const SolExpr *expr, const char *after) {
    sol_text_puts(text, before);
    sol_expr_print(text, expr->args.items[0]);
    sol_text_puts(text, after);
}

void sol_expr_print(SolText *text, const SolExpr *expr) {
    static const char *const comparisons[] = {" = ", " <> ", " < ", " <= ", " > ", " >= ", " <=> "};
    sol_check_stack();
    switch (expr->kind) {
    case SOL_EXPR_CONSTANT: print_constant(text, expr); break;
    case SOL_EXPR_COLUMN: print_column(text, expr->column); break;
    case SOL_EXPR_CALL: print_call(text, expr); break;
    case SOL_EXPR_CAST:
        print_around(text, expr->cast.is_try ? "TRY_CAST(" : "CAST(", expr, " AS ");
        sol_text_printf(text, "%s)", sol_type_label(text->arena, expr->type));
        break;
    case SOL_EXPR_COMPARE: print_list(text, expr->args, 0, comparisons[expr->comparison], SIZE_MAX); break;
    case SOL_EXPR_AND: print_list(text, expr->args, 0, " AND ", SIZE_MAX); break;
    case SOL_EXPR_OR: print_list(text, expr->args, 0, " OR ", SIZE_MAX); break;
    case SOL_EXPR_NOT:
        if (expr->args.items[0]->kind == SOL_EXPR_IS_NULL)
            print_around(text, "(", expr->args.items[0], " IS NOT NULL)");
        else
            print_around(text, "(NOT ", expr, ")");
        break;
    case SOL_EXPR_IS_NULL: print_around(text, "(", expr, " IS NULL)"); break;
    case SOL_EXPR_IN:
        print_around(text, "(", expr, " IN ");
        print_list(text, expr->args, 1, ", ", MOST_ITEMS_PRINTED);
        sol_text_putc(text, ')');
        break;
    case SOL_EXPR_CASE: print_case(text, expr); break;
    case SOL_EXPR_COALESCE:
        sol_text_puts(text, "coalesce");
        print_list(text, expr->args, 0, ", ", SIZE_MAX);
        break;
    case SOL_EXPR_FIELD:
        print_around(text, "", expr, ".");
        sol_text_puts(text, expr->args.items[0]->type->fields[expr->field].name);
        break;
    case SOL_EXPR_LAMBDA: print_lambda(text, expr); break;
    case SOL_EXPR_SUBQUERY: sol_text_puts(text, "subquery()"); break;
    }
}
