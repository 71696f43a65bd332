#include <doctest/doctest.h>
#include <fmt/ranges.h>
#include <rapidcheck.h>

#include "definitions/arch_reads.h"
#include "definitions/host_bodies.h"
#include "definitions/survey.h"
#include "definitions/values.h"
#include "util/text.h"

namespace cuda_doctor::outline_test {

using Words = std::vector<std::string>;

Outline outline_of(const std::string& text) {
  return {"# 1 \"own.h\"\n" + text, [](const std::string& file) {
            return file == "own.h" ? std::optional(file) : std::nullopt;
          }};
}

Words functions_in(const Outline& outline) {
  Words names;
  for (const Definition& each : outline.definitions()) {
    if (each.kind == Definition::Kind::function) names.push_back(each.full_name());
  }
  return names;
}

Digest digest_of_last(const std::string& text) {
  const Outline outline = outline_of(text);
  return TextDigests(outline).of(outline.definitions().back());
}

std::string jumble() {
  static const Words kVocabulary = split(
      "struct enum typedef using namespace extern \"C\" template operator const constexpr sizeof "
      "public return a b int * ( ) [ ] { } ; , : :: = < > <<< ~ ? 3 - / \" __attribute__(( device "
      "\n",
      ' ');
  return fmt::format("{}",
                     fmt::join(*rc::gen::container<Words>(rc::gen::elementOf(kVocabulary)), " "));
}

TEST_CASE("every function is found under its name, whatever stands between them") {
  const std::vector<std::pair<std::string, Words>> pieces = {
      {"inline int f(int a = g(1, 2)) { return a < 2; }", {"f"}},
      {"template <class T, enable_if_t<N < 3 && M >= 2, int> = 0> T t(T x) { return {}; }", {"t"}},
      {"namespace a::b { struct S : B<1> { S() : x{1}, y(2) {} ~S() {} int x : 3; }; }",
       {"a::b::S::S", "a::b::S::~S"}},
      {"template <class T> bool V<T>::operator<(V o) const noexcept(true) { return 1; }",
       {"V::operator<"}},
      {"class C { public: int operator()(int) { return 0; } operator bool() { return 1; } };",
       {"C::operator()", "C::operator bool"}},
      {"extern \"C\" { __attribute__((global)) void k(void (*p)(int)) {} }", {"k"}},
      {"auto r() -> decltype(h()) { return '}'; }", {"r"}},
      {"void (*pointer)(int) = 0; auto l = [] { return 1; }; enum E { kA = 1, kB };", {}},
      {"\n# 1 \"library.h\"\nint hidden() { return 0; }\n# 9 \"own.h\"\n", {}}};
  CHECK(rc::check([&] {
    std::string text;
    Words expected;
    for (const auto& [piece, names] :
         *rc::gen::container<std::vector<std::pair<std::string, Words>>>(
             rc::gen::elementOf(pieces))) {
      text += piece + '\n';
      expected.insert(expected.end(), names.begin(), names.end());
    }
    Words found = functions_in(outline_of(text + jumble()));
    found.resize(std::min(found.size(), expected.size()));
    RC_ASSERT(found == expected);
  }));
}

TEST_CASE("any text agrees with itself") {
  CHECK(rc::check([] {
    const std::string text = fmt::format("int f() {{ {} }} {}", jumble(), jumble());
    const Outline host = outline_of(text);
    const Outline device = outline_of(text);
    const auto everywhere = [](const Location& place) {
      return std::optional(Directive{place, "#if __CUDA_ARCH__ >= 800", "X"});
    };
    RC_ASSERT(find_arch_reads(host, device, "sm_80", everywhere).empty());
    TextDigests host_digests(host);
    TextDigests device_digests(device);
    const std::vector<Digest> first = survey_of(host, host_digests, true);
    const std::vector<Digest> second = survey_of(device, device_digests, true);
    RC_ASSERT(files_in_dispute({{&first}, {&second}}).empty());
  }));
}

std::pair<std::string, std::int64_t> some_expression(int depth) {
  const auto number = *rc::gen::inRange<std::int64_t>(1, 9);
  if (depth == 0)
    return *rc::gen::element<std::pair<std::string, std::int64_t>>(
        std::pair(fmt::format("{}u", number), number), std::pair(std::string("n::kSix"), 6L),
        std::pair(std::string("two()"), 2L), std::pair(std::string("sizeof(real)"), 8L));
  const auto [left, a] = some_expression(depth - 1);
  const auto [right, b] = some_expression(depth - 1);
  switch (*rc::gen::inRange(0, 4)) {
    case 0:
      return {fmt::format("({} - {} * {})", left, right, number), a - b * number};
    case 1:
      return {fmt::format("({} >= {} ? {} : 0x10)", left, right, number), a >= b ? number : 16};
    case 2:
      return {fmt::format("({} / {} + -{})", left, number, right), a / number - b};
    default:
      return {fmt::format("(1 << {} | ({} != {} && !0))", number, left, right),
              1 << number | (a != b ? 1 : 0)};
  }
}

TEST_CASE("constants have the value that a compiler gives them") {
  CHECK(rc::check([] {
    const auto [expression, value] = some_expression(*rc::gen::inRange(0, 4));
    const Outline outline =
        outline_of(fmt::format("namespace n {{ enum {{ kSix = 6 }}; }} constexpr int two() {{ "
                               "return 2; }} typedef double real; const int a = 1, b = {};",
                               expression));
    RC_ASSERT(value_of(outline, outline.definitions().back().body, "") == std::optional(value));
  }));
  for (const char* unknown : {"1 / 0", "other", "b", "1 << 70", "1.5", "(1"}) {
    const Outline outline = outline_of(fmt::format("const int z = 0; const int b = {};", unknown));
    CHECK_FALSE(value_of(outline, outline.definitions().back().body, "").has_value());
  }
}

TEST_CASE("a digest follows constants and packing, and leaves out assertions and places") {
  CHECK(digest_of_last("const int n = 1; int f() { return n; }") !=
        digest_of_last("const int n = 2; int f() { return n; }"));
  CHECK(digest_of_last("const int m = 1; int f() { return n; }") ==
        digest_of_last("const int m = 2; int f() { return n; }"));
  CHECK(digest_of_last("void f() { (static_cast<void> (0)); g(\"a/x.h\", 1); }") ==
        digest_of_last("\n\nvoid f() { (p ? void (0) : __assert_fail(\"p\")); g(\"y.cu\", 3); }"));
  CHECK(digest_of_last("#pragma pack(push, 1)\nstruct S { int a; };") !=
        digest_of_last("struct S { int a; };"));
  CHECK(digest_of_last(
            "#pragma pack(push, 1)\n#pragma pack(pop)\nstruct S { int a; void f() {} };") ==
        digest_of_last("struct S { int a; };"));
}

TEST_CASE("a typedef of a function's pointer does not rename its result") {
  CHECK(digest_of_last("typedef size_t (*count)(int); typedef int* (*get)(); size_t f() { return "
                       "int(size_t(1)); }") ==
        digest_of_last("size_t f() { return int(size_t(1)); }"));
}

TEST_CASE("compiled code is the same whether or not a callee is known not to throw") {
  const auto code_of = [](const std::string& statements) {
    return compiled_bodies(fmt::format(";; Function f (_Z1fv, funcdef_no=0)\nint f ()\n{{\n  <bb "
                                       "2> :\n{}  return _1;\n}}\n",
                                       statements),
                           false)
        .at(0)
        .code;
  };
  CHECK(code_of("  D.7 = g ();\n  _1 = D.7;\n") == code_of("  _1 = g ();\n"));
  CHECK(code_of("  D.7 = h ();\n  _1 = D.7;\n") != code_of("  _1 = g ();\n"));
}

TEST_CASE("compiled code is compared without the names of its locals") {
  const auto code_of = [](const std::string& local, const std::string& global, int number) {
    const std::vector<SharedBody> bodies = compiled_bodies(
        fmt::format(";; Function f (_Z1fi, funcdef_no=0)\n\nint f (int {0})\n{{\n  int D.{2};\n\n  "
                    "<bb 2> :\n  D.{2} = {0} + {1};\n  return D.{2};\n}}\n{3}",
                    local, global, number, jumble()),
        false);
    RC_ASSERT(bodies.size() == 1U);
    return bodies[0].code;
  };
  CHECK(rc::check([&] {
    const Digest code = code_of("x", "total", 1);
    RC_ASSERT(code_of(*rc::gen::element<std::string>("x", "other"), "total",
                      *rc::gen::inRange(1, 9999)) == code);
    RC_ASSERT(code_of("x", "count", 1) != code);
  }));
}

}  // namespace cuda_doctor::outline_test
