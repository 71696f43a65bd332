#include "binary/ar_archive.h"

#include <ar.h>

#include <charconv>
#include <utility>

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

// An archive that is cut between two members looks whole, but for its index of symbols.
void require_indexed_members(const ByteSource& index, std::size_t width, std::uint64_t size) {
  const std::string bytes = index.read_all("the index of symbols");
  const auto number = [&](std::uint64_t place) {
    if (place >= bytes.size() / width) throw Error("corrupt: its index of symbols is too short");
    std::uint64_t value = 0;
    for (const char byte : bytes.substr(place * width, width))
      value = value << 8 | std::uint8_t(byte);
    return value;
  };
  for (std::uint64_t place = number(0); place > 0; --place) {
    if (number(place) >= size) throw Error("truncated: its index lists members past its end");
  }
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
    const std::uint64_t start = std::exchange(offset, offset + sizeof header);
    const std::string_view name = trim({header.ar_name, sizeof header.ar_name});
    const bool is_table = name == "/" || name == "//" || name == "/SYM64/";
    if (thin && !is_table) {
      const std::size_t colon = name.starts_with('/') ? name.find(':') : std::string_view::npos;
      const std::uint64_t inner =
          colon == std::string_view::npos
              ? 0
              : ar_number(name.substr(colon + 1, name.find_first_of(" /", colon) - colon - 1));
      members.push_back({gnu_member_name(name, long_names), std::nullopt, start, inner});
      continue;
    }
    const std::uint64_t size = ar_number({header.ar_size, sizeof header.ar_size});
    const ByteSource content = source.slice(offset, size, "a member");
    offset += size;
    if (name == "//") long_names = content.read_all("the table of names");
    if (is_table && name != "//" && start == SARMAG)
      require_indexed_members(content, name == "/" ? 4 : 8, source.size());
    if (is_table) continue;
    members.push_back(name.starts_with("#1/")
                          ? bsd_member(name, content)
                          : ArchiveMember{gnu_member_name(name, long_names), content});
    members.back().offset = start;
    if (members.back().name.starts_with("__.SYMDEF")) members.pop_back();
  }
  return members;
}

}  // namespace cuda_doctor::binaries
