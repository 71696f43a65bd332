#include "layout/declarations.h"

#include <algorithm>
#include <charconv>
#include <unordered_set>

namespace cuda_doctor {
namespace {

using Kind = TypeUse::Kind;

constexpr int kMaxDeclarationDepth = 200;
constexpr std::int64_t kMaxElements = 1LL << 40;

bool is_qualifier(const Token& token) {
  static const std::unordered_set<std::string_view> kWords = {
      "const",        "volatile",        "static",
      "extern",       "register",        "inline",
      "__inline__",   "__restrict__",    "__extension__",
      "__device__",   "__constant__",    "__managed__",
      "__var_used__", "__no_sc__",       "__grid_constant__",
      "__noinline__", "__forceinline__", "__device_builtin__",
      "typedef",      "__global__",      "__shared__"};
  return kWords.contains(token.text);
}

bool is_arithmetic_word(const Token& token) {
  static const std::unordered_set<std::string_view> kWords = {
      "void", "char", "short", "int", "long", "signed", "unsigned", "float", "double"};
  return kWords.contains(token.text);
}

void add_arithmetic_word(std::string_view word, TypeUse& type) {
  if (!type.is_scalar()) type = {Kind::integer, "", 4};
  type.name += type.name.empty() ? std::string(word) : " " + std::string(word);
  if (word == "void") type = {Kind::nothing, "void"};
  if (word == "char") type.size = 1;
  if (word == "short") type.size = 2;
  if (word == "long" || word == "double") type.size = 8;
  if (word == "float" || word == "double") type.kind = Kind::floating;
  if (type.name == "long double") type.kind = Kind::long_double;
}

std::uint64_t number_in(const Token& token) {
  std::uint64_t value = 0;
  std::from_chars(token.text.data(), token.text.data() + token.text.size(), value);
  return value;
}

std::int64_t count_in(Tokens tokens, std::size_t at) {
  if (at >= tokens.size()) return 0;
  return static_cast<std::int64_t>(std::min<std::uint64_t>(number_in(tokens[at]), kMaxElements));
}

bool is_macro_call(Tokens tokens, std::size_t at) {
  return at + 1 < tokens.size() && tokens[at].text.starts_with("__") && tokens[at + 1] == "(";
}

// Reads the `__attribute__((...))`, or a macro like it, at `at`. Returns the index after it.
std::size_t read_attribute(Tokens tokens, std::size_t at, std::int64_t& alignment, bool& packed) {
  const std::size_t end = closing_bracket(tokens, at + 1);
  for (; at < end; ++at) {
    if (tokens[at] == "__aligned__") alignment = std::max(alignment, count_in(tokens, at + 2));
    if (tokens[at] == "__packed__") packed = true;
  }
  return std::min(end + 1, tokens.size());
}

// The fewest bytes, from `size` up, that hold every enumerator.
std::int64_t size_of_enum(Tokens body, std::int64_t size) {
  std::uint64_t next = 0;
  std::uint64_t largest = 0;
  bool is_signed = false;
  for (const Tokens enumerator : split_tokens(body, ",")) {
    const auto number = std::ranges::find_if(enumerator, number_in);
    const bool is_negative = std::count(enumerator.begin(), enumerator.end(), "-") > 0;
    if (enumerator.size() > 1) next = number == enumerator.end() ? 0 : number_in(*number);
    largest = std::max(largest, is_negative ? next - 1 : next);
    next = is_negative ? 0 : next + 1;
    is_signed = is_signed || is_negative;
  }
  while (size < 8 && largest >> (8 * size - (is_signed ? 1 : 0)) != 0) size *= 2;
  return size;
}

void add_pointer(TypeUse& type) {
  ++type.pointers;
  type.rank = 0;
  type.count = 1;
  type.alignment = 0;
}

}  // namespace

std::vector<Tokens> split_tokens(Tokens tokens, std::string_view separator) {
  std::vector<Tokens> pieces;
  std::size_t start = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == "(" || tokens[at] == "[" || tokens[at] == "{") {
      at = closing_bracket(tokens, at);
    } else if (tokens[at] == separator) {
      pieces.push_back(tokens.subspan(start, at - start));
      start = at + 1;
    }
  }
  if (start < tokens.size()) pieces.push_back(tokens.subspan(start));
  return pieces;
}

