#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "finding/finding.h"
#include "layout/tokens.h"

namespace cuda_doctor {

// What a declaration at namespace or class scope introduces.
struct Definition {
  enum class Kind { function, prototype, type, alias, constant };

  Kind kind = Kind::function;
  std::string scope;  // "ns::Outer::", without template arguments
  std::string name;
  const Token* anchor = nullptr;  // its name
  Tokens whole;
  Tokens parameters;
  Tokens body;                // of a function; the value of a constant; what an alias stands for
  std::vector<Tokens> shape;  // of a class: its head and its data members
  bool is_vague = false;      // inline or a template: each file that uses it has a copy
  bool is_internal = false;   // static, in an unnamed namespace, or always inlined
  bool has_c_linkage = false;
  bool is_constexpr = false;
  bool is_kernel = false;
  bool is_for_device = false;  // `__device__`, with or without `__host__`
  bool is_for_host = false;    // `__host__` is spelled out

  std::string full_name() const { return scope + name; }
  int first_line() const { return whole.front().line; }
};

// Takes any tokens. What it does not understand is passed over, up to the next `;`.
std::vector<Definition> parse_definitions(Tokens tokens);

// The definitions in the project's own files, as one pass of the preprocessor left them.
class Outline {
 public:
  // Gives the real path of one of the project's files, and nothing for another's.
  using OwnFile = std::function<std::optional<std::string>(const std::string&)>;

  Outline(std::string preprocessed, const OwnFile& own_file);
  Outline(const Outline&) = delete;
  Outline& operator=(const Outline&) = delete;

  const std::vector<Definition>& definitions() const { return definitions_; }
  Location place_of(const Token& token) const;
  // The value of the `#pragma pack` that is in force there; 0 if none is.
  int packing_at(const Token& token) const;

  // In the order of the source.
  std::vector<const Definition*> named(std::string_view name) const;
  // What the word at `at` names when it stands in `scope`, going by its qualifier alone.
  const Definition* meaning_of(Tokens tokens, std::size_t at, std::string_view scope) const;
  // Several, if a macro writes them on one line.
  std::vector<const Definition*> functions_at(const Location& place) const;

 private:
  std::string text_;
  std::vector<Token> tokens_;
  std::map<std::string_view, std::string> paths_;  // by their spelling in line markers
  std::map<const char*, int> packings_;            // from there on
  std::vector<Definition> definitions_;
  std::multimap<std::string_view, const Definition*> by_name_;
  std::multimap<Location, const Definition*> functions_by_end_;
};

// The word before the `::` in front of the token at `at`, past its template arguments.
std::optional<std::size_t> qualifier_of(Tokens tokens, std::size_t at);

// Whether two tokens are written with no blank between them, as the halves of `<=` are.
inline bool touch(const Token& left, const Token& right) {
  return left.text.end() == right.text.begin();
}

}  // namespace cuda_doctor
