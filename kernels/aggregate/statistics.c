/* Variance and its kin, covariance, correlation and linear regression. States hold sums of powers of deviations from
 * a running mean, which stay accurate where sums of raw powers would cancel. */
#include "kernels/aggregate/bind.h"
#include "kernels/aggregate/total.h"

#include <math.h>

typedef enum Statistic {
    VAR_POP,
    VAR_SAMP,
    STDDEV_POP,
    STDDEV_SAMP,
    SKEWNESS,
    KURTOSIS,
    COVAR_POP,
    COVAR_SAMP,
    CORR,
    REGR_SXX,
    REGR_SYY,
    REGR_SXY,
    REGR_SLOPE,
    REGR_INTERCEPT,
    REGR_R2,
    STATISTIC_COUNT
} Statistic;

/* Only the states of skewness and kurtosis have the last two. */
typedef struct Moments {
    double count, mean, m2, m3, m4;
} Moments;

/* `y` is the first argument. */
typedef struct Comoments {
    double count, mean_y, mean_x, yy, xx, xy;
} Comoments;

/* Batches with fewer rows than this are added a row at a time. */
enum { MIN_SUMMARIZED_ROWS = 64, MAX_FEW_GROUP = 64 };

static const SolAggregateFunction functions[STATISTIC_COUNT];

static Statistic statistic_of(const SolAggregateCall *call) { return (Statistic)(call->function - functions); }
static bool has_high_moments(const SolAggregateCall *call) { return call->function->state_size == sizeof(Moments); }

SOL_INLINE void add_value(Moments *state, double value, bool high) {
    double delta = value - state->mean;
    double step = delta / ++state->count;
    state->mean += step;
    state->m2 += delta * (delta - step);
    if (!high)
        return;
    double delta2 = delta * delta;
    double step2 = step * step;
    state->m3 = state->m3 - 3 * step * state->m2 + delta * (delta2 - step2);
    state->m4 = state->m4 - 4 * step * state->m3 - 6 * step2 * state->m2 + delta * (delta * delta2 - step * step2);
}

static void moments_update(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state,
                           const SolValue *args) {
    add_value(state, args->f64, has_high_moments(call));
}

static void moments_merge(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *target, const void *source) {
    Moments *a = target;
    const Moments *b = source;
    double m = a->count;
    double n = b->count;
    if (m == 0)
        memcpy(target, source, call->function->state_size);
    if (m == 0 || n == 0)
        return;
    double delta = b->mean - a->mean;
    double step = delta / (m + n);
    if (has_high_moments(call)) {
        a->m4 += b->m4 + step * step * step * delta * m * n * (m * m - m * n + n * n) +
                 6 * step * step * (m * m * b->m2 + n * n * a->m2) + 4 * step * (m * b->m3 - n * a->m3);
        a->m3 += b->m3 + step * step * delta * m * n * (m - n) + 3 * step * (m * b->m2 - n * a->m2);
    }
    a->m2 = a->m2 + b->m2 + delta * step * m * n;
    a->mean += step * n;
    a->count = m + n;
}

static SolValue quotient(double dividend, double divisor) {
    return divisor == 0 ? SOL_NULL_VALUE : sol_double_value(dividend / divisor);
}

static SolValue square_root(SolValue value) { return value.is_null ? value : sol_double_value(sqrt(value.f64)); }

static SolValue moments_result(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state) {
    const Moments *moments = state;
    double count = moments->count;
    double m2 = moments->m2;
    if (count == 0)
        return SOL_NULL_VALUE;
    switch (statistic_of(call)) {
    case VAR_POP: return quotient(m2, count);
    case VAR_SAMP: return quotient(m2, count - 1);
    case STDDEV_POP: return square_root(quotient(m2, count));
    case STDDEV_SAMP: return square_root(quotient(m2, count - 1));
    case SKEWNESS: return quotient(sqrt(count) * moments->m3, sqrt(m2 * m2 * m2));
    default: return m2 == 0 ? SOL_NULL_VALUE : sol_double_value(count * moments->m4 / (m2 * m2) - 3);
    }
}

static const double *argument_doubles(const SolUpdate *update, size_t argument) {
    return (const double *)sol_operand_words(update->scratch, update->args[argument], update->rows);
}

static bool can_summarize(const SolUpdate *update) { return update->few->count && update->rows >= MIN_SUMMARIZED_ROWS; }

/* Writes the mean of each of the few groups, and returns each row's deviation from that of its own. Values are first
 * taken relative to one of their group, so that equal ones deviate by exactly 0. */
