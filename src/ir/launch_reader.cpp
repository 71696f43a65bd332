#include "ir/launch_reader.h"

#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <deque>

#include "kernels/launch/dump_reader.h"
#include "util/text.h"

namespace cuda_doctor::ir {
namespace {

using gimple::Statement;
using StatementKind = Statement::Kind;

constexpr int kDeepestOperand = 100;

bool is_literal(std::string_view global) {
  return global.starts_with(".str");
}

// Says in gcc's statements what one function does, so that one data flow serves both compilers.
// Memory on the stack becomes a variable, and every other value a numbered temporary.
class Restatement {
 public:
  Restatement(const Module& module, std::string_view body, std::deque<std::string>& texts)
      : module_(module), blocks_(read_blocks(body)), texts_(texts) {
    for (const Block& block : blocks_) {
      labels_.emplace(block.label, labels_.size());
      for (const Instruction& instruction : block.instructions) {
        if (!instruction.result.empty()) definitions_[instruction.result] = &instruction;
      }
    }
  }

  gimple::Function run() {
    for (const Block& block : blocks_) {
      function_.blocks.emplace_back();
      function_.successors.emplace_back();
      for (const Instruction& instruction : block.instructions) add(instruction);
      if (!block.instructions.empty()) add_successors(block.instructions.back());
    }
    return std::move(function_);
  }

 private:
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

  const Instruction* definition_of(std::string_view value) const {
    const auto found = definitions_.find(value);
    return found == definitions_.end() ? nullptr : found->second;
  }

  // Inlining adds ".i" to a name. One that was taken has got a number.
  std::string variable_name(std::string_view value) const {
    static const RE2 kName(R"(%(([A-Za-z_]\w*?)\d*)(?:\.i\d*)*)");
    std::string name;
    std::string stem;
    const bool is_its_own = RE2::FullMatch({value.data(), value.size()}, kName, &name, &stem) &&
                            (name == stem || !definitions_.contains("%" + stem)) &&
                            !module_.globals.contains(name) &&
                            std::ranges::count(function_.variables, name) == 0;
    return is_its_own ? name : fmt::format("D.{}", names_.size());
  }

  std::string_view constant(std::string_view value) {
    if (value == "null") return "0B";
    if (value == "true" || value == "false") return value == "true" ? "1" : "0";
    if (integer_of(value)) return value;
    const Pieces globals = globals_in(value);
    if (globals.empty()) {
      const std::string_view number =
          value.starts_with("(i64 ") ? name_at_start(value.substr(5)) : "";
      return integer_of(number) ? number : "?";
    }
    if (is_literal(globals[0])) return "\"\"";
    const auto global = module_.globals.find(globals[0]);
    if (global == module_.globals.end()) return "?";
    return global->second.is_function ? globals[0] : keep(fmt::format("&{}", globals[0]));
  }

  std::string_view operand(std::string_view value, int depth = 0) {
    if (!value.starts_with('%')) return constant(value);
    if (const auto known = names_.find(value); known != names_.end()) return known->second;
    const Instruction* source = definition_of(value);
    std::string_view name;
    if (source != nullptr && source->opcode == "alloca") {
      name = keep("&" + variable_name(value));
      function_.variables.push_back(name.substr(1));
    } else if (source != nullptr && source->opcode == "getelementptr" && depth < kDeepestOperand) {
      name = operand(source->value(1), depth + 1);
    }
    if (!name.starts_with('&')) name = keep(fmt::format("_{}", names_.size()));
    return names_[value] = name;
  }

  std::string_view place_at(std::string_view pointer) {
    const std::string_view address = operand(pointer);
    return address.starts_with('&') ? address.substr(1) : keep(fmt::format("*{}", address));
  }

  gimple::Names operands_of(const Instruction& instruction) {
    gimple::Names names;
    for (std::size_t index = 0; index < instruction.operands.size(); ++index)
      names.push_back(operand(instruction.value(index)));
    return names;
  }

  void emit(Statement statement) { function_.blocks.back().push_back(std::move(statement)); }

  // The markers' inputs have no sign.
  void add_marker(const Instruction& call) {
    Statement marker{StatementKind::assembly, "", quoted_in(call.text), operands_of(call)};
    for (std::size_t index = 0; index < call.operands.size(); ++index) {
      const std::int64_t bits =
          call.operands[index].starts_with('i')
              ? integer_of(name_at_start(call.operands[index].substr(1))).value_or(64)
              : 64;
      const std::int64_t number = integer_of(marker.operands[index]).value_or(0);
      if (number < 0 && bits > 0 && bits <= 32)
        marker.operands[index] = keep(std::to_string(number + (std::int64_t{1} << bits)));
    }
    // A kernel's function that was not inlined may take one class as two arguments.
    const std::vector<Statement>& block = function_.blocks.back();
    const auto callee =
        block.empty() ? module_.globals.end() : module_.globals.find(block.back().text);
    if (marker.text == "@end" && callee != module_.globals.end() && callee->second.is_defined)
      function_.blocks.back().back().operands.clear();
    emit(std::move(marker));
  }

  void add_call(const Instruction& call, std::string_view result) {
    const std::string_view callee = call.function();
    if (call.callee == "asm") return add_marker(call);
    if (callee.starts_with("llvm.memcpy") || callee.starts_with("llvm.memmove"))
      return emit({StatementKind::assignment, place_at(call.value(0)), place_at(call.value(1))});
    if (callee.starts_with("llvm.")) return add_computation(call, result);
    emit({StatementKind::call, result, operand(call.callee), operands_of(call)});
  }

