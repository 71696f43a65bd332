#include "report/fingerprint.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "util/files.h"
#include "util/hash.h"

// The patterns here are part of the recipe, and stay as they are when redaction learns more.
namespace cuda_doctor {
namespace {

constexpr std::string_view kMask = "<redacted>";

bool is_masked_name(std::string_view name) {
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

// `lead` matches a name, its one group, and what stands between it and its value.
void mask_named_values(std::string& text, const RE2& lead) {
  static const RE2 kValue(R"((\\"[^"\n]*\\"|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s=]\S*))",
                          RE2::Latin1);
  static const RE2 kUpToQuote(R"(([^'\n]+))", RE2::Latin1);
  std::string result;
  const char* copied = text.data();
  re2::StringPiece rest(text);
  for (re2::StringPiece name; RE2::FindAndConsume(&rest, lead, &name);) {
    if (!is_masked_name({name.data(), name.size()})) continue;
    // As a shell line spells it: '-DPASSWORD=two words'
    const bool quoted_whole =
        std::string_view(copied, name.data()).ends_with('\'') && !rest.empty() && rest[0] != '\'';
    re2::StringPiece value;
    if (!RE2::Consume(&rest, quoted_whole ? kUpToQuote : kValue, &value)) continue;
    result.append(copied, value.data()).append(kMask);
    copied = rest.data();
  }
  if (!result.empty()) text = result.append(copied, rest.data() + rest.size());
}

std::string masked_text(std::string text) {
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
    mask_named_values(text, *lead);
  }
  RE2::GlobalReplace(&text, kToken, kMask);
  RE2::GlobalReplace(&text, kLabelled, "\\1\\2<redacted>");
  RE2::GlobalReplace(&text, kAddress, "\\1<redacted>@");
  return text;
}

std::string masked_subject(const std::string& subject) {
  static const RE2 kWhole(R"((?s)([\w-]+)=.+)", RE2::Latin1);
  std::string name;
  if (!RE2::FullMatch(subject, kWhole, &name) || !is_masked_name(name)) return masked_text(subject);
  return name.append("=").append(kMask);
}

}  // namespace

std::string without_folders(std::string text) {
  static const RE2 kFolders(R"([^\s<(,=]*/)", RE2::Latin1);
  RE2::GlobalReplace(&text, kFolders, "");
  return text;
}

std::string fingerprint_of(const Finding& finding, bool with_file) {
  static const RE2 kLambda(R"(lambda at .*?:\d+(?::\d+)?)", RE2::Latin1);
  std::string subject = masked_subject(finding.subject);
  RE2::GlobalReplace(&subject, kLambda, "lambda");
  const fs::path file = with_file && finding.location ? finding.location->file : "";
  return hash_of(
      fmt::format("{}\n{}\n{}", finding.rule, without_folders(subject), file.filename().string()));
}

}  // namespace cuda_doctor
