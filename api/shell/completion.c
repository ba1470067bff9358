/* Tab completion of keywords, functions, settings, tables and their columns. */
#include "api/describe.h"
#include "api/names.h"
#include "api/shell/shell.h"
#include "kernels/functions/function.h"
#include "planner/sql/syntax.h"

#include <editline/readline.h>
#include <glob.h>
#include <strings.h>

static const char keywords[] =
    "ANALYZE BETWEEN CASE CAST CREATE CROSS DESCRIBE DIRECTORY DISTINCT DROP ELSE EXCEPT EXISTS "
    "EXPLAIN EXTENDED FROM FULL GROUP HAVING INNER INSERT INTERSECT INTERVAL INTO JOIN LATERAL "
    "LEFT LIKE LIMIT NULL OFFSET ORDER OVER OVERWRITE PARTITION QUALIFY REPLACE RESET RIGHT "
    "SELECT SET SHOW TABLE TABLES TEMP THEN UNION USING VALUES VIEW WHEN WHERE WINDOW WITH "
    ".format .help .profile .quit .read .table .tables .timer";

/* The line editor's callbacks take no argument. */
static struct Completion {
    soliton_connection *connection;
    SolArena *arena;
    bool is_path;
    size_t start; /* of the prefix in the line */
    const char *prefix;
    SolNameList matches;
    size_t given;
} completion;

static void offer(const char *word) {
    if (!strncasecmp(word, completion.prefix, strlen(completion.prefix)))
        SOL_PUSH(completion.arena, &completion.matches, word);
}

static void offer_all(SolNameList words) {
    SOL_EACH (word, words)
        offer(*word);
}

/* A keyword follows the case in which it was begun. */
static void offer_keywords(void) {
    char *rest = sol_strdup(completion.arena, keywords);
    for (char *letter = rest; completion.prefix[0] >= 'a' && *letter; letter++)
        *letter = *letter >= 'A' && *letter <= 'Z' ? (char)(*letter - 'A' + 'a') : *letter;
    while (rest)
        offer(strsep(&rest, " "));
}

static void offer_columns(void *table) {
    const SolType *schema = sol_table_schema(completion.connection, completion.arena, table);
    for (size_t i = 0; i < schema->field_count; i++)
        offer(schema->fields[i].name);
}

static void offer_paths(void) {
    glob_t found;
    if (glob(sol_sprintf(completion.arena, "%s*", completion.prefix), GLOB_MARK, NULL, &found))
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        offer(sol_strdup(completion.arena, found.gl_pathv[i]));
    globfree(&found);
}

static void offer_words(void) {
    offer_keywords();
    offer_all(sol_function_names(completion.arena));
    for (size_t i = 0; sol_aggregate_name_at(i); i++)
        offer(sol_aggregate_name_at(i));
}

/* Whether the word before the one being typed is one of `words`. */
static bool follows(const char *words) {
    size_t end = completion.start;
    while (end && rl_line_buffer[end - 1] == ' ')
        end--;
    size_t start = end;
    while (start && rl_line_buffer[start - 1] != ' ')
        start--;
    return strcasestr(words, sol_sprintf(completion.arena, " %.*s ", (int)(end - start), rl_line_buffer + start));
}

static void offer_names(bool only_tables) {
    SolContext *context = sol_context_create(sol_arena_memory(completion.arena), &completion.connection->settings);
    SolNameList tables = sol_table_names(completion.connection, context);
    offer_all(tables);
    if (only_tables)
        return;
    offer_words();
    SolError unreadable;
    SOL_EACH (name, tables)
        sol_try(offer_columns, (void *)*name, &unreadable);
}

static void find_matches(SOL_UNUSED void *argument) {
    completion.arena = sol_free_arena_create();
    if (completion.is_path)
        offer_paths();
    else if (!follows(" SET RESET "))
        offer_names(follows(" FROM JOIN INTO TABLE VIEW "));
    else
        for (size_t i = 0; sol_settings_name(i); i++)
            offer(sol_settings_name(i));
}

static char *next_match(SOL_UNUSED const char *prefix, int state) {
    if (!state) {
        SolError ignored;
        sol_try(find_matches, NULL, &ignored);
    }
    while (completion.given < completion.matches.count) {
        const char *match = completion.matches.items[completion.given++];
        if (sol_names_find((SolNameList){completion.matches.items, completion.given - 1, 0}, match) < 0)
            return strdup(match);
    }
    sol_free_arena_destroy(completion.arena);
    return NULL;
}

static char **complete(const char *prefix, int start, SOL_UNUSED int end) {
    bool is_path = start > 0 && (rl_line_buffer[0] == '.' || strchr("`'", rl_line_buffer[start - 1]));
    completion = (struct Completion){
        .connection = completion.connection, .is_path = is_path, .start = (size_t)start, .prefix = prefix};
    rl_attempted_completion_over = true;
    rl_completion_append_character = is_path ? '\0' : ' ';
    return is_path || *prefix ? rl_completion_matches(prefix, next_match) : NULL;
}

void sol_shell_enable_completion(soliton_connection *connection) {
    completion.connection = connection;
    rl_basic_word_break_characters = " \t\n\"'`(),;=<>+*|";
    rl_attempted_completion_function = complete;
}
