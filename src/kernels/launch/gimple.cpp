#include "kernels/launch/gimple.h"

#include <algorithm>
#include <charconv>

#include "util/text.h"

namespace cuda_doctor::gimple {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool is_name_letter(char letter) {
  return is_digit(letter) || (to_lower(letter) >= 'a' && to_lower(letter) <= 'z') ||
         letter == '_' || letter == '$' || letter == '#' || letter < 0;
}

// A dot before a digit is part of a name that gcc made up; any other selects a member.
std::string_view leading_name(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() &&
         (is_name_letter(text[end]) ||
          (text[end] == '.' && end + 1 < text.size() && is_digit(text[end + 1])))) {
    ++end;
  }
  return text.substr(0, end);
}

// The first `wanted` that is outside all brackets and strings.
std::size_t find_outside(std::string_view text, std::string_view wanted) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (in_string) {
      if (letter == '\\') ++at;
      in_string = letter != '"';
    } else if (depth == 0 && text.substr(at).starts_with(wanted)) {
      return at;
    } else {
      in_string = letter == '"';
      if (letter == '(' || letter == '[' || letter == '{') ++depth;
      if (letter == ')' || letter == ']' || letter == '}') --depth;
    }
  }
  return kNowhere;
}

std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == kNowhere ? "" : text.substr(at + mark.size());
}

Names split_outside(std::string_view text, std::string_view separator) {
  Names pieces;
  while (!text.empty()) {
    const std::size_t end = find_outside(text, separator);
    pieces.push_back(text.substr(0, end));
    text = end == kNowhere ? "" : text.substr(end + separator.size());
  }
  return pieces;
}

std::string_view in_parentheses(std::string_view text) {
  text = after(text, "(");
  return text.substr(0, find_outside(text, ")"));
}

Statement assembly_of(std::string_view line) {
  Statement statement{.kind = Statement::Kind::assembly};
  const std::string_view inside = in_parentheses(line);
  statement.text = after(inside, "\"");
  statement.text = statement.text.substr(0, statement.text.find('"'));
  for (const std::string_view input : split_outside(after(inside, "\" :  : "), ", ")) {
    statement.operands.push_back(after(input, "\" "));
  }
  return statement;
}

Statement phi_of(std::string_view line) {
  Statement statement{.kind = Statement::Kind::phi, .result = leading_name(line)};
  std::string_view inputs = after(line, "PHI <");
  if (inputs.ends_with('>')) inputs.remove_suffix(1);
  for (const std::string_view input : split_outside(inputs, ", ")) {
    statement.operands.push_back(input.substr(0, input.rfind('(')));
  }
  return statement;
}

Statement condition_of(std::string_view line) {
  Statement statement{.kind = Statement::Kind::condition};
  const Names words = split_outside(in_parentheses(line), " ");
  if (!words.empty()) statement.operands.push_back(words.front());
  if (words.size() > 1) statement.operands.push_back(words.back());
  while (!(line = after(line, ", case ")).empty()) {
    statement.operands.push_back(line.substr(0, line.find_first_of(": ")));
  }
  return statement;
}

std::optional<Statement> statement_of(std::string_view line) {
  if (line.starts_with("# ")) {
    return contains(line, " = PHI <") ? std::optional(phi_of(line.substr(2))) : std::nullopt;
  }
  if (line.starts_with("__asm__")) return assembly_of(line);
  if (line.starts_with("if (") || line.starts_with("switch (")) return condition_of(line);
  line = line.substr(0, find_outside(line, ";"));
  if (line.starts_with("return ")) {
    return Statement{.kind = Statement::Kind::returns, .text = line.substr(7)};
  }
  Statement statement{.text = line};
  if (const std::size_t equals = find_outside(line, " ="); equals != kNowhere) {
    statement.result = line.substr(0, equals);
    statement.text = after(line.substr(equals + 2), " ");
  }
  const std::size_t space = find_outside(statement.text, " ");
  if (space != kNowhere && statement.text.substr(space).starts_with(" (") &&
      !statement.text.starts_with('(')) {
    statement.kind = Statement::Kind::call;
    statement.operands = split_outside(in_parentheses(statement.text.substr(space)), ", ");
    statement.text = statement.text.substr(0, space);
  } else if (statement.result.empty()) {
    return std::nullopt;
  }
  return statement;
}

// "float st[10];" or "void (*<T3a>) (int) f;"
std::string_view declared_name(std::string_view line) {
  line = line.substr(0, std::min(line.find(" = "), line.find(" [value-expr")));
  return leading_name(line.substr(line.rfind(' ') + 1));
}

