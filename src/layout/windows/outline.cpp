#include "layout/windows/outline.h"

#include <algorithm>
#include <optional>

#include "layout/windows/member_outline.h"

namespace cuda_doctor {
namespace {

// The tokens from `at` up to the next `;` outside brackets.
Tokens rest_of_statement(Tokens tokens, std::size_t at) {
  std::size_t end = at;
  while (end < tokens.size() && tokens[end] != ";" && tokens[end] != "}")
    end = after_group(tokens, end);
  return tokens.subspan(at, end - at);
}

struct DefinitionHead {
  std::string_view name;
  LayoutAttributes attributes;
  Tokens bases;  // of an enumeration, its underlying type
  std::size_t open = 0;
};

// From after `struct`, `class`, `union` or `enum`. Nothing if no definition follows.
std::optional<DefinitionHead> read_definition_head(Tokens tokens, std::size_t at) {
  DefinitionHead head;
  while ((at = read_layout_attributes(tokens, at, head.attributes)) < tokens.size() &&
         tokens[at] != ":" && tokens[at] != "{") {
    // A macro from a header that was not read may stand before the name.
    const std::size_t next = after_group(tokens, at);
    const bool is_macro_call = tokens[at] == "(" && next < tokens.size() && tokens[next].is_word();
    if (!tokens[at].is_word() && tokens[at] != "::" && tokens[at] != "<" && !is_macro_call)
      return std::nullopt;
    if (tokens[at].is_word() && tokens[at] != "final") head.name = tokens[at].text;
    at = next;
  }
  const std::size_t colon = at;
  while (at < tokens.size() && tokens[at] != "{" && tokens[at] != ";") at = after_group(tokens, at);
  if (at == tokens.size() || tokens[at] != "{") return std::nullopt;
  if (at > colon) head.bases = tokens.subspan(colon + 1, at - colon - 1);
  head.open = at;
  return head;
}

void add_alias(SourceOutline& outline, std::string_view name, const std::string& type) {
  if (name.empty()) return;
  const auto [known, is_new] = outline.aliases.try_emplace(std::string(name), type);
  if (known->second != type) known->second.clear();
}

void note_alias(Tokens tokens, std::size_t at, SourceOutline& outline) {
  if (tokens[at] == "typedef") {
    for (const MemberOutline& alias : read_declarators(rest_of_statement(tokens, at + 1))) {
      add_alias(outline, alias.name, alias.is_pointer || alias.is_array ? "" : alias.type);
    }
  } else if (tokens[at] == "using" && at + 3 < tokens.size() && tokens[at + 2] == "=") {
    add_alias(outline, tokens[at + 1].text, type_text(rest_of_statement(tokens, at + 3)));
  } else if (tokens[at] == "enum") {
    // MSVC makes an `int` of every enumeration that names no type.
    if (const auto head = read_definition_head(tokens, at + 1)) {
      add_alias(outline, head->name, head->bases.empty() ? "int" : type_text(head->bases));
    }
  }
}

}  // namespace

SourceOutline read_outline(std::string_view text, const std::set<std::string, std::less<>>& names) {
  std::vector<Token> all;
  std::vector<std::pair<std::size_t, int>> keywords;  // each with the packing there
  Lexer lexer(text);
  while (const std::optional<Token> token = lexer.next()) {
    const bool is_keyword = *token == "struct" || *token == "class" || *token == "union";
    if (is_keyword && (all.empty() || all.back() != "enum"))
      keywords.emplace_back(all.size(), lexer.packing());
    all.push_back(*token);
  }
  const Tokens tokens = all;
  SourceOutline outline;
  for (std::size_t at = 0; at < tokens.size(); ++at) note_alias(tokens, at, outline);
  for (const auto& [at, packing] : keywords) {
    std::optional<DefinitionHead> head = read_definition_head(tokens, at + 1);
    if (!head || !(head->name.empty() || names.contains(head->name))) continue;
    const std::size_t close = closing_bracket(tokens, head->open);
    read_layout_attributes(tokens, close + 1, head->attributes);
    outline.classes.push_back(
        {std::string(head->name),
         {marker_path(tokens[at].file), tokens[at].line},
         type_text(head->bases),
         packing,
         head->attributes,
         read_data_members(tokens.subspan(head->open + 1, close - head->open - 1))});
  }
  return outline;
}

}  // namespace cuda_doctor
