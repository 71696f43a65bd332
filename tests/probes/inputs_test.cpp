#include <doctest/doctest.h>
#include <fmt/ranges.h>
#include <rapidcheck.h>

#include <algorithm>

#include "cuda/architectures.h"
#include "probes/gather/manifest.h"
#include "probes/gather/user_flags.h"
#include "util/error.h"

namespace cuda_doctor::probe_inputs_test {

using Words = std::vector<std::string>;

TEST_CASE("a manifest reads the same with CRLF and a byte-order mark") {
  const Probe probe = parse_probe_manifest(
      "\xef\xbb\xbfsummary = \"Größe\"\r\nkind = \"layout\"\r\nflag_sets = [\"rdc\"]\r\n"
      "[rejection]\r\nseverity = \"error\"\r\n[hazard]\r\nfixed_type = \"Good\"\r\n",
      "probe.toml");
  CHECK(probe.summary == "Größe");
  CHECK(probe.kind == Probe::Kind::layout);
  CHECK(probe.rejection.severity == Severity::error);
  CHECK(probe.hazard.fixed_type == "Good");
  CHECK(runs_under(probe, {.name = "rdc"}));
  CHECK(runs_under(probe, {.name = "yours", .from_user = true}));
  CHECK_FALSE(runs_under(probe, {.name = "default"}));
}

TEST_CASE("a wrong manifest is refused with its line and cause") {
  for (const auto& wrong : std::vector<std::pair<std::string, std::string>>{
           {"knid = 'layout'", "p.toml:2: unknown key \"knid\""},
           {"kind = 'size'", "p.toml:2: kind: \"size\" is not one of compile, layout"},
           {"run = 'no'", "p.toml:2: run must be true or false"},
           {"flag_sets = [1]", "p.toml:2: flag_sets must be a list of strings"},
           {"flag_sets = ['c++98']", "p.toml:2: flag_sets: \"c++98\" is not one of default"},
           {"[rejection]\nmatches = '('", "p.toml:3: matches: not a regular expression"},
           {"[rejection]\nrule = 'mine'", "p.toml:3: rule: `cuda-doctor rules` lists no"},
           {"kind = ", "p.toml:2: "}}) {
    CHECK_THROWS_WITH_AS(parse_probe_manifest("summary = 's'\n" + wrong.first, "p.toml"),
                         doctest::Contains(wrong.second.c_str()), Error);
  }
  CHECK_THROWS_WITH(parse_probe_manifest("", "p.toml"), doctest::Contains("summary"));
}

TEST_CASE("a manifest is read as it was written, and a wrong value is refused with its line") {
  const Words texts = {"s", "Größe # 1", "a \"b\" = [c]"};
  CHECK(rc::check([&](bool layout, bool run, bool msvc) {
    const std::string summary = *rc::gen::elementOf(texts);
    const std::string fix = *rc::gen::elementOf(texts);
    const auto severity = *rc::gen::element(Severity::note, Severity::warning, Severity::error);
    const Words sets = *rc::gen::nonEmpty(
        rc::gen::container<Words>(rc::gen::element<std::string>("default", "rdc")));
    Words lines = {fmt::format("summary = '{}'", summary),
                   fmt::format("kind = '{}'", layout ? "layout" : "compile"),
                   fmt::format("run = {}", run),
                   fmt::format("msvc = {}", msvc),
                   fmt::format("flag_sets = ['{}']", fmt::join(sets, "', '")),
                   fmt::format("rejection.severity = '{}'", to_string(severity)),
                   fmt::format("hazard = {{ fix = '{}' }}", fix)};
    std::rotate(lines.begin(), lines.begin() + *rc::gen::inRange(0, int(lines.size())),
                lines.end());
    const auto parse = [&] {
      return parse_probe_manifest(fmt::format("{}", fmt::join(lines, "\n")), "p.toml");
    };
    const Probe probe = parse();
    RC_ASSERT(probe.summary == summary && probe.hazard.fix == fix && probe.flag_sets == sets);
    RC_ASSERT((probe.kind == Probe::Kind::layout) == layout);
    RC_ASSERT(probe.run == run && probe.msvc == msvc && probe.rejection.severity == severity);

    const auto wrong = *rc::gen::inRange<std::size_t>(0, lines.size());
    lines[wrong].replace(lines[wrong].find('=') + 1, std::string::npos,
                         *rc::gen::element<std::string>("3", "[[]]", "]"));
    try {
      parse();
      RC_FAIL("the wrong value was taken");
    } catch (const Error& error) {
      RC_ASSERT(std::string(error.what()).substr(0, 9) == fmt::format("p.toml:{}:", wrong + 1));
    }
  }));
}

TEST_CASE("every built-in manifest names a fixed type that its program declares") {
  const std::vector<Probe> probes = load_probes({});
  CHECK(std::ranges::count(probes, Probe::Kind::launch, &Probe::kind) == 1);
  for (const Probe& probe : probes) {
    if (probe.hazard.fixed_type.empty()) continue;
    CHECK(probe.source.find("LAYOUT(" + probe.hazard.fixed_type + ")") != std::string::npos);
  }
}

TEST_CASE("a user's flags give up their compiler and architectures, and lose what only links") {
  const UserFlags user =
      read_user_flags({{"-ccbin", "g++-11", "-gencode", "arch=compute_90a,code=sm_90a", "-DA=1",
                        "-arch=sm_80", "-lfoo", "-shared", "-c", "-o", "a.o"}});
  CHECK(user.host_compilers == Words{"g++-11"});
  CHECK(user.archs == Words{"sm_90a", "sm_80"});
  CHECK(user.sets.at(0).usable == Words{"-DA=1"});
  CHECK(user.sets.at(0).arch_flags.size() == 3);
}

TEST_CASE("architectures are taken as people write them") {
  for (const char* spelling : {"sm_86", "86", "8.6", "sm86", " sm_86"}) {
    CHECK(normalise_arch(spelling) == "sm_86");
  }
  CHECK(normalise_arch("12.0a") == "sm_120a");
  CHECK_THROWS_AS(normalise_arch("ampere; true"), Error);
}

TEST_CASE("with no architecture named, the GPU's is probed if the toolkit has it") {
  const Toolkit toolkit{.default_arch = "sm_52", .archs = {"sm_50", "sm_52", "sm_90"}};
  CHECK(resolve_archs({}, toolkit, {}) == Words{"sm_52"});
  CHECK(resolve_archs({}, toolkit, {.gpus = {{"H100", "sm_90"}}}) == Words{"sm_90"});
  CHECK(resolve_archs({}, toolkit, {.gpus = {{"B200", "sm_100"}}}) == Words{"sm_52"});
  CHECK(resolve_archs({"native"}, toolkit, {.gpus = {{"B200", "sm_100"}}}) == Words{"sm_100"});
  CHECK(resolve_archs({"all", "sm_90"}, toolkit, {}) == Words{"sm_50", "sm_90"});
}

TEST_CASE("only near misses of CUDA's switches are tried") {
  CHECK(switch_meant_by("CUDA_NO_HALF_OPERATORS") == "__CUDA_NO_HALF_OPERATORS__");
  CHECK(switch_meant_by("_CUDA_NO_HALF2_OPERATOR_") == "__CUDA_NO_HALF2_OPERATORS__");
  CHECK(switch_meant_by("__CUDA_NO_BF16_CONVERSIONS__") == "__CUDA_NO_BFLOAT16_CONVERSIONS__");
  CHECK(switch_meant_by("__CUDA_NO_HALF_OPERATORS__").empty());
  CHECK(switch_meant_by("CUDA_NO_HALF").empty());
}

}  // namespace cuda_doctor::probe_inputs_test
