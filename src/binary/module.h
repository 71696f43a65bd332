#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "binary/linkage.h"
#include "cuda/architectures.h"

// What one binary file holds.
namespace cuda_doctor::binaries {

enum class ImageKind { cubin, ptx, lto, unknown };

struct DeviceImage {
  ImageKind kind = ImageKind::cubin;
  Arch arch;
  Release ptx_version;
  std::uint64_t bytes = 0;             // as stored in the file
  std::vector<std::uint32_t> kernels;  // ascending indexes into the container's kernels
  bool has_code = false;               // a kernel or a device function
  bool uses_zstd = false;
  std::vector<std::uint32_t> idle_kernels;  // those of `kernels` that only return or trap

  std::string name() const;  // "sm_90a", "compute_80", "lto_90"
};

struct Kernel {
  std::string symbol;
  bool registered = true;     // host code knows it, and so can launch it
  bool interposable = false;  // launches call its host function through the loader
};

// The images of one source file or one device link. The driver picks one image of each container.
struct Container {
  bool relocatable = false;
  std::vector<Kernel> kernels;
  std::vector<DeviceImage> images;
};

// The first six integer arguments of a call, where they are constants.
using CallArguments = std::array<std::optional<std::int64_t>, 6>;

// A place where host code calls a function of interest, or takes its address.
struct CallSite {
  std::string callee;
  std::string caller;       // empty in a stripped file
  CallArguments arguments;  // unknown for a function whose arguments no rule reads
};

enum class ModuleKind { object, executable, shared_library, device_code };

// One ELF or Windows file, or one file of bare device code.
struct Module : Linkage {
  std::string member;  // its name inside a static library
  ModuleKind kind = ModuleKind::object;
  std::string machine;
  bool windows = false;
  std::string build_id;
  std::vector<Container> containers;
  std::size_t unknown_images = 0;  // of a kind that came after this program
  std::optional<Release> toolkit;  // the newest that wrote one of its images
  bool static_runtime = false;
  std::vector<CallSite> calls;
  bool code_was_read = false;         // otherwise `calls` only repeats the imports
  bool runtime_calls_visible = true;  // false when stripping hid a static runtime's functions

  bool is_linked() const {
    return kind == ModuleKind::executable || kind == ModuleKind::shared_library;
  }
};

}  // namespace cuda_doctor::binaries
