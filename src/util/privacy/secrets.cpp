#include "util/privacy/secrets.h"

#include "util/matches.h"
#include "util/privacy/named_secrets.h"
#include "util/privacy/secret_words.h"

namespace cuda_doctor {
namespace {

using Reach = PrivateSpan::Reach;

void add_known_shapes(std::string_view text, std::vector<PrivateSpan>& spans) {
  static const RE2 kToken(
      R"(\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|gl(?:pat|ptt|dt|rt|cbt)-[\w-]{20,}|)"
      R"((?:hf|npm)_[A-Za-z0-9]{30,}|sk-[\w-]{20,}|[sr]k_live_\w{16,}|nvapi-[\w-]{20,}|)"
      R"(pypi-[\w-]{40,}|dckr_pat_[\w-]{20,}|xox[abprs]-[\w-]{10,}|AIza[\w-]{35}|)"
      R"(ya29\.[\w-]{20,}|A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*))",
      RE2::Latin1);
  static const RE2 kLabelled(
      R"((?i)(?:\bserial(?: number)? *: *|\b(?:GPU|MIG)-))"
      R"(([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{10,})|)"
      R"(authorization\\?["']? *[:=] *\\?["']?(?:\w+ +)?([\w.+/=~:-]{8,})|)"
      R"(\bbearer +([\w.+/=~-]*\d[\w.+/=~-]{6,}|[\w.+/=~-]{16,})|)"
      R"(\bcookie: *([\w.-]+=[^"'\r\n]+)|)"
      R"([?&](?:sig|[\w-]*signature|code|session(?:_?id)?)=([^\s&"']{8,})|)"
      R"((?:\.org/t/|hooks\.slack\.com/services/[\w/]*/|/api/webhooks/\d+/)([\w-]{16,})|)"
      R"(\s(?:-u|--user|--proxy-user)[ =]?["']?[\w.@$-]+:([^\s"':$]*[^\s"':\d][^\s"']*)|)"
      R"(\b(?:sshpass|login|mysql)\b[^\r\n]{0,80}? (?-i:-p) ?("[^"\n]+"|'[^'\n]+'|[^\s-]\S*)|)"
      R"((?:^|[\s"'=])[\w.-]+:([^\s:@/]{4,})@(?-i:[a-z][a-z\d.-]*(?:\.[a-z]{2,}|:\d{2,5}))\b)",
      RE2::Latin1);
  for (const RE2* pattern : {&kToken, &kLabelled}) {
    for_each_match(text, *pattern, [&](std::string_view whole, std::string_view value) {
      if (!is_stock_word(value) && !value.starts_with(kRedacted)) spans.push_back({value, whole});
    });
  }
}

// A password may hold `/` and `@`, though it should not, and a path may hold `@` too.
void add_credentials_in_addresses(std::string_view text, std::vector<PrivateSpan>& spans) {
  static const RE2 kAddress(R"(:\\?/\\?/)", RE2::Latin1);
  static const RE2 kUpToHost(R"(^([^\s"]+?)@[\w-]+(?:\.[\w-]+)+(?::\d+)?/|^([^\s"]+)@)",
                             RE2::Latin1);
  static const RE2 kHostAndPath(R"((?:[^:@]*|(?:[\w-]+\.[\w.-]+|localhost):\d+)/.*|.*://.*)",
                                RE2::Latin1);
  for_each_match(text, kAddress, [&](std::string_view scheme_end, std::string_view /*group*/) {
    const auto rest = std::string_view(scheme_end.end(), text.end()).substr(0, kLongestSecret);
    for_each_match(rest, kUpToHost, [&](std::string_view whole, std::string_view credentials) {
      if (RE2::FullMatch(credentials, kHostAndPath) || credentials == kRedacted) return;
      const std::string_view address(scheme_end.begin(), whole.end());
      spans.push_back({credentials, address});
      const std::size_t colon = credentials.find(':');
      if (colon != std::string_view::npos && colon + 1 < credentials.size()) {
        spans.push_back({credentials.substr(colon + 1), address, Reach::everywhere});
      }
    });
  });
}

// Each line by itself, since a log puts a prefix before each and a report quotes only some.
void add_private_keys(std::string_view text, std::vector<PrivateSpan>& spans) {
  static const RE2 kOpening("BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-*", RE2::Latin1);
  static const RE2 kLine(R"((?:\\[nr])*(?:([A-Za-z0-9+/]{16,}=*|[A-Za-z0-9+/]+=+)|)"
                         R"(([A-Za-z0-9+/]+)(?:\s|\\[nr])*$))",
                         RE2::Latin1);
  for_each_match(text, kOpening, [&](std::string_view opening, std::string_view /*group*/) {
    std::string_view body = std::string_view(opening.end(), text.end()).substr(0, kLongestSecret);
    body = body.substr(0, body.find("-----END"));
    for_each_match(body, kLine, [&](std::string_view /*whole*/, std::string_view line) {
      spans.push_back({line, {opening.begin(), line.end()}});
    });
  });
}

}  // namespace

std::vector<PrivateSpan> find_secrets(std::string_view text) {
  std::vector<PrivateSpan> spans = find_named_secrets(text);
  add_known_shapes(text, spans);
  add_credentials_in_addresses(text, spans);
  add_private_keys(text, spans);
  return spans;
}

std::vector<PrivateSpan> find_secrets_in_argument(std::string_view previous,
                                                  std::string_view argument) {
  static const RE2 kAssignment(R"((?s)(?:(--define-macro|-D)=)?([\w-]+)=(.+))", RE2::Latin1);
  static const RE2 kOption(R"(--[\w-]+)", RE2::Latin1);
  if (RE2::FullMatch(previous, kOption) && !argument.starts_with('-') && !argument.empty() &&
      (secrecy_of(previous) == Secrecy::certain || previous == "--token")) {
    return {{argument, argument, Reach::everywhere}};
  }
  std::string option;
  std::string name;
  re2::StringPiece value;
  const bool assigns = RE2::FullMatch(argument, kAssignment, &option, &name, &value);
  const Secrecy secrecy = assigns ? secrecy_of(name) : Secrecy::none;
  if (secrecy == Secrecy::none) return find_secrets(argument);
  const bool is_macro =
      !option.empty() || name.starts_with("-D") || previous == "-D" || previous == "--define-macro";
  const Reach reach = is_macro ? Reach::each_word : Reach::everywhere;
  const std::string_view whole_value(value.data(), value.size());
  // What follows `,-` is another flag if this is the value of -Xcompiler, and is not to be learnt.
  return {{whole_value, argument, Reach::here},
          {whole_value.substr(0, whole_value.find(",-")), argument,
           secrecy == Secrecy::certain ? reach : Reach::if_generated}};
}

std::vector<std::string> without_secret_arguments(const std::vector<std::string>& arguments) {
  std::vector<std::string> result;
  std::string_view previous;
  for (const std::string& argument : arguments) {
    result.push_back(
        with_spans_replaced(argument, find_secrets_in_argument(previous, argument), kRedacted));
    previous = argument;
  }
  return result;
}

std::string_view without_punctuation(std::string_view value) {
  constexpr std::string_view kPunctuation = "\\\"'`:,;.(){}[] ";
  value.remove_prefix(std::min(value.find_first_not_of(kPunctuation), value.size()));
  return value.substr(0, value.find_last_not_of(kPunctuation) + 1);
}

}  // namespace cuda_doctor
