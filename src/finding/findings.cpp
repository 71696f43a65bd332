#include "finding/findings.h"

#include <algorithm>

#include "util/json_fields.h"

namespace cuda_doctor {

CUDA_DOCTOR_JSON_FIELDS(Summary, files, kernels, types, launches_decided, launches_undecided,
                        barriers_decided, barriers_undecided, shared_functions, toolchains,
                        probe_builds, lines, error_lines)

void Summary::add(const Summary& other) {
  for (const auto count :
       {&Summary::files, &Summary::kernels, &Summary::types, &Summary::launches_decided,
        &Summary::launches_undecided, &Summary::barriers_decided, &Summary::barriers_undecided,
        &Summary::shared_functions, &Summary::lines, &Summary::error_lines}) {
    if (other.*count) this->*count = (this->*count).value_or(0) + *(other.*count);
  }
  // Every part looks at the same ones.
  toolchains = std::max(toolchains, other.toolchains);
  probe_builds = std::max(probe_builds, other.probe_builds);
  for (const auto& field : other.others.items()) {
    Json& total = others[field.key()];
    if (total.is_number_unsigned() && field.value().is_number_unsigned()) {
      total = total.get<std::uint64_t>() + field.value().get<std::uint64_t>();
    } else if (total.is_null()) {
      total = field.value();
    }
  }
}

void Findings::add(Finding finding) {
  list_.push_back(std::move(finding));
}

void Findings::add_once(Finding finding, const std::string& scope) {
  if (said_.emplace(finding.rule, finding.subject, finding.severity, scope).second) {
    add(std::move(finding));
  }
}

void Findings::add_gap(const NotChecked& gap) {
  if (known_gaps_.insert(gap).second) gaps_.push_back(gap);
}

void Findings::append(const Findings& later) {
  const std::ptrdiff_t earlier = std::ssize(list_);
  for (const Finding& finding : later.list_) {
    const auto repeats = [&](const Finding& old) {
      return old.rule == finding.rule && old.subject == finding.subject &&
             old.severity >= finding.severity;
    };
    if (std::none_of(list_.begin(), list_.begin() + earlier, repeats)) add(finding);
  }
  for (const NotChecked& gap : later.gaps_) add_gap(gap);
  counts.add(later.counts);
  secrets.add(later.secrets);
}

}  // namespace cuda_doctor