static const double *deviations(const SolUpdate *update, const double *values, double *means) {
    const SolFewGroups *few = update->few;
    const uint32_t *groups = update->states.groups;
    size_t rows = update->rows;
    double *restrict offsets = SOL_BUFFER(update->scratch, double, rows);
    double shifts[MAX_FEW_GROUP];
    for (size_t i = 0; i < few->count; i++) {
        size_t row = 0;
        while (groups[row] != few->groups[i])
            row++;
        means[i] = shifts[few->groups[i] % MAX_FEW_GROUP] = values[row];
    }
    for (size_t row = 0; row < rows; row++)
        offsets[row] = values[row] - shifts[groups[row] % MAX_FEW_GROUP];
    double sums[SOL_FEW_GROUPS];
    sol_sum_few_doubles(update, offsets, sums);
    for (size_t i = 0; i < few->count; i++)
        means[i] += shifts[few->groups[i] % MAX_FEW_GROUP] = sums[i] / few->rows[i];
    for (size_t row = 0; row < rows; row++)
        offsets[row] -= shifts[groups[row] % MAX_FEW_GROUP];
    return offsets;
}

/* Returns the products, and writes their sum for each of the few groups. */
static const double *sum_products(const SolUpdate *update, const double *a, const double *b, double *sums) {
    double *restrict products = SOL_BUFFER(update->scratch, double, update->rows);
    for (size_t row = 0, rows = update->rows; row < rows; row++)
        products[row] = a[row] * b[row];
    sol_sum_few_doubles(update, products, sums);
    return products;
}

static void summarize_moments(const SolAggregateCall *call, const SolUpdate *update) {
    double sums[4][SOL_FEW_GROUPS] = {{0}};
    const double *first = deviations(update, argument_doubles(update, 0), sums[0]);
    const double *powers = first;
    for (size_t power = 1; power < (has_high_moments(call) ? 4 : 2); power++)
        powers = sum_products(update, powers, first, sums[power]);
    for (size_t i = 0; i < update->few->count; i++) {
        Moments batch = {update->few->rows[i], sums[0][i], sums[1][i], sums[2][i], sums[3][i]};
        moments_merge(call, update->arena, sol_few_state(update, i), &batch);
    }
}

static bool moments_update_batch(const SolAggregateCall *call, const SolUpdate *update) {
    if (can_summarize(update)) {
        summarize_moments(call, update);
        return true;
    }
    const double *values = argument_doubles(update, 0);
    SolStates states = update->states;
    bool high = has_high_moments(call);
    for (size_t row = 0, rows = update->rows; row < rows; row++)
        add_value(sol_state_at(states, row), values[row], high);
    return true;
}

SOL_INLINE void add_pair(Comoments *state, double y, double x) {
    double dy = y - state->mean_y;
    double dx = x - state->mean_x;
    state->count++;
    state->mean_y += dy / state->count;
    state->mean_x += dx / state->count;
    state->xy += dy * (x - state->mean_x);
    state->yy += dy * (y - state->mean_y);
    state->xx += dx * (x - state->mean_x);
}

static void comoments_update(SOL_UNUSED const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state,
                             const SolValue *args) {
    add_pair(state, args[0].f64, args[1].f64);
}

static void comoments_merge(SOL_UNUSED const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *target,
                            const void *source) {
    Comoments *a = target;
    const Comoments *b = source;
    double m = a->count;
    double n = b->count;
    if (m == 0)
        *a = *b;
    if (m == 0 || n == 0)
        return;
    double dy = b->mean_y - a->mean_y;
    double dx = b->mean_x - a->mean_x;
    double step_y = dy / (m + n);
    double step_x = dx / (m + n);
    *a = (Comoments){.count = m + n,
                     .mean_y = a->mean_y + step_y * n,
                     .mean_x = a->mean_x + step_x * n,
                     .yy = a->yy + b->yy + dy * step_y * m * n,
                     .xx = a->xx + b->xx + dx * step_x * m * n,
                     .xy = a->xy + b->xy + dy * step_x * m * n};
}

static SolValue correlation(const Comoments *state) {
    if (state->count == 1)
        return SOL_NULL_VALUE;
    double divisor = sqrt(state->yy * state->xx);
    if (divisor == 0)
        sol_raise("DIVIDE_BY_ZERO", "`corr` divides by zero, as one of its arguments is constant.");
    return sol_double_value(state->xy / divisor);
}

static SolValue determination(const Comoments *state) {
    if (state->xx == 0)
        return SOL_NULL_VALUE;
    double r = state->yy == 0 ? 1 : state->xy / sqrt(state->yy * state->xx);
    return sol_double_value(r * r);
}

static SolValue comoments_result(const SolAggregateCall *call, SOL_UNUSED SolArena *arena, void *state) {
    const Comoments *sums = state;
    if (sums->count == 0)
        return SOL_NULL_VALUE;
    SolValue slope = quotient(sums->xy, sums->xx);
    switch (statistic_of(call)) {
    case COVAR_POP: return quotient(sums->xy, sums->count);
    case COVAR_SAMP: return quotient(sums->xy, sums->count - 1);
    case CORR: return correlation(sums);
    case REGR_SXX: return sol_double_value(sums->xx);
    case REGR_SYY: return sol_double_value(sums->yy);
    case REGR_SXY: return sol_double_value(sums->xy);
    case REGR_SLOPE: return slope;
    case REGR_INTERCEPT: return slope.is_null ? slope : sol_double_value(sums->mean_y - slope.f64 * sums->mean_x);
    default: return determination(sums);
    }
}

