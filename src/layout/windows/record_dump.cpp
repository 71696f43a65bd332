#include "layout/windows/record_dump.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "util/text.h"

namespace cuda_doctor {

std::vector<std::string> target_flags(Abi abi, int bits) {
  if (abi == Abi::this_machine) return {};
  const char* processor = bits == 32 ? "i686" : "x86_64";
  if (abi == Abi::windows_device)
    return {fmt::format("--target={}-pc-windows-gnu", processor), "-mms-bitfields"};
  return {fmt::format("--target={}-pc-windows-msvc", processor),
          "-fms-compatibility-version=19.40"};
}

std::vector<std::string> record_dump_command(const std::string& clang, Abi abi, int bits,
                                             const std::vector<std::string>& arguments) {
  std::vector<std::string> command = target_flags(abi, bits);
  command.insert(command.begin(), clang);
  command.insert(command.end(),
                 {"-x", "c++", "-std=c++17", "-w", "-Wno-incompatible-ms-struct",
                  "-fforce-enable-int128", "-fsyntax-only", "-Xclang", "-fdump-record-layouts"});
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

std::vector<std::pair<std::string, Layout>> read_record_layouts(std::string_view dump) {
  static const RE2 kEntry(R"( *(\d+)(:\d*-\d*)? \| ( *)(.*?)(?: \(empty\))?)", RE2::Latin1);
  static const RE2 kSize(R"(\| \[sizeof=(\d{1,15}),.* align=(\d{1,15}))");
  static const RE2 kFirstBit(R"(:(\d)-)");
  std::vector<std::pair<std::string, Layout>> records;
  std::size_t member_depth = 0;  // of the member whose own members are being passed over
  for (const std::string_view view : split_lines(dump)) {
    const std::string line(view);
    std::uint32_t offset = 0;
    std::string bits;
    std::string indent;
    std::string text;
    if (!RE2::FullMatch(line, kEntry, &offset, &bits, &indent, &text)) {
      if (records.empty()) continue;
      RE2::PartialMatch(line, kSize, &records.back().second.size, &records.back().second.alignment);
    } else if (indent.empty()) {
      records.emplace_back(text.substr(text.find(' ') + 1), Layout());
      member_depth = 0;
    } else if (!records.empty() && (member_depth == 0 || indent.size() <= member_depth)) {
      // Bases and table pointers end in a bracket, and what has no name ends in a space.
      const bool is_member = !text.ends_with(')') && !text.ends_with(' ');
      member_depth = is_member ? indent.size() : 0;
      if (!is_member) continue;
      int first_bit = 0;
      RE2::PartialMatch(bits, kFirstBit, &first_bit);
      const std::size_t space = text.rfind(' ');
      records.back().second.members.push_back({text.substr(space + 1), text.substr(0, space),
                                               std::int64_t{offset} * 8 + first_bit, 0,
                                               !bits.empty()});
    }
  }
  return records;
}

}  // namespace cuda_doctor
