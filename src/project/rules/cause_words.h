#pragma once

#include <optional>
#include <string>
#include <vector>

#include "layout/conditionals.h"

namespace cuda_doctor {

// What further compiles, and a look at the sources, showed about a difference.
struct LayoutCause {
  std::vector<std::string> flags_to_drop;  // with these changes both sides were seen to agree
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

// "src/a.h:12"
std::string shown_place(const Location& location);

// Each adds the cause to the evidence and the details.
void name_cause(Finding& finding, const std::string& kind, const std::string& text);
void name_directive(Finding& finding, const std::string& kind, const Directive& directive);
// With the verified fix. False if no flag is the cause.
bool explain_by_flags(Finding& finding, const LayoutCause& cause);

}  // namespace cuda_doctor
