#include "binary/ar_archive.h"

#include <ar.h>

#include <charconv>

#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

constexpr std::size_t kLongestMemberName = 4096;

std::uint64_t ar_number(std::string_view field) {
  field = trim(field);
  std::uint64_t value = 0;
  const auto result = std::from_chars(field.data(), field.data() + field.size(), value);
  if (result.ec != std::errc() || result.ptr != field.data() + field.size()) {
    throw Error("corrupt: a member's header has no number where one belongs");
  }
  return value;
}

// GNU ar ends a name with a slash, and writes "/N" for the one at offset N of its table.
std::string gnu_member_name(std::string_view name, std::string_view long_names) {
  if (name.starts_with('/')) {
    const std::uint64_t offset = ar_number(name.substr(1, name.find_first_of(": ") - 1));
    if (offset >= long_names.size()) throw Error("corrupt: a member's name is not in the table");
    name = long_names.substr(offset, kLongestMemberName);
    name = name.substr(0, name.find_first_of(std::string_view("\n\0", 2)));
  }
  if (name.ends_with('/')) name.remove_suffix(1);
  return std::string(name);
}

// BSD ar writes "#1/N", and puts N bytes of name before the content.
ArchiveMember bsd_member(std::string_view name, const ByteSource& content) {
  const std::uint64_t size = ar_number(name.substr(3));
  const std::string padded = content.read(0, size, "a member's name");
  return {padded.substr(0, padded.find('\0')), content.slice(size, content.size() - size, "")};
}

}  // namespace

std::vector<ArchiveMember> read_static_library(const ByteSource& source) {
  const bool thin = source.read(0, SARMAG, "the archive's header") != ARMAG;
  std::vector<ArchiveMember> members;
  std::string long_names;
  for (std::uint64_t offset = SARMAG; offset < source.size(); offset += offset % 2) {
    const auto header = source.get<ar_hdr>(offset, "a member's header");
    if (std::string_view(header.ar_fmag, 2) != ARFMAG) {
      throw Error("corrupt: no member starts at byte {}", offset);
    }
    offset += sizeof header;
    const std::string_view name = trim({header.ar_name, sizeof header.ar_name});
    const bool is_table = name == "/" || name == "//" || name == "/SYM64/";
    if (thin && !is_table) {
      members.push_back({gnu_member_name(name, long_names)});
      continue;
    }
    const std::uint64_t size = ar_number({header.ar_size, sizeof header.ar_size});
    const ByteSource content = source.slice(offset, size, "a member");
    offset += size;
    if (name == "//") long_names = content.read_all("the table of names");
    if (is_table) continue;
    members.push_back(name.starts_with("#1/")
                          ? bsd_member(name, content)
                          : ArchiveMember{gnu_member_name(name, long_names), content});
    if (members.back().name.starts_with("__.SYMDEF")) members.pop_back();
  }
  return members;
}

}  // namespace cuda_doctor::binaries
