#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "binary/module.h"
#include "cuda/library_table.h"
#include "finding/finding.h"
#include "inspect/python_environment.h"
#include "inspect/question.h"

namespace cuda_doctor::binaries {

// What `inspect` and `env` learn from the files that they are given, and from those that they need.

enum class PackageKind { zip, tar, wheel, conda };

struct Package {
  std::string path;
  PackageKind kind = PackageKind::zip;
  std::string root;                          // the made-up folder of its members
  std::vector<Requirement> requirements;     // a wheel's
  bool preloads = false;                     // its Python code loads libraries by path
  std::optional<Release> glibc;              // the oldest that a wheel's tags promise to run on
  std::map<std::string, std::string> links;  // from one location to another

  bool is_wheel() const { return kind == PackageKind::wheel; }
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
  FileId id;
  std::uint64_t size = 0;
  std::string release;  // of one of NVIDIA's libraries, if its name or its installer tells
  const Distribution* owner = nullptr;
  std::vector<const Distribution*> overwritten;  // they installed another file in its place

  const Module& module() const { return modules.front(); }
  bool is_linked() const { return !is_archive && module().is_linked(); }
  bool is_program() const { return is_linked() && module().kind == ModuleKind::executable; }
  std::string name() const { return location.substr(location.rfind('/') + 1); }
  bool is_copy_of(const Binary& other) const {
    return size == other.size && module().build_id == other.module().build_id;
  }
  // "libops.a(scale.o)"
  std::string describe(const Module& part) const;
};

// What led the loader to a library.
enum class Route { own_path, library_path, preload, system, python_code };

struct Dependency {
  const Binary* needed_by = nullptr;
  std::string name;
  CudaLibraryName cuda;
  bool opened = false;  // with dlopen, by code that is known to do so
  const Binary* found = nullptr;
  std::string found_at;
  Route route = Route::own_path;
  const Binary* passed_over = nullptr;  // of a CUDA library: the copy that was meant for this file

  // If it was not found.
  std::string obstacle;     // a file of that name at which the loader gives up, and what it is
  bool unreadable = false;  // a file was found that the loader may take, but this program cannot
  std::vector<std::string> searched;  // the folders of its RPATH or RUNPATH
  std::string elsewhere;  // a copy among the given files or pip's packages, off the search path
  std::string elsewhere_from_origin;  // the RUNPATH entry that would reach that copy
  bool elsewhere_is_pip = false;
  bool elsewhere_is_renamed = false;  // only its SONAME is `name`
};

// What is loaded already when a library is opened.
struct Process {
  HostProcess kind = HostProcess::none;
  const Binary* program = nullptr;  // null: any program of that kind
  bool has_torch = false;           // a whole PyTorch, and not only some of its libraries
  std::vector<std::string> rpath;   // the program's, which serves every file without a RUNPATH
  std::map<std::string, const Dependency*> names;  // what each name led to, be it nothing
  std::map<const Binary*, std::vector<const Dependency*>> loaded;
  std::vector<const Binary*> global;  // searched first for every symbol
};

// The part that a file plays in an installed Python package.
struct PythonUse {
  const PythonEnvironment* environment = nullptr;  // null: it is in none
  std::string package;
  bool is_import = false;            // `import torch` opens it
  bool on_demand = false;            // no extension module: the package opens it if it wants to
  bool preloads = false;             // the package's Python code loads libraries by path
  bool has_working_sibling = false;  // another extension of the package finds its libraries
  bool is_spare = false;             // it does not, and a build for another setup does
};

// What the loader does for one file that no other given file loads.
struct Load {
  const Binary* root = nullptr;
  const Process* host = nullptr;
  std::vector<const Binary*> files;  // breadth first from the root, as symbols are searched
  std::vector<const Dependency*> dependencies;
  std::vector<std::string> rpath;  // the root's
  PythonUse python;

  bool loads(const Binary* file) const { return !host->loaded.contains(file); }
  // Whether this is one of a package's several extensions, and wraps a library that is optional.
  bool merely_wraps(const Dependency& library) const {
    const bool is_core = library.cuda.library != nullptr && library.cuda.library->core;
    return python.has_working_sibling && !host->has_torch && library.needed_by == root && !is_core;
  }
};

// An import that the loader, or among objects the linker, finds no definition for.
struct Unbound {
  const Load* load = nullptr;  // null for an object
  const Binary* binary = nullptr;
  const Module* module = nullptr;
  const Import* import = nullptr;
  bool decided = false;                 // false: a file that is not at hand may define it
  const Dependency* library = nullptr;  // where it belongs, going by its version or its name
  const Binary* supplier = nullptr;     // a file that defines it, and is not searched
  bool supplier_is_host = false;        // that file is a program, or one that a program loads

  std::string place() const { return binary->describe(*module); }
};

// A kernel whose launches in one file end up in the host function of another.
struct Interposed {
  const Binary* loser = nullptr;
  const Binary* winner = nullptr;
  const Kernel* kernel = nullptr;
  bool certain = false;  // false: only if one program links both
};

// Where wheels and conda packages are taken to be installed. No real folder has these names.
inline constexpr std::string_view kPrefixRoot = "/<prefix>";
inline constexpr std::string_view kWheelRoot = "/<prefix>/lib/python/site-packages";

// Its parts point at each other, so it is moved and never copied.
struct Inventory {
  std::deque<Package> packages;
  std::deque<Binary> binaries;
  std::deque<PythonEnvironment> environments;
  std::deque<Dependency> dependencies;
  std::deque<Process> processes;
  std::vector<Load> loads;
  std::vector<Unbound> unbound;
  std::vector<Interposed> interposed;
  std::string host_machine;
  std::vector<NotChecked> unreadable;
  std::vector<NotChecked> other_platforms;  // native code that is not for 64-bit Linux or Windows
  std::vector<std::string> loose_images;    // .cubin and .ptx files that were not named
};

inline std::vector<const Binary*> given_binaries(const Inventory& inventory) {
  std::vector<const Binary*> given;
  for (const Binary& binary : inventory.binaries) {
    if (binary.given) given.push_back(&binary);
  }
  return given;
}

// Calls `visit(load, dependency)` once for each way that a file's need for a library is answered.
template <class Visit>
void for_each_dependency(const Inventory& inventory, const Visit& visit) {
  std::unordered_set<const Dependency*> shared;
  std::set<std::tuple<const Binary*, std::string_view, const Binary*>> seen;
  for (const Load& load : inventory.loads) {
    for (const Dependency* each : load.dependencies) {
      if (!load.loads(each->needed_by) || !shared.insert(each).second) continue;
      if (seen.emplace(each->needed_by, each->name, each->found).second) visit(load, *each);
    }
  }
}

inline std::string Binary::describe(const Module& part) const {
  return is_archive ? path + "(" + part.member + ")" : path;
}

}  // namespace cuda_doctor::binaries
