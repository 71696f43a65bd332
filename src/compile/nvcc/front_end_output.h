#pragma once

#include <vector>

#include "toolchain/nvcc_steps.h"
#include "util/files.h"

namespace cuda_doctor {

// Copies of what the front ends of one nvcc call read and wrote in a watched build. nvcc removes
// the originals before it ends.
class FrontEndOutput {
 public:
  struct Run {
    fs::path source;
    std::string arch;  // "compute_80"; empty for the host's front end
    fs::path preprocessed;
    fs::path module_id;
    fs::path code;          // the host's C++, or the device's lowered C
    std::string stub_name;  // as the host's code includes it
    fs::path stub;          // only the device's front end writes these two
    fs::path ptx;           // empty if it made something else, as for -dlto
  };

  // For a run of cudafe++ or cicc that has just succeeded in `directory`. Throws if it cannot copy.
  void keep(const NvccStep& step, const fs::path& directory);

  const Run* find(const fs::path& source, const std::string& arch) const;

 private:
  TempDir folder_;
  int copies_ = 0;
  std::vector<Run> runs_;
};

}  // namespace cuda_doctor
