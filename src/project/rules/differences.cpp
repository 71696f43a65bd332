#include "project/rules/differences.h"

#include <algorithm>
#include <map>

#include "layout/difference.h"
#include "layout/members.h"
#include "layout/pointees.h"
#include "layout/type_names.h"

namespace cuda_doctor {
namespace {

std::optional<std::string> host_difference(const HostRecord& left, const HostRecord& right) {
  // Spare bits and bytes at the end may be declared wider in one file without moving anything.
  const auto width_matters = [](const Member& member) {
    return !member.is_bit_field && !member.type.ends_with(']');
  };
  if (auto moved = first_difference(left.layout, right.layout, width_matters)) return moved;
  for (const Member& member : left.layout.members) {
    const Member* other =
        member.pointee.size > 0 ? find_member(right.layout, member.name) : nullptr;
    if (other != nullptr && pointees_differ(member, *other)) return member.name;
  }
  return std::nullopt;
}

using Holding = std::pair<const ProjectUnit*, const HostRecord*>;

// A database may hold many programs, with like-named types and one header built two ways.
bool share_objects(const Programs& programs, const Holding& crossing, const Holding& other) {
  const ProjectUnit& left = *crossing.first;
  const ProjectUnit& right = *other.first;
  if (programs.call_between(left, right, crossing.second->identity())) return true;
  if (crossing.second->location.file != other.second->location.file) return false;
  if (left.is_linked_with(right)) return true;

  const bool may_be_one_program = left.target.empty() && right.target.empty() &&
                                  (left.programs.empty() || right.programs.empty()) &&
                                  !(has_main(left) && has_main(right));
  return may_be_one_program || programs.call_between(left, right);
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

// An inline member of the class, or of one that leads to it, that both files use.
std::optional<std::string> common_member(const Holding& left, const Holding& right) {
  std::set<Digest> used_by_other;
  for (const SharedFunction& function : right.first->scan.definitions.functions) {
    for (const SharedBody& body : function.instances) used_by_other.insert(body.symbol);
  }
  const HostFacts& facts = left.first->scan.host;
  for (const HostRecord& record : facts.records) {
    std::set<std::string> seen;
    if (!leads_to(facts, record.identity(), left.second->identity(), seen)) continue;
    const std::string scope = without_template_arguments(record.name) + "::";
    for (const SharedFunction& function : left.first->scan.definitions.functions) {
      const auto is_common = [&](const SharedBody& body) {
        return used_by_other.contains(body.symbol);
      };
      if (function.arch.empty() && function.name.starts_with(scope) &&
          std::ranges::any_of(function.instances, is_common))
        return function.name;
    }
  }
  return std::nullopt;
}

// What hands the objects of a class that stays on the host from one file's code to the other's.
std::optional<std::string> shared_through(const Programs& programs, const Holding& left,
                                          const Holding& right) {
  if (const auto symbol = programs.call_between(*left.first, *right.first, left.second->identity()))
    return function_label(*symbol);
  return programs.links_together(*left.first, *right.first) ? common_member(left, right)
                                                            : std::nullopt;
}

class FileComparison {
 public:
  explicit FileComparison(const Project& project) : programs_(project) {
    for (const ProjectUnit& unit : project) {
      for (const HostRecord& record : unit.scan.host.records)
        holdings_[record.identity()].emplace_back(&unit, &record);
    }
    // Most types agree everywhere, which one pass shows.
    std::erase_if(holdings_, [](const auto& entry) {
      return std::ranges::all_of(entry.second, [&](const Holding& holding) {
        return holding.second->layout == entry.second[0].second->layout;
      });
    });
  }

  void add_crossing(const ProjectUnit& unit, const CrossingType& type) {
    if (!holdings_.contains(type.identity()) || !is_compared_across_files(type)) return;
    const Holding crossing = {&unit, find_host_record(unit.scan.host, type.identity())};
    if (crossing.second == nullptr) return;
    crossing_.insert(crossing.second);
    // A file that disagrees with its own device code has been reported for that.
    if (!type.differs) add(crossing, &type);
  }

  void add_host_only(const ProjectUnit& unit, const HostRecord& record) {
    if (!record.is_library && holdings_.contains(record.identity()) && !crossing_.contains(&record))
      add({&unit, &record}, nullptr);
  }

  const std::vector<FileDifference>& differences() const { return differences_; }

 private:
  void add(const Holding& own, const CrossingType* type) {
    const std::vector<Holding>& all = holdings_[own.second->identity()];
    for (const Holding& other : all) {
      if (reported_.contains({own.second->identity(), own.second->location})) return;
      const std::optional<std::string> member = host_difference(*own.second, *other.second);
      if (!member || other.first->command.file == own.first->command.file) continue;
      FileDifference difference{own.first, type, own.second, other.first, other.second, *member};
      if (type == nullptr)
        difference.shared_through = shared_through(programs_, own, other).value_or("");
      const bool is_shared = type != nullptr ? share_objects(programs_, own, other)
                                             : !difference.shared_through.empty();
      if (!is_shared || has_agreeing_variant(all, own, other) ||
          has_agreeing_variant(all, other, own) || holds_differing_record(difference))
        continue;
      reported_.emplace(own.second->identity(), own.second->location);
      // Two definitions are one fault, from whichever side it is met.
      reported_.emplace(own.second->identity(), other.second->location);
      differences_.push_back(std::move(difference));
    }
  }

  Programs programs_;
  std::map<std::string_view, std::vector<Holding>> holdings_;
  std::set<const HostRecord*> crossing_;
  std::set<std::pair<std::string, Location>> reported_;
  std::vector<FileDifference> differences_;
};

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
  FileComparison comparison(project);
  for (const ProjectUnit& unit : project) {
    for (const CrossingType& type : unit.scan.types) comparison.add_crossing(unit, type);
  }
  for (const ProjectUnit& unit : project) {
    if (!unit.is_cuda || !unit.scan.definitions.was_read) continue;
    for (const HostRecord& record : unit.scan.host.records) comparison.add_host_only(unit, record);
  }
  return grouped(comparison.differences(), [](const FileDifference& difference) {
    return std::tuple(difference.record->location, simple_name(difference.record->name),
                      difference.other_unit->command.file);
  });
}

}  // namespace cuda_doctor
