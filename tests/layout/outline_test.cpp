#include <doctest/doctest.h>
#include <fmt/format.h>
#include <rapidcheck.h>

#include "layout/windows/outline.h"

namespace cuda_doctor::outline_test {

std::string members_of(const ClassOutline& outline) {
  std::string text;
  for (const MemberOutline& member : outline.members) {
    text += fmt::format("{}{} {}", member.type, member.is_pointer ? "*" : "", member.name);
    if (member.is_array) text += fmt::format("[{}]", member.count);
    if (member.is_bit_field) text += fmt::format(":{}", member.bit_width);
    text += "; ";
  }
  return text;
}

TEST_CASE("data members are told from all else in a class") {
  // Each declaration, and what it adds to the members.
  static const std::vector<std::pair<std::string, std::string>> kDeclarations = {
      {"unsigned long a, *b, c[2][3];", "unsigned long a; unsigned long* b; unsigned long c[6]; "},
      {"const Map<int, 1 << 2> d{1, 2};", "Map < int , 1 < < 2 > d; "},
      {"float e = f(1, 2), g[N];", "float e; float g[-1]; "},
      {"std::uint8_t : 0, h : 3;", "std :: uint8_t :0; std :: uint8_t h:3; "},
      {"void (*i)(int, char);", "void* i; "},
      {"union { int j; char k; };", "{} ; "},
      {"struct Inner : Base { int l; } m;", "{} m; "},
      {"alignas(8) decltype(x) n;", "decltype ( x ) n; "},
      {"enum class Kind : char { kOne };", ""},
      {"private: static constexpr int kSize = 3;", ""},
      {"__declspec(device) S() : a{1}, b(2) { int local; }", ""},
      {"bool operator<(const S& other) const { return a < other.a; }", ""},
      {"template <class T = int> T get() const;", ""},
      {"virtual ~S() = default;", ""},
      {"using Row = int[3]; friend class Other;", ""}};
  CHECK(rc::check([] {
    std::string body;
    std::string expected;
    for (const auto& [declaration, members] :
         *rc::gen::container<std::decay_t<decltype(kDeclarations)>>(
             rc::gen::elementOf(kDeclarations))) {
      body += declaration + "\n";
      expected += members;
    }
    const SourceOutline outline = read_outline("struct S { " + body + "};", {"S"});
    RC_ASSERT(members_of(outline.classes.at(0)) == expected);
  }));
}

TEST_CASE("a class has the packing and the attributes of its definition") {
  const SourceOutline outline = read_outline(R"(# 7 "a.h"
#pragma pack(push, label, 2)
#pragma pack(push, 1)
#pragma pack(pop)
template <class T> struct API __declspec(empty_bases) alignas(16) S<T*> final : A<T>, B {};
#pragma pack(pop)
struct S* declared(); struct S { [[msvc::no_unique_address]] E e; } __attribute__((packed));
)",
                                             {"S"});
  REQUIRE(outline.classes.size() == 2);
  const ClassOutline& first = outline.classes[0];
  CHECK(first.location == Location{"a.h", 10});
  CHECK(first.packing == 2);
  CHECK(first.attributes.has_empty_bases);
  CHECK(first.attributes.alignment == 16);
  CHECK(first.bases == "A < T > , B");
  const ClassOutline& second = outline.classes[1];
  CHECK(second.packing == 0);
  CHECK(second.attributes.is_packed);
  CHECK(second.members.at(0).attributes.overlap == LayoutAttributes::Overlap::msvc);
}

TEST_CASE("any tokens before a class leave it readable") {
  static const std::vector<std::string> kTokens = {
      "struct", "enum", "typedef", "using",    "S",      "x", "(",  ")", "[",
      "]",      "{",    "}",       "<",        ">",      ":", "::", ",", ";",
      "=",      "*",    "alignas", "operator", "public", "1", "int"};
  CHECK(rc::check([] {
    std::string noise;
    for (const std::string& token :
         *rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(kTokens))) {
      noise += token + " ";
    }
    read_outline("struct S { " + noise, {"S"});
    const SourceOutline outline = read_outline(noise + "; struct S { int last; };", {"S"});
    RC_ASSERT(members_of(outline.classes.back()) == "int last; ");
  }));
}

}  // namespace cuda_doctor::outline_test
