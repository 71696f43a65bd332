#include "definitions/outline.h"

#include <algorithm>

namespace cuda_doctor {

std::optional<std::size_t> qualifier_of(Tokens tokens, std::size_t at) {
  if (at < 2 || tokens[at - 1] != "::") return std::nullopt;
  at -= 2;
  for (int angles = 0; at > 0 && (angles > 0 || tokens[at] == ">"); --at)
    angles += static_cast<int>(tokens[at] == ">") - static_cast<int>(tokens[at] == "<");
  return tokens[at].is_word() ? std::optional(at) : std::nullopt;
}

Outline::Outline(std::string preprocessed, const OwnFile& own_file)
    : text_(std::move(preprocessed)) {
  Lexer lexer(text_);
  std::map<std::string_view, bool> is_own;
  std::string_view file;
  bool in_own_file = false;
  while (const std::optional<Token> token = lexer.next()) {
    if (token->file.data() != file.data()) {
      file = token->file;
      const auto [known, is_new] = is_own.try_emplace(file);
      if (const auto path = is_new ? own_file(marker_path(file)) : std::nullopt) {
        known->second = true;
        paths_[file] = *path;
      }
      in_own_file = known->second;
    }
    if (!in_own_file) continue;
    if (lexer.packing() != packing_at(*token)) packings_[token->text.data()] = lexer.packing();
    tokens_.push_back(*token);
  }

  definitions_ = parse_definitions(tokens_);
  for (const Definition& definition : definitions_) {
    by_name_.emplace(definition.name, &definition);
    if (definition.kind == Definition::Kind::function)
      functions_by_end_.emplace(place_of(definition.whole.back()), &definition);
  }
}

Location Outline::place_of(const Token& token) const {
  return {paths_.at(token.file), token.line};
}

int Outline::packing_at(const Token& token) const {
  const auto after = packings_.upper_bound(token.text.data());
  return after == packings_.begin() ? 0 : std::prev(after)->second;
}

std::vector<const Definition*> Outline::named(std::string_view name) const {
  std::vector<const Definition*> found;
  for (auto [each, end] = by_name_.equal_range(name); each != end; ++each)
    found.push_back(each->second);
  return found;
}

const Definition* Outline::meaning_of(Tokens tokens, std::size_t at, std::string_view scope) const {
  if (at > 0 && (tokens[at - 1] == "." || tokens[at - 1] == "->")) return nullptr;
  auto [each, end] = by_name_.equal_range(tokens[at].text);
  if (each == end) return nullptr;
  const std::optional<std::size_t> qualifier = qualifier_of(tokens, at);
  const std::string ending = qualifier ? "::" + std::string(tokens[*qualifier].text) + "::" : "";
  const Definition* best = nullptr;
  for (; each != end; ++each) {
    const Definition& candidate = *each->second;
    if (candidate.kind == Definition::Kind::prototype) continue;
    // Only a class sees its later members.
    const bool is_later = candidate.whole.data() > &tokens[at];
    if (is_later && (candidate.scope != scope || best != nullptr)) continue;
    const bool is_seen =
        qualifier ? ("::" + candidate.scope).ends_with(ending) : scope.starts_with(candidate.scope);
    if (is_seen && (best == nullptr || candidate.scope.size() >= best->scope.size()))
      best = &candidate;
  }
  return best;
}

std::vector<const Definition*> Outline::functions_at(const Location& place) const {
  std::vector<const Definition*> found;
  for (auto each = functions_by_end_.lower_bound(place);
       each != functions_by_end_.end() && each->first.file == place.file &&
       each->second->first_line() <= place.line;
       ++each) {
    found.push_back(each->second);
  }
  return found;
}

}  // namespace cuda_doctor
