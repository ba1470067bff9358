/* Mathematical functions. */
#include "kernels/functions/families.h"
#include "kernels/functions/real_kernels.h"

#include <float.h>
#include <math.h>

double sol_exp(double x) { return fabs(x) < 746 ? sol_exp_in_range(x) : exp(x); }

double sol_log(double x) {
    if (!(x > 0 && x <= DBL_MAX))
        return log(x);
    return x < DBL_MIN ? sol_log_in_range(x * 0x1p54, -54) : sol_log_in_range(x, 0);
}

static double decimal_logarithm(double x) {
    if (!(x <= DBL_MAX))
        return x;
    return x < DBL_MIN ? sol_log10_in_range(x * 0x1p54, -54) : sol_log10_in_range(x, 0);
}

/* A function of one double, which is NULL at and below `bound`, unless that is NaN. */
typedef struct Real {
    double (*function)(double);
    double bound;
} Real;

SOL_INLINE SolValue real(SolCall *call, const SolValue *args) {
    const Real *definition = call->data;
    return args->f64 <= definition->bound ? SOL_NULL_VALUE : SOL_VALUE(f64, definition->function(args->f64));
}
SOL_LOOP(real, double, double)

static double cotangent(double x) { return 1 / tan(x); }
static double secant(double x) { return 1 / cos(x); }
static double cosecant(double x) { return 1 / sin(x); }
static double sign_of(double x) { return x == 0 || isnan(x) ? x : copysign(1, x); }
static double binary_logarithm(double x) { return sol_log(x) / M_LN2; }

/* The C library's is off by several units in the last place. This takes a third of the exponent as a guess, improves
 * it twice by Halley's method, and once more by Newton's in higher precision. */
static double cube_root(double x) {
    if (x == 0 || !isfinite(x))
        return x;
    if (fabs(x) < DBL_MIN)
        return cube_root(x * 0x1p54) * 0x1p-18;
    double guess = copysign(sol_double_from_bits((sol_load64(&x) & INT64_MAX) / 3 + UINT64_C(0x2A9F789300000000)), x);
    for (int step = 0; step < 2; step++) {
        double excess = guess * guess * (guess / x);
        guess *= (excess + 2) / (2 * excess + 1);
    }
    return guess - (double)((long double)guess * guess * guess - x) / (3 * guess * guess);
}

static double hyperbolic_cosine(double x) {
    return fabs(x) < M_LN2 / 2 || fabs(x) >= 709 ? cosh(x) : 0.5 * sol_exp(fabs(x)) + 0.5 / sol_exp(fabs(x));
}

static double hyperbolic_sine(double x) {
    return fabs(x) >= 22 && fabs(x) < 709 ? copysign(0.5, x) * sol_exp(fabs(x)) : sinh(x);
}

/* Spark spells the inverse hyperbolic functions out, which decides their last digits. */
static double inverse_sinh(double x) {
    return isinf(x * x) ? copysign(sol_log(fabs(x)) + M_LN2, x) : sol_log(x + sqrt(x * x + 1));
}
static double inverse_cosh(double x) { return isinf(x * x) ? sol_log(x) + M_LN2 : sol_log(x + sqrt(x * x - 1)); }
static double inverse_tanh(double x) { return 0.5 * (log1p(x) - log1p(-x)); }

static bool real_kernel(SolCall *call, const SolVector *args, size_t rows, SolVector *result) {
    double (*function)(double) = ((const Real *)call->data)->function;
    const SolRealKernels *kernels = sol_real_kernels();
    SolRealKernel *kernel = function == sol_exp             ? kernels->exp
                            : function == sol_log           ? kernels->log
                            : function == binary_logarithm  ? kernels->log2
                            : function == decimal_logarithm ? kernels->log10
                            : function == sin               ? kernels->sin
                            : function == cos               ? kernels->cos
                                                            : kernels->sqrt;
    return kernel(args->data, result->valid, rows, result->data) || real_loop(call, args, rows, result);
}

SOL_INLINE SolValue power(SOL_UNUSED SolCall *call, const SolValue *args) {
    double base = args[0].f64;
    double exponent = args[1].f64;
    if (exponent == 2)
        return SOL_VALUE(f64, base * base);
    return SOL_VALUE(f64, fabs(base) == 1 && !isfinite(exponent) ? NAN : pow(base, exponent));
}
SOL_LOOP(power, double, double, double)

static SolValue logarithm(SOL_UNUSED SolCall *call, const SolValue *args) {
    return args[0].f64 <= 0 || args[1].f64 <= 0 ? SOL_NULL_VALUE
                                                : SOL_VALUE(f64, sol_log(args[1].f64) / sol_log(args[0].f64));
}

SOL_INLINE SolValue arc_tangent(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(f64, atan2(args[0].f64 + 0.0, args[1].f64 + 0.0));
}
SOL_LOOP(arc_tangent, double, double, double)

static SolValue hypotenuse(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(f64, hypot(args[0].f64, args[1].f64));
}
static SolValue constant(SolCall *call, SOL_UNUSED const SolValue *args) {
    return SOL_VALUE(f64, *(const double *)call->data);
}

