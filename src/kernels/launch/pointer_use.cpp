#include "kernels/launch/pointer_use.h"

#include <algorithm>
#include <set>

#include "kernels/launch/pointer_values.h"
#include "ptx/calls.h"

namespace cuda_doctor {
namespace pointers {
namespace {

using OperandKind = ptx::Operand::Kind;

constexpr std::int64_t kStepBudget = 2'000'000;
constexpr int kDeepestCall = 24;
constexpr int kMostRounds = 512;

struct Frame {
  const ptx::Body& body;
  int first_object = 0;  // the number of its first variable
  int depth = 0;
  std::optional<Location> called_at;
  bool is_in_doubt = false;  // the launch's constants may keep the kernel from getting here
};

// The blocks that lie between a branch and the place where its ways meet again.
std::vector<bool> blocks_under(const ptx::Graph& successors, int branch) {
  ptx::Graph graph = successors;
  const int join = ptx::post_dominators(graph)[branch];
  if (join != ptx::kNone) graph[join].clear();
  std::vector<bool> reached = ptx::reachable_from(graph, successors[branch]);
  if (join != ptx::kNone) reached[join] = false;
  return reached;
}

// Runs a kernel over what is known, until nothing changes at the start of any block.
class Follower {
 public:
  explicit Follower(DeviceCode& code) : code_(code) {}

  // Nothing if no way returns.
  std::optional<State> run(Frame frame, State entry) {
    const ptx::ControlFlow flow = ptx::control_flow_of(frame.body);
    std::map<int, State> starts{{0, std::move(entry)}};
    std::optional<State> returned;
    std::vector<bool> in_doubt(flow.blocks.size(), frame.is_in_doubt);
    for (std::set<int> open{0}; !open.empty() && has_steps();) {
      const int index = open.extract(open.begin()).value();
      State state = starts[index];
      steps_ += std::ssize(state.registers) + std::ssize(state.cells);
      frame.is_in_doubt = in_doubt[index];
      const bool runs_on = run_block(frame, flow, index, state);
      if (!runs_on) continue;
      const ptx::Instruction& last = frame.body.instructions[flow.blocks[index].end - 1];
      const Value taken = guard_of(last, state);
      if (is_settled(last, state)) {
        steps_ += std::ssize(flow.blocks);
        const std::vector<bool> under = blocks_under(flow.successors, index);
        std::transform(under.begin(), under.end(), in_doubt.begin(), in_doubt.begin(),
                       std::logical_or());
      }
      if (last.name() == "ret" && taken != Value::of(0)) {
        if (!returned) returned = state;
        returned->meet(state);
      }
      for (const int next : ways_on(last, taken, flow.successors[index])) {
        const auto [known, is_new] = starts.try_emplace(next, state);
        if (is_new || known->second.meet(state)) open.insert(next);
      }
    }
    return returned;
  }

  PointerUses uses;

 private:
  bool has_steps() {
    uses.is_complete = uses.is_complete && steps_ < kStepBudget;
    return steps_ < kStepBudget;
  }

  // A large copy is a loop of one block, which must run to its end for the copy to be known.
  bool run_block(const Frame& frame, const ptx::ControlFlow& flow, int index, State& state) {
    const auto [begin, end] = flow.blocks[index];
    const ptx::Instruction& last = frame.body.instructions[end - 1];
    for (int round = 0; round < kMostRounds; ++round) {
      for (int at = begin; at < end; ++at) {
        if (!step(frame, frame.body.instructions[at], state)) return false;
      }
      if (ways_on(last, guard_of(last, state), flow.successors[index]) != std::vector{index}) break;
    }
    return true;
  }

  // Constants decide which way it goes, but it is not known how.
  static bool is_settled(const ptx::Instruction& jump, const State& state) {
    if (jump.name() == "brx" && !jump.operands.empty() &&
        jump.operands[0].kind == OperandKind::reg) {
      return !register_value(jump.operands[0].index, state).is(Value::Kind::unknown);
    }
    return register_value(jump.guard, state).is(Value::Kind::settled);
  }

