#include "report/redaction.h"

#include <fmt/ranges.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>
#include <fstream>

#include "finding/rule_pages.h"
#include "report/json_format.h"
#include "util/files.h"
#include "util/privacy/home_folders.h"
#include "util/privacy/secret_words.h"
#include "util/privacy/secrets.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// A name such as `root` or `cuda` points at nobody, and removing it would garble paths and prose.
bool is_stock_name(const std::string& name) {
  static const RE2 kStock(
      "(?i)root|users?|admin|ubuntu|debian|runner|tests?|dev|home|local|localhost|bin|lib|usr|opt|"
      "src|tmp|app|docker|build|builder|work|worker|nvidia|cuda|gpu|host|ci|nobody");
  return RE2::FullMatch(name, kStock);
}

// Whether a name could also be an identifier (`max`) or a word of a report (`driver`).
bool could_be_a_word(const std::string& name) {
  constexpr std::size_t kShortestDistinctName = 5;
  if (name.size() < kShortestDistinctName) return true;
  const RE2 word("\\b" + RE2::QuoteMeta(name) + "\\b", RE2::Latin1);
  return std::ranges::any_of(rule_pages(), [&](const RulePage& page) {
    return contains(page.markdown, name) && RE2::PartialMatch(page.markdown, word);
  });
}

bool is_list_of_texts(const Json& json) {
  return json.is_array() &&
         std::ranges::all_of(json, [](const Json& item) { return item.is_string(); });
}

class Redactor {
 public:
  Redactor(const Identity& identity, KnownSecrets secrets) : secrets_(std::move(secrets)) {
    for (const std::string& home : identity.homes) add_home(home);
    // A log may come from another machine, so anyone's shell prompt goes too.
    add(R"((^|[\s(])[\w.-]+@[\w.-]+(:[~/]))", "\\1<user>@<host>\\2");
    add(R"(\[[\w.-]+@[\w.-]+( [^\]\n]*\][$#]))", "[<user>@<host>\\1");
    for (const std::string& host : identity.hosts) add_name(host, "<host>");
    for (const std::string& user : identity.users) add_name(user, "<user>");
  }

  // In two passes, since a compiler may repeat a secret anywhere without its name.
  void redact(Json& report) {
    learn_from_fields(report, "");
    each_text(report, "", [&](std::string& text) {
      std::vector<PrivateSpan> spans = find_secrets(text);
      std::ranges::copy(secrets_.find_in(text), std::back_inserter(spans));
      text = with_spans_replaced(text, std::move(spans), kRedacted);
      for (const Rewrite& rewrite : rewrites_) {
        // Twice, since two matches may share the character between them.
        if (RE2::GlobalReplace(&text, rewrite.pattern, rewrite.replacement) > 0) {
          RE2::GlobalReplace(&text, rewrite.pattern, rewrite.replacement);
        }
      }
      text = with_spans_replaced(text, find_home_owners(text), "<user>");
    });
  }

 private:
  struct Rewrite {
    Rewrite(const std::string& from, std::string to)
        : pattern(from, RE2::Latin1), replacement(std::move(to)) {}
    RE2 pattern;
    std::string replacement;
  };

  // Also removes what only a field's name, or the bounds of an argument, show to be secret.
  void learn_from_fields(Json& json, const std::string& key) {
    static const RE2 kSerial("(?i)(.*_)?(serial(_number)?|uuid)");
    static const RE2 kVariable("[A-Z0-9_]+");
    static const RE2 kCommand("(.*_)?(reproduce|flags|arguments|command|defines)");
    if (json.is_string()) {
      const auto& text = json.get_ref<const std::string&>();
      secrets_.learn_from_text(text);
      if (RE2::FullMatch(key, kVariable) && secrecy_of(key) != Secrecy::none) {
        secrets_.learn_from_arguments({key + "=" + text});
        json = kRedacted;
      } else if (RE2::FullMatch(key, kSerial)) {
        json = kRedacted;
      }
    } else if (is_list_of_texts(json)) {
      const auto texts = json.get<std::vector<std::string>>();
      if (RE2::FullMatch(key, kCommand)) {
        secrets_.learn_from_arguments(texts);
        json = without_secret_arguments(texts);
      } else {
        secrets_.learn_from_text(fmt::to_string(fmt::join(texts, "\n")));
      }
    } else if (json.is_structured()) {
      for (auto& field : json.items()) {
        learn_from_fields(field.value(), json.is_object() ? field.key() : key);
      }
    }
  }

  void add(const std::string& pattern, std::string replacement) {
    rewrites_.emplace_back(pattern, std::move(replacement));
  }

