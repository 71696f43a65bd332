#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/architectures.h"

// What one binary file holds.
namespace cuda_doctor::binaries {

enum class ImageKind { cubin, ptx, lto };

struct DeviceImage {
  ImageKind kind = ImageKind::cubin;
  Arch arch;
  Release ptx_version;
  std::uint64_t bytes = 0;             // as stored in the file
  std::vector<std::uint32_t> kernels;  // ascending indexes into the container's kernels
  bool has_code = false;               // a kernel or a device function

  std::string name() const;  // "sm_90a", "compute_80", "lto_90"
};

struct Kernel {
  std::string symbol;
  bool registered = true;  // host code knows it, and so can launch it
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

struct Linkage {
  std::string soname;
  std::vector<std::string> needed;
  std::vector<std::string> rpath;
  std::optional<std::vector<std::string>> runpath;
  std::map<std::string, std::vector<std::string>> needed_versions;  // by library
  std::vector<std::string> defined_versions;
  std::vector<std::string> imports;  // sorted; weak ones are left out
  std::vector<std::string> exports;  // sorted
};

enum class ModuleKind { object, executable, shared_library, device_code };

// One ELF file, or one file of bare device code.
struct Module : Linkage {
  std::string member;  // its name inside a static library
  ModuleKind kind = ModuleKind::object;
  std::string machine;
  std::vector<Container> containers;
  std::optional<Release> toolkit;  // the newest that wrote one of its images
  bool static_runtime = false;
  std::vector<CallSite> calls;
  bool code_was_read = false;         // otherwise `calls` only repeats the imports
  bool runtime_calls_visible = true;  // false when stripping hid a static runtime's functions

  bool is_linked() const {
    return kind == ModuleKind::executable || kind == ModuleKind::shared_library;
  }
  bool imports_symbol(std::string_view symbol) const;
  bool exports_symbol(std::string_view symbol) const;
};

}  // namespace cuda_doctor::binaries
