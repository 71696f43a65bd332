#include "definitions/values.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr int kLongestNameChain = 12;

std::optional<ScalarType> scalar_within(const Outline& outline, Tokens type, std::string_view scope,
                                        int depth) {
  static const std::map<std::string_view, ScalarType> kNamed = {{"float", {4, true}},
                                                                {"double", {8, true}},
                                                                {"__half", {2, true}},
                                                                {"half", {2, true}},
                                                                {"__nv_bfloat16", {2, true}},
                                                                {"nv_bfloat16", {2, true}},
                                                                {"char", {1}},
                                                                {"bool", {1}},
                                                                {"short", {2}},
                                                                {"long", {8}},
                                                                {"int", {4}},
                                                                {"unsigned", {4}},
                                                                {"int8_t", {1}},
                                                                {"uint8_t", {1}},
                                                                {"int16_t", {2}},
                                                                {"uint16_t", {2}},
                                                                {"int32_t", {4}},
                                                                {"uint32_t", {4}},
                                                                {"int64_t", {8}},
                                                                {"uint64_t", {8}},
                                                                {"size_t", {8}},
                                                                {"ptrdiff_t", {8}}};
  std::optional<ScalarType> scalar;
  int pointers = 0;
  for (std::size_t at = 0; at < type.size(); ++at) {
    const Token& token = type[at];
    if (token == "<" || token == "(" || (token == "double" && scalar)) return std::nullopt;
    if (token == "*" || token == "&" || token == "[") ++pointers;
    if (token == "[" || token == "=") break;
    if (!token.is_word() || pointers > 0) continue;
    const Definition* alias = scalar ? nullptr : outline.meaning_of(type, at, scope);
    if (alias != nullptr && alias->kind == Definition::Kind::alias && depth < kLongestNameChain) {
      scalar = scalar_within(outline, alias->body, alias->scope, depth + 1);
      if (!scalar) return std::nullopt;
    } else if (kNamed.contains(token.text) &&
               !(scalar && (token == "int" || token == "unsigned" || token == "half"))) {
      scalar = kNamed.at(token.text);
    }
  }
  if (scalar) scalar->pointers += pointers;
  return scalar;
}

using MaybeNumber = std::optional<std::int64_t>;

MaybeNumber literal_value(std::string_view text) {
  if (text == "true" || text == "false") return text == "true";
  std::string digits = replace_all(text, "'", "");
  digits.erase(digits.find_last_not_of("uUlL") + 1);
  const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
  const int base = is_hex ? 16 : digits.starts_with('0') ? 8 : 10;
  std::int64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data() + (is_hex ? 2 : 0), end, value, base);
  return error == std::errc() && stop == end && !text.starts_with('\'') ? MaybeNumber(value)
                                                                        : std::nullopt;
}

MaybeNumber apply_operator(std::string_view name, std::int64_t left, std::int64_t right) {
  // Sizes are small. Past this, what is unsigned and what wraps would have to be known.
  constexpr std::int64_t kLargest = std::int64_t{1} << 31;
  if (left > kLargest || left < -kLargest || right > kLargest || right < -kLargest)
    return std::nullopt;
  if ((name == "/" || name == "%") && right == 0) return std::nullopt;
  if ((name == "<<" || name == ">>") && (right < 0 || right > 31)) return std::nullopt;
  const bool divides = right != 0;
  const std::int64_t shift = right & 31;
  const std::map<std::string_view, std::int64_t> results = {{"||", left != 0 || right != 0},
                                                            {"&&", left != 0 && right != 0},
                                                            {"|", left | right},
                                                            {"^", left ^ right},
                                                            {"&", left & right},
                                                            {"==", left == right},
                                                            {"!=", left != right},
                                                            {"<", left < right},
                                                            {">", left > right},
                                                            {"<=", left <= right},
                                                            {">=", left >= right},
                                                            {"<<", left << shift},
                                                            {">>", left >> shift},
                                                            {"+", left + right},
                                                            {"-", left - right},
                                                            {"*", left * right},
                                                            {"/", divides ? left / right : 0},
                                                            {"%", divides ? left % right : 0}};
  return results.at(name);
}

