#include "ptx/variable.h"

#include "ptx/scanner.h"

namespace cuda_doctor::ptx {
namespace {

// What comes before the name. Stops at a directive that cannot belong to a variable.
Variable read_qualifiers(Scanner& scanner) {
  Variable variable;
  std::int64_t elements = 1;
  bool describes_target = false;  // after `.ptr`
  while (scanner.at_directive()) {
    const std::string_view word = scanner.peek().substr(1);
    if (word == "entry" || word == "func" || word == "extern" || word == "visible" ||
        word == "weak") {
      break;
    }
    scanner.take();
    if (word == "align") {
      const std::int64_t alignment = scanner.accept_integer().value_or(0);
      if (!describes_target) variable.alignment = alignment;
    } else if (word == "attribute" && scanner.accept("(")) {
      variable.is_managed = scanner.peek() == ".managed";
      for (int depth = 1; depth > 0 && !scanner.at_end();) {
        const std::string_view token = scanner.take();
        depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
      }
    } else if (word == "v2" || word == "v4" || word == "v8") {
      elements = word[1] - '0';
    } else if (word == "ptr") {
      describes_target = true;
    } else if (const int bits = bits_of_type(word)) {
      variable.size = (bits + 7) / 8;
    } else if (variable.space == Space::generic) {
      variable.space = space_named(word);
    }
  }
  variable.size *= elements;
  if (variable.alignment == 0) variable.alignment = variable.size;
  return variable;
}

bool read_extent(Scanner& scanner, Variable& variable) {
  if (scanner.accept("<")) {
    variable.numbered = scanner.accept_integer();
    return variable.numbered >= 0 && scanner.accept(">");
  }
  while (scanner.accept("[")) {
    variable.is_array = true;
    const std::int64_t length = scanner.accept_integer().value_or(0);
    if (length < 0 || __builtin_mul_overflow(variable.size, length, &variable.size)) return false;
    if (!scanner.accept("]")) return false;
  }
  return true;
}

std::string_view read_initializer(Scanner& scanner) {
  if (scanner.peek() == "{") return scanner.take_braces().value_or("");
  const char* const start = scanner.peek().data();
  const char* end = start;
  while (!scanner.at_end() && scanner.peek() != ";" && scanner.peek() != ",") {
    const std::string_view token = scanner.take();
    end = token.data() + token.size();
  }
  return {start, end};
}

}  // namespace

Space space_named(std::string_view name) {
  name = name.substr(0, name.find(':'));
  if (name == "reg") return Space::reg;
  if (name == "param") return Space::param;
  if (name == "local") return Space::local;
  if (name == "shared") return Space::shared;
  if (name == "const") return Space::constant;
  if (name == "global") return Space::global;
  return name == "tex" ? Space::texture : Space::generic;
}

int bits_of_type(std::string_view name) {
  if (name == "pred") return 1;
  if (name == "bf16") return 16;
  if (name == "f16x2" || name == "bf16x2" || name == "tf32") return 32;
  if (name.empty() || (name[0] != 'b' && name[0] != 's' && name[0] != 'u' && name[0] != 'f')) {
    return 0;
  }
  name.remove_prefix(1);
  if (name == "32") return 32;
  if (name == "64") return 64;
  if (name == "16") return 16;
  if (name == "8") return 8;
  return name == "128" ? 128 : 0;
}

bool read_variables(Scanner& scanner, bool in_list, std::vector<Variable>& variables) {
  const Variable common = read_qualifiers(scanner);
  do {
    if (!scanner.at_word()) return false;
    Variable variable = common;
    variable.name = scanner.take();
    if (!read_extent(scanner, variable)) return false;
    if (!in_list && scanner.accept("=")) variable.initializer = read_initializer(scanner);
    variables.push_back(variable);
  } while (!in_list && scanner.accept(","));
  return true;
}

}  // namespace cuda_doctor::ptx
