#pragma once

#include <string_view>
#include <vector>

#include "util/files.h"

namespace cuda_doctor {

// A file that a report goes to, and that must not be one of the run's inputs.
//
// No list of a run's inputs is complete: compilers read response files, specs and headers of any
// name. So a file that is there already is replaced only if it is an earlier report, or if it is
// empty or named like a report and the kernel saw nothing open it during the run.
class OutputFile {
 public:
  // Call before the work. Throws Error for a file that cannot be written or may not be replaced.
  OutputFile(fs::path path, const std::vector<fs::path>& named_inputs);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // Call after the work. Throws Error if the file turned out to be an input.
  void require_unread() const;

  void write(std::string_view report) const;

 private:
  fs::path path_;
  int watch_ = -1;
};

}  // namespace cuda_doctor