class Evaluator {
 public:
  Evaluator(const Outline& outline, Tokens tokens, std::string_view scope, int& steps_left)
      : outline_(outline), tokens_(tokens), scope_(scope), steps_left_(steps_left) {}

  MaybeNumber whole() {
    const MaybeNumber value = conditional();
    return at_ == tokens_.size() ? value : std::nullopt;
  }

 private:
  bool take(std::string_view text) {
    if (at_ >= tokens_.size() || tokens_[at_] != text) return false;
    ++at_;
    return true;
  }

  Tokens take_parentheses() {
    const std::size_t open = at_;
    const std::size_t close = closing_bracket(tokens_, open);
    at_ = close + 1;
    return close < tokens_.size() ? tokens_.subspan(open + 1, close - open - 1) : Tokens();
  }

  MaybeNumber conditional() {
    const MaybeNumber condition = binary(1);
    if (!condition || !take("?")) return condition;
    const MaybeNumber if_true = conditional();
    if (!if_true || !take(":")) return std::nullopt;
    const MaybeNumber if_false = conditional();
    return *condition != 0 && if_false ? if_true : if_false;
  }

  MaybeNumber binary(int least) {
    static const std::map<std::string_view, int> kPrecedence = {
        {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
        {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
        {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
    MaybeNumber left = unary();
    while (left && at_ + 1 < tokens_.size()) {
      const std::string_view pair(tokens_[at_].text.data(), 2);
      const bool is_split = tokens_[at_].text.size() == 1 && kPrecedence.contains(pair);
      const auto known = kPrecedence.find(is_split ? pair : tokens_[at_].text);
      if (known == kPrecedence.end() || known->second < least) break;
      at_ += is_split ? 2 : 1;
      const MaybeNumber right = binary(known->second + 1);
      left = right ? apply_operator(known->first, *left, *right) : std::nullopt;
    }
    return left;
  }

  MaybeNumber unary() {
    if (at_ >= tokens_.size() || --steps_left_ < 0) return std::nullopt;
    if (tokens_[at_] == "!" || tokens_[at_] == "-") {
      const std::string_view name = tokens_[at_++] == "!" ? "==" : "-";
      const MaybeNumber operand = unary();
      return operand ? apply_operator(name, 0, *operand) : std::nullopt;
    }
    if (take("sizeof")) {
      const std::optional<ScalarType> type = scalar_type_of(outline_, take_parentheses(), scope_);
      return type ? MaybeNumber(type->pointers > 0 ? 8 : type->size) : std::nullopt;
    }
    if (tokens_[at_] == "(")
      return Evaluator(outline_, take_parentheses(), scope_, steps_left_).whole();
    if (const MaybeNumber literal = literal_value(tokens_[at_].text)) return ++at_, literal;
    return named_value();
  }

  MaybeNumber named_value() {
    take("::");
    while (at_ + 2 < tokens_.size() && tokens_[at_ + 1] == "::") at_ += 2;
    const Definition* meaning =
        at_ < tokens_.size() ? outline_.meaning_of(tokens_, at_++, scope_) : nullptr;
    if (meaning == nullptr ||
        (meaning->kind == Definition::Kind::function && !(take("(") && take(")"))))
      return std::nullopt;
    return Evaluator(outline_, expression_of(*meaning), meaning->scope, steps_left_).whole();
  }

  const Outline& outline_;
  Tokens tokens_;
  std::string_view scope_;
  int& steps_left_;
  std::size_t at_ = 0;
};

}  // namespace

std::optional<ScalarType> scalar_type_of(const Outline& outline, Tokens type,
                                         std::string_view scope) {
  return scalar_within(outline, type, scope, 0);
}

std::optional<std::int64_t> value_of(const Outline& outline, Tokens expression,
                                     std::string_view scope) {
  int steps_left = 500;
  return Evaluator(outline, expression, scope, steps_left).whole();
}

Tokens expression_of(const Definition& definition) {
  const Tokens body = definition.body;
  if (definition.kind == Definition::Kind::constant) return body;
  const bool only_returns = definition.kind == Definition::Kind::function && body.size() > 4 &&
                            body[1] == "return" &&
                            std::ranges::count(body, std::string_view(";"), &Token::text) == 1;
  return only_returns ? body.subspan(2, body.size() - 4) : Tokens();
}

}  // namespace cuda_doctor
