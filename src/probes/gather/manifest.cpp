#include "probes/gather/manifest.h"

#include <fmt/ranges.h>
#include <re2/re2.h>
#include <toml++/toml.h>

#include <algorithm>

#include "finding/rule_pages.h"
#include "util/embedded.h"
#include "util/error.h"
#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr std::string_view kManifestName = "probe.toml";
constexpr std::uintmax_t kProbeFileLimit = 16 << 20;

// Reads typed fields, and refuses those that nobody asked for: a misspelt key would change nothing.
class ManifestTable {
 public:
  ManifestTable(const toml::table& table, const std::string& path) : table_(table), path_(path) {}

  template <class Value>
  Value get(const char* key, Value otherwise, const char* kind) {
    const toml::node* node = take(key);
    if (node == nullptr) return otherwise;
    if (!node->is<Value>()) fail(*node, fmt::format("{} must be {}", key, kind));
    return node->ref<Value>();
  }

  std::string text(const char* key) { return get<std::string>(key, "", "a string"); }
  bool flag(const char* key, bool otherwise) { return get(key, otherwise, "true or false"); }

  std::size_t choice(const char* key, const std::vector<std::string>& choices) {
    return index_in(choices, get(key, choices.front(), "a string"), key);
  }

  std::size_t index_in(const std::vector<std::string>& choices, const std::string& value,
                       const char* key) const {
    const auto found = std::ranges::find(choices, value);
    if (found != choices.end()) return found - choices.begin();
    fail(key, fmt::format("\"{}\" is not one of {}", value, fmt::join(choices, ", ")));
  }

  std::vector<std::string> texts(const char* key) {
    std::vector<std::string> values;
    const toml::node* node = take(key);
    if (node == nullptr) return values;
    const toml::array* list = node->as_array();
    if (list == nullptr || !(list->empty() || list->is_homogeneous<std::string>())) {
      fail(*node, fmt::format("{} must be a list of strings", key));
    }
    for (const toml::node& item : *list) values.push_back(item.ref<std::string>());
    return values;
  }

  ManifestTable section(const char* key) {
    static const toml::table kNone;
    const toml::node* node = take(key);
    if (node != nullptr && !node->is_table()) fail(*node, fmt::format("{} must be a table", key));
    return {node != nullptr ? *node->as_table() : kNone, path_};
  }

  void refuse_other_keys() const {
    for (const auto& [key, node] : table_) {
      if (std::ranges::count(known_, key.str()) > 0) continue;
      fail(node, fmt::format("unknown key \"{}\"; the keys here are {}", key.str(),
                             fmt::join(known_, ", ")));
    }
  }

  [[noreturn]] void fail(const char* key, const std::string& problem) const {
    fail(*table_.get(key), fmt::format("{}: {}", key, problem));
  }

 private:
  const toml::node* take(const char* key) { return table_.get(known_.emplace_back(key)); }

  [[noreturn]] void fail(const toml::node& node, const std::string& problem) const {
    throw Error("{}:{}: {}", path_, node.source().begin.line, problem);
  }

  const toml::table& table_;
  const std::string& path_;
  std::vector<std::string> known_;
};

toml::table parse_probe_toml(std::string_view text, const std::string& path) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw Error("{} is UTF-16; save it as UTF-8", path);
  }
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw Error("{}:{}: {}", path, error.source().begin.line, error.description());
  }
}

std::string_view built_in_probe_file(std::string_view path) {
  const auto files = probe_files();
  const auto file = std::ranges::find(files, path, &EmbeddedFile::path);
  if (file == files.end()) throw Error("probes/{} is missing from this build", path);
  return file->content;
}

Probe::Rejection read_rejection(ManifestTable table) {
  Probe::Rejection rejection{table.text("matches")};
  const std::string rule = table.text("rule");
  rejection.fix = table.text("fix");
  rejection.severity =
      static_cast<Severity>(table.choice("severity", {"note", "warning", "error"}));
  table.refuse_other_keys();
  if (const RE2 pattern(rejection.matches, RE2::Quiet); !pattern.ok()) {
    table.fail("matches", "not a regular expression: " + pattern.error());
  }
  if (rule.empty()) return rejection;
  const RulePage* page = find_rule_page(rule);
  if (page == nullptr) table.fail("rule", fmt::format("`cuda-doctor rules` lists no \"{}\"", rule));
  rejection.rule = page->id;
  return rejection;
}

std::vector<Probe> built_in_probes() {
  std::vector<Probe> probes;
  for (const auto& [path, content] : probe_files()) {
    if (fs::path(path).filename() != kManifestName) continue;
    Probe probe = parse_probe_manifest(content, std::string(path));
    probe.name = fs::path(path).parent_path();
    probe.file = fmt::format("{0}/{0}.cu", probe.name);
    probe.source = built_in_probe_file(probe.file);
    probe.built_in = true;
    probes.push_back(std::move(probe));
  }
  std::ranges::sort(probes, {},
                    [](const Probe& probe) { return std::tie(probe.kind, probe.name); });
  return probes;
}

