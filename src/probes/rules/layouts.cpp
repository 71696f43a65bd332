#include <fmt/format.h>

#include <algorithm>

#include "layout/mismatch.h"
#include "probes/rules/cells.h"
#include "probes/rules/judge.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// A type that differs only through a part of it adds nothing, if that part is listed too.
std::vector<const CrossingType*> innermost_mismatches(const ProbeCell& cell,
                                                      const std::set<std::string>& already_known) {
  std::vector<const CrossingType*> types;
  for (const CrossingType& type : cell.scan.types) {
    if (type.differs && !already_known.contains(type.name)) types.push_back(&type);
  }
  const auto is_outer = [](const CrossingType* type) { return type->holds_differing_type; };
  if (!std::ranges::all_of(types, is_outer)) std::erase_if(types, is_outer);
  // A built-in probe shows one thing, and its first type says it.
  if (cell.probe->built_in && !types.empty()) types.resize(1);
  return types;
}

Finding probe_mismatch_finding(const TargetFacts& target, const ProbeCell& cell,
                               const CrossingType& type) {
  Finding finding = layout_mismatch_finding(type);
  finding.fixes.clear();
  const SeenType* seen = seen_on_gpu(cell, type);
  const bool confirmed = seen != nullptr && contradictions(type, *seen).empty();
  finding.evidence["measured_on"] = confirmed ? "gpu" : "compiler";
  if (confirmed) finding.details.emplace_back("A kernel on this machine's GPU saw the same.");
  attach_cell(finding, target, cell);
  return finding;
}

Finding hazard_note(const TargetFacts& target, const ProbeCell& cell, const CrossingType& type) {
  const Probe::KnownHazard& hazard = cell.probe->hazard;
  Finding finding = probe_mismatch_finding(target, cell, type);
  finding.severity = Severity::note;
  const std::string where =
      fmt::format("probe {}{}", cell.probe->name,
                  cell.flag_set->flags.empty() ? "" : " with " + describe_flags(*cell.flag_set));
  finding.message = hazard.shape.empty()
                        ? fmt::format("{} ({})", finding.message, where)
                        : fmt::format("With CUDA {}, avoid {}: {} ({})", target.toolkit.version,
                                      hazard.shape, finding.message, where);
  const bool verified = std::ranges::any_of(cell.scan.types, [&](const CrossingType& other) {
    return other.name == hazard.fixed_type && !other.differs;
  });
  if (!hazard.fix.empty()) finding.fixes.push_back({hazard.fix, verified});
  return finding;
}

Finding user_flags_mismatch(const TargetFacts& target, const ProbeCell& cell,
                            const CrossingType& type, bool compared_with_default) {
  Finding finding = probe_mismatch_finding(target, cell, type);
  const auto culprit = target.culprits.find(cell.flag_set->name);
  const bool found = culprit != target.culprits.end() && !culprit->second.empty();
  const std::string flags = shell_join(found ? culprit->second : cell.flag_set->usable);
  finding.message = fmt::format("With {}, {} (probe {})", flags, finding.message, cell.probe->name);
  finding.fixes = {{fmt::format("Drop {}, so that host and device code get the same rules", flags),
                    compared_with_default}};
  return finding;
}

// nvcc adds these to every command, the default flag set included.
std::string variable_with_host_flags(const Machine& machine) {
  for (const auto& [name, value] : machine.variables) {
    const bool for_host = contains(value, "-Xcompiler") || contains(value, "--compiler-options");
    if (name.ends_with("PEND_FLAGS") && for_host) return name;
  }
  return "";
}

bool differs_on_windows(const WindowsLayout& layout) {
  const auto place = [](const Member& member) { return std::tie(member.name, member.bit_offset); };
  return layout.msvc.size != layout.device.size ||
         !std::ranges::is_permutation(layout.msvc.members, layout.device.members, {}, place, place);
}

Json windows_side(const Layout& layout) {
  Json offsets = Json::object();
  for (const Member& member : layout.members) offsets[member.name] = member.bit_offset / 8;
  return {{"size", layout.size}, {"offsets", offsets}};
}

