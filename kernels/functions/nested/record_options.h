/* The options of the functions that read and write JSON and CSV, and the rules for values that the two formats share.
 */
#pragma once

#include "kernels/functions/datetime_pattern.h"
#include "kernels/functions/function.h"

typedef enum SolRecordUse {
    SOL_READS_JSON = 1 << 0,
    SOL_WRITES_JSON = 1 << 1,
    SOL_READS_CSV = 1 << 2,
    SOL_WRITES_CSV = 1 << 3,
} SolRecordUse;

typedef struct SolRecordOptions {
    bool fails_fast;
    const char *corrupt_column;
    /* NULL when reading by CAST's rules. */
    const SolDatetimePattern *date_format, *timestamp_format, *timestamp_ntz_format;
    const SolZone *zone;

    /* JSON */
    unsigned liberties; /* SolJsonLiberty */
    bool omits_null_fields, is_pretty, infers_only_strings, prefers_decimal, drops_null_fields;

    /* CSV */
    const char *separator, *null_text, *nan_text, *positive_infinity_text, *negative_infinity_text;
    char quote, escape;
    bool trims_start, trims_end, quotes_all;
} SolRecordOptions;

/* Reads the options that are argument `index`, if there is one. */
const SolRecordOptions *sol_bind_record_options(SolBinding *binding, size_t index, SolRecordUse use);
/* For a function that reads text by a schema. That comes as a NULL of the result's type, in the second argument. */
void sol_bind_record_reader(SolBinding *binding, SolRecordUse use);
/* The first argument, from which a schema is to be inferred. */
SolValue sol_bind_sample(const SolBinding *binding);

/* The rest are for a call whose data is its options. These two give NULL if the text is no such value. */
SolValue sol_record_read_datetime(SolCall *call, const SolType *type, SolSpan text);
/* Commas are ignored. */
SolValue sol_record_read_decimal(SolCall *call, const SolType *type, SolSpan text);
SolSpan sol_record_spell_datetime(SolCall *call, const SolType *type, const SolValue *value);
/* The index of the STRING field that gets the text of a bad record, or -1. */
long sol_record_corrupt_field(const SolCall *call);
/* Raises if the mode is FAILFAST. */
void sol_record_check_mode(const SolCall *call, const SolValue *bad_text);