  static Value register_value(int index, const State& state) {
    const auto found = state.registers.find(index);
    return found == state.registers.end() ? Value{} : found->second;
  }

  static Value guard_of(const ptx::Instruction& instruction, const State& state) {
    if (instruction.guard == ptx::kNone) return Value::of(1);
    const Value guard = register_value(instruction.guard, state);
    if (!guard.is(Value::Kind::number)) return {};
    return Value::of((guard.number != 0) != instruction.is_guard_negated ? 1 : 0);
  }

  static std::vector<int> ways_on(const ptx::Instruction& last, const Value& taken,
                                  const std::vector<int>& successors) {
    if (last.guard == ptx::kNone || !taken.is(Value::Kind::number) || successors.empty()) {
      return successors;
    }
    if (taken.number == 0) return {successors.back()};
    if (last.name() == "ret" || last.name() == "exit" || last.name() == "trap") return {};
    return last.name() == "bra" ? std::vector{successors.front()} : successors;
  }

  static Value value_of(const Frame& frame, const ptx::Operand& operand, const State& state) {
    if (operand.kind == OperandKind::immediate) return Value::of(operand.value);
    if (operand.kind == OperandKind::variable) {
      const ptx::Space space = frame.body.variables[operand.index].space;
      if (space != ptx::Space::param && space != ptx::Space::local) return {};
      return {Value::Kind::local, operand.value, frame.first_object + operand.index};
    }
    if (operand.kind != OperandKind::reg || operand.is_negated) return {};
    Value value = register_value(operand.index, state);
    if (value.is(Value::Kind::local)) value.number += operand.value;
    return value;
  }

  static void write(const ptx::Operand& target, const Value& value, State& state) {
    for (const ptx::Operand& element : target.elements) write(element, {}, state);
    if (target.kind != OperandKind::reg || target.is_address) return;
    state.registers.erase(target.index);
    if (!value.is(Value::Kind::unknown)) state.registers[target.index] = value;
  }

  std::optional<Location> place_of(const Frame& frame, const ptx::Instruction& instruction) const {
    const std::optional<Location> place = code_.own_place(frame.body, instruction.place);
    return place ? place : frame.called_at;
  }

  void note_uses(const Frame& frame, const ptx::Instruction& instruction, const State& state) {
    if (instruction.name().starts_with("prefetch")) return;
    for (const ptx::Operand& operand : instruction.operands) {
      const Value address = operand.is_address ? value_of(frame, operand, state) : Value{};
      if (!address.is(Value::Kind::host)) continue;
      if (frame.is_in_doubt) {
        uses.is_complete = false;
        return;
      }
      const bool writes = &operand == instruction.operands.data() || instruction.name() == "atom";
      uses.first.try_emplace(address.object, PointerUse{place_of(frame, instruction), writes});
    }
  }

  static void transfer(const Frame& frame, const ptx::Instruction& instruction, State& state) {
    const bool is_load = instruction.name() == "ld";
    const ptx::Operand& data = instruction.operands[is_load ? 0 : 1];
    Value address = value_of(frame, instruction.operands[is_load ? 1 : 0], state);
    const int size =
        ptx::bits_of_type(instruction.opcode.substr(instruction.opcode.rfind('.') + 1)) / 8;
    const bool is_vector = data.kind == OperandKind::list;
    for (const ptx::Operand& part : is_vector ? std::span(data.elements) : std::span(&data, 1)) {
      if (is_load) {
        write(part, size == 0 ? Value{} : state.load(address, size), state);
      } else {
        state.store(address, size, value_of(frame, part, state));
      }
      address.number += size;
    }
  }

  // A function that cannot be read may change all that it can reach.
  void call_unknown(const Frame& frame, const ptx::Call& call, State& state) {
    for (const ptx::Operand& argument : call.arguments) {
      const Value passed = state.load(value_of(frame, argument, state), 8);
      if (passed.is(Value::Kind::host)) uses.is_complete = false;
      if (passed.is(Value::Kind::local) || passed.is(Value::Kind::anywhere))
        state.forget(passed.object);
    }
    for (const ptx::Operand& result : call.results) {
      if (result.kind == OperandKind::variable) state.forget(frame.first_object + result.index);
      write(result, {}, state);
    }
  }

