#include "logs/rules/values.h"

#include <algorithm>

namespace cuda_doctor::logs {
namespace {

// The index of the brace that closes the one at the start of `text`.
std::size_t closing_brace(std::string_view text) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '{') ++depth;
    if (text[i] == '}' && --depth == 0) return i;
  }
  return text.size();
}

std::optional<std::string> fill_field(std::string_view field, const Values& values) {
  if (field.starts_with('?')) return fill(field.substr(1), values).value_or("");
  const std::size_t bar = field.find('|');
  if (const auto value = values.find(field.substr(0, bar)); value != values.end()) {
    return value->second;
  }
  if (bar == std::string_view::npos) return std::nullopt;
  return fill(field.substr(bar + 1), values);
}

void add_cells(const Values& cells, Values& values) {
  for (const auto& [name, cell] : cells) {
    const std::string value = fill(cell, values).value_or("");
    if (!value.empty()) values.emplace(name, value);
  }
}

}  // namespace

std::optional<std::string_view> capture(const std::string& pattern, std::string_view text,
                                        Values& values) {
  const RE2& regex = compiled(pattern);
  std::vector<re2::StringPiece> groups(regex.NumberOfCapturingGroups() + 1);
  if (!regex.Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(),
                   static_cast<int>(groups.size()))) {
    return std::nullopt;
  }
  for (const auto& [index, name] : regex.CapturingGroupNames()) {
    const re2::StringPiece group = groups[index];
    if (!group.empty()) values.emplace(name, std::string(group.data(), group.size()));
  }
  return std::string_view(groups[0].data(), groups[0].size());
}

void look_up(const std::vector<ValueTable>& tables, std::string_view surroundings, Values& values) {
  for (const ValueTable& table : tables) {
    const auto source = values.find(table.from);
    const std::string_view text = source != values.end() ? source->second
                                  : table.from.empty()   ? surroundings
                                                         : "";
    if (text.empty() || values.contains(table.unless)) continue;
    for (const ValueTable::Row& row : table.rows) {
      if (!capture(row.pattern, text, values)) continue;
      add_cells(row.cells, values);
      break;
    }
  }
}

std::optional<std::string> fill(std::string_view text, const Values& values) {
  std::string result;
  for (std::size_t open = 0; (open = text.find('{')) != std::string_view::npos;) {
    result += text.substr(0, open);
    text.remove_prefix(open);
    const std::size_t close = closing_brace(text);
    const auto field = fill_field(text.substr(1, close - 1), values);
    if (!field) return std::nullopt;
    result += *field;
    text.remove_prefix(std::min(close + 1, text.size()));
  }
  return result.append(text);
}

}  // namespace cuda_doctor::logs
