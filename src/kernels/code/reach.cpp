#include "kernels/code/reach.h"

#include <algorithm>
#include <set>
#include <utility>

#include "cuda/instructions.h"
#include "kernels/code/constants.h"
#include "ptx/calls.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

using ptx::Operand;

constexpr std::size_t kMostArgumentSets = 8;
constexpr std::size_t kMostSites = 256;
constexpr std::size_t kMostFunctionsListed = 16;
constexpr int kDeepestCall = 200;

// What a function that cannot be followed may do.
const Reach::Outcome& anything() {
  static const Reach::Outcome kAnything{.has_effect = true, .returns = true};
  return kAnything;
}

bool writes_memory(std::string_view name) {
  static const std::set<std::string_view> kWriters = {"st",
                                                      "atom",
                                                      "red",
                                                      "sust",
                                                      "sured",
                                                      "cp",
                                                      "multimem",
                                                      "wmma",
                                                      "tcgen05",
                                                      "nanosleep",
                                                      "pmevent",
                                                      "prefetch",
                                                      "griddepcontrol",
                                                      "discard",
                                                      "brkpt"};
  return kWriters.contains(name);
}

}  // namespace

// One function under one set of arguments. Every register that has a value is set once, by an
// instruction that comes before its uses on every path, so one visit of each is enough.
class Reach::Walk {
 public:
  Walk(Reach& reach, const ptx::Function& function, const Routine& routine,
       const std::vector<Value>& arguments)
      : reach_(reach),
        function_(function),
        routine_(routine),
        body_(routine.body),
        registers_(body_.register_count),
        variables_(body_.variables.size()) {
    std::copy_n(arguments.begin(), std::min(arguments.size(), function.parameters.size()),
                variables_.begin());
  }

  Outcome run() {
    if (Location own = reach_.own_location_of(function_); !own.file.empty())
      outcome_.functions = {std::move(own)};
    std::vector<bool> visited(body_.instructions.size());
    while (!pending_.empty()) {
      std::size_t at = pending_.back();
      pending_.pop_back();
      while (at < visited.size() && !visited[at]) {
        visited[at] = true;
        if (!step(body_.instructions[at++])) break;
      }
    }
    if (outcome_.has_effect) outcome_.functions.clear();
    return std::move(outcome_);
  }

 private:
  // Returns whether the next instruction can follow it.
  bool step(const ptx::Instruction& instruction) {
    const Value guard = instruction.guard == ptx::kNone ? Value{Value::Kind::constant, 1}
                                                        : registers_[instruction.guard];
    const bool is_certain = guard.kind == Value::Kind::constant;
    if (is_certain && (guard.number != 0) == instruction.is_guard_negated) return true;
    return execute(instruction) || !is_certain;
  }

  bool execute(const ptx::Instruction& instruction) {
    const std::string_view name = instruction.name();
    if (name == "ret" || name == "exit" || name == "trap") {
      (name == "trap" ? outcome_.traps : outcome_.returns) = true;
      return false;
    }
    if (name == "bra" || name == "brx") {
      for (const Operand& operand : instruction.operands) jump_to(operand);
      return false;
    }
    if (const std::optional<ptx::Call> call = ptx::call_of(instruction))
      return follow(*call, instruction);
    if (reach_.is_doubtful(instruction.opcode))
      note(Site::Kind::doubtful_instruction, instruction.opcode, instruction);
    for (const Operand& operand : instruction.operands) {
      if (operand.kind == Operand::Kind::symbol) note_symbol(operand.name, instruction);
    }
    if (instruction.operands.empty()) return true;
    writes_memory(name) ? store(instruction) : assign(instruction);
    return true;
  }

  void jump_to(const Operand& operand) {
    if (operand.kind == Operand::Kind::label) pending_.push_back(operand.index);
    for (const Operand& element : operand.elements) jump_to(element);
  }