static SolValue factorial(SOL_UNUSED SolCall *call, const SolValue *args) {
    if (args->i32 < 0 || args->i32 > 20)
        return SOL_NULL_VALUE;
    int64_t product = 1;
    for (int factor = 2; factor <= args->i32; factor++)
        product *= factor;
    return SOL_VALUE(i64, product);
}

static double as_double(const SolCall *call, const SolValue *args, size_t index) {
    const SolType *type = sol_arg_type(call, index);
    return type->id == SOL_DOUBLE ? args[index].f64 : (double)sol_value_to_integer(type, &args[index]);
}

SOL_INLINE SolValue signum(SOL_UNUSED SolCall *call, const SolValue *args) {
    return SOL_VALUE(f64, sign_of(args->f64));
}
SOL_LOOP(signum, double, double)

static void bind_scaled(SolBinding *binding) {
    SolContext *context = binding->context;
    const SolExpr *factor = sol_expr_constant(context, binding->type, SOL_VALUE(f64, *(const double *)binding->data));
    binding->instead = sol_expr_call(context, "*", SOL_EXPRS(context, binding->args.items[0], factor));
}

static SolValue interval_sign(SolCall *call, const SolValue *args) {
    return SOL_VALUE(f64, sign_of(as_double(call, args, 0)));
}

static SolValue width_bucket(SolCall *call, const SolValue *args) {
    double value = as_double(call, args, 0);
    double from = as_double(call, args, 1);
    double to = as_double(call, args, 2);
    int64_t buckets = args[3].i64;
    if (buckets <= 0 || buckets == INT64_MAX || isnan(value) || from == to || !isfinite(from) || !isfinite(to))
        return SOL_NULL_VALUE;
    if (from < to ? value < from : value > from)
        return SOL_VALUE(i64, 0);
    if (from < to ? value >= to : value <= to)
        return SOL_VALUE(i64, buckets + 1);
    double bucket = (double)buckets * (value - from) / (to - from);
    return SOL_VALUE(i64, (isnan(bucket) ? 0 : bucket < (double)buckets ? (int64_t)bucket : buckets) + 1);
}

#define REAL_ABOVE(function, bound)                                                                                    \
    "double -> double", SOL_LOOPED(real), .data = &(const Real) { function, bound }
#define REAL(function) REAL_ABOVE(function, NAN)
#define VECTORIZED(function, bound)                                                                                    \
    "double -> double", real, real_kernel, .data = &(const Real) { function, bound }

static const SolFunction functions[] = {
    {"sqrt", VECTORIZED(sqrt, NAN)},
    {"exp", VECTORIZED(sol_exp, NAN)},
    {"ln", VECTORIZED(sol_log, 0), .aliases = "log"},
    {"cbrt", REAL(cube_root)},
    {"expm1", REAL(expm1)},
    {"log10", VECTORIZED(decimal_logarithm, 0)},
    {"log2", VECTORIZED(binary_logarithm, 0)},
    {"log1p", REAL_ABOVE(log1p, -1)},
    {"log", "double, double -> double", .body = logarithm},
    {"power", "double, double -> double", SOL_LOOPED(power), .aliases = "pow"},
    {"sin", VECTORIZED(sin, NAN)},
    {"cos", VECTORIZED(cos, NAN)},
    {"tan", REAL(tan)},
    {"cot", REAL(cotangent)},
    {"sec", REAL(secant)},
    {"csc", REAL(cosecant)},
    {"asin", REAL(asin)},
    {"acos", REAL(acos)},
    {"atan", REAL(atan)},
    {"atan2", "double, double -> double", SOL_LOOPED(arc_tangent)},
    {"sinh", REAL(hyperbolic_sine)},
    {"cosh", REAL(hyperbolic_cosine)},
    {"tanh", REAL(tanh)},
    {"asinh", REAL(inverse_sinh)},
    {"acosh", REAL(inverse_cosh)},
    {"atanh", REAL(inverse_tanh)},
    {"degrees", "double -> double", .bind = bind_scaled, .data = &(const double){180 / M_PI}},
    {"radians", "double -> double", .bind = bind_scaled, .data = &(const double){M_PI / 180}},
    {"hypot", "double, double -> double", .body = hypotenuse},
    {"rint", REAL(rint)},
    {"signum", "double -> double", SOL_LOOPED(signum), .aliases = "sign"},
    {"signum", "year_month -> double", interval_sign, .aliases = "sign"},
    {"signum", "day_time -> double", interval_sign, .aliases = "sign"},
    {"pi", "-> double", constant, .data = &(const double){M_PI}},
    {"e", "-> double", constant, .data = &(const double){M_E}},
    {"factorial", "int -> bigint", .body = factorial},
    {"width_bucket", "double, double, double, bigint -> bigint", .body = width_bucket},
    {"width_bucket", "year_month, year_month, year_month, bigint -> bigint", .body = width_bucket},
    {"width_bucket", "day_time, day_time, day_time, bigint -> bigint", .body = width_bucket},
};

const SolFamily sol_math_family = SOL_FAMILY("Mathematics", functions);
