/* Reads Thrift's compact protocol. Bad input sets `failed`, after which every read gives zero and every loop ends,
 * so callers check once, at the end. */
#pragma once

#include "io/parquet/format.h"
#include "kernels/decode/bytes.h"

typedef struct SolThrift {
    SolBytes bytes;
    bool failed;
} SolThrift;

/* A field of a struct, or the elements of a list. */
typedef struct SolThriftField {
    int id;
    SolThriftType type;
} SolThriftField;

/* Loops over the fields of the struct at the cursor. The body must read or skip each. */
#define SOL_THRIFT_FIELDS(thrift, field) for (SolThriftField field = {0}; sol_thrift_next_field(thrift, &field);)

SOL_INLINE void sol_thrift_fail(SolThrift *thrift) {
    thrift->failed = true;
    thrift->bytes.cursor = thrift->bytes.end;
}

SOL_INLINE uint8_t sol_thrift_byte(SolThrift *thrift) {
    if (SOL_LIKELY(thrift->bytes.cursor < thrift->bytes.end))
        return *thrift->bytes.cursor++;
    thrift->failed = true;
    return 0;
}

uint64_t sol_thrift_varint(SolThrift *thrift);

SOL_INLINE bool sol_thrift_next_field(SolThrift *thrift, SolThriftField *field) {
    uint8_t header = sol_thrift_byte(thrift);
    field->type = header & 15;
    if (field->type == SOL_THRIFT_STOP)
        return false;
    field->id = (int16_t)(header >> 4 ? field->id + (header >> 4) : sol_unzigzag(sol_thrift_varint(thrift)));
    return true;
}

/* Each of these fails if the value is of another type. */
int64_t sol_thrift_integer(SolThrift *thrift, SolThriftField field);
int32_t sol_thrift_int32(SolThrift *thrift, SolThriftField field);
SolBytes sol_thrift_binary(SolThrift *thrift, SolThriftField field);
/* Checks that a struct starts here, and returns `thrift`. */
SolThrift *sol_thrift_struct(SolThrift *thrift, SolThriftField field);
/* Reads a list's header. The length that it returns is no more than the bytes left. */
size_t sol_thrift_list(SolThrift *thrift, SolThriftField field, SolThriftField *element);

void sol_thrift_skip(SolThrift *thrift, SolThriftField field);
/* Reads a union whose members carry nothing of interest, and returns the member's id. */
int sol_thrift_union_tag(SolThrift *thrift, SolThriftField field);