static void summarize_comoments(const SolAggregateCall *call, const SolUpdate *update) {
    double sums[5][SOL_FEW_GROUPS];
    const double *dy = deviations(update, argument_doubles(update, 0), sums[0]);
    const double *dx = deviations(update, argument_doubles(update, 1), sums[1]);
    sum_products(update, dy, dy, sums[2]);
    sum_products(update, dx, dx, sums[3]);
    sum_products(update, dx, dy, sums[4]);
    for (size_t i = 0; i < update->few->count; i++) {
        Comoments batch = {update->few->rows[i], sums[0][i], sums[1][i], sums[2][i], sums[3][i], sums[4][i]};
        comoments_merge(call, update->arena, sol_few_state(update, i), &batch);
    }
}

static bool comoments_update_batch(const SolAggregateCall *call, const SolUpdate *update) {
    if (can_summarize(update)) {
        summarize_comoments(call, update);
        return true;
    }
    const double *y = argument_doubles(update, 0);
    const double *x = argument_doubles(update, 1);
    SolStates states = update->states;
    for (size_t row = 0, rows = update->rows; row < rows; row++)
        add_pair(sol_state_at(states, row), y[row], x[row]);
    return true;
}

#define STATISTIC(function_name, size, verbs)                                                                          \
    {                                                                                                                  \
        .name = (function_name), .state_size = (size), .marks = true, .update = verbs##_update,                        \
        .merge = verbs##_merge, .result = verbs##_result, .update_batch = verbs##_update_batch                         \
    }

static const SolAggregateFunction functions[STATISTIC_COUNT] = {
    [VAR_POP] = STATISTIC("var_pop", offsetof(Moments, m3), moments),
    [VAR_SAMP] = STATISTIC("var_samp", offsetof(Moments, m3), moments),
    [STDDEV_POP] = STATISTIC("stddev_pop", offsetof(Moments, m3), moments),
    [STDDEV_SAMP] = STATISTIC("stddev_samp", offsetof(Moments, m3), moments),
    [SKEWNESS] = STATISTIC("skewness", sizeof(Moments), moments),
    [KURTOSIS] = STATISTIC("kurtosis", sizeof(Moments), moments),
    [COVAR_POP] = STATISTIC("covar_pop", sizeof(Comoments), comoments),
    [COVAR_SAMP] = STATISTIC("covar_samp", sizeof(Comoments), comoments),
    [CORR] = STATISTIC("corr", sizeof(Comoments), comoments),
    [REGR_SXX] = STATISTIC("regr_sxx", sizeof(Comoments), comoments),
    [REGR_SYY] = STATISTIC("regr_syy", sizeof(Comoments), comoments),
    [REGR_SXY] = STATISTIC("regr_sxy", sizeof(Comoments), comoments),
    [REGR_SLOPE] = STATISTIC("regr_slope", sizeof(Comoments), comoments),
    [REGR_INTERCEPT] = STATISTIC("regr_intercept", sizeof(Comoments), comoments),
    [REGR_R2] = STATISTIC("regr_r2", sizeof(Comoments), comoments),
};

static void bind_statistic(SolAggregateBinding *binding) {
    binding->call.type = sol_type(SOL_DOUBLE);
    for (size_t i = 0; i < binding->call.args.count; i++) {
        sol_binding_need_number(binding, i, false);
        sol_binding_cast(binding, i, binding->call.type);
    }
}

#define ENTRY(name, arguments, statistic)                                                                              \
    { name, arguments, arguments, bind_statistic, &functions[statistic], SOL_PLAIN_CALL }

const SolAggregateEntry sol_statistics_entries[] = {
    ENTRY("var_pop", 1, VAR_POP),
    ENTRY("var_samp", 1, VAR_SAMP),
    ENTRY("variance", 1, VAR_SAMP),
    ENTRY("stddev_pop", 1, STDDEV_POP),
    ENTRY("stddev_samp", 1, STDDEV_SAMP),
    ENTRY("stddev", 1, STDDEV_SAMP),
    ENTRY("std", 1, STDDEV_SAMP),
    ENTRY("skewness", 1, SKEWNESS),
    ENTRY("kurtosis", 1, KURTOSIS),
    ENTRY("covar_pop", 2, COVAR_POP),
    ENTRY("covar_samp", 2, COVAR_SAMP),
    ENTRY("corr", 2, CORR),
    ENTRY("regr_sxx", 2, REGR_SXX),
    ENTRY("regr_syy", 2, REGR_SYY),
    ENTRY("regr_sxy", 2, REGR_SXY),
    ENTRY("regr_slope", 2, REGR_SLOPE),
    ENTRY("regr_intercept", 2, REGR_INTERCEPT),
    ENTRY("regr_r2", 2, REGR_R2),
    {0},
};
