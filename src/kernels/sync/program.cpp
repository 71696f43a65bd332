#include "kernels/sync/program.h"

#include <algorithm>
#include <set>

#include "kernels/sync/opcodes.h"
#include "kernels/sync/plain_jumps.h"
#include "ptx/calls.h"

namespace cuda_doctor::lockstep {
namespace {

// What the frame's addresses have room for.
constexpr std::size_t kMostVariableSlots = 1 << 16;
constexpr std::int64_t kLargestVariable = 1 << 24;

// The driver's and the device runtime's functions wait for no other thread.
bool is_runtime_function(std::string_view name) {
  return name == "vprintf" || name == "malloc" || name == "free" || name.starts_with("cuda") ||
         name.starts_with("__cuda");
}

void lay_out_frame(Routine& routine) {
  std::map<std::string_view, int> argument_slots;
  const std::size_t own = routine.function->parameters.size() + routine.function->results.size();
  int slots = 0;
  for (std::size_t index = 0; index < routine.variables.size(); ++index) {
    const ptx::Variable& variable = routine.variables[index];
    const bool is_argument = index >= own && variable.space == ptx::Space::param;
    const int slot =
        is_argument ? argument_slots.try_emplace(variable.name, slots).first->second : slots;
    if (slot == slots) routine.objects.emplace_back(slots++, 0);
    routine.variable_slots.push_back(slot);
    if (variable.space == ptx::Space::local && variable.size >= kLargestVariable) {
      routine.is_understood = false;
    }
  }
  if (routine.objects.size() >= kMostVariableSlots) routine.is_understood = false;
  for (const Operation& operation : routine.operations) {
    if (operation.code != Code::copy) continue;
    const Input& input = operation.inputs[0];
    if (input.kind == Input::Kind::frame && input.value > 0 &&
        routine.variables[input.index].name.starts_with("__local_depot")) {
      routine.objects.emplace_back(routine.variable_slots[input.index], input.value);
    }
  }
  std::ranges::sort(routine.objects);
  routine.objects.erase(std::unique(routine.objects.begin(), routine.objects.end()),
                        routine.objects.end());
}

std::vector<Block> blocks_of(const ptx::Body& body) {
  const ptx::ControlFlow flow = ptx::control_flow_of(body);
  std::vector<Block> blocks;
  blocks.reserve(flow.blocks.size());
  for (std::size_t index = 0; index < flow.blocks.size(); ++index) {
    const std::vector<int>& successors = flow.successors[index];
    Block& block = blocks.emplace_back(Block{flow.blocks[index].begin, flow.blocks[index].end});
    if (successors.empty()) continue;
    block.next = successors.back();
    if (successors.front() != block.next) block.taken = successors.front();
  }
  return blocks;
}

// Returns whether anything new was learnt.
bool gather_effects(Routine& routine) {
  const auto before = std::tuple(routine.effects, routine.library_effects, routine.never_returns);
  for (const Operation& operation : routine.operations) {
    const Effects effects = routine.effects_of(operation);
    routine.effects |= effects;
    if (operation.is_users) continue;
    routine.library_effects |= operation.callee ? operation.callee->library_effects : effects;
  }
  if (routine.is_understood && (routine.effects & kStops) != 0) {
    routine.never_returns = !cut_dead_ends(routine);
  }
  return before != std::tuple(routine.effects, routine.library_effects, routine.never_returns);
}

}  // namespace

Program::Program(const ptx::Module& module,
                 const std::function<bool(std::string_view)>& is_toolkit_file)
    : module_(module), decoder_(module) {
  for (const auto& [number, name] : module.files) {
    if (!is_toolkit_file(name)) users_files_[number] = name;
  }
}

std::vector<Location> Program::users_places(const Routine& routine, int place) const {
  std::vector<Location> places;
  for (; place != kNone; place = routine.places[place].inlined_at) {
    const auto file = users_files_.find(routine.places[place].file);
    if (file != users_files_.end()) places.push_back({file->second, routine.places[place].line});
  }
  return places;
}

Routine& Program::enlist(const ptx::Function& function) {
  const auto [entry, is_new] = routines_.try_emplace(&function);
  if (is_new) {
    entry->second.function = &function;
    fresh_.push_back(&entry->second);
  }
  return entry->second;
}

// Only functions whose address is taken can be called through a pointer. With none, the pointer
// comes from another file.
Effects Program::pointer_effects() {
  if (pointer_effects_) return *pointer_effects_;
  const ptx::CallGraph graph = ptx::call_graph_of(module_);
  std::vector<int> targets;
  for (int index = 0; index < std::ssize(module_.functions); ++index) {
    if (graph.is_address_taken[index] && !module_.functions[index].is_kernel)
      targets.push_back(index);
  }
  const auto meets = [](const ptx::Instruction& instruction) {
    const std::optional<Operation> operation = operation_named(instruction);
    return !operation || operation->code >= Code::barrier;
  };
  bool may_meet = targets.empty();
  const std::vector<bool> reached = ptx::reachable_from(graph.callees, targets);
  for (std::size_t index = 0; index < reached.size() && !may_meet; ++index) {
    const std::string_view name = module_.functions[index].name;
    if (!reached[index] || is_runtime_function(name) || name == "__assertfail") continue;
    const ptx::Body body = ptx::read_body(module_.functions[index]);
    may_meet = !body.is_understood || std::ranges::any_of(body.instructions, meets);
  }
  return *(pointer_effects_ = kWrites | (may_meet ? kHidesCode : 0));
}

void Program::link_calls(Routine& routine, const ptx::Body& body) {
  // A register that is written once, with a name or with another such register, stands for it.
  std::vector<int> writes(body.register_count);
  for (const Operation& operation : routine.operations) {
    for (const int output : operation.outputs) {
      if (output != kNone) ++writes[output];
    }
  }
  std::map<int, std::string_view> names;
  const auto name_of = [&](const ptx::Operand& operand) {
    if (operand.kind == ptx::Operand::Kind::symbol) return operand.name;
    const auto known = names.find(operand.index);
    return operand.kind == ptx::Operand::Kind::reg && known != names.end() ? known->second : "";
  };
  for (std::size_t at = 0; at < routine.operations.size(); ++at) {
    Operation& operation = routine.operations[at];
    const ptx::Instruction& instruction = body.instructions[at];
    if (operation.code == Code::copy && operation.bits == 64 && operation.outputs[0] != kNone &&
        writes[operation.outputs[0]] == 1) {
      const std::string_view name = name_of(instruction.operands.back());
      if (!name.empty()) names[operation.outputs[0]] = name;
    }
    const auto call = operation.code == Code::call ? ptx::call_of(instruction) : std::nullopt;
    if (!call) continue;
    const ptx::Function* callee = module_.function_named(name_of(*call->target));
    if (callee != nullptr && !callee->is_kernel && callee->results.size() == call->results.size() &&
        callee->parameters.size() == call->arguments.size()) {
      operation.callee = routine.callees.emplace_back(&enlist(*callee));
    } else {
      routine.pointer_effects = pointer_effects();
    }
  }
}

void Program::read(Routine& routine) {
  const ptx::Function& function = *routine.function;
  ptx::Body body = ptx::read_body(function);
  if (body.is_understood) make_jumps_plain(body, function.is_kernel);
  auto operations = body.is_understood ? decoder_.decode(body) : std::nullopt;
  if (operations) {
    routine.is_understood = true;
    routine.operations = std::move(*operations);
    routine.variables = std::move(body.variables);
    lay_out_frame(routine);
  }
  if (!routine.is_understood) {
    const bool is_outside = function.body.empty();
    routine = {.function = &function,
               .never_returns = is_outside && function.name == "__assertfail"};
    routine.effects =
        is_outside && is_runtime_function(function.name) ? kWrites : kWrites | kHidesCode;
    if (routine.never_returns) routine.effects = kStops;
    routine.library_effects = routine.effects;
    return;
  }
  routine.blocks = blocks_of(body);
  routine.register_count = body.register_count;
  link_calls(routine, body);
  routine.places = std::move(body.places);
  std::vector<bool> is_users;
  for (const ptx::Place& place : routine.places) {
    is_users.push_back(users_files_.contains(place.file) ||
                       (place.inlined_at != kNone && is_users[place.inlined_at]));
  }
  for (Operation& operation : routine.operations) {
    operation.is_users =
        module_.files.empty() || (operation.place != kNone && is_users[operation.place]);
  }
}

Routine& Program::routine_of(const ptx::Function& function) {
  Routine& routine = enlist(function);
  // Reading one enlists its callees.
  for (std::size_t done = 0; done < fresh_.size();) read(*fresh_[done++]);
  std::ranges::reverse(fresh_);
  for (bool changed = true; changed;) {
    changed = false;
    for (Routine* fresh : fresh_) changed = gather_effects(*fresh) || changed;
  }
  fresh_.clear();
  return routine;
}

std::vector<const Routine*> routines_reached(const Routine& start) {
  std::vector<const Routine*> reached{&start};
  std::set<const Routine*> seen{&start};
  for (std::size_t done = 0; done < reached.size(); ++done) {
    for (const Routine* callee : reached[done]->callees) {
      if (seen.insert(callee).second) reached.push_back(callee);
    }
  }
  return reached;
}

}  // namespace cuda_doctor::lockstep
