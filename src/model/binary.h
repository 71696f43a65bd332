#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.h"
#include "model/gpu_target.h"

// What `inspect` learns from files.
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
  std::string caller;  // empty in a stripped file
  CallArguments arguments;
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

// A wheel, a jar or another zip file.
struct Package {
  std::string path;
  bool is_wheel = false;
  std::vector<std::string> requirements;  // a wheel's Requires-Dist
  bool preloads = false;                  // its Python code loads libraries by path
};

struct Binary {
  std::string path;      // for people: "ops.whl!/ops/_ext.so"
  std::string file;      // the file on disk that holds it
  std::string location;  // where the loader would see it; made up for a package's member
  const Package* package = nullptr;
  bool given = true;    // false: only read because a given file needs it
  bool named = false;   // on the command line, not found in a folder or a package
  bool nvidia = false;  // one of NVIDIA's own libraries
  bool is_archive = false;
  std::vector<Module> modules;  // one, but for a static library

  bool is_linked() const { return !is_archive && modules.front().is_linked(); }
  // "libops.a(scale.o)"
  std::string describe(const Module& module) const;
};

struct Dependency {
  const Binary* needed_by = nullptr;
  std::string name;
  const Binary* found = nullptr;
  std::vector<std::string> searched;  // the folders of its RPATH or RUNPATH
  std::string elsewhere;  // a copy among the given files or pip's packages, off the search path
  std::string elsewhere_from_origin;  // the RUNPATH entry that would reach that copy
  bool elsewhere_is_pip = false;
};

// What the loader does for one file that no other given file loads.
struct Load {
  const Binary* root = nullptr;
  std::vector<Dependency> dependencies;
};

// Where wheels are taken to be installed. No real folder has this name.
inline constexpr std::string_view kWheelRoot = "/<prefix>/lib/python/site-packages";

// Its parts point at each other, so it is moved and never copied.
struct Inventory {
  std::deque<Package> packages;
  std::deque<Binary> binaries;
  std::vector<Load> loads;
  std::string host_machine;
  std::vector<NotChecked> unreadable;
  std::vector<NotChecked> other_platforms;  // native code that is not for 64-bit Linux
};

}  // namespace cuda_doctor::binaries
