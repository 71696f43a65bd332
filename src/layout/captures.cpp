#include "layout/captures.h"

#include <algorithm>
#include <cstdlib>

#include "layout/declarations.h"

namespace cuda_doctor {
namespace {

constexpr std::string_view kWrapperState = "(host function)";

// The tokens of the statement that `first` is in, up to and with the lambda's capture list, or for
// a __host__ __device__ lambda up to the end of the call that holds it.
std::vector<Token> read_wrapper_call(Lexer lexer, const Token& first, bool holds_lambda) {
  std::vector<Token> tokens = {first};
  int depth = 0;
  bool in_call = false;
  while (const std::optional<Token> token = lexer.next()) {
    if (*token == ";" && depth == 0) return {};
    if (*token == "(" || *token == "{") ++depth;
    in_call = in_call ||
              (holds_lambda ? *token == "__nv_hdl_create_wrapper" : *token == "{" && depth == 2);
    tokens.push_back(*token);
    if ((*token == ")" || *token == "}") && --depth < 0) return {};
    if (in_call && depth == 0 && *token == (holds_lambda ? ")" : "]")) return tokens;
  }
  return {};
}

// With an init-capture, the call's arguments are expressions rather than names.
bool captures_implicitly(Tokens list) {
  return list.size() > 1 && list[1] == "=" && std::count(list.begin(), list.end(), "=") == 1;
}

std::optional<LambdaSite> site_of_call(Tokens call, bool holds_lambda) {
  std::size_t open = call.size();
  for (std::size_t at = 0; at < call.size(); ++at) {
    if (call[at] == "(") at = closing_bracket(call, open = at);
    if (open < at && at + 1 < call.size() && call[at + 1] == "[" && !holds_lambda) break;
  }
  const std::size_t close = closing_bracket(call, open);
  if (close == call.size()) return std::nullopt;
  const Tokens arguments = call.subspan(open + 1, close - open - 1);
  const Tokens lambda = holds_lambda ? arguments : call.subspan(close + 1);
  const std::string_view text(call.front().text.data(), call[close].text.data());
  LambdaSite site{{marker_path(call[0].file), call[0].line}, lambda_number(text)};
  if (!captures_implicitly(lambda.first(closing_bracket(lambda, 0)))) return site;

  // The names follow the lambda's body, or the tag's `{}`.
  const auto last_brace = std::find(arguments.rbegin(), arguments.rend(), "}");
  for (const Tokens name : split_tokens({last_brace.base(), arguments.end()}, ",")) {
    if (name.empty()) continue;
    if (name.size() > 1 && name.back() != "this") return LambdaSite{site.location, site.number};
    site.captures.emplace_back(name.back().text);
  }
  return site;
}

const LambdaSite* site_of_closure(const Record& wrapper, const Record& closure,
                                  const std::vector<LambdaSite>& sites) {
  const int number = lambda_number(wrapper.name);
  const auto distance = [&](const LambdaSite& site) {
    return std::abs(site.location.line - closure.location.line);
  };
  const LambdaSite* nearest = nullptr;
  for (const LambdaSite& site : sites) {
    if (site.number != number || site.location.file != closure.location.file) continue;
    if (nearest == nullptr || distance(site) < distance(*nearest)) nearest = &site;
    // One macro can make several functions with a lambda each, all on one line.
    const bool same_names =
        site.captures.size() <= closure.fields.size() &&
        std::equal(site.captures.begin(), site.captures.end(), closure.fields.begin(),
                   [](const std::string& name, const Field& field) { return name == field.name; });
    if (same_names && distance(site) == distance(*nearest)) nearest = &site;
  }
  return nearest;
}

}  // namespace

std::vector<LambdaSite> find_lambda_sites(std::string_view host_source) {
  std::vector<LambdaSite> sites;
  Lexer lexer(host_source);
  while (const std::optional<Token> token = lexer.next()) {
    const bool holds_lambda = *token == "__nv_hdl_create_wrapper_t";
    if (!holds_lambda && *token != "__nv_dl_wrapper_t") continue;
    if (std::optional<LambdaSite> site =
            site_of_call(read_wrapper_call(lexer, *token, holds_lambda), holds_lambda)) {
      sites.push_back(std::move(*site));
    }
  }
  return sites;
}

bool is_lambda_wrapper(const Record& host) {
  return host.name.starts_with("__nv_dl_wrapper_t<") ||
         host.name.starts_with("__nv_hdl_wrapper_t<");
}

int lambda_number(std::string_view type_name) {
  const std::size_t tag =
      std::min(type_name.find("__nv_dl_tag<"), type_name.find("__nv_dl_trailing_return_tag<"));
  if (tag == std::string_view::npos) return 0;
  int depth = 0;
  int number = 0;
  for (const Token& token : tokenize(type_name.substr(tag))) {
    if (token == "<") ++depth;
    if (token == ">" && --depth == 0) break;
    number = std::atoi(std::string(token.text).c_str());
  }
  return number;
}

void name_captures(const TypeGraph& host_graph, Record& wrapper, Record& closure,
                   const std::vector<LambdaSite>& sites) {
  std::erase_if(wrapper.fields, [](const Field& field) { return field.name.empty(); });
  const bool has_state = wrapper.name.starts_with("__nv_hdl") && !wrapper.fields.empty();
  for (Field& field : closure.fields) {
    if (!field.name.starts_with("__T")) continue;
    field.name = has_state && &field == &closure.fields.back() ? kWrapperState : "this";
  }
  const LambdaSite* site = site_of_closure(wrapper, closure, sites);
  const std::size_t captured = wrapper.fields.size() - (has_state ? 1 : 0);
  const bool names_known = site != nullptr && site->captures.size() == captured;
  for (std::size_t index = 0; index < wrapper.fields.size(); ++index) {
    Field& field = wrapper.fields[index];
    if (index == captured) {
      field.name = kWrapperState;
    } else if (names_known) {
      field.name = site->captures[index];
    } else if (index < closure.fields.size()) {
      field.name = closure.fields[index].name;
    }
    if (!field.type.is_record_value()) continue;
    const Record& held = host_graph[field.type.record];
    if (held.name.starts_with("__nv_lambda_array_wrapper<") && held.fields.size() == 1) {
      field.type = held.fields[0].type;
    }
  }
}

}  // namespace cuda_doctor
