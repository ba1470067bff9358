/* How a scalar function is defined: a name, a signature, and a body for one row. The vector loops, the row engine,
 * constant folding and pruning all run that body.
 *
 *     SOL_INLINE SolValue repeat(SolCall *call, const SolValue *args) { ... }
 *     SOL_LOOP(repeat, SolString, SolString, int32_t)
 *     static const SolFunction functions[] = {{"repeat", "string, int -> string", SOL_LOOPED(repeat)}, ...};
 *     const SolFamily sol_string_family = SOL_FAMILY("Strings", functions);
 */
#pragma once

#include "kernels/expr/expr.h"

typedef struct SolLambda SolLambda;

/* One use of a function by one thread. */
typedef struct SolCall {
    const SolContext *context;
    const SolExpr *expr; /* for the result's type and those of the arguments */
    const void *data;    /* from the type rule */
    size_t arg_count;
    size_t captured_count; /* columns that lambdas read, which follow the arguments */
    SolArena *arena;       /* for results */
    SolArena *lasting;     /* for `state` */
    void *state;           /* NULL at first, and kept from row to row */
    bool is_try;           /* sol_fail gives NULL */
    uint64_t morsel;       /* for volatile functions, as is the number of rows computed since the morsel began */
    uint64_t sequence;
    SolLambda *lambdas;
    uint8_t *own_valid; /* the result's validity, once it may be written */
    char *room;         /* where the next string is built */
    size_t room_left;
    size_t room_size;
} SolCall;

/* A call whose type is being worked out. The type rule may change any member. */
typedef struct SolBinding {
    SolContext *context;
    const SolFunction *function; /* may be swapped for a specialized one; the name and SOL_TRY stay */
    SolExprList args;            /* coerced to the signature, with defaults filled in and constants folded */
    const SolType *type;         /* from the signature, or NULL if that names no single type */
    const void *data;
    bool can_raise;          /* starts as SOL_RAISES says */
    bool raises_despite_try; /* it may call sol_raise, and not just sol_fail */
    const SolExpr *instead;  /* if set, the expression that stands for the call */
} SolBinding;

/* A short string lies inside `args`, which die with the call: return strings through sol_string, which copies those. */
typedef SolValue SolBody(SolCall *call, const SolValue *args);

/* A faster way for `rows` rows (maybe more than SOL_BATCH_ROWS) of flat or constant arguments. `result` comes flat,
 * with uninitialized slots and, unless SOL_SEES_NULLS, the NULLs of the arguments in a read-only `valid`; it may be
 * replaced by a vector of any form. Returning false, with `*result` as it came, leaves the rows to the body. */
typedef bool SolKernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result);

typedef enum SolFunctionFlag {
    SOL_RAISES = 1 << 0,     /* for some arguments */
    SOL_TRY = 1 << 1,        /* one of the try_ family */
    SOL_SEES_NULLS = 1 << 2, /* otherwise a NULL argument gives NULL, and those after it raise nothing */
    SOL_VOLATILE = 1 << 3,
    SOL_CHEAP = 1 << 4,         /* a few instructions a row: not worth skipping rows for */
    SOL_INCREASING = 1 << 5,    /* never decreases with its first argument, while the others are constant */
    SOL_TAKES_NARROW = 1 << 6,  /* the kernel accepts SOL_NARROW arguments */
    SOL_DIVISOR_FIRST = 1 << 7, /* of two arguments, the second is evaluated first */
} SolFunctionFlag;

/* A signature is "parameter, ... -> result". A parameter is a type, to which the argument is cast implicitly:
 *     boolean tinyint smallint int bigint float double string binary date timestamp timestamp_ntz variant
 * or a kind of type, within which the argument keeps its own:
 *     any numeric integral decimal datetime time year_month day_time interval array map struct lambda
 * or T, for the common type of all such arguments. After it, `?` makes it optional, `=1` or `='x'` gives a default,
 * and `...` repeats it once or more (`?...` for none or more). The result is a type, T, `first` for the type of the
 * first argument, or a kind, which `bind` must then settle. Functions may share a name: the best fit is taken. */
struct SolFunction {
    const char *name;
    const char *signature;
    SolBody *body;     /* may be NULL if there is a kernel that never declines, or `bind` always sets `instead` */
    SolKernel *kernel; /* optional */
    void (*bind)(SolBinding *binding); /* optional */
    unsigned flags;
    const char *aliases; /* other names, separated by spaces */
    const void *data;    /* the binding's first `data` */
};

typedef struct SolFamily {
    const char *title;
    const SolFunction *functions;
    size_t count;
} SolFamily;

#define SOL_FAMILY(title, functions)                                                                                   \
    { title, functions, SOL_COUNT_OF(functions) }

/* The families of kernels/functions/nested/, ending in NULL. */
extern const SolFamily *const sol_nested_families[];

/* Family `index` of all the built-in ones, or NULL past the last. */
const SolFamily *sol_family(size_t index);
bool sol_function_exists(const char *name);
/* Every name and alias that can be called, sorted. */
SolNameList sol_function_names(SolArena *arena);
/* sol_expr_call for a given function, such as the host's. It must outlive the statement. */
const SolExpr *sol_expr_apply(SolContext *context, const SolFunction *function, SolExprList args);

