#include "project/rules/programs.h"

#include <algorithm>

#include "util/text.h"

namespace cuda_doctor {

const HostRecord* find_host_record(const HostFacts& facts, const std::string& identity) {
  const auto found = std::ranges::find(facts.records, identity, &HostRecord::identity);
  return found == facts.records.end() ? nullptr : &*found;
}

bool leads_to(const HostFacts& facts, const std::string& from, const std::string& type,
              std::set<std::string>& seen) {
  if (from == type) return true;
  const HostRecord* record = seen.insert(from).second ? find_host_record(facts, from) : nullptr;
  const auto leads_there = [&](const std::string& next) {
    return leads_to(facts, next, type, seen);
  };
  return record != nullptr && (std::ranges::any_of(record->holds, leads_there) ||
                               std::ranges::any_of(record->points_to, leads_there));
}

bool has_main(const ProjectUnit& unit) {
  return unit.scan.definitions.has_main ||
         std::ranges::count(unit.scan.host.functions, "main", &ExportedFunction::symbol) > 0;
}

Programs::Programs(const Project& project) : project_(project) {
  std::set<std::string_view> mains;
  for (const ProjectUnit& unit : project) {
    for (const ExportedFunction& function : unit.scan.host.functions)
      definers_[function.symbol].insert(unit.command.file);
    if (unit.target.empty() && has_main(unit)) mains.insert(unit.command.file);
  }
  has_one_program_ = mains.size() <= 1;
}

bool Programs::calls(const ProjectUnit& caller, const ProjectUnit& callee,
                     const std::string& symbol) const {
  const auto definers = definers_.find(symbol);
  if (definers == definers_.end() ||
      !std::ranges::binary_search(caller.scan.host.undefined_symbols, symbol))
    return false;
  // Two programs may each have their own function of one name.
  return caller.is_linked_with(callee) || definers->second.size() == 1;
}

std::optional<std::string> Programs::call_between(const ProjectUnit& left, const ProjectUnit& right,
                                                  const std::string& type) const {
  for (const auto& [caller, callee] : {std::pair(&left, &right), std::pair(&right, &left)}) {
    const HostFacts& offered = callee->scan.host;
    std::set<std::string> seen;
    const auto leads_to_type = [&](const std::string& name) {
      return leads_to(offered, name, type, seen);
    };
    for (const ExportedFunction& function : offered.functions) {
      if (calls(*caller, *callee, function.symbol) &&
          (type.empty() || std::ranges::any_of(function.types, leads_to_type)))
        return function.symbol;
    }
  }
  return std::nullopt;
}

bool Programs::links_together(const ProjectUnit& left, const ProjectUnit& right) const {
  if (left.is_linked_with(right)) return true;
  if (!left.programs.empty() && !right.programs.empty()) return false;
  if (left.command.file == right.command.file || (has_main(left) && has_main(right))) return false;
  // A shared library may be meant to keep its copies to itself.
  const auto hides = [](const ProjectUnit& unit) {
    return std::ranges::any_of(unit.flags, [](const std::string& flag) {
      return flag.starts_with("-fvisibility") && contains(flag, "hidden");
    });
  };
  if (left.target != right.target && (hides(left) || hides(right))) return false;
  if (left.target.empty() || right.target.empty())
    return (left.target == right.target && has_one_program_) || call_between(left, right);
  const auto [known, is_new] = target_calls_.try_emplace(std::minmax(left.target, right.target));
  for (auto first = project_.begin(); is_new && !known->second && first != project_.end();
       ++first) {
    known->second = first->target == left.target &&
                    std::ranges::any_of(project_, [&](const ProjectUnit& second) {
                      return second.target == right.target && call_between(*first, second);
                    });
  }
  return known->second;
}

}  // namespace cuda_doctor
