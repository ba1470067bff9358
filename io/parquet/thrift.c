/* The values of Thrift's compact protocol. */
#include "io/parquet/thrift.h"

enum { MAX_SKIP_DEPTH = 32 };

static bool expect(SolThrift *thrift, bool condition) {
    if (!condition)
        sol_thrift_fail(thrift);
    return condition;
}

uint64_t sol_thrift_varint(SolThrift *thrift) {
    uint64_t number;
    return expect(thrift, sol_bytes_varint(&thrift->bytes, &number)) ? number : 0;
}

int64_t sol_thrift_integer(SolThrift *thrift, SolThriftField field) {
    if (field.type == SOL_THRIFT_I8)
        return (int8_t)sol_thrift_byte(thrift);
    expect(thrift, field.type >= SOL_THRIFT_I16 && field.type <= SOL_THRIFT_I64);
    return sol_unzigzag(sol_thrift_varint(thrift));
}

int32_t sol_thrift_int32(SolThrift *thrift, SolThriftField field) {
    int64_t number = sol_thrift_integer(thrift, field);
    return expect(thrift, number >= INT32_MIN && number <= INT32_MAX) ? (int32_t)number : 0;
}

static SolBytes take(SolThrift *thrift, uint64_t size) {
    SolBytes taken = {thrift->bytes.end, thrift->bytes.end};
    expect(thrift, sol_bytes_take(&thrift->bytes, size, &taken));
    return taken;
}

SolBytes sol_thrift_binary(SolThrift *thrift, SolThriftField field) {
    expect(thrift, field.type == SOL_THRIFT_BINARY);
    return take(thrift, sol_thrift_varint(thrift));
}

SolThrift *sol_thrift_struct(SolThrift *thrift, SolThriftField field) {
    expect(thrift, field.type == SOL_THRIFT_STRUCT);
    return thrift;
}

/* In a collection a boolean takes a byte, whereas a field's type holds it. */
static SolThriftField element_of_type(unsigned type) {
    return (SolThriftField){.type = type == SOL_THRIFT_TRUE || type == SOL_THRIFT_FALSE ? SOL_THRIFT_I8 : type};
}

size_t sol_thrift_list(SolThrift *thrift, SolThriftField field, SolThriftField *element) {
    expect(thrift, field.type == SOL_THRIFT_LIST || field.type == SOL_THRIFT_SET);
    uint8_t header = sol_thrift_byte(thrift);
    *element = element_of_type(header & 15);
    uint64_t length = header >> 4 == 15 ? sol_thrift_varint(thrift) : header >> 4;
    return expect(thrift, length <= sol_bytes_left(&thrift->bytes)) ? length : 0;
}

static void skip(SolThrift *thrift, SolThriftField field, int depth) {
    if (!expect(thrift, depth < MAX_SKIP_DEPTH))
        return;
    switch (field.type) {
    case SOL_THRIFT_TRUE:
    case SOL_THRIFT_FALSE: break;
    case SOL_THRIFT_I8:
    case SOL_THRIFT_I16:
    case SOL_THRIFT_I32:
    case SOL_THRIFT_I64: sol_thrift_integer(thrift, field); break;
    case SOL_THRIFT_DOUBLE: take(thrift, 8); break;
    case SOL_THRIFT_UUID: take(thrift, 16); break;
    case SOL_THRIFT_BINARY: sol_thrift_binary(thrift, field); break;
    case SOL_THRIFT_LIST:
    case SOL_THRIFT_SET: {
        SolThriftField element;
        for (size_t left = sol_thrift_list(thrift, field, &element); left && !thrift->failed; left--)
            skip(thrift, element, depth + 1);
        break;
    }
    case SOL_THRIFT_MAP: {
        uint64_t left = sol_thrift_varint(thrift);
        uint8_t types = left ? sol_thrift_byte(thrift) : 0;
        for (; left && !thrift->failed; left--) {
            skip(thrift, element_of_type(types >> 4), depth + 1);
            skip(thrift, element_of_type(types & 15), depth + 1);
        }
        break;
    }
    case SOL_THRIFT_STRUCT: {
        SOL_THRIFT_FIELDS (thrift, member)
            skip(thrift, member, depth + 1);
        break;
    }
    default: sol_thrift_fail(thrift);
    }
}

void sol_thrift_skip(SolThrift *thrift, SolThriftField field) { skip(thrift, field, 0); }

int sol_thrift_union_tag(SolThrift *thrift, SolThriftField field) {
    int tag = 0;
    SOL_THRIFT_FIELDS (sol_thrift_struct(thrift, field), member) {
        tag = member.id;
        sol_thrift_skip(thrift, member);
    }
    return tag;
}
