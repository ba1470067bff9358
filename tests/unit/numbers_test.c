/* Digits, wide division, the calendar and time zones, against the C library or against their own inverses. */
#include "kernels/functions/calendar.h"
#include "kernels/functions/decimal.h"
#include "kernels/functions/floating.h"
#include "kernels/functions/real_kernels.h"
#include "kernels/functions/spelling.h"
#include "tests/unit/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void doubles_print_shortest_and_read_back(SOL_UNUSED void **state) {
    uint64_t seed = 1;
    for (int i = 0; i < 60000; i++) {
        uint64_t bits = test_random(&seed);
        double value = i % 3 ? sol_double_from_bits(i % 50 ? bits : bits << 52)
                             : (double)(bits >> (11 + i % 50)) / sol_exact_powers[i % 19];
        if (!isfinite(value) || fabs(value) < 1e-320)
            continue;
        char text[SOL_SPELLING_CAPACITY] = {0};
        size_t length = sol_spell_scalar(&sol_zone_utc, sol_type(SOL_DOUBLE), &(SolValue){.f64 = value}, text);
        text[length] = '\0';
        double parsed;
        assert_true(strtod(text, NULL) == value);
        assert_true(sol_parse_double(text, length, false, &parsed) && parsed == value);
        int digits = sol_decimal_digits(sol_double_digits(value).digits);
        snprintf(text, sizeof text, "%.*e", digits - 2, value);
        assert_true(digits < 2 || (fabs(value) >= 0x1p53 && fabs(value) < 0x1p63) || strtod(text, NULL) != value);
    }
}

static void floats_read_back(SOL_UNUSED void **state) {
    for (uint32_t bits = 1; bits < 0x7F800000; bits += 40009) {
        SolValue value = {.i32 = (int32_t)bits};
        char text[SOL_SPELLING_CAPACITY];
        double parsed;
        assert_true(
            sol_parse_double(text, sol_spell_scalar(&sol_zone_utc, sol_type(SOL_FLOAT), &value, text), true, &parsed));
        assert_true(parsed == value.f32);
    }
}

static void long_numbers_parse_as_the_library_does(SOL_UNUSED void **state) {
    uint64_t seed = 2;
    for (int i = 0; i < 30000; i++) {
        char text[100];
        size_t length = 1 + test_random(&seed) % 60;
        for (size_t k = 0; k < length; k++)
            text[k] = "0123456789000000"[test_random(&seed) % 16];
        text[test_random(&seed) % (length + 1)] = length > 1 ? '.' : '7';
        length += (size_t)snprintf(text + length, 10, "e%d", (int)(test_random(&seed) % 80) - 50);
        double parsed;
        assert_true(sol_parse_double(text, length, false, &parsed) && parsed == strtod(text, NULL));
        assert_true(sol_parse_double(text, length, true, &parsed) && parsed == strtof(text, NULL));
    }
}

static SolUint128 random_wide(uint64_t *seed) {
    SolUint128 bits = (SolUint128)test_random(seed) << 64 | test_random(seed);
    return (test_random(seed) % 4 ? bits : ~(bits & 0xFF)) >> (1 + test_random(seed) % 127);
}

static void wide_division_undoes_multiplication(SOL_UNUSED void **state) {
    uint64_t seed = 3;
    for (int i = 0; i < 100000; i++) {
        SolUint128 quotient = random_wide(&seed);
        SolUint128 divisor = random_wide(&seed) | 1;
        SolUint128 remainder = random_wide(&seed) % divisor;
        SolUint256 value = sol_uint256_product(quotient, divisor);
        value.high += __builtin_add_overflow(value.low, remainder, &value.low);
        assert_true(sol_uint256_divide(&value, divisor) == remainder && value.low == quotient && !value.high);
    }
}

