#include <doctest/doctest.h>

#include "inspect/rules/arch_advice.h"
#include "inspect/rules/families.h"

namespace cuda_doctor::binaries::coverage_tests {

DeviceImage sm(int number, char suffix = 0) {
  return {ImageKind::cubin, {number, suffix}, {}, 0, {0}, true};
}

DeviceImage compute(int number) {
  return {ImageKind::ptx, {number}, {8, 7}, 0, {0}, true};
}

// A shared library with one kernel to a container.
struct Library {
  Inventory inventory;
  Binary& binary = inventory.binaries.emplace_back();
  Module& module = binary.modules.emplace_back();
  std::size_t gaps = 0;

  Library() {
    module.kind = ModuleKind::shared_library;
    module.code_was_read = true;
  }

  Container& add(const std::string& kernel, std::vector<DeviceImage> images) {
    module.containers.push_back({false, {{kernel}}, std::move(images)});
    return module.containers.back();
  }

  std::vector<Finding> findings(const Question& question) {
    Findings all;
    judge_compression(inventory, question, all);
    judge_kernel_images(inventory, question, all);
    judge_lost_kernels(inventory, question, all);
    gaps = all.gaps().size();
    return all.list();
  }

  std::string verdict(int gpu, std::optional<Release> driver = std::nullopt) {
    std::string text;
    for (const Finding& finding : findings({{gpu}, driver})) {
      text += fmt::format("{} {}", to_string(finding.severity), finding.rule);
    }
    return text;
  }
};

TEST_CASE_FIXTURE(Library, "PTX matters to the driver only where no cubin fits") {
  add("k", {sm(80), compute(80)});
  CHECK(verdict(86, Release{12, 4}).empty());
  CHECK(verdict(90, Release{12, 8}).empty());
  CHECK(verdict(90, Release{12, 6}) == "error ptx-too-new");
  CHECK(findings({{}, Release{12, 4}}).empty());
  add("only_ptx", {compute(80)});
  CHECK(findings({{}, Release{12, 4}}).at(0).subject == "only_ptx");
}

TEST_CASE_FIXTURE(Library, "PTX does not stand in for a kernel that the chosen cubin lacks") {
  Container& container = add("k", {sm(90), compute(80)});
  container.images[0].kernels.clear();
  CHECK(verdict(90) == "error no-kernel-image");
  container.kernels[0].registered = false;
  CHECK(verdict(90).empty());
}

TEST_CASE_FIXTURE(Library, "the driver links relocatable code again only if all of it fits") {
  add("k", {sm(80)});
  add("k", {sm(80), compute(80)}).relocatable = true;
  CHECK(verdict(90).empty());
  CHECK(verdict(90, Release{12, 4}) == "error ptx-too-new");
  add("other", {sm(80)}).relocatable = true;
  CHECK(verdict(90) == "error no-kernel-image");
}

TEST_CASE_FIXTURE(Library, "a specialised kernel is excused only by code that can pick by GPU") {
  add("generic", {sm(80), sm(90), sm(100)});
  add("fast", {sm(90, 'a')});
  CHECK(verdict(100) == "error no-kernel-image");
  module.calls = {{"cudaDeviceGetAttribute", "", {std::nullopt, 16}}};  // the number of SMs
  CHECK(verdict(100) == "error no-kernel-image");
  module.runtime_calls_visible = false;
  CHECK(verdict(100) == "warning no-kernel-image");
  module.calls = {{"cudaGetDeviceProperties"}};
  CHECK(verdict(100) == "note no-kernel-image");
  CHECK(verdict(120) == "error no-kernel-image");
}

TEST_CASE_FIXTURE(Library, "a stale object is an error even in code that asks for the GPU") {
  module.calls = {{"cudaGetDeviceProperties"}};
  add("fresh", {sm(80), sm(90)});
  add("stale", {sm(80)});
  CHECK(verdict(90) == "error no-kernel-image");
  binary.nvidia = true;
  CHECK(verdict(90) == "note no-kernel-image");
  CHECK(verdict(70) == "error no-kernel-image");
}

TEST_CASE_FIXTURE(Library, "zstd matters only in the image that an old driver would take") {
  add("k", {sm(80), sm(90)}).images[1].uses_zstd = true;
  CHECK(verdict(80, Release{12, 2}).empty());
  CHECK(verdict(90, Release{12, 2}) == "error driver-too-old");
  CHECK(verdict(90, Release{12, 4}).empty());
}

TEST_CASE_FIXTURE(Library, "an empty kernel is excused only by code that can pick by GPU") {
  add("k", {sm(90), sm(100)}).images[0].idle_kernels = {0};
  CHECK(verdict(100).empty());
  CHECK(verdict(90) == "error empty-kernel");
  module.calls = {{"cudaGetDeviceProperties"}};
  CHECK(verdict(90) == "note empty-kernel");
}

TEST_CASE_FIXTURE(Library, "what is newer than the tables is not judged by its number") {
  add("k", {sm(80), compute(80)});
  CHECK((verdict(130).empty() && gaps == 0));
  module.containers[0].images[1].ptx_version = {10, 1};
  CHECK(verdict(90, Release{13, 0}) == "error ptx-too-new");
  CHECK((verdict(90, Release{14, 0}).empty() && gaps == 1));
  module.containers[0].images = {sm(120)};
  CHECK((verdict(122).empty() && gaps == 1));
  CHECK((verdict(130).empty() && gaps == 1));
}

TEST_CASE("the list for PyTorch has only what it accepts") {
  CHECK(torch_architectures({{{88}, ImageKind::cubin},
                             {{100, 'f'}, ImageKind::cubin},
                             {{100, 'a'}, ImageKind::cubin},
                             {{120}, ImageKind::ptx}}) == "8.0;10.0a;12.0+PTX");
}

TEST_CASE_FIXTURE(Library, "GPUs that fail alike share a finding, with whole lists to paste") {
  module.toolkit = Release{12, 4};
  for (int index = 0; index < 20; ++index)
    add("_Z4fillILi" + std::to_string(index) + "EEvv", {sm(80)});
  const std::vector<Finding> all = findings({{90, 120}});
  REQUIRE(all.size() == 1);
  CHECK(all[0].subject == "fill");
  CHECK(all[0].evidence["kernel_count"] == 20);
  CHECK(all[0].fixes.at(0).summary.ends_with(
      "sm_120 needs CUDA 12.8 or later, and this was built with 12.4"));
  CHECK(all[0].fixes.at(0).code ==
        "-gencode arch=compute_90,code=sm_90 -gencode arch=compute_120,code=sm_120\n"
        "-DCMAKE_CUDA_ARCHITECTURES=\"80-real;90-real;120-real\"\n"
        "TORCH_CUDA_ARCH_LIST=\"8.0;9.0;12.0\"");
}

}  // namespace cuda_doctor::binaries::coverage_tests
