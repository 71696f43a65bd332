#include <re2/re2.h>

#include <random>

#include "kernels/compiled_kernels.h"
#include "kernels/sync/sync_findings.h"

namespace cuda_doctor::kernel_tests {

const std::string& examples() {
  static const std::string source =
      read_file(fs::path(__FILE__).replace_filename("sync_examples.cu"));
  return source;
}

CompiledKernels& compiled_examples() {
  static CompiledKernels compiled(examples());
  return compiled;
}

SyncLaunch launch_written(const std::string& text) {
  SyncLaunch launch;
  ptx::Dim3 size;
  if (RE2::PartialMatch(text, R"(block=(\d+),(\d+))", &size.x, &size.y) ||
      RE2::PartialMatch(text, R"(block=(\d+))", &size.x)) {
    launch.block = size;
  }
  if (RE2::PartialMatch(text, R"(grid=(\d+))", &size.x)) launch.grid = ptx::Dim3{size.x};
  if (RE2::PartialMatch(text, R"(n=(\d+))", &size.x)) launch.arguments = {{1, 0, 4, size.x}};
  return launch;
}

std::string verdict_of(const SyncFacts& facts) {
  if (!facts.faults.empty()) {
    const Finding finding = sync_finding(facts.faults[0], "k", {});
    return fmt::format("{} {}", to_string(finding.severity), finding.message);
  }
  if (facts.barriers.undecided + facts.warp_operations.undecided > 0) return "undecided";
  return facts.barriers.decided + facts.warp_operations.decided > 0 ? "clean" : "nothing";
}

int line_with(std::string_view text) {
  const std::string_view before = std::string_view(examples()).substr(0, examples().find(text));
  return 1 + static_cast<int>(std::ranges::count(before, '\n'));
}

TEST_CASE("each example gets the verdict that is written above it") {
  static const RE2 kExpectation(R"(\n// ([\w=, ]*)-> (\w+) ?(.*))");
  re2::StringPiece rest(examples());
  int checked = 0;
  for (std::string launch, word, part, name;
       RE2::FindAndConsume(&rest, kExpectation, &launch, &word, &part); ++checked) {
    REQUIRE(RE2::PartialMatch(rest, R"(KERNEL\((\w+))", &name));
    const std::string verdict = verdict_of(compiled_examples().check(name, launch_written(launch)));
    CHECK_MESSAGE((verdict.starts_with(word) && contains(verdict, part)), name, " ", launch, "-> ",
                  verdict);
  }
  CHECK(checked > 50);
}

TEST_CASE("a finding points at the user's lines, also for a call into the toolkit") {
  const SyncFacts facts = compiled_examples().check("returns_from_call", {ptx::Dim3{64}});
  REQUIRE(facts.faults.size() == 1);
  const Finding finding = sync_finding(facts.faults[0], "kernel", Location{"main.cu", 3});
  const int condition = line_with("if (T >= 40) return;");
  CHECK(finding.rule == Rule::kDivergentBarrier);
  CHECK(finding.location.value_or(Location()).line == condition + 1);
  CHECK(finding.evidence["condition"]["line"] == condition);
  CHECK(finding.evidence["called_from"][0]["line"] == line_with("KERNEL(returns_from_call)") + 1);
  CHECK(finding.evidence["launch"]["file"] == "main.cu");
  CHECK(finding.evidence["times"] == Json::array({1, 0}));

  const Finding shuffle =
      sync_finding(compiled_examples().check("half_a_warp", {ptx::Dim3{64}}).faults.at(0), "k", {});
  CHECK(shuffle.rule == Rule::kDivergentWarpSync);
  CHECK(shuffle.location.value_or(Location()).line == line_with("if (T < 16) v = __shfl_xor"));
}

std::string verdict_of_ptx(const std::string& text, std::string_view kernel) {
  const ptx::Module module = ptx::read_module(text);
  const ptx::Function* function = module.function_named(kernel);
  if (function == nullptr) return "missing";
  SyncChecker checker(module, [](std::string_view /*file*/) { return false; });
  return verdict_of(checker.check(*function, {ptx::Dim3{64}}));
}

TEST_CASE("PTX that is not understood, not there or without an end is undecided") {
  const auto verdict = [](std::string_view code) {
    return verdict_of_ptx(
        fmt::format(".extern .func elsewhere(); .entry k() {{ .reg .b32 %r; .reg .pred %p; {} }}",
                    code),
        "k");
  };
  CHECK(verdict("bar.sync 0;") == "clean");
  CHECK(verdict("frobnicate %r; bar.sync 0;") == "undecided");
  CHECK(verdict("bar.sync;") == "undecided");
  CHECK(verdict("call elsewhere;") == "undecided");
  CHECK(verdict("A: bar.sync 0; bra A;") == "undecided");
  CHECK(verdict("and.b32 %r, %tid.x, 1; T: .branchtargets A, B; brx.idx %r, T; A: bar.sync 0; B: "
                "st.u32 [0], 1;")
            .starts_with("error"));
}

TEST_CASE("damage to one kernel's PTX changes nothing for another") {
  const ptx::Module whole = ptx::read_module(compiled_examples().text());
  const auto text_of = [&](std::string_view name) {
    const ptx::Function& kernel = *whole.function_named(name);
    return ".entry " + std::string(kernel.name.data(), kernel.body.data() + kernel.body.size());
  };
  const std::string intact = text_of("under_bound");
  std::mt19937 random(3);
  int run = 0;
  for (int round = 0; round < 600; ++round) {
    const char* const name = round % 2 == 0 ? "overwritten_by_unknown_index" : "work_then_return";
    std::vector<std::string> words = split(replace_all(text_of(name), "\t", " "), ' ');
    words[random() % words.size()] = words[random() % words.size()];
    std::string text = intact;
    for (const std::string& word : words) text += ' ' + word;
    CAPTURE(text);
    run += static_cast<int>(verdict_of_ptx(text, name) == "clean");
    REQUIRE(verdict_of_ptx(text, "under_bound").starts_with("warning"));
  }
  CHECK(run > 10);
}

}  // namespace cuda_doctor::kernel_tests
