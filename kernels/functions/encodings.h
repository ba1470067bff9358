/* What other functions need of those in encodings.c. */
#pragma once

#include "kernels/functions/function.h"
#include "kernels/functions/text.h"

/* As unbase64, but gives NULL where that would raise. */
SolValue sol_decode_base64(SolCall *call, SolSpan text);
