#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "finding/finding.h"
#include "ptx/body.h"

namespace cuda_doctor {

// What unoptimised PTX tells of a kernel and all that it calls.
struct KernelExtent {
  std::int64_t shared_bytes = 0;  // static; the optimiser may drop some
  bool is_small = true;           // too short to need many registers, and without loops
};

// One architecture's module, whose functions are read when first needed.
class DeviceCode {
 public:
  // Gives the path of one of the project's files, and nothing for the toolkit's.
  using OwnFile = std::function<std::optional<std::string>(const std::string&)>;

  // The module must outlive this.
  DeviceCode(const ptx::Module& module, const OwnFile& own_file);

  const ptx::Module& module() const { return module_; }
  const ptx::Body& body_of(const ptx::Function& function);

  // The innermost line of the project's that this place of the body is, or was inlined for.
  std::optional<Location> own_place(const ptx::Body& body, int place) const;
  // Nothing for one of the toolkit's.
  std::optional<Location> place_of(const ptx::Function& function) const;

  std::vector<std::reference_wrapper<const ptx::Function>> own_kernels() const;
  KernelExtent extent_of(const ptx::Function& kernel);

 private:
  struct Outline {
    std::map<std::string_view, std::int64_t> shared;
    std::vector<const ptx::Function*> callees;
    std::size_t instructions = 0;
    bool is_straight = true;
  };

  const Outline& outline_of(const ptx::Function& function);

  const ptx::Module& module_;
  std::map<int, std::string> own_files_;
  std::map<std::string_view, std::int64_t> shared_variables_;
  std::map<const ptx::Function*, ptx::Body> bodies_;
  std::map<const ptx::Function*, Outline> outlines_;
};

// What ptxas -v says of a kernel.
struct KernelResources {
  std::int64_t registers = 0;
  std::int64_t shared_bytes = 0;
  bool is_refused = false;  // for its shared memory
};

// By symbol. Takes any text.
std::map<std::string, KernelResources> read_kernel_resources(std::string_view ptxas_output);

}  // namespace cuda_doctor
