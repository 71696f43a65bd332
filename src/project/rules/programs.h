#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "project/project.h"

namespace cuda_doctor {

// Which files end up in one program, as far as targets and calls tell.
class Programs {
 public:
  explicit Programs(const Project& project);

  // The symbol of a function or variable that one of the files defines and the other uses. With a
  // `type`, only one whose own type leads to that class counts.
  std::optional<std::string> call_between(const ProjectUnit& left, const ProjectUnit& right,
                                          const std::string& type = "") const;
  bool calls(const ProjectUnit& caller, const ProjectUnit& callee, const std::string& symbol) const;

  // Whether one link is known to get both, so that it merges their inline functions.
  bool links_together(const ProjectUnit& left, const ProjectUnit& right) const;

 private:
  const Project& project_;
  std::map<std::string_view, std::set<std::string_view>> definers_;  // files, by symbol
  mutable std::map<std::pair<std::string, std::string>, bool> target_calls_;
  bool has_one_program_ = true;  // among the files of no known target
};

bool has_main(const ProjectUnit& unit);

// Whether the class `from` is `type`, holds it or points to it, in any number of steps.
bool leads_to(const HostFacts& facts, const std::string& from, const std::string& type,
              std::set<std::string>& seen);

const HostRecord* find_host_record(const HostFacts& facts, const std::string& identity);

}  // namespace cuda_doctor
