/* SQL types. They are immutable and shared by pointer: compare them with sol_type_equal. */
#pragma once

#include "core/arena.h"

typedef enum SolTypeId {
    SOL_VOID, /* the type of NULL */
    SOL_BOOLEAN,
    SOL_TINYINT,
    SOL_SMALLINT,
    SOL_INT,
    SOL_BIGINT,
    SOL_FLOAT,
    SOL_DOUBLE,
    SOL_DECIMAL,
    SOL_STRING,
    SOL_BINARY,
    SOL_DATE,                /* days since 1970 */
    SOL_TIMESTAMP,           /* microseconds since 1970, UTC */
    SOL_TIMESTAMP_NTZ,       /* microseconds since 1970 on a wall clock */
    SOL_TIMESTAMP_NANOS,     /* only from files and Arrow; functions see it as a TIMESTAMP */
    SOL_TIMESTAMP_NTZ_NANOS, /* likewise, as a TIMESTAMP_NTZ */
    SOL_TIME,                /* nanoseconds since midnight; `precision` digits of a second */
    SOL_INTERVAL_MONTHS,     /* Spark's year-month interval, in months */
    SOL_INTERVAL_MICROS,     /* Spark's day-time interval, in microseconds */
    SOL_INTERVAL_CALENDAR,   /* SolCalendarInterval */
    SOL_ARRAY,               /* one field: the element */
    SOL_MAP,                 /* two fields: key and value */
    SOL_STRUCT,
    SOL_TYPE_ID_COUNT
} SolTypeId;

/* How a value is held. Every layout is a slot of fixed width, so moving values needs no knowledge of their type. */
typedef enum SolLayout {
    SOL_LAYOUT_I8, /* also BOOLEAN, as 0 or 1, and VOID */
    SOL_LAYOUT_I16,
    SOL_LAYOUT_I32,
    SOL_LAYOUT_I64,  /* also decimals of up to 18 digits */
    SOL_LAYOUT_I128, /* wider decimals and calendar intervals */
    SOL_LAYOUT_F32,
    SOL_LAYOUT_F64,
    SOL_LAYOUT_STRING, /* SolString */
    SOL_LAYOUT_NESTED, /* SolNested */
} SolLayout;

typedef enum SolIntervalUnit { SOL_YEAR, SOL_MONTH, SOL_DAY, SOL_HOUR, SOL_MINUTE, SOL_SECOND } SolIntervalUnit;

enum { SOL_MAX_PRECISION = 38, SOL_MAX_NARROW_PRECISION = 18, SOL_NO_FIELD_ID = -1 };

typedef struct SolType SolType;

typedef struct SolField {
    const char *name;
    const SolType *type;
} SolField;

struct SolType {
    SolTypeId id;
    SolLayout layout;
    uint8_t width; /* bytes in a slot: 1, 2, 4, 8 or 16 */
    uint8_t precision;
    uint8_t scale;
    uint8_t first_unit; /* SolIntervalUnit: INTERVAL first TO last */
    uint8_t last_unit;
    bool is_variant; /* see sol_type_variant */
    size_t field_count;
    const SolField *fields;
};

typedef SOL_LIST(SolField) SolFieldList;
typedef SOL_LIST(const SolType *) SolTypeList;

/* Types without children need no arena. sol_type gives DECIMAL(10,0), TIME(6) and the widest intervals. */
const SolType *sol_type(SolTypeId id);
const SolType *sol_type_decimal(int precision, int scale);
const SolType *sol_type_time(int precision);
const SolType *sol_type_interval(SolIntervalUnit first, SolIntervalUnit last);
/* VARIANT. It is held, moved and stored as the STRUCT of Parquet's encoding, with the BINARY fields `metadata` and
 * `value`; but SQL cannot see those. */
const SolType *sol_type_variant(void);

const SolType *sol_type_array(SolArena *arena, const SolType *element);
const SolType *sol_type_map(SolArena *arena, const SolType *key, const SolType *value);
/* Copies the array of fields, but not their names or types. */
const SolType *sol_type_struct(SolArena *arena, const SolField *fields, size_t count);
const SolType *sol_type_copy(SolArena *arena, const SolType *type);

/* Field names count, ignoring case. */
bool sol_type_equal(const SolType *a, const SolType *b);
/* The index of the field of that name, ignoring case, or -1. */
long sol_type_find_field(const SolType *type, const char *name);
/* As DESCRIBE spells it: `decimal(10,2)`, `array<struct<a:int>>`. */
const char *sol_type_name(SolArena *arena, const SolType *type);

SOL_INLINE bool sol_type_is_integer(const SolType *type) { return type->id >= SOL_TINYINT && type->id <= SOL_BIGINT; }
SOL_INLINE bool sol_type_is_floating(const SolType *type) { return type->id == SOL_FLOAT || type->id == SOL_DOUBLE; }
SOL_INLINE bool sol_type_is_numeric(const SolType *type) { return type->id >= SOL_TINYINT && type->id <= SOL_DECIMAL; }
SOL_INLINE bool sol_type_is_nested(const SolType *type) { return type->layout == SOL_LAYOUT_NESTED; }
/* Whether SQL sees a struct, which a VARIANT is not. */
SOL_INLINE bool sol_type_is_struct(const SolType *type) { return type->id == SOL_STRUCT && !type->is_variant; }
/* Whether slots are signed integers of at most 64 bits, which compare as the values do. */
SOL_INLINE bool sol_type_is_int64_backed(const SolType *type) { return type->layout <= SOL_LAYOUT_I64; }
/* Whether slots point to data outside themselves. */
SOL_INLINE bool sol_type_is_indirect(const SolType *type) { return type->layout >= SOL_LAYOUT_STRING; }
