/* Writes Thrift's compact protocol. A field id of 0 stands for an element of a list. */
#pragma once

#include "core/arena.h"
#include "io/parquet/format.h"

enum { SOL_THRIFT_ELEMENT = 0 };

/* Writes the fields of one struct. Start the outermost as `{.bytes = text}`. */
typedef struct SolThriftWriter {
    SolText *bytes;
    int last_id;
} SolThriftWriter;

void sol_put_varint(SolText *bytes, uint64_t number);
void sol_put_zigzag(SolText *bytes, int64_t number);

void sol_thrift_put_bool(SolThriftWriter *writer, int id, bool value);
void sol_thrift_put_i8(SolThriftWriter *writer, int id, int8_t value);
void sol_thrift_put_i32(SolThriftWriter *writer, int id, int64_t value);
void sol_thrift_put_i64(SolThriftWriter *writer, int id, int64_t value);
void sol_thrift_put_binary(SolThriftWriter *writer, int id, const void *bytes, size_t size);
void sol_thrift_put_text(SolThriftWriter *writer, int id, const char *text);
/* The elements follow. */
void sol_thrift_put_list(SolThriftWriter *writer, int id, SolThriftType element, size_t count);
/* Returns the writer of its fields, which sol_thrift_put_end ends. */
SolThriftWriter sol_thrift_put_struct(SolThriftWriter *writer, int id);
void sol_thrift_put_end(SolThriftWriter *writer);
/* A union whose member `choice` is an empty struct. */
void sol_thrift_put_choice(SolThriftWriter *writer, int id, int choice);
