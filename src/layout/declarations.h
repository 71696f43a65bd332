#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "layout/lowered.h"
#include "layout/tokens.h"

namespace cuda_doctor {

struct Declaration {
  std::string_view name;
  TypeUse type;  // of a function, its result
  std::int64_t bit_width = -1;
  bool is_typedef = false;
  bool is_kernel = false;
  bool is_shared = false;
  bool is_packed = false;
  bool is_function = false;
  std::vector<Declaration> parameters;
};

// Parses declarations of lowered C, and adds the structs that they define to a LoweredSource.
class DeclarationParser {
 public:
  explicit DeclarationParser(LoweredSource& source);

  // One declaration with one declarator, up to its `;`, initialiser or body.
  Declaration parse(Tokens tokens);

  bool starts_type(const Token& token) const;
  void set_packing(int packing) { packing_ = packing; }

 private:
  std::size_t parse_specifiers(Tokens tokens, Declaration& declaration);
  std::size_t parse_struct(Tokens tokens, std::size_t at, TypeUse& type);
  std::size_t parse_enum(Tokens tokens, std::size_t at, TypeUse& type);
  void parse_declarator(Tokens tokens, Declaration& declaration);
  void parse_suffixes(Tokens tokens, Declaration& declaration);
  void define_struct(int index, Tokens body);
  int struct_named(std::string_view tag);

  LoweredSource& source_;
  std::unordered_map<std::string_view, int> tags_;
  std::unordered_map<std::string_view, TypeUse> typedefs_;
  std::unordered_map<std::string_view, std::int64_t> enum_sizes_;
  int packing_ = 0;
  int depth_ = 0;
};

// The pieces between the separators that stand outside all brackets.
std::vector<Tokens> split_tokens(Tokens tokens, std::string_view separator);

}  // namespace cuda_doctor
