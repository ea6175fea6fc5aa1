// A stand-in for libamdhip64, which runs no kernel and keeps a journal of what it is asked.
// It holds callers to the rules of the real one: the current device, capture modes and the last error.

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, INVALID_DEVICE = 101, NO_BINARY = 209,
       NOT_FOUND = 500, CAPTURE_UNSUPPORTED = 900 };
enum { GLOBAL = 0, RELAXED = 2 };

// The tests set these: a hipDeviceProp_t for each GPU, and the sizes of the next kernel's arguments.
int device_count, properties_size, parameter_sizes[16], refuse_images, hide_kernels, pending_error;
void *properties[4];
intptr_t captured_stream;
int capture_mode;
char journal[1 << 16];

static __thread int current, last_error, thread_mode = GLOBAL;
static _Alignas(256) char memory[1 << 20];
static size_t used;
static intptr_t events;

static int fail(int error) { return last_error = error; }

static void note(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  size_t length = strlen(journal);
  vsnprintf(journal + length, sizeof journal - length, format, rest);
  va_end(rest);
}

static void note_bytes(const unsigned char *bytes, size_t size) {
  note(" ");
  for (size_t at = 0; at < size; at++) note("%02x", bytes[at]);
}

static int spoils_capture(void) { return captured_stream && capture_mode == GLOBAL && thread_mode != RELAXED; }

int hipGetLastError(void) { int error = last_error; last_error = 0; return error; }
const char *hipGetErrorString(int error) { return error == OUT_OF_MEMORY ? "out of memory" : "it failed"; }
int hipRuntimeGetVersion(int *version) { *version = 70253211; return 0; }
int hipGetDeviceCount(int *count) { *count = device_count; return device_count ? 0 : fail(NO_DEVICE); }
int hipGetDevice(int *device) { *device = current; return 0; }
int hipSetDevice(int device) { current = device; return 0; }
int hipGetDevicePropertiesR0600(void *out, int device) { memcpy(out, properties[device], properties_size); return 0; }

int hipThreadExchangeStreamCaptureMode(int *mode) {
  if (*mode < GLOBAL || *mode > RELAXED) return fail(INVALID_VALUE);
  int previous = thread_mode;
  thread_mode = *mode;
  *mode = previous;
  return 0;
}

int hipMalloc(void **address, size_t size) {
  if (spoils_capture()) return fail(CAPTURE_UNSUPPORTED);
  if (size > sizeof memory - used) return fail(OUT_OF_MEMORY);
  *address = memory + used;
  used += (size + 255) / 256 * 256;
  return 0;
}
int hipFree(void *address) { return spoils_capture() ? fail(CAPTURE_UNSUPPORTED) : 0; }
int hipPointerGetAttribute(void **data, int attribute, char *address) {
  if (attribute != 3 || address < memory || address >= memory + used) return fail(INVALID_VALUE);
  *data = address;
  return 0;
}
int hipMemcpyHtoDAsync(void *to, void *from, size_t size, intptr_t stream) {
  memcpy(to, from, size);
  note("copy in %zu on %ld\n", size, stream);
  return 0;
}
int hipMemcpyDtoHAsync(void *to, void *from, size_t size, intptr_t stream) {
  memcpy(to, from, size);
  note("copy out %zu on %ld\n", size, stream);
  return 0;
}

// A module and its functions are the number of their device, plus one.
int hipModuleLoadData(intptr_t *module, const char *image) {
  if (refuse_images || memcmp(image, "\177ELF", 4) || image[18] != (char)224) return fail(NO_BINARY);
  *module = current + 1;
  return 0;
}
int hipModuleGetFunction(intptr_t *function, intptr_t module, const char *name) {
  *function = module;
  return hide_kernels ? fail(NOT_FOUND) : 0;
}
int hipFuncGetAttribute(int *value, int attribute, intptr_t function) {
  *value = attribute == 0 ? 1024 : 0;
  return function == current + 1 ? 0 : fail(INVALID_DEVICE);
}
int hipModuleOccupancyMaxPotentialBlockSize(int *grid, int *block, intptr_t function, size_t shared, int most) {
  *block = most;
  *grid = 304 * (shared ? 65536 / shared : 2048 / most);
  return function == current + 1 ? 0 : fail(INVALID_DEVICE);
}

#define SHAPE intptr_t function, unsigned gx, unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, \
              unsigned shared, intptr_t stream, void **table

static int launch(const char *kind, SHAPE, void **extra) {
  if (function != current + 1) return fail(INVALID_DEVICE);
  if (!table == !extra) return fail(INVALID_VALUE);
  if (extra && (extra[0] != (void *)1 || extra[2] != (void *)2 || extra[4] != (void *)3)) return fail(INVALID_VALUE);
  if (pending_error) return fail(pending_error);
  note("%s %u,%u,%u of %u,%u,%u with %u on %ld:", kind, gx, gy, gz, bx, by, bz, shared, stream);
  if (extra) note_bytes(extra[1], *(size_t *)extra[3]);
  for (int at = 0; table && parameter_sizes[at]; at++) note_bytes(table[at], parameter_sizes[at]);
  note("\n");
  return 0;
}
int hipModuleLaunchKernel(SHAPE, void **extra) {
  return launch("launch", function, gx, gy, gz, bx, by, bz, shared, stream, table, extra);
}
int hipModuleLaunchCooperativeKernel(SHAPE) {
  return launch("cooperate", function, gx, gy, gz, bx, by, bz, shared, stream, table, NULL);
}

int hipDeviceSynchronize(void) { return pending_error ? fail(pending_error) : 0; }
int hipStreamSynchronize(intptr_t stream) { note("wait for %ld\n", stream); return 0; }
int hipStreamCreateWithFlags(intptr_t *stream, unsigned flags) { *stream = 77; return flags == 1 ? 0 : fail(INVALID_VALUE); }
int hipStreamWaitEvent(intptr_t stream, intptr_t event, unsigned flags) { note("%ld waits\n", stream); return 0; }
int hipEventCreateWithFlags(intptr_t *event, unsigned flags) { *event = ++events << 2 | flags; return 0; }
int hipEventDestroy(intptr_t event) { return 0; }
int hipEventRecord(intptr_t event, intptr_t stream) { note("event on %ld\n", stream); return 0; }
int hipEventSynchronize(intptr_t event) { return 0; }
int hipEventElapsedTime(float *milliseconds, intptr_t start, intptr_t stop) {
  *milliseconds = 250;
  return (start | stop) & 2 ? fail(INVALID_VALUE) : 0;
}

int hipStreamIsCapturing(intptr_t stream, int *status) { *status = stream && stream == captured_stream; return 0; }
int hipStreamBeginCapture(intptr_t stream, int mode) {
  captured_stream = stream;
  capture_mode = mode;
  note("capture %ld in mode %d\n", stream, mode);
  return 0;
}
int hipStreamEndCapture(intptr_t stream, intptr_t *graph) { captured_stream = 0; *graph = 5; return 0; }
int hipGraphInstantiateWithFlags(intptr_t *executable, intptr_t graph, unsigned long long flags) { *executable = graph + 1; return 0; }
int hipGraphLaunch(intptr_t executable, intptr_t stream) { note("replay %ld on %ld\n", executable, stream); return 0; }
int hipGraphDestroy(intptr_t graph) { note("destroy %ld\n", graph); return 0; }
int hipGraphExecDestroy(intptr_t executable) { return 0; }
