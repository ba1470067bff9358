/* Parses paths into JSON text and variants. */
#include "kernels/functions/nested/json_path.h"

#include "kernels/functions/scanner.h"

static SolSpan scan_name(SolScanner *scanner, char stop, char other_stop) {
    const char *start = scanner->at;
    while (!sol_scan_done(scanner) && *scanner->at != stop && *scanner->at != other_stop)
        scanner->at++;
    return (SolSpan){start, (size_t)(scanner->at - start)};
}

/* Gives END for what is no step. */
static SolJsonStep parse_step(SolScanner *scanner, SolPathDialect dialect) {
    SolJsonStep step = {.kind = SOL_STEP_MEMBER};
    bool is_hive = dialect == SOL_PATH_OF_GET_JSON_OBJECT;
    bool is_valid;
    if (dialect != SOL_PATH_OF_VARIANT && sol_scan_text(scanner, "[*]"))
        return (SolJsonStep){.kind = SOL_STEP_EACH_ELEMENT};
    if (sol_scan_char(scanner, '.')) {
        while (is_hive && sol_scan_char(scanner, ' '))
            continue;
        step.name = scan_name(scanner, '.', '[');
        step.ignores_case = dialect == SOL_PATH_OF_COLON;
        is_valid = step.name.length && !(is_hive && *step.name.data == '*');
    } else if (sol_scan_text(scanner, "['") || (!is_hive && sol_scan_text(scanner, "[\""))) {
        char quote = scanner->at[-1];
        step.name = scan_name(scanner, quote, quote);
        is_valid = (step.name.length || !is_hive) && sol_scan_char(scanner, quote) && sol_scan_char(scanner, ']');
    } else {
        step.kind = SOL_STEP_ELEMENT;
        is_valid =
            sol_scan_char(scanner, '[') && sol_scan_digits(scanner, 18, &step.index) && sol_scan_char(scanner, ']');
    }
    return is_valid ? step : (SolJsonStep){.kind = SOL_STEP_END};
}

const SolJsonStep *sol_json_path_parse(SolArena *arena, SolSpan path, SolPathDialect dialect) {
    SolScanner scanner = sol_scanner(sol_arena_copy(arena, path.data, path.length), path.length);
    SOL_LIST(SolJsonStep) steps = {0};
    if (!sol_scan_char(&scanner, '$'))
        return NULL;
    while (!sol_scan_done(&scanner)) {
        SOL_PUSH(arena, &steps, parse_step(&scanner, dialect));
        if (steps.items[steps.count - 1].kind == SOL_STEP_END)
            return NULL;
    }
    SOL_PUSH(arena, &steps, (SolJsonStep){.kind = SOL_STEP_END});
    return steps.items;
}
