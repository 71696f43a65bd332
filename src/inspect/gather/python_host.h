#pragma once

#include <map>

#include "inspect/gather/loader.h"
#include "inspect/gather/python_metadata.h"

namespace cuda_doctor::binaries {

// Whether a file is an extension module, or a library of operators for PyTorch.
bool is_python_extension(const Binary& binary);
bool needs_torch(const Binary& binary);

// Opens files as the interpreter of an environment would, after what their packages do first.
class PythonHost {
 public:
  // `torch_libraries` stand in for PyTorch if there is no environment, or it has none.
  PythonHost(Loader& loader, const PythonEnvironment* environment,
             std::vector<const Binary*> torch_libraries);

  Load load(const Binary& root);

  // The process after `import torch`, and the loads that lead there, once it has been asked for.
  const Process& with_torch();
  std::vector<Load> torch_loads;

  // Whether the Python code of a file's package loads libraries by path.
  bool preloads_for(const Binary& root);

  // Whether the name of an extension says that it is for another version of Python.
  bool is_for_other_python(const Binary& binary) const;

 private:
  const Process& interpreter();
  fs::path package_folder(const Binary& binary) const;
  const PythonHabits& habits_of(const fs::path& package);
  LoadingAid aid_for(const Binary& root, const PythonHabits& habits, bool after_torch) const;

  Loader& loader_;
  const PythonEnvironment* environment_;
  std::vector<const Binary*> torch_libraries_;
  const Process* any_python_ = nullptr;
  const Process* interpreter_ = nullptr;
  const Process* torch_ = nullptr;
  std::map<fs::path, PythonHabits> habits_;
};

}  // namespace cuda_doctor::binaries
