#include "project/rules/differences.h"

#include <algorithm>
#include <map>

#include "layout/difference.h"
#include "layout/type_names.h"

namespace cuda_doctor {
namespace {

std::optional<std::string> host_difference(const HostRecord& left, const HostRecord& right) {
  // Spare bits and bytes at the end may be declared wider in one file without moving anything.
  return first_difference(left.layout, right.layout, [](const Member& member) {
    return !member.is_bit_field && !member.type.ends_with(']');
  });
}

using Holding = std::pair<const ProjectUnit*, const HostRecord*>;

bool reaches(const HostFacts& facts, const std::string& from, const std::string& name,
             std::set<std::string>& seen) {
  if (from == name) return true;
  const HostRecord* record = seen.insert(from).second ? find_host_record(facts, from) : nullptr;
  const auto leads_there = [&](const std::string& next) {
    return reaches(facts, next, name, seen);
  };
  return record != nullptr && (std::ranges::any_of(record->holds, leads_there) ||
                               std::ranges::any_of(record->points_to, leads_there));
}

// Which file's function a call ends up in, as far as the project tells.
class CallGraph {
 public:
  explicit CallGraph(const Project& project) {
    for (const ProjectUnit& unit : project) {
      for (const ExportedFunction& function : unit.scan.host.functions) {
        definers_[function.symbol].insert(unit.command.file);
      }
    }
  }

  // With a `type`, only a function whose signature leads to it counts.
  bool either_calls(const ProjectUnit& left, const ProjectUnit& right,
                    const std::string& type = "") const {
    return calls(left, right, type) || calls(right, left, type);
  }

 private:
  bool calls(const ProjectUnit& caller, const ProjectUnit& callee, const std::string& type) const {
    const bool in_one_target = caller.is_linked_with(callee);
    std::set<std::string> seen;
    const auto leads_to_type = [&](const std::string& name) {
      return reaches(callee.scan.host, name, type, seen);
    };
    return std::ranges::any_of(callee.scan.host.functions, [&](const ExportedFunction& function) {
      // Two programs may each have their own function of one name.
      return std::ranges::binary_search(caller.scan.host.undefined_symbols, function.symbol) &&
             (in_one_target || definers_.at(function.symbol).size() == 1) &&
             (type.empty() || std::ranges::any_of(function.types, leads_to_type));
    });
  }