DeclarationParser::DeclarationParser(LoweredSource& source) : source_(source) {
  typedefs_["wchar_t"] = {Kind::integer, "wchar_t", 4};
}

bool DeclarationParser::starts_type(const Token& token) const {
  return token.is_word() &&
         (token == "struct" || token == "union" || token == "enum" || is_arithmetic_word(token) ||
          is_qualifier(token) || typedefs_.contains(token.text));
}

Declaration DeclarationParser::parse(Tokens tokens) {
  Declaration declaration;
  if (++depth_ < kMaxDeclarationDepth) {
    parse_declarator(tokens.subspan(parse_specifiers(tokens, declaration)), declaration);
  }
  --depth_;
  if (declaration.is_typedef) {
    TypeUse& type = typedefs_[declaration.name] = declaration.type;
    if (declaration.is_function) type = {};
    if (declaration.name == "__nv_bool") type.name = "bool";
  }
  return declaration;
}

std::size_t DeclarationParser::parse_specifiers(Tokens tokens, Declaration& declaration) {
  TypeUse& type = declaration.type;
  std::int64_t alignment = 0;
  std::size_t at = 0;
  while (at < tokens.size() && tokens[at].is_word()) {
    const Token& word = tokens[at];
    const bool has_type = !type.name.empty() || type.kind != Kind::nothing || type.pointers > 0;
    if (word == "struct" || word == "union") {
      at = parse_struct(tokens, at, type);
    } else if (word == "enum") {
      at = parse_enum(tokens, at, type);
    } else if (is_arithmetic_word(word)) {
      add_arithmetic_word(tokens[at++].text, type);
    } else if (is_qualifier(word)) {
      declaration.is_typedef = declaration.is_typedef || word == "typedef";
      declaration.is_kernel = declaration.is_kernel || word == "__global__";
      declaration.is_shared = declaration.is_shared || word == "__shared__";
      ++at;
    } else if (const auto known = typedefs_.find(word.text);
               !has_type && known != typedefs_.end()) {
      type = known->second;
      if (type.name.empty()) type.name = "?";
      ++at;
    } else if (is_macro_call(tokens, at) && (!has_type || word == "__attribute__")) {
      at = read_attribute(tokens, at, alignment, declaration.is_packed);
    } else if (!has_type) {
      type = {Kind::builtin, std::string(tokens[at++].text)};
    } else {
      break;
    }
  }
  type.alignment = std::max(type.alignment, alignment);
  return at;
}

int DeclarationParser::struct_named(std::string_view tag) {
  if (const auto known = tags_.find(tag); known != tags_.end()) return known->second;
  const int index = static_cast<int>(source_.structs.size());
  source_.structs.push_back({std::string(tag)});
  source_.graph.emplace_back();
  if (!tag.empty()) tags_[tag] = index;
  return index;
}

std::size_t DeclarationParser::parse_struct(Tokens tokens, std::size_t at, TypeUse& type) {
  const Token& keyword = tokens[at++];
  const bool has_tag = at < tokens.size() && tokens[at].is_word();
  const int index = struct_named(has_tag ? tokens[at++].text : "");
  type = {Kind::record, "", 0, index};
  if (at == tokens.size() || tokens[at] != "{") return at;

  const std::size_t close = closing_bracket(tokens, at);
  define_struct(index, tokens.subspan(at + 1, close - at - 1));
  source_.graph[index].is_union = keyword == "union";
  source_.graph[index].location = {marker_path(keyword.file), keyword.line};
  LoweredStruct& defined = source_.structs[index];
  bool is_packed = false;
  for (at = std::min(close + 1, tokens.size()); is_macro_call(tokens, at);) {
    at = read_attribute(tokens, at, defined.alignment, is_packed);
  }
  defined.is_packed = defined.is_packed || is_packed;
  for (LoweredField& field : defined.fields) field.is_packed = field.is_packed || is_packed;
  return at;
}

