/* Streams give a file's bytes by every method, cached or not, and survive what can go wrong with a ring. */
#include "core/fault.h"
#include "io/reads/ring.h"
#include "io/reads/stream.h"
#include "tests/unit/support.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

enum { FILE_SIZE = 6 << 20, STREAM_COUNT = 48, STREAM_SIZE = FILE_SIZE / STREAM_COUNT };

typedef struct Fixture {
    SolContext *context;
    char *path;
    int descriptor;
    const uint8_t *contents;
    SolFileIdentity identity;
    SolMemory *reader_memory;
} Fixture;

static void remove_file(void *resource) {
    Fixture *fixture = resource;
    close(fixture->descriptor);
    unlink(fixture->path);
}

/* The memory limit makes blocks small, so that each stream needs many, and all together overfill the ring. */
static Fixture *create_file(SolContext *context) {
    Fixture *fixture = sol_alloc_zero(context->memory, sizeof *fixture);
    uint64_t *words = SOL_BUFFER(context->arena, uint64_t, FILE_SIZE / 8);
    uint64_t seed = 1;
    for (size_t i = 0; i < FILE_SIZE / 8; i++)
        words[i] = test_random(&seed);
    char *path = sol_strdup(context->arena, "reads_test_XXXXXX");
    *fixture = (Fixture){.context = context, .path = path, .descriptor = mkstemp(path), .contents = (uint8_t *)words};
    sol_memory_defer(context->memory, remove_file, fixture);
    assert_int_equal(write(fixture->descriptor, words, FILE_SIZE), FILE_SIZE);
    assert_int_equal(fdatasync(fixture->descriptor), 0);
    SolInputFile file = {0};
    sol_input_open(&file, path);
    fixture->identity = file.identity;
    sol_input_close(&file);
    sol_memory_set_limit(sol_memory_root(context->memory), 48 * SOL_MIB);
    return fixture;
}

static void evict_from_page_cache(const Fixture *fixture) {
    posix_fadvise(fixture->descriptor, 0, 0, POSIX_FADV_DONTNEED);
}

static SolReader *open_reader(Fixture *fixture) {
    sol_memory_destroy(fixture->reader_memory);
    fixture->reader_memory = sol_memory_create(fixture->context->memory);
    SolReader *reader = sol_reader_create(fixture->context, fixture->reader_memory, &fixture->context->counters);
    sol_reader_open(reader, fixture->path, &fixture->identity);
    return reader;
}

/* Reads the streams in turn, by pieces of many sizes, with jumps ahead and now and then back. */
static void read_streams(const Fixture *fixture, SolReader *reader) {
    uint64_t seed = 2;
    SolStream *streams[STREAM_COUNT];
    size_t places[STREAM_COUNT] = {0};
    for (size_t i = 0; i < STREAM_COUNT; i++)
        streams[i] = sol_stream_begin(reader, i * STREAM_SIZE, (i + 1) * STREAM_SIZE);
    for (size_t turn = 0; turn < 20 * STREAM_COUNT; turn++) {
        size_t i = turn % STREAM_COUNT;
        size_t size = test_random(&seed) % ((size_t)64 << test_random(&seed) % 11);
        size = SOL_MIN(size, STREAM_SIZE - places[i]);
        size_t offset = i * STREAM_SIZE + places[i];
        const uint8_t *bytes = turn % 5 ? sol_stream_peek(streams[i], offset, size, test_random(&seed) % 3000)
                                        : sol_stream_borrow(streams[i], offset, size);
        assert_int_equal(memcmp(bytes, fixture->contents + offset, size), 0);
        places[i] = test_random(&seed) % 8 ? places[i] + size : test_random(&seed) % STREAM_SIZE;
    }
}

static void open_and_read(void *fixture) { read_streams(fixture, open_reader(fixture)); }

static void ignore_signal(int number SOL_UNUSED) {}

static void every_method_gives_the_bytes_despite_signals(void **state) {
    Fixture *fixture = create_file(*state);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ignore_signal}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (SolIoMethod method = SOL_IO_AUTO; method <= SOL_IO_PREAD; method++) {
        fixture->context->settings.io = method;
        evict_from_page_cache(fixture);
        SolReader *reader = open_reader(fixture);
        read_streams(fixture, reader);
        sol_reader_open(reader, fixture->path, &fixture->identity);
        read_streams(fixture, reader);
    }
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static void a_refused_ring_leaves_the_reads_to_pread(void **state) {
    Fixture *fixture = create_file(*state);
    fixture->context->settings.io = SOL_IO_URING;
    SolReader *reader = open_reader(fixture);
    struct rlimit usual;
    getrlimit(RLIMIT_NOFILE, &usual);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    SolRing *ring = sol_ring_create(fixture->reader_memory, 4);
    read_streams(fixture, reader);
    setrlimit(RLIMIT_NOFILE, &usual);
    assert_null(ring);
}

static void a_failed_read_raises_with_others_in_flight(void **state) {
    Fixture *fixture = create_file(*state);
    for (int64_t nth = 1; nth < 100; nth += 7) {
        fixture->context->settings.io = nth % 2 ? SOL_IO_URING : SOL_IO_PREAD;
        evict_from_page_cache(fixture);
        sol_fault_countdown[SOL_FAULT_READ] = nth;
        assert_raises(SOL_IO_ERROR, open_and_read, fixture);
    }
    open_and_read(fixture);
}

static void read_after_truncation(void *argument) {
    Fixture *fixture = argument;
    SolReader *reader = open_reader(fixture);
    assert_int_equal(ftruncate(fixture->descriptor, FILE_SIZE - STREAM_SIZE - 1000), 0);
    read_streams(fixture, reader);
}

static void a_file_that_changes_is_an_error(void **state) {
    for (SolIoMethod method = SOL_IO_AUTO; method <= SOL_IO_PREAD; method++) {
        Fixture *fixture = create_file(*state);
        fixture->context->settings.io = method;
        assert_raises(SOL_IO_ERROR, read_after_truncation, fixture);
        assert_raises("FAILED_READ_FILE.NO_HINT", open_and_read, fixture);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_method_gives_the_bytes_despite_signals), TEST(a_refused_ring_leaves_the_reads_to_pread),
        TEST(a_failed_read_raises_with_others_in_flight), TEST(a_file_that_changes_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