  // Returns whether it may return.
  bool enter(const Frame& frame, const ptx::Instruction& instruction, const ptx::Call& call,
             State& state) {
    const auto is_variable = [](const ptx::Operand& one) {
      return one.kind == OperandKind::variable;
    };
    const ptx::Function* callee = code_.module().function_named(call.target->name);
    if (callee == nullptr || frame.depth == kDeepestCall || !code_.body_of(*callee).is_understood ||
        call.arguments.size() != callee->parameters.size() ||
        !std::ranges::all_of(call.arguments, is_variable) ||
        !std::ranges::all_of(call.results, is_variable)) {
      call_unknown(frame, call, state);
      return call.target->name != "__assertfail";
    }
    const Frame inner{code_.body_of(*callee),
                      frame.first_object + static_cast<int>(frame.body.variables.size()),
                      frame.depth + 1, place_of(frame, instruction), frame.is_in_doubt};
    State entry{.cells = state.cells};
    int object = inner.first_object;
    for (const ptx::Operand& argument : call.arguments) {
      entry.copy(frame.first_object + argument.index, object++);
    }
    std::optional<State> returned = run(inner, std::move(entry));
    if (!returned) return false;
    for (const ptx::Operand& result : call.results) {
      returned->copy(object++, frame.first_object + result.index);
    }
    std::erase_if(returned->cells,
                  [&](const auto& cell) { return cell.first.first >= inner.first_object; });
    state.cells = std::move(returned->cells);
    return true;
  }

  bool execute(const Frame& frame, const ptx::Instruction& instruction, State& state) {
    if (const std::optional<ptx::Call> call = ptx::call_of(instruction)) {
      return enter(frame, instruction, *call, state);
    }
    const std::vector<ptx::Operand>& operands = instruction.operands;
    note_uses(frame, instruction, state);
    if ((instruction.name() == "ld" || instruction.name() == "st") && operands.size() >= 2) {
      transfer(frame, instruction, state);
    } else if (!operands.empty()) {
      std::vector<Value> inputs;
      for (std::size_t index = 1; index < operands.size(); ++index) {
        inputs.push_back(value_of(frame, operands[index], state));
      }
      write(operands[0], compute(instruction, inputs), state);
    }
    return true;
  }

  // Returns whether the next instruction can be reached.
  bool step(const Frame& frame, const ptx::Instruction& instruction, State& state) {
    ++steps_;
    const Value guard = guard_of(instruction, state);
    if (guard == Value::of(0) || instruction.name() == "bra") return true;
    if (guard == Value::of(1)) return execute(frame, instruction, state);
    State executed = state;
    if (execute(frame, instruction, executed)) state.meet(executed);
    return true;
  }

  DeviceCode& code_;
  std::int64_t steps_ = 0;
};

}  // namespace
}  // namespace pointers

PointerUses find_pointer_uses(DeviceCode& code, const ptx::Function& kernel,
                              const std::vector<HostPointer>& pointers,
                              const std::vector<ArgumentValue>& arguments) {
  using pointers::Value;
  const ptx::Body& body = code.body_of(kernel);
  if (!body.is_understood) return {.is_complete = false};
  pointers::State state;
  for (const ArgumentValue& argument : arguments) {
    state.store({Value::Kind::local, argument.offset, argument.parameter}, argument.size,
                Value::of(argument.value));
  }
  for (int index = 0; index < std::ssize(pointers); ++index) {
    state.store({Value::Kind::local, pointers[index].offset, pointers[index].parameter}, 8,
                {Value::Kind::host, 0, index});
  }
  pointers::Follower follower(code);
  follower.run({body}, std::move(state));
  return follower.uses;
}

}  // namespace cuda_doctor
