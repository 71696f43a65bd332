#pragma once

#include <string>
#include <vector>

#include "finding/findings.h"
#include "inspect/inventory.h"
#include "inspect/machine.h"
#include "report/report.h"

namespace cuda_doctor::binaries {

// What `env` judges and shows: the packages that use CUDA or PyTorch.

enum class Support { natively, by_jit, partly, needs_newer_driver, no, unknown };

// A file with device code that a package loads.
struct DeviceFile {
  const Binary* binary = nullptr;
  const Load* load = nullptr;
  std::map<int, Support> support;  // by GPU
};

struct CudaPackage {
  std::string name;
  std::string version;
  std::vector<const Load*> loads;
  std::map<std::string, const Dependency*> libraries;  // CUDA's, by the name that it asks for
  std::vector<DeviceFile> files;
  std::optional<int> cuda_major;  // the oldest CUDA that it can do with
  bool extends_torch = false;
  bool lacks_torch_symbols = false;  // or PyTorch's libraries
  bool wants_other_torch = false;    // by its requirements

  const Distribution* distribution() const { return loads.front()->root->owner; }
};

// PyTorch first, then by name.
std::vector<CudaPackage> find_cuda_packages(const Inventory& inventory, const Question& question,
                                            Findings& findings);

void judge_packages(const Inventory& inventory, const std::vector<CudaPackage>& packages,
                    const Question& question, Findings& findings);
void judge_machine(const PythonEnvironment& environment, const Machine& machine,
                   const Question& question, Findings& findings);

// Fills the table, the summary and the `python` section.
void add_package_table(const Inventory& inventory, const std::vector<CudaPackage>& packages,
                       const Machine& machine, const Question& question, Report& report);

}  // namespace cuda_doctor::binaries
