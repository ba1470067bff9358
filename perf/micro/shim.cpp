#include "perf/micro/shim.h"

#include <benchmark/benchmark.h>

void shim_register(const char *name, size_t rows, void (*body)(void *timer, void *argument), void *argument) {
    benchmark::RegisterBenchmark(name, [=](benchmark::State &state) {
        body(&state, argument);
        auto as_time = benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert;
        state.counters["row"] = benchmark::Counter(static_cast<double>(rows), as_time);
    });
}

bool shim_keep_running(void *timer) { return static_cast<benchmark::State *>(timer)->KeepRunning(); }

int shim_main(int argc, char **argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 1;
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return 0;
}
