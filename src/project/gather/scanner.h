#pragma once

#include <map>

#include <string>
#include <vector>

#include "compile/host_scan.h"
#include "compile/scan.h"
#include "project/project.h"
#include "toolchain/compile_database.h"

namespace cuda_doctor {

// Compiles a project's files, and variations of them, through the cache.
class ProjectScanner {
 public:
  explicit ProjectScanner(const CheckContext& context) : context_(context) {}

  // A host file is compiled only if it may define a crossing type, unless `every_host_file`.
  Project scan(const std::vector<DatabaseEntry>& entries, bool every_host_file) const;

  // The unit with other arguments.
  const UnitScan& rescan(const ProjectUnit& unit, std::vector<std::string> arguments,
                         ScanDepth depth = ScanDepth::layouts,
                         Families families = {.kernels = false});

  // Whether the unit stops compiling with `assertion` after it, and for that reason.
  bool fails_assertion(const ProjectUnit& unit, const std::string& assertion) const;

 private:
  UnitScan compile_cuda(const ProjectUnit& unit, ScanDepth depth, Families families) const;
  UnitScan compile_host(const ProjectUnit& unit, HostFile& file) const;
  // Returns the class names.
  std::string survey_host(ProjectUnit& unit, HostFile& file) const;

  const CheckContext& context_;
  std::map<std::string, UnitScan> variations_;
};

// The unit's arguments without some of ProjectUnit::flags, or with more.
std::vector<std::string> arguments_without(const ProjectUnit& unit,
                                           const std::vector<std::string>& flags);
std::vector<std::string> arguments_with(const ProjectUnit& unit,
                                        const std::vector<std::string>& flags);

}  // namespace cuda_doctor
