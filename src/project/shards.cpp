#include "project/shards.h"

#include <algorithm>

#include "compile/unit_json.h"
#include "project/rules/layout_findings.h"
#include "project/rules/project_rules.h"
#include "project/run.h"
#include "util/error.h"
#include "util/json_fields.h"

namespace cuda_doctor {

CUDA_DOCTOR_JSON_FIELDS(ShardFacts::Unit, command, target, is_cuda, through_nvcc, flags, scan,
                        records)
CUDA_DOCTOR_JSON_FIELDS(ShardFacts, units, records)

namespace {

Project project_of_shards(const std::vector<Report>& shards) {
  Project project;
  for (const Report& report : shards) {
    if (!report.shard) continue;
    const ShardFacts facts = report.shard->facts;
    for (const ShardFacts::Unit& saved : facts.units) {
      ProjectUnit& unit = project.emplace_back(saved);
      for (const std::size_t index : saved.records)
        unit.scan.host.records.push_back(facts.records.at(index));
      std::ranges::sort(unit.scan.host.undefined_symbols);
    }
  }
  std::ranges::stable_sort(project, {}, [](const ProjectUnit& unit) { return unit.command.file; });
  return project;
}

}  // namespace

ShardFacts shard_facts(const Project& project) {
  ShardFacts facts;
  std::map<std::string, std::size_t> index_of_record;
  for (ProjectUnit unit : project) {
    std::vector<std::size_t> indexes;
    for (const HostRecord& record : std::exchange(unit.scan.host.records, {})) {
      const auto [known, is_new] =
          index_of_record.try_emplace(dump_json(record), facts.records.size());
      if (is_new) facts.records.push_back(record);
      indexes.push_back(known->second);
    }
    unit.scan.output.clear();
    unit.scan.sources.clear();
    facts.units.push_back({std::move(unit), std::move(indexes)});
  }
  return facts;
}

void judge_shards_together(const std::vector<Report>& shards, Report& merged) {
  Project project;
  try {
    project = project_of_shards(shards);
  } catch (const std::exception& error) {
    throw Error("the facts in a shard's report are damaged: {}", error.what());
  }
  if (project.empty()) return;
  Findings findings;
  judge_build(project, findings);
  for (const SideDifference& difference : side_differences(project)) {
    findings.add(side_difference_finding(difference, {}));
  }
  for (const FileDifference& difference : file_differences(project)) {
    findings.add(file_difference_finding(difference, {}));
  }
  // A shard's own finding is kept where there is one: it had the compilers to find the cause.
  for (Finding finding : findings.list()) {
    const auto known = std::ranges::find_if(merged.findings, [&](const Finding& other) {
      return other.rule == finding.rule && other.subject == finding.subject;
    });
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
  merged.summary.types = whole.types;
}

}  // namespace cuda_doctor
