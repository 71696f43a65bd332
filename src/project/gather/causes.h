#pragma once

#include <map>
#include <string>

#include "project/gather/scanner.h"
#include "project/rules/layout_findings.h"

namespace cuda_doctor {

// Compiles files again with suspect flags changed, and reads their sources.
class CauseFinder {
 public:
  explicit CauseFinder(ProjectScanner& scanner) : scanner_(scanner) {}

  LayoutCause find(const SideDifference& difference);
  LayoutCause find(const FileDifference& difference);

  // The flags whose change makes a scan of `other` agree with `unit`, or else the directive that
  // parts them at `site`.
  using Agreement = std::function<bool(const UnitScan&)>;
  LayoutCause find_between(const ProjectUnit& unit, const ProjectUnit& other,
                           const DefinitionSite& site, const Families& families,
                           const Agreement& agrees);

  // A static_assert that was seen to stop the faulty build; empty if there is none.
  std::string tried_assertion(const SideDifference& difference, const LayoutCause& cause);
  std::string tried_assertion(const FileDifference& difference, const LayoutCause& cause);

 private:
  // What the sources of a file, or of two, say about any of their types.
  struct Directives {
    ConditionalFinder conditional;
    std::optional<Directive> open_pragma;
  };

  const Directives& directives_of(const ProjectUnit& unit);
  const Directives& directives_of(const ProjectUnit& unit, const ProjectUnit& other);

  ProjectScanner& scanner_;
  std::map<std::pair<const ProjectUnit*, const ProjectUnit*>, Directives> directives_;
};

}  // namespace cuda_doctor