void add_windows_evidence(const WindowsLayout& layout, Finding& finding) {
  const Json host = windows_side(layout.msvc);
  const Json device = windows_side(layout.device);
  if (!finding.evidence.contains("host"))
    finding.evidence.update({{"host", host}, {"device", device}});
  finding.evidence["targets"].push_back(
      {{"bits", layout.bits}, {"host", host}, {"device", device}});
  const auto line = [&](const std::string& what, const auto& left, const auto& right) {
    finding.details.push_back(fmt::format("{:<24}{:>6}{:>8}", what, left, right));
  };
  line(fmt::format("{}-bit Windows", layout.bits), "MSVC", "device");
  for (const auto& member : host["offsets"].items()) {
    line("  " + member.key(), member.value().get<int>(), device["offsets"].value(member.key(), -1));
  }
  line("  size", layout.msvc.size, layout.device.size);
}

Finding not_portable_note(const std::vector<WindowsLayout>& layouts, const WindowsLayout& first) {
  const Probe& probe = *first.probe;
  Finding finding{
      .rule = Rule::kLayoutNotPortable, .severity = Severity::note, .subject = first.type};
  finding.message =
      first.msvc.size == first.device.size
          ? fmt::format(
                "On {}-bit Windows, MSVC and device code place the members of {} differently",
                first.bits, first.type)
          : fmt::format("On {}-bit Windows, {} is {} bytes for MSVC and {} on the device",
                        first.bits, first.type, first.msvc.size, first.device.size);
  finding.message += fmt::format(" (probe {})", probe.name);
  bool fix_seen = false;
  bool fix_differs = false;
  for (const WindowsLayout& layout : layouts) {
    if (layout.probe != &probe) continue;
    if (layout.type == first.type) add_windows_evidence(layout, finding);
    if (layout.type != probe.hazard.fixed_type) continue;
    fix_seen = true;
    fix_differs = fix_differs || differs_on_windows(layout);
  }
  if (!probe.hazard.fix.empty()) finding.fixes = {{probe.hazard.fix, fix_seen && !fix_differs}};
  finding.evidence["probe"] = probe.name;
  finding.probe_source = probe.source;
  return finding;
}

}  // namespace

void judge_layout_row(const TargetFacts& target, std::span<const ProbeCell> row,
                      const Machine& machine, const CheckIntent& intent, Findings& findings) {
  const std::string& scope = target.toolkit.nvcc;
  const std::string variable = variable_with_host_flags(machine);
  std::set<std::string> known;
  bool has_default = false;
  for (const ProbeCell& cell : row) {
    const bool foreseen = !cell.probe->hazard.shape.empty();
    // With nothing to compare it with, only the manifest tells a hazard from the user's doing.
    const bool by_user = cell.flag_set->from_user && (has_default || !foreseen);
    for (const CrossingType* type : innermost_mismatches(cell, known)) {
      Finding finding = by_user ? user_flags_mismatch(target, cell, *type, has_default)
                                : hazard_note(target, cell, *type);
      if (by_user) finding.severity = intent.serious();
      if (!by_user && !foreseen && cell.probe->built_in && !variable.empty()) {
        finding.severity = intent.serious();
        finding.fixes = {
            {fmt::format("Take the host compiler's layout flags out of {}", variable)}};
      }
      findings.add_once(std::move(finding), scope);
    }
    if (cell.flag_set->from_user) continue;
    has_default = has_default || compiled(cell);
    for (const CrossingType& type : cell.scan.types) {
      if (type.differs) known.insert(type.name);
    }
  }
}

void judge_windows_layouts(const std::vector<WindowsLayout>& layouts, Findings& findings) {
  std::set<const Probe*> said;
  for (const WindowsLayout& layout : layouts) {
    // An empty class is never the one that a kernel reads.
    if (layout.msvc.members.empty() || !differs_on_windows(layout)) continue;
    if (said.insert(layout.probe).second || !layout.probe->built_in) {
      findings.add_once(not_portable_note(layouts, layout));
    }
  }
}

}  // namespace cuda_doctor