  Value value_of(const Operand& operand) const {
    if (operand.kind == Operand::Kind::immediate) return {Value::Kind::constant, operand.value};
    if (operand.kind == Operand::Kind::reg && !operand.is_negated) return registers_[operand.index];
    const bool is_local = operand.kind == Operand::Kind::variable &&
                          body_.variables[operand.index].space == ptx::Space::local;
    return is_local ? Value{Value::Kind::local_address} : Value();
  }

  bool is_parameter(const Operand& operand) const {
    return operand.kind == Operand::Kind::variable &&
           body_.variables[operand.index].space == ptx::Space::param;
  }

  void store(const ptx::Instruction& instruction) {
    const Operand& target = instruction.operands[0];
    if (instruction.name() != "st") {
      outcome_.has_effect = true;
    } else if (!is_parameter(target)) {
      const bool is_local = contains(instruction.opcode, ".local") ||
                            value_of(target).kind == Value::Kind::local_address;
      outcome_.has_effect = outcome_.has_effect || !is_local;
    } else if (target.value == 0) {
      const Value value = variables_[target.index] = value_of(instruction.operands.back());
      if (!function_.results.empty() && std::cmp_equal(target.index, function_.parameters.size())) {
        outcome_.result = outcome_.result.value_or(value) == value ? value : Value();
      }
    }
  }

  void assign(const ptx::Instruction& instruction) {
    const Operand& target = instruction.operands[0];
    if (target.kind != Operand::Kind::reg || !routine_.is_set_once[target.index] ||
        instruction.guard != ptx::kNone)
      return;
    const Operand& source = instruction.operands.back();
    if (source.is_address) {
      // A narrow load takes a part of what was stored.
      const Value value =
          is_parameter(source) && source.value == 0 ? variables_[source.index] : Value();
      const bool is_whole = instruction.opcode.ends_with("32") ||
                            instruction.opcode.ends_with("64") ||
                            (value.number >= 0 && value.number < 128);
      if (is_whole) registers_[target.index] = value;
      return;
    }
    sources_.clear();
    for (const Operand& operand : std::span(instruction.operands).subspan(1))
      sources_.push_back(value_of(operand));
    registers_[target.index] = folded(instruction, sources_);
  }

  bool follow(const ptx::Call& call, const ptx::Instruction& instruction) {
    const ptx::Function* callee = call.target->kind == Operand::Kind::symbol
                                      ? reach_.module_.function_named(call.target->name)
                                      : nullptr;
    if (callee != nullptr && callee->name == "vprintf") return outcome_.prints = true;
    if (callee != nullptr && callee->name == "__assertfail") {
      outcome_.traps = true;
      return false;
    }
    if (value_of(*call.target) == Value{Value::Kind::constant, 0})
      note(Site::Kind::null_call, function_.name, instruction);
    if (callee != nullptr && callee->body.empty())
      note(Site::Kind::undefined_function, callee->name, instruction);
    std::vector<Value> arguments;
    arguments.reserve(call.arguments.size());
    for (const Operand& argument : call.arguments)
      arguments.push_back(is_parameter(argument) ? variables_[argument.index] : Value());
    const Outcome& inner =
        callee != nullptr ? reach_.from(*callee, std::move(arguments)) : anything();
    take_over(inner, instruction);
    if (call.results.size() == 1 && is_parameter(call.results[0]))
      variables_[call.results[0].index] = inner.result.value_or(Value());
    return inner.returns;
  }

  void take_over(const Outcome& inner, const ptx::Instruction& call) {
    outcome_.has_effect = outcome_.has_effect || inner.has_effect;
    outcome_.prints = outcome_.prints || inner.prints;
    outcome_.traps = outcome_.traps || inner.traps;
    for (Site site : inner.sites) {
      if (site.own_place.file.empty()) site.own_place = reach_.place_in(body_, call.place, true);
      add(std::move(site));
    }
    std::vector<Location>& functions = outcome_.functions;
    for (const Location& function : inner.functions) {
      if (functions.size() < kMostFunctionsListed && std::ranges::count(functions, function) == 0)
        functions.push_back(function);
    }
  }

