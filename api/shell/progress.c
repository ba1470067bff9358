/* The progress bar, which a thread draws once a query has been quiet for a while. */
#include "api/shell/shell.h"

#include <time.h>
#include <unistd.h>

enum { BAR_CELLS = 40, TICK_NANOS = 100000000, QUIET_NANOS = 1000000000, NANOS_PER_SECOND = 1000000000 };

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t stopped;
    pthread_t thread;
    soliton_connection *connection; /* NULL while no thread runs */
    int64_t start_nanos, quiet_since_nanos;
    bool is_drawn;
} bar = {.mutex = PTHREAD_MUTEX_INITIALIZER, .stopped = PTHREAD_COND_INITIALIZER};

static void draw(double progress) {
    fputs("\r", stderr);
    for (int cell = 0; cell < BAR_CELLS; cell++)
        fputs(cell < (int)(progress * BAR_CELLS) ? "█" : "░", stderr);
    fprintf(stderr, " %3d%%  %d s\033[K", (int)(progress * 100),
            (int)((sol_clock_nanos() - bar.start_nanos) / NANOS_PER_SECOND));
    bar.is_drawn = true;
}

static void *keep_drawing(SOL_UNUSED void *argument) {
    pthread_mutex_lock(&bar.mutex);
    while (bar.connection) {
        int64_t now = sol_clock_nanos();
        double progress = soliton_progress(bar.connection);
        if (now - bar.quiet_since_nanos > QUIET_NANOS)
            draw(SOL_MAX(progress, 0));
        struct timespec next = {(now + TICK_NANOS) / NANOS_PER_SECOND, (now + TICK_NANOS) % NANOS_PER_SECOND};
        pthread_cond_clockwait(&bar.stopped, &bar.mutex, CLOCK_MONOTONIC, &next);
    }
    pthread_mutex_unlock(&bar.mutex);
    return NULL;
}

void sol_progress_start(soliton_connection *connection) {
    if (!isatty(STDERR_FILENO))
        return;
    bar.connection = connection;
    bar.start_nanos = bar.quiet_since_nanos = sol_clock_nanos();
    if (pthread_create(&bar.thread, NULL, keep_drawing, NULL))
        bar.connection = NULL;
}

void sol_progress_hide(void) {
    pthread_mutex_lock(&bar.mutex);
    if (bar.is_drawn)
        fputs("\r\033[K", stderr);
    bar.is_drawn = false;
    bar.quiet_since_nanos = sol_clock_nanos();
    pthread_mutex_unlock(&bar.mutex);
}

void sol_progress_stop(void) {
    if (!bar.connection)
        return;
    pthread_mutex_lock(&bar.mutex);
    bar.connection = NULL;
    pthread_cond_signal(&bar.stopped);
    pthread_mutex_unlock(&bar.mutex);
    pthread_join(bar.thread, NULL);
    sol_progress_hide();
}
