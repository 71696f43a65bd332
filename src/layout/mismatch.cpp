#include "layout/mismatch.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "layout/members.h"
#include "layout/pointees.h"
#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

using LayoutRow = std::array<std::string, 4>;

std::string position_of(const Member& member) {
  if (!member.is_bit_field) return fmt::format("byte {}", member.bit_offset / 8);
  return fmt::format("bit {}", member.bit_offset);
}

std::string width_of(const Member& member) {
  return member.is_bit_field ? count_of(member.bit_size, "bit")
                             : count_of(member.bit_size / 8, "byte");
}

std::string layout_cell(const Member* member, const Member* other) {
  if (member == nullptr) return "-";
  const bool shows_pointee = other != nullptr && pointees_differ(*member, *other);
  return fmt::format("{} ({})", position_of(*member),
                     shows_pointee ? "to " + describe(member->pointee) : width_of(*member));
}

// Both sides' members in one order: each of the right's own goes before the one that follows it.
std::vector<std::string> merged_member_names(const Layout& left, const Layout& right) {
  std::vector<std::string> names;
  for (const Member& member : left.members) names.push_back(member.name);
  auto before = names.end();
  for (auto member = right.members.rbegin(); member != right.members.rend(); ++member) {
    const auto known = std::ranges::find(names, member->name);
    before = known != names.end() ? known : names.insert(before, member->name);
  }
  return names;
}

}  // namespace

std::string subject_of(const CrossingType& type) {
  if (type.name != kClosureName) return type.name;
  return fmt::format("lambda at {}:{}", display_path(type.location.file), type.location.line);
}

Json layout_evidence(const Layout& layout) {
  Json evidence = {{"size", layout.size}};
  if (layout.alignment > 0) evidence["alignment"] = layout.alignment;
  evidence["offsets"] = Json::object();
  for (const Member& member : layout.members) {
    if (member.is_bit_field) {
      evidence["bit_offsets"][member.name] = member.bit_offset;
    } else {
      evidence["offsets"][member.name] = member.bit_offset / 8;
    }
  }
  return evidence;
}

std::vector<std::string> side_by_side(std::string_view left_title, const Layout& left,
                                      std::string_view right_title, const Layout& right,
                                      std::string_view marked_member) {
  constexpr std::ptrdiff_t kShownAround = 12;
  constexpr const char* kMark = "<- first difference";
  const std::vector<std::string> names = merged_member_names(left, right);
  const auto marked = std::ranges::find(names, marked_member);
  std::vector<LayoutRow> rows = {{"", std::string(left_title), std::string(right_title)}};
  for (auto name = names.begin(); name != names.end(); ++name) {
    const std::ptrdiff_t distance = std::abs(name - marked);
    if (distance == kShownAround + 1) rows.push_back({"..."});
    if (distance > kShownAround) continue;
    const Member* first = find_member(left, *name);
    const Member* second = find_member(right, *name);
    rows.push_back({*name, layout_cell(first, second), layout_cell(second, first),
                    name == marked ? kMark : ""});
  }
  const bool only_size = marked == names.end() && left.size != right.size;
  rows.push_back({"(size)", count_of(left.size, "byte"), count_of(right.size, "byte"),
                  only_size ? kMark : ""});

  std::array<std::size_t, 3> widths{};
  for (const LayoutRow& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::vector<std::string> lines;
  for (const LayoutRow& row : rows) {
    std::string& line =
        lines.emplace_back(fmt::format("{:{}}   {:{}}   {:{}}  {}", row[0], widths[0], row[1],
                                       widths[1], row[2], widths[2], row[3]));
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

std::string describe_difference(const Layout& left, std::string_view left_place,
                                const Layout& right, std::string_view right_place,
                                const std::string& member) {
  if (left.size != right.size) {
    return fmt::format("is {} {} and {} {}", count_of(left.size, "byte"), left_place, right.size,
                       right_place);
  }
  const Member* first = find_member(left, member);
  const Member* second = find_member(right, member);
  if (first == nullptr || second == nullptr) {
    return fmt::format("has {} {} but not {}", member, left_place, right_place);
  }
  if (first->bit_offset != second->bit_offset) {
    return fmt::format("has {} at {} {} and at {} {}", member, position_of(*first), left_place,
                       position_of(*second), right_place);
  }
  if (pointees_differ(*first, *second)) {
    return fmt::format("has {} pointing to {} {} and to {} {}", member, describe(first->pointee),
                       left_place, describe(second->pointee), right_place);
  }
  return fmt::format("has {} as {} of {} {} and as {} of {} {}", member, width_of(*first),
                     first->type, left_place, width_of(*second), second->type, right_place);
}

Finding layout_mismatch_finding(const CrossingType& type) {
  Finding finding{Rule::kLayoutMismatch, Severity::error, subject_of(type)};
  finding.message = fmt::format("{} {}", finding.subject,
                                describe_difference(type.host, "on the host", type.device,
                                                    "on the device", type.first_different_member));
  if (!type.location.file.empty()) {
    finding.location = {display_path(type.location.file), type.location.line};
  }
  finding.evidence = {{"host", layout_evidence(type.host)},
                      {"device", layout_evidence(type.device)}};
  finding.evidence["device"]["arch"] = type.arch;
  if (!type.first_different_member.empty()) {
    finding.evidence["first_different_member"] = type.first_different_member;
  }
  finding.evidence["path"] = type.path;
  finding.details = side_by_side("host", type.host, fmt::format("device ({})", type.arch),
                                 type.device, type.first_different_member);
  return finding;
}

}  // namespace cuda_doctor
