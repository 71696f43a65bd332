#include "layout/difference.h"

#include <string_view>
#include <unordered_map>

namespace cuda_doctor {

std::optional<std::string> first_difference(
    const Layout& left, const Layout& right,
    const std::function<bool(const Member&)>& width_matters) {
  std::unordered_map<std::string_view, const Member*> others;
  for (const Member& member : right.members) others[member.name] = &member;
  std::optional<std::string> resized;
  for (const Member& member : left.members) {
    const auto other = others.find(member.name);
    if (other == others.end()) continue;
    if (member.bit_offset != other->second->bit_offset) return member.name;
    if (!resized && member.bit_size != other->second->bit_size && width_matters(member)) {
      resized = member.name;
    }
  }
  if (!resized && left.size != right.size) return "";
  return resized;
}

}  // namespace cuda_doctor
