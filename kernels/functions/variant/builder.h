/* Writes the variant encoding. A container's entries are written first, and its header is then put before them. */
#pragma once

#include "kernels/functions/variant/variant.h"

typedef struct SolVariantMember {
    SolSpan key; /* its data is NULL in an array */
    size_t id, start;
} SolVariantMember;

typedef struct SolVariantBuilder {
    SolText value;
    SOL_LIST(SolSpan) keys;
    uint32_t *key_table; /* 1 + an index into `keys`, by hash */
    size_t key_table_size, key_table_capacity;
    SOL_LIST(SolVariantMember) members; /* of the containers that are open */
} SolVariantBuilder;

typedef struct SolVariantMark {
    size_t start, first_member;
} SolVariantMark;

/* Empties a builder, which may be zeroed or used. Its buffers are in `arena`. */
void sol_variant_start(SolVariantBuilder *builder, SolArena *arena);
SolValue sol_variant_finish(const SolVariantBuilder *builder, SolArena *arena);

/* A value of any type that is not nested and can be cast to VARIANT; NULL too. */
void sol_variant_put(SolVariantBuilder *builder, const SolType *type, const SolValue *value);
void sol_variant_put_integer(SolVariantBuilder *builder, int64_t number);
void sol_variant_put_decimal(SolVariantBuilder *builder, SolInt128 digits, int scale);
void sol_variant_put_string(SolVariantBuilder *builder, SolSpan string);
/* A copy of a variant, or of just its entries into the container that is open. Its keys get new ids. */
void sol_variant_put_variant(SolVariantBuilder *builder, SolArena *scratch, SolVariant variant);
void sol_variant_put_entries(SolVariantBuilder *builder, SolArena *scratch, SolVariant variant);

SOL_INLINE SolVariantMark sol_variant_open(const SolVariantBuilder *builder) {
    return (SolVariantMark){builder->value.length, builder->members.count};
}

/* One of these comes before each entry. The key must last until the builder is finished. */
void sol_variant_next_element(SolVariantBuilder *builder);
void sol_variant_next_member(SolVariantBuilder *builder, SolSpan key);
/* Returns a key that the object repeats, or NULL. */
const SolSpan *sol_variant_close(SolVariantBuilder *builder, SolVariantMark mark, SolVariantShape shape);
