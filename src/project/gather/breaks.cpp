#include "project/gather/breaks.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "logs/diagnose.h"
#include "project/gather/remedies.h"
#include "project/gather/scanner.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr int kMostRemedies = 16;
constexpr std::size_t kNvccErrorLimit = 100;

using Errors = std::vector<CompilerError>;
using Fault = std::pair<RuleId, std::string>;

Fault fault_of(const CompilerError& error) {
  if (!error.cause) return {};
  return {error.cause->rule, error.is_own_fault ? error.cause->subject : ""};
}

bool has_rule(const Errors& errors, RuleId rule) {
  return std::ranges::any_of(
      errors, [&](const CompilerError& error) { return error.cause && error.cause->rule == rule; });
}

bool awaits_header(const CompilerError& error) {
  return fault_of(error).first == Rule::kMissingHeader && !error.header_is_known;
}

// Other errors may stay, and later ones may show. But a compiler that refused the changed command,
// or that now stumbles at the same place for another reason, has shown no cure.
bool is_cured(const CompilerError& error, const Errors& before, const Errors& after) {
  const Fault fault = fault_of(error);
  if (after.empty()) return false;
  if (has_rule(after, opposite_of(fault.first)) && !has_rule(before, opposite_of(fault.first))) {
    return false;
  }
  return std::ranges::none_of(after, [&](const CompilerError& left) {
    const bool is_new = std::ranges::count(before, left.text, &CompilerError::text) == 0;
    return fault_of(left) == fault || (error.place && is_new && left.place == error.place) ||
           (error.place && !after.front().place);
  });
}

class BreakFinder {
 public:
  BreakFinder(const ProjectUnit& unit, const CheckContext& context, Errors errors)
      : unit_(unit),
        context_(context),
        scanner_(context),
        invocation_(unit.invocation()),
        errors_(std::move(errors)) {}

  void find(Breaks& breaks) {
    // A watched build may have removed its sources by now.
    if (fs::exists(unit_.command.file)) {
      for (int left = kMostRemedies; left > 0 && go_past_an_error();) --left;
      if (has_rule(errors_, Rule::kRemovedCudaApi) && unit_.is_cuda) add_hidden_errors();
    }
    std::set<std::optional<Location>> explained;
    for (const CompilerError& error : errors_) {
      if (!error.cause || error.is_guess || awaits_header(error)) continue;
      note(error);
      explained.insert(error.place);
    }
    const auto later = std::ranges::find_if(
        errors_, [&](const CompilerError& error) { return !explained.contains(error.place); });
    if (later != errors_.end() && later->text != breaks.first_error) {
      breaks.later_error = later->text;
    }
    breaks.known = std::move(known_);
  }

 private:
  const UnitScan& compile(const Invocation& invocation, ScanDepth depth = ScanDepth::compiles) {
    return scanner_.rescan(unit_, invocation.arguments(), depth);
  }

  Finding& note(const CompilerError& error) {
    const auto [entry, is_new] = positions_.try_emplace(fault_of(error), known_.size());
    if (is_new) known_.push_back({error.cause.value_or(Finding())});
    Break& known = known_[entry->second];
    if (error.place) known.places.insert(*error.place);
    return known.finding;
  }

  bool go_past_an_error() {
    for (const CompilerError& error : Errors(errors_)) {
      if (error.cause && attempted_.insert(fault_of(error)).second && try_remedies(error)) {
        return true;
      }
    }
    return false;
  }

  bool try_remedies(const CompilerError& error) {
    for (CommandRemedy& remedy :
         remedies_for(error, invocation_, unit_, context_, scratch_.path())) {
      const UnitScan& scan = compile(remedy.invocation);
      if (scan.outcome == UnitScan::Outcome::fault) return false;
      const bool compiles = scan.outcome == UnitScan::Outcome::compiled;
      Errors after = compiles ? Errors() : diagnose_errors(scan.output);
      const bool cures = compiles || is_cured(error, errors_, after);
      if (cures || !error.is_guess) note_trial(remedy, compiles, cures, note(error));
      if (!cures) continue;
      for (const CompilerError& other : errors_) {
        if (fault_of(other) == fault_of(error)) note(other);
      }
      // A larger step may be needed later: C++20 after C++17.
      attempted_.erase(fault_of(error));
      invocation_ = std::move(remedy.invocation);
      errors_ = std::move(after);
      return true;
    }
    return false;
  }

  static void note_trial(const CommandRemedy& remedy, bool compiles, bool cures, Finding& finding) {
    if (remedy.advice.empty()) return;
    const std::string flags = shell_join(remedy.flags);
    finding.evidence["tried"].push_back(
        {{"flags", remedy.flags}, {"compiled", compiles}, {"cured", cures}});
    finding.details.push_back(fmt::format("tried {}: {}", flags,
                                          compiles ? "compiles"
                                          : cures  ? "this error is gone"
                                                   : "still fails"));
    if (!cures) return;
    // The first fix is the same, untried.
    if (finding.fixes.empty()) finding.fixes.emplace_back();
    finding.fixes.front() = {remedy.advice, true, flags};
  }

  // nvcc stops at a hundred errors, and after the first of its passes that has any.
  void add_hidden_errors() {
    const auto add_errors_of = [&](const Invocation& invocation, ScanDepth depth) {
      const UnitScan& scan = compile(invocation, depth);
      if (scan.outcome != UnitScan::Outcome::rejected) return;
      std::ranges::move(diagnose_errors(scan.output), std::back_inserter(errors_));
    };
    if (errors_.size() >= kNvccErrorLimit) {
      invocation_.add({"-Xcudafe", "--error_limit=2000"});
      add_errors_of(invocation_, ScanDepth::compiles);
    }
    if (!invocation_.has("-gencode")) add_errors_of(invocation_, ScanDepth::device_compiles);
    for (const Option& option : invocation_.options) {
      if (option.name != "-gencode") continue;
      Invocation one_architecture = invocation_;
      one_architecture.remove(kArchitecture);
      one_architecture.add(option.words);
      add_errors_of(one_architecture, ScanDepth::device_compiles);
    }
  }

  const ProjectUnit& unit_;
  const CheckContext& context_;
  ProjectScanner scanner_;
  TempDir scratch_;
  Invocation invocation_;  // with the remedies that worked
  Errors errors_;          // of that
  std::set<Fault> attempted_;
  std::vector<Break> known_;
  std::map<Fault, std::size_t> positions_;
};

}  // namespace

Breaks find_breaks(const ProjectUnit& unit, const std::string& output,
                   const CheckContext& context) {
  Errors errors = diagnose_errors(output);
  if (!errors.empty() && awaits_header(errors.front())) {
    return {.awaited_header = errors.front().header};
  }
  Breaks breaks{.first_error = diagnose_output(output).first_error};
  if (breaks.first_error.empty()) breaks.first_error = output;
  BreakFinder(unit, context, std::move(errors)).find(breaks);
  return breaks;
}

}  // namespace cuda_doctor
