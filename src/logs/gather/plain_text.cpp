#include "logs/gather/plain_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "logs/signatures.h"
#include "util/unicode.h"

namespace cuda_doctor::logs {
namespace {

constexpr char kEscape = '\x1b';

// The length of the terminal sequence at the start of `text`.
std::size_t escape_length(std::string_view text) {
  if (text.starts_with("\x1b]")) {
    const std::size_t end = text.find_first_of("\a\x1b", 2);
    if (end == std::string_view::npos) return 2;
    return text[end] == '\a' ? end + 1 : std::min(end + 2, text.size());
  }
  if (text.starts_with("\x1b(")) return std::min<std::size_t>(3, text.size());
  if (!text.starts_with("\x1b[")) return 1;
  std::size_t end = 2;
  while (end < text.size() && text[end] >= ' ' && text[end] < '@') ++end;
  return std::min(end + 1, text.size());
}

// The length of a colour code whose escape character was dropped or spelt out in copying.
std::size_t broken_colour_length(std::string_view text) {
  const std::size_t bracket =
      text.substr(0, sizeof "\\u001b").find('[', text.starts_with("^[") ? 2 : 0);
  if (bracket == std::string_view::npos) return 0;
  constexpr std::array kEscapes = {"",      "^[",      "\\e", "\\033", "#033",
                                   "\\x1b", "\\u001b", "␛",   "←",     "\uFFFD"};
  if (std::ranges::find(kEscapes, text.substr(0, bracket)) == kEscapes.end()) return 0;
  std::size_t end = text.find_first_not_of("0123456789;", bracket + 1);
  if (end == std::string_view::npos || text[end] != 'm') return 0;
  const std::string erase = std::string(text.substr(0, bracket)) + "[K";
  if (text.substr(++end).starts_with(erase)) return end + erase.size();
  const bool has_number = end > bracket + 2 && text.substr(end, 1) != "]";
  return has_number || bracket > 0 ? end : 0;
}

struct Replacement {
  char plain;  // 0: nothing
  std::size_t length;
};

// The plain form of the character at the start of `text`, which is not a letter or digit of ASCII.
Replacement plain_form(std::string_view text) {
  const char first = text[0];
  if (first == kEscape) return {0, escape_length(text)};
  if (first == '\'' || first == '`') return {'"', 1};
  if (first == '\t') return {' ', 1};
  if (static_cast<unsigned char>(first) < ' ') return {0, 1};
  if (const std::size_t length = broken_colour_length(text)) return {0, length};
  if (text.starts_with("\\\"") || text.starts_with("\\'")) return {'"', 2};
  for (const std::string_view quote : {"\\u0022", "\\u0027", "\\u0060"}) {
    if (first == '\\' && text.starts_with(quote)) return {'"', quote.size()};
  }
  if (static_cast<unsigned char>(first) < 0xC2) return {first, 1};
  // The last four are gcc's quotes as Windows shows them in its two western code pages.
  for (const std::string_view quote : {"‘", "’", "“", "”", "„", "‚", "«\u00A0", "« ", "\u00A0»",
                                       "«", "「", "」", "»", "â€˜", "â€™", "ΓÇÿ", "ΓÇÖ"}) {
    if (text.starts_with(quote)) return {'"', quote.size()};
  }
  if (text.starts_with("\u00A0")) return {' ', 2};
  if (text.starts_with("：")) return {':', 3};
  if (text.starts_with("\uFEFF")) return {0, 3};
  return {first, 1};
}

constexpr std::array<bool, 256> kOrdinary = [] {
  std::array<bool, 256> ordinary{};
  for (char c = ' '; c <= '~'; ++c) {
    ordinary[c] = std::string_view("'`\\[^#").find(c) == std::string_view::npos;
  }
  return ordinary;
}();

class Translator {
 public:
  std::string operator()(std::string text) const {
    re2::StringPiece phrase;
    for (std::size_t from = 0;
         any_phrase_.Match(text, from, text.size(), RE2::UNANCHORED, &phrase, 1);) {
      const std::string& english = english_.at(std::string(phrase));
      const auto start = static_cast<std::size_t>(phrase.data() - text.data());
      text.replace(start, phrase.size(), english);
      from = start + english.size();
    }
    return text;
  }

 private:
  static Values plain_phrases() {
    Values english;
    for (const auto& [phrase, meaning] : catalog().translations)
      english[plain_text(phrase)] = meaning;
    return english;
  }

  static std::string any_of(const Values& english) {
    std::vector<std::string> choices;
    for (const auto& entry : english) choices.push_back(RE2::QuoteMeta(entry.first));
    return fmt::to_string(fmt::join(choices, "|"));
  }

  Values english_ = plain_phrases();
  RE2 any_phrase_{any_of(english_), RE2::Latin1};
};

}  // namespace

std::string plain_text(std::string_view raw) {
  std::string text(raw.size(), '\0');
  char* out = text.data();
  char last = 0;
  bool in_french_quote = false;  // its closing mark has a space before it, and opens in German
  for (std::size_t i = 0; i < raw.size();) {
    Replacement next{raw[i], 1};
    if (!kOrdinary[static_cast<unsigned char>(raw[i])]) {
      const std::string_view rest = raw.substr(i);
      if (in_french_quote && last == ' ' && rest.starts_with("»")) --out;
      next = plain_form(rest);
      if (next.plain == '"' && rest[0] != '\'') in_french_quote = rest.starts_with("« ");
    }
    i += next.length;
    if (next.plain == 0 || (next.plain == ' ' && last == ' ')) continue;
    *out++ = last = next.plain;
  }
  text.resize(out - text.data());
  return text;
}

std::string in_english(std::string plain) {
  static const Translator translate;
  return translate(std::move(plain));
}

std::size_t width_of(std::string_view raw) {
  std::size_t width = 0;
  for (std::size_t escape = 0; (escape = raw.find(kEscape)) != std::string_view::npos;) {
    width += display_width(raw.substr(0, escape));
    raw.remove_prefix(escape + escape_length(raw.substr(escape)));
  }
  return width + display_width(raw);
}

std::string harmless(std::string_view raw) {
  static const RE2 unprintable(R"([\x00-\x1F\x7F-\x9F\x{202A}-\x{202E}\x{2066}-\x{2069}\x{FEFF}])");
  std::string text;
  for (std::size_t i = 0; i < raw.size();) {
    if (raw[i] != kEscape) text += raw[i] == '\t' ? ' ' : raw[i];
    i += raw[i] == kEscape ? escape_length(raw.substr(i)) : 1;
  }
  text = valid_utf8(text);
  RE2::GlobalReplace(&text, unprintable, "");
  return text;
}

}  // namespace cuda_doctor::logs
