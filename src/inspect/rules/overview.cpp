#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "binary/symbol_names.h"
#include "cuda/known_libraries.h"
#include "inspect/rules/coverage.h"
#include "inspect/rules/families.h"
#include "inspect/rules/version_text.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

struct ImageTotals {
  std::size_t count = 0;
  std::size_t kernels = 0;
  std::uint64_t bytes = 0;
};
using ImageSummary = std::map<std::pair<Arch, ImageKind>, ImageTotals>;

ImageSummary summarise_images(const Binary& binary) {
  ImageSummary summary;
  for (const Module& module : binary.modules) {
    for (const Container& container : module.containers) {
      for (const DeviceImage& image : container.images) {
        ImageTotals& totals = summary[{image.arch, image.kind}];
        totals = {totals.count + 1, totals.kernels + image.kernels.size(),
                  totals.bytes + image.bytes};
      }
    }
  }
  return summary;
}

std::string readable_size(std::uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  return bytes < 1'000'000 ? fmt::format("{:.1f} kB", double(bytes) / 1e3)
                           : fmt::format("{:.1f} MB", double(bytes) / 1e6);
}

std::string images_for(const ImageSummary& summary, int sm) {
  std::vector<std::string> parts;
  for (const auto& [key, totals] : summary) {
    if (key.first.sm != sm) continue;
    parts.push_back(DeviceImage{key.second, key.first}.name() + " " + readable_size(totals.bytes));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::set<int> listed_gpus(const ImageSummary& summary, const Question& question) {
  std::set<int> gpus(question.gpus.begin(), question.gpus.end());
  if (!gpus.empty()) return gpus;
  for (const GpuGeneration& generation : gpu_generations()) {
    if (generation.common) gpus.insert(generation.sm);
  }
  for (const auto& [key, totals] : summary) gpus.insert(key.first.sm);
  return gpus;
}

// Adds a row for each GPU, and returns the number of kernels.
std::size_t add_coverage(const Binary& binary, const ImageSummary& summary,
                         const Question& question, Table& table, Json& coverage) {
  std::size_t total = 0;
  for (const int sm : listed_gpus(summary, question)) {
    const std::vector<KernelFate> fates = assess_kernels(binary, sm, question.driver);
    if (fates.empty()) break;
    total = fates.size();
    const auto count = [&](Fate fate) -> std::size_t {
      return std::ranges::count(fates, fate, &KernelFate::fate);
    };
    const std::size_t native = count(Fate::native);
    const std::size_t jit = count(Fate::jit);
    const std::size_t at_link = count(Fate::link_time);
    const std::size_t none = total - native - jit - at_link;
    const char* working = jit > 0 ? "by JIT" : at_link > 0 ? "once linked" : "natively";
    const GpuGeneration* generation = find_generation(sm);
    const std::string name = Arch{sm}.real_name();
    table.rows.push_back(
        {question.gpus.empty() ? std::string(generation ? generation->examples : "") : binary.path,
         name,
         is_newer_than_tables(sm) && none > 0 ? "unknown"
         : none == total                      ? "no"
         : none > 0                           ? "partly"
                                              : working,
         std::to_string(native), std::to_string(jit), std::to_string(none),
         images_for(summary, sm)});
    coverage[name] = {{"native", native}, {"jit", jit}, {"link_time", at_link}, {"none", none}};
  }
  return total;
}

Table coverage_table(std::string title, std::string first_column) {
  return {std::move(title),
          {std::move(first_column), "Arch", "Runs", "Native", "JIT", "None", "Own images"},
          {},
          "Counts are of kernels. JIT: the driver compiles or links them on first use."};
}

// The highest version of each family that a file needs, and its CUDA runtime.
struct SystemNeeds {
  std::string glibc;
  std::string glibcxx;
  std::string cxxabi;
  std::string cuda_runtime;
};

SystemNeeds needs_of(const Module& module) {
  std::map<std::string, std::string> highest;
  for (const auto& [library, versions] : module.needed_versions) {
    for (const std::string& version : versions) {
      std::string& best = highest[version.substr(0, version.rfind('_'))];
      const std::string number = version.substr(version.rfind('_') + 1);
      if (version_numbers(number) > version_numbers(best)) best = number;
    }
  }
  std::string runtime;
  if (module.static_runtime)
    runtime = module.toolkit ? fmt::format("static, {}.x", module.toolkit->major) : "static";
  for (const std::string& library : module.needed) {
    if (cuda_runtime_major(library)) runtime = library;
  }
  return {highest["GLIBC"], highest["GLIBCXX"], highest["CXXABI"], runtime};
}

Json list_kernels(const Binary& binary, Table& table) {
  Json kernels = Json::array();
  for (const Module& module : binary.modules) {
    for (const Container& container : module.containers) {
      std::vector<std::vector<std::string>> images(container.kernels.size());
      for (const DeviceImage& image : container.images) {
        for (const std::uint32_t index : image.kernels) images[index].push_back(image.name());
      }
      for (std::size_t index = 0; index < images.size(); ++index) {
        const std::string& symbol = container.kernels[index].symbol;
        kernels.push_back({{"symbol", symbol}, {"images", images[index]}});
        if (binary.is_archive) kernels.back()["member"] = module.member;
        table.rows.push_back({binary.describe(module),
                              fmt::format("{}", fmt::join(images[index], " ")),
                              function_name(symbol)});
      }
    }
  }
  return kernels;
}

Json describe_binary(const Binary& binary, const ImageSummary& summary) {
  constexpr const char* kKinds[] = {"object", "executable", "shared-library", "device-code"};
  const Module& first = binary.modules.front();
  Json entry = {{"path", binary.path},
                {"kind", binary.is_archive ? "static-library" : kKinds[int(first.kind)]},
                {"machine", first.machine},
                {"system", first.windows ? "windows" : "linux"},
                {"images", Json::object()},
                {"coverage", Json::object()}};
  for (const auto& [key, totals] : summary) {
    entry["images"][DeviceImage{key.second, key.first}.name()] = {
        {"count", totals.count}, {"kernels", totals.kernels}, {"bytes", totals.bytes}};
  }
  return entry;
}

}  // namespace

void add_overview(const Inventory& inventory, const Question& question, Report& report) {
  Table asked = coverage_table("Kernels on the chosen GPUs", "File");
  Table needs{"What each file needs of the system",
              {"File", "glibc", "GLIBCXX", "CXXABI", "CUDA runtime"}};
  Table kernels{"Kernels", {"File", "Images", "Kernel"}};
  std::size_t kernel_count = 0;
  Json entries = Json::array();
  for (const Binary* binary : given_binaries(inventory)) {
    const ImageSummary summary = summarise_images(*binary);
    Json entry = describe_binary(*binary, summary);
    Table own = coverage_table("Architectures of " + binary->path, "GPUs");
    kernel_count += add_coverage(*binary, summary, question, question.gpus.empty() ? own : asked,
                                 entry["coverage"]);
    if (!own.rows.empty()) report.tables.push_back(std::move(own));
    if (binary->is_linked()) {
      const Module& module = binary->modules.front();
      const SystemNeeds need = needs_of(module);
      entry["needs"] = {{"glibc", need.glibc},
                        {"glibcxx", need.glibcxx},
                        {"cxxabi", need.cxxabi},
                        {"cuda_runtime", need.cuda_runtime},
                        {"libraries", module.needed}};
      needs.rows.push_back(
          {binary->path, need.glibc, need.glibcxx, need.cxxabi, need.cuda_runtime});
    }
    if (question.list_kernels) entry["kernels"] = list_kernels(*binary, kernels);
    entries.push_back(std::move(entry));
  }
  for (Table* table : {&asked, &needs, &kernels}) {
    if (!table->rows.empty()) report.tables.push_back(std::move(*table));
  }
  report.summary = {.files = entries.size(), .kernels = kernel_count};
  report.sections["binaries"] = std::move(entries);
}

}  // namespace cuda_doctor::binaries
