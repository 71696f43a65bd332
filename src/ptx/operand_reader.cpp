#include "ptx/operand_reader.h"

namespace cuda_doctor::ptx {
namespace {

constexpr std::int64_t kWarpSize = 32;

bool ends_operand(std::string_view token) {
  return token.empty() || token == "," || token == ";" || token == "}" || token == ")" ||
         token == "]";
}

std::optional<std::int64_t> accept_signed(Scanner& scanner) {
  const bool is_negative = scanner.accept("-");
  const auto value = scanner.accept("WARP_SZ") ? kWarpSize : scanner.accept_integer();
  if (!value || !is_negative) return value;
  return static_cast<std::int64_t>(0 - static_cast<std::uint64_t>(*value));
}

// `%r1.b0` and `%v.x` are parts of registers; `%tid.x` is not.
Operand operand_named(std::string_view word, const Scopes& scopes) {
  Operand named = scopes.resolve(word.substr(0, word.find('.')));
  if (named.name == word) return named;
  if (named.kind == Operand::Kind::symbol) return {.kind = Operand::Kind::symbol, .name = word};
  return {.elements = {named}};
}

// A number, or a name with an offset.
std::optional<Operand> read_term(Scanner& scanner, const Scopes& scopes) {
  const bool is_negated = scanner.accept("!");
  const std::string_view first = scanner.peek();
  if (first == "-" || first == "WARP_SZ" ||
      (scanner.at_word() && first[0] >= '0' && first[0] <= '9')) {
    const std::optional<std::int64_t> value = accept_signed(scanner);
    if (!value) return std::nullopt;
    return Operand{.kind = Operand::Kind::immediate, .is_negated = is_negated, .value = *value};
  }
  if (!scanner.at_word()) return std::nullopt;
  Operand operand = operand_named(scanner.take(), scopes);
  operand.is_negated = is_negated;
  if (scanner.accept("+") || scanner.peek() == "-") {
    const std::optional<std::int64_t> offset = accept_signed(scanner);
    if (!offset) return std::nullopt;
    operand.value = *offset;
  }
  return operand;
}

std::optional<Operand> read_list(Scanner& scanner, const Scopes& scopes, std::string_view closer) {
  Operand list{.kind = Operand::Kind::list};
  if (scanner.accept(closer)) return list;
  do {
    std::optional<Operand> element = read_term(scanner, scopes);
    if (!element) return std::nullopt;
    list.elements.push_back(std::move(*element));
  } while (scanner.accept(","));
  if (!scanner.accept(closer)) return std::nullopt;
  return list;
}

std::optional<Operand> read_plain(Scanner& scanner, const Scopes& scopes) {
  if (scanner.accept("{")) return read_list(scanner, scopes, "}");
  if (scanner.accept("(")) return read_list(scanner, scopes, ")");
  const bool is_address = scanner.accept("[");
  std::optional<Operand> operand = read_term(scanner, scopes);
  if (!operand || (is_address && !scanner.accept("]"))) return std::nullopt;
  operand->is_address = is_address;
  if (operand->kind == Operand::Kind::immediate || !scanner.accept("|")) return operand;
  const std::optional<Operand> second = read_term(scanner, scopes);
  if (!second) return std::nullopt;
  return Operand{.kind = Operand::Kind::list, .elements = {*operand, *second}};
}

std::optional<Operand> read_other(Scanner& scanner, const Scopes& scopes) {
  if (ends_operand(scanner.peek())) return std::nullopt;
  Operand other{.is_address = scanner.peek() == "["};
  for (int depth = 0; depth > 0 || !ends_operand(scanner.peek());) {
    if (scanner.at_end() || scanner.peek() == ";") return std::nullopt;
    const bool is_word = scanner.at_word();
    const std::string_view token = scanner.take();
    if (token == "{" || token == "(" || token == "[") ++depth;
    if (token == "}" || token == ")" || token == "]") --depth;
    if (is_word && (token[0] < '0' || token[0] > '9')) {
      other.elements.push_back(scopes.resolve(token.substr(0, token.find('.'))));
    }
  }
  return other;
}

}  // namespace

std::optional<Operand> read_operand(Scanner& scanner, const Scopes& scopes) {
  const Scanner start = scanner;
  std::optional<Operand> operand = read_plain(scanner, scopes);
  if (operand && ends_operand(scanner.peek())) return operand;
  scanner = start;
  return read_other(scanner, scopes);
}

}  // namespace cuda_doctor::ptx
