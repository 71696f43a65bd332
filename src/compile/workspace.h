#pragma once

#include <map>
#include <string>
#include <vector>

#include "compile/context.h"
#include "compile/unit_scan.h"
#include "exec/process.h"

namespace cuda_doctor {

// A compiler refused the code or the flags. Any other failure is an Error.
struct Rejection {
  std::string output;

  std::string_view first_error() const;
};

// A temporary folder in which the compilers for one file run and write.
class Workspace {
 public:
  Workspace(const CompileCommand& command, const CheckContext& context)
      : directory_(command.directory), time_limit_(context.time_limit) {}

  fs::path operator/(const fs::path& name) const { return folder_ / name; }
  const fs::path& path() const { return folder_.path(); }

  // Where the build runs its command; relative paths start there.
  const fs::path& directory() const { return directory_; }

  void set_variables(std::map<std::string, std::string> variables) {
    variables_ = std::move(variables);
  }

  // Returns what it printed. Throws Rejection, or Error for a hang, a crash or a full disk.
  std::string run(std::vector<std::string> arguments) const;

 private:
  TempDir folder_;
  fs::path directory_;
  std::chrono::seconds time_limit_;
  std::map<std::string, std::string> variables_;
};

// Calls `scan` on a fresh result, and turns whatever it throws into that result's outcome.
UnitScan with_outcome(Inputs& inputs, const std::function<void(UnitScan&)>& scan);

}  // namespace cuda_doctor
