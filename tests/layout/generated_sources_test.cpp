#include <doctest/doctest.h>
#include <fmt/ranges.h>
#include <rapidcheck.h>

#include <algorithm>

#include "layout/captures.h"
#include "layout/conditionals.h"
#include "layout/lowered.h"
#include "layout/measurement.h"
#include "layout/stub.h"
#include "layout/tokens.h"
#include "util/text.h"

// Each writes a source from known parts, and most end it with tokens in no order at all.
namespace cuda_doctor::generated_sources_test {

using Words = std::vector<std::string>;

Words some_of(const Words& choices) {
  return *rc::gen::container<Words>(rc::gen::elementOf(choices));
}

Words some_names() {
  Words names(*rc::gen::inRange<std::size_t>(1, 6));
  for (std::size_t i = 0; i < names.size(); ++i) {
    names[i] = fmt::format("{}{}", *rc::gen::element<std::string>("a", "_Z1k", "größe"), i);
  }
  return names;
}

std::string jumble() {
  static const Words kVocabulary = split(
      "struct union enum typedef S T int long * ( ) [ ] { } ; , : = 3 -> . & \" ' R\" /* \n#if "
      "\n#endif __global__ __attribute__(( global aligned __b_1S_x memcpy __cudaRegisterEntry "
      "__shadow_var __cudaRegisterVariable __nv_dl_wrapper_t __nv_hdl_create_wrapper_t "
      "__nv_hdl_create_wrapper \n",
      ' ');
  return fmt::format("\n{}", fmt::join(some_of(kVocabulary), " "));
}

TEST_CASE("tokens come back with their lines, whatever stands between them") {
  const Words spellings = {"name",
                           "größe",
                           "1'000",
                           "0.5f",
                           "->",
                           "::",
                           "{",
                           "'\\''",
                           "\"a \\\" // b\"",
                           "R\"x(a)\"\n/*)x\""};
  const Words blanks = {" ", "\t", "\r\n", " /* \" \n */ ", " // '\n", "\n#pragma once\n"};
  CHECK(rc::check([&] {
    std::string text;
    std::vector<std::pair<std::string, int>> written;
    for (const std::string& spelling : some_of(spellings)) {
      written.emplace_back(spelling, 1 + std::ranges::count(text, '\n'));
      text += spelling + *rc::gen::elementOf(blanks);
    }
    const std::string whole = text + *rc::gen::arbitrary<std::string>();
    std::vector<std::pair<std::string, int>> read;
    for (const Token& token : tokenize(whole)) {
      if (token.text.data() < whole.data() + text.size()) read.emplace_back(token.text, token.line);
    }
    RC_ASSERT(read == written);
  }));
}

TEST_CASE("a lowered struct keeps its fields, and a kernel its parameters") {
  CHECK(rc::check([] {
    const Words names = some_names();
    const std::string text =
        fmt::format("struct Own {{ int {}; }};\n__global__ void own(float {}){{}}{}",
                    fmt::join(names, "; int "), fmt::join(names, ", float "), jumble());
    const LoweredSource source = parse_lowered_source(text);
    Words fields;
    for (const Field& field : source.graph.at(0).fields) fields.push_back(field.name);
    RC_ASSERT(fields == names);
    RC_ASSERT(source.kernels.at("own").size() == names.size());
  }));
}

TEST_CASE("a stub gives each kernel and variable that it registers") {
  CHECK(rc::check([](bool managed) {
    const Words names = some_names();
    std::string text;
    for (const std::string& name : names) {
      text += fmt::format(
          "__cudaRegisterEntry(__T, ((void (*)(int, char))n::{0}), {0}, (-1));\n"
          "__cudaRegister{1}Variable(__T, __shadow_var(v{0},::n::{0}), 0, 4UL, 0, 0);\n",
          name, managed ? "Managed" : "");
    }
    const Stub stub = parse_stub(text + jumble());
    for (std::size_t i = 0; i < names.size(); ++i) {
      RC_ASSERT(stub.kernels.at(i).device_name == names[i]);
      RC_ASSERT(stub.kernels[i].host_expression == "((void (*)(int, char))n::" + names[i] + ")");
      RC_ASSERT(stub.variables.at(i).device_name == "v" + names[i]);
      RC_ASSERT(stub.variables[i].host_expression == "::n::" + names[i]);
      RC_ASSERT(stub.variables[i].is_managed == managed);
    }
  }));
}

TEST_CASE("a lambda's site has its place, its number and what it captures") {
  CHECK(rc::check([] {
    const Words names = some_names();
    const int line = *rc::gen::inRange(1, 100000);
    const int number = *rc::gen::inRange(1, 100);
    const std::vector<LambdaSite> sites = find_lambda_sites(fmt::format(
        "# {} \"a.cu\"\nrun(__nv_hdl_create_wrapper_t<false, false, __nv_dl_tag<void (*)(), (&f), "
        "{}>, int>::__nv_hdl_create_wrapper([=](int i) {{ return i; }}, {}));{}",
        line, number, fmt::join(names, ", "), jumble()));
    RC_ASSERT(sites.at(0).location.line == line);
    RC_ASSERT(sites[0].number == number);
    RC_ASSERT(sites[0].captures == names);
  }));
}

TEST_CASE("of any run of functions, the kernels lose their bodies") {
  CHECK(rc::check([] {
    std::string text;
    std::string expected;
    for (const std::string& name : some_names()) {
      const bool is_kernel = *rc::gen::arbitrary<bool>();
      const std::string head =
          (is_kernel ? "__attribute__((global)) void " : "void ") + name + "() ";
      const std::string body =
          fmt::format("{{{}}}", fmt::join(some_of({"{}", "'}';", "f(\"{\");", "{{x;}}"}), " "));
      text += head + body;
      expected += head + (is_kernel ? "{}" : body);
    }
    RC_ASSERT(without_kernel_bodies(text + jumble()).substr(0, expected.size()) == expected);
  }));
}

TEST_CASE("among any other conditionals, the one on the device's macro decides") {
  const Words others = {"#ifdef OTHER\n  int b;\n#endif\n", "  int c;\r\n", "  // __CUDA_ARCH__\n"};
  CHECK(rc::check([&] {
    const std::string start = fmt::format("struct Own {{\n{}", fmt::join(some_of(others), ""));
    const std::string text = start + "#ifdef __CUDA_ARCH__\n  int a;\n#endif\n};" + jumble();
    const auto found = conditional_finder({{"a.h", text}}, {"__CUDA_ARCH__"})({{"a.h", 1}, {"a"}});
    RC_ASSERT(found.value_or(Directive()).location.line == 1 + std::ranges::count(start, '\n'));
    RC_ASSERT_FALSE(conditional_finder({{"a.h", text}}, {"NEVER"})({{"a.h", 1}}).has_value());
  }));
}

}  // namespace cuda_doctor::generated_sources_test
