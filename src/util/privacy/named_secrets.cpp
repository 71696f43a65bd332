#include "util/privacy/named_secrets.h"

#include <cctype>
#include <optional>

#include "util/matches.h"
#include "util/privacy/secret_words.h"
#include "util/privacy/secrets.h"

namespace cuda_doctor {
namespace {

enum class Spelling {
  assignment,  // NAME=x, #define NAME x, <name>x</name>
  option,      // --name x
  setting,     // name: x, name = x, "name": "x"
  loose,       // name x, or x on the next line
};

struct Mention {
  std::string_view before;  // on its line
  std::string_view name;
  Spelling spelling = Spelling::loose;
  std::string_view rest;  // from the value on
};

bool is_name_letter(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
}

std::optional<std::string_view> match_at_start(std::string_view text, const RE2& pattern) {
  re2::StringPiece match;
  if (!pattern.Match(text, 0, text.size(), RE2::ANCHOR_START, &match, 1)) return std::nullopt;
  return text.substr(0, match.size());
}

bool is_macro(const Mention& mention) {
  static const RE2 kLead(R"((?:#\s*define\s+|(?:-D|--define-macro)[ =]["']?)$)", RE2::Latin1);
  return mention.name.starts_with("-D") || RE2::PartialMatch(mention.before, kLead);
}

// Reads what stands between the name and its value.
bool take_separator(Mention& mention) {
  static const RE2 kEquals("(?::(?:STRING|UNINITIALIZED|INTERNAL))?=", RE2::Latin1);
  static const RE2 kTagEnd(">", RE2::Latin1);
  static const RE2 kBlank(R"([ \t]+)", RE2::Latin1);
  static const RE2 kNextInList(R"(\\?["'], *)", RE2::Latin1);
  static const RE2 kNextLine(R"(["']?:[ \t]*[|>]?-?\r?\n[ \t]+)", RE2::Latin1);
  static const RE2 kSetting(R"((?:(?:\\?["']\]?|\[\w*\])?[ \t]*(?:=>|[:?]?=)|\\?["'] *:|:)[ \t]*)",
                            RE2::Latin1);
  const auto take = [&](const RE2& separator, Spelling spelling) {
    const auto match = match_at_start(mention.rest, separator);
    if (!match) return false;
    mention.rest.remove_prefix(match->size());
    mention.spelling = spelling;
    return true;
  };
  const bool is_option = mention.name.starts_with('-') && !mention.name.starts_with("-D");
  if (take(kEquals, Spelling::assignment) || take(kNextLine, Spelling::loose)) return true;
  if (mention.before.ends_with('<')) return take(kTagEnd, Spelling::assignment);
  if (take(kSetting, Spelling::setting)) return true;
  if (is_option) return take(kBlank, Spelling::option) || take(kNextInList, Spelling::option);
  const bool is_defined = !mention.name.starts_with('-') && is_macro(mention);
  return take(kBlank, is_defined ? Spelling::assignment : Spelling::loose);
}

std::string_view value_of(const Mention& mention, Secrecy secrecy) {
  static const RE2 kQuoted(R"("""[^"]*"""|\\"[^"\n]*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')",
                           RE2::Latin1);
  static const RE2 kWord(R"([^\s=:]\S*)", RE2::Latin1);
  static const RE2 kOpensLine(R"((?:\s*\d+ \|)?[\s-]*)", RE2::Latin1);
  const std::string_view line = mention.rest.substr(0, mention.rest.find_first_of("\r\n"));
  if (const auto quoted = match_at_start(mention.rest, kQuoted)) return *quoted;
  const std::string_view word = match_at_start(line, kWord).value_or(line.substr(0, 0));
  if (word.empty()) return word;
  const char lead = mention.before.empty() ? ' ' : mention.before.back();
  const bool name_is_closed = *mention.name.end() == lead;
  // As a shell line spells it: '-DPASSWORD=two words'
  if ((lead == '\'' || lead == '"') && !name_is_closed) return line.substr(0, line.find(lead));
  if (lead == '<') return line.substr(0, line.find('<'));
  if (lead == '?' || lead == '&') return word.substr(0, word.find('&'));
  if (mention.spelling == Spelling::setting && secrecy == Secrecy::certain &&
      RE2::FullMatch(mention.before, kOpensLine)) {
    return line;
  }
  return word.substr(0, word.find(",-"));  // -Xcompiler joins flags with commas
}

// After `name:` or `name =` there may as well be prose or code.
bool is_secret_setting(const Mention& mention, Secrecy secrecy, std::string_view value) {
  static const RE2 kQuoted(R"(\\?["'].*\w.*)", RE2::Latin1);
  static const RE2 kCode(R"((?:[{\[(<*]|\$[{(]|[\w:.]+\(.*\)).*)", RE2::Latin1);
  static const RE2 kFirstWord(R"(^([A-Za-z_]\w*)(?:$|[\s:;,.)\]]))", RE2::Latin1);
  static const RE2 kParsersWord(R"((?i)(?:expected|invalid|unknown|illegal|bad|last|next) $)",
                                RE2::Latin1);
  static const RE2 kStandsForSecret("(?i)(.*[_-])?(token|auth|jwt|cookie|creds|pass)", RE2::Latin1);
  const bool quoted = RE2::FullMatch(value, kQuoted);
  if (secrecy == Secrecy::possible) {
    return quoted && RE2::FullMatch(mention.name, kStandsForSecret) &&
           !RE2::PartialMatch(mention.before, kParsersWord);
  }
  std::string word;
  return quoted || !(RE2::FullMatch(value, kCode) ||
                     (RE2::PartialMatch(value, kFirstWord, &word) && is_stock_word(word)));
}

bool is_secret_value(const Mention& mention, Secrecy secrecy, std::string_view value) {
  static const RE2 kFileLine(R"(\d+:.*)", RE2::Latin1);
  if (value.empty() || value.starts_with(kRedacted) || value == "...") return false;
  const bool generated = looks_generated(without_punctuation(value));
  const bool certain = secrecy == Secrecy::certain;
  switch (mention.spelling) {
    case Spelling::assignment:
      return true;
    case Spelling::option:
      return !value.starts_with("--") && !is_stock_word(value) &&
             (generated || (!value.starts_with('-') && (certain || mention.name == "--token")));
    case Spelling::setting:
      return !RE2::FullMatch(value, kFileLine) &&
             (generated || is_secret_setting(mention, secrecy, value));
    case Spelling::loose:
      return generated && (certain || mention.name == "token");
  }
  return false;
}

PrivateSpan::Reach reach_of(const Mention& mention, Secrecy secrecy) {
  if (secrecy != Secrecy::certain) return PrivateSpan::Reach::if_generated;
  return is_macro(mention) ? PrivateSpan::Reach::each_word : PrivateSpan::Reach::everywhere;
}

}  // namespace

std::vector<PrivateSpan> find_named_secrets(std::string_view text) {
  constexpr std::size_t kContext = 24;
  static const RE2 kStem("(?i)secret|pass|pw|key|token|cred|auth|jwt|salt|cookie|pat\\b",
                         RE2::Latin1);
  std::vector<PrivateSpan> spans;
  const char* done = text.begin();
  for_each_match(text, kStem, [&](std::string_view stem, std::string_view /*group*/) {
    if (stem.begin() < done) return;
    const char* first = stem.begin();
    while (first > done && is_name_letter(first[-1])) --first;
    done = std::find_if_not(stem.end(), text.end(), is_name_letter);
    std::string_view before(first - std::min<std::size_t>(first - text.begin(), kContext), first);
    before.remove_prefix(before.rfind('\n') + 1);  // npos + 1 is 0
    Mention mention{before, {first, done}};
    mention.rest = std::string_view(done, text.end()).substr(0, kLongestSecret);
    if (!take_separator(mention)) return;
    const Secrecy secrecy = secrecy_of(mention.name);
    if (secrecy == Secrecy::none) return;
    const std::string_view value = value_of(mention, secrecy);
    if (!is_secret_value(mention, secrecy, value)) return;
    spans.push_back({value, {before.begin(), value.end()}, reach_of(mention, secrecy)});
    done = value.end();
  });
  return spans;
}

}  // namespace cuda_doctor
