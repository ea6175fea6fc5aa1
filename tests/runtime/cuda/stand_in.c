/* A stand-in for libcuda with three GPUs, an sm_90, an sm_80 and an sm_100, whose memory is the host's.
 *
 * It runs no kernel. It checks the context of each call and writes down what it was asked, which
 * shows that the calls are right. NVIDIA's own header holds it to the real driver's interface.
 */
#include <cuda.h>
#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Read and set by the tests. */
char journal[1 << 16];
int refuse_cubins, pending_fault, parameter_sizes[16];

static _Thread_local long contexts[16], depth;
static _Thread_local CUstreamCaptureMode thread_mode;
static CUstreamCaptureMode capture_mode;
static int capturing, started_in;

/* Each context, module and function is just its GPU's number plus one. */
#define CURRENT (contexts[depth])
#define NEEDS_CONTEXT if (!CURRENT) return CUDA_ERROR_INVALID_CONTEXT
#define NEEDS_START if (started_in != getpid()) return CUDA_ERROR_NOT_INITIALIZED
#define CAPTURE_STREAM ((CUstream)77)
#define DONE return CUDA_SUCCESS

static void note(const char *format, ...) {
    size_t used = strlen(journal);
    va_list values;
    va_start(values, format);
    vsnprintf(journal + used, sizeof journal - used, format, values);
    va_end(values);
}

CUresult cuInit(unsigned flags) { if (!started_in) started_in = getpid(); NEEDS_START; DONE; }
CUresult cuDriverGetVersion(int *version) { *version = 13020; DONE; }
CUresult cuGetErrorString(CUresult error, const char **text) { *text = "so says the stand-in"; DONE; }
CUresult cuDeviceGetCount(int *count) { *count = 3; DONE; }
CUresult cuDeviceGet(CUdevice *device, int index) { *device = index; DONE; }
CUresult cuDeviceGetName(char *name, int size, CUdevice device) { snprintf(name, size, "Stand-in %d", device); DONE; }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = (int[]){9, 8, 10}[device]; DONE;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = 0; DONE;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 10; DONE;
    case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE: *value = 1 << 20; DONE;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = 200000; DONE;
    default: *value = 1024; DONE;
    }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { *context = (CUcontext)(device + 1L); DONE; }
CUresult cuCtxGetCurrent(CUcontext *context) { *context = (CUcontext)CURRENT; DONE; }
CUresult cuCtxPushCurrent(CUcontext context) { NEEDS_START; contexts[++depth] = (long)context; DONE; }
CUresult cuCtxPopCurrent(CUcontext *context) { *context = (CUcontext)contexts[depth--]; DONE; }
CUresult cuCtxSynchronize(void) { NEEDS_CONTEXT; return pending_fault; }
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    CUstreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    DONE;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
    NEEDS_CONTEXT;
    return size > 1 << 30 || posix_memalign((void **)address, 256, size) ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}