static void decimals_round_in_each_way(SOL_UNUSED void **state) {
    static const int expected[][5] = {
        {2, 2, 1, 1, 2}, {3, 2, 2, 2, 3}, {-3, -2, -2, -3, -2}, {3, 3, 2, 2, 3}, {0, 0, 0, -1, 0}};
    static const int hundredths[] = {150, 250, -250, 251, -1};
    for (size_t i = 0; i < SOL_COUNT_OF(hundredths); i++) {
        for (SolRounding rounding = SOL_HALF_UP; rounding <= SOL_CEILING; rounding++) {
            SolInt128 result;
            assert_true(sol_decimal_shift(hundredths[i] * sol_powers_of_ten[30], -32, rounding, &result));
            assert_int_equal((int)result, expected[i][rounding]);
        }
    }
}

static void exp_and_log_are_within_an_ulp(SOL_UNUSED void **state) {
    uint64_t seed = 4;
    assert_true(sol_exp(1) == 2.7182818284590455); /* one more than M_E, as in Java */
    for (int i = 0; i < 100000; i++) {
        double power = ((double)(test_random(&seed) >> 11) * 0x1p-53 - 0.5) * (i % 2 ? 1480 : 2);
        double value = exp(power);
        assert_true(sol_exp(power) >= nextafter(value, 0) && sol_exp(power) <= nextafter(value, INFINITY));
        assert_true(sol_log(value) >= nextafter(log(value), -INFINITY) &&
                    sol_log(value) <= nextafter(log(value), INFINITY));
    }
}

static void the_calendar_matches_the_library(SOL_UNUSED void **state) {
    for (int64_t days = INT32_MIN; days <= INT32_MAX; days += llabs(days) < 40000 ? 1 : 30011) {
        struct tm expected;
        gmtime_r(&(time_t){days * SOL_SECONDS_PER_DAY}, &expected);
        SolDate date = sol_date_from_days((int32_t)days);
        assert_true(date.year == expected.tm_year + 1900 && date.month == expected.tm_mon + 1 &&
                    date.day == expected.tm_mday);
        assert_int_equal(sol_days_from_date(date.year, date.month, date.day), days);
        assert_int_equal((sol_weekday(days) + 1) % 7, expected.tm_wday);
    }
}

static void zones_match_the_library(void **state) {
    static const char *const names[] = {"America/Los_Angeles", "Europe/Dublin", "Australia/Lord_Howe", "Asia/Kolkata",
                                        "Africa/Casablanca",   "America/Nuuk",  "Pacific/Apia",        "Etc/GMT+5"};
    for (size_t i = 0; i < SOL_COUNT_OF(names); i++) {
        const SolZone *zone = sol_zone_require(*state, names[i], strlen(names[i]));
        setenv("TZ", names[i], true);
        tzset();
        for (time_t second = -5000000000; second < 40000000000;
             second += second < 3000000000 ? 777600 + 3599 : 7654321) {
            struct tm expected;
            localtime_r(&second, &expected);
            int64_t micros = second * SOL_MICROS_PER_SECOND;
            assert_int_equal(sol_zone_offset(zone, micros), expected.tm_gmtoff);
            assert_int_equal(sol_zone_to_utc_near(zone, sol_zone_to_local(zone, micros), micros), micros);
        }
    }
}

static void only_zones_are_zones(void **state) {
    static const char *const names[] = {"",       "America", "../zoneinfo/UTC", "/etc/localtime", "zone.tab",
                                        "+19:00", "GMT+",    "Mars/Olympus"};
    for (size_t i = 0; i < SOL_COUNT_OF(names); i++)
        assert_null(sol_zone_find(*state, names[i], strlen(names[i])));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(doubles_print_shortest_and_read_back),
        TEST(floats_read_back),
        TEST(long_numbers_parse_as_the_library_does),
        TEST(wide_division_undoes_multiplication),
        TEST(decimals_round_in_each_way),
        TEST(exp_and_log_are_within_an_ulp),
        TEST(the_calendar_matches_the_library),
        TEST(zones_match_the_library),
        TEST(only_zones_are_zones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
