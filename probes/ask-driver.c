/* Prints what the NVIDIA driver says about itself and the GPUs. It needs no toolkit:
 *
 *   cc ask-driver.c -ldl && ./a.out
 */
#include <dlfcn.h>
#include <stdio.h>

enum { kMajorAttribute = 75, kMinorAttribute = 76 };

static int (*get_version)(int*);
static int (*initialise)(unsigned);
static int (*get_count)(int*);
static int (*get_device)(int*, int);
static int (*get_name)(char*, int, int);
static int (*get_attribute)(int*, int, int);

static int load_driver(void) {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  return library && (*(void**)&get_version = dlsym(library, "cuDriverGetVersion")) &&
         (*(void**)&initialise = dlsym(library, "cuInit")) &&
         (*(void**)&get_count = dlsym(library, "cuDeviceGetCount")) &&
         (*(void**)&get_device = dlsym(library, "cuDeviceGet")) &&
         (*(void**)&get_name = dlsym(library, "cuDeviceGetName")) &&
         (*(void**)&get_attribute = dlsym(library, "cuDeviceGetAttribute"));
}

static int print_gpu(int ordinal) {
  char name[256] = "";
  int device = 0, major = 0, minor = 0;
  int status = get_device(&device, ordinal);
  if (status == 0) status = get_name(name, sizeof name - 1, device);
  if (status == 0) status = get_attribute(&major, kMajorAttribute, device);
  if (status == 0) status = get_attribute(&minor, kMinorAttribute, device);
  if (status == 0) printf("gpu sm_%d%d: %s\n", major, minor, name);
  return status;
}

int main(void) {
  int version = 0, count = 0, ordinal, status;
  if (!load_driver()) {
    printf("no library: %s\n", dlerror());
    return 0;
  }
  get_version(&version);
  printf("cuda version: %d\n", version);
  status = initialise(0);
  if (status == 0) status = get_count(&count);
  for (ordinal = 0; status == 0 && ordinal < count; ++ordinal) status = print_gpu(ordinal);
  printf("status: %d\n", status);
  return 0;
}
