#include "probes/rules/cells.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {

bool compiled(const ProbeCell& cell) {
  return cell.scan.outcome == UnitScan::Outcome::compiled;
}

bool is_expected_rejection(const ProbeCell& cell) {
  const std::string& pattern = cell.probe->rejection.matches;
  return cell.scan.outcome == UnitScan::Outcome::rejected && !pattern.empty() &&
         RE2::PartialMatch(cell.scan.output, pattern);
}

std::string first_error_of(const ProbeCell& cell) {
  const std::string& output = cell.scan.output;
  re2::StringPiece match;
  if (cell.probe->rejection.matches.empty() ||
      !RE2(cell.probe->rejection.matches)
           .Match(output, 0, output.size(), RE2::UNANCHORED, &match, 1)) {
    return cell.refusal.first_error;
  }
  const std::size_t start = output.rfind('\n', match.data() - output.data()) + 1;
  return abbreviate(output.substr(start, output.find('\n', start) - start), 400);
}

const SeenType* seen_on_gpu(const ProbeCell& cell, const CrossingType& type) {
  if (!cell.run) return nullptr;
  const auto squeezed = [](const std::string& name) { return replace_all(name, " ", ""); };
  const std::string name = squeezed(type.name);
  const auto seen = std::ranges::find_if(
      cell.run->types, [&](const SeenType& each) { return squeezed(each.name) == name; });
  return seen == cell.run->types.end() ? nullptr : &*seen;
}

std::vector<std::string> contradictions(const CrossingType& type, const SeenType& seen) {
  std::vector<std::string> lines;
  const auto compare = [&](const char* side, const Layout& read, std::int64_t size,
                           std::int64_t SeenType::Place::*bit) {
    if (read.size != size) {
      lines.push_back(fmt::format("size on the {}: {} bytes when run, {} from the compiler", side,
                                  size, read.size));
    }
    for (const SeenType::Place& place : seen.places) {
      const auto member = std::ranges::find(read.members, place.member, &Member::name);
      if (member == read.members.end() || place.*bit < 0 || member->bit_offset < 0) continue;
      if (member->bit_offset == place.*bit) continue;
      lines.push_back(fmt::format("{} on the {}: bit {} when run, bit {} from the compiler",
                                  place.member, side, place.*bit, member->bit_offset));
    }
  };
  compare("host", type.host, seen.host_size, &SeenType::Place::host);
  compare("device", type.device, seen.device_size, &SeenType::Place::device);
  return lines;
}

std::string describe_flags(const FlagSet& set) {
  return set.flags.empty() ? "default flags" : shell_join(set.flags);
}

void attach_cell(Finding& finding, const TargetFacts& target, const ProbeCell& cell) {
  const Probe& probe = *cell.probe;
  attach_target(finding, target,
                cell.flag_set->from_user ? cell.flag_set->flags : std::vector<std::string>());
  finding.evidence["flags"] = cell.flag_set->flags;
  finding.evidence["probe"] = probe.name;
  finding.probe_source = probe.source;
  if (probe.built_in) {
    finding.location.reset();  // the user has no such file
    return;
  }
  if (!finding.location) finding.location = Location{display_path(probe.file)};
  finding.reproduce.insert(finding.reproduce.begin() + 2,
                           {"--probes-dir", display_path(fs::path(probe.file).parent_path())});
}

}  // namespace cuda_doctor
