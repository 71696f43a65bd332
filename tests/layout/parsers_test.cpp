#include <doctest/doctest.h>
#include <fmt/ranges.h>
#include <rapidcheck.h>

#include "layout/conditionals.h"
#include "layout/measurement.h"
#include "layout/members.h"
#include "layout/prediction.h"
#include "layout/type_names.h"

namespace cuda_doctor::layout_parsers_test {

constexpr std::string_view kLowered = R"(# 3 "dir/a\303\251.cu"
struct Named { int id; };
struct Weighted { int kind; long long weight; int count;char __nv_no_debug_dummy_end_padding_0[4];};
struct __SO__8Weighted { int kind; long long weight; int count;};
struct Edge { struct Named __b_5Named;char __nv_no_debug_dummy4[4];
int __b_8Weighted_kind; long long __b_8Weighted_weight; int __b_8Weighted_count; int from;};
typedef struct Edge *Row[3];
struct Mixed { void (*call)(int, char *); Row rows; union { short a[2][3]; char b;}; unsigned c: 3;};
__global__ __var_used__ void k(struct Mixed *m, void *raw){ { (((struct Named *)raw)->id) = 1; }}
)";

struct Predicted {
  LoweredSource source;
  std::vector<Certainty> certainty;

  explicit Predicted(std::string_view text) : source(parse_lowered_source(text)) {
    const std::map<std::string, BuiltinType> no_builtins;
    const std::map<int, std::int64_t> nothing_measured;
    LayoutPredictor predictor(source, no_builtins, nothing_measured);
    for (int record = 0; record < std::ssize(source.graph); ++record) {
      certainty.push_back(predictor.predict(record));
    }
  }

  std::string offsets(int record) const {
    std::string text;
    for (const Member& member : layout_of(source.graph, source.graph.at(record)).members) {
      text += fmt::format("{}@{} ", member.name, member.bit_offset / 8);
    }
    return text;
  }
};

TEST_CASE("lowered structs are raised to classes") {
  const Predicted lowered(kLowered);
  CHECK(lowered.source.graph[0].location == Location{"dir/aé.cu", 3});
  CHECK(lowered.offsets(3) == "id@0 kind@8 weight@16 count@24 from@28 ");
  CHECK(lowered.offsets(4) == "call@0 rows@8 a@32 b@32 c@44 ");
  CHECK(lowered.certainty[1] == Certainty::plain);
  CHECK(lowered.certainty[3] == Certainty::unknown);
  CHECK(lowered.certainty[4] == Certainty::likely);
  CHECK(lowered.source.kernels.at("k").size() == 2);
  REQUIRE(lowered.source.casts.size() == 1);
  CHECK(lowered.source.casts[0].record == 0);
}

TEST_CASE("any struct of scalars is laid out by the C rules") {
  const std::vector<std::pair<std::string, int>> scalars = {
      {"char", 1}, {"unsigned short", 2}, {"float", 4}, {"const long", 8}, {"struct X *", 8}};
  CHECK(rc::check([&] {
    std::string body;
    std::string expected;
    int end = 0;
    for (int index = *rc::gen::inRange(1, 9); index > 0; --index) {
      const auto [type, size] = *rc::gen::elementOf(scalars);
      const int count = *rc::gen::inRange(1, 5);
      body += fmt::format("{} m{}[{}];", type, index, count);
      end = (end + size - 1) / size * size;
      expected += fmt::format("m{}@{} ", index, end);
      end += size * count;
    }
    RC_ASSERT(Predicted("struct S {" + body + "};").offsets(0) == expected);
  }));
}

TEST_CASE("only kernels lose their bodies") {
  CHECK(
      without_kernel_bodies("__attribute__((global)) void a();int b(){1;}"
                            "__attribute__((global)) void c(int x = {}) { {'}';} }") ==
      "__attribute__((global)) void a();int b(){1;}__attribute__((global)) void c(int x = {}) {}");
}

TEST_CASE("an answer counts only if it is a constant") {
  const auto answers = Measurement::read_answers(
      ".entry _Z21__cuda_doctor_measurev() { .reg .b64 %rd<4>; mov.u64 %rd1, 32;"
      "mov.u64 %rd3, 1; mov.u64 %rd3, 2; st.local.u64 [0], %rd1;"
      "st.local.u64 [1], %rd2; st.local.u64 [2], %rd3; }");
  CHECK(answers == std::map<Measurement::Question, std::int64_t>{{0, 32}});
  CHECK(parameter_sizes(".entry k(\n.param .align 8 .b8 k_0[40],\n.param .u32 k_1\n)").at("k") ==
        std::vector<std::int64_t>{40, 4});
}

TEST_CASE("a type is spelt only where C++ can name it") {
  CHECK(spelling_of(type_name_of_tag("_ZN12_GLOBAL__N_13BoxIfLi3EEE")) == "Box<float, 3>");
  CHECK(spelling_of(type_name_of_tag("_ZZ4mainEUlvE_")).empty());
  CHECK(spelling_of(type_name_of_tag("_ZZ3runiE5Local")).empty());
}

TEST_CASE("the conditional is followed through macros, and not found in function bodies") {
  const std::string config =
      "#ifdef __CUDA_ARCH__\n#define ON_GPU 1\n#endif\n"
      "#if ON_GPU\nusing Index = int;\n#else\nusing Index = long;\n#endif\n";
  const std::string type =
      "struct S {\n  int f() {\n#ifdef __CUDA_ARCH__\n    return at;\n#endif\n  }\n  Index at;\n};";
  const auto found = conditional_finder({{"config.h", config}, {"s.h", type}},
                                        {"__CUDA_ARCH__"})({{"s.h", 1}, {"at"}});
  CHECK(found.value_or(Directive()).location == Location{"config.h", 1});
}

TEST_CASE("a pack pragma is open unless it is restored") {
  CHECK(find_open_pack_pragma("a", "#pragma pack(push, 1)\n"));
  CHECK_FALSE(
      find_open_pack_pragma("a", "#pragma pack(push)\n#pragma pack(1)\n#pragma pack(pop)\n"));
  CHECK_FALSE(find_open_pack_pragma("a", "#pragma pack(2)\r\n#pragma pack()\r\n"));
}

}  // namespace cuda_doctor::layout_parsers_test
