/* MD5 of many strings at once, one in each lane. A single digest is a chain of dependent steps, which no library can
 * speed up. */
#pragma once

#include "core/value.h"
#include "kernels/dispatch.h"

enum { SOL_MD5_BYTES = 16 };

typedef struct SolMd5Kernels {
    /* Writes SOL_MD5_BYTES for each string. */
    void (*digest)(const SolString *strings, size_t rows, char *digests);
} SolMd5Kernels;

SOL_DECLARE_KERNELS(SolMd5Kernels, md5)