/* For type rules. */

/* Casts an argument implicitly, or raises UNEXPECTED_INPUT_TYPE. */
void sol_bind_coerce(SolBinding *binding, size_t index, const SolType *type);
/* Casts the arguments `first`, `first + step`, ... to their common type, or raises DATA_DIFF_TYPES. */
const SolType *sol_bind_unify(SolBinding *binding, size_t first, size_t step);
/* The argument's value if it is a constant other than NULL; else NULL. */
const SolValue *sol_bind_known(const SolBinding *binding, size_t index);
/* The value of an argument that must be a constant, or raises NON_FOLDABLE_INPUT. */
SolValue sol_bind_constant(const SolBinding *binding, size_t index);
/* Raises UNEXPECTED_INPUT_TYPE; `wanted` names what would do. */
_Noreturn void sol_bind_mismatch(const SolBinding *binding, size_t index, const char *wanted);

SOL_INLINE const SolType *sol_bind_type(const SolBinding *binding, size_t index) {
    return binding->args.items[index]->type;
}

/* For bodies and kernels. */

/* Raises, or in a try_ function gives NULL: `return sol_fail(...)`. */
SolValue sol_fail(SolCall *call, const char *error_class, const char *format, ...) SOL_PRINTF(3) __attribute__((cold));

SOL_INLINE const SolType *sol_arg_type(const SolCall *call, size_t index) {
    return call->expr->args.items[index]->type;
}

/* The call's state, zeroed on first use. */
#define SOL_STATE(call, Type)                                                                                          \
    ((Type *)((call)->state ? (call)->state : ((call)->state = SOL_NEW((call)->lasting, Type))))

#define SOL_VALUE(member, ...) ((SolValue){.member = (__VA_ARGS__)})

SOL_INLINE SolValue sol_string_value(const char *bytes, size_t length) {
    SolString string = sol_string(bytes, length);
    return SOL_VALUE(i128, (SolInt128)((SolUint128)(uintptr_t)string.pointer << 64 | sol_load64(&string)));
}

/* sol_string without a branch, for bytes of which 12 may be read. */
SOL_INLINE SolString sol_padded_string(const char *bytes, size_t length) {
    static const uint8_t kept[2 * SOL_STRING_INLINE] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    const uint8_t *mask = kept + SOL_STRING_INLINE - SOL_MIN(length, (size_t)SOL_STRING_INLINE);
    uint64_t is_long = -(uint64_t)(length > SOL_STRING_INLINE);
    uint64_t words[] = {length | (uint64_t)(sol_load32(bytes) & sol_load32(mask)) << 32,
                        ((uintptr_t)bytes & is_long) | (sol_load64(bytes + 4) & sol_load64(mask + 4) & ~is_long)};
    SolString string;
    memcpy(&string, words, sizeof string);
    return string;
}

void sol_string_make_room(SolCall *call, size_t capacity);

/* The fast way for a body to build its result: start, write up to `capacity` bytes (and spill over by SOL_PADDING),
 * and return what sol_string_finish gives. Nothing else may read that value: the framework completes it later, since
 * reading bytes that were just written stalls the processor. */
SOL_INLINE char *sol_string_start(SolCall *call, size_t capacity) {
    if (SOL_UNLIKELY(capacity >= call->room_left))
        sol_string_make_room(call, capacity);
    return call->room;
}

#define SOL_INCOMPLETE_STRING (UINT32_C(1) << 31)

SOL_INLINE SolValue sol_string_finish(SolCall *call, size_t length) {
    const char *bytes = call->room;
    call->room += length;
    call->room_left -= length;
    return SOL_VALUE(i128, (SolInt128)((SolUint128)(uintptr_t)bytes << 64 | length | SOL_INCOMPLETE_STRING));
}

/* Room in the call's arena for a string of up to `length` bytes. Raises if no string can be that long. */
char *sol_string_buffer(SolCall *call, size_t length);
/* The text as a string; raises if it is too long for one. */
SolValue sol_text_value(const SolText *text);

/* Gives `result` a validity of its own, so that a kernel can add NULLs. */
uint8_t *sol_result_valid(SolCall *call, SolVector *result, size_t rows);

/* Evaluates the LAMBDA that is argument `index`, for a body with the arguments `args`. */
SolValue sol_lambda_apply(SolCall *call, const SolValue *args, size_t index, const SolValue *parameters);
/* The same for a kernel, over any number of elements. Element i reads the columns of row `owners[i]`. */
SolVector sol_lambda_map(SolCall *call, const SolVector *args, size_t index, const SolVector *parameters,
                         const uint32_t *owners, size_t count);

/* For a CALL or CAST. Results go to `arena` too, until the caller says otherwise. */
SolCall sol_call_new(const SolContext *context, SolArena *arena, const SolExpr *expr);
/* Runs the body of `call` once, as the row engine does. */
SolValue sol_call_row(SolCall *call, const SolFunction *function, const SolValue *args);
/* Runs its kernel, or else its body for each row. `args` are in any form, and are flattened in place. */
SolVector sol_call_vector(SolCall *call, const SolFunction *function, SolVector *args, size_t rows);

#include "kernels/functions/loop.h"