void read_property(std::string_view line, Symbol& symbol) {
  if (line.starts_with("  Type: ")) {
    symbol.is_function = line.starts_with("  Type: function");
    symbol.is_defined = contains(line, " definition");
  } else if (line.starts_with("  Visibility: ")) {
    symbol.is_public = contains(line, " public");
  } else if (line.starts_with("  Address is taken")) {
    symbol.is_address_taken = true;
  } else if (line.starts_with("  Calls: ")) {
    for (const std::string_view word : split_outside(line.substr(9), " ")) {
      if (contains(word, "/")) symbol.callees.push_back(word.substr(0, word.rfind('/')));
    }
  }
}

}  // namespace

std::optional<Symbols> read_symbols(std::string_view dump) {
  if (!contains(dump, "Symbol table:\n")) return std::nullopt;
  Symbols symbols;
  Symbol* symbol = nullptr;
  // A body shows no linker's name, but the bodies come in the order of the table.
  std::vector<Symbol*> owners;
  Names bodies;
  const char* body_start = nullptr;
  for (const std::string_view line : split_lines(after(dump, "Symbol table:\n"))) {
    if (body_start != nullptr) {
      if (line != "}") continue;
      bodies.emplace_back(body_start, line.data());
      body_start = nullptr;
    } else if (line == "{") {
      body_start = line.data() + 1;
    } else if (!line.starts_with(' ')) {
      const std::string_view word = line.substr(0, line.find(' '));
      symbol = contains(word, "/") ? &symbols[word.substr(0, word.rfind('/'))] : nullptr;
    } else if (symbol != nullptr) {
      read_property(line, *symbol);
      if (symbol->is_defined && line.starts_with("  Function flags:") && contains(line, " body")) {
        owners.push_back(symbol);
      }
    }
  }
  if (owners.size() != bodies.size()) return std::nullopt;
  for (std::size_t index = 0; index < owners.size(); ++index) owners[index]->body = bodies[index];
  return symbols;
}

Function read_function(std::string_view body) {
  Function function;
  std::map<std::int64_t, int> index_of_block;
  std::vector<std::pair<std::size_t, std::int64_t>> edges;
  bool in_successors = false;
  for (std::string_view line : split_lines(body)) {
    line = trim(line);
    if (line.starts_with(";;   basic block ")) {
      const auto number = number_of(leading_name(after(line, "block ")));
      index_of_block[number.value_or(-1)] = static_cast<int>(function.blocks.size());
      function.blocks.emplace_back();
      in_successors = false;
    } else if (function.blocks.empty()) {
      if (line.ends_with(';')) function.variables.push_back(declared_name(line));
    } else if (line.starts_with(";;")) {
      in_successors = in_successors || contains(line, "succ:");
      if (line.ends_with(" EXIT"))
        function.returning.push_back(static_cast<int>(function.blocks.size()) - 1);
      const auto target = number_of(line.substr(line.rfind(' ') + 1));
      if (in_successors && target) edges.emplace_back(function.blocks.size() - 1, *target);
    } else if (std::optional<Statement> statement = statement_of(line)) {
      function.blocks.back().push_back(*std::move(statement));
    }
  }
  function.successors.resize(function.blocks.size());
  for (const auto& [from, to] : edges) {
    if (index_of_block.contains(to)) function.successors[from].push_back(index_of_block[to]);
  }
  return function;
}

std::optional<std::int64_t> number_of(std::string_view operand) {
  if (operand.ends_with('B')) operand.remove_suffix(1);
  const bool is_negative = operand.starts_with('-');
  if (is_negative) operand.remove_prefix(1);
  std::uint64_t value = 0;
  const char* end = operand.data() + operand.size();
  const auto read = std::from_chars(operand.data(), end, value);
  if (read.ec != std::errc() || read.ptr != end) return std::nullopt;
  return static_cast<std::int64_t>(is_negative ? 0 - value : value);
}

Base base_of(std::string_view place) {
  while (place.starts_with('(')) place.remove_prefix(1);
  if (place.starts_with("MEM[") || place.starts_with("MEM <")) {
    const std::string_view cast = after(place, "[(");
    const std::size_t end = find_outside(cast, ")");
    if (end == kNowhere) return {};
    const std::string_view address = cast.substr(end + 1);
    if (address.starts_with('&')) return {leading_name(address.substr(1)), false};
    return {leading_name(address), true};
  }
  if (place.starts_with('*')) return {leading_name(place.substr(1)), true};
  const std::string_view name = leading_name(place);
  const std::string_view rest = place.substr(name.size());
  return {name, rest.starts_with("->") || rest.starts_with("(D)->")};
}

Names names_in(std::string_view expression) {
  Names names;
  char before = ' ';
  while (!expression.empty()) {
    const std::string_view name = leading_name(expression);
    if (!name.empty() && !is_digit(name[0]) && before != '.' && before != '>')
      names.push_back(name);
    const std::size_t length = std::max<std::size_t>(name.size(), 1);
    before = expression[length - 1];
    expression.remove_prefix(length);
  }
  return names;
}

}  // namespace cuda_doctor::gimple
