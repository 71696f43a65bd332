#include "ir/casts.h"

#include <re2/re2.h>

#include <set>

#include "layout/type_names.h"
#include "util/text.h"

namespace cuda_doctor::ir {
namespace {

// Where a pointer leads: to a record (its index), to raw memory, or here.
constexpr int kDeviceMemory = -3;
constexpr int kLongestTrace = 20;

int pointee_of(const TypeUse& type) {
  return type.pointers == 1 && type.rank == 0 ? type.record : kNoRecord;
}

// The front end keeps every variable in memory, and says which type it has.
struct FunctionCode {
  FunctionCode(const Module& module, const DebugTypes& types, const Global& function)
      : blocks(read_blocks(function.body)) {
    const std::size_t open = function.head.find('(', function.head.find('@'));
    if (open != std::string_view::npos)
      parameters = split_list(
          function.head.substr(open + 1, end_of_brackets(function.head, open) - open - 1));
    for (const Block& block : blocks) {
      for (const Instruction& instruction : block.instructions) {
        if (!instruction.result.empty()) definitions[instruction.result] = &instruction;
        if (instruction.opcode == "store")
          stored.emplace(instruction.value(1), instruction.value(0));
        if (instruction.function() != "llvm.dbg.declare") continue;
        const Node& variable = module.node(instruction.value(1));
        declared[instruction.value(0)] = types.use_of(variable["type"]);
        if (variable.number("arg") > 0) arguments.insert(instruction.value(0));
      }
    }
  }

  TypeUse type_of(std::string_view variable) const {
    const auto found = declared.find(variable);
    return found == declared.end() ? TypeUse() : found->second;
  }

  int origin_of(std::string_view value, int depth = 0) const {
    const auto found = definitions.find(value);
    if (depth > kLongestTrace || contains(value, "addrspace(3)") || value == "null")
      return kDeviceMemory;
    if (found == definitions.end())
      return declared.contains(value) ? origin_of_variable(value) : PointerCast::kRawMemory;
    const Instruction& source = *found->second;
    if (source.opcode == "alloca") return kDeviceMemory;
    if (source.opcode == "getelementptr") return origin_of(source.value(1), depth + 1);
    if (source.opcode.ends_with("cast")) return origin_of(source.value(0), depth + 1);
    if (source.opcode == "load") return origin_of_held(source.value(1), depth + 1);
    const std::string_view callee = source.function();
    return contains(callee, "malloc") || callee.starts_with("_Zn") ? kDeviceMemory
                                                                   : PointerCast::kRawMemory;
  }

  int origin_of_variable(std::string_view variable) const {
    const int record = type_of(variable).record;
    return record == kNoRecord ? PointerCast::kRawMemory : record;
  }

  int origin_of_held(std::string_view variable, int depth) const {
    const auto value = stored.find(variable);
    if (arguments.contains(variable)) return origin_of_variable(variable);
    return declared.contains(variable) && value != stored.end() ? origin_of(value->second, depth)
                                                                : PointerCast::kRawMemory;
  }

  std::vector<Block> blocks;
  Pieces parameters;
  std::map<std::string_view, const Instruction*> definitions;
  std::map<std::string_view, TypeUse> declared;
  std::set<std::string_view> arguments;                 // among those
  std::map<std::string_view, std::string_view> stored;  // the first value of each
};

// A cast of a pointer leaves no instruction. The debug information keeps its type, so this looks
// for the uses of pointers to such a type.
class CastSearch {
 public:
  CastSearch(const Module& module, const DebugTypes& types) : module_(module), types_(types) {
    for (const std::string_view unit : module.node("!llvm.dbg.cu").items) {
      for (const std::string_view id : module.node(module.node(unit)["retainedTypes"]).items) {
        const TypeUse type = types.use_of(id);
        if (type.record != kNoRecord && type.pointers > 0) targets_.insert(type.record);
      }
    }
    for (const int record : targets_)
      by_name_.emplace(simple_name(types.graph()[record].name), record);
  }

  std::vector<PointerCast> run() {
    for (const auto& [name, function] : module_.globals) {
      if (targets_.empty() && !contains(function.body, "memcpy")) continue;
      function_ = name;
      const FunctionCode& code = code_of(function);
      for (const Block& block : code.blocks) {
        for (const Instruction& instruction : block.instructions) look_at(code, instruction);
      }
    }
    return std::move(casts_);
  }

 private:
  const FunctionCode& code_of(const Global& function) {
    return functions_.try_emplace(&function, module_, types_, function).first->second;
  }

  void note(int record, int source) {
    if (record == kNoRecord || record == source || source == kDeviceMemory) return;
    if (noted_.emplace(record, source).second)
      casts_.push_back({record, source, std::string(function_)});
  }

  void note_if_target(int record, const FunctionCode& code, std::string_view pointer) {
    if (targets_.contains(record)) note(record, code.origin_of(pointer));
  }

  void look_at(const FunctionCode& code, const Instruction& instruction) {
    static const RE2 kClass(R"(%"?(?:struct|class|union)\.(.*?)(?:\.\d+)?"?$)", RE2::Latin1);
    if (instruction.opcode == "store" && !code.arguments.contains(instruction.value(1))) {
      note_if_target(pointee_of(code.type_of(instruction.value(1))), code, instruction.value(0));
    } else if (std::string name; instruction.opcode == "getelementptr" &&
                                 RE2::FullMatch(std::string(instruction.value(0)), kClass, &name)) {
      const auto [begin, end] = by_name_.equal_range(simple_name(name));
      const int origin = code.origin_of(instruction.value(1));
      // Another instance of the template has the same name here.
      if (origin >= 0 && simple_name(types_.graph()[origin].name) == simple_name(name)) return;
      for (auto target = begin; target != end; ++target) note(target->second, origin);
    } else if (contains(instruction.function(), "memcpy")) {
      look_at_copy(code, instruction, 0, 1);
      look_at_copy(code, instruction, 1, 0);
    } else if (const auto callee = module_.globals.find(instruction.function());
               callee != module_.globals.end()) {
      const FunctionCode& called = code_of(callee->second);
      for (std::size_t index = 0; index < called.parameters.size(); ++index) {
        const std::string variable = std::string(value_of(called.parameters[index])) + ".addr";
        note_if_target(pointee_of(called.type_of(variable)), code, instruction.value(index));
      }
    }
  }

  // The intrinsic also stands for every assignment of a class.
  void look_at_copy(const FunctionCode& code, const Instruction& copy, std::size_t local,
                    std::size_t other) {
    const TypeUse type = code.type_of(copy.value(local));
    if (type.is_record_value() &&
        (targets_.contains(type.record) || !copy.function().starts_with("llvm.")))
      note(type.record, code.origin_of(copy.value(other)));
  }

  const Module& module_;
  const DebugTypes& types_;
  std::set<int> targets_;
  std::multimap<std::string, int> by_name_;
  std::map<const Global*, FunctionCode> functions_;
  std::string_view function_;
  std::set<std::pair<int, int>> noted_;
  std::vector<PointerCast> casts_;
};

}  // namespace

std::vector<PointerCast> find_casts(const Module& module, const DebugTypes& types) {
  return CastSearch(module, types).run();
}

}  // namespace cuda_doctor::ir
