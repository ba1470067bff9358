/* A hash table of reference-counted footers, each in a memory scope of its own, evicted least recently used first. */
#include "io/parquet/footer_cache.h"

#include "kernels/hash.h"

#include <time.h>

enum { BUCKET_COUNT = 4096, MAX_CACHED_BYTES = 32 << 20 };

/* File times advance in ticks, of two seconds on some file systems. A file that was written more recently than that
 * could change again and keep its identity. */
static const int64_t settling_seconds = 2;

typedef struct Entry {
    SolFooter footer; /* first, so that a footer's address is its entry's */
    SolMemory *memory;
    size_t size;
    atomic_size_t holders; /* the cache is one of them */
    struct Entry *next_in_bucket;
    struct Entry *older;
    struct Entry *newer;
} Entry;

static struct {
    pthread_mutex_t mutex; /* nothing raises or allocates under it */
    pthread_once_t fork_handlers;
    Entry *buckets[BUCKET_COUNT];
    Entry *oldest;
    Entry *newest;
    size_t size;
} cache = {.mutex = PTHREAD_MUTEX_INITIALIZER, .fork_handlers = PTHREAD_ONCE_INIT};

static void lock_cache(void) { pthread_mutex_lock(&cache.mutex); }
static void unlock_cache(void) { pthread_mutex_unlock(&cache.mutex); }
static void install_fork_handlers(void) { pthread_atfork(lock_cache, unlock_cache, unlock_cache); }

/* The link that points to the identity's entry, or else the NULL at the end of its bucket. */
static Entry **find_link(const SolFileIdentity *identity) {
    Entry **link = &cache.buckets[sol_hash_bytes(identity, sizeof *identity) % BUCKET_COUNT];
    while (*link && memcmp(&(*link)->footer.identity, identity, sizeof *identity) != 0)
        link = &(*link)->next_in_bucket;
    return link;
}

static void leave_queue(Entry *entry) {
    *(entry->older ? &entry->older->newer : &cache.oldest) = entry->newer;
    *(entry->newer ? &entry->newer->older : &cache.newest) = entry->older;
}

static void join_queue(Entry *entry) {
    entry->older = cache.newest;
    entry->newer = NULL;
    *(cache.newest ? &cache.newest->newer : &cache.oldest) = entry;
    cache.newest = entry;
}

static Entry *look_up(const SolFileIdentity *identity) {
    lock_cache();
    Entry *entry = *find_link(identity);
    if (entry) {
        atomic_fetch_add(&entry->holders, 1);
        leave_queue(entry);
        join_queue(entry);
    }
    unlock_cache();
    return entry;
}

static Entry *evict_if_full(void) {
    lock_cache();
    Entry *entry = cache.size > MAX_CACHED_BYTES ? cache.oldest : NULL;
    if (entry) {
        *find_link(&entry->footer.identity) = entry->next_in_bucket;
        leave_queue(entry);
        cache.size -= entry->size;
    }
    unlock_cache();
    return entry;
}

static void remember(Entry *entry) {
    lock_cache();
    Entry **link = find_link(&entry->footer.identity);
    if (!*link) {
        *link = entry;
        atomic_fetch_add(&entry->holders, 1);
        join_queue(entry);
        cache.size += entry->size;
    }
    unlock_cache();
    for (Entry *evicted; (evicted = evict_if_full());)
        sol_footer_release(&evicted->footer);
}

typedef struct Request {
    const SolContext *context;
    const char *path;
    SolInputFile file;
    SolMemory *memory;
    Entry *entry;
} Request;

static void fulfil(void *argument) {
    Request *request = argument;
    int64_t now = time(NULL);
    sol_input_open(&request->file, request->path);
    request->entry = look_up(&request->file.identity);
    if (request->entry)
        return;

    request->memory = sol_memory_create_root(sol_memory_limit(request->context->memory));
    SolArena *arena = sol_arena_create(request->memory);
    Entry *entry = SOL_NEW(arena, Entry);
    entry->footer = *sol_footer_read(arena, &request->file);
    entry->memory = request->memory;
    entry->size = sol_memory_used(entry->memory);
    atomic_init(&entry->holders, 1);
    request->entry = entry;
    if (now - entry->footer.identity.changed_nanos / 1000000000 > settling_seconds && entry->size <= MAX_CACHED_BYTES)
        remember(entry);
}

const SolFooter *sol_footer_acquire(const SolContext *context, const char *path) {
    pthread_once(&cache.fork_handlers, install_fork_handlers);
    Request request = {.context = context, .path = path};
    SolError error;
    bool succeeded = sol_try(fulfil, &request, &error);
    sol_input_close(&request.file);
    if (!succeeded) {
        sol_memory_destroy(request.memory);
        sol_rethrow(&error);
    }
    return &request.entry->footer;
}

size_t sol_footer_size(const SolFooter *footer) { return ((const Entry *)footer)->size; }

void sol_footer_release(const SolFooter *footer) {
    Entry *entry = (Entry *)footer;
    if (entry && atomic_fetch_sub(&entry->holders, 1) == 1)
        sol_memory_destroy(entry->memory);
}
