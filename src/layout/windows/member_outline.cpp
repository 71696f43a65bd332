#include "layout/windows/member_outline.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <initializer_list>

#include "util/text.h"

namespace cuda_doctor {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool token_is(Tokens tokens, std::size_t at, std::string_view text) {
  return at < tokens.size() && tokens[at] == text;
}

std::int64_t literal_in(Tokens tokens) {
  while (tokens.size() > 2 && tokens.front() == "(" && tokens.back() == ")") {
    tokens = tokens.subspan(1, tokens.size() - 2);
  }
  if (tokens.size() != 1) return kComputed;
  const std::string_view text = tokens[0].text;
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::int64_t{value} : kComputed;
}

Tokens inside_brackets(Tokens tokens, std::size_t open) {
  return tokens.subspan(open + 1, closing_bracket(tokens, open) - open - 1);
}

void note_attributes(Tokens group, LayoutAttributes& attributes) {
  for (std::size_t at = 0; at < group.size(); ++at) {
    const std::string_view word = group[at].text;
    if (is_one_of(word, {"alignas", "_Alignas", "align", "aligned", "__aligned__"})) {
      const std::int64_t value =
          token_is(group, at + 1, "(") ? literal_in(inside_brackets(group, at + 1)) : kComputed;
      attributes.alignment = std::min(value, attributes.alignment) == kComputed
                                 ? kComputed
                                 : std::max(value, attributes.alignment);
    }
    if (is_one_of(word, {"packed", "__packed__"})) attributes.is_packed = true;
    if (word == "empty_bases") attributes.has_empty_bases = true;
    if (is_one_of(word, {"no_unique_address", "__no_unique_address__"})) {
      attributes.overlap = at > 1 && group[at - 2] == "msvc" ? LayoutAttributes::Overlap::msvc
                                                             : LayoutAttributes::Overlap::standard;
    }
  }
}

// `(*name)`, `(&name)` or `(Class::*name)`, and then parameters or a length.
bool opens_pointer_declarator(Tokens tokens, std::size_t open) {
  const std::size_t close = closing_bracket(tokens, open);
  return close > open + 2 &&
         (tokens[close - 2] == "*" || tokens[close - 2] == "&" || tokens[open + 1] == "*") &&
         (token_is(tokens, close + 1, "(") ||
          (token_is(tokens, close + 1, "[") && !token_is(tokens, close + 2, "[")));
}

// Reads one declarator from `at`, with the type in front of it if `member` has none yet.
// Returns the index of the comma after it, or the size.
std::size_t read_declarator(Tokens tokens, std::size_t at, MemberOutline& member) {
  std::vector<Token> words;
  bool is_named = false;
  while ((at = read_layout_attributes(tokens, at, member.attributes)) < tokens.size()) {
    const Token& token = tokens[at];
    if (is_one_of(token.text, {",", "=", ":", "{"})) break;
    const std::size_t next = after_group(tokens, at);
    if (token == "[") {
      const std::int64_t length = literal_in(inside_brackets(tokens, at));
      constexpr std::int64_t kMostElements = 1LL << 30;
      const bool is_known =
          length != kComputed && member.count != kComputed && member.count < kMostElements;
      member.count = is_known ? member.count * length : kComputed;
      member.is_array = true;
    } else if (token == "(" && opens_pointer_declarator(tokens, at)) {
      const Tokens inner = inside_brackets(tokens, at);
      const auto name = std::find_if(inner.rbegin(), inner.rend(), std::mem_fn(&Token::is_word));
      if (name != inner.rend()) member.name = name->text;
      member.is_pointer = is_named = true;
    } else if (token == "*" || token == "&") {
      member.is_pointer = true;
    } else if (!is_named) {
      std::ranges::copy(tokens.subspan(at, std::min(next, tokens.size()) - at),
                        std::back_inserter(words));
    }
    at = next;
  }
  if (!is_named && !words.empty() && words.back().is_word() &&
      !is_fundamental_type(std::string(words.back().text))) {
    const std::string before = type_text(Tokens(words).first(words.size() - 1));
    if (!member.type.empty() || !(before.empty() || before.ends_with("::"))) {
      member.name = words.back().text;
      words.pop_back();
    }
  }
  if (member.type.empty()) member.type = type_text(words);
  const std::size_t start = at;
  while (at < tokens.size() && tokens[at] != ",") at = after_group(tokens, at);
  member.is_bit_field = token_is(tokens, start, ":");
  if (member.is_bit_field) member.bit_width = literal_in(tokens.subspan(start + 1, at - start - 1));
  return at;
}

// The index after `struct Name : Bases { ... }` or the like; 0 if the tokens do not start so.
std::size_t after_definition(Tokens tokens, bool& has_name) {
  LayoutAttributes ignored;
  std::size_t at = 0;
  while ((at = read_layout_attributes(tokens, at, ignored)) < tokens.size() &&
         type_text(tokens.subspan(at, 1)).empty())
    ++at;
  if (at == tokens.size() || !is_one_of(tokens[at].text, {"struct", "class", "union", "enum"}))
    return 0;
  has_name = tokens[at] == "enum" ||
             !token_is(tokens, read_layout_attributes(tokens, at + 1, ignored), "{");
  while (at < tokens.size() && tokens[at] != "{" && tokens[at] != "=") at = after_group(tokens, at);
  return token_is(tokens, at, "{")
             ? read_layout_attributes(tokens, after_group(tokens, at), ignored)
             : 0;
}

struct MemberStatement {
  std::size_t end = 0;  // at its `;`, or after a function's body
  bool holds_data = true;
};

MemberStatement read_member_statement(Tokens body, std::size_t at) {
  MemberStatement statement;
  LayoutAttributes ignored;
  bool is_function = false;
  bool is_past_name = false;
  while ((at = read_layout_attributes(body, at, ignored)) < body.size() && body[at] != ";") {
    const std::string_view word = body[at].text;
    if (is_one_of(word, {"static", "using", "typedef", "friend", "template", "static_assert"}))
      statement.holds_data = false;
    is_past_name = is_past_name || word == "=" || word == ":" ||
                   (word == "(" && opens_pointer_declarator(body, at));
    const bool is_operand =
        at > 0 && is_one_of(body[at - 1].text, {"decltype", "typeof", "__typeof__"});
    if (word == "operator" || (word == "(" && !is_past_name && !is_operand)) is_function = true;
    at = is_function && word == "<" ? at + 1 : after_group(body, at);
    // Braces that a comma or more braces follow are a constructor's initialiser.
    if (is_function && word == "{" && !token_is(body, at, ",") && !token_is(body, at, "{")) break;
  }
  return {at, statement.holds_data && !is_function};
}

}  // namespace

