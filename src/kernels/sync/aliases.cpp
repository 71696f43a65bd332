#include "kernels/sync/aliases.h"

#include <numeric>
#include <span>

namespace cuda_doctor::lockstep {
namespace {

bool passes_pointers_on(Code code) {
  return code == Code::copy || code == Code::select || code == Code::add ||
         code == Code::subtract || code == Code::bit_and || code == Code::bit_or ||
         code == Code::minimum || code == Code::maximum;
}

}  // namespace

Aliases::Aliases(const Routine& routine)
    : routine_(routine),
      first_variable_(routine.register_count),
      first_object_(first_variable_ + static_cast<int>(routine.variables.size())),
      callers_(first_object_ + static_cast<int>(routine.objects.size())),
      parents_(callers_ + 1),
      may_be_local_(callers_ + 1) {
  std::iota(parents_.begin(), parents_.end(), 0);
  const ptx::Function& function = *routine.function;
  if (!function.is_kernel) {
    const int count = static_cast<int>(function.parameters.size() + function.results.size());
    for (int index = 0; index < count; ++index) unite(first_variable_ + index, callers_);
  }
  for (const Operation& operation : routine.operations) add(operation);
  for (int node = first_object_; node <= callers_; ++node) may_be_local_[find(node)] = true;
}

int Aliases::find(int node) {
  while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
  return node;
}

void Aliases::unite(int a, int b) {
  if (a != kNone && b != kNone) parents_[find(a)] = find(b);
}

int Aliases::group_of(const Input& input) {
  if (input.kind == Input::Kind::reg) return find(input.index);
  if (input.kind != Input::Kind::frame) return kNone;
  if (routine_.variables[input.index].space == ptx::Space::local) {
    return find(first_object_ +
                routine_.object_at(routine_.variable_slots[input.index], input.value));
  }
  // Nothing writes to a kernel's parameters, and they hold no local address.
  const ptx::Function& function = *routine_.function;
  if (function.is_kernel && input.index < std::ssize(function.parameters)) return kNone;
  return find(first_variable_ + input.index);
}

void Aliases::add(const Operation& operation) {
  const Code code = operation.code;
  std::span<const Input> inputs = operation.inputs;
  if ((code == Code::multiply || code == Code::multiply_wide) && inputs.size() == 3) {
    inputs = inputs.last(1);
  } else if (code != Code::call) {
    const bool moves = code == Code::load || code == Code::store || passes_pointers_on(code);
    if (!moves || operation.bits != 64) return;
    if (code == Code::select) inputs = inputs.first(2);
  }
  int group = kNone;
  const auto join = [&](int other) {
    unite(group, other);
    if (other != kNone) group = other;
  };
  for (const Input& input : inputs) join(group_of(input));
  for (const int output : operation.outputs) join(output);
}

}  // namespace cuda_doctor::lockstep
