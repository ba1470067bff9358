/* A ring is only ever a head start: every way in which it can fail ends in a plain read, which reports the error. */
#include "io/reads/ring.h"

#include <errno.h>
#include <liburing.h>
#include <sched.h>

struct SolRing {
    struct io_uring queues;
    unsigned depth;
    unsigned in_flight; /* at most `depth`, so that the completion queue cannot overflow */
    bool is_broken;
};

static bool is_transient(int result) { return result == -EINTR || result == -EAGAIN || result == -EBUSY; }

static void collect_completions(SolRing *ring) {
    struct io_uring_cqe *completion;
    while (io_uring_peek_cqe(&ring->queues, &completion) == 0) {
        SolRingRead *read = io_uring_cqe_get_data(completion);
        read->done = completion->res > 0 ? (size_t)completion->res : 0;
        read->in_flight = false;
        ring->in_flight--;
        io_uring_cqe_seen(&ring->queues, completion);
    }
}

/* Returns false once nothing more can complete. Entries that a broken ring never submitted stay where they are. */
static bool await_completion(SolRing *ring) {
    if (ring->in_flight == (ring->is_broken ? io_uring_sq_ready(&ring->queues) : 0))
        return false;
    int result = ring->is_broken ? -EAGAIN : io_uring_submit_and_wait(&ring->queues, 1);
    if (result < 0) {
        ring->is_broken |= !is_transient(result);
        sched_yield();
    }
    collect_completions(ring);
    return true;
}

static void close_ring(void *resource) {
    SolRing *ring = resource;
    while (await_completion(ring)) {
    }
    io_uring_queue_exit(&ring->queues);
}

SolRing *sol_ring_create(SolMemory *memory, unsigned depth) {
    SolRing *ring = sol_alloc_zero(memory, sizeof *ring);
    if (io_uring_queue_init(depth, &ring->queues, 0) < 0) {
        sol_free(ring);
        return NULL;
    }
    ring->depth = depth;
    sol_memory_defer(memory, close_ring, ring);
    return ring;
}

void sol_ring_start(SolRing *ring, SolRingRead *read) {
    read->done = 0;
    if (ring->in_flight == ring->depth)
        collect_completions(ring);
    if (ring->is_broken || ring->in_flight == ring->depth)
        return;
    struct io_uring_sqe *entry = io_uring_get_sqe(&ring->queues);
    SOL_ASSERT(entry);
    io_uring_prep_read(entry, read->file->descriptor, read->target, (unsigned)read->size, read->offset);
    io_uring_sqe_set_data(entry, read);
    read->in_flight = true;
    ring->in_flight++;
}

void sol_ring_submit(SolRing *ring) {
    if (ring->is_broken || !io_uring_sq_ready(&ring->queues))
        return;
    int result = io_uring_submit(&ring->queues);
    ring->is_broken = result < 0 && !is_transient(result);
}

bool sol_ring_is_done(SolRing *ring, const SolRingRead *read) {
    if (read->in_flight)
        collect_completions(ring);
    return !read->in_flight;
}

void sol_ring_abandon(SolRing *ring, SolRingRead *read) {
    while (!sol_ring_is_done(ring, read) && await_completion(ring)) {
    }
    read->in_flight = false;
}

void sol_ring_finish(SolRing *ring, SolRingRead *read) {
    sol_ring_abandon(ring, read);
    sol_input_read(read->file, read->offset + read->done, read->target + read->done, read->size - read->done);
    read->done = read->size;
}
