/* Google Benchmark, for C. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `body` loops on shim_keep_running, over `rows` rows each time. */
void shim_register(const char *name, size_t rows, void (*body)(void *timer, void *argument), void *argument);
bool shim_keep_running(void *timer);
int shim_main(int argc, char **argv);

#ifdef __cplusplus
}
#endif
