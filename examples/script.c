/* Runs a file of SQL, and prints the size of each result. Usage: script FILE.sql [NAME PATH]... */
#include <soliton.h>

#include <inttypes.h>
#include <stdio.h>

static soliton_status print_sizes(soliton_script *script, soliton_error *error) {
    struct ArrowArrayStream result;
    soliton_status status;
    while ((status = soliton_script_next(script, &result, error)) == SOLITON_OK) {
        int64_t rows = 0;
        for (struct ArrowArray batch; !result.get_next(&result, &batch) && batch.release; batch.release(&batch))
            rows += batch.length;
        /* A result that has failed also ends the script, so the next call reports it. */
        if (soliton_result_status(&result, NULL) == SOLITON_OK)
            printf("%" PRId64 " rows\n", rows);
        result.release(&result);
    }
    return status == SOLITON_DONE ? SOLITON_OK : status;
}

int main(int argc, char **argv) {
    static char sql[1 << 20];
    FILE *file = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (!file || fread(sql, 1, sizeof sql, file) == sizeof sql || ferror(file)) {
        fprintf(stderr, "Give a readable file of under a megabyte.\n");
        return 1;
    }
    fclose(file);

    soliton_connection *connection = NULL;
    soliton_script *script = NULL;
    soliton_error error;
    bool failed = soliton_open(&connection, &error);
    for (int i = 2; !failed && i + 1 < argc; i += 2)
        failed = soliton_register_path(connection, argv[i], argv[i + 1], &error);
    failed = failed || soliton_script_create(connection, sql, &script, &error) || print_sizes(script, &error);
    if (failed)
        fprintf(stderr, "[%s] %s\n", error.error_class, error.message);
    soliton_script_free(script);
    soliton_close(connection);
    return failed;
}
