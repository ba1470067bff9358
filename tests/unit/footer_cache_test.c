/* A cached footer serves only the file that it came from, in this process and in its forks. */
#include "io/parquet/footer_cache.h"
#include "tests/unit/support.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* A file with no rows and one INT32 column, whose name is a letter. It keeps its size and its modification time. */
static void write_file(int descriptor, int name) {
    const uint8_t bytes[] = {'P', 'A',           'R', '1',  0x29, 0x2C, 0x48, 1, 'r', 0x15, 2,   0,   0x15, 2,  0x38,
                             1,   (uint8_t)name, 0,   0x29, 0x0C, 0,    17,   0, 0,   0,    'P', 'A', 'R',  '1'};
    assert_int_equal(pwrite(descriptor, bytes, sizeof bytes, 0), sizeof bytes);
    assert_int_equal(futimens(descriptor, (struct timespec[2]){{1000, 0}, {1000, 0}}), 0);
}

static char column_name(const SolContext *context, const char *path) {
    const SolFooter *footer = sol_footer_acquire(context, path);
    char name = footer->root.children[0].name[0];
    sol_footer_release(footer);
    return name;
}

static void a_rewritten_file_gets_a_new_footer(void **state) {
    const SolContext *context = *state;
    char path[] = "footer_cache_test_XXXXXX";
    int descriptor = mkstemp(path);
    for (int name = 'a'; name <= 'y'; name++) {
        write_file(descriptor, name);
        assert_int_equal(column_name(context, path), name);
    }

    sleep(3); /* until the file has settled, and is cached */
    const SolFooter *held = sol_footer_acquire(context, path);
    assert_ptr_equal(sol_footer_acquire(context, path), held);
    sol_footer_release(held);
    pid_t child = fork();
    if (!child)
        _exit(column_name(context, path));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(WEXITSTATUS(status), 'y');

    write_file(descriptor, 'z');
    assert_int_equal(column_name(context, path), 'z');
    assert_string_equal(held->root.children[0].name, "y");
    sol_footer_release(held);
    close(descriptor);
    unlink(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(a_rewritten_file_gets_a_new_footer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
