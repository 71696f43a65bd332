#pragma once

#include <string>

#include "compile/preprocessed.h"
#include "layout/windows/windows_comparison.h"

namespace cuda_doctor {

// Runs clang for the Windows layouts of one file's types.
class WindowsScan {
 public:
  // `invocation` is the file's own command.
  WindowsScan(WindowsTarget target, const Invocation& invocation, std::string file,
              const Workspace& workspace, SourcesRead& read)
      : target_(std::move(target)),
        invocation_(invocation),
        file_(std::move(file)),
        workspace_(workspace),
        read_(read) {}

  // Fills in UnitScan::windows. A failure of clang is a gap, and spoils no other result.
  void run(WindowsComparison& comparison, UnitScan& scan);

 private:
  Words reading_flags(Abi abi) const;
  SourceOutline outline(Abi abi, const std::set<std::string, std::less<>>& class_names);
  std::string dump(Abi abi, const std::string& source) const;
  void run_into(const fs::path& output, const Words& command) const;

  WindowsTarget target_;
  const Invocation& invocation_;
  std::string file_;
  const Workspace& workspace_;
  SourcesRead& read_;
};

}  // namespace cuda_doctor
