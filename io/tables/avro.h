/* Avro container files, as Iceberg's manifests and Hudi's timeline use them. */
#pragma once

#include "core/context.h"
#include "io/tables/document.h"

#define SOL_AVRO_MAGIC "Obj\x01"

/* `header` is the file's metadata, as an object of strings. Both documents die when the call returns. */
typedef void SolAvroVisitor(void *state, const SolDocument *header, const SolDocument *record);

void sol_avro_read(const SolContext *context, const char *path, SolAvroVisitor *visit, void *state);
