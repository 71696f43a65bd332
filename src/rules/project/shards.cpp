#include "rules/project/shards.h"

#include <algorithm>

#include "model/unit_json.h"
#include "rules/project/layout_findings.h"
#include "rules/project/project_rules.h"
#include "util/error.h"

namespace cuda_doctor {
namespace {

Project project_of_shards(const std::vector<Report>& shards) {
  Project project;
  std::set<Json> seen;
  for (const Report& report : shards) {
    const Json& shard = report.sections.contains("shard") ? report.sections["shard"] : Json();
    if (!shard.contains("units") || !seen.insert(shard.at("index")).second) continue;
    const std::vector<HostRecord> records = shard.at("records");
    for (const Json& saved : shard["units"]) {
      ProjectUnit& unit = project.emplace_back(saved.get<ProjectUnit>());
      for (const std::size_t index : saved.at("records"))
        unit.scan.host.records.push_back(records.at(index));
      std::ranges::sort(unit.scan.host.undefined_symbols);
    }
  }
  std::ranges::stable_sort(project, {}, [](const ProjectUnit& unit) { return unit.command.file; });
  return project;
}

}  // namespace

Json shard_facts(const Project& project) {
  Json units = Json::array();
  Json records = Json::array();
  std::map<std::string, std::size_t> index_of_record;
  for (ProjectUnit unit : project) {
    // The files of a project share most of their classes.
    std::vector<std::size_t> indexes;
    for (const HostRecord& record : std::exchange(unit.scan.host.records, {})) {
      const auto [known, is_new] = index_of_record.try_emplace(dump_json(record), records.size());
      if (is_new) records.push_back(record);
      indexes.push_back(known->second);
    }
    unit.scan.output.clear();
    unit.scan.sources.clear();
    units.emplace_back(unit)["records"] = indexes;
  }
  return {{"units", units}, {"records", records}};
}

void judge_shards_together(const std::vector<Report>& shards, Report& merged) {
  Project project;
  try {
    project = project_of_shards(shards);
  } catch (const std::exception& error) {
    throw Error("the facts in a shard's report are damaged: {}", error.what());
  }
  if (project.empty()) return;
  std::vector<Finding> findings = build_findings(project);
  for (const SideDifference& difference : side_differences(project)) {
    findings.push_back(side_difference_finding(difference, {}));
  }
  for (const FileDifference& difference : file_differences(project)) {
    findings.push_back(file_difference_finding(difference, {}));
  }
  // A shard's own finding is kept where there is one: it had the compilers to find the cause.
  for (Finding& finding : findings) {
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
  merged.summary.update(project_summary(project));
}

}  // namespace cuda_doctor
