#include <fmt/format.h>

#include "inspect/rules/families.h"
#include "util/text.h"

namespace cuda_doctor::binaries {

void note_other_platforms(const Inventory& inventory, Findings& findings) {
  if (inventory.other_platforms.empty()) return;
  std::vector<std::string> files;
  Finding note{Rule::kNotVisibleInBinary, Severity::note, "other platforms"};
  for (const NotChecked& skipped : inventory.other_platforms) {
    files.push_back(skipped.what);
    note.evidence["files"][skipped.what] = skipped.why;
  }
  note.message = fmt::format("only 64-bit Linux code was inspected, not {}", list_some(files));
  findings.add(std::move(note));
}

void note_no_native_code(const Inventory& inventory, Findings& findings) {
  if (!inventory.binaries.empty()) return;
  for (const Package& package : inventory.packages) {
    findings.add({Rule::kNotVisibleInBinary, Severity::note, package.path,
                  package.path + " holds no native code"});
  }
}

}  // namespace cuda_doctor::binaries
