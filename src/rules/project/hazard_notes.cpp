#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "layout/type_names.h"
#include "rules/layout/mismatch.h"
#include "rules/project/project_rules.h"
#include "util/files.h"

namespace cuda_doctor {
namespace {

struct HazardNote {
  Hazard hazard;
  std::string_view rule;
  std::string_view trait;
  std::string_view fix;
};

constexpr std::string_view kNotPortable = "layout-not-portable";

constexpr auto kHazardNotes = std::to_array<HazardNote>({
    {Hazard::virtual_functions, kNotPortable, "has virtual functions",
     "Pass the data in a struct without virtual functions."},
    {Hazard::virtual_base, kNotPortable, "has a virtual base",
     "Pass the data in a struct without virtual bases."},
    {Hazard::several_empty_bases, kNotPortable, "inherits from several empty bases",
     "Derive from one empty base at most."},
    {Hazard::first_member_shares_empty_base, kNotPortable,
     "has a first member that shares an empty base with it",
     "Put another member first, or drop the empty base."},
    {Hazard::pointer_to_member, kNotPortable, "holds a pointer to a member",
     "Pass an offset or an index instead of the pointer to a member."},
    {Hazard::virtual_functions, "polymorphic-type-crosses",
     "has virtual functions; a copy made on the host keeps the host's table of them, so calling "
     "one on the device fails",
     "Construct the object in a kernel, or call no virtual function on a copy."},
    {Hazard::virtual_base, "polymorphic-type-crosses",
     "has a virtual base, which a copy made on the host finds through a table in host memory",
     "Construct the object in a kernel, or inherit without `virtual`."},
    {Hazard::host_container, "host-pointer-crosses",
     "holds a standard container, whose elements stay in host memory",
     "Give device code a pointer to device memory and a count instead."},
    {Hazard::captured_this, "host-pointer-crosses",
     "captures `this`, which is a host address unless the object is in managed memory",
     "Capture `*this`, or copy the members that it uses into local variables."},
});

}  // namespace

std::vector<Finding> hazard_findings(const Project& project) {
  std::vector<Finding> findings;
  // One note for a template, however many instances of it cross.
  std::set<std::pair<std::string_view, Location>> noted;
  for (const ProjectUnit& unit : project) {
    for (const CrossingType& type : unit.scan.types) {
      if (type.differs || type.host_use_unseen || is_library_name(type.name)) continue;
      for (const HazardNote& note : kHazardNotes) {
        if (std::ranges::count(type.hazards, note.hazard) == 0 ||
            !noted.emplace(note.rule, type.location).second) {
          continue;
        }
        Finding finding{std::string(note.rule), Severity::note, subject_of(type)};
        finding.message = fmt::format(
            "{} {}{}", finding.subject, note.trait,
            note.rule == kNotPortable
                ? ": it agrees here, but on Windows host and device may lay it out differently"
                : "");
        finding.location = {display_path(type.location.file), type.location.line};
        finding.evidence["path"] = type.path;
        finding.details = {fmt::format("path: {}", fmt::join(type.path, " > "))};
        finding.fixes = {{std::string(note.fix)}};
        findings.push_back(std::move(finding));
      }
    }
  }
  return findings;
}

}  // namespace cuda_doctor
