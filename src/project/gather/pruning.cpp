#include "project/gather/pruning.h"

#include <algorithm>

#include "project/rules/differences.h"

namespace cuda_doctor {

void drop_agreeing_layouts(UnitScan& scan) {
  std::set<std::pair<std::string, Location>> differing;
  for (const CrossingType& type : scan.types) {
    if (type.differs) differing.emplace(type.name, type.location);
  }
  std::set<std::pair<std::string, Location>> seen;
  std::erase_if(scan.types, [&](const CrossingType& type) {
    const std::pair key(type.name, type.location);
    return !type.differs && (differing.contains(key) || !seen.insert(key).second);
  });
  for (CrossingType& type : scan.types) {
    if (type.differs) continue;
    type.host.members.clear();
    type.device.members.clear();
    if (type.is_library) type.spelling.clear();
    if (type.is_library && !is_compared_across_files(type)) type.path.clear();
  }
}

void keep_shared_records(HostFacts& facts, const std::set<std::string>& shared) {
  std::set<std::string> kept;
  const auto is_kept = [&](const std::string& name) {
    return shared.contains(name) || kept.contains(name);
  };
  for (std::size_t known = 1; known != kept.size();) {
    known = kept.size();
    for (const HostRecord& record : facts.records) {
      if (!is_kept(record.identity()) && (std::ranges::any_of(record.holds, is_kept) ||
                                          std::ranges::any_of(record.points_to, is_kept))) {
        kept.insert(record.identity());
      }
    }
  }
  std::erase_if(facts.records,
                [&](const HostRecord& record) { return !is_kept(record.identity()); });
  facts.records.shrink_to_fit();
}

}  // namespace cuda_doctor
