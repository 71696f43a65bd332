#include "inspect/run.h"

#include "inspect/gather/take_inventory.h"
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

}  // namespace

Report inspect(const std::vector<std::string>& paths, const Question& question) {
  const Inventory inventory = take_inventory(paths, question.list_kernels);

  Findings findings;
  for (const NotChecked& gap : inventory.unreadable) findings.add_gap(gap);
  // In the order in which a user would meet them.
  judge_libraries(inventory, findings);
  judge_symbols(inventory, findings);
  judge_runtimes(inventory, question, findings);
  judge_kernel_images(inventory, question, findings);
  judge_launches(inventory, findings);
  judge_host_process(inventory, question.host, findings);
  note_other_platforms(inventory, findings);
  note_no_native_code(inventory, findings);

  Report report = report_of("inspect", findings);
  report.sections["target"] = describe_question(question);
  add_overview(inventory, question, report);
  return report;
}

}  // namespace cuda_doctor::binaries
