#include "project/rules/project_rules.h"
#include "util/files.h"

namespace cuda_doctor {
namespace {

Finding host_only_kernel_finding(const ProjectUnit& unit, const std::string& kernel) {
  Finding finding{Rule::kKernelWithoutDeviceCode, Severity::warning, kernel};
  finding.location = {display_path(unit.command.file)};
  finding.message = fmt::format(
      "only the host pass instantiates {}, so launching it fails with \"invalid device function\"",
      kernel);
  finding.fixes = {
      {"Keep the launch, and the types of its arguments, independent of __CUDA_ARCH__."}};
  return finding;
}

}  // namespace

void judge_kernels(const Project& project, Findings& findings) {
  for (const ProjectUnit& unit : project) {
    for (const std::string& kernel : unit.scan.host_only_kernels) {
      findings.add(host_only_kernel_finding(unit, kernel));
    }
  }
}

}  // namespace cuda_doctor
