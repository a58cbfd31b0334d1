#include <dlfcn.h>

// The driver's functions are looked up by name, so that this builds without the CUDA toolkit.
static void (*find(const char *name))(void) {
    static void *library;
    if (!library && !(library = dlopen("libcuda.so.1", RTLD_NOW))) fail(CANNOT_TELL, "no CUDA driver:", dlerror());
    union { void *address; void (*function)(void); } found = {dlsym(library, name)};
    if (!found.address) fail(CANNOT_TELL, "the CUDA driver lacks", name);
    return found.function;
}

#define CU(name, types, ...) ((int(*) types)find(#name))(__VA_ARGS__)
#define SET_UP(name, types, ...) check(CANNOT_TELL, #name, CU(name, types, __VA_ARGS__))

// These errors say that the machine is faulty, or too old for the module.
static int meaning(int error) {
    enum { OUT_OF_MEMORY = 2, NO_BINARY_FOR_GPU = 209, ECC = 214, NO_JIT = 221, PTX_VERSION = 222, JIT_DISABLED = 223 };
    int is_machine = error == OUT_OF_MEMORY || error == NO_BINARY_FOR_GPU || error == ECC || error == NO_JIT ||
                     error == PTX_VERSION || error == JIT_DISABLED;
    return is_machine ? CANNOT_TELL : (int)NO_RESULT;
}

static void open_device(const char *wanted) {
    int count, version, device;
    char name[256];
    void *context;
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    SET_UP(cuInit, (unsigned), 0);
    SET_UP(cuDriverGetVersion, (int *), &version);
    SET_UP(cuDeviceGetCount, (int *), &count);
    for (int at = 0;; at++) {
        if (at == count) fail(CANNOT_TELL, "no device's name holds", wanted);
        SET_UP(cuDeviceGet, (int *, int), &device, at);
        SET_UP(cuDeviceGetName, (char *, int, int), name, sizeof name, device);
        if (strstr(name, wanted)) break;
    }
    printf("device:   %s (CUDA %d.%d)\n", name, version / 1000, version % 1000 / 10);
    SET_UP(cuDevicePrimaryCtxRetain, (void **, int), &context, device);
    SET_UP(cuCtxSetCurrent, (void *), context);
}

int main(int argc, char **argv) {
    size_t size;
    void *image = read_module(argc, argv, &size), *module, *function;
    open_device(argc > 2 ? argv[2] : DEVICE);

    uint64_t source, sink;
    SET_UP(cuMemAlloc_v2, (uint64_t *, size_t), &source, sizeof inputs);
    SET_UP(cuMemAlloc_v2, (uint64_t *, size_t), &sink, sizeof outputs);
    SET_UP(cuMemcpyHtoD_v2, (uint64_t, const void *, size_t), source, inputs, sizeof inputs);
    SET_UP(cuMemcpyHtoD_v2, (uint64_t, const void *, size_t), sink, outputs, sizeof outputs);

    start_clock();
    enum { ERROR_LOG = 5, ERROR_LOG_SIZE = 6, OPTIMIZATION_LEVEL = 7 };
    static char log[16384];
    int options[] = {ERROR_LOG, ERROR_LOG_SIZE, OPTIMIZATION_LEVEL};
    void *values[] = {log, (void *)(sizeof log - 1), (void *)(intptr_t)LEVEL};
    int error = CU(cuModuleLoadDataEx, (void **, void *, unsigned, int *, void **), &module, image, LEVEL < 0 ? 2 : 3,
                   options, values);
    if (error) fprintf(stderr, "%s\n", log);
    check(meaning(error), "cuModuleLoadDataEx", error);
    check(NO_RESULT, "cuModuleGetFunction", CU(cuModuleGetFunction, (void **, void *, char *), &function, module, "main"));

    void *parameters[] = {&source, &sink};
    error = CU(cuLaunchKernel, (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
               void **, void **), function, 1, 1, 1, THREADS, 1, 1, 0, NULL, parameters, NULL);
    check(meaning(error), "cuLaunchKernel", error);
    // The copy waits for the kernel, and reports its fault.
    error = CU(cuMemcpyDtoH_v2, (void *, uint64_t, size_t), outputs, sink, sizeof outputs);
    check(meaning(error), "the kernel", error);
    return judge();
}