std::size_t read_layout_attributes(Tokens tokens, std::size_t at, LayoutAttributes& attributes) {
  while (at + 1 < tokens.size()) {
    const bool is_call =
        tokens[at + 1] == "(" &&
        is_one_of(tokens[at].text, {"__attribute__", "__declspec", "alignas", "_Alignas"});
    if (!is_call && (tokens[at] != "[" || tokens[at + 1] != "[")) break;
    const std::size_t end = after_group(tokens, is_call ? at + 1 : at);
    note_attributes(tokens.subspan(at, end - at), attributes);
    at = end;
  }
  return at;
}

std::size_t after_group(Tokens tokens, std::size_t at) {
  const auto after_brackets = [&](std::size_t open) {
    const bool opens = is_one_of(tokens[open].text, {"(", "[", "{"});
    return std::min(tokens.size(), (opens ? closing_bracket(tokens, open) : open) + 1);
  };
  if (tokens[at] != "<") return after_brackets(at);
  int depth = 0;
  for (std::size_t inner = at; inner < tokens.size() && tokens[inner] != ";";
       inner = after_brackets(inner)) {
    // Only a name has arguments: `1 << n` has none.
    if (tokens[inner] == "<" && inner > 0 && tokens[inner - 1].is_word() &&
        !token_is(tokens, inner + 1, "<"))
      ++depth;
    if (tokens[inner] == ">") --depth;
    if (depth <= 0) return inner + 1;
  }
  return at + 1;
}

std::string type_text(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (is_one_of(token.text, {"const", "volatile", "mutable", "typename", "__restrict",
                               "__restrict__", "__extension__"}))
      continue;
    if (!text.empty()) text += ' ';
    text += token.text;
  }
  return text;
}

bool is_fundamental_type(const std::string& text) {
  return !text.empty() && std::ranges::all_of(split(text, ' '), [](const std::string& word) {
    return is_one_of(
        word, {"bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double",
               "wchar_t", "char16_t", "char32_t", "__int8", "__int16", "__int32", "__int64"});
  });
}

std::vector<MemberOutline> read_declarators(Tokens declaration) {
  MemberOutline shared;
  bool has_name = false;
  std::size_t at = after_definition(declaration, has_name);
  if (at > 0) shared.type = "{}";
  if (at == declaration.size())
    return at == 0 || has_name ? std::vector<MemberOutline>() : std::vector{shared};
  at = read_layout_attributes(declaration, at, shared.attributes);
  std::vector<MemberOutline> members;
  for (; at < declaration.size(); ++at) {
    MemberOutline member = shared;
    at = read_declarator(declaration, at, member);
    shared.type = member.type;
    if (!member.is_anonymous_class()) members.push_back(std::move(member));
  }
  return members;
}

std::vector<MemberOutline> read_data_members(Tokens body) {
  std::vector<MemberOutline> members;
  for (std::size_t at = 0; at < body.size();) {
    if (body[at] == ";") {
      ++at;
    } else if (is_one_of(body[at].text, {"public", "protected", "private"})) {
      at += 2;
    } else {
      const MemberStatement statement = read_member_statement(body, at);
      if (statement.holds_data) {
        std::ranges::move(read_declarators(body.subspan(at, statement.end - at)),
                          std::back_inserter(members));
      }
      at = statement.end;
    }
  }
  return members;
}

}  // namespace cuda_doctor
