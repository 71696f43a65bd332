#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "binary/module.h"
#include "finding/finding.h"

namespace cuda_doctor::binaries {

// What `inspect` learns from the files that it is given, and from those that they need.

// A wheel, a jar or another zip file.
struct Package {
  std::string path;
  bool is_wheel = false;
  std::string root;                       // the made-up folder of its members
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
  bool elsewhere_is_renamed = false;  // only its SONAME is `name`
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

inline std::vector<const Binary*> given_binaries(const Inventory& inventory) {
  std::vector<const Binary*> given;
  for (const Binary& binary : inventory.binaries) {
    if (binary.given) given.push_back(&binary);
  }
  return given;
}

inline std::string Binary::describe(const Module& module) const {
  return is_archive ? path + "(" + module.member + ")" : path;
}

}  // namespace cuda_doctor::binaries
