#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "layout/mismatch.h"
#include "project/rules/project_rules.h"
#include "util/files.h"

namespace cuda_doctor {
namespace {

struct HazardNote {
  Hazard hazard;
  RuleId rule;
  std::string_view trait;
  std::string_view fix;
};

constexpr RuleId kNotPortable = Rule::kLayoutNotPortable;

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
    {Hazard::virtual_functions, Rule::kPolymorphicTypeCrosses,
     "has virtual functions; a copy made on the host keeps the host's table of them, so calling "
     "one on the device fails",
     "Construct the object in a kernel, or call no virtual function on a copy."},
    {Hazard::virtual_base, Rule::kPolymorphicTypeCrosses,
     "has a virtual base, which a copy made on the host finds through a table in host memory",
     "Construct the object in a kernel, or inherit without `virtual`."},
    {Hazard::host_container, Rule::kHostPointerCrosses,
     "holds a standard container, whose elements stay in host memory",
     "Give device code a pointer to device memory and a count instead."},
    {Hazard::captured_this, Rule::kHostPointerCrosses,
     "captures `this`, which is a host address unless the object is in managed memory",
     "Capture `*this`, or copy the members that it uses into local variables."},
});

}  // namespace

void note_hazards(const Project& project, Findings& findings) {
  // One note for a template, however many instances of it cross.
  std::set<std::pair<RuleId, Location>> noted;
  for (const ProjectUnit& unit : project) {
    for (const CrossingType& type : unit.scan.types) {
      if (type.differs || type.host_use_unseen || type.is_library) continue;
      const bool is_answered = std::ranges::count(unit.scan.windows.compared, type.name) > 0;
      for (const HazardNote& note : kHazardNotes) {
        if (is_answered && note.rule == kNotPortable) continue;
        if (std::ranges::count(type.hazards, note.hazard) == 0 ||
            !noted.emplace(note.rule, type.location).second) {
          continue;
        }
        Finding finding{note.rule, Severity::note, subject_of(type)};
        finding.message = fmt::format(
            "{} {}{}", finding.subject, note.trait,
            note.rule == kNotPortable
                ? ": it agrees here, but on Windows host and device may lay it out differently"
                : "");
        finding.location = {display_path(type.location.file), type.location.line};
        finding.evidence["path"] = type.path;
        finding.details = {fmt::format("path: {}", fmt::join(type.path, " > "))};
        finding.fixes = {{std::string(note.fix)}};
        if (note.rule == kNotPortable && unit.scan.windows.bits == 0) {
          finding.fixes.push_back({"To see whether it does, check again with --target windows."});
        }
        findings.add(std::move(finding));
      }
    }
  }
}

}  // namespace cuda_doctor
