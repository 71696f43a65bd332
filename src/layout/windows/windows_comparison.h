#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "layout/comparison.h"
#include "layout/windows/skeleton_layouts.h"
#include "layout/windows/windows_facts.h"

namespace cuda_doctor {

// Lays out the types that cross in one file as MSVC would, and as device code does on Windows.
class WindowsComparison {
 public:
  explicit WindowsComparison(const HostTypes& host) : host_(host), maker_(host.graph) {}

  struct Clang {
    // The file's definitions as they are read under Abi::this_machine or Abi::msvc.
    std::function<SourceOutline(Abi, const std::set<std::string, std::less<>>& class_names)>
        outline;
    std::function<std::string(const std::string&)> real_path;
    RecordDumper dump;
    bool knows_msvc_overlap = false;  // [[msvc::no_unique_address]]
  };

  // For each architecture.
  void add(const Comparison& comparison, const Stub& stub, const std::string& arch);

  // Fills in `compared` and `differences`. Throws what `clang` throws, or Error.
  void run(const Clang& clang, WindowsFacts& facts, std::vector<NotChecked>& gaps);

 private:
  void add_member_pointer(const TypeUse& type, std::vector<std::string> path,
                          const std::string& arch);

  const HostTypes& host_;
  SkeletonMaker maker_;
  std::map<int, CrossingType> types_;  // by index in the skeleton
  std::set<int> closures_;             // the host's records
  std::set<std::string> member_pointers_;
};

}  // namespace cuda_doctor
