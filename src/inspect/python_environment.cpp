#include "inspect/python_environment.h"

#include <algorithm>

#include "util/text.h"

namespace cuda_doctor::binaries {

const Requirement* Distribution::requirement_on(std::string_view package) const {
  const auto found = std::ranges::find_if(requirements, [&](const Requirement& each) {
    return each.name == package && !each.is_extra;
  });
  return found == requirements.end() ? nullptr : &*found;
}

const Requirement* Distribution::requirement_on(const CudaLibrary& library) const {
  const std::string stem = "nvidia-" + replace_all(library.pip, "_", "-");
  // JAX's requirements are in an extra of its plugin, and PyTorch's in those of cuda-toolkit.
  const Distribution* agent = name.ends_with("-pjrt")
                                  ? environment->find(replace_all(name, "-pjrt", "-plugin"))
                              : requirement_on("cuda-toolkit") ? environment->find("cuda-toolkit")
                                                               : nullptr;
  for (const Distribution* each : {this, agent}) {
    if (each == nullptr) continue;
    for (const Requirement& requirement : each->requirements) {
      const bool names_it = requirement.name == stem || requirement.name.starts_with(stem + "-cu1");
      if (names_it && (each == agent || !requirement.is_extra)) return &requirement;
    }
  }
  return nullptr;
}

const Distribution* PythonEnvironment::find(const std::string& name) const {
  const auto found = std::ranges::find(distributions, name, &Distribution::name);
  return found == distributions.end() ? nullptr : &*found;
}

}  // namespace cuda_doctor::binaries
