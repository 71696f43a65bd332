#include <algorithm>
#include <set>

#include "project/rules/code_rules.h"
#include "project/rules/definition_findings.h"
#include "project/rules/launch_rules.h"
#include "project/rules/layout_findings.h"
#include "project/rules/project_rules.h"
#include "project/run.h"
#include "project/shard_facts.h"
#include "report/fingerprint.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// `saved` may have been redacted, and made in another checkout.
bool is_same_fault(const Finding& saved, const Finding& fresh) {
  if (saved.rule != fresh.rule) return false;
  if (saved.subject == fresh.subject) return true;
  // A shard lists under one finding all the types that one line of source upsets.
  for (const Json& instance : saved.evidence.value("instances", Json::array())) {
    if (instance.is_object() && instance.value("subject", Json()) == fresh.subject) return true;
  }
  if (!saved.location || !fresh.location || saved.location->line == 0) return false;
  return saved.location->line == fresh.location->line &&
         without_folders(saved.location->file) == without_folders(fresh.location->file) &&
         (without_folders(saved.subject) == without_folders(fresh.subject) ||
          contains(saved.subject, kRedacted));
}

void require_one_target(const Project& project) {
  std::set<int> targets;
  for (const ProjectUnit& unit : project) {
    if (unit.is_cuda && unit.compiled()) targets.insert(unit.scan.windows.bits);
  }
  if (targets.size() > 1) throw Error("the shards were not all checked with the same --target");
}

}  // namespace

void judge_shards_together(const std::vector<Report>& shards, Report& merged) {
  Project project;
  try {
    project = project_of_shards(shards);
  } catch (const std::exception& error) {
    throw Error("the facts in a shard's report are damaged: {}", error.what());
  }
  if (project.empty()) return;
  require_one_target(project);
  Findings findings;
  judge_build(project, findings);
  judge_kernels(project, findings);
  judge_for_windows(project, findings);
  const Extent extent = merged.not_checked.empty() ? Extent::whole : Extent::some_files;
  for (const auto judge : {code_findings, link_findings}) {
    for (CodeFinding& found : judge(project, extent)) findings.add(std::move(found.finding));
  }
  judge_launches(project, extent, findings);
  judge_definitions(project, {}, findings);
  for (const SideDifference& difference : side_differences(project)) {
    findings.add(side_difference_finding(difference, {}));
  }
  for (const FileDifference& difference : file_differences(project)) {
    findings.add(file_difference_finding(difference, {}));
  }
  // A shard's own finding is kept where there is one: it had the compilers to find the cause.
  for (Finding finding : findings.list()) {
    const auto known = std::ranges::find_if(
        merged.findings, [&](const Finding& saved) { return is_same_fault(saved, finding); });
    if (known == merged.findings.end()) {
      merged.findings.push_back(std::move(finding));
    } else if (known->severity < finding.severity) {
      *known = std::move(finding);
    } else if (finding.evidence.contains("files")) {
      known->evidence["files"] = finding.evidence["files"];
    }
  }
  const Summary whole = project_summary(project);
  merged.summary.files = whole.files;
  merged.summary.kernels = whole.kernels;
  if (merged.summary.types) merged.summary.types = whole.types;
  if (merged.summary.shared_functions) merged.summary.shared_functions = whole.shared_functions;
  if (!merged.summary.launches_decided) return;
  const Summary launches = launch_summary(project);
  for (const auto count : {&Summary::launches_decided, &Summary::launches_undecided,
                           &Summary::barriers_decided, &Summary::barriers_undecided}) {
    merged.summary.*count = launches.*count;
  }
}

}  // namespace cuda_doctor
