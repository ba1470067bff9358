/* Lets AddressSanitizer see inside our allocators. */
#pragma once

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define SOL_ASAN 1
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) && !defined(SOL_ASAN)
#define SOL_ASAN 1
#endif

#ifdef SOL_ASAN
#include <sanitizer/asan_interface.h>
#define SOL_POISON(start, size) __asan_poison_memory_region(start, size)
#define SOL_UNPOISON(start, size) __asan_unpoison_memory_region(start, size)
#else
#define SOL_ASAN 0
#define SOL_POISON(start, size) ((void)(start), (void)(size))
#define SOL_UNPOISON(start, size) ((void)(start), (void)(size))
#endif
