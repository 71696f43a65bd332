#include "report/merge.h"

#include <algorithm>
#include <map>
#include <set>

#include "report/anchors.h"
#include "report/json_format.h"
#include "util/error.h"

namespace cuda_doctor {
namespace {

struct ShardLabel {
  int index = 0;
  int count = 0;
  Json project;
};

std::optional<ShardLabel> shard_label(const Report& report) {
  constexpr int kMostShards = 1000000;
  if (!report.sections.contains("shard")) return std::nullopt;
  const Json& shard = report.sections["shard"];
  const auto number = [&](const char* key, int most) {
    const Json value = shard.is_object() ? shard.value(key, Json()) : Json();
    if (!value.is_number_integer() || value < 1 || value > most) {
      throw Error("a report's shard.{} must be a whole number from 1 to {}", key, most);
    }
    return value.get<int>();
  };
  const int count = number("count", kMostShards);
  return ShardLabel{number("index", count), count, shard.value("project", Json())};
}

void require_same_split(const ShardLabel& first, const ShardLabel& other) {
  if (first.count != other.count) {
    throw Error("shards {}/{} and {}/{} come from different splits; run every shard with one N",
                first.index, first.count, other.index, other.count);
  }
  if (first.project != other.project) {
    throw Error("shards {}/{} and {}/{} come from different projects, or different versions of one",
                first.index, first.count, other.index, other.count);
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

void add_counts(Json& into, const Json& more) {
  for (const auto& field : more.items()) {
    Json& total = into[field.key()];
    const Json& count = field.value();
    if (!total.is_number_integer() || !count.is_number_integer()) {
      unite_json(total, count);
    } else if (field.key() == "toolchains" || field.key() == "probe_builds") {
      total = std::max(total, count);  // every part looks at the same ones
    } else {
      total = total.get<std::uint64_t>() + count.get<std::uint64_t>();
    }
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
  add_counts(merged.summary, more.summary);
  unite_json(merged.environment, more.environment);
  unite_json(merged.probes, more.probes);
  for (const Table& table : more.tables) add_table(merged.tables, table);
  for (const auto& section : more.sections.items()) {
    if (section.key() != "shard") unite_json(merged.sections[section.key()], section.value());
  }
}

std::vector<NotChecked> missing_shards(const std::vector<Report>& distinct) {
  std::vector<NotChecked> gaps;
  const std::optional<ShardLabel> first = shard_label(distinct.front());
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
    if (const auto label = shard_label(report)) missing_before(label->index);
  }
  missing_before(first->count + 1);
  return gaps;
}

}  // namespace

std::vector<Report> distinct_reports(std::vector<Report> reports) {
  std::optional<ShardLabel> first;
  std::map<int, Report> shards;
  std::vector<Report> others;
  std::set<std::string> contents;
  for (Report& report : reports) {
    if (const std::optional<ShardLabel> label = shard_label(report)) {
      if (!first) first = label;
      require_same_split(*first, *label);
      // Of two runs of one shard, the later replaces the earlier, as a retried job does.
      shards[label->index] = std::move(report);
    } else if (reports.size() == 1 || contents.insert(dump_json(report_to_json(report))).second) {
      others.push_back(std::move(report));
    }
  }
  std::vector<Report> distinct;
  distinct.reserve(shards.size() + others.size());
  for (auto& [index, shard] : shards) distinct.push_back(std::move(shard));
  std::ranges::move(others, std::back_inserter(distinct));
  return distinct;
}

Report merge_reports(const std::vector<Report>& distinct) {
  Report merged = distinct.front();
  merged.sections.erase("shard");
  for (std::size_t i = 1; i < distinct.size(); ++i) add_report(merged, distinct[i]);
  std::ranges::move(missing_shards(distinct), std::back_inserter(merged.not_checked));
  return merged;
}

}  // namespace cuda_doctor
