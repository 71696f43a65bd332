#include "project/gather/definition_trials.h"

#include <algorithm>

#include "project/gather/causes.h"
#include "project/rules/definition_findings.h"

namespace cuda_doctor {
namespace {

constexpr std::size_t kMostDefinitionCauses = 12;
const Families kOnlyDefinitions = {.layouts = false, .kernels = false};

bool has_same_text(const SharedFunction& function, const UnitScan& scan) {
  return std::ranges::any_of(scan.definitions.functions, [&](const SharedFunction& other) {
    return other.name == function.name && other.arch == function.arch &&
           std::ranges::find_first_of(other.instances, function.instances, {}, &SharedBody::text,
                                      &SharedBody::text) != other.instances.end();
  });
}

}  // namespace

void compare_bodies(Project& project, ProjectScanner& scanner) {
  std::set<const ProjectUnit*> wanted;
  for (const BodyDifference& difference : body_differences(project)) {
    if (difference.code == BodyDifference::Code::not_compared)
      wanted.insert({difference.unit, difference.other_unit});
  }
  std::vector<ProjectUnit*> units;
  for (ProjectUnit& unit : project) {
    if (wanted.contains(&unit)) units.push_back(&unit);
  }
  scanner.dump_bodies(units, [](ProjectUnit& unit, const UnitScan& dumped) {
    if (dumped.outcome != UnitScan::Outcome::compiled) return;
    const std::vector<SharedBody>& compiled = dumped.definitions.compiled;
    for (SharedFunction& function : unit.scan.definitions.functions) {
      for (SharedBody& body : function.instances) {
        const auto found = std::ranges::lower_bound(compiled, body.symbol, {}, &SharedBody::symbol);
        if (function.arch.empty() && found != compiled.end() && found->symbol == body.symbol)
          body.code = found->code;
      }
      // Only the checks of a debug build use the others.
      if (!compiled.empty())
        std::erase_if(function.instances, [](const SharedBody& body) { return body.code == 0; });
    }
  });
}

void report_definitions(const Project& project, ProjectScanner& scanner, Findings& findings) {
  CauseFinder finder(scanner);
  std::size_t sought = 0;
  const auto cause_between = [&](const auto& difference, const DefinitionSite& site,
                                 const CauseFinder::Agreement& agrees) {
    return ++sought > kMostDefinitionCauses
               ? LayoutCause()
               : finder.find_between(*difference.unit, *difference.other_unit, site,
                                     kOnlyDefinitions, agrees);
  };
  DefinitionCauses causes;
  causes.of_body = [&](const BodyDifference& difference) {
    return cause_between(
        difference,
        {.location = difference.function->location, .is_function = true, .with_names = true},
        [&](const UnitScan& scan) { return has_same_text(*difference.function, scan); });
  };
  causes.of_signature = [&](const SignatureDifference& difference) {
    return cause_between(
        difference, {.location = difference.other_signature->location, .is_line = true},
        [&](const UnitScan& scan) {
          return std::ranges::any_of(scan.definitions.signatures, [&](const CSignature& each) {
            return each.name == difference.signature->name &&
                   each.parameters == difference.signature->parameters;
          });
        });
  };
  judge_definitions(project, causes, findings);
}

}  // namespace cuda_doctor
