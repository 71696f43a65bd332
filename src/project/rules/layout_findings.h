#pragma once

#include <optional>
#include <string>
#include <vector>

#include "layout/conditionals.h"
#include "project/rules/differences.h"

namespace cuda_doctor {

// What further compiles, and a look at the sources, showed about a difference.
struct LayoutCause {
  std::vector<std::string> flags_to_drop;  // with these changes the layouts were seen to agree
  std::vector<std::string> flags_to_add;
  std::string changed_file;
  std::optional<Directive> conditional;
  std::optional<Directive> open_pragma;
  std::string assertion;  // was seen to fail while the layouts differ

  // The line to change, if the cause is in the source.
  std::optional<Location> place() const {
    const std::optional<Directive>& directive = open_pragma ? open_pragma : conditional;
    return directive ? std::optional(directive->location) : std::nullopt;
  }
};

Finding side_difference_finding(const SideDifference& difference, const LayoutCause& cause);
Finding file_difference_finding(const FileDifference& difference, const LayoutCause& cause);

// A static_assert that holds `layout` in place; empty if none can.
std::string layout_assertion(const CrossingType& type, const Layout& layout, const Layout& wrong,
                             const std::string& member);

// The flags of `unit` that `other` lacks.
std::vector<std::string> flags_only_in(const ProjectUnit& unit, const ProjectUnit& other);

}  // namespace cuda_doctor
