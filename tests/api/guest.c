/* The shared library as a guest: loaded with dlopen, and used across a fork. Its path is the argument. */
#include "api/include/soliton.h"

#include <dirent.h>
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define CALL(library, function, ...) ((__typeof__(function) *)dlsym(library, #function))(__VA_ARGS__)

static size_t count_threads(void) {
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static bool sums_correctly(void *library, soliton_connection *connection) {
    struct ArrowArrayStream result;
    struct ArrowArray batch;
    if (CALL(library, soliton_query, connection, "SELECT sum(id % 10) FROM range(4000000)", &result, NULL) ||
        result.get_next(&result, &batch))
        return false;
    bool is_right = *(const int64_t *)batch.children[0]->buffers[1] == 18000000;
    batch.release(&batch);
    result.release(&result);
    return is_right;
}

static soliton_connection *connect_to(void *library) {
    assert_non_null(library);
    soliton_connection *connection;
    assert_int_equal(CALL(library, soliton_open, &connection, NULL), SOLITON_OK);
    assert_int_equal(CALL(library, soliton_set, connection, "threads", "4", NULL), SOLITON_OK);
    return connection;
}

static void starts_few_threads_and_handles_no_signal(void **state) {
    enum { CONNECTIONS = 8 };
    struct sigaction before[NSIG] = {0};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    size_t threads = count_threads();
    for (int i = 0; i < CONNECTIONS; i++) {
        void *library = dlopen(*state, RTLD_NOW | RTLD_LOCAL);
        soliton_connection *connection = connect_to(library);
        assert_true(i > 0 || count_threads() == threads);
        assert_true(sums_correctly(library, connection));
        assert_null(dlsym(library, "sol_alloc"));
        CALL(library, soliton_close, connection);
        dlclose(library);
    }
    assert_true(count_threads() <= threads + 4);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction after = {0};
        sigaction(number, NULL, &after);
        assert_true(after.sa_handler == before[number].sa_handler);
    }
}

static void works_in_a_forked_child(void **state) {
    void *library = dlopen(*state, RTLD_NOW | RTLD_LOCAL);
    soliton_connection *connection = connect_to(library);
    assert_true(sums_correctly(library, connection));
    pid_t child = fork();
    if (!child) {
        alarm(60);
        _exit(!sums_correctly(library, connection) || !sums_correctly(library, connect_to(library)));
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_true(sums_correctly(library, connection));
    CALL(library, soliton_close, connection);
    dlclose(library);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(starts_few_threads_and_handles_no_signal, argv[argc - 1]),
#ifndef __SANITIZE_THREAD__ /* ThreadSanitizer cannot follow threads that start after a fork. */
        cmocka_unit_test_prestate(works_in_a_forked_child, argv[argc - 1]),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
