#include "report/merge.h"

#include <algorithm>
#include <map>
#include <set>

#include "report/anchors.h"
#include "report/json_format.h"
#include "util/error.h"

namespace cuda_doctor {
namespace {

void require_same_split(const Shard& first, const Shard& other) {
  if (first.count != other.count) {
    throw Error("shards {}/{} and {}/{} come from different splits; run every shard with one N",
                first.index, first.count, other.index, other.count);
  }
  if (first.project != other.project) {
    throw Error("shards {}/{} and {}/{} come from different projects, or different versions of one",
                first.index, first.count, other.index, other.count);
  }
}

// What each shard was made from must agree with what all earlier ones were, where both have it.
void require_same_inputs(const std::map<int, Report>& shards) {
  std::map<std::string, std::pair<const Shard*, std::string>> first_seen;
  for (const auto& entry : shards) {
    const Shard& shard = *entry.second.shard;
    const auto require_same = [&](const std::string& key, const std::string& value,
                                  const auto& describe) {
      const auto& [first, its_value] = first_seen.try_emplace(key, &shard, value).first->second;
      if (its_value == value) return;
      throw Error(
          "shards {0}/{2} and {1}/{2} were made {3}; run them again from one commit, with "
          "one configuration and toolchain",
          first->index, shard.index, shard.count, describe(its_value));
    };
    for (const auto& version : shard.versions) {
      require_same(version.first, version.second, [&](const std::string& other) {
        return fmt::format("with different versions of {} ({} and {})", version.first, other,
                           version.second);
      });
    }
    require_same("flags", shard.flags, [](const auto&) { return "with different compiler flags"; });
    for (const Shard::File& file : shard.files) {
      if (file.content.empty()) continue;
      require_same(file.key, file.content,
                   [&](const auto&) { return "from different versions of " + file.path; });
    }
  }
}

// Adds what `into` lacks. Items that one report repeats stay repeated.
template <class List, class Key>
void add_missing(List& into, const List& more, Key key) {
  if (more.empty()) return;
  std::multiset<decltype(key(more.front()))> present;
  for (const auto& item : into) present.insert(key(item));
  for (const auto& item : more) {
    if (const auto same = present.find(key(item)); same != present.end()) {
      present.erase(same);
    } else {
      into.push_back(item);
    }
  }
}

// Where two values disagree, the first stays.
void unite_json(Json& into, const Json& more) {
  if (into.is_null()) {
    into = more;
  } else if (into.is_array() && more.is_array()) {
    add_missing(into, more, [](const Json& item) { return dump_json(item); });
  } else if (into.is_object() && more.is_object()) {
    for (const auto& field : more.items()) unite_json(into[field.key()], field.value());
  }
}

void add_table(std::vector<Table>& tables, const Table& more) {
  const auto same = std::ranges::find_if(tables, [&](const Table& table) {
    return table.title == more.title && table.header == more.header;
  });
  if (same == tables.end()) return tables.push_back(more);
  add_missing(same->rows, more.rows, [](const std::vector<std::string>& row) { return row; });
}

void add_report(Report& merged, const Report& more) {
  if (merged.command != more.command) merged.command = "report";
  add_missing(merged.findings, more.findings, exact_identity);
  add_missing(merged.silenced, more.silenced,
              [](const SilencedFinding& each) { return exact_identity(each.finding); });
  add_missing(merged.not_checked, more.not_checked, [](const NotChecked& gap) { return gap; });
  merged.summary.add(more.summary);
  Json environment = merged.environment;
  unite_json(environment, more.environment);
  merged.environment = environment;
  unite_json(merged.probes, more.probes);
  for (const Table& table : more.tables) add_table(merged.tables, table);
  for (const auto& section : more.sections.items()) {
    unite_json(merged.sections[section.key()], section.value());
  }
}

std::vector<NotChecked> missing_shards(const std::vector<Report>& distinct) {
  std::vector<NotChecked> gaps;
  const std::optional<Shard>& first = distinct.front().shard;
  if (!first) return gaps;
  int expected = 1;
  const auto missing_before = [&](int index) {
    if (index == expected + 1) {
      gaps.push_back({fmt::format("shard {}/{}", expected, first->count), "its report is missing"});
    } else if (index > expected) {
      gaps.push_back({fmt::format("shards {0}/{2} to {1}/{2}", expected, index - 1, first->count),
                      "their reports are missing"});
    }
    expected = index + 1;
  };
  for (const Report& report : distinct) {
    if (report.shard) missing_before(report.shard->index);
  }
  missing_before(first->count + 1);
  return gaps;
}

}  // namespace

std::vector<Report> distinct_reports(std::vector<Report> reports) {
  std::map<int, Report> shards;
  std::vector<Report> others;
  std::set<std::string> contents;
  for (Report& report : reports) {
    if (report.shard) {
      if (!shards.empty()) require_same_split(*shards.begin()->second.shard, *report.shard);
      const int index = report.shard->index;
      // Of two runs of one shard, the later replaces the earlier, as a retried job does.
      shards[index] = std::move(report);
    } else if (reports.size() == 1 || contents.insert(dump_json(report_to_json(report))).second) {
      others.push_back(std::move(report));
    }
  }
  require_same_inputs(shards);
  std::vector<Report> distinct;
  distinct.reserve(shards.size() + others.size());
  for (auto& [index, shard] : shards) distinct.push_back(std::move(shard));
  std::ranges::move(others, std::back_inserter(distinct));
  return distinct;
}

Report merge_reports(const std::vector<Report>& distinct) {
  Report merged = distinct.front();
  merged.shard.reset();
  for (std::size_t i = 1; i < distinct.size(); ++i) add_report(merged, distinct[i]);
  std::ranges::move(missing_shards(distinct), std::back_inserter(merged.not_checked));
  return merged;
}

}  // namespace cuda_doctor