CUresult cuMemFree(CUdeviceptr address) { NEEDS_CONTEXT; free((void *)address); DONE; }
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream) {
    NEEDS_CONTEXT; memcpy((void *)to, from, size); DONE;
}
CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream) {
    NEEDS_CONTEXT; memcpy(to, (void *)from, size); DONE;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    NEEDS_CONTEXT;
    if (refuse_cubins || memcmp(image, "\177ELF", 4)) return CUDA_ERROR_INVALID_IMAGE;
    *module = (CUmodule)CURRENT;
    DONE;
}
CUresult cuModuleLoadDataEx(CUmodule *module, const void *text, unsigned count, CUjit_option *names, void **values) {
    NEEDS_CONTEXT;
    note("assembled %zu characters\n", strlen(text));
    *module = (CUmodule)CURRENT;
    if (!strstr(text, "too new")) DONE;
    if (count == 2 && names[0] == CU_JIT_ERROR_LOG_BUFFER && names[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
        snprintf(values[0], (size_t)values[1], "ptxas application ptx input, line 2; fatal   : Unsupported .version");
    return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
}
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    *function = (CUfunction)module; DONE;
}
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: *value = 1024; DONE;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: *value = 29152; DONE;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: *value = 99; DONE;
    default: *value = 0; DONE;
    }
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) note("allow shared %d\n", value);
    if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) note("allow large clusters %d\n", value);
    DONE;
}
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads, size_t shared) {
    NEEDS_CONTEXT; *blocks = 2048 / threads; DONE;
}
CUresult cuOccupancyMaxActiveClusters(int *clusters, CUfunction function, const CUlaunchConfig *config) {
    NEEDS_CONTEXT; *clusters = 64 / config->attrs[0].value.clusterDim.x; DONE;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *c, CUfunction function, void **parameters, void **extra) {
    if ((long)function != CURRENT) return CUDA_ERROR_INVALID_HANDLE;
    note("launch on %ld grid %u,%u,%u block %u,%u,%u shared %u stream %ld", CURRENT - 1, c->gridDimX, c->gridDimY,
         c->gridDimZ, c->blockDimX, c->blockDimY, c->blockDimZ, c->sharedMemBytes, (long)c->hStream);
    for (CUlaunchAttribute *a = c->attrs; a < c->attrs + c->numAttrs; a++) {
        if (a->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            note(" cluster %u,%u,%u", a->value.clusterDim.x, a->value.clusterDim.y, a->value.clusterDim.z);
        if (a->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE) note(" cooperative %d", a->value.cooperative);
        if (a->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
            note(" overlap %d", a->value.programmaticStreamSerializationAllowed);
    }
    for (int i = 0; parameter_sizes[i]; i++)
        for (int at = 0; at < parameter_sizes[i]; at++) note(at ? "%02x" : " %02x", ((unsigned char *)parameters[i])[at]);
    note("\n");
    DONE;
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *address,
        const cuuint64_t *shape, const cuuint64_t *strides, const cuuint32_t *box, const cuuint32_t *steps,
        CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
        CUtensorMapFloatOOBfill fill) {
    NEEDS_CONTEXT;
    note("map bf16 %d swizzle64 %d l2_128 %d nan %d", type == CU_TENSOR_MAP_DATA_TYPE_BFLOAT16,
         swizzle == CU_TENSOR_MAP_SWIZZLE_64B, promotion == CU_TENSOR_MAP_L2_PROMOTION_L2_128B, fill);
    for (unsigned i = 0; i < rank; i++) note(" (%lu %lu %u %u)", shape[i], i ? strides[i - 1] : 0, box[i], steps[i]);
    note("\n");
    memset(map, 0xab, sizeof *map);
    DONE;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) { NEEDS_CONTEXT; *stream = CAPTURE_STREAM; DONE; }
CUresult cuStreamSynchronize(CUstream stream) { NEEDS_CONTEXT; return pending_fault; }
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) { note("wait %ld\n", (long)stream); DONE; }
CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
    capture_mode = mode;
    return capturing++ ? CUDA_ERROR_ILLEGAL_STATE : CUDA_SUCCESS;
}
CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) { capturing = 0; *graph = (CUgraph)1; DONE; }
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    NEEDS_CONTEXT; *status = capturing && stream == CAPTURE_STREAM; DONE;
}
CUresult cuGraphInstantiate(CUgraphExec *executable, CUgraph graph, unsigned long long flags) {
    NEEDS_CONTEXT; *executable = (CUgraphExec)1; DONE;
}
CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) { NEEDS_CONTEXT; note("replay %ld\n", (long)stream); DONE; }
CUresult cuGraphDestroy(CUgraph graph) { DONE; }
CUresult cuGraphExecDestroy(CUgraphExec executable) {
    if (capturing && capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED && thread_mode != CU_STREAM_CAPTURE_MODE_RELAXED)
        note("the capture is spoilt\n");
    DONE;
}
CUresult cuEventCreate(CUevent *event, unsigned flags) { NEEDS_CONTEXT; *event = (CUevent)1; DONE; }
CUresult cuEventRecord(CUevent event, CUstream stream) { note("record %ld\n", (long)stream); DONE; }
CUresult cuEventSynchronize(CUevent event) { DONE; }
CUresult cuEventElapsedTime(float *milliseconds, CUevent before, CUevent after) { *milliseconds = 250; DONE; }
CUresult cuEventDestroy(CUevent event) { DONE; }

/* The bindings ask for each function by its name without the suffix that the header gave it. */
CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags,
                          CUdriverProcAddressQueryResult *found) {
    void *self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    char suffixed[256];
    snprintf(suffixed, sizeof suffixed, "%s_v2", name);
    if (!(*function = dlsym(self, suffixed))) *function = dlsym(self, name);
    DONE;
}