  void note_symbol(std::string_view name, const ptx::Instruction& instruction) {
    // A kernel that reads the clock is there to take time.
    if (name.starts_with("%clock") || name.starts_with("%globaltimer")) outcome_.has_effect = true;
    if (reach_.variables_.contains(name)) note(Site::Kind::variable, name, instruction);
  }

  void note(Site::Kind kind, std::string_view name, const ptx::Instruction& instruction) {
    if (kind != Site::Kind::null_call && named_.contains(name)) return;
    add({kind, name, reach_.place_in(body_, instruction.place, false),
         reach_.place_in(body_, instruction.place, true)});
  }

  // One place serves for a name, but each null call has a callee of its own.
  void add(Site site) {
    std::vector<Site>& sites = outcome_.sites;
    const bool is_new = site.kind == Site::Kind::null_call ? std::ranges::count(sites, site) == 0
                                                           : named_.insert(site.name).second;
    if (is_new && sites.size() < kMostSites) sites.push_back(std::move(site));
  }

  Reach& reach_;
  const ptx::Function& function_;
  const Routine& routine_;
  const ptx::Body& body_;
  std::vector<Value> registers_;
  std::vector<Value> variables_;
  std::vector<Value> sources_;
  std::vector<std::size_t> pending_ = {0};
  std::set<std::string_view> named_;
  Outcome outcome_;
};

Reach::Reach(const ptx::Module& module, const OwnFile& own_file) : module_(module) {
  for (const auto& [number, name] : module.files) {
    if (std::optional<std::string> path = own_file(name)) own_files_[number] = *std::move(path);
  }
  for (const ptx::Variable& variable : module.variables) {
    const bool can_be_shared =
        variable.space == ptx::Space::global || variable.space == ptx::Space::constant;
    if (can_be_shared && !variable.name.starts_with('$') && !variable.name.starts_with("__unnamed"))
      variables_.insert(variable.name);
  }
}

const Reach::Outcome& Reach::from(const ptx::Function& function, std::vector<Value> arguments) {
  Routine& routine = routine_of(function);
  if (!routine.body.is_understood || depth_ == kDeepestCall) return anything();
  if (routine.outcomes.size() >= kMostArgumentSets && !routine.outcomes.contains(arguments))
    arguments.clear();
  // A call that comes back here meanwhile finds this stand-in.
  const auto [known, is_new] = routine.outcomes.try_emplace(std::move(arguments), anything());
  if (is_new) {
    ++depth_;
    known->second = Walk(*this, function, routine, known->first).run();
    --depth_;
  }
  return known->second;
}

Location Reach::own_location_of(const ptx::Function& function) {
  const ptx::Body& body = routine_of(function).body;
  return body.places.empty() ? Location() : place_in(body, 0, true);
}

Reach::Routine& Reach::routine_of(const ptx::Function& function) {
  const auto [known, is_new] = routines_.try_emplace(&function);
  Routine& routine = known->second;
  if (!is_new) return routine;
  routine.body = ptx::read_body(function);
  std::vector<int> assignments(routine.body.register_count);
  for (const ptx::Instruction& instruction : routine.body.instructions) {
    if (instruction.operands.empty() || instruction.name() == "call") continue;
    const Operand& target = instruction.operands[0];
    if (target.kind == Operand::Kind::reg && !target.is_address) ++assignments[target.index];
    for (const Operand& element : target.elements) {
      if (element.kind == Operand::Kind::reg) ++assignments[element.index];
    }
  }
  for (const int count : assignments) routine.is_set_once.push_back(count == 1);
  return routine;
}

Location Reach::place_in(const ptx::Body& body, int place, bool own) const {
  const std::map<int, std::string>& files = own ? own_files_ : module_.files;
  for (; place != ptx::kNone; place = body.places[place].inlined_at) {
    const auto file = files.find(body.places[place].file);
    if (file != files.end()) return {file->second, body.places[place].line};
  }
  return {};
}

bool Reach::is_doubtful(std::string_view opcode) {
  const auto [known, is_new] = doubtful_.try_emplace(opcode);
  if (is_new) known->second = may_lack_instruction(module_.target, opcode);
  return known->second;
}

}  // namespace cuda_doctor
