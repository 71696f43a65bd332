#include "compile/layout_scan.h"

#include <algorithm>

#include "compile/host_facts.h"
#include "layout/type_names.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr int kMaxMeasuringAttempts = 6;

HostObject compile_host_with(CudaCompiler& compiler, HostQuestions& questions) {
  while (true) {
    try {
      return compiler.compile_host(questions.source());
    } catch (const Rejection& rejection) {
      if (!questions.drop_rejected_lines(rejection.output)) throw;
    }
  }
}

std::optional<std::string> compile_measurement(CudaCompiler& compiler, std::size_t arch,
                                               Measurement& measurement, std::string& why,
                                               bool& repeatable) {
  for (int attempt = 1;; ++attempt) {
    try {
      return compiler.compile_appended(arch, measurement.source());
    } catch (const Rejection& rejection) {
      if (attempt < kMaxMeasuringAttempts && measurement.drop_rejected_lines(rejection.output))
        continue;
      why = "nvcc said " + abbreviate(rejection.first_error(), 300);
      repeatable = repeatable && rejection.is_about_source();
    } catch (const Error& error) {
      why = error.what();
      repeatable = false;
    }
    return std::nullopt;
  }
}

// A type met only in a cast was forced into the host's debug information. Whether host code uses
// it matters only if it differs, and shows when the forcing is left out.
void settle_host_use(CudaCompiler& compiler, HostQuestions& questions, UnitScan& scan) {
  std::vector<CrossingType*> types;
  types.reserve(scan.types.size());
  for (CrossingType& type : scan.types) types.push_back(&type);
  for (WindowsDifference& difference : scan.windows.differences) types.push_back(&difference.type);
  const auto in_doubt = [](const CrossingType* type) {
    return type->host_use_unseen && type->differs;
  };
  if (std::ranges::none_of(types, in_doubt)) return;
  questions.drop_optional_lines();
  std::set<std::string> used;
  const HostObject object = compile_host_with(compiler, questions);
  for (const Record& record : object.types.graph) {
    used.insert(bounded_name(record.name));
  }
  for (CrossingType* type : types) {
    if (used.contains(type->name)) type->host_use_unseen = false;
  }
  std::erase_if(scan.host.records,
                [&](const HostRecord& record) { return !used.contains(record.name); });
}

template <class Item>
void append_new(std::vector<Item>& items, const std::vector<Item>& more) {
  std::multiset<Item> known(items.begin(), items.end());
  for (const Item& item : more) {
    if (const auto found = known.find(item); found != known.end()) {
      known.erase(found);
    } else {
      items.push_back(item);
    }
  }
}

}  // namespace

std::vector<FunctionType> scan_layouts(CudaCompiler& compiler,
                                       std::optional<Thoroughness> thoroughness,
                                       WindowsScan* windows, SourcesRead& read, UnitScan& scan) {
  std::vector<DeviceSide> sides;
  sides.reserve(scan.archs.size());
  for (std::size_t arch = 0; arch < scan.archs.size(); ++arch)
    sides.push_back(compiler.device_side(arch));
  // nvcc builds the host code with the last architecture's stub, so that one's names come first.
  HostQuestions questions;
  for (auto side = sides.rbegin(); side != sides.rend(); ++side) {
    questions.add(*side, thoroughness == Thoroughness::every_type_in_full);
  }
  const HostObject object = compile_host_with(compiler, questions);
  const HostTypes& host = object.types;
  scan.host = host_facts_of(object, read.paths);
  std::vector<LambdaSite> sites;
  if (std::ranges::any_of(host.graph, is_lambda_wrapper)) {
    sites = compiler.lambda_sites();
  }

  WindowsComparison on_windows(host);
  for (std::size_t arch = 0; arch < sides.size(); ++arch) {
    Comparison comparison =
        !thoroughness ? list_kernels(host, sides[arch], sites)
                      : compare_sides(host, sides[arch], sites, *thoroughness,
                                      [&](Measurement& measurement, std::string& why) {
                                        return compile_measurement(compiler, arch, measurement, why,
                                                                   read.inputs.repeatable);
                                      });
    for (CrossingType& type : comparison.types) {
      type.arch = scan.archs[arch];
      type.location.file = read.paths.real(type.location.file);
    }
    if (windows != nullptr) on_windows.add(comparison, sides[arch].stub, scan.archs[arch]);
    std::ranges::move(comparison.types, std::back_inserter(scan.types));
    append_new(scan.kernels, comparison.kernels);
    append_new(scan.host_only_kernels, comparison.host_only_kernels);
    append_new(scan.gaps, comparison.gaps);
  }
  if (windows != nullptr) windows->run(on_windows, scan);
  settle_host_use(compiler, questions, scan);
  return host.exported_functions;
}

}  // namespace cuda_doctor
