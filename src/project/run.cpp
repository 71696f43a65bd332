#include "project/run.h"

#include "project/command_secrets.h"
#include "project/gather/build_faults.h"
#include "project/gather/code_trials.h"
#include "project/gather/definition_trials.h"
#include "project/gather/named_toolkit.h"
#include "project/gather/selection.h"
#include "project/gather/trials.h"
#include "project/gather/used_toolchain.h"
#include "project/rules/launch_rules.h"
#include "project/rules/project_rules.h"
#include "project/shard_facts.h"

namespace cuda_doctor {

namespace {

Extent extent_of(const ProjectRequest& request, const std::optional<ShardSplit>& split,
                 bool has_every_entry) {
  if (split && split->count > 1) return Extent::one_shard;
  if (request.watched && !request.watched->is_whole) return Extent::some_files;
  return request.files.empty() && has_every_entry ? Extent::whole : Extent::some_files;
}

void report_kernels(const Project& project, Extent extent, ProjectScanner& scanner,
                    Findings& findings) {
  judge_kernels(project, findings);
  report_code_findings(code_findings(project, extent), scanner, findings);
  report_code_findings(link_findings(project, extent), scanner, findings);
  judge_launches(project, extent, findings);
  findings.counts.add(launch_summary(project));
}

}  // namespace

ProjectResult check_project(const ProjectRequest& request, const CheckContext& context) {
  ProjectScanner scanner(context);
  return check_project(request, context, scanner);
}

ProjectResult check_project(const ProjectRequest& request, const CheckContext& context,
                            ProjectScanner& scanner) {
  ProjectResult result;
  Findings& findings = result.findings;
  Selection selection = select_entries(request);
  findings.secrets = secrets_of_commands(selection.entries);
  const std::optional<ShardSplit> split = keep_shard(request.shard, selection.entries);
  const std::set<std::string> moved = move_to_named_toolkit(request, context, selection.entries);

  // A shard cannot know which types cross in the others.
  Project project = scanner.scan(checkable_entries(selection.entries, scanner, findings),
                                 split && split->count > 1);
  compare_bodies(project, scanner);
  if (!selection.project_has_cuda) {
    findings.add_gap({"the types that cross", "none of the files is compiled as CUDA"});
  }

  report_build_faults(project, moved, context, findings);
  report_layouts(request, project, scanner, findings);
  judge_for_windows(project, findings);
  if (context.families.kernels) {
    report_kernels(project, extent_of(request, split, project.size() == selection.entries.size()),
                   scanner, findings);
  }
  report_definitions(project, scanner, findings);
  judge_build(project, findings);
  report_misspelt_macros(project, scanner, findings);
  note_hazards(project, findings);
  result.plain_nvcc = report_gaps(project, findings);
  findings.counts.add(project_summary(project));
  if (!context.families.layouts) findings.counts.types.reset();
  if (!context.families.definitions) findings.counts.shared_functions.reset();

  if (split) result.shard = make_shard(project, *split, findings.secrets);
  for (const ProjectUnit& unit : project) findings.secrets.learn_from_text(unit.scan.output);
  result.toolchain = toolchain_of(project);
  return result;
}

}  // namespace cuda_doctor
