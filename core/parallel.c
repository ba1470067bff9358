/* A loop is posted to a queue, and idle threads join it until it has as many as it wants. */
#include "core/parallel.h"

#include "core/watch.h"

#include <signal.h>
#include <sys/queue.h>

/* Loops follow one another closely, and waking a thread costs more than this. */
enum { SPIN_NANOS = 50000 };
#define WORKER_STACK (8 * SOL_MIB)

typedef struct Loop {
    const SolContext *context;
    SolTask *task;
    void *state;
    SolIsa isa;
    size_t count;
    const atomic_bool *pause;
    _Atomic size_t next_task;
    atomic_bool failed;
    /* The pool's mutex guards the rest. */
    size_t threads;
    size_t joined;          /* threads so far, the caller included */
    _Atomic size_t helping; /* pool threads that are still inside */
    bool listed;
    TAILQ_ENTRY(Loop) link;
    size_t failed_task;
    SolError error;
} Loop;

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t loop_posted, helper_left;
    TAILQ_HEAD(, Loop) loops; /* those that want more threads */
    _Atomic size_t loops_posted;
    size_t thread_count;
} pool;

static void lock_pool(void) { pthread_mutex_lock(&pool.mutex); }
static void unlock_pool(void) { pthread_mutex_unlock(&pool.mutex); }

/* Also for a forked child, which has none of the threads. */
static void reset_pool(void) {
    pthread_mutex_init(&pool.mutex, NULL);
    pthread_cond_init(&pool.loop_posted, NULL);
    pthread_cond_init(&pool.helper_left, NULL);
    TAILQ_INIT(&pool.loops);
    pool.thread_count = 0;
}

static void create_pool(void) {
    reset_pool();
    pthread_atfork(lock_pool, unlock_pool, reset_pool);
}

typedef struct Turn {
    Loop *loop;
    size_t thread;
    size_t task;
} Turn;

static void run_tasks(void *argument) {
    Turn *turn = argument;
    Loop *loop = turn->loop;
    while (!loop->failed && !(loop->pause && *loop->pause) && (turn->task = loop->next_task++) < loop->count) {
        sol_check_interrupt(loop->context);
        loop->task(loop->state, turn->task, turn->thread);
    }
}

static void watch_tasks(void *turn) { sol_watch(((Turn *)turn)->loop->context, run_tasks, turn); }

static void take_turn(Loop *loop, size_t thread) {
    Turn turn = {loop, thread, 0};
    SolError error;
    if (sol_try(watch_tasks, &turn, &error))
        return;
    lock_pool();
    if (!loop->failed || turn.task < loop->failed_task) {
        loop->failed_task = turn.task;
        loop->error = error;
    }
    loop->failed = true;
    unlock_pool();
}

static void unlist(Loop *loop) {
    if (loop->listed)
        TAILQ_REMOVE(&pool.loops, loop, link);
    loop->listed = false;
}

/* Lets go of the pool's mutex until `*word` is no longer `value`, or for a short while. */
static void spin_while_equal(const _Atomic size_t *word, size_t value) {
    unlock_pool();
    for (int64_t end = sol_clock_nanos() + SPIN_NANOS; *word == value && sol_clock_nanos() < end;) {
    }
    lock_pool();
}

static void *serve(SOL_UNUSED void *argument) {
    lock_pool();
    for (;;) {
        if (TAILQ_EMPTY(&pool.loops))
            spin_while_equal(&pool.loops_posted, pool.loops_posted);
        while (TAILQ_EMPTY(&pool.loops))
            pthread_cond_wait(&pool.loop_posted, &pool.mutex);
        Loop *loop = TAILQ_FIRST(&pool.loops);
        size_t thread = loop->joined++;
        loop->helping++;
        if (loop->joined == loop->threads)
            unlist(loop);
        unlock_pool();
        sol_isa_use(loop->isa);
        take_turn(loop, thread);
        lock_pool();
        unlist(loop);
        if (--loop->helping == 0)
            pthread_cond_broadcast(&pool.helper_left);
    }
    return NULL;
}

/* Pool threads take none of the host's signals. If the system refuses one, loops run on fewer. */
static void grow_pool(size_t wanted) {
    sigset_t all_signals;
    sigset_t host_signals;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &host_signals);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WORKER_STACK);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread;
    while (pool.thread_count < wanted && !pthread_create(&thread, &attributes, serve, NULL)) {
        pthread_setname_np(thread, "soliton");
        pool.thread_count++;
    }
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &host_signals, NULL);
}

static void run_with_helpers(Loop *loop) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_pool);
    lock_pool();
    if (pool.thread_count < loop->threads - 1)
        grow_pool(loop->threads - 1);
    loop->listed = true;
    TAILQ_INSERT_TAIL(&pool.loops, loop, link);
    pool.loops_posted++;
    unlock_pool();
    for (size_t i = 1; i < loop->threads; i++)
        pthread_cond_signal(&pool.loop_posted);

    take_turn(loop, 0);

    lock_pool();
    unlist(loop);
    if (loop->helping)
        spin_while_equal(&loop->helping, loop->helping);
    while (loop->helping)
        pthread_cond_wait(&pool.helper_left, &pool.mutex);
    unlock_pool();
    if (loop->failed)
        sol_rethrow(&loop->error);
}

size_t sol_parallel_until(const SolContext *context, size_t threads, size_t first, size_t count, SolTask *task,
                          void *state, const atomic_bool *pause) {
    Loop loop = {.context = context,
                 .task = task,
                 .state = state,
                 .isa = sol_isa_current(),
                 .count = count,
                 .pause = pause,
                 .next_task = first,
                 .threads = SOL_MIN(threads, count - first),
                 .joined = 1};
    if (loop.threads > 1)
        run_with_helpers(&loop);
    else
        run_tasks(&(Turn){.loop = &loop});
    size_t started = loop.next_task;
    return SOL_MIN(started, count);
}

void sol_parallel_for(const SolContext *context, size_t threads, size_t count, SolTask *task, void *state) {
    sol_parallel_until(context, threads, 0, count, task, state, NULL);
}
