#include "ptx/body.h"

#include <array>
#include <map>
#include <unordered_map>
#include <utility>

#include "ptx/operand_reader.h"
#include "util/text.h"

namespace cuda_doctor::ptx {
namespace {

constexpr int kMostRegisters = 1 << 22;
constexpr std::size_t kDeepestBraces = 256;

class BodyReader {
 public:
  explicit BodyReader(const Function& function) : scanner_(function.body) {
    scopes_.open();
    for (const Variable& parameter : function.parameters) declare_variable(parameter);
    for (const Variable& result : function.results) declare_variable(result);
  }

  Body read() && {
    bool understood = scanner_.peek() == "{";
    while (understood && !scanner_.at_end()) understood = read_statement();
    if (!understood || !label_scopes_.empty() || !jumps_.empty()) return {.is_understood = false};
    body_.instructions.push_back({.opcode = "ret", .place = place_});
    return std::move(body_);
  }

 private:
  // A label may be used before it comes, so jumps wait for the end of their scope.
  struct LabelScope {
    std::unordered_map<std::string_view, Operand> labels;
    std::size_t first_jump = 0;
  };

  bool read_statement() {
    if (scanner_.accept(";")) return true;
    if (scanner_.accept("{")) {
      scopes_.open();
      label_scopes_.push_back({.first_jump = jumps_.size()});
      return label_scopes_.size() <= kDeepestBraces;
    }
    if (label_scopes_.empty()) return false;
    if (scanner_.accept("}")) {
      close_scope();
      return true;
    }
    if (scanner_.accept(".loc")) return read_place();
    if (scanner_.accept(".pragma")) return skip_statement();
    return scanner_.at_directive() ? read_declaration() : read_instruction();
  }

  void close_scope() {
    const LabelScope& scope = label_scopes_.back();
    const auto resolve = [&](Operand& target) {
      const auto label = scope.labels.find(target.name);
      if (target.kind == Operand::Kind::symbol && label != scope.labels.end()) {
        target = label->second;
      }
      return target.kind == Operand::Kind::label;
    };
    std::size_t kept = scope.first_jump;
    for (std::size_t at = kept; at < jumps_.size(); ++at) {
      Operand& target = body_.instructions[jumps_[at]].operands.back();
      if (resolve(target)) continue;
      bool is_resolved = target.kind == Operand::Kind::list;
      for (Operand& element : target.elements) is_resolved = resolve(element) && is_resolved;
      if (!is_resolved) jumps_[kept++] = jumps_[at];
    }
    jumps_.resize(kept);
    label_scopes_.pop_back();
    scopes_.close();
  }

  bool skip_statement() {
    while (!scanner_.at_end() && scanner_.peek() != ";") scanner_.take();
    return scanner_.accept(";");
  }

  void declare_variable(const Variable& variable) {
    scopes_.declare(variable.name, Operand::Kind::variable,
                    static_cast<int>(body_.variables.size()));
    body_.variables.push_back(variable);
  }

  bool read_declaration() {
    scanner_.accept(".extern");
    declared_.clear();
    if (!read_variables(scanner_, false, declared_)) return false;
    for (const Variable& variable : declared_) {
      if (variable.space == Space::generic) return false;
      if (variable.space != Space::reg) {
        declare_variable(variable);
        continue;
      }
      const std::int64_t count = variable.numbered.value_or(1);
      if (count > kMostRegisters - body_.register_count) return false;
      scopes_.declare(variable.name, Operand::Kind::reg, body_.register_count,
                      static_cast<int>(variable.numbered.value_or(kNone)));
      body_.register_count += static_cast<int>(count);
    }
    return scanner_.accept(";");
  }

  std::optional<std::array<int, 3>> read_position() {
    std::array<int, 3> position{};
    for (int& part : position) {
      const std::optional<std::int64_t> number = scanner_.accept_integer();
      if (!number) return std::nullopt;
      part = static_cast<int>(*number);
    }
    return position;
  }

