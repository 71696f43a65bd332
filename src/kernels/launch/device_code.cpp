#include "kernels/launch/device_code.h"

#include <re2/re2.h>

#include <set>

#include "util/text.h"

namespace cuda_doctor {
namespace {

// No block leaves a thread fewer than 64 registers, and fewer values than that cannot fill them.
constexpr std::size_t kMostInstructionsOfSmallKernel = 64;

std::int64_t padded_size(const ptx::Variable& variable) {
  const std::int64_t unit = std::max<std::int64_t>(variable.alignment, 16);
  return (variable.size + unit - 1) / unit * unit;
}

}  // namespace

DeviceCode::DeviceCode(const ptx::Module& module, const OwnFile& own_file) : module_(module) {
  for (const auto& [number, name] : module.files) {
    if (std::optional<std::string> path = own_file(name)) own_files_[number] = *std::move(path);
  }
  for (const ptx::Variable& variable : module.variables) {
    if (variable.space == ptx::Space::shared)
      shared_variables_[variable.name] = padded_size(variable);
  }
}

const ptx::Body& DeviceCode::body_of(const ptx::Function& function) {
  const auto [known, is_new] = bodies_.try_emplace(&function);
  if (is_new) known->second = ptx::read_body(function);
  return known->second;
}

std::optional<Location> DeviceCode::own_place(const ptx::Body& body, int place) const {
  for (; place != ptx::kNone; place = body.places[place].inlined_at) {
    const auto file = own_files_.find(body.places[place].file);
    if (file != own_files_.end() && body.places[place].line != 0) {
      return Location{file->second, body.places[place].line};
    }
  }
  return std::nullopt;
}

std::optional<Location> DeviceCode::place_of(const ptx::Function& function) const {
  static const RE2 kFirstPlace(R"(\.loc\s+(\d+)\s+(\d+))", RE2::Latin1);
  int file = 0;
  int line = 0;
  RE2::PartialMatch({function.body.data(), function.body.size()}, kFirstPlace, &file, &line);
  const auto found = own_files_.find(file);
  return found == own_files_.end() ? std::nullopt : std::optional(Location{found->second, line});
}

std::vector<std::reference_wrapper<const ptx::Function>> DeviceCode::own_kernels() const {
  std::vector<std::reference_wrapper<const ptx::Function>> kernels;
  for (const ptx::Function& function : module_.functions) {
    if (function.is_kernel && place_of(function)) kernels.emplace_back(function);
  }
  return kernels;
}

const DeviceCode::Outline& DeviceCode::outline_of(const ptx::Function& function) {
  const auto [known, is_new] = outlines_.try_emplace(&function);
  Outline& outline = known->second;
  if (!is_new) return outline;
  const ptx::Body body = ptx::read_body(function);
  outline.is_straight = body.is_understood;
  for (const ptx::Variable& variable : body.variables) {
    if (variable.space == ptx::Space::shared) outline.shared[variable.name] = padded_size(variable);
  }
  for (const ptx::Instruction& instruction : body.instructions) {
    for (const ptx::Operand& operand : instruction.operands) {
      if (operand.kind == ptx::Operand::Kind::label &&
          std::cmp_less_equal(operand.index, outline.instructions)) {
        outline.is_straight = false;
      }
      if (operand.kind != ptx::Operand::Kind::symbol) continue;
      if (const auto shared = shared_variables_.find(operand.name);
          shared != shared_variables_.end()) {
        outline.shared.insert(*shared);
      } else if (const ptx::Function* callee = module_.function_named(operand.name)) {
        outline.callees.push_back(callee);
      }
    }
    ++outline.instructions;
  }
  return outline;
}

KernelExtent DeviceCode::extent_of(const ptx::Function& kernel) {
  KernelExtent extent;
  std::map<std::string_view, std::int64_t> shared;
  std::size_t instructions = 0;
  std::set<const ptx::Function*> seen{&kernel};
  for (std::vector<const ptx::Function*> open{&kernel}; !open.empty();) {
    const Outline& outline = outline_of(*open.back());
    open.pop_back();
    shared.insert(outline.shared.begin(), outline.shared.end());
    instructions += outline.instructions;
    extent.is_small = extent.is_small && outline.is_straight;
    for (const ptx::Function* callee : outline.callees) {
      const bool is_new = seen.insert(callee).second;
      if (is_new) open.push_back(callee);
      extent.is_small = extent.is_small && is_new;
    }
  }
  for (const auto& [name, size] : shared) extent.shared_bytes += size;
  extent.is_small = extent.is_small && instructions <= kMostInstructionsOfSmallKernel;
  return extent;
}

std::map<std::string, KernelResources> read_kernel_resources(std::string_view ptxas_output) {
  static const RE2 kStart("Compiling entry function '([^']+)'", RE2::Latin1);
  static const RE2 kUsed(R"(Used (\d+) registers)", RE2::Latin1);
  static const RE2 kShared(R"((\d+) bytes smem)", RE2::Latin1);
  static const RE2 kRefused(R"(function '([^']+)' uses too much shared data \(0x(\w+) bytes)",
                            RE2::Latin1);
  std::map<std::string, KernelResources> kernels;
  std::string kernel;
  for (const std::string_view view : split_lines(ptxas_output)) {
    const re2::StringPiece line(view.data(), view.size());
    std::string refused;
    std::int64_t number = 0;
    RE2::PartialMatch(line, kStart, &kernel);
    if (RE2::PartialMatch(line, kRefused, &refused, RE2::Hex(&number))) {
      kernels[refused].shared_bytes = number;
      kernels[refused].is_refused = true;
    } else if (!kernel.empty() && RE2::PartialMatch(line, kUsed, &number)) {
      kernels[kernel].registers = number;
      RE2::PartialMatch(line, kShared, &kernels[kernel].shared_bytes);
    }
  }
  return kernels;
}

}  // namespace cuda_doctor
