#include "report/secrets.h"

#include <re2/re2.h>

#include <algorithm>

namespace cuda_doctor {
namespace {

void remember_secret(std::string_view value, std::set<std::string>& removed) {
  constexpr std::string_view kPunctuation = "\\\"':,;.()";
  // Elsewhere, a short value, a number or a plain word more likely means something else.
  static const RE2 kAmbiguous(R"(.{0,5}|\d{0,8}|[a-z_]{0,11}|u?int\d+_t|<redacted>)", RE2::Latin1);
  value.remove_prefix(std::min(value.find_first_not_of(kPunctuation), value.size()));
  value = value.substr(0, value.find_last_not_of(kPunctuation) + 1);
  if (!RE2::FullMatch(value, kAmbiguous)) removed.emplace(value);
}

// `lead` matches a name, its one group, and what stands between it and its value.
void remove_named_values(std::string& text, const RE2& lead, std::set<std::string>& removed) {
  static const RE2 kValue(R"((\\"[^"\n]*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s=]\S*))",
                          RE2::Latin1);
  static const RE2 kUpToQuote(R"(([^'\n]+))", RE2::Latin1);
  std::string result;
  const char* copied = text.data();
  re2::StringPiece rest(text);
  for (re2::StringPiece name; RE2::FindAndConsume(&rest, lead, &name);) {
    if (!is_secret_name({name.data(), name.size()})) continue;
    // As a shell line spells it: '-DPASSWORD=two words'
    const bool quoted_whole =
        std::string_view(copied, name.data()).ends_with('\'') && !rest.empty() && rest[0] != '\'';
    re2::StringPiece value;
    if (!RE2::Consume(&rest, quoted_whole ? kUpToQuote : kValue, &value)) continue;
    remember_secret({value.data(), value.size()}, removed);
    result.append(copied, value.data()).append(kRedacted);
    copied = rest.data();
  }
  if (!result.empty()) text = result.append(copied, rest.data() + rest.size());
}

}  // namespace

bool is_secret_name(std::string_view name) {
  static const RE2 kFlagPrefix("^-D");
  static const RE2 kHump("([a-z0-9])([A-Z])");
  static const RE2 kSecret(
      "(?i)secret|passw(or)?d|passphrase|credential|(api|access|private|license)_?key|"
      "(auth|access|api)token|(^|[_-])(token|key|pass|pat|auth|salt|cookie|creds)([_-]|\\d*$)|._"
      "pwd$");
  static const RE2 kAboutOne(
      "(?i)[_-](t|type|size|len|length|bits|bytes|count|dim|width|block|tile|stride|limit|file|"
      "path|dir)$|(^|_)(max|min|num|per|use|has|have|enable|single|two|multi)_");
  std::string words(name);
  RE2::Replace(&words, kFlagPrefix, "");
  RE2::GlobalReplace(&words, kHump, "\\1_\\2");
  return RE2::PartialMatch(words, kSecret) && !RE2::PartialMatch(words, kAboutOne);
}

std::string remove_secrets(std::string text, std::set<std::string>& removed) {
  static const RE2 kAssignment(R"(([\w-]+)(?::(?:STRING|UNINITIALIZED))?=)", RE2::Latin1);
  static const RE2 kDefinition(R"(#[ \t]*define[ \t]+(\w+)[ \t]+)", RE2::Latin1);
  static const RE2 kSetting(R"re(\b([A-Z][A-Z0-9]*_[A-Z0-9_]+|PASSWORD)"?(?:: | = ))re",
                            RE2::Latin1);
  static const RE2 kOption(R"((?:^|\s)(--(?:password|token|api-key|secret)) +)", RE2::Latin1);
  static const RE2 kToken(
      R"(\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|hf_[A-Za-z0-9]{30,}|)"
      R"(sk-[\w-]{20,}|nvapi-[\w-]{20,}|pypi-[\w-]{40,}|xox[abprs]-[\w-]{10,}|AIza[\w-]{35}|)"
      R"(A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*))",
      RE2::Latin1);
  static const RE2 kLabelled(R"((?i)(\bserial(?: number)? *: *|\b(?:GPU|MIG)-))"
                             R"((?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{10,}))"
                             R"(|(authorization: *(?:\w+ +)?)[\w.+/=-]{8,})",
                             RE2::Latin1);
  static const RE2 kAddress(R"((://)[^\s/@]+@)", RE2::Latin1);
  for (const RE2* lead : {&kAssignment, &kDefinition, &kSetting, &kOption}) {
    remove_named_values(text, *lead, removed);
  }
  RE2::GlobalReplace(&text, kToken, kRedacted);
  RE2::GlobalReplace(&text, kLabelled, "\\1\\2<redacted>");
  RE2::GlobalReplace(&text, kAddress, "\\1<redacted>@");
  return text;
}

std::string remove_secret_argument(std::string argument, std::set<std::string>& removed) {
  static const RE2 kWhole(R"((?s)([\w-]+)=(.+))", RE2::Latin1);
  std::string name;
  std::string value;
  if (!RE2::FullMatch(argument, kWhole, &name, &value) || !is_secret_name(name)) {
    return remove_secrets(std::move(argument), removed);
  }
  remember_secret(value, removed);
  return name.append("=").append(kRedacted);
}

}  // namespace cuda_doctor
