#include "project/shard_facts.h"

#include <algorithm>
#include <set>

#include "compile/unit_json.h"
#include "layout/type_names.h"
#include "project/shard_origin.h"
#include "report/sources.h"
#include "util/json_fields.h"
#include "util/matches.h"
#include "util/privacy/secrets.h"
#include "util/text.h"

namespace cuda_doctor {

// Saved reports hold it, so a field may be added but not renamed.
struct ShardFacts {
  struct Unit : ProjectUnit {
    std::vector<std::size_t> records;    // its host's classes, as indexes
    std::vector<std::size_t> functions;  // and its shared functions
  };

  std::vector<Unit> units;
  std::vector<HostRecord> records;  // the files of a project share most of their classes
  std::vector<SharedFunction> functions;
};

CUDA_DOCTOR_JSON_FIELDS(ShardFacts::Unit, command, target, is_cuda, through_nvcc, flags, scan,
                        records, functions)
CUDA_DOCTOR_JSON_FIELDS(ShardFacts, units, records, functions)

namespace {

// Moves `items` to `table`, where each stands once, and returns their indexes.
template <class Item>
std::vector<std::size_t> move_to_table(std::vector<Item>& items, std::vector<Item>& table,
                                       std::map<std::string, std::size_t>& known_indexes) {
  std::vector<std::size_t> indexes;
  for (const Item& item : std::exchange(items, {})) {
    const auto [known, is_new] = known_indexes.try_emplace(dump_json(item), table.size());
    if (is_new) table.push_back(item);
    indexes.push_back(known->second);
  }
  return indexes;
}

ShardFacts facts_of(const Project& project) {
  ShardFacts facts;
  std::map<std::string, std::size_t> indexes;
  for (ProjectUnit unit : project) {
    auto records = move_to_table(unit.scan.host.records, facts.records, indexes);
    auto functions = move_to_table(unit.scan.definitions.functions, facts.functions, indexes);
    // The shard's own findings and gaps have said what these hold.
    unit.scan.output = unit.scan.why = unit.scan.fallback = "";
    unit.scan.gaps.clear();
    unit.scan.sources.clear();
    unit.command = {unit.command.directory, unit.command.file,
                    without_secret_arguments(unit.command.arguments)};
    unit.flags = without_secret_arguments(unit.flags);
    facts.units.push_back({std::move(unit), std::move(records), std::move(functions)});
  }
  return facts;
}

template <class Edit>
void edit_strings(Json& json, const Edit& edit) {
  if (json.is_string()) edit(json.get_ref<std::string&>());
  if (!json.is_structured()) return;
  for (Json& item : json) edit_strings(item, edit);
}

template <class Edit>
void edit_arguments(Json& facts, const Edit& edit) {
  for (Json& unit : facts["units"]) {
    for (Json& argument : unit["command"]["arguments"]) edit(argument);
    for (Json& flag : unit["flags"]) edit(flag);
  }
}

// An argument that is more than a switch or a number is only ever shown, so it moves to `texts`.
void move_out_texts(Shard& shard) {
  static const RE2 kSwitch(R"(-[\w+-]+(?:=\d+)?)");
  std::map<std::string, std::size_t> indexes;
  edit_arguments(shard.facts, [&](Json& argument) {
    const std::string text = argument;
    if (RE2::FullMatch(text, kSwitch)) return;
    const auto [known, is_new] = indexes.try_emplace(text, shard.texts.size());
    if (is_new) shard.texts.push_back(text);
    argument = known->second;
  });
}

template <class Replace>
void replace_matches(std::string& text, const RE2& pattern, const Replace& replace) {
  const std::string_view whole_text = text;
  std::string result;
  const char* copied = whole_text.begin();
  for_each_match(whole_text, pattern, [&](std::string_view /*whole*/, std::string_view group) {
    result.append(copied, group.begin()).append(replace(std::string(group)));
    copied = group.end();
  });
  text = result.append(copied, whole_text.end());
}

void replace_paths(Shard& shard, PortablePaths& paths) {
  // A whole field, or a part of a name such as "(lambda at /a/b.cu:3:4)".
  static const RE2 kPath(R"((?s)^(/.*)| at (/.*?):\d)", RE2::Latin1);
  std::set<std::string> listed;
  for (const Shard::File& file : shard.files) listed.insert(file.key);
  edit_strings(shard.facts, [&](std::string& text) {
    if (!contains(text, "/")) return;
    replace_matches(text, kPath, [&](const std::string& path) {
      const std::string key = paths.key_of(path);
      if (listed.insert(key).second) shard.files.push_back({key, display_path(path), ""});
      return fmt::format("<path {}>", key);
    });
  });
}

// A macro's value may be part of a name. Every shard knows the same secrets and numbers them alike,
// so names that were equal, or different, still are.
void replace_secrets(Json& facts, const KnownSecrets& secrets) {
  static const RE2 kArchitecture(R"((?:sm|compute|lto)_\d+[af]?)");
  int number = 0;
  for (const std::string& secret : secrets.values()) {
    const std::string stand_in = fmt::format("<redacted {}>", ++number);
    if (RE2::FullMatch(secret, kArchitecture)) continue;
    edit_strings(facts, [&](std::string& text) {
      if (contains(text, secret) && !text.starts_with("<path "))
        text = replace_all(text, secret, stand_in);
    });
  }
}

// By key. One spelling serves all shards, so that their files compare as in one checkout.
std::map<std::string, std::string> paths_on_this_machine(const std::vector<Report>& shards) {
  std::map<std::string, std::string> paths;
  for (const Report& report : shards) {
    if (!report.shard) continue;
    for (const Shard::File& file : report.shard->files) {
      paths.try_emplace(fmt::format("<path {}>", file.key),
                        fs::absolute(expand_home(file.path)).lexically_normal());
    }
  }
  return paths;
}

// Release 0.1.0 stored neither field, and went by the names.
void add_library_fields(Json& facts) {
  const auto is_library = [](const std::string& name) { return is_library_name(name, false); };
  for (Json& record : facts["records"]) record.emplace("is_library", is_library(record.at("name")));
  for (Json& unit : facts["units"]) {
    for (Json& type : unit["scan"]["types"]) {
      const Words path = type.value("path", Words());
      type.emplace("is_library", is_library(type.at("name")));
      type.emplace("is_own_parameter",
                   path.size() == 2 && !is_library(path[0].substr(path[0].find(' ') + 1)));
    }
  }
}

ShardFacts restored_facts(const Shard& shard, const std::map<std::string, std::string>& paths) {
  static const RE2 kKey(R"((<path [0-9a-f]+>))", RE2::Latin1);
  Json facts = shard.facts;
  edit_strings(facts, [&](std::string& text) {
    if (!contains(text, "<path ")) return;
    replace_matches(text, kKey, [&](const std::string& key) { return paths.at(key); });
  });
  if (!facts.contains("units")) return {};
  add_library_fields(facts);
  edit_arguments(facts, [&](Json& argument) {
    if (argument.is_number()) argument = shard.texts.at(argument.get<std::size_t>());
  });
  return facts;
}

}  // namespace

Shard make_shard(const Project& project, const ShardSplit& split, const KnownSecrets& secrets) {
  PortablePaths paths(split.all_entries);
  std::set<std::string> files_read;
  for (const ProjectUnit& unit : project) {
    files_read.insert(unit.scan.sources.begin(), unit.scan.sources.end());
  }
  Shard shard = shard_origin(split, paths, {files_read.begin(), files_read.end()});
  shard.facts = facts_of(project);
  move_out_texts(shard);
  replace_paths(shard, paths);
  replace_secrets(shard.facts, secrets);
  return shard;
}

Project project_of_shards(const std::vector<Report>& shards) {
  const std::map<std::string, std::string> paths = paths_on_this_machine(shards);
  Project project;
  for (const Report& report : shards) {
    if (!report.shard) continue;
    const ShardFacts facts = restored_facts(*report.shard, paths);
    for (const ShardFacts::Unit& saved : facts.units) {
      ProjectUnit& unit = project.emplace_back(saved);
      for (const std::size_t index : saved.records)
        unit.scan.host.records.push_back(facts.records.at(index));
      for (const std::size_t index : saved.functions)
        unit.scan.definitions.functions.push_back(facts.functions.at(index));
      std::ranges::sort(unit.scan.host.undefined_symbols);
    }
  }
  std::ranges::stable_sort(project, {}, [](const ProjectUnit& unit) { return unit.command.file; });
  return project;
}

}  // namespace cuda_doctor
