#include "probes/rules/matrix_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "probes/rules/cells.h"

namespace cuda_doctor {
namespace {

// What a running program saw replaces what was read from the compiler.
Json side_in_row(const Layout& layout, const SeenType* seen, bool of_host) {
  Json side = {{"size", layout.size}, {"alignment", layout.alignment}, {"offsets", Json::object()}};
  if (seen != nullptr) side["size"] = of_host ? seen->host_size : seen->device_size;
  for (const Member& member : layout.members) {
    std::int64_t bit = member.bit_offset;
    for (std::size_t i = 0; seen != nullptr && i < seen->places.size(); ++i) {
      const SeenType::Place& place = seen->places[i];
      const std::int64_t seen_bit = of_host ? place.host : place.device;
      if (place.member == member.name && seen_bit >= 0) bit = seen_bit;
    }
    side["offsets"][member.name] = bit / 8;
    if (member.is_bit_field) side["bit_offsets"][member.name] = bit;
  }
  return side;
}

bool measured_on_gpu(const ProbeCell& cell) {
  return std::ranges::any_of(cell.scan.types, [&](const CrossingType& type) {
    return seen_on_gpu(cell, type) != nullptr;
  });
}

void add_layouts_to_row(const ProbeCell& cell, Json& row) {
  row["measured_on"] = measured_on_gpu(cell) ? "gpu" : "compiler";
  row["types"] = Json::array();
  for (const CrossingType& type : cell.scan.types) {
    const SeenType* seen = seen_on_gpu(cell, type);
    row["types"].push_back({{"name", type.name},
                            {"differs", type.differs},
                            {"host", side_in_row(type.host, seen, true)},
                            {"device", side_in_row(type.device, seen, false)}});
  }
}

void add_run_to_row(const ProbeRun& run, Json& row) {
  row["ran"] = run.end == ProbeRun::End::passed || run.end == ProbeRun::End::failed;
  if (!run.cuda_error.empty()) row["cuda_error"] = run.cuda_error;
  for (const auto& [name, value] : run.limits) row["limits"][name] = value;
  for (const LaunchPastLimit& launch : run.launches) {
    row["launches_past_limits"].push_back({{"limit", launch.limit},
                                           {"kernel_ran", launch.kernel_ran},
                                           {"synchronize", launch.after_synchronize},
                                           {"last_error", launch.last_error}});
  }
}

Json row_of_cell(const TargetFacts& target, const ProbeCell& cell) {
  Json row = {{"probe", cell.probe->name},
              {"toolkit", target.toolkit.version},
              {"host_compiler", target.compiler.name},
              {"arch", target.arch},
              {"flag_set", cell.flag_set->name},
              {"flags", cell.flag_set->flags},
              {"compiled", compiled(cell)}};
  if (cell.scan.outcome == UnitScan::Outcome::fault) row["fault"] = cell.scan.why;
  if (cell.scan.outcome == UnitScan::Outcome::rejected) row["error"] = first_error_of(cell);
  if (cell.probe->kind == Probe::Kind::layout && compiled(cell)) add_layouts_to_row(cell, row);
  if (cell.run) add_run_to_row(*cell.run, row);
  return row;
}

std::string mark_of_cell(const ProbeCell& cell) {
  if (cell.scan.outcome == UnitScan::Outcome::fault) return "?";
  if (!compiled(cell)) return "error";
  const bool layout = cell.probe->kind == Probe::Kind::layout;
  if (layout && cell.scan.types.empty()) return "?";
  std::string mark =
      std::ranges::any_of(cell.scan.types, &CrossingType::differs) ? "differs" : "ok";
  if (!cell.run) return mark;
  if (layout) return measured_on_gpu(cell) ? mark + "*" : mark;
  if (cell.run->end == ProbeRun::End::fault) return mark;
  return cell.run->end == ProbeRun::End::passed ? "ok*" : "fails*";
}

Table table_of_target(const TargetFacts& target, const std::vector<FlagSet>& flag_sets) {
  Table table{.title = "Probes: " + describe_target(target), .header = {"probe"}};
  table.legend =
      "error: does not compile; differs: host and device layouts; ?: not checked; *: on the GPU";
  for (const FlagSet& set : flag_sets) {
    if (std::ranges::count(target.cells, &set, &ProbeCell::flag_set) == 0) continue;
    table.header.push_back(set.name);
    if (set.from_user) table.legend += fmt::format("\n{}: {}", set.name, describe_flags(set));
  }
  for (const ProbeCell& cell : target.cells) {
    if (table.rows.empty() || table.rows.back().front() != cell.probe->name) {
      table.rows.emplace_back(table.header.size(), "-").front() = cell.probe->name;
    }
    const auto column = std::ranges::find(table.header, cell.flag_set->name);
    table.rows.back()[column - table.header.begin()] = mark_of_cell(cell);
  }
  return table;
}

}  // namespace

void add_matrix(const std::vector<TargetFacts>& targets, const std::vector<FlagSet>& flag_sets,
                Report& report) {
  for (const TargetFacts& target : targets) {
    if (target.cells.empty()) continue;
    for (const ProbeCell& cell : target.cells) report.probes.push_back(row_of_cell(target, cell));
    report.tables.push_back(table_of_target(target, flag_sets));
  }
  if (report.probes.empty()) return;
  report.summary.toolchains = std::ranges::count_if(
      targets, [](const TargetFacts& target) { return !target.cells.empty(); });
  report.summary.probe_builds = report.probes.size();
}

}  // namespace cuda_doctor
