#include "rules/log_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "rules/log_finding.h"

namespace cuda_doctor::logs {
namespace {

template <class Predicate>
const Event* first_event(const Digest& digest, const Predicate& wanted) {
  const auto found = std::ranges::find_if(digest.events, wanted);
  return found == digest.events.end() ? nullptr : &*found;
}

bool has_strength(const Event& event, Strength strength) {
  return event.signature != nullptr && event.signature->strength == strength;
}

const Event* first_unknown_build_error(const Digest& digest) {
  return first_event(digest, [](const Event& e) { return !e.signature && e.is_build_error(); });
}

// Whether `event` may be no more than a result of an earlier error that no rule knows.
bool may_follow(const Event& event, const Event& unknown) {
  if (unknown.number() > event.number()) return false;
  if (event.signature->strength != Strength::certain) return true;
  const Stage stage = event.signature->stage;
  return stage == Stage::load || (stage == Stage::link && unknown.kind == LineKind::compile_error);
}

const Event* first_firm_cause(const Digest& digest, const Event* unknown) {
  return first_event(digest, [&](const Event& e) {
    return (has_strength(e, Strength::certain) || has_strength(e, Strength::likely)) &&
           !(unknown && may_follow(e, *unknown));
  });
}

const Event* first_weak_cause(const Digest& digest) {
  const Event* fallback =
      first_event(digest, [](const Event& e) { return has_strength(e, Strength::fallback); });
  if (fallback) return fallback;
  const Event* unrelated = first_event(
      digest, [](const Event& e) { return !e.signature && e.kind == LineKind::exception; });
  if (unrelated) return nullptr;
  return first_event(digest, [](const Event& e) { return has_strength(e, Strength::warning); });
}

const Event* root_cause(const Digest& digest, const Event* unknown) {
  const Event* cause = first_firm_cause(digest, unknown);
  if (!cause && !unknown) cause = first_weak_cause(digest);
  if (!cause) return nullptr;
  const Event* deeper = first_event(digest, [&](const Event& e) {
    return e.signature && std::ranges::count(e.signature->outranks, cause->signature->rule) > 0;
  });
  return deeper ? deeper : cause;
}

// The line that tells most when no rule applies: make's `Error 1` is the last resort.
const Event* first_real_error(const Digest& digest) {
  const auto weight = [](const Event& e) {
    if (has_strength(e, Strength::warning)) return 0;
    if (e.is_build_error()) return 4;
    if (e.kind == LineKind::exception) return 3;
    return e.kind == LineKind::wrapper || e.kind == LineKind::suspect ? 1 : 2;
  };
  const auto best = std::ranges::max_element(digest.events, {}, weight);
  return best == digest.events.end() ? nullptr : &*best;
}

// A build that worked may have looked for tools in vain, or warned of a GPU that it did not need.
bool succeeded_with_noise(const Digest& digest) {
  return digest.ends_in_success && std::ranges::all_of(digest.events, [](const Event& e) {
           return e.kind <= LineKind::suspect || has_strength(e, Strength::warning);
         });
}

// Parallel jobs fail for their own reasons, while at run time one error brings on the rest.
bool is_independent(const Event& event, const Signature& root) {
  return has_strength(event, Strength::certain) && event.signature->stage <= root.stage &&
         event.signature->stage >= Stage::compile && root.stage <= Stage::link &&
         std::ranges::count(root.outranks, event.signature->rule) == 0;
}

std::vector<Finding> findings_for(const Digest& digest, const Event& root) {
  std::vector<const Event*> causes = {&root};
  std::set<std::string_view> rules = {root.signature->rule};
  for (const Event& event : digest.events) {
    if (is_independent(event, *root.signature) && rules.insert(event.signature->rule).second) {
      causes.push_back(&event);
    }
  }
  std::vector<Finding> findings;
  for (const Event* cause : causes) {
    std::vector<const Event*> folded;
    for (const Event& event : digest.events) {
      const bool has_own_cause = event.signature && rules.contains(event.signature->rule);
      const bool belongs = has_own_cause ? event.signature->rule == cause->signature->rule
                                         : cause == &root && (event.number() > root.number() ||
                                                              !event.is_build_error());
      if (belongs && &event != cause) folded.push_back(&event);
    }
    findings.push_back(describe(*cause, folded));
  }
  return findings;
}

}  // namespace

Verdict judge(const Digest& digest) {
  Verdict verdict;
  const Event* first_error = first_real_error(digest);
  if (!first_error || succeeded_with_noise(digest)) return verdict;
  verdict.first_error = *first_error;
  const Event* unknown = first_unknown_build_error(digest);
  if (const Event* root = root_cause(digest, unknown)) {
    verdict.findings = findings_for(digest, *root);
    if (unknown && unknown->number() < root->number()) verdict.unknown = *unknown;
    return verdict;
  }
  verdict.unknown = unknown ? *unknown : *first_error;
  if (const Event* hint = first_event(digest, [](const Event& e) { return e.signature; })) {
    Finding note = describe(*hint, {});
    note.severity = Severity::note;
    note.message = "Also in the log, though not shown to be the cause: " + note.message;
    verdict.findings.push_back(std::move(note));
  }
  return verdict;
}

Report explain(const Digest& digest, const std::string& path) {
  Verdict verdict = judge(digest);
  Report report{.command = "explain", .findings = std::move(verdict.findings)};
  report.summary = {{"lines", digest.lines}, {"error_lines", digest.failure_lines}};
  if (digest.stopped_at > 0) report.sections["searched_to_line"] = digest.stopped_at;
  if (verdict.unknown) {
    std::string text;
    for (const QuotedLine& line : verdict.unknown->lines) text += "\n" + line.text;
    report.not_checked.push_back(
        {fmt::format("{}:{}", path == "-" ? "<stdin>" : path, verdict.unknown->number()),
         "no rule knows this failure; its first real error is:" + text});
  }
  return report;
}

}  // namespace cuda_doctor::logs
