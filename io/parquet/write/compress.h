/* Compresses pages. A compressor belongs to one thread. */
#pragma once

#include "core/settings.h"
#include "io/parquet/format.h"

typedef struct SolCompressor SolCompressor;

SolCompressor *sol_compressor_create(SolArena *arena, SolCodec codec);
SolCompression sol_codec_compression(SolCodec codec);
/* The result may be `page` itself. */
SolText sol_compress_page(SolCompressor *compressor, SolArena *scratch, const SolText *page);
