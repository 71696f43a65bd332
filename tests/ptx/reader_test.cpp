#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "ptx/calls.h"
#include "util/text.h"

namespace cuda_doctor::ptx::reader_test {

using Kind = Operand::Kind;

constexpr std::string_view kText = R"(// .entry in_comment()
.version 8.8
.target sm_90a, debug
.address_size 64
.extern .func (.param .b32 r) vprintf(.param .b64 a, .param .b64 b);
.func helper(.param .b32 x);
.func virtual_one() { ret; }
.global .align 8 .u64 table[2] = {0, virtual_one};
.visible .global .attribute(.managed) .align 4 .u32 count = 3;
.extern .shared .align 16 .b8 dynamic[];
.const .v4 .f32 grid[2][3];
.visible .entry kernel(.param .align 8 .b8 p0[24], .param .u64 .ptr .global .align 1 p1)
.maxntid 128, 2, 1 .minnctapersm 2 .maxnreg 40
{
  .reg .pred %p<2>; .reg .b32 %r<11>;
  .shared .align 4 .b8 tile[1024];
  .loc 1 7 3
  ld.param.u32 %r1, [p0+-4]; /* } */
  .loc 2 20 5, function_name $L__info_string0, inlined_at 1 7 3
  .loc 2 30 1, function_name $L__info_string1+4, inlined_at 2 20 5
  { .reg.b32 %r1; AGAIN: shfl.sync.up.b32 %r1|%p1, %r10, 0x1FU, WARP_SZ, -1; @!%p1 bra AGAIN; }
  { AGAIN: @%p1 bra DONE; bra AGAIN; }
  .loc 1 0 0
  { .param .b32 param0; call.uni helper, (param0); }
  tex.2d.v4.s32.s32 {%r1, %r2, %r3, _}, [%r4, {%r5, %r6}];
DONE:
  mov.u32 %r2, %tid.x;
}
.func helper(.param .b32 x) { .reg .b64 %rd; p: .callprototype _ (); call %rd, (), p; }
.file 1 "/a b/caf\303\251 {.cu"
.file 2 "x.h", 0, 0
.section .debug_str { $L__info_string0: .b8 95,0 }
)";

TEST_CASE("declarations are read, whatever the line ends") {
  const std::string saved = "\xEF\xBB\xBF" + replace_all(kText, "\n", "\r\n");
  for (const std::string_view text : {kText, std::string_view(saved)}) {
    const Module module = read_module(text);
    CHECK(module.is_whole);
    CHECK(module.version == Release{8, 8});
    CHECK(module.target == Arch{90, 'a'});
    CHECK(module.files.at(1) == "/a b/café {.cu");
    REQUIRE(module.functions.size() == 4);
    CHECK(module.functions[0].linkage == Linkage::external);
    CHECK_FALSE(module.function_named("helper")->body.empty());
    const Function& kernel = *module.function_named("kernel");
    CHECK(kernel.max_threads == Dim3{128, 2, 1});
    CHECK((kernel.min_blocks == 2 && kernel.max_registers == 40 && !kernel.required_threads));
    CHECK((kernel.parameters.at(0).size == 24 && kernel.parameters.at(1).alignment == 8));
    REQUIRE(module.variables.size() == 4);
    CHECK((module.variables[1].is_managed && module.variables[1].initializer == "3"));
    CHECK((module.variables[2].space == Space::shared && module.variables[2].size == 0));
    CHECK(module.variables[3].size == 96);
  }
}

TEST_CASE("a body has resolved names, places and blocks") {
  const Module module = read_module(kText);
  const Body body = read_body(*module.function_named("kernel"));
  REQUIRE(body.instructions.size() == 9);
  const std::vector<Operand>& load = body.instructions[0].operands;
  CHECK((load[1].is_address && load[1].kind == Kind::variable && load[1].value == -4));
  CHECK(body.variables.at(2).size == 1024);

  const Instruction& shuffle = body.instructions[1];
  CHECK(shuffle.modifiers() == std::vector<std::string_view>{"sync", "up", "b32"});
  CHECK(shuffle.operands[0].elements.at(0).index != load[0].index);
  CHECK(shuffle.operands[1].index == load[0].index + 9);
  CHECK((shuffle.operands[2].value == 31 && shuffle.operands[3].value == 32));
  const Place& inner = body.places.at(shuffle.place);
  CHECK(inner.line == 30);
  CHECK(body.places.at(body.places.at(inner.inlined_at).inlined_at).line == 7);
  CHECK(body.instructions[5].place == shuffle.place);
  CHECK(body.instructions[6].operands[1].elements.size() == 3);
  CHECK(body.instructions[7].operands[1].name == "%tid.x");

  CHECK(control_flow_of(body).successors == Graph{{1}, {1, 2}, {5, 3}, {2}, {5}, {}});
  const CallGraph calls = call_graph_of(module);
  CHECK(calls.callees == Graph{{}, {}, {}, {1}});
  CHECK(calls.calls_indirectly == std::vector<bool>{false, true, false, false});
  CHECK(calls.is_address_taken == std::vector<bool>{false, false, true, false});
}

