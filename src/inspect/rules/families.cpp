#include "inspect/rules/families.h"

#include <fmt/format.h>

#include <set>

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

std::vector<const Binary*> given_binaries(const Inventory& inventory) {
  std::vector<const Binary*> given;
  for (const Binary& binary : inventory.binaries) {
    if (binary.given) given.push_back(&binary);
  }
  return given;
}

std::string list_some(const std::vector<std::string>& items, std::size_t most) {
  std::set<std::string_view> seen;
  std::vector<std::string> shown;
  for (const std::string& item : items) {
    if (seen.insert(item).second && shown.size() < most) shown.push_back(item);
  }
  if (seen.size() > most) shown.push_back(fmt::format("{} more", seen.size() - most));
  if (shown.size() < 2) return shown.empty() ? "" : shown.front();
  return fmt::format("{} and {}", fmt::join(shown.begin(), shown.end() - 1, ", "), shown.back());
}

std::string function_name(const std::string& symbol) {
  // Static kernels of relocatable code have a prefix before their mangled name.
  const std::size_t mangled = symbol.starts_with("__nv_static_") ? symbol.find("__Z") : 0;
  const bool prefixed = mangled != 0 && mangled != std::string::npos;
  std::string name = replace_all(demangle(prefixed ? symbol.substr(mangled + 1) : symbol),
                                 "(anonymous namespace)::", "");
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t index = 0; index < name.size(); ++index) {
    if (name[index] == '<' || name[index] == '{') ++depth;
    if (name[index] == '>' || name[index] == '}') --depth;
    if (depth == 0 && name[index] == ' ') start = index + 1;
    if (depth == 0 && name[index] == '(' && index > start) return name.substr(start, index - start);
  }
  return name;
}

std::vector<int> version_numbers(const std::string& version) {
  std::vector<int> numbers;
  for (const std::string& part : split(version.substr(version.rfind('_') + 1), '.')) {
    if (part.size() > 6 || part.find_first_not_of("0123456789") != std::string::npos) return {};
    numbers.push_back(std::stoi(part));
  }
  return numbers;
}

}  // namespace cuda_doctor::binaries
