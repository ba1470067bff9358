/* A connection's settings: a plain value that each statement copies. */
#pragma once

#include "core/arena.h"
#include "core/isa.h"

typedef enum SolEngine { SOL_ENGINE_VECTORIZED, SOL_ENGINE_ROW } SolEngine;
typedef enum SolIoMethod { SOL_IO_AUTO, SOL_IO_URING, SOL_IO_PREAD } SolIoMethod;
typedef enum SolJoinMethod { SOL_JOIN_AUTO, SOL_JOIN_HASH, SOL_JOIN_MERGE } SolJoinMethod;
typedef enum SolCodec { SOL_CODEC_ZSTD, SOL_CODEC_SNAPPY, SOL_CODEC_GZIP, SOL_CODEC_LZ4, SOL_CODEC_NONE } SolCodec;

/* A switch that, while unset, leaves the choice to Soliton. */
typedef enum SolSwitch { SOL_UNSET, SOL_OFF, SOL_ON } SolSwitch;

typedef enum SolRewrite {
#define SOL_REWRITE(suffix, name) SOL_REWRITE_##suffix,
#include "core/rewrites.def"
#undef SOL_REWRITE
    SOL_REWRITE_COUNT
} SolRewrite;

enum { SOL_PATH_CAPACITY = 1024, SOL_MAX_THREADS = 1024 };
#define SOL_THRESHOLD_UNSET INT64_MIN

typedef struct SolSettings {
    SolEngine engine;
    SolIsa isa;
    SolIoMethod io;
    SolJoinMethod join_method;
    SolCodec parquet_codec;
    enum { SOL_ANSI } ansi; /* the only mode; scripts may say so */
    int64_t threads;
    int64_t memory_limit;
    int64_t timeout_ms; /* 0 for none */
    int64_t recursion_limit;
    char warehouse[SOL_PATH_CAPACITY];
    char temp_dir[SOL_PATH_CAPACITY];
    char time_zone[SOL_PATH_CAPACITY];
    SolSwitch rewrites[SOL_REWRITE_COUNT]; /* read through sol_rewrite_enabled */

    /* Spark's settings for partition joins. */
    SolSwitch bucketing;
    SolSwitch push_partition_values;
    SolSwitch partially_clustered;
    SolSwitch join_keys_subset;
    SolSwitch require_all_cluster_keys;
    SolSwitch preserve_data_grouping;
    SolSwitch prefer_merge_join;
    int64_t broadcast_threshold; /* bytes, -1 for never, or SOL_THRESHOLD_UNSET */

    /* For tests of the rare paths. */
    int64_t batch_rows;
    SolSwitch force_spill;
    SolSwitch colliding_hash;
    SolSwitch exact_percentiles;
} SolSettings;

void sol_settings_init(SolSettings *settings);
/* Raises, and changes nothing, if the name is unknown or the value is bad. */
void sol_settings_set(SolSettings *settings, const char *name, const char *value);
void sol_settings_reset(SolSettings *settings, const char *name);
const char *sol_settings_get(SolArena *arena, const SolSettings *settings, const char *name);
/* The name of setting `index`, or NULL past the last. */
const char *sol_settings_name(size_t index);

bool sol_rewrite_enabled(const SolSettings *settings, SolRewrite rewrite);
const char *sol_rewrite_name(SolRewrite rewrite);