TEST_CASE("a body that makes no sense is not understood") {
  for (const char* text : {"bra NOWHERE;", "{ A: } bra A;", "A: A: ret;", "@%q ret;", "add.s32 (;",
                           ".reg .b32 %r<99999999999>;", ".loc 1;", "ret"}) {
    const std::string whole = fmt::format(".entry k() {{ {} }}", text);
    CHECK_MESSAGE(!read_body(read_module(whole).functions.at(0)).is_understood, text);
  }
  CHECK_FALSE(read_module(".entry k() { ret;").is_whole);
}

// Whether an end can be reached from `start` without passing `avoided`.
bool escapes(Graph graph, int start, int avoided) {
  if (avoided != kNone) graph[avoided] = {avoided};
  const std::vector<bool> reached = reachable_from(graph, {start});
  for (std::size_t node = 0; node < graph.size(); ++node) {
    if (reached[node] && graph[node].empty()) return true;
  }
  return false;
}

TEST_CASE("a random graph comes back from its PTX, with the post-dominators of the definition") {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    const int count = 1 + static_cast<int>(random() % 9);
    Graph graph(count);
    std::string text = ".entry k() { .reg .b32 %r;\n";
    for (int node = 0; node < count; ++node) {
      std::string labels;
      for (auto edges = random() % 4; edges > 0; --edges) {
        graph[node].push_back(static_cast<int>(random() % count));
        labels += fmt::format("{}L{}", labels.empty() ? "" : ", ", graph[node].back());
      }
      text += fmt::format("L{}: // }}\n", node);
      text += labels.empty()
                  ? "exit;"
                  : fmt::format("T{0}: .branchtargets {1}; brx.idx %r, T{0};", node, labels);
    }
    text += "}";
    CAPTURE(text);
    Graph read = control_flow_of(read_body(read_module(text).functions.at(0))).successors;
    read.resize(count);
    REQUIRE(read == graph);

    const std::vector<int> parent = post_dominators(graph);
    for (int node = 0; node < count; ++node) {
      std::vector<bool> found(count);
      std::vector<bool> expected(count);
      for (int at = parent[node]; at != kNone; at = parent[at]) found[at] = true;
      for (int other = 0; other < count; ++other) {
        expected[other] =
            other != node && escapes(graph, node, kNone) && !escapes(graph, node, other);
      }
      REQUIRE(found == expected);
    }
  }
}

bool is_in_range(const Operand& operand, const Body& body) {
  const auto below = [&](auto limit) { return operand.index >= 0 && operand.index < limit; };
  if (operand.kind == Kind::reg) return below(body.register_count);
  if (operand.kind == Kind::variable) return below(std::ssize(body.variables));
  if (operand.kind == Kind::label) return below(std::ssize(body.instructions));
  return std::ranges::all_of(operand.elements,
                             [&](const Operand& element) { return is_in_range(element, body); });
}

TEST_CASE("damaged text keeps what comes before the damage, and every index in range") {
  std::mt19937 random(2);
  const std::size_t intact = kText.find(".visible .entry");
  int understood = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string text(kText);
    const std::size_t at = intact + random() % (text.size() - intact);
    text.replace(at, round % 10 == 0 ? text.size() : random() % 6,
                 text.substr(random() % text.size(), random() % 6));
    CAPTURE(text);
    const Module module = read_module(text);
    REQUIRE(module.variables.at(3).name == "grid");
    for (const Function& function : module.functions) {
      const Body body = read_body(function);
      REQUIRE(body.is_understood != body.instructions.empty());
      understood += static_cast<int>(function.is_kernel && body.is_understood);
      REQUIRE(std::ranges::all_of(body.instructions, [&](const Instruction& instruction) {
        return is_in_range({.elements = instruction.operands}, body) &&
               instruction.place < std::ssize(body.places);
      }));
      const ControlFlow flow = control_flow_of(body);
      REQUIRE(post_dominators(flow.successors).size() == flow.blocks.size());
    }
  }
  CHECK(understood > 300);
}

}  // namespace cuda_doctor::ptx::reader_test