  void add_home(std::string home) {
    while (home.ends_with('/')) home.pop_back();
    if (!home.starts_with('/') || home == "/tmp" || home == "/usr" || home == "/opt") return;
    add(R"(((?:^|[^\w./~>-]|//)(?:-[A-Za-z]+)?))" + RE2::QuoteMeta(home) +
            R"(($|[^\w.-]|\.(?:\s|$)))",
        "\\1~\\2");
  }

  void add_name(const std::string& name, const std::string& stand_in) {
    if (name.empty()) return;
    const std::string quoted = RE2::QuoteMeta(name);
    add(R"((\b(?:USER|LOGNAME|USERNAME|HOSTNAME)=))" + quoted + "\\b", "\\1" + stand_in);
    if (is_stock_name(name)) return;
    if (could_be_a_word(name)) {  // then it goes from paths and addresses only
      add("([/@]|-of-)" + quoted + R"(($|[^\w.]))", "\\1" + stand_in + "\\2");
      add(R"((^|[^\w<]))" + quoted + "@", "\\1" + stand_in + "@");
    } else {
      add("(^|[^A-Za-z0-9]|-[IL])" + quoted + "($|[^A-Za-z0-9])", "\\1" + stand_in + "\\2");
      constexpr std::size_t kShortestPiece = 3;
      std::vector<std::string> pieces;
      for (std::size_t size = kShortestPiece; size < name.size(); ++size) {
        pieces.push_back(RE2::QuoteMeta(name.substr(0, size)));
      }
      add(fmt::format(R"(([/@])(?:{})\.\.\.)", fmt::join(pieces, "|")), "\\1" + stand_in + "...");
    }
  }

  // Every string but the report's own vocabulary, and every key that is a path or a flag.
  template <class Edit>
  static void each_text(Json& json, const std::string& key, const Edit& edit) {
    static const std::set<std::string> kVocabulary = {"rule",    "severity",    "status",
                                                      "fail_on", "silenced_by", "fingerprint"};
    if (json.is_string() && !kVocabulary.contains(key)) {
      edit(json.get_ref<std::string&>());
    } else if (json.is_array()) {
      for (Json& item : json) each_text(item, key, edit);
    } else if (json.is_object()) {
      Json edited = Json::object();
      for (auto& field : json.items()) {
        std::string name = field.key();
        each_text(field.value(), name, edit);
        if (name.find_first_of("/=") != std::string::npos) edit(name);
        edited[name] = std::move(field.value());
      }
      json = std::move(edited);
    }
  }

  std::deque<Rewrite> rewrites_;
  KnownSecrets secrets_;
};

void add_distinct(std::vector<std::string>& values, const std::string& value) {
  if (!value.empty() && std::ranges::count(values, value) == 0) values.push_back(value);
}

// Not getpwuid(), which a static executable cannot call safely.
void add_account(Identity& identity) {
  const RE2 account(fmt::format("([^:]+):[^:]*:{}:[^:]*:[^:]*:([^:]*):.*", getuid()), RE2::Latin1);
  std::ifstream accounts("/etc/passwd");
  for (std::string line, user, home; std::getline(accounts, line);) {
    if (!RE2::FullMatch(line, account, &user, &home)) continue;
    add_distinct(identity.users, user);
    add_distinct(identity.homes, home);
  }
}

}  // namespace

Identity current_identity() {
  Identity identity;
  const std::string home = environment_variable("HOME");
  std::error_code ignored;
  add_distinct(identity.homes, fs::canonical(home, ignored).string());
  add_distinct(identity.homes, home);
  for (const char* variable : {"USER", "LOGNAME", "SUDO_USER"}) {
    add_distinct(identity.users, environment_variable(variable));
  }
  add_account(identity);
  std::array<char, 256> buffer{};
  gethostname(buffer.data(), buffer.size() - 1);
  for (const std::string& host : {std::string(buffer.data()), environment_variable("HOSTNAME")}) {
    add_distinct(identity.hosts, host);
    add_distinct(identity.hosts, host.substr(0, host.find('.')));
  }
  return identity;
}

Report redacted(Report report, const Identity& identity) {
  std::optional<Shard> shard = std::exchange(report.shard, std::nullopt);
  Json json = {{"report", report_to_json(report)}, {"paths", Json::array()}};
  if (shard) {
    json["texts"] = shard->texts;
    for (const Shard::File& file : shard->files) json["paths"].push_back(file.path);
  }
  Redactor(identity, std::move(report.secrets)).redact(json);
  if (shard) {
    json["texts"].get_to(shard->texts);
    for (std::size_t i = 0; i < shard->files.size(); ++i) shard->files[i].path = json["paths"][i];
  }
  Report shown = report_from_json(json["report"]);
  shown.shard = std::move(shard);
  return shown;
}

}  // namespace cuda_doctor
