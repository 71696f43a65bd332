#include "compile/nvcc/front_end_output.h"

#include <algorithm>

namespace cuda_doctor {

void FrontEndOutput::keep(const NvccStep& step, const fs::path& directory) {
  const auto copy_of = [&](const std::string& name) {
    fs::path copy = folder_ / std::to_string(copies_++);
    fs::copy_file(directory / name, copy);
    return copy;
  };
  const bool is_device = step.kind == NvccStep::Kind::device_front_end;
  Run run{
      .source = directory / step.value_of("--orig_src_path_name"),
      .arch = is_device ? step.value_of("-arch") : "",
      .preprocessed = copy_of(step.preprocessed_input()),
      .module_id = copy_of(step.value_of("--module_id_file_name")),
      .code = copy_of(step.value_of(is_device ? "--gen_device_file_name" : "--gen_c_file_name")),
      .stub_name = step.value_of("--stub_file_name")};
  if (is_device) run.stub = copy_of(run.stub_name);
  if (is_device && step.value_of("-o").ends_with(".ptx")) run.ptx = copy_of(step.value_of("-o"));
  runs_.push_back(std::move(run));
}

const FrontEndOutput::Run* FrontEndOutput::find(const fs::path& source,
                                                const std::string& arch) const {
  const auto found = std::ranges::find_if(runs_, [&](const Run& run) {
    std::error_code missing;
    return run.arch == arch && fs::equivalent(run.source, source, missing);
  });
  return found == runs_.end() ? nullptr : &*found;
}

}  // namespace cuda_doctor
