#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "layout/type_names.h"
#include "project/rules/code_rules.h"
#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

using UnitList = std::vector<const ProjectUnit*>;

const CodeFacts& code_of(const ProjectUnit& unit) {
  return unit.scan.kernel_facts.code;
}

// Not those of NVIDIA's device libraries, which no compile command shows.
bool is_of_device_library(const std::string& symbol) {
  const std::string name = function_label(symbol);
  return name.starts_with("nvshmem") || name.starts_with("nccl") || name.starts_with("cublas") ||
         name.starts_with("cufft") || is_library_name(name, false);
}

class LinkJudge {
 public:
  LinkJudge(const Project& project, Extent extent) : project_(project) {
    is_whole_ = extent == Extent::whole && std::ranges::all_of(project, &ProjectUnit::compiled);
    for (const ProjectUnit& unit : project) {
      for (const std::string& symbol : code_of(unit).definitions)
        definers_[symbol].push_back(&unit);
      // Whole-program PTX leaves out a function that its own file does not call. Its stand-in in
      // the host's object shows that it is there.
      for (const ExportedFunction& function : unit.scan.host.functions) {
        if (unit.is_cuda && !code_of(unit).is_relocatable)
          definers_[function.symbol].push_back(&unit);
      }
      for (const std::string& symbol : code_of(unit).kernel_templates)
        instantiators_[symbol].push_back(&unit);
    }
  }

  std::vector<CodeFinding> judge() {
    for (const ProjectUnit& unit : project_) {
      for (const DeviceNeed& need : code_of(unit).needs) {
        if (need.from_kernel && is_assembled(unit)) judge_need(unit, need, need.root);
      }
      for (const std::string& symbol : unit.scan.host.undefined_symbols)
        judge_template_stub(unit, symbol);
    }
    return std::move(findings_);
  }

 private:
  UnitList definers_of(const std::string& symbol, const ProjectUnit& user) const {
    const auto found = definers_.find(symbol);
    UnitList units = found == definers_.end() ? UnitList() : found->second;
    std::erase_if(units,
                  [&](const ProjectUnit* unit) { return unit->command.file == user.command.file; });
    return units;
  }

  void judge_need(const ProjectUnit& unit, const DeviceNeed& need, const std::string& kernel) {
    if (!judged_.emplace(&unit, need.symbol).second) return;
    const UnitList definers = definers_of(need.symbol, unit);
    if (!code_of(unit).is_relocatable) {
      // A variable that no other file has is simply this file's own.
      if (!need.is_variable || !definers.empty()) add(rdc_finding(unit, need, kernel, definers));
      return;
    }
    const auto linkable = std::ranges::find_if(
        definers, [](const ProjectUnit* each) { return code_of(*each).is_relocatable; });
    if (linkable != definers.end()) {
      for (const DeviceNeed& further : code_of(**linkable).needs) {
        if (further.root == need.symbol) judge_need(**linkable, further, kernel);
      }
    } else if (!definers.empty()) {
      add(rdc_finding(unit, need, kernel, definers));
    } else if (!is_of_device_library(need.symbol)) {
      add(undefined_finding(unit, need, kernel));
    }
  }

  static Finding need_finding(RuleId rule, const ProjectUnit& unit, const DeviceNeed& need,
                              const std::string& kernel) {
    Finding finding{rule, Severity::error, function_label(need.symbol)};
    finding.location = shown_location(need.use, unit);
    finding.evidence = {{"symbol", need.symbol},
                        {"kernel", function_label(kernel)},
                        {"file", display_path(unit.command.file)}};
    show_lines(finding, need.lines);
    return finding;
  }

