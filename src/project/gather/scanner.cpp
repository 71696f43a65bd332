#include "project/gather/scanner.h"

#include <algorithm>
#include <numeric>

#include "compile/host_scan.h"
#include "compile/unit_json.h"
#include "exec/jobs.h"
#include "layout/type_names.h"
#include "project/rules/differences.h"
#include "toolchain/scan_flags.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

std::vector<std::string> layout_flags_of(const CompileCommand& command) {
  const std::vector<NvccOption> options = options_of(command);
  std::vector<std::string> flags;
  for (const std::string& macro : defined_macros(options)) flags.push_back("-D" + macro);
  for (const NvccOption& option : options) {
    for (const std::string& flag : host_flags_for_scan(host_flags_of(option))) {
      if (flag.starts_with("-f") || flag.starts_with("-m")) flags.push_back(flag);
    }
  }
  return flags;
}

// Keeps a large project's facts small: of a type that agrees, only that it does matters.
void drop_agreeing_layouts(UnitScan& scan) {
  std::set<std::pair<std::string, Location>> differing;
  for (const CrossingType& type : scan.types) {
    if (type.differs) differing.emplace(type.name, type.location);
  }
  std::set<std::pair<std::string, Location>> seen;
  std::erase_if(scan.types, [&](const CrossingType& type) {
    const std::pair key(type.name, type.location);
    return !type.differs && (differing.contains(key) || !seen.insert(key).second);
  });
  for (CrossingType& type : scan.types) {
    if (type.differs) continue;
    type.host.members.clear();
    type.device.members.clear();
    if (is_library_name(type.name)) type.spelling.clear();
    if (is_library_name(type.name) && !is_compared_across_files(type)) type.path.clear();
  }
}

// Keeps the classes named in `crossing`, and those through which a signature may lead to them.
void keep_crossing_records(HostFacts& facts, const std::set<std::string>& crossing) {
  std::set<std::string> kept = crossing;
  const auto is_kept = [&](const std::string& name) { return kept.contains(name); };
  for (std::size_t known = 0; known != kept.size();) {
    known = kept.size();
    for (const HostRecord& record : facts.records) {
      if (std::ranges::any_of(record.holds, is_kept) ||
          std::ranges::any_of(record.points_to, is_kept)) {
        kept.insert(record.name);
      }
    }
  }
  std::erase_if(facts.records, [&](const HostRecord& record) { return !is_kept(record.name); });
  facts.records.shrink_to_fit();
}

// So that no long job starts last. CUDA files are the slow ones; among them, size is the guess.
std::vector<std::size_t> longest_first(const Project& project) {
  std::vector<std::pair<bool, std::uintmax_t>> weights;
  for (const ProjectUnit& unit : project) {
    std::error_code ignored;
    weights.emplace_back(unit.is_cuda, fs::file_size(unit.command.file, ignored));
  }
  std::vector<std::size_t> order(project.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t index) { return weights[index]; });
  return order;
}

}  // namespace

std::vector<NvccOption> options_of(const CompileCommand& command) {
  return parse_nvcc_options({command.arguments.begin() + 1, command.arguments.end()},
                            command.directory);
}

std::vector<std::string> arguments_without(const ProjectUnit& unit,
                                           const std::vector<std::string>& flags) {
  const auto is_dropped = [&](const std::string& flag) {
    return std::ranges::count(flags, flag) > 0;
  };
  std::vector<NvccOption> options = options_of(unit.command);
  std::erase_if(options, [&](const NvccOption& option) {
    return is_dropped(option.name == "-D" ? "-D" + option.value : option.name);
  });
  std::vector<std::string> arguments =
      words_of(with_host_flags_changed(options, [&](std::vector<std::string> words) {
        std::erase_if(words, is_dropped);
        return words;
      }));
  arguments.insert(arguments.begin(), unit.command.arguments[0]);
  return arguments;
}

std::vector<std::string> arguments_with(const ProjectUnit& unit,
                                        const std::vector<std::string>& flags) {
  std::vector<std::string> arguments = unit.command.arguments;
  for (const std::string& flag : flags) {
    const bool is_for_host = flag.starts_with("-f") || flag.starts_with("-m");
    arguments.push_back(unit.through_nvcc && is_for_host ? "-Xcompiler=" + flag : flag);
  }
  return arguments;
}

