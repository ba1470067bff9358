/* Quantities for people to read. */
#include "api/units.h"

#include "core/value.h"

#include <inttypes.h>

void sol_text_ratio(SolText *text, uint64_t value, uint64_t unit, int digits) {
    uint64_t places = (uint64_t)sol_powers_of_ten[digits];
    SolUint128 scaled = ((SolUint128)value * places + unit / 2) / unit;
    sol_text_printf(text, "%" PRIu64 ".%0*" PRIu64, (uint64_t)(scaled / places), digits, (uint64_t)(scaled % places));
}

void sol_text_duration(SolText *text, uint64_t nanos) {
    bool in_seconds = nanos >= 1000000000;
    sol_text_ratio(text, nanos, in_seconds ? 1000000000 : 1000000, 2);
    sol_text_puts(text, in_seconds ? " s" : " ms");
}

void sol_text_bytes(SolText *text, uint64_t bytes) {
    size_t unit = bytes >= SOL_GIB ? SOL_GIB : bytes >= SOL_MIB ? SOL_MIB : SOL_KIB;
    sol_text_ratio(text, bytes, unit, 1);
    sol_text_puts(text, unit == SOL_GIB ? " GB" : unit == SOL_MIB ? " MB" : " KB");
}

void sol_text_count(SolText *text, uint64_t count) {
    if (count >= 1000)
        sol_text_count(text, count / 1000);
    sol_text_printf(text, count >= 1000 ? ",%03" PRIu64 : "%" PRIu64, count % 1000);
}
