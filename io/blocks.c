/* A block is a checksum and one Zstandard frame. The frame holds serialized batches, each after its size. */
#include "io/blocks.h"

#include "core/serial.h"
#include "io/batch_filter.h"

#include <xxhash.h>
#include <zstd.h>

enum { COMPRESSION_LEVEL = -1, CHECKSUM_SIZE = sizeof(uint64_t) };

const struct SolBlockColumn sol_block_columns[SOL_BLOCK_COLUMN_COUNT] = {
    {"exchange", SOL_INT}, {"reader", SOL_INT}, {"position", SOL_BIGINT}, {"bytes", SOL_BINARY}};

static size_t check_zstd(size_t outcome) {
    if (ZSTD_isError(outcome))
        sol_raise(SOL_IO_ERROR, "A block cannot be compressed or decompressed: %s.", ZSTD_getErrorName(outcome));
    return outcome;
}

SolString sol_block_compress(SolArena *arena, const SolText *plain) {
    size_t capacity = ZSTD_compressBound(plain->length);
    if (capacity > INT32_MAX - CHECKSUM_SIZE)
        sol_raise(SOL_LIMIT_EXCEEDED, "A block or a task's description is over 2 GB.");
    char *block = sol_arena_alloc(arena, CHECKSUM_SIZE + capacity);
    size_t size =
        check_zstd(ZSTD_compress(block + CHECKSUM_SIZE, capacity, plain->data, plain->length, COMPRESSION_LEVEL));
    uint64_t checksum = XXH3_64bits(block + CHECKSUM_SIZE, size);
    memcpy(block, &checksum, CHECKSUM_SIZE);
    return sol_string(block, CHECKSUM_SIZE + size);
}

SolText sol_block_decompress(SolArena *arena, const void *bytes, size_t size) {
    const char *frame = (const char *)bytes + SOL_MIN(size, CHECKSUM_SIZE);
    if (size <= CHECKSUM_SIZE || XXH3_64bits(frame, size - CHECKSUM_SIZE) != sol_load64(bytes))
        sol_raise(SOL_INVALID_TASK, "A block or a task's description is damaged.");
    SolText plain = {.arena = arena};
    size_t capacity = ZSTD_getFrameContentSize(frame, size - CHECKSUM_SIZE);
    plain.length =
        check_zstd(ZSTD_decompress(sol_text_reserve(&plain, capacity), capacity, frame, size - CHECKSUM_SIZE));
    return plain;
}

SolString sol_block_encode(SolArena *arena, const SolStore *rows) {
    SolArena *scratch = sol_arena_create(sol_arena_memory(arena));
    SolText plain = {.arena = arena};
    sol_text_reserve(&plain, sol_store_bytes(rows) + sol_store_bytes(rows) / 4);
    for (size_t chunk = 0; chunk < sol_store_chunk_count(rows); chunk++) {
        uint64_t size = 0;
        sol_text_append(&plain, &size, sizeof size);
        size_t start = plain.length;
        SolBatch batch = sol_store_read(rows, chunk, scratch);
        sol_batch_serialize(&plain, scratch, &batch);
        size = plain.length - start;
        memcpy(plain.data + start - sizeof size, &size, sizeof size);
        sol_arena_reset(scratch);
    }
    sol_arena_destroy(scratch);
    return sol_block_compress(arena, &plain);
}

/* Each block has an order of its own, and so is a chunk of the store and a morsel. */
typedef struct BlockTable {
    SolTable table;
    SolTypeList types;
    SolStore *blocks;
} BlockTable;

typedef struct Cursor {
    _Alignas(SOL_PADDING) SolBatchFilter *filter;
    SolArena *arena;
    SolText plain;
    size_t offset;
} Cursor;

typedef struct BlockScan {
    SolScan scan;
    const BlockTable *table;
    Cursor cursors[];
} BlockScan;

static void begin_morsel(SolScan *base, size_t thread, size_t morsel) {
    BlockScan *scan = (BlockScan *)base;
    Cursor *cursor = &scan->cursors[thread];
    sol_arena_reset(cursor->arena);
    SolBatch stored = sol_store_read(scan->table->blocks, morsel, cursor->arena);
    if (stored.rows != 1)
        sol_raise(SOL_INVALID_TASK, "The task was given one block twice.");
    const SolString *bytes = stored.columns->data;
    cursor->plain = sol_block_decompress(cursor->arena, sol_string_data(bytes), bytes->length);
    cursor->offset = 0;
}

static bool next_batch(SolScan *base, size_t thread, SolArena *scratch, SolBatch *batch) {
    BlockScan *scan = (BlockScan *)base;
    Cursor *cursor = &scan->cursors[thread];
    while (cursor->offset < cursor->plain.length) {
        char *entry = cursor->plain.data + cursor->offset;
        uint64_t size = sol_load64(entry);
        cursor->offset += sizeof size + size;
        SolBatch rows = sol_batch_deserialize(scratch, scan->table->types, entry + sizeof size, size);
        *batch = sol_batch_filter_apply(cursor->filter, scratch, &rows);
        if (batch->rows)
            return true;
    }
    return false;
}

static SolScan *open_scan(SolTable *base, const SolScanOptions *options, const SolScanRequest *request) {
    BlockScan *scan = sol_alloc_zero(options->memory, sizeof *scan + options->threads * sizeof(Cursor));
    scan->table = (BlockTable *)base;
    scan->scan = (SolScan){sol_store_chunk_count(scan->table->blocks), begin_morsel, next_batch};
    for (size_t i = 0; i < options->threads; i++) {
        scan->cursors[i].filter = sol_batch_filter_create(options->context, sol_arena_create(options->memory), request);
        scan->cursors[i].arena = sol_arena_create(options->memory);
    }
    return &scan->scan;
}

SolTable *sol_block_table_create(SolContext *context, const SolType *schema) {
    static const SolTableClass class = {.open_scan = open_scan}; /* never planned */
    BlockTable *table = SOL_NEW(context->arena, BlockTable);
    table->table = (SolTable){&class, "exchange", "blocks", schema};
    for (size_t i = 0; i < schema->field_count; i++)
        SOL_PUSH(context->arena, &table->types, schema->fields[i].type);
    SolTypeList stored = {0};
    SOL_PUSH(context->arena, &stored, sol_type(SOL_BINARY));
    table->blocks = sol_store_create(context, context->memory, sol_spill_create(context, context->memory), stored);
    return &table->table;
}

void sol_block_table_add(SolTable *table, uint64_t order, const SolValue *bytes) {
    SolVector column = {.type = sol_type(SOL_BINARY), .data = (SolValue *)bytes};
    sol_store_append(((BlockTable *)table)->blocks, &(SolBatch){1, 1, &column}, order);
}

void sol_block_table_seal(SolTable *table) { sol_store_seal(((BlockTable *)table)->blocks); }
