#include <fmt/format.h>

#include "inspect/rules/families.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

void note_other_platforms(const Inventory& inventory, Findings& findings) {
  if (inventory.other_platforms.empty()) return;
  std::vector<std::string> files;
  Finding note{Rule::kNotVisibleInBinary, Severity::note, "other platforms"};
  for (const NotChecked& skipped : inventory.other_platforms) {
    files.push_back(skipped.what);
    note.evidence["files"][skipped.what] = skipped.why;
  }
  note.message =
      fmt::format("only 64-bit Linux and Windows code was inspected, not {}", list_some(files));
  findings.add(std::move(note));
}

}  // namespace

void report_unseen_code(const Inventory& inventory, Findings& findings) {
  for (const NotChecked& gap : inventory.unreadable) findings.add_gap(gap);
  for (const Binary* binary : given_binaries(inventory)) {
    for (const Module& module : binary->modules) {
      if (module.unknown_images == 0) continue;
      findings.add_gap({binary->describe(module),
                        fmt::format("it holds {} of a kind that this release does not know",
                                    count_of(module.unknown_images, "device image"))});
    }
  }
  note_other_platforms(inventory, findings);
  if (!inventory.loose_images.empty()) {
    findings.add(
        {Rule::kNotVisibleInBinary, Severity::note, "loose device images",
         fmt::format("a program picks among images such as {} at run time; name one to inspect it",
                     list_some(inventory.loose_images))});
  }
  if (!given_binaries(inventory).empty()) return;
  for (const Package& package : inventory.packages) {
    findings.add({Rule::kNotVisibleInBinary, Severity::note, package.path,
                  package.path + " holds no native code"});
  }
}

}  // namespace cuda_doctor::binaries