  std::map<std::string_view, std::set<std::string_view>> definers_;
};

// A database may hold many programs, with like-named types and one header built two ways.
bool share_objects(const CallGraph& calls, const Holding& crossing, const Holding& other) {
  const ProjectUnit& left = *crossing.first;
  const ProjectUnit& right = *other.first;
  if (calls.either_calls(left, right, crossing.second->identity())) return true;
  if (crossing.second->location.file != other.second->location.file) return false;
  if (left.is_linked_with(right)) return true;
  const auto has_main = [](const ProjectUnit& unit) {
    return std::ranges::count(unit.scan.host.functions, "main", &ExportedFunction::symbol) > 0;
  };
  const bool may_be_one_program = left.target.empty() && right.target.empty() &&
                                  (left.programs.empty() || right.programs.empty()) &&
                                  !(has_main(left) && has_main(right));
  return may_be_one_program || calls.either_calls(left, right);
}

// Where a file is built several ways, each way has its partner: in its own target, if that is
// known.
bool has_agreeing_variant(const std::vector<Holding>& holdings, const Holding& varied,
                          const Holding& fixed) {
  const bool in_one_target = fixed.first->is_linked_with(*varied.first);
  return !in_one_target && std::ranges::any_of(holdings, [&](const Holding& variant) {
    const bool is_twin = variant.first->command.file == varied.first->command.file;
    return is_twin && host_layouts_agree(*variant.second, *fixed.second);
  });
}

bool holds_differing_record(const FileDifference& difference) {
  return std::ranges::any_of(difference.record->holds, [&](const std::string& name) {
    const HostRecord* left = find_host_record(difference.unit->scan.host, name);
    const HostRecord* right = find_host_record(difference.other_unit->scan.host, name);
    if (left == nullptr || right == nullptr || left->is_library) return false;
    return !host_layouts_agree(*left, *right) ||
           holds_differing_record({difference.unit, nullptr, left, difference.other_unit, right});
  });
}

// Keeps the first of the differences that have one key, with the others as its instances.
template <class Difference, class Key>
std::vector<Difference> grouped(const std::vector<Difference>& differences, Key key) {
  std::vector<Difference> groups;
  std::map<decltype(key(differences[0])), std::size_t> index;
  for (const Difference& difference : differences) {
    const auto [known, is_new] = index.try_emplace(key(difference), groups.size());
    is_new ? groups.push_back(difference) : groups[known->second].absorb(difference);
  }
  return groups;
}

}  // namespace

void SideDifference::absorb(const SideDifference& other) {
  files.insert(other.files.begin(), other.files.end());
  archs.insert(other.archs.begin(), other.archs.end());
  instances.insert(instances.end(), other.instances.begin(), other.instances.end());
}

void FileDifference::absorb(const FileDifference& other) {
  more_instances.emplace_back(other).more_instances.clear();
  more_instances.insert(more_instances.end(), other.more_instances.begin(),
                        other.more_instances.end());
}

const HostRecord* find_host_record(const HostFacts& facts, const std::string& identity) {
  const auto found = std::ranges::find(facts.records, identity, &HostRecord::identity);
  return found == facts.records.end() ? nullptr : &*found;
}

bool host_layouts_agree(const HostRecord& left, const HostRecord& right) {
  return !host_difference(left, right);
}

bool is_compared_across_files(const CrossingType& type) {
  return type.name != kClosureName && (!type.is_library || type.is_own_parameter);
}

std::vector<SideDifference> side_differences(const Project& project) {
  std::vector<SideDifference> differences;
  std::map<std::pair<std::string, Location>, std::size_t> index;
  for (const ProjectUnit& unit : project) {
    for (const CrossingType& type : unit.scan.types) {
      if (!type.differs || type.holds_differing_type) continue;
      const auto [known, is_new] =
          index.try_emplace({type.identity(), type.location}, differences.size());
      if (is_new) differences.push_back({.unit = &unit, .type = &type, .instances = {&type}});
      SideDifference& difference = differences[known->second];
      difference.files.insert(unit.command.file);
      difference.archs.insert(type.arch);
      difference.host_uses_it =
          difference.host_uses_it || !type.host_use_unseen ||
          std::ranges::any_of(project, [&](const ProjectUnit& other) {
            const HostRecord* record = find_host_record(other.scan.host, type.identity());
            return record != nullptr && record->location.file == type.location.file;
          });
    }
  }
  return grouped(differences, [](const SideDifference& difference) {
    const CrossingType& type = *difference.type;
    return std::tuple(type.location, simple_name(type.name), type.hazards, difference.host_uses_it);
  });
}

std::vector<FileDifference> file_differences(const Project& project) {
  std::map<std::string_view, std::vector<Holding>> holdings;
  for (const ProjectUnit& unit : project) {
    for (const HostRecord& record : unit.scan.host.records)
      holdings[record.identity()].emplace_back(&unit, &record);
  }
  // Most types agree everywhere, which one pass shows.
  std::erase_if(holdings, [](const auto& entry) {
    return std::ranges::all_of(entry.second, [&](const Holding& holding) {
      return holding.second->layout == entry.second[0].second->layout;
    });
  });

  const CallGraph calls(project);
  std::vector<FileDifference> differences;
  std::set<std::pair<std::string, Location>> reported;
  for (const ProjectUnit& unit : project) {
    for (const CrossingType& type : unit.scan.types) {
      if (!holdings.contains(type.identity()) || !is_compared_across_files(type)) continue;
      const Holding crossing = {&unit, find_host_record(unit.scan.host, type.identity())};
      // A file that disagrees with its own device code has been reported for that.
      if (crossing.second == nullptr || type.differs) continue;
      const std::vector<Holding>& all = holdings[type.identity()];
      for (const Holding& other : all) {
        const std::optional<std::string> member = host_difference(*crossing.second, *other.second);
        if (!member || other.first->command.file == unit.command.file) continue;
        const FileDifference difference{&unit,       &type,        crossing.second,
                                        other.first, other.second, *member};
        if (!reported.contains({type.identity(), type.location}) &&
            share_objects(calls, crossing, other) && !has_agreeing_variant(all, crossing, other) &&
            !has_agreeing_variant(all, other, crossing) && !holds_differing_record(difference)) {
          reported.emplace(type.identity(), type.location);
          differences.push_back(difference);
        }
      }
    }
  }
  return grouped(differences, [](const FileDifference& difference) {
    return std::tuple(difference.record->location, simple_name(difference.record->name),
                      difference.other_unit->command.file);
  });
}

}  // namespace cuda_doctor
