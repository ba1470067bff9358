/* Writes Thrift's compact protocol. */
#include "io/parquet/write/thrift_writer.h"

enum { MAX_VARINT_SIZE = 10, MAX_NIBBLE = 15 };

void sol_put_varint(SolText *bytes, uint64_t number) {
    char *next = sol_text_reserve(bytes, MAX_VARINT_SIZE);
    for (; number >= 0x80; number >>= 7)
        *next++ = (char)(number | 0x80);
    *next++ = (char)number;
    bytes->length = (size_t)(next - bytes->data);
}

void sol_put_zigzag(SolText *bytes, int64_t number) {
    sol_put_varint(bytes, (uint64_t)number << 1 ^ (uint64_t)(number >> 63));
}

/* Fields are written in order. An id is given as a step from the last, if a nibble holds that. */
static void put_header(SolThriftWriter *writer, int id, SolThriftType type) {
    if (id == SOL_THRIFT_ELEMENT)
        return;
    SOL_ASSERT(id > writer->last_id);
    int step = id - writer->last_id <= MAX_NIBBLE ? id - writer->last_id : 0;
    sol_text_putc(writer->bytes, (char)(step << 4 | (int)type));
    if (!step)
        sol_put_zigzag(writer->bytes, id);
    writer->last_id = id;
}

void sol_thrift_put_bool(SolThriftWriter *writer, int id, bool value) {
    SolThriftType type = value ? SOL_THRIFT_TRUE : SOL_THRIFT_FALSE;
    put_header(writer, id, type);
    if (id == SOL_THRIFT_ELEMENT)
        sol_text_putc(writer->bytes, (char)type);
}

void sol_thrift_put_i8(SolThriftWriter *writer, int id, int8_t value) {
    put_header(writer, id, SOL_THRIFT_I8);
    sol_text_putc(writer->bytes, (char)value);
}

void sol_thrift_put_i32(SolThriftWriter *writer, int id, int64_t value) {
    if (value > INT32_MAX)
        sol_raise(SOL_LIMIT_EXCEEDED, "A Parquet page cannot hold more than 2 GiB.");
    put_header(writer, id, SOL_THRIFT_I32);
    sol_put_zigzag(writer->bytes, value);
}

void sol_thrift_put_i64(SolThriftWriter *writer, int id, int64_t value) {
    put_header(writer, id, SOL_THRIFT_I64);
    sol_put_zigzag(writer->bytes, value);
}

void sol_thrift_put_binary(SolThriftWriter *writer, int id, const void *bytes, size_t size) {
    put_header(writer, id, SOL_THRIFT_BINARY);
    sol_put_varint(writer->bytes, size);
    sol_text_append(writer->bytes, bytes, size);
}

void sol_thrift_put_text(SolThriftWriter *writer, int id, const char *text) {
    sol_thrift_put_binary(writer, id, text, strlen(text));
}

void sol_thrift_put_list(SolThriftWriter *writer, int id, SolThriftType element, size_t count) {
    put_header(writer, id, SOL_THRIFT_LIST);
    sol_text_putc(writer->bytes, (char)(SOL_MIN(count, (size_t)MAX_NIBBLE) << 4 | element));
    if (count >= MAX_NIBBLE)
        sol_put_varint(writer->bytes, count);
}

SolThriftWriter sol_thrift_put_struct(SolThriftWriter *writer, int id) {
    put_header(writer, id, SOL_THRIFT_STRUCT);
    return (SolThriftWriter){.bytes = writer->bytes};
}

void sol_thrift_put_end(SolThriftWriter *writer) { sol_text_putc(writer->bytes, SOL_THRIFT_STOP); }

void sol_thrift_put_choice(SolThriftWriter *writer, int id, int choice) {
    SolThriftWriter choices = sol_thrift_put_struct(writer, id);
    SolThriftWriter member = sol_thrift_put_struct(&choices, choice);
    sol_thrift_put_end(&member);
    sol_thrift_put_end(&choices);
}
