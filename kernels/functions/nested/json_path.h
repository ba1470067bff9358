/* Paths into JSON text and variants, such as `$.a['b c'][0]`. */
#pragma once

#include "kernels/functions/text.h"

typedef enum SolJsonStepKind { SOL_STEP_END, SOL_STEP_MEMBER, SOL_STEP_ELEMENT, SOL_STEP_EACH_ELEMENT } SolJsonStepKind;

typedef struct SolJsonStep {
    SolJsonStepKind kind;
    SolSpan name;
    bool ignores_case;
    int64_t index;
} SolJsonStep;

typedef enum SolPathDialect {
    SOL_PATH_OF_GET_JSON_OBJECT, /* has `[*]`, but no `["name"]` */
    SOL_PATH_OF_VARIANT,         /* the reverse */
    SOL_PATH_OF_COLON,           /* has both, and `.name` ignores case */
} SolPathDialect;

/* The steps, then an END; or NULL if the path is malformed. */
const SolJsonStep *sol_json_path_parse(SolArena *arena, SolSpan path, SolPathDialect dialect);
