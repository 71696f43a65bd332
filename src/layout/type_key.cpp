#include "layout/type_key.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <set>
#include <vector>

#include "util/hash.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

using Pieces = std::vector<std::string>;

Pieces pieces_of_name(const std::string& name) {
  static const RE2 kPiece(R"(\s*((?:u8|[LuU])?'(?:\\.|[^'])+'|-?[\w$\x80-\xff]+|::|\S))",
                          RE2::Latin1);
  Pieces pieces;
  re2::StringPiece rest(name);
  for (std::string piece; RE2::Consume(&rest, kPiece, &piece);) pieces.push_back(piece);
  return pieces;
}

std::int64_t character_value(std::string_view literal) {
  constexpr std::string_view kEscapes = "abtnvfr";
  const std::string body(literal.substr(literal.find('\'') + 1));
  if (body[0] != '\\') return static_cast<unsigned char>(body[0]);
  if (contains("xuU", body.substr(1, 1))) return std::strtoll(&body[2], nullptr, 16);
  if (body[1] >= '0' && body[1] <= '7') return std::strtoll(&body[1], nullptr, 8);
  const std::size_t escape = kEscapes.find(body[1]);
  return escape == std::string_view::npos ? body[1] : '\a' + static_cast<int>(escape);
}

// The value of a number, a character or a truth value; empty for any other piece.
std::string literal_value(const std::string& piece) {
  static const RE2 kNumber(R"((-?\d+)[uUlL]*)");
  if (piece == "true" || piece == "false") return piece;
  if (piece == "nullptr") return "0";
  if (std::string digits; RE2::FullMatch(piece, kNumber, &digits)) return digits;
  if (piece.size() < 3 || !piece.ends_with('\'')) return "";
  const std::int64_t value = character_value(piece);
  // gcc extends the sign of a negative char, and clang does not.
  return std::to_string(piece[0] == '\'' ? value & 0xFF : value);
}

// Specifiers may come in any order, and `int` goes without saying beside a size or a sign.
std::string canonical_specifiers(std::multiset<std::string> words, const std::string& named) {
  const auto has = [&](const char* word) { return words.contains(word); };
  if (has("short") || has("long") || has("unsigned")) words.erase("int");
  if (!has("char")) words.erase("signed");
  std::string text = named;
  for (const std::string& word : words) text += " " + word;
  return text;
}

class NameParser {
 public:
  NameParser(const std::string& name, const Enumerators& enumerators)
      : pieces_(pieces_of_name(name)), enumerators_(enumerators) {}

  std::string whole() {
    std::string text;
    while (at_ < pieces_.size()) {
      text += argument(0);
      text += take();
    }
    return text;
  }

 private:
  static constexpr int kDeepest = 500;

  std::string_view peek() const {
    return at_ < pieces_.size() ? std::string_view(pieces_[at_]) : "";
  }
  std::string take() { return at_ < pieces_.size() ? pieces_[at_++] : ""; }
  bool at_end_of_argument() const { return contains(",>)]", peek()); }

  // After the opening bracket.
  std::string list(const char* close, int depth) {
    std::string text = argument(depth);
    while (peek() == ",") {
      ++at_;
      text += "," + argument(depth);
    }
    if (peek() == close) ++at_;
    return text;
  }

  // One template argument or parameter: a value, or specifiers and what makes them a pointer.
  std::string argument(int depth) {
    static const std::set<std::string_view> kSpecifiers = {
        "const", "volatile", "signed", "unsigned", "short",
        "long",  "int",      "char",   "double",   "__int128"};
    std::multiset<std::string> specifiers;
    std::string named;
    std::string declarator;
    while (!at_end_of_argument() && depth < kDeepest) {
      const std::string piece = take();
      std::string& text = declarator.empty() ? named : declarator;
      if (const std::string value = literal_value(piece); !value.empty()) {
        // What stands before a value is a cast to the parameter's type, which only some print.
        named = value;
        declarator.clear();
      } else if (piece == "<") {
        text += "<" + list(">", depth + 1) + ">";
      } else if (piece == "(" || piece == "[") {
        declarator += bracketed(piece, depth);
      } else if (piece == "*" || piece == "&") {
        declarator += piece;
      } else if (declarator.empty() && kSpecifiers.contains(piece)) {
        specifiers.insert(piece);
      } else if (piece != "struct" && piece != "class" && piece != "enum" && piece != "union") {
        text += piece;
      }
    }
    if (const auto value = enumerators_.find(named); depth > 0 && value != enumerators_.end()) {
      named = std::to_string(value->second);
    }
    return canonical_specifiers(std::move(specifiers), named) + declarator;
  }

  std::string bracketed(const std::string& open, int depth) {
    const char* close = open == "(" ? ")" : "]";
    std::string inner = list(close, depth + 1);
    // gcc writes an address as `(& object)`.
    if (inner.size() > 1 && inner[0] == '&' && at_end_of_argument()) return inner;
    return open + (inner == "void" ? "" : inner) + close;
  }

  Pieces pieces_;
  const Enumerators& enumerators_;
  std::size_t at_ = 0;
};

}  // namespace

std::string canonical_type(const std::string& name, const Enumerators& enumerators) {
  static const RE2 kTag(R"(\[abi:\w+\])");
  std::string plain = replace_all(name, "decltype(nullptr)", "std::nullptr_t");
  RE2::GlobalReplace(&plain, kTag, "");
  return NameParser(plain, enumerators).whole();
}

std::string type_key(const std::string& name, const Enumerators& enumerators) {
  return contains(name, "<") ? hash_of(canonical_type(name, enumerators)).substr(0, 16) : "";
}

}  // namespace cuda_doctor
