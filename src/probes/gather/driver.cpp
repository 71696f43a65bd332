#include "probes/gather/driver.h"

#include <re2/re2.h>

#include <algorithm>

#include "probes/gather/program_output.h"
#include "toolchain/program_inputs.h"
#include "toolchain/program_search.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr const char* kKernelModuleFile = "/proc/driver/nvidia/version";

bool has_sign_of_driver() {
  // WSL has the third, and Jetson the last two.
  std::vector<fs::path> signs = {kKernelModuleFile, "/dev/nvidiactl", "/dev/dxg", "/dev/nvgpu",
                                 "/dev/nvhost-ctrl-gpu"};
  for (const std::string& folder : split(environment_variable("LD_LIBRARY_PATH"), ':')) {
    signs.push_back(fs::path(folder) / "libcuda.so.1");
  }
  std::error_code ignored;
  return find_program("nvidia-smi") || std::ranges::any_of(signs, [&](const fs::path& path) {
           return fs::exists(path, ignored);
         });
}

std::string kernel_module_release() {
  std::string release;
  try {
    RE2::PartialMatch(read_file(kKernelModuleFile), R"(NVRM.*?\s(\d{3,}\.[\d.]+))", &release);
  } catch (const Error&) {
    return "";
  }
  return release;
}

std::string driver_question(Workbench& bench) {
  std::optional<fs::path> compiler = find_program("cc");
  if (!compiler) compiler = find_program("gcc");
  if (!compiler) {
    const std::vector<fs::path> others = search_for_host_compilers();
    if (others.empty()) throw Error("there is no C compiler to build the question with");
    compiler = others.front();
  }
  return bench.context().cache.remember({"driver question", *compiler}, [&](Inputs& inputs) {
    note_program(*compiler, environment_variable("PATH"), inputs);
    const fs::path program = bench.new_file("");
    const ProcessResult result = bench.run_tool(
        {*compiler, "-x", "c", bench.folder() / "ask-driver.c", "-ldl", "-o", program});
    if (!result.succeeded()) {
      throw Error("{} {}: {}", compiler->string(), result.describe_end(),
                  abbreviate(trim(result.output), 300));
    }
    return Json(read_file(program));
  });
}

}  // namespace

Driver ask_driver(GpuMode mode, Workbench& bench) {
  if (mode == GpuMode::off) return {};
  if (mode == GpuMode::automatic && !has_sign_of_driver()) return {.state = Driver::State::absent};
  Driver driver{.state = Driver::State::unknown};
  try {
    const ProcessResult result = bench.run_program(driver_question(bench));
    if (result.succeeded()) {
      driver = read_driver_answer(result.output);
    } else {
      driver.why = "the program that asks it " + result.describe_end();
    }
  } catch (const Error& error) {
    driver.why = error.what();
  }
  driver.release = kernel_module_release();
  return driver;
}

}  // namespace cuda_doctor
