/* A bitmap for each huge page says which of its units are taken. The lowest run that fits is used first. */
#include "core/pages.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { UNITS_PER_PAGE = 64, PAGES_PER_REGION = 512 };
#define HUGE_PAGE (UNITS_PER_PAGE * SOL_PAGE_UNIT)
#define NOT_FOUND SIZE_MAX

typedef struct Page {
    uint64_t taken; /* a bit for each unit */
    bool resident;
    bool is_offered; /* idle, and the kernel may take it */
} Page;

/* Address space, reserved once and never unmapped. */
typedef struct Region {
    struct Region *next;
    char *base;
    size_t page_count;
    size_t first_open; /* pages before it are full */
    Page pages[];
} Region;

static struct {
    pthread_mutex_t mutex;
    Region *regions;
    size_t resident_pages;
    size_t idle_pages; /* resident, with nothing taken */
} pool = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static void lock_pool(void) { pthread_mutex_lock(&pool.mutex); }
static void unlock_pool(void) { pthread_mutex_unlock(&pool.mutex); }
static void guard_forks(void) { pthread_atfork(lock_pool, unlock_pool, unlock_pool); }

static Region *map_region(size_t page_count) {
    size_t size = page_count * HUGE_PAGE;
    char *mapping =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    Region *region = calloc(1, sizeof *region + page_count * sizeof(Page));
    if (!region) {
        munmap(mapping, size + HUGE_PAGE);
        return NULL;
    }
    region->base = mapping + (-(uintptr_t)mapping & (HUGE_PAGE - 1));
    region->page_count = page_count;
    madvise(region->base, size, MADV_HUGEPAGE);
    return region;
}

/* The first unit of the lowest run of `wanted` free units. */
static size_t find_run(Region *region, size_t wanted) {
    while (region->first_open < region->page_count && region->pages[region->first_open].taken == UINT64_MAX)
        region->first_open++;
    size_t run = 0; /* free units just before this page */
    for (size_t page = region->first_open; page < region->page_count; page++) {
        uint64_t taken = region->pages[page].taken;
        size_t leading = taken ? (size_t)__builtin_ctzll(taken) : UNITS_PER_PAGE;
        if (run + leading >= wanted)
            return page * UNITS_PER_PAGE - run;
        if (!taken) {
            run += UNITS_PER_PAGE;
            continue;
        }
        uint64_t starts = wanted < UNITS_PER_PAGE ? ~taken : 0;
        for (size_t length = 1; starts && length < wanted; length *= 2)
            starts &= starts >> SOL_MIN(length, wanted - length);
        if (starts)
            return page * UNITS_PER_PAGE + (size_t)__builtin_ctzll(starts);
        run = (size_t)__builtin_clzll(taken);
    }
    return NOT_FOUND;
}

/* The bits of `page` that lie in the units from `first` up to `end`. */
static uint64_t units_in_page(size_t page, size_t first, size_t end) {
    size_t page_start = page * UNITS_PER_PAGE;
    size_t low = SOL_MAX(first, page_start) - page_start;
    size_t high = SOL_MIN(end - page_start, (size_t)UNITS_PER_PAGE);
    return UINT64_MAX >> (UNITS_PER_PAGE - (high - low)) << low;
}

static size_t mark_taken(Region *region, size_t first, size_t end) {
    size_t dirty_end = first;
    for (size_t index = first / UNITS_PER_PAGE; index * UNITS_PER_PAGE < end; index++) {
        Page *page = &region->pages[index];
        if (page->resident) {
            dirty_end = SOL_MIN(end, (index + 1) * UNITS_PER_PAGE);
            pool.idle_pages -= !page->taken;
        }
        pool.resident_pages += !page->resident;
        page->resident = true;
        page->is_offered = false;
        page->taken |= units_in_page(index, first, end);
    }
    return (dirty_end - first) * SOL_PAGE_UNIT;
}

static bool is_idle(const Page *page) { return page->resident && !page->taken; }

/* Keeps the lowest idle pages, which are the next to be used. */
static void release_idle(size_t keep) {
    size_t kept = 0;
    for (Region *region = pool.regions; region && pool.idle_pages > keep; region = region->next) {
        for (size_t first = 0; first < region->page_count; first++) {
            if (!is_idle(&region->pages[first]) || kept++ < keep)
                continue;
            size_t end = first;
            while (end < region->page_count && is_idle(&region->pages[end]))
                end++;
            if (madvise(region->base + first * HUGE_PAGE, (end - first) * HUGE_PAGE, MADV_DONTNEED))
                return;
            for (size_t index = first; index < end; index++)
                region->pages[index].resident = false;
            pool.idle_pages -= end - first;
            pool.resident_pages -= end - first;
        }
    }
}

static void *take_locked(size_t size, size_t *dirty) {
    size_t units = size / SOL_PAGE_UNIT;
    for (Region **link = &pool.regions;; link = &(*link)->next) {
        if (!*link && !(*link = map_region(SOL_MAX(sol_ceil_div(size, HUGE_PAGE), (size_t)PAGES_PER_REGION))))
            return NULL;
        size_t first = find_run(*link, units);
        if (first != NOT_FOUND) {
            *dirty = mark_taken(*link, first, first + units);
            return (*link)->base + first * SOL_PAGE_UNIT;
        }
    }
}

void *sol_pages_take(size_t size, size_t ceiling, size_t *dirty) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);
    lock_pool();
    void *start = take_locked(size, dirty);
    size_t allowed = ceiling / HUGE_PAGE;
    if (start && *dirty < size && pool.resident_pages > allowed)
        release_idle(pool.idle_pages - SOL_MIN(pool.idle_pages, pool.resident_pages - allowed));
    unlock_pool();
    return start;
}

void sol_pages_give(void *start, size_t size) {
    lock_pool();
    Region *region = pool.regions;
    while ((uintptr_t)start - (uintptr_t)region->base >= region->page_count * HUGE_PAGE)
        region = region->next;
    size_t first = (size_t)((char *)start - region->base) / SOL_PAGE_UNIT;
    size_t end = first + size / SOL_PAGE_UNIT;
    for (size_t index = first / UNITS_PER_PAGE; index * UNITS_PER_PAGE < end; index++) {
        region->pages[index].taken &= ~units_in_page(index, first, end);
        pool.idle_pages += !region->pages[index].taken;
    }
    region->first_open = SOL_MIN(region->first_open, first / UNITS_PER_PAGE);
    unlock_pool();
}

void sol_pages_trim(size_t keep) {
    lock_pool();
    release_idle(keep / HUGE_PAGE);
    unlock_pool();
}

void sol_pages_offer(size_t keep) {
    lock_pool();
    size_t kept = 0;
    for (Region *region = pool.regions; region && pool.idle_pages > keep / HUGE_PAGE; region = region->next) {
        for (size_t index = 0; index < region->page_count; index++) {
            Page *page = &region->pages[index];
            if (is_idle(page) && kept++ >= keep / HUGE_PAGE && !page->is_offered)
                page->is_offered = !madvise(region->base + index * HUGE_PAGE, HUGE_PAGE, MADV_FREE);
        }
    }
    unlock_pool();
}
