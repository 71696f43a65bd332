// What the self-contained executable needs beyond the ordinary program's objects.

// Distributions ship no static toml++.
#define TOML_HEADER_ONLY 0
#define TOML_IMPLEMENTATION
#include <toml++/toml.h>

// libdw loads libdebuginfod at start-up where it finds one. That brings in the machine's own glibc,
// which a static executable cannot live with.
extern "C" void* __wrap_dlopen(const char* /*file*/, int /*mode*/) {
  return nullptr;
}
