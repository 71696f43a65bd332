#include "definitions/pass_values.h"

#include <fmt/format.h>

#include <algorithm>

#include "definitions/values.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

bool is_number_token(const Token& token) {
  return (token.text[0] >= '0' && token.text[0] <= '9') || token == "true" || token == "false";
}

// The token at `at`, or the widest parentheses around it that hold only numbers and operators.
Tokens operand_at(Tokens line, std::size_t at) {
  Tokens widest = line.subspan(at, 1);
  for (std::size_t open = at + 1;
       open-- > 0 && (!line[open].is_word() || is_number_token(line[open]));) {
    const std::size_t close = line[open] == "(" ? closing_bracket(line, open) : 0;
    if (close < at || close >= line.size() ||
        (open > 0 && line[open - 1].is_word() && line[open - 1] != "return"))
      continue;
    const Tokens group = line.subspan(open, close - open + 1);
    if (std::ranges::none_of(group,
                             [](const Token& token) { return token.is_word() || token == ","; }))
      widest = group;
  }
  return widest;
}

TwoValues two_numbers(std::int64_t on_host, std::int64_t on_device) {
  return {.on_host = std::to_string(on_host),
          .on_device = std::to_string(on_device),
          .is_flag = (on_host | on_device) == 1};
}

// `int n`, as a local, a parameter or a template's parameter.
bool declares(const Definition& function, std::string_view name) {
  const Tokens tokens = function.whole;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const Token& before = tokens[at - 1];
    if (tokens[at] == name && before.is_word() && before != "return" && before != "case" &&
        before != "else" && before != "const")
      return true;
  }
  return false;
}

}  // namespace

const Definition* PassValues::partner_of(const Definition& definition, const Outline& own,
                                         const Outline& other) {
  const auto namesakes = [&](const Outline& outline) {
    std::vector<const Definition*> found = outline.named(definition.name);
    std::erase_if(found, [&](const Definition* each) {
      return each->kind != definition.kind || each->scope != definition.scope;
    });
    return found;
  };
  const std::vector<const Definition*> mine = namesakes(own);
  const std::vector<const Definition*> theirs = namesakes(other);
  if (mine.size() == theirs.size())
    return theirs[std::ranges::find(mine, &definition) - mine.begin()];
  const auto same_place = std::ranges::find_if(theirs, [&](const Definition* each) {
    return other.place_of(*each->anchor) == own.place_of(*definition.anchor);
  });
  return same_place == theirs.end() ? nullptr : *same_place;
}

// A name that only one definition has may come through `using`, or through an alias of its class.
const Definition* PassValues::likely_meaning(Tokens tokens, std::size_t at,
                                             std::string_view scope) const {
  if (const Definition* meaning = host_.meaning_of(tokens, at, scope)) return meaning;
  const std::vector<const Definition*> all = host_.named(tokens[at].text);
  if (all.size() != 1 || (at > 0 && (tokens[at - 1] == "." || tokens[at - 1] == "->")))
    return nullptr;
  const std::optional<std::size_t> qualifier = qualifier_of(tokens, at);
  const bool is_librarys = qualifier && contains(" std cub thrust cuda numeric_limits ",
                                                 fmt::format(" {} ", tokens[*qualifier].text));
  return is_librarys ? nullptr : all[0];
}

std::optional<TwoValues> PassValues::of_word(const Definition& function, Tokens tokens,
                                             std::size_t at) {
  const Definition* meaning =
      tokens[at].is_word() ? likely_meaning(tokens, at, function.scope) : nullptr;
  if (meaning == nullptr) return std::nullopt;
  // Of a type, only the size is a value.
  if (meaning->kind == Definition::Kind::alias && (at < 2 || tokens[at - 2] != "sizeof"))
    return std::nullopt;
  std::optional<TwoValues> values = of_definition(*meaning);
  return values && declares(function, tokens[at].text) ? std::nullopt : values;
}

std::optional<TwoValues> PassValues::of_definition(const Definition& definition) {
  constexpr int kDeepest = 50;
  const auto [known, is_new] = known_.try_emplace(&definition);
  const bool has_value =
      definition.kind == Definition::Kind::alias || !expression_of(definition).empty();
  if (!is_new || !has_value || depth_ > kDeepest) return known->second;
  ++depth_;
  if (const Definition* partner = partner_of(definition, host_, device_))
    known->second = compare(definition, *partner);
  --depth_;
  return known->second;
}

std::optional<TwoValues> PassValues::compare(const Definition& definition,
                                             const Definition& partner) {
  const auto named = [&](TwoValues values, const std::string& name) {
    values.name = name;
    values.origin = definition.anchor;
    return values;
  };
  if (definition.kind == Definition::Kind::alias) {
    const auto on_host = scalar_type_of(host_, definition.body, definition.scope);
    const auto on_device = scalar_type_of(device_, partner.body, partner.scope);
    if (!on_host || !on_device || on_host->pointers > 0 || on_host->size == on_device->size)
      return std::nullopt;
    return named(two_numbers(on_host->size, on_device->size),
                 fmt::format("sizeof({})", definition.full_name()));
  }
  const Tokens expression = expression_of(definition);
  const auto on_host = value_of(host_, expression, definition.scope);
  const auto on_device = value_of(device_, expression_of(partner), partner.scope);
  if (on_host && on_host == on_device) return std::nullopt;
  for (std::size_t at = 0; at < expression.size(); ++at) {
    std::optional<TwoValues> source = of_word(definition, expression, at);
    if (!source) continue;
    // What is chosen by a flag is no flag itself.
    if (on_host && on_device) source->is_flag = two_numbers(*on_host, *on_device).is_flag;
    return source;
  }
  std::optional<TwoValues> values =
      on_host && on_device ? two_numbers(*on_host, *on_device)
                           : of_line(expression, expression_of(partner), definition.scope);
  if (!values) return std::nullopt;
  values = named(*values, definition.full_name());
  if (definition.kind == Definition::Kind::function) values->origin = expression.data();
  return values;
}

std::optional<TwoValues> PassValues::of_line(Tokens on_host, Tokens on_device,
                                             std::string_view scope) const {
  std::size_t at = 0;
  while (at < on_host.size() && at < on_device.size() && on_host[at] == on_device[at].text) ++at;
  if (at == on_host.size() || at == on_device.size()) return std::nullopt;
  const auto host_value = value_of(host_, operand_at(on_host, at), scope);
  const auto device_value = value_of(device_, operand_at(on_device, at), scope);
  std::optional<TwoValues> values;
  if (host_value && device_value) {
    if (*host_value != *device_value) values = two_numbers(*host_value, *device_value);
  } else if (is_number_token(on_host[at]) && is_number_token(on_device[at])) {
    values = {.on_host = std::string(on_host[at].text),
              .on_device = std::string(on_device[at].text)};
  }
  if (values) values->origin = &on_host[at];
  return values;
}

}  // namespace cuda_doctor