  int add_place(const std::array<int, 3>& position, int inlined_at) {
    body_.places.push_back({position[0], position[1], position[2], inlined_at});
    return latest_at_[position] = static_cast<int>(body_.places.size()) - 1;
  }

  bool read_place() {
    const auto position = read_position();
    if (!position) return false;
    int inlined_at = kNone;
    while (scanner_.accept(",")) {
      if (scanner_.accept("function_name")) {
        scanner_.take();
        if (scanner_.accept("+")) scanner_.take();
        continue;
      }
      const auto call = scanner_.accept("inlined_at") ? read_position() : std::nullopt;
      if (!call) return false;
      const auto known = latest_at_.find(*call);
      inlined_at = known == latest_at_.end() ? add_place(*call, kNone) : known->second;
    }
    const int place = add_place(*position, inlined_at);
    // Line 0 marks code that the compiler made up: it stays with the line before.
    if ((*position)[1] != 0) place_ = place;
    return true;
  }

  bool read_label(std::string_view name) {
    if (scanner_.accept(".callprototype") || scanner_.accept(".calltargets")) {
      return skip_statement();
    }
    Operand label{.kind = Operand::Kind::label,
                  .index = static_cast<int>(body_.instructions.size()),
                  .name = name};
    if (scanner_.accept(".branchtargets")) {
      label = {.kind = Operand::Kind::list};
      do {
        label.elements.push_back({.kind = Operand::Kind::symbol, .name = scanner_.take()});
      } while (scanner_.accept(","));
    }
    return label_scopes_.back().labels.emplace(name, std::move(label)).second;
  }

  bool read_instruction() {
    Instruction instruction{.place = place_};
    if (scanner_.accept("@")) {
      instruction.is_guard_negated = scanner_.accept("!");
      const Operand guard = scopes_.resolve(scanner_.take());
      if (guard.kind != Operand::Kind::reg) return false;
      instruction.guard = guard.index;
    }
    if (!scanner_.at_word()) return false;
    instruction.opcode = scanner_.take();
    if (scanner_.accept(":")) return instruction.guard == kNone && read_label(instruction.opcode);
    while (scanner_.at_directive()) {
      const std::string_view modifier = scanner_.take();
      instruction.opcode = {instruction.opcode.data(), modifier.data() + modifier.size()};
    }
    operands_.clear();
    if (scanner_.peek() != ";") {
      do {
        std::optional<Operand> operand = read_operand(scanner_, scopes_);
        if (!operand) return false;
        operands_.push_back(std::move(*operand));
      } while (scanner_.accept(","));
    }
    instruction.operands.assign(std::make_move_iterator(operands_.begin()),
                                std::make_move_iterator(operands_.end()));
    if (const std::string_view name = instruction.name(); name == "bra" || name == "brx") {
      if (operands_.size() != (name == "bra" ? 1 : 2)) return false;
      if (instruction.operands.back().kind != Operand::Kind::symbol) return false;
      jumps_.push_back(body_.instructions.size());
    }
    body_.instructions.push_back(std::move(instruction));
    return scanner_.accept(";");
  }

  Scanner scanner_;
  Scopes scopes_;
  std::vector<LabelScope> label_scopes_;
  std::vector<std::size_t> jumps_;  // instructions whose label has not been found
  std::map<std::array<int, 3>, int> latest_at_;
  int place_ = kNone;
  std::vector<Variable> declared_;
  std::vector<Operand> operands_;
  Body body_;
};

}  // namespace

std::vector<std::string_view> Instruction::modifiers() const {
  std::vector<std::string_view> words;
  for (std::size_t dot = opcode.find('.'); dot != std::string_view::npos;) {
    const std::size_t next = opcode.find('.', dot + 1);
    words.push_back(trim(opcode.substr(dot + 1, next - dot - 1)));
    dot = next;
  }
  return words;
}

Body read_body(const Function& function) {
  return BodyReader(function).read();
}

}  // namespace cuda_doctor::ptx
