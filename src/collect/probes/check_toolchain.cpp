#include "collect/probes/check_toolchain.h"

#include "toolchain/toolkits.h"

namespace cuda_doctor {

void check_toolchain(const ToolchainRequest& request, const CheckContext& context, Report& report) {
  std::vector<FoundNvcc> programs;
  for (const std::string& name : request.nvccs) programs.push_back({resolve_nvcc(name), "--nvcc"});
  for (FoundNvcc& program : search_for_nvcc()) programs.push_back(std::move(program));
  for (const Toolkit& toolkit : describe_toolkits(programs, context.cache, request.time_limit)) {
    report.environment["toolkits"].push_back(
        {{"nvcc", toolkit.nvcc}, {"version", toolkit.version}, {"found_by", toolkit.found_by}});
  }
  if (!request.no_probes) report.not_checked.push_back({"the probes", "none is built in"});
}

}  // namespace cuda_doctor
