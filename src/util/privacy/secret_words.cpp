#include "util/privacy/secret_words.h"

#include <re2/re2.h>

#include <string>

namespace cuda_doctor {

Secrecy secrecy_of(std::string_view name) {
  static const RE2 kFlagPrefix("^-D", RE2::Latin1);
  static const RE2 kWordBreak("([a-z0-9])([A-Z])|-", RE2::Latin1);
  static const RE2 kAboutOne(
      "(?i)_(t|type|size|len|length|bits|bytes|count|dim|width|block|tile|stride|limit|file|path|"
      "dir|sock|stdin|name|error|exception|warning)$|"
      "(^|_)(max|min|num|per|no|use|has|have|enable|single|two|multi)_|(?-i:^PWD$)",
      RE2::Latin1);
  static const RE2 kCertain(
      "(?i)(secret|passw(or)?d|passphrase|credentials?|_pwd|(db|user|admin|smtp|proxy)_?pass|"
      "(api|app|access|private|licen[cs]e|secret|auth|signing|encryption|master|account|client|"
      "deploy|subscription)_?key(_id)?|(access|auth|api|bearer|refresh|session|security|private|"
      "job|deploy|github|gitlab|hf|npm|pypi)_?token|(?-i:^([A-Z0-9_]+_)?TOKEN))_?\\d*$",
      RE2::Latin1);
  static const RE2 kPossible(
      "(?i)secret|passw(or)?d|passphrase|credential|(api|access|private|license)_?key|"
      "(^|_)(token|key|pass|pwd?|pat|auth|jwt|salt|cookie|creds)(_|\\d*$)",
      RE2::Latin1);
  std::string words(name);
  RE2::Replace(&words, kFlagPrefix, "");
  RE2::GlobalReplace(&words, kWordBreak, "\\1_\\2");
  if (RE2::PartialMatch(words, kAboutOne)) return Secrecy::none;
  if (RE2::PartialMatch(words, kCertain)) return Secrecy::certain;
  return RE2::PartialMatch(words, kPossible) ? Secrecy::possible : Secrecy::none;
}

bool looks_generated(std::string_view value) {
  static const RE2 kOrdinary(R"(.{0,5}|[\d.]{0,8}|0x[\da-fA-F]{1,8}|__\w+|\w+_t|(sm|compute)_\w+|)"
                             R"((u?(char|short|int|long|longlong)|float|double|half|bfloat)\d+|)"
                             R"([.~]*/[\w./-]*|.*(::|->|[\s(\[<]).*)",
                             RE2::Latin1);
  static const RE2 kIrregular(R"(.*\d.*|(.*[a-z][A-Z]){4}.*|[a-z]{16,}|[A-Z]{16,})", RE2::Latin1);
  return !RE2::FullMatch(value, kOrdinary) && RE2::FullMatch(value, kIrregular);
}

bool is_stock_word(std::string_view word) {
  static const RE2 kStock(
      "(?i)error|warning|note|fatal|in|is|no|not|cannot|could|unable|failed|invalid|incorrect|"
      "missing|required|expected|unexpected|unknown|undefined|unbound|command|permission|line|"
      "the|this|true|false|yes|off|none|null|nullptr|nil|default|empty|str|string|std|const|auto|"
      "void|bool|char|short|int|long|signed|unsigned|float|double|half|size_t|u?int\\d+_t|"
      "key|token|secret|password|redacted|test|cuda|host|device|kernel",
      RE2::Latin1);
  return RE2::FullMatch(word, kStock);
}

}  // namespace cuda_doctor