  void add_computation(const Instruction& instruction, std::string_view result) {
    if (result.empty() || result.starts_with('&')) return;
    const std::string_view opcode = instruction.opcode;
    const gimple::Names inputs = operands_of(instruction);
    std::string text = fmt::to_string(fmt::join(inputs, opcode == "add" ? " + " : " ^ "));
    if (opcode == "getelementptr") text = fmt::format("{} + 1", operand(instruction.value(1)));
    if (opcode == "ptrtoint") text.insert(0, "(long) ");
    if (opcode == "inttoptr") text.insert(0, "(void *) ");
    // With one input it would pass for a copy.
    if (inputs.size() == 1 && !contains(opcode, "ptr") && opcode != "freeze") text += " ^ ?";
    emit({StatementKind::assignment, result, keep(std::move(text))});
  }

  void add_phi(const Instruction& phi, std::string_view result) {
    Statement merge{StatementKind::phi, result};
    for (const std::string_view input : phi.operands) {
      const std::string_view pair = value_of(input);
      const Pieces parts = split_list(pair.substr(1, pair.size() - 2));
      merge.operands.push_back(parts.empty() ? "?" : operand(value_of(parts[0])));
    }
    emit(std::move(merge));
  }

  // One branch may stand for several comparisons.
  void add_compared(std::string_view value, int depth, gimple::Names& compared) {
    const Instruction* source = definition_of(value);
    const bool is_logic =
        source != nullptr && !source->operands.empty() && source->operands[0].starts_with("i1 ");
    if (source != nullptr && source->opcode == "icmp") {
      std::ranges::copy(operands_of(*source), std::back_inserter(compared));
    } else if (is_logic && source->opcode != "phi" &&
               std::max<std::size_t>(depth, compared.size()) < kDeepestOperand) {
      for (std::size_t index = 0; index < source->operands.size(); ++index)
        add_compared(source->value(index), depth + 1, compared);
    } else {
      compared.push_back(operand(value));
    }
  }

  void add_switch(const Instruction& choice) {
    static const RE2 kCase(R"(i\d+ (-?\d+), label)");
    Statement condition{StatementKind::condition, "", "", {operand(choice.value(0))}};
    re2::StringPiece rest(choice.text.data(), choice.text.size());
    for (re2::StringPiece label; RE2::FindAndConsume(&rest, kCase, &label);)
      condition.operands.emplace_back(label.data(), label.size());
    emit(std::move(condition));
  }

  void add(const Instruction& instruction) {
    const std::string_view opcode = instruction.opcode;
    const std::string_view result = instruction.result.empty() ? "" : operand(instruction.result);
    if (opcode == "call" || opcode == "invoke") {
      add_call(instruction, result);
    } else if (opcode == "load") {
      emit({StatementKind::assignment, result, place_at(instruction.value(1))});
    } else if (opcode == "store") {
      emit({StatementKind::assignment, place_at(instruction.value(1)),
            operand(instruction.value(0))});
    } else if (opcode == "phi") {
      add_phi(instruction, result);
    } else if (opcode == "select" && !contains(instruction.text, ", i1 ")) {
      emit({StatementKind::phi,
            result,
            "",
            {operand(instruction.value(1)), operand(instruction.value(2))}});
    } else if (opcode == "br" && instruction.operands.size() > 1) {
      Statement condition{StatementKind::condition};
      add_compared(instruction.value(0), 0, condition.operands);
      emit(std::move(condition));
    } else if (opcode == "switch") {
      add_switch(instruction);
    } else if (opcode == "ret") {
      function_.returning.push_back(static_cast<int>(function_.blocks.size()) - 1);
      emit({StatementKind::returns, "", operand(instruction.value(0))});
    } else {
      add_computation(instruction, result);
    }
  }

  void add_successors(const Instruction& last) {
    constexpr std::string_view kLabel = "label %";
    std::vector<int>& successors = function_.successors.back();
    for (std::size_t at = 0; (at = last.text.find(kLabel, at)) != std::string_view::npos; ++at) {
      const auto target = labels_.find(name_at_start(last.text.substr(at + kLabel.size())));
      if (target != labels_.end() && std::ranges::count(successors, target->second) == 0)
        successors.push_back(target->second);
    }
  }

  const Module& module_;
  const std::vector<Block> blocks_;
  std::deque<std::string>& texts_;
  std::map<std::string_view, int> labels_;
  std::map<std::string_view, const Instruction*> definitions_;
  std::map<std::string_view, std::string_view> names_;
  gimple::Function function_;
};

gimple::Symbols symbol_table(const Module& module) {
  gimple::Symbols symbols;
  Pieces addressed;
  for (const auto& [name, global] : module.globals) {
    if (name.starts_with("llvm.")) continue;
    gimple::Symbol& symbol = symbols[name] = {
        .is_function = global.is_function, .is_defined = global.is_defined, .body = global.body};
    for (const std::string_view named :
         globals_in(global.is_function ? global.body : global.head.substr(1))) {
      const std::string_view after = module.text.substr(named.end() - module.text.begin());
      (after.starts_with('(') || after.starts_with("\"(") ? symbol.callees : addressed)
          .push_back(named);
    }
  }
  for (const std::string_view name : addressed) {
    if (symbols.contains(name)) symbols[name].is_address_taken = true;
  }
  return symbols;
}

}  // namespace

HostLaunches read_launches(const Module& module) {
  std::deque<std::string> texts;
  return gimple::find_launches(symbol_table(module), [&](std::string_view body) {
    return Restatement(module, body, texts).run();
  });
}

}  // namespace cuda_doctor::ir
