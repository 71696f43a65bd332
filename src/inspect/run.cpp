#include "inspect/run.h"

#include "inspect/gather/survey_environment.h"
#include "inspect/gather/take_inventory.h"
#include "inspect/rules/beyond_tables.h"
#include "inspect/rules/cuda_packages.h"
#include "inspect/rules/families.h"

namespace cuda_doctor::binaries {
namespace {

Json describe_question(const Question& question) {
  Json asked = Json::object();
  for (const int sm : question.gpus) asked["for"].push_back(Arch{sm}.real_name());
  if (question.driver) asked["driver"] = question.driver->text();
  if (question.host != HostProcess::none) {
    asked["loaded_by"] = question.host == HostProcess::jvm ? "jvm" : "python";
  }
  return asked;
}

// In the order in which a user would meet them.
void judge_loading(const Inventory& inventory, Findings& findings) {
  judge_libraries(inventory, findings);
  judge_symbol_versions(inventory, findings);
  judge_symbols(inventory, findings);
  judge_library_releases(inventory, findings);
  judge_mixed_versions(inventory, findings);
}

}  // namespace

Report inspect_environment(const std::string& where, Question question) {
  EnvironmentSurvey survey;
  survey_environment(where, question, survey);
  const Inventory& inventory = survey.inventory;
  if (question.gpus.empty()) question.gpus = survey.machine.gpus;
  if (!question.driver) question.driver = survey.machine.driver;

  Findings findings;
  const std::vector<CudaPackage> packages = find_cuda_packages(inventory, question, findings);
  judge_loading(inventory, findings);
  judge_packages(inventory, packages, question, findings);
  judge_compression(inventory, question, findings);
  judge_machine(inventory.environments.front(), survey.machine, question, findings);
  note_beyond_tables(question, findings);
  report_unseen_code(inventory, findings);

  Report report = report_of("env", findings);
  report.sections["target"] = describe_question(question);
  add_package_table(inventory, packages, survey.machine, question, report);
  return report;
}

Report inspect(const std::vector<std::string>& paths, const Question& question) {
  const Inventory inventory = take_inventory(paths, question);

  Findings findings;
  judge_loading(inventory, findings);
  if (question.driver) judge_runtime_versions(inventory, *question.driver, findings);
  judge_compression(inventory, question, findings);
  judge_kernel_images(inventory, question, findings);
  judge_lost_kernels(inventory, question, findings);
  judge_launches(inventory, findings);
  judge_host_process(inventory, question.host, findings);
  note_beyond_tables(question, findings);
  report_unseen_code(inventory, findings);

  Report report = report_of("inspect", findings);
  report.sections["target"] = describe_question(question);
  add_overview(inventory, question, report);
  return report;
}

}  // namespace cuda_doctor::binaries
