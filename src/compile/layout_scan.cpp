#include "compile/layout_scan.h"

#include <algorithm>

#include "binary/dwarf_types.h"
#include "compile/host_facts.h"
#include "layout/type_names.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr int kMaxMeasuringAttempts = 6;

fs::path compile_host_with(CudaCompiler& compiler, HostQuestions& questions, bool is_clang) {
  while (true) {
    try {
      return compiler.compile_host(questions.source(), is_clang);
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
    } catch (const Error& error) {
      why = error.what();
      repeatable = false;
    }
    return std::nullopt;
  }
}

// A type met only in a cast was forced into the host's debug information. Whether host code uses
// it matters only if it differs, and shows when the forcing is left out.
void settle_host_use(CudaCompiler& compiler, HostQuestions& questions, bool is_clang,
                     UnitScan& scan) {
  const auto in_doubt = [](const CrossingType& type) {
    return type.host_use_unseen && type.differs;
  };
  if (std::ranges::none_of(scan.types, in_doubt)) return;
  questions.drop_optional_lines();
  std::set<std::string> used;
  const fs::path object = compile_host_with(compiler, questions, is_clang);
  for (const Record& record : read_host_types(object, HostQuestions::kPrefix).graph) {
    used.insert(bounded_name(record.name));
  }
  for (CrossingType& type : scan.types) {
    if (used.contains(type.name)) type.host_use_unseen = false;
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

void scan_layouts(CudaCompiler& compiler, const std::vector<DeviceFiles>& devices,
                  const LayoutScanSettings& settings, UnitScan& scan, bool& repeatable) {
  std::vector<DeviceSide> sides;
  sides.reserve(devices.size());
  for (const DeviceFiles& files : devices) {
    sides.push_back(
        {parse_lowered_source(read_file(files.lowered)), parse_stub(read_file(files.stub))});
  }
  // nvcc builds the host code with the last architecture's stub, so that one's names come first.
  HostQuestions questions;
  for (auto side = sides.rbegin(); side != sides.rend(); ++side) {
    questions.add(*side, settings.thoroughness == Thoroughness::every_type_in_full);
  }
  const fs::path object = compile_host_with(compiler, questions, settings.host_is_clang);
  const HostTypes host = read_host_types(object, HostQuestions::kPrefix);
  RealPaths paths(settings.directory);
  scan.host = host_facts_of(host, object, paths);
  std::vector<LambdaSite> sites;
  if (std::ranges::any_of(host.graph, is_lambda_wrapper)) {
    sites = find_lambda_sites(read_file(compiler.host_source()));
  }

  for (std::size_t arch = 0; arch < sides.size(); ++arch) {
    Comparison comparison =
        compare_sides(host, sides[arch], sites, settings.thoroughness,
                      [&](Measurement& measurement, std::string& why) {
                        return compile_measurement(compiler, arch, measurement, why, repeatable);
                      });
    for (CrossingType& type : comparison.types) {
      type.arch = devices[arch].arch;
      type.location.file = paths.of(type.location.file);
      scan.types.push_back(std::move(type));
    }
    append_new(scan.kernels, comparison.kernels);
    append_new(scan.host_only_kernels, comparison.host_only_kernels);
    append_new(scan.gaps, comparison.gaps);
  }
  settle_host_use(compiler, questions, settings.host_is_clang, scan);
}

}  // namespace cuda_doctor
