/* The families of built-in functions, apart from those of nested/. */
#pragma once

#include "kernels/functions/function.h"

extern const SolFamily sol_conditional_family;
extern const SolFamily sol_arithmetic_family;
extern const SolFamily sol_rounding_family;
extern const SolFamily sol_math_family;
extern const SolFamily sol_bit_family;
extern const SolFamily sol_substring_family;
extern const SolFamily sol_string_family;
extern const SolFamily sol_unicode_family;
extern const SolFamily sol_like_family;
extern const SolFamily sol_regex_family;
extern const SolFamily sol_printf_family;
extern const SolFamily sol_number_format_family;
extern const SolFamily sol_encoding_family;
extern const SolFamily sol_url_family;
extern const SolFamily sol_hash_family;
extern const SolFamily sol_cipher_family;
extern const SolFamily sol_date_family;
extern const SolFamily sol_timestamp_family;
extern const SolFamily sol_interval_family;
extern const SolFamily sol_datetime_text_family;
extern const SolFamily sol_random_family;
extern const SolFamily sol_session_family;
