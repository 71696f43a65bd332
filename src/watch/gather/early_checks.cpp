#include "watch/gather/early_checks.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "compile/unit_json.h"
#include "exec/interrupt.h"
#include "inspect/run.h"
#include "project/run.h"
#include "util/kept_sources.h"

namespace cuda_doctor::watch {
namespace {

// One wrong header upsets every file, and trying its fixes takes compiles.
constexpr int kMostPartsTried = 16;

// Where the file system does not know, when it last changed.
std::int64_t birth_time(const fs::path& path) {
  struct statx status {};
  if (statx(AT_FDCWD, path.c_str(), 0, STATX_BTIME, &status) != 0 ||
      (status.stx_mask & STATX_BTIME) == 0)
    return FileStates::change_time(path);
  return status.stx_btime.tv_sec * 1'000'000'000 + status.stx_btime.tv_nsec;
}

bool has_fault_to_try(const UnitScan& scan) {
  return std::ranges::any_of(scan.types, &CrossingType::differs) ||
         !scan.kernel_facts.code.host_calls.empty();
}

Json inspect_program(const std::string& path) {
  Report report;
  try {
    report = binaries::inspect({display_path(path)}, {});
  } catch (const std::runtime_error& error) {
    report.not_checked = {{display_path(path), error.what()}};
  }
  // A build does not say where its programs will run, with which LD_LIBRARY_PATH, or which program
  // will load a library.
  for (Finding& finding : report.findings) {
    if (finding.rule == Rule::kSharedLibraryNotFound || finding.rule == Rule::kUndefinedSymbol)
      finding.severity = std::min(finding.severity, Severity::warning);
  }
  return {{"findings", report.findings}, {"gaps", report.not_checked}};
}

}  // namespace

EarlyChecks::EarlyChecks(const BuildRequest& request, const CheckContext& context, Ledger& ledger,
                         ProjectScanner& scanner)
    : request_(request), context_(context), ledger_(ledger), scanner_(scanner) {}

// What the build has made it may remove again, as pip does with its sources and its packages.
bool EarlyChecks::may_vanish(const CompileCommand& command, const UnitScan& scan) const {
  std::set<fs::path> paths = {command.file, command.directory};
  for (const std::string& source : scan.sources) paths.insert(fs::path(source).parent_path());
  return std::ranges::any_of(paths,
                             [&](const fs::path& path) { return birth_time(path) >= started_; });
}

std::string EarlyChecks::name_for_facts() {
  return fmt::format("{} {} {}", started_, getpid(), names_given_++);
}

// Facts are about the file that was built, so no later change to a source outdates them.
std::optional<Json> EarlyChecks::remembered(
    const std::string& facts, const std::function<std::optional<Json>()>& make) const {
  Json value = context_.cache.remember({"as built", facts, request_.checks}, [&](Inputs& inputs) {
    std::optional<Json> made = make();
    inputs.repeatable = made.has_value();
    return std::move(made).value_or(Json());
  });
  return value.is_null() ? std::nullopt : std::optional<Json>(std::move(value));
}

void EarlyChecks::scan(Compile& compile, const FrontEndOutput* built) {
  const CompileCommand& command = compile.entry.command;
  const auto vanishes = [&](const UnitScan& found) { return may_vanish(command, found); };
  EarlyScan early = scanner_.scan_early(compile.entry, built, vanishes);
  compile.facts = name_for_facts();
  if (early.scan.outcome == UnitScan::Outcome::compiled && request_.cache_folder) {
    remembered(compile.facts, [&] {
      Json saved = {{"scan", early.scan}};
      if (early.class_names) saved["class_names"] = *early.class_names;
      return saved;
    });
  }
  const bool is_vanishing = vanishes(early.scan);
  for (const std::string& source : is_vanishing ? early.scan.sources : Words()) keep_source(source);
  const std::lock_guard lock(mutex_);
  if (is_vanishing) vanishing_[command] = has_fault_to_try(early.scan);
  scanner_.adopt(command, std::move(early));
}

void EarlyChecks::recall(const Compile& compile) {
  if (scanner_.knows(compile.entry.command)) return;
  const std::optional<Json> saved = remembered(compile.facts, [] { return std::nullopt; });
  if (!saved) return;
  EarlyScan early{saved->at("scan")};
  if (saved->contains("class_names")) early.class_names = saved->at("class_names");
  scanner_.adopt(compile.entry.command, std::move(early));
}

// The scanner remembers these compiles for the verdict, when the sources may be gone.
void EarlyChecks::try_fixes(const WholeBuild& part) {
  WatchedBuild watched;
  bool has_fault = false;
  for (const Compile& unit : part.units) {
    const auto found = vanishing_.find(unit.entry.command);
    if (found == vanishing_.end()) continue;
    watched.entries.push_back(unit.entry);
    has_fault = has_fault || found->second;
  }
  // Files that are linked may differ from each other.
  if ((has_fault || watched.entries.size() > 1) && ++parts_tried_ <= kMostPartsTried)
    check_project({.watched = std::move(watched)}, context_, scanner_);
}

Findings EarlyChecks::inspection_of(const Product& program) {
  // Its findings name files from the working directory.
  const std::string facts = fmt::format("{} {}", program.facts, fs::current_path().string());
  const std::optional<Json> saved = remembered(facts, [&]() -> std::optional<Json> {
    if (const auto known = inspections_.find(program.facts); known != inspections_.end())
      return known->second;
    return fs::is_regular_file(program.path) ? std::optional<Json>(inspect_program(program.path))
                                             : std::nullopt;
  });
  Findings findings;
  if (!saved) return findings;
  for (const Json& finding : saved->at("findings")) findings.add(finding);
  for (const Json& gap : saved->at("gaps")) findings.add_gap(gap);
  return findings;
}

void EarlyChecks::add(Product product, const FrontEndOutput* built) {
  for (Compile& compile : product.compiles) {
    has_compiled_ = true;
    if (!compile.entry.problem.empty()) continue;
    try {
      scan(compile, built);
    } catch (const Interrupted&) {
      // The build will not make it again, so the next run must know of it.
    }
  }
  const std::string facts = product.facts = name_for_facts();
  const std::string path = product.path;
  const bool is_linked = product.is_linked;
  std::unique_lock lock(mutex_);
  const WholeBuild part = ledger_.add(std::move(product));
  try_fixes(part);
  lock.unlock();
  if (!is_linked || !fs::is_regular_file(path) ||
      std::ranges::none_of(part.programs, &WholeBuild::Program::has_cuda))
    return;
  Json inspection = inspect_program(path);
  lock.lock();
  inspections_[facts] = std::move(inspection);
}

void EarlyChecks::take(EndedCommand command) {
  for (Product& product : command.products) {
    const std::string path = product.path;
    try {
      if (command.succeeded) {
        add(std::move(product), command.front_ends.get());
        continue;
      }
      const std::lock_guard lock(mutex_);
      for (const Compile& compile : product.compiles) failed_.push_back(compile.entry);
    } catch (const Interrupted&) {
      return;
    } catch (const std::exception& error) {
      const std::lock_guard lock(mutex_);
      gaps_.push_back({display_path(path), error.what()});
    }
  }
}

}  // namespace cuda_doctor::watch
