#include <fmt/format.h>

#include <cctype>
#include <map>

#include "finding/rule_pages.h"
#include "report/anchors.h"
#include "report/formats.h"
#include "report/json_format.h"
#include "report/wording.h"
#include "util/hash.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr std::size_t kMostSarifResults = 25000;  // GitHub refuses a file with more

Json sarif_text(std::string text) {
  // SARIF reads `[text](target)` as a link.
  if (contains(text, "](")) {
    text = replace_all(replace_all(replace_all(text, "\\", "\\\\"), "[", "\\["), "]", "\\]");
  }
  return {{"text", text}};
}

Json sarif_artifact(const std::string& file) {
  std::string uri;
  for (const unsigned char byte : file) {
    const std::string letter(1, static_cast<char>(byte));
    const bool plain = std::isalnum(byte) != 0 || contains("/-._~", letter);
    uri += plain ? letter : fmt::format("%{:02X}", byte);
  }
  if (file.starts_with('/')) return {{"uri", "file://" + uri}};
  return {{"uri", uri}, {"uriBaseId", "%SRCROOT%"}};
}

// Code scanning refuses a result without a file, so the toolchain's go on the build's main file.
std::string main_build_file() {
  const fs::path root = repository_root(fs::current_path()).value_or(fs::current_path());
  for (const char* name : {"CMakeLists.txt", "setup.py", "pyproject.toml", "Makefile"}) {
    std::error_code ignored;
    if (fs::exists(root / name, ignored)) return name;
  }
  return "README.md";
}

Json sarif_rule(const Finding& finding) {
  constexpr std::size_t kLongestDescription = 1024;
  const std::string_view id = finding.rule.text();
  const RulePage unknown{finding.rule, id, id, id};
  const RulePage* known = find_rule_page(finding.rule.text());
  const RulePage& page = known != nullptr ? *known : unknown;
  const std::string summary = abbreviate(replace_all(page.summary, "\n", " "), kLongestDescription);
  return {{"id", id},
          {"shortDescription", {{"text", page.title}}},
          {"fullDescription", {{"text", summary}}},
          {"help", {{"text", page.markdown}, {"markdown", page.markdown}}},
          {"defaultConfiguration", {{"level", to_string(finding.severity)}}}};
}

class SarifRun {
 public:
  void add(const Finding& finding) {
    const auto [rule, first_use] = rule_indices_.try_emplace(finding.rule, rules_.size());
    if (first_use) rules_.push_back(sarif_rule(finding));
    std::string file = annotated_file(finding);
    const std::string hash =
        hash_of(finding.fingerprint + (file.starts_with('/') ? "" : file)).substr(0, 16);
    if (file.empty()) file = fallback_file_;
    const int line = std::max(1, finding.location ? finding.location->line : 1);
    const Json place = {{"artifactLocation", sarif_artifact(file)},
                        {"region", {{"startLine", line}}}};
    results_.push_back(
        {{"ruleId", finding.rule.text()},
         {"ruleIndex", rule->second},
         {"level", to_string(finding.severity)},
         {"message", sarif_text(finding_as_plain_text(finding))},
         {"locations", Json::array({{{"physicalLocation", place}}})},
         {"partialFingerprints",
          {{"primaryLocationLineHash", fmt::format("{}:{}", hash, ++occurrences_[hash])}}}});
  }

  Json finish(const Report& report, const Json& notifications) const {
    const Json driver = {{"name", "cuda-doctor"}, {"version", report.version}, {"rules", rules_}};
    // It means that the tool ran to its end. Notifications of level "error" mark incomplete
    // results.
    const Json invocation = {{"executionSuccessful", true},
                             {"exitCode", static_cast<int>(status_of(report))},
                             {"toolExecutionNotifications", notifications}};
    return {{"tool", {{"driver", driver}}},
            {"invocations", Json::array({invocation})},
            {"results", results_}};
  }

 private:
  Json rules_ = Json::array();
  Json results_ = Json::array();
  std::map<RuleId, std::size_t> rule_indices_;
  std::map<std::string, int> occurrences_;
  std::string fallback_file_ = main_build_file();
};

}  // namespace

std::string render_sarif(const Report& report) {
  SarifRun run;
  const std::size_t shown = std::min(report.findings.size(), kMostSarifResults);
  for (std::size_t i = 0; i < shown; ++i) run.add(report.findings[i]);
  Json notifications = Json::array();
  const auto notify = [&](const char* level, std::string text) {
    notifications.push_back({{"level", level}, {"message", sarif_text(std::move(text))}});
  };
  for (const auto& [what, why] : report.not_checked) {
    notify("error", fmt::format("not checked: {}: {}", what, why));
  }
  if (shown < report.findings.size()) {
    notify("warning", count_of(report.findings.size() - shown, "more finding") + " left out");
  }
  return json_document({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                        {"version", "2.1.0"},
                        {"runs", Json::array({run.finish(report, notifications)})}});
}

}  // namespace cuda_doctor
