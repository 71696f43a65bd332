#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace cuda_doctor {

// A thin skin over one of libdw's debugging information entries.
class DwarfEntry {
 public:
  explicit DwarfEntry(const Dwarf_Die& entry) : entry_(entry) {}

  int tag() const { return dwarf_tag(&entry_); }
  Dwarf_Off id() const { return dwarf_dieoffset(&entry_); }

  // These also look in the declaration that the entry completes.
  bool has(unsigned attribute) const { return dwarf_hasattr_integrate(&entry_, attribute) != 0; }

  std::string_view text(unsigned attribute) const {
    Dwarf_Attribute found;
    const char* value = dwarf_formstring(dwarf_attr_integrate(&entry_, attribute, &found));
    return value != nullptr ? value : "";
  }

  std::optional<std::int64_t> number(unsigned attribute) const {
    Dwarf_Attribute found;
    Dwarf_Word value = 0;
    if (dwarf_formudata(dwarf_attr_integrate(&entry_, attribute, &found), &value) != 0) return {};
    return static_cast<std::int64_t>(value);
  }

  std::optional<DwarfEntry> reference(unsigned attribute) const {
    Dwarf_Attribute found;
    Dwarf_Die target;
    if (dwarf_formref_die(dwarf_attr_integrate(&entry_, attribute, &found), &target) == nullptr) {
      return std::nullopt;
    }
    return DwarfEntry(target);
  }

  std::string_view name() const { return text(DW_AT_name); }
  std::optional<DwarfEntry> type() const { return reference(DW_AT_type); }
  bool is_declaration() const { return dwarf_hasattr(&entry_, DW_AT_declaration) != 0; }

  // dwarf_decl_file() takes file 0 for "none", though clang numbers the source file so in DWARF 5.
  std::string_view file() const {
    Dwarf_Die unit;
    Dwarf_Files* files = nullptr;
    const std::optional<std::int64_t> index = number(DW_AT_decl_file);
    if (!index ||
        dwarf_getsrcfiles(dwarf_diecu(&entry_, &unit, nullptr, nullptr), &files, nullptr) != 0) {
      return "";
    }
    const char* path = dwarf_filesrc(files, *index, nullptr, nullptr);
    return path != nullptr ? path : "";
  }

  std::vector<DwarfEntry> children() const {
    std::vector<DwarfEntry> found;
    Dwarf_Die child;
    for (int end = dwarf_child(&entry_, &child); end == 0; end = dwarf_siblingof(&child, &child)) {
      found.emplace_back(child);
    }
    return found;
  }

 private:
  mutable Dwarf_Die entry_;  // libdw notes what it has decoded here
};

}  // namespace cuda_doctor
