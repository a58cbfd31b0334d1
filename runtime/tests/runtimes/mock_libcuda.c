// A mock of the CUDA driver. It checks how it is called, and computes the two test kernels on the host.
//
// A module's line `// load: N` or `// launch: N` makes that step fail with error N. The variables MOCK_INIT_ERROR and
// MOCK_NAME set cuInit's result and the first device's name.
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, INVALID_CONTEXT = 201, INVALID_PTX = 218, NOT_FOUND = 500 };
enum { ERROR_LOG = 5, ERROR_LOG_SIZE = 6, OPTIMIZATION_LEVEL = 7, CAPABILITY_MAJOR = 75, CAPABILITY_MINOR = 76 };

static int initialised, contexts, modules, allocations, sticky_error;
static _Thread_local void *current;

#define IN_CONTEXT() \
    if (!current) return INVALID_CONTEXT; \
    if (sticky_error) return sticky_error

static int number_after(const char *text, const char *marker) {
    const char *found = strstr(text, marker);
    return found ? atoi(found + strlen(marker)) : 0;
}

// Each allocation starts with its size, so that a copy can be checked against it.
static size_t size_of(const void *memory) { return ((const size_t *)memory)[-1]; }

int cuInit(unsigned flags) {
    const char *cache = getenv("CUDA_CACHE_DISABLE"), *error = getenv("MOCK_INIT_ERROR");
    assert(flags == 0 && cache && !strcmp(cache, "1"));
    initialised = !error;
    return error ? atoi(error) : 0;
}

int cuGetErrorName(int error, const char **name) {
    *name = error == INVALID_PTX ? "CUDA_ERROR_INVALID_PTX" : NULL;
    return *name ? 0 : INVALID_VALUE;
}

int cuDriverGetVersion(int *version) { *version = 12080; return 0; }
int cuDeviceGetCount(int *count) { assert(initialised); *count = 2; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = 100 + ordinal; return 0; }

int cuDeviceGetName(char *name, int length, int device) {
    const char *first = getenv("MOCK_NAME");
    snprintf(name, length, "%s", device == 101 ? "Mock B" : first ? first : "Mock A");
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    assert(attribute == CAPABILITY_MAJOR || attribute == CAPABILITY_MINOR);
    int chip = device == 101 ? 86 : 90;
    *value = attribute == CAPABILITY_MAJOR ? chip / 10 : chip % 10;
    return 0;
}

#ifndef OLD_DRIVER
int cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags) { return 0; }
#endif

int cuDevicePrimaryCtxRetain(void **context, int device) {
    contexts++;
    *context = (void *)(intptr_t)device;
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
    assert(--contexts > 0 || (modules == 0 && allocations == 0));
    current = NULL;
    return 0;
}

int cuCtxSetCurrent(void *context) { current = context; return 0; }
int cuCtxSynchronize(void) { IN_CONTEXT(); return 0; }

int cuModuleLoadDataEx(char **module, const char *image, unsigned count, int *options, void **values) {
    IN_CONTEXT();
    char *log = NULL;
    size_t log_size = 0;
    int level = -1;
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == ERROR_LOG) log = values[i];
        else if (options[i] == ERROR_LOG_SIZE) log_size = (size_t)values[i];
        else if (options[i] == OPTIMIZATION_LEVEL) level = (int)(intptr_t)values[i];
        else return INVALID_VALUE;
    }
    int error = strstr(image, ".version") ? number_after(image, "// load: ") : INVALID_PTX;
    if (error) {
        snprintf(log, log_size, "device %d, level %d, image: %s", (int)(intptr_t)current - 100, level, image);
        return error;
    }
    assert(++modules <= contexts);
    *module = strdup(image);
    return 0;
}

int cuModuleUnload(char *module) { modules--; free(module); return 0; }

int cuModuleGetFunction(char **function, char *module, const char *name) {
    IN_CONTEXT();
    char declaration[64];
    snprintf(declaration, sizeof declaration, ".entry %s(", name);
    *function = module;
    return strstr(module, declaration) ? 0 : NOT_FOUND;
}

int cuMemAlloc_v2(void **memory, size_t bytes) {
    IN_CONTEXT();
    if (bytes == 0) return INVALID_VALUE;
    size_t *block = malloc(sizeof bytes + bytes);
    *block = bytes;
    *memory = memset(block + 1, 0xa5, bytes);
    allocations++;
    return 0;
}

int cuMemFree_v2(size_t *memory) { allocations--; free(memory - 1); return 0; }

int cuMemcpyHtoD_v2(void *device, const void *host, size_t bytes) {
    IN_CONTEXT();
    assert(bytes <= size_of(device));
    memcpy(device, host, bytes);
    return 0;
}

int cuMemcpyDtoH_v2(void *host, const void *device, size_t bytes) {
    IN_CONTEXT();
    assert(bytes <= size_of(device));
    memcpy(host, device, bytes);
    return 0;
}

int cuMemsetD8_v2(void *device, unsigned char value, size_t bytes) {
    IN_CONTEXT();
    assert(bytes <= size_of(device));
    memset(device, value, bytes);
    return 0;
}

int cuLaunchKernel(const char *ptx, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **parameters, void **extra) {
    IN_CONTEXT();
    assert(grid_y * grid_z * block_y * block_z == 1 && block_x == 64 && !shared && !stream && !extra);
    // As on a GPU, a fault shows only in later calls, and then in all of them.
    sticky_error = number_after(ptx, "// launch: ");
    if (!strstr(ptx, "st.global")) return 0;

    const uint64_t *inputs = *(uint64_t **)parameters[0];
    uint64_t *outputs = *(uint64_t **)parameters[1];
    size_t lanes = (size_t)grid_x * block_x;
    int adds = strstr(ptx, "add.rn.f32") != NULL;
    for (size_t lane = 0; lane < lanes; lane++) {
        if (adds) {
            float a, b;
            memcpy(&a, &inputs[lane], sizeof a);
            memcpy(&b, &inputs[lanes + lane], sizeof b);
            a += b;
            memcpy(&outputs[lane], &a, sizeof a);
        } else {
            outputs[lane] = inputs[lanes + lane];
            outputs[lanes + lane] = inputs[lane];
        }
    }
    return 0;
}