UnitScan ProjectScanner::compile(const ProjectUnit& unit, ScanDepth depth) const {
  const Json key = {"unit", unit.command, unit.is_cuda, depth, context_.plain_nvcc};
  return context_.cache.remember(key, [&](Inputs& inputs) {
    UnitScan scan = unit.is_cuda
                        ? scan_unit(unit.command, depth, context_, inputs)
                        : scan_host_unit(unit.command, unit.through_nvcc, context_, inputs);
    drop_agreeing_layouts(scan);
    return Json(scan);
  });
}

std::string ProjectScanner::preprocess_host(ProjectUnit& unit) const {
  const Json saved = context_.cache.remember({"host names", unit.command}, [&](Inputs& inputs) {
    std::string names;
    const UnitScan scan =
        preprocess_host_unit(unit.command, unit.through_nvcc, context_, inputs, names);
    return Json{{"scan", scan}, {"names", names}};
  });
  unit.scan = saved.at("scan");
  return saved.at("names");
}

Project ProjectScanner::scan(const std::vector<DatabaseEntry>& entries,
                             bool every_host_file) const {
  Project project;
  for (const DatabaseEntry& entry : entries) {
    project.push_back({entry.command, entry.target, entry.compiler == Compiler::nvcc,
                       entry.compiler != Compiler::host, layout_flags_of(entry.command)});
  }
  const std::vector<std::size_t> order = longest_first(project);
  const std::size_t cuda_count = std::ranges::count(project, true, &ProjectUnit::is_cuda);
  run_jobs(cuda_count, context_.jobs, "CUDA files", [&](std::size_t job) {
    project[order[job]].scan = compile(project[order[job]], ScanDepth::layouts);
  });

  std::set<std::string> crossing;
  std::set<std::string> words = {fmt::format(" {} ", kKernelSyntax)};
  for (const ProjectUnit& unit : project) {
    for (const CrossingType& type : unit.scan.types) {
      if (is_compared_across_files(type) && crossing.insert(type.name).second) {
        words.insert(fmt::format(" {} ", simple_name(type.name)));
      }
    }
  }
  run_jobs(project.size(), context_.jobs, "host files", [&](std::size_t job) {
    ProjectUnit& unit = project[order[job]];
    if (!unit.is_cuda) {
      const std::string names = preprocess_host(unit);
      const auto is_named = [&](const std::string& word) { return contains(names, word); };
      if (unit.compiled() && (every_host_file || std::ranges::any_of(words, is_named))) {
        std::vector<std::string> unread = std::move(unit.scan.unread_macros);
        unit.scan = compile(unit, ScanDepth::layouts);
        unit.scan.unread_macros = std::move(unread);
      }
    }
    if (!every_host_file) keep_crossing_records(unit.scan.host, crossing);
  });
  return project;
}

const UnitScan& ProjectScanner::rescan(const ProjectUnit& unit, std::vector<std::string> arguments,
                                       ScanDepth depth) {
  const ProjectUnit varied{{unit.command.directory, unit.command.file, std::move(arguments)},
                           unit.target,
                           unit.is_cuda,
                           unit.through_nvcc};
  const auto [known, is_new] = variations_.try_emplace(dump_json({varied.command, depth}));
  if (is_new) known->second = compile(varied, depth);
  return known->second;
}

bool ProjectScanner::fails_assertion(const ProjectUnit& unit, const std::string& assertion) const {
  if (assertion.empty()) return false;
  return context_.cache.remember({"assertion", unit.command, assertion}, [&](Inputs& inputs) {
    try {
      const TempDir folder;
      CompileCommand command = unit.command;
      command.file = folder / ("asserted" + fs::path(command.file).extension().string());
      write_file(command.file, fmt::format("#include \"{}\"\n{}\n", unit.command.file, assertion));
      const UnitScan scan = unit.is_cuda
                                ? scan_unit(command, ScanDepth::compiles, context_, inputs)
                                : scan_host_unit(command, unit.through_nvcc, context_, inputs);
      return contains(scan.output, "static assertion failed") ||
             contains(scan.output, "static_assert failed");
    } catch (const Error&) {
      inputs.repeatable = false;
      return false;
    }
  });
}

}  // namespace cuda_doctor