void DeclarationParser::define_struct(int index, Tokens body) {
  std::vector<LoweredField> fields;
  bool is_packed = packing_ > 0;
  for (const Tokens piece : split_tokens(body, ";")) {
    const Declaration member = parse(piece);
    fields.push_back({std::string(member.name), member.type, member.bit_width, member.is_packed});
    is_packed = is_packed || member.is_packed;
  }
  LoweredStruct& defined = source_.structs[index];
  defined.fields = std::move(fields);
  defined.is_defined = true;
  defined.is_packed = is_packed;
  defined.packing = packing_;
}

std::size_t DeclarationParser::parse_enum(Tokens tokens, std::size_t at, TypeUse& type) {
  const std::string_view tag =
      ++at < tokens.size() && tokens[at].is_word() ? tokens[at++].text : "";
  std::int64_t& size = enum_sizes_.try_emplace(tag, 4).first->second;
  if (at < tokens.size() && tokens[at] == "{") {
    const std::size_t close = closing_bracket(tokens, at);
    const Tokens rest = tokens.subspan(close);
    const bool is_packed = std::count(rest.begin(), rest.end(), "__packed__") > 0;
    size = size_of_enum(tokens.subspan(at + 1, close - at - 1), is_packed ? 1 : 4);
    at = std::min(close + 1, tokens.size());
  }
  type = {Kind::enumeration, "enum", size};
  return at;
}

// C declarators read inside out: first the stars, then the suffixes, then what is in parentheses.
void DeclarationParser::parse_declarator(Tokens tokens, Declaration& declaration) {
  std::size_t at = 0;
  for (; at < tokens.size() && (tokens[at] == "*" || is_qualifier(tokens[at])); ++at) {
    if (tokens[at] != "*") continue;
    if (std::exchange(declaration.is_function, false)) declaration.type = {};
    add_pointer(declaration.type);
  }
  Tokens inner;
  if (at + 1 < tokens.size() && tokens[at] == "__val_param") ++at;
  if (at < tokens.size() && tokens[at].is_word() && tokens[at] != "__attribute__") {
    declaration.name = tokens[at++].text;
  } else if (at + 1 < tokens.size() && tokens[at] == "(" && !starts_type(tokens[at + 1])) {
    const std::size_t close = closing_bracket(tokens, at);
    inner = tokens.subspan(at + 1, close - at - 1);
    at = std::min(close + 1, tokens.size());
  }
  parse_suffixes(tokens.subspan(at), declaration);
  if (!inner.empty() && ++depth_ < kMaxDeclarationDepth) parse_declarator(inner, declaration);
  if (!inner.empty()) --depth_;
}

void DeclarationParser::parse_suffixes(Tokens tokens, Declaration& declaration) {
  TypeUse& type = declaration.type;
  for (std::size_t at = 0; at < tokens.size();) {
    if (tokens[at] == "[") {
      const std::int64_t length = count_in(tokens, at + 1);
      type.count = length > 0 && type.count > kMaxElements / length ? 0 : type.count * length;
      ++type.rank;
      at = closing_bracket(tokens, at) + 1;
    } else if (tokens[at] == "(") {
      const std::size_t close = closing_bracket(tokens, at);
      declaration.is_function = true;
      declaration.parameters.clear();
      for (const Tokens piece : split_tokens(tokens.subspan(at + 1, close - at - 1), ",")) {
        if (piece.size() != 1 || piece[0] != "void") declaration.parameters.push_back(parse(piece));
      }
      at = close + 1;
    } else if (tokens[at] == ":") {
      declaration.bit_width = count_in(tokens, at + 1);
      at += 2;
    } else if (is_macro_call(tokens, at)) {
      at = read_attribute(tokens, at, type.alignment, declaration.is_packed);
    } else {
      return;
    }
  }
}

}  // namespace cuda_doctor
