#include "layout/windows/member_pointers.h"

#include <fmt/format.h>

#include <algorithm>

#include "layout/type_names.h"
#include "layout/windows/member_outline.h"
#include "layout/windows/skeleton.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// MSVC's pointers to members grow with the kind of inheritance in their class.
std::string inheritance_of(const TypeGraph& graph, const Record& record) {
  std::string kind = "Single";
  int bases = 0;
  for (const Field& field : record.fields) {
    if (field.role == Field::Role::member || field.type.record == kNoRecord) continue;
    const Record& base = graph[field.type.record];
    const std::string inherited = inheritance_of(graph, base);
    if (field.role == Field::Role::virtual_base || inherited == "Virtual") return "Virtual";
    if (++bases > 1 || inherited == "Multiple" ||
        is_polymorphic(graph, record) != is_polymorphic(graph, base)) {
      kind = "Multiple";
    }
  }
  return kind;
}

}  // namespace

std::string member_pointer_spelling(const TypeUse& type, const TypeGraph& graph) {
  return fmt::format(
      "{}Pointer<{}Class>", type.size == 8 ? "Member" : "Method",
      type.owner == kNoRecord ? "Incomplete" : inheritance_of(graph, graph[type.owner]));
}

std::map<std::size_t, TypeUse> member_pointer_parameters(const std::string& symbol,
                                                         const TypeGraph& graph) {
  const std::string signature = demangle(symbol);
  if (!contains(signature, "::*")) return {};
  const std::vector<Token> tokens = tokenize(signature);
  std::size_t open = 0;
  for (std::size_t at = 0; at < tokens.size(); at = after_group(tokens, at)) open = at;

  std::map<std::size_t, TypeUse> parameters;
  std::size_t position = 0;
  int depth = 0;
  std::string_view owner;
  for (std::size_t at = open + 1; at + 2 < tokens.size();
       at = tokens[at] == "<" ? after_group(tokens, at) : at + 1) {
    depth += static_cast<int>(tokens[at] == "(") - static_cast<int>(tokens[at] == ")");
    if (tokens[at] == "," && depth == 0) ++position;
    if (tokens[at].is_word()) owner = tokens[at].text;
    if (tokens[at] != "::" || tokens[at + 1] != "*" || depth > 1) continue;
    // `void (Class::*)(int)`
    const bool is_method = depth == 1 && at + 3 < tokens.size() && tokens[at + 3] == "(";
    TypeUse type{TypeUse::Kind::member_pointer, "member pointer", is_method ? 16 : 8};
    const auto record = std::ranges::find_if(
        graph, [&](const Record& other) { return simple_name(other.name) == owner; });
    if (record != graph.end()) type.owner = static_cast<int>(record - graph.begin());
    if (depth == 0 || is_method) parameters.try_emplace(position, type);
  }
  return parameters;
}

}  // namespace cuda_doctor