std::vector<fs::path> sorted_entries_of(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries(fs::directory_iterator(folder, error), {});
  if (error) throw Error("--probes-dir: cannot read {}: {}", folder.string(), error.message());
  std::erase_if(entries, [](const fs::path& path) { return path.filename().string()[0] == '.'; });
  std::ranges::sort(entries);
  return entries;
}

std::vector<fs::path> cuda_files_in(const fs::path& folder) {
  std::vector<fs::path> files = sorted_entries_of(folder);
  std::erase_if(files, [](const fs::path& path) { return path.extension() != ".cu"; });
  return files;
}

Probe load_user_probe(const fs::path& folder) {
  const fs::path manifest = folder / kManifestName;
  Probe probe = parse_probe_manifest(read_file(manifest, kProbeFileLimit), display_path(manifest));
  const std::vector<fs::path> programs = cuda_files_in(folder);
  if (programs.size() != 1) {
    throw Error("{} must hold exactly one .cu file, and holds {}", display_path(folder),
                programs.size());
  }
  probe.name = fs::canonical(folder).filename();
  probe.file = fs::canonical(folder) / programs.front().filename();
  probe.source = read_file(probe.file, kProbeFileLimit);
  return probe;
}

std::vector<Probe> load_user_probes(const fs::path& folder) {
  std::vector<Probe> probes;
  const auto visit = [&](const fs::path& place) {
    if (fs::exists(place / kManifestName)) {
      probes.push_back(load_user_probe(place));
    } else if (const auto strays = cuda_files_in(place); !strays.empty()) {
      throw Error("{} has no {} beside it: a probe is a folder with one .cu file and a manifest",
                  display_path(strays.front()), kManifestName);
    }
  };
  const std::vector<fs::path> entries = sorted_entries_of(folder);
  visit(folder);
  for (const fs::path& entry : entries) {
    if (fs::is_directory(entry)) visit(entry);
  }
  if (probes.empty()) {
    throw Error("--probes-dir: no folder in {} has a {}", folder.string(), kManifestName);
  }
  return probes;
}

}  // namespace

std::vector<FlagSet> built_in_flag_sets() {
  static const std::vector<FlagSet> kSets = [] {
    const std::string path = "flag-sets.toml";
    const toml::table file = parse_probe_toml(built_in_probe_file(path), path);
    std::vector<FlagSet> sets;
    for (const toml::node& node : *file["flag_set"].as_array()) {
      ManifestTable table(*node.as_table(), path);
      FlagSet set{.name = table.text("name"), .flags = table.texts("flags")};
      set.usable = set.flags;
      set.on_request = table.flag("on_request", false);
      sets.push_back(std::move(set));
    }
    return sets;
  }();
  return kSets;
}

Probe parse_probe_manifest(std::string_view text, const std::string& path) {
  const toml::table file = parse_probe_toml(text, path);
  ManifestTable table(file, path);
  Probe probe;
  probe.summary = table.text("summary");
  probe.kind = static_cast<Probe::Kind>(table.choice("kind", {"compile", "layout", "launch"}));
  probe.flag_sets = table.texts("flag_sets");
  probe.run = table.flag("run", true);
  probe.msvc = table.flag("msvc", false);
  probe.rejection = read_rejection(table.section("rejection"));
  ManifestTable hazard = table.section("hazard");
  probe.hazard = {hazard.text("shape"), hazard.text("fix"), hazard.text("fixed_type")};
  hazard.refuse_other_keys();
  table.refuse_other_keys();
  if (probe.summary.empty()) throw Error("{}: `summary` must say what the probe is", path);
  std::vector<std::string> names;
  for (const FlagSet& set : built_in_flag_sets()) names.push_back(set.name);
  for (const std::string& name : probe.flag_sets) table.index_in(names, name, "flag_sets");
  return probe;
}

std::vector<Probe> load_probes(const std::vector<std::string>& folders) {
  std::vector<Probe> probes = built_in_probes();
  for (const std::string& folder : folders) {
    for (Probe& probe : load_user_probes(folder)) {
      if (std::ranges::count(probes, probe.name, &Probe::name) > 0) {
        throw Error("{}: there is already a probe named {}; rename the folder",
                    display_path(probe.file), probe.name);
      }
      if (probe.kind == Probe::Kind::launch) {
        throw Error("{}: the kind \"launch\" is for the built-in probe; use \"compile\"",
                    display_path(probe.file));
      }
      probes.push_back(std::move(probe));
    }
  }
  return probes;
}

bool runs_under(const Probe& probe, const FlagSet& flag_set) {
  if (flag_set.from_user) return true;
  if (probe.flag_sets.empty()) return !flag_set.on_request;
  return std::ranges::count(probe.flag_sets, flag_set.name) > 0;
}

}  // namespace cuda_doctor
