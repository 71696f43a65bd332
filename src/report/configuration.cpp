#include "report/configuration.h"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>

#include "finding/rule_pages.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

void require_one_of(std::string_view kind, const std::string& word,
                    const std::vector<std::string>& known) {
  if (std::ranges::count(known, word) > 0) return;
  if (const auto meant = closest_word(word, known)) {
    throw Error(R"(unknown {} "{}"; did you mean "{}"?)", kind, word, *meant);
  }
  throw Error(R"(unknown {} "{}"; use one of {})", kind, word, fmt::join(known, ", "));
}

std::string setting_text(const toml::node& value, const std::string& key) {
  if (!value.is_string()) throw Error("{} takes text in quotes", key);
  return value.as_string()->get();
}

void apply_setting(Configuration& configuration, const std::string& key, const toml::node& value) {
  require_one_of("key", key, {"ignore", "baseline", "fail-on"});
  if (key == "baseline") {
    configuration.baseline = setting_text(value, key);
  } else if (key == "fail-on") {
    configuration.fail_on = setting_text(value, key);
    require_one_of("severity", configuration.fail_on, fail_on_names());
  } else if (const toml::array* rules = value.as_array()) {
    for (const toml::node& rule : *rules) {
      configuration.ignore.emplace_back(rule_page(setting_text(rule, key)).id);
    }
  } else {
    throw Error(R"(ignore takes a list, such as ["layout-not-portable"])");
  }
}

}  // namespace

const std::vector<std::string>& fail_on_names() {
  static const std::vector<std::string> names = {"note", "warning", "error", "never"};
  return names;
}

std::optional<fs::path> find_configuration(fs::path folder) {
  for (std::error_code ignored;; folder = folder.parent_path()) {
    if (fs::path file = folder / ".cuda-doctor.toml"; fs::exists(file, ignored)) return file;
    if (fs::exists(folder / ".git", ignored) || !folder.has_relative_path()) return std::nullopt;
  }
}

Configuration parse_configuration(std::string_view text, const fs::path& file) {
  Configuration configuration;
  const std::string name = display_path(file);
  if (contains(text, std::string(1, '\0'))) throw Error("{} is not UTF-8 text", name);
  toml::table settings;
  try {
    settings = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Error("{}:{}: {}", name, error.source().begin.line, error.description());
  }
  for (const auto& [key, value] : settings) {
    try {
      apply_setting(configuration, std::string(key.str()), value);
    } catch (const Error& error) {
      throw Error("{}:{}: {}", name, key.source().begin.line, error.what());
    }
  }
  if (!configuration.baseline.empty()) {
    configuration.baseline = file.parent_path() / configuration.baseline;
  }
  return configuration;
}

}  // namespace cuda_doctor