  static CodeFinding rdc_finding(const ProjectUnit& unit, const DeviceNeed& need,
                                 const std::string& kernel, const UnitList& definers) {
    CodeFinding found{need_finding(Rule::kRdcMissing, unit, need, kernel), {&unit}, {"-rdc=true"}};
    Finding& finding = found.finding;
    const std::string file = display_path(unit.command.file);
    const std::string home =
        definers.empty() ? "another file" : display_path(definers[0]->command.file);
    const std::string outcome =
        code_of(unit).is_relocatable
            ? home + " is compiled without -rdc=true, so the device link will not find it"
        : need.is_variable
            ? fmt::format("without -rdc=true {} gets a copy of its own, which stays zero", file)
            : fmt::format("without -rdc=true ptxas will refuse {}", file);
    finding.message = fmt::format("kernel {} uses {} from {}, but {}", function_label(kernel),
                                  finding.subject, home, outcome);
    if (!definers.empty()) found.units.push_back(definers[0]);
    finding.fixes = {
        {"Compile both files as relocatable code, and link their device code for the same "
         "architectures. In CMake, set CUDA_SEPARABLE_COMPILATION.",
         false, "-rdc=true"}};
    if (!need.is_variable)
      finding.fixes.push_back({"Or move the definition into a header, as an inline function."});
    return found;
  }

  // Of the same name and another signature.
  std::pair<std::string, const ProjectUnit*> namesake_of(const std::string& symbol) const {
    const std::string name = simple_name(function_label(symbol));
    for (const auto& [other, units] : definers_) {
      if (contains(other, name) && function_label(std::string(other)) == function_label(symbol))
        return {std::string(other), units[0]};
    }
    return {};
  }

  CodeFinding undefined_finding(const ProjectUnit& unit, const DeviceNeed& need,
                                const std::string& kernel) const {
    Finding finding = need_finding(Rule::kDeviceSymbolUndefined, unit, need, kernel);
    finding.message =
        fmt::format("kernel {} uses {}, which no file that was checked defines for the device",
                    function_label(kernel), demangle(need.symbol));
    const auto [namesake, home] = namesake_of(need.symbol);
    if (home != nullptr) {
      finding.severity = is_whole_ ? Severity::error : Severity::warning;
      finding.message +=
          fmt::format("; {} has {}", display_path(home->command.file), demangle(namesake));
      finding.evidence["nearest"] = demangle(namesake);
      finding.fixes = {
          {"Make the declaration and the definition agree, in a header that both files include."}};
    } else {
      finding.severity = is_whole_ ? Severity::warning : Severity::note;
      finding.message += ": the device link fails unless a static library has it";
      finding.fixes = {
          {"Define it with `__device__`, neither static nor inline, in a file that is compiled "
           "with -rdc=true."}};
    }
    return {std::move(finding)};
  }

  void judge_template_stub(const ProjectUnit& unit, const std::string& symbol) {
    const auto found = instantiators_.find(symbol);
    const auto hides = [](const ProjectUnit* each) { return code_of(*each).hides_template_stubs; };
    if (found == instantiators_.end() || !std::ranges::all_of(found->second, hides)) return;
    const ProjectUnit* home = found->second[0];
    if (home->command.file == unit.command.file) return;
    const std::string flag = "-static-global-template-stub=false";
    Finding finding{Rule::kKernelTemplateStubHidden, Severity::error, function_label(symbol)};
    finding.location = {display_path(unit.command.file)};
    finding.message = fmt::format(
        "{} launches {}, which {} instantiates but keeps to itself, so the link will fail",
        finding.location->file, finding.subject, display_path(home->command.file));
    finding.evidence = {{"symbol", symbol}, {"instantiated_in", display_path(home->command.file)}};
    finding.fixes = {
        {"Let files share the host's functions for kernel templates, as before CUDA 13.", false,
         flag},
        {"Or define the template in a header, or launch it from the file that defines it."}};
    add({std::move(finding), {&unit, home}, {flag}});
  }

  void add(CodeFinding found) {
    if (said_
            .emplace(found.finding.rule,
                     found.finding.subject.substr(0, found.finding.subject.find('<')))
            .second)
      findings_.push_back(std::move(found));
  }

  const Project& project_;
  bool is_whole_ = false;
  std::map<std::string_view, UnitList> definers_;
  std::map<std::string_view, UnitList> instantiators_;
  std::set<std::pair<const ProjectUnit*, std::string>> judged_;
  std::set<std::pair<RuleId, std::string>> said_;
  std::vector<CodeFinding> findings_;
};

}  // namespace

std::vector<CodeFinding> link_findings(const Project& project, Extent extent) {
  if (extent == Extent::one_shard) return {};
  return LinkJudge(project, extent).judge();
}

}  // namespace cuda_doctor
