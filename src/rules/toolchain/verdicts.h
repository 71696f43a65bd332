#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/probe.h"
#include "model/report.h"

namespace cuda_doctor {

// What was asked for, as far as it changes how much a finding weighs.
struct CheckIntent {
  bool has_sources = false;
  bool named_toolkit = false;
  GpuMode gpu = GpuMode::automatic;
  bool compiled = true;  // probes, or at least one program

  // With sources, what a probe or this machine shows may never touch them.
  Severity serious() const { return has_sources ? Severity::warning : Severity::error; }
};

// Collects findings and gaps, each once however many cells of the matrix show it.
class Verdicts {
 public:
  // The same rule, subject and severity is said again only for another `scope`.
  void add(Finding finding, const std::string& scope = "");
  void add(const NotChecked& gap);
  void add_to(Report& report) const;

  const std::vector<Finding>& findings() const { return findings_; }
  const std::vector<NotChecked>& gaps() const { return gaps_; }

 private:
  std::set<std::tuple<std::string, std::string, Severity, std::string>> said_;
  std::vector<Finding> findings_;
  std::vector<NotChecked> gaps_;
};

// "CUDA 13.0.88 with gcc 12.2.0 for sm_75"
std::string describe_target(const TargetFacts& target);

// Records the target in the finding's evidence, and the `check` command that shows it again.
void attach_target(Finding& finding, const TargetFacts& target,
                   const std::vector<std::string>& flags = {});

}  // namespace cuda_doctor
